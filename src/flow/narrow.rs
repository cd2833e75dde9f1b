//! What the outcome of a condition tells about a value that it tests.
//!
//! A condition that is not understood tells nothing, and leaves the value as it was.

use super::checks::{any_of, checked, consists_of, escaped};
use super::effects::parameter_for;
use super::evaluator::{At, Evaluator, FrameId, Mode};
use super::targets::Target;
use super::value::{Argument, Callable, Lazy, Origin, Shape, Value};
use crate::graph::{Graph, Node, NodeId};
use crate::library::{Meaning, Operation, last_name};
use crate::project::Symbol;
use crate::syntax::form::{Constant, Name, Operator};
use crate::template::Check;

/// The value that is asked about, in the frame of the condition.
#[derive(Clone, Copy)]
struct Question {
    frame: FrameId,
    subject: NodeId,
    /// Whether the condition holds for every element that it is tried with, and not just for one.
    for_all: bool,
}

/// How an operand of a condition is made from the subject.
#[derive(PartialEq, Eq)]
enum Relation {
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

    fn narrowed(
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

    fn conclusion(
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
                Some(Value::None).filter(|_| !is_object)?
            });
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
                if !holds && self.relation(question, left.node) == Some(Relation::Elements) =>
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
            Node::Branch {
                then, otherwise, ..
            } => {
                let arms = [*then, *otherwise]
                    .into_iter()
                    .filter(|&arm| self.truth(frame, arm) != Some(!holds))
                    .collect::<Vec<_>>();
                Some(Value::union(
                    arms.into_iter()
                        .map(|arm| self.narrowed(value, question, arm, holds))
                        .collect::<Vec<_>>(),
                ))
            }
            Node::Typed(inner, _) => self
                .parsed(question, condition, *inner)
                .filter(|_| holds)
                .or_else(|| self.conclusion(value, question, *inner, holds)),
            Node::Unwrapped(inner) => self.verdict_of_call(value, question, *inner, holds, true),
            Node::Call(_) => match self.operation_with_operands(frame, condition) {
                Some((operation, operands)) => {
                    self.tested(value, question, operation, &operands, holds)
                }
                None => self
                    .parsed(question, condition, condition)
                    .filter(|_| holds)
                    .or_else(|| self.verdict_of_call(value, question, condition, holds, false)),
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

    fn relation(&mut self, question: Question, node: NodeId) -> Option<Relation> {
        let graph = self.graph(question.frame);
        if is_same_place(graph, node, question.subject) {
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

    /// `type(subject)`
    fn is_type_of(&self, question: Question, node: NodeId) -> bool {
        let graph = self.graph(question.frame);
        graph.call(graph.object(node)).is_some_and(|call| {
            graph.path(call.callee).is_some_and(|path| path.segments == ["type"])
                && matches!(&call.arguments[..], [only] if is_same_place(graph, only.value.node, question.subject))
        })
    }

    /// The subject was parsed as a number or the like: `text.parse::<u32>()`, `Uuid::parse_str(text)`.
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

    fn equal(
        &mut self,
        value: &Value<'p>,
        question: Question,
        sides: [NodeId; 2],
        holds: bool,
    ) -> Option<Value<'p>> {
        let (frame, graph) = (question.frame, self.graph(question.frame));
        for [side, other] in [sides, [sides[1], sides[0]]] {
            if holds && self.is_type_of(question, side) {
                return self.instance_of(value, other, true, self.at(frame, side));
            }
            match (self.relation(question, side), graph.node(other)) {
                (Some(Relation::Same), Node::Constant(Constant::None)) => {
                    return Some(if holds { Value::None } else { present(value) });
                }
                (Some(Relation::Same | Relation::Cased | Relation::Trimmed), _) if holds => {
                    let other = self.value(frame, other);
                    return self.one_of(value, &other);
                }
                (Some(Relation::Same), _)
                    if value
                        .opaques()
                        .all(|opaque| matches!(opaque.shape, Shape::Character)) =>
                {
                    let character = self
                        .value(frame, other)
                        .as_literal()?
                        .parse::<char>()
                        .ok()?;
                    return Some(checked(
                        value,
                        &consists_of(&format!("^{}", escaped(&character.to_string()))),
                    ));
                }
                (None, Node::Constant(Constant::None)) => {
                    return self.conclusion(value, question, side, !holds);
                }
                (None, Node::Constant(Constant::Bool(expected))) => {
                    return self.conclusion(value, question, side, holds == *expected);
                }
                _ => {}
            }
        }
        None
    }

    /// The subject, known to equal one of `allowed`.
    fn one_of(&mut self, value: &Value<'p>, allowed: &Value<'p>) -> Option<Value<'p>> {
        let allowed = present(allowed);
        let is_written = |one: &Value<'p>| match one {
            Value::Text(text) => !text.has_hole(),
            Value::Integer(_) | Value::Scalar | Value::Bool(_) => true,
            _ => false,
        };
        let (mut known, unknown): (Vec<_>, Vec<_>) =
            allowed.alternatives().iter().cloned().partition(|one| {
                is_written(one)
                    || self
                        .class_of(one)
                        .is_some_and(|class| self.is_enumeration(class))
            });
        if !unknown.is_empty() || known.is_empty() {
            // A list that comes with the value vouches for nothing.
            let worst = self
                .worst_origin_of(&Value::union(unknown))
                .map_or(Origin::Unknown, |found| found.origin);
            let is_callers = worst == Origin::Remote
                || (worst >= Origin::Exported && !self.hops_through_field(&allowed));
            known.push(Some(checked(value, &Check::Listed)).filter(|_| !is_callers)?);
        }
        Some(Value::union(known))
    }

