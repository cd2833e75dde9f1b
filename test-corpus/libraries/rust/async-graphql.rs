use async_graphql::{Context, Object};
use rusqlite::Connection;

pub struct Query;

#[Object]
impl Query {
    async fn stocked(&self, context: &Context<'_>, name: String, limit: u32) -> bool {
        let db = Connection::open("shop.db").unwrap();
        db.prepare(&format!("SELECT id FROM items WHERE name = '{name}'")); // expect: error
        db.prepare(&format!("SELECT id FROM items LIMIT {limit}")); // expect: ok
        db.prepare(&format!("SELECT id FROM items WHERE owner = '{}'", context.data_unchecked::<String>())); // expect: warning
        true
    }
}
