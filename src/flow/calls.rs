//! What a call gives, and how one of the project's functions is entered.

use super::constructors::record;
use super::evaluator::{ALL_NODES, At, Evaluator, Frame, FrameId, Hop, Mode, Through};
use super::targets::{MAX_TARGETS, RECEIVER, Target, Targets};
use super::value::{Argument, Callable, CollectionKind, Count, Declared, Item, Lazy, Shape, Value};
use crate::graph::{self, NodeId};
use crate::syntax::form::{Passing, Role, Type};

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
        let targets = match (callee, &value) {
            // map("'{}'".format, names)
            (&Lazy::Node(frame, operand), Value::Opaque(_))
                if let graph::Node::Member(owner, _) = self.graph(frame).node(operand.node)
                    && matches!(self.shape(frame, *owner), Value::Text(_)) =>
            {
                self.targets(frame, operand.node)
            }
            _ => self.callable_targets(&value, callee.clone()),
        };
        self.call_targets(targets, arguments, at)
    }

    pub fn is_abstract(&self, target: &Target<'p>) -> bool {
        matches!(
            target,
            Target::Project(callable)
                if self.function(callable).is_none_or(|function| !function.has_body)
        )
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
            Target::Project(callable) => {
                let variants = self.variants(&callable).into_iter().chain([callable]);
                Value::union(
                    variants
                        .map(|one| self.invoke(&one, arguments, at))
                        .collect::<Vec<_>>(),
                )
            }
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
            Target::Unknown(callee) => self.unresolved("", Some(callee), arguments, at).into(),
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
        let mut all = self.already_bound(callable);
        all.extend_from_slice(arguments);
        let first = all.len() - arguments.len();
        if self
            .function(callable)
            .is_some_and(|function| super::decorators::lacks_handle(function, first, &all))
        {
            all.insert(first, Value::Never.into());
        }
        all
    }

    /// The arguments that come before those of a call, without a receiver that is not taken.
    pub fn already_bound(&self, callable: &Callable<'p>) -> Vec<Argument<'p>> {
        let takes_receiver = self
            .function(callable)
            .is_some_and(|function| function.role != Role::Static);
        callable
            .bound
            .iter()
            .filter_map(|argument| match &argument.passing {
                Passing::Keyword(name) if name == RECEIVER => {
                    takes_receiver.then(|| argument.value.clone().into())
                }
                _ => Some(argument.clone()),
            })
            .collect()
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
        if !self.may_enter(at.frame) || rounds > 1 {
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
                    return if !this.may_enter(at.frame) {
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
}

pub fn inputs<'p>(receiver: Option<Lazy<'p>>, arguments: &[Argument<'p>]) -> Vec<Lazy<'p>> {
    receiver
        .into_iter()
        .chain(arguments.iter().map(|argument| argument.value.clone()))
        .collect()
}
