//! The report for people: the code, where the value came from, the attack, and the fix.

use std::fmt::Write;
use std::ops::Range;

use anstyle::{AnsiColor, Style};
use miette::Severity;
use rayon::prelude::*;

use super::excerpt::{Excerpt, Label};
use super::{Colour, details, headline, ranked};
use crate::finding::{Finding, Location};
use crate::rule::Level;
use crate::scan::{Entry, Scan};

const MOST_OTHER_VALUES: usize = 5;

pub(super) fn render(scan: &Scan, colour: Colour) -> String {
    let entries = ranked(scan);
    entries
        .par_iter()
        .map(|entry| render_entry(entry, colour))
        .collect()
}

fn render_entry(entry: &Entry, colour: Colour) -> String {
    let mut text = excerpt(entry).draw(colour);
    for (label, detail) in details(entry, |location| entry.shown_path(location)) {
        let label = colour.paint(AnsiColor::Cyan.on_default(), format_args!("{label:6}"));
        let style = if label.contains("input") {
            Style::new().bold()
        } else {
            Style::new()
        };
        let _ = writeln!(text, "  {label} {}", colour.paint(style, detail));
    }
    text + "\n"
}

fn excerpt(entry: &Entry) -> Excerpt {
    let finding = &entry.finding;
    let severity = match entry.level {
        Level::Error => Severity::Error,
        Level::Warning => Severity::Warning,
        Level::Note => Severity::Advice,
    };
    let mut excerpt = Excerpt::titled(format!("{}: {}", finding.rule, headline(finding)), severity);

    let splice = &finding.splice;
    let is_beside_splice = |location: &Location| location.file.path == splice.file.path;
    let mut labels: Vec<Label> = vec![(
        splice.range.clone(),
        Some(format!("spliced here, {}", finding.place)),
    )];
    let others = finding
        .other_values
        .iter()
        .filter(|other| is_beside_splice(other));
    labels.extend(
        others
            .take(MOST_OTHER_VALUES)
            .map(|other| (other.range.clone(), Some("and here".to_owned()))),
    );

    let mut sink = finding.sink.as_ref().map(|sink| &sink.location);
    let run_here = |range| (range, Some("run here".to_owned()));
    if let Some(sink) = sink.take_if(|sink| is_beside_splice(sink)) {
        labels.extend(callee(sink, finding).map(run_here));
    }
    excerpt.add(&entry.shown_path(splice), &splice.file, labels);
    if let Some(sink) = sink {
        excerpt.add(
            &entry.shown_path(sink),
            &sink.file,
            vec![run_here(sink.range.clone())],
        );
    }
    excerpt
}

/// The part of the sink to underline: all of it, or `db.execute` if the splice is in its arguments.
fn callee(sink: &Location, finding: &Finding) -> Option<Range<usize>> {
    let start = sink.range.start;
    if !sink.range.contains(&finding.splice.range.start) {
        return Some(sink.range.clone());
    }
    let before = sink.file.text.get(start..finding.splice.range.start)?;
    let before_text = before.split(['"', '\'', '!']).next()?;
    Some(start..start + before_text.rfind('(')?)
}
