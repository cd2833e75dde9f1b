//! Works out the text at a root, and turns it into a query whose holes `reconstruct` can judge.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bounds::{Allowance, MAX_CHAIN, MAX_STEPS};
use super::conversion::{Conversion, Hole};
use super::evaluator::{At, Evaluator, FrameId, Mode};
use super::origins::{Depth, Found};
use super::sinks::{Root, RootText, Taker, names_part};
use super::text::{Site, Text};
use super::value::{Lazy, Origin, Shape, Value};
use super::{Shared, Splice};
use crate::project::ItemId;
use crate::reconstruct::{self, Exposure, Reading, Stance};
use crate::syntax::form::Span;
use crate::template::{Check, Extent, Query, Step, Template};

/// How many callers and stores one value is looked for in, roughly.
const REACH: u32 = 600;
const BRIEF_STEPS: u32 = 300;
const RESERVED_STEPS: u32 = 3000;
/// How many steps the origin of one hole may take. The holes of a query share ten times as many.
const ORIGIN_STEPS: u32 = 1500;

/// What a root's own function tells of its text.
pub enum Local<'p> {
    /// The values that are not proven safe.
    Decided(Vec<Splice>),
    /// The function is a wrapper, and these are the roots at its callers.
    Relayed(Vec<(ItemId, Root<'p>)>),
    Open(Inquiry),
}

/// The search for callers and stores that a root still needs.
pub struct Inquiry {
    search: Search,
    settled: Vec<(ItemId, Span)>,
}

pub fn locally<'p>(shared: &'p Shared<'p>, item: ItemId, root: &Root<'p>) -> Local<'p> {
    let local = Draft::new(shared, item, root, Search::None, &[]);
    if local.evaluator.is_abandoned() {
        return Local::Open(Inquiry {
            search: Search::Thorough,
            settled: Vec::new(),
        });
    }
    let Some(attempt) = local.judged(root) else {
        return Local::Decided(Vec::new());
    };
    let budget = &attempt.evaluator.budget;
    if !budget.out_of_reach && !budget.skipped_near_call {
        return Local::Decided(attempt.splices(root));
    }
    let is_untouched = matches!(
        *attempt.query.template,
        Template::Hole(hole) if attempt.query.holes[hole].is_empty()
    );
    if is_untouched
        && !attempt.is_part(root, &attempt.holes[0])
        && !matches!(root.taker, Taker::Unknown | Taker::User)
        && let Some(roots) = super::wrappers::relayed(shared, item, root)
    {
        return Local::Relayed(roots);
    }
    Local::Open(Inquiry {
        search: match root.taker.is_doubted(attempt.reading) {
            true => Search::Brief,
            false => Search::Thorough,
        },
        settled: attempt.settled(),
    })
}

impl Inquiry {
    /// The values at the root that are not proven safe.
    pub fn splices<'p>(self, shared: &'p Shared<'p>, item: ItemId, root: &Root<'p>) -> Vec<Splice> {
        let draft = |search| Draft::new(shared, item, root, search, &self.settled);
        let finish = |draft: Draft<'p>| {
            draft
                .judged(root)
                .map_or_else(Vec::new, |attempt| attempt.splices(root))
        };
        let first = draft(self.search);
        let may_lack_checks = first.evaluator.budget.skipped_near_call;
        let splices = finish(first);
        // The search that found a request may have left no steps for the helper that checks it.
        if may_lack_checks && splices.iter().any(|splice| splice.origin == Origin::Remote) {
            return finish(draft(Search::Careful));
        }
        splices
    }
}

/// Whether a root's own function may leave some value of its text unproven.
pub fn may_expose<'p>(shared: &'p Shared<'p>, item: ItemId, root: &Root<'p>) -> bool {
    let local = Draft::new(shared, item, root, Search::None, &[]);
    local.evaluator.is_abandoned() || local.judged(root).is_some()
}

/// How far callers and stores are searched for the text.
#[derive(Clone, Copy, PartialEq)]
enum Search {
    None,
    /// For a call of which only the name suggests SQL.
    Brief,
    Thorough,
    /// As thorough, with steps kept back for the calls near the root.
    Careful,
}

/// The text at a root.
struct Draft<'p> {
    evaluator: Evaluator<'p>,
    frame: FrameId,
    text: Text<'p>,
    at: At,
}

/// A query that has some hole which is not proven safe.
struct Attempt<'p> {
    evaluator: Evaluator<'p>,
    frame: FrameId,
    query: Query,
    holes: Vec<Hole<'p>>,
    verdicts: Vec<Option<Exposure>>,
    reading: Reading,
}

