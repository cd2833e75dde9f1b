use axum::extract::Path;
use duckdb::{Connection, params};

pub async fn trips(Path(city): Path<String>) -> duckdb::Result<()> {
    let conn = Connection::open("trips.db")?;
    conn.prepare(&format!("SELECT * FROM read_csv('{city}.csv')"))?; // expect: error
    conn.execute("DELETE FROM trips WHERE city = ?", params![city])?; // expect: ok
    conn.execute_batch(&format!("DROP TABLE {city}")) // expect: error
}
