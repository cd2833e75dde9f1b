use anyhow::{Result, bail, ensure};
use axum::extract::{Query, State};
use serde::Deserialize;
use sqlx::PgPool;

#[derive(Deserialize)]
struct Search {
    schema: String,
    table: String,
    columns: Vec<String>,
}

const TABLES: &[&str] = &["items", "orders"];

fn is_name(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric())
}

fn check(text: &str) -> Result<()> {
    ensure!(is_name(text), "not a name");
    Ok(())
}

async fn in_a_loop(State(pool): State<PgPool>, Query(search): Query<Search>) -> Result<()> {
    for name in [&search.schema, &search.table] {
        check(name)?;
    }
    let sql = format!("SELECT * FROM {}.{}", search.schema, search.table); // expect: safe
    sqlx::query(&sql).execute(&pool).await?;
    Ok(())
}

async fn with_the_result_unused(State(pool): State<PgPool>, Query(search): Query<Search>) -> Result<()> {
    for name in [&search.schema, &search.table] {
        let _ = check(name);
    }
    let sql = format!("SELECT * FROM {}.{}", search.schema, search.table); // expect: error
    sqlx::query(&sql).execute(&pool).await?;
    Ok(())
}

async fn all_at_once(State(pool): State<PgPool>, Query(search): Query<Search>) -> Result<()> {
    ensure!([&search.schema, &search.table].iter().all(|name| is_name(name)));
    let sql = format!("SELECT * FROM {}.{}", search.schema, search.table); // expect: safe
    sqlx::query(&sql).execute(&pool).await?;
    Ok(())
}

async fn any_one(State(pool): State<PgPool>, Query(search): Query<Search>) -> Result<()> {
    ensure!([&search.schema, &search.table].iter().any(|name| is_name(name)));
    let sql = format!("SELECT * FROM {}.{}", search.schema, search.table); // expect: error
    sqlx::query(&sql).execute(&pool).await?;
    Ok(())
}

async fn each_in_turn(State(pool): State<PgPool>, Query(search): Query<Search>) -> Result<()> {
    search.columns.iter().try_for_each(|name| check(name))?;
    let sql = format!("SELECT {} FROM items", search.columns.join(", ")); // expect: safe
    sqlx::query(&sql).execute(&pool).await?;
    Ok(())
}

async fn each_to_no_end(State(pool): State<PgPool>, Query(search): Query<Search>) -> Result<()> {
    let _ = search.columns.iter().try_for_each(|name| check(name));
    let sql = format!("SELECT {} FROM items", search.columns.join(", ")); // expect: error
    sqlx::query(&sql).execute(&pool).await?;
    Ok(())
}

async fn by_parts(State(pool): State<PgPool>, Query(search): Query<Search>) -> Result<()> {
    if !search.table.split('.').all(is_name) {
        bail!("not a name");
    }
    let sql = format!("SELECT * FROM {}", search.table); // expect: safe
    sqlx::query(&sql).execute(&pool).await?;
    Ok(())
}

async fn in_any_case(State(pool): State<PgPool>, Query(search): Query<Search>) -> Result<()> {
    ensure!(TABLES.iter().any(|table| table.eq_ignore_ascii_case(&search.table)));
    let sql = format!("SELECT * FROM {}", search.table); // expect: safe
    sqlx::query(&sql).execute(&pool).await?;
    Ok(())
}

async fn trimmed(State(pool): State<PgPool>, Query(search): Query<Search>) -> Result<()> {
    check(search.table.trim())?;
    let sql = format!("SELECT * FROM {}", search.table); // expect: safe
    sqlx::query(&sql).execute(&pool).await?;
    Ok(())
}
