//! Finds, from their text alone, the items that may call a function or make an object.

use super::callers::Callers;
use super::evaluator::Evaluator;
use super::literals::Code;
use super::spelling::{is_use, spellings, written_path};
use crate::project::{FileId, ItemId, Member, Project, Symbol, occurrences};
use crate::sieve::Use;
use crate::syntax::form::{Name, Path};
use crate::syntax::outline::{ItemKind, word_at, word_before};
use std::sync::{Arc, OnceLock};

/// How many items are parsed to find the callers of one function.
const MAX_CANDIDATES: usize = 1200;
/// How many files are read to find the receivers that are named for a class.
const MAX_SUGGESTING_FILES: usize = 256;
const MAX_NAMESAKES_IN_FILE: usize = 100;

/// The items that may hold a call, found from their text alone.
pub struct Plan {
    /// The function or class that is looked for.
    pub wanted: ItemId,
    /// The classes whose construction counts.
    pub classes: Vec<ItemId>,
    /// Each with the name that the call would use, if known.
    pub candidates: Vec<(ItemId, Name)>,
    /// How much there is to parse.
    pub bytes: usize,
    pub is_doubtful: bool,
    pub cut_short: bool,
    pub callers: OnceLock<Arc<Callers>>,
}

impl Evaluator<'_> {
    pub fn plan(&self, wanted: ItemId) -> Plan {
        let project = self.project;
        let (name, is_class) = (
            &project.item(wanted).name,
            project.item(wanted).kind == ItemKind::Class,
        );
        let owner = if is_class {
            Some(wanted)
        } else {
            project.owner(wanted)
        };
        let mut search = Search {
            evaluator: self,
            in_tests: project.is_test(wanted),
            plan: Plan {
                wanted,
                classes: Vec::new(),
                candidates: Vec::new(),
                bytes: 0,
                is_doubtful: false,
                cut_short: false,
                callers: OnceLock::new(),
            },
        };
        if let Some(class) =
            owner.filter(|_| is_class || project.conventions.constructor == Some(name))
        {
            let heirs = project.descendants(class);
            let inherits = |&heir: &ItemId| {
                if is_class {
                    self.is_plain_record(heir)
                } else {
                    project.member(heir, name) == Some(Member::Item(wanted))
                }
            };
            let (classes, overriding): (Vec<_>, Vec<_>) = heirs
                .iter()
                .flat_map(|heirs| heirs.iter().copied())
                .chain([class])
                .partition(inherits);
            let constructors = overriding
                .into_iter()
                .filter(|_| !is_class)
                .filter_map(|heir| project.own_member(heir, name)?.item());
            search
                .plan
                .candidates
                .extend(constructors.map(|item| (item, name.clone())));
            (search.plan.classes, search.plan.cut_short) = (classes, heirs.is_none());
            search.by_class();
        } else if !(name.starts_with("__") && name.ends_with("__")) {
            // The language itself calls special methods.
            match owner {
                Some(class) => search.by_method(name, class),
                None => search.by_function(name),
            }
        }

        let Search {
            mut plan, in_tests, ..
        } = search;
        plan.candidates.retain(|&(item, _)| {
            project.item(item).body_start.is_none() && (in_tests || !project.is_test(item))
        });
        plan.candidates.sort_unstable();
        plan.candidates.dedup();
        plan.cut_short |= plan.candidates.len() > MAX_CANDIDATES;
        plan.candidates.truncate(MAX_CANDIDATES);
        plan.bytes = plan
            .candidates
            .iter()
            .map(|&(item, _)| project.item_text(item).len())
            .sum();
        plan
    }
}

struct Search<'e, 'p> {
    evaluator: &'e Evaluator<'p>,
    /// Tests call everything, so they count only for what is itself a test.
    in_tests: bool,
    plan: Plan,
}

impl Search<'_, '_> {
    fn files(&self, words: &[(&str, Use)]) -> Vec<FileId> {
        self.wanted_among(
            self.evaluator
                .project
                .files_near(self.plan.wanted.file, words),
        )
    }

