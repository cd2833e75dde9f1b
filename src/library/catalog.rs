//! The libraries of one language, indexed by the last name of each entry.

use std::sync::OnceLock;

use include_dir::{Dir, include_dir};
use rustc_hash::FxHashMap;

use super::{Escaper, Library, Operation, Sink, Source};
use crate::language::Language;

static GRAMMARS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/grammars");

/// The built-in data of a language: its standard library first, then the others by file name.
pub fn built_in(language: Language) -> &'static [Library] {
    static PARSED: [OnceLock<Vec<Library>>; Language::ALL.len()] =
        [const { OnceLock::new() }; Language::ALL.len()];
    PARSED[language as usize].get_or_init(|| parse(language))
}

fn parse(language: Language) -> Vec<Library> {
    let folder = match language {
        Language::Python => "python",
        Language::Rust => "rust",
    };
    let standard = GRAMMARS.get_file(format!("{folder}/builtins.toml"));
    let others = GRAMMARS
        .get_dir(format!("{folder}/libraries"))
        .into_iter()
        .flat_map(Dir::files);
    let parse = |file: &include_dir::File<'_>| {
        toml::from_slice(file.contents())
            .unwrap_or_else(|error| panic!("{} is not valid: {error}", file.path().display()))
    };
    standard.into_iter().chain(others).map(parse).collect()
}

/// What a call means, apart from whether it runs SQL.
#[derive(Clone, Copy, Debug)]
pub enum Meaning<'l> {
    Does(&'l Operation),
    Escapes(&'l Escaper),
}

pub struct Catalog<'l> {
    pub libraries: Vec<&'l Library>,
    functions: Table<'l, Meaning<'l>>,
    methods: Table<'l, Meaning<'l>>,
    sink_functions: Table<'l, &'l Sink>,
    sink_methods: Table<'l, &'l Sink>,
    namespaces: Vec<&'l str>,
    attribute_sources: Vec<&'l Source>,
    builders: Vec<(&'l Library, &'l Sink)>,
    source_values: Table<'l, &'l Source>,
    source_types: Table<'l, &'l Source>,
}

type Table<'l, T> = FxHashMap<&'l str, Vec<(&'l Library, &'l str, T)>>;

