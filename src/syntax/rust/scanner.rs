//! Finds the items of a Rust file from its tokens, knowing strings, comments and brackets.

use super::identifier;
use crate::syntax::abridged::Abridged;
use crate::syntax::form::{Name, Span};
use crate::syntax::outline::{Item, ItemKind, byte_set, is_word_byte, word_at};

pub fn scan(text: &str) -> Option<Vec<Item>> {
    let shebang = text.starts_with("#!") && !text.starts_with("#![");
    let at = if shebang { text.find('\n')? } else { 0 };
    let mut tokens = Tokens { text, at };
    let mut items: Vec<Item> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    let mut attributes_from = None;
    loop {
        let token = tokens.next()?;
        let start = tokens.at - token.len();
        match token {
            "" => return open.is_empty().then_some(items),
            "}" => items[open.pop()?].span.end = tokens.at as u32,
            ";" => {}
            "#" => {
                if tokens.next()? == "!" {
                    tokens.next()?;
                } else {
                    attributes_from.get_or_insert(start);
                }
                tokens.close_group()?;
            }
            _ => {
                let (kind, name, has_members) = tokens.item(token)?;
                let parent = open.last().map(|&index| index as u32);
                open.extend(has_members.then_some(items.len()));
                let span = Span::new(attributes_from.take().unwrap_or(start), tokens.at);
                items.push(Item {
                    kind,
                    name,
                    span,
                    body_start: has_members.then_some(span.end),
                    parent,
                });
            }
        }
    }
}

pub fn unpaired(text: &str) -> Option<usize> {
    let mut tokens = Tokens { text, at: 0 };
    let mut open = Vec::new();
    loop {
        let Some(token) = tokens.next() else {
            return Some(text.floor_char_boundary(tokens.at));
        };
        let start = tokens.at - token.len();
        let opener = match token {
            "" => return open.pop(),
            "(" | "[" | "{" => {
                open.push(start);
                continue;
            }
            ")" => '(',
            "]" => '[',
            "}" => '{',
            _ => continue,
        };
        match open.pop() {
            Some(at) if text[at..].starts_with(opener) => {}
            Some(at) if !text[at..].starts_with('{') => return Some(at),
            _ => return Some(start),
        }
    }
}

/// A literal may interpolate if it has a brace, since it may be a macro's template.
pub fn strings(text: &str) -> Option<Vec<(std::ops::Range<usize>, bool)>> {
    let (mut tokens, mut strings) = (Tokens { text, at: 0 }, Vec::new());
    loop {
        match tokens.next()? {
            "" => return Some(strings),
            token if token.starts_with('"') => {
                strings.push((tokens.at - token.len()..tokens.at, token.contains('{')))
            }
            _ => {}
        }
    }
}

/// The tokens of a macro's body, each with where it starts. A pair of brackets and all inside is
/// one, as is `=>`. They stop at one that never ends.
pub fn outer_tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut tokens = Tokens { text, at: 0 };
    std::iter::from_fn(move || {
        let token = tokens.next()?;
        let start = tokens.at - token.len();
        match token {
            "" => return None,
            "(" | "[" | "{" => tokens.close_group()?,
            "=" if text[tokens.at..].starts_with('>') => tokens.at += 1,
            _ => {}
        }
        Some((start, text.get(start..tokens.at)?))
    })
}

/// Leaves out comments, the contents of strings, and the arguments of macros, which are parsed
/// apart.
pub fn abridge(text: &str) -> Option<Abridged<'_>> {
    let (mut tokens, mut abridged) = (Tokens { text, at: 0 }, Abridged::new(text));
    let mut previous = ["", ""];
    loop {
        let (gap, token) = (tokens.at, tokens.next()?);
        let start = tokens.at - token.len();
        if start > gap + 1 {
            abridged.replace(gap..start, "\n");
        }
        let end = match (previous, token) {
            (_, "") => return Some(abridged),
            ([name, "!"], "(" | "[" | "{") if names_macro(name) => {
                tokens.close_group()?;
                tokens.at - 1
            }
            _ if token.starts_with('"') => start + token.rfind('"')?,
            _ => start,
        };
        if end > start + 2 {
            abridged.replace(start + 1..end, "x");
        }
        previous = [previous[1], token];
    }
}

/// Whether a token before `!` is a name, and not what may come before a negation or the never type.
fn names_macro(token: &str) -> bool {
    const KEYWORDS: [&str; 11] = [
        "for", "as", "if", "while", "match", "return", "break", "yield", "in", "mut", "const",
    ];
    token.bytes().next().is_some_and(is_word_byte) && !KEYWORDS.contains(&token)
}

/// The name of the type that an `impl` header extends.
pub fn extended_type(header: &str) -> &str {
    let mut tokens = Tokens {
        text: header,
        at: 0,
    };
    let (mut name, mut angles, mut previous) = ("", 0usize, "");
    while let Some(token) = tokens
        .next()
        .filter(|token| !matches!(*token, "" | "where" | "{"))
    {
        match token {
            "<" => angles += 1,
            ">" if previous != "-" => angles = angles.saturating_sub(1),
            "+" if angles == 0 => break,
            _ if angles == 0 && is_word_byte(token.as_bytes()[0]) && previous != "'" => {
                name = token
            }
            _ => {}
        }
        previous = token;
    }
    name
}

const SPECIAL: [bool; 256] = byte_set(b"/'\"()[]{}");

struct Tokens<'t> {
    text: &'t str,
    at: usize,
}

