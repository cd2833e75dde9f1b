//! Expressions, and the evidence in them.

use super::{ENOUGH, HOLE, Parser, is_capitals, is_name};
use crate::sql::{Kind, Token, Upper, is_sql_function};

const TYPED_LITERALS: [&str; 7] = [
    "DATE",
    "TIME",
    "TIMESTAMP",
    "TIMESTAMPTZ",
    "DATETIME",
    "JSON",
    "BINARY",
];
const UNITS: [&str; 10] = [
    "YEAR",
    "MONTH",
    "WEEK",
    "DAY",
    "HOUR",
    "MINUTE",
    "SECOND",
    "MILLISECOND",
    "MICROSECOND",
    "QUARTER",
];
const AGGREGATES: [&str; 9] = [
    "COUNT", "SUM", "AVG", "MIN", "MAX", "LOWER", "UPPER", "CONCAT", "EXTRACT",
];

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Option<()> {
        self.nested(|parser| {
            parser.operand()?;
            while parser.continuation()? {}
            Some(())
        })
    }

    /// Reads an operator with its right side, and tells whether there was one.
    pub(super) fn continuation(&mut self) -> Option<bool> {
        let Some(token) = self.peek() else {
            return Some(false);
        };
        // PostgreSQL's `?` asks whether JSON has a key.
        let is_key_test = token.is("?")
            && self.evidence > 0
            && self.ahead(1).is_some_and(|next| next.kind == Kind::String);
        if token.kind == Kind::Operator || is_key_test {
            self.operator()?;
        } else if self.keyword(&["AND", "OR"], 0) {
            // Search engines join bare terms with these words too.
            let next = self.next;
            if self.peek().is_some() {
                self.operand()?;
            }
            let compares = self.at(&["=", "<", ">", "<=", ">=", "!="]) && self.next > next;
            self.evidence += u32::from(compares && is_capitals(token));
        } else if self.keyword(&["IS"], 1) {
            self.eat(&["NOT"]);
            if self.keyword(&["DISTINCT"], 1) {
                self.expect("FROM")?;
            }
            self.evidence += u32::from(self.at(&["NULL"]));
            self.operand()?;
        } else if self.at(&["NOT"]) && self.ahead(1).is_some_and(|next| !next.is("(")) {
            self.next += 1;
            if !self.eat(&["NULL"]) && !self.at_hole() {
                self.predicate()?.then_some(())?;
            }
        } else if self.eat(&["["]) {
            self.skip_subscript()?;
        } else if self.keyword(&["COLLATE", "ESCAPE"], 1) {
            self.take()?;
        } else if self.at(&["AT"]) && self.ahead(1).is_some_and(|next| next.is("TIME")) {
            self.next += 2;
            self.expect("ZONE")?;
            self.evidence += ENOUGH;
            self.operand()?;
        } else if self.at_hole() {
            // An operator, a sort direction or a whole clause.
            let is_spaced = !self.is_glued();
            let follows_name = self.previous().is_some_and(|left| !is_plain_word(left));
            self.next += 1;
            let is_value = |token: &Token<'_>| {
                matches!(token.kind, Kind::String | Kind::Number | Kind::Placeholder)
            };
            if self.peek().is_some_and(is_value) || self.at(&["("]) {
                if is_spaced && follows_name && !self.is_glued() {
                    self.weigh_right_side(true);
                }
                self.operand()?;
            }
        } else {
            return self.predicate();
        }
        Some(true)
    }

    fn operator(&mut self) -> Option<()> {
        let is_spaced = !self.is_glued();
        let operator = self.take()?;
        while self.is_glued() && self.at(&["->", "@", "#", ">", "?"]) && operator.is("<") {
            self.next += 1;
        }
        if self.is_glued() && operator.text.ends_with('~') {
            self.eat(&["*"]);
        }
        let Some(right) = self.peek() else {
            return self.operand();
        };
        match operator.text {
            "=" | "<" | ">" | "<=" | ">=" | "!=" | "<>" => {
                self.weigh_right_side(is_spaced && !self.is_glued());
                self.evidence += u32::from(operator.is("<>"));
            }
            "->" | "->>" | "#>" | "#>>" | "@>" | "~" | "?" if right.kind == Kind::String => {
                self.evidence += if operator.is("->") && is_spaced {
                    1
                } else {
                    ENOUGH
                };
            }
            "->>" | "@>" => self.evidence += 1,
            "||" => self.evidence += u32::from(right.kind == Kind::String),
            "::" => {
                const TYPES: [&str; 18] = [
                    "TEXT",
                    "INT",
                    "INTEGER",
                    "BIGINT",
                    "NUMERIC",
                    "FLOAT",
                    "BOOLEAN",
                    "DATE",
                    "TIMESTAMP",
                    "TIMESTAMPTZ",
                    "INTERVAL",
                    "JSON",
                    "JSONB",
                    "UUID",
                    "REGCLASS",
                    "REGCONFIG",
                    "TIME",
                    "VECTOR",
                ];
                let left = self.tokens[..self.next - 1].last();
                let casts_value = left.is_some_and(|left| !is_plain_word(left));
                self.evidence += u32::from(right.is_any(&TYPES)) * (1 + u32::from(casts_value));
            }
            "!" | "=>" | "===" | "!==" | ":=" if self.depth < 2 => return None,
            _ => {}
        }
        self.operand()
    }

    /// `a = ?` and `a = '{}'` are SQL. `a='{}'` is as likely an attribute or an argument.
    fn weigh_right_side(&mut self, is_spaced: bool) {
        let Some(right) = self.peek() else { return };
        let is_format = right.text.starts_with('%') || right.text.starts_with('$');
        self.evidence += match right.kind {
            Kind::Placeholder if is_spaced || !is_format => ENOUGH,
            Kind::String if is_spaced && right.text.contains(HOLE) => ENOUGH,
            Kind::String | Kind::Placeholder => u32::from(self.depth < 2 || is_spaced),
            _ => u32::from(is_spaced && self.evidence > 0),
        };
    }

    fn predicate(&mut self) -> Option<bool> {
        if self.keyword(&["IN"], 1) {
            self.evidence += u32::from(self.at(&["("]) && self.previous().is_some_and(is_capitals));
            (self.at(&["(", "[", "UNNEST"]) || !self.peek().is_some_and(is_plain_word))
                .then_some(())?;
            let first = self.ahead(1).filter(|_| self.at(&["("]));
            self.evidence += first.map_or(0, |first| match first.kind {
                Kind::Placeholder | Kind::String => ENOUGH,
                _ => 0,
            });
        } else if self.keyword(&["LIKE", "GLOB", "MATCH", "AGAINST"], 1) {
            let is_pattern = |token: &Token<'_>| match token.kind {
                Kind::String => 1 + u32::from(token.text.contains('%')),
                kind => ENOUGH * u32::from(kind == Kind::Placeholder),
            };
            let like = self.previous().is_some_and(|token| token.text == "LIKE");
            self.evidence += self.peek().map_or(0, is_pattern) + u32::from(like);
        } else if self.keyword(&["ILIKE", "RLIKE", "REGEXP"], 1) {
            self.evidence += 1 + u32::from(self.peek()?.kind != Kind::Word);
        } else if self.keyword(&["BETWEEN"], ENOUGH) {
        } else if self.at(&["SIMILAR"]) && self.ahead(1).is_some_and(|next| next.is("TO")) {
            self.keyword(&["SIMILAR"], ENOUGH);
            self.next += 1;
        } else {
            return Some(false);
        }
        self.operand().map(|()| true)
    }

    fn operand(&mut self) -> Option<()> {
        while self.eat(&["-", "+", "~"]) || self.keyword(&["NOT", "DISTINCT"], 0) {}
        let Some(token) = self.peek() else {
            // Later text can supply it.
            return (self.evidence > ENOUGH).then_some(());
        };
        let before_string = self.ahead(1).is_some_and(|next| next.kind == Kind::String);
        if self.eat(&["("]) {
            self.in_brackets()?;
        } else if self.eat(&["["]) {
            self.skip_subscript()?;
        } else if self.keyword(&["CASE"], 1) {
            self.case()?;
        } else if self.keyword(&["EXISTS"], 1) {
            self.expect("(")?;
            self.in_brackets()?;
        } else if token.is("INTERVAL")
            && (is_capitals(token) || self.ahead(1).is_some_and(is_amount))
        {
            self.keyword(&["INTERVAL"], 1);
            self.evidence += u32::from(before_string);
            self.nested(Self::operand)?;
            let unit =
                |token: &Token<'_>| UNITS.contains(&Upper::of(token.text).trim_end_matches('S'));
            if self.peek().is_some_and(unit) {
                self.next += 1;
                self.evidence += 1;
            }
        } else if before_string && self.keyword(&TYPED_LITERALS, ENOUGH) {
            self.next += 1;
        } else if self.keyword(&["NULL"], 1) || self.eat(&["*"]) {
        } else if matches!(token.kind, Kind::Number | Kind::String | Kind::Placeholder) {
            self.next += 1;
        } else if self.ahead(1).is_some_and(|next| next.is("("))
            && (is_name(token) || token.is_any(&["LEFT", "RIGHT", "VALUES"]))
        {
            self.call()?;
        } else {
            self.name()?;
            if self.at(&["("]) && self.is_glued() {
                self.next += 1;
                self.arguments()?;
            }
        }
        // A field of a record, or Snowflake's path into a variant.
        while self.is_glued()
            && self.evidence > 0
            && self
                .peek()
                .is_some_and(|token| token.kind == Kind::Placeholder || token.is("."))
        {
            if self.take()?.is(".") {
                self.is_glued().then_some(())?;
                self.take()?;
            }
        }
        Some(())
    }

    /// After `(`: a sub-query or a list.
    pub(super) fn in_brackets(&mut self) -> Option<()> {
        if self.at(&["SELECT", "WITH", "VALUES"]) {
            self.nested(Self::statement)?;
        } else if !self.at(&[")"]) && self.peek().is_some() {
            self.list(Self::expression)?;
            self.nested(Self::clauses)?;
        }
        self.close(")")
    }

    fn call(&mut self) -> Option<()> {
        let name = self.take()?;
        let is_glued = self.is_glued();
        self.next += 1;
        let upper = Upper::of(name.text);
        // Python has `cast(int, x)`. SQL's is known by its `AS`.
        if is_sql_function(&upper) && !name.is("CAST") {
            self.evidence += ENOUGH;
        } else if AGGREGATES.contains(&&*upper) && is_glued {
            let counts_rows = self.at(&["*", "DISTINCT"]);
            self.evidence += ENOUGH * u32::from(is_capitals(name) || counts_rows);
        } else if is_capitals(name) && name.text.len() > 2 && is_glued {
            self.evidence += 1;
        }
        let (start, depth) = (self.next, self.depth);
        if self.arguments().is_none() {
            // Many functions have a syntax of their own.
            is_sql_function(&upper).then_some(())?;
            (self.next, self.depth) = (start, depth);
            self.skip_brackets();
        }
        while self.at(&["OVER", "FILTER", "WITHIN"]) {
            self.next += 1;
            self.eat(&["GROUP"]);
            if self.eat(&["("]) {
                self.evidence += 1;
                self.skip_brackets();
            } else {
                self.name()?;
            }
        }
        Some(())
    }

    fn arguments(&mut self) -> Option<()> {
        if self.at(&["SELECT", "WITH", ")"]) {
            return self.in_brackets();
        }
        while self.peek().is_some() {
            self.expression()?;
            // `CAST(a AS DOUBLE PRECISION)`, `TRIM(BOTH 'x' FROM a)`, `STRING_AGG(a ORDER BY b)`
            const WORDS: [&str; 10] = [
                "AS",
                "FROM",
                "FOR",
                "USING",
                "ORDER",
                "SEPARATOR",
                "RETURNING",
                "COLUMNS",
                "IGNORE",
                "RESPECT",
            ];
            if self.keyword(&WORDS, 1) {
                self.evidence += 1 + u32::from(self.previous()?.is("AS"));
                self.skip_brackets();
                return Some(());
            }
            if !self.eat(&[","]) && self.peek().is_none_or(|token| token.kind != Kind::String) {
                break;
            }
        }
        self.close(")")
    }

    fn case(&mut self) -> Option<()> {
        if !self.at(&["WHEN"]) {
            self.expression()?;
        }
        self.branches()
    }

    pub(super) fn branches(&mut self) -> Option<()> {
        while self.keyword(&["WHEN"], 1) {
            self.expression()?;
            self.keyword(&["THEN"], 1).then_some(())?;
            self.expression()?;
        }
        if self.eat(&["ELSE"]) {
            self.expression()?;
        }
        self.evidence += u32::from(self.at(&["END"]));
        self.close("END")
    }

    fn skip_subscript(&mut self) -> Option<()> {
        let mut open = 1;
        while open > 0 {
            let token = self.take()?;
            open += i32::from(token.is("[")) - i32::from(token.is("]"));
        }
        Some(())
    }
}

fn is_amount(token: &Token<'_>) -> bool {
    token.kind != Kind::Operator && token.kind != Kind::Punctuation && !is_plain_word(token)
}

/// A word that the code spells out.
fn is_plain_word(token: &Token<'_>) -> bool {
    token.kind == Kind::Word && !token.text.contains(HOLE)
}
