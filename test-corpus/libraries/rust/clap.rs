use clap::ArgMatches;
use rusqlite::Connection;

pub fn count(db: &Connection, matches: &ArgMatches) {
    let table = matches.get_one::<String>("table").unwrap();
    db.prepare(&format!("SELECT count(*) FROM {table}")); // expect: note
    db.execute("INSERT INTO counted VALUES (?1)", [table]); // expect: ok
}
