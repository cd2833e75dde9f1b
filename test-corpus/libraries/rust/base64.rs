use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rusqlite::Connection;

pub fn find(db: &Connection, token: &str) {
    db.prepare(&format!("SELECT id FROM sessions WHERE token = '{}'", STANDARD.encode(token))); // expect: ok
    let user = String::from_utf8(STANDARD.decode(token).unwrap()).unwrap();
    db.prepare(&format!("SELECT id FROM sessions WHERE user = '{user}'")); // expect: warning
}
