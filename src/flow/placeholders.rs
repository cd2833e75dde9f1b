//! Reads the placeholders of run-time templates: `{}`, `%s`, `$name` and `{{ name }}`.

use crate::syntax::outline::word_at;
use crate::template::Encoding;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Braces,
    Percent,
    Dollar,
    Jinja,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Piece<'t> {
    Text(&'t str),
    Field(Field<'t>),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Field<'t> {
    pub reference: Reference<'t>,
    /// The members and entries that are read from the value: `{user.name}`.
    pub path: Vec<&'t str>,
    pub conversion: Conversion,
    /// How many values the field takes for its width, before its own.
    pub skipped: usize,
    /// The fields in its format spec, which take their values after it: `{:{}}`.
    pub nested: Vec<Field<'t>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reference<'t> {
    Next,
    Position(usize),
    Name(&'t str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    Plain,
    Number,
    Encode(Encoding),
    Truncate(i64),
    Unknown,
}

/// Reads the piece that a text starts with, and gives its length.
type Reader = fn(&str) -> Option<(Piece<'_>, usize)>;

pub fn pieces(template: &str, syntax: Syntax) -> Vec<Piece<'_>> {
    let (openers, read): (&[char], Reader) = match syntax {
        Syntax::Braces => (&['{', '}'], braces),
        Syntax::Percent => (&['%'], percent),
        Syntax::Dollar => (&['$'], dollar),
        Syntax::Jinja => (&['{'], jinja),
    };
    let mut pieces = Vec::new();
    let mut rest = template;
    while let Some(start) = rest.find(openers) {
        // No placeholder is long, and looking far ahead for the end of each would be slow.
        let window = &rest[start..rest.floor_char_boundary(start + 400)];
        let (piece, length) = read(window).unwrap_or((Piece::Text(&window[..1]), 1));
        pieces.extend([Piece::Text(&rest[..start]), piece]);
        rest = &rest[start + length..];
    }
    pieces.push(Piece::Text(rest));
    pieces
}

fn field(name: &str, conversion: Conversion, skipped: usize) -> Piece<'_> {
    Piece::Field(named(name, conversion, skipped))
}

fn named(name: &str, conversion: Conversion, skipped: usize) -> Field<'_> {
    let mut path = name.split(['.', '[', ']', '\'', '"']);
    let reference = match path.next().unwrap_or_default() {
        "" => Reference::Next,
        name => name
            .parse()
            .map_or(Reference::Name(name), Reference::Position),
    };
    Field {
        reference,
        path: path.filter(|name| !name.is_empty()).collect(),
        conversion,
        skipped,
        nested: Vec::new(),
    }
}

/// What the format spec after a colon does to a value.
pub fn spec_conversion(spec: &str) -> Conversion {
    if spec.ends_with(|letter| "bdeEfFgGnoxX,_".contains(letter)) || spec.contains('%') {
        return Conversion::Number;
    }
    match spec.split_once('.') {
        Some((_, precision)) => precision
            .trim_end_matches('s')
            .parse()
            .map_or(Conversion::Unknown, Conversion::Truncate),
        None => Conversion::Plain,
    }
}

fn braces(text: &str) -> Option<(Piece<'_>, usize)> {
    if text.starts_with("{{") || text.starts_with("}}") {
        return Some((Piece::Text(&text[..1]), 2));
    }
    let mut depth = 0;
    let end = text.strip_prefix('{').and(text.find(|character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        depth == 0
    }))?;
    let (name, spec) = text[1..end].split_once(':').unwrap_or((&text[1..end], ""));
    let (name, conversion) = match name.split_once('!') {
        Some((name, "r" | "a")) => (name, Conversion::Encode(Encoding::PythonRepr)),
        Some((name, _)) => (name, Conversion::Plain),
        None => (name, spec_conversion(spec)),
    };
    let inner = spec
        .split('{')
        .skip(1)
        .filter_map(|rest| rest.split(['}', ':', '!']).next());
    let field = Field {
        nested: inner
            .map(|name| named(name, Conversion::Plain, 0))
            .collect(),
        ..named(name, conversion, 0)
    };
    Some((Piece::Field(field), end + 1))
}

fn percent(text: &str) -> Option<(Piece<'_>, usize)> {
    let (name, rest) = text[1..]
        .strip_prefix('(')
        .and_then(|rest| rest.split_once(')'))
        .unwrap_or(("", &text[1..]));
    let flags = &rest[..rest.find(|character| !"#0123456789-+ .*hlL".contains(character))?];
    let length = text.len() - rest.len() + flags.len() + 1;
    let conversion = match rest[flags.len()..].chars().next()? {
        '%' => return Some((Piece::Text("%"), length)),
        's' | 'c' => spec_conversion(flags),
        'r' | 'a' => Conversion::Encode(Encoding::PythonRepr),
        'd' | 'i' | 'u' | 'o' | 'x' | 'X' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G' => Conversion::Number,
        _ => return None,
    };
    let reference = if name.is_empty() {
        Reference::Next
    } else {
        Reference::Name(name)
    };
    Some((
        Piece::Field(Field {
            reference,
            path: Vec::new(),
            conversion,
            skipped: flags.matches('*').count(),
            nested: Vec::new(),
        }),
        length,
    ))
}

fn dollar(text: &str) -> Option<(Piece<'_>, usize)> {
    if text.starts_with("$$") {
        return Some((Piece::Text("$"), 2));
    }
    let braced = usize::from(text.starts_with("${"));
    let name = Some(word_at(text, 1 + braced))
        .filter(|name| name.starts_with(|first: char| !first.is_ascii_digit()))?;
    (braced == 0 || text[2 + name.len()..].starts_with('}')).then(|| {
        (
            field(name, Conversion::Plain, 0),
            1 + name.len() + 2 * braced,
        )
    })
}

fn jinja(text: &str) -> Option<(Piece<'_>, usize)> {
    let closer = match text.get(..2)? {
        "{{" => "}}",
        "{%" => "%}",
        "{#" => "#}",
        _ => return None,
    };
    let (inside, _) = text[2..].split_once(closer)?;
    if closer != "}}" {
        return Some((Piece::Text(""), inside.len() + 4));
    }
    let mut filters = inside.trim_matches('-').split('|').map(str::trim);
    let expression = filters.next()?;
    let conversion = match filters.next_back().map(|filter| word_at(filter, 0)) {
        None | Some("safe" | "string") => Conversion::Plain,
        Some("int" | "float" | "length" | "count" | "round") => Conversion::Number,
        Some("e" | "escape") => Conversion::Encode(Encoding::HtmlEscape),
        Some(_) => Conversion::Unknown,
    };
    let is_plain = !expression.is_empty() && !expression.contains([' ', '(']);
    Some((
        field(
            if is_plain { expression } else { "<expression>" },
            conversion,
            0,
        ),
        inside.len() + 4,
    ))
}
