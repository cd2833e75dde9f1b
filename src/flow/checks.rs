//! Writes what a condition tells about a value as checks on its holes.

use super::text::{Part, Text};
use super::value::Value;
use crate::template::{Check, Step, Transform};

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
                // Each hole of a longer text is some part of what passed. SQL around them is no name or value.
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
            .strip_prefix(r"\A[")?
            .strip_suffix(r"]*\z")
            .filter(|class| is_one_class(class))
            .map(|class| format!("[{class}]")),
        _ => None,
    };
    let mut classes = String::new();
    for one in character.alternatives() {
        match one {
            Value::Text(text) => {
                classes.extend(text.as_literals()?.iter().map(|literal| escaped(literal)))
            }
            Value::Opaque(opaque) => {
                let since_transform = opaque
                    .steps
                    .iter()
                    .rev()
                    .take_while(|step| matches!(step, Step::Check(_)));
                let all: Vec<_> = since_transform.filter_map(class_of).collect();
                classes += &Some(format!("[{}]", all.join("&&"))).filter(|_| !all.is_empty())?;
            }
            _ => return None,
        }
    }
    (!classes.is_empty()).then(|| consists_of(&classes))
}

/// Whether text is the inside of one pair of brackets, unlike that of `[a]b[c]`.
fn is_one_class(class: &str) -> bool {
    matches!(
        regex_syntax::ast::parse::Parser::new().parse(&format!("[{class}]")),
        Ok(regex_syntax::ast::Ast::ClassBracketed(_))
    )
}
