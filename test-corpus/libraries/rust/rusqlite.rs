use axum::extract::Path;
use rusqlite::{Batch, Connection, params};

pub async fn find(Path(title): Path<String>) -> rusqlite::Result<()> {
    let conn = Connection::open("library.db")?;
    conn.execute(&format!("DELETE FROM books WHERE title = '{title}'"), [])?; // expect: error
    conn.execute("DELETE FROM books WHERE title = ?1", params![title])?; // expect: ok
    conn.execute_batch(&format!("DROP TABLE {title}; VACUUM;"))?; // expect: error
    conn.prepare(&format!("SELECT id FROM books ORDER BY {title}"))?; // expect: error
    Batch::new(&conn, &format!("SELECT 1; SELECT id FROM {title};")); // expect: error

    // The methods of a statement have the same names, and take values.
    let mut statement = conn.prepare("SELECT id FROM books WHERE title = ?1")?;
    statement.query_row([&title], |row| row.get::<_, i64>(0))?; // expect: ok
    statement.execute((&title,))?; // expect: ok
    Ok(())
}
