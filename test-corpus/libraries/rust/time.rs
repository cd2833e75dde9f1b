use rusqlite::Connection;
use time::{Date, OffsetDateTime};

pub fn since(db: &Connection, start: Date, text: &str) {
    db.prepare(&format!("SELECT id FROM events WHERE at BETWEEN '{start}' AND '{}'", OffsetDateTime::now_utc())); // expect: ok
    db.prepare(&format!("SELECT id FROM events WHERE at > '{text}'")); // expect: warning
}
