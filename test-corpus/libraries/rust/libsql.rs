use axum::extract::{Path, State};
use libsql::{Connection, params};

pub async fn find(State(conn): State<Connection>, Path(title): Path<String>) -> libsql::Result<()> {
    conn.query(&format!("SELECT id FROM books WHERE title = '{title}'"), ()).await?; // expect: error
    conn.execute_transactional_batch(&format!("DROP TABLE {title};")).await?; // expect: error
    conn.query("SELECT id FROM books WHERE title = ?1", params![title]).await?; // expect: ok
    Ok(())
}
