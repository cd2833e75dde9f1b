use std::convert::Infallible;

use rusqlite::Connection;
use warp::Filter;

async fn item(name: String, row: u32) -> Result<&'static str, Infallible> {
    let db = Connection::open("shop.db").unwrap();
    db.prepare(&format!("SELECT id FROM items WHERE name = '{name}'")); // expect: error
    db.prepare(&format!("SELECT id FROM items WHERE row_number = {row}")); // expect: ok
    Ok("")
}

pub fn routes() -> impl Filter {
    warp::path!("items" / String / u32).and_then(item)
}
