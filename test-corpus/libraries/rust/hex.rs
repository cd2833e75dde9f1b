use hex::ToHex;
use rusqlite::Connection;

pub fn find(db: &Connection, key: &str) {
    db.prepare(&format!("SELECT id FROM blobs WHERE key = X'{}'", hex::encode(key))); // expect: ok
    db.prepare(&format!("SELECT id FROM blobs WHERE key = X'{}'", key.encode_hex::<String>())); // expect: ok
    let name = String::from_utf8(hex::decode(key).unwrap()).unwrap();
    db.prepare(&format!("SELECT id FROM blobs WHERE name = '{name}'")); // expect: warning
}
