//! Decides which values of a text a placeholder can stand for, with no change of meaning.

use std::ops::Range;
use std::sync::Arc;

use super::text::{Content, Quoting, Text};
use super::{Request, is_in};
use crate::reconstruct::{Context, verdicts};
use crate::sql::{Dialect, Kind, Token, Upper, is_reserved, tokens};
use crate::template::{Extent, Query, Template};

/// Stands for a value. The lexer reads it as a letter.
const VALUE: char = '\u{e000}';
const MAX_PIECES: usize = 1 << 14;
pub const MAX_VALUES: usize = 64;
const MAX_LITERALS: usize = 256;

/// What matters about the driver and the call.
#[derive(Clone, Copy)]
pub struct Driver {
    /// `None` for a library that serves several databases.
    pub dialect: Option<Dialect>,
    /// Whether a bound value must have its column's type, so that a bare one cannot be text.
    pub is_strict: bool,
    /// Whether the driver writes values into the text, so that one can stand wherever a literal
    /// can.
    pub interpolates: bool,
    pub percent: Percent,
    pub extent: Extent,
}

/// What `%` in the text means to the driver.
#[derive(Clone, Copy, PartialEq)]
pub enum Percent {
    Nothing,
    /// The call formats its text already, so the code has doubled each one.
    Doubled,
    /// The call will format its text once it has values.
    ToDouble,
    /// It differs between releases or calls.
    Unsure,
}

pub struct Binding {
    /// In order.
    pub slots: Vec<Slot>,
    /// The placeholders that the text has already, each with the index of its first piece.
    pub marks: Vec<(usize, String)>,
    /// The pieces that are values which may hold placeholders of their own.
    pub unknowns: Vec<usize>,
    pub doubles_percent: bool,
}

/// The pieces that one placeholder replaces.
pub struct Slot {
    pub pieces: Range<usize>,
    pub bound: Bound,
}

pub enum Bound {
    /// The contents of a string.
    Text(Vec<Segment>),
    Bare(usize),
    /// A number of rows.
    Count(usize),
    /// A value that is a joined list. It stays, and joins placeholders instead.
    List {
        value: usize,
        piece: usize,
    },
}

pub enum Segment {
    Literal(String),
    Value(usize),
}

pub fn bind(text: &Text, driver: Driver, request: &Request<'_>) -> Option<Binding> {
    (text.pieces.len() <= MAX_PIECES
        && text.values.len() <= MAX_VALUES
        && text.literals.len() <= MAX_LITERALS)
        .then_some(())?;
    let (mut sql, mut offsets) = (String::new(), Vec::new());
    for piece in &text.pieces {
        offsets.push(sql.len());
        sql.push(match piece.content {
            Content::Character(VALUE) => return None,
            Content::Character(c) => c,
            Content::Value(_) => VALUE,
        });
    }
    let dialect = driver.dialect.unwrap_or(Dialect::Postgresql);
    let tokens = tokens(&sql, dialect);
    let reader = Reader {
        text,
        driver,
        request,
        contexts: contexts(&sql, dialect, driver.extent)?,
        tokens: &tokens,
        offsets,
    };
    (reader.takes_parameters() && (driver.dialect.is_some() || !sql.contains('\\')))
        .then_some(())?;

    let slots: Vec<_> = (0..tokens.len())
        .filter_map(|index| reader.slot(index))
        .collect();
    let marks = tokens
        .iter()
        .filter(|token| token.kind == Kind::Placeholder);
    let mut binding = Binding {
        slots,
        marks: marks
            .map(|mark| (reader.pieces(mark).start, mark.text.to_owned()))
            .collect(),
        unknowns: Vec::new(),
        doubles_percent: driver.percent == Percent::ToDouble,
    };
    let (mut has_percent, mut has_free_text) = (false, false);
    for (index, piece) in text.pieces.iter().enumerate() {
        match piece.content {
            _ if binding
                .slots
                .iter()
                .any(|slot| slot.pieces.contains(&index)) => {}
            Content::Character(c) => has_percent |= c == '%' && !binding.is_mark(index),
            Content::Value(value) if !is_name_or_count(reader.contexts[value]) => {
                has_free_text = true;
                binding.unknowns.push(index);
            }
            Content::Value(_) => {}
        }
    }
    let percent_is_safe = match driver.percent {
        Percent::Nothing | Percent::Doubled => true,
        Percent::ToDouble => !has_free_text && binding.marks.is_empty(),
        Percent::Unsure => !has_free_text && !has_percent,
    };
    let marks_are_known = binding.marks.iter().all(|(_, mark)| !mark.contains(VALUE));
    (!binding.slots.is_empty() && percent_is_safe && marks_are_known).then_some(binding)
}

