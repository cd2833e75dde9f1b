//! Tells SQL from prose, markup and other languages, for text that reaches no known sink.

use super::grammar::{HOLE, parse};
use super::way::{Parts, Preference};
use crate::template::Template;

/// What a text reads as, from the least like a query to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reading {
    Other,
    /// Clauses or an expression, with something in them that only SQL has.
    Clauses,
    /// SQL that starts with a statement's keyword.
    Statement,
}

/// The best reading among a few ways through the template.
pub fn reading(template: &Template) -> Reading {
    use Preference::{Branch, Longest, Shortest};
    let parts = Parts::of(template);
    let mut tried = Vec::new();
    let mut best = Reading::Other;
    for preference in [Longest, Shortest, Branch(0), Branch(1), Branch(2)] {
        let way = parts.way(preference);
        if !tried.contains(&way) {
            best = best.max(parse(&way.marked(HOLE), way.is_cut));
            tried.push(way);
        }
        if best == Reading::Statement {
            break;
        }
    }
    best
}
