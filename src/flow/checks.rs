//! Writes what a condition tells about a value as checks on its holes.

use super::text::{Part, Text};
use super::value::{Opaque, Shape, Value};
use crate::template::{Check, Step, Transform};
use regex_syntax::ast::{self, Ast, GroupKind};
use regex_syntax::hir::{Class, Hir, HirKind, Look};

/// A value, known to pass a check.
pub fn checked<'p>(value: &Value<'p>, check: &Check) -> Value<'p> {
    let step = || Step::Check(check.clone());
    Value::union(value.alternatives().iter().map(|one| match one {
        Value::Opaque(opaque) => opaque.with_step(step()).into(),
        Value::Text(text) if text.has_hole() => {
            Value::Text(text.rewritten(&mut |part| match part.part() {
                Part::Hole(hole) => Some(Text::hole(hole.with_step(step()))),
                _ if !part.has_loose_hole() => Some(part.clone()),
                Part::Choice(_) | Part::Spliced(..) => None,
                // Each hole of a longer text is some part of what passed. SQL around them is no
                // name or value.
                _ if part.has_sql() || *check == Check::Listed => Some(part.clone()),
                _ => Some(part.rewritten(&mut |inner| {
                    match inner.part() {
                        Part::Hole(hole) => Some(Text::hole(
                            hole.with_step(step())
                                .with_step(Step::Transform(Transform::Part)),
                        )),
                        _ => None,
                    }
                })),
            }))
        }
        _ => one.clone(),
    }))
}

/// A value after a transform. Stripping the marks that a check allowed leaves the rest of it.
pub fn after<'p>(value: &Opaque<'p>, transform: &Transform) -> Opaque<'p> {
    let next = value.with_step(Step::Transform(transform.clone()));
    if let Transform::Trim {
        characters: Some(marks),
        start: true,
        end: false,
    } = transform
        && let Some(Step::Check(Check::Matches(pattern))) = value.steps.last()
        && let Some(rest) = pattern.strip_prefix(&format!(r"\A[{}]*(?:", escaped(marks)))
    {
        return next.with_step(Step::Check(Check::Matches(format!(r"\A(?:{rest}").into())));
    }
    next
}

/// Every character is in a class, which is written as inside brackets.
pub fn consists_of(class: &str) -> Check {
    Check::Matches(format!(r"\A[{class}]*\z").into())
}

pub fn escaped(text: &str) -> String {
    regex_syntax::escape(text)
}

/// A pattern for any one of some texts.
pub fn any_of(texts: &[impl AsRef<str>]) -> String {
    format!(
        "(?:{})",
        texts
            .iter()
            .map(|text| escaped(text.as_ref()))
            .collect::<Vec<_>>()
            .join("|")
    )
}

/// The check on a text that follows from what each of its characters can be.
pub fn characters_check(character: &Value<'_>) -> Option<Check> {
    let class_of = |step: &Step| match step {
        Step::Check(Check::Matches(pattern)) => pattern
            .strip_prefix(r"\A[")
            .and_then(|rest| rest.strip_suffix(r"]*\z"))
            .filter(|class| is_one_class(class))
            .map(|class| format!("[{class}]"))
            .or_else(|| alphabet(pattern)),
        _ => None,
    };
    let mut classes = String::new();
    for one in character.alternatives() {
        match one {
            Value::Text(text) => {
                classes.extend(text.as_literals()?.iter().map(|literal| escaped(literal)))
            }
            Value::Opaque(opaque) => {
                let since_transform = opaque.steps.iter().rev().take_while(|step| {
                    matches!(
                        step,
                        Step::Check(_)
                            | Step::Transform(
                                Transform::Part | Transform::Slice { .. } | Transform::Trim { .. }
                            )
                    )
                });
                let all: Vec<_> = since_transform.filter_map(class_of).collect();
                classes += &(!all.is_empty()).then(|| format!("[{}]", all.join("&&")))?;
            }
            _ => return None,
        }
    }
    (!classes.is_empty()).then(|| consists_of(&classes))
}

/// The check on a longer text that follows from the characters of each of its parts.
pub fn parts_check(text: &Text<'_>) -> Option<Check> {
    let (mut parts, mut is_known) = (Vec::new(), true);
    text.rewritten(&mut |part| {
        match part.part() {
            Part::Hole(hole) => parts.push(Value::Opaque(hole.clone())),
            Part::Literal(_) => parts.push(Value::Text(part.clone())),
            Part::StandIn(_) => is_known = false,
            _ => {}
        }
        None
    });
    // The parts must stay apart: a union could blend their checks away.
    characters_check(&Value::Choice(parts.into())).filter(|_| is_known)
}

