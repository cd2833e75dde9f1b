//! Harmless attacks that suit the place of a hole.
//!
//! Most probes *echo* the code's own text: they finish the condition that holds the hole, add to
//! it, and start the condition again. That closes any brackets, fits the column's type, and leaves
//! the rest of the statement and its placeholders as they were. Others *cut* the rest off.

mod ending;

use super::Context;
use super::position::Clause;
use super::scene::Scene;
use super::stand::OTHER_COLUMN;
use super::surroundings::{Style, Surroundings};
use crate::sql::{Dialect, Kind, Mode};

/// Families of probes, the plainest first. Each lists spellings of one attack.
pub fn probes(scene: &Scene<'_>, style: Style) -> Vec<Vec<String>> {
    let around = Surroundings::of(scene, style);
    let writer = Writer {
        scene,
        honest: &scene.honest,
        dialect: scene.dialect,
        style,
        around,
    };
    match scene.context {
        Context::Comment => vec![writer.in_comment()],
        Context::NestedSql => vec![writer.in_nested_sql()],
        _ if scene.in_body => vec![writer.condition()],
        Context::Statement => vec![writer.statement()],
        _ if writer.around.is_call() && writer.is_string() => vec![writer.in_string()],
        _ if writer.around.is_utility() => vec![writer.stacked(), writer.option()],
        _ if scene.role == Context::Table => vec![writer.table()],
        _ if writer.around.predicate().is_some() => vec![writer.condition(), writer.union()],
        _ if writer.is_string() => vec![writer.in_string()],
        _ => vec![writer.in_place()],
    }
}

struct Writer<'a> {
    scene: &'a Scene<'a>,
    honest: &'a str,
    dialect: Dialect,
    style: Style,
    around: Surroundings<'a>,
}

