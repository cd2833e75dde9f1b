//! The tree of modules that the project's folders and files make.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::{FileId, Project};
use crate::source::SourceFile;
use crate::syntax::Conventions;
use crate::syntax::form::Name;

/// A folder or a file. A file and a folder of the same name are one module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Module(u32);

const ROOT: Module = Module(0);

pub(super) struct Modules {
    entries: Vec<Entry>,
    children: FxHashMap<(Module, Name), Module>,
    of_file: Vec<Module>,
    /// The modules that an absolute import could start from, by name.
    tops: FxHashMap<Name, Vec<Module>>,
}

struct Entry {
    name: Name,
    parent: Option<Module>,
    file: Option<FileId>,
    /// Whether its file stands for the folder, as `__init__.py` does.
    is_folder: bool,
}

impl Modules {
    pub fn new(root: &Path, paths: &[&PathBuf], conventions: &Conventions) -> Self {
        let name = root
            .file_name()
            .map(|name| name.to_string_lossy().into())
            .unwrap_or_default();
        let entries = vec![Entry {
            name,
            parent: None,
            file: None,
            is_folder: true,
        }];
        let mut modules = Self {
            entries,
            children: FxHashMap::default(),
            of_file: Vec::new(),
            tops: FxHashMap::default(),
        };
        let mut previous = (None, ROOT);
        for (file, path) in (0..).zip(paths) {
            if previous.0 != Some(path.parent()) {
                let folders = path.parent().into_iter().flatten();
                previous = (
                    Some(path.parent()),
                    folders.fold(ROOT, |parent, name| {
                        modules.add(parent, &name.to_string_lossy())
                    }),
                );
            }
            let (folder, stem) = (
                previous.1,
                path.file_stem().unwrap_or_default().to_string_lossy(),
            );
            // Beside a `lib.rs`, which sorts first, `main.rs` is a module of its own.
            let is_folder = conventions.folder_modules.contains(&&*stem)
                && modules.entry(folder).file.is_none();
            let module = if is_folder {
                folder
            } else {
                modules.add(folder, &stem)
            };
            let entry = &mut modules.entries[module.0 as usize];
            if entry.file.is_none() {
                (entry.file, entry.is_folder) = (Some(file), is_folder);
            }
            modules.of_file.push(module);
            if conventions.has_crates && stem == "lib" {
                let name = crate_name(root, path).unwrap_or_else(|| {
                    modules
                        .entry(modules.entry(folder).parent.unwrap_or(folder))
                        .name
                        .to_string()
                });
                modules
                    .tops
                    .entry(name.replace('-', "_").into())
                    .or_default()
                    .push(module);
            }
        }
        if !conventions.has_crates {
            for (index, entry) in (0..).zip(&modules.entries) {
                let in_package = entry
                    .parent
                    .is_some_and(|parent| parent != ROOT && modules.is_package(parent));
                if !in_package {
                    modules
                        .tops
                        .entry(entry.name.clone())
                        .or_default()
                        .push(Module(index));
                }
            }
        }
        modules
    }

    fn add(&mut self, parent: Module, name: &str) -> Module {
        *self
            .children
            .entry((parent, name.into()))
            .or_insert_with(|| {
                self.entries.push(Entry {
                    name: name.into(),
                    parent: Some(parent),
                    file: None,
                    is_folder: true,
                });
                Module(self.entries.len() as u32 - 1)
            })
    }

    fn entry(&self, module: Module) -> &Entry {
        &self.entries[module.0 as usize]
    }

    /// The modules that an absolute import could start from, with those of one name together.
    pub fn tops(&self) -> impl Iterator<Item = &Vec<Module>> {
        self.tops.values()
    }

    pub fn is_package(&self, module: Module) -> bool {
        self.entry(module).is_folder && self.entry(module).file.is_some()
    }
}

