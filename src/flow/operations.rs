//! Carries out what library data says that a call does.

use std::rc::Rc;

use super::calls::inputs;
use super::evaluator::{At, Evaluator, FrameId, Mode};
use super::formats::{Filling, Syntax};
use super::text::Text;
use super::value::{Argument, Callable, CollectionKind, Count, Item, Lazy, Origin, Value};
use crate::graph::{Node, NodeId};
use crate::library::{self, Meaning, Operation};
use crate::project::Symbol;
use crate::syntax::form::{Name, Passing};
use crate::template::{Check, Encoding, Transform};

/// A call's arguments, with the subject first.
struct Operands<'a, 'p> {
    all: &'a [Argument<'p>],
    is_method: bool,
    at: At,
}

impl<'p> Operands<'_, 'p> {
    fn get(&self, position: usize) -> Option<&Lazy<'p>> {
        self.positional().nth(position)
    }

    fn positional(&self) -> impl Iterator<Item = &Lazy<'p>> {
        self.all
            .iter()
            .filter(|argument| matches!(argument.passing, Passing::Positional | Passing::Mutable))
            .map(|argument| &argument.value)
    }

    fn keyword(&self, wanted: &str) -> Option<&Lazy<'p>> {
        self.all
            .iter()
            .find(|argument| matches!(&argument.passing, Passing::Keyword(name) if name == wanted))
            .map(|argument| &argument.value)
    }

    fn rest(&self) -> &[Argument<'p>] {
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

    fn operand(&mut self, operands: &Operands<'_, 'p>, position: usize) -> Option<Value<'p>> {
        Some(self.force(operands.get(position)?))
    }

    fn literal_operand(&mut self, operands: &Operands<'_, 'p>, position: usize) -> Option<Name> {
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
            Operation::Log | Operation::Reorder | Operation::Truncate | Operation::SetAttribute => {
                Value::None
            }
            Operation::JinjaFile => {
                let name = self.literal_operand(operands, usize::from(operands.is_method))?;
                self.sql_file(&name, at)?
            }
            Operation::ReadFile => self.named_sql_file(at)?,
            // A format's other characters are copied out.
            Operation::FormatTime => {
                match self.in_mode(Mode::Shape, |this| this.operand(operands, 1)) {
                    Some(Value::Opaque(format)) if format.provenance.origin == Origin::Remote => {
                        self.part_of(&format, at).into()
                    }
                    _ => Value::Scalar,
                }
            }
            Operation::Fields => {
                let record = self.operand(operands, 0)?;
                self.fields_of(&record, at)?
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
            | Operation::All
            | Operation::Any
            | Operation::Test
            | Operation::Succeeded
            | Operation::Failed => Value::Scalar,
            Operation::Sum => match self.in_mode(Mode::Shape, |this| this.operand(operands, 1)) {
                Some(Value::Collection(_)) => return None,
                _ => Value::Scalar,
            },
            Operation::EmptyList => Value::tuple([]),
            Operation::EmptyDict => Value::collection(CollectionKind::Map, Vec::new()),
            Operation::EmptyText => Value::literal(""),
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
                let name = self.in_mode(Mode::Shape, |this| this.literal_operand(operands, 1));
                let found = name.map_or_else(|| None, |name| Some(self.member(&object, &name, at)));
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

    fn on_text(
        &mut self,
        operation: &'p Operation,
        operands: &Operands<'_, 'p>,
    ) -> Option<Value<'p>> {
        let at = operands.at;
        let transform = match operation {
            Operation::Lowercase => Transform::Lowercase,
            Operation::Uppercase => Transform::Uppercase,
            Operation::Part => Transform::Part,
            Operation::Trim | Operation::TrimStart | Operation::TrimEnd => {
                match (operands.get(1), self.literal_operand(operands, 1)) {
                    (Some(_), None) => Transform::Part,
                    (_, set) => Transform::Trim {
                        characters: set.map(|set| set.as_str().into()),
                        start: *operation != Operation::TrimEnd,
                        end: *operation != Operation::TrimStart,
                    },
                }
            }
            Operation::Replace => return self.replaced(operands),
            Operation::Translate => Transform::Characters(self.translation(operands)?.into()),
            Operation::ReplacePattern | Operation::ReplaceMatches => {
                return self.replaced_matches(*operation == Operation::ReplacePattern, operands);
            }
            _ => return self.building_text(operation, operands),
        };
        let subject = self.operand(operands, 0)?;
        Some(self.transform(&subject, &transform, at))
    }

    fn building_text(
        &mut self,
        operation: &'p Operation,
        operands: &Operands<'_, 'p>,
    ) -> Option<Value<'p>> {
        let at = operands.at;
        Some(match operation {
            Operation::Text => match self.operand(operands, 0).unwrap_or(Value::literal("")) {
                Value::Opaque(opaque)
                    if matches!(
                        opaque.shape,
                        super::value::Shape::Unknown
                            | super::value::Shape::Text
                            | super::value::Shape::Character
                    ) =>
                {
                    Value::Opaque(opaque)
                }
                value => Value::Text(self.text_of(&value, at)),
            },
            Operation::Jinja if operands.is_method || operands.all.len() == 1 => {
                self.operand(operands, usize::from(operands.is_method))?
            }
            Operation::Jinja
            | Operation::Render
            | Operation::Substitute
            | Operation::Format
            | Operation::FormatMap => {
                let syntax = match operation {
                    Operation::Jinja | Operation::Render => Syntax::Jinja,
                    Operation::Substitute => Syntax::Dollar,
                    _ => Syntax::Braces,
                };
                let as_mapping = |argument: &Argument<'p>| match argument.passing {
                    Passing::Positional if *operation != Operation::Format => Argument {
                        passing: Passing::KeywordSpread,
                        ..argument.clone()
                    },
                    _ => argument.clone(),
                };
                let (template, values) = (
                    self.operand(operands, 0)?,
                    operands.rest().iter().map(as_mapping).collect::<Vec<_>>(),
                );
                self.fill(&template, syntax, &Filling::Arguments(&values), at)
            }
            Operation::Join | Operation::JoinWith => {
                let (list, separator) = if *operation == Operation::Join {
                    (0, 1)
                } else {
                    (1, 0)
                };
                let separator = self
                    .operand(operands, separator)
                    .unwrap_or(Value::literal(""));
                // A thread, a path and a query have a `join` too.
                let is_text = |one: &Value<'p>| {
                    matches!(one, Value::Text(_))
                        || one.opaques().any(|opaque| {
                            matches!(
                                opaque.shape,
                                super::value::Shape::Unknown | super::value::Shape::Text
                            )
                        })
                };
                separator.alternatives().iter().all(is_text).then_some(())?;
                let (list, separator) =
                    (self.operand(operands, list)?, self.text_of(&separator, at));
                list.library_path()
                    .is_none_or(|_| *operation == Operation::JoinWith)
                    .then_some(())?;
                Value::Text(self.join(&list, separator, at))
            }
            Operation::Repeat => {
                let subject = self.operand(operands, 0)?;
                self.repeated(&subject, at)
            }
            Operation::Split => {
                let (subject, separator) = (
                    self.operand(operands, 0)?,
                    self.literal_operand(operands, 1),
                );
                if let Some(literal) = subject
                    .as_literal()
                    .filter(|_| operands.all.len() == 1 + usize::from(separator.is_some()))
                {
                    let parts: Vec<_> = separator.as_ref().map_or_else(
                        || literal.split_whitespace().collect(),
                        |separator| literal.split(separator.as_str()).collect(),
                    );
                    return Some(Value::collection(
                        CollectionKind::Iterator,
                        parts
                            .into_iter()
                            .map(|part| Item::one(Lazy::Ready(Value::literal(part))))
                            .collect(),
                    ));
                }
                Value::collection(
                    CollectionKind::Iterator,
                    vec![Item::many(self.transform(&subject, &Transform::Part, at))],
                )
            }
            Operation::Characters => {
                let subject = self.operand(operands, 0)?;
                let text = self.each(&subject, |_, one| {
                    if let Value::Opaque(opaque) = one {
                        Rc::unwrap_or_clone(opaque.clone())
                            .shaped(super::value::Shape::Text)
                            .into()
                    } else {
                        one.clone()
                    }
                });
                Value::collection(
                    CollectionKind::Iterator,
                    vec![Item::many(self.element(&text, at))],
                )
            }
            Operation::Regex => Value::Pattern(self.pattern(
                operands.get(0)?,
                operands.get(1).or(operands.keyword("flags")),
            )?),
            // What a pattern matched is a part of the text, and matches it whole.
            Operation::Search | Operation::MatchStart | Operation::MatchWhole => {
                let (pattern, text) = (
                    self.pattern(
                        operands.get(0)?,
                        operands.get(2).or(operands.keyword("flags")),
                    )?,
                    self.operand(operands, 1)?,
                );
                let part = self.transform(&text, &Transform::Part, at);
                super::checks::checked(&part, &Check::Matches(format!(r"\A(?:{pattern})\z").into()))
            }
            Operation::TranslationTable => match (
                self.operand(operands, 0)?,
                self.literal_operand(operands, 1),
            ) {
                (Value::Text(from), Some(to)) => {
                    let removed = self.literal_operand(operands, 2).unwrap_or_default();
                    let pairs = from
                        .as_literal()?
                        .chars()
                        .zip(to.chars().map(String::from))
                        .chain(removed.chars().map(|character| (character, String::new())));
                    let entry = |(from, to): (char, String)| Item {
                        key: Some(Lazy::Ready(Value::literal(&from.to_string()))),
                        ..Item::one(Lazy::Ready(Value::literal(&to)))
                    };
                    Value::collection(CollectionKind::Map, pairs.map(entry).collect())
                }
                (table, _) => table,
            },
            _ => return None,
        })
    }

    /// A regular expression in the syntax of the `regex` crate, if it is written out.
    pub fn pattern(&mut self, source: &Lazy<'p>, flags: Option<&Lazy<'p>>) -> Option<Name> {
        let flags = if let Some(Lazy::Node(frame, flags)) = flags {
            flags.span.text(self.project.text(self.item(*frame).file))
        } else {
            ""
        };
        match super::narrow::present(&self.force(source)) {
            Value::Pattern(pattern) => Some(pattern),
            value => Some(
                crate::syntax::frontend(self.project.language)
                    .pattern(value.as_literal()?, flags)
                    .into(),
            ),
        }
    }

    fn replaced(&mut self, operands: &Operands<'_, 'p>) -> Option<Value<'p>> {
        let (subject, from, to, at) = (
            self.operand(operands, 0)?,
            self.operand(operands, 1)?,
            self.operand(operands, 2)?,
            operands.at,
        );
        // `name.replace(self.quote, self.quote * 2)` is an escape for a quote that varies. Like a
        // check against an unknown list, it proves nothing, and makes a finding a note.
        let is_sql = subject
            .alternatives()
            .iter()
            .any(|one| matches!(one, Value::Text(text) if text.has_sql()));
        if from.as_literal().is_none()
            && !matches!(from, Value::Collection(_))
            && !is_sql
            && self.mode == super::evaluator::Mode::Full
            && self
                .worst_origin_of(&to)
                .is_none_or(|found| found.origin < super::value::Origin::EntryPoint)
        {
            return Some(super::checks::checked(
                &subject,
                &crate::template::Check::Listed,
            ));
        }
        // A count leaves some occurrences as they are.
        let is_partial = operands.all.len() > 3;
        let markers = match &from {
            Value::Collection(_) => {
                if let Value::Text(each) = self.element(&from, at) {
                    each.as_literals()?
                } else {
                    return None;
                }
            }
            _ => vec![from.as_literal().filter(|from| !from.is_empty())?.clone()],
        };
        Some(markers.iter().fold(subject, |subject, from| {
            match to.as_literal().filter(|_| !is_partial) {
                Some(to) => self.transform(
                    &subject,
                    &Transform::Replace {
                        from: from.as_str().into(),
                        to: to.as_str().into(),
                    },
                    at,
                ),
                None => {
                    let (template, value) = (self.text_of(&subject, at), self.text_of(&to, at));
                    Value::Text(
                        self.substituted(
                            &template,
                            from,
                            value,
                            operands
                                .get(2)
                                .map_or(at.span, |to| self.span_within(to, at)),
                            at,
                        ),
                    )
                }
            }
        }))
    }

    fn replaced_matches(
        &mut self,
        replacement_first: bool,
        operands: &Operands<'_, 'p>,
    ) -> Option<Value<'p>> {
        let (replacement, text) = if replacement_first { (1, 2) } else { (2, 1) };
        let (pattern, subject) = (
            self.pattern(operands.get(0)?, operands.keyword("flags"))?,
            self.operand(operands, text)?,
        );
        let is_sql = matches!(&subject, Value::Text(text) if text.has_sql());
        let Some(to) = self
            .literal_operand(operands, replacement)
            .filter(|_| operands.get(3).or(operands.keyword("count")).is_none())
        else {
            is_sql.then_some(())?;
            let to = match self.operand(operands, replacement)? {
                Value::Function(function) => {
                    self.invoke(&function, &[Value::fixed_text().into()], operands.at)
                }
                to => to,
            };
            return Some(self.with_matches_replaced(subject, &pattern, &to, operands.at));
        };
        let to = crate::syntax::frontend(self.project.language).replacement(&to);
        Some(self.transform(
            &subject,
            &Transform::ReplacePattern {
                pattern: pattern.as_str().into(),
                to: to.into(),
            },
            operands.at,
        ))
    }

    fn translation(&mut self, operands: &Operands<'_, 'p>) -> Option<Vec<(char, String)>> {
        let Value::Collection(table) = self.operand(operands, 1)? else {
            return None;
        };
        let pair = |item: &Item<'p>| {
            let from = match self.force(item.element()) {
                Value::Integer(code) => char::from_u32(code.try_into().ok()?)?,
                key => key.as_literal()?.parse().ok()?,
            };
            let to = self.force(&item.value);
            Some((
                from,
                if matches!(to, Value::None) {
                    String::new()
                } else {
                    to.as_literal()?.to_string()
                },
            ))
            .filter(|_| item.count == Count::One)
        };
        table.items.iter().map(pair).collect()
    }

    fn on_collection(
        &mut self,
        operation: &'p Operation,
        operands: &Operands<'_, 'p>,
    ) -> Option<Value<'p>> {
        let at = operands.at;
        let iterator = |items| Value::collection(CollectionKind::Iterator, items);
        let many = |value| iterator(vec![Item::many(value)]);
        let (function_first, is_known) = match operation {
            Operation::MapWith | Operation::FilterWith => (true, true),
            Operation::Replace
            | Operation::Translate
            | Operation::ReplacePattern
            | Operation::ReplaceMatches
            | Operation::Join
            | Operation::JoinWith
            | Operation::Regex
            | Operation::Search
            | Operation::MatchStart
            | Operation::MatchWhole => (false, false),
            _ => (false, true),
        };
        is_known.then_some(())?;
        let subject = self.operand(operands, usize::from(function_first));
        let subject = subject.or_else(|| {
            matches!(
                operation,
                Operation::List | Operation::Rearrange | Operation::Dict
            )
            .then(|| Value::tuple([]))
        })?;
        Some(match operation {
            Operation::List => Value::collection(CollectionKind::List, self.items_of(&subject, at)),
            Operation::Iterate => iterator(self.items_of(&subject, at)),
            Operation::Rearrange => iterator(
                self.items_of(&subject, at)
                    .into_iter()
                    .map(|item| Item {
                        count: Count::Many,
                        ..item
                    })
                    .collect(),
            ),
            Operation::Collect => {
                Value::collection(CollectionKind::Collected, self.items_of(&subject, at))
            }
            Operation::Once => many(subject),
            Operation::Dict => {
                Value::collection(CollectionKind::Map, self.keyword_items(operands.all, at))
            }
            Operation::Keys | Operation::Values | Operation::Items => {
                let part = |item: Item<'p>| match operation {
                    Operation::Keys => Item {
                        key: None,
                        value: item.element().clone(),
                        ..item
                    },
                    Operation::Values => Item { key: None, ..item },
                    _ => Item {
                        key: None,
                        value: Lazy::Ready(Value::tuple([item.element().clone(), item.value])),
                        count: item.count,
                    },
                };
                let map = self.unpatched(&subject);
                iterator(self.entries_of(&map, at).into_iter().map(part).collect())
            }
            Operation::Enumerate => {
                let numbered = |item: Item<'p>| Item {
                    value: Lazy::Ready(Value::tuple([Lazy::Ready(Value::Scalar), item.value])),
                    ..item
                };
                iterator(
                    self.items_of(&subject, at)
                        .into_iter()
                        .map(numbered)
                        .collect(),
                )
            }
            Operation::Zip => {
                let lists: Vec<_> = operands.positional().map(|list| self.force(list)).collect();
                many(Value::tuple(
                    lists
                        .iter()
                        .map(|list| Lazy::Ready(self.element(list, at)))
                        .collect::<Vec<_>>(),
                ))
            }
            Operation::Chain => {
                let lists: Vec<_> = self
                    .spread(operands.all, at)
                    .iter()
                    .map(|list| self.force(&list.value))
                    .collect();
                iterator(
                    lists
                        .iter()
                        .flat_map(|list| self.items_of(list, at))
                        .collect(),
                )
            }
            Operation::Flatten => {
                let inner = self.element(&subject, at);
                many(self.each(&inner, |this, one| {
                    if super::strings::is_list(one) {
                        this.element(one, at)
                    } else {
                        one.clone()
                    }
                }))
            }
            Operation::Element
                if operands.all.len() > 1
                    && !operands.is_method
                    && !super::strings::is_list(&subject) =>
            {
                {
                    let all = self.force_all(operands.positional());
                    // `min(text, 20)` raises, so with a number among them all are numbers.
                    if all
                        .alternatives()
                        .iter()
                        .any(|one| matches!(one, Value::Integer(_) | Value::Scalar))
                    {
                        Value::Scalar
                    } else {
                        all
                    }
                }
            }
            Operation::Element => Value::union([
                self.element(&subject, at),
                self.operand(operands, 1)
                    .filter(|_| !operands.is_method)
                    .unwrap_or(Value::Never),
            ]),
            Operation::Intersect => {
                let other = self.operand(operands, 1);
                self.common(&subject, other.as_ref(), at)
            }
            Operation::Get | Operation::Take => match operands.get(1) {
                Some(key) if self.has_key(&subject, key) => self.entry(&subject, key, at),
                Some(key) => {
                    // request.args.get("page", 1, type=int)
                    let converted = operands
                        .keyword("type")
                        .map(|convert| self.call_value(convert, &[subject.clone().into()], at));
                    let default = operands
                        .get(2)
                        .or(operands.keyword("default"))
                        .map_or(Value::None, |default| self.force(default));
                    Value::union([
                        converted.unwrap_or_else(|| self.entry(&subject, key, at)),
                        default,
                    ])
                }
                None if operands.all.len() == 1
                    && (*operation == Operation::Take || super::strings::is_list(&subject)) =>
                {
                    self.element(&subject, at)
                }
                // The `get` of a cell that is set once.
                None => {
                    return matches!(subject, Value::Pattern(_) | Value::Text(_))
                        .then_some(subject);
                }
            },
            Operation::Map | Operation::FlatMap | Operation::MapWith | Operation::MapOr => {
                let function = operands.get(if function_first {
                    0
                } else {
                    operands
                        .positional()
                        .count()
                        .checked_sub(1)
                        .filter(|&last| last > 0)?
                })?;
                let subject = if function_first {
                    iterator(self.items_of(&subject, at))
                } else {
                    subject
                };
                let element = self.mapped_element(operation, &subject, at);
                if *operation == Operation::Map
                    && super::strings::is_list(&subject)
                    && let Some(escaped) = self.escaped_by_function(&element, function, at)
                {
                    return Some(escaped);
                }
                let result = if matches!(element, Value::Never) {
                    element
                } else {
                    self.call_value(function, &[element.into()], at)
                };
                let is_iterator = subject.alternatives().iter().any(|one| matches!(one, Value::Collection(list) if list.kind == CollectionKind::Iterator));
                match (
                    operation,
                    self.operand(operands, 1)
                        .filter(|_| *operation == Operation::MapOr),
                ) {
                    (_, Some(Value::Function(default))) => {
                        Value::union([result, self.invoke(&default, &[], at)])
                    }
                    (_, Some(default)) => Value::union([result, default]),
                    (Operation::FlatMap, _) => many(self.element(&result, at)),
                    _ if is_iterator => many(result),
                    _ => result,
                }
            }
            Operation::FilterWith => {
                let list = iterator(self.items_of(&subject, at));
                self.filtered(operation, &list, operands.get(0)?, at)
            }
            Operation::Filter => self.filtered(operation, &subject, operands.get(1)?, at),
            Operation::Find => {
                let kept = self.filtered(operation, &subject, operands.get(1)?, at);
                self.mapped_element(operation, &kept, at)
            }
            Operation::Fold => {
                let (start, element) = (self.operand(operands, 1)?, self.element(&subject, at));
                let next = self.call_value(
                    operands.get(2)?,
                    &[start.clone().into(), element.into()],
                    at,
                );
                Value::union([start, next])
            }
            _ => return None,
        })
    }

    /// The elements of an iterator or list, or the optional value, that pass a test.
    pub fn filtered(
        &mut self,
        operation: &Operation,
        subject: &Value<'p>,
        test: &Lazy<'p>,
        at: At,
    ) -> Value<'p> {
        self.each(subject, |this, one| match one {
            Value::Collection(list)
                if list.kind == CollectionKind::Iterator || *operation == Operation::Retain =>
            {
                let element = this.element(one, at);
                Value::collection(
                    list.kind,
                    vec![Item::many(this.passing(element, test, true, at))],
                )
            }
            Value::Text(_) | Value::Opaque(_) if *operation == Operation::Retain => {
                let element = this.element(one, at);
                let kept = this.passing(element, test, true, at);
                if super::strings::is_list(one) {
                    Value::collection(CollectionKind::List, vec![Item::many(kept)])
                } else {
                    Value::Text(Text::repeat(this.text_of(&kept, at), Text::literal("")))
                }
            }
            _ => this.passing(one.clone(), test, true, at),
        })
    }
}
