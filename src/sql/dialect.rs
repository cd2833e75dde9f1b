//! The databases whose lexical rules differ, and the ways in which drivers mark bound values.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    Sqlite,
    Postgresql,
    /// MySQL and MariaDB.
    #[serde(alias = "mariadb")]
    Mysql,
    SqlServer,
    Oracle,
    Duckdb,
    Clickhouse,
    Snowflake,
    Bigquery,
    Spark,
    Trino,
    /// DataFusion and Polars.
    Ansi,
}

impl Dialect {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sqlite => "SQLite",
            Self::Postgresql => "PostgreSQL",
            Self::Mysql => "MySQL",
            Self::SqlServer => "SQL Server",
            Self::Oracle => "Oracle",
            Self::Duckdb => "DuckDB",
            Self::Clickhouse => "ClickHouse",
            Self::Snowflake => "Snowflake",
            Self::Bigquery => "BigQuery",
            Self::Spark => "Spark SQL",
            Self::Trino => "Trino",
            Self::Ansi => "standard SQL",
        }
    }

    /// The dialect that a piece of SQL seems to be written in. This is no evidence for a proof.
    pub(crate) fn hinted_by(text: &str) -> Option<Self> {
        const HINTS: [(&str, Dialect); 9] = [
            ("PRAGMA ", Dialect::Sqlite),
            ("ATTACH ", Dialect::Sqlite),
            ("sqlite_", Dialect::Sqlite),
            ("json_extract(", Dialect::Sqlite),
            ("`", Dialect::Mysql),
            ("JSON_EXTRACT(", Dialect::Mysql),
            ("::", Dialect::Postgresql),
            ("ILIKE", Dialect::Postgresql),
            ("?", Dialect::Sqlite),
        ];
        HINTS
            .into_iter()
            .find(|(hint, _)| text.contains(hint))
            .map(|(_, dialect)| dialect)
    }

    /// Whether a backslash escapes the next character in text that `quote` closes.
    pub(crate) fn reads_backslashes(self, quote: char) -> bool {
        match self {
            Self::Clickhouse | Self::Bigquery => quote != ']',
            Self::Mysql | Self::Spark => matches!(quote, '\'' | '"'),
            Self::Snowflake => quote == '\'',
            _ => false,
        }
    }

    /// Whether `"text"` can be a string. SQLite reads it as one when no column has that name.
    pub(crate) fn has_double_quoted_strings(self) -> bool {
        matches!(
            self,
            Self::Mysql | Self::Spark | Self::Bigquery | Self::Sqlite
        )
    }

    pub(crate) fn name_quote(self) -> char {
        match self {
            Self::Mysql | Self::Spark | Self::Bigquery => '`',
            _ => '"',
        }
    }

    pub(crate) fn nests_comments(self) -> bool {
        matches!(
            self,
            Self::Postgresql | Self::SqlServer | Self::Duckdb | Self::Clickhouse | Self::Spark
        )
    }

    pub(crate) fn has_hash_comments(self) -> bool {
        matches!(self, Self::Mysql | Self::Bigquery | Self::Clickhouse)
    }

    pub(crate) fn has_dollar_quotes(self) -> bool {
        matches!(
            self,
            Self::Postgresql | Self::Duckdb | Self::Clickhouse | Self::Snowflake | Self::Ansi
        )
    }

    pub(crate) fn has_limit(self) -> bool {
        !matches!(self, Self::SqlServer | Self::Oracle)
    }

    /// Whether its usual drivers run several statements in one call.
    pub(crate) fn stacks_statements(self) -> bool {
        matches!(
            self,
            Self::Postgresql | Self::SqlServer | Self::Duckdb | Self::Bigquery
        )
    }

    /// What a `SELECT` of no table needs at its end.
    pub(crate) fn no_table(self) -> &'static str {
        match self {
            Self::Oracle => " FROM dual",
            _ => "",
        }
    }

    /// An expression that tells something about the server, which any user may run.
    pub(crate) fn version_expression(self) -> &'static str {
        match self {
            Self::Sqlite => "sqlite_version()",
            Self::SqlServer => "@@version",
            Self::Oracle => "user",
            Self::Snowflake => "current_version()",
            Self::Bigquery => "session_user()",
            _ => "version()",
        }
    }

    /// Whether `[1, 2]` is a list, so that brackets never quote a name.
    pub(crate) fn has_list_literals(self) -> bool {
        matches!(
            self,
            Self::Duckdb | Self::Clickhouse | Self::Snowflake | Self::Bigquery | Self::Ansi
        )
    }
}

/// How a driver marks a bound value. Library data gives each by its example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
pub enum Placeholder {
    #[serde(rename = "?")]
    Question,
    #[serde(rename = "%s")]
    Percent,
    #[serde(rename = "$1")]
    Dollar,
    #[serde(rename = ":name")]
    ColonName,
    #[serde(rename = ":1")]
    ColonNumber,
    #[serde(rename = "@name")]
    AtName,
    #[serde(rename = "@P1")]
    AtNumber,
    #[serde(rename = "%(name)s")]
    PercentName,
}

impl Placeholder {
    /// How the placeholder with this number, counted from 1, is written.
    pub fn example(self, number: usize) -> String {
        let name = match number {
            1 => "value".to_owned(),
            _ => format!("value{number}"),
        };
        match self {
            Self::Question => "?".to_owned(),
            Self::Percent => "%s".to_owned(),
            Self::Dollar => format!("${number}"),
            Self::ColonName => format!(":{name}"),
            Self::ColonNumber => format!(":{number}"),
            Self::AtName => format!("@{name}"),
            Self::AtNumber => format!("@P{number}"),
            Self::PercentName => format!("%({name})s"),
        }
    }
}
