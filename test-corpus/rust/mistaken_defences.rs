use regex::Regex;
use rusqlite::Connection;

fn is_name(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric())
}

pub fn in_debug_builds(db: &Connection, table: &str) {
    debug_assert!(is_name(table));
    db.execute(&format!("DROP TABLE {table}"), []); // expect: warning
}

pub fn first_characters(db: &Connection, table: &str) {
    assert!(table.chars().take(8).all(|c| c.is_alphanumeric()));
    db.execute(&format!("DROP TABLE {table}"), []); // expect: warning
}

pub fn first_line(db: &Connection, table: &str) {
    assert!(table.lines().next().is_some_and(is_name));
    db.execute(&format!("DROP TABLE {table}"), []); // expect: warning
}

pub fn pattern_without_anchors(db: &Connection, table: &str) {
    assert!(Regex::new("[a-z]+").unwrap().is_match(table));
    db.execute(&format!("DROP TABLE {table}"), []); // expect: warning
}

pub fn first_match_removed(db: &Connection, table: &str) {
    let table = Regex::new(r"\W").unwrap().replace(table, "");
    db.execute(&format!("DROP TABLE {table}"), []); // expect: warning
}

pub fn all_matches_removed(db: &Connection, table: &str) {
    let table = Regex::new(r"\W").unwrap().replace_all(table, "");
    db.execute(&format!("DROP TABLE {table}"), []); // expect: safe
}
