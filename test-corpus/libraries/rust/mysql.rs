use axum::extract::{Path, State};
use mysql::prelude::*;
use mysql::{Pool, Value};

pub async fn check_out(State(pool): State<Pool>, Path(name): Path<String>) -> mysql::Result<()> {
    let mut conn = pool.get_conn()?;
    conn.query_drop(format!("DELETE FROM guests WHERE name = '{name}'"))?; // expect: error
    conn.exec_drop("DELETE FROM guests WHERE name = ?", (&name,))?; // expect: ok
    conn.query::<u32, _>(format!("SELECT room FROM guests ORDER BY {name}"))?; // expect: error

    format!("DELETE FROM guests WHERE name = '{name}'").run(&mut conn)?; // expect: error
    "DELETE FROM guests WHERE name = ?".with((&name,)).run(&mut conn)?; // expect: ok

    let literal = Value::from(&name).as_sql(false);
    conn.query_drop(format!("DELETE FROM guests WHERE name = {literal}")) // expect: ok
}
