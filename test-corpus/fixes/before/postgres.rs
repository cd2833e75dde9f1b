use postgres::{Client, Error, Row};

pub fn new_values(client: &mut Client, name: &str) -> Result<Vec<Row>, Error> {
    client.query(&format!("SELECT id FROM users WHERE name = '{name}'"), &[])
}

pub fn more_values(client: &mut Client, name: &str, id: i32) -> Result<u64, Error> {
    let sql = format!("UPDATE users SET name = '{}' WHERE id = $1", name);
    client.execute(&sql, &[&id])
}
