//! Lexes any text, and judges it as a query.
//!
//! The first byte picks the dialect. The rest is a template and then steps, with byte 1 between
//! them. In the template `@` is the hole, and `|` starts an optional part.

#![no_main]

use std::sync::Arc;

use sqlsieve::reconstruct::{candidates, help, reading, shape, twins, verdicts};
use sqlsieve::sql::Dialect::{self, *};
use sqlsieve::sql::Lexer;
use sqlsieve::template::{Check, Encoding, Extent, Query, Step, Template, Transform};

#[rustfmt::skip]
const DIALECTS: [Dialect; 8] = [
    Sqlite, Postgresql, Mysql, SqlServer, Oracle, Duckdb, Bigquery, Spark,
];

libfuzzer_sys::fuzz_target!(|input: (u8, &str)| {
    let (choice, text) = input;
    let dialect = DIALECTS[usize::from(choice) % DIALECTS.len()];
    let lexed: String = Lexer::new(text, dialect).map(|token| token.text).collect();
    assert_eq!(lexed, text);

    let mut fields = text.split('\u{1}');
    let query = Query {
        template: template(fields.next().unwrap_or_default()),
        first_copies: Vec::new(),
        holes: vec![fields.filter_map(step).collect()],
        extent: [Extent::Statement, Extent::Fragment][usize::from(choice >> 7)],
        dialects: vec![dialect],
        placeholder: None,
        library: None,
    };
    reading(&query.template);
    shape(&query, 0);
    if let Some(exposure) = &verdicts(&query)[0] {
        help(&query, exposure);
        for candidate in candidates(&query, 0, exposure) {
            twins(&query, 0, exposure, &candidate);
        }
    }
});

fn template(text: &str) -> Arc<Template> {
    let literal = |text: &str| Arc::new(Template::Literal(text.into()));
    let parts = text.split('|').enumerate().map(|(index, part)| {
        let pieces = part
            .split('@')
            .flat_map(|piece| [Arc::new(Template::Hole(0)), literal(piece)]);
        let part = Arc::new(Template::Sequence(pieces.skip(1).collect()));
        match index {
            0 => part,
            _ => Arc::new(Template::Choice(vec![literal(""), part])),
        }
    });
    Arc::new(Template::Sequence(parts.collect()))
}

fn step(field: &str) -> Option<Step> {
    use Encoding::*;
    const ENCODINGS: [Encoding; 6] = [
        SqlLiteral,
        Backslashes,
        PythonRepr,
        ShellQuote,
        UrlDecode,
        Hex,
    ];
    let (kind, rest) = field.split_at_checked(1)?;
    let (from, to) = rest.split_once('\u{2}').unwrap_or((rest, ""));
    let (from, to) = (Arc::from(from), Arc::from(to));
    Some(Step::Transform(match kind {
        "m" => return Some(Step::Check(Check::Matches(from))),
        "l" => return Some(Step::Check(Check::Lacks(from))),
        "r" => Transform::Replace { from, to },
        "s" => Transform::ReplacePattern { pattern: from, to },
        "u" => Transform::Uppercase,
        "c" => Transform::Slice {
            start: from.parse().ok()?,
            end: to.parse().ok(),
        },
        _ => Transform::Encode(ENCODINGS[rest.len() % ENCODINGS.len()]),
    }))
}
