//! Workflow commands that annotate the code in GitHub Actions: one line for each finding.

use std::fmt::Write;

use super::{details, headline, ranked};
use crate::printable::{head, printable};
use crate::rule::Level;
use crate::scan::{Entry, Scan};

const MESSAGE_LIMIT: usize = 4096;

/// GitHub shows only the first few annotations of a step, so the worst come first.
pub(super) fn render(scan: &Scan) -> String {
    ranked(scan).into_iter().map(annotation).collect()
}

fn annotation(entry: &Entry) -> String {
    let finding = &entry.finding;
    let command = match entry.level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "notice",
    };
    let region = finding.splice.file.region(&finding.splice.range);
    let mut place = format!(
        "file={},line={},endLine={}",
        property(&printable(&entry.repository_path(&finding.splice))),
        region.start_line,
        region.end_line,
    );
    if region.start_line == region.end_line {
        let _ = write!(
            place,
            ",col={},endColumn={}",
            region.start_column, region.end_column
        );
    }
    let mut message = headline(finding);
    for (label, detail) in details(entry, |location| entry.repository_path(location)) {
        let _ = write!(message, "\n{label}: {detail}");
    }
    let message = data(head(&message, MESSAGE_LIMIT));
    format!("::{command} {place},title={}::{message}\n", finding.rule)
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
