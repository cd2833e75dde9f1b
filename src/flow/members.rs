//! Members of modules, classes, objects and libraries.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::evaluator::{At, Evaluator, FrameId, Mode};
use super::targets::MAX_TARGETS;
use super::value::{Callable, Lazy, Object, Opaque, Patched, Shape, Value};
use crate::graph::{Key, Node, NodeId, Operand};
use crate::library::Meaning;
use crate::project::{Base, ItemId, Member, Symbol};
use crate::syntax::form::{ATTRIBUTES, INHERITED, Name, Role};

/// Dotted paths are cut to this many bytes, keeping the package and the last name.
const MAX_PATH: usize = 120;

pub fn patched<'p>(base: Lazy<'p>, field: Name, value: Lazy<'p>) -> Value<'p> {
    Value::Patched(Rc::new(Patched { base, field, value }))
}

/// An entry is kept as a field whose name no code can spell.
pub fn with_entry<'p>(map: Value<'p>, name: &str, value: Lazy<'p>) -> Value<'p> {
    patched(Lazy::Ready(map), format!("[{name}").into(), value)
}

pub fn extended(path: &str, name: &str) -> Name {
    let kept = if path.len() > MAX_PATH {
        path.rsplit_once('.').map_or(path, |(start, _)| start)
    } else {
        path
    };
    format!("{kept}.{name}").into()
}

/// The values of the changed fields that are the wanted one, and of those that may be.
#[derive(Default)]
pub struct Changes<'p> {
    pub sure: Vec<Lazy<'p>>,
    pub possible: Vec<Lazy<'p>>,
}

impl<'p> Changes<'p> {
    fn add(&mut self, is_sure: Option<bool>, value: impl FnOnce() -> Lazy<'p>) {
        match is_sure {
            Some(true) => self.sure.push(value()),
            Some(false) => self.possible.push(value()),
            None => {}
        }
    }
}

