//! Names and members: of modules, classes, objects and libraries.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::evaluator::{At, Evaluator, FrameId, Hop, Mode, Through};
use super::value::{Callable, Lazy, Object, Opaque, Origin, Patched, Provenance, Shape, Value};
use crate::graph::NodeId;
use crate::library::Meaning;
use crate::project::{Base, FileId, ItemId, Member, Symbol, line_before, occurrences};
use crate::syntax::form::{INHERITED, Name, Path, Role};
use crate::syntax::outline::ItemKind;

/// Dotted paths are cut to this many bytes, keeping the package and the last name.
const MAX_PATH: usize = 120;

pub fn patched<'p>(base: Lazy<'p>, field: Name, value: Lazy<'p>) -> Value<'p> {
    Value::Patched(Rc::new(Patched { base, field, value }))
}

pub fn extended(path: &str, name: &str) -> Name {
    let kept = if path.len() > MAX_PATH {
        path.rsplit_once('.').map_or(path, |(start, _)| start)
    } else {
        path
    };
    format!("{kept}.{name}").into()
}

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
        if is_next_statement && self.mode == super::evaluator::Mode::Shape {
            bindings[0] = project.first_binding((item, node), &name.into());
        }
        if !is_next_statement {
            if is_running(item) {
                return Value::Never;
            }
            if self.frame(at.frame).hops > 2 * super::evaluator::MAX_HOPS {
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
        self.shared.writers.get((file, name.into()), || {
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

    /// A value that other code can reach, and so may have changed in ways that were not seen.
    pub fn shared_value(&mut self, value: &Value<'p>, at: At) -> Value<'p> {
        if !self.project.conventions.shares_objects {
            return value.clone();
        }
        let is_empty = |value: &Value<'p>| matches!(value, Value::Collection(collection) if collection.items.is_empty());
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

    /// Shows a source where a function reads it, not where it was first named.
    pub fn relocated(&mut self, value: Value<'p>, at: At) -> Value<'p> {
        match &value {
            Value::Opaque(opaque)
                if opaque.provenance.at.frame == at.frame
                    && opaque.provenance.inputs.is_empty() =>
            {
                Opaque {
                    provenance: moved(&opaque.provenance, at),
                    ..Opaque::clone(opaque)
                }
                .into()
            }
            _ => value,
        }
    }

    /// Some part of an unknown value. It has the same origin, and none of the checks.
    pub fn part_of(&self, whole: &Opaque<'p>, at: At) -> Opaque<'p> {
        let from = whole.provenance.at;
        // `request` grows into `request.args["name"]`.
        let grows = from.frame == at.frame && at.span.contains(from.span);
        Opaque::new(moved(&whole.provenance, if grows { at } else { from }))
    }

    /// The value under any changed fields.
    pub fn unpatched(&mut self, value: &Value<'p>) -> Value<'p> {
        self.peeled(value, |_| None).1
    }

    /// The changed fields of a value that are wanted, and what lies under the changes on the paths
    /// where none of them is sure to be the one. Paths share their older changes.
    pub fn peeled(
        &mut self,
        value: &Value<'p>,
        is_sure: impl Fn(&str) -> Option<bool>,
    ) -> (Vec<Lazy<'p>>, Value<'p>) {
        if !value
            .alternatives()
            .iter()
            .any(|one| matches!(one, Value::Patched(_)))
        {
            return (Vec::new(), value.clone());
        }
        let (mut fields, mut bases) = (Vec::new(), Vec::new());
        let (mut pending, mut seen) = (vec![Lazy::Ready(value.clone())], FxHashMap::default());
        let mut opened = FxHashMap::default();
        while let Some(lazy) = pending.pop() {
            // Merging the bases of merged objects would make new ones without end.
            if let Lazy::Any(all) = &lazy {
                if opened
                    .insert(Rc::as_ptr(all).addr(), lazy.clone())
                    .is_none()
                {
                    pending.extend(all.iter().cloned());
                }
                continue;
            }
            let value = self.force(&lazy);
            for one in value.alternatives() {
                let Value::Patched(patched) = one else {
                    bases.push(one.clone());
                    continue;
                };
                if seen.insert(Rc::as_ptr(patched), one.clone()).is_none() && self.spend(1) {
                    let wanted = is_sure(&patched.field);
                    fields.extend(wanted.map(|_| patched.value.clone()));
                    if wanted != Some(true) {
                        pending.push(patched.base.clone());
                    }
                }
            }
        }
        self.spend(bases.len());
        (fields, Value::union(bases))
    }

    pub fn class_of(&mut self, value: &Value<'p>) -> Option<ItemId> {
        match value {
            Value::Object(object) => Some(object.class),
            Value::Opaque(opaque) if let Shape::Instance(class) = opaque.shape => Some(class),
            Value::Patched(_) => {
                let base = self.in_mode(Mode::Shape, |this| this.unpatched(value));
                self.class_of(&base)
            }
            Value::Choice(all) => all.iter().find_map(|one| self.class_of(one)),
            _ => None,
        }
    }

    pub fn member_of_node(
        &mut self,
        frame: FrameId,
        owner: NodeId,
        name: &Name,
        at: At,
    ) -> Value<'p> {
        if let Some(name) = name.strip_prefix(INHERITED) {
            return self.inherited(frame, &name.into(), self.lazy(frame, owner), at);
        }
        // A field whose type is proof enough needs nothing of the object but its class.
        if self.mode == Mode::Full
            && let shape @ Value::Opaque(_) = self.shape(frame, owner)
            && let Some(class) = self.class_of(&shape)
            && let Some(declared) = self
                .field_type(class, name)
                .filter(|&declared| self.is_closed(declared))
        {
            return self.conform(self.unknown(at), declared);
        }
        let owner = self.value(frame, owner);
        self.member(&owner, name, at)
    }

    /// `super().name`
    fn inherited(&mut self, frame: FrameId, name: &Name, receiver: Lazy<'p>, at: At) -> Value<'p> {
        let ancestors = self
            .project
            .owner(self.item(frame))
            .map(|class| self.project.ancestors(class))
            .unwrap_or_default();
        match ancestors
            .into_iter()
            .skip(1)
            .find_map(|base| self.project.own_member(base, name))
        {
            Some(member) => self.bound_member(member, name, receiver, at),
            None => self.derived(at, vec![receiver]).into(),
        }
    }

    pub fn member(&mut self, owner: &Value<'p>, name: &Name, at: At) -> Value<'p> {
        let (changed, bases) = self.peeled(owner, |field| (field == name).then_some(true));
        let is_changed = !bases.is_same(owner);
        let below = self.each(&bases, |this, base| {
            this.member_through(base, if is_changed { owner } else { base }, name, at)
        });
        Value::union([self.force_all(&changed), below])
    }

    /// A member of `owner`, which is `whole` or lies under its changed fields.
    fn member_through(
        &mut self,
        owner: &Value<'p>,
        whole: &Value<'p>,
        name: &Name,
        at: At,
    ) -> Value<'p> {
        match owner {
            Value::Never | Value::None => Value::Never,
            Value::Bool(_) | Value::Integer(_) | Value::Scalar => Value::Scalar,
            Value::Namespace(module) => match self.project.module_member(module, name) {
                Some(symbol) => self.symbol(symbol, name, at),
                None => self.unknown(at).into(),
            },
            Value::Class(class) => self.class_member(*class, name, at),
            Value::Object(object) => match (
                object.fields.iter().rfind(|(field, _)| field == name),
                &object.base,
            ) {
                (Some((_, value)), _) => match self.field_type(object.class, name) {
                    Some(declared) => self.typed(declared, at, |this| this.force(value)),
                    None => self.force(value),
                },
                (None, Some(base)) => {
                    let base = self.force(base);
                    self.member(&base, name, at)
                }
                // Another variant of the enum has no such field.
                (None, None) if name.contains('.') => Value::Never,
                (None, None) => self.instance_member(object.class, None, whole, name, at),
            },
            Value::Collection(_) if let Ok(position) = name.parse() => {
                self.entry(owner, &Lazy::Ready(Value::Integer(position)), at)
            }
            Value::Opaque(opaque) => self.opaque_member(opaque, whole, name, at),
            Value::Function(_) if name.starts_with("__") => Value::fixed_text(),
            _ => self.derived(at, vec![Lazy::Ready(owner.clone())]).into(),
        }
    }

    fn opaque_member(
        &mut self,
        opaque: &Rc<Opaque<'p>>,
        whole: &Value<'p>,
        name: &Name,
        at: At,
    ) -> Value<'p> {
        let is_wrapper = matches!(opaque.shape, Shape::Library { inner: Some(_), .. });
        let is_listed = |source: &&crate::library::Source| {
            source.members.is_empty() || source.members.iter().any(|member| member == name)
        };
        if !is_wrapper && !opaque.sources.is_empty() && !opaque.sources.iter().any(is_listed) {
            return self.unknown(at).into();
        }
        let part = self.part_of(opaque, at);
        match &opaque.shape {
            Shape::Instance(class) => self.instance_member(*class, Some(opaque), whole, name, at),
            _ if is_wrapper && opaque.lists(name) => part.into(),
            Shape::Collection(_) if let Ok(position) = name.parse() => {
                self.entry(whole, &Lazy::Ready(Value::Integer(position)), at)
            }
            // A wrapper such as `Json<Search>` stands for what it holds.
            Shape::Library {
                inner: Some(inner), ..
            } => {
                let held = self.conform(part, *inner);
                if name == "0" {
                    held
                } else {
                    self.member(&held, name, at)
                }
            }
            Shape::Library { path, .. } | Shape::Built(path) => {
                let escapes = matches!(
                    self.project.catalog.method(name, Some(path)),
                    Some(Meaning::Escapes(_))
                ) && self
                    .project
                    .catalog
                    .owners(path)
                    .any(|library| !library.sinks.is_empty());
                let path = extended(path, name);
                match self.source_at_path(&path, at) {
                    // A driver's escaper can be kept, and called later.
                    _ if escapes => Value::Namespace(Symbol::External(path)),
                    Some(source) => source.into(),
                    None if matches!(opaque.shape, Shape::Built(_)) => {
                        part.shaped(Shape::Built(path)).into()
                    }
                    None => part.shaped(Shape::Library { path, inner: None }).into(),
                }
            }
            _ if name == "__name__" || name == "__qualname__" => Value::fixed_text(),
            // An attribute of an object of unknown class is not itself what the caller passes.
            _ => Opaque {
                provenance: self.indirectly(&part, at),
                ..part
            }
            .into(),
        }
    }

    fn indirectly(&self, part: &Opaque<'p>, at: At) -> Rc<Provenance<'p>> {
        let is_settled = matches!(
            part.provenance.origin,
            Origin::Remote | Origin::Stored | Origin::Configuration | Origin::CommandLine
        );
        if is_settled {
            part.provenance.clone()
        } else {
            self.derived(at, vec![Lazy::Ready(part.clone().into())])
                .provenance
        }
    }

    fn class_member(&mut self, class: ItemId, name: &Name, at: At) -> Value<'p> {
        let project = self.project;
        let is_variant = project.conventions.has_crates && name.starts_with(char::is_uppercase);
        match project.member(class, name) {
            Some(member @ Member::Item(item))
                if project.item_text(item).starts_with('@')
                    && project
                        .unit(item)
                        .graph
                        .functions
                        .first()
                        .is_some_and(|function| function.role == Role::ClassMethod) =>
            {
                self.bound_member(member, name, Lazy::Ready(Value::Class(class)), at)
            }
            Some(Member::Item(item)) => self.symbol(Symbol::Item(item), name, at),
            Some(Member::Variable(..)) if !is_variant && self.is_enumeration(class) => {
                self.unknown(at).shaped(Shape::Instance(class)).into()
            }
            Some(Member::Variable(..))
                if self.mode == Mode::Full && project.conventions.shares_objects =>
            {
                self.class_variable(class, name, at)
            }
            Some(Member::Variable(item, node)) => self.global(item, node, name, at),
            None if is_variant
                && project
                    .unit(class)
                    .header
                    .fields
                    .iter()
                    .any(|field| field.name.split('.').next() == Some(name)) =>
            {
                Value::Variant(class, name.clone())
            }
            None if is_variant && !project.unit(class).header.interface => {
                Value::Object(Rc::new(Object {
                    class,
                    fields: Vec::new(),
                    base: None,
                }))
            }
            None if name.starts_with("__") && name.ends_with("name__") => Value::fixed_text(),
            None => self
                .foreign_member(class, name, at)
                .unwrap_or_else(|| self.unknown(at))
                .into(),
        }
    }

    /// A member that a class may inherit from a library.
    pub fn foreign_member(&mut self, class: ItemId, name: &Name, at: At) -> Option<Opaque<'p>> {
        let lineage = self.project.lineage(class);
        let mut bases = lineage.iter().filter_map(Base::external);
        let path = extended(
            bases.find(|path| self.project.catalog.owners(path).next().is_some())?,
            name,
        );
        Some(self.source_at_path(&path, at).unwrap_or_else(|| {
            self.unknown(at)
                .shaped(Shape::Library { path, inner: None })
        }))
    }

    /// A method with its receiver, or the value of a property or class attribute.
    pub fn bound_member(
        &mut self,
        member: Member,
        name: &str,
        receiver: Lazy<'p>,
        at: At,
    ) -> Value<'p> {
        let item = match member {
            Member::Item(item) => item,
            Member::Variable(item, node) => return self.global(item, node, name, at),
        };
        let Some(function) = self.project.unit(item).graph.functions.first() else {
            return Value::Class(item);
        };
        let callable = Callable::item(
            item,
            if function.role == Role::Static {
                Vec::new()
            } else {
                vec![receiver.into()]
            },
        );
        if function.role == Role::Property {
            self.invoke(&callable, &[], at)
        } else {
            callable.into()
        }
    }

    fn instance_member(
        &mut self,
        class: ItemId,
        opaque: Option<&Rc<Opaque<'p>>>,
        whole: &Value<'p>,
        name: &Name,
        at: At,
    ) -> Value<'p> {
        let project = self.project;
        if project.conventions.shares_objects
            && let Some(own @ Member::Item(item)) = project.member(class, name)
        {
            let mut members = vec![own];
            if opaque.is_some_and(|opaque| opaque.made.is_none()) && self.mode == Mode::Full {
                members.extend(project.overrides(class, name).unwrap_or_default());
            }
            if members.len() > 1
                && project
                    .unit(item)
                    .graph
                    .functions
                    .first()
                    .is_some_and(|function| !function.has_body)
            {
                members.remove(0);
            }
            return Value::union(
                members
                    .into_iter()
                    .map(|member| self.bound_member(member, name, Lazy::Ready(whole.clone()), at))
                    .collect::<Vec<_>>(),
            );
        }
        if name == "__class__" {
            return Value::Class(class);
        }
        if self.is_enumeration(class)
            && matches!(name.as_str(), "value" | "name" | "label" | "_value_")
        {
            return Value::fixed_text();
        }
        if let Some(source) = self.source_on_self(class, name, at) {
            return source.into();
        }
        match opaque {
            Some(opaque) => self.field(class, opaque, name, at),
            // The constructor did not set it, so it is the class's own, or another method sets it.
            None => self.unset_field(class, name, at),
        }
    }
}

fn moved<'p>(provenance: &Provenance<'p>, at: At) -> Rc<Provenance<'p>> {
    let &Provenance {
        origin,
        label,
        cut_short,
        is_indirect,
        ..
    } = provenance;
    Rc::new(Provenance {
        origin,
        label,
        at,
        inputs: provenance.inputs.clone(),
        is_indirect,
        cut_short,
    })
}
