//! What the outcome of a condition tells about a value that it tests.
//!
//! A condition that is not understood tells nothing, and leaves the value as it was.

use super::checks::{checked, consists_of};
use super::effects::parameter_for;
use super::evaluator::{At, Evaluator, FrameId, Mode};
use super::targets::Target;
use super::value::{Argument, Callable, Lazy, Value};
use crate::graph::{Graph, Node, NodeId};
use crate::library::{Meaning, Operation, last_name};
use crate::project::Symbol;
use crate::syntax::form::{Constant, Name, Operator, Passing};

/// The value that is asked about, in the frame of the condition.
#[derive(Clone, Copy)]
pub struct Question {
    pub frame: FrameId,
    pub subject: NodeId,
    /// Whether the condition holds for every element that it is tried with, and not just for one.
    pub for_all: bool,
}

/// How an operand of a condition is made from the subject.
#[derive(PartialEq, Eq)]
pub enum Relation {
    Same,
    /// In another letter case.
    Cased,
    Trimmed,
    /// With these characters removed from its start.
    Stripped(Name),
    /// With this text removed.
    Without(Name),
    /// As a set or list of its elements.
    Elements,
    Length,
}

/// Which part of a function's result a condition tests.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Whole,
    /// What its success holds.
    Held,
    Element(usize),
}

/// A value without the alternative that it is absent.
pub fn present<'p>(value: &Value<'p>) -> Value<'p> {
    Value::union(
        value
            .alternatives()
            .iter()
            .filter(|one| !matches!(one, Value::None))
            .cloned(),
    )
}

/// Whether two nodes read the same variable, field or entry.
pub fn is_same_place(graph: &Graph, first: NodeId, second: NodeId) -> bool {
    let (first, second) = (graph.object(first), graph.object(second));
    first == second
        || match (graph.node(first), graph.node(second)) {
            (Node::Member(left, name), Node::Member(right, other)) => {
                name == other && is_same_place(graph, *left, *right)
            }
            (Node::Index(left, key), Node::Index(right, other)) => {
                is_same_place(graph, *key, *other) && is_same_place(graph, *left, *right)
            }
            (Node::Constant(left), Node::Constant(right)) => left == right,
            (Node::Path(left), Node::Path(right)) => left == right,
            _ => false,
        }
}

