//! Works out the text that reaches each call that runs SQL, and where its holes come from.
//!
//! Each root is worked out by an evaluator of its own. Evaluators share only answers that depend
//! on the project alone, so the result is the same for any number of threads and any order.

mod arguments;
mod attributes;
mod bounds;
mod call_sites;
mod callers;
mod calls;
mod candidates;
mod changes;
mod checks;
mod collections;
mod comparisons;
mod constants;
mod constructors;
mod conversion;
mod databases;
mod decorators;
mod effects;
mod enums;
mod escapers;
mod evaluator;
mod fields;
mod files;
mod flags;
mod foreign_calls;
mod formats;
mod forms;
mod forward;
mod groups;
mod list_operations;
mod literals;
mod loops;
mod marks;
mod members;
mod names;
mod namespaces;
mod narrow;
mod newtypes;
mod nodes;
mod operations;
mod origins;
mod parameters;
pub mod placeholders;
mod predicates;
mod query;
mod root_text;
mod routes;
mod sinks;
mod sources;
mod spelling;
mod stores;
mod strings;
mod targets;
mod text;
mod text_operations;
mod transforms;
mod types;
mod union;
mod unknowns;
mod value;
mod wrappers;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::evaluator::{Evaluator, Mode};
use self::marks::Marked;
use self::query::Local;
use self::sinks::Root;
pub use self::value::Origin;
use crate::analysis::Request;
use crate::project::{Cache, FileId, ItemId, Project, occurrences};
use crate::reconstruct::Exposure;
use crate::sql::Dialect;
use crate::syntax::form::{Name, Span};
use crate::template::Query;

/// A value in a query that is not proven safe.
pub struct Splice {
    pub query: Arc<Query>,
    pub hole: usize,
    pub exposure: Exposure,
    pub item: ItemId,
    /// The expression that joins the value to SQL.
    pub expression: Span,
    pub value: Span,
    pub origin: Origin,
    /// What the library data calls the source.
    pub label: Option<String>,
    /// Whether the value was checked against a collection that its caller does not supply, or is no
    /// remote input and was never joined to any SQL.
    pub is_mild: bool,
    /// The source, then each step from it.
    pub trail: Vec<Passage>,
    pub sink: Option<(ItemId, Span)>,
    /// How many calls and fields lie between the expression and the sink.
    pub distance: u32,
    /// Whether the sink is known by more than its name.
    pub is_library_certain: bool,
    pub cut_short: bool,
    /// Whether it was found from a call in a test, an example or a migration.
    pub is_auxiliary: bool,
}

pub struct Passage {
    pub item: ItemId,
    pub span: Span,
    pub name: String,
}

#[derive(Default)]
pub struct Flow {
    pub splices: Vec<Splice>,
    pub marked_items: usize,
    pub roots: usize,
    pub steps: usize,
}

/// What all evaluators share.
pub struct Shared<'p> {
    project: &'p Project<'p>,
    dialect: Option<Dialect>,
    plans: Cache<ItemId, Arc<candidates::Plan>>,
    stores: Cache<(ItemId, Name), Arc<[stores::Store]>>,
    first_stores: Cache<(ItemId, Name), Arc<[stores::Store]>>,
    class_stores: Cache<(ItemId, Name, bool), bool>,
    near_requests: Cache<ItemId, bool>,
    writers: Cache<(FileId, Name), Arc<[ItemId]>>,
    outside_stores: Cache<(FileId, Name), names::Bindings>,
    aliases: Cache<FileId, Arc<[Name]>>,
    routes: Cache<ItemId, Option<Arc<[sources::Registrar]>>>,
    template_enums: Cache<ItemId, bool>,
    steps: AtomicUsize,
}

