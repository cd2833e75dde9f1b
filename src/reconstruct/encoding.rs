//! What libraries' encoders do, stated once for both proofs and probes.

use data_encoding::{BASE64, HEXLOWER};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::characters::Characters;
use crate::sql::Dialect;
use crate::template::Encoding;

pub enum Scheme {
    /// The first of these that applies to the text.
    Escape(Vec<Escape>),
    /// The output holds only ASCII letters, digits and these signs.
    Alphabet(&'static str),
    /// The output can hold anything, unless the input lacks all of these signs.
    Decoding(Option<&'static str>),
}

/// Replaces characters one by one, and may put quotes around the result.
pub struct Escape {
    pub quote: Option<char>,
    pub table: Vec<(char, String)>,
    /// If given, the only characters of a text that this applies to.
    only: Option<Characters>,
}

impl Escape {
    fn new(quote: Option<char>, table: &[(char, &str)]) -> Self {
        Self {
            quote,
            table: table.iter().map(|(c, to)| (*c, (*to).to_owned())).collect(),
            only: None,
        }
    }

    fn doubling(quote: char, backslashes: bool) -> Self {
        let mut escape = Self::new(Some(quote), &[(quote, &format!("{quote}{quote}"))]);
        if backslashes {
            escape.table.push(('\\', r"\\".to_owned()));
        }
        escape
    }

    /// As the string literals of Python, Rust and JSON are written.
    fn backslashed(quote: char) -> Self {
        let escaped = format!(r"\{quote}");
        let table = [
            (quote, escaped.as_str()),
            ('\\', r"\\"),
            ('\n', r"\n"),
            ('\r', r"\r"),
            ('\t', r"\t"),
        ];
        Self::new(Some(quote), &table)
    }

    pub fn applies_to(&self) -> Characters {
        self.only.unwrap_or(Characters::ALL)
    }
}

const HTML: [(char, &str); 5] = [
    ('<', "&lt;"),
    ('>', "&gt;"),
    ('"', "&quot;"),
    ('\'', "&#x27;"),
    ('&', "&amp;"),
];

pub fn scheme(encoding: Encoding, dialect: Dialect) -> Scheme {
    let native = |quote| match dialect {
        Dialect::Bigquery => Escape::backslashed(quote),
        _ => Escape::doubling(quote, dialect.reads_backslashes(quote)),
    };
    let escape = match encoding {
        Encoding::SqlLiteral => native('\''),
        Encoding::SqlIdentifier => native(dialect.name_quote()),
        Encoding::DoubledQuotes => Escape::new(None, &[('\'', "''")]),
        Encoding::DoubledQuotesLiteral => Escape::doubling('\'', false),
        Encoding::UnescapedIdentifier => Escape::new(Some(dialect.name_quote()), &[]),
        Encoding::Backslashes => Escape::new(
            None,
            &[
                ('\'', r"\'"),
                ('"', "\\\""),
                ('\\', r"\\"),
                ('\n', r"\n"),
                ('\r', r"\r"),
                ('\0', r"\0"),
            ],
        ),
        Encoding::HtmlEscape => Escape::new(None, &HTML),
        Encoding::Json | Encoding::RustDebug => Escape::backslashed('"'),
        Encoding::PythonRepr => {
            let lacking = |quote, absent| Escape {
                only: Some(Characters::ALL.without(absent)),
                ..Escape::backslashed(quote)
            };
            return Scheme::Escape(vec![
                lacking('\'', '\''),
                lacking('"', '"'),
                Escape::backslashed('\''),
            ]);
        }
        Encoding::ShellQuote => {
            let plain = ('0'..='9').chain('a'..='z').chain('A'..='Z');
            let unquoted = Escape {
                only: Some(plain.chain("_@%+=:,./-".chars()).collect()),
                ..Escape::new(None, &[])
            };
            let quoted = Escape::new(Some('\''), &[('\'', "'\"'\"'")]);
            return Scheme::Escape(vec![unquoted, quoted]);
        }
        Encoding::Hex => return Scheme::Alphabet(""),
        Encoding::Base64 => return Scheme::Alphabet("+/=-_"),
        Encoding::UrlEncode => return Scheme::Alphabet("%+/-_.~"),
        Encoding::UrlDecode => return Scheme::Decoding(Some("%+")),
        Encoding::HtmlUnescape => return Scheme::Decoding(Some("&")),
        Encoding::Base64Decode | Encoding::Decode => return Scheme::Decoding(None),
    };
    Scheme::Escape(vec![escape])
}

/// Encodes a probe. `None` if the result cannot be known.
pub fn encode(encoding: Encoding, text: &str, dialect: Dialect) -> Option<String> {
    Some(match encoding {
        Encoding::Hex => HEXLOWER.encode(text.as_bytes()),
        Encoding::Base64 => BASE64.encode(text.as_bytes()),
        Encoding::Base64Decode => String::from_utf8(BASE64.decode(text.as_bytes()).ok()?).ok()?,
        Encoding::UrlEncode => url_encode(text),
        Encoding::UrlDecode => percent_decode_str(text).decode_utf8_lossy().into_owned(),
        // Probes hold no entities but those of `undo`.
        Encoding::HtmlUnescape => HTML.iter().fold(text.to_owned(), |text, (c, entity)| {
            text.replace(entity, &c.to_string())
        }),
        _ => {
            let Scheme::Escape(escapes) = scheme(encoding, dialect) else {
                return None;
            };
            let applies = |escape: &&Escape| text.chars().all(|c| escape.applies_to().holds(c));
            let escape = escapes.iter().find(applies)?;
            let quote = escape.quote.map(String::from).unwrap_or_default();
            format!("{quote}{}{quote}", substitute(text, &escape.table))
        }
    })
}

/// The input that a decoding turns into the text. `None` if this is not a known decoding.
pub fn undo(encoding: Encoding, text: &str) -> Option<String> {
    match encoding {
        Encoding::UrlDecode => Some(url_encode(text)),
        Encoding::Base64Decode => Some(BASE64.encode(text.as_bytes())),
        Encoding::HtmlUnescape => Some(substitute(text, &Escape::new(None, &HTML).table)),
        _ => None,
    }
}

pub fn substitute(text: &str, table: &[(char, String)]) -> String {
    let mut result = String::with_capacity(text.len());
    for c in text.chars() {
        match table.iter().find(|(from, _)| *from == c) {
            Some((_, to)) => result.push_str(to),
            None => result.push(c),
        }
    }
    result
}

fn url_encode(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'-')
        .remove(b'_')
        .remove(b'.')
        .remove(b'~')
        .remove(b'/');
    utf8_percent_encode(text, RESERVED).to_string()
}
