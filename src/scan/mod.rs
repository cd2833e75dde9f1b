//! A whole scan: finds the projects, lists their files, has them analysed, and keeps the findings
//! that the user asked about. It prints nothing.

pub(crate) mod baseline;
mod changed;
mod config;
mod options;
mod project;
mod root;
mod suppress;
mod walk;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, anyhow};
use rustc_hash::FxHashSet;
use serde::Serialize;

pub use options::{FailOn, Options, Threshold};
pub(crate) use root::resolve;

use crate::analysis::{self, Outcome, Problem, Progress, Request, Stats};
use crate::files::with_slashes;
use crate::finding::{Finding, Location};
use crate::fix::{self, Fix};
use crate::printable::shortened;
use crate::rule::{Level, Rule};
use crate::source::Position;
use baseline::{Baseline, Record};
use changed::Changes;
use config::Config;
use project::{Place, Project, Selection};
use suppress::Suppression;

/// Scans the paths in `options`. Fails if it cannot start; trouble with a file is in
/// [`Scan::problems`].
pub fn scan(options: &Options, progress: &Progress) -> anyhow::Result<Scan> {
    let started = Instant::now();
    let mut scan = Scan::default();
    let projects = project::find(options, &mut scan.notices)?;
    scan.stats.times.push(("walk", started.elapsed()));
    for (index, project) in projects.iter().enumerate() {
        let is_last = options.is_last && index + 1 == projects.len();
        scan.add(project, options, is_last, progress)?;
    }
    if scan.files == 0 && !options.force_exclude {
        let text = "found no Python or Rust files to scan";
        scan.notices.push(Message::new(text));
    }
    Ok(scan)
}

/// The result of a scan.
#[derive(Debug, Default)]
pub struct Scan {
    /// What to report, by file and position.
    pub entries: Vec<Entry>,
    /// What makes the scan incomplete.
    pub problems: Vec<Message>,
    /// What the user should know, though it fails nothing.
    pub notices: Vec<Message>,
    /// How many files were reported on.
    pub files: usize,
    /// How many findings comments silenced.
    pub suppressed: usize,
    /// How many findings a baseline accepted.
    pub accepted: usize,
    /// How many values are hidden notes only as far as a bounded search could tell.
    pub untraced: usize,
    pub stats: Stats,
    coverage: Vec<Coverage>,
}

/// A finding, as its project reports it.
#[derive(Debug)]
pub struct Entry {
    pub finding: Finding,
    pub level: Level,
    /// Whether it makes the exit status 1.
    pub fails: bool,
    /// The edits that bind the value, where those are sure to keep the code's meaning.
    pub fix: Option<Arc<Fix>>,
    place: Arc<Place>,
}

/// Something to tell the user that is not a finding.
#[derive(Clone, Debug, Serialize)]
pub struct Message {
    /// The file that it is about, from the current folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(flatten)]
    pub position: Option<Position>,
    #[serde(rename = "message")]
    pub text: String,
}

/// What one project's scan looked for, and so which records of a baseline it can speak for.
#[derive(Debug)]
struct Coverage {
    place: Arc<Place>,
    selection: Selection,
    rules: Vec<Rule>,
    unread: FxHashSet<PathBuf>,
}

impl Scan {
    pub fn count(&self, level: Level) -> usize {
        self.entries
            .iter()
            .filter(|entry| entry.level == level)
            .count()
    }

    /// Moves the findings into `baseline`, which keeps its records for what was not scanned.
    pub(crate) fn accept_all(&mut self, baseline: &mut Baseline) {
        baseline.update(&self.entries, |record| {
            self.coverage
                .iter()
                .any(|coverage| coverage.includes(record))
        });
        self.accepted += std::mem::take(&mut self.entries).len();
    }

    fn add(
        &mut self,
        project: &Project,
        options: &Options,
        is_last: bool,
        progress: &Progress,
    ) -> anyhow::Result<()> {
        let (place, config) = (&project.place, &project.config);
        // These can fail, so they come before the long part.
        let baseline = baseline_of(project, options)?;
        let since = |revision: &String| Changes::since(&place.root, revision);
        let changes = options.changed_since.as_ref().map(since).transpose()?;

        let fail_on = options.fail_on.or(config.fail_on).unwrap_or_default();
        let audit = options.audit || config.audit || fail_on == FailOn::Note;
        let is_shown = |rule: &Rule| audit || config.level(*rule) > Level::Note;
        let Outcome {
            mut findings,
            mut problems,
            untraced,
            stats,
        } = analyse(
            project,
            options,
            is_shown(&Rule::DynamicSql),
            is_last,
            progress,
        )?;
        self.stats.counts.extend(stats.counts);
        self.stats.times.extend(stats.times);

        let started = Instant::now();
        self.files += project.selected_files().count();
        problems.extend_from_slice(&project.listing.problems);
        let coverage = Coverage {
            place: place.clone(),
            selection: project.selection.clone(),
            rules: Rule::ALL.into_iter().filter(is_shown).collect(),
            unread: problems
                .iter()
                .map(|problem| problem.path.clone())
                .collect(),
        };
        self.add_messages(project, problems, options);

        findings.retain(|finding| {
            is_shown(&finding.rule) && project.selection.holds(&finding.splice.file.path)
        });
        if !options.ignore_suppressions {
            let used = self.suppress(&mut findings);
            if audit {
                self.notices.extend(suppress::unused(project, &used));
            }
        }
        let entry = |finding: Finding| {
            let level = config.level(finding.rule);
            Entry {
                finding,
                level,
                fails: fail_on.includes(level),
                fix: None,
                place: place.clone(),
            }
        };
        let mut entries: Vec<_> = findings.into_iter().map(entry).collect();
        if let Some(baseline) = baseline {
            self.accept(baseline, &mut entries, &coverage);
        }
        let untraced = untraced.iter().filter(|path| {
            project.selection.holds(path)
                && changes.as_ref().is_none_or(|changes| changes.has(path))
        });
        self.untraced += untraced.count();
        if let Some(changes) = changes {
            entries.retain(|entry| changes.touch(&entry.finding));
        }

        self.problems.extend(fix::attach(&mut entries));

        self.entries.append(&mut entries);
        self.coverage.push(coverage);
        self.stats.times.push(("filter", started.elapsed()));
        Ok(())
    }

