//! Conditions, branches and handlers: where the paths through the code part.

use rustc_hash::FxHashMap;

use super::builder::{Builder, UNSET};
use super::places::Place;
use super::state::State;
use super::{Argument, Assumption, Node, NodeId, Operand};
use crate::syntax::form::{Constant, Expr, Operator, Span};

/// How many places one condition can tell something about.
const MAX_SUBJECTS: usize = 24;

/// What the name of a function holds if it is worth asking whether it raises on a false argument.
const DEMANDS: [&str; 7] = [
    "assert", "check", "ensure", "expect", "require", "unless", "verify",
];

pub(super) struct Condition {
    node: NodeId,
    subjects: Vec<(Place, NodeId)>,
    /// Its reads, if it does more than compare them.
    tested: std::ops::Range<usize>,
}

impl Builder {
    pub fn condition(&mut self, expr: Expr) -> Condition {
        let (first_read, first_node) = (self.reads.len(), self.next_id());
        let node = self.value(expr);
        self.about(node, first_read, first_node)
    }

    /// A call whose result is not used. One that is handed a test, as `require(name in NAMES)` is,
    /// may return only if that holds.
    pub fn demand(&mut self, expr: Expr) -> NodeId {
        let (first_read, first_node, span) = (self.reads.len(), self.next_id(), expr.span);
        let node = self.call(expr, true).0;
        let graph = &self.graph;
        let may_demand = graph.call(node).is_some_and(|call| {
            let name = graph.callee_name(call.callee);
            let is_test = |first: &Argument| {
                first.value.node >= first_node
                    && matches!(
                        graph.node(first.value.node),
                        Node::Binary(..) | Node::Not(_) | Node::Call(_)
                    )
            };
            call.arguments.first().is_some_and(is_test)
                && DEMANDS.iter().any(|word| name.contains(word))
        });
        if may_demand {
            let returned = self.add(Node::Returned(node), span);
            let condition = self.about(returned, first_read, first_node);
            self.assume(&condition, true);
        }
        node
    }

    /// `TABLE[key]` goes on only if the table has the key, whose read is `first_read`.
    pub fn find_key(&mut self, lookup: NodeId, first_read: usize) {
        let returned = self.add(Node::Returned(lookup), self.graph.span(lookup));
        let mut condition = self.about(returned, first_read, returned);
        let is_key = |(_, subject): &(Place, NodeId)| matches!(self.graph.node(lookup), Node::Index(_, key) if key == subject);
        condition.subjects.retain(is_key);
        self.assume(&condition, true);
    }

    /// The condition that has just been built, from the given read and node on.
    fn about(&self, node: NodeId, first_read: usize, first_node: NodeId) -> Condition {
        let is_test = self.graph.nodes[first_node.0 as usize..]
            .iter()
            .any(|node| matches!(node, Node::Call(_) | Node::Binary(Operator::In, ..)));
        let mut pending: Vec<usize> = (first_read..self.reads.len()).rev().collect();
        let mut subjects: Vec<(Place, NodeId)> = Vec::new();
        for _ in 0..4 * MAX_SUBJECTS {
            let Some(read) = pending.pop().map(|index| &self.reads[index]) else {
                break;
            };
            // That an entry is there says nothing of its text.
            let is_presence = read.is_lookup && !self.is_examined(read.node, first_node);
            if self.is_current(read)
                && !is_presence
                && subjects.len() < MAX_SUBJECTS
                && !subjects.iter().any(|(place, _)| *place == read.place)
            {
                subjects.push((read.place.clone(), read.node));
                // In `found = pattern.match(name); if found:`, the condition is about `name` too.
                let behind = self
                    .reads_behind
                    .get(&self.graph.object(read.node))
                    .filter(|reads| reads.len() <= 8);
                pending.splice(..0, behind.cloned().unwrap_or_default());
                let tested = self.flags.get(&self.graph.unguarded(read.node));
                pending.splice(..0, tested.into_iter().flatten().copied());
            }
        }
        Condition {
            node,
            subjects,
            tested: if is_test {
                first_read..self.reads.len()
            } else {
                0..0
            },
        }
    }

