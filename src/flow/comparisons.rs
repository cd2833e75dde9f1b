//! What equality, membership and order tell about a value.

use super::checks::{any_of, checked, consists_of, escaped};
use super::collections::is_map;
use super::evaluator::{At, Evaluator};
use super::narrow::{Question, Relation, present};
use super::value::{Lazy, Origin, Shape, Value};
use crate::graph::{Node, NodeId};
use crate::syntax::form::{Constant, Name};
use crate::template::Check;

impl<'p> Evaluator<'p> {
    pub fn equal(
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
                    // name == clean(name)
                    if is_reworked(value, &other) {
                        return Some(other);
                    }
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
            known.push((!is_callers).then(|| checked(value, &Check::Listed))?);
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

    pub fn contained(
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

    /// The subject after it has been looked up in a map that has only written keys, and no default.
    pub fn found_in(
        &mut self,
        value: &Value<'p>,
        question: Question,
        key: NodeId,
        table: NodeId,
    ) -> Option<Value<'p>> {
        (self.relation(question, key) == Some(Relation::Same)).then_some(())?;
        let map = Some(self.value(question.frame, table))
            .filter(|map| matches!(map, Value::Collection(_)) && is_map(map))?;
        let keys = self.members_of(&map, self.at(question.frame, table));
        let is_written = matches!(&keys, Value::Text(text) if text.as_literals().is_some());
        self.one_of(value, is_written.then_some(&keys)?)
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
    pub fn literals(&mut self, question: Question, node: NodeId, holds: bool) -> Option<Vec<Name>> {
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

    pub fn subset(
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
    pub fn ordered(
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
}

/// Whether `other` is the same input as `value`, after more steps.
fn is_reworked<'p>(value: &Value<'p>, other: &Value<'p>) -> bool {
    matches!(
        (value, other),
        (Value::Opaque(value), Value::Opaque(other))
            if value.provenance.at == other.provenance.at
                && other.steps.len() > value.steps.len()
    )
}
