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
    let current_folder = dunce::canonicalize(".").context("cannot find the current folder")?;
    let mut enclosed: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    let mut alone = Vec::new();
    for path in named_paths(options, notices)? {
        match root::enclosing_project(&path) {
            Some(root) => enclosed.entry(root.to_owned()).or_default().push(path),
            None => alone.push(path),
        }
    }

    let mut found = Vec::new();
    for (root, paths) in enclosed {
        let config = config_of(&root, options)?;
        let listing = walk::list(&root, &config.exclusions()?);
        let mut selection = Selection::default();
        for path in paths {
            let inside = path.strip_prefix(&root)?;
            if path == root || listing.reaches(inside) {
                selection.0.insert(inside.to_owned());
            } else if !options.force_exclude {
                alone.push(path);
            }
        }
        if !selection.0.is_empty() {
            found.push((root, config, listing, selection));
        }
    }
    alone.sort();
    for path in alone {
        let (root, name) = match (path.is_file(), path.parent(), path.file_name()) {
            (true, Some(folder), Some(name)) => (folder.to_owned(), PathBuf::from(name)),
            _ => (path.clone(), PathBuf::new()),
        };
        let is_covered = found.iter().any(|(root, _, listing, selection)| {
            let inside = path.strip_prefix(root);
            inside.is_ok_and(|inside| listing.reaches(inside) && selection.holds(inside))
        });
        if !is_covered {
            let config = config_of(&root, options)?;
            let listing = if root == path {
                walk::list(&root, &config.exclusions()?)
            } else {
                Listing::of_file(name.clone())
            };
            found.push((
                root,
                config,
                listing,
                Selection([name].into_iter().collect()),
            ));
        }
    }

    let several = found.len() > 1;
    let projects = found.into_iter().map(|(root, config, listing, selection)| {
        // Outside git, several projects need a common base, or their files would share names.
        let base = root::work_tree(&root).or(several.then_some(&current_folder));
        let prefix = base.and_then(|base| root.strip_prefix(base).ok());
        let place = Arc::new(Place {
            prefix: prefix.map(Path::to_owned).unwrap_or_default(),
            current_folder: current_folder.clone(),
            root,
        });
        Project {
            place,
            config,
            listing,
            selection,
        }
    });
    Ok(projects.collect())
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

fn config_of(root: &Path, options: &Options) -> anyhow::Result<Config> {
    match &options.config {
        Some(path) => Config::named(path),
        None => Config::of_project(root),
    }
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
