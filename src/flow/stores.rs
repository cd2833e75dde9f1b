//! Finds the places that give a field a value, parsing only those that look as if they do.

use std::sync::Arc;

use super::evaluator::{Evaluator, Mode};
use super::value::{Shape, Value};
use crate::graph::NodeId;
use crate::library::Meaning;
use crate::project::{FileId, ItemId, occurrences};
use crate::sieve::Use;
use crate::syntax::form::{ATTRIBUTES, Name, Role};
use crate::syntax::outline::{ItemKind, word_at, word_before};

/// With a name in more files than this, only those that also name the class are searched.
const MAX_FILES_BY_NAME: usize = 12;

/// What code holds if it sets an attribute by its name.
const BY_NAME: [&str; 4] = ["setattr", "__setattr__", "__dict__", "vars"];

/// These only restore or pass on what other code has stored.
const RELAYING_METHODS: [&str; 2] = ["__setstate__", "__setattr__"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Store {
    /// A method, which may check the value before it returns.
    Method(ItemId),
    Assignment(ItemId, NodeId),
    /// A map whose keys name the fields that it sets.
    Attributes(ItemId, NodeId),
    /// An expression that makes an object of the class.
    Construction(ItemId, NodeId),
}

impl<'p> Evaluator<'p> {
    /// A few methods that assign a field, of the nearest class that has any: enough to tell its
    /// type.
    pub fn own_stores(&self, class: ItemId, name: &Name) -> Arc<[Store]> {
        self.shared.first_stores.get(&(class, name.clone()), || {
            self.find_own_stores(class, name).into()
        })
    }

    fn find_own_stores(&self, class: ItemId, name: &Name) -> Vec<Store> {
        let project = self.project;
        let in_class = |class: ItemId| {
            let (start, text) = (
                project.item(class).span.start as usize,
                project.item_text(class),
            );
            let assigned = occurrences(text, name).filter(|&at| {
                text[..at].ends_with("self.") && is_assigned(&text[at + name.len()..])
            });
            let items = assigned.filter_map(|at| project.item_at(class.file, start + at));
            let mut methods: Vec<_> = items
                .filter(|&item| project.item(item).kind == ItemKind::Function)
                .map(Store::Method)
                .collect();
            methods.dedup();
            methods.truncate(3);
            Some(methods).filter(|methods| !methods.is_empty())
        };
        project
            .ancestors(class)
            .filter(|&class| project.mentions(class.file, name))
            .find_map(in_class)
            .unwrap_or_default()
    }

    pub fn all_stores(&self, class: ItemId, name: &Name) -> Arc<[Store]> {
        self.shared.stores.get(&(class, name.clone()), || {
            let family = self.project.family(class);
            let (files, is_rare) = self.storing_files(class, name);
            let in_file = |file| {
                let items = self.storing_items(file, &family, name);
                self.stores_in(&items, class, &family, name, is_rare || file == class.file)
            };
            let mut stores: Vec<_> = files.into_iter().flat_map(in_file).collect();
            let by_name = self.stores_by_name(class);
            let others: Vec<_> = by_name
                .iter()
                .filter(|store| !stores.contains(store))
                .collect();
            stores.extend(others);
            stores.into()
        })
    }

    /// The places that may set any field of a class: its methods, and the items that name it.
    fn stores_by_name(&self, class: ItemId) -> Arc<[Store]> {
        let (project, field) = (self.project, Name::new_inline(ATTRIBUTES));
        if !project.conventions.shares_objects {
            return Arc::default();
        }
        self.shared.stores.get(&(class, field.clone()), || {
            let (family, class_name) = (project.family(class), &project.item(class).name);
            let mut items = Vec::new();
            for word in BY_NAME {
                for file in self.files_with(class, word) {
                    let places = occurrences(project.text(file), word);
                    items.extend(places.filter_map(|at| project.item_at(file, at)));
                }
            }
            items.sort_unstable();
            items.dedup();
            items.retain(|&item| {
                project.item(item).body_start.is_none()
                    && !RELAYING_METHODS.contains(&project.item(item).name.as_str())
                    && (self.is_in_family(item, &family)
                        || occurrences(project.item_text(item), class_name)
                            .next()
                            .is_some())
            });
            self.stores_in(&items, class, &family, &field, false).into()
        })
    }

    fn is_in_family(&self, item: ItemId, family: &[ItemId]) -> bool {
        let owner = self.project.owner(item);
        owner.is_some_and(|owner| family.contains(&owner))
    }

    /// Whether any code may assign an attribute on a class itself, and not on one of its objects.
    /// With `by_any_name`, every variable but `self` is taken to hold the class.
    pub fn is_assigned_on_class(&self, class: ItemId, name: &Name, by_any_name: bool) -> bool {
        let assigns = |text: &str, at: usize| {
            let (before, after) = (&text[..at], &text[at + name.len()..]);
            let is_on_class = before.strip_suffix('.').is_some_and(|owner| {
                may_end_in_class(owner) || (by_any_name && !owner.ends_with("self"))
            });
            // A collection that the class holds also changes through its objects.
            (is_on_class && is_assigned(after))
                || ((is_on_class || before.ends_with("self.")) && self.is_changed_in_place(after))
        };
        self.shared
            .class_stores
            .get(&(class, name.clone(), by_any_name), || {
                let (files, _) = self.storing_files(class, name);
                let mut texts = files.into_iter().map(|file| self.project.text(file));
                texts.any(|text| occurrences(text, name).any(|at| assigns(text, at)))
                    || (self.files_with(class, "setattr").into_iter())
                        .any(|file| sets_on_class(self.project.text(file), name))
            })
    }

    /// The files that hold a word, and either name a class or define one of its family.
    fn files_with(&self, class: ItemId, word: &str) -> Vec<FileId> {
        let project = self.project;
        let class_name = &project.item(class).name;
        let mut files = project.files_near(class.file, &[(word, Use::Any), (class_name, Use::Any)]);
        files.retain(|&file| project.mentions(file, class_name));
        files.extend(project.family(class).iter().map(|member| member.file));
        files.sort_unstable();
        files.dedup();
        files.retain(|&file| project.mentions(file, word));
        files
    }

    /// The files to search for stores, and whether the name is so rare that they are all that have
    /// it.
    fn storing_files(&self, class: ItemId, name: &Name) -> (Vec<FileId>, bool) {
        let project = self.project;
        let by_name = project
            .files_near(class.file, &[(name, Use::Any)])
            .into_iter()
            .filter(|&file| project.mentions(file, name));
        let mut files: Vec<FileId> = by_name.take(MAX_FILES_BY_NAME + 1).collect();
        let is_rare = files.len() <= MAX_FILES_BY_NAME;
        if !is_rare {
            files = self.files_with(class, name);
        }
        files.retain(|&file| !project.is_test_file(file) || project.is_test_file(class.file));
        (files, is_rare)
    }

    /// The items of a file that look as if they store in a field of this name.
    fn storing_items(&self, file: FileId, family: &[ItemId], name: &Name) -> Vec<ItemId> {
        let project = self.project;
        let text = project.text(file);
        let code_at = |at| {
            project
                .item_at(file, at)
                .filter(|&item| project.item(item).body_start.is_none())
        };
        let may_store = |at: usize| {
            // setattr(self, "order", order)
            if text[..at].ends_with(['"', '\'']) {
                let sets = |&item: &ItemId| {
                    let code = project.item_text(item);
                    BY_NAME
                        .iter()
                        .any(|word| occurrences(code, word).next().is_some())
                };
                return code_at(at).filter(sets);
            }
            let (before, after) = (text[..at].strip_suffix('.')?, &text[at + name.len()..]);
            let start = before.trim_end_matches(|letter: char| {
                letter.is_alphanumeric() || letter == '_' || letter == '.'
            });
            let borrowed = ["&mut ", "write!(", "writeln!("]
                .iter()
                .any(|opener| start.ends_with(opener));
            (borrowed || is_assigned(after) || self.is_changed_in_place(after)).then_some(())?;
            code_at(at).filter(|&item| !before.ends_with("self") || self.is_in_family(item, family))
        };
        let mut items: Vec<_> = occurrences(text, name).filter_map(may_store).collect();
        items.dedup();
        items
    }

    /// With `on_any_object`, an object of unknown class is taken to be of this one.
    fn stores_in(
        &self,
        items: &[ItemId],
        class: ItemId,
        family: &[ItemId],
        name: &Name,
        on_any_object: bool,
    ) -> Vec<Store> {
        let project = self.project;
        let mut stores = Vec::new();
        for &item in items
            .iter()
            .filter(|&&item| !project.is_test(item) || project.is_test(class))
        {
            let graph = &project.unit(item).graph;
            let mut shapes = Evaluator::new(self.shared, Mode::Shape);
            let frame = shapes.open(item, None, 0);
            let method = graph
                .functions
                .first()
                .filter(|method| method.role != Role::Static && self.is_in_family(item, family));
            let receiver = method
                .and_then(|method| method.parameters.first())
                .map(|receiver| shapes.value(frame, receiver.node));
            for store in graph.stores.iter().filter(|store| store.field == *name) {
                shapes.next_question();
                let owner = shapes.value(frame, store.owner);
                let owner = shapes.unpatched(&owner);
                let is_own = matches!(
                    &receiver,
                    Some(own @ Value::Opaque(_))
                        if owner.alternatives().iter().any(|one| one.is_same(own))
                );
                let fits = |one: &Value<'p>| match (one, shapes.class_of(one)) {
                    (&Value::Class(other), _) | (_, Some(other)) => {
                        project.are_related(other, class)
                    }
                    (Value::Opaque(opaque), None) => {
                        on_any_object && matches!(opaque.shape, Shape::Unknown)
                    }
                    _ => false,
                };
                let found = if is_own {
                    Store::Method(item)
                } else if name == ATTRIBUTES {
                    Store::Attributes(item, store.value.node)
                } else {
                    Store::Assignment(item, store.value.node)
                };
                if (is_own || owner.alternatives().iter().any(fits)) && !stores.contains(&found) {
                    stores.push(found);
                }
            }
        }
        stores
    }

    /// Whether the code after a name changes the collection or text that it names.
    pub fn is_changed_in_place(&self, after: &str) -> bool {
        let mutates = |rest| {
            matches!(
                self.project.catalog.method(word_at(rest, 0), None),
                Some(Meaning::Does(operation)) if operation.mutates()
            )
        };
        match after.trim_start().split_at_checked(1) {
            Some((".", rest)) => mutates(rest),
            Some(("[", rest)) => {
                let line = rest.lines().next().unwrap_or_default();
                line.match_indices(']').any(|(at, _)| {
                    is_assigned(&line[at + 1..])
                        || line[at + 1..].strip_prefix('.').is_some_and(mutates)
                })
            }
            _ => false,
        }
    }
}

