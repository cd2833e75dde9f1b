//! `sqlsieve score`: scores queries from the arguments, a file or a pipe.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::ValueEnum;
use serde::Deserialize;

use super::lines::Lines;
use super::{Status, output};
use crate::Detector;
use crate::printable::printable;
use crate::scan::Threshold;

/// How many characters of a query the `human` format shows.
const SHOWN_CHARACTERS: usize = 200;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Queries or input values to score [default: the lines of standard input]
    #[arg(value_name = "QUERY")]
    queries: Vec<String>,

    /// Score a file: JSON Lines with a "text" field if it ends in .jsonl, else one query a line
    #[arg(long, conflicts_with = "queries")]
    file: Option<PathBuf>,

    /// Read JSON Lines, whatever the source is called
    #[arg(long, conflicts_with = "queries")]
    jsonl: bool,

    /// How to print the scores
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Use this ONNX model in place of the embedded one
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,

    /// Call a query an injection if it scores above this
    #[arg(long, value_name = "N", default_value = "0.5")]
    threshold: Threshold,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(super) enum Format {
    /// Columns for people to read
    #[default]
    Human,
    /// One JSON object a line
    Json,
}

#[derive(Deserialize)]
struct Record {
    text: String,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Status> {
    let mut scorer = Scorer {
        arguments,
        detector: match &arguments.model {
            Some(path) => Detector::from_file(path)?,
            None => Detector::embedded()?,
        },
        status: Status::Clean,
        is_heard: true,
    };
    if !arguments.queries.is_empty() {
        let queries: Vec<_> = arguments.queries.iter().cloned().map(Ok).collect();
        scorer.answer(&queries)?;
        return Ok(scorer.status);
    }

    let file = arguments.file.as_deref();
    let extension = file.and_then(|path| path.extension());
    let is_jsonl = arguments.jsonl || extension.is_some_and(|e| e.eq_ignore_ascii_case("jsonl"));
    let mut lines = file.map_or_else(|| Ok(Lines::stdin()), Lines::open)?;
    while scorer.is_heard {
        let batch = lines.next_batch()?;
        if batch.is_empty() {
            break;
        }
        let queries: Vec<_> = batch
            .into_iter()
            .filter(|line| !(is_jsonl && line.is_blank()))
            .map(|line| {
                let number = line.number;
                let query = match is_jsonl {
                    true => line.record().map(|record: Record| record.text),
                    false => line.text,
                };
                query.map_err(|fault| lines.locate(number, &fault))
            })
            .collect();
        scorer.answer(&queries)?;
    }
    Ok(scorer.status)
}

struct Scorer<'a> {
    arguments: &'a Arguments,
    detector: Detector,
    status: Status,
    /// False once the reader of standard output has gone.
    is_heard: bool,
}

impl Scorer<'_> {
    /// Prints a line for each query, bad ones too, so that the output stays in step with the input.
    fn answer(&mut self, queries: &[Result<String, String>]) -> anyhow::Result<()> {
        let texts: Vec<&str> = queries.iter().map(|q| q.as_deref().unwrap_or("")).collect();
        let scores = self.detector.score_in_parallel(&texts)?;
        for (query, &score) in queries.iter().zip(&scores) {
            if let Err(fault) = query {
                output::say("error", &printable(fault));
                self.status = Status::Failed;
            } else if score > self.arguments.threshold.get() && self.status == Status::Clean {
                self.status = Status::Findings;
            }
        }

        self.is_heard = false;
        output::to_stdout(|out| {
            for (query, &score) in queries.iter().zip(&scores) {
                self.write(out, query, score)?;
            }
            out.flush()?;
            self.is_heard = true;
            Ok(())
        })
    }

    fn write(
        &self,
        out: &mut dyn Write,
        query: &Result<String, String>,
        score: f32,
    ) -> io::Result<()> {
        let injection = score > self.arguments.threshold.get();
        match (self.arguments.format, query) {
            (Format::Human, Ok(query)) => {
                let verdict = if injection { "injection" } else { "ok" };
                let (shown, more) = match query.char_indices().nth(SHOWN_CHARACTERS) {
                    Some((end, _)) => (&query[..end], "…"),
                    None => (query.as_str(), ""),
                };
                writeln!(out, "{score:.2}  {verdict:<9}  {}{more}", printable(shown))
            }
            (Format::Human, Err(_)) => writeln!(out, "   -  unreadable"),
            (Format::Json, Ok(_)) => {
                writeln!(out, r#"{{"score": {score:.6}, "injection": {injection}}}"#)
            }
            (Format::Json, Err(fault)) => {
                let fault = serde_json::Value::from(printable(fault));
                writeln!(out, r#"{{"error": {fault}}}"#)
            }
        }
    }
}