    /// Whether a new value is looked for in a collection or handed to a call.
    fn is_examined(&self, value: NodeId, first_node: NodeId) -> bool {
        let examines = |node: &Node| match node {
            Node::Binary(Operator::In, needle, _) => needle.node == value,
            Node::Call(call) => call
                .arguments
                .iter()
                .any(|argument| argument.value.node == value),
            Node::Member(receiver, _) => *receiver == value,
            _ => false,
        };
        value >= first_node
            && self.graph.nodes[value.0 as usize..]
                .iter()
                .take(32)
                .any(examines)
    }

    /// Notes a variable that starts as a constant or empty, and that a test has changed:
    /// `error = "…"`.
    fn note_flag(&mut self, merged: NodeId, ends: [NodeId; 2], condition: &Condition) {
        let graph = &self.graph;
        let is_blank = |&end: &NodeId| match graph.node(graph.object(end)) {
            Node::Constant(constant) => matches!(constant, Constant::None | Constant::Bool(_)),
            Node::List(items) => items.is_empty(),
            Node::Map(entries) => entries.is_empty(),
            _ => false,
        };
        let earlier = ends.map(|end| self.flags.get(&graph.unguarded(end)));
        if ends.iter().any(is_blank) || earlier.iter().any(Option::is_some) {
            let mut reads: Vec<_> = earlier
                .into_iter()
                .flatten()
                .flatten()
                .copied()
                .chain(condition.tested.clone().take(MAX_SUBJECTS))
                .collect();
            reads.sort_unstable();
            reads.dedup();
            reads.truncate(2 * MAX_SUBJECTS);
            self.flags.insert(merged, reads);
        }
    }

    pub fn assume(&mut self, condition: &Condition, holds: bool) {
        let span = self.graph.span(condition.node);
        self.graph.assumptions.push(Assumption {
            condition: condition.node,
            holds,
            earlier: self.state.reach,
        });
        self.state.reach = Some(self.graph.assumptions.len() as u32 - 1);
        self.state.last_call = None;
        for (place, subject) in &condition.subjects {
            let value = self.current(place, span);
            let done = matches!(
                self.graph.node(value),
                Node::Guard { condition: guarded, .. } if *guarded == condition.node
            );
            if !done
                && !matches!(
                    self.graph.node(value),
                    Node::Constant(_) | Node::Function(_)
                )
            {
                let node = self.add(
                    Node::Guard {
                        value,
                        subject: *subject,
                        condition: condition.node,
                        holds,
                    },
                    self.graph.span(value),
                );
                self.refine(place, Operand { node, span });
                if !condition.tested.is_empty() {
                    self.rejoin(value, node);
                }
            }
        }
    }

    pub fn branch(&mut self, [condition, then, otherwise]: [Expr; 3], span: Span) -> NodeId {
        let (condition, then, otherwise) = self.fork(
            condition,
            |this| this.value(then),
            |this| this.value(otherwise),
        );
        if then == otherwise {
            then
        } else {
            self.add(
                Node::Branch {
                    condition,
                    then,
                    otherwise,
                },
                span,
            )
        }
    }

    pub fn short_circuit(
        &mut self,
        operator: Operator,
        left: Expr,
        right: Expr,
        span: Span,
    ) -> NodeId {
        let (left_span, right_span) = (left.span, right.span);
        let condition = self.condition(left);
        let before = self.snapshot();
        self.assume(&condition, operator == Operator::And);
        let right = self.value(right);
        let after = std::mem::replace(&mut self.state, before);
        self.join_with(vec![after]);
        self.add(
            Node::Binary(
                operator,
                Operand {
                    node: condition.node,
                    span: left_span,
                },
                Operand {
                    node: right,
                    span: right_span,
                },
            ),
            span,
        )
    }

