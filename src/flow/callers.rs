//! Finds the places that call a function or make an object, parsing as few as it can.

use std::sync::Arc;

use super::evaluator::{Evaluator, FrameId, Mode};
use super::narrow::is_same_place;
use super::sources::Registrar;
use super::targets::Target;
use super::value::Shape;
use crate::graph::{Node, NodeId};
use crate::project::{FileId, ItemId, Member, Symbol, line_before, occurrences};
use crate::sieve::Use;
use crate::syntax::form::{INHERITED, Name, Path};
use crate::syntax::outline::{ItemKind, is_word_byte, word_at};

/// How many items are parsed to find the callers of one function.
const MAX_CANDIDATES: usize = 1200;

#[derive(Default)]
pub struct Callers {
    pub sites: Vec<CallSite>,
    /// The frameworks that the function is handed to.
    pub registrars: Vec<Registrar>,
    /// Whether it may be called in a way that cannot be followed.
    pub is_doubtful: bool,
    pub cut_short: bool,
}

pub struct CallSite {
    pub item: ItemId,
    pub node: NodeId,
    pub style: Style,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Direct,
    /// By the constructor of a subclass.
    Inherited,
    /// As the argument at this position.
    Passed(u32),
}

impl<'p> Evaluator<'p> {
    pub fn callers(&self, function: ItemId) -> Arc<Callers> {
        self.shared.callers.get(function, || {
            let project = self.project;
            let name = &project.item(function).name;
            let owner = project.owner(function);
            let Some(class) = owner.filter(|_| project.conventions.constructor == Some(name))
            else {
                let mut search = Search::new(self, function, Vec::new());
                // The language itself calls special methods.
                if !(name.starts_with("__") && name.ends_with("__")) {
                    search.by_name(name, owner);
                }
                return search.run();
            };
            let heirs = project.descendants(class);
            let inherits =
                |&heir: &ItemId| project.member(heir, name) == Some(Member::Item(function));
            let (classes, overriding): (Vec<_>, Vec<_>) = heirs
                .iter()
                .flat_map(|heirs| heirs.iter().copied())
                .chain([class])
                .partition(inherits);
            let mut search = Search::new(self, function, classes);
            search.callers.cut_short = heirs.is_none();
            let constructors = overriding
                .into_iter()
                .filter_map(|heir| project.own_member(heir, name)?.item());
            search
                .candidates
                .extend(constructors.map(|item| (item, name.clone())));
            search.by_class();
            search.run()
        })
    }

    /// The expressions that make objects of a class that has no constructor.
    pub fn constructions(&self, class: ItemId) -> Arc<Callers> {
        self.shared.callers.get(class, || {
            let heirs = self.project.descendants(class);
            let classes = heirs
                .iter()
                .flat_map(|heirs| heirs.iter().copied())
                .chain([class])
                .filter(|&class| self.is_plain_record(class));
            let mut search = Search::new(self, class, classes.collect());
            search.by_class();
            search.run()
        })
    }
}

struct Search<'e, 'p> {
    evaluator: &'e Evaluator<'p>,
    /// The function or class that is looked for.
    wanted: ItemId,
    /// The classes whose construction counts.
    classes: Vec<ItemId>,
    /// Tests call everything, so they count only for what is itself a test.
    in_tests: bool,
    /// Items that may hold a call, each with the name that it would use, if known.
    candidates: Vec<(ItemId, Name)>,
    callers: Callers,
}

impl<'e, 'p> Search<'e, 'p> {
    fn new(evaluator: &'e Evaluator<'p>, wanted: ItemId, classes: Vec<ItemId>) -> Self {
        Self {
            evaluator,
            wanted,
            classes,
            in_tests: evaluator.project.is_test(wanted),
            candidates: Vec::new(),
            callers: Callers::default(),
        }
    }

    fn files(&self, words: &[(&str, Use)]) -> Vec<FileId> {
        let project = self.evaluator.project;
        let mut files = project.files_using(words);
        files.retain(|&file| self.in_tests || !project.is_test_file(file));
        files
    }

