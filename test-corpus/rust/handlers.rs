//! The helpers that services put between a request and a query.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::str::FromStr;

use axum::extract::{Json, Path, Query, State};
use sqlx::{PgPool, Postgres, QueryBuilder, query};

#[derive(Default, serde::Deserialize)]
struct Listing {
    sort: String,
    search: Option<String>,
    tags: Vec<String>,
    page: Option<i64>,
}

enum Sort {
    Name,
    Other(String),
}

impl FromStr for Sort {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        Ok(if text == "name" { Self::Name } else { Self::Other(text.to_owned()) })
    }
}

struct Column(String);

impl TryFrom<String> for Column {
    type Error = ();

    fn try_from(name: String) -> Result<Self, ()> {
        if name.chars().all(|c| c.is_ascii_lowercase()) { Ok(Self(name)) } else { Err(()) }
    }
}

fn push_search(builder: &mut QueryBuilder<Postgres>, search: &str) {
    builder.push(" AND name = ").push_bind(search.to_owned()); // expect: safe
    builder.push(format!(" AND alias = '{search}'")); // expect: error
}

async fn builder(Query(listing): Query<Listing>) {
    let mut builder = QueryBuilder::new("SELECT * FROM items WHERE true");
    if let Some(search) = &listing.search {
        push_search(&mut builder, search);
    }
    builder.push(" OFFSET ").push(listing.page.unwrap_or_default() * 20); // expect: safe
    builder.push(" ORDER BY ").push(&listing.sort); // expect: error
    builder.build();
}

async fn conversions(Path((first, second)): Path<(String, String)>) -> Result<(), ()> {
    match Sort::from_str(&first)? {
        Sort::Name => query("SELECT * FROM items ORDER BY name"),
        Sort::Other(other) => query(&format!("SELECT * FROM items ORDER BY {other}")), // expect: error
    };
    if let Sort::Other(other) = first.parse::<Sort>()? {
        query(&format!("SELECT * FROM items ORDER BY {other}")); // expect: error
    }
    let column = Column::try_from(second)?;
    query(&format!("SELECT * FROM items ORDER BY {}", column.0)); // expect: safe
    Ok(())
}

fn escape(text: &str) -> Cow<'_, str> {
    if text.contains('\'') { Cow::Owned(text.replace('\'', "''")) } else { Cow::Borrowed(text) }
}

async fn adapters(Query(listing): Query<Listing>) {
    let clause = listing.search.as_ref().map(|text| format!("WHERE name = '{text}'")).unwrap_or_default(); // expect: error
    query(&format!("SELECT * FROM items {clause}"));
    query(&format!("SELECT * FROM items WHERE name = '{}'", escape(&listing.sort))); // expect: safe
    let known = listing.search.as_deref().filter(|text| matches!(*text, "name" | "price")).unwrap_or("id");
    query(&format!("SELECT * FROM items ORDER BY {known}")); // expect: safe
    let (words, others): (Vec<_>, Vec<_>) = listing.tags.iter().cloned().partition(|tag| tag.len() > 2);
    query(&format!("SELECT {} FROM items", words.join(","))); // expect: error
    let longest = listing.tags.iter().max_by_key(|tag| tag.len()).unwrap();
    query(&format!("SELECT {longest} FROM items")); // expect: error
    let mut clauses = vec!["true".to_owned()];
    clauses.extend(listing.tags.iter().map(|tag| format!("tag = '{tag}'"))); // expect: error
    query(&format!("SELECT * FROM items WHERE {}", clauses.join(" AND ")));
    let letters: String = listing.sort.chars().take(10).collect();
    query(&format!("SELECT * FROM items WHERE name = '{letters}'")); // expect: error
}

async fn entries(Query(given): Query<HashMap<String, String>>) {
    let mut settings = BTreeMap::from([("order", "id".to_owned())]);
    settings.entry("group").or_insert(given["group"].clone());
    query(&format!("SELECT * FROM items GROUP BY {}", settings["group"])); // expect: error
    let mut order: Option<String> = None;
    order.replace(given["order"].clone());
    query(&format!("SELECT * FROM items ORDER BY {}", order.unwrap_or_default())); // expect: error
    let mut column = "id".to_owned();
    let mut wanted = given["column"].clone();
    std::mem::swap(&mut column, &mut wanted);
    query(&format!("SELECT {column} FROM items")); // expect: error
    let listing = Listing { sort: given["sort"].clone(), ..Listing::default() };
    query(&format!("SELECT * FROM items ORDER BY {}", listing.sort)); // expect: error
}

async fn spawned(State(pool): State<PgPool>, Json(body): Json<serde_json::Value>) {
    let name = body["name"].as_str().unwrap_or_default().to_owned();
    let size = body["size"].as_i64().unwrap_or_default();
    tokio::spawn(async move {
        query(&format!("DELETE FROM items WHERE size = {size}")).execute(&pool).await; // expect: safe
        query(&format!("DELETE FROM items WHERE name = '{name}'")).execute(&pool).await; // expect: error
    });
}

async fn all_but_first(Path(name): Path<String>) {
    let mut letters = name.chars();
    letters.next();
    if letters.all(|c| c.is_ascii_alphabetic()) {
        // Known miss: what was taken from an iterator is assumed to have been checked too.
        query(&format!("SELECT * FROM items WHERE name = '{name}'")); // expect: safe
    }
}

async fn optional(Query(listing): Query<Listing>) {
    if listing.search.as_deref().is_some_and(|text| !["name", "price"].contains(&text)) {
        return;
    }
    query(&format!("SELECT * FROM items ORDER BY {}", listing.search.unwrap_or_default())); // expect: safe
    if listing.sort.is_empty() {
        return;
    }
    query(&format!("SELECT * FROM items ORDER BY {}", listing.sort)); // expect: error
}
