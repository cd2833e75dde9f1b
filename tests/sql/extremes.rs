//! Templates and patterns that would take for ever, or all the stack, if handled naively.

use sqlsieve::reconstruct::{Context, Reading, candidates, reading, shape, verdicts};
use sqlsieve::sql::Dialect::Sqlite;
use sqlsieve::template::Query;

use crate::notation::*;

/// Runs every stage, and gives the context of hole 0 and the number of its candidates.
fn run(query: Query) -> (Context, usize) {
    let exposure = verdicts(&query).swap_remove(0).unwrap();
    let count = candidates(&query, 0, &exposure).len();
    assert!(shape(&query, 0).len() <= 1 << 17);
    reading(&query.template);
    // Dropping a deep template recurses, which is its maker's concern.
    std::mem::forget(query);
    (exposure.context, count)
}

#[test]
fn thousands_of_optional_clauses() {
    let mut text = template("SELECT a FROM t WHERE b = '{}'");
    for _ in 0..5000 {
        text = choice([text.clone(), sequence([text, template(" AND c = {1}")])]);
    }
    assert_eq!(run(query(text, &[], &[Sqlite])), (Context::String, 2));
}

#[test]
fn optional_text_that_never_reaches_the_same_state() {
    let part = |index| {
        let openers = [&format!("$t{index}$"), "(", " IN (", "/*", " FROM f(", ""];
        choice(openers.map(template))
    };
    let text = sequence((0..300).map(part).chain([template("{}")]));
    run(query(text, &[doubled()], &[]));
}

#[test]
fn text_that_doubles() {
    for seed in ["a ", ""] {
        let doubled = (0..80).fold(template(seed), |text, _| sequence([text.clone(), text]));
        let text = sequence([template("SELECT '{}' "), doubled]);
        assert_eq!(run(query(text, &[], &[])), (Context::String, 0));
    }
}

#[test]
fn deep_brackets() {
    let text = template(&format!("SELECT {}'{{}}'", "(".repeat(20_000)));
    run(query(text, &[], &[Sqlite]));
    assert_eq!(reading(&template(&"(".repeat(200_000))), Reading::Other);
}

#[test]
fn pathological_steps() {
    let text = || template("SELECT a FROM t WHERE b = '{}'");
    let nested = format!("{}.{}", "(".repeat(100), "+)".repeat(100));
    for pattern in [r"(.*)*(?=x)\1y", "(.{1000}){1000}", "[", &nested] {
        run(query(text(), &[only(pattern)], &[Sqlite]));
    }
    run(query(text(), &vec![replace("x", "x'x"); 200], &[Sqlite]));
    run(query(
        text(),
        &vec![substitute("(?s).", "${0}${0}'"); 200],
        &[Sqlite],
    ));
    run(query(text(), &vec![replace("ab", "b"); 2000], &[Sqlite]));
    run(query(text(), &[slice(i64::MIN, i64::MAX)], &[Sqlite]));
}
