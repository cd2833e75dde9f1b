//! What a name stands for: an item, a global variable, or something of a library.

use std::sync::Arc;

use super::bounds::MAX_HOPS;
use super::evaluator::{At, Evaluator, Hop, Mode, Through};
use super::stores::is_assigned;
use super::value::{Callable, Opaque, Shape, Value};
use crate::graph::{NodeId, Store};
use crate::project::{FileId, ItemId, Symbol, line_before, occurrences};
use crate::sieve::{Use, may_assign};
use crate::syntax::form::{Name, Path};
use crate::syntax::outline::ItemKind;

pub type Bindings = Arc<[(ItemId, NodeId)]>;

impl<'p> Evaluator<'p> {
    pub fn path(&mut self, path: &Path, at: At) -> Value<'p> {
        let (symbol, rest) = self.project.resolve(self.item(at.frame), path);
        let name = path
            .segments
            .iter()
            .rev()
            .nth(rest.len())
            .map_or("", Name::as_str);
        let start = self.symbol(symbol, name, at);
        rest.iter()
            .fold(start, |value, name| self.member(&value, name, at))
    }

    pub fn symbol(&mut self, symbol: Symbol, name: &str, at: At) -> Value<'p> {
        match symbol {
            Symbol::Item(item) => match self.project.item(item).kind {
                ItemKind::Function => Callable::item(item, Vec::new()).into(),
                ItemKind::Module => Value::Namespace(symbol),
                _ => Value::Class(item),
            },
            Symbol::Variable(item, node) => self.global(item, node, name, at),
            Symbol::External(path) => self.external(path, at),
            Symbol::Module(_) => Value::Namespace(symbol),
        }
    }

    fn external(&mut self, path: Name, at: At) -> Value<'p> {
        if let Some(text) = self
            .project
            .catalog
            .libraries
            .iter()
            .find_map(|library| library.constants.get(path.as_str()))
        {
            return Value::literal(text);
        }
        self.source_at_path(&path, at)
            .map_or(Value::Namespace(Symbol::External(path)), Value::from)
    }

    /// What a statement outside any function leaves in a name, or a function later writes to it.
    pub fn global(&mut self, item: ItemId, node: NodeId, name: &str, at: At) -> Value<'p> {
        let project = self.project;
        let (reader, through) = (self.item(at.frame), Through::Global(name.into()));
        let is_next_statement = project.item(reader).kind == ItemKind::Statement
            && reader.file == item.file
            && item < reader
            && project.conventions.shares_objects;
        let is_running = |item: ItemId| {
            self.hops(at.frame)
                .any(|hop| hop.at.0 == item && hop.through == through)
        };
        let mut bindings = vec![(item, node)];
        if is_next_statement && self.mode == Mode::Shape {
            bindings[0] = project.first_binding((item, node), &name.into());
        }
        if !is_next_statement {
            if is_running(item) {
                return Value::Never;
            }
            if self.frame(at.frame).hops > 2 * MAX_HOPS {
                return self.cut_short(at, Vec::new());
            }
            let is_being_read = self
                .hops(at.frame)
                .any(|hop| hop.at.0.file == item.file && hop.through == through);
            let writers = if project.parent(item).is_none() && !is_being_read {
                self.writers(item.file, name)
            } else {
                Arc::default()
            };
            if self.mode == Mode::Full && project.parent(item).is_none() && !is_being_read {
                bindings.extend(self.outside_stores(item.file, name).iter());
            }
            for &writer in writers.iter() {
                bindings.extend(
                    project
                        .unit(writer)
                        .graph
                        .bindings
                        .iter()
                        .filter(|(bound, _)| bound == name)
                        .map(|&(_, node)| (writer, node)),
                );
            }
        }
        let reach = self.frame(at.frame).reach;
        let value = |(item, node): (ItemId, NodeId)| {
            let hop = Hop {
                to: at.frame,
                at: (item, project.unit(item).graph.span(node)),
                through: through.clone(),
            };
            let frame = self.visit(item, node, hop, reach);
            if is_next_statement {
                self.stay_near(frame, at.frame);
            }
            self.value(frame, node)
        };
        let value = Value::union(bindings.into_iter().map(value).collect::<Vec<_>>());
        if is_next_statement {
            value
        } else {
            self.shared_value(&value, at)
        }
    }

    /// The functions of a file that may change one of its variables.
    pub fn writers(&self, file: FileId, name: &str) -> Arc<[ItemId]> {
        self.shared.writers.get(&(file, name.into()), || {
            let text = self.project.text(file);
            let writes = |&at: &usize| {
                let line = line_before(text, at);
                line.trim_start().starts_with("global ")
                    || (!line.ends_with('.') && self.is_changed_in_place(&text[at + name.len()..]))
            };
            let items = occurrences(text, name)
                .filter(writes)
                .filter_map(|at| self.project.item_at(file, at));
            let mut functions: Vec<_> = items
                .filter(|&item| self.project.item(item).kind == ItemKind::Function)
                .collect();
            functions.dedup();
            functions.into()
        })
    }

    /// The values that other files assign to a file's variable: `settings.ORDER = order`.
    fn outside_stores(&self, module: FileId, name: &str) -> Bindings {
        let project = self.project;
        let own = project.module_of(module);
        let in_item = |item: ItemId| {
            let graph = &project.unit(item).graph;
            let is_ours = move |store: &&Store| {
                let owner = graph
                    .path(graph.unassigned(store.owner))
                    .filter(|_| store.field == name);
                owner.is_some_and(|owner| {
                    project.resolve(item, &owner) == (Symbol::Module(own), &[])
                })
            };
            graph
                .stores
                .iter()
                .filter(is_ours)
                .map(move |store| (item, store.value.node))
        };
        let in_file = |file: FileId| {
            let text = project.text(file);
            let assigns = |&at: &usize| {
                let after = &text[at + name.len()..];
                text[..at].ends_with('.')
                    && !text[..at].ends_with("self.")
                    && after
                        .as_bytes()
                        .first_chunk()
                        .is_some_and(|&two| may_assign(two))
                    && is_assigned(after)
            };
            let places = occurrences(text, name).filter(assigns);
            let mut items: Vec<_> = places.filter_map(|at| project.item_at(file, at)).collect();
            items.dedup();
            items.into_iter().flat_map(in_item)
        };
        self.shared.outside_stores.get(&(module, name.into()), || {
            let stem = project.module_name(own);
            let files = project.files_near(module, &[(name, Use::Assigned), (stem, Use::Any)]);
            let counts = |&file: &FileId| {
                project.conventions.shares_objects
                    && !project.is_test_file(file)
                    && project.mentions(file, stem)
            };
            files.into_iter().filter(counts).flat_map(in_file).collect()
        })
    }

    /// A value that other code can reach, and so may have changed in ways that were not seen.
    pub fn shared_value(&mut self, value: &Value<'p>, at: At) -> Value<'p> {
        if !self.project.conventions.shares_objects {
            return value.clone();
        }
        let is_empty = |value: &Value<'p>| {
            matches!(
                value,
                Value::Collection(collection) if collection.items.is_empty()
            )
        };
        if value.alternatives().iter().any(is_empty)
            && value
                .alternatives()
                .iter()
                .all(|one| is_empty(one) || matches!(one, Value::None))
        {
            return self.unknown(at).into();
        }
        self.each(value, |this, value| {
            match this
                .class_of(value)
                .filter(|_| !matches!(value, Value::Opaque(_)))
            {
                Some(class) => Opaque {
                    made: Some(value.clone()),
                    ..this.unknown(at).shaped(Shape::Instance(class))
                }
                .into(),
                None => value.clone(),
            }
        })
    }
}
