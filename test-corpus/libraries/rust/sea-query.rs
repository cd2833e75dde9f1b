use axum::extract::{Path, State};
use postgres::Client;
use sea_query::{Expr, ExprTrait, PostgresQueryBuilder, Query};

pub async fn find(State(client): State<&mut Client>, Path(name): Path<String>) {
    let mut select = Query::select();
    select.column("id").from("cake");
    select.and_where(Expr::cust(format!("name = '{name}'"))); // expect: error
    select.and_where(Expr::cust_with_values("name = $1", [name.clone()])); // expect: ok

    let sql = Query::select().column("id").from("cake").and_where(Expr::col("name").eq(name)).to_string(PostgresQueryBuilder);
    client.query(&sql, &[]).unwrap(); // expect: ok
}