/// Whether the code after a name assigns to it.
pub fn is_assigned(after: &str) -> bool {
    let rest = after.trim_start_matches([' ', '\t']);
    match rest.as_bytes() {
        [b'=', b'=' | b'>', ..] => false,
        [b'=', ..] | [b'+' | b'|' | b'%', b'=', ..] => true,
        // An annotation, or one of several targets.
        [b':' | b',' | b')', ..] => rest.lines().next().is_some_and(|line| line.contains(" = ")),
        _ => false,
    }
}

/// Whether code ends in what is written like a class: `Model`, `cls`, `type(self)`,
/// `self.__class__`.
fn may_end_in_class(code: &str) -> bool {
    let word = word_before(code, code.len()).trim_matches('_');
    code.ends_with(')')
        || word.starts_with(char::is_uppercase)
        || word.ends_with("cls")
        || word.ends_with("lass")
}

/// Whether code calls `setattr` on what is written like a class, with this name or a computed one.
fn sets_on_class(code: &str, name: &str) -> bool {
    occurrences(code, "setattr").any(|at| {
        code[at..].split_once(',').is_some_and(|(owner, key)| {
            let written = key.trim_start().strip_prefix(['"', '\'']);
            may_end_in_class(owner) && written.is_none_or(|key| name.starts_with(word_at(key, 0)))
        })
    })
}