impl<'p> Draft<'p> {
    fn new(
        shared: &'p Shared<'p>,
        item: ItemId,
        root: &Root<'p>,
        search: Search,
        settled: &[(ItemId, Span)],
    ) -> Self {
        let mut evaluator = Evaluator::new(shared, Mode::Full);
        evaluator.budget.settled.extend(settled);
        let frame = evaluator.open(item, None, REACH);
        match search {
            Search::None => evaluator.budget.is_local = true,
            Search::Brief => evaluator.leave_steps(BRIEF_STEPS),
            Search::Thorough => {}
            Search::Careful => evaluator.budget.reserve = RESERVED_STEPS,
        }
        if let RootText::Value(operand) = root.text {
            evaluator.wrap(frame, operand.node);
        }
        let (text, at) = evaluator.root_text(frame, root);
        evaluator.wrapped.clear();

        if evaluator.budget.exhausted {
            let limits = format!(
                "the text of a query takes more than {MAX_STEPS} steps, or a chain of more than {MAX_CHAIN}, to work out"
            );
            shared.project.report_at(item.file, at.span, &limits);
        }
        Self {
            evaluator,
            frame,
            text,
            at,
        }
    }

    /// Gives nothing if the text is proven safe, or is no SQL.
    fn judged(self, root: &Root<'p>) -> Option<Attempt<'p>> {
        let Self {
            evaluator,
            frame,
            text,
            at,
        } = self;
        let item = evaluator.item(frame);
        if !text.has_hole() {
            return None;
        }
        let mut conversion = Conversion::default();
        let template = conversion.template(
            &text,
            Site {
                expression: at,
                value: at.span,
                in_sql: false,
            },
        );
        let reading = if matches!(root.taker, Taker::Library(..)) {
            Reading::Statement
        } else {
            reconstruct::reading(&template)
        };
        let (library, extent) = match root.taker {
            Taker::Library(library, sink) => (Some((library, sink)), sink.extent),
            Taker::Namesake { library, sink, .. } => (
                (sink.anywhere && !library.packages.is_empty()).then_some((library, sink)),
                sink.extent,
            ),
            _ if reading == Reading::Statement => (None, Extent::Statement),
            Taker::User if reading == Reading::Clauses => (None, Extent::Fragment),
            _ => return None,
        };
        // A parameter that is not yet known may turn out to be the SQL.
        if root.taker.is_doubted(reading)
            && (!evaluator.budget.out_of_reach || !evaluator.budget.is_local || text.has_words())
        {
            return None;
        }
        let driver = library
            .map(|(library, _)| library)
            .or_else(|| evaluator.sole_driver(root.sink.map_or(item, |(sink, _)| sink).file));
        let query = Query {
            template,
            first_copies: evaluator.first_copies(&conversion),
            holes: conversion.steps,
            extent,
            dialects: evaluator.dialects(
                root.sink.map_or(item, |(sink, _)| sink).file,
                item,
                library.map(|(library, _)| library),
            ),
            placeholder: library
                .and_then(|(_, sink)| sink.placeholder)
                .or(driver.and_then(|driver| driver.placeholder)),
            library: driver.map(|driver| driver.name.clone()),
        };
        let verdicts = reconstruct::verdicts(&query);
        verdicts.iter().any(Option::is_some).then_some(Attempt {
            evaluator,
            frame,
            query,
            holes: conversion.holes,
            verdicts,
            reading,
        })
    }
}

impl<'p> Attempt<'p> {
    /// Whether a value that is the whole of a fragment is meant as a name:
    /// `literal_column(column)`. Any other is meant as SQL, and makes its function a wrapper.
    fn is_part(&self, root: &Root<'p>, hole: &Hole<'p>) -> bool {
        let file = self.evaluator.item(hole.site.expression.frame).file;
        self.query.extent == Extent::Fragment
            && matches!(root.taker, Taker::Library(..))
            && names_part(hole.site.value.text(self.evaluator.project.text(file)))
    }

    /// The fields that are read where they are escaped, and so are safe whatever they hold.
    fn settled(&self) -> Vec<(ItemId, Span)> {
        let fields = |hole: &Hole<'p>| {
            let site = hole.site;
            let places = hole
                .values
                .iter()
                .filter(|value| value.provenance.cut_short)
                .map(|value| value.provenance.at);
            let inside = places
                .filter(|at| at.frame == site.expression.frame && site.value.contains(at.span));
            inside
                .map(|at| (self.evaluator.item(at.frame), at.span))
                .collect::<Vec<_>>()
        };
        let judged = |is_safe: bool| {
            self.holes
                .iter()
                .zip(&self.verdicts)
                .filter(move |(_, verdict)| verdict.is_none() == is_safe)
                .flat_map(|(hole, _)| fields(hole))
        };
        let exposed: FxHashSet<_> = judged(false).collect();
        judged(true)
            .filter(|field| !exposed.contains(field))
            .collect()
    }

