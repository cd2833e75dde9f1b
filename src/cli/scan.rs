//! `sqlsieve scan`: runs a scan, writes its reports, and chooses the exit status.

use std::fmt::Write;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::{Duration, Instant};

use clap::ValueEnum;

use super::output::{self, Destination};
use super::{Status, fix, progress};
use crate::analysis::Stats;
use crate::printable::printable;
use crate::report::{self, Colour, Format, SARIF_RESULT_LIMIT, counted};
use crate::scan::baseline::Baseline;
use crate::scan::{self, Options, Scan};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// How to write the report
    #[arg(long, value_enum, default_value_t, help_heading = "Output")]
    format: Format,

    /// Write the report to this file, not to standard output
    #[arg(long, short, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,

    /// Write another report of the same scan, as in `--also sarif=results.sarif`
    #[arg(long, value_name = "FORMAT=FILE", help_heading = "Output")]
    also: Vec<ExtraReport>,

    /// Accept the current findings, by recording them in this file
    #[arg(
        long,
        value_name = "FILE",
        help_heading = "Output",
        conflicts_with_all = ["baseline", "changed_since"]
    )]
    write_baseline: Option<PathBuf>,

    /// Rewrite queries to bind their values, where that is sure to keep their meaning
    #[arg(long, help_heading = "Output", conflicts_with = "write_baseline")]
    fix: bool,

    /// Print the edits of `--fix` as a unified diff, in place of the report, and change nothing
    #[arg(long, help_heading = "Output", conflicts_with_all = ["fix", "write_baseline", "format"])]
    diff: bool,

    /// Print what each stage did and how long it took
    #[arg(long, help_heading = "Output")]
    stats: bool,

    #[command(flatten)]
    options: Options,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Status> {
    let started = Instant::now();
    // A mistake in a file's name should not cost a scan.
    let mut reports = arguments.reports()?;
    let new_baseline = arguments
        .write_baseline
        .as_deref()
        .map(NewBaseline::at)
        .transpose()?;
    let options = Options {
        no_baseline: arguments.options.no_baseline || new_baseline.is_some(),
        is_last: !arguments.fix,
        ..arguments.options.clone()
    };

    let mut scan = progress::show_during(|progress| scan::scan(&options, progress))?;
    if let Some(new_baseline) = new_baseline {
        new_baseline.write(&mut scan)?;
    }
    if arguments.diff {
        let (_, destination) = reports.remove(0);
        fix::diff(&mut scan, &destination)?;
    } else if arguments.fix {
        scan = fix::apply(scan, &options)?;
    }
    let reporting = Instant::now();
    for (format, destination) in &reports {
        let colour = if destination.takes_colour() {
            Colour::Ansi
        } else {
            Colour::Plain
        };
        destination.write(&report::render(&scan, *format, colour)?)?;
        if *format == Format::Sarif && scan.entries.len() > SARIF_RESULT_LIMIT {
            let text =
                format!("the SARIF report holds only the worst {SARIF_RESULT_LIMIT} findings");
            output::say("warning", &text);
        }
    }
    scan.stats.times.push(("report", reporting.elapsed()));

    if arguments.stats {
        output::to_stderr(&stats_table(&scan.stats));
    }
    conclude(&scan, started.elapsed());
    Ok(if !scan.problems.is_empty() {
        Status::Failed
    } else if scan.entries.iter().any(|entry| entry.fails) {
        Status::Findings
    } else {
        Status::Clean
    })
}

impl Arguments {
    fn reports(&self) -> anyhow::Result<Vec<(Format, Destination)>> {
        let main = self.output.as_deref().map(Destination::at).transpose()?;
        let mut reports = vec![(self.format, main.unwrap_or(Destination::Stdout))];
        for ExtraReport(format, path) in &self.also {
            reports.push((*format, Destination::at(path)?));
        }
        Ok(reports)
    }
}

#[derive(Clone)]
struct ExtraReport(Format, PathBuf);

impl FromStr for ExtraReport {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (format, path) = text.split_once('=').ok_or("expected FORMAT=FILE")?;
        let format = Format::from_str(format, false)
            .map_err(|_| format!("there is no format `{format}`"))?;
        Ok(Self(format, path.into()))
    }
}

/// The file of `--write-baseline`, with what it holds already.
struct NewBaseline(Destination, Baseline);

impl NewBaseline {
    fn at(path: &std::path::Path) -> anyhow::Result<Self> {
        let destination = Destination::at(path)?;
        // Reading it also keeps some other file from being overwritten.
        let old = match &destination {
            Destination::File(path) if path.metadata().is_ok_and(|file| file.len() > 0) => {
                Baseline::read(path)?
            }
            _ => Baseline::default(),
        };
        Ok(Self(destination, old))
    }

    fn write(self, scan: &mut Scan) -> anyhow::Result<()> {
        let Self(destination, mut baseline) = self;
        scan.accept_all(&mut baseline);
        destination.write(&baseline.into_text()?)
    }
}

/// Says what went wrong, then the closing line.
fn conclude(scan: &Scan, elapsed: Duration) {
    for (label, messages) in [("warning", &scan.notices), ("error", &scan.problems)] {
        for message in messages {
            output::say(label, &printable(&message.to_string()));
        }
    }
    let (files, seconds) = (counted(scan.files, "file"), elapsed.as_secs_f64());
    output::to_stderr(&format!(
        "Scanned {files} in {seconds:.2} s: {}\n",
        report::tally(scan)
    ));
}

fn stats_table(stats: &Stats) -> String {
    let mut table = String::new();
    for (name, count) in totals(&stats.counts) {
        let _ = writeln!(table, "{count:>12}  {name}");
    }
    for (name, time) in totals(&stats.times) {
        let _ = writeln!(table, "{:>9.1} ms  {name}", time.as_secs_f64() * 1e3);
    }
    table
}

/// Adds up the figures of several projects, in the order in which the names first come.
fn totals<T: Copy + std::ops::AddAssign>(figures: &[(&'static str, T)]) -> Vec<(&'static str, T)> {
    let mut totals: Vec<(&str, T)> = Vec::new();
    for &(name, figure) in figures {
        match totals.iter_mut().find(|(known, _)| *known == name) {
            Some((_, total)) => *total += figure,
            None => totals.push((name, figure)),
        }
    }
    totals
}