    fn files_naming(&self, item: ItemId, name: &str) -> Vec<FileId> {
        self.wanted_among(self.evaluator.project.files_naming(item.file, name))
    }

    fn wanted_among(&self, mut files: Vec<FileId>) -> Vec<FileId> {
        files.retain(|&file| self.in_tests || !self.evaluator.project.is_test_file(file));
        files
    }

    fn by_class(&mut self) {
        let project = self.evaluator.project;
        for class in self.plan.classes.clone() {
            let name = &project.item(class).name;
            for file in self.files_naming(class, name) {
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
                self.plan
                    .candidates
                    .extend(inside.map(|item| (item, Name::default())));
            }
        }
    }

    fn by_function(&mut self, name: &Name) {
        let project = self.evaluator.project;
        let mut aliases = Vec::new();
        for file in self.files_naming(self.plan.wanted, name) {
            self.by_path(file, name, self.plan.wanted);
            // A package can offer a function under another name.
            if project.path(file).file_stem().is_some_and(|stem| {
                project
                    .conventions
                    .folder_modules
                    .iter()
                    .any(|root| stem == *root)
            }) {
                aliases.extend(spellings(project.text(file), name));
            }
        }
        let tables: Vec<_> = self
            .plan
            .candidates
            .iter()
            .map(|&(item, _)| item)
            .filter(|&item| project.item(item).kind == ItemKind::Statement)
            .collect();
        tables.into_iter().for_each(|table| self.by_table(table));
        for alias in aliases.iter().filter(|&alias| alias != name) {
            for file in self.files(&[(alias, Use::Any)]) {
                self.by_path(file, alias, self.plan.wanted);
            }
        }
    }

    /// Adds the items beside a table of functions that look something up in it.
    fn by_table(&mut self, table: ItemId) {
        let project = self.evaluator.project;
        let (text, name) = (project.text(table.file), &project.item(table).name);
        let looks_up = |&at: &usize| {
            ["[", ".get("]
                .iter()
                .any(|how| text[at + name.len()..].starts_with(how))
        };
        let users = occurrences(text, name)
            .filter(looks_up)
            .filter_map(|at| project.item_at(table.file, at));
        self.plan
            .candidates
            .extend(users.map(|item| (item, name.clone())));
    }

