//! The ways to build a string.

use std::fmt::Write;

use axum::extract::{Json, Path, State};
use sqlx::{SqlitePool, query};

const COLUMNS: &str = concat!("id, ", "name");
const BY_NAME: &str = "SELECT id FROM users WHERE name = '%NAME%'";

macro_rules! user_columns {
    () => {
        "id, name"
    };
}

async fn formats(State(pool): State<SqlitePool>, Path((id, name)): Path<(i64, String)>) {
    query(&format!("SELECT {COLUMNS} FROM users WHERE id = {id}")); // expect: safe
    query(&format!("SELECT {} FROM users", user_columns!())); // expect: safe
    query(&format!("SELECT 1 FROM users WHERE name = '{name}'")); // expect: error
    query(&format!("SELECT 1 FROM users WHERE name = '{name}'", name = "root")); // expect: safe
    query(&format!("SELECT 1 FROM users WHERE name = {name:?}")); // expect: error
    query(&format!("SELECT {1} FROM users WHERE id = {0}", id, name)); // expect: error
    query(&format!(r#"SELECT "{name}" FROM users WHERE tags = '{{}}'"#)); // expect: error
    query(&("SELECT 1 FROM users WHERE name = '".to_owned() + &name + "'")); // expect: error
    query(&["SELECT 1 FROM users WHERE name = '", &name, "'"].concat()); // expect: error
    query(&BY_NAME.replace("%NAME%", &name)); // expect: error
    query(&BY_NAME.replacen("%NAME%", &name, 1)); // expect: error
    query(&BY_NAME.replace("%NAME%", &id.to_string())); // expect: safe
    query("SELECT 1 FROM users WHERE name LIKE ?").bind(format!("%{name}%")); // expect: safe
    let name = name.len();
    query(&format!("SELECT 1 FROM users WHERE size = {name}")); // expect: safe
}

async fn appends(Json(names): Json<Vec<String>>) {
    let mut sql = String::from("SELECT id FROM users WHERE 0");
    for (index, name) in names.iter().enumerate() {
        write!(sql, " OR name = ${}", index + 1).unwrap(); // expect: safe
        write!(&mut sql, " OR alias = '{name}'").unwrap(); // expect: error
        sql.push_str(" OR city = '");
        sql.push_str(name); // expect: error
        sql.push('\'');
        sql += &format!(" OR size = {}", name.len()); // expect: safe
    }
    query(&sql);
}

async fn closures(Json(names): Json<Vec<String>>) {
    let mut sql = String::from("SELECT id FROM users WHERE 0");
    names.iter().for_each(|name| sql.push_str(&format!(" OR name = '{name}'"))); // expect: error
    query(&sql);
    let folded = names.iter().fold(String::from("SELECT id FROM users WHERE 0"), |sql, name| {
        sql + " OR name = '" + name + "'" // expect: error
    });
    query(&folded);
}

async fn lists(Path(ids): Path<Vec<u32>>, Json(names): Json<Vec<String>>) {
    let marks = vec!["?"; names.len()].join(", ");
    query(&format!("DELETE FROM users WHERE name IN ({marks})")); // expect: safe
    let marks = ["?"].repeat(names.len()).join(",");
    query(&format!("DELETE FROM users WHERE name IN ({marks})")); // expect: safe
    let marks = (1..=names.len()).map(|n| format!("${n}")).collect::<Vec<_>>().join(",");
    query(&format!("DELETE FROM users WHERE name IN ({marks})")); // expect: safe
    let numbers = ids.iter().map(ToString::to_string).collect::<Vec<_>>().join(",");
    query(&format!("DELETE FROM users WHERE id IN ({numbers})")); // expect: safe
    let quoted = names.iter().map(|name| format!("'{name}'")).collect::<Vec<_>>().join(",");
    query(&format!("DELETE FROM users WHERE name IN ({quoted})")); // expect: error
}

async fn inside_macros(State(pool): State<SqlitePool>, Path(name): Path<String>) {
    tokio::select! {
        _ = query(&format!("SELECT 1 FROM users WHERE name = '{name}'")).execute(&pool) => {} // expect: error
        _ = query(&format!("SELECT {COLUMNS} FROM users")).execute(&pool) => {} // expect: safe
    }
}

async fn changed_in_place(Path(name): Path<String>) {
    let mut column = String::from("id");
    let borrowed = &mut column;
    borrowed.push_str(&name);
    query(&format!("SELECT {column} FROM users")); // expect: error
    let mut order = String::from("id");
    order.clone_from(&name);
    query(&format!("SELECT 1 FROM users ORDER BY {order}")); // expect: error
    let mut group = String::from("id");
    set(&mut group, &name);
    query(&format!("SELECT 1 FROM users GROUP BY {group}")); // expect: error
    let mut names = vec![String::from("id")];
    for one in names.iter_mut() {
        one.push_str(&name);
    }
    query(&format!("SELECT {} FROM users", names.join(","))); // expect: error
    let original = String::from("id");
    let mut copy = original.clone();
    copy.push_str(&name);
    query(&format!("SELECT {original} FROM users")); // expect: safe
    let mut patched = String::from("SELECT * FROM users");
    patched.replace_range(7..8, &name); // expect: error
    query(&patched);
}

fn set(target: &mut String, value: &str) {
    *target = value.to_owned();
}

async fn dates(Path(pattern): Path<String>) {
    let now = chrono::Utc::now();
    query(&format!("SELECT 1 FROM log WHERE day = '{}'", now.format("%Y-%m-%d"))); // expect: safe
    query(&format!("SELECT 1 FROM log WHERE day = '{}'", now.format(&pattern))); // expect: error
}