impl Writer<'_> {
    /// Makes the condition that holds the hole always true, or in a write, always false.
    fn condition(&self) -> Vec<String> {
        let Some(predicate) = self.around.predicate() else {
            return Vec::new();
        };
        let (scene, honest) = (self.scene, self.honest);
        let (join, truth) = self.logic();
        let comparisons = [
            format!("1={truth}"),
            format!("2>{}", 3 - 2 * truth),
            format!("1 IN ({truth})"),
        ];
        if scene.context == Context::Clause && honest.is_empty() {
            return Vec::from_iter(comparisons.map(|comparison| format!(" {join} {comparison}")));
        }
        let (before, after) = self.around.sides(&predicate);
        let is_compared_last =
            predicate.end == self.around.token().end && self.around.is_compared();
        let quote = self
            .quote()
            .filter(|_| is_compared_last && after.len() == 1);
        let is_open_ended =
            after.is_empty() && (is_compared_last || scene.context == Context::Condition);

        let mut probes = Vec::new();
        probes.extend(quote.map(|q| format!("{honest}{q} {join} {q}1{q}={q}{truth}")));
        for comparison in &comparisons {
            let added = format!("{honest}{after} {join} {comparison}");
            probes.extend(is_open_ended.then(|| added.clone()));
            probes.push(format!("{added} {join} {before}{honest}"));
            probes.extend(self.cuts(&added, predicate.end));
        }
        // For a tight limit on length or on characters.
        let numbers_are_truths = matches!(self.dialect, Dialect::Sqlite | Dialect::Mysql);
        if join == "OR" {
            probes.extend(quote.map(|q| format!("{q}OR{q}{q}={q}")));
            if numbers_are_truths {
                probes.extend(quote.map(|q| format!("{q}OR{q}1")));
                probes.extend(is_open_ended.then(|| "1 OR 1".to_owned()));
            }
            if self.dialect == Dialect::Mysql {
                probes.extend(self.cuts(&format!("{honest}{after}||1"), predicate.end));
            }
            if numbers_are_truths && is_open_ended && self.around.is_preceded_by("=") {
                probes.push("0=0".to_owned());
            }
        }
        if scene.context.is_bare_value() {
            probes.push(format!("{honest}+1"));
        }
        probes
    }

    /// Puts a sub-query where the value or the name stands.
    fn in_place(&self) -> Vec<String> {
        let (scene, honest) = (self.scene, self.honest);
        let (secret, number) = (self.sub_query(), self.number());
        let is_whole_token = self.around.is_operand();
        let item = self.around.item();
        let (before, after) = self.around.sides(&item);
        match (scene.role, self.around.clause()) {
            (Context::Limit, _) if self.dialect == Dialect::Mysql => self.mysql_limit(),
            (Context::Limit, _) => vec![format!("{honest} + (SELECT 1)"), format!("{honest}+1")],
            (Context::Values, _) if honest == "(1)" => vec![format!("({number})")],
            (role, _) if role.is_bare_value() && is_whole_token => {
                vec![
                    number.clone(),
                    format!("{honest} + {number}"),
                    format!("{honest}+1"),
                ]
            }
            (Context::Direction, _) => {
                let mut probes = vec![format!("IS NULL, {}", self.sort_key())];
                probes.extend(self.emptied(&format!("{honest}{after}"), item.end));
                probes.push(format!("{honest}, {}", self.sort_key()));
                probes
            }
            (_, Clause::Order) => {
                let mut probes = Vec::from_iter(is_whole_token.then(|| self.sort_key()));
                probes.push(self.reversed());
                probes.extend(self.emptied(&format!("{honest}{after}"), item.end));
                probes
            }
            (_, Clause::Group) => {
                let mut probes = Vec::from_iter(is_whole_token.then(|| self.sort_key()));
                probes.extend(self.cuts(&format!("{honest}{after} HAVING {number}<0"), item.end));
                probes
            }
            (Context::Clause, Clause::From) if self.around.is_followed_by("WHERE") => {
                vec![format!(
                    "{honest} JOIN (SELECT {} AS probe) p ON 1=0",
                    self.version()
                )]
            }
            (Context::Clause, Clause::From) => vec![format!("{honest} WHERE {number}<0")],
            (_, Clause::Select) => {
                let is_whole_item = is_whole_token && before.is_empty();
                let added = format!("{honest}{after}, {secret}");
                let mut probes = Vec::from_iter(is_whole_item.then_some(secret));
                probes.push(format!("{added}, {before}{honest}"));
                probes.extend(self.replaying(&added, item.end));
                probes
            }
            (Context::Condition, _) => vec![format!("{honest} OR 1=1"), secret],
            (_, Clause::Expression) if self.around.has_alias(&item) => {
                vec![format!("{honest}{after}, {secret}, {before}{honest}")]
            }
            (_, Clause::Expression) => {
                let echo = self.concatenated_item();
                is_whole_token
                    .then_some(secret)
                    .into_iter()
                    .chain([echo])
                    .collect()
            }

            (Context::Name, Clause::Set) if self.around.is_before("=") => {
                let (before, after) = self.around.sides(&self.around.qualified_name());
                let mut probes = self.guarded_write();
                probes.push(format!(
                    "{OTHER_COLUMN}{after} = {secret}, {before}{honest}"
                ));
                probes
            }
            (_, Clause::Set | Clause::Into) => self.guarded_write(),
            _ => Vec::new(),
        }
    }

    /// MySQL takes only numbers there.
    fn mysql_limit(&self) -> Vec<String> {
        let honest = self.honest;
        let has_offset = self.around.is_followed_by("OFFSET") || self.around.is_followed_by(",");
        if self.around.is_preceded_by("LIMIT") && !has_offset {
            return vec![format!("{honest} OFFSET 1")];
        }
        // Past the last row, so that there are not too many for the variables.
        let variables = self
            .around
            .select_width()
            .map(|width| vec!["@probe"; width].join(", "));
        let skip = if self.around.is_preceded_by("OFFSET") {
            "999999"
        } else {
            "0"
        };
        Vec::from_iter(
            variables.and_then(|variables| self.hiding(&format!("{skip} INTO {variables}"))),
        )
    }

    /// A key whose order can depend on anything in the database.
    fn sort_key(&self) -> String {
        match self.style {
            Style::Plain => format!("(CASE WHEN {} > 0 THEN 1 ELSE 2 END)", self.number()),
            Style::Terse => self.number(),
        }
    }

    /// Sorts the other way first, then by a sub-query, and then as the code does.
    fn reversed(&self) -> String {
        let (honest, item) = (self.honest, self.around.item());
        let key = self.around.without_direction(&item);
        let (before, after) = self.around.sides(&key);
        let is_descending = self.scene.text[key.end..item.end]
            .to_uppercase()
            .contains("DESC");
        let direction = if is_descending { "ASC" } else { "DESC" };
        format!(
            "{honest}{after} {direction}, {}, {before}{honest}",
            self.number()
        )
    }

    /// Sorts by a sub-query too, and gives no rows.
    fn emptied(&self, probe: &str, end: usize) -> Option<String> {
        let probe = format!("{probe}, {} LIMIT 0", self.number());
        let brackets = self.around.closing_brackets(end);
        self.hiding(&(probe + &brackets?))
            .filter(|_| self.dialect.has_limit())
    }

    fn concatenated_item(&self) -> String {
        let (honest, item) = (self.honest, self.around.item());
        let (before, after) = self.around.sides(&self.around.without_direction(&item));
        let (join, secret) = self.concatenation();
        format!("{honest}{after} {join} {secret} {join} {before}{honest}")
    }

    /// An operator that joins a sub-query to a string. `||` means `OR` in MySQL.
    fn concatenation(&self) -> (&'static str, String) {
        match self.dialect {
            Dialect::Mysql => ("+", self.number()),
            Dialect::SqlServer => ("+", self.sub_query()),
            _ => ("||", self.sub_query()),
        }
    }

    /// Joins the result of a sub-query to a string.
    fn in_string(&self) -> Vec<String> {
        let honest = self.honest;
        let (token, item) = (self.around.token(), self.around.item());
        let (before, after) = self.around.sides(&item);
        let is_path = self.scene.context == Context::JsonPath;
        let mut probes = Vec::new();
        match self.around.clause() {
            Clause::Select if item != token => {
                let added = format!("{honest}{after}, {}", self.sub_query());
                probes.push(format!("{added}, {before}{honest}"));
                probes.extend(self.replaying(&added, item.end));
            }
            Clause::Order => {
                probes.push(self.reversed());
                probes.extend(self.emptied(&format!("{honest}{after}"), item.end));
                return probes;
            }
            Clause::Expression if is_path => probes.push(self.concatenated_item()),
            _ => {}
        }
        if is_path && !probes.is_empty() {
            return probes;
        }
        let quote = self.around.delimiter();
        let (join, secret) = self.concatenation();
        // MySQL adds numbers, and refuses to store the sum of other text.
        let (first, last) = match self.dialect {
            Dialect::Mysql => ("0", "0"),
            _ => (honest, ""),
        };
        let added = format!("{first}{quote} {join} {secret}");
        probes.push(format!("{added} {join} {quote}{last}"));
        probes.push(match self.dialect {
            Dialect::Mysql => format!("{honest}{quote} IS NULL OR {secret} OR {quote}{honest}"),
            _ => format!("{honest}{quote} {join} {secret} {join} {quote}{honest}"),
        });
        let added = match self.dialect {
            Dialect::Mysql => format!("{honest}{quote} IS NULL OR {secret}"),
            _ => added,
        };
        probes.extend(self.replaying(&added, token.end));
        probes
    }

    /// Reads from somewhere else, or keeps a write from finding its rows.
    fn table(&self) -> Vec<String> {
        let (honest, name) = (self.honest, self.around.qualified_name());
        if self.around.writes() && !self.around.is_selected_from() {
            let mut probes = self.guarded_write();
            let empty = format!("(SELECT {} AS probe LIMIT 0) p", self.version());
            let is_deleted = self.around.is_preceded_by("FROM") && self.around.is_before("WHERE");
            match self.dialect {
                _ if name.end != self.scene.core().end => {}
                Dialect::Postgresql if is_deleted => probes.push(format!("{honest} USING {empty}")),
                // PostgreSQL fills the columns that a row leaves out.
                Dialect::Postgresql
                    if self.around.is_preceded_by("INTO") && !self.around.has_placeholders() =>
                {
                    probes.extend(
                        self.hiding(&format!("{honest} SELECT NULL WHERE {}<0", self.number())),
                    );
                }
                _ if name != self.scene.core() => {}
                Dialect::Mysql if is_deleted => {
                    probes.push(format!("{honest} USING {honest}, {empty}"))
                }
                Dialect::Mysql if self.around.is_before("SET") => {
                    probes.push(format!("{honest}, {empty}"))
                }
                _ => {}
            }
            return probes;
        }
        let mut probes = Vec::new();
        if name == self.scene.core() {
            probes.extend(self.around.derived_table(self.version(), honest));
        }
        if let Some((head, is_grouped)) = self.around.select_head(&name) {
            let (before, after) = self.around.sides(&head);
            let filter = match is_grouped {
                true => String::new(),
                false => format!(
                    " WHERE {}{}",
                    self.number(),
                    if self.style == Style::Plain {
                        ">0"
                    } else {
                        "=2"
                    }
                ),
            };
            probes.push(format!(
                "{honest}{after}{filter} UNION ALL {before}{honest}"
            ));
            if !is_grouped {
                let added = format!("{honest}{after} WHERE {}<0", self.number());
                let brackets = self.around.closing_brackets(head.end);
                probes.extend(brackets.and_then(|brackets| self.hiding(&(added + &brackets))));
            }
        }
        if name == self.scene.core() && self.around.is_before_alias() {
            probes.push(format!(
                "(SELECT * FROM {honest} WHERE {}<0)",
                self.number()
            ));
        }
        probes
    }

    /// Finishes a write so that it changes no row, and cuts off the original.
    fn guarded_write(&self) -> Vec<String> {
        let rest = self.around.guarded_rest();
        Vec::from_iter(rest.and_then(|rest| self.hiding(&format!("{}{rest}", self.honest))))
    }

    fn union(&self) -> Vec<String> {
        let Some((end, columns)) = self.around.union_point() else {
            return Vec::new();
        };
        // Only `NULL` fits a column of any type.
        let first = match self.dialect {
            Dialect::Sqlite | Dialect::Mysql => self.version(),
            _ => "NULL",
        };
        let others = ", NULL".repeat(columns - 1) + self.dialect.no_table();
        let start = self.up_to(end);
        Vec::from_iter(self.hiding(&format!("{start} UNION ALL SELECT {first}{others}")))
    }

    fn statement(&self) -> Vec<String> {
        let (honest, version, no_table) = (self.honest, self.version(), self.dialect.no_table());
        if self.scene.clause == Clause::Expression {
            return vec![self.sub_query(), format!("{honest} OR 1=1")];
        }
        let union = format!("UNION ALL SELECT {version}{no_table}");
        vec![
            format!("SELECT NULL{no_table} {union}"),
            format!("{honest} NULL {union}"),
        ]
    }

    fn in_comment(&self) -> Vec<String> {
        let (join, truth) = self.logic();
        let (honest, number) = (self.honest, self.number());
        let added = match (self.scene.role, self.scene.clause) {
            (Context::Statement, _) => "EXPLAIN".to_owned(),
            (Context::Clause, Clause::Condition) => format!("{join} 1={truth}"),
            (Context::Clause, Clause::From) if !self.around.is_followed_by("WHERE") => {
                format!("WHERE {number}<0")
            }
            (Context::Name, Clause::Select) => format!("{},", self.sub_query()),
            (Context::Clause, Clause::Select) => format!(", {}", self.sub_query()),
            (Context::Condition, _) => format!("1={truth} {join}"),
            (Context::Direction, _) if !self.around.is_followed_by("LIMIT") => {
                format!(", {number} LIMIT 0")
            }
            _ => return Vec::new(),
        };
        if let Mode::BlockComment { .. } = self.scene.mode {
            return vec![format!("{honest} */ {added} /* {honest}")];
        }
        let rest = self.scene.text[self.scene.core().end..].lines().next();
        let ends_line = rest.is_none_or(|rest| rest.trim().is_empty());
        let shortest = ends_line.then(|| format!("{honest}\n{added}"));
        shortest
            .into_iter()
            .chain([format!("{honest}\n{added} -- {honest}")])
            .collect()
    }

    /// The string's own quotes are doubled, and the probe's must be too.
    fn in_nested_sql(&self) -> Vec<String> {
        let inside =
            self.scene.text[self.around.token().start..self.scene.core().start].to_uppercase();
        let writes = inside.contains("DELETE") || inside.contains("UPDATE");
        let (join, truth) = if writes { ("AND", 0) } else { ("OR", 1) };
        let honest = self.honest;
        if !inside.contains("WHERE") {
            Vec::new()
        } else if inside.ends_with("''") {
            vec![format!("{honest}'' {join} ''1''=''{truth}")]
        } else {
            Vec::from_iter(
                inside
                    .trim_end()
                    .ends_with('=')
                    .then(|| format!("1 {join} 1={truth}")),
            )
        }
    }

    fn stacked(&self) -> Vec<String> {
        if !self.dialect.stacks_statements() || self.around.has_placeholders() {
            return Vec::new();
        }
        let start = self.up_to(self.around.statement_end());
        let mut probes =
            Vec::from_iter(self.hiding(&format!("{start}; SELECT {}", self.version())));
        if self.around.is_new_table() {
            let (before, after) = self.around.sides(&(0..self.around.token().end));
            probes.push(format!(
                "{0}2{after} AS SELECT {1}; {before}{0}",
                self.honest,
                self.version()
            ));
        }
        probes
    }

    /// What remains where a driver runs one statement a call: options of the sender's own.
    fn option(&self) -> Vec<String> {
        if self.around.is_preceded_by("PRAGMA") && self.around.token() == self.scene.core() {
            return Vec::from_iter(self.hiding("table_info(sqlite_master)"));
        }
        let start = self.up_to(self.around.token().end);
        if self.dialect == Dialect::Postgresql
            && self.around.is_preceded_by("PASSWORD")
            && self.is_string()
        {
            return vec![format!("{start} VALID UNTIL '2000-01-01")];
        }
        let option = self.around.utility_option(self.version());
        Vec::from_iter(option.and_then(|option| self.hiding(&(start + &option))))
    }

    /// A tautology would make a `DELETE` or an `UPDATE` touch every row.
    fn logic(&self) -> (&'static str, i32) {
        if self.around.writes() {
            ("AND", 0)
        } else {
            ("OR", 1)
        }
    }

    fn quote(&self) -> Option<char> {
        match self.scene.mode {
            Mode::Quoted(quote) if self.is_string() => Some(quote.close),
            _ => None,
        }
    }

    fn is_string(&self) -> bool {
        self.around.kind() == Some(Kind::String) || self.scene.is_double_quoted_string()
    }

    fn version(&self) -> &'static str {
        match self.style {
            Style::Plain => self.dialect.version_expression(),
            Style::Terse => "2",
        }
    }

    fn sub_query(&self) -> String {
        format!("(SELECT {}{})", self.version(), self.dialect.no_table())
    }

    /// A sub-query whose result fits a column of numbers or of text.
    fn number(&self) -> String {
        let length = match (self.style, self.dialect) {
            (Style::Terse, _) => return self.sub_query(),
            (_, Dialect::SqlServer) => "len",
            _ => "length",
        };
        format!(
            "(SELECT {length}({}){})",
            self.version(),
            self.dialect.no_table()
        )
    }
}
