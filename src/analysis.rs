//! Runs the stages from the sieve to the judge over one project.

use std::ops::AddAssign;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use crate::finding::Finding;
use crate::flow;
use crate::judge::Judge;
use crate::language::Language;
use crate::library::{self, Library};
use crate::project::Project;
use crate::score::{self, Detector};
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
    /// Whether the process is about to end, which frees memory faster than the analysis could.
    pub is_last: bool,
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
    /// The file of each hidden note whose search was cut short.
    pub untraced: Vec<PathBuf>,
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

/// Lowering and evaluation recurse as deeply as their limits allow. Only what is used is committed.
const STACK_SIZE: usize = 128 << 20;

/// Fails only if the model cannot be loaded or run, or no thread can be started.
pub fn analyse(request: &Request<'_>) -> Result<Outcome, Box<dyn std::error::Error + Send + Sync>> {
    // A model that the user names is checked even if there is nothing to score.
    let detector = OnceLock::new();
    if let Some(path) = request.model {
        let loaded = Detector::from_file(path)?;
        detector.get_or_init(|| loaded);
    }
    let pool = rayon::ThreadPoolBuilder::new()
        .stack_size(STACK_SIZE)
        .build()?;
    let mut outcome = Outcome::default();
    let mut project = None;
    for language in Language::ALL {
        let paths: Vec<_> = request
            .files
            .iter()
            .filter(|path| Language::of(path) == Some(language))
            .collect();
        if !paths.is_empty() {
            drop(project.take());
            let work = || analyse_language(language, paths, request, &detector, &mut outcome);
            project = Some(pool.install(work)?);
        }
    }
    if request.is_last {
        std::mem::forget((project, pool));
    }
    outcome.findings.sort_by(|left, right| {
        (&left.splice.file.path, left.splice.range.start)
            .cmp(&(&right.splice.file.path, right.splice.range.start))
    });
    outcome.problems.sort();
    Ok(outcome)
}

fn analyse_language<'p>(
    language: Language,
    paths: Vec<&'p PathBuf>,
    request: &Request<'p>,
    detector: &OnceLock<Detector>,
    outcome: &mut Outcome,
) -> Result<Project<'p>, score::Error> {
    let start = Instant::now();
    request
        .progress
        .total
        .fetch_add(paths.len(), Ordering::Relaxed);
    let libraries = || {
        request
            .libraries
            .iter()
            .chain(library::built_in(language))
            .collect()
    };
    let project = Project::open(language, paths, libraries, request);
    let sieved = Instant::now();
    let flow = flow::run(&project, request);
    let followed = Instant::now();
    let cut_short = flow
        .splices
        .iter()
        .filter(|splice| splice.cut_short)
        .count();
    let load = || {
        detector.get().map_or_else(
            || Detector::embedded().map(|loaded| detector.get_or_init(|| loaded)),
            Ok,
        )
    };
    let judge = Judge {
        project: &project,
        detector: &load,
        threshold: request.threshold,
        audit: request.audit,
    };
    let verdict = judge.verdict(flow.splices)?;
    outcome.findings.extend(verdict.findings);
    outcome.untraced.extend(verdict.untraced);
    outcome.problems.extend(project.take_problems());

    let counters = &project.counters;
    let counts = [
        ("bytes sieved", counters.bytes_sieved),
        (
            "files outlined",
            counters.files_outlined.load(Ordering::Relaxed),
        ),
        ("items marked", flow.marked_items),
        (
            "items parsed",
            counters.items_parsed.load(Ordering::Relaxed),
        ),
        (
            "bytes parsed",
            counters.bytes_parsed.load(Ordering::Relaxed),
        ),
        ("roots", flow.roots),
        ("values worked out", flow.steps),
        ("searches cut short", cut_short),
    ];
    add_up(&mut outcome.stats.counts, counts);
    add_up(
        &mut outcome.stats.times,
        [
            ("sieve", sieved - start),
            ("flow", followed - sieved),
            ("judge", followed.elapsed()),
        ],
    );
    Ok(project)
}

/// Adds one language's figures to those of the others.
fn add_up<T: AddAssign>(
    totals: &mut Vec<(&'static str, T)>,
    figures: impl IntoIterator<Item = (&'static str, T)>,
) {
    for (name, figure) in figures {
        match totals.iter_mut().find(|(known, _)| *known == name) {
            Some((_, total)) => *total += figure,
            None => totals.push((name, figure)),
        }
    }
}
