//! Lists, tuples and maps: making them and looking into them.

use super::evaluator::{At, Evaluator};
use super::value::{Argument, Collection, CollectionKind, Count, Item, Lazy, Opaque, Shape, Value};
use crate::graph::Operand;
use crate::library::Operation;
use crate::syntax::form::{Passing, Type};
use crate::template::{Check, Step, Transform};

pub fn is_map(value: &Value<'_>) -> bool {
    match value {
        Value::Collection(collection) => collection.kind == CollectionKind::Map,
        Value::Opaque(opaque) => {
            matches!(
                opaque.shape,
                Shape::Collection(declared) if matches!(declared.written, Type::Map(..))
            )
        }
        _ => false,
    }
}

impl<'p> Evaluator<'p> {
    /// The items that positional arguments make.
    pub fn spread(&mut self, arguments: &[Argument<'p>], at: At) -> Vec<Item<'p>> {
        let items = |argument: &Argument<'p>| match argument.passing {
            Passing::Spread => {
                let list = self.force(&argument.value);
                self.items_of(&list, at)
            }
            _ => vec![Item::one(argument.value.clone())],
        };
        arguments.iter().flat_map(items).collect()
    }

    /// The entries that keyword arguments make.
    pub fn keyword_items(&mut self, arguments: &[Argument<'p>], at: At) -> Vec<Item<'p>> {
        let items = |argument: &Argument<'p>| match &argument.passing {
            Passing::Keyword(name) => vec![Item::entry(name, argument.value.clone())],
            _ => {
                let map = self.force(&argument.value);
                self.entries_of(&map, at)
            }
        };
        arguments.iter().flat_map(items).collect()
    }

    pub fn map(&mut self, entries: &[(Option<Operand>, Operand)], at: At) -> Value<'p> {
        let items = |&(key, value): &(Option<Operand>, Operand)| match key {
            Some(key) => vec![Item {
                key: Some(Lazy::Node(at.frame, key)),
                ..Item::one(Lazy::Node(at.frame, value))
            }],
            None => {
                let map = self.value(at.frame, value.node);
                self.entries_of(&map, at)
            }
        };
        Value::collection(
            CollectionKind::Map,
            entries.iter().flat_map(items).collect(),
        )
    }

    /// What iterating a collection gives for each item: a map's key, or in Rust its pair.
    pub fn iterated(&self, collection: &Collection<'p>) -> Vec<Lazy<'p>> {
        let element = |item: &Item<'p>| match &item.key {
            Some(key) if self.project.conventions.has_crates => {
                Lazy::Ready(Value::tuple([key.clone(), item.value.clone()]))
            }
            _ => item.element().clone(),
        };
        collection.items.iter().map(element).collect()
    }

    /// A value as the items of a list.
    pub fn items_of(&mut self, value: &Value<'p>, at: At) -> Vec<Item<'p>> {
        let is_certain = value.alternatives().len() == 1;
        let mut items = Vec::new();
        for one in value.alternatives() {
            match one {
                Value::None => {}
                Value::Collection(list) => {
                    let counts = list.items.iter().map(|item| {
                        item.count.max(if is_certain {
                            Count::One
                        } else {
                            Count::Optional
                        })
                    });
                    items.extend(self.iterated(list).into_iter().zip(counts).map(
                        |(value, count)| Item {
                            key: None,
                            value,
                            count,
                        },
                    ));
                }
                _ => items.push(Item::many(self.element(one, at))),
            }
        }
        self.spend(items.len() / 16);
        items
    }

    /// A value as the entries of a map.
    pub fn entries_of(&mut self, value: &Value<'p>, at: At) -> Vec<Item<'p>> {
        let floor = if value.alternatives().len() == 1 {
            Count::One
        } else {
            Count::Optional
        };
        let value = self.unwrapped(value);
        let mut items = Vec::new();
        for one in value.alternatives() {
            match one {
                Value::None => {}
                Value::Collection(map) if map.kind == CollectionKind::Map => {
                    items.extend(map.items.iter().map(|item| Item {
                        count: item.count.max(floor),
                        ..item.clone()
                    }))
                }
                Value::Collection(pairs) => {
                    for item in &pairs.items {
                        let pair = self.force(&item.value);
                        let [key, value] = [0, 1].map(|position| {
                            Lazy::Ready(self.entry(
                                &pair,
                                &Lazy::Ready(Value::Integer(position)),
                                at,
                            ))
                        });
                        items.push(Item {
                            key: Some(key),
                            value,
                            count: item.count.max(floor),
                        });
                    }
                }
                Value::Opaque(opaque) => {
                    let [key, value] = [false, true]
                        .map(|values| Lazy::Ready(self.opaque_part(opaque, values, at)));
                    items.push(Item {
                        key: Some(key),
                        value,
                        count: Count::Many,
                    });
                }
                _ => {
                    let part = Lazy::Ready(self.derived(at, vec![Lazy::Ready(one.clone())]).into());
                    items.push(Item {
                        key: Some(part.clone()),
                        value: part,
                        count: Count::Many,
                    });
                }
            }
        }
        items
    }

    /// The keys or elements of an unknown collection, or else its values.
    fn opaque_part(&mut self, whole: &Opaque<'p>, values: bool, at: At) -> Value<'p> {
        if let Some(known) = if values {
            &whole.values
        } else {
            &whole.elements
        } {
            let known = self.force(known);
            // Comparing each character with some others leaves them all in the text.
            let is_checked = |one: &std::rc::Rc<Opaque<'p>>| !one.steps.is_empty();
            if matches!(whole.shape, Shape::Text | Shape::Character) {
                let character = whole
                    .with_step(Step::Transform(Transform::Part))
                    .shaped(Shape::Character);
                return super::checks::characters_check(&known)
                    .map_or(character.clone(), |check| {
                        character.with_step(Step::Check(check))
                    })
                    .into();
            }
            if known.opaques().all(is_checked)
                || !known
                    .alternatives()
                    .iter()
                    .any(|one| matches!(one, Value::Text(_)))
            {
                return known;
            }
        }
        let part = self.part_of(whole, at);
        let is_matched = |step: &Step| matches!(step, Step::Check(Check::Matches(_)));
        let shape = match &whole.shape {
            Shape::Unknown if whole.steps.iter().any(is_matched) => &Shape::Text,
            shape => shape,
        };
        match *shape {
            Shape::Collection(declared) => match declared.written {
                Type::List(element) => self.conform(part, declared.part(element)),
                Type::Map(key, value) => {
                    self.conform(part, declared.part(if values { value } else { key }))
                }
                Type::Tuple(all) => Value::union(
                    all.iter()
                        .map(|one| self.conform(part.clone(), declared.part(one)))
                        .collect::<Vec<_>>(),
                ),
                _ => part.into(),
            },
            // The characters of a text have been through all that the text has.
            Shape::Text | Shape::Character => whole
                .with_step(Step::Transform(Transform::Part))
                .shaped(Shape::Character)
                .into(),
            _ => part.into(),
        }
    }

    /// Any one of the things that iterating a value gives.
    pub fn element(&mut self, collection: &Value<'p>, at: At) -> Value<'p> {
        let collection = self.unwrapped(collection);
        self.each(&collection, |this, collection| match collection {
            Value::None => Value::Never,
            Value::Collection(list) => this.force_all(&this.iterated(list)),
            Value::Opaque(_) if is_map(collection) && this.project.conventions.has_crates => {
                Value::tuple(
                    this.entries_of(collection, at)
                        .into_iter()
                        .flat_map(|item| [item.element().clone(), item.value]),
                )
            }
            Value::Opaque(opaque) => this.opaque_part(opaque, false, at),
            // Code that goes through a query character by character makes who knows what of it.
            Value::Text(text)
                if text.has_sql() && text.has_hole() && !this.project.conventions.has_crates =>
            {
                this.derived(at, vec![Lazy::Ready(collection.clone())])
                    .into()
            }
            Value::Text(text) => match text.as_literal().filter(|literal| literal.len() <= 256) {
                Some(literal) => Value::union(
                    literal
                        .chars()
                        .map(|character| Value::literal(&character.to_string())),
                ),
                None => collection.clone(),
            },
            Value::Class(class) if this.is_enumeration(*class) => {
                this.unknown(at).shaped(Shape::Instance(*class)).into()
            }
            Value::Integer(_) | Value::Scalar | Value::Bool(_) => Value::Scalar,
            Value::Object(object) if !object.fields.is_empty() => {
                this.force_all(object.fields.iter().map(|(_, value)| value))
            }
            _ => this
                .derived(at, vec![Lazy::Ready(collection.clone())])
                .into(),
        })
    }

    /// What a function that visits a subject is handed: each element, or an optional value itself.
    pub fn mapped_element(
        &mut self,
        operation: &Operation,
        subject: &Value<'p>,
        at: At,
    ) -> Value<'p> {
        self.each(subject, |this, one| match one {
            Value::Collection(list)
                if list.kind == CollectionKind::Iterator || *operation == Operation::Retain =>
            {
                this.element(one, at)
            }
            Value::None => Value::Never,
            _ => one.clone(),
        })
    }

    /// The values that a key or position may select.
    pub fn matching(&mut self, collection: &Collection<'p>, key: &Value<'p>) -> Vec<Lazy<'p>> {
        let items = &collection.items;
        match key {
            &Value::Integer(position) if collection.kind != CollectionKind::Map => {
                let is_certain = |item: &&Item<'p>| item.count == Count::One;
                let found = match usize::try_from(position) {
                    Ok(index) => items.iter().take_while(is_certain).nth(index),
                    Err(_) => items
                        .iter()
                        .rev()
                        .take_while(is_certain)
                        .nth(position.unsigned_abs() as usize - 1),
                };
                found.map_or_else(
                    || {
                        items
                            .iter()
                            .filter(|_| !collection.is_exact())
                            .map(|item| item.value.clone())
                            .collect()
                    },
                    |item| vec![item.value.clone()],
                )
            }
            _ if let Some(wanted) = key.as_literal() => {
                let mut found = Vec::new();
                for item in items.iter().rev() {
                    let key = self.in_mode(super::evaluator::Mode::Shape, |this| {
                        this.force(item.element())
                    });
                    if key.as_literal().is_none_or(|own| own == wanted) || item.key.is_none() {
                        found.push(item.value.clone());
                        if key.as_literal().is_some()
                            && item.key.is_some()
                            && item.count == Count::One
                        {
                            break;
                        }
                    }
                }
                found
            }
            _ => items.iter().map(|item| item.value.clone()).collect(),
        }
    }

    /// Whether a map is sure to have a key, so that a lookup's default is not used.
    pub fn has_key(&mut self, map: &Value<'p>, key: &Lazy<'p>) -> bool {
        let Value::Collection(map) = map else {
            return false;
        };
        // A larger map is likely to be shared, and to lose keys unseen.
        map.items.len() <= 16
            && self.in_mode(super::evaluator::Mode::Shape, |this| {
                let wanted = this.force(key);
                let mut keys = map
                    .items
                    .iter()
                    .filter(|item| item.count == Count::One)
                    .filter_map(|item| item.key.as_ref());
                wanted.as_literal().is_some() && keys.any(|key| this.force(key).is_same(&wanted))
            })
    }

    /// A record as a map from the names of its fields, unless it takes any name.
    pub fn fields_of(&mut self, record: &Value<'p>, at: At) -> Option<Value<'p>> {
        let project = self.project;
        let record = self.unwrapped(record);
        let class = self
            .class_of(&record)
            .filter(|&class| self.is_plain_record(class))?;
        let names = self.field_names(class);
        let is_open = |class| {
            ["\"allow\"", "'allow'", "Extra.allow"]
                .iter()
                .any(|word| project.item_text(class).contains(word))
        };
        (!names.is_empty() && !project.ancestors(class).any(is_open)).then_some(())?;
        let unknown = Value::from(self.derived(at, vec![Lazy::Ready(record.clone())]));
        let is_input = record
            .opaques()
            .any(|opaque| opaque.provenance.origin == super::value::Origin::Remote);
        let entry = |name: &crate::syntax::form::Name| Item {
            key: Some(Lazy::Ready(Value::literal(name))),
            // The fields of any other record would each cost a search.
            value: Lazy::Ready(if is_input {
                self.member(&record, name, at)
            } else {
                unknown.clone()
            }),
            count: Count::Optional,
        };
        Some(Value::collection(
            CollectionKind::Map,
            names.into_iter().map(entry).collect(),
        ))
    }

    /// `collection[key]`. The key only chooses, so it is no part of the result.
    pub fn entry(&mut self, collection: &Value<'p>, key: &Lazy<'p>, at: At) -> Value<'p> {
        let key = self.in_mode(super::evaluator::Mode::Shape, |this| this.force(key));
        let is_sure = |field: &str| {
            let changed = field.strip_prefix('[')?;
            key.as_literal()
                .map_or(Some(false), |wanted| (wanted == changed).then_some(true))
        };
        let (changes, collection) = self.peeled(collection, is_sure);
        let collection = self.unwrapped(&collection);
        let found = self.each(&collection, |this, collection| match (collection, &key) {
            (Value::None, _) => Value::Never,
            (Value::Collection(items), _) => {
                let found = this.matching(items, &key);
                this.force_all(&found)
            }
            (Value::Opaque(opaque), _) => match (&opaque.shape, &key) {
                (Shape::Collection(declared), &Value::Integer(position))
                    if let Type::Tuple(all) = declared.written
                        && let Some(one) = all.get(position as usize) =>
                {
                    this.conform(this.part_of(opaque, at), declared.part(one))
                }
                (Shape::Instance(class), _)
                    if let Some(name) = key
                        .as_literal()
                        .filter(|name| this.field_type(*class, name).is_some()) =>
                {
                    this.member(collection, name, at)
                }
                (Shape::Built(_), _) => collection.clone(),
                (_, Value::Integer(_) | Value::Scalar) if !is_map(collection) => {
                    this.opaque_part(opaque, false, at)
                }
                _ => this.opaque_part(opaque, true, at),
            },
            // A named tuple's fields can be given in any order.
            (Value::Object(object), Value::Integer(position))
                if let Some(name) = this.field_names(object.class).get(*position as usize) =>
            {
                this.member(collection, name, at)
            }
            (Value::Object(object), Value::Integer(position))
                if let Some((_, value)) = object.fields.get(*position as usize) =>
            {
                this.force(value)
            }
            (Value::Object(_), _) if let Some(name) = key.as_literal() => {
                this.member(collection, name, at)
            }
            (Value::Class(class), _) if !this.is_enumeration(*class) => collection.clone(),
            (Value::Text(text), _) if !text.has_sql() => {
                this.transform(collection, &Transform::Part, at)
            }
            _ => this.element(collection, at),
        });
        let changed = changes.sure.iter().chain(&changes.possible);
        Value::union([self.force_all(changed), found])
    }
}
