//! Gives the training program the attacks that a scan would build, with their harmless twins.
//!
//! Each line of input is a JSON array: the text before a hole, the text after it, and whether they
//! make a fragment. Each line of output is a JSON object for one attack on one of those holes.

use std::error::Error;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use sqlsieve::reconstruct::{candidates, twins, verdicts};
use sqlsieve::sql::Dialect;
use sqlsieve::template::{Check, Encoding, Extent, Query, Step, Template, Transform};

const DIALECTS: [Dialect; 7] = [
    Dialect::Sqlite,
    Dialect::Postgresql,
    Dialect::Mysql,
    Dialect::SqlServer,
    Dialect::Oracle,
    Dialect::Postgresql,
    Dialect::Mysql,
];

fn main() -> Result<(), Box<dyn Error>> {
    let mut output = BufWriter::new(io::stdout().lock());
    for (number, line) in io::stdin().lines().enumerate() {
        let (before, after, is_fragment): (String, String, bool) = serde_json::from_str(&line?)?;
        let parts = [
            Template::Literal(before.into()),
            Template::Hole(0),
            Template::Literal(after.into()),
        ];
        let query = Query {
            template: Arc::new(Template::Sequence(parts.map(Arc::new).into())),
            first_copies: Vec::new(),
            holes: vec![Vec::from_iter(weak_defence(number))],
            extent: match is_fragment {
                true => Extent::Fragment,
                false => Extent::Statement,
            },
            dialects: vec![DIALECTS[number % DIALECTS.len()]],
            placeholder: None,
            library: None,
        };
        let Some(exposure) = &verdicts(&query)[0] else {
            continue;
        };
        for candidate in candidates(&query, 0, exposure) {
            if let Some(twins) = twins(&query, 0, exposure, &candidate) {
                let record = serde_json::json!({
                    "input": candidate.input,
                    "attack": candidate.query,
                    "honest": twins.honest.query,
                    "escaped": twins.escaped,
                });
                writeln!(output, "{record}")?;
            }
        }
    }
    Ok(output.flush()?)
}

/// For some holes, a check or an escape that forces another spelling of the attack.
fn weak_defence(number: usize) -> Option<Step> {
    let lacks = |pattern: &str| Step::Check(Check::Lacks(pattern.into()));
    match number % 20 {
        0 => Some(lacks(" ")),
        1 => Some(lacks("=")),
        2 => Some(lacks("--|#|;")),
        3 => Some(Step::Transform(Transform::Encode(Encoding::Backslashes))),
        4 => Some(Step::Transform(Transform::Encode(Encoding::DoubledQuotes))),
        5 => Some(Step::Transform(Transform::Encode(Encoding::PythonRepr))),
        _ => None,
    }
}
