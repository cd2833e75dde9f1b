//! The files of one language, read, outlined and parsed only as far as the analysis asks.
//!
//! Every answer is a function of the files alone, so it does not matter which thread asks first.

mod cache;
mod classes;
mod libraries;
mod modules;
mod names;
mod resolver;
mod roles;
mod suggestions;
mod twins;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use rayon::prelude::*;

use crate::analysis::{Problem, Request};
use crate::graph::{self, Graph};
use crate::language::Language;
use crate::library::{Catalog, Library};
use crate::panics;
use crate::sieve::{Sieve, Use};
use crate::source::SourceFile;
use crate::syntax::form::{self, Definition, Header, Name, Span};
use crate::syntax::limit::Limit;
use crate::syntax::outline::{Item, is_word_byte};
use crate::syntax::{self, Conventions};

pub use cache::{Cache, Memo};
pub use classes::{Base, Member};
pub use modules::Module;
pub use names::Symbol;

pub type FileId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ItemId {
    pub file: FileId,
    pub index: u32,
}

/// An item, parsed and lowered.
pub struct Unit {
    pub id: ItemId,
    pub header: Header,
    pub graph: Graph,
    pub statements: Vec<Span>,
    pub wildcard_imports: Vec<form::Path>,
    pub errors: Vec<Span>,
    relations: Memo<Box<classes::Relations>>,
}

pub struct Project<'p> {
    pub language: Language,
    pub conventions: &'static Conventions,
    /// The libraries that the project uses.
    pub catalog: Catalog<'p>,
    /// The database drivers that it imports.
    pub drivers: Vec<&'p Library>,
    pub counters: Counters,
    root: &'p Path,
    paths: Vec<&'p PathBuf>,
    /// An exhaustive run has none, and looks at every file for every question.
    sieve: Option<Sieve>,
    files: Vec<File>,
    modules: modules::Modules,
    audiences: twins::Audiences,
    takes_remote_input: Memo<bool>,
    module_members: Cache<(Module, Name), Option<Symbol>>,
    exports: Cache<ItemId, bool>,
    namesakes: classes::Namesakes,
    methods: suggestions::Methods,
    problems: Mutex<BTreeSet<Problem>>,
}

#[derive(Default)]
pub struct Counters {
    pub bytes_sieved: usize,
    pub files_outlined: AtomicUsize,
    pub items_parsed: AtomicUsize,
    pub bytes_parsed: AtomicUsize,
}

#[derive(Default)]
struct File {
    source: OnceLock<Arc<SourceFile>>,
    outline: OnceLock<Box<Outline>>,
    is_test: OnceLock<bool>,
}

struct Outline {
    items: Vec<Item>,
    units: Vec<OnceLock<Box<Unit>>>,
    /// The parts that a syntax error keeps from being read as they were meant.
    garbled: Vec<Span>,
    /// The items that may give each name a value.
    binders: Cache<Name, Arc<[u32]>>,
    definers: Cache<Name, Arc<[u32]>>,
    first_bindings: Cache<(u32, Name), (ItemId, graph::NodeId)>,
    /// What each name means to the functions of each scope.
    meanings: Cache<(Option<u32>, Name, bool), Option<Symbol>>,
    /// The statements that may import all of a module.
    wildcards: OnceLock<Vec<u32>>,
    through_wildcards: Cache<(Option<u32>, Name), Option<Symbol>>,
}

impl<'p> Project<'p> {
    pub fn open(
        language: Language,
        paths: Vec<&'p PathBuf>,
        libraries: impl FnOnce() -> Vec<&'p Library> + Send,
        request: &Request<'p>,
    ) -> Self {
        let conventions = syntax::frontend(language).conventions();
        let root = request.root;
        let ((modules, libraries), sieved) = rayon::join(
            || {
                (
                    modules::Modules::new(root, &paths, conventions),
                    libraries(),
                )
            },
            || {
                (!request.exhaustive)
                    .then(|| Sieve::run(root, &paths, conventions, request.progress))
            },
        );
        let (sieve, problems) = sieved.unzip();
        let mut project = Self {
            language,
            conventions,
            catalog: Catalog::new(Vec::new()),
            drivers: Vec::new(),
            counters: Counters {
                bytes_sieved: sieve.as_ref().map_or(0, |sieve| sieve.bytes),
                ..Counters::default()
            },
            root,
            files: paths.iter().map(|_| File::default()).collect(),
            paths,
            sieve,
            modules,
            audiences: twins::Audiences::default(),
            takes_remote_input: Memo::default(),
            module_members: Cache::default(),
            exports: Cache::default(),
            namesakes: Cache::default(),
            methods: Cache::default(),
            problems: Mutex::new(problems.into_iter().flatten().collect()),
        };
        project.audiences = project.find_audiences();
        project.adopt_libraries(libraries);
        project
    }