    fn add_messages(&mut self, project: &Project, mut problems: Vec<Problem>, options: &Options) {
        let Project {
            place,
            listing,
            selection,
            ..
        } = project;
        let message =
            |problem: Problem| Message::about(place.shown(&problem.path), problem.message);

        // A file that is only context does not fail the scan of another.
        problems.sort();
        let (ours, mut notices): (Vec<_>, Vec<_>) = problems
            .into_iter()
            .partition(|problem| selection.holds(&problem.path));
        self.problems.extend(ours.into_iter().map(message));

        let skipped = listing.skipped.iter();
        notices.extend(
            skipped
                .filter(|skipped| selection.holds(&skipped.path))
                .cloned(),
        );
        if options.config.is_none() {
            let unread = listing
                .inner_configs
                .iter()
                .filter(|path| Config::is_in(&place.root.join(path)));
            notices.extend(unread.map(|path| Problem {
                path: path.clone(),
                message: "these settings are not used: move them to the project's root, or pass --config"
                    .to_owned(),
            }));
        }
        notices.sort();
        self.notices.extend(notices.into_iter().map(message));
    }

    /// Removes the findings that comments silence, and gives the places of our own among those.
    fn suppress(&mut self, findings: &mut Vec<Finding>) -> FxHashSet<(PathBuf, usize)> {
        let mut suppressions = suppress::find(findings).into_iter();
        let mut used = FxHashSet::default();
        findings.retain(|finding| {
            let Some(suppression) = suppressions.next().flatten() else {
                return true;
            };
            if let Suppression::Ours(offset) = suppression {
                used.insert((finding.splice.file.path.clone(), offset));
            }
            self.suppressed += 1;
            false
        });
        used
    }

    fn accept(&mut self, baseline: Baseline, entries: &mut Vec<Entry>, coverage: &Coverage) {
        let before = entries.len();
        let unused = baseline.subtract(entries);
        self.accepted += before - entries.len();
        for record in unused.iter().filter(|record| coverage.includes(record)) {
            let path = coverage.path_of(record).unwrap_or(Path::new(""));
            let text = format!(
                "stale baseline entry: {} in {}",
                record.rule,
                shortened(&record.query, 80)
            );
            self.notices
                .push(Message::about(coverage.place.shown(path), text));
        }
    }
}

fn analyse(
    project: &Project,
    options: &Options,
    with_notes: bool,
    is_last: bool,
    progress: &Progress,
) -> anyhow::Result<Outcome> {
    let config = &project.config;
    let threshold = options.threshold.or(config.threshold).unwrap_or_default();
    let request = Request {
        root: &project.place.root,
        files: &project.listing.files,
        libraries: &config.libraries(),
        dialect: config.dialect,
        model: options.model.as_deref(),
        threshold: threshold.get(),
        audit: with_notes,
        exhaustive: options.exhaustive,
        is_last,
        progress,
    };
    analysis::analyse(&request).map_err(|error| anyhow!(error))
}

fn baseline_of(project: &Project, options: &Options) -> anyhow::Result<Option<Baseline>> {
    let path = match &options.baseline {
        _ if options.no_baseline => None,
        Some(named) => Some(
            resolve(named)
                .with_context(|| format!("cannot use {} as a baseline", named.display()))?,
        ),
        None => project.config.baseline(&project.place.root)?,
    };
    path.as_deref().map(Baseline::read).transpose()
}

impl Coverage {
    fn path_of<'a>(&self, record: &'a Record) -> Option<&'a Path> {
        Path::new(&record.path)
            .strip_prefix(&self.place.prefix)
            .ok()
    }

    fn includes(&self, record: &Record) -> bool {
        self.rules.contains(&record.rule)
            && self.path_of(record).is_some_and(|path| {
                self.selection.holds(path)
                    && !path.ancestors().any(|part| self.unread.contains(part))
            })
    }
}

impl Entry {
    /// The project's root, in canonical form. The finding's paths start there.
    pub fn root(&self) -> &Path {
        &self.place.root
    }

    /// A path to one of the finding's files that opens from the current folder.
    pub fn shown_path(&self, location: &Location) -> String {
        self.place.shown(&location.file.path)
    }

    /// The path of one of the finding's files from the repository's root, with `/` between parts.
    pub fn repository_path(&self, location: &Location) -> String {
        with_slashes(&self.place.in_repository(&location.file.path))
    }
}

impl Message {
    pub(crate) fn new(text: impl Into<String>) -> Self {
        Self {
            path: None,
            position: None,
            text: text.into(),
        }
    }

    pub(crate) fn about(path: String, text: impl Into<String>) -> Self {
        Self {
            path: Some(path),
            ..Self::new(text)
        }
    }
}

impl fmt::Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.path, self.position) {
            (Some(path), Some(position)) => write!(formatter, "{path}:{position}: ")?,
            (Some(path), None) => write!(formatter, "{path}: ")?,
            (None, _) => {}
        }
        formatter.write_str(&self.text)
    }
}
