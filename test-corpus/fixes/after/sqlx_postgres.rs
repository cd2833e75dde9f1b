use sqlx::{AssertSqlSafe, PgPool, Postgres, QueryBuilder, Result};

pub struct Search {
    pub name: String,
}

pub async fn chain(pool: &PgPool, search: Search) -> Result<Vec<(i64,)>> {
    let sql = "SELECT id FROM users WHERE name = $2 AND role = $1";
    sqlx::query_as::<_, (i64,)>(sql)
        .bind("guest")
        .bind(search.name.to_string())
        .fetch_all(pool)
        .await
}

pub async fn builder(pool: &PgPool, name: &str) -> Result<()> {
    let mut query = QueryBuilder::<Postgres>::new("SELECT id FROM users");
    query.push(" WHERE name = ").push_bind(name.to_string()).push(" ORDER BY id");
    query.build().execute(pool).await.map(drop)
}

pub async fn bare_text_for_a_number(pool: &PgPool, id: &str) -> Result<()> {
    let sql = format!("DELETE FROM users WHERE id = {id}");
    sqlx::query(AssertSqlSafe(sql)).execute(pool).await.map(drop)
}
