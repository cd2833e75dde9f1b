//! Decides, for each hole, whether it is proven safe in every way to reach it.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::explain::failed_escape;
use super::proof::{Reach, reach};
use super::sites::{Site, Survey, survey};
use super::texts::{Texts, bounds};
use super::way::Parts;
use super::{Context, Stance};
use crate::sql::Dialect;
use crate::template::{Query, Step};

/// How a hole that is not proven safe stands in the query, at its worst.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exposure {
    pub stance: Stance,
    /// Whether this is a note at most: the value cannot hold SQL of its own, or its escape fails
    /// only in some dialects and nothing shows which one is in use.
    pub mild: bool,
    pub context: Context,
    /// A dialect in which the hole is exposed. Candidates are written for it.
    pub dialect: Dialect,
    /// Why an escape that the code applies does not hold here, in one sentence.
    pub failed_escape: Option<String>,
}

/// With no evidence, these stand for all dialects: they hold each rule that decides an escape.
const UNKNOWN_DIALECTS: [Dialect; 3] = [Dialect::Postgresql, Dialect::Sqlite, Dialect::Mysql];

/// One verdict for each hole. `None` means that it is safe.
pub fn verdicts(query: &Query) -> Vec<Option<Exposure>> {
    if query.holes.is_empty() {
        return Vec::new();
    }
    let dialects = match query.dialects.as_slice() {
        [] => &UNKNOWN_DIALECTS,
        known => known,
    };
    let parts = Parts::of(&query.template);
    let mut surveys: Vec<_> = dialects
        .iter()
        .map(|dialect| survey(&parts, query.extent, *dialect))
        .collect();
    // Text such as `ESCAPE '\'` is not meant for a database in which its quotes never close.
    if surveys.iter().any(|survey| survey.closes) {
        surveys.retain(|survey| survey.closes);
    }
    // The stand-ins for unknown dialects have rules that others share, but not their words.
    if !query.dialects.is_empty() && surveys.iter().any(|survey| survey.is_native) {
        surveys.retain(|survey| survey.is_native);
    }
    // Where dialects agree on a verdict, the first one is used for the witness.
    if surveys.len() > 1
        && let Some(likely) = parts.literals().take(64).find_map(Dialect::hinted_by)
    {
        surveys.sort_by_key(|survey| survey.dialect != likely);
    }
    let mut prover = Prover::default();
    (0..query.holes.len())
        .map(|hole| prover.verdict(query, hole, &surveys))
        .collect()
}

/// Remembers proofs, since the holes of one query often have the same steps.
#[derive(Default)]
struct Prover<'a> {
    bounds: FxHashMap<(&'a [Step], Dialect), Vec<Texts>>,
    reaches: FxHashMap<(&'a [Step], Dialect, Site), Reach>,
}

impl<'a> Prover<'a> {
    fn verdict(&mut self, query: &'a Query, hole: usize, surveys: &[Survey]) -> Option<Exposure> {
        let steps = query.holes[hole].as_slice();
        let gravity =
            |(reach, site, _): &(Reach, Site, Dialect)| Reverse((*reach, site.context.stance()));
        let worst_by_dialect: Vec<_> = surveys
            .iter()
            .filter_map(|survey| {
                let first = survey.sites.partition_point(|site| site.hole < hole);
                survey.sites[first..]
                    .iter()
                    .take_while(|site| site.hole == hole)
                    .map(|site| {
                        (
                            self.reach(steps, site, survey.dialect),
                            *site,
                            survey.dialect,
                        )
                    })
                    .min_by_key(|(reach, site, _)| {
                        let can_run = survey.is_on_closing_way(site);
                        Reverse((*reach, can_run, site.context.stance()))
                    })
            })
            .collect();
        let (reach, site, dialect) = worst_by_dialect.iter().copied().min_by_key(gravity)?;
        let depends_on_dialect = worst_by_dialect.iter().any(|worst| worst.0 != reach);
        (reach != Reach::Nothing).then(|| Exposure {
            stance: site.context.stance(),
            mild: reach == Reach::Little || (depends_on_dialect && query.dialects.is_empty()),
            context: site.context,
            dialect,
            failed_escape: (reach == Reach::Anything)
                .then(|| failed_escape(steps, &site, dialect))
                .flatten(),
        })
    }

    fn reach(&mut self, steps: &'a [Step], site: &Site, dialect: Dialect) -> Reach {
        if steps.is_empty() {
            return Reach::Anything;
        }
        let key = (steps, dialect, Site { hole: 0, ..*site });
        *self.reaches.entry(key).or_insert_with(|| {
            let known = self.bounds.entry((steps, dialect));
            least_reach(
                known.or_insert_with(|| bounds(steps, dialect)),
                site,
                dialect,
            )
        })
    }
}

pub(super) fn least_reach(bounds: &[Texts], site: &Site, dialect: Dialect) -> Reach {
    let reaches = bounds.iter().map(|texts| reach(texts, site, dialect));
    reaches.min().unwrap_or(Reach::Anything)
}
