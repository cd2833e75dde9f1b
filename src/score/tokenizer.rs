//! Turns text into the windows of tokens that a model reads, in training and in use.

use std::str::FromStr;

use serde::Deserialize;

use super::vocabulary::{Vocabulary, Words};
use super::{paper, skeleton};

/// The version of the vocabulary format, and of the way in which each scheme reads text.
const VERSION: u32 = 1;

const LONGEST_WINDOW: usize = 4096;

/// One position of a model's input. The default is padding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Token {
    /// Which word or symbol this is.
    pub id: u16,
    /// Its kind in the paper's scheme; whether it is code, quoted or a comment in the other.
    pub label: u8,
}

/// Reduces text to tokens. Only programs that train a model need this type.
///
/// Parse one from the text of a vocabulary file, such as `models/default.toml`.
#[derive(Debug)]
pub struct Tokenizer {
    scheme: Scheme,
    window: usize,
    pad_to: usize,
    vocabulary: Vocabulary,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Scheme {
    Paper,
    Skeleton,
}

impl Tokenizer {
    /// The tokens of a text, padded by a rule that depends on nothing but their number.
    pub fn tokens(&self, text: &str) -> Vec<Token> {
        let mut tokens = match self.scheme {
            Scheme::Paper => paper::tokens(text, &self.vocabulary),
            Scheme::Skeleton => skeleton::tokens(text, &self.vocabulary),
        };
        if tokens.len() < self.window {
            let length = tokens.len().max(1).next_multiple_of(self.pad_to);
            tokens.resize(length, Token::default());
        }
        tokens
    }

    /// Cuts tokens into windows of one length. They overlap by a quarter or more, so that no short
    /// attack is seen only in halves.
    pub fn windows<'a>(&self, tokens: &'a [Token]) -> impl Iterator<Item = &'a [Token]> + use<'a> {
        let length = self.window.min(tokens.len());
        let last = tokens.len() - length;
        (0..last)
            .step_by(self.window - self.window / 4)
            .chain([last])
            .map(move |start| &tokens[start..start + length])
    }

    /// One more than the highest token id.
    pub fn size(&self) -> usize {
        usize::from(self.vocabulary.size())
    }

    /// A window that holds the highest id, to try a model on.
    pub(super) fn sample(&self) -> Vec<Token> {
        let id = self.vocabulary.size() - 1;
        vec![Token { id, label: 0 }; self.pad_to]
    }
}

impl FromStr for Tokenizer {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }

        #[derive(Deserialize)]
        #[serde(rename_all = "kebab-case")]
        struct File {
            version: u32,
            scheme: Scheme,
            window: usize,
            pad_to: usize,
            words: Words,
        }

        let unsupported =
            |version| format!("its format is version {version}, and this release reads {VERSION}");
        let file: File = toml::from_str(text).map_err(|error| match toml::from_str(text) {
            Ok(Header { version }) if version != VERSION => unsupported(version),
            _ => format!("its vocabulary is invalid ({})", error.message()),
        })?;
        if file.version != VERSION {
            return Err(unsupported(file.version));
        }
        if !(1..=LONGEST_WINDOW).contains(&file.window) || !file.window.is_multiple_of(file.pad_to)
        {
            return Err(format!(
                "its `window` must be a multiple of `pad-to`, from 1 to {LONGEST_WINDOW}"
            ));
        }
        let first_id = match file.scheme {
            Scheme::Paper => 1,
            Scheme::Skeleton => skeleton::FIRST_WORD_ID,
        };
        Ok(Self {
            scheme: file.scheme,
            window: file.window,
            pad_to: file.pad_to,
            vocabulary: Vocabulary::new(&file.words, first_id)?,
        })
    }
}
