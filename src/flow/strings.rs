//! Makes text of values, and joins it.

use rustc_hash::FxHashSet;

use super::evaluator::{At, Evaluator, Mode};
use super::formats::Syntax;
use super::text::{Site, Text};
use super::value::{Callable, CollectionKind, Count, Item, Lazy, Opaque, Shape, Value};
use crate::graph::Operand;
use crate::project::{ItemId, Member, Symbol};
use crate::syntax::form::{Operator, Span};
use crate::template::{Check, Encoding, Step, Transform};

const MAX_DISPLAY_DEPTH: u32 = 3;

impl<'p> Evaluator<'p> {
    pub fn text_of_lazy(&mut self, lazy: &Lazy<'p>, at: At) -> Text<'p> {
        let value = self.force(lazy);
        self.text_of(&value, at)
    }

    /// Where a value is written, if that is inside the expression at `at`.
    pub fn span_within(&self, lazy: &Lazy<'p>, at: At) -> Span {
        match lazy {
            Lazy::Node(frame, operand)
                if self.item(*frame) == self.item(at.frame) && at.span.contains(operand.span) =>
            {
                operand.span
            }
            _ => at.span,
        }
    }

    pub fn text_of(&mut self, value: &Value<'p>, at: At) -> Text<'p> {
        let value = self.unwrapped(value);
        let present = value
            .alternatives()
            .iter()
            .filter(|one| !matches!(one, Value::None));
        let texts: Vec<_> = present
            .map(|one| {
                self.nested(|this| this.text_of_one(one, at))
                    .unwrap_or_else(|| Text::hole(self.unknown(at)))
            })
            .collect();
        Text::choice(texts)
    }

    fn text_of_one(&mut self, value: &Value<'p>, at: At) -> Text<'p> {
        if let Some(class) = self.class_of(value) {
            if self.displaying >= MAX_DISPLAY_DEPTH {
                return Text::hole(self.derived(at, vec![Lazy::Ready(value.clone())]));
            }
            self.displaying += 1;
            let text = self.displayed(class, value, at);
            self.displaying -= 1;
            return text;
        }
        match value {
            Value::Text(text) => text.clone(),
            Value::Integer(number) => Text::literal(number.to_string()),
            Value::Bool(_) | Value::Scalar => Text::stand_in("1"),
            Value::Opaque(opaque) => match (&opaque.shape, &opaque.elements) {
                (Shape::Collection(declared), _) if self.is_closed(*declared) => {
                    Text::stand_in("(1)")
                }
                (_, Some(elements)) => {
                    let elements = self.force(elements);
                    Text::hole(super::checks::characters_check(&elements).map_or_else(
                        || Opaque::clone(opaque),
                        |check| opaque.with_step(Step::Check(check)),
                    ))
                }
                _ => opaque
                    .written
                    .clone()
                    .unwrap_or_else(|| Text::hole(opaque.clone())),
            },
            Value::Collection(list)
                if matches!(
                    list.kind,
                    CollectionKind::Collected | CollectionKind::Iterator
                ) =>
            {
                self.join(value, Text::literal(""), at)
            }
            // Python writes a list as the `repr` of its elements, and a map with its values.
            Value::Collection(all) => {
                let entries = all.items.iter().filter(|item| item.key.is_some());
                let element = Value::union([
                    self.element(value, at),
                    self.force_all(entries.map(|item| &item.value)),
                ]);
                let element = self.each(&element, |this, one| {
                    if matches!(one, Value::Collection(_)) {
                        this.derived(at, vec![Lazy::Ready(one.clone())]).into()
                    } else {
                        one.clone()
                    }
                });
                let element =
                    self.transform(&element, &Transform::Encode(Encoding::PythonRepr), at);
                Text::sequence([
                    Text::literal("("),
                    Text::repeat(self.text_of(&element, at), Text::literal(", ")),
                    Text::literal(")"),
                ])
            }
            Value::Patched(_) => {
                let base = self.unpatched(value);
                self.text_of(&base, at)
            }
            Value::Class(_) | Value::Function(_) | Value::Variant(..) | Value::Pattern(_) => {
                Text::fixed()
            }
            Value::Namespace(Symbol::External(path)) if self.names_constant(path) => {
                Text::hole(self.foreign_constant(at))
            }
            _ => Text::hole(self.unknown(at)),
        }
    }

    /// The text that an object's own method gives it.
    fn displayed(&mut self, class: ItemId, object: &Value<'p>, at: At) -> Text<'p> {
        let project = self.project;
        if self.is_enumeration(class) {
            return Text::fixed();
        }
        let method = project
            .conventions
            .display
            .iter()
            .find_map(|&name| project.member(class, &name.into()).and_then(Member::item));
        let Some(callable) = method
            .filter(|_| self.mode == Mode::Full)
            .map(|item| Callable::item(item, vec![object.clone().into()]))
        else {
            // A derived `Display`, or a subclass of `str`.
            let only_field = project
                .unit(class)
                .header
                .fields
                .first()
                .filter(|_| project.unit(class).header.fields.len() == 1);
            return match (object, only_field) {
                (_, Some(field)) => {
                    let held = self.member(object, &field.name, at);
                    self.text_of(&held, at)
                }
                (Value::Opaque(opaque), _) => Text::hole(opaque.clone()),
                _ => Text::hole(self.derived(at, vec![Lazy::Ready(object.clone())])),
            };
        };
        let text = match self
            .function(&callable)
            .filter(|function| function.parameters.len() == 2)
        {
            // `fmt` writes to the buffer that it is given.
            Some(_) => {
                let empty = Value::literal("");
                let all = self.bound_arguments(&callable, &[empty.clone().into()]);
                self.left_by(&callable, all, 1, &empty, true, at)
                    .unwrap_or_else(|| self.derived(at, vec![Lazy::Ready(object.clone())]).into())
            }
            None => self.invoke(&callable, &[], at),
        };
        self.text_of(&text, at)
    }

    pub fn add(&mut self, terms: &[Operand], at: At) -> Value<'p> {
        let (mut values, mut has_text) = (Vec::new(), None);
        for term in terms {
            match self.value(at.frame, term.node) {
                // Text and a number do not add up, so this is arithmetic.
                Value::Integer(_) | Value::Bool(_) => return Value::Scalar,
                // What comes from a scalar, or is declared to be one, can still be text.
                Value::Scalar if !*has_text.get_or_insert_with(|| self.has_text(terms, at)) => {
                    return Value::Scalar;
                }
                value => values.push(value),
            }
        }
        if values
            .iter()
            .any(|value| value.alternatives().iter().any(is_list))
            && !values.iter().any(|value| matches!(value, Value::Text(_)))
        {
            return Value::collection(
                CollectionKind::List,
                values
                    .iter()
                    .flat_map(|value| self.items_of(value, at))
                    .collect(),
            );
        }
        // `self.open + escaped + self.close`, where subclasses choose the quotes and the escape.
        // Which go together is not known, so this is no proof, but a finding is only a note.
        if let [open, middle, _] = &values[..]
            && let (quotes @ 1.., escapes @ 1..) = (count_quotes(open), count_escapes(middle))
            && (quotes > 1 || (escapes > 1 && !self.graph(at.frame).is_literal(terms[0].node)))
        {
            values = values
                .iter()
                .map(|value| super::checks::checked(value, &Check::Listed))
                .collect();
        }
        let parts = values
            .iter()
            .zip(terms)
            .map(|(value, term)| (self.text_of(value, at), term.span))
            .collect();
        Value::Text(Text::splice(parts, at))
    }

    fn has_text(&mut self, terms: &[Operand], at: At) -> bool {
        terms.iter().any(|term| {
            let shape = self.shape(at.frame, term.node);
            shape.alternatives().iter().any(Value::is_text)
        })
    }

    pub fn percent(&mut self, left: Operand, right: Operand, at: At) -> Value<'p> {
        let (template, values) = (self.value(at.frame, left.node), Lazy::Node(at.frame, right));
        self.fill(
            &template,
            Syntax::Percent,
            &super::formats::Filling::Operand(values),
            at,
        )
    }

    pub fn arithmetic(
        &mut self,
        operator: Operator,
        left: Operand,
        right: Operand,
        at: At,
    ) -> Value<'p> {
        let sides = [left, right].map(|side| Lazy::Node(at.frame, side));
        let shapes = [left, right].map(|side| self.shape(at.frame, side.node));
        let is_number =
            |value: &Value<'p>| matches!(value, Value::Integer(_) | Value::Scalar | Value::Bool(_));
        let is_sequence = |value: &Value<'p>| {
            matches!(value, Value::Text(_)) || value.alternatives().iter().any(is_list)
        };
        match operator {
            Operator::Multiply if let Some(side) = shapes.iter().position(is_sequence) => {
                let value = self.force(&sides[side]);
                self.repeated(&value, at)
            }
            // An unknown value times a number can still be text.
            Operator::Multiply
                if !shapes.iter().all(is_number)
                    && shapes.iter().any(|shape| {
                        shape.opaques().any(|opaque| {
                            matches!(opaque.shape, Shape::Text) || self.is_raw_input(opaque)
                        })
                    }) =>
            {
                self.derived(at, sides.into()).into()
            }
            Operator::Multiply => Value::Scalar,
            _ if shapes.iter().any(is_number) => Value::Scalar,
            Operator::Union
                if shapes
                    .iter()
                    .any(|shape| matches!(shape, Value::Collection(_))) =>
            {
                let [first, second] = sides.map(|side| self.force(&side));
                self.mutate(
                    &crate::library::Operation::Update,
                    &first,
                    &[second.into()],
                    at,
                )
            }
            Operator::Subtract | Operator::Intersection
                if shapes
                    .iter()
                    .any(|shape| matches!(shape, Value::Collection(_))) =>
            {
                let first = self.force(&sides[0]);
                let other = (operator == Operator::Intersection).then(|| self.force(&sides[1]));
                self.common(&first, other.as_ref(), at)
            }
            _ if let Some(built) = shapes.iter().find(|shape| {
                shape
                    .opaques()
                    .any(|opaque| matches!(opaque.shape, Shape::Built(_)))
            }) =>
            {
                built.clone()
            }
            _ => self.derived(at, sides.into()).into(),
        }
    }