    pub fn is_exhaustive(&self) -> bool {
        self.sieve.is_none()
    }

    pub fn all_files(&self) -> Range<FileId> {
        0..self.paths.len() as FileId
    }

    /// The files that may use all these words. The caller checks the text.
    pub fn files_using(&self, words: &[(&str, Use)]) -> Vec<FileId> {
        self.among(words, &[self.all_files()])
    }

    /// Those of them that may also use what `file` defines.
    pub fn files_near(&self, file: FileId, words: &[(&str, Use)]) -> Vec<FileId> {
        self.among(words, &self.audience(file))
    }

    fn among(&self, words: &[(&str, Use)], ranges: &[Range<FileId>]) -> Vec<FileId> {
        let ranges = ranges.iter().cloned();
        match &self.sieve {
            Some(sieve) => ranges.flat_map(|range| sieve.files(words, range)).collect(),
            None => ranges.flatten().collect(),
        }
    }

    pub fn shaped_files(&self) -> Vec<FileId> {
        self.sieve.as_ref().map_or_else(
            || self.all_files().collect(),
            |sieve| sieve.shaped_files().collect(),
        )
    }

    pub fn mentions(&self, file: FileId, word: &str) -> bool {
        match &self.sieve {
            Some(sieve) => sieve.may_use(file, word, Use::Any),
            None => occurrences(self.text(file), word).next().is_some(),
        }
    }

