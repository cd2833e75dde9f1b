use sqlx::{AssertSqlSafe, MySqlPool, Result};

pub async fn in_order(pool: &MySqlPool, id: &str, table: &str) -> Result<()> {
    let sql = format!("DELETE FROM {table} WHERE id = ? AND role = ?");
    sqlx::query(AssertSqlSafe(sql)).bind(id.to_string()).bind("guest").execute(pool).await.map(drop)
}
