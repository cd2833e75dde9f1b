//! Who an item is for: the package's users, or only its tests.

use super::{FileId, ItemId, Module, Project, occurrences};
use crate::syntax::outline::ItemKind;

const TEST_FOLDERS: [&str; 4] = ["tests", "test", "benches", "benchmarks"];
const EXAMPLE_FOLDERS: [&str; 3] = ["examples", "example", "example_dags"];
const GENERATED_MARKS: [&str; 2] = ["DO NOT EDIT", "@generated"];
const MIGRATION_FOLDERS: [&str; 4] = ["migrations", "migration", "db_migrations", "alembic"];

impl Project<'_> {
    fn lies_in(&self, file: FileId, folders: &[&str]) -> bool {
        self.path(file)
            .parent()
            .into_iter()
            .flatten()
            .any(|name| folders.iter().any(|folder| name == *folder))
    }

    /// Whether a file holds tests or examples, by its path alone.
    pub fn is_test_file(&self, file: FileId) -> bool {
        *self.files[file as usize]
            .is_test
            .get_or_init(|| self.is_named_for_tests(file))
    }

    fn is_named_for_tests(&self, file: FileId) -> bool {
        let stem = self
            .path(file)
            .file_stem()
            .and_then(|stem| stem.to_str())
            .unwrap_or_default();
        let named = !self.conventions.has_crates
            && (stem.starts_with("test_") || stem.ends_with("_test") || stem == "conftest");
        named
            || stem == "tests"
            || self.lies_in(file, &TEST_FOLDERS)
            || self.lies_in(file, &EXAMPLE_FOLDERS)
    }

    pub fn is_test(&self, item: ItemId) -> bool {
        let marked = |id: ItemId| self.attributes(id).contains("test") && self.unit(id).header.test;
        self.is_test_file(item.file)
            || self.conventions.has_crates
                && (self
                    .declarations(item.file)
                    .any(|(_, declaration)| declaration.is_some_and(marked))
                    || self.enclosing(item).skip(1).chain([item]).any(marked))
    }

    /// The text of an item before its body, if it starts with attributes.
    fn attributes(&self, item: ItemId) -> &str {
        let text = Some(self.item_text(item)).filter(|text| text.starts_with('#'));
        text.and_then(|text| text.split(" {\n").next())
            .unwrap_or_default()
    }

    /// Whether an item is a test, an example or a migration, whose values are its author's own.
    pub fn is_auxiliary(&self, item: ItemId) -> bool {
        self.lies_in(item.file, &MIGRATION_FOLDERS) || self.is_test(item)
    }

    /// Whether an item is a test or a step of a migration that is handed no input and reads none.
    pub fn is_self_contained(&self, item: ItemId) -> bool {
        let (text, name) = (self.item_text(item), self.item(item).name.as_str());
        let Some(after) = occurrences(text, name)
            .next()
            .map(|at| &text[at + name.len()..])
        else {
            return false;
        };
        let is_uncalled = name.starts_with("test") || after.starts_with("()");
        let is_flat = || {
            !["def ", "fn ", "lambda", "|"]
                .iter()
                .any(|word| after.contains(word))
        };
        self.item(item).kind == ItemKind::Function
            && is_uncalled
            && is_flat()
            && !text.contains("request")
            && !self.lies_in(item.file, &EXAMPLE_FOLDERS)
            && self.is_auxiliary(item)
    }

    /// Whether a statement is one long block of a generated file, such as protobuf's compiler
    /// writes. What it binds is as unknown as a library's names are.
    pub fn is_generated(&self, statement: ItemId) -> bool {
        let text = self.item_text(statement);
        let head = || &text[..text.floor_char_boundary(1024)];
        text.len() > 4096 && GENERATED_MARKS.iter().any(|mark| head().contains(mark))
    }

    /// Each module from a file's own up to its crate's root, with the `mod` item that declares it.
    fn declarations(&self, file: FileId) -> impl Iterator<Item = (Module, Option<ItemId>)> {
        let own = self.module_of(file);
        let root = self.crate_root(own);
        let declaration = |module: Module| {
            let file = self.module_file(self.ancestry(module).nth(1)?)?;
            let is_it = |item: &crate::syntax::outline::Item| {
                item.kind == ItemKind::Module && item.name == *self.module_name(module)
            };
            Some(ItemId {
                file,
                index: self.items(file).iter().position(is_it)? as u32,
            })
        };
        self.ancestry(own)
            .take_while(move |&module| module != root)
            .map(move |module| (module, declaration(module)))
    }

    /// Whether code outside the package can call a function, or make a class.
    pub fn is_public(&self, item: ItemId) -> bool {
        if !self.conventions.has_crates {
            return self.enclosing(item).all(|id| self.unit(id).header.public);
        }
        let parent = self
            .parent(item)
            .filter(|&parent| self.item(parent).kind != ItemKind::Module);
        let through_trait = parent.is_some_and(|parent| {
            self.unit(parent).header.interface || !self.unit(parent).header.bases.is_empty()
        });
        let named = match self.owner(item) {
            Some(class) if self.item(class).kind == ItemKind::Class => class,
            Some(extension) => match self.ancestors(extension).nth(1) {
                Some(implemented) => implemented,
                None => return through_trait && self.is_in_library(item.file),
            },
            None => item,
        };
        // A public type can be handed out even from a private module.
        (through_trait || self.unit(item).header.public)
            && self.unit(named).header.public
            && self.is_in_library(item.file)
            && (named != item || self.is_reachable(named))
    }

    fn is_in_library(&self, file: FileId) -> bool {
        let root = self.crate_root(self.module_of(file));
        let is_loose = || root == self.module_of(file) && !self.text(file).contains("fn main(");
        self.file_stem_is(root, "lib") || (!self.file_stem_is(root, "main") && is_loose())
    }

    /// Whether every module above an item is public, or re-exports what lies below it.
    fn is_reachable(&self, item: ItemId) -> bool {
        let name = &self.item(item).name;
        let inline = self
            .enclosing(item)
            .skip(1)
            .map(|module| (&self.item(module).name, Some(module)));
        let files = self
            .declarations(item.file)
            .map(|(module, declaration)| (self.module_name(module), declaration));
        let mut reachable = true;
        for (module, declaration) in inline.chain(files) {
            let Some(declaration) = declaration else {
                continue;
            };
            let re_exports = |word: &str, with: &str| {
                let mut statements = occurrences(self.text(declaration.file), word)
                    .filter_map(|at| self.item_at(declaration.file, at));
                statements.any(|id| {
                    self.is_import(id)
                        && self.unit(id).header.public
                        && self.item_text(id).contains(with)
                })
            };
            reachable = re_exports(name, "")
                || (reachable && (self.unit(declaration).header.public || re_exports(module, "*")));
        }
        reachable
    }

    /// Whether the package offers a public item to its users, and not only to itself.
    pub fn is_exported(&self, item: ItemId) -> bool {
        if self.conventions.has_crates || !self.is_public(item) {
            return self.is_public(item);
        }
        let outermost = self.enclosing(item).last().unwrap_or(item);
        let name = &self.item(outermost).name;
        let lists = |file: FileId| {
            let mut statements =
                occurrences(self.text(file), name).filter_map(|at| self.item_at(file, at));
            statements.any(|id| {
                self.item(id).name == "__all__" || (file != item.file && self.is_import(id))
            })
        };
        let packages = self
            .ancestry(self.module_of(item.file))
            .filter_map(|module| self.module_file(module));
        self.exports.get(&outermost, || {
            packages
                .filter(|&file| self.mentions(file, name))
                .any(lists)
        })
    }
}
