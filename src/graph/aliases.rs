//! Other ways to reach a value: a second name for a collection, and the map of all local names.

use super::builder::Builder;
use super::places::Place;
use super::{Node, NodeId, Operand};
use crate::syntax::form::{Constant, Name, Span};

/// The methods whose effect is passed on. Doing so for every call would double most graphs.
const GROWING: [&str; 8] = [
    "append",
    "extend",
    "insert",
    "add",
    "update",
    "setdefault",
    "push",
    "push_str",
];

/// How many of the latest reads are searched for the place that a value came from.
const MAX_READS: usize = 256;

/// How many members of a written-out collection are taken to change with any one of them.
const MAX_MEMBERS: usize = 16;

/// Whether a method of this name gives a way to change its receiver, or a part of it.
pub fn lends(name: &str) -> bool {
    name == "lock" || name.ends_with("_mut") || name.starts_with("get_or_insert")
}

impl Builder {
    /// The node from which a value was borrowed to be changed: `names` for `names.last_mut()?`.
    fn lender(&self, mut node: NodeId) -> Option<NodeId> {
        let (graph, mut lender) = (&self.graph, None);
        loop {
            node = match graph.node(graph.object(node)) {
                &Node::Unwrapped(inner) => inner,
                Node::Call(call) if lends(graph.callee_name(call.callee)) => {
                    *lender.insert(*graph.node(call.callee).inputs().first()?)
                }
                _ => return lender,
            };
        }
    }

    /// The place that an assignment through a borrow changes, besides its own target.
    pub fn lent_place(&self, borrow: NodeId) -> Option<Place> {
        let lender = self.lender(borrow)?;
        let mut reads = self.reads.iter().rev().take(MAX_READS);
        Some(reads.find(|read| read.node == lender)?.place.clone())
    }

    /// The places that a call changes, besides those that hold its receiver as it is written.
    pub fn aliases(&self, callee: NodeId, receiver: Option<&Place>) -> Vec<Place> {
        let graph = &self.graph;
        let is_on_variable =
            receiver.is_some_and(|place| place.keys.is_empty() && !place.through_call);
        let (is_bound, is_chained) = (
            receiver.is_none(),
            receiver.is_some_and(|place| place.through_call),
        );
        let Node::Member(receiver, name) = graph.node(graph.object(callee)) else {
            return Vec::new();
        };

        let origins = match graph.node(graph.object(*receiver)) {
            _ if !GROWING.contains(&name.as_str()) => return Vec::new(),
            // if let Some(last) = parts.last_mut()
            _ if !is_chained && let Some(place) = self.lent_place(*receiver) => return vec![place],
            // add = columns.append
            _ if is_bound => vec![*receiver],
            // {"where": filters, "having": limits}[kind].append(condition)
            &Node::Index(whole, _)
                if let group @ (Node::List(_) | Node::Map(_)) =
                    graph.node(graph.unassigned(whole)) =>
            {
                let members = group.inputs().into_iter().take(MAX_MEMBERS);
                members.chain(is_on_variable.then_some(*receiver)).collect()
            }
            _ if !is_on_variable => return Vec::new(),
            // columns = parts["columns"]
            Node::Member(..) | Node::Index(..) => vec![*receiver],
            // target = shown if visible else hidden
            Node::Branch {
                then, otherwise, ..
            } => vec![*then, *otherwise],
            _ => return Vec::new(),
        };
        let place = |origin: NodeId| {
            let object = graph.object(origin);
            let mut reads = self.reads.iter().rev().take(MAX_READS);
            let read = reads.find(|read| {
                graph.object(read.node) == object
                    && (!read.place.keys.is_empty()
                        || ((is_bound || origin != *receiver)
                            && graph.object(self.slot_value(read.place.slot)) == object))
            })?;
            Some(read.place.clone())
        };
        origins.into_iter().filter_map(place).collect()
    }

    /// `locals()`
    pub fn locals(&mut self, span: Span) -> NodeId {
        let names = self.local_names();
        let entry = |(name, slot): (Name, usize)| {
            let key = self.add(Node::Constant(Constant::Text(name)), span);
            let [key, value] = [key, self.slot_value(slot)].map(|node| Operand { node, span });
            (Some(key), value)
        };
        let entries = names.into_iter().map(entry).collect();
        self.add(Node::Map(entries), span)
    }
}
