use axum::extract::Path;
use sea_query::{EscapeBuilder, Expr, MysqlQueryBuilder};

pub async fn find(Path(name): Path<String>) {
    let escaped = MysqlQueryBuilder.escape_string(&name);
    Expr::cust(format!("name = '{escaped}'")); // expect: ok
    Expr::cust(format!("id = {escaped}")); // expect: error
}
