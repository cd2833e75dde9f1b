//! The lexical rules of every dialect, as a machine that reads one character at a time.
//!
//! The lexer, the search for a hole's context and the proof of an escape all run this machine, so
//! they cannot disagree about where a string ends.

use super::Dialect;

/// What the lexer is in the middle of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Mode {
    #[default]
    Space,
    /// A word of one letter, which may yet prefix a string: `E'…'`.
    Letter(char),
    Word,
    Number,
    Operator,
    /// One character that is a token alone, or that the next may turn into something else.
    Sign(char),
    Placeholder,
    /// Inside `%(name)s`.
    PercentName,
    Quoted(Quote),
    /// After a backslash between quotes.
    Escaped(Quote),
    /// After a closing quote, unless another follows.
    Closed(Quote),
    /// After `$` and the start of a tag, which is kept as a hash.
    DollarTag(u32),
    /// Between dollar quotes. `closing` is the hash of the tag that may be closing them.
    Dollar {
        tag: u32,
        closing: Option<u32>,
    },
    /// Inside Oracle's `q'[…]'`. The delimiter is unknown until the first character.
    Delimited {
        close: Option<char>,
        closing: bool,
    },
    /// After a string that no quote can continue.
    StringEnd,
    /// After `--` in MySQL, where only a space makes it a comment.
    TwoDashes,
    LineComment,
    /// `last` is the `*` or `/` just read, or `!` while MySQL's `/*!` is still possible.
    BlockComment {
        depth: u8,
        last: char,
    },
    CommentEnd,
}

/// How quoted text ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Quote {
    pub close: char,
    pub backslashes: bool,
}

/// Deeper comments count as this deep, which keeps the number of modes finite.
const MAX_COMMENT_DEPTH: u8 = 8;

impl Mode {
    /// Reads one character. Gives the next mode, and whether the character starts a token.
    pub fn read(self, c: char, dialect: Dialect) -> (Self, bool) {
        match self.continued(c, dialect) {
            Some(mode) => (mode, false),
            None => (self.started(c, dialect), true),
        }
    }

    pub fn is_quoted(self) -> bool {
        matches!(
            self,
            Self::Quoted(_) | Self::Escaped(_) | Self::Dollar { .. } | Self::Delimited { .. }
        )
    }

    pub fn is_comment(self) -> bool {
        matches!(self, Self::LineComment | Self::BlockComment { .. })
    }

    fn continued(self, c: char, dialect: Dialect) -> Option<Self> {
        Some(match (self, c) {
            (Self::Space, _) if c.is_whitespace() => self,
            (Self::Letter(prefix), '\'' | '"') => prefixed_string(prefix, c, dialect)?,
            (Self::Letter(_) | Self::Word, _) if is_word(c) || c == '$' => Self::Word,
            (Self::Number, _) if is_word(c) || c == '.' => self,
            (Self::Operator, _) if is_operator(c) => self,
            (Self::Sign(sign), _) => after_sign(sign, c, dialect)?,
            (Self::Placeholder | Self::PercentName, _) if is_word(c) => self,
            (Self::PercentName, ')') => Self::Placeholder,

            (Self::Quoted(quote), '\\') if quote.backslashes => Self::Escaped(quote),
            (Self::Quoted(quote), _) if c == quote.close => Self::Closed(quote),
            (Self::Quoted(quote) | Self::Escaped(quote), _) => Self::Quoted(quote),
            (Self::Closed(quote), _) if c == quote.close && dialect != Dialect::Bigquery => {
                Self::Quoted(quote)
            }

            (Self::DollarTag(tag), '$') => Self::Dollar { tag, closing: None },
            (Self::DollarTag(tag), _) if is_word(c) => Self::DollarTag(extend_tag(tag, c)),
            (Self::Dollar { tag, closing }, '$') if closing == Some(tag) => Self::StringEnd,
            (Self::Dollar { tag, closing }, _) => Self::Dollar {
                tag,
                closing: match c {
                    '$' => Some(0),
                    _ => closing.filter(|_| is_word(c)).map(|tag| extend_tag(tag, c)),
                },
            },

            (Self::Delimited { closing: true, .. }, '\'') => Self::StringEnd,
            (Self::Delimited { close, .. }, _) => Self::Delimited {
                close: close.or(Some(closing_delimiter(c))),
                closing: close == Some(c),
            },

            (Self::TwoDashes | Self::LineComment, '\n') => Self::CommentEnd,
            (Self::LineComment, '\r') if !matches!(dialect, Dialect::Sqlite | Dialect::Mysql) => {
                Self::CommentEnd
            }
            (Self::TwoDashes, _) if c.is_ascii_control() || c == ' ' => Self::LineComment,
            (Self::LineComment, _) => self,
            (Self::BlockComment { depth, last }, _) => in_block_comment(depth, last, c, dialect),
            _ => return None,
        })
    }

