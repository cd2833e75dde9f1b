use mysql::prelude::Queryable;
use mysql::{Conn, Result};

pub fn no_rows(connection: &mut Conn, name: &str) -> Result<()> {
    connection.exec_drop("DELETE FROM users WHERE name = ?", (name.to_string(),))
}

pub fn prepared(connection: &mut Conn, name: &str) -> Result<Vec<i64>> {
    connection.exec("SELECT id FROM users WHERE name = ? AND id > ?", (name.to_string(), 0))
}

pub fn rows_as_text(connection: &mut Conn, name: &str) -> Result<Vec<String>> {
    connection.query(format!("SELECT id FROM users WHERE name = '{name}'"))
}
