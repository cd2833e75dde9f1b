//! What a callee can be. This looks at types alone, and leaves the receiver's value for later.

use smallvec::SmallVec;

use super::evaluator::{At, Evaluator, FrameId, Mode};
use super::value::{Argument, Callable, Lazy, Shape, Value};
use crate::graph::{Node, NodeId};
use crate::project::{Base, FileId, ItemId, Member, Symbol};
use crate::syntax::form::{INHERITED, Name, Passing};
use crate::syntax::outline::ItemKind;

/// How many functions one call is followed into.
pub const MAX_TARGETS: usize = 16;

/// Marks the argument that a method takes as its receiver, unless it turns out to be static.
pub const RECEIVER: &str = "<receiver>";

#[derive(Clone)]
pub enum Target<'p> {
    Project(Callable<'p>),
    Construct(ItemId),
    Variant(ItemId, Name),
    /// A function that a library or a derive macro gives a class, to make one of its objects.
    Generated(ItemId),
    /// A function outside the project, by its path.
    Function(Name),
    /// A method that is not the project's, with what is known of the receiver.
    Method {
        name: Name,
        receiver: Lazy<'p>,
        shape: Value<'p>,
    },
    Unknown(Lazy<'p>),
}

pub type Targets<'p> = SmallVec<Target<'p>, 1>;

pub fn receiver_argument(value: Lazy<'_>) -> Argument<'_> {
    Argument {
        passing: Passing::Keyword(RECEIVER.into()),
        value,
    }
}

impl<'p> Evaluator<'p> {
    pub fn targets(&mut self, frame: FrameId, callee: NodeId) -> Targets<'p> {
        let graph = self.graph(frame);
        let at = self.at(frame, callee);
        let Node::Member(owner, name) = graph.node(graph.object(callee)) else {
            // A closure keeps the frame that made it, which must be one of this mode.
            let shape = self.shape(frame, callee);
            let is_closure = |one: &Value<'p>| {
                matches!(
                    one,
                    Value::Function(callable)
                        if callable.environment.is_some() || !callable.bound.is_empty()
                )
            };
            let value = if shape.alternatives().iter().any(is_closure) {
                self.value(frame, callee)
            } else {
                shape
            };
            return self.callable_targets(&value, self.lazy(frame, callee));
        };
        let receiver = self.lazy(frame, *owner);
        if name.starts_with(INHERITED) {
            let method = self.member_of_node(frame, *owner, name, at);
            return self.callable_targets(&method, receiver);
        }
        let shape = self.shape(frame, *owner);
        let mut targets = self.method_targets(&shape, receiver.clone(), name, at);
        if targets.is_empty() {
            targets.push(Target::Method {
                name: name.clone(),
                receiver,
                shape,
            });
        }
        targets
    }

    pub fn callable_targets(&mut self, value: &Value<'p>, lazy: Lazy<'p>) -> Targets<'p> {
        let mut targets = Targets::new();
        for one in value.alternatives().iter().take(4 * MAX_TARGETS) {
            match one {
                Value::None => {}
                Value::Function(callable) => {
                    targets.push(Target::Project(Callable::clone(callable)))
                }
                Value::Class(class) => targets.push(Target::Construct(*class)),
                Value::Variant(class, name) => targets.push(Target::Variant(*class, name.clone())),
                Value::Namespace(Symbol::External(path)) => {
                    targets.push(Target::Function(path.clone()))
                }
                _ => {
                    let method = self
                        .class_of(one)
                        .zip(self.project.conventions.call)
                        .and_then(|(class, call)| self.project.member(class, &call.into()));
                    targets.push(match method {
                        Some(Member::Item(item)) => {
                            Target::Project(Callable::item(item, vec![lazy.clone().into()]))
                        }
                        _ => Target::Unknown(lazy.clone()),
                    });
                }
            }
        }
        if targets.is_empty() || value.alternatives().len() > 4 * MAX_TARGETS {
            targets.push(Target::Unknown(lazy));
        }
        targets
    }

    pub fn method_targets(
        &mut self,
        shape: &Value<'p>,
        receiver: Lazy<'p>,
        name: &Name,
        at: At,
    ) -> Targets<'p> {
        let project = self.project;
        let mut targets = Targets::new();
        let mut foreign = Vec::new();
        let shape = self.in_mode(Mode::Shape, |this| this.unpatched(shape));
        for one in shape
            .alternatives()
            .iter()
            .filter(|one| !matches!(one, Value::None))
        {
            let held = match one {
                // A wrapper such as `State<Store>` lends the methods of what it holds.
                Value::Opaque(opaque)
                    if let Shape::Library {
                        inner: Some(inner), ..
                    } = opaque.shape =>
                {
                    self.conform(self.unknown(at), inner)
                }
                _ => one.clone(),
            };
            let methods = match (one, self.class_of(&held)) {
                (Value::Namespace(_) | Value::Class(_), _) => {
                    let member = self.in_mode(Mode::Shape, |this| this.member(one, name, at));
                    match (&member, one) {
                        (Value::Opaque(_), Value::Class(class))
                            if name.starts_with("model_validate")
                                || name == "parse_obj"
                                || (name == "from_str" && self.is_enumeration(*class)) =>
                        {
                            targets.push(Target::Generated(*class))
                        }
                        (Value::Opaque(_), Value::Class(_)) => foreign.push(one.clone()),
                        _ => targets
                            .extend(self.callable_targets(&member, Lazy::Ready(member.clone()))),
                    }
                    continue;
                }
                (Value::Function(_), _) if project.catalog.invokes(name) => {
                    targets.extend(self.callable_targets(one, receiver.clone()));
                    continue;
                }
                (_, Some(class)) => self.methods_of(class, &held, name),
                (Value::Opaque(opaque), None) if opaque.lists(name) => Vec::new(),
                (Value::Opaque(opaque), None) if matches!(opaque.shape, Shape::Unknown) => {
                    let file = self.item(at.frame).file;
                    let named = self.methods_named(file, name);
                    if named.is_empty() {
                        Vec::from_iter(project.suggested_method(
                            file,
                            self.written_name(&receiver),
                            name,
                        ))
                    } else {
                        named
                    }
                }
                (_, None) if project.conventions.has_crates => {
                    // A trait of the project can extend a type of any library.
                    let extends = |owner: ItemId| {
                        project.item(owner).kind == ItemKind::Extension
                            || project.unit(owner).header.interface
                    };
                    self.methods_named(self.item(at.frame).file, name)
                        .into_iter()
                        .filter(|&method| project.owner(method).is_some_and(extends))
                        .collect()
                }
                _ => Vec::new(),
            };
            if methods.is_empty() {
                let may_be_stored = project.conventions.shares_objects
                    && project.catalog.method(name, None).is_none()
                    && !project.catalog.is_sink_name(name);
                match self
                    .class_of(one)
                    .filter(|_| may_be_stored)
                    .map(|_| self.in_mode(Mode::Shape, |this| this.member(one, name, at)))
                {
                    Some(
                        function @ (Value::Function(_) | Value::Class(_) | Value::Namespace(_)),
                    ) => targets.extend(self.callable_targets(&function, receiver.clone())),
                    _ => foreign.push(held),
                }
            }
            for item in methods {
                if project.item(item).kind != ItemKind::Function {
                    targets.push(Target::Construct(item));
                } else if !targets.iter().any(
                    |known| matches!(known, Target::Project(callable) if callable.item == item),
                ) {
                    // Whether the method takes its receiver is settled when it is parsed.
                    targets.push(Target::Project(Callable::item(
                        item,
                        vec![receiver_argument(receiver.clone())],
                    )));
                }
            }
        }
        if !foreign.is_empty() {
            let is_wrapper = shape
                .opaques()
                .any(|opaque| matches!(opaque.shape, Shape::Library { inner: Some(_), .. }));
            let shape = Value::union(foreign.into_iter().chain(is_wrapper.then_some(shape)));
            targets.push(Target::Method {
                name: name.clone(),
                receiver,
                shape,
            });
        }
        targets
    }

    /// The last name of the variable or field that a value is read from.
    fn written_name(&self, value: &Lazy<'p>) -> &'p str {
        let Lazy::Node(frame, operand) = value else {
            return "";
        };
        let graph = self.graph(*frame);
        match *graph.node(graph.object(operand.node)) {
            Node::Parameter { function, index } => {
                &graph.functions[function as usize].parameters[index as usize].name
            }
            _ => graph.callee_name(operand.node),
        }
    }

    fn methods_of(&mut self, class: ItemId, object: &Value<'p>, name: &Name) -> Vec<ItemId> {
        let project = self.project;
        let own = project.member(class, name);
        let is_exact = object.opaques().all(|opaque| opaque.made.is_some());
        let mut members: Vec<_> = own.into_iter().collect();
        if !is_exact
            && self.mode == Mode::Full
            && (own.is_some() || project.catalog.method(name, None).is_none())
        {
            members.extend(project.overrides(class, name).unwrap_or_default().iter());
        }
        let mut methods: Vec<_> = members.into_iter().filter_map(Member::item).collect();
        let is_protocol =
            project.unit(class).header.interface && project.conventions.shares_objects;
        if (own.is_none()
            && methods.is_empty()
            && project
                .lineage(class)
                .iter()
                .all(|base| matches!(base, Base::Class(_))))
            || (is_protocol && self.mode == Mode::Full)
        {
            // A mixin's other half, a trait's provided method, or what fits a protocol.
            let is_provided = |&method: &ItemId| {
                !project.conventions.has_crates
                    || project
                        .owner(method)
                        .is_some_and(|owner| project.unit(owner).header.interface)
            };
            methods.extend(
                self.methods_named(class.file, name)
                    .into_iter()
                    .filter(is_provided),
            );
        }
        methods
    }

    /// The project's methods of a name, if few have it and no library does.
    pub fn methods_named(&self, from: FileId, name: &Name) -> Vec<ItemId> {
        let catalog = &self.project.catalog;
        if matches!(
            catalog.method(name, None),
            Some(crate::library::Meaning::Does(_))
        ) || catalog.sink_methods(name).next().is_some()
            || name.starts_with("__")
        {
            return Vec::new();
        }
        self.project
            .namesakes(from, name)
            .map(|methods| methods.to_vec())
            .unwrap_or_default()
    }
}
