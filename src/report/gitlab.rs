//! GitLab's Code Quality report.

use serde::Serialize;

use super::identity::fingerprints;
use super::{headline, json_text};
use crate::rule::{Level, Rule};
use crate::scan::{Entry, Scan};

pub(super) fn render(scan: &Scan) -> serde_json::Result<String> {
    let entries: Vec<_> = scan.entries.iter().collect();
    let issues = entries.iter().zip(fingerprints(&entries));
    json_text(
        &issues
            .map(|(entry, fingerprint)| issue(entry, fingerprint))
            .collect::<Vec<_>>(),
    )
}

fn issue(entry: &Entry, fingerprint: String) -> Issue {
    let finding = &entry.finding;
    let region = finding.splice.file.region(&finding.splice.range);
    Issue {
        description: format!("{}: {}", finding.rule, headline(finding)),
        check_name: finding.rule,
        fingerprint,
        severity: match entry.level {
            Level::Error => "critical",
            Level::Warning => "major",
            Level::Note => "info",
        },
        location: Location {
            path: entry.repository_path(&finding.splice),
            lines: Lines {
                begin: region.start_line,
                end: region.end_line,
            },
        },
    }
}

#[derive(Serialize)]
struct Issue {
    description: String,
    check_name: Rule,
    fingerprint: String,
    severity: &'static str,
    location: Location,
}

#[derive(Serialize)]
struct Location {
    path: String,
    lines: Lines,
}

#[derive(Serialize)]
struct Lines {
    begin: usize,
    end: usize,
}
