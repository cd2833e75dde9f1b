use rusqlite::Connection;

pub fn save(db: &Connection, tags: &[String]) {
    // JSON leaves a single quote as it is.
    let json = serde_json::to_string(tags).unwrap();
    db.execute(&format!("INSERT INTO posts (tags) VALUES ('{json}')"), []); // expect: warning
    db.execute(&format!("INSERT INTO posts (tags) VALUES ('{}')", json.replace('\'', "''")), []); // expect: ok
}

pub fn find(db: &Connection, json: &str) {
    // Decoding can bring back a quote that was written as an escape.
    let tag: String = serde_json::from_str(&json.replace('\'', "''")).unwrap();
    db.prepare(&format!("SELECT id FROM posts WHERE tag = '{tag}'")); // expect: warning
}
