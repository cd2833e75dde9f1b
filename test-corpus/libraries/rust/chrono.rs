use chrono::{DateTime, NaiveDate, Utc};
use rusqlite::Connection;

pub fn since(db: &Connection, start: DateTime<Utc>, text: &str) {
    db.prepare(&format!("SELECT id FROM events WHERE at BETWEEN '{start}' AND '{}'", Utc::now())); // expect: ok
    let day = NaiveDate::parse_from_str(text, "%F").unwrap();
    db.prepare(&format!("SELECT id FROM events WHERE at > '{day}'")); // expect: ok
    db.prepare(&format!("SELECT id FROM events WHERE at > '{text}'")); // expect: warning
}
