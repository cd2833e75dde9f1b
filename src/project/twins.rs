//! Packages that share a name, as the services of one repository often do.
//!
//! Code beside one of them imports that one and never its twin. So a search from a package leaves
//! its twins' folders out, and it costs and finds what it would if they were not there.

use std::ops::Range;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::{FileId, Module, Project};

/// What makes a Python package one part of a larger one.
const NAMESPACE_MARKS: [&str; 2] = ["extend_path", "declare_namespace"];

/// For each package that has a twin, the files that may use it.
pub(super) type Audiences = FxHashMap<Module, Vec<Range<FileId>>>;

impl<'p> Project<'p> {
    /// The outermost package around a file that has a twin.
    pub(super) fn twinned(&self, file: FileId) -> Option<Module> {
        let modules = self.ancestry(self.module_of(file));
        modules
            .filter(|module| self.audiences.contains_key(module))
            .last()
    }

    /// The files that may use what a file defines.
    pub(super) fn audience(&self, file: FileId) -> Vec<Range<FileId>> {
        match self.twinned(file) {
            Some(package) => self.audiences[&package].clone(),
            None => vec![self.all_files()],
        }
    }

    pub(super) fn find_audiences(&self) -> Audiences {
        let mut audiences = Audiences::default();
        for namesakes in self.modules.tops().filter(|all| all.len() > 1) {
            let homes = namesakes
                .iter()
                .filter_map(|&package| Some((package, self.home(package)?)));
            let mut twins: Vec<_> = homes
                .map(|(package, home)| (package, self.files_under(home)))
                .collect();
            twins.sort_by_key(|(_, files)| files.start);
            for (package, own) in twins.iter().filter(|_| twins.len() > 1) {
                let apart = twins
                    .iter()
                    .map(|(_, files)| files)
                    .filter(|files| files.end <= own.start || own.end <= files.start);
                audiences.insert(*package, without(self.all_files(), apart));
            }
        }
        audiences
    }

    /// The folder whose code imports a package, if the package is a whole one.
    fn home(&self, package: Module) -> Option<&'p Path> {
        let file = self
            .module_file(package)
            .filter(|_| self.modules.is_package(package))?;
        if NAMESPACE_MARKS.iter().any(|mark| self.mentions(file, mark)) {
            return None;
        }
        let above = self.path(file).parent()?.parent()?;
        above
            .parent()
            .filter(|_| above.ends_with("src"))
            .or(Some(above))
    }

    fn files_under(&self, folder: &Path) -> Range<FileId> {
        let start = self.paths.partition_point(|path| path.as_path() < folder);
        let length = self.paths[start..].partition_point(|path| path.starts_with(folder));
        start as FileId..(start + length) as FileId
    }
}

/// What is left of a range. The `gaps` come in the order of their starts.
fn without<'g>(
    mut rest: Range<FileId>,
    gaps: impl Iterator<Item = &'g Range<FileId>>,
) -> Vec<Range<FileId>> {
    let mut parts = Vec::new();
    for gap in gaps {
        parts.push(rest.start..gap.start);
        rest.start = rest.start.max(gap.end);
    }
    parts.push(rest);
    parts.retain(|part| !part.is_empty());
    parts
}
