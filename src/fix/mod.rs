//! Rewrites a string-built query so that its values are bound.
//!
//! A language module reads the code that builds the text, [`binding`] decides which values a
//! placeholder can stand for, and the language module passes those to the driver. Each gives up on
//! anything that it is not sure of: no edit is better than a wrong one.

mod apply;
mod binding;
mod edit;
mod nodes;
mod python;
mod rust;
mod text;

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub(crate) use apply::{Change, changes};
pub use edit::Edit;

use crate::finding::{Finding, Location, Sink};
use crate::language::Language;
use crate::panics;
use crate::scan::{Entry, Message};
use crate::source::SourceFile;
use crate::syntax::outline::{Item, ItemKind};
use crate::syntax::{self, form::Span};

const MAX_BYTES_READ: usize = 1 << 20;
/// Finding a node's parent takes as long as its statement is, so longer ones are left alone.
const MAX_STATEMENT: usize = 16 << 10;

/// Edits to the file of a finding's splice. Findings in one query share a fix.
#[derive(Debug, PartialEq, Eq)]
pub struct Fix {
    /// In order, and without overlap.
    pub edits: Vec<Edit>,
    /// The call that runs the query, as it is after the edits.
    pub call: String,
}

/// A call that runs SQL, and the values that findings report in its text.
struct Request<'a> {
    code: &'a str,
    sink: &'a Sink,
    findings: Vec<&'a Finding>,
    /// The most bytes that the function around the call may have.
    largest_scope: usize,
    language: Language,
    whole_tree: &'a OnceCell<Option<tree_sitter::Tree>>,
}

/// What a language module makes of a request.
struct Rewrite {
    edits: Vec<Edit>,
    /// Where the values that are now bound were written.
    bound: Vec<Range<usize>>,
    call: Range<usize>,
}

/// Gives a fix to each entry that can have one. Returns the files in which that failed.
pub(crate) fn attach(entries: &mut [Entry]) -> Vec<Message> {
    let same_file = |a: &Entry, b: &Entry| a.finding.splice.file.path == b.finding.splice.file.path;
    let attach = |entries: &mut [Entry]| {
        let findings: Vec<_> = entries.iter().map(|entry| &entry.finding).collect();
        let fixes = panics::contained(|| fixes(&findings))
            .map_err(|text| Message::about(entries[0].shown_path(&findings[0].splice), text))?;
        for (index, fix) in fixes.unwrap_or_default() {
            entries[index].fix = Some(fix);
        }
        Ok(())
    };
    entries
        .par_chunk_by_mut(same_file)
        .map(attach)
        .filter_map(Result::err)
        .collect()
}

/// The fixes for the findings of one file, by their indices.
fn fixes(findings: &[&Finding]) -> Option<Vec<(usize, Arc<Fix>)>> {
    let file: &SourceFile = &findings.first()?.splice.file;
    let mut by_sink = FxHashMap::<_, Vec<usize>>::default();
    for (index, finding) in findings.iter().enumerate() {
        if let Some(sink) = finding
            .sink
            .as_ref()
            .filter(|sink| is_promising(finding, sink))
        {
            by_sink.entry(&sink.location.range).or_default().push(index);
        }
    }
    let is_notebook = file.position(0).cell.is_some();
    (!by_sink.is_empty() && !is_notebook).then_some(())?;

    let language = Language::of(&file.path)?;
    let items = syntax::frontend(language)
        .scan(&file.text)
        .unwrap_or_default();
    let whole = Span::new(0, file.text.len());
    let mut trees = FxHashMap::default();
    let whole_tree = OnceCell::new();
    let mut fixes = Vec::new();
    // Each call's function is read several times, which a generated file could make slow.
    let largest_scope = MAX_BYTES_READ / by_sink.len();
    for indices in by_sink.into_values() {
        let request = Request {
            largest_scope,
            whole_tree: &whole_tree,
            language,
            code: &file.text,
            sink: findings[indices[0]].sink.as_ref()?,
            findings: indices.iter().map(|index| findings[*index]).collect(),
        };
        let part = function_around(&items, &request.sink.location.range).unwrap_or(whole);
        let tree = trees.entry(part).or_insert_with(|| {
            syntax::parse_part(language, &file.text, part).filter(nodes::is_shallow)
        });
        let Some(tree) = tree else { continue };
        let rewrite = match language {
            Language::Python => python::rewrite(tree.root_node(), &request),
            Language::Rust => rust::rewrite(tree.root_node(), &request),
        };
        let Some(Rewrite { edits, bound, call }) = rewrite else {
            continue;
        };
        let Some(edits) = edit::merged(edits) else {
            continue;
        };
        let call = edit::applied_to(&file.text, call, &edits);
        let fix = Arc::new(Fix { edits, call });
        let is_bound = |index: &usize| {
            let mut values =
                std::iter::once(&findings[*index].splice).chain(&findings[*index].other_values);
            values.any(|value| bound.iter().any(|place| is_in(value, place)))
        };
        fixes.extend(
            indices
                .into_iter()
                .filter(is_bound)
                .map(|index| (index, fix.clone())),
        );
    }
    Some(fixes)
}

fn function_around(items: &[Item], place: &Range<usize>) -> Option<Span> {
    let before = items.partition_point(|item| item.span.start as usize <= place.start);
    let item = items[..before].last()?;
    (item.kind == ItemKind::Function && place.end <= item.span.end as usize).then_some(item.span)
}

/// Spares a file the parse when none of its findings can be fixed.
fn is_promising(finding: &Finding, sink: &Sink) -> bool {
    sink.location.file.path == finding.splice.file.path
        && sink.library.is_some()
        && (finding.context.is_value() || !finding.other_values.is_empty())
        && !finding.is_escaped
        && finding.statement.len().max(sink.location.range.len()) <= MAX_STATEMENT
}

fn is_in(location: &Location, range: &Range<usize>) -> bool {
    range.start <= location.range.start && location.range.end <= range.end
}

impl Request<'_> {
    /// The root of the whole file, of which only the call's function is parsed at first.
    fn file_root(&self) -> Option<tree_sitter::Node<'_>> {
        let parse = || syntax::parse(self.language, self.code);
        Some(self.whole_tree.get_or_init(parse).as_ref()?.root_node())
    }

    /// The library of the call, in lower case.
    fn library(&self) -> String {
        self.sink
            .library
            .as_deref()
            .unwrap_or_default()
            .to_lowercase()
    }
}
