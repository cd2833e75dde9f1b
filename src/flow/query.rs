//! Works out the text at a root, and turns it into a query whose holes `reconstruct` can judge.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::conversion::{Conversion, Hole};
use super::evaluator::{Allowance, At, Evaluator, FrameId, MAX_CHAIN, MAX_STEPS, Mode};
use super::formats::{Filling, Syntax};
use super::origins::{Depth, Found};
use super::sinks::{Root, RootText, Taker};
use super::text::{Site, Text};
use super::value::{Argument, CollectionKind, Count, Item, Lazy, Opaque, Origin, Shape, Value};
use super::{Shared, Splice};
use crate::library::Library;
use crate::project::{FileId, ItemId};
use crate::reconstruct::{self, Exposure, Reading, Stance};
use crate::sql::Dialect;
use crate::syntax::form::Passing;
use crate::template::{Check, Extent, Query, Step, Template};

/// How many callers and stores one value is looked for in, roughly.
const REACH: u32 = 600;
const BRIEF_STEPS: u32 = 300;
const RESERVED_STEPS: u32 = 3000;
/// How many steps the origin of one hole may take. The holes of a query share ten times as many.
const ORIGIN_STEPS: u32 = 1500;

/// The values at a root that are not proven safe. A wrapper adds its callers to `relayed` instead.
pub fn splices<'p>(
    shared: &'p Shared<'p>,
    item: ItemId,
    root: &Root<'p>,
    relayed: &mut Vec<(ItemId, Root<'p>)>,
) -> Vec<Splice> {
    // Most text is decided by its own function, with no search for callers.
    let local = Draft::new(shared, item, root, Search::None);
    let mut search = Search::Thorough;
    if !local.evaluator.is_abandoned() {
        let Some(attempt) = local.judged(root) else {
            return Vec::new();
        };
        if !attempt.evaluator.out_of_reach {
            return attempt.splices(root);
        }
        let is_untouched = matches!(*attempt.query.template, Template::Hole(hole) if attempt.query.holes[hole].is_empty());
        if is_untouched
            && !matches!(root.taker, Taker::Unknown | Taker::User)
            && let Some(roots) = super::wrappers::relayed(shared, item, root)
        {
            relayed.extend(roots);
            return Vec::new();
        }
        if root.taker.is_doubted(attempt.reading) {
            search = Search::Brief;
        }
    }
    let finish = |draft: Draft<'p>| {
        draft
            .judged(root)
            .map_or_else(Vec::new, |attempt| attempt.splices(root))
    };
    let draft = Draft::new(shared, item, root, search);
    let may_lack_checks = draft.evaluator.skipped_near_call;
    let splices = finish(draft);
    // The search that found a request may have left no steps for the helper that checks it.
    if may_lack_checks && splices.iter().any(|splice| splice.origin == Origin::Remote) {
        return finish(Draft::new(shared, item, root, Search::Careful));
    }
    splices
}

