use rusqlite::Connection;
use uuid::Uuid;

pub fn find(db: &Connection, id: Uuid, text: &str) {
    db.prepare(&format!("SELECT name FROM users WHERE id = '{id}'")); // expect: ok
    db.prepare(&format!("SELECT name FROM users WHERE id = '{text}'")); // expect: warning
    db.prepare(&format!("SELECT name FROM users WHERE id = '{}'", Uuid::parse_str(text).unwrap())); // expect: ok
}
