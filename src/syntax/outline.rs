//! A file as a list of items, each of which can be parsed alone.

use super::form::{Name, Span};

/// Items are in source order, so a container comes before its members.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    pub kind: ItemKind,
    /// For a statement, the one name that it plainly assigns, if any.
    pub name: Name,
    /// From the first decorator or attribute to the end of the body.
    pub span: Span,
    /// For an item whose members are items too, where its header ends.
    pub body_start: Option<u32>,
    pub parent: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Function,
    /// A class, struct, enum or trait.
    Class,
    /// Methods added to the class of the same name: an `impl` block.
    Extension,
    Module,
    /// Anything else, imports and constants included.
    Statement,
}

#[inline]
pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// The word that starts at `at`, which is empty if none does.
pub fn word_at(text: &str, at: usize) -> &str {
    let rest = text.get(at..).unwrap_or_default();
    let length = rest.bytes().take_while(|&byte| is_word_byte(byte)).count();
    &rest[..length]
}

/// A table that tells whether a byte is one of `members`.
pub const fn byte_set(members: &[u8]) -> [bool; 256] {
    let (mut table, mut index) = ([false; 256], 0);
    while index < members.len() {
        table[members[index] as usize] = true;
        index += 1;
    }
    table
}

/// The word that ends at `at`, which is empty if none does.
pub fn word_before(text: &str, at: usize) -> &str {
    &text[at
        - text[..at]
            .bytes()
            .rev()
            .take_while(|&byte| is_word_byte(byte))
            .count()..at]
}
