//! The whole scan as one JSON object. `docs/output.md` describes its fields.

use std::borrow::Cow;

use rayon::prelude::*;
use serde::Serialize;

use super::identity::fingerprints;
use super::{QUERY_LIMIT, json_text};
use crate::finding::Location;
use crate::printable::shortened;
use crate::rule::{Level, Rule};
use crate::scan::{Entry, Message, Scan};
use crate::source::Position;

/// Fields may be added within a version.
const VERSION: u32 = 1;

pub(super) fn render(scan: &Scan) -> serde_json::Result<String> {
    let entries = scan
        .entries
        .par_iter()
        .zip(fingerprints(&scan.entries.iter().collect::<Vec<_>>()));
    json_text(&Report {
        version: VERSION,
        findings: entries
            .map(|(entry, fingerprint)| finding(entry, fingerprint))
            .collect(),
        problems: &scan.problems,
        notices: &scan.notices,
        summary: Summary {
            files: scan.files,
            errors: scan.count(Level::Error),
            warnings: scan.count(Level::Warning),
            notes: scan.count(Level::Note),
            suppressed: scan.suppressed,
            baselined: scan.accepted,
            untraced: scan.untraced,
            complete: scan.problems.is_empty(),
        },
    })
}

fn finding(entry: &Entry, fingerprint: String) -> Finding<'_> {
    let finding = &entry.finding;
    let span = |location| Span::of(entry, location);
    Finding {
        rule: finding.rule,
        level: entry.level,
        message: &finding.message,
        splice: span(&finding.splice),
        place: &finding.place,
        scope: &finding.scope,
        shape: &finding.shape,
        other_values: finding.other_values.iter().map(span).collect(),
        trail: (finding.trail.iter())
            .map(|step| Step {
                name: &step.name,
                span: span(&step.location),
            })
            .collect(),
        sink: finding.sink.as_ref().map(|sink| Sink {
            library: sink.library.as_deref(),
            span: span(&sink.location),
        }),
        witness: finding.witness.as_ref().map(|witness| Witness {
            input: &witness.input,
            query: &witness.query,
            score: witness.score,
        }),
        failed_escape: finding.failed_escape.as_deref(),
        cut_short: finding.cut_short,
        help: &finding.help,
        fix: entry.fix.as_deref().map(|fix| Fix {
            call: &fix.call,
            edits: (fix.edits.iter())
                .map(|edit| {
                    let (start, end) = (
                        finding.splice.file.position(edit.range.start),
                        finding.splice.file.position(edit.range.end),
                    );
                    Edit {
                        start,
                        end_line: end.line,
                        end_column: end.column,
                        text: &edit.text,
                    }
                })
                .collect(),
        }),
        fingerprint,
    }
}

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    findings: Vec<Finding<'a>>,
    problems: &'a [Message],
    notices: &'a [Message],
    summary: Summary,
}

#[derive(Serialize)]
struct Summary {
    files: usize,
    errors: usize,
    warnings: usize,
    notes: usize,
    suppressed: usize,
    baselined: usize,
    untraced: usize,
    complete: bool,
}

#[derive(Serialize)]
struct Finding<'a> {
    rule: Rule,
    level: Level,
    message: &'a str,
    #[serde(flatten)]
    splice: Span<'a>,
    place: &'a str,
    scope: &'a str,
    shape: &'a str,
    other_values: Vec<Span<'a>>,
    trail: Vec<Step<'a>>,
    sink: Option<Sink<'a>>,
    witness: Option<Witness<'a>>,
    failed_escape: Option<&'a str>,
    cut_short: bool,
    help: &'a str,
    fix: Option<Fix<'a>>,
    fingerprint: String,
}

#[derive(Serialize)]
struct Fix<'a> {
    call: &'a str,
    edits: Vec<Edit<'a>>,
}

#[derive(Serialize)]
struct Edit<'a> {
    #[serde(flatten)]
    start: Position,
    end_line: usize,
    end_column: usize,
    text: &'a str,
}

#[derive(Serialize)]
struct Step<'a> {
    name: &'a str,
    #[serde(flatten)]
    span: Span<'a>,
}

#[derive(Serialize)]
struct Sink<'a> {
    library: Option<&'a str>,
    #[serde(flatten)]
    span: Span<'a>,
}

#[derive(Serialize)]
struct Witness<'a> {
    input: &'a str,
    query: &'a str,
    score: f32,
}

#[derive(Serialize)]
struct Span<'a> {
    path: String,
    #[serde(flatten)]
    start: Position,
    end_line: usize,
    end_column: usize,
    code: Cow<'a, str>,
}

impl<'a> Span<'a> {
    fn of(entry: &Entry, location: &'a Location) -> Self {
        let end = location.file.position(location.range.end);
        Self {
            path: entry.shown_path(location),
            start: location.start(),
            end_line: end.line,
            end_column: end.column,
            code: shortened(location.text(), QUERY_LIMIT),
        }
    }
}
