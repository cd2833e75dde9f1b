//! Finds the items of a Python file from its logical lines, knowing strings, comments and brackets.

use crate::syntax::form::{Name, Span};
use crate::syntax::outline::{Item, ItemKind, byte_set, is_word_byte, word_at};

/// How deeply f-strings may nest before the scanner leaves the file to the parser.
const MAX_STRING_NESTING: usize = 32;

pub fn scan(text: &str) -> Option<Vec<Item>> {
    let mut items: Vec<Item> = Vec::new();
    // The items that a deeper line would belong to, outermost first, each with its indentation.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut decorated_from = None;
    let mut at = 0;
    while let Some((indent, start)) = next_line(text.as_bytes(), at) {
        let line = logical_line(text.as_bytes(), start)?;
        at = line.next;
        if indent == 0 && heads_no_block(text, &line) {
            return None;
        }
        let word = word_at(text, start);
        let continues = matches!(word, "else" | "elif" | "except" | "finally");
        while open
            .last()
            .is_some_and(|&(_, own)| indent < own || (indent == own && !continues))
        {
            open.pop();
        }
        for &(index, _) in &open {
            items[index].span.end = line.end as u32;
        }
        let parent = open.last().map(|&(index, _)| index);
        if parent.is_some_and(|index| items[index].kind != ItemKind::Class) {
            continue;
        }
        if text.as_bytes()[start] == b'@' {
            decorated_from.get_or_insert(start);
            continue;
        }

        let (kind, name) = classify(&text[start..line.end]);
        let span = Span::new(decorated_from.take().unwrap_or(start), line.end);
        let body_start = match kind {
            ItemKind::Class => Some(line.colon? + 1),
            _ => None,
        };
        open.push((items.len(), indent));
        items.push(Item {
            kind,
            name: Name::new(name),
            span,
            body_start: body_start.map(|start| start as u32),
            parent: parent.map(|index| index as u32),
        });
        // class Empty: pass
        let inline = body_start.map_or("", |start| text[start..line.end].trim_start());
        if !inline.is_empty() {
            items.push(Item {
                kind: ItemKind::Statement,
                name: assigned_name(inline).into(),
                span: Span::new(line.end - inline.len(), line.end),
                body_start: None,
                parent: Some(items.len() as u32 - 1),
            });
        }
    }
    Some(items)
}

pub fn unpaired(text: &str) -> Option<usize> {
    let mut at = 0;
    loop {
        let (indent, start) = next_line(text.as_bytes(), at)?;
        match logical_line(text.as_bytes(), start) {
            Some(line) if indent > 0 || !heads_no_block(text, &line) => at = line.next,
            _ => return Some(start),
        }
    }
}

/// Whether indented code follows a line that cannot open a block.
fn heads_no_block(text: &str, line: &Line) -> bool {
    line.colon.is_none()
        && next_line(text.as_bytes(), line.next).is_some_and(|(indent, _)| indent > 0)
}

pub fn strings(text: &str) -> Option<Vec<(std::ops::Range<usize>, bool)>> {
    let (bytes, mut at, mut strings) = (text.as_bytes(), 0, Vec::new());
    while let Some(found) =
        memchr::memchr3(b'#', b'"', b'\'', &bytes[at..]).map(|offset| at + offset)
    {
        if bytes[found] == b'#' {
            at =
                memchr::memchr(b'\n', &bytes[found..]).map_or(bytes.len(), |length| found + length);
        } else {
            at = string_end(bytes, found, 0)?;
            let prefix = crate::syntax::outline::word_before(text, found);
            let prefix = if prefix.len() <= 2 && !matches!(prefix, "if" | "in" | "or" | "is") {
                prefix
            } else {
                ""
            };
            strings.push((found - prefix.len()..at, interpolates(bytes, found)));
        }
    }
    Some(strings)
}

fn classify(line: &str) -> (ItemKind, &str) {
    let mut words = line
        .split(|c: char| c.is_ascii_whitespace() || c == '\\')
        .filter(|word| !word.is_empty());
    let keyword = match words.next() {
        Some("async") => words.next(),
        first => first,
    };
    let kind = match keyword {
        Some("def") => ItemKind::Function,
        Some("class") => ItemKind::Class,
        _ => return (ItemKind::Statement, assigned_name(line)),
    };
    (kind, word_at(words.next().unwrap_or_default(), 0))
}

/// The name in `name = …` or `name: …`.
pub fn assigned_name(statement: &str) -> &str {
    let word = word_at(statement, 0);
    let rest = statement[word.len()..].trim_start_matches([' ', '\t']);
    let assigns = rest.starts_with(':') || (rest.starts_with('=') && !rest.starts_with("=="));
    if assigns && word != "try" && word != "lambda" {
        word
    } else {
        ""
    }
}

