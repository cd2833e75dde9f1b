//! One concrete query with honest values in its holes, and the text around the hole under attack.

use std::ops::Range;

use super::grammar::{HOLE, parse};
use super::position::Clause;
use super::stand::{Stand, known_column, stands};
use super::steps::{apply, disguise, honest_value};
use super::way::{Piece, Preference, Way};
use super::{Context, Exposure, Reading, Ways};
use crate::sql::{Dialect, Mode};
use crate::template::{Extent, Query, Step};

/// Which place to attack, of a value that stands in several.
#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    Exposed,
    /// From here a comment can hide all the others.
    First,
}

pub struct Scene<'a> {
    pub query: &'a Query,
    pub steps: &'a [Step],
    pub dialect: Dialect,
    /// The query with an honest value in every hole.
    pub text: String,
    /// The honest value of the hole under attack, before its steps.
    pub honest: String,
    /// Where the steps' output stands in `text`, at the place under attack.
    pub value: Range<usize>,
    /// Where it stands at every place, that one included.
    places: Vec<Range<usize>>,
    pub context: Context,
    /// The context of the token that holds the value, if it had no quotes.
    pub role: Context,
    pub clause: Clause,
    /// The lexer's mode inside the value, which counts quotes that the steps add.
    pub mode: Mode,
    /// How many bytes the steps put before and after the value.
    pub wrapping: (usize, usize),
    pub in_body: bool,
    /// Whether the value also stands in a place of another kind, which no probe for this one suits.
    pub is_mixed: bool,
}

impl<'a> Scene<'a> {
    /// Finds a way to the hole's exposed context, and prefers one that is a well-formed query.
    pub fn find(ways: &Ways<'a>, hole: usize, exposure: &Exposure, aim: Aim) -> Option<Self> {
        const MAX_PLACES: usize = 8;
        let (query, parts) = (ways.query, &ways.parts);
        let mut fallback = None;
        for preference in [Preference::Shortest, Preference::Longest] {
            for way in parts.ways_through(hole, preference).take(MAX_PLACES) {
                let Some(scene) = Self::set(query, hole, exposure, aim, &way) else {
                    continue;
                };
                if query.extent == Extent::Fragment
                    || parse(&way.marked(HOLE), false) != Reading::Other
                {
                    return Some(scene);
                }
                fallback = fallback.or(Some(scene));
            }
        }
        fallback
    }

    /// The query with other text in the hole.
    pub fn with(&self, value: &str) -> String {
        let mut text = String::with_capacity(self.text.len() + value.len());
        let mut copied = 0;
        for place in &self.places {
            text.push_str(&self.text[copied..place.start]);
            text.push_str(value);
            copied = place.end;
        }
        text + &self.text[copied..]
    }

    /// Where the value itself stands, inside any quotes that the steps add.
    pub fn core(&self) -> Range<usize> {
        self.value.start + self.wrapping.0..self.value.end - self.wrapping.1
    }

    /// Whether a check looks at the end of the value, so that a probe must end as an honest one
    /// does.
    pub fn checks_end(&self) -> bool {
        let passes =
            |value: &str| apply(self.steps, &disguise(self.steps, value), self.dialect).is_some();
        !passes(&format!("{}-", self.honest)) && passes(&format!("{0}-{0}", self.honest))
    }

    pub fn is_double_quoted_string(&self) -> bool {
        matches!(self.mode, Mode::Quoted(quote) if quote.close == '"')
            && self.dialect.has_double_quoted_strings()
            && self.role.is_bare_value()
    }

    /// Where the code that holds the value starts: after the dollar quote, in a function's body.
    pub fn code_start(&self) -> usize {
        let quote = self.text[..self.value.start]
            .rfind('$')
            .filter(|_| self.in_body);
        quote.map_or(0, |at| at + 1)
    }

    pub fn is_repeated(&self) -> bool {
        self.places.len() > 1
    }

    fn set(
        query: &'a Query,
        hole: usize,
        exposure: &Exposure,
        aim: Aim,
        way: &Way<'_>,
    ) -> Option<Self> {
        const MAX_REPEATS: usize = 64;
        let dialect = exposure.dialect;
        let stands = stands(way, query.extent, dialect);
        let is_target =
            |stand: &&Stand<'_>| stand.hole == hole && stand.context == exposure.context;
        let target = stands.iter().find(is_target).filter(|_| !way.is_cut)?;
        let mut copies = stands
            .iter()
            .filter(|stand| query.are_copies(stand.hole, hole));
        // `{table}.id` looks like a column, until `FROM {table}` shows what it is.
        let typical = copies
            .clone()
            .find(|stand| stand.role == Context::Table)
            .unwrap_or(target);
        let kind = |stand: &Stand<'_>| {
            Some(stand.role)
                .filter(|role| matches!(role, Context::Table | Context::Limit | Context::Utility))
        };
        let is_mixed = copies.clone().any(|stand| kind(stand) != kind(target));
        let target = if aim == Aim::First {
            copies.next()?
        } else {
            target
        };
        let marked = way.marked(HOLE);
        let column = known_column(&marked, dialect);
        let fill = |stand: &Stand<'_>| {
            let steps = query.holes[stand.hole].as_slice();
            let mut usual = stand.usual_value(column);
            if !query.are_copies(stand.hole, hole) && stand.is_suffix() {
                usual.clear();
            } else if usual.is_empty()
                && stand.position.clause == Clause::Condition
                && !steps.is_empty()
            {
                // Checks seldom let an empty value through.
                usual = format!("AND {column} = 1");
            }
            let honest = honest_value(steps, &usual, stand.context, dialect)?;
            let output = apply(steps, &disguise(steps, &honest), dialect)?;
            Some((honest, output))
        };
        let (honest, output) = fill(typical)?;

        let mut text = String::new();
        let (mut places, mut value) = (Vec::new(), 0..0);
        let mut filled = rustc_hash::FxHashMap::default();
        let mut remaining = stands.iter();
        for piece in &way.pieces {
            if let Piece::Text(literal) = piece {
                text.push_str(literal);
                continue;
            }
            let stand = remaining.next()?;
            if query.are_copies(stand.hole, hole) {
                places.push(text.len()..text.len() + output.len());
                if std::ptr::eq(stand, target) {
                    value = text.len()..text.len() + output.len();
                }
                text.push_str(&output);
            } else {
                let other = filled.entry(stand.hole).or_insert_with(|| {
                    fill(stand).map_or_else(|| stand.usual_value(column), |(_, text)| text)
                });
                text.push_str(other);
            }
        }
        (places.len() <= MAX_REPEATS).then_some(())?;

        let before = output
            .to_ascii_lowercase()
            .find(&honest.to_ascii_lowercase());
        let wrapping = before.map_or((0, 0), |at| (at, output.len() - at - honest.len()));
        let mut position = target.position;
        position.read(&output[..wrapping.0], dialect);
        Some(Self {
            query,
            steps: &query.holes[hole],
            dialect,
            text,
            honest,
            value,
            places,
            context: target.context,
            role: target.role,
            clause: position.clause,
            mode: position.mode,
            wrapping,
            in_body: position.in_body,
            is_mixed,
        })
    }
}
