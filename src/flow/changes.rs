//! Collections and buffers after code has changed or checked them.

use super::collections::is_map;
use super::evaluator::{At, Evaluator, FrameId, Mode};
use super::members::{patched, with_entry};
use super::nodes::constant_value;
use super::text::Text;
use super::value::{Argument, CollectionKind, Count, Item, Lazy, Opaque, Shape, Value};
use crate::graph::{Key, Node, NodeId, Operand};
use crate::library::Operation;
use crate::syntax::form::{Constant, Passing};
use crate::template::Transform;

impl<'p> Evaluator<'p> {
    /// A value after one of its fields or entries has been assigned or checked.
    pub fn with(
        &mut self,
        base: NodeId,
        key: &Key,
        value: Operand,
        refines: bool,
        at: At,
    ) -> Value<'p> {
        let is_same_entry = !refines
            && !matches!(key, Key::Field(_))
            && self.is_same_entry(at.frame, base, value.node);
        let value = Lazy::Node(at.frame, value);
        let key = match key {
            Key::Field(name) => return patched(self.lazy(at.frame, base), name.clone(), value),
            Key::Literal(constant) => Lazy::Ready(constant_value(constant)),
            Key::Computed(_) if refines => return self.value(at.frame, base),
            Key::Computed(node) => self.lazy(at.frame, *node),
        };
        let name = if let Lazy::Ready(key) = &key {
            key.as_literal().cloned()
        } else {
            None
        };
        let base = match self.value(at.frame, base) {
            Value::Never => Value::collection(CollectionKind::Map, Vec::new()),
            base => base,
        };
        self.each(&base, |this, base| match (base, &name) {
            (Value::Collection(list), _) if list.kind != CollectionKind::Map => {
                match (refines, &key) {
                    (_, Lazy::Ready(Value::Integer(position)))
                        if list.is_exact() && (*position as usize) < list.items.len() =>
                    {
                        let mut items = list.items.clone();
                        items[*position as usize].value = value.clone();
                        Value::collection(list.kind, items)
                    }
                    (true, _) => base.clone(),
                    _ => Value::collection(
                        list.kind,
                        list.items
                            .iter()
                            .cloned()
                            .chain([Item::one(value.clone())])
                            .map(|item| Item {
                                count: Count::Many,
                                ..item
                            })
                            .collect(),
                    ),
                }
            }
            // Text has no entry that can change.
            (Value::Text(_), _) => base.clone(),
            (Value::Opaque(_) | Value::Patched(_) | Value::Object(_), Some(name)) => {
                with_entry(base.clone(), name, value.clone())
            }
            (one, _) if !matches!(one, Value::Collection(_)) && (refines || is_same_entry) => {
                base.clone()
            }
            _ => {
                let mut items = this.entries_of(base, at);
                items.push(Item {
                    key: Some(key.clone()),
                    ..Item::one(value.clone())
                });
                Value::collection(CollectionKind::Map, items)
            }
        })
    }

    /// Whether an entry was only handed to a call that cannot change it: `text[0].isdigit()`.
    fn is_same_entry(&mut self, frame: FrameId, base: NodeId, entry: NodeId) -> bool {
        let (graph, text_changes) = (self.graph(frame), self.project.conventions.has_crates);
        let is_read = matches!(
            graph.node(graph.object(entry)),
            &Node::Index(whole, _) if graph.object(whole) == graph.object(base)
        );
        let may_change = |one: &Value<'p>| match one {
            Value::Collection(_) | Value::Patched(_) => true,
            Value::Text(_) => text_changes,
            _ => false,
        };
        is_read
            && (self.mode == Mode::Shape
                || !self
                    .value(frame, entry)
                    .alternatives()
                    .iter()
                    .any(may_change))
    }

    /// A collection of which every element or key, or else every value, is known to be `checked`.
    pub fn with_elements(
        &mut self,
        collection: &Value<'p>,
        checked: Lazy<'p>,
        values: bool,
    ) -> Value<'p> {
        self.each(collection, |this, collection| match collection {
            Value::Opaque(opaque) if values => Opaque {
                values: Some(checked.clone()),
                ..Opaque::clone(opaque)
            }
            .into(),
            Value::Opaque(opaque) => Opaque {
                elements: Some(checked.clone()),
                ..Opaque::clone(opaque)
            }
            .into(),
            Value::Collection(map) if map.kind == CollectionKind::Map => {
                let item = |item: &Item<'p>| {
                    if values {
                        Item {
                            value: checked.clone(),
                            ..item.clone()
                        }
                    } else {
                        Item {
                            key: Some(checked.clone()),
                            ..item.clone()
                        }
                    }
                };
                Value::collection(map.kind, map.items.iter().map(item).collect())
            }
            Value::Collection(list) => Value::collection(
                list.kind,
                vec![Item {
                    key: None,
                    value: checked.clone(),
                    count: Count::Many,
                }],
            ),
            Value::Text(text) if text.has_hole() => {
                match super::checks::characters_check(&this.force(&checked)) {
                    Some(check) => super::checks::checked(collection, &check),
                    None => collection.clone(),
                }
            }
            _ => collection.clone(),
        })
    }

    /// A collection or buffer after a call that changes it. `at` is the call.
    pub fn mutate(
        &mut self,
        operation: &Operation,
        before: &Value<'p>,
        arguments: &[Argument<'p>],
        at: At,
    ) -> Value<'p> {
        let Some(last) = arguments.last().map(|argument| argument.value.clone()) else {
            return before.clone();
        };
        if *operation == Operation::Retain {
            return self.filtered(operation, before, &last, at);
        }
        if *operation == Operation::Assign {
            return self.force(&last);
        }
        let empty = match operation {
            Operation::Append => Value::literal(""),
            Operation::Update | Operation::SetDefault => {
                Value::collection(CollectionKind::Map, Vec::new())
            }
            _ => Value::collection(CollectionKind::List, Vec::new()),
        };
        let before = if matches!(before, Value::Never | Value::None) {
            &empty
        } else {
            before
        };
        self.each(before, |this, before| {
            let is_text = before.is_text();
            let is_object = before.opaques().any(|opaque| {
                matches!(
                    opaque.shape,
                    Shape::Library { .. } | Shape::Built(_) | Shape::Instance(_) | Shape::Outcome
                )
            });
            match operation {
                _ if is_object
                    || !matches!(
                        before,
                        Value::Text(_) | Value::Opaque(_) | Value::Collection(_)
                    ) =>
                {
                    before.clone()
                }
                _ if is_text || *operation == Operation::Append => {
                    let added = match this.force(&last) {
                        lines @ Value::Collection(_) => this.join(&lines, Text::literal(""), at),
                        added => this.text_of(&added, at),
                    };
                    let mut parts = vec![
                        (this.text_of(before, at), at.span),
                        (added, this.span_within(&last, at)),
                    ];
                    if *operation == Operation::Insert {
                        parts.reverse();
                    }
                    Value::Text(Text::splice(parts, at))
                }
                Operation::Update | Operation::Extend
                    if is_map(before)
                        || (*operation == Operation::Update
                            && !matches!(before, Value::Collection(_))) =>
                {
                    let mut items = this.entries_of(before, at);
                    items.extend(this.keyword_items(arguments, at));
                    Value::collection(CollectionKind::Map, items)
                }
                Operation::Insert | Operation::SetDefault
                    if arguments.len() == 2
                        && (is_map(before) || *operation == Operation::SetDefault) =>
                {
                    let mut items = this.entries_of(before, at);
                    let count = if *operation == Operation::Insert {
                        Count::One
                    } else {
                        Count::Optional
                    };
                    items.push(Item {
                        key: Some(arguments[0].value.clone()),
                        value: last.clone(),
                        count,
                    });
                    Value::collection(CollectionKind::Map, items)
                }
                _ => {
                    let mut items = this.items_of(before, at);
                    match operation {
                        Operation::Extend | Operation::Update => items.extend(this.spread(
                            &[Argument {
                                passing: Passing::Spread,
                                value: last.clone(),
                            }],
                            at,
                        )),
                        Operation::Insert
                            if this.written_position(arguments) == Some(Constant::Integer(0)) =>
                        {
                            items.insert(0, Item::one(last.clone()))
                        }
                        Operation::Insert => {
                            items = items
                                .into_iter()
                                .chain([Item::one(last.clone())])
                                .map(|item| Item {
                                    count: Count::Many,
                                    ..item
                                })
                                .collect()
                        }
                        _ => items.push(Item::one(last.clone())),
                    }
                    Value::collection(CollectionKind::List, items)
                }
            }
        })
    }

    /// A value after a call has moved or dropped some of its elements or characters.
    pub fn disturbed(&mut self, operation: &Operation, before: &Value<'p>, at: At) -> Value<'p> {
        self.each(before, |this, one| match one {
            Value::Collection(all) => {
                let floor = if all.kind == CollectionKind::Map {
                    Count::Optional
                } else {
                    Count::Many
                };
                let loosened = |item: &Item<'p>| Item {
                    count: item.count.max(floor),
                    ..item.clone()
                };
                Value::collection(all.kind, all.items.iter().map(loosened).collect())
            }
            Value::Opaque(opaque)
                if *operation == Operation::Truncate && matches!(opaque.shape, Shape::Text) =>
            {
                this.transform(one, &Transform::Part, at)
            }
            _ => one.clone(),
        })
    }

    fn written_position(&self, arguments: &[Argument<'p>]) -> Option<Constant> {
        let [
            Argument {
                value: Lazy::Node(frame, operand),
                ..
            },
            _,
        ] = arguments
        else {
            return None;
        };
        if let crate::graph::Node::Constant(constant) = self.graph(*frame).node(operand.node) {
            Some(constant.clone())
        } else {
            None
        }
    }
}
