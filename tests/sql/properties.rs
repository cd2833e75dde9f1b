//! Seeded random queries: nothing panics, and proofs agree with what single inputs do.

use fastrand::Rng;
use sqlsieve::reconstruct::{candidates, reading, twins, verdicts};
use sqlsieve::sql::Dialect::{self, *};
use sqlsieve::sql::{Kind, Lexer};
use sqlsieve::template::{Step, Transform};

use crate::notation::*;

#[rustfmt::skip]
const DIALECTS: [Dialect; 12] = [
    Sqlite, Postgresql, Mysql, SqlServer, Oracle, Duckdb, Clickhouse, Snowflake, Bigquery, Spark,
    Trino, Ansi,
];
#[rustfmt::skip]
const PIECES: [&str; 52] = [
    "SELECT ", " FROM ", " WHERE ", " AND ", " ORDER BY ", " LIMIT ", " IN ", "INSERT INTO ",
    " VALUES ", "UPDATE ", " SET ", "CREATE TABLE ", "DO ", "EXEC", " AS ", " BETWEEN ", "CASE ",
    " NOT ", " JOIN ", " ON ", "a", "é", "E", "q", "1", " ", "\n", "'", "'", "\"", "`", "[", "]",
    "(", ")", ",", ".", ";", " = ", "\\", "$$", "$", "--", "/*", "*/", "#", "?", "%s", "::",
    "{}", "'{}'", "{1}",
];
const SIGNS: [&str; 10] = ["'", "\"", "`", "\\", "*", "/", "\n", "a", " ", "é"];

/// How many cases each test tries. `SQLSIEVE_CASES` raises it for a long run.
fn cases() -> u64 {
    std::env::var("SQLSIEVE_CASES").map_or(3000, |count| count.parse().unwrap())
}

fn text(rng: &mut Rng, pieces: &[&str], most: usize) -> String {
    let length = rng.usize(..=most);
    (0..length).map(|_| *rng.choice(pieces).unwrap()).collect()
}

fn replacements(rng: &mut Rng) -> Vec<Step> {
    let step = |rng: &mut Rng| {
        let sign = rng.choice(SIGNS).unwrap();
        match rng.u8(..7) {
            5 => replace("\0", ""),
            0 => doubled(),
            1 => replace("\\", "\\\\"),
            2 => replace(sign, &sign.repeat(rng.usize(..3))),
            3 => replace(sign, &format!("\\{sign}")),
            4 => strip(),
            _ => replace(&text(rng, &SIGNS, 2), &text(rng, &SIGNS, 2)),
        }
    };
    (0..rng.usize(..4)).map(|_| step(rng)).collect()
}

#[test]
fn any_text_is_lexed_whole_and_any_query_is_handled() {
    for seed in 0..cases() {
        let rng = &mut Rng::with_seed(seed);
        let dialect = rng.choice(DIALECTS).unwrap();
        let text = text(rng, &PIECES, 14);
        let lexed: String = Lexer::new(&text, dialect).map(|token| token.text).collect();
        assert_eq!(lexed, text);

        let query = query(template(&text), &replacements(rng), &[dialect]);
        reading(&query.template);
        if let Some(exposure) = &verdicts(&query)[0] {
            for candidate in candidates(&query, 0, exposure) {
                let twins = twins(&query, 0, exposure, &candidate).unwrap();
                assert_ne!(twins.honest.query, candidate.query, "seed {seed}");
            }
        }
    }
}

#[test]
fn no_input_gets_out_of_a_hole_that_is_proven_safe() {
    const PLACES: [&str; 6] = ["'{}'", "E'{}'", "\"{}\"", "`{}`", "/* {} */", "-- {}\n"];
    let mut proven = 0;
    for seed in 0..cases() {
        let rng = &mut Rng::with_seed(seed);
        let dialect = rng.choice(DIALECTS).unwrap();
        let statement = format!("SELECT {} FROM t", rng.choice(PLACES).unwrap());
        let steps = replacements(rng);
        if verdicts(&query(template(&statement), &steps, &[dialect]))[0].is_some() {
            continue;
        }
        proven += 1;
        let kinds = |value: &str| -> Vec<Kind> {
            let text = statement.replace("{}", value);
            Lexer::new(&text, dialect).map(|token| token.kind).collect()
        };
        for _ in 0..50 {
            let value = steps
                .iter()
                .fold(text(rng, &SIGNS, 6), |value, step| match step {
                    Step::Transform(Transform::Replace { from, to }) => value.replace(&**from, to),
                    _ => value.trim().to_owned(),
                });
            assert_eq!(kinds(&value), kinds("x"), "seed {seed}: {value:?}");
        }
    }
    assert!(proven > cases() / 50);
}
