//! Reads names from source text, before it is parsed.

use crate::project::{line_before, occurrences};
use crate::syntax::form::{Name, Path};
use crate::syntax::outline::{is_word_byte, word_at};

/// A name, and the aliases that a file imports it under.
pub fn spellings(text: &str, name: &str) -> Vec<Name> {
    let aliases = occurrences(text, name)
        .filter_map(|at| text[at + name.len()..].strip_prefix(" as "))
        .map(|rest| word_at(rest, 0));
    let mut all: Vec<Name> = [name]
        .into_iter()
        .chain(aliases)
        .filter(|alias| !alias.is_empty())
        .map(Name::from)
        .collect();
    all.sort_unstable();
    all.dedup();
    all
}

/// The dotted name that ends with the word at `at`.
pub fn written_path(text: &str, at: usize, length: usize) -> Path {
    let start = at
        - text[..at]
            .bytes()
            .rev()
            .take(256)
            .take_while(|&byte| {
                (byte.is_ascii() && is_word_byte(byte)) || byte == b'.' || byte == b':'
            })
            .count();
    // In `name:value`, the colon joins nothing.
    let written = text[start..at + length].replace("::", ".");
    Path::written(
        written
            .rsplit(':')
            .next()
            .unwrap_or_default()
            .split('.')
            .map(Name::from)
            .collect(),
    )
}

/// Whether the word at `at` may be called or passed on there, and is not defined or in a comment.
pub fn is_use(text: &str, at: usize, length: usize) -> bool {
    let line = line_before(text, at).trim();
    let is_defined = ["def", "fn", "macro_rules!"].iter().any(|word| {
        line.strip_suffix(word)
            .is_some_and(|rest| !rest.bytes().next_back().is_some_and(is_word_byte))
    });
    let is_comment = line.starts_with("//") || line.starts_with("# ");
    let after = text[at + length..].trim_start_matches(' ');
    let is_chosen = line.contains('=') && matches!(word_at(after, 0), "if" | "or");
    !is_defined
        && !is_comment
        && (is_chosen || after.starts_with(['(', ',', ')', ':', '!', ';', ']', '}', '\n']))
}

/// A short piece of code without its white space, and without comments that end a line.
pub fn compact(code: &str, comment_mark: &str) -> String {
    let lines = code
        .lines()
        .filter_map(|line| line.split(comment_mark).next());
    lines.flat_map(str::split_whitespace).collect()
}
