//! Carries out the operations on collections, iterators and optional values.

use super::evaluator::{At, Evaluator};
use super::operations::Operands;
use super::text::Text;
use super::value::{CollectionKind, Count, Item, Lazy, Value};
use crate::library::Operation;

impl<'p> Evaluator<'p> {
    pub fn on_collection(
        &mut self,
        operation: &'p Operation,
        operands: &Operands<'_, 'p>,
    ) -> Option<Value<'p>> {
        let at = operands.at;
        let iterator = |items| Value::collection(CollectionKind::Iterator, items);
        let many = |value| iterator(vec![Item::many(value)]);
        let (function_first, is_known) = match operation {
            Operation::MapWith | Operation::FilterWith | Operation::FoldWith => (true, true),
            Operation::Replace
            | Operation::Translate
            | Operation::ReplacePattern
            | Operation::ReplaceMatches
            | Operation::Join
            | Operation::JoinWith
            | Operation::Regex
            | Operation::FindAll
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
                Operation::List | Operation::Rearrange | Operation::Dict | Operation::DefaultDict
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
            Operation::DefaultDict => {
                let mut items = self.keyword_items(operands.rest(), at);
                let default = match subject {
                    // A built-in type gives an empty value.
                    Value::Namespace(_) | Value::Collection(_) | Value::None => Value::Never,
                    _ => self.call_value(operands.get(0)?, &[], at),
                };
                items.insert(0, Item::any_entry(default));
                Value::collection(CollectionKind::Map, items)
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
                let filler = self.force_all(operands.keyword("fillvalue"));
                many(Value::tuple(
                    lists
                        .iter()
                        .map(|list| {
                            Lazy::Ready(Value::union([self.element(list, at), filler.clone()]))
                        })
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
                self.force_all(operands.keyword("default")),
            ]),
            Operation::Difference => self.common(&subject, None, at),
            Operation::Choose => {
                let options = self.operand(operands, 1)?;
                self.element(&options, at)
            }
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
                        .or(operands.get(3))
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
                    // `map(function, first, second)`
                    let mut arguments = vec![element.into()];
                    for other in operands.positional().skip(2).filter(|_| function_first) {
                        let other = self.force(other);
                        arguments.push(self.element(&other, at).into());
                    }
                    self.call_value(function, &arguments, at)
                };
                let is_iterator = subject.alternatives().iter().any(|one| {
                    matches!(
                        one,
                        Value::Collection(list) if list.kind == CollectionKind::Iterator
                    )
                });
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
            Operation::Fold | Operation::FoldWith => {
                let (start, function) = if function_first { (2, 0) } else { (1, 2) };
                let element = self.element(&subject, at);
                let start = self
                    .operand(operands, start)
                    .unwrap_or_else(|| element.clone());
                let next = self.call_value(
                    operands.get(function)?,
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
