//! Text with holes: what `flow` knows about a query, and all that `reconstruct` is told.

use std::sync::Arc;

use serde::Deserialize;

use crate::sql::{Dialect, Placeholder};

/// The text that reaches one call, with what is known about the database behind it.
#[derive(Clone, Debug)]
pub struct Query {
    pub template: Arc<Template>,
    /// The steps of each hole, in the order in which the code applies them.
    pub holes: Vec<Vec<Step>>,
    /// For each hole, the first that is sure to have the same text. Empty if none is known to.
    pub first_copies: Vec<usize>,
    pub extent: Extent,
    /// The dialects that may run the text. Empty when there is no evidence.
    pub dialects: Vec<Dialect>,
    pub placeholder: Option<Placeholder>,
    /// The library that takes the text, by the name in its data file.
    pub library: Option<String>,
}

impl Query {
    /// Whether two holes always have the same text.
    pub fn are_copies(&self, a: usize, b: usize) -> bool {
        self.first_copies.get(a).unwrap_or(&a) == self.first_copies.get(b).unwrap_or(&b)
    }
}

/// How much of a statement a call takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Extent {
    #[default]
    Statement,
    /// An expression or clause that the library puts into a statement.
    Fragment,
}

/// Every text that an expression can have.
///
/// Parts are shared, so a walk must remember what it has seen by pointer. A value that is safe by
/// its type, such as a number, appears as a literal that stands for it.
#[derive(Debug)]
pub enum Template {
    Literal(Arc<str>),
    /// An index into [`Query::holes`]. One hole can stand in several places.
    Hole(usize),
    Sequence(Vec<Arc<Template>>),
    Choice(Vec<Arc<Template>>),
    /// One or more items, with the separator between them.
    Repeat {
        item: Arc<Template>,
        separator: Arc<Template>,
    },
}

/// Something that the code does to a value on its way into the text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Check(Check),
    Transform(Transform),
}

/// A condition that holds on every path to the splice.
///
/// Patterns are searched for, in the syntax of the `regex` crate, with anchors and flags spelled
/// out. Prefixes, lengths, deny-lists and character tests all arrive as patterns. One that comes
/// from scanned code can be invalid, huge, or use look-around.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Check {
    Matches(Arc<str>),
    Lacks(Arc<str>),
    /// The value is a member of a collection whose contents are unknown, and which the caller does
    /// not supply. This proves nothing, but makes a finding a note.
    Listed,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Transform {
    /// Replaces every occurrence.
    Replace {
        from: Arc<str>,
        to: Arc<str>,
    },
    /// Replaces every match. `to` names groups as the `regex` crate does: `${1}`.
    ReplacePattern {
        pattern: Arc<str>,
        to: Arc<str>,
    },
    /// Replaces all these characters at once, and keeps the others.
    Characters(Arc<[(char, String)]>),
    Lowercase,
    Uppercase,
    /// Removes these characters, or white space, from the chosen ends.
    Trim {
        characters: Option<Arc<str>>,
        start: bool,
        end: bool,
    },
    /// Keeps the characters from `start` up to `end`. Negative positions count from the end.
    Slice {
        start: i64,
        end: Option<i64>,
    },
    /// Keeps some run of characters that the analysis cannot locate, as `split` does.
    Part,
    Encode(Encoding),
}

/// A transform that a library provides. Library data names these in kebab case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Encoding {
    /// A whole string literal, quotes included, that is right for the database in use.
    SqlLiteral,
    /// A whole quoted name that is right for the database in use.
    SqlIdentifier,
    /// Doubles `'`, and adds no quotes.
    DoubledQuotes,
    /// Doubles `'`, and puts `'` around the result.
    DoubledQuotesLiteral,
    /// Puts a backslash before quotes and backslashes, as MySQL's drivers do, and adds no quotes.
    Backslashes,
    /// Puts the database's name quotes around the value, and escapes nothing.
    UnescapedIdentifier,
    HtmlEscape,
    HtmlUnescape,
    UrlEncode,
    UrlDecode,
    Hex,
    Base64,
    Base64Decode,
    /// Any other decoding whose output can hold any character.
    Decode,
    Json,
    PythonRepr,
    RustDebug,
    ShellQuote,
}
