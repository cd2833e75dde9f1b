//! Witnesses for templates that no generated program has, and the help beside them.

use sqlsieve::reconstruct::{candidates, help, twins, verdicts};
use sqlsieve::sql::Dialect::*;
use sqlsieve::sql::Placeholder;
use sqlsieve::template::{Extent, Query};

use crate::notation::*;

fn first_query(query: &Query) -> String {
    let exposure = verdicts(query).swap_remove(0).unwrap();
    let first = candidates(query, 0, &exposure).into_iter().next();
    first.map(|candidate| candidate.query).unwrap_or_default()
}

#[test]
#[rustfmt::skip]
fn dialects_that_follow_their_manuals() {
    let cases = [
        (SqlServer, "SELECT a FROM t WHERE b = N'{}'", "SELECT a FROM t WHERE b = N'x' OR '1'='1'"),
        (SqlServer, "INSERT INTO t VALUES ('{}')", "INSERT INTO t VALUES ('x' + (SELECT @@version) + '')"),
        (SqlServer, "SELECT [{}] FROM t", "SELECT [id], (SELECT @@version), [id] FROM t"),
        (SqlServer, "EXEC('SELECT a FROM t WHERE b = ''{}''')", "EXEC('SELECT a FROM t WHERE b = ''x'' OR ''1''=''1''')"),
        (Trino, "CALL stop(id => '{}')", "CALL stop(id => 'x' || (SELECT version()) || '')"),
        (Oracle, "SELECT {} FROM t", "SELECT (SELECT user FROM dual) FROM t"),
        (Oracle, "SELECT a FROM t WHERE b = q'[{}]'", "SELECT a FROM t WHERE b = q'[x]' OR 1=1 OR b = q'[x]'"),
    ];
    for (dialect, text, expected) in cases {
        assert_eq!(first_query(&query(template(text), &[], &[dialect])), expected);
    }
}

#[test]
#[rustfmt::skip]
fn a_fragment_stays_a_whole_expression() {
    let cases = [
        ("json_extract(d, '$.{}') = ?", "json_extract(d, '$.x') = NULL OR 1=1 OR json_extract(d, '$.x') = ?"),
        ("json_extract(d, '$.{}')", "json_extract(d, '$.x') || (SELECT sqlite_version()) || json_extract(d, '$.x')"),
        ("\"{}\" LIKE ?", "\"id\" LIKE NULL OR 1=1 OR \"id\" LIKE ?"),
        ("id + {}", "id + (SELECT length(sqlite_version()))"),
        ("{} DESC", "(SELECT sqlite_version()) DESC"),
        ("lower({})", "lower((SELECT sqlite_version()))"),
    ];
    for (text, expected) in cases {
        let mut query = query(template(text), &[], &[Sqlite]);
        query.extent = Extent::Fragment;
        assert_eq!(first_query(&query), expected);
    }
}

#[test]
fn twins_differ_only_in_the_value() {
    let query = query(template("SELECT a FROM t WHERE b = '{}'"), &[], &[Sqlite]);
    let exposure = verdicts(&query).swap_remove(0).unwrap();
    let candidate = &candidates(&query, 0, &exposure)[0];
    let twins = twins(&query, 0, &exposure, candidate).unwrap();
    assert_eq!(candidate.input, "x' OR '1'='1");
    assert_eq!(twins.honest.query, "SELECT a FROM t WHERE b = 'x'");
    assert_eq!(
        twins.escaped,
        "SELECT a FROM t WHERE b = 'x'' OR ''1''=''1'"
    );
}

#[test]
fn help_fits_the_context_and_the_driver() {
    let cases = [
        ("SELECT a = '{}'", Placeholder::Percent, "write %s in place"),
        ("SELECT a IN ({})", Placeholder::Question, "IN (?, ?)"),
        ("SELECT a IN ({})", Placeholder::Dollar, "= ANY($1)"),
        ("SELECT a FROM {}", Placeholder::Percent, "sql.Identifier"),
    ];
    for (text, placeholder, expected) in cases {
        let mut query = query(template(text), &[], &[Postgresql]);
        query.placeholder = Some(placeholder);
        query.library = Some("psycopg".to_owned());
        let help = help(&query, verdicts(&query)[0].as_ref().unwrap());
        assert!(help.contains(expected), "{help}");
    }
}
