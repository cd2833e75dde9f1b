//! Statements and their clauses.

use super::{ENOUGH, HOLE, Parser, is_capitals, is_hole, is_name};
use crate::sql::{Kind, Token};

const QUERIES: [&str; 8] = [
    "SELECT", "WITH", "INSERT", "REPLACE", "UPSERT", "UPDATE", "DELETE", "MERGE",
];
const DEFINITIONS: [&str; 3] = ["CREATE", "ALTER", "DROP"];
#[rustfmt::skip]
const COMMANDS: [&str; 33] = [
    "ANALYZE", "ATTACH", "BEGIN", "CALL", "COMMENT", "COPY", "DEALLOCATE", "DECLARE", "DESCRIBE",
    "DETACH", "DO", "EXEC", "EXECUTE", "EXPLAIN", "GRANT", "KILL", "LISTEN", "LOAD", "LOCK", "NOTIFY",
    "OPTIMIZE", "PRAGMA", "REFRESH", "REINDEX", "RELEASE", "RENAME", "REVOKE", "ROLLBACK",
    "SAVEPOINT", "SHOW", "TRUNCATE", "USE", "VACUUM",
];
#[rustfmt::skip]
const OBJECTS: [&str; 27] = [
    "CATALOG", "COLUMN", "CONSTRAINT", "DATABASE", "DOMAIN", "EXTENSION", "FUNCTION", "INDEX",
    "LOGIN", "MACRO", "POLICY", "PROCEDURE", "PUBLICATION", "ROLE", "SCHEMA", "SECRET", "SEQUENCE",
    "SERVER", "SESSION", "STAGE", "SUBSCRIPTION", "TABLE", "TRIGGER", "TYPE", "USER", "VIEW",
    "WAREHOUSE",
];
#[rustfmt::skip]
const MODIFIERS: [&str; 16] = [
    "OR", "REPLACE", "TEMP", "TEMPORARY", "UNIQUE", "VIRTUAL", "MATERIALIZED", "EXTERNAL",
    "FOREIGN", "GLOBAL", "UNLOGGED", "FULLTEXT", "SPATIAL", "VECTOR", "TRANSIENT", "CLUSTERED",
];
#[rustfmt::skip]
const JOINS: [&str; 10] = [
    "JOIN", "LEFT", "RIGHT", "FULL", "INNER", "OUTER", "CROSS", "NATURAL", "ASOF", "ARRAY",
];

