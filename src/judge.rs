//! Gives each unproven value its level and its witness, and makes one finding of each expression.

use std::cmp::Reverse;
use std::path::PathBuf;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::finding::{Finding, Location, Sink, TrailStep, Witness};
use crate::flow::{Origin, Splice};
use crate::project::{ItemId, Project};
use crate::reconstruct::{self, Stance};
use crate::rule::Rule;
use crate::score::{self, Detector};
use crate::syntax::form::Span;
use crate::syntax::outline::ItemKind;

/// Each witness is as long as its query, so only this many findings of one query get one.
const MAX_WITNESSES: usize = 100;

pub struct Judge<'a> {
    pub project: &'a Project<'a>,
    /// Loads the model, the first time that there is something to score.
    pub detector: &'a (dyn Fn() -> Result<&'a Detector, score::Error> + Sync),
    pub threshold: f32,
    pub audit: bool,
}

pub struct Verdict {
    pub findings: Vec<Finding>,
    /// The file of each hidden note whose search was cut short.
    pub untraced: Vec<PathBuf>,
}

impl Judge<'_> {
    pub fn verdict(&self, mut splices: Vec<Splice>) -> Result<Verdict, score::Error> {
        // The worst reading of each expression comes first, and of equals the nearest to its sink.
        splices.sort_by_cached_key(|splice| {
            let gravity = (
                self.ceiling(splice),
                splice.sink.is_some(),
                splice.origin,
                splice.exposure.stance == Stance::Quoted,
            );
            (
                splice.item,
                splice.expression,
                Reverse(gravity),
                splice.value,
                splice.distance,
                splice.trail.len(),
                splice.sink,
            )
        });
        let groups = splices
            .chunk_by(|left, right| (left.item, left.expression) == (right.item, right.expression));
        let (shown, hidden): (Vec<_>, Vec<_>) =
            groups.partition(|group| self.audit || self.ceiling(&group[0]) > Rule::DynamicSql);
        let untraced = hidden
            .into_iter()
            .filter_map(|group| group.iter().find(|splice| self.may_be_worse(splice)));
        Ok(Verdict {
            untraced: untraced
                .map(|splice| self.project.path(splice.item.file).to_owned())
                .collect(),
            findings: self.findings(shown)?,
        })
    }

    /// Whether a note could be an error, had its search not been cut short.
    fn may_be_worse(&self, splice: &Splice) -> bool {
        splice.cut_short
            && splice.sink.is_some()
            && !splice.is_mild
            && !splice.exposure.mild
            && self.project.may_take_remote_input()
    }

    fn findings(&self, mut groups: Vec<&[Splice]>) -> Result<Vec<Finding>, score::Error> {
        let address = |splice: &Splice| std::sync::Arc::as_ptr(&splice.query).addr();
        let project = self.project;
        let queries = groups.iter().map(|&group| (address(&group[0]), &group[0]));
        let ways: FxHashMap<_, _> = FxHashMap::from_iter(queries)
            .into_par_iter()
            .filter_map(|(address, splice)| {
                project.attempt(splice.item, || {
                    (address, reconstruct::Ways::of(&splice.query))
                })
            })
            .collect();
        groups.retain(|group| ways.contains_key(&address(&group[0])));
        let mut counts = FxHashMap::<_, usize>::default();
        let is_attacked: Vec<_> = groups
            .iter()
            .map(|group| {
                let count = counts.entry(address(&group[0])).or_default();
                *count += 1;
                *count <= MAX_WITNESSES
            })
            .collect();
        let attack =
            |splice: &Splice| ways[&address(splice)].candidates(splice.hole, &splice.exposure);
        let candidates: Vec<_> = groups
            .par_iter()
            .zip(&is_attacked)
            .map(|(group, &is_attacked)| {
                is_attacked
                    .then(|| project.attempt(group[0].item, || attack(&group[0])))
                    .flatten()
                    .unwrap_or_default()
            })
            .collect();
        let queries: Vec<_> = candidates
            .iter()
            .flatten()
            .map(|candidate| candidate.query.as_str())
            .collect();
        let scores = if queries.is_empty() {
            Vec::new()
        } else {
            (self.detector)()?.score_in_parallel(&queries)?
        };

        let mut scores = scores.into_iter();
        let witnesses = candidates.into_iter().map(|candidates| {
            let scored = candidates
                .into_iter()
                .zip(&mut scores)
                .map(|(candidate, score)| Witness {
                    input: candidate.input,
                    query: candidate.query,
                    score,
                });
            // Of scores that look alike, the first candidate is the plainest.
            scored.reduce(|best, next| {
                if (next.score * 100.0).round() > (best.score * 100.0).round() {
                    next
                } else {
                    best
                }
            })
        });
        let judged: Vec<_> = groups.into_iter().zip(witnesses).collect();
        let findings = judged.into_par_iter().zip(is_attacked).filter_map(
            |((group, witness), is_attacked)| {
                let lacks_evidence = is_attacked
                    && witness
                        .as_ref()
                        .is_none_or(|witness| witness.score <= self.threshold);
                let ways = &ways[&address(&group[0])];
                project.attempt(group[0].item, || {
                    self.finding(group, ways, witness, lacks_evidence)
                })
            },
        );
        Ok(findings
            .filter(|finding| self.audit || finding.rule > Rule::DynamicSql)
            .collect())
    }

    /// The level of a value, if the model does not lower it.
    fn ceiling(&self, splice: &Splice) -> Rule {
        let project = self.project;
        let is_exposed = match splice.origin {
            Origin::Remote | Origin::EntryPoint => true,
            Origin::Configuration => false,
            _ => splice.exposure.stance == Stance::Quoted,
        };
        if !is_exposed || splice.exposure.mild || splice.is_mild {
            Rule::DynamicSql
        } else if splice.origin == Origin::Remote && splice.sink.is_some() {
            Rule::SqlInjection
        } else if splice.origin != Origin::Remote
            && (splice.is_auxiliary || project.is_auxiliary(splice.item))
        {
            Rule::DynamicSql
        } else {
            Rule::UnescapedSql
        }
    }

    fn finding(
        &self,
        group: &[Splice],
        ways: &reconstruct::Ways<'_>,
        witness: Option<Witness>,
        lacks_evidence: bool,
    ) -> Finding {
        let splice = &group[0];
        let ceiling = self.ceiling(splice);
        let is_doubtful = splice.origin == Origin::Unknown || splice.sink.is_none();
        let mut others: Vec<_> = group
            .iter()
            .filter(|other| {
                other.value != splice.value
                    && self.ceiling(other) >= ceiling.min(Rule::UnescapedSql)
            })
            .map(|other| other.value)
            .collect();
        others.sort_unstable();
        others.dedup();
        let statements = self
            .project
            .unit(splice.item)
            .statements
            .iter()
            .filter(|statement| statement.contains(splice.expression));
        let query = &splice.query;
        let connector = (query.library.as_deref() == Some("pandas"))
            .then(|| self.project.connector())
            .flatten();
        Finding {
            rule: if is_doubtful && lacks_evidence {
                Rule::DynamicSql
            } else {
                ceiling
            },
            message: format!(
                "{} reaches {}",
                subject(splice),
                splice.exposure.context.noun()
            ),
            splice: self.location(splice.item, splice.value),
            place: splice.exposure.context.place().to_owned(),
            context: splice.exposure.context,
            is_escaped: group
                .iter()
                .any(|splice| reconstruct::is_escaped(&splice.query.holes[splice.hole])),
            other_values: others
                .into_iter()
                .map(|span| self.location(splice.item, span))
                .collect(),
            statement: statements
                .min_by_key(|statement| statement.end - statement.start)
                .unwrap_or(&splice.expression)
                .range(),
            scope: self.scope(splice.item),
            shape: ways.shape(splice.hole),
            trail: splice
                .trail
                .iter()
                .map(|passage| TrailStep {
                    location: self.location(passage.item, passage.span),
                    name: passage.name.clone(),
                })
                .collect(),
            sink: splice.sink.map(|(item, span)| Sink {
                location: self.location(item, span),
                library: query
                    .library
                    .clone()
                    .filter(|_| splice.is_library_certain || self.project.drivers.len() == 1),
                placeholder: query.placeholder,
                connector: connector.map(|library| library.name.clone()),
            }),
            witness,
            failed_escape: splice.exposure.failed_escape.clone(),
            help: reconstruct::help(query, &splice.exposure),
            cut_short: splice.cut_short,
        }
    }

    fn location(&self, item: ItemId, span: Span) -> Location {
        let file = self.project.source(item.file).clone();
        // The text that a macro is parsed from is not quite the file's.
        let range = file.text.floor_char_boundary(span.start as usize)
            ..file
                .text
                .floor_char_boundary(span.end.max(span.start) as usize);
        Location { file, range }
    }

    fn scope(&self, item: ItemId) -> String {
        let definitions = self
            .project
            .enclosing(item)
            .map(|id| self.project.item(id))
            .filter(|item| item.kind != ItemKind::Statement);
        let mut names: Vec<_> = definitions.map(|item| item.name.as_str()).collect();
        names.reverse();
        names.join(".")
    }
}

fn subject(splice: &Splice) -> &str {
    splice.label.as_deref().unwrap_or(match splice.origin {
        Origin::Remote => "request data",
        Origin::EntryPoint | Origin::Exported => "a parameter of the public interface",
        Origin::Stored => "stored data",
        Origin::CommandLine => "a command-line argument",
        Origin::Configuration => "a setting",
        Origin::Unknown => "a value of unknown origin",
    })
}