    /// Whether a collection is kept in a field, and so was not given with the value that it checks.
    fn hops_through_field(&mut self, allowed: &Value<'p>) -> bool {
        let worst = self.worst_origin_of(allowed);
        worst.is_some_and(|found| {
            self.hops(found.source.at.frame)
                .any(|hop| matches!(hop.through, super::evaluator::Through::Field(..)))
        })
    }

    fn contained(
        &mut self,
        value: &Value<'p>,
        question: Question,
        needle: NodeId,
        haystack: NodeId,
        holds: bool,
    ) -> Option<Value<'p>> {
        let at = self.at(question.frame, haystack);
        if holds && self.is_type_of(question, needle) {
            return self.instance_of(value, haystack, true, at);
        }
        if holds
            && matches!(
                self.relation(question, needle),
                Some(Relation::Same | Relation::Cased | Relation::Trimmed)
            )
        {
            let haystack = self.value(question.frame, haystack);
            if let Some(characters) = haystack.as_literal() {
                return Some(checked(value, &consists_of(&escaped(characters))));
            }
            let members = self.members_of(&haystack, at);
            return self.one_of(value, &members);
        }
        // sort.lstrip("-") in COLUMNS
        if holds && let Some(Relation::Stripped(marks)) = self.relation(question, needle) {
            let haystack = self.value(question.frame, haystack);
            let Value::Text(members) = self.members_of(&haystack, at) else {
                return None;
            };
            let pattern = format!(
                r"\A[{}]*{}\z",
                escaped(&marks),
                any_of(&members.as_literals()?)
            );
            return Some(checked(value, &Check::Matches(pattern.into())));
        }
        let relation = self
            .relation(question, haystack)
            .filter(|relation| matches!(relation, Relation::Same | Relation::Cased))?;
        value
            .alternatives()
            .iter()
            .all(|one| !super::strings::is_list(one))
            .then_some(())?;
        let needles = self.literals(question, needle, holds)?;
        let pattern = format!(
            "{}{}",
            if relation == Relation::Cased {
                "(?i)"
            } else {
                ""
            },
            any_of(&needles)
        )
        .into();
        Some(checked(
            value,
            &if holds {
                Check::Matches(pattern)
            } else {
                Check::Lacks(pattern)
            },
        ))
    }

    /// What `in` finds in a collection: its elements, or a map's keys.
    fn members_of(&mut self, collection: &Value<'p>, at: At) -> Value<'p> {
        self.each(collection, |this, one| match one {
            Value::Collection(items) => {
                this.force_all(items.items.iter().map(|item| item.element()))
            }
            _ => this.element(one, at),
        })
    }

    /// The texts that a node stands for in a test. Ruling out one of several rules out none.
    fn literals(&mut self, question: Question, node: NodeId, holds: bool) -> Option<Vec<Name>> {
        let value = self.value(question.frame, node);
        let is_list = matches!(value, Value::Collection(_));
        let each = if is_list {
            self.element(&value, self.at(question.frame, node))
        } else {
            value
        };
        let Value::Text(text) = each else { return None };
        text.as_literals()
            .filter(|all| holds || is_list || question.for_all || all.len() == 1)
    }

    fn subset(
        &mut self,
        value: &Value<'p>,
        question: Question,
        allowed: NodeId,
    ) -> Option<Value<'p>> {
        let at = self.at(question.frame, allowed);
        let allowed = self.value(question.frame, allowed);
        let (element, members) = (self.element(value, at), self.members_of(&allowed, at));
        let element = self.one_of(&element, &members)?;
        Some(self.with_elements(value, Lazy::Ready(element), false))
    }

    /// `low < high`, or `low <= high`: a cap on the length, or a range of characters.
    fn ordered(
        &mut self,
        value: &Value<'p>,
        question: Question,
        low: NodeId,
        high: NodeId,
        strictly: bool,
    ) -> Option<Value<'p>> {
        let is_character = value
            .opaques()
            .all(|opaque| matches!(opaque.shape, Shape::Character));
        let mut character = |node| {
            self.shape(question.frame, node)
                .as_literal()?
                .parse::<char>()
                .ok()
                .map(u32::from)
        };
        let bounds = [character(low), character(high)];
        let check = match (
            self.relation(question, low),
            self.relation(question, high),
            bounds,
        ) {
            (Some(Relation::Length), _, _)
                if value
                    .alternatives()
                    .iter()
                    .all(|one| !super::strings::is_list(one)) =>
            {
                let Value::Integer(cap @ 1..=1000) = self.shape(question.frame, high) else {
                    return None;
                };
                Check::Matches(format!(r"\A(?s:.){{0,{}}}\z", cap - i64::from(strictly)).into())
            }
            (Some(Relation::Same), _, [_, Some(top)]) if is_character => consists_of(&format!(
                r"\x00-\x{{{:x}}}",
                top.checked_sub(strictly.into())?
            )),
            (_, Some(Relation::Same), [Some(bottom), _]) if is_character => consists_of(&format!(
                r"\x{{{:x}}}-\x{{10ffff}}",
                bottom + u32::from(strictly)
            )),
            _ => return None,
        };
        Some(checked(value, &check))
    }

    /// A condition that is a call of one of the library's tests.
    fn tested(
        &mut self,
        value: &Value<'p>,
        question: Question,
        operation: &Operation,
        operands: &[NodeId],
        holds: bool,
    ) -> Option<Value<'p>> {
        let (frame, &first) = (question.frame, operands.first()?);
        let (second, at) = (operands.get(1).copied(), self.at(frame, first));
        match operation {
            Operation::Pass | Operation::Succeeded | Operation::Then => {
                self.conclusion(value, question, first, holds)
            }
            Operation::Failed => self.conclusion(value, question, first, !holds),
            Operation::Map if holds => self.conclusion(value, question, first, holds),
            Operation::Scalar
                if operands.len() == 1
                    && self
                        .graph(frame)
                        .call(self.graph(frame).object(first))
                        .is_some()
                    && self.relation(question, first).is_none() =>
            {
                // bool(pattern.match(text))
                self.conclusion(value, question, first, holds).filter(|_| {
                    matches!(
                        self.operation_at(frame, first),
                        Some((
                            Operation::Search | Operation::MatchStart | Operation::MatchWhole,
                            _
                        ))
                    )
                })
            }
            Operation::Test | Operation::MapOr
                if self.relation(question, first) == Some(Relation::Same) =>
            {
                let test = self.lazy(frame, *operands.last()?);
                Some(Value::union([
                    Value::None,
                    self.passing(present(value), &test, holds, at),
                ]))
            }
            Operation::Equals => self.equal(value, question, [first, second?], holds),
            // text.contains(|c| !c.is_alphanumeric())
            Operation::Contains if matches!(self.graph(frame).node(second?), Node::Function(_)) => {
                self.quantified(value, question, first, second, false, holds)
            }
            Operation::Contains => self.contained(value, question, second?, first, holds),
            Operation::Get
                if holds && operands.len() == 2 && self.relation(question, first).is_none() =>
            {
                self.contained(value, question, second?, first, holds)
            }
            Operation::Subset | Operation::Superset if holds => {
                let (part, whole) = if *operation == Operation::Subset {
                    (first, second?)
                } else {
                    (second?, first)
                };
                matches!(
                    self.relation(question, part)?,
                    Relation::Same | Relation::Elements
                )
                .then(|| self.subset(value, question, whole))?
            }
            Operation::Consists(class) if holds => match self.relation(question, first)? {
                Relation::Same | Relation::Cased => Some(checked(value, &consists_of(class))),
                Relation::Trimmed => Some(checked(value, &consists_of(&format!(r"{class}\s")))),
                Relation::Without(removed) => Some(checked(
                    value,
                    &consists_of(&format!("{class}{}", escaped(&removed))),
                )),
                _ => None,
            },
            Operation::StartsWith | Operation::EndsWith => {
                let flags = match self.relation(question, first)? {
                    Relation::Same => "",
                    Relation::Cased | Relation::Trimmed => "(?i)",
                    _ => return None,
                };
                let ends = any_of(&self.literals(question, second?, holds)?);
                let pattern = if *operation == Operation::StartsWith {
                    format!(r"{flags}\A{ends}")
                } else {
                    format!(r"{flags}{ends}\z")
                }
                .into();
                Some(checked(
                    value,
                    &if holds {
                        Check::Matches(pattern)
                    } else {
                        Check::Lacks(pattern)
                    },
                ))
            }
            Operation::Search | Operation::MatchStart | Operation::MatchWhole => {
                let relation = self
                    .relation(question, second?)
                    .filter(|relation| matches!(relation, Relation::Same | Relation::Cased))?;
                let flags = operands.get(2).map(|&flags| self.lazy(frame, flags));
                let Some(pattern) = self.pattern(&self.lazy(frame, first), flags.as_ref()) else {
                    // A pattern that cannot be read is like a list whose contents are unknown.
                    let is_callers = self
                        .shape(frame, first)
                        .opaques()
                        .any(|pattern| pattern.provenance.origin == Origin::Remote);
                    return (holds && *operation == Operation::MatchWhole && !is_callers)
                        .then(|| checked(value, &Check::Listed));
                };
                // Only text can be matched.
                let value = &self.unpatched(value);
                let value = &Value::union(
                    value
                        .alternatives()
                        .iter()
                        .filter(|one| !matches!(one, Value::Collection(_) | Value::Object(_)))
                        .cloned(),
                );
                let case = if relation == Relation::Cased {
                    "(?i)"
                } else {
                    ""
                };
                let pattern = match operation {
                    Operation::Search => format!("{case}{pattern}"),
                    Operation::MatchStart => format!(r"{case}\A(?:{pattern})"),
                    _ => format!(r"{case}\A(?:{pattern})\z"),
                };
                Some(checked(
                    value,
                    &if holds {
                        Check::Matches(pattern.into())
                    } else {
                        Check::Lacks(pattern.into())
                    },
                ))
            }
            Operation::IsInstance if self.relation(question, first)? == Relation::Same => {
                self.instance_of(value, second?, holds, at)
            }
            Operation::All | Operation::Any | Operation::Find => self.quantified(
                value,
                question,
                first,
                second,
                *operation == Operation::All,
                holds,
            ),
            _ => None,
        }
    }

    fn instance_of(
        &mut self,
        value: &Value<'p>,
        classes: NodeId,
        holds: bool,
        at: At,
    ) -> Option<Value<'p>> {
        let graph = self.graph(at.frame);
        let mut pending = vec![classes];
        let mut kinds = Vec::new();
        while let Some(node) = pending.pop() {
            match graph.node(node) {
                union @ (Node::List(_) | Node::Binary(Operator::Union, ..)) => {
                    pending.extend(union.inputs())
                }
                _ => match self.shape(at.frame, node) {
                    list @ Value::Collection(_) => {
                        kinds.extend(self.element(&list, at).alternatives().iter().cloned())
                    }
                    kind => kinds.push(kind),
                },
            }
        }
        let is_text = |kind: &Value<'p>| matches!(kind, Value::Namespace(Symbol::External(path)) if path == "str");
        if !holds {
            let may_remain = |one: &&Value<'p>| {
                !matches!(one, Value::Text(_))
                    && !one
                        .opaques()
                        .any(|opaque| matches!(opaque.shape, Shape::Text))
            };
            return kinds
                .iter()
                .any(is_text)
                .then(|| Value::union(value.alternatives().iter().filter(may_remain).cloned()));
        }
        let narrowed = |kind: &Value<'p>| match kind {
            Value::Namespace(Symbol::External(path)) if self.project.catalog.is_scalar(path) => {
                Value::Scalar
            }
            Value::Namespace(Symbol::External(path)) if last_name(path).ends_with("Enum") => {
                Value::fixed_text()
            }
            Value::Namespace(Symbol::External(path))
                if matches!(path.as_str(), "list" | "tuple" | "set" | "dict") =>
            {
                Value::union(
                    value
                        .alternatives()
                        .iter()
                        .filter(|one| !matches!(one, Value::Text(_)))
                        .cloned(),
                )
            }
            Value::Class(class) => self.each(value, |_, one| match one {
                Value::Opaque(opaque) if matches!(opaque.shape, Shape::Unknown) => {
                    super::value::Opaque::clone(opaque)
                        .shaped(Shape::Instance(*class))
                        .into()
                }
                Value::Opaque(opaque) if matches!(opaque.shape, Shape::Text) => Value::Never,
                Value::Text(_) | Value::None => Value::Never,
                _ => one.clone(),
            }),
            _ if is_text(kind) => Value::union(
                value
                    .alternatives()
                    .iter()
                    .filter(|one| {
                        !super::strings::is_list(one)
                            && !matches!(one, Value::Object(_) | Value::Patched(_))
                    })
                    .cloned(),
            ),
            _ => value.clone(),
        };
        Some(Value::union(kinds.iter().map(narrowed).collect::<Vec<_>>()))
    }

    /// `all(…)` and `any(…)`, of a comprehension or with a closure.
    fn quantified(
        &mut self,
        value: &Value<'p>,
        question: Question,
        first: NodeId,
        test: Option<NodeId>,
        is_all: bool,
        holds: bool,
    ) -> Option<Value<'p>> {
        let (frame, graph) = (question.frame, self.graph(question.frame));
        let (at, for_all) = (self.at(frame, first), is_all == holds);
        let Some(test) = test else {
            let Node::Comprehension {
                iterable,
                element,
                value: test,
                filtered,
                ..
            } = graph.node(graph.object(first))
            else {
                return None;
            };
            let of_elements = (for_all && !filtered)
                .then(|| self.every_element(value, question, *iterable, *element, test.node, holds))
                .flatten();
            return of_elements.or_else(|| {
                self.conclusion(
                    value,
                    Question {
                        for_all: for_all && !filtered,
                        ..question
                    },
                    test.node,
                    holds,
                )
            });
        };
        let items = self.value(frame, first);
        let element = self.element(&items, at);
        if let Some(values) = self.iterated_part(frame, question.subject, first, None) {
            let passed = self.passing(element, &self.lazy(frame, test), holds, at);
            return for_all.then(|| self.with_elements(value, Lazy::Ready(passed), values));
        }
        // ALLOWED.iter().any(|allowed| *allowed == name)
        let Value::Function(closure) = self.value(frame, test) else {
            return None;
        };
        let inside = self.enter(
            closure.environment.and(Some(&*closure))?,
            vec![element.into()],
            at,
        )?;
        let exits = self
            .function(&closure)?
            .exits
            .iter()
            .filter(|exit| self.truth(inside, exit.value.node) != Some(!holds))
            .collect::<Vec<_>>();
        Some(Value::union(
            exits
                .into_iter()
                .map(|exit| {
                    self.narrowed(
                        value,
                        Question {
                            frame: inside,
                            for_all,
                            ..question
                        },
                        exit.value.node,
                        holds,
                    )
                })
                .collect::<Vec<_>>(),
        ))
    }

    /// The subject, of which a comprehension has tested every element.
    fn every_element(
        &mut self,
        value: &Value<'p>,
        question: Question,
        iterable: NodeId,
        element: NodeId,
        test: NodeId,
        holds: bool,
    ) -> Option<Value<'p>> {
        let values = self.iterated_part(question.frame, question.subject, iterable, None);
        let separator = match values {
            Some(_) => Value::Never,
            None => self.separator(question.frame, question.subject, iterable)?,
        };
        let before = self.value(question.frame, element);
        let after = self.conclusion(
            &before,
            Question {
                subject: element,
                for_all: false,
                ..question
            },
            test,
            holds,
        )?;
        Some(match values {
            Some(values) => self.with_elements(value, Lazy::Ready(after), values),
            None => super::checks::checked_by_parts(value, after, separator),
        })
    }

    /// A value for which a function, handed it alone, gives this outcome.
    pub fn passing(&mut self, value: Value<'p>, test: &Lazy<'p>, holds: bool, at: At) -> Value<'p> {
        let narrowed = match self.force(test) {
            _ if self.mode == Mode::Shape => None,
            Value::Function(callable) => {
                let all = self.bound_arguments(&callable, &[value.clone().into()]);
                self.verdict(&callable, all.len() - 1, all, holds, false, at)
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

    /// A condition that is a call of the project's own function. `inside` asks about what its success holds.
    fn verdict_of_call(
        &mut self,
        value: &Value<'p>,
        question: Question,
        node: NodeId,
        holds: bool,
        inside: bool,
    ) -> Option<Value<'p>> {
        let (frame, graph) = (question.frame, self.graph(question.frame));
        let call = graph.call(graph.object(node))?;
        let position = call.arguments.iter().position(|argument| {
            self.relation(question, argument.value.node) == Some(Relation::Same)
        });
        let is_receiver = matches!(graph.node(call.callee), Node::Member(receiver, _) if is_same_place(graph, *receiver, question.subject))
            && self.class_of(value).is_none();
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
            inside,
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
        inside: bool,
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
                Node::Success(held) if inside => *held,
                Node::Failure if inside => continue,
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
