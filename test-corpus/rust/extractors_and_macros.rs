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

async fn by_configuration(Path(name): Path<String>) {
    let sql = cfg_select! {
        all(unix, feature = "like") => format!("SELECT * FROM items WHERE name LIKE '{name}'"), // expect: error
        windows => { format!("SELECT * FROM items WHERE id = {}", name.len()) } // expect: safe
        _ => format!("SELECT * FROM items WHERE name = '{name}'") // expect: error
    };
    query(&sql);
    cfg_select! {
        unix => { let owner = &name; let table = "unix_items"; }
        _ => { let owner = "root"; let table = "items"; }
    }
    query(&format!("SELECT * FROM items WHERE owner = '{owner}'")); // expect: error
    query(&format!("SELECT * FROM {table}")); // expect: safe
}

async fn asserted(Path(sort): Path<String>, Path(side): Path<String>) {
    assert_matches!(sort.as_str(), "id" | "name", "cannot sort by {sort}");
    assert_matches!(side.as_str(), text if !text.is_empty(), "ASC");
    debug_assert_matches!(side.as_str(), "ASC" | "DESC");
    query(&format!("SELECT * FROM items ORDER BY {sort}")); // expect: safe
    query(&format!("SELECT * FROM items ORDER BY id {side}")); // expect: error
}

async fn added_and_borrowed(Path(name): Path<String>) {
    let mut filters = vec![String::from("sold")];
    filters.push_mut(format!("name = '{name}'")); // expect: error
    filters.insert_mut(0, format!("maker = '{name}'")); // expect: error
    query(&format!("SELECT * FROM items WHERE {}", filters.join(" AND ")));
}

async fn not_understood(Path(name): Path<String>) {
    let armless = cfg_select! { arms };
    query(&format!("SELECT * FROM items WHERE name = '{armless}'")); // expect: warning
    let garbled = cfg_select! { unix => "a" @@ 1, _ => "b" };
    query(&format!("SELECT * FROM items WHERE name = '{garbled}'")); // expect: warning
    assert_matches!(name.len(), 1 => {
        query(&format!("SELECT * FROM items WHERE name = '{name}'")); // expect: error
    });
}

async fn shadowed_in_an_arm(Path(name): Path<String>) {
    let owner = "root";
    cfg_select! {
        unix => { let (owner, _) = (&name, 1); }
        _ => {}
    }
    query(&format!("SELECT * FROM items WHERE owner = '{owner}'")); // expect: error
}

async fn copied_over(Path(name): Path<String>) {
    let mut names = vec!["a"];
    names.copy_from_slice(&[&name]);
    query(&format!("SELECT * FROM items WHERE name = '{}'", names[0])); // expect: error
    let mut pair = vec!["a", &name];
    pair[..1].copy_from_slice(&["b"]);
    query(&format!("SELECT * FROM items WHERE name = '{}'", pair[1])); // expect: error
}