/// Whether a root's own function may leave some value of its text unproven.
pub fn may_expose<'p>(shared: &'p Shared<'p>, item: ItemId, root: &Root<'p>) -> bool {
    let local = Draft::new(shared, item, root, Search::None);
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
    fn new(shared: &'p Shared<'p>, item: ItemId, root: &Root<'p>, search: Search) -> Self {
        let mut evaluator = Evaluator::new(shared, Mode::Full);
        let frame = evaluator.open(item, None, REACH);
        match search {
            Search::None => evaluator.is_local = true,
            Search::Brief => evaluator.leave_steps(BRIEF_STEPS),
            Search::Thorough => {}
            Search::Careful => evaluator.reserve = RESERVED_STEPS,
        }
        evaluator.is_wrapper = matches!(root.text, RootText::Value(operand) if evaluator.graph(frame).hands_on(operand.node));
        let (text, at) = evaluator.root_text(frame, root);
        evaluator.is_wrapper = false;

        if evaluator.exhausted {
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
                Some((library, sink)).filter(|_| sink.anywhere && !library.packages.is_empty()),
                sink.extent,
            ),
            _ if reading == Reading::Statement => (None, Extent::Statement),
            Taker::User if reading == Reading::Clauses => (None, Extent::Fragment),
            _ => return None,
        };
        // A parameter that is not yet known may turn out to be the SQL.
        if root.taker.is_doubted(reading)
            && (!evaluator.out_of_reach || !evaluator.is_local || text.has_words())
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
    fn splices(self, root: &Root<'p>) -> Vec<Splice> {
        let Self {
            mut evaluator,
            frame,
            query,
            holes,
            verdicts,
            reading,
        } = self;
        let query = Arc::new(query);
        evaluator.is_local = false;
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
                // Only remote input stays a fault in a bare place after unknown code has reworked it.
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
                // Remote input by a doubtful route has a lower origin, and is still called what it is.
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
    fn root_text(&mut self, frame: FrameId, root: &Root<'p>) -> (Text<'p>, At) {
        let (operand, first_only) = match &root.text {
            RootText::Value(operand) => (*operand, self.project.conventions.has_crates),
            RootText::First(operand) => (*operand, true),
            RootText::Builder => {
                let written = self
                    .value(frame, root.node)
                    .opaques()
                    .filter_map(|builder| builder.written.clone())
                    .collect();
                return (Text::choice(written), self.at(frame, root.node));
            }
            RootText::Filled(attribute) => {
                return (
                    self.class_template(frame, root, attribute),
                    self.at(frame, root.node),
                );
            }
        };
        let at = At {
            frame,
            span: operand.span,
        };
        let shape = self.shape(frame, operand.node);
        if !matches!(shape, Value::Never) && !shape.alternatives().iter().any(may_be_text) {
            return (Text::literal(""), at);
        }
        let value = self.value(frame, operand.node);
        (self.statements(&value, first_only, at, 3), at)
    }

    /// The texts in a value that a sink takes, which may be a list of them or a pair with values.
    fn statements(&mut self, value: &Value<'p>, first_only: bool, at: At, depth: u32) -> Text<'p> {
        let text = |one: &Value<'p>| match one {
            Value::Collection(list) if list.kind == CollectionKind::Collected => {
                self.text_of(one, at)
            }
            Value::Collection(list) if depth > 0 => {
                let is_pair = first_only && list.is_exact() && list.kind != CollectionKind::Map;
                let inner = self.force_all(
                    list.items
                        .iter()
                        .take(if is_pair { 1 } else { usize::MAX })
                        .map(|item| &item.value),
                );
                self.statements(&inner, true, at, depth - 1)
            }
            Value::Collection(_) => Text::literal(""),
            Value::Opaque(opaque) if depth > 0 && matches!(opaque.shape, Shape::Collection(_)) => {
                let inner = self.entry(one, &Lazy::Ready(Value::Integer(0)), at);
                self.statements(&inner, true, at, depth - 1)
            }
            Value::Opaque(opaque)
                if depth > 0
                    && let Some(text) = self.reworked(opaque, depth) =>
            {
                text
            }
            _ if is_foreign(one) => Text::literal(""),
            _ => self.text_of(one, at),
        };
        let texts: Vec<_> = value
            .alternatives()
            .iter()
            .filter(|one| may_be_text(one))
            .map(text)
            .collect();
        Text::choice(texts.into_iter().filter(|text| !text.is_empty()).collect())
    }

    /// The SQL that unknown code made a value from, as a formatter or a splitter does.
    fn reworked(&mut self, value: &Opaque<'p>, depth: u32) -> Option<Text<'p>> {
        let mut texts = Vec::new();
        for input in value
            .provenance
            .inputs
            .iter()
            .filter(|input| !matches!(input, Lazy::Passed(..)))
            .take(4)
        {
            for one in self.force(input).alternatives() {
                match one {
                    Value::Text(text) if text.has_sql() && text.has_hole() => {
                        texts.push(text.clone())
                    }
                    Value::Opaque(inner) if depth > 1 => {
                        texts.extend(self.reworked(inner, depth - 1))
                    }
                    _ => {}
                }
            }
        }
        // The other values that were merged with these are still to be judged.
        texts.extend(
            (!value.provenance.is_indirect && !texts.is_empty()).then(|| Text::hole(value.clone())),
        );
        (!texts.is_empty()).then(|| Text::choice(texts))
    }

    fn class_template(
        &mut self,
        frame: FrameId,
        root: &Root<'p>,
        attribute: &crate::syntax::form::Name,
    ) -> Text<'p> {
        let at = self.at(frame, root.node);
        let Some((class, call)) = self
            .project
            .owner(self.item(frame))
            .zip(self.graph(frame).call(root.node))
        else {
            return Text::literal("");
        };
        let template = self.unset_field(class, attribute, at);
        let keywords: Vec<Argument<'p>> = self
            .arguments(frame, &call.arguments)
            .into_iter()
            .filter(|argument| matches!(argument.passing, Passing::Keyword(_)))
            .collect();
        // The library fills the other places with SQL of its own.
        let others = Item {
            key: Some(Lazy::Ready(Value::Scalar)),
            value: Lazy::Ready(Value::fixed_text()),
            count: Count::Many,
        };
        let values = Value::collection(
            CollectionKind::Map,
            [others]
                .into_iter()
                .chain(self.keyword_items(&keywords, at))
                .collect(),
        );
        let filled = self.fill(
            &template,
            Syntax::Percent,
            &Filling::Operand(Lazy::Ready(values)),
            at,
        );
        self.text_of(&filled, at)
    }

    /// The dialects that may run a file's SQL, from the strongest evidence that there is.
    fn dialects(&self, file: FileId, item: ItemId, library: Option<&Library>) -> Vec<Dialect> {
        let project = self.project;
        let hinted = |library: &Library| {
            library
                .dialect_hints
                .iter()
                .filter(|(name, _)| project.mentions(file, name))
                .map(|(_, &dialect)| dialect)
                .collect::<Vec<_>>()
        };
        let mut dialects: Vec<_> = library
            .and_then(|library| library.dialect)
            .into_iter()
            .collect();
        if dialects.is_empty() {
            dialects = library.map_or_else(
                || {
                    project
                        .catalog
                        .libraries
                        .iter()
                        .flat_map(|library| hinted(library))
                        .collect()
                },
                hinted,
            );
        }
        if dialects.is_empty() {
            dialects = self.shared.dialect.map_or_else(
                || {
                    project
                        .drivers
                        .iter()
                        .filter_map(|driver| driver.dialect)
                        .collect()
                },
                |dialect| vec![dialect],
            );
        }
        dialects.sort_unstable();
        dialects.dedup();
        // Code that is named for one database is no evidence for the project's other drivers.
        let names = project
            .enclosing(item)
            .map(|item| project.item(item).name.as_str())
            .chain(project.path(item.file).to_str())
            .collect::<String>()
            .to_ascii_lowercase();
        let databases = [
            ("postgres", Dialect::Postgresql),
            ("sqlite", Dialect::Sqlite),
            ("oracle", Dialect::Oracle),
            ("mssql", Dialect::SqlServer),
        ];
        if dialects.len() > 1
            && !names.contains("mysql")
            && !names.contains("maria")
            && databases
                .iter()
                .any(|(name, dialect)| names.contains(name) && dialects.contains(dialect))
        {
            dialects.clear();
        }
        dialects
    }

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

    /// The one driver that a file imports, or else that the project does.
    fn sole_driver(&self, file: FileId) -> Option<&'p Library> {
        let drivers = &self.project.drivers;
        let imported: Vec<_> = drivers
            .iter()
            .copied()
            .filter(|driver| self.project.imports_library(file, driver))
            .collect();
        match (&imported[..], &drivers[..]) {
            ([only], _) | ([], [only]) => Some(only),
            _ => None,
        }
    }
}

/// Whether a value is an object of some library, and not a request's text.
fn is_foreign(value: &Value<'_>) -> bool {
    value.opaques().any(|opaque| {
        matches!(opaque.shape, Shape::Library { .. }) && opaque.provenance.origin != Origin::Remote
    })
}

/// Whether a value can be SQL text, and is not a query object, a connection or a number.
fn may_be_text(value: &Value<'_>) -> bool {
    match value {
        Value::Opaque(opaque) => match opaque.shape {
            Shape::Built(_) | Shape::Outcome | Shape::Instance(_) => false,
            Shape::Library { .. } => {
                !is_foreign(value)
                    || opaque
                        .provenance
                        .inputs
                        .iter()
                        .any(|input| !matches!(input, Lazy::Passed(..)))
            }
            _ => true,
        },
        _ => matches!(value, Value::Text(_) | Value::Collection(_)),
    }
}