    fn by_class(&mut self) {
        let project = self.evaluator.project;
        for class in self.classes.clone() {
            let name = &project.item(class).name;
            for file in self
                .files(&[(name, Use::Any)])
                .into_iter()
                .filter(|&file| project.mentions(file, name))
            {
                self.by_path(file, name, class);
                let text = project.text(file);
                let own = if project.conventions.has_crates {
                    "Self"
                } else {
                    "cls"
                };
                let uses = occurrences(text, own)
                    .filter(|&at| {
                        makes_object(&text[at + own.len()..]) && !text[..at].ends_with("-> ")
                    })
                    .filter_map(|at| project.item_at(file, at));
                let inside = uses.filter(|&item| {
                    project
                        .parent(item)
                        .is_some_and(|parent| project.item(parent).name == *name)
                });
                self.candidates
                    .extend(inside.map(|item| (item, Name::default())));
            }
        }
    }

    fn by_name(&mut self, name: &Name, owner: Option<ItemId>) {
        let project = self.evaluator.project;
        let Some(class) = owner else {
            let mut aliases = Vec::new();
            for file in self.files(&[(name, Use::Any)]) {
                self.by_path(file, name, self.wanted);
                // A package can offer a function under another name.
                if project
                    .path(file)
                    .file_stem()
                    .is_some_and(|stem| ["__init__", "lib", "mod"].iter().any(|root| stem == *root))
                {
                    aliases.extend(spellings(project.text(file), name));
                }
            }
            for alias in aliases.iter().filter(|&alias| alias != name) {
                for file in self.files(&[(alias, Use::Any)]) {
                    self.by_path(file, alias, self.wanted);
                }
            }
            return;
        };
        // With a common name, a call can be told for ours only where the class is named too.
        let is_distinct = !self.evaluator.methods_named(name).is_empty();
        let mut family = project.ancestors(class);
        family.extend(
            project
                .parent(self.wanted)
                .into_iter()
                .flat_map(|container| project.ancestors(container)),
        );
        family.extend(
            project
                .descendants(class)
                .iter()
                .flat_map(|heirs| heirs.iter()),
        );
        let mut files = if is_distinct {
            self.files(&[(name, Use::Any)])
        } else {
            Vec::new()
        };
        for class_name in family
            .iter()
            .map(|&class| &project.item(class).name)
            .filter(|_| !is_distinct)
        {
            files.extend(
                self.files(&[(name, Use::Any), (class_name, Use::Any)])
                    .into_iter()
                    .filter(|&file| project.mentions(file, class_name)),
            );
        }
        files.sort_unstable();
        files.dedup();
        if !is_distinct {
            let calls = |&file: &FileId| {
                let text = project.text(file);
                occurrences(text, name).any(|at| {
                    text[..at].ends_with('.')
                        && !text[..at].ends_with("self.")
                        && text[at + name.len()..].starts_with('(')
                })
            };
            self.callers.is_doubtful = self
                .files(&[(name, Use::Called)])
                .iter()
                .filter(|file| files.binary_search(file).is_err())
                .any(calls);
        }
        for file in files {
            let text = project.text(file);
            for at in occurrences(text, name).filter(|&at| {
                is_use(text, at, name.len()) && text[..at].trim_end().ends_with(['.', ':'])
            }) {
                let Some(item) = project.item_at(file, at) else {
                    continue;
                };
                let on_self = ["self.", "cls.", "Self::"]
                    .iter()
                    .any(|own| text[..at].ends_with(own));
                let is_related = || {
                    project.owner(item).is_none_or(|own| {
                        family.contains(&own)
                            || (is_distinct
                                && project
                                    .member(own, name)
                                    .is_none_or(|member| member.item() == Some(self.wanted)))
                    })
                };
                if !on_self || is_related() {
                    self.candidates.push((item, name.clone()));
                }
            }
        }
    }

