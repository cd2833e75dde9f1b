use rusqlite::Connection;
use rust_decimal::Decimal;

pub fn dearer(db: &Connection, price: Decimal, text: &str) {
    db.prepare(&format!("SELECT id FROM items WHERE price > {price}")); // expect: ok
    db.prepare(&format!("SELECT id FROM items WHERE price > {}", Decimal::from_str_exact(text).unwrap())); // expect: ok
    db.prepare(&format!("SELECT id FROM items WHERE price > {text}")); // expect: warning
}
