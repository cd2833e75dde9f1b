//! A summary in GitHub's Markdown. All scanned text is inside code spans.

use std::fmt::Write;

use super::{NAME_LIMIT, QUERY_LIMIT, brief, counted, headline, ranked, tally};
use crate::scan::{Entry, Scan};

/// With the limits on each cell, this keeps a summary well under GitHub's 1 MiB.
const MOST_ROWS: usize = 50;

pub(super) fn render(scan: &Scan) -> String {
    let mut text = format!(
        "## sqlsieve\n\nScanned {}: {}.\n",
        counted(scan.files, "file"),
        tally(scan)
    );
    if !scan.entries.is_empty() {
        text += "\n| Level | Rule | Where | What | Input |\n| --- | --- | --- | --- | --- |\n";
        text.extend(ranked(scan).into_iter().take(MOST_ROWS).map(row));
        text += &rest(scan.entries.len());
    }
    for (title, messages) in [("Not analysed", &scan.problems), ("Notices", &scan.notices)] {
        if !messages.is_empty() {
            let _ = write!(text, "\n### {title}\n\n");
            for message in messages.iter().take(MOST_ROWS) {
                let _ = writeln!(text, "- {}", code(&message.to_string(), QUERY_LIMIT));
            }
            text += &rest(messages.len());
        }
    }
    text
}

fn row(entry: &Entry) -> String {
    let finding = &entry.finding;
    let place = format!(
        "{}:{}",
        entry.repository_path(&finding.splice),
        finding.splice.start()
    );
    let input = finding
        .witness
        .as_ref()
        .map(|witness| code(&witness.input, NAME_LIMIT));
    format!(
        "| {} | {} | {} | {} | {} |\n",
        entry.level,
        finding.rule,
        code(&place, QUERY_LIMIT),
        headline(finding),
        input.unwrap_or_default(),
    )
}

fn rest(count: usize) -> String {
    match count.saturating_sub(MOST_ROWS) {
        0 => String::new(),
        more => format!("\nAnd {more} more.\n"),
    }
}

/// Markdown is still read between HTML tags, so every mark that it knows becomes a reference.
fn code(text: &str, limit: usize) -> String {
    let mut code = String::from("<code>");
    for character in brief(text, limit).chars() {
        if character.is_ascii_punctuation() && !"/.-,'=".contains(character) {
            let _ = write!(code, "&#{};", u32::from(character));
        } else {
            code.push(character);
        }
    }
    code + "</code>"
}