impl<'l> Catalog<'l> {
    pub fn new(libraries: Vec<&'l Library>) -> Self {
        fn add<'l, T: Copy>(
            table: &mut Table<'l, T>,
            library: &'l Library,
            paths: &'l [String],
            entry: T,
        ) {
            for path in paths {
                table
                    .entry(last_name(path))
                    .or_default()
                    .push((library, path, entry));
            }
        }
        let (mut functions, mut methods) = (Table::default(), Table::default());
        let (mut sink_functions, mut sink_methods) = (Table::default(), Table::default());
        let (mut source_values, mut source_types) = (Table::default(), Table::default());
        let mut builders = Vec::new();
        for &library in &libraries {
            for source in &library.sources {
                add(&mut source_values, library, &source.values, source);
                add(&mut source_types, library, &source.types, source);
            }
            add(
                &mut functions,
                library,
                &library.scalars,
                Meaning::Does(&Operation::Scalar),
            );
            for behaviour in &library.operations {
                add(
                    &mut functions,
                    library,
                    &behaviour.functions,
                    Meaning::Does(&behaviour.does),
                );
                add(
                    &mut methods,
                    library,
                    &behaviour.methods,
                    Meaning::Does(&behaviour.does),
                );
            }
            for escaper in &library.escapers {
                add(
                    &mut functions,
                    library,
                    &escaper.functions,
                    Meaning::Escapes(escaper),
                );
                add(
                    &mut methods,
                    library,
                    &escaper.methods,
                    Meaning::Escapes(escaper),
                );
            }
            for sink in &library.sinks {
                add(&mut sink_functions, library, &sink.functions, sink);
                add(&mut sink_methods, library, &sink.methods, sink);
                builders.extend(sink.appends.then_some((library, sink)));
            }
        }
        Self {
            attribute_sources: libraries
                .iter()
                .flat_map(|library| &library.sources)
                .filter(|source| !source.any_attributes.is_empty())
                .collect(),
            namespaces: libraries
                .iter()
                .flat_map(|library| &library.namespaces)
                .map(String::as_str)
                .collect(),
            libraries,
            functions,
            methods,
            sink_functions,
            sink_methods,
            builders,
            source_values,
            source_types,
        }
    }

    /// The libraries that a dotted path can belong to.
    pub fn owners(&self, path: &str) -> impl Iterator<Item = &'l Library> {
        self.libraries
            .iter()
            .copied()
            .filter(move |library| library.owns(path))
    }

    pub fn function(&self, path: &str) -> Option<Meaning<'l>> {
        matching(&self.functions, path)
            .next()
            .map(|(_, meaning)| meaning)
    }

    pub fn is_scalar(&self, path: &str) -> bool {
        matching(&self.functions, path)
            .any(|(_, meaning)| matches!(meaning, Meaning::Does(Operation::Scalar)))
    }

    /// What a method does. `receiver` is the path that its receiver comes from, if any.
    pub fn method(&self, name: &str, receiver: Option<&str>) -> Option<Meaning<'l>> {
        let entries = self.methods.get(name)?;
        let own = entries
            .iter()
            .find(|(library, ..)| receiver.is_some_and(|path| library.owns(path)));
        // Another package's `quote` or `escape` is not a driver's.
        let is_foreign = receiver
            .is_some_and(|path| !self.owners(path).any(|library| !library.sinks.is_empty()));
        let other = || {
            entries.iter().find(|(library, _, meaning)| {
                !is_foreign || library.packages.is_empty() || matches!(meaning, Meaning::Does(_))
            })
        };
        own.or_else(other).map(|&(.., meaning)| meaning)
    }

    /// Whether a function with this last name may make a buffer.
    pub fn makes_buffer(&self, name: &str) -> bool {
        let mut entries = self.functions.get(name).into_iter().flatten();
        entries.any(|(.., meaning)| matches!(meaning, Meaning::Does(Operation::Buffer)))
    }

    /// Whether a method of this name calls its receiver, as a task's `delay` does.
    pub fn invokes(&self, name: &str) -> bool {
        matches!(
            self.method(name, None),
            Some(Meaning::Does(Operation::Invoke))
        )
    }

    pub fn sink_functions(&self, path: &str) -> impl Iterator<Item = (&'l Library, &'l Sink)> {
        matching(&self.sink_functions, path)
    }

    pub fn sink_methods(&self, name: &str) -> impl Iterator<Item = (&'l Library, &'l Sink)> {
        self.sink_methods
            .get(name)
            .into_iter()
            .flatten()
            .map(|&(library, _, sink)| (library, sink))
    }

    /// The source that an attribute of this name is, on any object.
    pub fn source_attribute(&self, name: &str) -> Option<&'l Source> {
        let mut sources = self.attribute_sources.iter().copied();
        sources.find(|source| source.any_attributes.iter().any(|own| own == name))
    }

    pub fn is_namespace(&self, name: &str) -> bool {
        self.namespaces.contains(&name)
    }

    pub fn is_sink_name(&self, name: &str) -> bool {
        self.sink_methods.contains_key(name) || self.sink_functions.contains_key(name)
    }

    /// Whether any function or method of this name is an operation or an escaper.
    pub fn may_have_meaning(&self, name: &str) -> bool {
        self.functions.contains_key(name) || self.methods.contains_key(name)
    }

    pub fn is_sink_function_name(&self, name: &str) -> bool {
        self.sink_functions.contains_key(name)
    }

    pub fn sinks(&self) -> impl Iterator<Item = (&'l Library, &'l Sink)> {
        self.libraries
            .iter()
            .flat_map(|&library| library.sinks.iter().map(move |sink| (library, sink)))
    }

    /// The sinks that add to a query builder's text.
    pub fn builders(&self) -> impl Iterator<Item = (&'l Library, &'l Sink)> {
        self.builders.iter().copied()
    }

    pub fn sources(&self) -> impl Iterator<Item = (&'l Library, &'l Source)> {
        self.libraries
            .iter()
            .flat_map(|&library| library.sources.iter().map(move |source| (library, source)))
    }

    /// The sources that a path is, when it is read or called.
    pub fn source_values(&self, path: &str) -> impl Iterator<Item = &'l Source> {
        matching(&self.source_values, path).map(|(_, source)| source)
    }

    /// The sources that a parameter of this type is.
    pub fn source_types(&self, path: &str) -> impl Iterator<Item = &'l Source> {
        matching(&self.source_types, path).map(|(_, source)| source)
    }

    /// Whether any entry names this path, or a sink that hangs from it.
    pub fn knows(&self, path: &str) -> bool {
        let is_type = |(library, entry, _): &(&Library, &str, _)| {
            entry
                .rsplit_once('.')
                .is_some_and(|(owner, _)| library.names(owner, path))
        };
        self.sink_functions.values().flatten().any(is_type)
            || self.function(path).is_some()
            || self.sink_functions(path).next().is_some()
            || self
                .source_values(path)
                .chain(self.source_types(path))
                .next()
                .is_some()
    }
}

fn matching<'l, T: Copy>(
    table: &Table<'l, T>,
    path: &str,
) -> impl Iterator<Item = (&'l Library, T)> {
    let entries = table.get(last_name(path)).into_iter().flatten();
    entries
        .filter(move |(library, entry, _)| library.names(entry, path))
        .map(|&(library, _, value)| (library, value))
}

pub fn last_name(path: &str) -> &str {
    path.rsplit_once('.').map_or(path, |(_, name)| name)
}

impl Library {
    pub(crate) fn owns(&self, path: &str) -> bool {
        self.packages.iter().any(|package| {
            path.strip_prefix(package.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        })
    }

    /// Whether one of this library's entries names the dotted path.
    pub(crate) fn names(&self, entry: &str, path: &str) -> bool {
        let Some(before) = path
            .strip_suffix(entry)
            .filter(|before| before.is_empty() || before.ends_with('.'))
        else {
            return false;
        };
        if self.packages.is_empty() {
            // The built-in `format` is not every library's `format`.
            !self.standard || before.is_empty() || entry.contains('.')
        } else {
            self.owns(path)
        }
    }
}
