//! What the variables hold on one path, and on paths that meet.

use rustc_hash::FxHashMap;

use super::builder::Builder;
use super::{Node, NodeId, Reach};

/// What the variables hold on one path.
#[derive(Clone, Default)]
pub(super) struct State {
    values: Vec<Option<NodeId>>,
    pub reach: Reach,
    /// The call that the path ends with, which might never return.
    pub last_call: Option<NodeId>,
    pub dead: bool,
}

impl State {
    pub fn get(&self, slot: usize) -> Option<NodeId> {
        self.values.get(slot).copied().flatten()
    }

    pub fn set(&mut self, slot: usize, node: NodeId) {
        if self.values.len() <= slot {
            self.values.resize(slot + 1, None);
        }
        self.values[slot] = Some(node);
    }
}

impl Builder {
    /// A copy of the current state, from which another path can start.
    pub fn snapshot(&mut self) -> State {
        self.steps += self.slots.len();
        self.state.clone()
    }

    /// Merges other paths into the current one, with no condition to tell them apart.
    pub fn join_with(&mut self, mut others: Vec<State>) {
        others.retain(|state| !state.dead);
        if self.state.dead {
            let Some(live) = others.pop() else { return };
            self.state = live;
        }
        if others.is_empty() {
            return;
        }
        let mut merged: FxHashMap<Vec<NodeId>, NodeId> = FxHashMap::default();
        for slot in 0..self.slots.len() {
            let (own, initial) = (self.slot_value(slot), self.slots[slot].initial);
            // A path that only adds checks to this one's value adds no value.
            let adds = |node: &NodeId| {
                *node != own
                    && (self.unchanged[node.0 as usize] != self.unchanged[own.0 as usize]
                        || !self.is_refinement(*node, own))
            };
            let mut all: Vec<_> = others
                .iter()
                .map(|state| state.get(slot).unwrap_or(initial))
                .filter(adds)
                .collect();
            if !all.is_empty() {
                all.insert(0, own);
                all.dedup();
                let span = self.graph.span(own);
                let node = *merged
                    .entry(all)
                    .or_insert_with_key(|all| self.add(Node::Either(all.clone()), span));
                self.state.set(slot, node);
            }
        }
        for other in &others {
            self.state.reach = self.common_reach(self.state.reach, other.reach);
        }
        self.state.last_call = None;
    }

    fn is_refinement(&self, mut node: NodeId, of: NodeId) -> bool {
        while let Node::Guard { value: base, .. }
        | Node::With {
            base,
            refines: true,
            ..
        }
        | Node::Same(base) = self.graph.node(node)
        {
            if *base <= of {
                return *base == of;
            }
            node = *base;
        }
        false
    }

    fn common_reach(&self, mut left: Reach, mut right: Reach) -> Reach {
        while left != right {
            let later = if left > right { &mut left } else { &mut right };
            *later = later.and_then(|index| self.graph.assumptions[index as usize].earlier);
        }
        left
    }

    /// Lets the first `slots` variables also hold what these assignments gave them.
    pub fn allow_any_of(&mut self, assignments: std::ops::Range<usize>, slots: usize) {
        let mut values = std::collections::BTreeMap::new();
        for &(slot, node) in self.assigned[assignments]
            .iter()
            .filter(|(slot, _)| *slot < slots)
        {
            values
                .entry(slot)
                .or_insert_with(|| vec![self.slot_value(slot)])
                .push(node);
        }
        let mut merged: FxHashMap<Vec<NodeId>, NodeId> = FxHashMap::default();
        for (slot, all) in values {
            let span = self.graph.span(all[0]);
            let node = *merged
                .entry(all)
                .or_insert_with_key(|all| self.add(Node::Either(all.clone()), span));
            self.state.set(slot, node);
        }
    }
}
