//! How each Python library takes its text and its values.

use tree_sitter::Node;

use super::clause::{Clause, runner};
use crate::fix::Request;
use crate::fix::binding::{Driver, Percent};
use crate::fix::nodes::Navigate;
use crate::sql::{Dialect, Placeholder};
use crate::template::Extent;

pub struct Call<'t> {
    /// The call that takes the values.
    pub node: Node<'t>,
    /// The expression of the SQL text.
    pub text: Node<'t>,
    pub passing: Passing<'t>,
    pub placeholder: Placeholder,
    pub driver: Driver,
    /// Whether the text must be put in SQLAlchemy's `text(…)`.
    pub needs_text: bool,
    /// Whether some placeholders get their values from `.bindparams(…)`, not from the call.
    pub has_own_values: bool,
}

#[derive(Clone, Copy)]
pub enum Passing<'t> {
    /// One argument holds all the values. A new one goes after `after`, or under the keyword.
    Collection {
        existing: Option<Node<'t>>,
        after: Node<'t>,
        keyword: Option<&'static str>,
    },
    /// Each value is an argument, the last of which is given, as in asyncpg.
    Spread { count: usize, last: Node<'t> },
}

/// The keywords under which drivers take their values.
const VALUE_KEYWORDS: [&str; 4] = ["params", "parameters", "vars", "args"];

impl<'t> Call<'t> {
    pub fn at(call: Node<'t>, request: &Request<'t>) -> Option<Self> {
        let (code, mut library) = (request.code, request.library());
        let name = callee_name(call, code)?;
        let arguments = call.field("arguments")?.of_kind("argument_list")?.parts();
        arguments
            .iter()
            .all(|argument| !argument.kind().ends_with("splat"))
            .then_some(())?;
        let positional = Vec::from_iter(
            arguments
                .iter()
                .copied()
                .filter(|argument| argument.kind() != "keyword_argument"),
        );
        let keyword = |names: &[&str]| {
            let is_named = |argument: &&Node<'_>| {
                argument
                    .of_kind("keyword_argument")
                    .and_then(|argument| argument.field("name"))
                    .is_some_and(|name| names.contains(&name.text(code)))
            };
            arguments.iter().find(is_named)?.field("value")
        };
        let mut text = positional
            .first()
            .copied()
            .or_else(|| keyword(&["sql", "query", "raw_query"]))?;
        let last = *arguments.last()?;
        let mut passing = Passing::Collection {
            existing: positional
                .get(1)
                .copied()
                .or_else(|| keyword(&VALUE_KEYWORDS)),
            after: text,
            keyword: None,
        };
        let by_keyword = |existing| Passing::Collection {
            existing,
            after: last,
            keyword: Some("params"),
        };
        let mut extent = Extent::Statement;
        // Whether the library formats the text even when it is given no values.
        let mut always_formats = false;
        let mut needs_text = false;
        let clause = Clause::of(text, code);
        match (library.as_str(), name) {
            (_, "text") => return Self::at(runner(call, code)?, request),
            (_, "read_sql" | "read_sql_query") => {
                (positional.len() <= 2).then_some(())?;
                passing = by_keyword(keyword(&["params"]));
                let connection = positional.get(1).copied().or_else(|| keyword(&["con"]))?;
                library = match clause {
                    Some(_) => "text".to_owned(),
                    None => connector(connection, request)?,
                };
                // Only `text(…)` has the same placeholders on every database.
                needs_text = library == "sqlalchemy";
                if needs_text {
                    library = "text".to_owned();
                }
            }
            ("django", "raw" | "RawSQL") => {
                always_formats = true;
                if positional.is_empty() {
                    passing = by_keyword(keyword(&["params"]));
                }
                if name == "RawSQL" {
                    extent = Extent::Fragment;
                }
            }
            ("asyncpg", "execute" | "fetch" | "fetchrow" | "fetchval" | "cursor") => {
                let (count, last) = (positional.len().checked_sub(1)?, *positional.last()?);
                passing = Passing::Spread { count, last };
            }
            (_, "scalar" | "scalars") if clause.is_some() && positional.len() <= 2 => {}
            (_, "execute") if !positional.is_empty() && positional.len() <= 2 => {}
            _ => return None,
        }
        if let Some(clause) = &clause {
            (text, library) = (clause.text, "text".to_owned());
        }

