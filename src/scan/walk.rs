//! Lists a project's source files, in parallel.
//!
//! Only regular files are listed and no link is followed, so whatever reads a listed file stays
//! inside the project and cannot block. No system call is made for any one file.

use std::cmp::Ordering;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::mpsc;

use ignore::gitignore::Gitignore;
use ignore::{DirEntry, WalkBuilder, WalkState};
use rayon::slice::ParallelSliceMut;

use super::config;
use crate::analysis::Problem;
use crate::files;
use crate::language::Language;

/// Folders of other people's code, and of tools' copies of the project's.
const SKIPPED_FOLDERS: [&str; 16] = [
    ".bzr",
    ".direnv",
    ".eggs",
    ".git",
    ".hg",
    ".ipynb_checkpoints",
    ".jj",
    ".mypy_cache",
    ".nox",
    ".svn",
    ".tox",
    ".venv",
    "__pycache__",
    "__pypackages__",
    "node_modules",
    "site-packages",
];
/// Entries that make their folder a virtual environment, whatever its name.
const ENVIRONMENT_MARKS: [&str; 2] = ["pyvenv.cfg", "conda-meta"];
const IGNORE_FILES: [&str; 2] = [".gitignore", ".ignore"];

/// What is under a root. Paths are relative to it.
#[derive(Default)]
pub(super) struct Listing {
    /// The source files, sorted.
    pub files: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
    /// Files below the root that could hold a configuration.
    pub inner_configs: Vec<PathBuf>,
    /// Links and special files that were left out, though they look like source.
    pub skipped: Vec<Problem>,
    pub problems: Vec<Problem>,
    environments: Vec<PathBuf>,
}

pub(super) fn list(root: &Path, exclude: &Gitignore) -> Listing {
    let (problem_sender, problems) = mpsc::channel();
    let (part_sender, parts) = mpsc::channel();
    let filter = Filter {
        root: root.to_owned(),
        exclude: exclude.clone(),
        problems: problem_sender,
    };
    if filter.has_sound_ignore_files(root) {
        WalkBuilder::new(root)
            .hidden(false)
            // Nothing above the root, or in the user's home, decides what a project holds.
            .parents(false)
            .git_global(false)
            .require_git(false)
            .threads(rayon::current_num_threads())
            .filter_entry(move |entry| filter.admits(entry))
            .build_parallel()
            .run(|| {
                let mut part = Part(Listing::default(), &part_sender);
                Box::new(move |entry| {
                    part.add(root, entry);
                    WalkState::Continue
                })
            });
    }

    let mut listing = Listing::default();
    for mut part in parts.try_iter() {
        listing.files.append(&mut part.files);
        listing.folders.append(&mut part.folders);
        listing.inner_configs.append(&mut part.inner_configs);
        listing.skipped.append(&mut part.skipped);
        listing.problems.append(&mut part.problems);
        listing.environments.append(&mut part.environments);
    }
    listing.problems.extend(problems.try_iter());
    listing.drop_environments();
    listing.files.par_sort_unstable_by(|a, b| path_order(a, b));
    listing
}

impl Listing {
    pub fn of_file(path: PathBuf) -> Self {
        Self {
            files: vec![path],
            ..Self::default()
        }
    }

    /// Whether the walk came to a file or folder, which it does unless the project ignores it.
    pub fn reaches(&self, path: &Path) -> bool {
        self.files
            .binary_search_by(|file| path_order(file, path))
            .is_ok()
            || self
                .folders
                .iter()
                .any(|folder| folder.as_os_str() == path.as_os_str())
    }

    fn drop_environments(&mut self) {
        for environment in &self.environments {
            let outside = |path: &PathBuf| !path.starts_with(environment);
            self.files.retain(outside);
            self.folders.retain(outside);
            self.inner_configs.retain(outside);
            self.skipped.retain(|skipped| outside(&skipped.path));
        }
    }
}

/// The order of `Path`, which is slow to compute by components, for paths in normal form.
fn path_order(a: &Path, b: &Path) -> Ordering {
    let (a, b) = (
        a.as_os_str().as_encoded_bytes(),
        b.as_os_str().as_encoded_bytes(),
    );
    let rank = |byte: u8| (char::from(byte) != MAIN_SEPARATOR, byte);
    // Paths share long prefixes, which are skipped a word at a time.
    let words = a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0);
    let same = 8 * words.take_while(|(a, b)| a == b).count();
    match a[same..].iter().zip(&b[same..]).find(|(a, b)| a != b) {
        Some((&a, &b)) => rank(a).cmp(&rank(b)),
        None => a.len().cmp(&b.len()),
    }
}

/// Decides which entries the walk visits.
struct Filter {
    root: PathBuf,
    exclude: Gitignore,
    problems: mpsc::Sender<Problem>,
}

impl Filter {
    fn admits(&self, entry: &DirEntry) -> bool {
        let (path, name) = (entry.path(), entry.file_name());
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        let wanted = if is_folder || entry.path_is_symlink() {
            !is_skipped_folder(entry)
        } else {
            is_source(name.as_ref()) || is_one_of(name, &config::FILES) || is_environment_mark(name)
        };
        wanted
            && !self.exclude.matched(path, is_folder).is_ignore()
            && (!is_folder || self.has_sound_ignore_files(path))
    }