impl<'p> Evaluator<'p> {
    pub fn narrow(
        &mut self,
        value: Value<'p>,
        frame: FrameId,
        subject: NodeId,
        condition: NodeId,
        holds: bool,
    ) -> Value<'p> {
        let can_narrow = |one: &Value<'p>| match one {
            Value::Text(text) => text.has_loose_hole(),
            Value::Opaque(_) | Value::Collection(_) | Value::Patched(_) | Value::Object(_) => true,
            _ => false,
        };
        if self.mode == Mode::Shape || !value.alternatives().iter().any(can_narrow) {
            return value;
        }
        self.narrowed(
            &value,
            Question {
                frame,
                subject,
                for_all: false,
            },
            condition,
            holds,
        )
    }

    pub fn narrowed(
        &mut self,
        value: &Value<'p>,
        question: Question,
        condition: NodeId,
        holds: bool,
    ) -> Value<'p> {
        self.nested(|this| this.conclusion(value, question, condition, holds))
            .flatten()
            .unwrap_or_else(|| value.clone())
    }

    pub fn conclusion(
        &mut self,
        value: &Value<'p>,
        question: Question,
        condition: NodeId,
        holds: bool,
    ) -> Option<Value<'p>> {
        let (frame, graph) = (question.frame, self.graph(question.frame));
        if self.relation(question, condition) == Some(Relation::Same) {
            // A value that is false is empty or absent, unless it is an object of unknown kind.
            let is_object = self.class_of(value).is_some() || value.library_path().is_some();
            return Some(if holds {
                present(value)
            } else {
                (!is_object).then_some(Value::None)?
            });
        }
        // A list is one object, whatever a branch adds to it.
        let chosen = [graph.unguarded(condition), graph.object(condition)]
            .into_iter()
            .find(|&node| matches!(graph.node(node), Node::Branch { .. }));
        if let Some(flag) = chosen {
            return Some(self.flagged(value, question, flag, holds, &mut Default::default()));
        }
        match graph.node(graph.object(condition)) {
            Node::Not(inner) => self.conclusion(value, question, *inner, !holds),
            Node::Binary(operator @ (Operator::And | Operator::Or), left, right) => {
                let first = self.narrowed(value, question, left.node, holds);
                Some(if holds == (*operator == Operator::And) {
                    self.narrowed(&first, question, right.node, holds)
                } else if self.truth(frame, left.node) == Some(!holds) {
                    self.narrowed(value, question, right.node, holds)
                } else if first.is_same(value) {
                    first
                } else {
                    Value::union([first, self.narrowed(value, question, right.node, holds)])
                })
            }
            Node::Binary(Operator::Equal, left, right) => {
                self.equal(value, question, [left.node, right.node], holds)
            }
            Node::Binary(Operator::In, needle, haystack) => {
                self.contained(value, question, needle.node, haystack.node, holds)
            }
            Node::Binary(operator @ (Operator::Less | Operator::LessOrEqual), left, right) => {
                // Where `a < b` fails, `b <= a`.
                let (low, high) = if holds {
                    (left.node, right.node)
                } else {
                    (right.node, left.node)
                };
                let is_subset = holds && self.relation(question, low) == Some(Relation::Elements);
                if is_subset {
                    self.subset(value, question, high)
                } else {
                    self.ordered(
                        value,
                        question,
                        low,
                        high,
                        holds == (*operator == Operator::Less),
                    )
                }
            }
            // if set(names) - ALLOWED: raise
            Node::Binary(Operator::Subtract, left, right)
                if !holds && self.is_set_of(value, question, left.node) =>
            {
                self.subset(value, question, right.node)
            }
            // if [name for name in names if name not in ALLOWED]: raise
            Node::Comprehension {
                iterable,
                element,
                value: kept,
                filtered: true,
                ..
            } if !holds => {
                let Node::Guard { condition, .. } = graph.node(kept.node) else {
                    return None;
                };
                self.every_element(value, question, *iterable, *element, *condition, false)
            }
            &Node::Returned(lookup) if let &Node::Index(table, key) = graph.node(lookup) => {
                self.found_in(value, question, key, table)
            }
            &Node::Returned(call) => {
                let test = self.demanded(frame, call)?;
                self.conclusion(value, question, test, true)
            }
            Node::Typed(inner, _) => self
                .parsed(question, condition, *inner)
                .filter(|_| holds)
                .or_else(|| self.conclusion(value, question, *inner, holds)),
            Node::Unwrapped(inner) => {
                self.verdict_of_call(value, question, *inner, holds, Outcome::Held)
            }
            // is_valid, reason = check(name)
            Node::Index(tuple, position)
                if let Node::Constant(Constant::Integer(position)) = graph.node(*position) =>
            {
                self.verdict_of_call(
                    value,
                    question,
                    *tuple,
                    holds,
                    Outcome::Element(usize::try_from(*position).ok()?),
                )
            }
            Node::Call(_)
                if holds && let Some(number) = self.parsed(question, condition, condition) =>
            {
                Some(number)
            }
            Node::Call(_) => match self.operation_with_operands(frame, condition) {
                Some((operation, operands)) => {
                    self.tested(value, question, operation, &operands, holds)
                }
                None => self.verdict_of_call(value, question, condition, holds, Outcome::Whole),
            },
            _ => None,
        }
    }

    /// Whether a node is the subject, through calls that change nothing.
    pub fn is_conversion_of(&mut self, frame: FrameId, node: NodeId, subject: NodeId) -> bool {
        self.relation(
            Question {
                frame,
                subject,
                for_all: false,
            },
            node,
        ) == Some(Relation::Same)
    }

    pub fn relation(&mut self, question: Question, node: NodeId) -> Option<Relation> {
        let graph = self.graph(question.frame);
        if is_same_place(graph, node, question.subject) {
            return Some(Relation::Same);
        }
        if let Node::Unwrapped(optional) = graph.node(graph.object(node))
            && is_same_place(graph, *optional, question.subject)
        {
            return Some(Relation::Same);
        }
        // Working out what a call is costs more than seeing that the subject is not in it.
        let call = graph.call(graph.object(node))?;
        let receiver = if let Node::Member(receiver, _) = graph.node(call.callee) {
            Some(*receiver)
        } else {
            None
        };
        let (operand, inner) = receiver
            .into_iter()
            .chain(call.arguments.first().map(|first| first.value.node))
            .find_map(|operand| Some((operand, self.relation(question, operand)?)))?;
        let (operation, operands) = self
            .operation_with_operands(question.frame, node)
            .filter(|(_, operands)| operands.first() == Some(&operand))?;
        let mut literal = |position: usize| {
            self.shape(question.frame, *operands.get(position)?)
                .as_literal()
                .cloned()
        };
        match (operation, inner) {
            (Operation::Pass | Operation::Text, inner) => Some(inner),
            (Operation::Lowercase | Operation::Uppercase, inner) => {
                Some(if inner == Relation::Same {
                    Relation::Cased
                } else {
                    inner
                })
            }
            (Operation::Trim, Relation::Same | Relation::Cased) if operands.len() == 1 => {
                Some(Relation::Trimmed)
            }
            (Operation::TrimStart, Relation::Same) => literal(1).map(Relation::Stripped),
            (Operation::Replace, Relation::Same | Relation::Cased) => literal(2)
                .filter(Name::is_empty)
                .and(literal(1))
                .map(Relation::Without),
            (Operation::Replace, Relation::Without(earlier)) => literal(2)
                .filter(Name::is_empty)
                .and(literal(1))
                .map(|text| Relation::Without([earlier, text].concat().into())),
            (
                Operation::Rearrange | Operation::List | Operation::Keys,
                Relation::Same | Relation::Elements,
            ) if operands.len() == 1 => Some(Relation::Elements),
            (Operation::Length, Relation::Same) => Some(Relation::Length),
            _ => None,
        }
    }

    /// Whether a node is a set of the subject's elements, and not a number to subtract from.
    pub fn is_set_of(&mut self, value: &Value<'p>, question: Question, node: NodeId) -> bool {
        match self.relation(question, node) {
            Some(Relation::Same) => value.alternatives().iter().any(super::strings::is_list),
            relation => relation == Some(Relation::Elements),
        }
    }

    /// `type(subject)`
    pub fn is_type_of(&self, question: Question, node: NodeId) -> bool {
        let graph = self.graph(question.frame);
        graph.call(graph.object(node)).is_some_and(|call| {
            graph
                .path(call.callee)
                .is_some_and(|path| path.segments == ["type"])
                && matches!(
                    &call.arguments[..],
                    [only] if is_same_place(graph, only.value.node, question.subject)
                )
        })
    }

    /// The subject was parsed as a number or the like: `text.parse::<u32>()`,
    /// `Uuid::parse_str(text)`.
    fn parsed(&mut self, question: Question, result: NodeId, call: NodeId) -> Option<Value<'p>> {
        let graph = self.graph(question.frame);
        let call = graph.call(call).filter(|call| {
            matches!(
                graph.callee_name(call.callee),
                "parse" | "from_str" | "parse_str" | "try_parse"
            )
        })?;
        let operand = call.arguments.first().map_or_else(
            || graph.node(call.callee).inputs().first().copied(),
            |first| Some(first.value.node),
        )?;
        (self.relation(question, operand) == Some(Relation::Same)
            && matches!(self.shape(question.frame, result), Value::Scalar))
        .then_some(Value::Scalar)
    }

    /// A value for which a function, handed it alone, gives this outcome.
    pub fn passing(&mut self, value: Value<'p>, test: &Lazy<'p>, holds: bool, at: At) -> Value<'p> {
        let narrowed = match self.force(test) {
            _ if self.mode == Mode::Shape => None,
            Value::Function(callable) => {
                let all = self.bound_arguments(&callable, &[value.clone().into()]);
                self.verdict(&callable, all.len() - 1, all, holds, Outcome::Whole, at)
            }
            Value::Namespace(Symbol::External(path))
                if holds
                    && let Some(Meaning::Does(Operation::Consists(class))) =
                        self.project.catalog.method(last_name(&path), None) =>
            {
                Some(checked(&value, &consists_of(class)))
            }
            _ => None,
        };
        narrowed.unwrap_or(value)
    }

    /// A condition that is a call of the project's own function.
    fn verdict_of_call(
        &mut self,
        value: &Value<'p>,
        question: Question,
        node: NodeId,
        holds: bool,
        outcome: Outcome,
    ) -> Option<Value<'p>> {
        let (frame, graph) = (question.frame, self.graph(question.frame));
        let call = graph.call(graph.object(node))?;
        let position = call.arguments.iter().position(|argument| {
            self.relation(question, argument.value.node) == Some(Relation::Same)
        });
        let is_receiver = matches!(
            graph.node(call.callee),
            Node::Member(receiver, _) if is_same_place(graph, *receiver, question.subject)
        ) && self.class_of(value).is_none();
        (position.is_some() || is_receiver).then_some(())?;
        let (targets, arguments) = (
            self.targets(frame, call.callee),
            self.arguments(frame, &call.arguments),
        );
        let [Target::Project(callable)] = &targets[..] else {
            return None;
        };
        let all = self.bound_arguments(callable, &arguments);
        self.verdict(
            callable,
            position.map_or(0, |position| position + all.len() - arguments.len()),
            all,
            holds,
            outcome,
            self.at(frame, node),
        )
    }

    /// The argument at `position`, on the paths where the function's result has this truth.
    fn verdict(
        &mut self,
        callable: &Callable<'p>,
        position: usize,
        all: Vec<Argument<'p>>,
        holds: bool,
        outcome: Outcome,
        at: At,
    ) -> Option<Value<'p>> {
        let function = self
            .function(callable)
            .filter(|function| function.yields.is_empty())?;
        let index = parameter_for(function, &all, position)?;
        let frame = self.enter(callable, all, at)?;
        let (graph, subject) = (self.graph(frame), function.parameters[index].node);
        let mut values = Vec::new();
        for exit in self.exits(frame, function) {
            let result = match graph.node(exit.value.node) {
                Node::Success(held) if outcome == Outcome::Held => *held,
                Node::Failure if outcome == Outcome::Held => continue,
                Node::List(items)
                    if let Outcome::Element(position) = outcome
                        && items.iter().all(|item| item.passing == Passing::Positional) =>
                {
                    items.get(position)?.value.node
                }
                _ if matches!(outcome, Outcome::Element(_)) => return None,
                _ => exit.value.node,
            };
            if self.truth(frame, result) != Some(!holds) {
                let left = self.value(frame, exit.parameters[index]);
                values.push(self.narrow(left, frame, subject, result, holds));
            }
        }
        Some(Value::union(values))
    }
}
