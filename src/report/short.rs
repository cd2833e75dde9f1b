//! One line for each finding, in the form that editors and `grep` know.

use super::{Colour, headline, style_of};
use crate::printable::printable;
use crate::scan::{Entry, Scan};

pub(super) fn render(scan: &Scan, colour: Colour) -> String {
    let line = |entry: &Entry| {
        let finding = &entry.finding;
        format!(
            "{}:{}: {}[{}] {}\n",
            printable(&entry.shown_path(&finding.splice)),
            finding.splice.start(),
            colour.paint(style_of(entry.level), entry.level),
            finding.rule,
            headline(finding),
        )
    };
    scan.entries.iter().map(line).collect()
}
