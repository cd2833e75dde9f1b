use rusqlite::Connection;

pub fn clear(db: &Connection) {
    let shop = dotenvy::var("SHOP").unwrap();
    db.execute(&format!("DELETE FROM items WHERE shop = '{shop}'"), []); // expect: note
    db.execute("DELETE FROM items WHERE shop = ?1", [shop]); // expect: ok
}