    /// Adds the items of a file in which a name, or an alias of it, resolves to `target`.
    fn by_path(&mut self, file: FileId, name: &Name, target: ItemId) {
        let project = self.evaluator.project;
        let text = project.text(file);
        let is_class = project.item(target).kind == ItemKind::Class;
        for spelled in spellings(text, name) {
            for at in occurrences(text, &spelled) {
                let after = &text[at + spelled.len()..];
                let used = if is_class {
                    makes_object(after) || text[..at].ends_with("partial(")
                } else {
                    is_use(text, at, spelled.len())
                };
                let Some(item) = used.then(|| project.item_at(file, at)).flatten() else {
                    continue;
                };
                if self
                    .candidates
                    .last()
                    .is_some_and(|(last, last_name)| *last == item && *last_name == spelled)
                    || project.item(item).body_start.is_some()
                    || project.is_import(item)
                {
                    continue;
                }
                let path = written_path(text, at, spelled.len());
                if project.resolve_type(item, &path) == Symbol::Item(target) {
                    self.candidates.push((item, spelled.clone()));
                } else if project
                    .imports_locally(item, path.segments.first().map_or("", Name::as_str))
                {
                    self.candidates
                        .extend([(item, spelled.clone()), (item, name.clone())]);
                }
            }
        }
    }

    fn run(mut self) -> Arc<Callers> {
        let project = self.evaluator.project;
        let mut candidates = std::mem::take(&mut self.candidates);
        candidates.retain(|&(item, _)| {
            project.item(item).body_start.is_none() && (self.in_tests || !project.is_test(item))
        });
        candidates.sort_unstable();
        candidates.dedup();
        self.callers.cut_short |= candidates.len() > MAX_CANDIDATES;
        candidates.truncate(MAX_CANDIDATES);
        for group in candidates.chunk_by(|left, right| left.0 == right.0) {
            let mut shapes = Evaluator::new(self.evaluator.shared, Mode::Shape);
            let frame = shapes.open(group[0].0, None, 0);
            let graph = shapes.graph(frame);
            let is_named = |node| {
                group
                    .iter()
                    .any(|(_, wanted)| wanted == graph.callee_name(node).trim_end_matches('!'))
            };
            self.in_item(&mut shapes, frame, is_named);
        }
        Arc::new(self.callers)
    }

    fn in_item(
        &mut self,
        shapes: &mut Evaluator<'p>,
        frame: FrameId,
        is_named: impl Fn(NodeId) -> bool,
    ) {
        let (graph, item) = (shapes.graph(frame), shapes.item(frame));
        let is_variant = |node| {
            !self.classes.is_empty()
                && matches!(graph.node(graph.object(node)), Node::Path(path) if path.names_variant() && path.name().starts_with(char::is_uppercase))
        };
        let mut followed = Vec::new();
        for &node in &graph.calls {
            let Some(call) = graph.call(node) else {
                continue;
            };
            // A class that is handed to a call is mostly only tested for.
            let may_be_passed =
                self.classes.is_empty() || graph.callee_name(call.callee) == "partial";
            let passed = (0..)
                .zip(&call.arguments)
                .filter(|_| may_be_passed)
                .map(|(position, argument)| (argument.value.node, Style::Passed(position)));
            for (callee, mut style) in [(call.callee, Style::Direct)]
                .into_iter()
                .chain(passed)
                .filter(|&(callee, _)| is_named(callee) || is_variant(callee))
            {
                followed.push(graph.object(callee));
                match self.means_it(shapes, frame, callee) {
                    Some(true) => {
                        if !self.classes.is_empty() && graph.callee_name(callee).starts_with("__") {
                            style = Style::Inherited;
                        }
                        self.callers.registrars.extend(
                            shapes
                                .registrar_at(frame, node)
                                .filter(|_| style != Style::Direct),
                        );
                        self.callers.sites.push(CallSite { item, node, style });
                    }
                    Some(false) => {}
                    None => self.callers.is_doubtful |= style == Style::Direct,
                }
            }
        }
        for (node, kind) in graph.nodes() {
            match kind {
                Node::Record(path, _) if matches!(shapes.project.resolve_type(item, path), Symbol::Item(class) if self.classes.contains(&class)) =>
                {
                    self.callers.sites.push(CallSite {
                        item,
                        node,
                        style: Style::Direct,
                    });
                }
                // A function that is kept in a table or a variable is called from who knows where.
                Node::Path(_) | Node::Member(..)
                    if self.classes.is_empty()
                        && is_named(node)
                        && !followed
                            .iter()
                            .any(|&other| is_same_place(graph, node, other)) =>
                {
                    self.callers.is_doubtful |= self.means_it(shapes, frame, node) == Some(true);
                }
                _ => {}
            }
        }
    }

