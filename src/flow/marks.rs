//! Finds, from their text alone, the items that may hold a root. Only these are parsed unasked.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::literals::Code;
use super::sinks::is_sought_in;
use super::spelling::{is_use, spellings, written_path};
use crate::library::{self, Library, Sink, last_name};
use crate::panics;
use crate::project::{FileId, ItemId, Project, Symbol, line_before, occurrences};
use crate::sieve::{Use, shape};
use crate::syntax;
use crate::syntax::form::Span;
use crate::syntax::outline::{ItemKind, word_at};
use crate::template::Extent;

/// A longer statement outside any function is generated or a table, and is not read for its shape.
const MAX_SHAPED_STATEMENT: usize = 32 << 10;

/// An item to look at, and why.
pub struct Marked {
    pub item: ItemId,
    /// Where it names a sink.
    pub sinks: Vec<Span>,
    /// Where it has text in the shape of SQL.
    pub shapes: Vec<u32>,
}

#[derive(Clone, Copy)]
enum Sought<'p> {
    Function(&'p Library, &'p Sink, &'p str),
    Method(&'p Library, &'p Sink, &'p str),
    /// A method whose result is SQL.
    Definition(&'p str),
    /// A class with this attribute.
    Template(&'p str),
    Shape,
}

pub fn marked(project: &Project<'_>, with_notes: bool) -> Vec<Marked> {
    let mut files: BTreeMap<FileId, Vec<Sought<'_>>> = BTreeMap::new();
    let mut add = |found: Vec<FileId>, sought| {
        found
            .into_iter()
            .for_each(|file| files.entry(file).or_default().push(sought))
    };
    add(project.shaped_files(), Sought::Shape);
    for (library, sink) in project.catalog.sinks().filter(|_| !project.is_exhaustive()) {
        for name in sink
            .functions
            .iter()
            .map(|path| last_name(path).trim_end_matches('!'))
        {
            let sought = Sought::Function(library, sink, name);
            if let Some(switch) = sink
                .switch
                .as_ref()
                .filter(|switch| switch.position.is_none())
            {
                add(
                    project.files_using(&[(name, Use::Any), (&switch.keyword, Use::Any)]),
                    sought,
                );
                continue;
            }
            add(project.files_using(&[(name, Use::Called)]), sought);
            // It may be called under another name.
            for package in &library.packages {
                add(
                    project.files_using(&[(name, Use::Any), (last_name(package), Use::Any)]),
                    sought,
                );
            }
        }
        let gates: Vec<_> = if sink.mentions.is_empty() {
            library
                .packages
                .iter()
                .map(|package| last_name(package))
                .collect()
        } else {
            sink.mentions.iter().map(String::as_str).collect()
        };
        for name in &sink.methods {
            if sink.anywhere {
                add(
                    project.files_using(&[(
                        name,
                        if library.packages.is_empty() {
                            Use::Any
                        } else {
                            Use::Called
                        },
                    )]),
                    Sought::Method(library, sink, name),
                );
            }
            for gate in gates.iter().filter(|_| !sink.anywhere) {
                add(
                    project.files_using(&[(name, Use::Called), (gate, Use::Any)]),
                    Sought::Method(library, sink, name),
                );
            }
        }
        for name in &sink.returned_by {
            add(
                project.files_using(&[(name, Use::Defined)]),
                Sought::Definition(name),
            );
        }
        if let Some(attribute) = &sink.class_template {
            add(
                project.files_using(&[(attribute, Use::Any), ("super", Use::Called)]),
                Sought::Template(attribute),
            );
        }
    }
    Vec::from_iter(files)
        .into_par_iter()
        .with_max_len(8)
        .flat_map_iter(|(file, sought)| {
            panics::contained(|| in_file(project, file, &sought, with_notes))
                .map_err(|message| project.report(file, message.to_owned()))
                .unwrap_or_default()
        })
        .collect()
}

fn in_file(
    project: &Project<'_>,
    file: FileId,
    sought: &[Sought<'_>],
    with_notes: bool,
) -> Vec<Marked> {
    let text = project.text(file);
    let mut marks: BTreeMap<ItemId, Marks<'_>> = BTreeMap::new();
    let code_at = |at: usize| {
        project.require_readable(file, at);
        project
            .item_at(file, at)
            .filter(|&item| project.item(item).body_start.is_none())
    };
    if project.is_exhaustive() {
        marks.extend((0..).zip(project.items(file)).map(|(index, _)| {
            (
                ItemId { file, index },
                Marks {
                    is_root: true,
                    ..Marks::default()
                },
            )
        }));
    }
    for &sought in sought {
        match sought {
            Sought::Shape => {
                let is_table = |item: ItemId| {
                    project.item(item).kind == ItemKind::Statement
                        && project.item_text(item).len() > MAX_SHAPED_STATEMENT
                };
                for (at, item) in shape::find(text)
                    .into_iter()
                    .filter(|&at| !is_comment(text, at))
                    .filter_map(|at| Some((at, code_at(at)?)))
                    .filter(|&(_, item)| !is_table(item))
                {
                    marks.entry(item).or_default().shapes.push(at as u32);
                }
            }
            Sought::Method(library, sink, name) if is_sought_in(project, file, library, sink) => {
                let is_call = |&at: &usize| {
                    (text[..at].trim_end().ends_with(['.', ':']) || !sink.anywhere)
                        && is_use(text, at, name.len())
                };
                for (at, item) in occurrences(text, name)
                    .filter(is_call)
                    .filter_map(|at| Some((at, code_at(at)?)))
                {
                    marks
                        .entry(item)
                        .or_default()
                        .sinks
                        .push((Span::new(at, at + name.len()), sink));
                }
            }
            Sought::Method(..) => {}
            Sought::Function(library, sink, name) => {
                for spelled in spellings(text, name) {
                    let is_call = |&at: &usize| {
                        text[at + spelled.len()..]
                            .trim_start()
                            .starts_with(['(', ':', '!'])
                            && is_use(text, at, spelled.len())
                    };
                    for (at, item) in occurrences(text, &spelled)
                        .filter(is_call)
                        .filter_map(|at| Some((at, code_at(at)?)))
                    {
                        let path = written_path(
                            text,
                            at,
                            spelled.len()
                                + usize::from(text[at + spelled.len()..].starts_with('!')),
                        );
                        let head = path.segments.first().map_or("", |head| head.as_str());
                        let is_its = matches!(
                            project.resolve_type(item, &path),
                            Symbol::External(path)
                                if library.owns(&path)
                                    || (library.packages.is_empty() && path.ends_with(name))
                        );
                        // `db.text`, where `db` is an object of the library.
                        let is_attribute = || {
                            path.segments.len() > 1
                                && matches!(project.resolve(item, &path), (Symbol::Variable(..), _))
                        };
                        if is_its || is_attribute() || project.imports_locally(item, head) {
                            marks
                                .entry(item)
                                .or_default()
                                .sinks
                                .push((Span::new(at, at + spelled.len()), sink));
                        }
                    }
                }
            }
            Sought::Definition(name) => occurrences(text, name)
                .filter_map(code_at)
                .filter(|&item| project.item(item).name == name)
                .for_each(|item| marks.entry(item).or_default().is_root = true),
            Sought::Template(attribute) => {
                let assigned = occurrences(text, attribute)
                    .filter(|&at| text[at + attribute.len()..].trim_start().starts_with('='))
                    .filter_map(code_at);
                for class in assigned
                    .filter(|&item| {
                        project.item(item).name == attribute
                            && project.item_text(item).contains("%(")
                    })
                    .filter_map(|item| project.parent(item))
                {
                    project
                        .members(class)
                        .filter(|&member| project.item_text(member).contains("super("))
                        .for_each(|item| marks.entry(item).or_default().is_root = true);
                }
            }
        }
    }
    marks
        .into_iter()
        .filter(|&(item, _)| with_notes || !gives_only_notes(project, item))
        .filter_map(|(item, marks)| confirmed(project, item, marks))
        .collect()
}

#[derive(Default)]
struct Marks<'p> {
    is_root: bool,
    sinks: Vec<(Span, &'p Sink)>,
    shapes: Vec<u32>,
}

/// Drops the marks whose text is plainly harmless, and the item if none is left.
fn confirmed(project: &Project<'_>, item: ItemId, mut marks: Marks<'_>) -> Option<Marked> {
    let (text, start) = (project.item_text(item), project.item(item).span.start);
    let has_marks = !marks.sinks.is_empty() || !marks.shapes.is_empty();
    if let Some(code) = Code::new(syntax::frontend(project.language), text)
        .filter(|_| has_marks && text.len() <= MAX_SHAPED_STATEMENT)
    {
        let builds_query = |at: usize| {
            let length = text[at..]
                .find(|letter: char| {
                    !letter.is_ascii_alphanumeric() && letter != '_' && letter != '.'
                })
                .unwrap_or_default();
            let is_builder = |path: &str| {
                project
                    .catalog
                    .owners(path)
                    .any(|library| library.builds_queries)
                    && project.catalog.function(path).is_none()
                    && project.catalog.source_values(path).next().is_none()
            };
            let is_call = length > 0
                && text[at + length..].starts_with('(')
                && !project.conventions.has_crates;
            is_call
                && matches!(
                    project.resolve_type(item, &written_path(text, at, length)),
                    Symbol::External(path) if is_builder(&path)
                )
                && !text[at..].contains(".compile(")
                && !text.contains(".as_string(")
                && code.is_never_bound(word_at(text, at))
        };
        // Other arguments hold text too in a sink with several kinds of it.
        let takes_one_text = |sink: &Sink| {
            sink.argument == library::Argument::Position(0)
                && !(sink.keywords.len() > 1
                    && (sink.extent == Extent::Fragment || sink.methods.is_empty()))
        };
        // Nothing is joined to a literal that a sink takes whole.
        let runs = |(name, sink): &&(Span, &Sink)| {
            !sink.appends
                && !project
                    .catalog
                    .may_have_meaning(name.text(project.text(item.file)))
        };
        let whole_literals: Vec<_> = marks
            .sinks
            .iter()
            .filter(runs)
            .filter_map(|(name, _)| code.literal_argument((name.end - start) as usize))
            .collect();
        marks.sinks.retain(|(name, sink)| {
            !takes_one_text(sink) || !code.takes_no_hole((name.end - start) as usize, builds_query)
        });
        marks.shapes.retain(|&at| {
            let at = (at - start) as usize;
            code.may_be_built_on(at) && !whole_literals.iter().any(|whole| whole.contains(&at))
        });
    }
    let sinks: Vec<_> = marks.sinks.into_iter().map(|(name, _)| name).collect();
    (marks.is_root || !sinks.is_empty() || !marks.shapes.is_empty()).then_some(Marked {
        item,
        sinks,
        shapes: marks.shapes,
    })
}

fn is_comment(text: &str, at: usize) -> bool {
    let line = line_before(text, at).trim_start();
    line.starts_with("# ") || line.starts_with("//")
}

/// Tests, examples and migrations give more than notes only if remote input reaches them.
fn gives_only_notes(project: &Project<'_>, item: ItemId) -> bool {
    if project.may_take_remote_input() {
        project.is_self_contained(item)
    } else {
        project.is_auxiliary(item)
    }
}
