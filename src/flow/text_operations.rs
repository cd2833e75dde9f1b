//! Carries out the operations that make or change text.

use super::evaluator::{At, Evaluator};
use super::formats::{Filling, Syntax};
use super::operations::Operands;
use super::text::Text;
use super::value::{Argument, CollectionKind, Count, Item, Lazy, Value};
use crate::library::Operation;
use crate::syntax::form::{Name, Passing};
use crate::template::{Check, Transform};
use std::rc::Rc;

impl<'p> Evaluator<'p> {
    pub fn on_text(
        &mut self,
        operation: &'p Operation,
        operands: &Operands<'_, 'p>,
    ) -> Option<Value<'p>> {
        let at = operands.at;
        let transform = match operation {
            Operation::Lowercase => Transform::Lowercase,
            Operation::Uppercase => Transform::Uppercase,
            Operation::Part => Transform::Part,
            Operation::Group => {
                let (found, group) = (self.operand(operands, 0)?, self.operand(operands, 1));
                return Some(self.group(&found, group.as_ref(), at));
            }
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
                let is_counted = operands.get(3).or(operands.keyword("count")).is_some();
                return self.replaced_matches(
                    *operation == Operation::ReplacePattern,
                    is_counted,
                    operands,
                );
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
            Operation::Pad | Operation::TextBySpecification => {
                let subject = self.building_text(&Operation::Text, operands)?;
                let position = 1 + usize::from(*operation == Operation::Pad);
                let added = operands
                    .get(position)
                    .map(|added| self.text_of_lazy(added, at));
                match added.filter(Text::has_hole) {
                    Some(added) => Value::Text(Text::sequence([self.text_of(&subject, at), added])),
                    None => subject,
                }
            }
            Operation::Text | Operation::Buffer => match operands
                .all
                .first()
                .map_or(Value::literal(""), |first| self.force(&first.value))
            {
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
            Operation::FindAll => {
                let found = self.building_text(&Operation::Search, operands)?;
                // With groups, each element is a part of a match.
                let element = self.transform(&found, &Transform::Part, at);
                Value::collection(CollectionKind::List, vec![Item::many(element)])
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
                    let entry = |(from, to): (char, String)| {
                        Item::entry(&from.to_string(), Lazy::Ready(Value::literal(&to)))
                    };
                    Value::collection(CollectionKind::Map, pairs.map(entry).collect())
                }
                (table, _) => table,
            },
            _ => return None,
        })
    }

    /// What a group of a match holds: some part of it, which matches the group's own pattern.
    fn group(&mut self, found: &Value<'p>, group: Option<&Value<'p>>, at: At) -> Value<'p> {
        self.each(found, |this, one| {
            let part = this.transform(one, &Transform::Part, at);
            let check = one
                .opaques()
                .next()
                .zip(group)
                .and_then(|(whole, group)| super::checks::group_check(whole, group));
            check.map_or_else(
                || part.clone(),
                |check| super::checks::checked(&part, &check),
            )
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
        // A pattern's `replace` takes the text, and changes its first match alone.
        if matches!(subject, Value::Pattern(_))
            || subject
                .library_path()
                .is_some_and(|path| path.contains("Regex"))
        {
            return self.replaced_matches(false, true, operands).or(Some(from));
        }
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
        is_partial: bool,
        operands: &Operands<'_, 'p>,
    ) -> Option<Value<'p>> {
        let (replacement, text) = if replacement_first { (1, 2) } else { (2, 1) };
        let (pattern, subject) = (
            self.pattern(operands.get(0)?, operands.keyword("flags"))?,
            self.operand(operands, text)?,
        );
        let is_sql = matches!(&subject, Value::Text(text) if text.has_sql());
        let to = self.literal_operand(operands, replacement);
        if is_partial && !is_sql && to.is_some() {
            return Some(self.transform(&subject, &Transform::Part, operands.at));
        }
        let Some(to) = to.filter(|_| !is_partial) else {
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
            let to = if matches!(to, Value::None) {
                String::new()
            } else {
                to.as_literal()?.to_string()
            };
            (item.count == Count::One).then_some((from, to))
        };
        table.items.iter().map(pair).collect()
    }
}
