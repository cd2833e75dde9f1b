//! Fills the holes of a query: finds where each stands, proves it safe, or builds attacks on it.
//!
//! [`verdicts`] rests on proof alone. [`candidates`] are evidence, and never make a hole safe.
//! Nothing here knows a source language.

mod candidate;
mod characters;
mod context;
mod encoding;
mod explain;
mod foreign;
mod grammar;
mod help;
mod pattern;
mod position;
mod probe;
mod proof;
mod reading;
mod scene;
mod sites;
mod stand;
mod steps;
mod surroundings;
mod texts;
mod verdict;
mod way;

pub use candidate::{Candidate, Twins, candidates, twins};
pub use context::{Context, Stance};
pub use explain::is_escaped;
pub use help::help;
pub use reading::{Reading, reading};
pub use verdict::{Exposure, verdicts};

use crate::template::Query;
use way::{Parts, Preference};

/// The ways through a query. Finding them reads all of it, so its holes should share them.
pub struct Ways<'a> {
    query: &'a Query,
    parts: Parts<'a>,
}

impl<'a> Ways<'a> {
    pub fn of(query: &'a Query) -> Self {
        let parts = Parts::of(&query.template);
        Self { query, parts }
    }

    /// The shortest text of the query that passes through a hole, on one line, with `{}` for each
    /// hole.
    ///
    /// Baselines keep a fingerprint of this, so a change to it makes known findings new.
    pub fn shape(&self, hole: usize) -> String {
        let parts = &self.parts;
        let way = parts
            .ways_through(hole, Preference::Shortest)
            .next()
            .unwrap_or_else(|| parts.way(Preference::Shortest));
        Vec::from_iter(way.marked("{}").split_whitespace()).join(" ")
    }
}

/// [`Ways::shape`], for a single hole.
pub fn shape(query: &Query, hole: usize) -> String {
    Ways::of(query).shape(hole)
}
