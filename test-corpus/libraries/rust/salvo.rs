use rusqlite::Connection;
use salvo::{Request, handler};

#[handler]
async fn item(request: &mut Request) {
    let db = Connection::open("shop.db").unwrap();
    let name = request.query::<String>("name").unwrap();
    let row: u32 = request.param("row").unwrap();
    db.prepare(&format!("SELECT id FROM items WHERE name = '{name}'")); // expect: error
    db.prepare(&format!("SELECT id FROM items WHERE row_number = {row}")); // expect: ok
}
