//! What a call leaves behind: arguments that it changed or checked, or no way back at all.

use super::calls::inputs;
use super::evaluator::{At, Evaluator, FrameId, Mode};
use super::narrow::{Question, Relation};
use super::targets::{MAX_TARGETS, Target};
use super::text::Text;
use super::value::{Argument, Callable, CollectionKind, Count, Item, Lazy, Opaque, Value};
use crate::graph::{Call, Function, Handed, Node, NodeId, lends};
use crate::library::{Meaning, Operation, last_name};
use crate::project::line_before;
use crate::syntax::form::{ParameterKind, Passing};
use crate::syntax::outline::word_at;

/// Functions that raise unless their text is a number or the like. `fromisoformat` is not among
/// them, since it takes any character between a date and its time.
const PARSERS: [&str; 5] = ["int", "float", "Decimal", "UUID", "strptime"];

impl<'p> Evaluator<'p> {
    pub fn after_call(
        &mut self,
        frame: FrameId,
        before: NodeId,
        node: NodeId,
        handed: Handed,
    ) -> Value<'p> {
        let value = self.value(frame, before);
        let Some(call) = self.graph(frame).call(node) else {
            return value;
        };
        let shares_objects = self.project.conventions.shares_objects;
        if self.mode == Mode::Full
            && !shares_objects
            && let Some(filled) = self.filled_slot(frame, &value, call, handed)
        {
            return filled;
        }
        let is_buffer = self.mode == Mode::Full && shares_objects && self.is_buffer(frame, before);
        let is_inert = |one: &Value<'p>| match one {
            Value::Text(text) => {
                shares_objects && !is_buffer && !text.has_hole() && handed != Handed::Receiver
            }
            Value::Opaque(_) | Value::Collection(_) | Value::Object(_) | Value::Patched(_) => false,
            _ => true,
        };
        if self.mode == Mode::Shape
            || (value.alternatives().iter().all(is_inert) && !matches!(value, Value::Never))
        {
            return value;
        }
        if matches!(handed, Handed::Receiver | Handed::Chained)
            && let Some(builder) = self.appended(frame, node, Some(&value))
        {
            return builder;
        }
        let at = self.at(frame, node);
        if !self.spend(call.arguments.len() / 8) {
            return self.cut_short(at, vec![Lazy::Ready(value)]);
        }
        let mut arguments = self.arguments(frame, &call.arguments);
        match handed {
            Handed::Converted(position)
                if !self.stands_for(
                    frame,
                    call.arguments[position as usize].value.node,
                    before,
                ) =>
            {
                return value;
            }
            Handed::Argument(position) | Handed::Converted(position) => {
                arguments[position as usize].value = Lazy::Ready(value.clone())
            }
            Handed::Chained if !self.is_borrow_chain(frame, call.callee) => return value,
            Handed::Receiver | Handed::Chained => {}
        }
        let mut targets = self.targets(frame, call.callee);
        if targets.len() <= MAX_TARGETS {
            targets.retain(|target| !self.is_abstract(target));
        }
        if targets.is_empty() || targets.len() > MAX_TARGETS {
            return value;
        }

        let effect = |target| match (target, handed) {
            (Target::Project(mut callable), Handed::Receiver | Handed::Chained)
                if !callable.bound.is_empty() =>
            {
                callable.bound[0].value = Lazy::Ready(value.clone());
                let all = self.bound_arguments(&callable, &arguments);
                let is_taken = all.len() == callable.bound.len() + arguments.len();
                is_taken
                    .then(|| self.left_by(&callable, all, 0, &value, call.unwrapped, at))
                    .flatten()
            }
            (
                Target::Project(callable),
                Handed::Argument(position) | Handed::Converted(position),
            ) => {
                let all = self.bound_arguments(&callable, &arguments);
                let position = position as usize + all.len() - arguments.len();
                self.left_by(&callable, all, position, &value, call.unwrapped, at)
            }
            (Target::Method { name, .. }, Handed::Receiver | Handed::Chained) => {
                match self.project.catalog.method(&name, None) {
                    Some(Meaning::Does(operation)) if operation.mutates() => {
                        Some(self.mutate(operation, &value, &arguments, at))
                    }
                    Some(Meaning::Does(
                        operation @ (Operation::Take | Operation::Reorder | Operation::Truncate),
                    )) => Some(self.disturbed(operation, &value, at)),
                    _ => None,
                }
            }
            // heapq.heappush(names, name)
            (Target::Function(path), Handed::Argument(0))
                if let Some(Meaning::Does(operation)) = self.project.catalog.function(&path)
                    && (operation.mutates() || *operation == Operation::Reorder) =>
            {
                let changed = self.mutate(operation, &value, &arguments[1..], at);
                Some(self.disturbed(&Operation::Reorder, &changed, at))
            }
            (Target::Construct(class), Handed::Argument(0))
                if shares_objects && self.is_enumeration(class) =>
            {
                Some(Value::fixed_text())
            }
            // `int(text)` raises unless the text is a number.
            (Target::Function(path), Handed::Argument(0))
                if shares_objects && PARSERS.contains(&last_name(&path)) =>
            {
                Some(Value::Scalar)
            }
            (
                Target::Function(_) | Target::Method { .. } | Target::Unknown(_),
                Handed::Argument(position),
            ) if is_buffer || arguments[position as usize].passing == Passing::Mutable => {
                let receiver =
                    if let Node::Member(receiver, _) = self.graph(frame).node(call.callee) {
                        Some(self.lazy(frame, *receiver))
                    } else {
                        None
                    };
                let added = Value::from(self.derived(at, inputs(receiver, &arguments)));
                match value {
                    Value::Text(_) => {
                        Some(self.mutate(&Operation::Append, &value, &[added.into()], at))
                    }
                    Value::Collection(_) => {
                        Some(self.mutate(&Operation::Extend, &value, &[added.into()], at))
                    }
                    _ => None,
                }
            }
            _ => None,
        };
        let results: Vec<_> = targets.into_iter().map(effect).collect();
        Value::union(
            results
                .into_iter()
                .map(|result| result.unwrap_or_else(|| value.clone())),
        )
    }

    /// Whether an object was made as a buffer, which those who are handed it can write to.
    fn is_buffer(&self, frame: FrameId, node: NodeId) -> bool {
        let graph = self.graph(frame);
        graph.call(graph.object(node)).is_some_and(|call| {
            self.project
                .catalog
                .makes_buffer(graph.callee_name(call.callee))
        })
    }

    /// Whether a callee that checks `node` checks the subject: it is that, give or take letter case
    /// and space at its ends, or the keys of that map.
    fn stands_for(&mut self, frame: FrameId, node: NodeId, subject: NodeId) -> bool {
        let question = Question {
            frame,
            subject,
            for_all: false,
        };
        matches!(
            self.relation(question, node),
            Some(Relation::Same | Relation::Cased | Relation::Trimmed)
        ) || matches!(
            self.operation_at(frame, node),
            Some((Operation::Keys, map)) if self.is_conversion_of(frame, map, subject)
        )
    }

    /// An option or a map after a call has put a value in it: `map.entry(key).or_insert(value)`.
    fn filled_slot(
        &mut self,
        frame: FrameId,
        before: &Value<'p>,
        call: &Call,
        handed: Handed,
    ) -> Option<Value<'p>> {
        let graph = self.graph(frame);
        let [given] = &call.arguments[..] else {
            return None;
        };
        let value = Lazy::Node(frame, given.value);
        match (before, handed) {
            (Value::None, Handed::Receiver)
                if matches!(
                    graph.callee_name(call.callee),
                    "replace" | "insert" | "get_or_insert"
                ) =>
            {
                Some(self.force(&value))
            }
            (Value::None, Handed::Receiver)
                if graph.callee_name(call.callee) == "get_or_insert_with" =>
            {
                Some(self.call_value(&value, &[], self.at(frame, call.callee)))
            }
            (Value::Collection(map), Handed::Chained) if map.kind == CollectionKind::Map => {
                let earlier = |call: &&Call| graph.call(*graph.node(call.callee).inputs().first()?);
                let entry = std::iter::successors(Some(call), earlier)
                    .find(|link| graph.callee_name(link.callee) == "entry")?;
                let item = Item {
                    key: Some(Lazy::Node(frame, entry.arguments.first()?.value)),
                    value: Lazy::Ready(
                        self.derived(self.at(frame, call.callee), vec![value])
                            .into(),
                    ),
                    count: Count::Optional,
                };
                Some(Value::collection(
                    map.kind,
                    map.items.iter().cloned().chain([item]).collect(),
                ))
            }
            _ => None,
        }
    }

    /// Whether each earlier call of a chain gives the object that the chain starts from.
    fn is_borrow_chain(&mut self, frame: FrameId, callee: NodeId) -> bool {
        let graph = self.graph(frame);
        let Node::Member(receiver, _) = graph.node(callee) else {
            return false;
        };
        // The chain starts at a variable, whatever call that was given its value by.
        let is_in_chain = graph.span(callee).contains(graph.span(*receiver));
        let Some(call) = graph.call(*receiver).filter(|_| is_in_chain) else {
            return true;
        };
        let returns_self = |this: &mut Self| {
            this.in_mode(Mode::Shape, |this| this.targets(frame, call.callee))
                .iter()
                .all(|target| {
                    let Target::Project(callable) = target else {
                        return false;
                    };
                    this.function(callable).is_some_and(|function| {
                        function
                            .exits
                            .iter()
                            .all(|exit| exit.parameters.first() == Some(&exit.value.node))
                    })
                })
        };
        self.is_borrow_chain(frame, call.callee)
            && (lends(graph.callee_name(call.callee)) || returns_self(self))
    }

    /// The object at `position` among the arguments, as the function leaves it.
    pub fn left_by(
        &mut self,
        callable: &Callable<'p>,
        all: Vec<Argument<'p>>,
        position: usize,
        given: &Value<'p>,
        unwrapped: bool,
        at: At,
    ) -> Option<Value<'p>> {
        let function = self.function(callable)?;
        let Some(index) = parameter_for(function, &all, position) else {
            return self.left_among_rest(callable, &all, position, at);
        };
        let (graph, parameter) = (
            &self.project.unit(callable.item).graph,
            function.parameters[index].node,
        );
        if function
            .exits
            .iter()
            .all(|exit| exit.parameters[index] == parameter)
        {
            return None;
        }
        let frame = self.enter(callable, all, at)?;
        let mut ends = Vec::from_iter(self.may_not_run(callable, at).then(|| given.clone()));
        for exit in self.exits(frame, function) {
            match graph.node(exit.value.node) {
                Node::Failure if unwrapped => {}
                Node::Failure => ends.push(given.clone()),
                _ => ends.push(self.value(frame, exit.parameters[index])),
            }
        }
        Some(Value::union(ends))
    }

    /// Whether a call only makes a generator, or a coroutine that nothing is given to await.
    fn may_not_run(&self, callable: &Callable<'p>, call: At) -> bool {
        let Some(function) = self.function(callable) else {
            return false;
        };
        let text = self.project.text(self.item(call.frame).file);
        let (before, written) = (&text[..call.span.start as usize], call.span.text(text));
        let is_dropped = line_before(text, before.len()).trim().is_empty()
            && !before.trim_end().ends_with(['(', '[', ','])
            && word_at(written, 0) != "await"
            && written.ends_with(')');
        let is_generator = !function.yields.is_empty() && function.decorators.is_empty();
        is_generator || (function.is_async && function.decorators.is_empty() && is_dropped)
    }

    pub fn never_returns(&mut self, frame: FrameId, node: NodeId) -> bool {
        let Some(call) = self.graph(frame).call(node) else {
            return false;
        };
        let catalog = &self.project.catalog;
        let diverges = |meaning| matches!(meaning, Some(Meaning::Does(Operation::Diverge)));
        let targets = self.in_mode(Mode::Shape, |this| this.targets(frame, call.callee));
        targets.iter().all(|target| match target {
            Target::Function(path) => diverges(catalog.function(path)),
            Target::Method { name, .. } => diverges(catalog.method(name, None)),
            // Only a function with a way to raise is worth parsing.
            Target::Project(callable)
                if ["raise ", "panic!", "abort(", "exit("]
                    .iter()
                    .any(|word| self.project.item_text(callable.item).contains(word)) =>
            {
                let Some(function) = self
                    .function(callable)
                    .filter(|function| function.has_body && function.yields.is_empty())
                else {
                    return false;
                };
                let Some(inside) = self.enter(callable, Vec::new(), self.at(frame, node)) else {
                    return false;
                };
                function.exits.iter().all(|exit| {
                    exit.last_call
                        .is_some_and(|call| self.never_returns(inside, call))
                })
            }
            _ => false,
        })
    }

    /// A library's query builder after a call that adds to its text, if this call is one.
    pub fn appended(
        &mut self,
        frame: FrameId,
        node: NodeId,
        builder: Option<&Value<'p>>,
    ) -> Option<Value<'p>> {
        let graph = self.graph(frame);
        let call = graph.call(node)?;
        let Node::Member(receiver, name) = graph.node(call.callee) else {
            return None;
        };
        let has = |names: &[String]| names.iter().any(|known| known == name);
        let (library, sink) = self
            .project
            .catalog
            .builders()
            .find(|(_, sink)| has(&sink.methods) || has(&sink.binds))?;
        let shape = self.shape(frame, *receiver);
        if !sink.anywhere && !shape.library_path().is_some_and(|path| library.owns(path)) {
            return None;
        }
        if self.mode == Mode::Shape {
            return Some(shape);
        }
        let at = self.at(frame, node);
        let added = match call.arguments.first().filter(|_| has(&sink.methods)) {
            Some(argument) => (
                self.text_of_lazy(&Lazy::Node(frame, argument.value), at),
                argument.value.span,
            ),
            None => (Text::stand_in("1"), at.span),
        };
        let builder = builder
            .cloned()
            .unwrap_or_else(|| self.value(frame, *receiver));
        let before = Text::choice(
            builder
                .opaques()
                .filter_map(|opaque| opaque.written.clone())
                .collect(),
        );
        let base = builder
            .opaques()
            .next()
            .map_or_else(|| self.unknown(at), |opaque| Opaque::clone(opaque));
        Some(
            Opaque {
                written: Some(Text::splice(vec![(before, at.span), added], at)),
                ..base
            }
            .into(),
        )
    }
}

/// The parameter that takes the argument at `position`, if that is plain to see.
pub fn parameter_for(
    function: &Function,
    arguments: &[Argument<'_>],
    position: usize,
) -> Option<usize> {
    let is_plain = |argument: &Argument<'_>| {
        matches!(argument.passing, Passing::Positional | Passing::Mutable)
    };
    match &arguments.get(position)?.passing {
        Passing::Keyword(name) => function.parameters.iter().position(|parameter| {
            parameter.name == *name && parameter.kind != ParameterKind::KeywordRest
        }),
        _ => (arguments[..=position].iter().all(is_plain)
            && function.parameters.get(position)?.kind == ParameterKind::Positional)
            .then_some(position),
    }
}