    /// Some elements of a set. What it shares with another is in the one that is written out.
    pub fn common(&mut self, set: &Value<'p>, other: Option<&Value<'p>>, at: At) -> Value<'p> {
        let written = other
            .map(|other| self.element(other, at))
            .filter(|element| matches!(element, Value::Text(text) if !text.has_hole()));
        let element = written.unwrap_or_else(|| self.element(set, at));
        Value::collection(CollectionKind::List, vec![Item::many(element)])
    }

    pub fn repeated(&mut self, value: &Value<'p>, at: At) -> Value<'p> {
        self.each(value, |this, value| match value {
            Value::Collection(list) => Value::collection(
                list.kind,
                list.items
                    .iter()
                    .map(|item| Item {
                        count: Count::Many,
                        ..item.clone()
                    })
                    .collect(),
            ),
            _ => Value::Text(Text::repeat(this.text_of(value, at), Text::literal(""))),
        })
    }

    pub fn join(&mut self, list: &Value<'p>, separator: Text<'p>, at: At) -> Text<'p> {
        let joined = |list: &Value<'p>| {
            let items = self.items_of(list, at);
            if let [only] = &items[..]
                && separator.is_empty()
                && let Some(word) = super::checks::run_of(&self.force(only.element()))
            {
                return Text::hole(word);
            }
            let mut texts: Vec<_> = items
                .iter()
                .map(|item| {
                    (
                        self.text_of_lazy(item.element(), at),
                        self.span_within(item.element(), at),
                        item.count,
                    )
                })
                .collect();
            texts.retain(|(text, _, count)| *count == Count::One || !text.is_empty());
            let in_sql = separator.has_sql()
                || texts.iter().any(|(text, _, count)| {
                    text.has_sql()
                        && (*count == Count::One || texts.len() > 1)
                        && separator
                            .as_literal()
                            .is_none_or(|text| text.trim().is_empty())
                });
            let place = |text: Text<'p>, value| {
                text.placed(Site {
                    expression: at,
                    value,
                    in_sql,
                })
            };
            let separator = place(separator.clone(), at.span);
            let mut texts = texts
                .into_iter()
                .map(|(text, span, count)| (place(text, span), count))
                .peekable();
            // Items that may be missing have no fixed place until one is sure to come before them.
            let leading: Vec<_> =
                std::iter::from_fn(|| texts.next_if(|(_, count)| *count != Count::One)).collect();
            let mut parts = match &leading[..] {
                [] => texts.next().map(|(first, _)| first).into_iter().collect(),
                [(only, Count::Optional)] => vec![only.clone()],
                _ => vec![Text::repeat(
                    Text::choice(leading.into_iter().map(|(text, _)| text).collect()),
                    separator.clone(),
                )],
            };
            parts.extend(texts.map(|(text, count)| {
                match count {
                    Count::One => Text::sequence([separator.clone(), text]),
                    Count::Optional => Text::sequence([separator.clone(), text]).optional(),
                    Count::Many => {
                        Text::sequence([separator.clone(), Text::repeat(text, separator.clone())])
                            .optional()
                    }
                }
            }));
            Text::sequence(parts)
        };
        let options: Vec<_> = list
            .alternatives()
            .iter()
            .filter(|one| !matches!(one, Value::None))
            .map(joined)
            .collect();
        Text::choice(options)
    }
}

