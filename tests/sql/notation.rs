//! Short ways to write templates and steps.

use std::sync::Arc;

use sqlsieve::sql::Dialect;
use sqlsieve::template::{Check, Encoding, Extent, Query, Step, Template, Transform};

/// `{}` is hole 0, and `{1}` is hole 1.
pub fn template(text: &str) -> Arc<Template> {
    let mut parts = Vec::new();
    for (index, piece) in text.split("{}").enumerate() {
        parts.extend((index > 0).then(|| Arc::new(Template::Hole(0))));
        for (index, piece) in piece.split("{1}").enumerate() {
            parts.extend((index > 0).then(|| Arc::new(Template::Hole(1))));
            parts.push(Arc::new(Template::Literal(piece.into())));
        }
    }
    sequence(parts)
}

pub fn sequence(parts: impl IntoIterator<Item = Arc<Template>>) -> Arc<Template> {
    Arc::new(Template::Sequence(Vec::from_iter(parts)))
}

pub fn choice(parts: impl IntoIterator<Item = Arc<Template>>) -> Arc<Template> {
    Arc::new(Template::Choice(Vec::from_iter(parts)))
}

pub fn repeat(item: Arc<Template>, separator: &str) -> Arc<Template> {
    let separator = template(separator);
    Arc::new(Template::Repeat { item, separator })
}

pub fn query(template: Arc<Template>, steps: &[Step], dialects: &[Dialect]) -> Query {
    Query {
        template,
        first_copies: Vec::new(),
        holes: vec![steps.to_vec(), Vec::new()],
        extent: Extent::Statement,
        dialects: dialects.to_vec(),
        placeholder: None,
        library: None,
    }
}

pub fn matches(pattern: &str) -> Step {
    Step::Check(Check::Matches(pattern.into()))
}

pub fn only(pattern: &str) -> Step {
    matches(&format!(r"\A(?:{pattern})\z"))
}

pub fn lacks(pattern: &str) -> Step {
    Step::Check(Check::Lacks(pattern.into()))
}

pub fn replace(from: &str, to: &str) -> Step {
    let (from, to) = (from.into(), to.into());
    Step::Transform(Transform::Replace { from, to })
}

pub fn substitute(pattern: &str, to: &str) -> Step {
    let (pattern, to) = (pattern.into(), to.into());
    Step::Transform(Transform::ReplacePattern { pattern, to })
}

pub fn encode(encoding: Encoding) -> Step {
    Step::Transform(Transform::Encode(encoding))
}

pub fn slice(start: i64, end: i64) -> Step {
    let end = Some(end);
    Step::Transform(Transform::Slice { start, end })
}

pub fn strip() -> Step {
    Step::Transform(Transform::Trim {
        characters: None,
        start: true,
        end: true,
    })
}

pub fn doubled() -> Step {
    replace("'", "''")
}
