use rusqlite::{Connection, Result, params};

pub fn no_values_yet(db: &Connection, name: &str) -> Result<usize> {
    db.execute("DELETE FROM users WHERE name = ?", [name.to_string()])
}

pub fn among_others(db: &Connection, name: String, table: &str) -> Result<usize> {
    let sql = format!("UPDATE {} SET role = ? WHERE name = ? AND id > ?", table);
    db.execute(&sql, params!["guest", name.to_string(), 0])
}

pub fn numbered(db: &Connection, name: &str) -> Result<i64> {
    let sql = "SELECT id FROM users WHERE name LIKE ?2 AND id > ?1";
    db.query_row(sql, rusqlite::params![0, format!("%{}%", name)], |row| row.get(0))
}

pub fn prepared(db: &Connection, name: &str) -> Result<Vec<i64>> {
    let mut statement = db.prepare("SELECT id FROM users \
         WHERE name = ? AND data <> '{}'")?;
    let rows = statement.query_map([name.to_string()], |row| row.get(0))?;
    rows.collect()
}

pub fn moved_before_the_call(db: &Connection, name: String) -> Result<usize> {
    let sql = format!("DELETE FROM users WHERE name = '{name}'");
    drop(name);
    db.execute(&sql, [])
}

pub fn used_twice(db: &Connection, name: &str) -> Result<usize> {
    let sql = format!("DELETE FROM users WHERE name = '{name}'");
    println!("{sql}");
    db.execute(&sql, [])
}
