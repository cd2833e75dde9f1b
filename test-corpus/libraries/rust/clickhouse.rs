use axum::extract::{Path, State};
use clickhouse::sql::Identifier;
use clickhouse::{Client, error::Result};

use crate::Visit;

pub async fn visits(State(client): State<Client>, Path(page): Path<String>) -> Result<()> {
    client.query(&format!("SELECT day FROM visits WHERE page = '{page}'")).execute().await?; // expect: error
    client.query("SELECT day FROM visits WHERE page = ?").bind(&page).execute().await?; // expect: ok
    client.query("SELECT day FROM visits WHERE page = {page: String}").param("page", &page).execute().await?; // expect: ok
    client.query("TRUNCATE TABLE ?").bind(Identifier(&page)).execute().await?; // expect: ok
    client.insert_unescaped::<Visit>(&page).await?; // expect: error
    client.insert::<Visit>(&page).await?; // expect: ok
    Ok(())
}
