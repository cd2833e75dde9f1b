//! Reads Python's string literals, f-strings and regular expressions.

use super::Lowering;
use crate::syntax::form::{Expr, Kind, Span, Type};
use crate::syntax::lower::Lower;
use crate::syntax::outline::is_word_byte;
use crate::syntax::tree::Node;
use crate::template::Encoding;

impl Lowering {
    /// One literal, or several side by side.
    pub(super) fn string(&mut self, node: Node<'_>) -> Expr {
        let mut parts = Vec::new();
        match node.kind() {
            "concatenated_string" => node
                .children()
                .for_each(|piece| self.string_parts(piece, &mut parts)),
            _ => self.string_parts(node, &mut parts),
        }
        Expr::interpolation(parts, node.span())
    }

    fn string_parts(&mut self, node: Node<'_>, parts: &mut Vec<Expr>) {
        let (prefix, inside) = (prefix(node), inside(node));
        let literal = |start, end| {
            let span = Span { start, end };
            (start < end).then(|| Expr::text(decode(node.text_of(span), &prefix), span))
        };
        let mut start = inside.start;
        for field in node
            .children()
            .filter(|child| child.kind() == "interpolation")
        {
            parts.extend(literal(start, field.span().start));
            start = field.span().end;
            // A driver binds the values of a t-string, and nothing else turns one into text.
            parts.push(match prefix.contains('t') {
                true => Expr::new(as_number(self.field(field, "expression")), field.span()),
                false => self.interpolation(field),
            });
            parts.extend(self.specifications(field));
        }
        parts.extend(literal(start, inside.end));
    }

    /// The fields in `{day:{form}}`, whose text can be copied out. A number's format copies none.
    fn specifications(&mut self, node: Node<'_>) -> Vec<Expr> {
        let spec = node
            .field("format_specifier")
            .filter(|spec| !formats_number(spec.text()));
        let fields = spec.into_iter().flat_map(Node::children);
        fields.map(|field| self.interpolation(field)).collect()
    }

    /// `{value!r:>10}`
    fn interpolation(&mut self, node: Node<'_>) -> Expr {
        let span = node.span();
        let mut value = self.field(node, "expression");
        if matches!(node.field_text("type_conversion"), "!r" | "!a") {
            value = Expr::new(Kind::Encoded(Encoding::PythonRepr, value.into()), span);
        }
        let spec = node.field_text("format_specifier");
        let kind = if formats_number(spec) || spec.contains('%') {
            as_number(value)
        } else if let Some((_, precision)) = spec.split_once('.') {
            let length = precision.trim_end_matches('s').parse().ok();
            Kind::Slice(value.into(), length.map(|length| (0, Some(length))))
        } else {
            Kind::Sequence(vec![value])
        };
        Expr::new(kind, span)
    }
}

fn formats_number(spec: &str) -> bool {
    spec.ends_with(|letter| "bdeEfFgGnoxX%,_".contains(letter))
}

fn prefix(string: Node<'_>) -> String {
    string
        .text()
        .chars()
        .take_while(char::is_ascii_alphabetic)
        .map(|letter| letter.to_ascii_lowercase())
        .collect()
}

/// The text of a literal that has no replacement fields.
pub fn plain(node: Node<'_>) -> Option<String> {
    if node.kind() != "string" || node.child_of_kind("interpolation").is_some() {
        return None;
    }
    Some(decode(node.text_of(inside(node)), &prefix(node)))
}

/// What lies between the quotes. The grammar's own node for it lacks the last escapes of `r'\\'`.
fn inside(string: Node<'_>) -> Span {
    let opening = string.first().map_or("", Node::text);
    let quotes = opening.trim_start_matches(char::is_alphabetic).len() as u32;
    let Span { start, end } = string.span();
    Span {
        start: start + opening.len() as u32,
        end: end.saturating_sub(quotes),
    }
}

fn decode(source: &str, prefix: &str) -> String {
    let (raw, braces) = (prefix.contains('r'), prefix.contains(['f', 't']));
    if !source.contains(['\\', '\r', '{', '}']) {
        return source.to_owned();
    }
    let mut text = String::with_capacity(source.len());
    let mut rest = source;
    while let Some(character) = rest.chars().next() {
        rest = &rest[character.len_utf8()..];
        match character {
            '\r' if rest.starts_with('\n') => {}
            '{' | '}' if braces => {
                rest = rest.strip_prefix(character).unwrap_or(rest);
                text.push(character);
            }
            '\\' if !raw => {
                let (decoded, length) = escape(rest);
                text.extend(decoded);
                rest = &rest[length..];
            }
            _ => text.push(character),
        }
    }
    text
}

