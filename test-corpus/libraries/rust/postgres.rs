use axum::extract::{Path, State};
use postgres_protocol::escape::{escape_identifier, escape_literal};
use tokio_postgres::{Client, Error};

pub async fn find(State(client): State<&Client>, Path(name): Path<String>) -> Result<(), Error> {
    client.query(&format!("SELECT id FROM users WHERE name = '{name}'"), &[]).await?; // expect: error
    client.query("SELECT id FROM users WHERE name = $1", &[&name]).await?; // expect: ok
    client.query_one(&format!("SELECT id FROM users WHERE name = {}", escape_literal(&name)), &[]).await?; // expect: ok
    client.batch_execute(&format!("DROP TABLE {name}")).await?; // expect: error
    client.batch_execute(&format!("DROP TABLE {}", escape_identifier(&name))).await?; // expect: ok

    let statement = client.prepare("DELETE FROM users WHERE name = $1").await?;
    client.execute(&statement, &[&name]).await?; // expect: ok
    Ok(())
}