pub fn is_list(value: &Value<'_>) -> bool {
    matches!(value, Value::Collection(_))
        || value
            .opaques()
            .any(|opaque| matches!(opaque.shape, Shape::Collection(_)))
}

/// How many kinds of opening quote a value can be.
fn count_quotes(value: &Value<'_>) -> usize {
    let mut quotes = FxHashSet::default();
    for one in value.alternatives() {
        if let Value::Text(text) = one
            && !text.has_sql()
        {
            text.rewritten(&mut |part| {
                quotes.extend(
                    part.as_literal()
                        .filter(|quote| matches!(quote.as_str(), "\"" | "'" | "`" | "["))
                        .cloned(),
                );
                matches!(part.part(), super::text::Part::Sequence(_)).then(|| part.clone())
            });
        }
    }
    quotes.len()
}

/// In how many ways a value may have been escaped.
fn count_escapes(value: &Value<'_>) -> usize {
    let holes = value.alternatives().iter().flat_map(|one| match one {
        Value::Text(text) => text.loose_holes(),
        _ => one.opaques().cloned().collect(),
    });
    let is_escape = |step: &&Step| {
        matches!(
            step,
            Step::Transform(Transform::Replace { .. }) | Step::Check(Check::Listed)
        )
    };
    let escapes: FxHashSet<_> = holes
        .filter_map(|hole| hole.steps.iter().find(is_escape).cloned())
        .collect();
    escapes.len()
}
