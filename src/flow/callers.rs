//! Finds the places that call a function or make an object, by parsing the candidates.

use std::sync::Arc;

use rayon::prelude::*;

use super::Shared;
use super::candidates::Plan;
use super::evaluator::{Evaluator, FrameId, Mode};
use super::narrow::is_same_place;
use super::sources::Registrar;
use super::targets::Target;
use super::value::Shape;
use crate::graph::{Node, NodeId};
use crate::project::{ItemId, Symbol};
use crate::syntax::form::INHERITED;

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

impl Evaluator<'_> {
    /// The calls of a function, or the expressions that make a class that has no constructor.
    /// Gives nothing if finding them would take more parsing than the root has left.
    pub fn callers(&mut self, wanted: ItemId, frame: FrameId) -> Option<Arc<Callers>> {
        let plan = self
            .shared
            .plans
            .get(&wanted, || Arc::new(self.plan(wanted)));
        if !self.may_parse(wanted, plan.bytes, frame) {
            return None;
        }
        let known = plan.callers.get().cloned();
        Some(known.unwrap_or_else(|| {
            if self.has_stack_to_share() {
                let (project, candidates) = (self.project, plan.candidates.par_iter());
                candidates.for_each(|&(item, _)| _ = project.unit(item));
            }
            let callers = Arc::new(plan.run(self.shared));
            plan.callers.get_or_init(|| callers).clone()
        }))
    }
}

impl Plan {
    fn run<'p>(&self, shared: &'p Shared<'p>) -> Callers {
        let mut callers = Callers {
            is_doubtful: self.is_doubtful,
            cut_short: self.cut_short,
            ..Callers::default()
        };
        for group in self.candidates.chunk_by(|left, right| left.0 == right.0) {
            let mut shapes = Evaluator::new(shared, Mode::Shape);
            let frame = shapes.open(group[0].0, None, 0);
            let graph = shapes.graph(frame);
            let is_named = |node| {
                group
                    .iter()
                    .any(|(_, wanted)| wanted == graph.callee_name(node).trim_end_matches('!'))
            };
            self.in_item(&mut shapes, frame, is_named, &mut callers);
        }
        callers
    }

    fn in_item(
        &self,
        shapes: &mut Evaluator<'_>,
        frame: FrameId,
        is_named: impl Fn(NodeId) -> bool,
        callers: &mut Callers,
    ) {
        let (graph, item) = (shapes.graph(frame), shapes.item(frame));
        let is_variant = |node| {
            !self.classes.is_empty()
                && matches!(
                    graph.node(graph.object(node)),
                    Node::Path(path)
                        if path.names_variant() && path.name().starts_with(char::is_uppercase)
                )
        };
        // `TABLE[name](…)`, `wrap(function)(…)` and `task.delay(…)`
        let is_indirect = |node| {
            self.classes.is_empty()
                && match graph.node(graph.object(node)) {
                    Node::Index(..) | Node::Call(_) | Node::Branch { .. } => true,
                    Node::Member(owner, _) => is_named(*owner),
                    _ => false,
                }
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
                .filter(|&(callee, style)| {
                    is_named(callee)
                        || is_variant(callee)
                        || (style == Style::Direct && is_indirect(callee))
                })
            {
                followed.push(graph.object(callee));
                match self.means_it(shapes, frame, callee) {
                    Some(true) => {
                        if !self.classes.is_empty() && graph.callee_name(callee).starts_with("__") {
                            style = Style::Inherited;
                        }
                        callers.registrars.extend(
                            shapes
                                .registrar_at(frame, node)
                                .filter(|_| style != Style::Direct),
                        );
                        callers.sites.push(CallSite { item, node, style });
                    }
                    Some(false) => {}
                    None => callers.is_doubtful |= style == Style::Direct && is_named(callee),
                }
            }
        }
        for (node, kind) in graph.nodes() {
            match kind {
                Node::Record(path, _)
                    if matches!(
                        shapes.project.resolve_type(item, path),
                        Symbol::Item(class) if self.classes.contains(&class)
                    ) =>
                {
                    callers.sites.push(CallSite {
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
                    callers.is_doubtful |= self.means_it(shapes, frame, node) == Some(true);
                }
                _ => {}
            }
        }
    }

    /// Whether a callee is what is wanted, unless that cannot be told.
    fn means_it(&self, shapes: &mut Evaluator<'_>, frame: FrameId, callee: NodeId) -> Option<bool> {
        let (project, wanted) = (shapes.project, self.wanted);
        shapes.next_question();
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
                        && !matches!(
                            shapes.graph(frame).node(callee),
                            Node::Member(_, name) if name.starts_with(INHERITED)
                        );
                    callable.item == wanted
                        || (is_virtual
                            && overridden.is_some_and(|(base, container)| {
                                container != base
                                    && (project.derives_from(container, base)
                                        || (project.conventions.shares_objects
                                            && project.unit(base).header.interface))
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
