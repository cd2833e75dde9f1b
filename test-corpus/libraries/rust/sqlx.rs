use axum::extract::{Path, State};
use sqlx::{AssertSqlSafe, Executor, MySqlPool, PgPool, Postgres, QueryBuilder};

pub async fn find(State(pool): State<PgPool>, Path(name): Path<String>) -> sqlx::Result<()> {
    let sql = format!("SELECT id FROM users WHERE name = '{name}'"); // expect: error
    sqlx::query(AssertSqlSafe(sql)).fetch_all(&pool).await?;
    sqlx::query("SELECT id FROM users WHERE name = $1").bind(&name).fetch_all(&pool).await?; // expect: ok
    sqlx::query!("SELECT id FROM users WHERE name = $1", name).fetch_all(&pool).await?; // expect: ok

    let sql = format!("SELECT id FROM users ORDER BY {name}"); // expect: error
    sqlx::query_as::<_, (i64,)>(AssertSqlSafe(sql)).fetch_one(&pool).await?;
    pool.execute(AssertSqlSafe(format!("DROP TABLE {name}"))).await?; // expect: error
    pool.acquire().await?.copy_out_raw(&format!("COPY {name} TO STDOUT")).await?; // expect: error

    let mut spliced = QueryBuilder::<Postgres>::new("SELECT id FROM users WHERE name = ");
    spliced.push(&name); // expect: error
    spliced.build().execute(&pool).await?;

    let mut bound = QueryBuilder::<Postgres>::new("SELECT id FROM users WHERE name = ");
    bound.push_bind(&name); // expect: ok
    bound.build().execute(&pool).await?;

    let mut seen = Vec::new();
    seen.push(name); // expect: ok
    Ok(())
}

pub async fn find_in_mysql(State(pool): State<MySqlPool>, Path(name): Path<String>) -> sqlx::Result<()> {
    // MySQL reads a backslash as an escape, so doubling quotes alone does not hold.
    let doubled = name.replace('\'', "''");
    let sql = format!("SELECT id FROM users WHERE name = '{doubled}'"); // expect: error
    sqlx::raw_sql(AssertSqlSafe(sql)).execute(&pool).await?;
    Ok(())
}
