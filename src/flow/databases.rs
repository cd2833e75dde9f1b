//! Which database and driver run a query, as far as the code shows.

use super::evaluator::Evaluator;
use crate::library::Library;
use crate::project::{FileId, ItemId};
use crate::sql::Dialect;

impl<'p> Evaluator<'p> {
    /// The dialects that may run a file's SQL, from the strongest evidence that there is.
    pub fn dialects(&self, file: FileId, item: ItemId, library: Option<&Library>) -> Vec<Dialect> {
        let project = self.project;
        let hinted = |library: &Library| {
            library
                .dialect_hints
                .iter()
                .filter(|(name, _)| project.mentions(file, name))
                .map(|(_, &dialect)| dialect)
                .collect::<Vec<_>>()
        };
        let mut dialects: Vec<_> = library
            .and_then(|library| library.dialect)
            .into_iter()
            .collect();
        if dialects.is_empty() {
            dialects = library.map_or_else(
                || {
                    project
                        .catalog
                        .libraries
                        .iter()
                        .flat_map(|library| hinted(library))
                        .collect()
                },
                hinted,
            );
        }
        if dialects.is_empty() {
            dialects = self.shared.dialect.map_or_else(
                || {
                    project
                        .drivers
                        .iter()
                        .filter_map(|driver| driver.dialect)
                        .collect()
                },
                |dialect| vec![dialect],
            );
        }
        dialects.sort_unstable();
        dialects.dedup();
        // Code that is named for one database is no evidence for the project's other drivers.
        let names = project
            .enclosing(item)
            .map(|item| project.item(item).name.as_str())
            .chain(project.path(item.file).to_str())
            .collect::<String>()
            .to_ascii_lowercase();
        let databases = [
            ("postgres", Dialect::Postgresql),
            ("sqlite", Dialect::Sqlite),
            ("oracle", Dialect::Oracle),
            ("mssql", Dialect::SqlServer),
        ];
        if dialects.len() > 1
            && !names.contains("mysql")
            && !names.contains("maria")
            && databases
                .iter()
                .any(|(name, dialect)| names.contains(name) && dialects.contains(dialect))
        {
            dialects.clear();
        }
        dialects
    }

    /// The one driver that a file imports, or else that the project does.
    pub fn sole_driver(&self, file: FileId) -> Option<&'p Library> {
        let drivers = &self.project.drivers;
        let imported: Vec<_> = drivers
            .iter()
            .copied()
            .filter(|driver| self.project.imports_library(file, driver))
            .collect();
        match (&imported[..], &drivers[..]) {
            ([only], _) | ([], [only]) => Some(only),
            _ => None,
        }
    }
}
