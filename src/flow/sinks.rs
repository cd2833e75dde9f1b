//! Tells whether a call takes SQL text, and which of its arguments hold it.

use super::evaluator::{Evaluator, FrameId};
use super::members::extended;
use super::targets::Target;
use super::value::{Argument, Lazy, Shape, Value};
use crate::graph::{Node, NodeId, Operand};
use crate::library::{self, Library, Sink, Switch};
use crate::project::{FileId, ItemId, Project};
use crate::reconstruct::Reading;
use crate::sql::Dialect;
use crate::syntax::form::{INHERITED, Name, Passing, Span};
use crate::syntax::outline::{word_at, word_before};
use crate::template::Extent;

/// A place from which the analysis works backwards.
#[derive(Clone)]
pub struct Root<'p> {
    /// The call, or the value that is returned.
    pub node: NodeId,
    pub text: RootText,
    pub taker: Taker<'p>,
    /// The call that runs the text, if this one is only a wrapper's.
    pub sink: Option<(ItemId, Span)>,
}

impl Root<'_> {
    /// What decides the verdicts at a wrapper's call. Which of several like sinks is behind it does
    /// not.
    pub fn key(&self) -> (NodeId, Option<(Option<Dialect>, Extent)>, bool) {
        let node = if let RootText::Value(operand) = self.text {
            operand.node
        } else {
            self.node
        };
        match self.taker {
            Taker::Library(library, sink) => (node, Some((library.dialect, sink.extent)), true),
            Taker::Namesake {
                sink, is_handle, ..
            } => (node, Some((None, sink.extent)), is_handle),
            Taker::Unknown | Taker::User => (node, None, false),
        }
    }
}

#[derive(Clone)]
pub enum RootText {
    Value(Operand),
    /// The first element, if the value is a tuple.
    First(Operand),
    /// What a query builder holds after the call.
    Builder,
    /// A class's template, filled from the keywords of the call.
    Filled(Name),
}

/// What takes the text.
#[derive(Clone, Copy)]
pub enum Taker<'p> {
    Library(&'p Library, &'p Sink),
    /// A method with a sink's name and an unknown receiver, which counts if the text reads as SQL.
    /// A receiver that is named like a database's handle needs no such evidence.
    Namesake {
        library: &'p Library,
        sink: &'p Sink,
        is_handle: bool,
    },
    /// A call that is not known to run SQL.
    Unknown,
    /// The caller of an entry point.
    User,
}

impl Taker<'_> {
    /// Whether nothing but a method's name suggests that a text of this reading is SQL.
    pub fn is_doubted(self, reading: Reading) -> bool {
        matches!(
            self,
            Self::Namesake {
                is_handle: false,
                ..
            }
        ) && reading == Reading::Other
    }
}

/// Whether a variable or field is named like a connection or cursor.
pub fn names_handle(name: &str) -> bool {
    ends_in_one_of(
        name,
        "cur curs cursor conn con connection db database txn tx transaction session engine pool",
    )
}

/// Whether one is named like a table, a column or a sort order.
pub fn names_part(name: &str) -> bool {
    ends_in_one_of(
        name,
        "name table schema column col field key order sort by direction alias",
    )
}

fn ends_in_one_of(name: &str, words: &str) -> bool {
    let last = name
        .trim_matches('_')
        .rsplit(['_', '.'])
        .next()
        .unwrap_or_default()
        .trim_end_matches(|digit: char| digit.is_ascii_digit());
    words.split(' ').any(|word| word.eq_ignore_ascii_case(last))
}

/// Whether a sink's methods are looked for in a file.
pub fn is_sought_in(project: &Project<'_>, file: FileId, library: &Library, sink: &Sink) -> bool {
    let mut package_names = library
        .packages
        .iter()
        .map(|package| library::last_name(package));
    sink.anywhere
        || if sink.mentions.is_empty() {
            package_names.any(|name| project.mentions(file, name))
        } else {
            sink.mentions
                .iter()
                .any(|word| project.mentions(file, word))
        }
}

