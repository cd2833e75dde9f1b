use pg_escape::{quote_identifier, quote_literal};
use postgres::{Client, Error};

pub fn add_role(client: &mut Client, name: &str, password: &str) -> Result<(), Error> {
    client.batch_execute(&format!("CREATE ROLE \"{name}\""))?; // expect: warning
    let (name, password) = (quote_identifier(name), quote_literal(password));
    client.batch_execute(&format!("CREATE ROLE {name} PASSWORD {password}")) // expect: ok
}
