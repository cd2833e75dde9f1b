//! Runs the stages from the sieve to the judge over one project.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::time::Duration;

use crate::finding::Finding;
use crate::library::Library;
use crate::sql::Dialect;

pub struct Request<'a> {
    pub root: &'a Path,
    /// Every source file of the project, from `root`, sorted.
    pub files: &'a [PathBuf],
    /// The user's own sinks, sources and escapers.
    pub libraries: &'a [Library],
    /// The dialect to assume where the receiver does not show one.
    pub dialect: Option<Dialect>,
    /// A model to use in place of the embedded one.
    pub model: Option<&'a Path>,
    pub threshold: f32,
    /// Whether to include notes.
    pub audit: bool,
    /// Whether to parse every file whole, with no sieve and no scanner.
    pub exhaustive: bool,
    pub progress: &'a Progress,
}

/// Counters that another thread can read while the analysis runs.
#[derive(Debug, Default)]
pub struct Progress {
    pub done: AtomicUsize,
    pub total: AtomicUsize,
}

#[derive(Debug, Default)]
pub struct Outcome {
    /// The findings of the whole project, sorted by file and position.
    pub findings: Vec<Finding>,
    /// What makes the analysis incomplete.
    pub problems: Vec<Problem>,
    pub stats: Stats,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    /// The file, from the project's root.
    pub path: PathBuf,
    pub message: String,
}

/// What `--stats` prints, in order.
#[derive(Debug, Default)]
pub struct Stats {
    pub counts: Vec<(&'static str, usize)>,
    pub times: Vec<(&'static str, Duration)>,
}

/// Fails only if the model cannot be loaded or run.
pub fn analyse(
    _request: &Request<'_>,
) -> Result<Outcome, Box<dyn std::error::Error + Send + Sync>> {
    Err("the analysis is not built yet".into())
}
