//! Splits any text into SQL tokens. It never fails, and can go on where earlier text stopped.

use super::{Dialect, Mode};

/// The tokens of a whole text, without its spaces and comments.
pub fn tokens(text: &str, dialect: Dialect) -> Vec<Token<'_>> {
    Lexer::new(text, dialect)
        .filter(|token| !matches!(token.kind, Kind::Space | Kind::Comment))
        .collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// The offset of the first byte.
    pub start: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Space,
    Comment,
    Word,
    Number,
    String,
    /// Text between double quotes, backticks or brackets.
    QuotedName,
    Placeholder,
    Operator,
    Punctuation,
}

impl Token<'_> {
    /// Whether this is the given keyword, in any letter case, or the given sign.
    pub fn is(&self, text: &str) -> bool {
        self.text.eq_ignore_ascii_case(text)
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

#[derive(Clone, Debug)]
pub struct Lexer<'a> {
    text: &'a str,
    offset: usize,
    dialect: Dialect,
    mode: Mode,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, dialect: Dialect) -> Self {
        Self::resume(text, dialect, Mode::Space)
    }

    /// Reads text that follows other text. The first token may be the rest of an earlier one.
    pub fn resume(text: &'a str, dialect: Dialect, mode: Mode) -> Self {
        Self {
            text,
            offset: 0,
            dialect,
            mode,
        }
    }

    /// The mode at the end of the last token given.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// The text from the start of one of this lexer's tokens.
    pub fn rest(&self, token: &Token<'_>) -> &'a str {
        &self.text[token.start..]
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let start = self.offset;
        for c in self.text[start..].chars() {
            let (mode, starts_token) = self.mode.read(c, self.dialect);
            if starts_token && self.offset > start {
                break;
            }
            self.mode = mode;
            self.offset += c.len_utf8();
        }
        (self.offset > start).then(|| Token {
            kind: kind(self.mode),
            text: &self.text[start..self.offset],
            start,
        })
    }
}

fn kind(mode: Mode) -> Kind {
    match mode {
        Mode::Space => Kind::Space,
        Mode::Letter(_) | Mode::Word => Kind::Word,
        Mode::Number => Kind::Number,
        Mode::Operator | Mode::TwoDashes | Mode::Sign('+' | '-' | '*' | '/' | '%' | '@' | '#') => {
            Kind::Operator
        }
        Mode::Sign(_) => Kind::Punctuation,
        Mode::Placeholder | Mode::PercentName | Mode::DollarTag(_) => Kind::Placeholder,
        Mode::Quoted(quote) | Mode::Escaped(quote) | Mode::Closed(quote) if quote.close != '\'' => {
            Kind::QuotedName
        }
        Mode::Quoted(_)
        | Mode::Escaped(_)
        | Mode::Closed(_)
        | Mode::Dollar { .. }
        | Mode::Delimited { .. }
        | Mode::StringEnd => Kind::String,
        Mode::LineComment | Mode::BlockComment { .. } | Mode::CommentEnd => Kind::Comment,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Dialect::*;

    #[test]
    fn splits_by_dialect() {
        let cases = [
            (Sqlite, r"'a\' b 'c''d'", r"'a\'¦b¦'c''d'"),
            (Mysql, r"'a\' b' c", r"'a\' b'¦c"),
            (Postgresql, r"E'a\'b' N'c\' d", r"E'a\'b'¦N'c\'¦d"),
            (Postgresql, "$a$ $$ ' $a$ $1 b$$", "$a$ $$ ' $a$¦$1¦b$$"),
            (Postgresql, "a /* /* */ b */ c #> d", "a¦c¦#>¦d"),
            (Postgresql, "x::int[1]", "x¦::¦int¦[¦1¦]"),
            (Sqlite, "a /* /* */ b -- c\nd", "a¦b¦d"),
            (Mysql, "a # b\n1--1 -- c", "a¦1¦--¦1"),
            (Mysql, "/*! a */ /* b */", "a¦*¦/"),
            (SqlServer, "[a]]b].#t = @P1", "[a]]b]¦.¦#t¦=¦@P1"),
            (Oracle, "q'[it's]' :1", "q'[it's]'¦:1"),
            (Bigquery, "'a''b'", "'a'¦'b'"),
            (Snowflake, "a // b", "a"),
            (Duckdb, "['a']", "[¦'a'¦]"),
            (Sqlite, "a=%s,%(b)s,?,:c", "a¦=¦%s¦,¦%(b)s¦,¦?¦,¦:c"),
        ];
        for (dialect, text, expected) in cases {
            let found: Vec<_> = tokens(text, dialect).iter().map(|t| t.text).collect();
            assert_eq!(found.join("¦"), expected, "{dialect:?}");
        }
    }
}
