//! A check proves nothing unless its future is awaited.

use rusqlite::Connection;

async fn check(name: &str) {
    assert!(name.chars().all(|letter| letter.is_ascii_alphanumeric()));
}

pub async fn never_awaited(db: &Connection, name: &str) {
    check(name);
    db.execute(&format!("DELETE FROM t WHERE a = '{name}'"), []).unwrap(); // expect: warning
}

pub async fn awaited(db: &Connection, name: &str) {
    check(name)
        .await;
    db.execute(&format!("DELETE FROM t WHERE a = '{name}'"), []).unwrap(); // expect: safe
}
