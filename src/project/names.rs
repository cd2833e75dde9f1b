//! What a name means, and which items may give it a meaning.

use std::sync::Arc;

use super::resolver::{Resolver, Scope};
use super::{FileId, ItemId, Module, Project, occurrences};
use crate::graph::{Node, NodeId};
use crate::sieve::Use;
use crate::syntax::form::{Anchor, Name, Path};
use crate::syntax::outline::{ItemKind, word_at};

/// A longer statement is parsed for a name only if it plainly assigns or imports it.
const MAX_LOOSE_STATEMENT: usize = 16 << 10;

/// A name that is in more files than this, and is defined in more than that, has many meanings. It
/// is taken for a module's own only in the files that import the module.
const MAX_NAMING_FILES: usize = 64;
const MAX_DEFINING_FILES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Symbol {
    /// A function, a class, or a module that is written inside a file.
    Item(ItemId),
    Module(Module),
    /// What a statement leaves in a name.
    Variable(ItemId, NodeId),
    /// A dotted path outside the project.
    External(Name),
}

impl Project<'_> {
    /// Resolves as much of a path as names modules and their members, and gives the rest.
    pub fn resolve<'s>(&self, from: ItemId, path: &'s Path) -> (Symbol, &'s [Name]) {
        Resolver::new(self).path(from, path)
    }

    /// Resolves the name of a type, looking through aliases and conditional imports.
    pub fn resolve_type(&self, from: ItemId, path: &Path) -> Symbol {
        let (mut from, mut path) = (from, path.clone());
        for _ in 0..8 {
            let (symbol, rest) = self.resolve(from, &path);
            let nested = |symbol, name: &Name| match symbol {
                Symbol::Item(class) => self.symbol_in(class, name),
                _ => None,
            };
            let Symbol::Variable(item, node) = symbol else {
                return rest
                    .iter()
                    .try_fold(symbol, nested)
                    .unwrap_or(Symbol::External(path.name().into()));
            };
            let Some(mut alias) = self.alias(item, node) else {
                return symbol;
            };
            alias.segments.extend_from_slice(rest);
            (from, path) = (item, alias);
        }
        Symbol::External(path.name().into())
    }

    fn alias(&self, item: ItemId, node: NodeId) -> Option<Path> {
        let graph = &self.unit(item).graph;
        match graph.node(graph.object(node)) {
            Node::Branch {
                then, otherwise, ..
            } => self
                .alias(item, *then)
                .or_else(|| self.alias(item, *otherwise)),
            Node::Either(all) => all
                .iter()
                .filter(|&&one| one < node)
                .find_map(|&one| self.alias(item, one)),
            _ => graph.path(node),
        }
    }

    /// A member of a module, or the path that it would have outside the project.
    pub fn module_member(&self, module: &Symbol, name: &Name) -> Option<Symbol> {
        let find = || Resolver::new(self).member(module, name, None);
        if let Symbol::Module(module) = module {
            self.module_members.get(&(*module, name.clone()), find)
        } else {
            find()
        }
    }

    /// A name that a class itself defines.
    pub fn symbol_in(&self, container: ItemId, name: &Name) -> Option<Symbol> {
        Resolver::new(self).own(Scope::inside(container), name, None)
    }

    /// What the statements before `statement` left in a name.
    pub fn earlier(&self, statement: ItemId, name: &Name) -> Option<Symbol> {
        let scope = Scope {
            file: statement.file,
            container: self.item(statement).parent,
        };
        Resolver::new(self).own(scope, name, Some(statement))
    }

    /// The items that define a name, in any scope. Gives up beyond `limit` files.
    pub fn definitions(
        &self,
        near: FileId,
        name: &Name,
        beside: &[(&str, Use)],
        limit: usize,
    ) -> Option<Vec<ItemId>> {
        let words: Vec<_> = [(name.as_str(), Use::Defined)]
            .into_iter()
            .chain(beside.iter().copied())
            .collect();
        let defines = |&file: &FileId| {
            let text = self.text(file);
            let is_defined = |at: usize| {
                self.conventions.defining_words.iter().any(|word| {
                    text[..at]
                        .trim_end_matches([' ', '\t', '!'])
                        .ends_with(word)
                })
            };
            beside.iter().all(|(word, _)| self.mentions(file, word))
                && occurrences(text, name).any(is_defined)
        };
        let files: Vec<_> = self
            .files_near(near, &words)
            .into_iter()
            .filter(defines)
            .take(limit.saturating_add(1))
            .collect();
        let named = |&file: &FileId| {
            (0..)
                .zip(self.items(file))
                .filter(|(_, item)| item.name == *name && item.kind != ItemKind::Extension)
                .map(move |(index, _)| ItemId { file, index })
        };
        (files.len() <= limit).then(|| files.iter().flat_map(named).collect())
    }

    /// The files that may mean one of `file`'s definitions by this name.
    pub fn files_naming(&self, file: FileId, name: &str) -> Vec<FileId> {
        let mut files = self.files_near(file, &[(name, Use::Any)]);
        files.retain(|&other| self.mentions(other, name));
        if files.len() > MAX_NAMING_FILES
            && self
                .definitions(file, &name.into(), &[], MAX_DEFINING_FILES)
                .is_none()
        {
            let offers = |module: &Module| {
                self.module_file(*module).is_some_and(|own| {
                    self.mentions(own, name) || !self.wildcard_statements(own).is_empty()
                })
            };
            let modules: Vec<_> = self.ancestry(self.module_of(file)).filter(offers).collect();
            files.retain(|&other| modules.iter().any(|&module| self.may_import(other, module)));
        }
        files
    }

    /// The items of a file that may give a name a value, in order.
    pub fn binders(&self, file: FileId, name: &Name) -> Arc<[u32]> {
        self.outline(file).binders.get(name, || {
            if !self.mentions(file, name) {
                return Arc::default();
            }
            let text = self.text(file);
            let binds = |at: usize| {
                let id = self.item_at(file, at)?;
                let item = self.item(id);
                let assigned = || {
                    text[at + name.len()..]
                        .trim_start_matches([' ', '+'])
                        .starts_with('=')
                };
                let is_declared = || {
                    ["import ", "def ", "class ", "use "]
                        .iter()
                        .any(|word| super::line_before(text, at).contains(word))
                        || self.is_import(id)
                };
                let may_bind = match item.kind {
                    ItemKind::Statement => {
                        item.name == *name
                            || (item.name.is_empty()
                                && (item.span.range().len() <= MAX_LOOSE_STATEMENT
                                    || is_declared()))
                            || assigned()
                    }
                    ItemKind::Extension => false,
                    _ => item.name == *name,
                };
                may_bind.then_some(id.index)
            };
            let mut found: Vec<_> = occurrences(text, name).filter_map(binds).collect();
            found.dedup();
            found.into()
        })
    }

    /// The binders that plainly define or import a name.
    pub(super) fn definers(&self, file: FileId, name: &Name) -> Arc<[u32]> {
        self.outline(file).definers.get(name, || {
            let defines = |&index: &u32| {
                let id = ItemId { file, index };
                self.item(id).name == *name || self.is_import(id)
            };
            self.binders(file, name)
                .iter()
                .copied()
                .filter(defines)
                .collect()
        })
    }

    /// The binding that gave a variable its object, past the statements that only use it.
    pub fn first_binding(&self, mut binding: (ItemId, NodeId), name: &Name) -> (ItemId, NodeId) {
        let known = &self.outline(binding.0.file).first_bindings;
        let mut passed = Vec::new();
        loop {
            let (statement, node) = binding;
            let key = (statement.index, name.clone());
            if let Some(first) = known.peek(&key) {
                binding = first;
                break;
            }
            let graph = &self.unit(statement).graph;
            let only_uses = matches!(
                graph.node(graph.object(node)),
                Node::Path(path)
                    if path.anchor == Anchor::Scope && path.segments == [name.clone()]
            );
            match only_uses.then(|| self.earlier(statement, name)).flatten() {
                Some(Symbol::Variable(item, node))
                    if item.file == statement.file && item < statement =>
                {
                    binding = (item, node)
                }
                _ => break,
            }
            passed.push(key);
        }
        for key in passed {
            known.get(&key, || binding);
        }
        binding
    }

    pub fn is_import(&self, statement: ItemId) -> bool {
        let text = self.item_text(statement);
        // A statement can be a table on one line, and is asked about once for each name in it.
        let text = &text[..text.floor_char_boundary(2048)];
        let after_attributes = text
            .lines()
            .map(str::trim_start)
            .find(|line| !line.starts_with('#') && !line.starts_with("//"))
            .unwrap_or(text);
        let mut words = after_attributes
            .split_whitespace()
            .skip_while(|word| word_at(word, 0) == "pub");
        self.item(statement).kind == ItemKind::Statement
            && words
                .next()
                .is_some_and(|word| self.conventions.importing_words.contains(&word))
    }

    /// Whether an item may import a name for itself, which only parsing it can resolve.
    pub fn imports_locally(&self, item: ItemId, name: &str) -> bool {
        let text = self.item_text(item);
        let mut starts = self
            .conventions
            .importing_words
            .iter()
            .flat_map(|word| occurrences(text, word))
            .filter(|&at| super::line_before(text, at).trim().is_empty());
        starts.any(|at| {
            let line = text[at..].lines().next().unwrap_or_default();
            line.ends_with(['(', '{', '\\'])
                || line.contains('*')
                || occurrences(line, name).next().is_some()
        })
    }

    pub fn wildcard_statements(&self, file: FileId) -> &[u32] {
        self.outline(file).wildcards.get_or_init(|| {
            let text = self.text(file);
            let is_wildcard = |&at: &usize| {
                let before = text[..at].trim_end();
                before.ends_with("import")
                    || (self.conventions.has_crates && before.ends_with([':', '{', ',']))
            };
            let items = memchr::memchr_iter(b'*', text.as_bytes())
                .filter(is_wildcard)
                .filter_map(|at| self.item_at(file, at));
            let mut found: Vec<_> = items
                .filter(|&id| {
                    self.item(id).kind == ItemKind::Statement && self.item(id).name.is_empty()
                })
                .map(|id| id.index)
                .collect();
            found.dedup();
            found
        })
    }
}
