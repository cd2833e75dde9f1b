//! Runs a hole's steps on one input, as the scanned code would.

use super::Context;
use super::encoding::{encode, substitute, undo};
use super::pattern::Pattern;

use crate::sql::Dialect;
use crate::template::{Check, Step, Transform};

/// Real code has a few steps. Proofs look at the last this many, and probes give up beyond it.
pub const MAX_STEPS: usize = 64;
const MAX_BYTES: usize = 4096;

/// The text that an input becomes. `None` if a check rejects it, or if the result cannot be known.
pub fn apply(steps: &[Step], input: &str, dialect: Dialect) -> Option<String> {
    (steps.len() <= MAX_STEPS).then_some(())?;
    steps.iter().try_fold(input.to_owned(), |text, step| {
        match step {
            Step::Check(Check::Listed) => Some(text),
            Step::Check(Check::Matches(pattern)) => {
                Pattern::of(pattern).is_found(&text)?.then_some(text)
            }
            Step::Check(Check::Lacks(pattern)) => {
                (!Pattern::of(pattern).is_found(&text)?).then_some(text)
            }
            Step::Transform(transform) => transformed(transform, text, dialect),
        }
        .filter(|text| text.len() <= MAX_BYTES)
    })
}

/// The input that comes out of the steps' decodings and leading cuts as the given text.
pub fn disguise(steps: &[Step], text: &str) -> String {
    steps
        .iter()
        .rfold(text.to_owned(), |text, step| match step {
            Step::Transform(Transform::Encode(encoding)) => undo(*encoding, &text).unwrap_or(text),
            Step::Transform(Transform::Slice { start, end }) => {
                let padding = |count: i64| "x".repeat(count.clamp(0, 64) as usize);
                let dropped = end.map_or(0, i64::saturating_neg);
                format!("{}{text}{}", padding(*start), padding(dropped))
            }
            _ => text,
        })
}

/// A value that an honest user might send and that the checks accept, before any disguise.
pub fn honest_value(
    steps: &[Step],
    usual: &str,
    context: Context,
    dialect: Dialect,
) -> Option<String> {
    let passes = |value: &String| apply(steps, &disguise(steps, value), dialect).is_some();
    if let Some(usual) = Some(usual.to_owned()).filter(passes) {
        return Some(usual);
    }
    let examples: Vec<_> = steps
        .iter()
        .filter_map(|step| match step {
            Step::Check(Check::Matches(pattern)) => Pattern::of(pattern).example(),
            _ => None,
        })
        .take(8)
        .collect();
    let all = examples.concat();
    let reversed: String = examples.iter().rev().map(String::as_str).collect();
    // A required prefix or suffix is seldom a whole name, but a required number is a whole value.
    let extended = examples
        .iter()
        .filter(|_| !context.is_bare_value())
        .filter_map(|example| {
            let prefixed = example
                .ends_with(['_', '.'])
                .then(|| format!("{example}{usual}"));
            prefixed.or_else(|| {
                example
                    .starts_with(['_', '.'])
                    .then(|| format!("{usual}{example}"))
            })
        });
    let others = [all, reversed, "1".to_owned(), "x".to_owned()];
    extended
        .chain(examples.iter().cloned())
        .chain(others)
        .find(passes)
}

fn transformed(transform: &Transform, text: String, dialect: Dialect) -> Option<String> {
    Some(match transform {
        Transform::Replace { to, .. } | Transform::ReplacePattern { to, .. }
            if to.len() * text.len() > 64 * MAX_BYTES =>
        {
            return None;
        }
        Transform::Replace { from, to } => text.replace(&**from, to),
        Transform::ReplacePattern { pattern, to } => Pattern::of(pattern).replace(&text, to)?,
        Transform::Characters(table) => substitute(&text, table),
        Transform::Lowercase => text.to_lowercase(),
        Transform::Uppercase => text.to_uppercase(),
        Transform::Trim {
            characters,
            start,
            end,
        } => {
            let is_trimmed = |c: char| {
                characters
                    .as_ref()
                    .map_or(c.is_whitespace(), |all| all.contains(c))
            };
            let text = text.trim_start_matches(|c| *start && is_trimmed(c));
            text.trim_end_matches(|c| *end && is_trimmed(c)).to_owned()
        }
        Transform::Slice { start, end } => {
            let length = text.chars().count() as i64;
            let index = |at: i64| (if at < 0 { length + at } else { at }).clamp(0, length) as usize;
            let kept = text.chars().take(index(end.unwrap_or(length)));
            kept.skip(index(*start)).collect()
        }
        // The part is the whole, for an input that lacks the separator.
        Transform::Part => text,
        Transform::Encode(encoding) => encode(*encoding, &text, dialect)?,
    })
}