    fn started(self, c: char, dialect: Dialect) -> Self {
        match c {
            _ if c.is_whitespace() => Self::Space,
            '0'..='9' => Self::Number,
            _ if c.is_ascii_alphabetic() => Self::Letter(c.to_ascii_uppercase()),
            _ if is_word(c) => Self::Word,
            // Backticks and brackets quote names in every dialect that has no other use for them:
            // such text can only be meant for a database that reads it so.
            '\'' | '"' | '`' => quoted(c, dialect),
            '[' if self.opens_bracketed_name(dialect) => quoted(']', dialect),
            '#' if dialect.has_hash_comments() => Self::LineComment,
            '?' => Self::Placeholder,
            _ if is_operator(c) => Self::Operator,
            _ => Self::Sign(c),
        }
    }

    fn opens_bracketed_name(self, dialect: Dialect) -> bool {
        // After a name or a bracket, it is a subscript.
        !dialect.has_list_literals()
            && matches!(
                self,
                Self::Space
                    | Self::Operator
                    | Self::CommentEnd
                    | Self::Sign('.' | '(' | ',' | '+' | '-' | '*' | '/')
            )
    }
}

fn after_sign(sign: char, c: char, dialect: Dialect) -> Option<Mode> {
    Some(match (sign, c) {
        ('-', '-') if dialect == Dialect::Mysql => Mode::TwoDashes,
        ('-', '-') => Mode::LineComment,
        ('/', '/') if dialect == Dialect::Snowflake => Mode::LineComment,
        ('/', '*') => Mode::BlockComment {
            depth: 1,
            last: if dialect == Dialect::Mysql { '!' } else { ' ' },
        },
        ('-' | '#' | '@', '>') | (':', ':' | '=') => Mode::Operator,
        // Variables, which no driver binds.
        ('@', '@') => Mode::Word,
        ('@', _) if is_word(c) && dialect == Dialect::Mysql => Mode::Word,
        ('%', 's') | ('$', '0'..='9') => Mode::Placeholder,
        ('%', '(') => Mode::PercentName,
        ('$', '$') if dialect.has_dollar_quotes() => Mode::Dollar {
            tag: 0,
            closing: None,
        },
        ('$', _) if is_word(c) && dialect.has_dollar_quotes() => Mode::DollarTag(extend_tag(0, c)),
        (':' | '@' | '$', _) if is_word(c) => Mode::Placeholder,
        ('#', _) if is_word(c) => Mode::Word,
        _ => return None,
    })
}

fn in_block_comment(depth: u8, last: char, c: char, dialect: Dialect) -> Mode {
    let (depth, last) = match (last, c) {
        // MySQL runs what stands in `/*! … */`, and MariaDB what stands in `/*M! … */`.
        ('!', '!') => return Mode::CommentEnd,
        ('!', 'M') => (depth, '!'),
        ('*', '/') if depth == 1 => return Mode::CommentEnd,
        ('*', '/') => (depth - 1, ' '),
        ('/', '*') if dialect.nests_comments() => (MAX_COMMENT_DEPTH.min(depth + 1), ' '),
        (_, '*' | '/') => (depth, c),
        _ => (depth, ' '),
    };
    Mode::BlockComment { depth, last }
}

fn prefixed_string(prefix: char, close: char, dialect: Dialect) -> Option<Mode> {
    let with = |backslashes| Mode::Quoted(Quote { close, backslashes });
    Some(match (prefix, close, dialect) {
        // A database with no `E'…'` rejects it, so the text is meant for one that has it.
        ('E', '\'', _) => with(true),
        ('Q', '\'', Dialect::Oracle) => Mode::Delimited {
            close: None,
            closing: false,
        },
        ('R', _, Dialect::Spark) => with(false),
        ('N' | 'X' | 'B' | 'R', '\'', _) | ('R', _, Dialect::Bigquery) => quoted(close, dialect),
        _ => return None,
    })
}

fn quoted(close: char, dialect: Dialect) -> Mode {
    Mode::Quoted(Quote {
        close,
        backslashes: dialect.reads_backslashes(close),
    })
}

fn closing_delimiter(open: char) -> char {
    match open {
        '[' => ']',
        '(' => ')',
        '{' => '}',
        '<' => '>',
        _ => open,
    }
}

fn extend_tag(hash: u32, c: char) -> u32 {
    (hash ^ u32::from(c)).wrapping_mul(0x0100_0193)
}

/// Databases read any character outside ASCII as part of a name.
fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !(c.is_ascii() || c.is_whitespace())
}

fn is_operator(c: char) -> bool {
    matches!(c, '<' | '>' | '=' | '!' | '|' | '&' | '~' | '^')
}