impl<'p> Evaluator<'p> {
    /// The roots that the calls and results of an open frame's item make.
    pub fn roots(&mut self, frame: FrameId) -> Vec<Root<'p>> {
        let (project, graph, item) = (self.project, self.graph(frame), self.item(frame));
        let mut roots = Vec::new();
        for &node in &graph.calls {
            roots.extend(self.roots_at(frame, node, |library, sink| {
                is_sought_in(project, item.file, library, sink)
            }));
        }
        let name = &project.item(item).name;
        let returned = project
            .catalog
            .sinks()
            .find(|(_, sink)| sink.returned_by.iter().any(|method| method == name));
        if let Some(((library, sink), method)) = returned
            .zip(graph.functions.first())
            .filter(|_| project.owner(item).is_some())
        {
            roots.extend(method.exits.iter().map(|exit| Root {
                sink: None,
                node: exit.value.node,
                text: RootText::First(exit.value),
                taker: Taker::Library(library, sink),
            }));
        }
        roots
    }

    pub fn roots_at(
        &mut self,
        frame: FrameId,
        node: NodeId,
        is_sought: impl Fn(&Library, &Sink) -> bool,
    ) -> Vec<Root<'p>> {
        let graph = self.graph(frame);
        let Some(call) = graph.call(node) else {
            return Vec::new();
        };
        self.next_question();
        let mut roots = self.template_roots(frame, node);
        let mut callees = vec![(call.callee, None)];
        // asyncio.to_thread(cursor.execute, sql)
        let is_method = |(_, argument): &(usize, &crate::graph::Argument)| {
            matches!(graph.node(argument.value.node), Node::Member(..))
        };
        callees.extend(
            call.arguments
                .iter()
                .enumerate()
                .filter(is_method)
                .map(|(position, argument)| (argument.value.node, Some(position))),
        );
        for (callee, position) in callees {
            let is_sought = |library: &Library, sink: &Sink| {
                is_sought(library, sink) && (position.is_none() || sink.anywhere)
            };
            let Some(taker @ (Taker::Library(_, sink) | Taker::Namesake { sink, .. })) =
                self.taker(frame, callee, is_sought)
            else {
                continue;
            };
            let arguments = position.map_or_else(
                || self.arguments(frame, &call.arguments),
                |position| self.forwarded(frame, node, position),
            );
            if sink
                .switch
                .as_ref()
                .is_some_and(|switch| !self.may_be_raw(switch, &arguments))
            {
                continue;
            }
            let texts = match sink.argument {
                _ if sink.appends => vec![RootText::Builder],
                library::Argument::Receiver => graph
                    .node(callee)
                    .inputs()
                    .iter()
                    .map(|&node| {
                        RootText::Value(Operand {
                            node,
                            span: graph.span(node),
                        })
                    })
                    .collect(),
                _ => text_arguments(sink, &arguments),
            };
            if !texts.is_empty() && self.is_reachable(frame, call.reach) {
                roots.extend(texts.into_iter().map(|text| Root {
                    sink: None,
                    node,
                    text,
                    taker,
                }));
            }
        }
        roots
    }

    fn may_be_raw(&mut self, switch: &Switch, arguments: &[Argument<'p>]) -> bool {
        let mut all = arguments.iter().enumerate();
        let given = all.find(|(position, argument)| match &argument.passing {
            Passing::Keyword(name) => *name == switch.keyword,
            _ => Some(*position) == switch.position,
        });
        given.is_some_and(|(_, given)| match self.force(&given.value) {
            Value::Bool(value) => value == switch.raw,
            value => !matches!(value, Value::None),
        })
    }

    fn taker(
        &mut self,
        frame: FrameId,
        callee: NodeId,
        is_sought: impl Fn(&Library, &Sink) -> bool,
    ) -> Option<Taker<'p>> {
        let (project, graph) = (self.project, self.graph(frame));
        let name = graph.callee_name(callee);
        let is_path = matches!(graph.node(graph.object(callee)), Node::Path(_));
        let sought = project
            .catalog
            .sink_methods(name)
            .filter(|(library, sink)| !is_path && is_sought(library, sink));
        let is_function = project.catalog.is_sink_function_name(name)
            || (is_path && self.is_sink_alias(self.item(frame).file, name));
        // A driver that is named in the file says more than the interface that all drivers share.
        let namesake = sought.max_by_key(|(library, sink)| {
            (
                !sink.appends,
                sink.argument != library::Argument::Receiver,
                library.packages.is_empty(),
            )
        });
        if namesake.is_none() && !is_function && !(is_path && project.catalog.is_sink_name(name)) {
            return None;
        }
        let of_path = |path: &str| {
            project
                .catalog
                .sink_methods(name)
                .find(|(library, _)| library.owns(path))
        };
        let mut found = None;
        for target in self.in_mode(super::evaluator::Mode::Shape, |this| {
            this.targets(frame, callee)
        }) {
            let (known, is_possible) = match target {
                Target::Function(path) => (
                    project
                        .catalog
                        .sink_functions(&path)
                        .next()
                        .or_else(|| of_path(&path)),
                    true,
                ),
                Target::Method { shape, name, .. } => {
                    let class = if let Value::Class(class) = shape {
                        Some(class)
                    } else {
                        self.class_of(&shape)
                    };
                    let inherited = class.and_then(|class| {
                        self.foreign_member(class, &name, self.at(frame, callee))?
                            .library_path()
                            .cloned()
                    });
                    let known = shape
                        .opaques()
                        .filter_map(|opaque| opaque.library_path())
                        .chain(&inherited)
                        .find_map(|path| {
                            of_path(path).or_else(|| {
                                // `db.text(…)`, where `db` is Flask-SQLAlchemy's object.
                                let is_lent = project.conventions.shares_objects;
                                project
                                    .catalog
                                    .sink_functions(&extended(path, &name))
                                    .next()
                                    .filter(|_| is_lent)
                            })
                        });
                    // A query that is already built takes a connection, and a prepared statement
                    // its values.
                    let is_built = shape
                        .opaques()
                        .any(|opaque| matches!(opaque.shape, Shape::Built(_)))
                        && project.conventions.has_crates;
                    let is_outcome = shape
                        .opaques()
                        .any(|opaque| matches!(opaque.shape, Shape::Outcome));
                    let on_text = project.catalog.sink_methods(&name).find(|(library, sink)| {
                        sink.argument == library::Argument::Receiver && is_sought(library, sink)
                    });
                    if let (Value::Text(_), Some((library, sink))) = (&shape, on_text) {
                        return Some(Taker::Namesake {
                            library,
                            sink,
                            is_handle: false,
                        });
                    }
                    let known = known.filter(|(_, sink)| {
                        sink.argument != library::Argument::Receiver
                            && (!is_built || sink.extent == Extent::Fragment)
                    });
                    (
                        known,
                        !(is_outcome && project.conventions.has_crates)
                            || namesake.is_some_and(|(_, sink)| sink.extent == Extent::Fragment),
                    )
                }
                Target::Project(_) | Target::Unknown(_) => (None, true),
                _ => (None, false),
            };
            if let Some((library, sink)) = known {
                return Some(Taker::Library(library, sink));
            }
            found = found.or(namesake.filter(|(_, sink)| {
                is_possible
                    && (sink.anywhere || !sink.appends)
                    && sink.argument != library::Argument::Receiver
            }));
        }
        let (library, sink) = found?;
        // A name that means nothing else is as good as a known receiver.
        let is_distinct = sink.anywhere && !library.packages.is_empty();
        Some(Taker::Namesake {
            library,
            sink,
            is_handle: is_distinct || self.receiver_names_handle(frame, callee),
        })
    }

    pub fn receiver_names_handle(&self, frame: FrameId, callee: NodeId) -> bool {
        let graph = self.graph(frame);
        let written = graph
            .span(graph.object(callee))
            .text(self.project.text(self.item(frame).file));
        let receiver = written
            .trim_end_matches(graph.callee_name(callee))
            .trim_end_matches(['.', ' ', '\n', '(', ')']);
        receiver.rsplit(['.', ' ']).next().is_some_and(names_handle)
    }

    /// Whether a file imports a sink under this name.
    fn is_sink_alias(&self, file: FileId, name: &str) -> bool {
        let text = self.project.text(file);
        let aliases = self.shared.aliases.get(&file, || {
            let renamed = memchr::memmem::find_iter(text.as_bytes(), " as ")
                .map(|at| (word_before(text, at), word_at(text, at + 4)));
            renamed
                .filter(|(original, _)| self.project.catalog.is_sink_function_name(original))
                .map(|(_, alias)| Name::from(alias))
                .collect()
        });
        aliases.iter().any(|alias| alias == name)
    }

    /// `super().__init__(…, delimiter=delimiter)` in a class whose template a library fills.
    fn template_roots(&mut self, frame: FrameId, node: NodeId) -> Vec<Root<'p>> {
        let (project, graph) = (self.project, self.graph(frame));
        let has_keyword = |call: &&crate::graph::Call| {
            call.arguments
                .iter()
                .any(|argument| matches!(argument.passing, Passing::Keyword(_)))
        };
        let is_inherited = graph.call(node).filter(has_keyword).is_some_and(|call| {
            matches!(
                graph.node(call.callee),
                Node::Member(_, name) if name.starts_with(INHERITED)
            )
        });
        let Some(class) = project.owner(self.item(frame)).filter(|_| is_inherited) else {
            return Vec::new();
        };
        let root = |(library, sink): (&'p Library, &'p Sink)| {
            let attribute = Name::from(sink.class_template.as_deref()?);
            project.own_member(class, &attribute)?;
            let derives = project.lineage(class).iter().any(|base| {
                sink.functions
                    .iter()
                    .any(|name| name == project.base_name(base))
            });
            derives.then_some(Root {
                sink: None,
                node,
                text: RootText::Filled(attribute),
                taker: Taker::Library(library, sink),
            })
        };
        project.catalog.sinks().filter_map(root).collect()
    }
}

fn text_arguments(sink: &Sink, arguments: &[Argument<'_>]) -> Vec<RootText> {
    let holds_text =
        |(position, argument): &(usize, &Argument<'_>)| match (&argument.passing, sink.argument) {
            (Passing::Keyword(name), _) => sink.keywords.iter().any(|keyword| keyword == name),
            (Passing::KeywordSpread, _) => false,
            (_, library::Argument::Position(wanted)) => *position == wanted,
            (_, wanted) => wanted == library::Argument::All,
        };
    let text = |(_, argument): (usize, &Argument<'_>)| match argument.value {
        // cursor.execute(*query)
        Lazy::Node(_, operand)
            if argument.passing == Passing::Spread && sink.argument != library::Argument::All =>
        {
            Some(RootText::First(operand))
        }
        Lazy::Node(_, operand) => Some(RootText::Value(operand)),
        _ => None,
    };
    arguments
        .iter()
        .enumerate()
        .filter(holds_text)
        .filter_map(text)
        .collect()
}
