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
