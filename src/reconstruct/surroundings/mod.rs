//! Finds the units of a query that hold a hole: its token, its condition, its item in a list.

mod copy;

use std::ops::Range;

use super::Context;
use super::position::{Clause, Position};
use super::scene::Scene;
use crate::sql::{Kind, Lexer, Mode, Token};
use crate::template::Extent;

#[rustfmt::skip]
const CLAUSE_WORDS: [&str; 27] = [
    "SELECT", "FROM", "WHERE", "GROUP", "HAVING", "ORDER", "BY", "LIMIT", "OFFSET", "FETCH", "FOR",
    "UNION", "INTERSECT", "EXCEPT", "SET", "VALUES", "RETURNING", "ON", "JOIN", "INNER", "CROSS",
    "FULL", "NATURAL", "QUALIFY", "PREWHERE", "DISTINCT", ";",
];
const CONDITION_WORDS: [&str; 6] = ["AND", "OR", "WHEN", "THEN", "ELSE", "END"];
const COMPARISONS: [&str; 13] = [
    "=", "==", "!=", "<>", "<", ">", "<=", ">=", "LIKE", "ILIKE", "GLOB", "REGEXP", "AND",
];

/// How a probe is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Plain,
    /// Short, and with `NULL` for the strings that it copies, which an escape would spoil.
    Terse,
}

pub struct Surroundings<'a> {
    scene: &'a Scene<'a>,
    style: Style,
    tokens: Vec<Token<'a>>,
    /// How many brackets are open around each token. A bracket is outside itself.
    depths: Vec<usize>,
    /// The tokens that the value is in. Empty if it is empty or in a comment.
    held: Range<usize>,
    /// The depth at which the value is part of a clause, and not of a call or a list in one.
    depth: usize,
    clause: Clause,
}

impl<'a> Surroundings<'a> {
    pub fn of(scene: &'a Scene<'a>, style: Style) -> Self {
        let core = scene.core();
        let start = scene.code_start();
        let tokens: Vec<_> = Lexer::new(&scene.text[start..], scene.dialect)
            .filter(|token| !matches!(token.kind, Kind::Space | Kind::Comment))
            .map(|token| Token {
                start: token.start + start,
                ..token
            })
            .collect();
        let mut open = 0usize;
        let depths: Vec<_> = tokens
            .iter()
            .map(|token| {
                open = open.saturating_sub(usize::from(token.is_any(&[")", "]"])));
                let depth = open;
                open += usize::from(token.is_any(&["(", "["]));
                depth
            })
            .collect();
        let first = tokens.partition_point(|token| token.end() <= core.start);
        let held = first
            ..tokens
                .partition_point(|token| token.start < core.end)
                .max(first);
        let mut around = Self {
            scene,
            style,
            tokens,
            depths,
            held,
            depth: 0,
            clause: Clause::Expression,
        };
        (around.depth, around.clause) = around.find_clause();
        around
    }

    /// Goes outward to the keyword that governs the value.
    fn find_clause(&self) -> (usize, Clause) {
        let mut depth = self.depth_before(self.held.start);
        for index in (0..self.held.start).rev() {
            depth = depth.min(self.depths[index]);
            if self.depths[index] == depth && self.tokens[index].is_any(&CLAUSE_WORDS) {
                let mut position = Position::start(self.scene.query.extent);
                let start = self.tokens[0].start;
                position.read(
                    &self.scene.text[start..self.tokens[index].end()],
                    self.scene.dialect,
                );
                if !position.clause.is_arguments() {
                    return (depth, position.clause);
                }
            }
        }
        let is_insert = self
            .tokens
            .first()
            .is_some_and(|token| token.is_any(&["INSERT", "REPLACE"]));
        match self.scene.clause {
            _ if is_insert => (0, Clause::Into),
            _ if self.is_fragment() => (0, Clause::Expression),
            clause => (0, clause),
        }
    }