pub fn run(project: &Project<'_>, request: &Request<'_>) -> Flow {
    let Request {
        dialect, progress, ..
    } = *request;
    let shared = Shared {
        project,
        dialect,
        plans: Cache::default(),
        stores: Cache::default(),
        first_stores: Cache::default(),
        class_stores: Cache::default(),
        near_requests: Cache::default(),
        writers: Cache::default(),
        outside_stores: Cache::default(),
        aliases: Cache::default(),
        routes: Cache::default(),
        template_enums: Cache::default(),
        steps: AtomicUsize::new(0),
    };
    let marked = marks::marked(project, request.audit);
    progress.total.fetch_add(marked.len(), Ordering::Relaxed);
    let shared = &shared;
    let in_item = |marked: &Marked| {
        let roots = project.attempt(marked.item, || roots_in(shared, marked));
        let outcomes = locally(shared, roots.unwrap_or_default());
        progress.done.fetch_add(1, Ordering::Relaxed);
        outcomes
    };
    let marked_items = marked.par_iter().with_max_len(1);
    let mut outcomes: Vec<_> = marked_items.flat_map_iter(in_item).collect();
    let (mut seen, mut next) = (FxHashSet::default(), 0);
    // The callers of wrappers can be wrappers too.
    while next < outcomes.len() {
        let mut roots = Vec::new();
        for (_, _, local) in &mut outcomes[next..] {
            if let Local::Relayed(relayed) = local {
                let new = relayed.drain(..);
                roots.extend(new.filter(|(item, root)| seen.insert((*item, root.key()))));
            }
        }
        next = outcomes.len();
        outcomes.extend(locally(shared, roots));
    }
    // The long searches come last and together, so that no thread waits for one between rounds.
    let roots = outcomes.len();
    progress.total.fetch_add(roots, Ordering::Relaxed);
    let finish = |(item, root, local)| {
        let splices = project.attempt(item, || splices(shared, item, &root, local));
        progress.done.fetch_add(1, Ordering::Relaxed);
        splices.unwrap_or_default()
    };
    let outcomes = outcomes.into_par_iter().with_max_len(1);
    Flow {
        splices: outcomes.flat_map_iter(finish).collect(),
        marked_items: marked.len(),
        roots,
        steps: shared.steps.load(Ordering::Relaxed),
    }
}

/// Works out each root as far as its own function tells.
fn locally<'p>(
    shared: &'p Shared<'p>,
    roots: Vec<(ItemId, Root<'p>)>,
) -> Vec<(ItemId, Root<'p>, Local<'p>)> {
    let attempt = |(item, root)| {
        let work = || query::locally(shared, item, &root);
        let local = shared.project.attempt(item, work)?;
        Some((item, root, local))
    };
    let roots = roots.into_par_iter().with_max_len(1);
    roots.filter_map(attempt).collect()
}

/// The values at a root that are not proven safe.
fn splices<'p>(
    shared: &'p Shared<'p>,
    item: ItemId,
    root: &Root<'p>,
    local: Local<'p>,
) -> Vec<Splice> {
    let splices = match local {
        Local::Decided(splices) => splices,
        Local::Relayed(_) => Vec::new(),
        Local::Open(inquiry) => inquiry.splices(shared, item, root),
    };
    for splice in &splices {
        if splice.origin == Origin::Unknown {
            report_garbled_value(shared.project, splice);
        }
    }
    splices
}

fn roots_in<'p>(shared: &'p Shared<'p>, marked: &Marked) -> Vec<(ItemId, Root<'p>)> {
    let (project, item) = (shared.project, marked.item);
    let unit = project.unit(item);
    // A call that is in a part which did not parse has not been looked at.
    let is_seen = |name: &Span| {
        unit.graph
            .calls
            .iter()
            .filter_map(|&call| unit.graph.call(call))
            .any(|call| unit.graph.span(call.callee).contains(*name))
    };
    let shapes = marked.shapes.iter().map(|&at| Span { start: at, end: at });
    let hidden = marked
        .sinks
        .iter()
        .copied()
        .filter(|name| !unit.errors.is_empty() && !is_seen(name))
        .chain(shapes)
        .find(|name| unit.errors.iter().any(|error| error.contains(*name)));
    if let Some(span) = hidden {
        project.report_at(
            item.file,
            span,
            "a syntax error hides code that may run SQL",
        );
    }

    let mut shapes = Evaluator::new(shared, Mode::Shape);
    let frame = shapes.open(item, None, 0);
    let mut roots: Vec<_> = shapes
        .roots(frame)
        .into_iter()
        .map(|root| (item, root))
        .collect();
    roots.extend(forward::roots(shared, item, &marked.shapes));
    roots
}

/// A name whose value is unknown may have been given one in a statement that did not parse.
fn report_garbled_value(project: &Project<'_>, splice: &Splice) {
    let file = project.source(splice.item.file);
    let name = splice.value.text(&file.text).trim_matches(['{', '}']);
    let names_it = |error: &&Span| {
        let line = file.line_around(file.text.floor_char_boundary(error.end as usize));
        error.end <= splice.value.start && occurrences(&file.text[line], name).next().is_some()
    };
    if let Some(&error) = project
        .unit(splice.item)
        .errors
        .iter()
        .take(16)
        .find(names_it)
    {
        project.report_at(
            splice.item.file,
            error,
            "a syntax error hides a value that reaches SQL",
        );
    }
}
