//! The shop's order service.

use axum::extract::{Path, Query, State};
use axum::routing::get;
use axum::{Json, Router};
use serde::Deserialize;
use sqlx::PgPool;

#[derive(Deserialize)]
struct Listing {
    sort: String,
}

async fn list_orders(State(pool): State<PgPool>, Query(listing): Query<Listing>) -> Json<Vec<i64>> {
    let sql = format!("SELECT id FROM orders ORDER BY {}", listing.sort);
    let ids = sqlx::query_scalar(&sql).fetch_all(&pool).await;
    Json(ids.unwrap_or_default())
}

async fn order_total(State(pool): State<PgPool>, Path(id): Path<i64>) -> Json<Option<i64>> {
    // Safe: axum rejects anything but a number.
    let sql = format!("SELECT cents FROM orders WHERE id = {id}");
    Json(sqlx::query_scalar(&sql).fetch_one(&pool).await.ok())
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let app = Router::new()
        .route("/orders", get(list_orders))
        .route("/orders/{id}", get(order_total))
        .with_state(PgPool::connect("postgres://localhost/shop").await?);
    axum::serve(tokio::net::TcpListener::bind("127.0.0.1:3000").await?, app).await?;
    Ok(())
}
