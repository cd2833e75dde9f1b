//! What a call gives.

use std::rc::Rc;

use super::evaluator::{ALL_NODES, At, Evaluator, Frame, FrameId, Hop, Mode, Through};
use super::members::extended;
use super::targets::{MAX_TARGETS, RECEIVER, Target, Targets};
use super::value::{
    Argument, Callable, CollectionKind, Count, Declared, Item, Lazy, Object, Opaque, Origin, Shape,
    Value,
};
use crate::graph::{self, Node, NodeId};
use crate::library::{Meaning, Operation, Sink, last_name};
use crate::project::{ItemId, Member};
use crate::syntax::form::{Name, Passing, Role, Type};

use crate::template::Extent;

impl<'p> Evaluator<'p> {
    pub fn arguments(&self, frame: FrameId, arguments: &[graph::Argument]) -> Vec<Argument<'p>> {
        arguments
            .iter()
            .map(|argument| Argument {
                passing: argument.passing.clone(),
                value: Lazy::Node(frame, argument.value),
            })
            .collect()
    }

    pub fn call(&mut self, frame: FrameId, node: NodeId) -> Value<'p> {
        let Some(call) = self.graph(frame).call(node) else {
            return Value::Never;
        };
        if let Some(builder) = self.appended(frame, node, None) {
            return builder;
        }
        let (targets, arguments) = (
            self.targets(frame, call.callee),
            self.arguments(frame, &call.arguments),
        );
        self.call_targets(targets, &arguments, self.at(frame, node))
    }

    pub fn call_value(
        &mut self,
        callee: &Lazy<'p>,
        arguments: &[Argument<'p>],
        at: At,
    ) -> Value<'p> {
        let value = self.force(callee);
        let targets = self.callable_targets(&value, callee.clone());
        self.call_targets(targets, arguments, at)
    }

    pub fn is_abstract(&self, target: &Target<'p>) -> bool {
        matches!(target, Target::Project(callable) if self.function(callable).is_none_or(|function| !function.has_body))
    }

    pub fn call_targets(
        &mut self,
        mut targets: Targets<'p>,
        arguments: &[Argument<'p>],
        at: At,
    ) -> Value<'p> {
        if targets.len() > MAX_TARGETS || (targets.len() > 2 && self.mode == Mode::Shape) {
            return self.cut_short(at, inputs(None, arguments));
        }
        // An abstract method gives nothing of its own, if something implements it.
        if targets.len() > 1 && !targets.iter().all(|target| self.is_abstract(target)) {
            targets.retain(|target| !self.is_abstract(target));
        }
        let result = |target| match target {
            Target::Project(callable) => self.invoke(&callable, arguments, at),
            Target::Construct(class) => self.construct(class, arguments, at),
            Target::Generated(class) => self
                .derived(at, inputs(None, arguments))
                .shaped(Shape::Instance(class))
                .into(),
            Target::Variant(class, name) => record(class, &format!("{name}."), arguments),
            Target::Function(path) => self.call_function(&path, arguments, at),
            Target::Method {
                name,
                receiver,
                shape,
            } => self.call_method(&name, &receiver, &shape, arguments, at),
            Target::Unknown(callee) => self.unresolved(Some(callee), arguments, at).into(),
        };
        Value::union(targets.into_iter().map(result).collect::<Vec<_>>())
    }

    pub fn function(&self, callable: &Callable<'p>) -> Option<&'p graph::Function> {
        self.project
            .unit(callable.item)
            .graph
            .functions
            .get(callable.function as usize)
    }

    /// All the arguments of a call, from the receiver on.
    pub fn bound_arguments(
        &self,
        callable: &Callable<'p>,
        arguments: &[Argument<'p>],
    ) -> Vec<Argument<'p>> {
        let takes_receiver = self
            .function(callable)
            .is_some_and(|function| function.role != Role::Static);
        let bound = callable
            .bound
            .iter()
            .filter_map(|argument| match &argument.passing {
                Passing::Keyword(name) if name == RECEIVER => {
                    takes_receiver.then(|| argument.value.clone().into())
                }
                _ => Some(argument.clone()),
            });
        let mut all: Vec<_> = bound.chain(arguments.iter().cloned()).collect();
        let first = all.len() - arguments.len();
        if self
            .function(callable)
            .is_some_and(|function| super::decorators::lacks_handle(function, first, &all))
        {
            all.insert(first, Value::Never.into());
        }
        all
    }

    /// The frame of a call, unless the call is recursive or too far from the root.
    pub fn enter(
        &mut self,
        callable: &Callable<'p>,
        arguments: Vec<Argument<'p>>,
        at: At,
    ) -> Option<FrameId> {
        let function = self
            .function(callable)
            .filter(|function| function.has_body)?;
        let hop = Hop {
            to: at.frame,
            at: (self.item(at.frame), at.span),
            through: Through::Return(callable.item, callable.function),
        };
        let rounds = self
            .hops(at.frame)
            .filter(|earlier| earlier.through == hop.through)
            .count();
        if self.is_too_far(at.frame) || rounds > 1 {
            return None;
        }
        let &Frame { hops, reach, .. } = self.frame(at.frame);
        Some(self.push(Frame {
            unit: self.project.unit(callable.item),
            nodes: if callable.environment.is_some() {
                function.nodes.clone()
            } else {
                ALL_NODES
            },
            outer: callable.environment,
            call: Some((callable.function, arguments.into())),
            overrides: Vec::new(),
            hop: Some(hop),
            hops: hops + 1,
            reach,
        }))
    }

    /// The ways in which a frame's function can return.
    pub fn exits(&mut self, frame: FrameId, function: &'p graph::Function) -> Vec<&'p graph::Exit> {
        let is_taken = |exit: &&graph::Exit| {
            self.is_reachable(frame, exit.reach)
                && !exit
                    .last_call
                    .is_some_and(|call| self.mode == Mode::Full && self.never_returns(frame, call))
        };
        function.exits.iter().filter(is_taken).collect()
    }

    pub fn invoke(
        &mut self,
        callable: &Callable<'p>,
        arguments: &[Argument<'p>],
        at: At,
    ) -> Value<'p> {
        let Some(function) = self.function(callable) else {
            return self.derived(at, inputs(None, arguments)).into();
        };
        let all = self.bound_arguments(callable, arguments);
        self.annotated(
            Declared {
                written: &function.returns,
                item: callable.item,
            },
            at,
            |this| {
                let is_known = this.mode == Mode::Shape
                    && (!matches!(function.returns, Type::Unknown)
                        || this.is_shape_too_far(at.frame));
                if is_known || !function.has_body {
                    return this.derived(at, inputs(None, &all)).into();
                }
                let Some(frame) = this.enter(callable, all.clone(), at) else {
                    // One round of a recursion has been followed, and the next adds the same.
                    return if this.is_too_far(at.frame) {
                        this.cut_short(at, inputs(None, &all))
                    } else {
                        Value::Never
                    };
                };
                if !function.yields.is_empty() {
                    let yields = this.arguments(frame, &function.yields);
                    let items = this
                        .spread(&yields, at)
                        .into_iter()
                        .map(|item| Item {
                            count: Count::Many,
                            ..item
                        })
                        .collect();
                    let all = Value::collection(CollectionKind::List, items);
                    let is_manager = function
                        .decorators
                        .iter()
                        .any(|decorator| decorator.name().ends_with("contextmanager"));
                    return if is_manager {
                        this.element(&all, at)
                    } else {
                        all
                    };
                }
                let values: Vec<_> = this
                    .exits(frame, function)
                    .into_iter()
                    .map(|exit| this.value(frame, exit.value.node))
                    .collect();
                Value::union(values)
            },
        )
    }

    fn construct(&mut self, class: ItemId, arguments: &[Argument<'p>], at: At) -> Value<'p> {
        let project = self.project;
        let Some(constructor) = project.conventions.constructor else {
            return record(class, "", arguments);
        };
        let instance = self
            .source_by_base(class, at)
            .unwrap_or_else(|| self.unknown(at))
            .shaped(Shape::Instance(class));
        if self.is_enumeration(class) || instance.provenance.origin != Origin::Unknown {
            return instance.into();
        }
        let (object, method, arguments) = match project.member(class, &constructor.into()) {
            Some(Member::Item(_)) if self.mode == Mode::Shape => return instance.into(),
            Some(Member::Item(method)) => (record(class, "", &[]), Some(method), arguments),
            _ => {
                let after = project
                    .conventions
                    .after_constructor
                    .and_then(|name| project.member(class, &name.into())?.item());
                (
                    self.generated_record(class, arguments, at),
                    after.filter(|_| self.mode == Mode::Full),
                    &[][..],
                )
            }
        };
        let Some(item) = method else { return object };
        let callable = Callable::item(item, vec![object.into()]);
        let all = self.bound_arguments(&callable, arguments);
        let Some((frame, function)) = self.enter(&callable, all, at).zip(self.function(&callable))
        else {
            return instance.into();
        };
        let ends: Vec<_> = self
            .exits(frame, function)
            .into_iter()
            .filter_map(|exit| exit.parameters.first())
            .map(|&end| self.value(frame, end))
            .collect();
        Value::union(ends)
    }

    /// An object of a dataclass, model or named tuple, whose annotated names are its parameters.
    fn generated_record(&mut self, class: ItemId, arguments: &[Argument<'p>], at: At) -> Value<'p> {
        let project = self.project;
        let names = self.field_names(class);
        let is_spread = |argument: &Argument<'p>| {
            matches!(argument.passing, Passing::Spread | Passing::KeywordSpread)
        };
        let positional = arguments
            .iter()
            .filter(|argument| argument.passing == Passing::Positional);
        if arguments.iter().any(is_spread) || positional.clone().count() > names.len() {
            return self
                .derived(at, inputs(None, arguments))
                .shaped(Shape::Instance(class))
                .into();
        }
        let mut fields: Vec<_> = names
            .into_iter()
            .cloned()
            .zip(positional.map(|argument| argument.value.clone()))
            .collect();
        for argument in arguments {
            if let Passing::Keyword(name) = &argument.passing {
                fields.push((name.clone(), argument.value.clone()));
            }
        }
        if self.mode == Mode::Full
            && project.unit(class).header.deserialized
            && project.item_text(class).contains("validator(")
        {
            for (name, value) in &mut fields {
                let given = self.force(value);
                *value = Lazy::Ready(self.validated(class, name, given, at));
            }
        }
        Value::Object(Rc::new(Object {
            class,
            fields,
            base: None,
        }))
    }

    fn call_function(&mut self, path: &Name, arguments: &[Argument<'p>], at: At) -> Value<'p> {
        let catalog = &self.project.catalog;
        if let Some(meaning) = catalog.function(path) {
            return self.apply(meaning, arguments, false, at);
        }
        let (owner, name) = path.rsplit_once('.').unwrap_or(("", path));
        match catalog.method(name, Some(owner)) {
            // `u32::try_from(text)`, `Uuid::new_v4()`
            _ if catalog.is_scalar(owner) => Value::Scalar,
            // `other::Kind::Plain.as_str()`, `other.PREFIX.lower()`
            _ if self.names_constant(owner)
                && !catalog.is_sink_name(name)
                && catalog.owners(owner).next().is_none() =>
            {
                let constant = Value::from(self.foreign_constant(at));
                self.call_method(
                    &name.into(),
                    &Lazy::Ready(constant.clone()),
                    &constant,
                    arguments,
                    at,
                )
            }
            // `str::trim`, `String::as_str`
            Some(meaning @ Meaning::Does(_))
                if matches!(last_name(owner), "str" | "String" | "char") =>
            {
                self.apply(meaning, arguments, false, at)
            }
            // `connection.ops.quote_name(name)`
            Some(meaning @ Meaning::Escapes(_)) if !owner.is_empty() => {
                self.apply(meaning, arguments, false, at)
            }
            _ => {
                let sink = catalog.sink_functions(path).next().or_else(|| {
                    catalog
                        .sink_methods(name)
                        .find(|(library, _)| library.owns(path))
                });
                self.library_result(
                    path.clone(),
                    sink.map(|(_, sink)| sink),
                    None,
                    arguments,
                    at,
                )
            }
        }
    }

    /// Whether a path outside the project is that of a constant or of an enum's variant.
    pub fn names_constant(&self, path: &str) -> bool {
        let mut names = path.rsplit('.');
        let (last, owner) = (
            names.next().unwrap_or_default(),
            names.next().unwrap_or_default(),
        );
        last.starts_with(char::is_uppercase)
            && (!last.contains(char::is_lowercase) || owner.starts_with(char::is_uppercase))
    }

    /// Whoever chose the project's dependencies chose this value, as they do a setting.
    pub fn foreign_constant(&self, at: At) -> Opaque<'p> {
        self.of_origin(
            Origin::Configuration,
            Some("a constant of another package"),
            at,
        )
    }

    fn call_method(
        &mut self,
        name: &Name,
        receiver: &Lazy<'p>,
        shape: &Value<'p>,
        arguments: &[Argument<'p>],
        at: At,
    ) -> Value<'p> {
        let catalog = &self.project.catalog;
        let class = if let Value::Class(class) = shape {
            Some(*class)
        } else {
            self.class_of(shape)
        };
        let inherited = class.and_then(|class| self.foreign_member(class, name, at));
        if let Some(source) = class.and_then(|class| self.source_on_self(class, name, at)) {
            return self.part_of(&source, at).into();
        }
        let owner = shape.library_path();
        let path = owner
            .map(|owner| extended(owner, name))
            .or_else(|| inherited?.library_path().cloned());
        let sink = catalog.sink_methods(name).find(|(library, sink)| {
            !sink.appends && (sink.anywhere || path.as_ref().is_some_and(|path| library.owns(path)))
        });
        let is_built = shape
            .opaques()
            .any(|opaque| matches!(opaque.shape, Shape::Built(_)));
        let is_request = shape.opaques().any(|opaque| {
            !opaque.sources.is_empty()
                && (!matches!(opaque.shape, Shape::Library { inner: Some(_), .. })
                    || opaque.lists(name))
        });
        let is_listed = shape
            .opaques()
            .flat_map(|opaque| &opaque.sources)
            .any(|source| !source.members.is_empty());
        match catalog
            .method(name, owner.map(Name::as_str))
            .filter(|_| sink.is_none())
        {
            // A request's method is input only if the library data lists it.
            meaning
                if is_request
                    && (meaning.is_none()
                        || (is_listed
                            && !matches!(meaning, Some(Meaning::Does(Operation::Pass))))) =>
            {
                let whole = self.force(receiver);
                self.member(&whole, name, at)
            }
            Some(meaning)
                if !is_built
                    || matches!(
                        meaning,
                        Meaning::Escapes(_) | Meaning::Does(Operation::Pass)
                    ) =>
            {
                let all: Vec<_> = [receiver.clone().into()]
                    .into_iter()
                    .chain(arguments.iter().cloned())
                    .collect();
                self.apply(meaning, &all, true, at)
            }
            _ if matches!(shape, Value::Scalar | Value::Integer(_)) => Value::Scalar,
            _ => match (path, sink) {
                (None, None) => self.result_of_callback(arguments, at).unwrap_or_else(|| {
                    let result = self.unresolved(Some(receiver.clone()), arguments, at);
                    // What a method makes of a statement is still text.
                    match shape {
                        Value::Text(text) if text.has_sql() => result.shaped(Shape::Text).into(),
                        _ => result.into(),
                    }
                }),
                (path, sink) => self.library_result(
                    path.unwrap_or_else(|| name.clone()),
                    sink.map(|(_, sink)| sink),
                    Some(receiver.clone()),
                    arguments,
                    at,
                ),
            },
        }
    }

    fn library_result(
        &mut self,
        path: Name,
        sink: Option<&'p Sink>,
        receiver: Option<Lazy<'p>>,
        arguments: &[Argument<'p>],
        at: At,
    ) -> Value<'p> {
        if let Some(source) = self.source_at_path(&path, at) {
            return source.into();
        }
        let builds = self
            .project
            .catalog
            .owners(&path)
            .any(|library| library.builds_queries);
        match sink {
            Some(sink) if sink.appends => {
                let written = arguments
                    .first()
                    .filter(|_| self.mode == Mode::Full)
                    .map(|first| self.text_of_lazy(&first.value, at));
                Opaque {
                    written,
                    ..self
                        .unknown(at)
                        .shaped(Shape::Library { path, inner: None })
                }
                .into()
            }
            Some(sink) if sink.extent == Extent::Statement => self
                .of_origin(Origin::Stored, None, at)
                .shaped(Shape::Outcome)
                .into(),
            _ if builds
                && receiver
                    .as_ref()
                    .is_none_or(|receiver| self.shallow_origin(receiver) == Origin::Unknown) =>
            {
                self.unknown(at).shaped(Shape::Built(path)).into()
            }
            _ => self.result_of_callback(arguments, at).unwrap_or_else(|| {
                self.unresolved(receiver, arguments, at)
                    .shaped(Shape::Library { path, inner: None })
                    .into()
            }),
        }
    }

    /// The origin that a value has by its shape, with no search.
    fn shallow_origin(&mut self, value: &Lazy<'p>) -> Origin {
        match self.in_mode(Mode::Shape, |this| {
            let value = this.force(value);
            this.unpatched(&value)
        }) {
            Value::Opaque(opaque) => opaque.provenance.origin,
            _ => Origin::Unknown,
        }
    }

    fn unresolved(
        &mut self,
        receiver: Option<Lazy<'p>>,
        arguments: &[Argument<'p>],
        at: At,
    ) -> Opaque<'p> {
        match receiver
            .as_ref()
            .map(|receiver| (receiver, self.shallow_origin(receiver)))
        {
            // What is looked up in stored data is stored data, whatever it is looked up by.
            Some((_, Origin::Stored)) => self.of_origin(Origin::Stored, None, at),
            Some((receiver, origin @ (Origin::Remote | Origin::Configuration)))
                if (origin == Origin::Remote || arguments.is_empty())
                    && let Value::Opaque(source) = self.force(receiver) =>
            {
                self.part_of(&source, at)
            }
            Some((receiver, _)) if self.is_lookup(at) => {
                // The result may still be the key, but its fields and entries are the store's.
                let parts = Some(Lazy::Ready(self.derived(at, vec![receiver.clone()]).into()));
                Opaque {
                    elements: parts.clone(),
                    values: parts,
                    ..self.derived(at, inputs(Some(receiver.clone()), arguments))
                }
            }
            _ => self.derived(at, inputs(receiver, arguments)),
        }
    }

    /// Whether the call at `at` is of a method that is named for looking something up.
    fn is_lookup(&self, at: At) -> bool {
        let graph = self.graph(at.frame);
        let call = graph
            .calls
            .iter()
            .find(|&&call| graph.span(call) == at.span)
            .and_then(|&call| graph.call(call));
        call.is_some_and(|call| {
            ["get_", "find", "fetch", "lookup", "list_"]
                .iter()
                .any(|start| graph.callee_name(call.callee).starts_with(start))
        })
    }

    /// A call that is handed nothing but a closure, as `spawn_blocking(|| …)` is, gives its result.
    fn result_of_callback(&mut self, arguments: &[Argument<'p>], at: At) -> Option<Value<'p>> {
        let [
            Argument {
                value: closure @ Lazy::Node(frame, operand),
                ..
            },
        ] = arguments
        else {
            return None;
        };
        let graph = self.graph(*frame);
        let Node::Function(function) = graph.node(operand.node) else {
            return None;
        };
        graph.functions[*function as usize]
            .parameters
            .is_empty()
            .then(|| self.call_value(closure, &[], at))
    }
}

pub fn inputs<'p>(receiver: Option<Lazy<'p>>, arguments: &[Argument<'p>]) -> Vec<Lazy<'p>> {
    receiver
        .into_iter()
        .chain(arguments.iter().map(|argument| argument.value.clone()))
        .collect()
}

/// An object whose fields are numbered.
fn record<'p>(class: ItemId, prefix: &str, arguments: &[Argument<'p>]) -> Value<'p> {
    let fields = arguments
        .iter()
        .enumerate()
        .map(|(position, argument)| (format!("{prefix}{position}").into(), argument.value.clone()));
    Value::Object(Rc::new(Object {
        class,
        fields: fields.collect(),
        base: None,
    }))
}
