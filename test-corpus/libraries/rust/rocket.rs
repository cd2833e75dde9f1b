use rocket::serde::json::Json;
use rocket::{State, get, post};
use rusqlite::Connection;

use crate::auth::User;

#[get("/items/<name>?<limit>")]
fn item(db: &State<Connection>, name: &str, limit: u32, user: User) {
    db.prepare(&format!("SELECT id FROM items WHERE name = '{name}'")); // expect: error
    db.prepare(&format!("SELECT id FROM items LIMIT {limit}")); // expect: ok
    db.prepare(&format!("SELECT id FROM items WHERE owner = '{}'", user.name)); // expect: warning
}

#[post("/notes", data = "<body>")]
fn note(db: &State<Connection>, body: Json<String>) {
    db.prepare(&format!("INSERT INTO notes VALUES ('{}')", body.into_inner())); // expect: error
}