    fn splices(mut self, root: &Root<'p>) -> Vec<Splice> {
        for index in 0..self.holes.len() {
            if self.is_part(root, &self.holes[index])
                && let Some(exposure) = &mut self.verdicts[index]
            {
                exposure.stance = exposure.stance.max(Stance::Bare);
            }
        }
        let Self {
            mut evaluator,
            frame,
            query,
            holes,
            verdicts,
            reading,
        } = self;
        let query = Arc::new(query);
        evaluator.budget.is_local = false;
        let (project, item) = (evaluator.project, evaluator.item(frame));
        let reaches_sink = matches!(root.taker, Taker::Library(..) | Taker::Namesake { .. });
        let is_certain = matches!(
            root.taker,
            Taker::Library(..)
                | Taker::Namesake {
                    is_handle: true,
                    ..
                }
        ) || reading != Reading::Other;
        let mut splices = Vec::new();
        let allowance = Allowance {
            steps: ORIGIN_STEPS,
            until: evaluator.total_steps() + 10 * ORIGIN_STEPS,
        };
        for (index, (hole, exposure)) in holes.into_iter().zip(verdicts).enumerate() {
            let Some(exposure) = exposure else { continue };
            let depth = match exposure.stance {
                _ if project.may_take_remote_input() => Depth::Derived,
                Stance::Quoted => Depth::Derived,
                Stance::Whole => continue,
                // Only remote input stays a fault in a bare place after unknown code has reworked
                // it.
                _ => Depth::Direct,
            };
            let mut values = hole.values;
            if exposure.stance == Stance::Whole {
                // What an unknown call makes of a request is as likely a query object as text.
                values.retain(|value| {
                    reaches_sink
                        && is_certain
                        && (value.provenance.origin == Origin::Remote
                            || matches!(value.shape, Shape::Text))
                });
            }
            let values = values
                .into_iter()
                .map(|value| Lazy::Ready(Value::Opaque(value)))
                .collect();
            let Some(Found {
                source,
                origin,
                cut_short,
            }) = evaluator.afresh(allowance, |evaluator| {
                evaluator.worst_origin(values, depth, Some(hole.site.expression.frame))
            })
            else {
                continue;
            };
            if exposure.stance == Stance::Whole && source.origin != Origin::Remote {
                continue;
            }
            let expression = hole.site.expression;
            splices.push(Splice {
                query: query.clone(),
                hole: index,
                exposure,
                item: evaluator.item(expression.frame),
                expression: expression.span,
                value: hole.site.value,
                origin,
                // Remote input by a doubtful route has a lower origin, and is still called what it
                // is.
                label: source
                    .label
                    .or((source.origin == Origin::Remote).then_some("request data"))
                    .map(str::to_owned),
                is_mild: query.holes[index].contains(&Step::Check(Check::Listed))
                    || (!hole.site.in_sql
                        && query.extent == Extent::Statement
                        && origin != Origin::Remote),
                trail: evaluator.trail(&source, expression.frame),
                sink: reaches_sink.then(|| {
                    root.sink
                        .unwrap_or((item, evaluator.graph(frame).span(root.node)))
                }),
                distance: evaluator.frame(expression.frame).hops + u32::from(root.sink.is_some()),
                is_library_certain: matches!(root.taker, Taker::Library(..)),
                cut_short,
                is_auxiliary: project.is_auxiliary(item),
            });
        }
        splices
    }
}

impl<'p> Evaluator<'p> {
    /// Finds the holes that show one variable, so that a witness has its input in each of them.
    fn first_copies(&self, conversion: &Conversion<'p>) -> Vec<usize> {
        let mut firsts = FxHashMap::default();
        let holes = conversion.holes.iter().zip(&conversion.steps).enumerate();
        holes
            .map(|(index, (hole, steps))| {
                let frame = hole.site.expression.frame;
                let code = hole
                    .site
                    .value
                    .text(&self.project.source(self.item(frame).file).text);
                let provenance = Rc::as_ptr(&hole.values[0].provenance);
                *firsts
                    .entry((frame, code, provenance, steps))
                    .or_insert(index)
            })
            .collect()
    }
}
