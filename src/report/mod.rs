//! Writes a scan in one of the output formats: a module for each.

pub(crate) mod excerpt;
mod github;
mod gitlab;
mod human;
mod identity;
mod json;
mod markdown;
mod sarif;
mod short;

use std::cmp::Reverse;
use std::fmt::Write;

use crate::finding::{Finding, Location, Witness};
use crate::printable::{on_one_line, printable, shortened};
use crate::rule::Level;
use crate::scan::{Entry, Scan};

pub(crate) use sarif::RESULT_LIMIT as SARIF_RESULT_LIMIT;

/// The most characters of a query, and of other scanned text, in a report that people read.
const QUERY_LIMIT: usize = 400;
const NAME_LIMIT: usize = 120;

/// A way to write a scan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// The code, the attack and the fix, worst first
    #[default]
    Human,
    /// One line for each finding
    Short,
    /// Everything, as one JSON object
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// GitLab's Code Quality report
    Gitlab,
    /// A table for a job summary or a comment
    Markdown,
}

/// Whether a report may hold a terminal's colour codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Plain,
    Ansi,
}

/// The text of a report.
pub fn render(scan: &Scan, format: Format, colour: Colour) -> serde_json::Result<String> {
    Ok(match format {
        Format::Human => human::render(scan, colour),
        Format::Short => short::render(scan, colour),
        Format::Json => json::render(scan)?,
        Format::Sarif => sarif::render(scan)?,
        Format::Github => github::render(scan),
        Format::Gitlab => gitlab::render(scan)?,
        Format::Markdown => markdown::render(scan),
    })
}

/// `2 errors, 1 warning (3 suppressed)`, and whether the scan was complete.
pub fn tally(scan: &Scan) -> String {
    let levels = Level::ALL.map(|level| (scan.count(level), level.name()));
    let found = levels.iter().filter(|(count, _)| *count > 0);
    let found: Vec<_> = found.map(|(count, name)| counted(*count, name)).collect();
    let mut tally = if found.is_empty() {
        "no findings".to_owned()
    } else {
        found.join(", ")
    };

    let hidden = [
        (scan.suppressed, "suppressed"),
        (scan.accepted, "in the baseline"),
    ];
    let hidden = hidden.iter().filter(|(count, _)| *count > 0);
    let hidden: Vec<_> = hidden
        .map(|(count, how)| format!("{count} {how}"))
        .collect();
    if !hidden.is_empty() {
        let _ = write!(tally, " ({})", hidden.join(", "));
    }
    if scan.untraced > 0 {
        let values = counted(scan.untraced, "value");
        let _ = write!(tally, "; {values} not traced to the end (see --audit)");
    }
    if !scan.problems.is_empty() {
        let _ = write!(
            tally,
            "; incomplete, with {}",
            counted(scan.problems.len(), "problem")
        );
    }
    tally
}

/// `1 file`, `2 files`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The entries by level, then by score as it is shown, then by place.
fn ranked(scan: &Scan) -> Vec<&Entry> {
    let mut entries: Vec<_> = scan.entries.iter().collect();
    entries.sort_by_key(|entry| {
        let hundredths = entry
            .finding
            .score()
            .map(|score| (score * 100.0).round() as u32);
        Reverse((entry.level, hundredths))
    });
    entries
}

/// The finding's message, with its score. It holds no scanned text.
fn headline(finding: &Finding) -> String {
    match finding.score() {
        Some(score) => format!("{} (score {score:.2})", finding.message),
        None => finding.message.clone(),
    }
}

/// What is known beside the place, as labelled lines that are safe to show.
fn details(entry: &Entry, path_of: impl Fn(&Location) -> String) -> Vec<(&'static str, String)> {
    const MOST_STEPS: usize = 6;
    let finding = &entry.finding;
    let mut details = Vec::new();
    if let Some((source, steps)) = finding.trail.split_first() {
        let start = source.location.start();
        let cell = start
            .cell
            .map(|cell| format!("cell {cell}:"))
            .unwrap_or_default();
        let path = path_of(&source.location);
        let mut from = format!(
            "{} at {}:{cell}{}",
            brief(&source.name, NAME_LIMIT),
            printable(&path),
            start.line
        );
        for (index, step) in steps.iter().take(MOST_STEPS).enumerate() {
            from += if index == 0 { ", through " } else { ", " };
            from += &brief(&step.name, NAME_LIMIT);
        }
        if steps.len() > MOST_STEPS {
            let _ = write!(from, " and {} more", steps.len() - MOST_STEPS);
        }
        details.push(("from", from));
    }
    if let Some(witness) = &finding.witness {
        // White space in an input can be the attack itself.
        details.push((
            "input",
            printable(&shortened(&witness.input, QUERY_LIMIT)).into_owned(),
        ));
        details.push(("query", brief_query(witness)));
    }
    if let Some(reason) = &finding.failed_escape {
        details.push(("escape", brief(reason, QUERY_LIMIT)));
    }
    if finding.cut_short {
        details.push((
            "limit",
            "the search was cut short, so the true origin may be worse".to_owned(),
        ));
    }
    details.push(("help", brief(&finding.help, QUERY_LIMIT)));
    if let Some(fix) = &entry.fix {
        details.push(("--fix", brief(&fix.call, QUERY_LIMIT)));
    }
    details
}

/// The witness's query, on one line. What is cut from a long one is not the attack.
fn brief_query(witness: &Witness) -> String {
    let query = on_one_line(&witness.query);
    let attack = query.find(&on_one_line(&witness.input));
    let Some((before, after)) = attack
        .filter(|_| query.len() > QUERY_LIMIT)
        .map(|at| query.split_at(at))
    else {
        return brief(&query, QUERY_LIMIT);
    };
    let [before, after] = [before, after].map(|part| shortened(part, QUERY_LIMIT / 2));
    printable(&(before + after)).into_owned()
}

/// Scanned text on one line of bounded length, safe to show.
fn brief(text: &str, limit: usize) -> String {
    printable(&shortened(&on_one_line(text), limit)).into_owned()
}

/// JSON that is safe to show, on lines of its own.
fn json_text(value: &impl serde::Serialize) -> serde_json::Result<String> {
    let json = serde_json::to_string_pretty(value)? + "\n";
    Ok(match crate::printable::printable_json(&json) {
        std::borrow::Cow::Owned(escaped) => escaped,
        std::borrow::Cow::Borrowed(_) => json,
    })
}

impl Colour {
    fn paint(self, style: anstyle::Style, text: impl std::fmt::Display) -> String {
        match self {
            Self::Plain => text.to_string(),
            Self::Ansi => format!("{style}{text}{style:#}"),
        }
    }
}

fn style_of(level: Level) -> anstyle::Style {
    let colour = match level {
        Level::Error => anstyle::AnsiColor::Red,
        Level::Warning => anstyle::AnsiColor::Yellow,
        Level::Note => anstyle::AnsiColor::Cyan,
    };
    colour.on_default().bold()
}
