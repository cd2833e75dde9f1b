//! Tells from an item's text alone that SQL in it is plainly constant, or is plainly a query
//! object.
//!
//! This only saves parsing: what it passes over would give no finding if it were analysed.

use std::ops::Range;

use crate::project::{line_before, occurrences};
use crate::syntax::Frontend;
use crate::syntax::outline::{word_at, word_before};

/// The code of one item, with its string literals.
pub struct Code<'t> {
    text: &'t str,
    /// Literals that stand side by side count as one. Each has whether it interpolates.
    literals: Vec<(Range<usize>, bool)>,
}

impl<'t> Code<'t> {
    pub fn new(frontend: &dyn Frontend, text: &'t str) -> Option<Self> {
        let mut literals: Vec<(Range<usize>, bool)> = Vec::new();
        for (range, interpolates) in frontend.strings(text)? {
            match literals.last_mut() {
                Some((last, last_interpolates))
                    if text[last.end..range.start].trim().is_empty()
                        && !starts_statement(text, last.start) =>
                {
                    (last.end, *last_interpolates) =
                        (range.end, *last_interpolates || interpolates);
                }
                _ => literals.push((range, interpolates)),
            }
        }
        Some(Self { text, literals })
    }

    fn literal_at(&self, at: usize) -> Option<&(Range<usize>, bool)> {
        self.literals
            .get(self.literals.partition_point(|(range, _)| range.end <= at))
            .filter(|(range, _)| range.contains(&at))
    }

    /// Whether the text at a position is in a literal that something may be joined to.
    pub fn may_be_built_on(&self, at: usize) -> bool {
        let Some((range, interpolates)) = self.literal_at(at) else {
            return false;
        };
        let before = self.text[..range.start].trim_end();
        if *interpolates {
            return true;
        }
        if starts_statement(self.text, range.start) && self.text[range.end..].starts_with('\n') {
            return false;
        }
        let assigned = before
            .trim_end_matches('(')
            .trim_end()
            .strip_suffix(" =")
            .map(|target| word_before(target, target.len()));
        !assigned.is_some_and(|name| self.is_constant(name))
    }

    /// Whether the code after a sink's name gives it, first, nothing that can hold a hole.
    /// `builds_query` tells whether the call that starts at a position makes a query object.
    pub fn takes_no_hole(&self, after_name: usize, builds_query: impl Fn(usize) -> bool) -> bool {
        let Some(start) = self.first_argument(after_name) else {
            return false;
        };
        if self.literal_at(start).is_some() {
            return self.literal_argument(after_name).is_some();
        }
        let name = word_at(self.text, start);
        let is_query = |value: usize| {
            builds_query(value)
                || (word_at(self.text, value) == name
                    && self.text[value + name.len()..].starts_with('.'))
        };
        self.text[start..].starts_with(')')
            || builds_query(start)
            || (self.ends_argument(start + name.len()) && self.is_constant(name))
            || self
                .assignments(name)
                .is_some_and(|values| builds_query(values[0]) && values.into_iter().all(is_query))
    }

    /// The plain literal that is the whole first argument after a callee's name.
    pub fn literal_argument(&self, after_name: usize) -> Option<&Range<usize>> {
        let (range, interpolates) = self.literal_at(self.first_argument(after_name)?)?;
        (!interpolates && self.ends_argument(range.end)).then_some(range)
    }

    fn first_argument(&self, after_name: usize) -> Option<usize> {
        let arguments = self.text[after_name..].strip_prefix('(')?.trim_start();
        Some(self.text.len() - arguments.len())
    }

    fn ends_argument(&self, end: usize) -> bool {
        self.text[end..].trim_start().starts_with([',', ')'])
    }

    /// Whether a variable is only ever given one plain literal, and only ever handed to calls
    /// whole.
    fn is_constant(&self, name: &str) -> bool {
        let is_plain = |value: usize| {
            self.literal_at(value).is_some_and(|(range, interpolates)| {
                let in_brackets = self.text[..value].trim_end().ends_with('(');
                let after = if in_brackets {
                    self.text[range.end..].trim_start().strip_prefix(')')
                } else {
                    Some(&self.text[range.end..])
                };
                !interpolates && after.is_some_and(|after| after.starts_with('\n'))
            })
        };
        let is_harmless = |at: usize| {
            let (before, after) = (self.text[..at].trim_end(), &self.text[at + name.len()..]);
            after.starts_with(" = ")
                || (after.starts_with([',', ')'])
                    && before.strip_suffix('(').is_some_and(|callee| {
                        word_before(callee, callee.len()).starts_with("execute")
                    }))
        };
        self.assignments(name)
            .is_some_and(|values| values.into_iter().all(is_plain))
            && self.uses(name).all(is_harmless)
    }

    /// Whether a name is only called or read from, so that no local variable can have it.
    pub fn is_never_bound(&self, name: &str) -> bool {
        self.uses(name).all(|at| {
            self.text[..at].ends_with('.') || self.text[at + name.len()..].starts_with(['(', '.'])
        })
    }

    fn uses<'s>(&'s self, name: &'s str) -> impl Iterator<Item = usize> + 's {
        occurrences(self.text, name).filter(|&at| {
            self.literal_at(at)
                .is_none_or(|(_, interpolates)| *interpolates)
                && !line_before(self.text, at).trim_start().starts_with('#')
        })
    }

    /// Where each value starts that a local variable is given, if `name = …` is its first use and
    /// the only way in which it is given one.
    fn assignments(&self, name: &str) -> Option<Vec<usize>> {
        let mut values = Vec::new();
        for at in self.uses(name) {
            let (line, after) = (line_before(self.text, at), &self.text[at + name.len()..]);
            match after.strip_prefix(" = ") {
                Some(value)
                    if line.trim().is_empty()
                        && !line.is_empty()
                        && !self.text[..at].trim_end().ends_with([',', '(']) =>
                {
                    values.push(
                        self.text.len()
                            - value.strip_prefix('(').map_or(value, str::trim_start).len(),
                    );
                }
                _ => {
                    let rest = after.lines().next().unwrap_or_default();
                    let is_bound = [" = ", " += ", " := ", " %= ", " in "]
                        .iter()
                        .any(|sign| rest.contains(sign))
                        || ["as", "global", "nonlocal"]
                            .contains(&word_before(line.trim_end(), line.trim_end().len()));
                    (!values.is_empty()
                        && (!is_bound || (line.contains(" = ") && !rest.contains(" := "))))
                    .then_some(())?;
                }
            }
        }
        (!values.is_empty()).then_some(values)
    }
}

/// Whether a literal is the first thing in a block, as a docstring is.
fn starts_statement(text: &str, at: usize) -> bool {
    let before = text[..at].trim_end_matches([' ', '\t']);
    before.is_empty()
        || (before.ends_with(":\n") && !before.ends_with("\":\n") && !before.ends_with("':\n"))
}
