//! Writes parts of the query a second time, for a probe to carry.

use std::ops::Range;

use super::{CLAUSE_WORDS, Style, Surroundings};
use crate::reconstruct::position::Clause;
use crate::sql::{Dialect, Kind, Token, Upper, is_reserved};

impl Surroundings<'_> {
    /// The text of a unit before the value and after it, fit to be written a second time.
    pub fn sides(&self, unit: &Range<usize>) -> (String, String) {
        let core = self.scene.core();
        let before = self.copy(unit.start.min(core.start)..core.start, true);
        (before, self.copy(core.end..unit.end.max(core.end), true))
    }

    /// A copy on one line. A second use of a placeholder could shift the driver's arguments.
    pub(super) fn copy(&self, bytes: Range<usize>, drops_placeholders: bool) -> String {
        let mut copy = String::new();
        let mut end = bytes.start;
        let first = self
            .tokens
            .partition_point(|token| token.end() <= bytes.start);
        for token in self.tokens[first..]
            .iter()
            .take_while(|token| token.start < bytes.end)
        {
            if token.start > end {
                copy.push(' ');
            }
            let part = token.start.max(bytes.start)..token.end().min(bytes.end);
            let is_whole = part.len() == token.text.len();
            let is_dropped = drops_placeholders || token.text.starts_with('%');
            let is_spared = token.kind == Kind::String && self.style == Style::Terse;
            if is_whole && (is_spared || (token.kind == Kind::Placeholder && is_dropped)) {
                copy.push_str("NULL");
            } else {
                copy.push_str(&self.scene.text[part.clone()]);
            }
            end = part.end;
        }
        if end < bytes.end {
            copy.push(' ');
        }
        copy
    }

    /// The text from a byte to the end of the value's line. `None` if the byte is on a later line.
    pub fn rest_of_line(&self, from: usize) -> Option<String> {
        let (text, value_end) = (&self.scene.text, self.scene.core().end);
        let is_end = |c| c == '\n' || (c == '$' && self.scene.in_body);
        let end = text[value_end..]
            .find(is_end)
            .map_or(text.len(), |at| value_end + at);
        let splits_token = self
            .tokens
            .iter()
            .any(|token| token.start < end && end < token.end());
        (from <= end && !splits_token).then(|| self.copy(from..end, false))
    }

    /// The rest of a write, changed so that it touches no row.
    pub fn guarded_rest(&self) -> Option<String> {
        let (from, end) = (self.scene.core().end, self.statement_end());
        let top = |word| {
            let is_it = |index: &usize| self.depths[*index] == 0 && self.tokens[*index].is(word);
            let index = (self.held.end..self.tokens.len()).find(is_it)?;
            Some(&self.tokens[index]).filter(|token| token.end() <= end)
        };
        if let Some(values) = top("VALUES") {
            let is_top = |index: &usize| {
                self.depths[*index] == 0 && self.tokens[*index].start > values.start
            };
            let mut rest = (self.held.end..self.tokens.len())
                .filter(is_top)
                .map(|index| &self.tokens[index]);
            let (open, close) = (rest.next()?, rest.next()?);
            (open.is("(") && close.end() <= end && rest.next().is_none_or(|next| !next.is(",")))
                .then_some(())?;
            return Some(format!(
                "{} SELECT {}{} WHERE 1=0{}",
                self.copy(from..values.start, false).trim_end(),
                self.copy(open.end()..close.start, false).trim(),
                self.scene.dialect.no_table(),
                self.copy(close.end()..end, false),
            ));
        }
        match top("WHERE") {
            Some(word) => {
                let later = ["GROUP", "ORDER", "LIMIT", "RETURNING", "ON"]
                    .into_iter()
                    .filter_map(top);
                let starts = later
                    .map(|token| token.start)
                    .filter(|start| *start > word.start);
                let stop = starts.min().unwrap_or(end);
                let condition = self.copy(word.end()..stop, false);
                let head = self.copy(from..word.end(), false);
                let tail = self.copy(stop..end, false);
                Some(
                    format!("{head} 1=0 AND ({}) {tail}", condition.trim())
                        .trim_end()
                        .to_owned(),
                )
            }
            None if self.clause == Clause::Into && top("FROM").is_none() => None,
            None if ["GROUP", "ORDER", "LIMIT", "RETURNING", "ON"]
                .into_iter()
                .any(|word| top(word).is_some()) =>
            {
                None
            }
            None => Some(format!(
                "{} WHERE 1=0",
                self.copy(from..end.max(from), false)
            )),
        }
    }

    /// Whether the table in the hole gets another name, which a sub-query could take too.
    pub fn is_before_alias(&self) -> bool {
        self.tokens.get(self.held.end).is_some_and(|next| {
            next.is("AS")
                || (next.kind == Kind::Word
                    && !next.is_any(&CLAUSE_WORDS)
                    && !is_reserved(&Upper::of(next.text)))
        })
    }

    /// A made-up table with every column that a simple query names.
    pub fn derived_table(&self, first: &str, alias: &str) -> Option<String> {
        let is_simple = |token: &&Token<'_>| !token.is_any(&["JOIN", ".", "AS", "UNION"]);
        let selects = self
            .tokens
            .iter()
            .filter(|token| token.is("SELECT"))
            .count();
        let next = self.tokens.get(self.held.end);
        (self.tokens.iter().all(|token| is_simple(&token)) && selects == 1).then_some(())?;
        next.is_none_or(|next| next.is_any(&CLAUSE_WORDS))
            .then_some(())?;
        // Other databases would need each column's type.
        matches!(self.scene.dialect, Dialect::Sqlite | Dialect::Mysql).then_some(())?;
        let mut columns: Vec<&str> = Vec::new();
        for (index, token) in self.tokens.iter().enumerate() {
            let is_call = self.tokens.get(index + 1).is_some_and(|next| next.is("("));
            let is_name = token.kind == Kind::Word && !is_reserved(&Upper::of(token.text));
            if token.kind == Kind::QuotedName || columns.len() > 8 {
                return None;
            }
            if is_name && !is_call && !self.held.contains(&index) && !token.is_any(&columns) {
                columns.push(token.text);
            }
        }
        let values = std::iter::once(first).chain(std::iter::repeat("NULL"));
        let row: Vec<_> = values
            .zip(&columns)
            .map(|(value, name)| format!("{value} AS {name}"))
            .collect();
        let row = if row.is_empty() {
            first.to_owned()
        } else {
            row.join(", ")
        };
        Some(format!("(SELECT {row}) AS {alias}"))
    }

    /// An option that the sender can add after the value in a statement that is not a query.
    pub fn utility_option(&self, version: &str) -> Option<String> {
        let (verb, object) = (self.tokens.first()?, self.tokens.get(1)?);
        let ends_mysql = self.scene.dialect == Dialect::Mysql && self.held.end == self.tokens.len();
        if self.is_new_table() {
            Some(format!(" AS SELECT {version} AS probe"))
        } else if ends_mysql && object.is("USER") && !verb.is("DROP") {
            Some(" ACCOUNT LOCK".to_owned())
        } else if ends_mysql
            && verb.is("SHOW")
            && (self.is_preceded_by("FROM") || self.is_preceded_by("IN"))
        {
            Some(format!(" WHERE (SELECT length({version}))<0"))
        } else {
            None
        }
    }
}
