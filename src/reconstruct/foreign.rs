//! Words and signs that show a text not to be meant for a dialect.
//!
//! A proof can rest on these, so a word that could be a column's name, as `rownum` often is, is
//! not among them.

use super::Context;
use super::position::Position;
use crate::sql::Dialect::{self, *};
use crate::sql::{Kind, Token};

const SQLITE_CATALOG: [&str; 4] = [
    "sqlite_master",
    "sqlite_schema",
    "sqlite_sequence",
    "sqlite_temp_master",
];
const POSTGRESQL_CATALOG: [&str; 10] = [
    "pg_attribute",
    "pg_catalog",
    "pg_class",
    "pg_database",
    "pg_indexes",
    "pg_namespace",
    "pg_roles",
    "pg_stat_activity",
    "pg_tables",
    "pg_type",
];

/// Watches the tokens of one literal.
#[derive(Default)]
pub struct Watch {
    /// Whether the name of a table, or of a part of one, comes next.
    expects_name: bool,
}

impl Watch {
    /// Whether the dialect refuses a token that starts at this position.
    pub fn refuses(&mut self, token: &Token<'_>, position: &Position, dialect: Dialect) -> bool {
        if position.mode.is_quoted() || matches!(token.kind, Kind::Space | Kind::Comment) {
            return false;
        }
        let expects_name = self.expects_name;
        self.expects_name = token.is_any(&["TABLE", "COLUMN"])
            || (expects_name && token.is_any(&["IF", "NOT", "EXISTS"]));
        let role = position.role();
        match role {
            // MySQL reads a string there.
            _ if token.text.starts_with('"') => {
                dialect == Mysql && (expects_name || role == Context::Table)
            }
            Context::Statement if token.is("PRAGMA") => !matches!(dialect, Sqlite | Duckdb),
            Context::Table if token.is_any(&SQLITE_CATALOG) => !matches!(dialect, Sqlite | Duckdb),
            Context::Table if token.is_any(&POSTGRESQL_CATALOG) => {
                !matches!(dialect, Postgresql | Duckdb)
            }
            _ if token.is("::") => matches!(dialect, Sqlite | Mysql | Oracle | Bigquery),
            Context::Clause if token.is("ILIKE") => {
                matches!(dialect, Sqlite | Mysql | Oracle | SqlServer)
            }
            _ => false,
        }
    }
}
