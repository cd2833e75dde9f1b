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

pub fn optional_parts(db: &Connection, name: Option<&str>, role: &str) -> Result<Vec<i64>> {
    let mut sql = String::from("SELECT id FROM users WHERE data <> '{}'");
    if let Some(name) = name {
        sql.push_str(&format!(" AND name LIKE '%{name}%'"));
    }
    sql += &format!(" AND role = '{}'", role);
    sql.push_str(" ORDER BY id");
    let mut statement = db.prepare(&sql)?;
    statement.query_map([], |row| row.get(0))?.collect()
}

pub fn starts_with_a_value(db: &Connection, name: &str, role: Option<String>) -> Result<usize> {
    let mut sql = format!("DELETE FROM users WHERE name = '{name}'");
    if let Some(role) = role {
        sql.push_str(&format!(" AND role = '{role}'"));
    }
    db.execute(&sql, [])
}

pub fn cut_short(db: &Connection, name: &str) -> Result<usize> {
    let mut sql = String::from("DELETE FROM users WHERE ");
    sql.push_str(&format!("name = '{name}' OR "));
    sql.truncate(sql.len() - 4);
    db.execute(&sql, [])
}

pub fn quotes_in_other_steps(db: &Connection, name: &str) -> Result<usize> {
    let mut sql = String::from("DELETE FROM users WHERE name = '");
    sql.push_str(&format!("%{name}"));
    sql.push_str("'");
    db.execute(&sql, [])
}
