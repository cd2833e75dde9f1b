use axum::extract::Path;
use diesel::connection::SimpleConnection;
use diesel::dsl::sql;
use diesel::pg::Pg;
use diesel::prelude::*;
use diesel::query_builder::{AstPass, QueryFragment};
use diesel::sql_types::{Bool, Text};

use crate::schema::users;

pub async fn find(Path(name): Path<String>) -> QueryResult<()> {
    let conn = &mut PgConnection::establish("postgres:///shop").unwrap();
    diesel::sql_query(format!("DELETE FROM users WHERE name = '{name}'")).execute(conn)?; // expect: error
    diesel::sql_query("DELETE FROM users WHERE name = $1").bind::<Text, _>(&name).execute(conn)?; // expect: ok
    diesel::sql_query("SELECT id FROM users").sql(format!(" ORDER BY {name}")).execute(conn)?; // expect: error
    users::table.filter(sql::<Bool>(&format!("name = '{name}'"))).execute(conn)?; // expect: error
    users::table.filter(users::name.eq(&name)).execute(conn)?; // expect: ok
    conn.batch_execute(&format!("DROP TABLE {name}")) // expect: error
}

pub struct Collated {
    pub collation: String,
    pub column: String,
}

impl QueryFragment<Pg> for Collated {
    fn walk_ast<'b>(&'b self, mut out: AstPass<'_, 'b, Pg>) -> QueryResult<()> {
        out.push_sql(" ORDER BY ");
        out.push_identifier(&self.column)?; // expect: ok
        out.push_sql(" COLLATE \"");
        out.push_sql(&self.collation); // expect: warning
        out.push_sql("\"");
        Ok(())
    }
}
