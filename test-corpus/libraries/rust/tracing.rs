use rusqlite::Connection;

pub fn remove(db: &Connection, name: &str) {
    tracing::debug!(sql = format!("DELETE FROM items WHERE name = '{name}'"), "removing"); // expect: ok
    db.execute(&format!("DELETE FROM items WHERE name = '{name}'"), []); // expect: warning
}
