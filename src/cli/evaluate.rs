//! `sqlsieve evaluate`: measures models on labelled JSON Lines.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::lines::Lines;
use super::score::Format;
use super::{Status, output};
use crate::Detector;
use crate::printable::printable;
use crate::scan::Threshold;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// JSON Lines with a "text" field and a "label" field, which is 1 for an injection and else 0
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    /// How to print the figures
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Measure this ONNX model in place of the embedded one; repeat to compare several
    #[arg(long, value_name = "FILE")]
    model: Vec<PathBuf>,

    /// Call a query an injection if it scores above this
    #[arg(long, value_name = "N", default_value = "0.5")]
    threshold: Threshold,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Status> {
    let mut models = Vec::new();
    for path in &arguments.model {
        models.push((path.display().to_string(), Detector::from_file(path)?));
    }
    if models.is_empty() {
        models.push(("embedded".to_owned(), Detector::embedded()?));
    }

    let mut rows = Vec::new();
    for file in &arguments.files {
        for (model, detector) in &models {
            rows.push(tally(file, detector, arguments.threshold.get())?.row(file, model));
        }
    }
    output::to_stdout(|out| match arguments.format {
        Format::Human => write_table(out, &rows),
        Format::Json => rows
            .iter()
            .try_for_each(|row| writeln!(out, "{}", serde_json::to_string(row)?)),
    })?;
    Ok(Status::Clean)
}

#[derive(Deserialize)]
struct Record {
    text: String,
    label: Label,
}

#[derive(Deserialize)]
#[serde(try_from = "serde_json::Value")]
struct Label(bool);

impl TryFrom<serde_json::Value> for Label {
    type Error = &'static str;

    fn try_from(value: serde_json::Value) -> Result<Self, Self::Error> {
        match (value.as_f64(), value.as_bool()) {
            (Some(1.0), _) | (_, Some(true)) => Ok(Self(true)),
            (Some(0.0), _) | (_, Some(false)) => Ok(Self(false)),
            _ => Err("`label` must be 0 or 1"),
        }
    }
}

#[derive(Default)]
struct Tally {
    /// How many texts had each label, and then each verdict.
    counts: [[u64; 2]; 2],
    /// The time spent in tokenizing and scoring, but not in reading.
    time: Duration,
}

/// A bad line stops the run, because figures from part of a file would pass for those of the whole.
fn tally(file: &Path, detector: &Detector, threshold: f32) -> anyhow::Result<Tally> {
    let mut lines = Lines::open(file)?;
    let mut tally = Tally::default();
    loop {
        let batch = lines.next_batch()?;
        if batch.is_empty() {
            let is_empty = tally.counts == [[0; 2]; 2];
            ensure!(!is_empty, "{} has no labelled texts", file.display());
            return Ok(tally);
        }
        let (mut texts, mut labels) = (Vec::new(), Vec::new());
        for line in batch.into_iter().filter(|line| !line.is_blank()) {
            let number = line.number;
            let Record { text, label } = line
                .record()
                .map_err(|fault| anyhow!(lines.locate(number, &fault)))?;
            texts.push(text);
            labels.push(label);
        }
        let start = Instant::now();
        let scores = detector.score_all(&texts)?;
        tally.time += start.elapsed();
        for (Label(label), score) in labels.into_iter().zip(scores) {
            tally.counts[usize::from(label)][usize::from(score > threshold)] += 1;
        }
    }
}

/// The figures for one model on one file. A share is from 0 to 1, and absent where it has no
/// meaning.
#[derive(Serialize)]
struct Row {
    file: String,
    model: String,
    texts: u64,
    true_positives: u64,
    false_positives: u64,
    true_negatives: u64,
    false_negatives: u64,
    accuracy: Option<f64>,
    precision: Option<f64>,
    recall: Option<f64>,
    f1: Option<f64>,
    false_alarm_rate: Option<f64>,
    microseconds_per_query: f64,
}

impl Tally {
    fn row(&self, file: &Path, model: &str) -> Row {
        let [[passed, false_alarms], [missed, caught]] = self.counts;
        let texts = passed + false_alarms + missed + caught;
        let share = |part: u64, whole: u64| (whole > 0).then(|| part as f64 / whole as f64);
        let recall = share(caught, caught + missed);
        Row {
            file: file.display().to_string(),
            model: model.to_owned(),
            texts,
            true_positives: caught,
            false_positives: false_alarms,
            true_negatives: passed,
            false_negatives: missed,
            accuracy: share(caught + passed, texts),
            precision: recall.and(share(caught, caught + false_alarms)),
            recall,
            f1: recall.and(share(2 * caught, 2 * caught + false_alarms + missed)),
            false_alarm_rate: share(false_alarms, false_alarms + passed),
            microseconds_per_query: self.time.as_secs_f64() * 1e6 / texts as f64,
        }
    }
}

fn write_table(out: &mut dyn Write, rows: &[Row]) -> io::Result<()> {
    let percent = |share: Option<f64>| share.map_or("-".into(), |s| format!("{:.2}%", s * 100.0));
    let heading = [
        "file",
        "model",
        "texts",
        "accuracy",
        "precision",
        "recall",
        "F1",
        "false alarms",
        "time per query",
    ];
    let mut table = vec![heading.map(String::from)];
    table.extend(rows.iter().map(|row| {
        [
            printable(&row.file).into_owned(),
            printable(&row.model).into_owned(),
            row.texts.to_string(),
            percent(row.accuracy),
            percent(row.precision),
            percent(row.recall),
            percent(row.f1),
            percent(row.false_alarm_rate),
            format!("{:.1} µs", row.microseconds_per_query),
        ]
    }));
    for cells in &table {
        for (column, cell) in cells.iter().enumerate() {
            let widths = table.iter().map(|cells| cells[column].chars().count());
            let width = widths.max().unwrap_or(0);
            match column {
                0 => write!(out, "{cell:<width$}")?,
                1 => write!(out, "  {cell:<width$}")?,
                _ => write!(out, "  {cell:>width$}")?,
            }
        }
        writeln!(out)?;
    }
    Ok(())
}
