//! Variables that are checked together: `for name in (schema, table)`.

use std::ops::Range;

use super::builder::Builder;
use super::{Graph, GroupCheck, Node, NodeId, Operand};
use crate::syntax::form::Passing;

const MAX_MEMBERS: usize = 32;

/// One of the things that iterating a written-out collection gives.
#[derive(Clone, Copy, Debug)]
pub struct GroupMember {
    pub node: NodeId,
    /// Whether it is a collection, whose elements are given in its place.
    pub is_spread: bool,
}

impl Graph {
    /// What a loop over `iterable` is sure to visit, in one position of its elements or as a whole.
    pub fn group(&self, iterable: NodeId, position: Option<usize>) -> Vec<GroupMember> {
        let one = |node| GroupMember {
            node,
            is_spread: false,
        };
        let mut members = match (self.node(self.unguarded(iterable)), position) {
            (Node::List(items), None) => items
                .iter()
                .map(|item| GroupMember {
                    node: item.value.node,
                    is_spread: item.passing == Passing::Spread,
                })
                .collect(),
            (Node::List(items), Some(position)) => items
                .iter()
                .filter(|item| item.passing == Passing::Positional)
                .filter_map(|item| match self.node(item.value.node) {
                    Node::List(parts)
                        if parts.iter().all(|part| part.passing == Passing::Positional) =>
                    {
                        Some(one(parts.get(position)?.value.node))
                    }
                    _ => None,
                })
                .collect(),
            (Node::Add(terms), None)
                if terms
                    .iter()
                    .any(|term| matches!(self.node(term.node), Node::List(_))) =>
            {
                terms
                    .iter()
                    .flat_map(|term| match self.node(term.node) {
                        Node::List(_) => self.group(term.node, None),
                        _ => vec![GroupMember {
                            node: term.node,
                            is_spread: true,
                        }],
                    })
                    .collect()
            }
            (Node::Call(call), _)
                if call.arguments.is_empty()
                    && let Node::Member(receiver, name) = self.node(call.callee) =>
            {
                match (
                    name.as_str(),
                    position,
                    self.node(self.unguarded(*receiver)),
                ) {
                    ("iter" | "into_iter", _, Node::List(_)) => self.group(*receiver, position),
                    ("values", None, Node::Map(entries))
                    | ("items", Some(1), Node::Map(entries))
                        if entries
                            .iter()
                            .all(|(key, _)| key.is_some_and(|key| self.is_literal(key.node))) =>
                    {
                        entries.iter().map(|(_, value)| one(value.node)).collect()
                    }
                    _ => Vec::new(),
                }
            }
            _ => Vec::new(),
        };
        members.truncate(MAX_MEMBERS);
        members
    }
}

impl Builder {
    /// Passes on what the last loop has checked of `part` to the variables of the group that it ran
    /// over, which are among `reads`.
    pub fn check_group(
        &mut self,
        members: Vec<GroupMember>,
        reads: &[Range<usize>],
        repeat: u32,
        [part, checked]: [NodeId; 2],
    ) {
        let span = self.graph.span(part);
        for member in members {
            // `name.as_str()` is read through its receiver.
            let receiver = self
                .graph
                .call(member.node)
                .map(|call| self.graph.node(call.callee).inputs())
                .unwrap_or_default();
            let mut reads = reads
                .iter()
                .flat_map(|range| &self.reads[range.clone()])
                .take(4 * MAX_MEMBERS);
            let Some(read) = reads.find(|read| {
                (read.node == member.node || receiver.contains(&read.node)) && self.is_current(read)
            }) else {
                continue;
            };
            let (place, subject) = (read.place.clone(), read.node);
            let value = self.current(&place, span);
            let check = GroupCheck {
                value,
                subject,
                member,
                repeat,
                part,
                checked,
            };
            let node = self.add(Node::GroupChecked(check), self.graph.span(value));
            self.refine(&place, Operand { node, span });
        }
    }
}