/// The indentation and start of the next line that holds code.
pub fn next_line(bytes: &[u8], mut at: usize) -> Option<(usize, usize)> {
    let mut indent = 0;
    loop {
        match *bytes.get(at)? {
            b' ' => indent += 1,
            b'\t' => indent += 8,
            b'\n' | b'\r' | b'\x0c' => indent = 0,
            b'#' => {
                at += memchr::memchr(b'\n', &bytes[at..])?;
                continue;
            }
            _ => return Some((indent, at)),
        }
        at += 1;
    }
}

pub struct Line {
    /// The end of the code, before any comment.
    pub end: usize,
    pub next: usize,
    /// The first colon outside brackets.
    colon: Option<usize>,
}

const SPECIAL: [bool; 256] = byte_set(b"\n#'\"()[]{}\\:");

fn next_special(bytes: &[u8], at: usize) -> usize {
    let plain = bytes[at..]
        .iter()
        .take_while(|&&byte| !SPECIAL[usize::from(byte)]);
    at + plain.count()
}

pub fn logical_line(bytes: &[u8], start: usize) -> Option<Line> {
    let (mut at, mut depth, mut colon) = (start, 0usize, None);
    loop {
        at = next_special(bytes, at);
        match bytes.get(at) {
            None if depth > 0 => return None,
            None | Some(b'\n' | b'#') if depth == 0 => {
                let end = start + bytes[start..at].trim_ascii_end().len();
                return Some(Line {
                    end,
                    next: at,
                    colon,
                });
            }
            Some(b'#') => at += memchr::memchr(b'\n', &bytes[at..])?,
            Some(b'\'' | b'"') => at = string_end(bytes, at, 0)? - 1,
            Some(b'(' | b'[' | b'{') => depth += 1,
            Some(b')' | b']' | b'}') => depth = depth.checked_sub(1)?,
            Some(b'\\') => at += escape_length(bytes, at)? - 1,
            Some(b':') if depth == 0 => colon = colon.or(Some(at)),
            _ => {}
        }
        at += 1;
    }
}

/// The position after the bracket that closes the one at `at`.
pub fn group_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    let mut depth = 0usize;
    loop {
        at = next_special(bytes, at);
        match bytes.get(at)? {
            b'#' => at += memchr::memchr(b'\n', &bytes[at..])?,
            b'\'' | b'"' => at = string_end(bytes, at, 0)? - 1,
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' if depth == 1 => return Some(at + 1),
            b')' | b']' | b'}' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}

pub fn escape_length(bytes: &[u8], at: usize) -> Option<usize> {
    bytes.get(at + 1)?;
    Some(if bytes[at + 1..].starts_with(b"\r\n") {
        3
    } else {
        2
    })
}

/// The quotes that open the string at `start`.
pub fn delimiter(bytes: &[u8], start: usize) -> &[u8] {
    let is_triple = bytes[start..].starts_with(&[bytes[start]; 3]);
    &bytes[start..start + if is_triple { 3 } else { 1 }]
}

/// Whether the string whose first quote is at `start` has replacement fields.
pub fn interpolates(bytes: &[u8], start: usize) -> bool {
    let letters = bytes[..start]
        .iter()
        .rev()
        .take(3)
        .take_while(|&&byte| is_word_byte(byte));
    let mut prefix = letters.map(u8::to_ascii_lowercase);
    prefix.clone().all(|letter| b"ftr".contains(&letter)) && prefix.any(|letter| letter != b'r')
}

/// The position after the string whose first quote is at `start`.
pub fn string_end(bytes: &[u8], start: usize, nesting: usize) -> Option<usize> {
    let (quote, delimiter) = (bytes[start], delimiter(bytes, start));
    let mut at = start + delimiter.len();
    loop {
        let run = memchr::memchr3(quote, b'\\', b'{', bytes.get(at..)?)?;
        if delimiter.len() == 1 && bytes[at..at + run].contains(&b'\n') {
            return None;
        }
        at += run;
        match (bytes[at], bytes.get(at + 1)) {
            (b'\\', Some(b'{')) => at += 1,
            (b'\\', _) => at += escape_length(bytes, at)?,
            (b'{', Some(b'{')) => at += 2,
            (b'{', _) if interpolates(bytes, start) => at = field_end(bytes, at + 1, nesting + 1)?,
            _ if bytes[at..].starts_with(delimiter) => return Some(at + delimiter.len()),
            _ => at += 1,
        }
    }
}

/// The position after the brace that closes a replacement field.
fn field_end(bytes: &[u8], mut at: usize, nesting: usize) -> Option<usize> {
    if nesting > MAX_STRING_NESTING {
        return None;
    }
    let (mut depth, mut in_format_spec) = (0usize, false);
    loop {
        match *bytes.get(at)? {
            b'}' if depth == 0 => return Some(at + 1),
            b'{' if in_format_spec => at = field_end(bytes, at + 1, nesting + 1)? - 1,
            _ if in_format_spec => {}
            b':' if depth == 0 => in_format_spec = true,
            b'#' => at += memchr::memchr(b'\n', &bytes[at..])?,
            b'\'' | b'"' => at = string_end(bytes, at, nesting)? - 1,
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.checked_sub(1)?,
            _ => {}
        }
        at += 1;
    }
}
