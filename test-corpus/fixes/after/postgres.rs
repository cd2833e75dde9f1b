use postgres::{Client, Error, Row};

pub fn new_values(client: &mut Client, name: &str) -> Result<Vec<Row>, Error> {
    client.query("SELECT id FROM users WHERE name = $1", &[&name.to_string()])
}

pub fn more_values(client: &mut Client, name: &str, id: i32) -> Result<u64, Error> {
    let sql = "UPDATE users SET name = $2 WHERE id = $1";
    client.execute(sql, &[&id, &name.to_string()])
}
