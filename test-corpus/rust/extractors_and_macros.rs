use axum::extract::{FromRequestParts, Path, Query};
use serde::Deserialize;
use serde_json::Value;
use sqlx::*;

#[derive(Deserialize)]
struct Search {
    sort: Option<String>,
    tags: Vec<String>,
    value: Value,
}

struct ValidatedJson<T>(T);

struct Tenant(String);

impl<S> FromRequestParts<S> for Tenant {
    async fn from_request_parts(parts: &mut axum::http::request::Parts, _: &S) -> Result<Self, ()> {
        Ok(Tenant(parts.headers["x-tenant"].to_str().unwrap().to_owned()))
    }
}

macro_rules! sql {
    ($($part:tt)*) => { format!($($part)*) };
}

async fn own_wrapper(ValidatedJson(search): ValidatedJson<Search>) {
    query(&format!("SELECT * FROM items ORDER BY {}", search.tags[0])); // expect: error
}

async fn own_extractor(Tenant(schema): Tenant) {
    query(&format!("SET search_path TO {schema}")); // expect: error
}

async fn forwarded_format(Path(name): Path<String>) {
    query(&sql!("SELECT * FROM items WHERE name = '{}'", name)); // expect: error
}

async fn builder_from_a_glob(Query(search): Query<Search>) {
    let mut builder = QueryBuilder::new("INSERT INTO tags (name) ");
    builder.push_values(&search.tags, |mut row, tag| {
        row.push(format!("'{tag}'")); // expect: error
    });
}

async fn optional_order(Query(search): Query<Search>) -> Result<(), ()> {
    if let Some(sort) = &search.sort {
        if !["id", "name"].contains(&sort.as_str()) {
            return Err(());
        }
    }
    let sort = search.sort.as_deref().unwrap_or("id");
    query(&format!("SELECT * FROM items ORDER BY {sort}")); // expect: safe
    Ok(())
}

async fn json_values(Query(search): Query<Search>) {
    match &search.value {
        Value::Number(number) => query(&format!("UPDATE items SET a = {number}")), // expect: safe
        Value::String(text) => query(&format!("UPDATE items SET a = '{text}'")), // expect: error
        _ => return,
    };
}

async fn parsed_id(Path(id): Path<String>) {
    if uuid::Uuid::parse_str(&id).is_err() {
        return;
    }
    query(&format!("SELECT * FROM items WHERE id = '{id}'")); // expect: safe
}
