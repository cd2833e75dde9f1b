//! Turns the paths on the command line into projects.
//!
//! The paths choose what is reported. The whole project is always the context, so a file gives the
//! same findings alone as with its repository.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail};
use rustc_hash::FxHashSet;

use super::config::Config;
use super::walk::{self, Listing};
use super::{Message, Options, root};
use crate::files::with_slashes;
use crate::language::Language;

pub(super) struct Project {
    pub place: Arc<Place>,
    pub config: Config,
    pub listing: Listing,
    pub selection: Selection,
}

/// Where a project is, which decides how reports name its files.
#[derive(Debug)]
pub(crate) struct Place {
    pub root: PathBuf,
    /// The root's own path in its repository.
    pub prefix: PathBuf,
    pub current_folder: PathBuf,
}

/// The named files and folders, from the project's root.
#[derive(Clone, Debug, Default)]
pub(super) struct Selection(FxHashSet<PathBuf>);

/// The projects that hold the named paths. Paths that hold nothing to scan go into `notices`.
pub(super) fn find(options: &Options, notices: &mut Vec<Message>) -> anyhow::Result<Vec<Project>> {
    let mut enclosed: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    let mut alone = Vec::new();
    for path in named_paths(options, notices)? {
        match root::enclosing_project(&path) {
            Some(root) => enclosed.entry(root.to_owned()).or_default().push(path),
            None => alone.push(path),
        }
    }

    // Outer folders come first, so that what they report on is not reported again.
    let mut projects: Vec<Project> = Vec::new();
    for (root, mut paths) in enclosed {
        paths.retain(|path| !projects.iter().any(|project| project.reports_on(path)));
        if paths.is_empty() {
            continue;
        }
        let mut project = Project::open(&root, options)?;
        paths.retain(|path| !project.select(path));
        paths.retain(|path| !options.force_exclude || project.failed_to_reach(path));
        alone.append(&mut paths);
        if !project.selection.0.is_empty() {
            projects.push(project);
        }
    }
    alone.sort();
    for path in alone {
        if !projects.iter().any(|project| project.reports_on(&path)) {
            let mut project = Project::open(&path, options)?;
            project.select(&path);
            projects.push(project);
        }
    }
    Ok(projects)
}

impl Project {
    /// The project that consists of a folder, or of one file.
    fn open(path: &Path, options: &Options) -> anyhow::Result<Self> {
        let file = path.file_name().filter(|_| path.is_file());
        let root = file.and(path.parent()).unwrap_or(path);
        let config = match &options.config {
            Some(path) => Config::named(path)?,
            None => Config::of_project(root)?,
        };
        let listing = match file {
            Some(name) => Listing::of_file(name.into()),
            None => walk::list(root, &config.exclusions()?),
        };

        let current_folder = dunce::canonicalize(".").context("cannot find the current folder")?;
        // Outside git, several paths need a common base, or their files could share names.
        let common = (options.paths.len() > 1).then_some(&*current_folder);
        let base = root::work_tree(root).or(common);
        let prefix = base.and_then(|base| root.strip_prefix(base).ok());
        Ok(Self {
            place: Arc::new(Place {
                root: root.to_owned(),
                prefix: prefix.map(Path::to_owned).unwrap_or_default(),
                current_folder,
            }),
            config,
            listing,
            selection: Selection::default(),
        })
    }

    pub fn selected_files(&self) -> impl Iterator<Item = &PathBuf> {
        let files = self.listing.files.iter();
        let holds_all = self.selection.holds(Path::new(""));
        files.filter(move |file| holds_all || self.selection.holds(file))
    }

    /// Whether the walk missed a path by accident, and not because the project skips it.
    fn failed_to_reach(&self, path: &Path) -> bool {
        let mut problems = self.listing.problems.iter();
        problems.any(|problem| path.starts_with(self.place.root.join(&problem.path)))
    }

    /// Adds a path to what is reported on, unless the project skips it.
    fn select(&mut self, path: &Path) -> bool {
        let inside = self.inside(path);
        self.selection.0.extend(inside.map(Path::to_owned));
        inside.is_some()
    }

    fn reports_on(&self, path: &Path) -> bool {
        self.inside(path)
            .is_some_and(|inside| self.selection.holds(inside))
    }

    fn inside<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let inside = path.strip_prefix(&self.place.root).ok()?;
        (path == self.place.root || self.listing.reaches(inside)).then_some(inside)
    }
}

/// The named folders and source files, in canonical form.
fn named_paths(options: &Options, notices: &mut Vec<Message>) -> anyhow::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for named in &options.paths {
        let failure = || format!("cannot scan {}", named.display());
        let path = root::resolve(named).with_context(failure)?;
        let kind = path.metadata().with_context(failure)?;
        if !kind.is_dir() && !kind.is_file() {
            bail!("{}: not a regular file or a folder", failure());
        }
        if kind.is_dir() || Language::of(&path).is_some() {
            paths.push(path);
        } else {
            let text = "not scanned: the name does not end in .py, .pyw, .ipynb or .rs";
            notices.push(Message::about(with_slashes(named), text));
        }
    }
    Ok(paths)
}

impl Selection {
    pub fn holds(&self, path: &Path) -> bool {
        self.0.contains(Path::new("")) || path.ancestors().any(|part| self.0.contains(part))
    }
}

impl Place {
    /// A path that opens from the current folder.
    pub fn shown(&self, path: &Path) -> String {
        let whole = self.root.join(path);
        let mut upward = PathBuf::new();
        for base in self.current_folder.ancestors() {
            if let Ok(below) = whole.strip_prefix(base) {
                let shown = with_slashes(&upward.join(below));
                // A line of a CI log that starts with `::` is a command to the runner.
                let needs_dot = shown.is_empty() || shown.trim_start().starts_with("::");
                return if needs_dot {
                    format!("./{shown}")
                } else {
                    shown
                };
            }
            if !base.starts_with(&self.root) {
                break;
            }
            upward.push("..");
        }
        with_slashes(&whole)
    }

    /// The path from the root of the repository, which is the same in every checkout.
    pub fn in_repository(&self, path: &Path) -> PathBuf {
        self.prefix.join(path)
    }
}