fn crate_name(root: &Path, library: &Path) -> Option<String> {
    let manifest = library.parent()?.parent()?.join("Cargo.toml");
    let manifest: toml::Table = SourceFile::read_referenced(root, &manifest)
        .ok()?
        .text
        .parse()
        .ok()?;
    ["lib", "package"]
        .iter()
        .find_map(|table| Some(manifest.get(*table)?.get("name")?.as_str()?.to_owned()))
}

impl Project<'_> {
    pub fn module_of(&self, file: FileId) -> Module {
        self.modules.of_file[file as usize]
    }

    pub fn module_file(&self, module: Module) -> Option<FileId> {
        self.modules.entry(module).file
    }

    pub fn module_name(&self, module: Module) -> &Name {
        &self.modules.entry(module).name
    }

    /// A module and those above it.
    pub fn ancestry(&self, module: Module) -> impl Iterator<Item = Module> {
        std::iter::successors(Some(module), |&module| self.modules.entry(module).parent)
    }

    pub(super) fn submodule(&self, module: Module, name: &Name) -> Option<Module> {
        let child = |parent| self.modules.children.get(&(parent, name.clone())).copied();
        // The modules of a crate's root lie beside it, whatever its own name is.
        let beside = || {
            child(
                self.modules
                    .entry(module)
                    .parent
                    .filter(|_| self.conventions.has_crates && self.crate_root(module) == module)?,
            )
        };
        child(module).or_else(|| beside().filter(|_| !self.modules.entry(module).is_folder))
    }

    /// Whether a file lies within a module's package, or spells the last two names of its path.
    pub(super) fn may_import(&self, file: FileId, module: Module) -> bool {
        let is_inside = |folder| {
            self.ancestry(self.module_of(file))
                .any(|above| above == folder)
        };
        let package = self
            .modules
            .entry(module)
            .parent
            .filter(|&parent| parent != ROOT && self.modules.is_package(parent));
        let is_named = |module| is_inside(module) || self.mentions(file, self.module_name(module));
        match self.conventions.has_crates {
            true => is_named(module) || self.crate_root(module) == module,
            false => is_named(module) && package.is_none_or(is_named),
        }
    }

    /// The folder that holds a file.
    pub(super) fn folder_of(&self, file: FileId) -> Module {
        let module = self.module_of(file);
        let entry = self.modules.entry(module);
        if entry.is_folder {
            module
        } else {
            entry.parent.unwrap_or(module)
        }
    }

    pub(super) fn file_stem_is(&self, module: Module, stem: &str) -> bool {
        self.module_file(module)
            .is_some_and(|file| self.path(file).file_stem().is_some_and(|own| own == stem))
    }

    pub fn crate_root(&self, module: Module) -> Module {
        let is_root = |&module: &Module| {
            let folder = self
                .modules
                .entry(module)
                .parent
                .map_or("", |parent| self.module_name(parent));
            self.file_stem_is(module, "lib") || self.file_stem_is(module, "main") || folder == "bin"
        };
        self.ancestry(module).find(is_root).unwrap_or(module)
    }

    /// The project's own packages of a name that a file could import, nearest first.
    pub(super) fn packages(&self, from: FileId, name: &Name) -> Vec<Module> {
        let Some(tops) = self.modules.tops.get(name) else {
            return Vec::new();
        };
        let ancestors: Vec<_> = self.ancestry(self.folder_of(from)).collect();
        let distance = |module: Module| {
            self.ancestry(module)
                .find_map(|above| ancestors.iter().position(|&ancestor| ancestor == above))
        };
        let is_visible = |&module: &Module| {
            let parent = self.modules.entry(module).parent;
            let on_path = parent.is_some_and(|parent| {
                ancestors.contains(&parent) && !self.modules.is_package(parent)
                    || self.module_name(parent) == "src"
            });
            // A far-away folder that shares a library's name is more likely to be about it.
            let is_library = || self.catalog.owners(name).next().is_some();
            self.conventions.has_crates
                || on_path
                || (self.modules.is_package(module) && !is_library())
        };
        let mut found: Vec<_> = tops.iter().copied().filter(is_visible).collect();
        found.sort_by_key(|&module| distance(module));
        found
    }
}
