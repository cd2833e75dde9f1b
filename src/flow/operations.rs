//! Carries out what library data says that a call does.

use std::rc::Rc;

use super::calls::inputs;
use super::evaluator::{At, Evaluator, FrameId, Mode};
use super::value::{Argument, Callable, CollectionKind, Lazy, Origin, Shape, Value};
use crate::graph::{Node, NodeId};
use crate::library::{self, Meaning, Operation};
use crate::project::Symbol;
use crate::syntax::form::{Name, Passing};
use crate::template::{Encoding, Transform};

/// A call's arguments, with the subject first.
pub struct Operands<'a, 'p> {
    pub all: &'a [Argument<'p>],
    pub is_method: bool,
    pub at: At,
}

impl<'p> Operands<'_, 'p> {
    pub fn get(&self, position: usize) -> Option<&Lazy<'p>> {
        self.positional().nth(position)
    }

    pub fn positional(&self) -> impl Iterator<Item = &Lazy<'p>> {
        self.all
            .iter()
            .filter(|argument| matches!(argument.passing, Passing::Positional | Passing::Mutable))
            .map(|argument| &argument.value)
    }

    pub fn keyword(&self, wanted: &str) -> Option<&Lazy<'p>> {
        self.all
            .iter()
            .find(|argument| matches!(&argument.passing, Passing::Keyword(name) if name == wanted))
            .map(|argument| &argument.value)
    }

    pub fn rest(&self) -> &[Argument<'p>] {
        self.all.get(1..).unwrap_or_default()
    }
}

impl<'p> Evaluator<'p> {
    /// The operation that a call node is by its name, with its subject.
    pub fn operation_at(
        &mut self,
        frame: FrameId,
        node: NodeId,
    ) -> Option<(&'p Operation, NodeId)> {
        self.operation_with_operands(frame, node)
            .and_then(|(operation, operands)| Some((operation, *operands.first()?)))
    }

