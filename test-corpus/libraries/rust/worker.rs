use worker::{D1Database, Request, Result, RouteContext, query};

pub async fn find(mut request: Request, context: RouteContext<()>) -> Result<()> {
    let db: D1Database = context.env.d1("SHOP")?;
    let name = request.text().await?;
    db.prepare(format!("SELECT id FROM items WHERE name = '{name}'")).all().await?; // expect: error
    db.prepare("SELECT id FROM items WHERE name = ?1").bind(&[name.as_str().into()])?.all().await?; // expect: ok

    let shelf = context.param("shelf").unwrap();
    query!(&db, &format!("SELECT id FROM items WHERE shelf = '{shelf}'")).all().await?; // expect: error
    query!(&db, "SELECT id FROM items WHERE shelf = ?1", shelf)?.all().await?; // expect: ok
    Ok(())
}