/// What the text after a backslash stands for, and how much of it does.
fn escape(rest: &str) -> (Option<char>, usize) {
    let code = |digits: std::ops::Range<usize>, radix| {
        let value = rest
            .get(digits.clone())
            .and_then(|digits| u32::from_str_radix(digits, radix).ok());
        value.map_or((Some('\\'), 0), |value| (char::from_u32(value), digits.end))
    };
    let simple = match rest.bytes().next() {
        Some(b'\n') => return (None, 1),
        Some(b'\r') => return (None, 1 + usize::from(rest.starts_with("\r\n"))),
        Some(b'x') => return code(1..3, 16),
        Some(b'u') => return code(1..5, 16),
        Some(b'U') => return code(1..9, 16),
        Some(b'0'..=b'7') => {
            return code(
                0..rest
                    .bytes()
                    .take(3)
                    .take_while(|digit| (b'0'..=b'7').contains(digit))
                    .count(),
                8,
            );
        }
        Some(b'n') => '\n',
        Some(b'r') => '\r',
        Some(b't') => '\t',
        Some(b'a') => '\x07',
        Some(b'b') => '\x08',
        Some(b'f') => '\x0c',
        Some(b'v') => '\x0b',
        Some(byte @ (b'\\' | b'\'' | b'"')) => char::from(byte),
        _ => return (Some('\\'), 0),
    };
    (Some(simple), 1)
}

/// Rewrites the parts of a pattern that `re` and the `regex` crate read differently.
pub fn pattern(source: &str, flags: &str) -> String {
    let has = |short: &str, long: &str| {
        flags
            .split(|c: char| !c.is_ascii() || !is_word_byte(c as u8))
            .any(|word| word == short || word == long)
    };
    let letters = [
        ('i', "I", "IGNORECASE"),
        ('m', "M", "MULTILINE"),
        ('s', "S", "DOTALL"),
        ('x', "X", "VERBOSE"),
    ];
    let inline = source
        .strip_prefix("(?")
        .and_then(|rest| rest.split_once(')'));
    let (inline, source) = inline
        .filter(|(set, _)| set.chars().all(|flag| "aimsux".contains(flag)))
        .unwrap_or(("", source));
    let set: String = letters
        .iter()
        .filter(|(letter, short, long)| has(short, long) || inline.contains(*letter))
        .map(|(letter, ..)| letter)
        .collect();

    let mut pattern = if set.is_empty() {
        String::new()
    } else {
        format!("(?{set})")
    };
    let mut class_start = None;
    let mut characters = source.chars().peekable();
    while let Some(character) = characters.next() {
        match (character, class_start) {
            ('\\', _) => match characters.next() {
                Some('Z') => pattern.push_str(r"\z"),
                Some('0') => pattern.push_str(r"\x00"),
                Some(plain @ ('<' | '>')) => pattern.push(plain),
                escaped => pattern.extend(['\\'].into_iter().chain(escaped)),
            },
            // Python's `$` also matches before a final line feed.
            ('$', None) if !set.contains('m') => pattern.push_str(r"\n?\z"),
            ('[', None) => {
                pattern.push('[');
                pattern.extend(characters.next_if_eq(&'^'));
                class_start = Some(pattern.len());
            }
            (']', Some(start)) if start < pattern.len() => {
                pattern.push(']');
                class_start = None;
            }
            ('[' | ']' | '&' | '~' | '#' | ' ', Some(_)) => pattern.extend(['\\', character]),
            _ => pattern.push(character),
        }
    }
    if set.contains('x') {
        // Ends a last comment, so that the pattern can be wrapped in a group.
        pattern.push('\n');
    }
    pattern
}

/// Rewrites `\1` and `\g<name>` as `${1}` and `${name}`.
pub fn replacement(source: &str) -> String {
    let mut text = String::new();
    let mut rest = source;
    while let Some((plain, escaped)) = rest.split_once('\\') {
        text.push_str(&plain.replace('$', "$$"));
        let digits = escaped.bytes().take_while(u8::is_ascii_digit).count();
        let (group, after) = escaped
            .strip_prefix("g<")
            .and_then(|named| named.split_once('>'))
            .unwrap_or(escaped.split_at(digits));
        rest = if group.is_empty() {
            let (decoded, length) = if escaped.starts_with(['\'', '"']) {
                (Some('\\'), 0)
            } else {
                escape(escaped)
            };
            text.extend(decoded);
            &escaped[length..]
        } else {
            text.extend(["${", group, "}"]);
            after
        };
    }
    text + &rest.replace('$', "$$")
}

/// A value that fails at run time, or is bound, unless it is harmless. That holds for any input.
fn as_number(value: Expr) -> Kind {
    let span = value.span;
    Kind::Typed(
        Expr::new(Kind::Unknown(vec![value]), span).into(),
        Type::Scalar,
    )
}
