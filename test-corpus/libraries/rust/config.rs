use config::Config;
use rusqlite::Connection;

pub fn clear(db: &Connection, settings: &Config) {
    let shop = settings.get_string("shop").unwrap();
    db.execute(&format!("DELETE FROM items WHERE shop = '{shop}'"), []); // expect: note
    db.execute("DELETE FROM items WHERE shop = ?1", [shop]); // expect: ok
}
