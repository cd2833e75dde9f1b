//! Loops, whose bodies are run once with a stand-in for what each variable carries round.

use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::{Builder, UNSET};
use super::state::State;
use super::{Loop, Node, NodeId, Operand};
use crate::syntax::form::{Constant, Expr, Kind, Pattern, Span};

impl Builder {
    pub fn leave_loop(
        &mut self,
        list: impl FnOnce(&mut (Vec<State>, Vec<State>)) -> &mut Vec<State>,
    ) -> NodeId {
        let state = self.snapshot();
        if let Some(open) = self.loops.last_mut() {
            list(open).push(state);
            self.state.dead = true;
        }
        UNSET
    }

    /// A loop, and what runs after it unless it breaks.
    pub fn any_loop(&mut self, repeated: Expr, otherwise: Option<Expr>) -> NodeId {
        let first_break = self.break_values.len();
        let (breaks, span) = match repeated.kind {
            Kind::For(pattern, iterable, body) => (self.for_loop(pattern, *iterable, *body), None),
            Kind::While(condition, body) => {
                let span = condition.span;
                (self.while_loop(*condition, *body), Some(span))
            }
            _ => return UNSET,
        };
        if let Some(otherwise) = otherwise {
            self.value(otherwise);
            if let Some(other) = breaks.first() {
                let mut end = std::mem::take(&mut self.state);
                self.note_last_call(&mut end, other);
                self.state = end;
            }
        }
        self.join_with(breaks);
        let values = self.break_values[first_break..].to_vec();
        span.map_or(UNSET, |span| self.add(Node::Either(values), span))
    }

    /// Leaves the state in which the loop ends by itself, and gives those that break.
    fn for_loop(&mut self, pattern: Pattern, iterable: Expr, body: Expr) -> Vec<State> {
        let span = iterable.span;
        let first_read = self.reads.len();
        let iterable = self.value(iterable);
        let collection = self.reads.get(first_read).map(|read| read.place.clone());
        let reads = [
            first_read..self.reads.len(),
            self.reads_behind
                .get(&self.graph.object(iterable))
                .cloned()
                .unwrap_or_default(),
        ];
        let (repeat, mut parts) = (self.graph.loops.len() as u32, Vec::new());
        let (bottom, breaks) = self.repeat(span, |this| {
            let element = this.add(Node::Element(iterable), span);
            let first_assignment = this.assigned.len();
            this.bind(
                pattern,
                Operand {
                    node: element,
                    span,
                },
            );
            parts = this.assigned[first_assignment..].to_vec();
            this.value(body);
            (Some((iterable, element)), None)
        });
        if let Some(place) = collection.filter(|_| breaks.is_empty() && !bottom.dead) {
            for (slot, part) in parts {
                let Some(checked) = bottom
                    .get(slot)
                    .filter(|&end| end != part && self.graph.object(end) == part)
                else {
                    continue;
                };
                let position = match self.graph.node(part) {
                    Node::Element(_) => None,
                    Node::Index(element, index) => {
                        match (self.graph.node(*element), self.graph.node(*index)) {
                            (Node::Element(_), Node::Constant(Constant::Integer(position))) => {
                                Some(*position as usize)
                            }
                            _ => continue,
                        }
                    }
                    _ => continue,
                };
                let group = self.graph.group(iterable, position);
                if !group.is_empty() {
                    self.check_group(group, &reads, repeat, [part, checked]);
                }
                let collection = self.current(&place, span);
                let node = self.add(
                    Node::EachChecked {
                        collection,
                        iterable,
                        position,
                        checked,
                    },
                    span,
                );
                self.refine(&place, Operand { node, span });
            }
        }
        breaks
    }

    fn while_loop(&mut self, condition: Expr, body: Expr) -> Vec<State> {
        let span = condition.span;
        let endless = matches!(condition.kind, Kind::Constant(Constant::Bool(true)));
        let (_, breaks) = self.repeat(span, |this| {
            let condition = this.condition(condition);
            let mut ended = this.snapshot();
            this.assume(&condition, true);
            this.value(body);
            std::mem::swap(&mut this.state, &mut ended);
            this.assume(&condition, false);
            std::mem::swap(&mut this.state, &mut ended);
            (None, Some(ended))
        });
        self.state.dead |= endless;
        breaks
    }

    /// Builds a loop, and leaves the state in which it ends by itself. `body` gives the collection
    /// with its element, or else that state. Gives the state at the bottom, and those that break.
    fn repeat(
        &mut self,
        span: Span,
        body: impl FnOnce(&mut Self) -> (Option<(NodeId, NodeId)>, Option<State>),
    ) -> (State, Vec<State>) {
        let repeat = self.graph.loops.len() as u32;
        let first = self.next_id();
        self.graph.loops.push(Loop {
            nodes: first..first,
            over: None,
            variables: Vec::new(),
            breaks: false,
        });
        let before = self.snapshot();
        let mut tops: Vec<(usize, NodeId, NodeId)> = Vec::new();
        for slot in 0..self.slots.len() {
            let initial = self.slot_value(slot);
            let twin = self.slots[slot]
                .twin
                .and_then(|twin| tops.get(twin))
                .filter(|twin| twin.1 == initial)
                .map(|twin| twin.2);
            let top = twin.unwrap_or_else(|| {
                self.add(
                    Node::Carried {
                        repeat,
                        initial,
                        next: initial,
                    },
                    self.graph.span(initial),
                )
            });
            tops.push((slot, initial, top));
            self.state.set(slot, top);
        }
        self.loops.push(Default::default());
        let (over, ended) = self.scoped(body);
        let (breaks, continues) = self.loops.pop().unwrap_or_default();
        self.join_with(continues);
        let bottom = std::mem::replace(&mut self.state, before);

        let mut variables: Vec<[NodeId; 3]> = Vec::new();
        let mut changed = FxHashSet::default();
        for &(_, initial, top) in &tops {
            self.graph.nodes[top.0 as usize] = Node::Same(initial);
        }
        // A parameter's name comes after its twin, and decides what both carry.
        for &(slot, initial, top) in tops.iter().rev() {
            let next = bottom.get(slot).filter(|_| !bottom.dead).unwrap_or(top);
            if next != top && changed.insert(top) {
                variables.push([top, initial, next]);
                if self.unchanged[next.0 as usize] != top {
                    self.graph.nodes[top.0 as usize] = Node::Carried {
                        repeat,
                        initial,
                        next,
                    };
                }
            }
        }
        let nodes = first..self.next_id();
        if let Some(ended) = ended {
            self.state = ended;
        } else {
            let mut looped = FxHashMap::default();
            for &(slot, _, top) in tops.iter().filter(|(_, _, top)| changed.contains(top)) {
                let node = *looped.entry(top).or_insert_with(|| {
                    self.add(Node::Looped { repeat, top }, self.graph.span(top))
                });
                if self.graph.object(bottom.get(slot).unwrap_or(top)) == self.graph.object(top) {
                    self.graph.objects[node.0 as usize] = self.graph.objects[top.0 as usize];
                }
                self.state.set(slot, node);
            }
        }
        for slot in tops.len()..self.slots.len() {
            let (own, end) = (self.slot_value(slot), bottom.get(slot));
            if let Some(end) = end.filter(|&end| end != own) {
                let node = self.add(Node::Either(vec![own, end]), span);
                self.state.set(slot, node);
            }
        }
        self.graph.loops[repeat as usize] = Loop {
            nodes,
            over,
            variables,
            breaks: breaks.iter().any(|state| !state.dead),
        };
        (bottom, breaks)
    }
}
