//! Shortens Python for the parser, whose time goes by the number of bytes and of tokens.
//!
//! Comments are left out, and each level is indented by one space. Each name becomes `x`, and
//! simple statements, dotted names, calls and plain strings are folded.

use smallvec::SmallVec;

use super::scanner::{
    delimiter, escape_length, group_end, interpolates, logical_line, next_line, string_end,
};
use crate::syntax::abridged::{Abridged, Folding, Part};
use crate::syntax::form::Span;
use crate::syntax::outline::{is_word_byte, word_at};

pub fn abridge(text: &str, folding: Folding) -> Option<Abridged<'_>> {
    let (bytes, mut abridged) = (text.as_bytes(), Abridged::new(text));
    let (mut at, mut depth) = (0, 0usize);
    // A line end with the current indentation, and the true width of each of its levels.
    let (mut line_start, mut widths) = (String::from("\n"), Vec::new());
    // Imports and patterns have their own nodes for dotted names and strings.
    let mut is_expression = true;
    // Whether a token joins the one before, as it does after a dot, a string, a splat or `def`.
    let mut is_joined = false;
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        let may_fold = is_expression && !is_joined && folding.reaches(depth);
        // An operand is not folded into itself.
        let is_part = |end| start > 0 || end < text.len() || folding.part != Part::Operand;
        match byte {
            b' ' | b'\t' | b'\r' | b'\x0c' => at += 1,
            b'\\' => at += escape_length(bytes, at)?,
            b'\n' | b'#' => {
                let width;
                (width, at) = next_line(bytes, at).unwrap_or((0, bytes.len()));
                if depth == 0 {
                    // A member's text starts after its indentation, so its `else` matches no level.
                    if width > widths.last().copied().unwrap_or(0) {
                        widths.push(width);
                    }
                    widths.truncate(widths.partition_point(|&open| open <= width));
                    line_start.truncate(1);
                    line_start.extend(widths.iter().map(|_| ' '));
                    (is_expression, is_joined) = (true, false);
                }
                abridged.replace(start..at, if depth == 0 { &line_start } else { " " });
                if depth == 0 && width > 0 && folding.reaches(0) {
                    let statements = simple_statements(text, at, width);
                    abridged.fold(Part::Statement, &statements, "pass");
                    at = statements.last().map_or(at, |last| last.end as usize);
                }
            }
            b'\'' | b'"' => {
                let quotes = delimiter(bytes, at).len();
                at = string_end(bytes, at, 0)?;
                if may_fold && is_part(at) && stands_alone(bytes, start, at, depth) {
                    abridged.fold(Part::Operand, &[Span::new(start, at)], "x");
                } else if at - start > 2 * quotes + 1 && !interpolates(bytes, start) {
                    abridged.replace(start + quotes..at - quotes, "x");
                }
                is_joined = true;
            }
            b'0'..=b'9' => {
                let is_digit = |&&byte: &&u8| is_word_byte(byte) || byte == b'.';
                at += bytes[at..].iter().take_while(is_digit).count();
                is_joined = false;
            }
            _ if is_word_byte(byte) => {
                let word = word_at(text.get(at..)?, 0);
                at += word.len();
                if is_name(bytes, word, at) {
                    let name_end = at;
                    let links = std::iter::successors(Some(at), |&at| {
                        link_end(text, at).filter(|_| may_fold)
                    });
                    // `x[…]` can be a generic type, which `x.y[…]` cannot.
                    let is_end = |&end: &usize| {
                        is_part(end) && !bytes[end..].trim_ascii_start().starts_with(b"[")
                    };
                    at = links.filter(is_end).last().unwrap_or(at);
                    match at == name_end {
                        true => abridged.replace(start..at, "x"),
                        false => abridged.fold(Part::Operand, &[Span::new(start, at)], "x"),
                    }
                }
                is_expression &= !matches!(word, "import" | "from" | "case");
                is_joined = matches!(word, "as" | "def" | "class");
            }
            _ => {
                match byte {
                    b'(' | b'[' | b'{' => depth += 1,
                    b')' | b']' | b'}' => depth = depth.checked_sub(1)?,
                    _ => {}
                }
                (at, is_joined) = (at + 1, matches!(byte, b'.' | b'*'));
            }
        }
    }
    (depth == 0).then_some(abridged)
}

/// The lines of one width from `start` on that are each one statement with no block.
fn simple_statements(text: &str, mut start: usize, width: usize) -> SmallVec<Span, 8> {
    let (bytes, mut statements) = (text.as_bytes(), SmallVec::new());
    while !text[start..].starts_with('@')
        && !opens_block(word_at(text, start))
        && let Some(line) = logical_line(bytes, start)
        && !bytes[start..line.end].contains(&b';')
    {
        statements.push(Span::new(start, line.end));
        match next_line(bytes, line.next) {
            Some((next_width, next)) if next_width == width => start = next,
            _ => break,
        }
    }
    statements
}

#[rustfmt::skip]
fn opens_block(word: &str) -> bool {
    matches!(
        word,
        "async" | "case" | "class" | "def" | "elif" | "else" | "except" | "finally" | "for" | "if"
        | "match" | "try" | "while" | "with"
    )
}

/// Whether a word that ends at `end` means no more to the grammar than `x` does.
#[rustfmt::skip]
fn is_name(bytes: &[u8], word: &str, end: usize) -> bool {
    let is_keyword = opens_block(word) || matches!(
        word,
        "False" | "None" | "True" | "_" | "__future__" | "and" | "as" | "assert" | "await" | "break"
        | "continue" | "del" | "exec" | "from" | "global" | "import" | "in" | "is" | "lambda"
        | "nonlocal" | "not" | "or" | "pass" | "print" | "raise" | "return" | "type" | "yield"
    );
    !is_keyword && word.is_ascii() && !matches!(bytes.get(end), Some(b'\'' | b'"'))
}

/// The end of the attribute or the arguments that follow an operand.
fn link_end(text: &str, at: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    if bytes.get(at)? == &b'(' {
        return group_end(bytes, at).filter(|&end| {
            !bytes
                .get(end)
                .is_some_and(|&next| is_word_byte(next) || b"'\"".contains(&next))
        });
    }
    let word = word_at(text, at + 1);
    let end = at + 1 + word.len();
    let is_attribute = bytes[at] == b'.'
        && word.starts_with(|first: char| !first.is_ascii_digit())
        && is_name(bytes, word, end);
    is_attribute.then_some(end)
}

/// Whether a string has no prefix, touches no word, and is not continued by another.
fn stands_alone(bytes: &[u8], start: usize, end: usize, depth: usize) -> bool {
    let next = match depth {
        0 => bytes[end..].iter().find(|&&byte| byte != b' '),
        _ => next_line(bytes, end).map(|(_, at)| &bytes[at]),
    };
    !bytes[..start]
        .last()
        .is_some_and(|&byte| is_word_byte(byte))
        && next.is_none_or(|next| b"\n\r#,:)]}.%+=".contains(next))
}
