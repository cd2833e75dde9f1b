use sqlx::{AssertSqlSafe, PgPool, Postgres, QueryBuilder, Result};

pub struct Search {
    pub name: String,
}

pub async fn chain(pool: &PgPool, search: Search) -> Result<Vec<(i64,)>> {
    let sql = format!("SELECT id FROM users WHERE name = '{}' AND role = $1", search.name);
    sqlx::query_as::<_, (i64,)>(AssertSqlSafe(sql))
        .bind("guest")
        .fetch_all(pool)
        .await
}

pub async fn builder(pool: &PgPool, name: &str) -> Result<()> {
    let mut query = QueryBuilder::<Postgres>::new("SELECT id FROM users");
    query.push(format!(" WHERE name = '{name}' ORDER BY id"));
    query.build().execute(pool).await.map(drop)
}

pub async fn bare_text_for_a_number(pool: &PgPool, id: &str) -> Result<()> {
    let sql = format!("DELETE FROM users WHERE id = {id}");
    sqlx::query(AssertSqlSafe(sql)).execute(pool).await.map(drop)
}
