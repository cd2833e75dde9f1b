//! `sqlsieve scan --fix` and `--diff`.

use std::io::IsTerminal;

use rayon::prelude::*;

use super::output::{self, Destination};
use super::progress;
use crate::fix::{Change, changes};
use crate::printable::printable;
use crate::report::counted;
use crate::scan::{self, Message, Options, Scan};

/// Writes the fixes, and gives a scan of what is left.
pub(super) fn apply(scan: Scan, options: &Options) -> anyhow::Result<Scan> {
    let Outcome {
        results,
        findings,
        mut problems,
    } = each_change(&scan, |change| change.write())?;
    let (findings, files) = (counted(findings, "finding"), counted(results.len(), "file"));
    output::to_stderr(&format!("Fixed {findings} in {files}\n"));
    let mut scan = match results.is_empty() {
        true => scan,
        false => progress::show_during(|progress| scan::scan(options, progress))?,
    };
    scan.problems.append(&mut problems);
    Ok(scan)
}

pub(super) fn diff(scan: &mut Scan, destination: &Destination) -> anyhow::Result<()> {
    let Outcome {
        results,
        findings,
        mut problems,
    } = each_change(scan, |change| change.diff())?;
    let mut diff = results.concat();
    // Anywhere else the bytes must be exact, for `git apply`.
    if matches!(destination, Destination::Stdout) && std::io::stdout().is_terminal() {
        let shown = |line: &str| Vec::from_iter(line.split('\t').map(printable)).join("\t") + "\n";
        diff = diff.lines().map(shown).collect();
    }
    destination.write(&diff)?;
    let (findings, files) = (counted(findings, "finding"), counted(results.len(), "file"));
    output::to_stderr(&format!("Would fix {findings} in {files}\n"));
    scan.problems.append(&mut problems);
    Ok(())
}

struct Outcome<T> {
    /// One for each file that could be fixed.
    results: Vec<T>,
    findings: usize,
    problems: Vec<Message>,
}

fn each_change<T: Send>(
    scan: &Scan,
    act: impl Fn(&Change<'_>) -> anyhow::Result<T> + Send + Sync,
) -> anyhow::Result<Outcome<T>> {
    let changes = changes(scan)?;
    let results: Vec<_> = changes.par_iter().map(act).collect();
    let mut outcome = Outcome {
        results: Vec::new(),
        findings: 0,
        problems: Vec::new(),
    };
    for (change, result) in changes.into_iter().zip(results) {
        match result {
            Ok(result) => {
                outcome.results.push(result);
                outcome.findings += change.findings;
            }
            Err(error) => outcome.problems.push(Message::about(
                change.shown_path,
                format!("not fixed: {error}"),
            )),
        }
    }
    Ok(outcome)
}
