use actix_web::{HttpRequest, get, post, web};
use rusqlite::Connection;

#[get("/items/{name}/{row}")]
async fn item(db: web::Data<Connection>, path: web::Path<(String, u32)>, request: HttpRequest) {
    let (name, row) = path.into_inner();
    db.prepare(&format!("SELECT id FROM items WHERE name = '{name}'")); // expect: error
    db.prepare(&format!("SELECT id FROM items WHERE row_number = {row}")); // expect: ok
    db.prepare(&format!("SELECT id FROM items ORDER BY {}", request.query_string())); // expect: error
}

#[post("/notes")]
async fn note(db: web::Data<Connection>, user: web::ReqData<String>, body: String) {
    db.prepare(&format!("INSERT INTO notes VALUES ('{body}')")); // expect: error
    db.execute("INSERT INTO notes VALUES (?1)", [body]); // expect: ok
    db.prepare(&format!("INSERT INTO audit VALUES ('{}')", user.into_inner())); // expect: warning
}
