//! Text that reaches a query beside a date, through a fixed template, or by a rarer change.

use std::fmt::Write;

use axum::extract::Path;
use chrono::Utc;
use rusqlite::Connection;

fn fill(db: &Connection, template: &'static str, name: &str) {
    db.execute(&template.replace("{}", name), []); // expect: error
}

pub async fn find(Path(name): Path<String>, db: Connection) {
    fill(&db, "SELECT id FROM users WHERE name = '{}'", &name);

    let since = Some(name.clone()).unwrap_or(Utc::now().to_rfc3339());
    db.execute(&format!("SELECT id FROM log WHERE day > '{since}'"), []); // expect: error

    let mut written = String::new();
    written.write_fmt(format_args!("{name}"));
    db.execute(&format!("SELECT id FROM users WHERE name = '{written}'"), []); // expect: error

    let mut columns = vec!["id".to_owned()];
    columns.splice(0..0, [name.clone()]);
    db.execute(&format!("SELECT {} FROM users", columns.join(",")), []); // expect: error
}
