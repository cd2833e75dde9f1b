//! Changes to a text.

use std::ops::Range;

/// Replaces a range of bytes in a file's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

impl Edit {
    pub(super) fn replace(range: Range<usize>, text: impl Into<String>) -> Self {
        let text = text.into();
        Self { range, text }
    }

    pub(super) fn insert(at: usize, text: impl Into<String>) -> Self {
        Self::replace(at..at, text)
    }

    pub(super) fn delete(range: Range<usize>) -> Self {
        Self::replace(range, "")
    }
}

/// Sorts edits and joins those that touch. `None` if they overlap, unless both delete.
pub(super) fn merged(mut edits: Vec<Edit>) -> Option<Vec<Edit>> {
    edits.sort_by_key(|edit| (edit.range.start, !edit.range.is_empty()));
    let mut merged: Vec<Edit> = Vec::new();
    for edit in edits {
        match merged.last_mut() {
            Some(last) if edit.range.start < last.range.end && !edit.text.is_empty() => {
                return None;
            }
            Some(last) if edit.range.start <= last.range.end => {
                last.range.end = last.range.end.max(edit.range.end);
                last.text += &edit.text;
            }
            _ => merged.push(edit),
        }
    }
    Some(merged)
}

/// A part of a text, after those of the sorted edits that lie in it.
pub(super) fn applied_to(text: &str, part: Range<usize>, edits: &[Edit]) -> String {
    let is_inside = |edit: &&Edit| part.start <= edit.range.start && edit.range.end <= part.end;
    let mut result = String::new();
    let mut copied = part.start;
    for edit in edits.iter().filter(is_inside) {
        result += &text[copied..edit.range.start];
        result += &edit.text;
        copied = edit.range.end;
    }
    result + &text[copied..part.end]
}
