//! Follows text in the shape of SQL forward, to the roots that no known sink makes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Shared;
use super::callers::Style;
use super::effects::parameter_for;
use super::evaluator::{Evaluator, FrameId, Mode};
use super::sinks::{Root, RootText, Taker};
use super::targets::Target;
use crate::graph::{Graph, Node, NodeId, Operand};
use crate::library::{Meaning, Operation};
use crate::project::ItemId;
use crate::syntax::form::Constant;
use crate::syntax::outline::ItemKind;

/// Through how many returns, or into how many callees, text is followed.
const MAX_DEPTH: u32 = 2;

/// To how many calls one text is followed, and how many texts to one call.
const MAX_USES: usize = 32;

/// A larger map describes a query, as the context of a page does, and is not sent to be run.
const MAX_ENTRIES: usize = 8;

const SQL_KEYS: [&str; 4] = ["sql", "quer", "stmt", "statement"];

/// The roots that the literals at these positions lead to, each with its item.
pub fn roots<'p>(shared: &'p Shared<'p>, item: ItemId, shapes: &[u32]) -> Vec<(ItemId, Root<'p>)> {
    let graph = &shared.project.unit(item).graph;
    let is_shaped = |&(node, kind): &(NodeId, &Node)| {
        let span = graph.span(node);
        matches!(kind, Node::Constant(Constant::Text(_)))
            && shapes
                .get(shapes.partition_point(|&at| at < span.start))
                .is_some_and(|&at| at < span.end)
    };
    let seeds: Vec<_> = graph
        .nodes()
        .filter(is_shaped)
        .map(|(node, _)| node)
        .collect();
    let mut roots = Vec::new();
    if !seeds.is_empty() {
        follow(shared, item, &seeds, 0, &mut roots);
    }
    roots
}

fn follow<'p>(
    shared: &'p Shared<'p>,
    item: ItemId,
    seeds: &[NodeId],
    depth: u32,
    roots: &mut Vec<(ItemId, Root<'p>)>,
) {
    let project = shared.project;
    let mut shapes = Evaluator::new(shared, Mode::Shape);
    let frame = shapes.open(item, None, 0);
    let graph = shapes.graph(frame);
    let holders = shapes.holders(frame, seeds, depth > 0);
    // A literal that nothing is joined to has no hole.
    let is_built =
        |operand: &Operand| holders.contains(&operand.node) && !graph.is_literal(operand.node);
    let mut uses = FxHashMap::<_, usize>::default();
    let mut is_early_use = |operand: &Operand| {
        let count = uses.entry(graph.object(operand.node)).or_default();
        *count += 1;
        *count <= MAX_USES
    };
    for &node in &graph.calls {
        let Some(call) = graph.call(node).filter(|call| !call.raised) else {
            continue;
        };
        for (position, argument) in call
            .arguments
            .iter()
            .enumerate()
            .filter(|(_, argument)| holders.contains(&argument.value.node))
            .take(MAX_USES)
            .filter(|(_, argument)| is_early_use(&argument.value) && is_built(&argument.value))
        {
            let sinks = shapes.roots_at(frame, node, |_, _| true);
            let sought = shapes.roots_at(frame, node, |library, sink| {
                super::sinks::is_sought_in(project, item.file, library, sink)
            });
            if sinks.is_empty() && shapes.leaves_project(frame, node, position, 0) {
                roots.push((
                    item,
                    Root {
                        sink: None,
                        node,
                        text: RootText::Value(argument.value),
                        taker: Taker::Unknown,
                    },
                ));
            } else if sought.is_empty() {
                roots.extend(sinks.into_iter().map(|root| (item, root)));
            }
        }
    }

    let Some(function) = graph
        .functions
        .first()
        .filter(|_| project.item(item).kind == ItemKind::Function)
    else {
        return;
    };
    let results = function
        .exits
        .iter()
        .map(|exit| exit.value)
        .chain(function.yields.iter().map(|argument| argument.value));
    let results: Vec<_> = results
        .filter(is_built)
        .map(|value| Root {
            sink: None,
            node: value.node,
            text: RootText::First(value),
            taker: Taker::User,
        })
        .collect();
    if !results
        .iter()
        .any(|root| super::query::may_expose(shared, item, root))
    {
        return;
    }
    if shapes.has_running_decorator(frame) {
        return roots.extend(results.into_iter().map(|root| (item, root)));
    }
    let Some(callers) = shapes.callers(item, frame) else {
        return;
    };
    if callers.sites.iter().all(|site| site.item == item) {
        let is_entry_point = project.is_public(item) && callers.registrars.is_empty();
        roots.extend(
            results
                .into_iter()
                .filter(|_| is_entry_point)
                .map(|root| (item, root)),
        );
    }
    for group in callers
        .sites
        .chunk_by(|left, right| left.item == right.item)
        .filter(|_| depth < MAX_DEPTH && callers.sites.len() <= 16)
    {
        let calls: Vec<_> = group
            .iter()
            .filter(|site| site.style == Style::Direct)
            .map(|site| site.node)
            .collect();
        follow(shared, group[0].item, &calls, depth + 1, roots);
    }
}

