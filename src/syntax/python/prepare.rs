//! Keeps from tree-sitter's Python grammar the two things that its lexer cannot bear.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use crate::syntax::limit::{Limit, MAX_INDENTATIONS};

/// How many comment lines in a row the lexer sees apart.
const MAX_COMMENT_RUN: usize = 16;

pub fn prepare(text: &str) -> Result<Cow<'_, [u8]>, Limit> {
    if memchr::memchr_iter(b'\n', text.as_bytes()).count() < MAX_INDENTATIONS {
        Ok(text.as_bytes().into())
    } else if indentations(text) > MAX_INDENTATIONS {
        Err(Limit::Indentations)
    } else {
        Ok(with_comments_joined(text))
    }
}

/// Each level that the lexer holds open has its own width. They are counted as it counts them,
/// and in strings too, since a syntax error can turn those into code.
fn indentations(text: &str) -> usize {
    let mut widths = FxHashSet::default();
    let mut continued = 0;
    for line in text.lines() {
        let code = line.trim_start_matches([' ', '\t', '\r', '\x0c']);
        let indentation = line[..line.len() - code.len()].bytes();
        let width = indentation.fold(continued, |width: usize, byte| match byte {
            b' ' => width + 1,
            b'\t' => width + 8,
            _ => 0,
        });
        widths.insert(width);
        continued = if code == "\\" { width } else { 0 };
    }
    widths.len()
}

/// At each comment, the lexer reads on to the next code. So a long run is made into one line. If
/// the run is in a string, that ends where it did, and its contents are taken from the true text.
fn with_comments_joined(text: &str) -> Cow<'_, [u8]> {
    let mut bytes = Cow::from(text.as_bytes());
    let (mut start, mut run, mut run_end) = (0, 0, 0);
    for line in text.split('\n') {
        if line.trim_ascii_start().starts_with('#') {
            run += 1;
            if run > MAX_COMMENT_RUN {
                bytes.to_mut()[run_end..start].fill(b' ');
            }
            run_end = start + line.len();
        } else if !line.trim_ascii().is_empty() {
            run = 0;
        }
        start += line.len() + 1;
    }
    bytes
}