    /// The `ignore` crate would follow a link at `.gitignore` anywhere, to an endless device too.
    fn has_sound_ignore_files(&self, folder: &Path) -> bool {
        IGNORE_FILES.iter().all(|name| {
            let path = folder.join(name);
            let is_special = |entry: std::fs::Metadata| !entry.is_file() && !entry.is_dir();
            if !path.symlink_metadata().is_ok_and(is_special) || !path.exists() {
                return true;
            }
            let Err(error) = files::confine(&self.root, &path) else {
                return true;
            };
            let _ = self.problems.send(Problem {
                path: relative(&self.root, folder),
                message: format!("not scanned: {name}: {error}"),
            });
            false
        })
    }
}

fn is_skipped_folder(entry: &DirEntry) -> bool {
    let (path, name) = (entry.path(), entry.file_name());
    // Modules are called `venv` and `target` too.
    let is_module = || path.join("__init__.py").exists() || path.join("mod.rs").exists();
    match name.to_str() {
        Some("venv") => !is_module(),
        Some("target") => {
            let is_built_here = entry.depth() == 1
                || path.with_file_name("Cargo.toml").exists()
                || path.join("CACHEDIR.TAG").exists();
            is_built_here && !is_module() && !path.with_extension("rs").exists()
        }
        _ => is_one_of(name, &SKIPPED_FOLDERS),
    }
}

fn is_source(name: &Path) -> bool {
    // macOS stores the attributes of `a.py` in `._a.py` on other systems' disks.
    Language::of(name).is_some() && !name.as_os_str().as_encoded_bytes().starts_with(b"._")
}

fn is_environment_mark(name: &std::ffi::OsStr) -> bool {
    is_one_of(name, &ENVIRONMENT_MARKS)
}

fn is_one_of(name: &std::ffi::OsStr, names: &[&str]) -> bool {
    names.iter().any(|known| name == *known)
}

fn relative(root: &Path, path: &Path) -> PathBuf {
    path.strip_prefix(root).unwrap_or(path).to_owned()
}

/// One thread's share of the listing, which it hands over when it ends.
struct Part<'a>(Listing, &'a mpsc::Sender<Listing>);

impl Part<'_> {
    fn add(&mut self, root: &Path, entry: Result<DirEntry, ignore::Error>) {
        let listing = &mut self.0;
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => return listing.problems.extend(unreadable(root, &error)),
        };
        let (name, path) = (entry.file_name(), relative(root, entry.path()));
        let Some(kind) = entry.file_type() else {
            return;
        };
        if entry.depth() > 1 && is_environment_mark(name) {
            listing
                .environments
                .extend(path.parent().map(Path::to_owned));
        } else if kind.is_dir() {
            listing.folders.push(path);
        } else if !kind.is_file() {
            let reason = reason_to_mention(root, &entry);
            listing.skipped.extend(reason.map(|reason| Problem {
                path,
                message: format!("not scanned: {reason}"),
            }));
        } else if is_source(name.as_ref()) {
            listing.files.push(path);
        } else if entry.depth() > 1 {
            listing.inner_configs.push(path);
        }
    }
}

impl Drop for Part<'_> {
    fn drop(&mut self) {
        let _ = self.1.send(std::mem::take(&mut self.0));
    }
}

/// Why a link or special file matters. Code that a link leads to inside the project is listed under
/// its real name.
fn reason_to_mention(root: &Path, entry: &DirEntry) -> Option<&'static str> {
    let is_source = is_source(entry.file_name().as_ref());
    if !entry.path_is_symlink() {
        return is_source.then_some("not a regular file");
    }
    match dunce::canonicalize(entry.path()) {
        Ok(target) if !target.starts_with(root) => {
            (is_source || target.is_dir()).then_some("a link that leads outside the project")
        }
        Ok(target) => (is_source && Language::of(&target).is_none())
            .then_some("a link to something that is not a source file"),
        Err(_) => is_source.then_some("a broken link"),
    }
}

/// A bad pattern in an ignore file leaves nothing out, so only failures to read are problems.
fn unreadable(root: &Path, mut error: &ignore::Error) -> Option<Problem> {
    let message = format!("cannot be read: {}", error.io_error()?);
    while let ignore::Error::WithDepth { err, .. } = error {
        error = err;
    }
    let path = match error {
        ignore::Error::WithPath { path, .. } => relative(root, path),
        _ => PathBuf::new(),
    };
    Some(Problem { path, message })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_order_is_the_order_of_paths() {
        let paths = [
            "a/b.py",
            "a/longer/path/b.py",
            "a/longer/path.py",
            "a/longer",
            "a.py",
            "a-b/c.py",
            "a/b/c.py",
            "a b.py",
            "a",
            "é.py",
        ];
        for a in paths.map(Path::new) {
            for b in paths.map(Path::new) {
                assert_eq!(path_order(a, b), a.cmp(b), "{a:?} {b:?}");
            }
        }
    }
}
