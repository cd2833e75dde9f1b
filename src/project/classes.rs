//! Classes, what they derive from, and where their members are written.

use std::sync::Arc;

use super::{Cache, FileId, ItemId, Memo, Module, Project, Symbol, line_before, occurrences};
use crate::graph::NodeId;
use crate::sieve::Use;
use crate::syntax::form::{Name, Type};
use crate::syntax::outline::ItemKind;

const MAX_ANCESTORS: usize = 256;
/// A class with more descendants than this is a framework's base, and they have little in common.
const MAX_DESCENDANTS: usize = 64;
/// The most files that may define a method whose name alone is to tell what a call means.
const MAX_NAMESAKE_FILES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Base {
    Class(ItemId),
    External(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Member {
    /// A method or a nested class.
    Item(ItemId),
    Variable(ItemId, NodeId),
}

impl Base {
    pub fn external(&self) -> Option<&Name> {
        if let Self::External(path) = self {
            Some(path)
        } else {
            None
        }
    }
}

impl Member {
    pub fn item(self) -> Option<ItemId> {
        if let Self::Item(item) = self {
            Some(item)
        } else {
            None
        }
    }
}

/// The methods of each name, as code in a package with a twin sees them, or any other code.
pub(super) type Namesakes = Cache<(Option<Module>, Name), Option<Arc<[ItemId]>>>;

/// What has been worked out about one class.
#[derive(Default)]
pub(super) struct Relations {
    lineage: Memo<Box<[Base]>>,
    descendants: Memo<Option<Box<[ItemId]>>>,
    members: Cache<Name, Option<Member>>,
    overrides: Cache<Name, Option<Arc<[Member]>>>,
}

impl Project<'_> {
    /// The class that an item is a member of. An extension of a foreign type stands for that type.
    pub fn owner(&self, item: ItemId) -> Option<ItemId> {
        let container = self.enclosing(item).nth(usize::from(
            self.item(item).kind != ItemKind::Class || self.conventions.shares_objects,
        ))?;
        match self.item(container).kind {
            ItemKind::Class => Some(container),
            ItemKind::Extension => Some(self.extended(container)),
            _ => None,
        }
    }

    fn extended(&self, extension: ItemId) -> ItemId {
        let path = crate::syntax::form::Path::in_scope(vec![self.item(extension).name.clone()]);
        let is_class = |id: &ItemId| self.item(*id).kind == ItemKind::Class;
        match self.resolve_type(extension, &path) {
            Symbol::Item(class) if is_class(&class) => class,
            // `impl Trait for other::Type`
            Symbol::External(name) if name == path.name() => {
                let found = self
                    .definitions(extension.file, &name, &[], 1)
                    .unwrap_or_default();
                found.into_iter().find(is_class).unwrap_or(extension)
            }
            _ => extension,
        }
    }

    fn direct_bases(&self, class: ItemId) -> impl Iterator<Item = Base> {
        self.unit(class)
            .header
            .bases
            .iter()
            .filter_map(move |base| {
                let Type::Named(path, _) = base else {
                    return None;
                };
                Some(match self.resolve_type(class, path) {
                    Symbol::Item(base)
                        if self.item(base).kind == ItemKind::Class && base != class =>
                    {
                        Base::Class(base)
                    }
                    Symbol::External(path) => Base::External(path),
                    _ => Base::External(path.name().into()),
                })
            })
    }

    /// A class and all that it derives from, in the order in which members are looked up.
    pub fn lineage(&self, class: ItemId) -> &[Base] {
        self.relations(class).lineage.get(|| {
            let mut lineage = Vec::new();
            let mut pending = vec![Base::Class(class)];
            for _ in 0..4 * MAX_ANCESTORS {
                let Some(next) = pending.pop() else { break };
                // A shared base comes after every class that derives from it.
                lineage.retain(|known| *known != next);
                if let Base::Class(id) = next {
                    let first = pending.len();
                    pending.extend(
                        self.direct_bases(id)
                            .filter(|base| *base != Base::Class(class)),
                    );
                    pending[first..].reverse();
                }
                lineage.push(next);
            }
            lineage.into()
        })
    }

    pub fn ancestors(&self, class: ItemId) -> impl DoubleEndedIterator<Item = ItemId> {
        self.lineage(class).iter().filter_map(|base| {
            if let Base::Class(id) = base {
                Some(*id)
            } else {
                None
            }
        })
    }

    fn relations(&self, class: ItemId) -> &Relations {
        self.unit(class).relations.get(Box::default)
    }

    pub fn derives_from(&self, class: ItemId, base: ItemId) -> bool {
        class == base || self.lineage(class).contains(&Base::Class(base))
    }

    pub fn are_related(&self, first: ItemId, second: ItemId) -> bool {
        self.derives_from(first, second) || self.derives_from(second, first)
    }

    pub fn base_name<'s>(&'s self, base: &'s Base) -> &'s str {
        match base {
            Base::Class(id) => &self.item(*id).name,
            Base::External(path) => crate::library::last_name(path),
        }
    }

    /// The classes that derive from one, and the extensions that implement it, unless too many do.
    pub fn descendants(&self, class: ItemId) -> Option<&[ItemId]> {
        let descendants = self.relations(class).descendants.get(|| {
            let mut family = vec![class];
            let mut next = 0;
            while let Some(&base) = family.get(next) {
                next += 1;
                let name = &self.item(base).name;
                let can_have_heirs =
                    self.conventions.shares_objects || self.unit(base).header.interface;
                for file in self
                    .files_near(class.file, &[(name, Use::Any)])
                    .into_iter()
                    .filter(|_| can_have_heirs)
                {
                    if self.is_test_file(file) && !self.is_test_file(class.file) {
                        continue;
                    }
                    let text = self.text(file);
                    for at in
                        occurrences(text, name).filter(|&at| may_be_base(text, at, name.len()))
                    {
                        let in_header = |&id: &ItemId| {
                            self.item(id)
                                .body_start
                                .is_some_and(|start| at < start as usize)
                                && !family.contains(&id)
                        };
                        let heir = self.item_at(file, at).filter(in_header).filter(|&id| {
                            self.direct_bases(id)
                                .any(|direct| direct == Base::Class(base))
                        });
                        family.extend(heir);
                    }
                    if family.len() > MAX_DESCENDANTS {
                        return None;
                    }
                }
            }
            Some(family[1..].into())
        });
        descendants.as_deref()
    }

    /// A class with its ancestors and descendants.
    pub fn family(&self, class: ItemId) -> Vec<ItemId> {
        let heirs = self.descendants(class).unwrap_or_default();
        self.ancestors(class).chain(heirs.iter().copied()).collect()
    }

    /// A member of a class, or of the nearest base that has it.
    pub fn member(&self, class: ItemId, name: &Name) -> Option<Member> {
        self.relations(class).members.get(name, || {
            let inherited = self
                .ancestors(class)
                .find_map(|class| self.own_member(class, name));
            inherited.or_else(|| {
                self.conventions
                    .has_crates
                    .then(|| self.extension_member(class, name))?
            })
        })
    }

    pub fn own_member(&self, container: ItemId, name: &Name) -> Option<Member> {
        self.item(container).body_start?;
        match self.symbol_in(container, name)? {
            Symbol::Item(item) => Some(Member::Item(item)),
            Symbol::Variable(statement, node) => Some(Member::Variable(statement, node)),
            _ => {
                let statement = self
                    .members(container)
                    .filter(|&id| self.item(id).name == *name)
                    .last()?;
                self.unit(statement)
                    .graph
                    .bindings
                    .last()
                    .map(|&(_, node)| Member::Variable(statement, node))
            }
        }
    }

    fn extension_member(&self, class: ItemId, name: &Name) -> Option<Member> {
        let class_name = &self.item(class).name;
        let extensions = self
            .definitions(class.file, name, &[(class_name, Use::Any)], usize::MAX)?
            .into_iter()
            .filter_map(|id| self.parent(id));
        let mut own: Vec<_> = extensions
            .filter(|&id| {
                self.item(id).kind == ItemKind::Extension
                    && self.item(id).name == *class_name
                    && self.extended(id) == class
            })
            .collect();
        // An inherent method hides a trait's, and `Display` gives the text where `Debug` is there
        // too.
        own.sort_by_key(|&id| {
            self.unit(id)
                .header
                .bases
                .first()
                .map(|base| !matches!(base, Type::Named(path, _) if path.name() == "Display"))
        });
        self.own_member(*own.first()?, name)
    }

    /// The members that take the place of `class`'s own in its descendants.
    pub fn overrides(&self, class: ItemId, name: &Name) -> Option<Arc<[Member]>> {
        self.relations(class).overrides.get(name, || {
            let heirs = self
                .descendants(class)?
                .iter()
                .filter(|&&heir| !self.is_test(heir));
            Some(
                heirs
                    .filter_map(|&heir| self.own_member(heir, name))
                    .collect(),
            )
        })
    }

    /// The methods that a call of this name may mean when its receiver is unknown. There are none
    /// if the name is too common to tell.
    pub fn namesakes(&self, from: FileId, name: &Name) -> Option<Arc<[ItemId]>> {
        self.namesakes.get(&(self.twinned(from), name.clone()), || {
            let mut methods = self.definitions(from, name, &[], MAX_NAMESAKE_FILES)?;
            methods.retain(|&id| {
                self.item(id).kind == ItemKind::Function
                    && !self.is_test(id)
                    && self.owner(id).is_some()
            });
            let family = |method: ItemId| {
                self.parent(method)
                    .map(|container| self.lineage(container))
                    .unwrap_or_default()
            };
            let is_common_base = |base: &Base| {
                matches!(base, Base::Class(_))
                    && methods.iter().all(|&method| family(method).contains(base))
            };
            (methods.len() <= 2 || family(methods[0]).iter().any(is_common_base))
                .then(|| methods.as_slice().into())
        })
    }
}

/// Whether a name stands where the header of a class could have it, which saves outlining the file.
fn may_be_base(text: &str, at: usize, length: usize) -> bool {
    let line = line_before(text, at).trim_start();
    let after = text[at + length..].trim_start_matches([' ', '\t']);
    let alone = line
        .bytes()
        .all(|byte| crate::syntax::outline::is_word_byte(byte) || b"., ".contains(&byte))
        && !line.starts_with("from ")
        && after.starts_with([',', '[', ')', '\n', '\r', '#']);
    alone
        || ["class ", "impl", "trait "]
            .iter()
            .any(|keyword| line.contains(keyword))
        || after.starts_with("for ")
}
