//! The paper's tokenizer: keep the words and symbols of the vocabulary, and drop everything else.

use super::Token;
use super::vocabulary::{Vocabulary, word_length};

pub(super) fn tokens(text: &str, vocabulary: &Vocabulary) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut rest = text.as_bytes();
    while !rest.is_empty() {
        let (entry, length) = match word_length(rest) {
            0 => vocabulary
                .symbol(rest)
                .map_or((None, 1), |(entry, length)| (Some(entry), length)),
            length => (vocabulary.word(&rest[..length]), length),
        };
        tokens.extend(entry.map(|entry| Token {
            id: entry.id,
            label: entry.group as u8,
        }));
        rest = &rest[length..];
    }
    tokens
}
