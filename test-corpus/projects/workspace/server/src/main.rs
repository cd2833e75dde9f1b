use std::sync::Arc;

use axum::extract::{Path, State};
use shop_store::{Store as Shop, tables};

async fn user(State(shop): State<Arc<Shop>>, Path(name): Path<String>) {
    shop.remove_user(&name);
    shop.clear(tables::SESSIONS);
    shop.run(&format!("DELETE FROM carts WHERE owner = '{name}'")); // expect: error
}

fn main() {
    let _ = axum::Router::new().route("/users/{name}", axum::routing::delete(user));
}