impl Binding {
    /// Whether a piece goes from the text.
    pub fn removes(&self, piece: usize) -> bool {
        self.slots.iter().any(|slot| {
            slot.pieces.contains(&piece)
                && !matches!(slot.bound, Bound::List { piece: kept, .. } if kept == piece)
        })
    }

    /// How many of the text's own placeholders come before a slot.
    pub fn marks_before(&self, slot: &Slot) -> usize {
        self.marks
            .partition_point(|(at, _)| *at < slot.pieces.start)
    }

    /// The highest number among placeholders such as `$2`. `None` if one has no number.
    pub fn highest_number(&self, prefix: char) -> Option<usize> {
        self.marks.iter().try_fold(0, |highest, (_, mark)| {
            Some(
                mark.strip_prefix(prefix)?
                    .parse::<usize>()
                    .ok()?
                    .max(highest),
            )
        })
    }

    pub fn values(&self) -> impl Iterator<Item = usize> {
        self.slots.iter().flat_map(Slot::values)
    }

    fn is_mark(&self, piece: usize) -> bool {
        self.marks.iter().any(|(at, _)| *at == piece)
    }
}

impl Slot {
    pub fn is_list(&self) -> bool {
        matches!(self.bound, Bound::List { .. })
    }

    pub fn values(&self) -> Vec<usize> {
        match &self.bound {
            Bound::Text(segments) => (segments.iter())
                .filter_map(|segment| match segment {
                    Segment::Value(value) => Some(*value),
                    Segment::Literal(_) => None,
                })
                .collect(),
            Bound::Bare(value) | Bound::Count(value) | Bound::List { value, .. } => vec![*value],
        }
    }
}

/// The context of each value, going by this text alone.
fn contexts(sql: &str, dialect: Dialect, extent: Extent) -> Option<Vec<Context>> {
    let count = sql.matches(VALUE).count();
    let parts = sql.split(VALUE).enumerate().flat_map(|(index, literal)| {
        let hole = (index < count).then_some(Template::Hole(index));
        std::iter::once(Template::Literal(literal.into())).chain(hole)
    });
    let query = Query {
        template: Arc::new(Template::Sequence(parts.map(Arc::new).collect())),
        first_copies: Vec::new(),
        holes: vec![Vec::new(); count],
        extent,
        dialects: vec![dialect],
        placeholder: None,
        library: None,
    };
    verdicts(&query)
        .into_iter()
        .map(|exposure| Some(exposure?.context))
        .collect()
}

fn is_name_or_count(context: Context) -> bool {
    use Context::{Direction, Limit, Name, OrderBy, QuotedName, Table};
    matches!(
        context,
        Name | Table | QuotedName | OrderBy | Direction | Limit
    )
}

struct Reader<'a> {
    text: &'a Text,
    driver: Driver,
    request: &'a Request<'a>,
    contexts: Vec<Context>,
    tokens: &'a [Token<'a>],
    /// Where each piece starts in the SQL.
    offsets: Vec<usize>,
}

const COMPARISONS: [&str; 8] = ["=", "==", "!=", "<>", "<", ">", "<=", ">="];