    fn by_method(&mut self, name: &Name, class: ItemId) {
        let project = self.evaluator.project;
        let first = project
            .unit(self.plan.wanted)
            .graph
            .functions
            .first()
            .and_then(|method| method.parameters.get(1));
        let is_sink = project.catalog.sink_methods(name).any(|(_, sink)| {
            sink.anywhere
                && first
                    .is_some_and(|first| sink.keywords.iter().any(|keyword| *keyword == first.name))
        });
        // With a common name, a call can be told for ours only where the class is named too.
        let is_distinct = !self.evaluator.methods_named(class.file, name).is_empty();
        let mut family = project.family(class);
        family.extend(
            project
                .parent(self.plan.wanted)
                .into_iter()
                .flat_map(|container| project.ancestors(container)),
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
            self.plan.is_doubtful = self
                .files(&[(name, Use::Called)])
                .iter()
                .filter(|file| files.binary_search(file).is_err())
                .any(calls);
        }
        if !is_distinct {
            self.by_suggestion(name);
        }
        for file in files {
            let text = project.text(file);
            // Where many classes have the method, a call is told for ours only beside the name of
            // the class.
            let is_crowded =
                !is_distinct && project.binders(file, name).len() > MAX_NAMESAKES_IN_FILE;
            let places: Vec<_> = match is_crowded {
                true => self.beside_class(file, name, &family),
                false => occurrences(text, name).collect(),
            };
            self.plan.is_doubtful |= is_crowded;
            for at in places.into_iter().filter(|&at| {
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
                                    .is_none_or(|member| member.item() == Some(self.plan.wanted)))
                    })
                };
                // A wrapper that is itself named like a sink is mostly handed plain literals.
                let takes_no_hole = || {
                    Code::new(
                        crate::syntax::frontend(project.language),
                        project.item_text(item),
                    )
                    .is_some_and(|code| {
                        code.takes_no_hole(
                            at + name.len() - project.item(item).span.start as usize,
                            |_| false,
                        )
                    })
                };
                let may_be_ours = || match on_self {
                    true => is_related(),
                    false => is_distinct || !is_declared_otherwise(project, item, at, &family),
                };
                if is_sink && takes_no_hole() {
                    self.plan.is_doubtful = true;
                } else if may_be_ours() {
                    self.plan.candidates.push((item, name.clone()));
                }
            }
        }
    }

    /// The places of a name in the items of a file that name one of some classes.
    fn beside_class(&self, file: FileId, name: &str, classes: &[ItemId]) -> Vec<usize> {
        let project = self.evaluator.project;
        let mentions = classes
            .iter()
            .flat_map(|&class| occurrences(project.text(file), &project.item(class).name));
        let within = |item: ItemId| {
            occurrences(project.item_text(item), name)
                .map(move |at| at + project.item(item).span.start as usize)
        };
        mentions
            .filter_map(|at| project.item_at(file, at))
            .flat_map(within)
            .collect()
    }

    /// Adds the items that call a method on something named for its class.
    fn by_suggestion(&mut self, name: &Name) {
        let project = self.evaluator.project;
        let mut files = self.files(&[(name, Use::Any)]);
        files.retain(|&file| project.mentions(file, name));
        for &file in files.iter().filter(|_| files.len() <= MAX_SUGGESTING_FILES) {
            let text = project.text(file);
            let suggests = |&at: &usize| {
                text[..at].ends_with('.')
                    && project.suggested_method(file, word_before(text, at - 1), name)
                        == Some(self.plan.wanted)
            };
            let items: Vec<_> = occurrences(text, name)
                .filter(suggests)
                .filter_map(|at| project.item_at(file, at))
                .collect();
            self.plan
                .candidates
                .extend(items.into_iter().map(|item| (item, name.clone())));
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
                        || after
                            .strip_prefix('.')
                            .is_some_and(|rest| project.catalog.invokes(word_at(rest, 0)))
                };
                let Some(item) = used.then(|| project.item_at(file, at)).flatten() else {
                    continue;
                };
                if self
                    .plan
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
                    self.plan.candidates.push((item, spelled.clone()));
                } else if project
                    .imports_locally(item, path.segments.first().map_or("", Name::as_str))
                {
                    self.plan
                        .candidates
                        .extend([(item, spelled.clone()), (item, name.clone())]);
                }
            }
        }
    }
}

/// Whether the receiver before `at` is a parameter that is declared with some other class.
fn is_declared_otherwise(
    project: &Project<'_>,
    item: ItemId,
    at: usize,
    family: &[ItemId],
) -> bool {
    let (file, text) = (project.text(item.file), project.item_text(item));
    if !file[..at].ends_with('.') {
        return false;
    }
    let receiver = word_before(file, at - 1);
    let mut annotations = occurrences(text, receiver)
        .filter_map(|at| text[at + receiver.len()..].strip_prefix(": "))
        .peekable();
    let is_other = |annotation: &str| {
        let name = word_at(annotation, 0);
        let is_whole = annotation[name.len()..].starts_with([',', ')', '\n']);
        is_whole
            && matches!(
                project.resolve_type(item, &Path::in_scope(vec![name.into()])),
                Symbol::Item(class)
                    if project.item(class).kind == ItemKind::Class
                        && !family.contains(&class)
                        && !project.unit(class).header.interface
            )
    };
    !file[..at - 1 - receiver.len()].ends_with('.')
        && project.conventions.shares_objects
        && annotations.peek().is_some()
        && annotations.all(is_other)
}

fn makes_object(after: &str) -> bool {
    let after = match after.strip_prefix("::") {
        Some(rest) if rest.starts_with(char::is_uppercase) => &rest[word_at(rest, 0).len()..],
        _ => after,
    };
    after.trim_start_matches(' ').starts_with(['(', '{'])
}
