//! Follows one name through scopes, imports and wildcard imports.

use super::{FileId, ItemId, Project, Symbol};
use crate::graph::{Node, NodeId};
use crate::syntax::form::{Anchor, Name, Path};
use crate::syntax::outline::ItemKind;

/// How many imports one name is followed through. This also ends import cycles.
const MAX_IMPORTS: u32 = 256;

/// The names of a file, or of a class or module inside it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Scope {
    pub file: FileId,
    pub container: Option<u32>,
}

impl Scope {
    pub fn inside(container: ItemId) -> Self {
        Self {
            file: container.file,
            container: Some(container.index),
        }
    }

    fn top(file: FileId) -> Self {
        Self {
            file,
            container: None,
        }
    }
}

pub(super) struct Resolver<'a, 'p> {
    project: &'a Project<'p>,
    budget: u32,
    /// The names being looked for in wildcard imports, which may import each other.
    searching: Vec<(Scope, Name)>,
}

impl<'a, 'p> Resolver<'a, 'p> {
    pub fn new(project: &'a Project<'p>) -> Self {
        Self {
            project,
            budget: MAX_IMPORTS,
            searching: Vec::new(),
        }
    }

    pub fn path<'s>(&mut self, from: ItemId, path: &'s Path) -> (Symbol, &'s [Name]) {
        let project = self.project;
        let external = || (Symbol::External(path.segments.join(".").into()), &[][..]);
        let own_module = project.module_of(from.file);
        let (start, mut rest) = match (path.anchor, &path.segments[..]) {
            (Anchor::OwnClass, rest) => (project.owner(from).map(Symbol::Item), rest),
            (Anchor::Crate, rest) => (Some(Symbol::Module(project.crate_root(own_module))), rest),
            (Anchor::Folder(levels), rest) => (
                project
                    .ancestry(project.folder_of(from.file))
                    .nth(levels as usize)
                    .map(Symbol::Module),
                rest,
            ),
            (Anchor::Module(levels), rest) => {
                let inline = project
                    .enclosing(from)
                    .skip(1)
                    .filter(|&id| project.item(id).kind == ItemKind::Module)
                    .map(Symbol::Item);
                (
                    inline
                        .chain(project.ancestry(own_module).map(Symbol::Module))
                        .nth(levels as usize),
                    rest,
                )
            }
            (Anchor::Scope, [first, rest @ ..]) => {
                match self.remembered_in_scope(from, first, !rest.is_empty()) {
                    None if project.conventions.has_crates => {
                        return self
                            .in_packages(from, &path.segments)
                            .unwrap_or_else(external);
                    }
                    found => (found, rest),
                }
            }
            (Anchor::Packages, segments) => {
                return self.in_packages(from, segments).unwrap_or_else(external);
            }
            (Anchor::Scope, []) => return external(),
        };
        let Some(mut symbol) = start else {
            return external();
        };
        while let Some((name, after)) = rest.split_first().filter(|_| self.is_module(&symbol)) {
            match self.step(&symbol, name, from, !after.is_empty()) {
                Some(member) => (symbol, rest) = (member, after),
                None => return self.by_name(from, &path.segments).unwrap_or_else(external),
            }
        }
        (symbol, rest)
    }

    fn is_module(&self, symbol: &Symbol) -> bool {
        match symbol {
            Symbol::Item(id) => self.project.item(*id).kind == ItemKind::Module,
            Symbol::Module(_) | Symbol::External(_) => true,
            Symbol::Variable(..) => false,
        }
    }

    /// One segment of a path. One that more follow is a submodule if there is one.
    fn step(
        &mut self,
        module: &Symbol,
        name: &Name,
        from: ItemId,
        continues: bool,
    ) -> Option<Symbol> {
        match module {
            Symbol::Module(module)
                if continues && let Some(below) = self.project.submodule(*module, name) =>
            {
                Some(Symbol::Module(below))
            }
            Symbol::Module(own)
                if self.is_fresh() && self.project.module_file(*own) != Some(from.file) =>
            {
                self.project.module_member(module, name)
            }
            _ => self.member(module, name, Some(from)),
        }
    }

    /// Whether no import has been followed yet, so that an answer holds for whoever asks.
    fn is_fresh(&self) -> bool {
        self.budget == MAX_IMPORTS && self.searching.is_empty()
    }

    fn in_packages<'s>(
        &mut self,
        from: ItemId,
        segments: &'s [Name],
    ) -> Option<(Symbol, &'s [Name])> {
        let (first, segments) = segments.split_first()?;
        // A namespace package is spread over folders, of which one has the rest of the path.
        let inside = self
            .project
            .packages(from.file, first)
            .into_iter()
            .find_map(|package| {
                let (mut symbol, mut rest) = (Symbol::Module(package), segments);
                while let Some((name, after)) =
                    rest.split_first().filter(|_| self.is_module(&symbol))
                {
                    (symbol, rest) = (self.step(&symbol, name, from, !after.is_empty())?, after);
                }
                Some((symbol, rest))
            });
        inside.or_else(|| {
            self.macro_named(from, first)
                .map(|symbol| (symbol, segments))
        })
    }

    /// A path into the project that cannot be followed, as through `#[path]`, by its last name.
    fn by_name<'s>(&mut self, from: ItemId, segments: &'s [Name]) -> Option<(Symbol, &'s [Name])> {
        let project = self.project;
        let position = segments
            .iter()
            .position(|name| name.starts_with(char::is_uppercase))
            .unwrap_or(segments.len().checked_sub(1)?);
        let name = Name::new(segments[position].trim_end_matches('!'));
        let mut found = project
            .definitions(from.file, &name, &[], 4)
            .filter(|_| project.conventions.has_crates)?;
        found.retain(|&id| {
            id != from
                && project
                    .parent(id)
                    .is_none_or(|parent| project.item(parent).kind == ItemKind::Module)
        });
        let [only] = found[..] else { return None };
        let scope = Scope {
            file: only.file,
            container: project.item(only).parent,
        };
        Some((self.own(scope, &name, None)?, &segments[position + 1..]))
    }

    /// Macros are visible by where they are written, without an import.
    fn macro_named(&mut self, from: ItemId, name: &Name) -> Option<Symbol> {
        name.ends_with('!')
            .then(|| self.by_name(from, std::slice::from_ref(name)))?
            .map(|(symbol, _)| symbol)
    }

    pub fn member(&mut self, module: &Symbol, name: &Name, from: Option<ItemId>) -> Option<Symbol> {
        let project = self.project;
        match module {
            Symbol::External(path) => Some(Symbol::External(format!("{path}.{name}").into())),
            Symbol::Item(container) => self.in_module(Scope::inside(*container), name, from),
            Symbol::Module(module) => {
                let own = project
                    .module_file(*module)
                    .and_then(|file| self.in_module(Scope::top(file), name, from));
                own.or_else(|| project.submodule(*module, name).map(Symbol::Module))
                    .or_else(|| {
                        let path = format!("{}.{name}", project.module_name(*module));
                        // A folder can share its name with a library: `mysql.connector`.
                        (!project.conventions.has_crates
                            && project.catalog.owners(&path).next().is_some())
                        .then(|| Symbol::External(path.into()))
                    })
            }
            Symbol::Variable(..) => None,
        }
    }

    /// All the functions of a scope see the same names, unless they import some for themselves.
    fn remembered_in_scope(
        &mut self,
        from: ItemId,
        name: &Name,
        continues: bool,
    ) -> Option<Symbol> {
        let project = self.project;
        let item = project.item(from);
        if !self.is_fresh()
            || item.kind == ItemKind::Statement
            || (project.conventions.has_crates && imports_all(project.item_text(from)))
        {
            return self.in_scope(from, name, continues);
        }
        let module = project
            .enclosing(from)
            .skip(1)
            .find(|&id| project.item(id).kind == ItemKind::Module);
        let key = (module.map(|module| module.index), name.clone(), continues);
        project.outline(from.file).meanings.get(&key, || {
            Resolver::new(project).in_scope(from, name, continues)
        })
    }

    fn in_scope(&mut self, from: ItemId, name: &Name, continues: bool) -> Option<Symbol> {
        let project = self.project;
        let item = project.item(from);
        let parent = project.parent(from);
        // Only the statements of a class body see its other names.
        if item.kind == ItemKind::Statement
            && let Some(class) =
                parent.filter(|&parent| project.item(parent).kind == ItemKind::Class)
            && let Some(found) = self.own(Scope::inside(class), name, Some(from))
        {
            return Some(found);
        }
        let module = project
            .enclosing(from)
            .skip(1)
            .find(|&id| project.item(id).kind == ItemKind::Module);
        let scope = module.map_or(Scope::top(from.file), Scope::inside);
        if continues
            && project.conventions.has_crates
            && module.is_none()
            && let Some(below) = project.submodule(project.module_of(from.file), name)
        {
            let declared = project
                .binders(from.file, name)
                .iter()
                .any(|&index| project.items(from.file)[index as usize].kind == ItemKind::Module);
            if declared {
                return Some(Symbol::Module(below));
            }
        }
        let found = self.in_module(scope, name, Some(from));
        if found.is_none()
            && project.conventions.has_crates
            && item.kind == ItemKind::Function
            && imports_all(project.item_text(from))
            && !self.searching.contains(&(scope, Name::default()))
        {
            // The import's own path is resolved without the function's imports.
            self.searching.push((scope, Name::default()));
            let found = project
                .unit(from)
                .wildcard_imports
                .iter()
                .find_map(|module| self.through_wildcard(from, module, name));
            self.searching.pop();
            return found;
        }
        found
    }

    fn in_module(&mut self, scope: Scope, name: &Name, from: Option<ItemId>) -> Option<Symbol> {
        let project = self.project;
        let before = from.filter(|&from| {
            from.file == scope.file
                && project.item(from).parent == scope.container
                && project.item(from).kind == ItemKind::Statement
        });
        if let Some(found) = self.own(scope, &name.trim_end_matches('!').into(), before) {
            return Some(match found {
                Symbol::External(path) if name.ends_with('!') => {
                    Symbol::External(format!("{path}!").into())
                }
                found => found,
            });
        }
        let wildcards = project.wildcard_statements(scope.file);
        let is_wildcard = |from: ItemId| from.file == scope.file && wildcards.contains(&from.index);
        if wildcards.is_empty() {
            None
        } else if self.is_fresh() && !from.is_some_and(is_wildcard) {
            let known = &project.outline(scope.file).through_wildcards;
            known.get(&(scope.container, name.clone()), || {
                Resolver::new(project).in_wildcards(scope, name, None)
            })
        } else {
            self.in_wildcards(scope, name, from)
        }
    }

    fn in_wildcards(&mut self, scope: Scope, name: &Name, from: Option<ItemId>) -> Option<Symbol> {
        let project = self.project;
        let key = (scope, name.clone());
        if self.searching.contains(&key) {
            return None;
        }
        self.searching.push(key);
        let statements = project
            .wildcard_statements(scope.file)
            .iter()
            .map(|&index| ItemId {
                file: scope.file,
                index,
            });
        let mut statements =
            statements.filter(|&id| project.item(id).parent == scope.container && Some(id) != from);
        let found = statements.find_map(|id| {
            project
                .unit(id)
                .wildcard_imports
                .iter()
                .find_map(|module| self.through_wildcard(id, module, name))
        });
        self.searching.pop();
        found
    }

    fn through_wildcard(&mut self, from: ItemId, module: &Path, name: &Name) -> Option<Symbol> {
        self.budget = self.budget.checked_sub(1)?;
        let (module, []) = self.path(from, module) else {
            return None;
        };
        match self
            .member(&module, name, None)
            .filter(|_| self.is_module(&module))?
        {
            // A library's module has a path for every name, of which the import gives only those
            // known.
            Symbol::External(path)
                if self.is_made_up(&module, &path) && !self.project.catalog.knows(&path) =>
            {
                None
            }
            found => Some(found),
        }
    }

    fn is_made_up(&self, module: &Symbol, path: &str) -> bool {
        match module {
            Symbol::Module(module) => path
                .rsplit_once('.')
                .is_some_and(|(start, _)| start == self.project.module_name(*module)),
            module => matches!(module, Symbol::External(_)),
        }
    }

    /// A name that the scope itself binds. A statement sees what came `before` it.
    pub fn own(&mut self, scope: Scope, name: &Name, before: Option<ItemId>) -> Option<Symbol> {
        let project = self.project;
        let binders = project.binders(scope.file, name);
        let in_order = project.conventions.shares_objects;
        let visible = &binders[..before.filter(|_| in_order).map_or(binders.len(), |before| {
            binders.partition_point(|&index| index < before.index)
        })];
        let id = |&index: &u32| ItemId {
            file: scope.file,
            index,
        };
        let in_scope =
            |&id: &ItemId| project.item(id).parent == scope.container && Some(id) != before;
        let candidates = || visible.iter().rev().map(id).filter(in_scope);
        // Other statements mostly just use a function, class or import, so they are not parsed.
        let is_setter = |id| {
            project
                .item_text(id)
                .strip_prefix('@')
                .is_some_and(|decorator| decorator.starts_with(&format!("{name}.")))
        };
        let is_generated = |id| before.is_none() && project.is_generated(id);
        let definers = project.definers(scope.file, name);
        let count = definers.partition_point(|index| Some(index) <= visible.last());
        let mut definers = definers[..count].iter().rev().map(id).filter(in_scope);
        let plain = definers.find(|&id| {
            (project.item(id).name == *name
                && !is_setter(id)
                && project.item(id).kind != ItemKind::Module)
                || project.is_import(id) && self.bound(id, name).is_some()
        });
        let statement = match plain {
            Some(id) if project.item(id).kind != ItemKind::Statement => {
                return Some(Symbol::Item(id));
            }
            Some(id) if project.is_import(id) => Some(id),
            _ => candidates().find(|&id| {
                project.item(id).kind == ItemKind::Statement
                    && (is_generated(id) || self.bound(id, name).is_some())
            }),
        };
        if statement.is_some_and(is_generated) {
            return Some(Symbol::External(name.clone()));
        }
        let Some(statement) = statement else {
            return candidates()
                .find(|&id| {
                    project.item(id).kind == ItemKind::Module
                        && project.item(id).body_start.is_some()
                })
                .map(Symbol::Item);
        };
        let node = self.bound(statement, name)?;
        let Node::Path(path) = project.unit(statement).graph.node(node) else {
            return Some(Symbol::Variable(statement, node));
        };
        self.budget = self.budget.checked_sub(1)?;
        match self.path(statement, path) {
            (symbol, []) => Some(symbol),
            _ => Some(Symbol::Variable(statement, node)),
        }
    }

    fn bound(&self, statement: ItemId, name: &Name) -> Option<NodeId> {
        self.project
            .unit(statement)
            .graph
            .bindings
            .iter()
            .rfind(|(bound, _)| bound == name)
            .map(|&(_, node)| node)
    }
}

/// Whether Rust code has a wildcard import. Stars are far rarer in it than colons.
fn imports_all(code: &str) -> bool {
    memchr::memchr_iter(b'*', code.as_bytes()).any(|at| code[..at].ends_with("::"))
}
