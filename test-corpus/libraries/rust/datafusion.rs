use axum::extract::Path;
use datafusion::error::Result;
use datafusion::prelude::{SessionContext, col, lit};

pub async fn trips(Path(city): Path<String>) -> Result<()> {
    let context = SessionContext::new();
    context.sql(&format!("SELECT fare FROM trips WHERE city = '{city}'")).await?; // expect: error
    let frame = context.table("trips").await?;
    frame.parse_sql_expr(&format!("city = '{city}'"))?; // expect: error
    frame.filter(col("city").eq(lit(city)))?; // expect: ok
    Ok(())
}
