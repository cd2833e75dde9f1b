use percent_encoding::percent_decode_str;
use rusqlite::Connection;

pub fn find(db: &Connection, path: &str) {
    let escaped_last = percent_decode_str(path).decode_utf8_lossy().replace('\'', "''");
    db.prepare(&format!("SELECT id FROM pages WHERE path = '{escaped_last}'")); // expect: ok

    let doubled = path.replace('\'', "''");
    let decoded_last = percent_decode_str(&doubled).decode_utf8_lossy();
    db.prepare(&format!("SELECT id FROM pages WHERE path = '{decoded_last}'")); // expect: warning
}