    pub fn operation_with_operands(
        &mut self,
        frame: FrameId,
        node: NodeId,
    ) -> Option<(&'p Operation, Vec<NodeId>)> {
        let (graph, catalog) = (self.graph(frame), &self.project.catalog);
        let call = graph.call(graph.object(node))?;
        let mut operands: Vec<_> = call
            .arguments
            .iter()
            .map(|argument| argument.value.node)
            .collect();
        let path = graph.path(call.callee).and_then(|path| {
            match self.project.resolve(self.item(frame), &path) {
                (Symbol::External(path), []) => catalog.function(&path),
                // An alias, or a built-in name that a statement has handed to a call.
                (Symbol::Variable(..), []) => match self.shape(frame, call.callee) {
                    Value::Namespace(Symbol::External(path)) => catalog.function(&path),
                    _ => None,
                },
                _ => None,
            }
        });
        let meaning = path.or_else(|| {
            let Node::Member(receiver, name) = graph.node(graph.object(call.callee)) else {
                return None;
            };
            operands.insert(0, *receiver);
            let meaning = catalog.method(name, None)?;
            let is_own = |target: &super::targets::Target<'p>| {
                matches!(target, super::targets::Target::Project(_))
            };
            (!self
                .in_mode(Mode::Shape, |this| this.targets(frame, call.callee))
                .iter()
                .any(is_own))
            .then_some(meaning)
        });
        if let Meaning::Does(operation) = meaning? {
            Some((operation, operands))
        } else {
            None
        }
    }

    pub fn apply(
        &mut self,
        meaning: Meaning<'p>,
        arguments: &[Argument<'p>],
        is_method: bool,
        at: At,
    ) -> Value<'p> {
        let operands = Operands {
            all: arguments,
            is_method,
            at,
        };
        let result = match meaning {
            Meaning::Does(operation) => self.operate(operation, &operands),
            Meaning::Escapes(escaper) if self.is_loosened(escaper, &operands) => {
                self.operand(&operands, 0)
            }
            Meaning::Escapes(escaper) => {
                let position = match escaper.argument {
                    library::Argument::Position(position) => position + usize::from(is_method),
                    _ => 0,
                };
                let value = operands
                    .get(position)
                    .or(arguments.get(position).map(|argument| &argument.value));
                value
                    .map(|value| self.force(value))
                    .map(|value| self.escaped(&value, escaper.encoding, at))
            }
        };
        result.unwrap_or_else(|| self.derived(at, inputs(None, arguments)).into())
    }

    /// `.decode("unicode_escape")`
    fn names_escapes(&mut self, operands: &Operands<'_, 'p>) -> bool {
        let codec = self.in_mode(Mode::Shape, |this| this.literal_operand(operands, 1));
        codec.is_some_and(|codec| codec.starts_with("unicode") && codec.ends_with("escape"))
    }

    fn is_loosened(&mut self, escaper: &library::Escaper, operands: &Operands<'_, 'p>) -> bool {
        let given = escaper
            .loosened_by
            .as_ref()
            .and_then(|name| operands.keyword(name).or(operands.get(1)));
        given.is_some_and(|given| match self.force(given) {
            Value::Bool(is_strict) => !is_strict,
            kept => kept
                .as_literal()
                .is_none_or(|kept| kept.contains(|sign| !"/:~".contains(sign))),
        })
    }

    fn escaped(&mut self, value: &Value<'p>, encoding: Encoding, at: At) -> Value<'p> {
        let is_whole = |one: &Value<'p>| {
            matches!(
                one,
                Value::Collection(_) | Value::Object(_) | Value::Patched(_)
            )
        };
        let value = if value.alternatives().iter().any(is_whole) {
            self.derived(at, vec![Lazy::Ready(value.clone())]).into()
        } else {
            value.clone()
        };
        self.transform(&value, &Transform::Encode(encoding), at)
    }

    pub fn operand(&mut self, operands: &Operands<'_, 'p>, position: usize) -> Option<Value<'p>> {
        Some(self.force(operands.get(position)?))
    }

    pub fn literal_operand(
        &mut self,
        operands: &Operands<'_, 'p>,
        position: usize,
    ) -> Option<Name> {
        self.operand(operands, position)?.as_literal().cloned()
    }

    /// Gives nothing if the arguments are not as the operation needs them.
    fn operate(
        &mut self,
        operation: &'p Operation,
        operands: &Operands<'_, 'p>,
    ) -> Option<Value<'p>> {
        let at = operands.at;
        Some(match operation {
            Operation::Log | Operation::Reorder | Operation::Truncate => Value::None,
            Operation::JinjaFile => {
                let name = self.literal_operand(operands, usize::from(operands.is_method))?;
                self.sql_file(&name, at)?
            }
            Operation::ReadFile => self.named_sql_file(at)?,
            // A format's other characters are copied out.
            Operation::FormatTime => {
                let position = usize::from(operands.is_method);
                match self.in_mode(Mode::Shape, |this| this.operand(operands, position)) {
                    Some(Value::Opaque(format)) if format.provenance.origin == Origin::Remote => {
                        self.part_of(&format, at).into()
                    }
                    Some(Value::Text(format)) if format.has_sql() => {
                        self.operand(operands, position)?
                    }
                    _ => Value::harmless_text(),
                }
            }
            Operation::HarmlessText => Value::harmless_text(),
            Operation::Fields => {
                let record = self.operand(operands, 0)?;
                self.fields_of(&record, at)?
            }
            Operation::Position => {
                let subject = self.in_mode(Mode::Shape, |this| this.operand(operands, 0))?;
                let is_text = |one: &Value<'p>| match one {
                    Value::Opaque(opaque) => matches!(
                        (&opaque.shape, opaque.provenance.origin),
                        (Shape::Text, _) | (Shape::Unknown, Origin::Remote)
                    ),
                    _ => matches!(one, Value::Text(_)),
                };
                subject
                    .alternatives()
                    .iter()
                    .all(is_text)
                    .then_some(Value::Scalar)?
            }
            Operation::Diverge => Value::Never,
            Operation::Scalar
            | Operation::Length
            | Operation::Consists(_)
            | Operation::StartsWith
            | Operation::EndsWith
            | Operation::Contains
            | Operation::Subset
            | Operation::Superset
            | Operation::Equals
            | Operation::IsInstance
            | Operation::HasAttribute
            | Operation::All
            | Operation::Any
            | Operation::Test
            | Operation::Succeeded
            | Operation::Failed => Value::Scalar,
            Operation::Sum => {
                let start = operands.get(1).or(operands.keyword("start"));
                match start.map(|start| self.in_mode(Mode::Shape, |this| this.force(start))) {
                    Some(Value::Collection(_)) => return None,
                    _ => Value::Scalar,
                }
            }
            Operation::EmptyList => Value::tuple([]),
            Operation::EmptyDict => Value::collection(CollectionKind::Map, Vec::new()),
            Operation::EmptyText => Value::literal(""),
            Operation::Pass if operands.is_method && self.names_escapes(operands) => {
                let subject = self.operand(operands, 0)?;
                self.escaped(&subject, Encoding::Decode, at)
            }
            // `model.copy(update=changes)`
            Operation::Pass if operands.keyword("update").is_some() => return None,
            Operation::Pass => {
                let subject = self.operand(operands, 0)?;
                self.unwrapped(&subject)
            }
            Operation::Parse => {
                let Value::Opaque(text) = self.operand(operands, 0)? else {
                    return None;
                };
                self.part_of(&text, at).into()
            }
            Operation::Load => {
                let schema = self.in_mode(Mode::Shape, |this| this.operand(operands, 0))?;
                let (class, data) = (self.class_of(&schema)?, self.operand(operands, 1)?);
                let input = self.entry(&data, &Lazy::Ready(Value::fixed_text()), at);
                self.cleaned(class, &input, at)
            }
            Operation::Instance => {
                let Value::Class(class) = self.operand(operands, 0)? else {
                    return None;
                };
                self.unknown(at).shaped(Shape::Instance(class)).into()
            }
            Operation::Keeps(class) => {
                let others = Transform::ReplacePattern {
                    pattern: format!("[^{class}]").into(),
                    to: "".into(),
                };
                let subject = self.operand(operands, 0)?;
                self.transform(&subject, &others, at)
            }
            Operation::Second => self.operand(operands, 1)?,
            Operation::Or => match self.operand(operands, 1)? {
                // The subject has the type of its default.
                Value::Integer(_) | Value::Scalar | Value::Bool(_) => Value::Scalar,
                default => {
                    Value::union([super::narrow::present(&self.operand(operands, 0)?), default])
                }
            },
            Operation::OrElse => {
                let error = Value::from(self.unknown(at));
                Value::union([
                    super::narrow::present(&self.operand(operands, 0)?),
                    self.call_value(operands.get(1)?, &[error.into()], at),
                ])
            }
            Operation::Then => match self.operand(operands, 1)? {
                Value::Function(callable) => {
                    Value::union([Value::None, self.invoke(&callable, &[], at)])
                }
                value => Value::union([Value::None, value]),
            },
            Operation::Invoke => self.call_value(operands.get(0)?, operands.rest(), at),
            Operation::Partial => {
                let Value::Function(callable) = self.operand(operands, 0)? else {
                    return None;
                };
                Callable {
                    bound: self.bound_arguments(&callable, operands.rest()),
                    ..Rc::unwrap_or_clone(callable)
                }
                .into()
            }
            Operation::Attribute => {
                let (object, default) = (
                    self.operand(operands, 0)?,
                    self.operand(operands, 2).unwrap_or(Value::Never),
                );
                // The name only chooses among the object's attributes.
                let name = self.in_mode(Mode::Shape, |this| this.operand(operands, 1))?;
                let found = match name.as_literal() {
                    Some(name) => Some(self.member(&object, name, at)),
                    None => self.visitors(&object, &name, at),
                };
                Value::union([
                    found.unwrap_or_else(|| self.derived(at, vec![Lazy::Ready(object)]).into()),
                    default,
                ])
            }
            _ if operation.mutates() => match (operation, self.operand(operands, 0)?) {
                (Operation::SetDefault, map) => Value::union([
                    self.entry(&map, operands.get(1)?, at),
                    self.operand(operands, 2).unwrap_or(Value::None),
                ]),
                _ => return None,
            },
            _ => {
                return self
                    .on_text(operation, operands)
                    .or_else(|| self.on_collection(operation, operands));
            }
        })
    }
}
