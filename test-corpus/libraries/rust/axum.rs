use axum::extract::{Path, Query, Request, State};
use axum::http::HeaderMap;
use axum::routing::post;
use axum::{Extension, Json, Router};
use rusqlite::Connection;

#[derive(serde::Deserialize)]
pub struct Search {
    text: String,
    limit: u32,
}

pub async fn search(State(db): State<&Connection>, Path(shelf): Path<u32>, Query(search): Query<Search>) {
    db.prepare(&format!("SELECT id FROM items WHERE name = '{}'", search.text)); // expect: error
    db.prepare(&format!("SELECT id FROM items WHERE shelf = {shelf} LIMIT {}", search.limit)); // expect: ok
}

pub async fn add(State(db): State<&Connection>, Extension(user): Extension<String>, headers: HeaderMap, Json(name): Json<String>) {
    db.prepare(&format!("INSERT INTO items VALUES ('{name}')")); // expect: error
    db.prepare(&format!("INSERT INTO visits VALUES ('{}')", headers["referer"].to_str().unwrap())); // expect: error
    db.prepare(&format!("INSERT INTO audit VALUES ('{user}')")); // expect: warning
}

pub async fn page(State(db): State<&Connection>, request: Request) {
    db.prepare(&format!("SELECT body FROM pages WHERE path = '{}'", request.uri().path())); // expect: error
}

async fn note(State(db): State<&Connection>, body: String) {
    db.prepare(&format!("INSERT INTO notes VALUES ('{body}')")); // expect: error
}

pub fn routes() -> Router<&'static Connection> {
    Router::new().route("/notes", post(note))
}