impl Reader<'_> {
    /// Only a single query or write does.
    fn takes_parameters(&self) -> bool {
        const VERBS: [&str; 6] = ["SELECT", "INSERT", "UPDATE", "DELETE", "WITH", "REPLACE"];
        let Some((_, but_last)) = self.tokens.split_last() else {
            return false;
        };
        (self.driver.extent == Extent::Fragment || self.tokens[0].is_any(&VERBS))
            && !but_last.iter().any(|token| token.is(";"))
    }

    fn pieces(&self, token: &Token<'_>) -> Range<usize> {
        let index = |offset| self.offsets.partition_point(|start| *start < offset);
        index(token.start)..index(token.end())
    }

    fn slot(&self, index: usize) -> Option<Slot> {
        let token = &self.tokens[index];
        let pieces = self.pieces(token);
        let values: Vec<_> = (pieces.clone())
            .filter_map(|piece| match self.text.pieces[piece].content {
                Content::Value(value) => Some((piece, value)),
                Content::Character(_) => None,
            })
            .collect();
        let &(piece, value) = values.first()?;
        values
            .iter()
            .all(|(_, value)| self.is_reported(*value))
            .then_some(())?;
        let (before, after) = (self.tokens[..index].last()?, self.tokens.get(index + 1));
        let is_alone = token.text.chars().count() == 1;

        let bound = if let Some(list) = &self.text.values[value].list {
            (before.is("(") && after?.is(")") && self.tokens[..index - 1].last()?.is("IN"))
                .then_some(())?;
            let fits = match list.quoting {
                Quoting::Between => token.text == format!("'{VALUE}'"),
                Quoting::Each => is_alone,
                Quoting::None => {
                    is_alone && !self.driver.is_strict && self.follows_column(index - 2)
                }
            };
            fits.then_some(Bound::List { value, piece })?
        } else if is_alone && self.contexts[value] == Context::Limit {
            let is_whole = after.is_none_or(|after| after.kind != Kind::Operator);
            (is_whole && !self.text.values[value].may_be_sql).then_some(Bound::Count(value))?
        } else if is_alone {
            self.takes_bare_value(index, value)
                .then_some(Bound::Bare(value))?
        } else {
            self.takes_string(index).then_some(())?;
            Bound::Text(self.segments(token, pieces.clone())?)
        };
        Some(Slot { pieces, bound })
    }

    /// Whether a finding reports the value, and agrees that it stands as this text shows.
    fn is_reported(&self, index: usize) -> bool {
        let value = &self.text.values[index];
        let is_here = |location| value.places.iter().any(|place| is_in(location, place));
        let is_reported = self.request.findings.iter().any(|finding| {
            let agrees =
                value.list.is_some() || finding.context.stance() == self.contexts[index].stance();
            (is_here(&finding.splice) && agrees) || finding.other_values.iter().any(is_here)
        });
        is_reported && value.is_plain
    }

    /// A bare value is most likely a number in a string. Only a column makes it a number again.
    fn takes_bare_value(&self, index: usize, value: usize) -> bool {
        const ENDS: [&str; 14] = [
            ")",
            ",",
            ";",
            "AND",
            "OR",
            "WHERE",
            "ORDER",
            "GROUP",
            "LIMIT",
            "RETURNING",
            "UNION",
            "HAVING",
            "FOR",
            "THEN",
        ];
        const SQL_WORDS: [&str; 14] = [
            "sql",
            "expr",
            "col",
            "field",
            "clause",
            "literal",
            "placeholder",
            "param",
            "cond",
            "stmt",
            "subq",
            "select",
            "mark",
            "default",
        ];
        let before = &self.tokens[index - 1];
        let is_whole = self
            .tokens
            .get(index + 1)
            .is_none_or(|after| after.is_any(&ENDS));
        let is_placed = match self.contexts[value] {
            Context::Values => before.is_any(&["(", ","]),
            Context::Value | Context::Set => {
                before.is_any(&COMPARISONS) && self.follows_column(index - 1)
            }
            _ => false,
        };
        // A caller may mean to pass SQL there, or a list for `VALUES (…)`.
        let name = self.text.values[value].code.to_lowercase();
        let is_row = before.is("(")
            && self
                .tokens
                .get(index + 1)
                .is_some_and(|after| after.is(")"));
        is_whole
            && is_placed
            && !is_row
            && !self.text.values[value].may_be_sql
            && !self.driver.is_strict
            && !SQL_WORDS.iter().any(|word| name.contains(word))
    }

    /// Whether the operator at an index has just a column on its left.
    fn follows_column(&self, operator: usize) -> bool {
        let mut left = self.tokens[..operator]
            .iter()
            .rev()
            .skip_while(|token| token.is("NOT"));
        let is_column = left.next().is_some_and(|column| {
            let is_word = column.kind == Kind::Word && !is_reserved(&Upper::of(column.text));
            (is_word || column.kind == Kind::QuotedName) && !column.text.contains(VALUE)
        });
        // `HAVING` compares sums, which SQLite does not convert text for.
        is_column
            && left.next().is_none_or(|token| token.kind != Kind::Operator)
            && !self.tokens[..operator]
                .iter()
                .any(|token| token.is("HAVING"))
    }

    fn takes_string(&self, index: usize) -> bool {
        const LEADS: [&str; 14] = [
            "LIKE", "ILIKE", "GLOB", "MATCH", "REGEXP", "RLIKE", "BETWEEN", "AND", "THEN", "ELSE",
            "||", "~", "(", ",",
        ];
        let (token, before) = (&self.tokens[index], &self.tokens[index - 1]);
        let after = self.tokens.get(index + 1);
        let is_mysql = self.driver.dialect == Some(Dialect::Mysql);
        let is_string = token.text.starts_with('\'') || (is_mysql && token.text.starts_with('"'));
        let is_key = before.is_any(&["->", "->>"]) && self.driver.dialect.is_some() && !is_mysql;
        let is_cast = after.is_some_and(|after| after.is("::")) && !self.driver.interpolates;
        let is_continued = after.is_some_and(|after| after.kind == Kind::String);
        is_string
            && (before.is_any(&LEADS) || before.is_any(&COMPARISONS) || is_key)
            && !is_cast
            && !is_continued
            && (self.driver.interpolates || self.is_typed_by_place(index))
            && self
                .clause(index)
                .is_none_or(|word| !word.is_any(&["FROM", "JOIN", "INTO"]))
    }

    /// A server must be able to tell a parameter's type, and that two expressions are the same.
    fn is_typed_by_place(&self, index: usize) -> bool {
        const CALLS: [&str; 14] = [
            "IN",
            "VALUES",
            "LOWER",
            "UPPER",
            "TRIM",
            "REPLACE",
            "COALESCE",
            "MD5",
            "TO_TSQUERY",
            "PLAINTO_TSQUERY",
            "WHERE",
            "AND",
            "OR",
            "JSON_EXTRACT",
        ];
        let is_grouped = self
            .tokens
            .iter()
            .any(|token| token.is_any(&["GROUP", "DISTINCT"]));
        let is_output = self
            .clause(index)
            .is_some_and(|word| word.is_any(&["SELECT", "BY"]));
        let infers = matches!(self.driver.dialect, Some(Dialect::Sqlite | Dialect::Mysql));
        let is_argument = self.tokens[index - 1].is_any(&["(", ","]);
        let mut depth = 0;
        let open = self.tokens[..index].iter().rposition(|token| {
            depth += i32::from(token.is(")")) - i32::from(token.is("("));
            depth < 0
        });
        let call = open.and_then(|open| self.tokens[..open].last());
        !(is_output && is_grouped)
            && (infers
                || !is_argument
                || call.is_none_or(|call| call.is_any(&CALLS) || call.is(",")))
    }

    /// The nearest keyword before an index that starts a clause.
    fn clause(&self, index: usize) -> Option<&Token<'_>> {
        const WORDS: [&str; 11] = [
            "SELECT",
            "FROM",
            "JOIN",
            "INTO",
            "ON",
            "WHERE",
            "HAVING",
            "BY",
            "SET",
            "VALUES",
            "RETURNING",
        ];
        self.tokens[..index]
            .iter()
            .rfind(|token| token.is_any(&WORDS))
    }

    /// The contents of a string, as the database would read them.
    fn segments(&self, token: &Token<'_>, pieces: Range<usize>) -> Option<Vec<Segment>> {
        let quote = token.text.chars().next()?;
        (token.text.ends_with(quote) && pieces.len() > 2).then_some(())?;
        let mut segments = Vec::new();
        let mut inside = self.text.pieces[pieces.start + 1..pieces.end - 1].iter();
        while let Some(piece) = inside.next() {
            let c = match piece.content {
                Content::Value(value) => {
                    segments.push(Segment::Value(value));
                    continue;
                }
                Content::Character(c) if c == '\\' || c.is_control() => return None,
                Content::Character(c) => c,
            };
            if c == quote || (c == '%' && self.driver.percent == Percent::Doubled) {
                (inside.next()?.content == piece.content).then_some(())?;
            }
            match segments.last_mut() {
                Some(Segment::Literal(text)) => text.push(c),
                _ => segments.push(Segment::Literal(c.into())),
            }
        }
        Some(segments)
    }
}