impl<'t> Tokens<'t> {
    /// Reads an item from its first token to its end, or to the brace that opens its members.
    fn item(&mut self, mut token: &'t str) -> Option<(ItemKind, Name, bool)> {
        let start = self.at - token.len();
        loop {
            match token {
                "pub" if self.peek()? == "(" => {
                    self.next()?;
                    self.close_group()?;
                }
                "const" if !matches!(self.peek()?, "fn" | "unsafe" | "async" | "extern") => break,
                "pub" | "const" | "async" | "unsafe" | "safe" | "default" | "extern" | "auto"
                    if self.peek()? != "!" => {}
                _ if token.starts_with('"') => {}
                _ => break,
            }
            token = self.next()?;
        }
        let keyword = token;
        let kind = match keyword {
            "fn" | "macro_rules" => ItemKind::Function,
            "struct" | "enum" | "union" | "trait" => ItemKind::Class,
            "impl" => ItemKind::Extension,
            "mod" => ItemKind::Module,
            _ => ItemKind::Statement,
        };
        let mut name = "";
        if kind != ItemKind::Extension
            && (kind != ItemKind::Statement
                || matches!(keyword, "const" | "static" | "type" | "crate"))
            && self.peek()? != ":"
        {
            name = self.next()?;
            if matches!(name, "mut" | "!") {
                name = self.next()?;
            }
        }
        let has_members = matches!(keyword, "impl" | "trait" | "mod");
        let ends_with_braces = !matches!(keyword, "const" | "static" | "type" | "use");
        let mut angles = 0usize;
        loop {
            match token {
                "" | ")" | "]" | "}" => return None,
                ";" => return Some((kind, identifier(name), false)),
                "(" | "[" => self.close_group()?,
                "<" => angles += 1,
                ">" if !self.text[..self.at].ends_with("->") => angles = angles.saturating_sub(1),
                // The braces of `Array<{ N + 1 }>` are no body.
                "{" if !ends_with_braces || angles > 0 => self.close_group()?,
                "{" if has_members => {
                    if kind == ItemKind::Extension {
                        name = extended_type(&self.text[start..self.at]);
                    }
                    return Some((kind, identifier(name), true));
                }
                "{" => {
                    self.close_group()?;
                    return Some((kind, identifier(name), false));
                }
                _ => {}
            }
            // Half-typed code does not take the next item with it.
            if kind == ItemKind::Statement
                && ends_with_braces
                && matches!(
                    self.peek()?,
                    "#" | "pub" | "async" | "fn" | "use" | "impl" | "struct"
                )
            {
                return Some((kind, Name::default(), false));
            }
            token = self.next()?;
        }
    }

    fn peek(&self) -> Option<&'t str> {
        Tokens {
            text: self.text,
            at: self.at,
        }
        .next()
    }

    /// The next word, literal or mark, which is empty at the end. Fails on one that never ends.
    fn next(&mut self) -> Option<&'t str> {
        let bytes = self.text.as_bytes();
        loop {
            self.at += bytes[self.at..]
                .iter()
                .take_while(|byte| byte.is_ascii_whitespace())
                .count();
            let start = self.at;
            match bytes[start..] {
                [] => return Some(""),
                [b'/', b'/' | b'*', ..] => {
                    self.skip_special()?;
                    continue;
                }
                [b'r', b'#', next, ..] if is_word_byte(next) => {
                    self.at += 2 + word_at(self.text, start + 2).len()
                }
                [byte, ..] if is_word_byte(byte) => self.at += word_at(self.text, start).len(),
                _ => self.skip_special()?,
            }
            return self.text.get(start..self.at);
        }
    }

    /// Moves past the bracket that closes the one just read.
    fn close_group(&mut self) -> Option<()> {
        let bytes = self.text.as_bytes();
        let mut depth = 1usize;
        while depth > 0 {
            self.at += bytes[self.at..]
                .iter()
                .take_while(|&&byte| !SPECIAL[usize::from(byte)])
                .count();
            match bytes.get(self.at)? {
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth -= 1,
                _ => {}
            }
            self.skip_special()?;
        }
        Some(())
    }

    /// Moves past one comment, string, character or mark.
    fn skip_special(&mut self) -> Option<()> {
        let rest = &self.text[self.at..];
        self.at += match rest.as_bytes() {
            [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
            [b'/', b'*', ..] => comment_length(rest.as_bytes())?,
            [b'"', ..] => string_length(&self.text[..self.at], rest)?,
            [b'\'', b'\\', _, ..] => 4 + rest.get(3..)?.find('\'')?,
            [b'\'', ..] => {
                let width = rest[1..].chars().next()?.len_utf8();
                if rest[1 + width..].starts_with('\'') {
                    width + 2
                } else {
                    1
                }
            }
            _ => 1,
        };
        Some(())
    }
}

fn comment_length(bytes: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (0, 0usize);
    loop {
        match bytes.get(at..at + 2)? {
            b"/*" => (at, depth) = (at + 2, depth + 1),
            b"*/" if depth == 1 => return Some(at + 2),
            b"*/" => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
}

fn string_length(before: &str, rest: &str) -> Option<usize> {
    let prefix = before.trim_end_matches('#');
    let letters = prefix
        .bytes()
        .rev()
        .take(3)
        .take_while(|&byte| is_word_byte(byte))
        .count();
    if matches!(
        &prefix.as_bytes()[prefix.len() - letters..],
        b"r" | b"br" | b"cr"
    ) {
        let closing = format!("\"{}", &before[prefix.len()..]);
        return Some(1 + rest[1..].find(&closing)? + closing.len());
    }
    let mut at = 1;
    loop {
        at += memchr::memchr2(b'"', b'\\', rest.as_bytes().get(at..)?)?;
        if rest.as_bytes()[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}
