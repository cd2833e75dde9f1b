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

pub fn optional_parts(db: &Connection, name: Option<&str>, role: &str) -> Result<Vec<i64>> {
    let mut sql = String::from("SELECT id FROM users WHERE data <> '{}'");
    let mut sql_params: Vec<String> = Vec::new();
    if let Some(name) = name {
        sql.push_str(" AND name LIKE ?");
        sql_params.push(format!("%{}%", name));
    }
    sql += " AND role = ?";
    sql_params.push(role.to_string());
    sql.push_str(" ORDER BY id");
    let mut statement = db.prepare(&sql)?;
    statement.query_map(rusqlite::params_from_iter(sql_params), |row| row.get(0))?.collect()
}

pub fn starts_with_a_value(db: &Connection, name: &str, role: Option<String>) -> Result<usize> {
    let mut sql = String::from("DELETE FROM users WHERE name = ?");
    let mut sql_params = vec![name.to_string()];
    if let Some(role) = role {
        sql.push_str(" AND role = ?");
        sql_params.push(role.to_string());
    }
    db.execute(&sql, rusqlite::params_from_iter(sql_params))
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
