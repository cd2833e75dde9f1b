//! Fills the placeholders of a template that is only known at run time.

use rustc_hash::FxHashMap;

use super::calls::inputs;
use super::evaluator::{At, Evaluator};
use super::placeholders::{Conversion, Field, Piece, Reference, pieces};
use super::text::{Part, Site, Text};
use super::value::{Argument, CollectionKind, Lazy, Shape, Value};
use crate::syntax::form::{Passing, Span};
use crate::template::Transform;

pub use super::placeholders::Syntax;

/// Where the values of placeholders come from.
pub enum Filling<'a, 'p> {
    Arguments(&'a [Argument<'p>]),
    /// A tuple, a mapping, or one value.
    Operand(Lazy<'p>),
}

struct Filler<'a, 'p> {
    syntax: Syntax,
    filling: &'a Filling<'a, 'p>,
    at: At,
    in_sql: bool,
    /// Each part that has been filled from a position, with the position that it ends at.
    done: FxHashMap<(usize, usize), (Text<'p>, usize)>,
}

impl<'p> Evaluator<'p> {
    pub fn fill(
        &mut self,
        template: &Value<'p>,
        syntax: Syntax,
        filling: &Filling<'_, 'p>,
        at: At,
    ) -> Value<'p> {
        self.each(template, |this, template| match template {
            Value::Integer(_) | Value::Scalar | Value::Bool(_) => Value::Scalar,
            Value::None => Value::Never,
            Value::Text(text) if !text.is_fixed() => {
                let mut filler = Filler {
                    syntax,
                    filling,
                    at,
                    in_sql: text.has_sql(),
                    done: FxHashMap::default(),
                };
                Value::Text(this.filled(text, 0, &mut filler).0)
            }
            Value::Opaque(opaque) if matches!(opaque.shape, Shape::Built(_)) => template.clone(),
            _ => {
                let mut all = vec![Lazy::Ready(template.clone())];
                match filling {
                    Filling::Arguments(arguments) => all.extend(inputs(None, arguments)),
                    Filling::Operand(operand) => all.push(operand.clone()),
                }
                this.derived(at, all).shaped(Shape::Text).into()
            }
        })
    }

    fn filled(
        &mut self,
        text: &Text<'p>,
        mut position: usize,
        filler: &mut Filler<'_, 'p>,
    ) -> (Text<'p>, usize) {
        let key = (text.id(), position);
        if let Some(known) = filler.done.get(&key) {
            return known.clone();
        }
        let result = match text.part() {
            _ if !self.spend(1) => text.clone(),
            Part::Literal(literal) => {
                let part = |piece| match piece {
                    Piece::Text(text) => Text::literal(text),
                    Piece::Field(field) => {
                        let (mut text, value) =
                            self.field_text(&field, &mut position, filler.filling, filler.at);
                        // A spec's text can be copied out, as a date's is.
                        for nested in &field.nested {
                            let (spec, _) =
                                self.field_text(nested, &mut position, filler.filling, filler.at);
                            if spec.has_hole() && field.conversion != Conversion::Number {
                                text = Text::sequence([text, spec]);
                            }
                        }
                        text.placed(Site {
                            expression: filler.at,
                            value,
                            in_sql: filler.in_sql,
                        })
                    }
                };
                Text::sequence(
                    pieces(literal, filler.syntax)
                        .into_iter()
                        .map(part)
                        .collect::<Vec<_>>(),
                )
            }
            parts => {
                let (start, is_choice) = (position, matches!(parts, Part::Choice(_)));
                text.rebuilt(|child| {
                    let (child, end) =
                        self.filled(child, if is_choice { start } else { position }, filler);
                    position = position.max(end);
                    child
                })
            }
        };
        filler.done.insert(key, (result.clone(), position));
        (result, position)
    }