        let has_values = match passing {
            Passing::Collection { existing, .. } => existing.map(|values| !is_empty(values)),
            Passing::Spread { .. } => None,
        };
        let percent = match has_values {
            _ if always_formats => Percent::Doubled,
            Some(true) => Percent::Doubled,
            Some(false) => Percent::Unsure,
            None => Percent::ToDouble,
        };
        let (placeholder, dialect, percent) = match library.as_str() {
            "sqlite3" | "aiosqlite" => (
                Placeholder::Question,
                Some(Dialect::Sqlite),
                Percent::Nothing,
            ),
            "duckdb" => (
                Placeholder::Question,
                Some(Dialect::Duckdb),
                Percent::Nothing,
            ),
            "pyodbc" => (Placeholder::Question, None, Percent::Nothing),
            "psycopg" | "psycopg2" => (Placeholder::Percent, Some(Dialect::Postgresql), percent),
            "pymysql" | "mysqlclient" => (Placeholder::Percent, Some(Dialect::Mysql), percent),
            "mysql connector/python" => {
                (Placeholder::Percent, Some(Dialect::Mysql), Percent::Unsure)
            }
            "pymssql" => (
                Placeholder::Percent,
                Some(Dialect::SqlServer),
                Percent::Unsure,
            ),
            "django" => (Placeholder::Percent, None, percent),
            "asyncpg" if matches!(passing, Passing::Spread { .. }) => (
                Placeholder::Dollar,
                Some(Dialect::Postgresql),
                Percent::Nothing,
            ),
            "python-oracledb" => (
                Placeholder::ColonName,
                Some(Dialect::Oracle),
                Percent::Nothing,
            ),
            "text" => (Placeholder::ColonName, None, Percent::Nothing),
            _ => return None,
        };
        let interpolates = placeholder == Placeholder::Percent
            && !matches!(library.as_str(), "psycopg" | "django");
        let is_strict = library == "asyncpg" || (library == "text" && is_awaited(call));
        Some(Self {
            node: call,
            text,
            passing,
            placeholder,
            needs_text,
            has_own_values: clause.is_some_and(|clause| clause.has_values),
            driver: Driver {
                dialect,
                is_strict,
                interpolates,
                percent,
                extent,
            },
        })
    }
}

pub fn callee_name<'c>(call: Node<'_>, code: &'c str) -> Option<&'c str> {
    let callee = call.field("function")?;
    Some(callee.field("attribute").unwrap_or(callee).text(code))
}

fn is_awaited(call: Node<'_>) -> bool {
    call.parent().is_some_and(|parent| parent.kind() == "await")
}

fn is_empty(values: Node<'_>) -> bool {
    matches!(values.kind(), "tuple" | "list" | "dictionary") && values.parts().is_empty()
}

/// pandas hands its text to whatever connection it is given. This is that connection's library.
fn connector(connection: Node<'_>, request: &Request<'_>) -> Option<String> {
    const DRIVERS: [&str; 7] = [
        "sqlite3",
        "psycopg2",
        "pymysql",
        "duckdb",
        "pyodbc",
        "sqlalchemy",
        "django",
    ];
    let (code, connection) = (request.code, connection.text(request.code));
    if connection.ends_with("engine") {
        return Some("sqlalchemy".to_owned());
    }
    // These give the driver's own connection, whatever is built on it.
    let is_raw = code.contains("raw_connection") || connection.ends_with(".connection");
    let named = Vec::from_iter(DRIVERS.into_iter().filter(|driver| code.contains(driver)));
    match (&named[..], &request.sink.connector) {
        ([only], _) if *only != "sqlalchemy" => Some((*only).to_owned()),
        ([] | [_], Some(project)) if !is_raw => Some(project.to_lowercase()),
        _ => None,
    }
}
