//! A function that hands its parameter straight to a sink makes a root of each call of it.
//!
//! Many sinks can lie behind one wrapper, and this way its callers are worked out once.

use super::Shared;
use super::arguments::direct_argument;
use super::evaluator::{Evaluator, Mode};
use super::sinks::{Root, RootText};
use super::value::Lazy;
use crate::graph::Node;
use crate::project::ItemId;
use crate::syntax::outline::ItemKind;

/// The roots at a wrapper's callers, if the root's text is a parameter that each plainly gives.
pub fn relayed<'p>(
    shared: &'p Shared<'p>,
    item: ItemId,
    root: &Root<'p>,
) -> Option<Vec<(ItemId, Root<'p>)>> {
    let project = shared.project;
    let graph = &project.unit(item).graph;
    let RootText::Value(operand) = root.text else {
        return None;
    };
    let &Node::Parameter { function: 0, index } = graph.node(graph.object(operand.node)) else {
        return None;
    };
    (project.item(item).kind == ItemKind::Function).then_some(())?;
    let function = &graph.functions[0];
    let mut shapes = Evaluator::new(shared, Mode::Shape);
    let frame = shapes.open(item, None, 0);
    let callers = shapes
        .callers(item, frame)
        .filter(|callers| callers.registrars.is_empty())?;
    let sink = root.sink.or(Some((item, graph.span(root.node))));
    let mut roots = Vec::new();
    for site in &callers.sites {
        shapes.next_question();
        let caller = shapes.open(site.item, None, 0);
        let arguments = shapes.site_arguments(caller, site, item, function);
        let argument = direct_argument(function, &arguments, index as usize)?;
        let Lazy::Node(_, operand) = argument else {
            return None;
        };
        if !shapes.is_own_root(caller, site, function, Some(argument)) {
            roots.push((
                site.item,
                Root {
                    node: site.node,
                    text: RootText::Value(operand),
                    taker: root.taker,
                    sink,
                },
            ));
        }
    }
    Some(roots)
}
