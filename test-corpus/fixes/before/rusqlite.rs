use rusqlite::{Connection, Result, params};

pub fn no_values_yet(db: &Connection, name: &str) -> Result<usize> {
    db.execute(&format!("DELETE FROM users WHERE name = '{name}'"), [])
}

pub fn among_others(db: &Connection, name: String, table: &str) -> Result<usize> {
    let sql = format!("UPDATE {} SET role = ? WHERE name = '{}' AND id > ?", table, name);
    db.execute(&sql, params!["guest", 0])
}

pub fn numbered(db: &Connection, name: &str) -> Result<i64> {
    let sql = format!("SELECT id FROM users WHERE name LIKE '%{name}%' AND id > ?1");
    db.query_row(sql.as_str(), [0], |row| row.get(0))
}

pub fn prepared(db: &Connection, name: &str) -> Result<Vec<i64>> {
    let mut statement = db.prepare(&format!(
        "SELECT id FROM users \
         WHERE name = '{}' AND data <> '{{}}'",
        name
    ))?;
    let rows = statement.query_map([], |row| row.get(0))?;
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
