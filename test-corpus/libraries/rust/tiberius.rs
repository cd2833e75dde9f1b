use axum::extract::{Path, State};
use tiberius::{Client, Query};

use crate::Stream;

pub async fn find(State(client): State<&mut Client<Stream>>, Path(number): Path<String>) -> tiberius::Result<()> {
    client.query(format!("SELECT total FROM invoices WHERE number = '{number}'"), &[]).await?; // expect: error
    client.query("SELECT total FROM invoices WHERE number = @P1", &[&number]).await?; // expect: ok
    client.bulk_insert(&number).await?; // expect: error
    Query::new(format!("SELECT total FROM [{number}]")).query(client).await?; // expect: error

    let mut query = Query::new("DELETE FROM invoices WHERE number = @P1");
    query.bind(number); // expect: ok
    query.execute(client).await?;
    Ok(())
}