impl Parser<'_> {
    pub(super) fn starts_statement(&self) -> bool {
        let mut words = self.tokens[self.next..]
            .iter()
            .skip_while(|token| token.is("("));
        let (Some(first), Some(second)) = (words.next(), words.next()) else {
            return false;
        };
        // `SET a = 1` is more often a clause, and `replace(a, 'b', 'c')` is a function.
        let is_setting = first.is("SET")
            && (second.is_any(&[
                "LOCAL",
                "SESSION",
                "GLOBAL",
                "ROLE",
                "SCHEMA",
                "TRANSACTION",
                "NAMES",
            ]) || words.next().is_some_and(|third| third.is("TO")));
        let is_keyword =
            first.is_any(&QUERIES) || first.is_any(&DEFINITIONS) || first.is_any(&COMMANDS);
        let is_name = second.is_any(&["=", "."])
            || (second.is("(") && first.is_any(&["REPLACE", "TRUNCATE", "PRAGMA"]));
        is_setting || (is_keyword && !is_name)
    }

    pub(super) fn statements(&mut self) -> Option<()> {
        self.statement()?;
        while self.eat(&[";"]) && self.peek().is_some() {
            self.statement()?;
        }
        Some(())
    }

    /// Text that does not start a statement.
    pub(super) fn fragment(&mut self) -> Option<()> {
        while self.eat(&[")", ","]) {}
        if self.keyword(&["AND", "OR"], 1) {
            // A leading conjunction is how code appends a condition.
            self.evidence += u32::from(self.tokens.iter().any(|token| token.is("=")));
        }
        let start = self.next;
        if self.at(&["WHEN", "ELSE"]) {
            self.branches()?;
        } else if self.at(&[
            "BETWEEN", "IN", "LIKE", "ILIKE", "IS", "=", "!=", "<>", "<=", ">=",
        ]) {
            // The right half of a condition.
            while self.continuation()? {}
        } else if self.at_hole() && self.ahead(1).is_some_and(|next| next.is_any(&QUERIES)) {
            self.next += 1;
            return self.statements();
        }
        self.clauses()?;
        if self.next == start {
            self.list(Self::fragment_item)?;
            self.clauses()?;
        }
        while self.eat(&[")", ";"]) {
            self.clauses()?;
        }
        Some(())
    }

    fn fragment_item(&mut self) -> Option<()> {
        self.expression()?;
        if self.keyword(&["AS"], 1) {
            self.evidence += u32::from(self.take()?.kind == Kind::QuotedName);
        }
        self.direction();
        Some(())
    }

    pub(super) fn statement(&mut self) -> Option<()> {
        if self.eat(&["("]) {
            self.nested(Self::statement)?;
            self.close(")")?;
            return self.clauses();
        }
        let first = self.peek()?;
        if self.at(&["VALUES"]) || is_hole(first) {
            return self.clauses();
        }
        if !first.is_any(&QUERIES) {
            return self.command();
        }
        // No one writes SQL as a sentence is written, unless the rest leaves no doubt.
        let is_lowercase = !first.text.bytes().any(|byte| byte.is_ascii_uppercase());
        self.keyword(&QUERIES, 1);
        if first.is("SELECT") {
            self.evidence += u32::from(is_capitals(first));
            self.select_list()?;
        } else if first.is("WITH") {
            self.eat(&["RECURSIVE"]);
            self.list(Self::common_table)?;
            return self.nested(Self::statement);
        } else if first.is("UPDATE") {
            self.conflict_rule();
            self.list(Self::table)?;
            (self.at(&["SET"]) || self.at(&JOINS) || is_hole(self.previous()?)).then_some(())?;
        } else if first.is("DELETE") {
            if !self.at(&["FROM"]) {
                self.name()?;
            }
            self.at(&["FROM", "WHERE"]).then_some(())?;
        } else if first.is("MERGE") {
            self.keyword(&["INTO"], 1).then_some(())?;
            self.table()?;
            self.keyword(&["USING"], 1).then_some(())?;
            return self.options();
        } else {
            self.insert_target()?;
        }
        let has_source =
            self.at(&["FROM", "SET", "VALUES"]) || (first.is("INSERT") && self.at_hole());
        self.evidence += u32::from(has_source && self.at_hole());
        self.clauses()?;
        self.evidence += ENOUGH * u32::from(is_lowercase && has_source);
        Some(())
    }

    fn select_list(&mut self) -> Option<()> {
        if self.keyword(&["DISTINCT"], 1) && self.eat(&["ON"]) {
            self.expect("(")?;
            self.skip_brackets();
        }
        if self.keyword(&["TOP"], 1) && self.take()?.is("(") {
            self.skip_brackets();
        }
        (!self.at(&["one", "any", "something"]) || self.evidence > 0).then_some(())?;
        self.evidence += ENOUGH * u32::from(self.at(&["*"]));
        self.list(|parser| {
            parser.expression()?;
            parser.evidence += u32::from(parser.previous()?.is(")"));
            if parser.previous()?.is("*") && parser.eat(&["EXCEPT", "EXCLUDE", "REPLACE"]) {
                parser.expression()?;
            }
            parser.alias()
        })
    }

    fn common_table(&mut self) -> Option<()> {
        self.name()?;
        if is_hole(self.previous()?) && !self.at(&["(", "AS"]) {
            return Some(());
        }
        if self.eat(&["("]) {
            self.skip_brackets();
        }
        self.keyword(&["AS"], 1).then_some(())?;
        while self.eat(&["NOT", "MATERIALIZED"]) {}
        self.expect("(")?;
        self.nested(Self::statement)?;
        self.close(")")
    }

    fn conflict_rule(&mut self) {
        if self.eat(&["OR"]) {
            self.next = self.tokens.len().min(self.next + 1);
        }
        self.keyword(&["IGNORE", "OVERWRITE", "ONLY"], 1);
    }

    fn insert_target(&mut self) -> Option<()> {
        self.conflict_rule();
        if self.at_hole() && self.ahead(1).is_some_and(|next| next.is("INTO")) {
            self.next += 1;
        }
        self.keyword(&["INTO", "TABLE"], 1).then_some(())?;
        self.name()?;
        if self.eat(&["AS"]) {
            self.name()?;
        }
        if self.eat(&["("]) {
            self.evidence += 1;
            self.in_brackets()?;
        }
        self.keyword(&["DEFAULT"], 1);
        if self.at(&["SELECT", "WITH"]) {
            self.nested(Self::statement)?;
        }
        Some(())
    }

    /// Any clauses, in any order. A hole can stand for some.
    pub(super) fn clauses(&mut self) -> Option<()> {
        loop {
            let before_by = self.ahead(1).is_some_and(|next| next.is("BY"));
            if self.keyword(&["FROM", "USING"], 1) {
                self.list(Self::table)?;
            } else if self.at(&JOINS)
                && !self
                    .ahead(1)
                    .is_some_and(|next| next.is("(") && !self.at(&["JOIN"]))
            {
                while !self.keyword(&["JOIN", "APPLY"], 1) {
                    self.keyword(&JOINS, 1).then_some(())?;
                }
                self.table()?;
            } else if self.at(&["ON"]) && self.ahead(1)?.is_any(&["CONFLICT", "DUPLICATE"]) {
                self.keyword(&["ON"], ENOUGH);
                return self.options();
            } else if self.keyword(&["WHERE", "HAVING", "PREWHERE", "QUALIFY"], ENOUGH)
                || self.keyword(&["ON"], 1)
            {
                self.condition()?;
            } else if before_by && self.keyword(&["ORDER", "GROUP", "PARTITION"], 1) {
                self.next += 1;
                self.evidence += 1 + u32::from(self.at_hole());
                self.list(|parser| parser.expression().map(|()| parser.direction()))?;
            } else if self.keyword(&["LIMIT", "OFFSET"], ENOUGH) {
                self.peek()
                    .filter(|token| !is_name(token) || is_hole(token))?;
                self.list(Self::expression)?;
                self.eat(&["ROW", "ROWS"]);
            } else if self.keyword(&["SET"], 1) {
                (self.at_hole()
                    || self
                        .ahead(1)
                        .is_none_or(|next| next.is_any(&["=", ".", "TO"])))
                .then_some(())?;
                self.evidence += u32::from(self.evidence > 0 && !self.at_hole());
                self.list(Self::expression)?;
                if self.keyword(&["TO"], 1) {
                    self.list(Self::expression)?;
                }
            } else if self.keyword(&["VALUES"], 1) {
                (self.at(&["("]) || !is_name(self.peek()?) || self.at_hole()).then_some(())?;
                self.evidence += u32::from(self.at(&["("]) && self.evidence > 0);
                self.list(Self::expression)?;
            } else if self.keyword(&["RETURNING"], 1) {
                self.select_list()?;
            } else if self.keyword(&["UNION", "INTERSECT", "EXCEPT"], 1) {
                self.keyword(&["ALL", "DISTINCT"], 1);
                // Each branch is read in this loop, so that a long union does not nest.
                if self.keyword(&["SELECT"], 1) {
                    self.select_list()?;
                } else {
                    self.nested(Self::statement)?;
                }
            } else if self.evidence >= ENOUGH && self.at_trailing_options() {
                return self.options();
            } else if self.at_hole() && self.evidence > 0 {
                self.expression()?;
            } else {
                return Some(());
            }
        }
    }

    fn condition(&mut self) -> Option<()> {
        let start = self.next;
        self.expression()?;
        let compares = |token: &Token<'_>| token.is_any(&["=", "<", ">", "<=", ">=", "!=", "IN"]);
        let is_where = self.tokens[start - 1].is("WHERE");
        let is_appended = start == 1 && self.next == 2 && self.previous().is_some_and(is_hole);
        if is_appended || self.tokens[start..self.next].iter().take(8).any(compares) {
            self.evidence += 1 + u32::from(is_where);
        }
        Some(())
    }

    fn at_trailing_options(&self) -> bool {
        const WORDS: [&str; 10] = [
            "FOR",
            "FETCH",
            "WITH",
            "INTO",
            "WINDOW",
            "SETTINGS",
            "FORMAT",
            "FINAL",
            "OUTPUT",
            "TABLESAMPLE",
        ];
        const SECOND: [&str; 5] = ["UPDATE", "SHARE", "FIRST", "NEXT", "ROLLUP"];
        self.at(&WORDS)
            && (self.peek().is_some_and(is_capitals)
                || self.ahead(1).is_some_and(|next| next.is_any(&SECOND)))
    }

    fn direction(&mut self) {
        self.keyword(&["ASC", "DESC"], ENOUGH);
        if self.keyword(&["NULLS"], ENOUGH) {
            self.take();
        }
    }

    fn table(&mut self) -> Option<()> {
        self.eat(&["LATERAL", "ONLY"]);
        if self.eat(&["("]) {
            self.in_brackets()?;
        } else if matches!(self.peek()?.kind, Kind::String | Kind::Placeholder) {
            self.next += 1;
        } else {
            self.name()?;
            if self.at(&["("]) && self.is_glued() {
                self.next += 1;
                self.skip_brackets();
            }
        }
        let end = self.next;
        self.alias()?;
        if self.next > end && self.evidence > 0 && self.eat(&["("]) {
            self.skip_brackets();
        }
        Some(())
    }

    fn alias(&mut self) -> Option<()> {
        if self.keyword(&["AS"], 1) {
            self.take()
                .filter(|token| token.kind != Kind::Punctuation)?;
        } else if let Some(alias) = self.peek().filter(|token| is_name(token)) {
            // With no capitals to go by, a word after a name is more likely English than an alias.
            let is_plausible = self.evidence > 0
                || is_hole(alias)
                || alias.kind == Kind::QuotedName
                || alias.text.len() <= 3
                || alias.text.contains('_');
            if is_plausible && !self.at_trailing_options() && !self.at(&JOINS) {
                self.next += 1;
            }
        }
        Some(())
    }

    /// Definitions and utility statements, whose syntax differs too much to spell out.
    fn command(&mut self) -> Option<()> {
        let first = self.take()?;
        let is_lowercase = !first.text.bytes().any(|byte| byte.is_ascii_uppercase());
        if first.is_any(&DEFINITIONS) {
            while self.eat(&MODIFIERS) || self.at_hole() && self.take().is_some() {}
            let is_object = self.keyword(&OBJECTS, 1);
            (is_object || is_capitals(first)).then_some(())?;
            self.evidence += u32::from(is_capitals(first));
            // "create table {}" can head a log line, but not with a column list or `if exists`.
            const SIGNS: [&str; 9] = [
                "EXISTS",
                "CASCADE",
                "COLUMN",
                "RENAME",
                "CONSTRAINT",
                "SELECT",
                "PRIMARY",
                "IDENTIFIED",
                "OWNER",
            ];
            let rest = &self.tokens[self.next..];
            let has_columns = self.previous()?.is_any(&["TABLE", "INDEX"])
                && rest.iter().take(6).any(|token| token.is("("));
            let has_sign = has_columns || rest.iter().take(8).any(|token| token.is_any(&SIGNS));
            let is_stored = self
                .previous()?
                .is_any(&["TABLE", "VIEW", "INDEX", "SCHEMA", "DATABASE"]);
            let is_terse = is_stored
                && rest
                    .iter()
                    .all(|token| is_variable(token) || token.is("AS"));
            let has_keyword = rest
                .iter()
                .take(8)
                .any(|token| token.is_any(&["ON", "AS"]) && is_capitals(token));
            self.evidence += u32::from(has_keyword);
            self.evidence += ENOUGH * u32::from(is_lowercase && (has_sign || is_terse));
        } else if first.is("EXPLAIN") {
            while self.eat(&["ANALYZE", "QUERY", "PLAN", "VERBOSE"]) {}
            self.evidence += ENOUGH * u32::from(is_capitals(first));
            if self.at(&QUERIES) {
                return self.nested(Self::statement);
            }
        } else if first.is_any(&["PRAGMA", "SAVEPOINT", "VACUUM", "REINDEX"]) {
            self.evidence += ENOUGH * u32::from(is_lowercase || is_capitals(first));
        } else if first.is_any(&COMMANDS) || first.is("SET") {
            // Other protocols have these verbs, so a second keyword or a quoted value must follow.
            const ALONE: [&str; 6] = ["TRUNCATE", "DESCRIBE", "ANALYZE", "USE", "CALL", "LISTEN"];
            let rest = &self.tokens[self.next..];
            let has_second = rest.iter().take(8).any(|token| match token.kind {
                Kind::Word => is_capitals(token) && token.text.len() > 1,
                kind => matches!(kind, Kind::String | Kind::QuotedName | Kind::Placeholder),
            });
            let is_enough = has_second || first.is_any(&ALONE);
            self.evidence += ENOUGH * u32::from(is_capitals(first) && is_enough);
            let is_known_pair = rest.first()?.is_any(&["TABLE", "TABLES", "COLUMNS"])
                && first.is_any(&["TRUNCATE", "SHOW"]);
            self.evidence += ENOUGH * u32::from(is_lowercase && is_known_pair);
        } else {
            (self.evidence >= ENOUGH).then_some(())?;
        }
        self.options()
    }

    /// Skips the rest of a statement, and fails at what only prose would hold.
    fn options(&mut self) -> Option<()> {
        const ENGLISH: [&str; 14] = [
            "the", "an", "your", "was", "were", "has", "have", "been", "failed", "cannot", "could",
            "does", "must", "please",
        ];
        let is_capitals_style = self.tokens.first().is_some_and(is_capitals);
        let mut lowercase_run = 0;
        while !self.at(&[";", ")"])
            && let Some(token) = self.take()
        {
            if token.is("(") {
                self.skip_brackets();
            }
            let is_lowercase_word = token.kind == Kind::Word
                && token.text.bytes().all(|byte| byte.is_ascii_lowercase());
            lowercase_run = if is_lowercase_word {
                lowercase_run + 1
            } else {
                0
            };
            let ends_sentence = token.is_any(&[".", ":", "!"]) && !self.is_glued();
            let starts_path = token.is("/") && self.is_glued() && self.evidence <= ENOUGH;
            if token.is_any(&ENGLISH)
                || ends_sentence
                || starts_path
                || (is_capitals_style && lowercase_run > 3)
            {
                return None;
            }
        }
        Some(())
    }
}

fn is_variable(token: &Token<'_>) -> bool {
    token.text.contains(HOLE) || token.is_any(&[".", ";"])
}
