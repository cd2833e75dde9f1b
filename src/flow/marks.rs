//! Finds, from their text alone, the items that may hold a root. Only these are parsed unasked.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::callers::{is_use, spellings, written_path};
use super::sinks::is_sought_in;
use crate::library::{self, Library, Sink, last_name};
use crate::project::{FileId, ItemId, Project, Symbol, line_before, occurrences};
use crate::sieve::{Use, shape};
use crate::syntax::form::Span;
use crate::syntax::outline::ItemKind;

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

pub fn marked(project: &Project<'_>) -> Vec<Marked> {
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
        .flat_map_iter(|(file, sought)| in_file(project, file, &sought))
        .collect()
}

fn in_file(project: &Project<'_>, file: FileId, sought: &[Sought<'_>]) -> Vec<Marked> {
    let text = project.text(file);
    let mut marks: BTreeMap<ItemId, Marked> = BTreeMap::new();
    let mut mark = |item: ItemId, sink: Option<Span>, shape: Option<u32>| {
        let marked = marks.entry(item).or_insert(Marked {
            item,
            sinks: Vec::new(),
            shapes: Vec::new(),
        });
        marked.sinks.extend(sink);
        marked.shapes.extend(shape);
    };
    let code_at = |at: usize| {
        project.require_readable(file, at);
        project
            .item_at(file, at)
            .filter(|&item| project.item(item).body_start.is_none())
    };
    if project.is_exhaustive() {
        (0..)
            .zip(project.items(file))
            .for_each(|(index, _)| mark(ItemId { file, index }, None, None));
    }
    for &sought in sought {
        match sought {
            Sought::Shape => {
                for at in shape::find(text)
                    .into_iter()
                    .filter(|&at| !is_prose(text, at))
                {
                    let is_table = |&item: &ItemId| {
                        project.item(item).kind == ItemKind::Statement
                            && project.item_text(item).len() > MAX_SHAPED_STATEMENT
                    };
                    code_at(at)
                        .filter(|item| !is_table(item))
                        .into_iter()
                        .for_each(|item| mark(item, None, Some(at as u32)));
                }
            }
            Sought::Method(library, sink, name) if is_sought_in(project, file, library, sink) => {
                let is_call = |&at: &usize| {
                    is_use(text, at, name.len())
                        && !takes_plain_text(sink, &text[at + name.len()..])
                };
                for at in occurrences(text, name)
                    .filter(|&at| text[..at].trim_end().ends_with(['.', ':']) || !sink.anywhere)
                    .filter(is_call)
                {
                    code_at(at)
                        .into_iter()
                        .for_each(|item| mark(item, Some(Span::new(at, at + name.len())), None));
                }
            }
            Sought::Method(..) => {}
            Sought::Function(library, sink, name) => {
                for spelled in spellings(text, name) {
                    let is_call = |&at: &usize| {
                        is_use(text, at, spelled.len())
                            && text[at + spelled.len()..]
                                .trim_start()
                                .starts_with(['(', ':', '!'])
                            && !takes_plain_text(sink, &text[at + spelled.len()..])
                    };
                    for (at, item) in occurrences(text, &spelled)
                        .filter(is_call)
                        .filter_map(|at| Some((at, code_at(at)?)))
                    {
                        let macro_mark = usize::from(text[at + spelled.len()..].starts_with('!'));
                        let path = written_path(text, at, spelled.len() + macro_mark);
                        let head = path.segments.first().map_or("", |head| head.as_str());
                        let is_its = matches!(project.resolve_type(item, &path), Symbol::External(path) if library.owns(&path) || (library.packages.is_empty() && path.ends_with(name)));
                        // `db.text`, where `db` is an object of the library.
                        let is_attribute = || {
                            path.segments.len() > 1
                                && matches!(project.resolve(item, &path), (Symbol::Variable(..), _))
                        };
                        if is_its || is_attribute() || project.imports_locally(item, head) {
                            mark(item, Some(Span::new(at, at + spelled.len())), None);
                        }
                    }
                }
            }
            Sought::Definition(name) => occurrences(text, name)
                .filter_map(code_at)
                .filter(|&item| project.item(item).name == name)
                .for_each(|item| mark(item, None, None)),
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
                        .for_each(|item| mark(item, None, None));
                }
            }
        }
    }
    marks.into_values().collect()
}

/// Whether a position is in a comment or a docstring, or is the name of something.
fn is_prose(text: &str, at: usize) -> bool {
    let line = line_before(text, at).trim_start();
    let window = &text[text.floor_char_boundary(at.saturating_sub(8192))..at];
    let before_quotes = window
        .rfind("\"\"\"")
        .map(|quotes| window[..quotes].trim_end_matches('r'));
    let in_docstring = before_quotes.is_some_and(|before| {
        before.ends_with([' ', '\t']) && before.trim_end_matches([' ', '\t']).ends_with(":\n")
    });
    line.starts_with("# ")
        || line.starts_with("//")
        || in_docstring
        || text[..at].ends_with('.')
        || text[at..]
            .split_once(' ')
            .is_some_and(|(_, rest)| rest.starts_with("= ") && !text[at..].starts_with('='))
}

/// Whether the code after a sink's name plainly hands it one literal, or nothing.
fn takes_plain_text(sink: &Sink, after: &str) -> bool {
    let Some(arguments) = after
        .strip_prefix('(')
        .map(str::trim_start)
        .filter(|_| sink.argument == library::Argument::Position(0))
    else {
        return false;
    };
    let Some(quote) = ["\"\"\"", "'''", "\"", "'"]
        .into_iter()
        .find(|quote| arguments.starts_with(quote))
    else {
        return arguments.starts_with(')');
    };
    let Some((literal, rest)) = arguments[quote.len()..].split_once(quote) else {
        return false;
    };
    // Other keywords may hold text too.
    let closers: &[char] =
        if sink.extent == crate::template::Extent::Fragment && sink.keywords.len() > 2 {
            &[')']
        } else {
            &[',', ')']
        };
    !literal.ends_with('\\')
        && rest.trim_start().starts_with(closers)
        && sink
            .keywords
            .iter()
            .all(|keyword| !keyword.starts_with("reverse"))
}
