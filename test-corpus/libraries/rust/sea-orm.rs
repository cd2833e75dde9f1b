use axum::extract::{Path, State};
use sea_orm::{ConnectionTrait, DatabaseConnection, DbBackend, DbErr, Statement, raw_sql};

pub async fn remove(State(db): State<DatabaseConnection>, Path(name): Path<String>) -> Result<(), DbErr> {
    let sql = format!("DELETE FROM cake WHERE name = '{name}'"); // expect: error
    db.execute_raw(Statement::from_string(DbBackend::Postgres, sql)).await?;

    let sql = "DELETE FROM cake WHERE name = $1";
    db.execute_raw(Statement::from_sql_and_values(DbBackend::Postgres, sql, [name.clone().into()])).await?; // expect: ok

    // The macro looks like `format!`, and binds.
    db.execute_raw(raw_sql!(Postgres, "DELETE FROM cake WHERE name = {name}")).await?; // expect: ok
    db.execute_unprepared(&format!("DROP TABLE {name}")).await?; // expect: error
    Ok(())
}