    pub fn path(&self, file: FileId) -> &'p Path {
        self.paths[file as usize]
    }

    pub fn source(&self, file: FileId) -> &Arc<SourceFile> {
        self.files[file as usize].source.get_or_init(|| {
            let source = SourceFile::read(self.root, self.path(file)).unwrap_or_else(|error| {
                self.report(file, error.to_string());
                SourceFile::decode(Path::new(""), b"").expect("an empty file is valid")
            });
            Arc::new(source)
        })
    }

    pub fn text(&self, file: FileId) -> &str {
        &self.source(file).text
    }

    pub fn items(&self, file: FileId) -> &[Item] {
        &self.outline(file).items
    }

    pub fn item(&self, id: ItemId) -> &Item {
        &self.items(id.file)[id.index as usize]
    }

    pub fn item_text(&self, id: ItemId) -> &str {
        self.item(id).span.text(self.text(id.file))
    }

    pub fn parent(&self, id: ItemId) -> Option<ItemId> {
        self.item(id).parent.map(|index| ItemId { index, ..id })
    }

    /// An item and those that enclose it, from the inside out.
    pub fn enclosing(&self, id: ItemId) -> impl Iterator<Item = ItemId> {
        std::iter::successors(Some(id), |&id| self.parent(id))
    }

    pub fn members(&self, container: ItemId) -> impl Iterator<Item = ItemId> {
        let end = self.item(container).span.end;
        let following = (0..)
            .zip(self.items(container.file))
            .skip(container.index as usize + 1);
        let inside = following.take_while(move |(_, item)| item.span.start < end);
        inside
            .filter(move |(_, item)| item.parent == Some(container.index))
            .map(move |(index, _)| ItemId { index, ..container })
    }

    /// The innermost item at a position.
    pub fn item_at(&self, file: FileId, position: usize) -> Option<ItemId> {
        let index = self
            .items(file)
            .partition_point(|item| item.span.start as usize <= position)
            .checked_sub(1)?;
        self.enclosing(ItemId {
            file,
            index: index as u32,
        })
        .find(|&id| position < self.item(id).span.end as usize)
    }

    /// Reports a syntax error that garbles this position, where there may be SQL.
    pub fn require_readable(&self, file: FileId, position: usize) {
        let mut garbled = self.outline(file).garbled.iter();
        if let Some(&span) = garbled.find(|span| span.range().contains(&position)) {
            self.report_at(file, span, "a syntax error hides code that may run SQL");
        }
    }

    pub fn unit(&self, id: ItemId) -> &Unit {
        self.outline(id.file).units[id.index as usize].get_or_init(|| {
            let item = self.item(id);
            self.count_parse(item.body_start.unwrap_or(item.span.end) - item.span.start);
            let definition = syntax::lower_item(self.language, self.text(id.file), item, &|path| {
                self.included(id.file, path)
            });
            self.assemble(id, definition)
        })
    }

    fn outline(&self, file: FileId) -> &Outline {
        self.files[file as usize].outline.get_or_init(|| {
            self.counters.files_outlined.fetch_add(1, Ordering::Relaxed);
            let text = self.text(file);
            let scanned = self
                .sieve
                .as_ref()
                .and_then(|_| syntax::frontend(self.language).scan(text));
            let mut garbled = Vec::new();
            let (items, units) = match scanned {
                Some(items) => items
                    .into_iter()
                    .map(|item| (item, OnceLock::new()))
                    .unzip(),
                None => {
                    self.count_parse(text.len() as u32);
                    let lowered;
                    (lowered, garbled) =
                        syntax::lower_file(self.language, text, &|path| self.included(file, path));
                    let unit = |index, definition| {
                        OnceLock::from(self.assemble(ItemId { file, index }, definition))
                    };
                    (0..)
                        .zip(lowered)
                        .map(|(index, (item, definition))| (item, unit(index, definition)))
                        .unzip()
                }
            };
            Box::new(Outline {
                items,
                units,
                garbled,
                binders: Cache::default(),
                definers: Cache::default(),
                first_bindings: Cache::default(),
                meanings: Cache::default(),
                wildcards: OnceLock::new(),
                through_wildcards: Cache::default(),
            })
        })
    }

    fn count_parse(&self, bytes: u32) {
        self.counters.items_parsed.fetch_add(1, Ordering::Relaxed);
        self.counters
            .bytes_parsed
            .fetch_add(bytes as usize, Ordering::Relaxed);
    }

    fn assemble(&self, id: ItemId, definition: Definition) -> Box<Unit> {
        let Definition {
            header,
            body,
            statements,
            wildcard_imports,
            errors,
            passed,
        } = definition;
        let graph = body
            .map(|body| graph::build(body, self.conventions.shares_objects))
            .unwrap_or_default();
        let abandoned = graph.abandoned_at.map(|span| (Limit::GraphSteps, span));
        if let Some((limit, span)) = passed.or(abandoned) {
            self.report_at(id.file, span, &limit.to_string());
        }
        Box::new(Unit {
            id,
            header,
            graph,
            statements,
            wildcard_imports,
            errors,
            relations: Memo::default(),
        })
    }

    /// A file that the code includes, unless it lies outside the project.
    pub fn included(&self, file: FileId, relative: &str) -> Option<String> {
        SourceFile::read_referenced(self.root, &self.path(file).parent()?.join(relative))
            .ok()
            .map(|source| source.text)
    }

    /// Notes that part of a file was not analysed.
    pub fn report(&self, file: FileId, message: String) {
        let problem = Problem {
            path: self.path(file).to_owned(),
            message,
        };
        self.problems
            .lock()
            .unwrap_or_else(|poisoned| poisoned.into_inner())
            .insert(problem);
    }

    pub fn report_at(&self, file: FileId, span: Span, message: &str) {
        let source = self.source(file);
        self.report(
            file,
            format!(
                "at {}: {message}",
                source.position(source.text.floor_char_boundary(span.start as usize))
            ),
        );
    }

    /// Does some work on an item. If that panics, the item is reported as not analysed.
    pub fn attempt<T>(&self, item: ItemId, work: impl FnOnce() -> T) -> Option<T> {
        panics::contained(work)
            .map_err(|message| self.report_at(item.file, self.item(item).span, message))
            .ok()
    }

    pub fn take_problems(&self) -> BTreeSet<Problem> {
        std::mem::take(
            &mut self
                .problems
                .lock()
                .unwrap_or_else(|poisoned| poisoned.into_inner()),
        )
    }
}

impl Drop for Project<'_> {
    fn drop(&mut self) {
        std::mem::take(&mut self.files)
            .into_par_iter()
            .for_each(drop);
    }
}

/// The positions at which `word` stands as a whole word.
pub fn occurrences<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = usize> + 't {
    let bytes = text.as_bytes();
    let is_letter = move |at: usize| bytes.get(at).is_some_and(|&byte| is_word_byte(byte));
    let found = memchr::memmem::find_iter(if word.is_empty() { &[] } else { bytes }, word);
    found.filter(move |&at| {
        !is_letter(at.wrapping_sub(1)) && !is_letter(at + word.len()) && !word.is_empty()
    })
}

/// The text of a line before a position, or the last of it if the line is very long.
pub fn line_before(text: &str, at: usize) -> &str {
    let window = &text[text.floor_char_boundary(at.saturating_sub(400))..at];
    window.rsplit('\n').next().unwrap_or_default()
}