    fn depth_before(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |last| {
            self.depths[last] + usize::from(self.tokens[last].is_any(&["(", "["]))
        })
    }

    pub fn clause(&self) -> Clause {
        self.clause
    }

    pub fn kind(&self) -> Option<Kind> {
        self.tokens[self.held.clone()]
            .first()
            .map(|token| token.kind)
    }

    /// The bytes of the tokens that the value is in.
    pub fn token(&self) -> Range<usize> {
        self.bytes(self.held.clone())
    }

    /// What closes the value's string, and would open another.
    pub fn delimiter(&self) -> &str {
        let text = &self.scene.text[self.token()];
        match self.scene.mode {
            Mode::Dollar { .. } => text
                .rmatch_indices('$')
                .nth(1)
                .map_or("$$", |(at, _)| &text[at..]),
            Mode::Quoted(quote) if quote.close == '"' => "\"",
            _ => "'",
        }
    }

    /// The condition that holds the value, if one does.
    pub fn predicate(&self) -> Option<Range<usize>> {
        let is_edge = |index: usize| {
            let token = &self.tokens[index];
            let is_between = token.is("AND") && self.follows_between(index);
            (token.is_any(&CONDITION_WORDS) && !is_between)
                || token.is_any(&[",", "NOT"]) && self.is_leading(index)
        };
        let unit = self.unit(self.condition_depth(), is_edge);
        let compares = |token: &Token<'_>| {
            token.is_any(&COMPARISONS)
                || token.is_any(&["IN", "IS", "~", "!~", "@>", "RLIKE", "MATCH"])
        };
        let is_condition = match self.clause {
            Clause::Condition => true,
            Clause::Expression => self.tokens[unit.clone()].iter().any(compares),
            _ => false,
        };
        is_condition.then(|| self.bytes(unit))
    }

    /// The depth of the innermost brackets that only group conditions.
    fn condition_depth(&self) -> usize {
        let mut depth = self.depth;
        while depth < self.depth_before(self.held.start) {
            let is_open = |index: &usize| self.depths[*index] == depth;
            let Some(open) = (0..self.held.start).rfind(is_open) else {
                break;
            };
            let close = (self.held.end..self.tokens.len()).find(is_open);
            let starts = open == 0
                || self.tokens[open - 1]
                    .is_any(&["AND", "OR", "NOT", "WHERE", "ON", "HAVING", "("]);
            let ends = close
                .and_then(|close| self.tokens.get(close + 1))
                .is_none_or(|next| {
                    next.is_any(&CONDITION_WORDS) || next.is_any(&CLAUSE_WORDS) || next.is(")")
                });
            if !(starts && ends) {
                break;
            }
            depth += 1;
        }
        depth
    }

    fn follows_between(&self, and: usize) -> bool {
        let level = (0..and)
            .rev()
            .filter(|index| self.depths[*index] == self.depths[and]);
        let mut words = level.map(|index| &self.tokens[index]);
        words
            .find(|token| token.is_any(&["BETWEEN", "AND", "OR", "WHERE"]))
            .is_some_and(|token| token.is("BETWEEN"))
    }

    /// Whether a comma or `NOT` stands between conditions, as against inside `a NOT IN b`.
    fn is_leading(&self, index: usize) -> bool {
        self.tokens[index].is(",")
            || index == 0
            || self.tokens[index - 1].is_any(&["AND", "OR", "WHERE", "("])
    }

    /// The item of the clause's list that holds the value.
    pub fn item(&self) -> Range<usize> {
        self.bytes(self.unit(self.depth, |index| self.tokens[index].is(",")))
    }

    pub fn without_direction(&self, item: &Range<usize>) -> Range<usize> {
        let rest = self.tokens[self.held.end..].iter();
        let kept = rest.take_while(|token| {
            token.end() <= item.end && !token.is_any(&["ASC", "DESC", "NULLS"])
        });
        item.start..kept.last().map_or(self.token().end, Token::end)
    }

    /// The value's token with its qualifiers: `schema.table`.
    pub fn qualified_name(&self) -> Range<usize> {
        let mut name = self.held.clone();
        while name.start >= 2 && self.tokens[name.start - 1].is(".") {
            name.start -= 2;
        }
        while name.end + 1 < self.tokens.len() && self.tokens[name.end].is(".") {
            name.end += 2;
        }
        self.bytes(name)
    }

    /// From the `SELECT` that reads the named table to the end of its sources, and whether a
    /// `GROUP BY` stands in that.
    pub fn select_head(&self, name: &Range<usize>) -> Option<(Range<usize>, bool)> {
        let select = self.select()?;
        const ENDS: [&str; 7] = ["WHERE", "ORDER", "LIMIT", "UNION", "OFFSET", "FOR", ";"];
        let is_inside = |index: &usize| {
            let depth = self.depths[*index];
            depth > self.depth || (depth == self.depth && !self.tokens[*index].is_any(&ENDS))
        };
        let last = (self.held.end..self.tokens.len())
            .take_while(is_inside)
            .last();
        let end = last.map_or(name.end, |index| self.tokens[index].end());
        let rest = &self.tokens[self.held.end..last.map_or(self.held.end, |index| index + 1)];
        let is_grouped = rest.iter().any(|token| token.is("GROUP"));
        Some((self.tokens[select].start..end.max(name.end), is_grouped))
    }

    /// Where a `UNION` can follow the value's condition, and how many columns it needs.
    pub fn union_point(&self) -> Option<(usize, usize)> {
        let is_where = self.tokens[..self.held.start]
            .iter()
            .any(|token| token.is("WHERE"));
        (self.clause == Clause::Condition && is_where).then_some(())?;
        let unit = self.unit(0, |index| {
            self.tokens[index].is_any(&["AND", "OR"]) && !self.follows_between(index)
        });
        Some((self.bytes(unit).end, self.select_width()?))
    }

    /// How many columns the statement gives, if the value is in its outermost `SELECT`.
    pub fn select_width(&self) -> Option<usize> {
        self.select()
            .filter(|select| *select == 0 && self.depth == 0)?;
        let top = (0..self.held.start).filter(|index| self.depths[*index] == 0);
        let mut list = top
            .map(|index| &self.tokens[index])
            .take_while(|token| !token.is("FROM"));
        list.try_fold(1, |width, token| {
            (!token.is("*")).then(|| width + usize::from(token.is(",")))
        })
    }

    /// The brackets that are open at a byte. `None` if closing them would not end the statement.
    pub fn closing_brackets(&self, at: usize) -> Option<String> {
        let index = self.tokens.partition_point(|token| token.start < at);
        (self.depth == 0).then(|| ")".repeat(self.depth_before(index)))
    }

    /// Whether the value names the table that the statement creates.
    pub fn is_new_table(&self) -> bool {
        const WORDS: [&str; 7] = [
            "CREATE",
            "TEMP",
            "TEMPORARY",
            "TABLE",
            "IF",
            "NOT",
            "EXISTS",
        ];
        let before = &self.tokens[..self.held.start];
        before.first().is_some_and(|token| token.is("CREATE"))
            && before
                .last()
                .is_some_and(|token| token.is_any(&["TABLE", "EXISTS"]))
            && before.iter().all(|token| token.is_any(&WORDS))
    }

    /// Whether any expression could take the value's place.
    pub fn is_operand(&self) -> bool {
        let is_field = self.is_before("FROM") && self.depth_before(self.held.start) > self.depth;
        self.qualified_name() == self.scene.core()
            && !["AS", "::", "COLLATE"]
                .iter()
                .any(|word| self.is_preceded_by(word))
            && !self.is_before("(")
            && !is_field
    }

    pub fn has_alias(&self, item: &Range<usize>) -> bool {
        let mut tokens = self.tokens.iter().zip(&self.depths);
        tokens.any(|(token, depth)| {
            *depth == self.depth && item.contains(&token.start) && token.is("AS")
        })
    }

    pub fn statement_end(&self) -> usize {
        let rest = self.tokens[self.held.end..].iter();
        let last = rest.take_while(|token| !token.is(";")).last();
        last.map_or(self.token().end, Token::end)
    }

    /// Whether the value is the right side of a comparison.
    pub fn is_compared(&self) -> bool {
        COMPARISONS.iter().any(|sign| self.is_preceded_by(sign))
            && self.scene.role == Context::Value
    }

    pub fn is_preceded_by(&self, word: &str) -> bool {
        self.tokens[..self.held.start]
            .last()
            .is_some_and(|token| token.is(word))
    }

    pub fn is_before(&self, word: &str) -> bool {
        self.tokens
            .get(self.held.end)
            .is_some_and(|token| token.is(word))
    }

    pub fn is_selected_from(&self) -> bool {
        self.select().is_some()
    }

    /// Whether the word comes anywhere after the value.
    pub fn is_followed_by(&self, word: &str) -> bool {
        self.tokens[self.held.end..]
            .iter()
            .any(|token| token.is(word))
    }

    pub fn has_placeholders(&self) -> bool {
        self.tokens
            .iter()
            .any(|token| token.kind == Kind::Placeholder)
    }

    pub fn is_fragment(&self) -> bool {
        let starts_statement = self.tokens.first().is_some_and(|token| token.is("SELECT"));
        self.scene.query.extent == Extent::Fragment && !starts_statement
    }

    pub fn is_call(&self) -> bool {
        self.tokens.first().is_some_and(|token| token.is("CALL"))
    }

    pub fn is_utility(&self) -> bool {
        self.clause == Clause::Utility
            || self
                .tokens
                .first()
                .is_some_and(|token| token.is("COPY") && self.depth == 0)
    }

    /// Whether the statement changes rows.
    pub fn writes(&self) -> bool {
        let before = self.tokens[..self.held.start].iter().rev();
        let mut statement = before.take_while(|token| !token.is(";"));
        statement.any(|token| token.is_any(&["DELETE", "UPDATE", "INSERT", "MERGE"]))
    }

    fn select(&self) -> Option<usize> {
        let is_select =
            |index: &usize| self.depths[*index] == self.depth && self.tokens[*index].is("SELECT");
        (0..self.held.start).rfind(is_select)
    }

    /// The tokens around the value, up to the edges of its clause or the given ones at a depth.
    fn unit(&self, depth: usize, is_edge: impl Fn(usize) -> bool) -> Range<usize> {
        let is_inside = |index: &usize| {
            let token = &self.tokens[*index];
            let is_call = self.tokens.get(index + 1).is_some_and(|next| next.is("("));
            let starts_clause = token.is_any(&CLAUSE_WORDS)
                || (token.is_any(&["LEFT", "RIGHT"]) && !is_call)
                || token.text.starts_with('$') && self.scene.in_body;
            self.depths[*index] > depth
                || (self.depths[*index] == depth && !starts_clause && !is_edge(*index))
        };
        let before = (0..self.held.start).rev().take_while(is_inside).count();
        let after = (self.held.end..self.tokens.len())
            .take_while(is_inside)
            .count();
        self.held.start - before..self.held.end + after
    }

    fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        let (core, tokens) = (self.scene.core(), &self.tokens[tokens]);
        let start = tokens
            .first()
            .map_or(core.start, |token| token.start.min(core.start));
        start
            ..tokens
                .last()
                .map_or(core.end, |token| token.end().max(core.end))
    }
}
