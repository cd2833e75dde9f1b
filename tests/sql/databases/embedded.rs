//! Runs every candidate in an embedded SQLite, with no Python and no server.

use rusqlite::types::Value;
use rusqlite::{Connection, params_from_iter};
use sqlsieve::reconstruct::{Candidate, candidates, twins, verdicts};
use sqlsieve::sql::Dialect::Sqlite;

use super::Tally;
use super::cases::{SCHEMA, defences, statements};
use crate::notation::{query, template};

type Rows = Vec<Vec<Value>>;

#[test]
fn sqlite_confirms_the_witnesses() {
    let db = Connection::open_in_memory().unwrap();
    db.execute_batch(SCHEMA).unwrap();
    let mut tally = Tally::default();
    for statement in statements(Sqlite) {
        let bound = statement.text.matches('?').count();
        for defence in defences(Sqlite)
            .iter()
            .filter(|defence| defence.suits(&statement))
        {
            let query = query(template(&statement.text), &defence.steps, &[Sqlite]);
            let Some(exposure) = verdicts(&query).swap_remove(0).filter(|found| !found.mild) else {
                continue;
            };
            let case = format!("{} ¦ {}", statement.text, defence.python);
            let blank = Candidate {
                input: String::new(),
                query: String::new(),
            };
            let twins = twins(&query, 0, &exposure, &blank);
            // A program that fails for honest input, as a prefix before a number does, is left out.
            let Some(Ok(honest)) = twins.map(|twins| effect(&db, &twins.honest.query, bound))
            else {
                continue;
            };
            let candidates = candidates(&query, 0, &exposure);
            if candidates.is_empty() {
                tally.without_witness.push(case);
                continue;
            }
            let refutation = candidates.iter().find_map(|candidate| {
                let fault = match effect(&db, &candidate.query, bound) {
                    Ok(effect) if effect == honest => "same effect".to_owned(),
                    Ok(_) => return None,
                    Err(error) => error.to_string(),
                };
                Some(format!("{case} ¦ {} ¦ {fault}", candidate.query))
            });
            match refutation {
                Some(refutation) => tally.refuted.push(refutation),
                None => tally.confirmed += 1,
            }
        }
    }
    tally.check("embedded SQLite");
}

/// A statement's rows, and then the database's contents.
fn effect(db: &Connection, text: &str, bound: usize) -> rusqlite::Result<Vec<Rows>> {
    let _rolled_back = db.unchecked_transaction()?;
    let mut effect = vec![rows(db, text, bound)?];
    for table in ["users", "orders", "sqlite_master"] {
        effect.push(rows(db, &format!("SELECT * FROM {table}"), 0)?);
    }
    Ok(effect)
}

fn rows(db: &Connection, text: &str, bound: usize) -> rusqlite::Result<Rows> {
    let mut statement = db.prepare(text)?;
    let columns = 0..statement.column_count();
    let values = params_from_iter(vec!["guest"; bound]);
    statement
        .query_map(values, |row| {
            columns.clone().map(|at| row.get(at)).collect()
        })?
        .collect()
}