/// A text that is split at `separator`, with each part known to be `part`.
pub fn checked_by_parts<'p>(whole: &Value<'p>, part: Value<'p>, separator: Value<'p>) -> Value<'p> {
    // A line end that `$` lets through stands next to a separator, where it does no harm.
    let trimmed = |step: &Step| match step {
        Step::Check(Check::Matches(pattern)) => {
            Step::Check(Check::Matches(pattern.replace(r"\n?\z", r"\z").into()))
        }
        _ => step.clone(),
    };
    let parts = part.alternatives().iter().map(|one| match one {
        Value::Opaque(part) => Opaque {
            steps: part.steps.iter().map(trimmed).collect(),
            ..Opaque::clone(part)
        }
        .into(),
        _ => one.clone(),
    });
    characters_check(&Value::union(parts.chain([separator])))
        .map_or_else(|| whole.clone(), |check| checked(whole, &check))
}

/// Any number of the checked characters of one value, side by side.
pub fn run_of<'p>(character: &Value<'p>) -> Option<Opaque<'p>> {
    let first = character.opaques().next()?;
    let is_alike = |one: &Value<'p>| match one {
        Value::Opaque(other) => other.provenance.at == first.provenance.at,
        Value::Text(text) => text
            .as_literals()
            .is_some_and(|all| all.iter().all(|text| text.len() == 1)),
        _ => false,
    };
    character
        .alternatives()
        .iter()
        .all(is_alike)
        .then_some(())?;
    let check = Step::Check(characters_check(character)?);
    Some(
        Opaque::new(first.provenance.clone())
            .shaped(Shape::Text)
            .with_step(check),
    )
}

/// The check on one group of a match, by its number or name.
pub fn group_check(found: &Opaque<'_>, group: &Value<'_>) -> Option<Check> {
    let Step::Check(Check::Matches(pattern)) = found.steps.last()? else {
        return None;
    };
    check_of_group(pattern, group)
}

pub fn check_of_group(pattern: &str, group: &Value<'_>) -> Option<Check> {
    let ast = ast::parse::Parser::new().parse(pattern).ok()?;
    let is_wanted = |kind: &GroupKind| match (kind, group) {
        (GroupKind::CaptureName { name, .. }, Value::Text(_)) => group
            .as_literal()
            .is_some_and(|wanted| *wanted == name.name),
        (
            GroupKind::CaptureIndex(index)
            | GroupKind::CaptureName {
                name: ast::CaptureName { index, .. },
                ..
            },
            &Value::Integer(wanted),
        ) => i64::from(*index) == wanted,
        _ => false,
    };
    let (mut pending, mut inside) = (vec![&ast], None);
    while let Some(part) = pending.pop() {
        match part {
            // A flag changes what the group's own text means.
            Ast::Flags(_) => return None,
            Ast::Group(group) if group.flags().is_some_and(|flags| !flags.items.is_empty()) => {
                return None;
            }
            Ast::Group(group) => {
                inside = inside.or(is_wanted(&group.kind).then(|| group.ast.span()));
                pending.push(&group.ast);
            }
            Ast::Repetition(repeated) => pending.push(&repeated.ast),
            Ast::Concat(all) => pending.extend(&all.asts),
            Ast::Alternation(all) => pending.extend(&all.asts),
            _ => {}
        }
    }
    let own = &pattern[inside?.start.offset..inside?.end.offset];
    Some(Check::Matches(format!(r"\A(?:{own})\z").into()))
}

/// The class of the characters in a text that passes a pattern, if that is anchored at both ends.
fn alphabet(pattern: &str) -> Option<String> {
    fn classes(hir: &Hir) -> String {
        match hir.kind() {
            HirKind::Literal(literal) => escaped(&String::from_utf8_lossy(&literal.0)),
            // Written out, a class such as `\w` would run to thousands of characters.
            HirKind::Class(Class::Unicode(class)) => {
                let holds = |wanted| {
                    class
                        .iter()
                        .any(|range| (range.start()..=range.end()).contains(&wanted))
                };
                let ascii: String = (0..128u8)
                    .map(char::from)
                    .filter(|&character| holds(character))
                    .collect();
                let beyond = match class.is_ascii() {
                    true => "",
                    false
                        if ['\u{85}', '\u{a0}', '\u{2000}', '\u{3000}']
                            .into_iter()
                            .any(holds) =>
                    {
                        r"\x{80}-\x{10ffff}"
                    }
                    false => r"[\w--\p{ascii}]",
                };
                escaped(&ascii) + beyond
            }
            HirKind::Class(_) => hir.to_string(),
            kind => kind.subs().iter().map(classes).collect(),
        }
    }
    let hir = regex_syntax::parse(pattern).ok()?;
    let properties = hir.properties();
    let is_anchored = properties.look_set_prefix().contains(Look::Start)
        && properties.look_set_suffix().contains(Look::End);
    let all = is_anchored
        .then(|| classes(&hir))
        .filter(|all| !all.is_empty())?;
    Some(format!("[{all}]"))
}

/// Whether text is the inside of one pair of brackets, unlike that of `[a]b[c]`.
fn is_one_class(class: &str) -> bool {
    matches!(
        ast::parse::Parser::new().parse(&format!("[{class}]")),
        Ok(Ast::ClassBracketed(_))
    )
}
