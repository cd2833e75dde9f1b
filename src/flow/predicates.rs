//! What the library's tests tell about a value: patterns, classes, `all` and `any`.

use super::checks::{any_of, checked, consists_of, escaped};
use super::evaluator::{At, Evaluator};
use super::narrow::{Question, Relation, present};
use super::value::{Lazy, Origin, Shape, Value};
use crate::graph::{Node, NodeId};
use crate::library::{Operation, last_name};
use crate::project::Symbol;
use crate::syntax::form::Operator;
use crate::template::Check;

impl<'p> Evaluator<'p> {
    /// A condition that is a call of one of the library's tests.
    pub fn tested(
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
            // The names of attributes are a list that the caller does not supply.
            Operation::HasAttribute
                if holds && self.relation(question, second?)? == Relation::Same =>
            {
                Some(checked(value, &Check::Listed))
            }
            Operation::Get
                if holds && operands.len() == 2 && self.relation(question, first).is_none() =>
            {
                self.contained(value, question, second?, first, holds)
            }
            Operation::Difference if !holds && self.is_set_of(value, question, first) => {
                self.subset(value, question, second?)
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

    pub fn instance_of(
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
        let is_text = |kind: &Value<'p>| {
            matches!(
                kind,
                Value::Namespace(Symbol::External(path)) if path == "str"
            )
        };
        if !holds {
            let may_remain = |one: &&Value<'p>| !one.is_text();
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
        let passes = |this: &mut Self, one| {
            for_all.then(|| this.passing(one, &this.lazy(frame, test), holds, at))
        };
        if let Some(member) = self.tested_in_group(value, question, first, passes) {
            return Some(member);
        }
        let items = self.value(frame, first);
        let element = self.element(&items, at);
        if let Some(values) = self.iterated_part(frame, question.subject, first, None) {
            let passed = passes(self, element)?;
            return Some(self.with_elements(value, Lazy::Ready(passed), values));
        }
        if let Some(separator) = self.separator(frame, question.subject, first) {
            let part = passes(self, element)?;
            return Some(self.checked_by_parts(value, &part, separator, at));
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
    pub fn every_element(
        &mut self,
        value: &Value<'p>,
        question: Question,
        iterable: NodeId,
        element: NodeId,
        test: NodeId,
        holds: bool,
    ) -> Option<Value<'p>> {
        let about_element = Question {
            subject: element,
            for_all: false,
            ..question
        };
        let is_tested = |this: &mut Self, one| this.conclusion(&one, about_element, test, holds);
        if let Some(member) = self.tested_in_group(value, question, iterable, is_tested) {
            return Some(member);
        }
        let values = self.iterated_part(question.frame, question.subject, iterable, None);
        let separator = match values {
            Some(_) => Value::Never,
            None => self.separator(question.frame, question.subject, iterable)?,
        };
        let before = self.value(question.frame, element);
        let after = is_tested(self, before)?;
        Some(match values {
            Some(values) => self.with_elements(value, Lazy::Ready(after), values),
            None => {
                self.checked_by_parts(value, &after, separator, self.at(question.frame, iterable))
            }
        })
    }
}
