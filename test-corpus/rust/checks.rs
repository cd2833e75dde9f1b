//! Allow-lists, validators and conversions.

use std::collections::HashMap;
use std::sync::LazyLock;

use axum::extract::{Json, Path, State};
use sqlx::{SqlitePool, query};

const COLUMNS: [&str; 2] = ["name", "price"];
static NAME: LazyLock<regex::Regex> = LazyLock::new(|| regex::Regex::new(r"^\w+$").unwrap());
static WORD: LazyLock<regex::Regex> = LazyLock::new(|| regex::Regex::new(r"\w+").unwrap());

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn is_name_by_bytes(text: &str) -> bool {
    text.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'_'))
}

fn is_name_by_loop(text: &str) -> bool {
    for (index, c) in text.char_indices() {
        if index == 0 {
            if !is_start(c) {
                return false;
            }
        } else if !is_start(c) && !c.is_ascii_digit() {
            return false;
        }
    }
    true
}

fn is_name_in_two_steps(text: &str) -> bool {
    let mut chars = text.chars();
    matches!(chars.next(), Some(c) if is_start(c)) && chars.all(|c| c.is_ascii_alphanumeric())
}

fn has_plain_tail(text: &str) -> bool {
    text.chars().skip(20).all(|c| c.is_ascii_alphanumeric())
}

fn is_start(c: char) -> bool {
    c.is_ascii_uppercase() || c == '_' || c.is_ascii_lowercase()
}

fn require_name(text: &str) -> Result<(), String> {
    if text.chars().any(|c| !c.is_alphanumeric()) {
        return Err(format!("bad name {text}"));
    }
    Ok(())
}

async fn verdicts(Path(table): Path<String>) {
    if is_name(&table) {
        query(&format!("SELECT * FROM {table}")); // expect: safe
    } else {
        query(&format!("SELECT * FROM {table}")); // expect: error
    }
    if is_name_by_bytes(&table) {
        query(&format!("SELECT * FROM {table}")); // expect: safe
    }
    if is_name_by_loop(&table) {
        query(&format!("SELECT * FROM {table}")); // expect: safe
    }
    if is_name_in_two_steps(&table) {
        query(&format!("SELECT * FROM {table}")); // expect: safe
    }
    if has_plain_tail(&table) {
        query(&format!("SELECT * FROM {table}")); // expect: error
    }
    if table.chars().all(|c| is_start(c) || c > '\x7F') {
        // Known false alarm: a space outside ASCII is taken to end a name in every database.
        query(&format!("SELECT * FROM {table}")); // expect: error
    }
    if NAME.is_match(&table) {
        query(&format!("SELECT * FROM {table}")); // expect: safe
    }
    if WORD.is_match(&table) {
        query(&format!("SELECT * FROM {table}")); // expect: error
    }
    if !table.contains('\'') {
        query(&format!("SELECT * FROM items WHERE name = '{table}'")); // expect: safe
        query(&format!("SELECT * FROM items WHERE id = {table}")); // expect: error
    }
    if !table.contains(|c: char| !c.is_alphanumeric()) {
        query(&format!("SELECT * FROM {table}")); // expect: safe
    }
    if table.parse::<u32>().is_ok() {
        query(&format!("SELECT * FROM items WHERE id = {table}")); // expect: safe
    }
    if table.parse::<String>().is_ok() {
        query(&format!("SELECT * FROM items WHERE id = {table}")); // expect: error
    }
}

async fn results(Path(table): Path<String>) -> Result<(), String> {
    let _ = require_name(&table);
    query(&format!("SELECT * FROM {table}")); // expect: error
    require_name(&table).ok();
    query(&format!("SELECT * FROM {table}")); // expect: error
    require_name(&table).or_else(|_| Ok::<(), String>(()))?;
    query(&format!("SELECT * FROM {table}")); // expect: error
    require_name(&table).map_err(|error| error.to_uppercase())?;
    query(&format!("SELECT * FROM {table}")); // expect: safe
    Ok(())
}

async fn macros(Path((first, second, third)): Path<(String, String, String)>) -> anyhow::Result<()> {
    anyhow::ensure!(is_name(&first), "bad name");
    query(&format!("SELECT * FROM {first}")); // expect: safe
    debug_assert!(is_name(&second));
    query(&format!("SELECT * FROM {second}")); // expect: error
    if let Err(error) = require_name(&third) {
        anyhow::bail!(error);
    }
    query(&format!("SELECT * FROM {third}")); // expect: safe
    Ok(())
}

async fn lists(Path(sort): Path<String>) {
    if COLUMNS.contains(&sort.as_str()) {
        query(&format!("SELECT * FROM items ORDER BY {sort}")); // expect: safe
    }
    if COLUMNS.iter().any(|known| sort.starts_with(known)) {
        query(&format!("SELECT * FROM items ORDER BY {sort}")); // expect: error
    }
    if COLUMNS.iter().any(|known| *known == sort) {
        query(&format!("SELECT * FROM items ORDER BY {sort}")); // expect: safe
    }
    let chosen = match sort.as_str() {
        known @ ("name" | "price") => known,
        _ => "id",
    };
    query(&format!("SELECT * FROM items ORDER BY {chosen}")); // expect: safe
    let passed = match sort.as_str() {
        "new" => "created",
        other => other,
    };
    query(&format!("SELECT * FROM items ORDER BY {passed}")); // expect: error
    let found = COLUMNS.iter().find(|known| **known == sort).unwrap_or(&"id");
    query(&format!("SELECT * FROM items ORDER BY {found}")); // expect: safe
    let orders = HashMap::from([("new", "created DESC")]);
    let order = orders.get(sort.as_str()).copied().unwrap_or(&sort);
    query(&format!("SELECT * FROM items ORDER BY {order}")); // expect: error
    let limit = sort.parse().unwrap_or(20);
    query(&format!("SELECT * FROM items LIMIT {limit}")); // expect: safe
    let leaked: &'static str = Box::leak(sort.into_boxed_str());
    query(&format!("SELECT * FROM items ORDER BY {leaked}")); // expect: error
}

async fn keys(Json(body): Json<HashMap<String, String>>) {
    for (key, value) in &body {
        query(&format!("UPDATE items SET {key} = ?")).bind(value); // expect: error
        if !COLUMNS.contains(&key.as_str()) {
            continue;
        }
        query(&format!("UPDATE items SET {key} = ?")).bind(value); // expect: safe
        query(&format!("UPDATE items SET {key} = '{value}'")); // expect: error
    }
}

async fn looped(Json(mut words): Json<Vec<String>>) {
    let last = loop {
        let word = words.remove(0);
        if words.is_empty() {
            break word;
        }
    };
    query(&format!("SELECT * FROM items WHERE name = '{last}'")); // expect: error
}

async fn labelled(Path(sort): Path<String>) {
    let column = 'found: {
        if sort.len() > 3 {
            break 'found sort.as_str();
        }
        "id"
    };
    query(&format!("SELECT * FROM items ORDER BY {column}")); // expect: error
}
