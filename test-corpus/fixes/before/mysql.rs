use mysql::prelude::Queryable;
use mysql::{Conn, Result};

pub fn no_rows(connection: &mut Conn, name: &str) -> Result<()> {
    connection.query_drop(format!("DELETE FROM users WHERE name = '{name}'"))
}

pub fn prepared(connection: &mut Conn, name: &str) -> Result<Vec<i64>> {
    connection.exec(format!("SELECT id FROM users WHERE name = '{name}' AND id > ?"), (0,))
}

pub fn rows_as_text(connection: &mut Conn, name: &str) -> Result<Vec<String>> {
    connection.query(format!("SELECT id FROM users WHERE name = '{name}'"))
}
