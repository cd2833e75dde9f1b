//! Shortens Python for the parser, whose time goes by the number of bytes and of tokens.
//!
//! Comments are left out, and each level is indented by one space. A name, a dotted name and a
//! plain string each become the name `x`, and get their own nodes back after the parse.

use super::scanner::{delimiter, escape_length, interpolates, next_line, string_end};
use crate::syntax::abridged::Abridged;
use crate::syntax::form::Span;
use crate::syntax::outline::{is_word_byte, word_at};
use crate::syntax::tree::Entry;

pub fn abridge(text: &str) -> Option<Abridged<'_>> {
    let (bytes, mut abridged) = (text.as_bytes(), Abridged::new(text));
    let (mut at, mut depth) = (0, 0usize);
    // A line end with the current indentation, and the true width of each of its levels.
    let (mut line_start, mut widths) = (String::from("\n"), Vec::new());
    // Imports and patterns have their own nodes for dotted names and strings.
    let mut is_expression = true;
    // Whether a token joins the one before, as it does after a dot, a string, `as` or a splat.
    let mut is_joined = false;
    while let Some(&byte) = bytes.get(at) {
        let (start, may_fold) = (at, is_expression && !is_joined);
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
            }
            b'\'' | b'"' => {
                let quotes = delimiter(bytes, at).len();
                at = string_end(bytes, at, 0)?;
                if may_fold && stands_alone(bytes, start, at, depth) {
                    abridged.replace(start..at, "x");
                } else if at - start > 2 * quotes + 1 && !interpolates(bytes, start) {
                    abridged.replace(start + quotes..at - quotes, "x");
                }
                is_joined = true;
            }
            b'0'..=b'9' => {
                let is_part = |&&byte: &&u8| is_word_byte(byte) || byte == b'.';
                at += bytes[at..].iter().take_while(is_part).count();
                is_joined = false;
            }
            _ if is_word_byte(byte) => {
                let word = word_at(text.get(at..)?, 0);
                at += word.len();
                if is_name(bytes, word, at) {
                    at = if may_fold { path_end(text, at) } else { at };
                    abridged.replace(start..at, "x");
                }
                is_expression &= !matches!(word, "import" | "from" | "case");
                is_joined = word == "as";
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

/// Whether a word that ends at `end` means no more to the grammar than `x` does.
#[rustfmt::skip]
fn is_name(bytes: &[u8], word: &str, end: usize) -> bool {
    let is_keyword = matches!(
        word,
        "False" | "None" | "True" | "_" | "__future__" | "and" | "as" | "assert" | "async" | "await"
        | "break" | "case" | "class" | "continue" | "def" | "del" | "elif" | "else" | "except"
        | "exec" | "finally" | "for" | "from" | "global" | "if" | "import" | "in" | "is" | "lambda"
        | "match" | "nonlocal" | "not" | "or" | "pass" | "print" | "raise" | "return" | "try"
        | "type" | "while" | "with" | "yield"
    );
    !is_keyword && word.is_ascii() && !matches!(bytes.get(end), Some(b'\'' | b'"'))
}

/// The end of the attributes that follow a name. `x[…]` is a generic type where `x.y[…]` is not.
fn path_end(text: &str, mut at: usize) -> usize {
    let bytes = text.as_bytes();
    while bytes.get(at) == Some(&b'.') {
        let word = word_at(text, at + 1);
        let end = at + 1 + word.len();
        if !word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            || !is_name(bytes, word, end)
            || bytes[end..].trim_ascii_start().starts_with(b"[")
        {
            break;
        }
        at = end;
    }
    at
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

pub fn unfold(text: &str, nodes: &mut Vec<Entry>) {
    let Some(leaf) =
        nodes.pop_if(|leaf| leaf.kind == "identifier" && text.contains(['.', '\'', '"']))
    else {
        return;
    };
    let first = nodes.len();
    let mut add = |kind, field, range: std::ops::Range<usize>, descendants: usize| {
        nodes.push(Entry {
            kind,
            field: if nodes.len() == first {
                leaf.field
            } else {
                field
            },
            named: kind != ".",
            span: Span::new(range.start, range.end).shifted(leaf.span.start),
            end: (nodes.len() + 1 + descendants) as u32,
        });
    };
    if text.starts_with(['\'', '"']) {
        add("string", "", 0..text.len(), 1);
        add(
            "string_start",
            "",
            0..delimiter(text.as_bytes(), 0).len(),
            0,
        );
        return;
    }
    let mut ends: smallvec::SmallVec<[usize; 8]> =
        text.match_indices('.').map(|(at, _)| at).collect();
    ends.push(text.len());
    for (dots, &end) in ends.iter().enumerate().skip(1).rev() {
        add("attribute", "object", 0..end, 3 * dots);
    }
    add("identifier", "object", 0..ends[0], 0);
    for &[dot, end] in ends.array_windows() {
        add(".", "", dot..dot + 1, 0);
        add("identifier", "attribute", dot + 1..end, 0);
    }
}
