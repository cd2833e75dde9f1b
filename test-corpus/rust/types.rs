//! Structs, enums, traits and `Display`.

use std::fmt::{self, Display, Write};

use axum::extract::{Json, Path, State};
use sqlx::{SqlitePool, query};

#[derive(serde::Deserialize)]
enum Direction {
    Up,
    Down,
}

impl Direction {
    fn as_sql(&self) -> &str {
        match self {
            Self::Up => "ASC",
            Self::Down => "DESC",
        }
    }
}

#[derive(serde::Deserialize)]
enum Filter {
    Size(u32),
    Name(String),
    Near { city: String, miles: f64 },
}

impl Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Size(size) => write!(f, "size = {size}"), // expect: safe
            Self::Name(name) => write!(f, "name = '{name}'"), // expect: error
            Self::Near { miles, .. } => write!(f, "miles < {miles}"), // expect: safe
        }
    }
}

#[derive(serde::Deserialize)]
struct Search {
    direction: Direction,
    limit: Option<u32>,
    sort: Option<String>,
    initial: char,
    filter: Filter,
}

async fn search(Json(search): Json<Search>) {
    query(&format!("SELECT * FROM items ORDER BY id {}", search.direction.as_sql())); // expect: safe
    query(&format!("SELECT * FROM items LIMIT {}", search.limit.unwrap_or(20))); // expect: safe
    query(&format!("SELECT * FROM items ORDER BY {}", search.sort.as_deref().unwrap_or("id"))); // expect: error
    query(&format!("SELECT * FROM items WHERE initial = '{}'", search.initial)); // expect: error
    query(&format!("SELECT * FROM items WHERE {}", search.filter));
    let Search { sort: Some(sort), .. } = search else { return };
    query(&format!("SELECT * FROM items ORDER BY {sort}")); // expect: error
}

struct TableName(String);

impl TableName {
    fn new(name: &str) -> Option<Self> {
        name.chars().all(char::is_alphanumeric).then(|| Self(name.to_owned()))
    }
}

struct Store {
    table: String,
    schema: String,
}

impl Store {
    fn new() -> Self {
        Self { table: "sessions".into(), schema: "main".into() }
    }

    fn with_table(mut self, table: impl AsRef<str>) -> Result<Self, String> {
        let table = table.as_ref();
        if !table.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            return Err("bad table".into());
        }
        table.clone_into(&mut self.table);
        Ok(self)
    }

    fn with_schema(mut self, schema: &str) -> Self {
        self.schema = schema.into();
        self
    }

    fn clear(&self) {
        query(&format!("DELETE FROM {}", self.table)); // expect: safe
        query(&format!("DELETE FROM {}.sessions", self.schema)); // expect: error
    }
}

async fn stores(Path((name, schema, other)): Path<(String, String, String)>) -> Option<()> {
    Store::new().with_table(&name).ok()?.with_schema(&schema).clear();
    let table = TableName::new(&other)?;
    query(&format!("DELETE FROM {}", table.0)); // expect: safe
    query(&format!("DELETE FROM {}", TableName(schema).0)); // expect: error
    None
}

trait Clause {
    const TABLE: &'static str;

    fn clause(&self) -> String;

    fn run(&self) {
        query(&format!("SELECT * FROM {} WHERE {}", Self::TABLE, self.clause()));
    }
}

struct ById(u64);
struct ByName(String);

impl Clause for ById {
    const TABLE: &'static str = "items";

    fn clause(&self) -> String {
        format!("id = {}", self.0) // expect: safe
    }
}

impl Clause for ByName {
    const TABLE: &'static str = "users";

    fn clause(&self) -> String {
        format!("name = '{}'", self.0) // expect: error
    }
}

fn write_ids<T: Display>(out: &mut String, ids: &[T]) {
    for id in ids {
        write!(out, "{id},").unwrap(); // expect: safe
    }
}

fn prefixed(prefix: &'static str) {
    query(&format!("SELECT * FROM {prefix}_notes")); // expect: safe
}

fn split(name: &str) -> Result<(String, Vec<&str>), ()> {
    Ok(("name = ?".to_owned(), vec![name]))
}

const INTERVALS: [(&str, &str); 2] = [("1 day", "daily"), ("7 days", "weekly")];

async fn traits(Path((id, name)): Path<(u64, String)>) -> Result<(), ()> {
    ById(id).run();
    ByName(name.clone()).run();
    let mut sql = String::from("DELETE FROM items WHERE id IN (");
    write_ids(&mut sql, &[id]);
    query(&sql);
    prefixed("draft");
    let (clause, values) = split(&name)?;
    query(&format!("SELECT * FROM items WHERE {clause}")); // expect: safe
    query(&format!("SELECT * FROM items WHERE name = '{}'", values[0])); // expect: error
    for interval in INTERVALS {
        query(&format!("UPDATE counts SET {} = date('now', '{}')", interval.1, interval.0)); // expect: safe
    }
    Ok(())
}
