//! Applies a transform to text: exactly to its literals, and as a step to its holes.

use super::evaluator::{At, Evaluator};
use super::strings::is_list;
use super::text::{Part, Text};
use super::value::{CollectionKind, Item, Lazy, Opaque, Shape, Value};
use crate::template::{Encoding, Step, Transform};

/// A replacement that would make a literal longer than this is not carried out on it.
const MAX_LITERAL: usize = 1 << 20;

impl<'p> Evaluator<'p> {
    pub fn slice(
        &mut self,
        whole: &Value<'p>,
        bounds: Option<(i64, Option<i64>)>,
        at: At,
    ) -> Value<'p> {
        self.each(whole, |this, whole| match whole {
            _ if is_list(whole) => Value::collection(
                CollectionKind::List,
                vec![Item::many(this.element(whole, at))],
            ),
            _ => this.transform(
                whole,
                &bounds.map_or(Transform::Part, |(start, end)| Transform::Slice {
                    start,
                    end,
                }),
                at,
            ),
        })
    }

    pub fn transform(&mut self, value: &Value<'p>, transform: &Transform, at: At) -> Value<'p> {
        let value = self.unwrapped(value);
        self.each(&value, |this, value| match value {
            Value::None => Value::None,
            Value::Bool(_) | Value::Integer(_) | Value::Scalar => Value::Scalar,
            Value::Opaque(opaque)
                if matches!(opaque.shape, Shape::Unknown)
                    && opaque.elements.is_none()
                    && matches!(transform, Transform::Slice { .. }) =>
            {
                opaque.with_step(Step::Transform(transform.clone())).into()
            }
            _ => {
                let text = this.text_of(value, at);
                let text = this.transformed(&text, transform, at);
                if let Part::Hole(hole) = text.part() {
                    Value::Opaque(hole.clone())
                } else {
                    Value::Text(text)
                }
            }
        })
    }

    fn transformed(&mut self, text: &Text<'p>, transform: &Transform, at: At) -> Text<'p> {
        let by_character = matches!(
            transform,
            Transform::Replace { .. }
                | Transform::Characters(_)
                | Transform::Lowercase
                | Transform::Uppercase
        );
        text.rewritten(&mut |part| {
            self.spend(1);
            match part.part() {
                Part::Hole(hole) => Some(Text::hole(Opaque {
                    sources: Vec::new(),
                    ..super::checks::after(hole, transform).shaped(Shape::Text)
                })),
                Part::Literal(literal) => {
                    Some(on_literal(literal, transform).unwrap_or_else(|| part.clone()))
                }
                Part::StandIn(_) => Some(
                    on_literal("x", transform)
                        .filter(|_| matches!(transform, Transform::Encode(_)))
                        .unwrap_or_else(|| part.clone()),
                ),
                Part::Choice(_) | Part::Spliced(..) => None,
                _ if by_character => None,
                _ => Some(match transform {
                    Transform::Trim { .. } | Transform::Slice { .. } => at_ends(part, transform, 8),
                    // Whole statements are split and tidied, and keep their shape.
                    Transform::Part => part.clone(),
                    Transform::ReplacePattern { .. } if part.has_sql() => part.clone(),
                    _ if !part.has_hole() => {
                        on_literal("x", transform).unwrap_or_else(|| part.clone())
                    }
                    _ => {
                        let mut whole =
                            self.derived(at, vec![Lazy::Ready(Value::Text(part.clone()))]);
                        whole.steps.extend(
                            Some(part)
                                .filter(|part| !part.has_sql())
                                .and_then(super::checks::parts_check)
                                .map(Step::Check),
                        );
                        Text::hole(whole.with_step(Step::Transform(transform.clone())))
                    }
                }),
            }
        })
    }
}

/// Trims or cuts the literal that a longer text ends with, as code does to drop a last comma.
fn at_ends<'p>(text: &Text<'p>, transform: &Transform, depth: u32) -> Text<'p> {
    let end_only = match transform {
        Transform::Trim {
            characters,
            end: true,
            ..
        } => Transform::Trim {
            characters: characters.clone(),
            start: false,
            end: true,
        },
        Transform::Slice {
            start: 0,
            end: Some(..0),
        } => transform.clone(),
        _ => return text.clone(),
    };
    match text.part() {
        _ if depth == 0 => text.clone(),
        Part::Literal(literal) => on_literal(literal, &end_only).unwrap_or_else(|| text.clone()),
        Part::Sequence(parts) => Text::sequence(parts.iter().enumerate().map(|(index, part)| {
            if index + 1 == parts.len() {
                at_ends(part, transform, depth - 1)
            } else {
                part.clone()
            }
        })),
        Part::Repeat { item, separator } if separator.is_empty() => {
            at_ends(item, transform, depth - 1)
        }
        Part::Choice(options) if options.len() > 4 => text.clone(),
        Part::Choice(_) | Part::Spliced(..) => {
            text.rebuilt(|child| at_ends(child, transform, depth - 1))
        }
        _ => text.clone(),
    }
}

/// A transform of text that is written out. Encodings give an example, which is as safe.
fn on_literal<'p>(literal: &str, transform: &Transform) -> Option<Text<'p>> {
    Some(Text::literal(match transform {
        Transform::Replace { from, to }
            if literal.len() * to.len().max(1) <= MAX_LITERAL || !literal.contains(&**from) =>
        {
            literal.replace(&**from, to)
        }
        Transform::Characters(table) => literal
            .chars()
            .map(|character| {
                table
                    .iter()
                    .find(|(from, _)| *from == character)
                    .map_or_else(|| character.to_string(), |(_, to)| to.clone())
            })
            .take(MAX_LITERAL)
            .collect(),
        Transform::Lowercase => literal.to_lowercase(),
        Transform::Uppercase => literal.to_uppercase(),
        Transform::Trim {
            characters,
            start,
            end,
        } => {
            let is_trimmed = |character: char| {
                characters
                    .as_ref()
                    .map_or(character.is_whitespace(), |set| set.contains(character))
            };
            let rest = if *start {
                literal.trim_start_matches(is_trimmed)
            } else {
                literal
            };
            if *end {
                rest.trim_end_matches(is_trimmed)
            } else {
                rest
            }
            .to_owned()
        }
        Transform::Slice { start, end } => {
            let length = literal.chars().count() as i64;
            let position = |bound: i64| if bound < 0 { (length + bound).max(0) } else { bound } as usize;
            literal
                .chars()
                .take(position(end.unwrap_or(length)))
                .skip(position(*start))
                .collect()
        }
        Transform::Encode(
            Encoding::SqlLiteral | Encoding::DoubledQuotesLiteral | Encoding::PythonRepr,
        ) => return Some(Text::stand_in("'x'")),
        Transform::Encode(
            Encoding::SqlIdentifier
            | Encoding::UnescapedIdentifier
            | Encoding::RustDebug
            | Encoding::Json,
        ) => return Some(Text::stand_in("\"x\"")),
        Transform::Encode(_) => return Some(Text::stand_in("x")),
        _ => return None,
    }))
}