    /// Whether a callee is what is wanted, unless that cannot be told.
    fn means_it(&self, shapes: &mut Evaluator<'p>, frame: FrameId, callee: NodeId) -> Option<bool> {
        let (project, wanted) = (shapes.project, self.wanted);
        let mut verdict = Some(false);
        for target in shapes.targets(frame, callee) {
            let is_it = match target {
                Target::Construct(class) | Target::Variant(class, _) => {
                    self.classes.contains(&class)
                }
                Target::Project(callable) => {
                    let overridden = project
                        .owner(callable.item)
                        .zip(project.parent(wanted))
                        .filter(|_| project.item(callable.item).name == project.item(wanted).name);
                    let is_virtual = self.classes.is_empty()
                        && !matches!(shapes.graph(frame).node(callee), Node::Member(_, name) if name.starts_with(INHERITED));
                    callable.item == wanted
                        || (is_virtual
                            && overridden.is_some_and(|(base, container)| {
                                container != base && project.derives_from(container, base)
                            }))
                }
                Target::Method { shape, .. } if self.classes.is_empty() => {
                    if shape
                        .opaques()
                        .any(|opaque| matches!(opaque.shape, Shape::Unknown))
                    {
                        verdict = None;
                    }
                    // A base calls what only its subclasses define.
                    project
                        .owner(wanted)
                        .zip(shapes.class_of(&shape))
                        .is_some_and(|(owner, class)| project.derives_from(owner, class))
                }
                _ => false,
            };
            if is_it {
                return Some(true);
            }
        }
        verdict
    }
}

/// A name, and the aliases that a file imports it under.
pub fn spellings(text: &str, name: &str) -> Vec<Name> {
    let aliases = occurrences(text, name)
        .filter_map(|at| text[at + name.len()..].strip_prefix(" as "))
        .map(|rest| word_at(rest, 0));
    let mut all: Vec<Name> = [name]
        .into_iter()
        .chain(aliases)
        .filter(|alias| !alias.is_empty())
        .map(Name::from)
        .collect();
    all.sort_unstable();
    all.dedup();
    all
}

/// The dotted name that ends with the word at `at`.
pub fn written_path(text: &str, at: usize, length: usize) -> Path {
    let start = at
        - text[..at]
            .bytes()
            .rev()
            .take(256)
            .take_while(|&byte| {
                (byte.is_ascii() && is_word_byte(byte)) || byte == b'.' || byte == b':'
            })
            .count();
    // In `name:value`, the colon joins nothing.
    let written = text[start..at + length].replace("::", ".");
    Path::written(
        written
            .rsplit(':')
            .next()
            .unwrap_or_default()
            .split('.')
            .map(Name::from)
            .collect(),
    )
}

/// Whether the word at `at` may be called or passed on there, and is not defined or in a comment.
pub fn is_use(text: &str, at: usize, length: usize) -> bool {
    let line = line_before(text, at).trim();
    let is_defined = ["def", "fn", "macro_rules!"].iter().any(|word| {
        line.strip_suffix(word)
            .is_some_and(|rest| !rest.bytes().next_back().is_some_and(is_word_byte))
    });
    let is_comment = line.starts_with("//") || line.starts_with("# ");
    !is_defined
        && !is_comment
        && text[at + length..]
            .trim_start_matches(' ')
            .starts_with(['(', ',', ')', ':', '!', ';', ']', '}', '\n'])
}

fn makes_object(after: &str) -> bool {
    let after = match after.strip_prefix("::") {
        Some(rest) if rest.starts_with(char::is_uppercase) => &rest[word_at(rest, 0).len()..],
        _ => after,
    };
    after.trim_start_matches(' ').starts_with(['(', '{'])
}
