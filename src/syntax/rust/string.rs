//! Reads Rust's string literals and format strings.

use std::ops::Range;

use crate::syntax::form::Span;
use crate::syntax::tree::Node;

/// A literal's text with its escapes decoded.
#[derive(Default)]
pub struct Literal {
    pub text: String,
    /// For each run that was copied whole, its start in `text` and in the file.
    runs: Vec<(usize, u32)>,
}

impl Literal {
    /// Text that stands nowhere in the file, such as that of `concat!`.
    pub fn generated(text: String) -> Self {
        Self {
            text,
            runs: Vec::new(),
        }
    }

    /// Where a part of the text is written.
    pub fn span_of(&self, range: Range<usize>) -> Option<Span> {
        let run = self
            .runs
            .partition_point(|&(start, _)| start <= range.start)
            .checked_sub(1)?;
        let (start, in_file) = self.runs[run];
        Some(Span::new(range.start - start, range.end - start).shifted(in_file))
    }
}

/// Decodes a string, raw string or character literal.
pub fn literal(node: Node<'_>) -> Literal {
    let source = node.text();
    let raw = node.kind() == "raw_string_literal";
    let quote = if node.kind() == "char_literal" {
        '\''
    } else {
        '"'
    };
    let mut literal = Literal::default();
    let Some((start, end)) = source
        .find(quote)
        .zip(source.rfind(quote))
        .filter(|(start, end)| start < end)
    else {
        return literal;
    };
    let mut rest = &source[start + 1..end];
    while !rest.is_empty() {
        let plain = rest
            .find(|character| character == '\r' || (character == '\\' && !raw))
            .unwrap_or(rest.len());
        literal.runs.push((
            literal.text.len(),
            node.span().start + (end - rest.len()) as u32,
        ));
        literal.text.push_str(&rest[..plain]);
        rest = &rest[plain..];
        rest = match rest.strip_prefix('\\') {
            Some(escaped) => escape(escaped, &mut literal.text),
            None => rest.get(1..).unwrap_or_default(),
        };
    }
    literal
}

/// Decodes the text after a backslash, and gives what follows the escape.
fn escape<'s>(rest: &'s str, text: &mut String) -> &'s str {
    let mut characters = rest.chars();
    let code = |digits: &str| {
        u32::from_str_radix(digits, 16)
            .ok()
            .and_then(char::from_u32)
    };
    let (decoded, after) = match characters.next() {
        None | Some('\n' | '\r') => (None, rest.trim_start()),
        Some('x') => rest
            .get(1..3)
            .map_or((None, ""), |digits| (code(digits), &rest[3..])),
        Some('u') => rest.split_once('}').map_or((None, ""), |(digits, after)| {
            (code(digits.trim_start_matches(['u', '{'])), after)
        }),
        Some('n') => (Some('\n'), characters.as_str()),
        Some('r') => (Some('\r'), characters.as_str()),
        Some('t') => (Some('\t'), characters.as_str()),
        Some('0') => (Some('\0'), characters.as_str()),
        other => (other, characters.as_str()),
    };
    text.extend(decoded);
    after
}

#[derive(Debug, PartialEq, Eq)]
pub enum Piece<'t> {
    Text(&'t str),
    Value {
        argument: Reference<'t>,
        spec: &'t str,
        range: Range<usize>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reference<'t> {
    Position(usize),
    Name(&'t str),
}

/// Splits the template of `format!` into text and placeholders.
pub fn pieces(template: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let (mut at, mut next_position) = (0, 0);
    while let Some(brace) = template[at..].find(['{', '}']).map(|offset| at + offset) {
        let rest = &template[brace..];
        let doubled = rest.starts_with("{{") || rest.starts_with("}}");
        let close = if doubled || rest.starts_with('}') {
            None
        } else {
            rest[1..].find(['{', '}']).map(|length| length + 1)
        };
        let Some(close) = close else {
            pieces.push(Piece::Text(&template[at..=brace]));
            at = brace + 1 + usize::from(doubled);
            continue;
        };
        pieces.push(Piece::Text(&template[at..brace]));
        let (name, spec) = rest[1..close]
            .split_once(':')
            .unwrap_or((&rest[1..close], ""));
        // `{:.*}` takes its precision from one more argument.
        next_position += usize::from(spec.contains(".*"));
        let argument = match name.trim() {
            "" => {
                next_position += 1;
                Reference::Position(next_position - 1)
            }
            name => name
                .parse()
                .map_or(Reference::Name(name), Reference::Position),
        };
        at = brace + close + 1;
        pieces.push(Piece::Value {
            argument,
            spec,
            range: brace..at,
        });
    }
    pieces.push(Piece::Text(&template[at..]));
    pieces
}
