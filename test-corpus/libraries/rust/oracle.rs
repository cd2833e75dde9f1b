use axum::extract::{Path, State};
use oracle::Connection;

pub async fn find(State(conn): State<&Connection>, Path(name): Path<String>) -> oracle::Result<()> {
    conn.query_row_as::<i32>(&format!("SELECT grade FROM staff WHERE name = '{name}'"), &[])?; // expect: error
    conn.query_row_as::<i32>("SELECT grade FROM staff WHERE name = :1", &[&name])?; // expect: ok
    conn.statement(&format!("SELECT * FROM staff ORDER BY {name}")).build()?; // expect: error
    conn.execute_named("DELETE FROM staff WHERE name = :name", &[("name", &name)])?; // expect: ok
    Ok(())
}
