//! What each kind of node gives.

use std::rc::Rc;

use super::evaluator::{At, Evaluator, FrameId, Mode};
use super::text::Text;
use super::value::{Callable, CollectionKind, Count, Declared, Item, Lazy, Object, Value};
use crate::graph::{Node, NodeId, Operand};
use crate::project::Symbol;
use crate::syntax::form::{Constant, Operator};
use crate::template::Transform;

impl<'p> Evaluator<'p> {
    pub fn compute(&mut self, frame: FrameId, node: NodeId) -> Value<'p> {
        let at = self.at(frame, node);
        match self.graph(frame).node(node) {
            Node::Constant(constant) => constant_value(constant),
            Node::Unset => Value::Never,
            Node::Failure => Value::None,
            Node::Not(_) | Node::Returned(_) => Value::Scalar,
            Node::Unknown(parts) => self
                .derived(
                    at,
                    parts.iter().map(|&part| self.lazy(frame, part)).collect(),
                )
                .into(),
            Node::Same(inner) if matches!(self.graph(frame).node(*inner), Node::Path(_)) => {
                let value = self.value(frame, *inner);
                self.relocated(value, at)
            }
            Node::Same(inner) | Node::Success(inner) | Node::Unwrapped(inner) => {
                self.value(frame, *inner)
            }
            Node::Path(path) => self.path(path, at),
            Node::Earlier(name) => self
                .project
                .earlier(self.item(frame), name)
                .map_or(Value::Never, |symbol| self.symbol(symbol, name, at)),
            Node::Parameter { function, index } => self.parameter(frame, *function, *index),
            Node::Function(function) => Callable {
                item: self.item(frame),
                function: *function,
                environment: Some(frame),
                bound: Vec::new(),
            }
            .into(),
            Node::Member(owner, name) => self.member_of_node(frame, *owner, name, at),
            Node::Index(owner, index) => {
                let (owner, index) = (self.value(frame, *owner), self.lazy(frame, *index));
                self.entry(&owner, &index, at)
            }
            Node::Slice(whole, bounds) => {
                let whole = self.value(frame, *whole);
                self.slice(&whole, *bounds, at)
            }
            Node::Element(collection) => {
                let collection = self.value(frame, *collection);
                self.element(&collection, at)
            }
            Node::With {
                base,
                key,
                value,
                refines,
            } => self.with(*base, key, *value, *refines, at),
            Node::Interpolation(parts) => {
                let parts = parts
                    .iter()
                    .map(|&part| (self.text_of_lazy(&Lazy::Node(frame, part), at), part.span))
                    .collect();
                Value::Text(Text::splice(parts, at))
            }
            Node::Encoded(encoding, inner) => {
                let inner = self.value(frame, *inner);
                self.transform(&inner, &Transform::Encode(*encoding), at)
            }
            Node::Add(terms) => self.add(terms, at),
            Node::Binary(operator, left, right) => self.binary(*operator, *left, *right, at),
            Node::Call(_) => self.call(frame, node),
            Node::List(items) => {
                let items = self.arguments(frame, items);
                Value::collection(CollectionKind::List, self.spread(&items, at))
            }
            Node::Map(entries) => self.map(entries, at),
            Node::Record(path, fields) => {
                let named = fields
                    .iter()
                    .filter_map(|(name, value)| Some((name.clone()?, Lazy::Node(frame, *value))));
                let base = fields
                    .iter()
                    .find(|(name, _)| name.is_none())
                    .map(|(_, base)| Lazy::Node(frame, *base));
                match self.project.resolve_type(self.item(frame), path) {
                    Symbol::Item(class) => Value::Object(Rc::new(Object {
                        class,
                        fields: named.collect(),
                        base,
                    })),
                    _ => {
                        let rest = Value::from(
                            self.derived(
                                at,
                                fields
                                    .iter()
                                    .map(|(_, value)| Lazy::Node(frame, *value))
                                    .collect(),
                            ),
                        );
                        named.fold(rest, |base, (field, value)| {
                            super::members::patched(Lazy::Ready(base), field, value)
                        })
                    }
                }
            }
            Node::Comprehension { .. }
                if let Some(escaped) = self.escaped_by_comprehension(frame, node) =>
            {
                escaped
            }
            Node::Comprehension { key, value, .. } => {
                let item = Item {
                    key: key.map(|key| Lazy::Node(frame, key)),
                    value: Lazy::Node(frame, *value),
                    count: Count::Many,
                };
                Value::collection(
                    if key.is_some() {
                        CollectionKind::Map
                    } else {
                        CollectionKind::List
                    },
                    vec![item],
                )
            }
            Node::Typed(inner, written) => {
                let declared = Declared {
                    written,
                    item: self.item(frame),
                };
                self.converted(*inner, declared, at).unwrap_or_else(|| {
                    self.annotated(declared, at, |this| this.value(frame, *inner))
                })
            }
            Node::Either(all) => {
                let values: Vec<_> = all.iter().map(|&one| self.value(frame, one)).collect();
                Value::union(values)
            }
            Node::Branch {
                condition,
                then,
                otherwise,
            } => match self.truth(frame, *condition) {
                Some(holds) => self.value(frame, if holds { *then } else { *otherwise }),
                None => Value::union([self.value(frame, *then), self.value(frame, *otherwise)]),
            },
            Node::Unless { call, value } => {
                if self.mode == Mode::Full && self.never_returns(frame, *call) {
                    Value::Never
                } else {
                    self.value(frame, *value)
                }
            }
            Node::Guard {
                value,
                subject,
                condition,
                holds,
            } => {
                let value = self.value(frame, *value);
                self.narrow(value, frame, *subject, *condition, *holds)
            }
            Node::AfterCall {
                value,
                call,
                handed,
            } => self.after_call(frame, *value, *call, *handed),
            Node::Carried { repeat, .. } => self.carried(frame, *repeat, node),
            Node::Looped { repeat, top } => self.looped(frame, *repeat, *top),
            Node::GroupChecked(check) => self.group_checked(frame, check),
            Node::EachChecked {
                collection,
                iterable,
                position,
                checked,
            } => self.each_checked(frame, *collection, *iterable, *position, *checked),
        }
    }

    fn binary(&mut self, operator: Operator, left: Operand, right: Operand, at: At) -> Value<'p> {
        let frame = at.frame;
        match operator {
            Operator::And | Operator::Or => {
                let stops_on = operator == Operator::Or;
                if let Some(holds) = self.truth(frame, left.node) {
                    return self.value(
                        frame,
                        if holds == stops_on {
                            left.node
                        } else {
                            right.node
                        },
                    );
                }
                let first = if stops_on {
                    super::narrow::present(&self.value(frame, left.node))
                } else {
                    Value::None
                };
                Value::union([first, self.value(frame, right.node)])
            }
            Operator::Equal | Operator::In | Operator::Less | Operator::LessOrEqual => {
                Value::Scalar
            }
            Operator::Percent => self.percent(left, right, at),
            _ => self.arithmetic(operator, left, right, at),
        }
    }
}

pub fn constant_value<'p>(constant: &Constant) -> Value<'p> {
    match constant {
        Constant::None => Value::None,
        Constant::Bool(holds) => Value::Bool(*holds),
        Constant::Integer(number) => Value::Integer(*number),
        Constant::Number => Value::Scalar,
        Constant::Text(text) => Value::Text(Text::literal(text.clone())),
    }
}
