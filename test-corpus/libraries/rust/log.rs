use log::info;
use rusqlite::Connection;

pub fn remove(db: &Connection, name: &str) {
    info!("{}", format!("DELETE FROM items WHERE name = '{name}'")); // expect: ok
    db.execute(&format!("DELETE FROM items WHERE name = '{name}'"), []); // expect: warning
}
