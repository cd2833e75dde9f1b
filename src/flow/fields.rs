//! The fields of an object that the analysis did not see made: whatever the project stores there.

use std::rc::Rc;

use super::evaluator::{At, Evaluator, Hop, Mode, Through};
use super::stores::Store;
use super::value::{Declared, Lazy, Opaque, Origin, Shape, Value};
use crate::graph::{Node, NodeId};
use crate::project::{Base, ItemId, Member};
use crate::syntax::form::{ATTRIBUTES, Name, Type};

impl<'p> Evaluator<'p> {
    pub fn field_type(&self, class: ItemId, name: &Name) -> Option<Declared<'p>> {
        let project = self.project;
        if project.conventions.has_crates {
            let field = project
                .unit(class)
                .header
                .fields
                .iter()
                .find(|field| field.name == *name)?;
            return Some(Declared {
                written: &field.declared,
                item: class,
            });
        }
        let Member::Variable(item, node) = project.member(class, name)? else {
            return None;
        };
        if let Node::Typed(_, written) = project.unit(item).graph.node(node) {
            Some(Declared { written, item })
        } else {
            None
        }
    }

    /// The annotated names of a class, in the order in which a generated constructor takes them.
    pub fn field_names(&self, class: ItemId) -> Vec<&'p Name> {
        let project = self.project;
        let members = project
            .ancestors(class)
            .rev()
            .flat_map(|class| project.members(class));
        let is_annotated = |&member: &ItemId| {
            project.item(member).kind == crate::syntax::outline::ItemKind::Statement
                && project.item_text(member)[project.item(member).name.len()..]
                    .trim_start()
                    .starts_with(':')
        };
        let mut names: Vec<&Name> = Vec::new();
        for name in members
            .filter(is_annotated)
            .map(|member| &project.item(member).name)
        {
            names.extend((!names.contains(&name)).then_some(name));
        }
        names
    }

    /// Whether a class has no constructor of its own, so that its fields are given directly.
    pub fn is_plain_record(&self, class: ItemId) -> bool {
        self.project
            .conventions
            .constructor
            .is_none_or(|name| self.project.member(class, &name.into()).is_none())
    }

    pub fn field(
        &mut self,
        class: ItemId,
        object: &Rc<Opaque<'p>>,
        name: &Name,
        at: At,
    ) -> Value<'p> {
        match self.field_type(class, name) {
            Some(declared) if self.may_be_belied(class, declared) => {
                let given = self.untyped_field(class, object, name, at);
                let by_type = self.conform(self.part_of(object, at), declared);
                self.belied(by_type, &given)
            }
            Some(declared)
                if self.is_closed(declared)
                    || (self.mode == Mode::Shape && !matches!(declared.written, Type::Unknown)) =>
            {
                self.conform(self.part_of(object, at), declared)
            }
            Some(declared) => self.typed(declared, at, |this| {
                this.untyped_field(class, object, name, at)
            }),
            None => self.untyped_field(class, object, name, at),
        }
    }

    fn untyped_field(
        &mut self,
        class: ItemId,
        object: &Rc<Opaque<'p>>,
        name: &Name,
        at: At,
    ) -> Value<'p> {
        let project = self.project;
        if let Some(made) = &object.made {
            let first = self.member(made, name, at);
            let value = Value::union([
                first,
                self.stored(class, name, at, false).unwrap_or(Value::Never),
            ]);
            return self.shared_value(&value, at);
        }
        if self.is_being_stored(class, name, at) {
            return Value::Never;
        }

        // Whoever makes the object from outside chooses its fields, unless a constructor does.
        let header = &project.unit(class).header;
        let is_open = match header.fields.iter().find(|field| field.name == *name) {
            Some(field) => field.public || header.deserialized,
            None => {
                self.is_plain_record(class)
                    && (self.field_type(class, name).is_some()
                        || project.member(class, name).is_none())
            }
        };
        let origin = object.provenance.origin;
        if origin == Origin::Remote
            && let Some(made) = self.deserialized(class, object, at)
        {
            return self.member(&made, name, at);
        }
        let mut values = Vec::new();
        if (is_open || (origin == Origin::Remote && self.is_plain_record(class)))
            && (origin != Origin::Unknown || !object.provenance.inputs.is_empty())
        {
            let given = self.part_of(object, at).into();
            let given = self.validated(class, name, given, at);
            if origin != Origin::Unknown {
                return given;
            }
            values.push(given);
        }
        values.extend(self.stored(class, name, at, true));
        // On an object, an ORM's column stands for what the row holds.
        let is_column = |one: &Value<'p>| {
            one.opaques()
                .any(|opaque| matches!(opaque.shape, Shape::Built(_)))
        };
        values.extend(self.class_values(class, name, at).into_iter().map(|value| {
            if is_column(&value) {
                self.of_origin(Origin::Stored, None, at).into()
            } else {
                value
            }
        }));
        let value = Value::union(values);
        if matches!(value, Value::Never | Value::None) {
            return self
                .foreign_member(class, name, at)
                .unwrap_or_else(|| self.part_of(object, at))
                .into();
        }
        self.shared_value(&value, at)
    }

    /// A field that an object's constructor has not set.
    pub fn unset_field(&mut self, class: ItemId, name: &Name, at: At) -> Value<'p> {
        if let Some(Member::Variable(item, node)) = self.project.member(class, name) {
            return self.global(item, node, name, at);
        }
        let stored = self.stored(class, name, at, false);
        stored.unwrap_or_else(|| {
            self.foreign_member(class, name, at)
                .unwrap_or_else(|| self.unknown(at))
                .into()
        })
    }

    /// A class's attribute, which a subclass may override and any code may assign.
    pub fn class_variable(&mut self, class: ItemId, name: &Name, at: At) -> Value<'p> {
        let is_constant = !name.contains(char::is_lowercase) || name.starts_with("__");
        let own = self.class_values(class, name, at);
        // A model's column is assigned on its rows everywhere, and is no proof of safety anyway.
        let is_column = own.iter().all(|value| matches!(value, Value::Opaque(_)));
        let stored = if is_constant || !self.is_assigned_on_class(class, name, !is_column) {
            None
        } else {
            self.stored(class, name, at, false)
        };
        let value = Value::union(own.into_iter().chain(stored));
        if matches!(value, Value::Never | Value::None) {
            self.unknown(at).into()
        } else {
            self.shared_value(&value, at)
        }
    }

    fn class_values(&mut self, class: ItemId, name: &Name, at: At) -> Vec<Value<'p>> {
        let project = self.project;
        if !project.conventions.shares_objects {
            return Vec::new();
        }
        let mut members: Vec<_> = project.member(class, name).into_iter().collect();
        let mut values = Vec::new();
        if self.mode == Mode::Full {
            match project.overrides(class, name) {
                Some(overrides) => members.extend(overrides.iter()),
                None => {
                    values.extend((!members.is_empty()).then(|| self.cut_short(at, Vec::new())))
                }
            }
        }
        for member in members {
            let (Member::Item(item) | Member::Variable(item, _)) = member;
            let object = self
                .unknown(at)
                .shaped(Shape::Instance(project.owner(item).unwrap_or(class)));
            values.push(self.bound_member(member, name, Lazy::Ready(object.into()), at));
        }
        values
    }

    fn is_being_stored(&self, class: ItemId, name: &Name, at: At) -> bool {
        self.hops(at.frame).any(|hop| {
            matches!(
                &hop.through,
                Through::Field(other, field)
                    if field == name && self.project.are_related(class, *other)
            )
        })
    }

    /// What the project stores in a field, if anything.
    pub fn stored(
        &mut self,
        class: ItemId,
        name: &Name,
        at: At,
        with_constructors: bool,
    ) -> Option<Value<'p>> {
        if self.is_being_stored(class, name, at) {
            return Some(Value::Never);
        }
        let reach = self.frame(at.frame).reach;
        if self.is_shape_too_far(at.frame) {
            return None;
        }
        let is_settled = self.mode == Mode::Full
            && self
                .budget
                .settled
                .contains(&(self.item(at.frame), at.span));
        if is_settled || !self.may_search(at.frame) {
            return Some(self.cut_short(at, Vec::new()));
        }
        let project = self.project;
        let mut stores: Vec<_> = match self.mode {
            Mode::Shape => self.own_stores(class, name).to_vec(),
            Mode::Full => self.all_stores(class, name).to_vec(),
        };
        let is_constructor = |item: ItemId| {
            [
                project.conventions.constructor,
                project.conventions.after_constructor,
            ]
            .contains(&Some(&project.item(item).name))
        };
        stores.retain(|store| {
            with_constructors || !matches!(*store, Store::Method(item) if is_constructor(item))
        });
        let mut values = Vec::new();
        if with_constructors
            && self.mode == Mode::Full
            && self.field_type(class, name).is_some()
            && self.is_plain_record(class)
        {
            let Some(made) = self.callers(class, at.frame) else {
                return Some(self.cut_short(at, Vec::new()));
            };
            stores.extend(
                made.sites
                    .iter()
                    .map(|site| Store::Construction(site.item, site.node)),
            );
            values.extend(made.cut_short.then(|| self.cut_short(at, Vec::new())));
            values.extend(self.set_by_users(class, name, made.sites.is_empty(), at));
        }
        let reach = reach / stores.len().max(1) as u32;
        for &store in &stores {
            let (item, node) = match store {
                Store::Method(item) => (
                    item,
                    project
                        .unit(item)
                        .graph
                        .stores
                        .iter()
                        .find(|store| store.field == *name || store.field == ATTRIBUTES)
                        .map_or(NodeId(0), |store| store.value.node),
                ),
                Store::Assignment(item, node)
                | Store::Attributes(item, node)
                | Store::Construction(item, node) => (item, node),
            };
            let graph = &project.unit(item).graph;
            let span = graph
                .stores
                .iter()
                .find(|store| store.value.node == node)
                .map_or(graph.span(node), |store| store.value.span);
            let frame = self.visit(
                item,
                node,
                Hop {
                    to: at.frame,
                    at: (item, span),
                    through: Through::Field(class, name.clone()),
                },
                reach,
            );
            let objects: Vec<_> = match store {
                Store::Method(_) if self.mode == Mode::Full => {
                    let succeeds = |exit: &&crate::graph::Exit| {
                        !matches!(graph.node(exit.value.node), Node::Failure)
                    };
                    graph.functions[0]
                        .exits
                        .iter()
                        .filter(succeeds)
                        .filter_map(|exit| exit.parameters.first().copied())
                        .collect()
                }
                Store::Construction(..) => vec![node],
                _ => Vec::new(),
            };
            if matches!(store, Store::Attributes(..)) {
                values.push(self.attribute(&self.lazy(frame, node), name, At { frame, span }));
            } else if objects.is_empty() {
                values.push(self.value(frame, node));
            }
            for object in objects {
                let object = self.value(frame, object);
                values.push(self.member(&object, name, At { frame, span }));
            }
        }
        (!values.is_empty()).then(|| Value::union(values))
    }

    /// What the package's users may put in a field of a public record.
    fn set_by_users(
        &mut self,
        class: ItemId,
        name: &Name,
        is_unmade: bool,
        at: At,
    ) -> Option<Value<'p>> {
        let project = self.project;
        let header = &project.unit(class).header;
        let field = header.fields.iter().find(|field| field.name == *name);
        let is_generated = project.conventions.has_crates
            || project
                .lineage(class)
                .iter()
                .any(|base| project.base_name(base) == "NamedTuple")
            || project.ancestors(class).any(|class| {
                project.unit(class).header.deserialized
                    || !project.unit(class).header.decorators.is_empty()
            });
        if !is_generated {
            return None;
        }
        let is_open = field.is_none_or(|field| field.public)
            && !name.starts_with('_')
            && project.is_public(class);
        // Other bases, such as an ORM's, make objects themselves.
        let is_inert = |base: &Base| {
            matches!(base, Base::Class(_))
                || matches!(
                    project.base_name(base),
                    "NamedTuple" | "Generic" | "ABC" | "object"
                )
        };
        let origin = match self.source_by_derive(class) {
            Some(origin) => origin,
            None if is_open
                && is_unmade
                && !header.deserialized
                && project.lineage(class).iter().all(is_inert) =>
            {
                Origin::EntryPoint
            }
            None if is_open && project.is_exported(class) => Origin::Exported,
            None if is_unmade || header.deserialized => Origin::Unknown,
            None => return None,
        };
        let (item, span) = match (field, project.member(class, name)) {
            (Some(field), _) => (class, field.span),
            (None, Some(Member::Variable(item, _))) => (item, project.item(item).span),
            _ => return None,
        };
        let frame = self.visit(
            item,
            NodeId(0),
            Hop {
                to: at.frame,
                at: (item, span),
                through: Through::Field(class, name.clone()),
            },
            0,
        );
        Some(self.of_origin(origin, None, At { frame, span }).into())
    }
}