impl<'p> Evaluator<'p> {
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
    ) -> (Changes<'p>, Value<'p>) {
        if !value
            .alternatives()
            .iter()
            .any(|one| matches!(one, Value::Patched(_)))
        {
            return (Changes::default(), value.clone());
        }
        let (mut fields, mut bases) = (Changes::default(), Vec::new());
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
            let Some(lazy) = self.under_assignments(lazy, &is_sure, &mut fields) else {
                continue;
            };
            let value = self.force(&lazy);
            for one in value.alternatives() {
                let Value::Patched(patched) = one else {
                    bases.push(one.clone());
                    continue;
                };
                if seen.insert(Rc::as_ptr(patched), one.clone()).is_none() && self.spend(1) {
                    let wanted = is_sure(&patched.field);
                    fields.add(wanted, || patched.value.clone());
                    if wanted != Some(true) {
                        pending.push(patched.base.clone());
                    }
                }
            }
        }
        self.spend(bases.len());
        (fields, Value::union(bases))
    }

    /// Peels a run of assignments to fields straight off the graph, which is far cheaper than
    /// making a value of each. Gives nothing if one of them is sure to be the one that is wanted.
    fn under_assignments(
        &mut self,
        mut lazy: Lazy<'p>,
        is_sure: impl Fn(&str) -> Option<bool>,
        fields: &mut Changes<'p>,
    ) -> Option<Lazy<'p>> {
        let mut count = 0;
        while let Lazy::Node(frame, Operand { node, .. }) = lazy
            && let node = self.as_seen(frame, node)
            && let (frame, None) = self.home(frame, node)
            && let Node::With {
                base,
                key: Key::Field(field),
                value,
                ..
            } = self.graph(frame).node(node)
        {
            let wanted = is_sure(field);
            fields.add(wanted, || Lazy::Node(frame, *value));
            (wanted != Some(true)).then_some(())?;
            (lazy, count) = (self.lazy(frame, *base), count + 1);
        }
        self.spend(count / 8);
        Some(lazy)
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
        if let Some(source) = self
            .project
            .catalog
            .source_attribute(name)
            .and_then(|source| self.input(vec![source], at))
        {
            return self.part_of(&source, at).into();
        }
        if let Some(kept) = self.kept_in(owner, name, at) {
            return kept;
        }
        // A field whose type is proof enough needs nothing of the object but its class.
        if self.mode == Mode::Full
            && let shape @ Value::Opaque(_) = self.shape(frame, owner)
            && let Some(class) = self.class_of(&shape)
            && let Some(declared) = self.field_type(class, name).filter(|&declared| {
                self.is_closed(declared) && !self.may_be_belied(class, declared)
            })
        {
            return self.conform(self.unknown(at), declared);
        }
        let owner = self.value(frame, owner);
        self.member(&owner, name, at)
    }

    /// `super().name`
    fn inherited(&mut self, frame: FrameId, name: &Name, receiver: Lazy<'p>, at: At) -> Value<'p> {
        let project = self.project;
        let class = project.owner(self.item(frame));
        let bases = |class| project.ancestors(class).skip(1);
        match class
            .into_iter()
            .flat_map(bases)
            .find_map(|base| project.own_member(base, name))
        {
            Some(member) => self.bound_member(member, name, receiver, at),
            None => self.derived(at, vec![receiver]).into(),
        }
    }

    pub fn member(&mut self, owner: &Value<'p>, name: &Name, at: At) -> Value<'p> {
        let is_full = self.mode == Mode::Full;
        let (changes, bases) = self.peeled(owner, |field| {
            (field == name || (is_full && field == ATTRIBUTES)).then_some(field == name)
        });
        let is_changed = !bases.is_same(owner);
        let below = self.each(&bases, |this, base| {
            this.member_through(base, if is_changed { owner } else { base }, name, at)
        });
        let value = Value::union([self.force_all(&changes.sure), below]);
        let is_method = |one: &Value<'p>| matches!(one, Value::Function(_));
        if changes.possible.is_empty() || value.alternatives().iter().any(is_method) {
            return value;
        }
        let maps = Lazy::Any(changes.possible.into());
        Value::union([value, self.attribute(&maps, name, at)])
    }

    /// The methods that a name with a known start can choose: `getattr(self, "visit_" + kind)`.
    pub fn visitors(&mut self, object: &Value<'p>, name: &Value<'p>, at: At) -> Option<Value<'p>> {
        let Value::Text(name) = name else { return None };
        let start = name.start().filter(|start| start.len() > 2)?;
        let (project, class) = (self.project, self.class_of(object)?);
        let members = project
            .ancestors(class)
            .flat_map(|class| project.members(class));
        let names: BTreeSet<_> = members
            .map(|member| &project.item(member).name)
            .filter(|name| name.starts_with(start.as_str()))
            .collect();
        (1..=MAX_TARGETS).contains(&names.len()).then_some(())?;
        let methods: Vec<_> = names
            .into_iter()
            .map(|name| self.member(object, name, at))
            .collect();
        Some(Value::union(methods))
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
            // `uuid4().hex`
            Value::Scalar
                if matches!(
                    self.project.catalog.method(name, None),
                    Some(Meaning::Escapes(_))
                ) =>
            {
                Value::harmless_text()
            }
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
                    Some(declared) if self.may_be_belied(object.class, declared) => {
                        let (by_type, given) =
                            (self.conform(self.unknown(at), declared), self.force(value));
                        self.belied(by_type, &given)
                    }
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
                    _ if self.project.conventions.has_crates
                        && self.project.catalog.is_scalar(&path) =>
                    {
                        Value::Scalar
                    }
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
                members.extend(project.overrides(class, name).unwrap_or_default().iter());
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
        match name.as_str() {
            "value" | "_value_" if self.is_enumeration(class) => {
                return self.enum_value(class, opaque.map(Rc::as_ref), at);
            }
            "name" | "label" if self.is_enumeration(class) => return Value::fixed_text(),
            _ => {}
        }
        if let Some(source) = self.source_on_self(class, name, at) {
            let has_fields = source.sources.iter().any(|source| source.declared_fields);
            return if has_fields {
                self.cleaned(class, &self.part_of(&source, at).into(), at)
            } else if source
                .sources
                .iter()
                .any(|source| source.route_parts.as_deref() == Some(name))
            {
                self.routed_parts(class, source.into())
            } else {
                source.into()
            };
        }
        match opaque {
            Some(opaque) => self.field(class, opaque, name, at),
            // The constructor did not set it, so it is the class's own, or another method sets it.
            None => self.unset_field(class, name, at),
        }
    }
}
