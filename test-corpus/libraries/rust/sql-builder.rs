use axum::extract::Path;
use rusqlite::Connection;
use sql_builder::{SqlBuilder, dquote, esc, quote};

pub async fn find(Path(title): Path<String>) {
    let mut select = SqlBuilder::select_from("books");
    select.and_where_eq("title", &title); // expect: error
    select.and_where_eq("title", quote(&title)); // expect: ok
    select.and_where(format!("title LIKE '{title}%'")); // expect: error
    select.and_where(format!("title LIKE '{}%'", esc(&title))); // expect: ok
    select.order_asc(dquote(&title)); // expect: error
    Connection::open("library.db").unwrap().prepare(&select.sql().unwrap()).unwrap();
}