impl Evaluator<'_> {
    /// The nodes that may hold the text of the seeds. Where those are results of calls, which hold
    /// much else, an entry has the text only if it is named for it.
    fn holders(
        &mut self,
        frame: FrameId,
        seeds: &[NodeId],
        are_results: bool,
    ) -> FxHashSet<NodeId> {
        let graph = self.graph(frame);
        let mut holders: FxHashSet<_> = seeds.iter().copied().collect();
        // A loop's variables depend on later nodes, which a second pass has seen.
        for _ in 0..1 + usize::from(!graph.loops.is_empty()) {
            for (node, kind) in graph.nodes() {
                let holds = |node: &NodeId| holders.contains(node);
                let has_argument = |call: NodeId| {
                    graph.call(call).is_some_and(|call| {
                        call.arguments
                            .iter()
                            .any(|argument| holds(&argument.value.node))
                    })
                };
                let takes = match kind {
                    Node::Call(call) => {
                        (holds(&call.callee) || has_argument(node))
                            && self
                                .operation_at(frame, node)
                                .is_some_and(|(operation, _)| *operation != Operation::Log)
                    }
                    Node::AfterCall {
                        value,
                        call,
                        handed: crate::graph::Handed::Receiver,
                    } => holds(value) || (has_argument(*call) && is_mutation(self, graph, *call)),
                    Node::Index(map, key)
                        if are_results
                            && let Node::Constant(Constant::Text(key)) = graph.node(*key) =>
                    {
                        holds(map) && SQL_KEYS.iter().any(|word| key.contains(word))
                    }
                    Node::Map(entries) if entries.len() > MAX_ENTRIES => false,
                    _ => kind.inputs().iter().any(holds),
                };
                holders.extend(takes.then_some(node));
            }
        }
        holders
    }

    /// Whether an argument goes to code that the project does not have, and not to a log.
    fn leaves_project(
        &mut self,
        frame: FrameId,
        node: NodeId,
        position: usize,
        depth: u32,
    ) -> bool {
        let (catalog, graph) = (&self.project.catalog, self.graph(frame));
        let Some(call) = graph.call(node).filter(|call| !call.raised) else {
            return false;
        };
        let name = graph.callee_name(call.callee).to_ascii_lowercase();
        if [
            "error",
            "exception",
            "warning",
            "assert",
            "log",
            "print",
            "echo",
            "debug",
            "trace",
        ]
        .iter()
        .any(|word| name.contains(word))
            || name.ends_with('!')
        {
            return false;
        }
        self.next_question();
        let arguments = self.arguments(frame, &call.arguments);
        self.targets(frame, call.callee)
            .into_iter()
            .any(|target| match target {
                Target::Function(path) => catalog.function(&path).is_none(),
                Target::Method { name, .. } => catalog.method(&name, None).is_none(),
                Target::Unknown(_) => true,
                Target::Project(callable) if callable.environment.is_none() => {
                    let all = self.bound_arguments(&callable, &arguments);
                    let Some(function) = self
                        .function(&callable)
                        .filter(|function| function.has_body)
                    else {
                        return true;
                    };
                    let Some(index) =
                        parameter_for(function, &all, position + all.len() - arguments.len())
                            .filter(|_| depth < MAX_DEPTH)
                    else {
                        return false;
                    };
                    let inside = self.open(callable.item, None, 0);
                    let (graph, holders) = (
                        self.graph(inside),
                        self.holders(inside, &[function.parameters[index].node], false),
                    );
                    graph.calls.iter().any(|&node| {
                        let position = graph.call(node).and_then(|call| {
                            call.arguments
                                .iter()
                                .position(|argument| holders.contains(&argument.value.node))
                        });
                        position.is_some_and(|position| {
                            self.leaves_project(inside, node, position, depth + 1)
                        })
                    })
                }
                _ => false,
            })
    }
}

fn is_mutation(evaluator: &Evaluator<'_>, graph: &Graph, call: NodeId) -> bool {
    let name = graph
        .call(call)
        .map_or("", |call| graph.callee_name(call.callee));
    matches!(
        evaluator.project.catalog.method(name, None),
        Some(Meaning::Does(operation)) if operation.mutates()
    )
}