    fn field_text(
        &mut self,
        field: &Field<'_>,
        next: &mut usize,
        filling: &Filling<'_, 'p>,
        at: At,
    ) -> (Text<'p>, Span) {
        let key = match field.reference {
            Reference::Next => {
                *next += 1 + field.skipped;
                Value::Integer(*next as i64 - 1)
            }
            Reference::Position(position) => Value::Integer(position as i64),
            Reference::Name(name) => Value::literal(name),
        };
        if field.conversion == Conversion::Number {
            return (Text::stand_in("1"), at.span);
        }
        let lazy = self.filling_for(key, filling, at);
        let mut value = self.force(&lazy);
        for &name in &field.path {
            value = match (&value, name.parse()) {
                (_, Ok(index)) => self.entry(&value, &Lazy::Ready(Value::Integer(index)), at),
                (Value::Collection(_), _) => {
                    self.entry(&value, &Lazy::Ready(Value::literal(name)), at)
                }
                _ => self.member(&value, &name.into(), at),
            };
        }
        value = match (field.conversion, filling) {
            // A template's own variable, such as that of a loop, comes from what it was given.
            (_, Filling::Arguments(arguments)) if matches!(value, Value::Never) => {
                self.derived(at, inputs(None, arguments)).into()
            }
            (Conversion::Encode(encoding), _) => {
                self.transform(&value, &Transform::Encode(encoding), at)
            }
            (Conversion::Truncate(length), _) => self.transform(
                &value,
                &Transform::Slice {
                    start: 0,
                    end: Some(length),
                },
                at,
            ),
            (Conversion::Unknown, _) => self.derived(at, vec![Lazy::Ready(value)]).into(),
            _ => value,
        };
        (self.text_of(&value, at), self.span_within(&lazy, at))
    }

    /// The value for a placeholder's position or name.
    fn filling_for(&mut self, key: Value<'p>, filling: &Filling<'_, 'p>, at: At) -> Lazy<'p> {
        let by_position = matches!(key, Value::Integer(_));
        let collection = match filling {
            Filling::Operand(operand) => match self.force(operand) {
                whole
                    if !by_position || whole.alternatives().iter().any(super::strings::is_list) =>
                {
                    whole
                }
                _ => return operand.clone(),
            },
            Filling::Arguments(arguments) if !self.spend(arguments.len() / 4) => {
                return Lazy::Ready(self.cut_short(at, Vec::new()));
            }
            Filling::Arguments(arguments) => {
                let is_keyword = |argument: &&Argument<'p>| {
                    matches!(
                        argument.passing,
                        Passing::Keyword(_) | Passing::KeywordSpread
                    )
                };
                let chosen: Vec<_> = arguments
                    .iter()
                    .filter(|argument| is_keyword(argument) != by_position)
                    .cloned()
                    .collect();
                if by_position {
                    Value::collection(CollectionKind::List, self.spread(&chosen, at))
                } else {
                    Value::collection(CollectionKind::Map, self.keyword_items(&chosen, at))
                }
            }
        };
        // One item is kept lazy, so that the finding can point at it.
        if let Value::Collection(items) = &collection
            && let [only] = &self.matching(items, &key)[..]
        {
            return only.clone();
        }
        Lazy::Ready(self.entry(&collection, &Lazy::Ready(key), at))
    }

    /// A statement in which a value that is not written out takes the place of each match.
    pub fn with_matches_replaced(
        &mut self,
        statement: Value<'p>,
        pattern: &str,
        value: &Value<'p>,
        at: At,
    ) -> Value<'p> {
        let value = self.text_of(value, at);
        let (Value::Text(text), true) = (&statement, value.has_hole()) else {
            return statement;
        };
        let value = value.placed(Site {
            expression: at,
            value: at.span,
            in_sql: true,
        });
        let Ok(pattern) = regex::Regex::new(pattern) else {
            return Value::Text(Text::sequence([text.clone(), Text::literal(" "), value]));
        };
        Value::Text(text.rewritten(&mut |part| {
            let around = pattern.split(part.as_literal()?).map(Text::literal);
            Some(Text::sequence(
                around.flat_map(|text| [value.clone(), text]).skip(1),
            ))
        }))
    }

    /// `template.replace("{name}", value)`, where the value is not written out.
    pub fn substituted(
        &mut self,
        template: &Text<'p>,
        marker: &str,
        value: Text<'p>,
        span: Span,
        at: At,
    ) -> Text<'p> {
        let value = value.placed(Site {
            expression: at,
            value: span,
            in_sql: template.has_sql(),
        });
        template.rewritten(&mut |part| match part.part() {
            Part::Literal(literal) => {
                let around = literal.split(marker).map(Text::literal);
                Some(Text::sequence(
                    around.flat_map(|text| [value.clone(), text]).skip(1),
                ))
            }
            // The marker may be in a part that is not known.
            known if (matches!(known, Part::Hole(_)) || part.is_fixed()) && !template.has_sql() => {
                Some(Text::hole(
                    self.derived(
                        at,
                        vec![
                            Lazy::Ready(Value::Text(part.clone())),
                            Lazy::Ready(Value::Text(value.clone())),
                        ],
                    )
                    .shaped(Shape::Text),
                ))
            }
            _ => None,
        })
    }
}
