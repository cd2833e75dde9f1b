use rusqlite::Connection;

pub fn find(db: &Connection, path: &str) {
    db.prepare(&format!("SELECT id FROM pages WHERE path = '{}'", urlencoding::encode(path))); // expect: ok
    let doubled = path.replace('\'', "''");
    db.prepare(&format!("SELECT id FROM pages WHERE path = '{}'", urlencoding::decode(&doubled).unwrap())); // expect: warning
}
