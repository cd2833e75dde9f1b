use poem::web::{Data, Path};
use poem::{Request, handler};
use rusqlite::Connection;

#[handler]
fn item(db: Data<&Connection>, Path((name, row)): Path<(String, u32)>, request: &Request, body: String) {
    db.prepare(&format!("SELECT id FROM items WHERE name = '{name}'")); // expect: error
    db.prepare(&format!("SELECT id FROM items WHERE row_number = {row}")); // expect: ok
    db.prepare(&format!("INSERT INTO visits VALUES ('{}')", request.header("referer").unwrap())); // expect: error
    db.prepare(&format!("INSERT INTO notes VALUES ('{body}')")); // expect: error
}
