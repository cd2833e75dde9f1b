//! Finds out which of the known libraries a project uses.

use rayon::prelude::*;

use super::{FileId, Project, line_before, occurrences};
use crate::library::{Catalog, Library, Source, SourceOrigin, last_name};
use crate::sieve::Use;

impl<'p> Project<'p> {
    pub(super) fn adopt_libraries(&mut self, libraries: Vec<&'p Library>) {
        let usage = |library: &'p Library| {
            let mut importers = library
                .packages
                .iter()
                .flat_map(|package| self.importers(package))
                .peekable();
            let is_used = library.packages.is_empty() || importers.peek().is_some();
            let is_driver =
                library.dialect.is_some() && importers.any(|file| !self.is_test_file(file));
            is_used.then_some((library, is_driver))
        };
        let used: Vec<_> = libraries.into_par_iter().filter_map(usage).collect();
        self.drivers = used
            .iter()
            .filter(|(_, is_driver)| *is_driver)
            .map(|&(library, _)| library)
            .collect();
        self.catalog = Catalog::new(used.into_iter().map(|(library, _)| library).collect());
    }

    /// Whether any value of the project could be remote input.
    pub fn may_take_remote_input(&self) -> bool {
        *self.takes_remote_input.get(|| {
            let mut sources = self.catalog.sources();
            sources.any(|(library, source)| {
                source.origin == SourceOrigin::Remote
                    && (!library.packages.is_empty() || self.may_have(source))
            })
        })
    }

    /// Whether the code may have a source that needs no import.
    fn may_have(&self, source: &Source) -> bool {
        let names = [
            &source.values,
            &source.types,
            &source.decorators,
            &source.registrars,
            &source.handlers,
            &source.derives,
            &source.bases,
        ];
        let is_mentioned = |name: &str| {
            name.contains('*')
                || self
                    .files_using(&[(name, Use::Any)])
                    .into_iter()
                    .any(|file| self.mentions(file, name))
        };
        let lists = source
            .parameters
            .chunks(1)
            .chain(Some(&source.signature[..]).filter(|names| !names.is_empty()));
        names
            .into_iter()
            .flatten()
            .map(|path| last_name(path))
            .any(is_mentioned)
            || lists.into_iter().any(|names| self.may_declare(names))
    }

    /// Whether some function may have parameters of all these names.
    fn may_declare(&self, names: &[String]) -> bool {
        let words: Vec<_> = names.iter().map(|name| (name.as_str(), Use::Any)).collect();
        self.files_using(&words).into_iter().any(|file| {
            let text = self.text(file);
            let is_listed = |name: &String| {
                occurrences(text, name).any(|at| {
                    let after = text[at + name.len()..].trim_start();
                    !text[..at].ends_with('.') && after.starts_with([',', ')', ':', '=', '#'])
                })
            };
            names.iter().all(is_listed)
        })
    }

    /// The library that opens the project's connections, if it uses only one that can.
    pub fn connector(&self) -> Option<&'p Library> {
        const OPENER: &str = "create_engine";
        let mut all = self.catalog.libraries.iter().copied().filter(|library| {
            !library.packages.is_empty()
                && (library.dialect.is_some() || library.placeholder.is_some())
        });
        let only = all.next().filter(|_| all.next().is_none())?;
        // A toolkit, unlike a driver, is also imported by code that opens nothing with it.
        let opens = || {
            let files = self.files_using(&[(OPENER, Use::Called)]);
            files.into_iter().any(|file| self.mentions(file, OPENER))
        };
        (only.dialect.is_some() || opens()).then_some(only)
    }

    fn importers(&self, package: &str) -> impl Iterator<Item = FileId> {
        let mut words: Vec<_> = package.split('.').map(|name| (name, Use::Any)).collect();
        words[0].1 = Use::Imported;
        let mut files = self.files_using(&words);
        if self.conventions.has_crates {
            files.extend(self.files_using(&[(words[0].0, Use::Called)]));
        }
        files
            .into_iter()
            .filter(move |&file| self.imports(file, package))
    }

    /// Whether a file imports a package, or names it at the start of a path.
    pub fn imports(&self, file: FileId, package: &str) -> bool {
        let (first, rest) = package.split_once('.').unwrap_or((package, ""));
        if !self.mentions(file, first)
            || !rest
                .split('.')
                .all(|name| name.is_empty() || self.mentions(file, name))
        {
            return false;
        }
        let text = self.text(file);
        occurrences(text, first).any(|at| {
            let before = line_before(text, at);
            let opener = before
                .split_whitespace()
                .find(|&word| word != "pub")
                .unwrap_or_default();
            let last = before
                .trim_end()
                .rsplit([' ', '\t'])
                .next()
                .unwrap_or_default();
            let starts_path =
                self.conventions.has_crates && text[at + first.len()..].starts_with("::");
            // `from .x import sqlite3` names no package.
            let listed = self.conventions.importing_words.contains(&opener)
                && (last == opener || last == "crate" || last.ends_with(',') && opener == "import");
            starts_path || listed
        })
    }

    pub fn imports_library(&self, file: FileId, library: &Library) -> bool {
        library.packages.is_empty()
            || library
                .packages
                .iter()
                .any(|package| self.imports(file, package))
    }
}