    /// Runs both arms of a condition, and gives the condition and their values.
    pub fn fork(
        &mut self,
        condition: Expr,
        first: impl FnOnce(&mut Self) -> NodeId,
        second: impl FnOnce(&mut Self) -> NodeId,
    ) -> (NodeId, NodeId, NodeId) {
        let (condition, before, first_start, first_value) = self.scoped(|this| {
            let condition = this.condition(condition);
            let before = this.snapshot();
            this.assume(&condition, true);
            let start = this.snapshot();
            (condition, before, start, first(this))
        });
        let first_end = std::mem::replace(&mut self.state, before.clone());
        self.assume(&condition, false);
        let second_start = self.snapshot();
        let second_value = second(self);
        match (first_end.dead, self.state.dead) {
            (true, _) => return (condition.node, second_value, second_value),
            (false, true) => {
                self.state = first_end;
                return (condition.node, first_value, first_value);
            }
            (false, false) => {}
        }

        let second_end = std::mem::replace(&mut self.state, before);
        let both_return = first_end.last_call.is_none() && second_end.last_call.is_none();
        let mut merged = FxHashMap::default();
        for slot in 0..self.slots.len() {
            let held = |state: &State| state.get(slot).unwrap_or(self.slots[slot].initial);
            let ends = [held(&first_end), held(&second_end)];
            if ends[0] == ends[1] {
                self.state.set(slot, ends[0]);
            } else if !both_return || ends != [held(&first_start), held(&second_start)] {
                let node =
                    *merged.entry(ends).or_insert_with(|| {
                        let span = self.graph.span(ends[0]);
                        let [then, otherwise] = [(ends[0], &first_end), (ends[1], &second_end)]
                            .map(|(value, state)| match state.last_call {
                                Some(call) => self.add(Node::Unless { call, value }, span),
                                None => value,
                            });
                        self.add(
                            Node::Branch {
                                condition: condition.node,
                                then,
                                otherwise,
                            },
                            span,
                        )
                    });
                self.note_flag(node, ends, &condition);
                self.state.set(slot, node);
            }
        }
        self.state.last_call = None;
        (condition.node, first_value, second_value)
    }

    /// `value?` and `value.unwrap()`
    pub fn unwrap(&mut self, value: Expr, returns: bool) -> NodeId {
        let span = value.span;
        let condition = self.condition(value);
        let mut link = condition.node;
        while let Node::Call(call) = &mut self.graph.nodes[link.0 as usize] {
            call.unwrapped = true;
            let callee = call.callee;
            let &Node::Member(receiver, ref name) = self.graph.node(callee) else {
                break;
            };
            // These turn a failure into a success.
            if matches!(name.as_str(), "or" | "or_else" | "err") {
                break;
            }
            link = receiver;
        }
        if returns {
            let node = self.add(Node::Failure, span);
            self.exit(Operand { node, span });
        }
        self.assume(&condition, true);
        condition.node
    }

    pub fn try_block(&mut self, body: Expr, otherwise: Expr, handlers: Vec<Expr>) -> NodeId {
        let (before, first_assignment) = (self.snapshot(), self.assigned.len());
        self.value(body);
        let assignments = first_assignment..self.assigned.len();
        self.value(otherwise);
        let finished = std::mem::replace(&mut self.state, before);
        self.allow_any_of(assignments, self.slots.len());
        let raised = self.snapshot();
        self.steps += handlers.len() * self.slots.len();
        let mut handled = Vec::new();
        for handler in handlers {
            if self.gives_up(handler.span) {
                break;
            }
            self.value(handler);
            let mut end = std::mem::replace(&mut self.state, raised.clone());
            self.note_last_call(&mut end, &finished);
            handled.push(end);
        }
        self.state = finished;
        self.join_with(handled);
        UNSET
    }

    /// Makes what a path brings, where `other` differs, depend on the return of its last call.
    pub fn note_last_call(&mut self, end: &mut State, other: &State) {
        let Some(call) = end.last_call.filter(|_| !end.dead) else {
            return;
        };
        for slot in 0..self.slots.len() {
            let [value, others] =
                [&*end, other].map(|state| state.get(slot).unwrap_or(self.slots[slot].initial));
            if value != others {
                end.set(
                    slot,
                    self.add(Node::Unless { call, value }, self.graph.span(value)),
                );
            }
        }
    }

    /// The cleanup runs wherever the body stops, and the code after it only if the body ends well.
    pub fn finally(&mut self, body: Expr, cleanup: Expr) -> NodeId {
        let (before, first_assignment) = (self.snapshot(), self.assigned.len());
        self.value(body);
        let finished = std::mem::replace(&mut self.state, before);
        let first_cleanup = self.assigned.len();
        self.allow_any_of(first_assignment..first_cleanup, self.slots.len());
        self.value(cleanup);
        let cleaned = std::mem::replace(&mut self.state, finished);
        self.state.dead |= cleaned.dead;
        for &(slot, _) in &self.assigned[first_cleanup..] {
            if let Some(value) = cleaned.get(slot) {
                self.state.set(slot, value);
            }
        }
        UNSET
    }
}
