//! Says how to fix a hole, in the terms of the driver that runs the query.

use super::{Context, Exposure};
use crate::sql::{Dialect, Placeholder};
use crate::template::Query;

/// One line of advice with no scanned text in it.
pub fn help(query: &Query, exposure: &Exposure) -> String {
    let mark = |number| match query.placeholder {
        Some(placeholder) => placeholder.example(number),
        None => "a placeholder".to_owned(),
    };
    let (one, dialect) = (
        mark(1),
        query.dialects.first().filter(|_| query.dialects.len() == 1),
    );
    match exposure.context {
        Context::String => format!("bind the value: write {one} in place of it and its quotes"),
        Context::LikePattern => {
            format!(
                "bind the pattern: write {one} after LIKE, and add the wildcards to the bound value"
            )
        }
        Context::JsonPath => {
            format!(
                "bind the path: write {one} in place of the quoted path, and build it as a value"
            )
        }
        Context::DollarQuoted => {
            format!("bind the value: write {one} in place of the dollar-quoted text")
        }
        Context::Value | Context::Set | Context::Values => {
            format!("bind the value: write {one} in its place")
        }
        Context::Limit => format!("convert the value to an integer, or bind it with {one}"),
        Context::InList => match query.placeholder {
            Some(Placeholder::Dollar) if dialect.is_none_or(|d| *d == Dialect::Postgresql) => {
                "bind the items as one array: write = ANY($1) in place of IN (…)".to_owned()
            }
            Some(_) => format!(
                "bind each item: write one placeholder for each, as in IN ({one}, {})",
                mark(2)
            ),
            None => "bind each item: write one placeholder for each".to_owned(),
        },
        Context::Direction => "choose between the literals \"ASC\" and \"DESC\"".to_owned(),
        Context::Name | Context::Table | Context::OrderBy | Context::QuotedName => format!(
            "a name cannot be bound: check it against a fixed list of names, or {}",
            name_quoting(query, exposure)
        ),
        Context::Utility => format!(
            "this statement may take no bound values: check the value against a fixed list, or {}",
            name_quoting(query, exposure)
        ),
        Context::NestedSql => {
            "pass the value as a parameter of the inner statement, as USING and sp_executesql allow"
                .to_owned()
        }
        Context::Comment => {
            "keep the value out of the comment, or limit it to letters and digits".to_owned()
        }
        Context::Condition | Context::Clause | Context::Statement => {
            format!("choose among SQL texts written in the code, and bind their values with {one}")
        }
    }
}

fn name_quoting(query: &Query, exposure: &Exposure) -> String {
    let own = match query.library.as_deref().map(str::to_lowercase).as_deref() {
        Some("psycopg" | "psycopg2") => Some("sql.Identifier"),
        Some("sqlalchemy" | "sqlmodel") => Some("the dialect's identifier_preparer.quote"),
        Some("postgres" | "tokio-postgres") => Some("postgres_protocol's escape_identifier"),
        _ => None,
    };
    match own {
        Some(function) => format!("quote it with {function}"),
        None => {
            let quote = exposure.dialect.name_quote();
            format!("put it between {quote} and double each {quote} in it")
        }
    }
}
