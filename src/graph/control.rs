//! Branches, loops, handlers and functions: where the paths through the code part and meet.

use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::{Builder, UNSET};
use super::places::Place;
use super::{Assumption, Exit, Function, Loop, Node, NodeId, Operand, Parameter, Reach};
use crate::syntax::form::{self, Binding, Constant, Expr, Kind, Name, Operator, Pattern, Span};

/// How many places one condition can tell something about.
const MAX_SUBJECTS: usize = 24;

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

pub(super) struct OpenFunction {
    pub index: u32,
    pub scope: usize,
    /// The slots that follow the objects of the caller.
    twins: Vec<usize>,
    pub captured: FxHashSet<usize>,
}

pub(super) struct Condition {
    node: NodeId,
    subjects: Vec<(Place, NodeId)>,
}

impl Builder {
    pub fn condition(&mut self, expr: Expr) -> Condition {
        let first_read = self.reads.len();
        let node = self.value(expr);
        let mut pending: Vec<usize> = (first_read..self.reads.len()).rev().collect();
        let mut subjects: Vec<(Place, NodeId)> = Vec::new();
        for _ in 0..4 * MAX_SUBJECTS {
            let Some(read) = pending.pop().map(|index| &self.reads[index]) else {
                break;
            };
            let still_there = self.graph.object(self.slot_value(read.place.slot))
                == self.graph.object(read.root)
                || matches!(
                    self.graph.node(self.slot_value(read.place.slot)),
                    Node::With { .. }
                ) && !read.place.keys.is_empty();
            if still_there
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
            }
        }
        Condition { node, subjects }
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
            let done = matches!(self.graph.node(value), Node::Guard { condition: guarded, .. } if *guarded == condition.node);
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
        let before = self.state.clone();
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
    fn fork(
        &mut self,
        condition: Expr,
        first: impl FnOnce(&mut Self) -> NodeId,
        second: impl FnOnce(&mut Self) -> NodeId,
    ) -> (NodeId, NodeId, NodeId) {
        let (condition, before, first_start, first_value) = self.scoped(|this| {
            let condition = this.condition(condition);
            let before = this.state.clone();
            this.assume(&condition, true);
            let start = this.state.clone();
            (condition, before, start, first(this))
        });
        let first_end = std::mem::replace(&mut self.state, before.clone());
        self.assume(&condition, false);
        let second_start = self.state.clone();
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
                self.state.set(slot, node);
            }
        }
        self.state.last_call = None;
        (condition.node, first_value, second_value)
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

    /// `value?` and `value.unwrap()`
    pub fn unwrap(&mut self, value: Expr, returns: bool) -> NodeId {
        let span = value.span;
        let condition = self.condition(value);
        let mut link = condition.node;
        while let Node::Call(call) = &mut self.graph.nodes[link.0 as usize] {
            call.unwrapped = true;
            let callee = call.callee;
            let &Node::Member(receiver, _) = self.graph.node(callee) else {
                break;
            };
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
        let (before, first_assignment) = (self.state.clone(), self.assigned.len());
        self.value(body);
        let assignments = first_assignment..self.assigned.len();
        self.value(otherwise);
        let finished = std::mem::replace(&mut self.state, before);
        self.allow_any_of(assignments, self.slots.len());
        let raised = self.state.clone();
        let mut handled = Vec::new();
        for handler in handlers {
            self.value(handler);
            let mut end = std::mem::replace(&mut self.state, raised.clone());
            if let Some(call) = end.last_call.filter(|_| !end.dead) {
                for slot in 0..self.slots.len() {
                    let value = end.get(slot).unwrap_or(self.slots[slot].initial);
                    if value != finished.get(slot).unwrap_or(self.slots[slot].initial) {
                        end.set(
                            slot,
                            self.add(Node::Unless { call, value }, self.graph.span(value)),
                        );
                    }
                }
            }
            handled.push(end);
        }
        self.state = finished;
        self.join_with(handled);
        UNSET
    }

    /// Lets the first `slots` variables also hold what these assignments gave them.
    fn allow_any_of(&mut self, assignments: std::ops::Range<usize>, slots: usize) {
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

    pub fn leave_loop(
        &mut self,
        list: impl FnOnce(&mut (Vec<State>, Vec<State>)) -> &mut Vec<State>,
    ) -> NodeId {
        if let Some(open) = self.loops.last_mut() {
            list(open).push(self.state.clone());
            self.state.dead = true;
        }
        UNSET
    }

    pub fn for_loop(&mut self, pattern: Pattern, iterable: Expr, body: Expr) -> NodeId {
        let span = iterable.span;
        let first_read = self.reads.len();
        let iterable = self.value(iterable);
        let collection = self.reads.get(first_read).map(|read| read.place.clone());
        let mut parts = Vec::new();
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
        self.join_with(breaks);
        UNSET
    }

    pub fn while_loop(&mut self, condition: Expr, body: Expr) -> NodeId {
        let span = condition.span;
        let endless = matches!(condition.kind, Kind::Constant(Constant::Bool(true)));
        let first_node = self.next_id();
        let (_, breaks) = self.repeat(span, |this| {
            let condition = this.condition(condition);
            let mut ended = this.state.clone();
            this.assume(&condition, true);
            this.value(body);
            std::mem::swap(&mut this.state, &mut ended);
            this.assume(&condition, false);
            std::mem::swap(&mut this.state, &mut ended);
            (None, Some(ended))
        });
        self.state.dead |= endless;
        self.join_with(breaks);
        // `break value` is not followed, so the loop's value may come from any call in it.
        let calls = self
            .graph
            .calls
            .iter()
            .rev()
            .take_while(|&&call| call >= first_node)
            .copied()
            .collect();
        self.add(Node::Unknown(calls), span)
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
        let before = self.state.clone();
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
        for &(_, initial, top) in &tops {
            self.graph.nodes[top.0 as usize] = Node::Same(initial);
        }
        // A parameter's name comes after its twin, and decides what both carry.
        for &(slot, initial, top) in tops.iter().rev() {
            let next = bottom.get(slot).filter(|_| !bottom.dead).unwrap_or(top);
            if next != top && variables.iter().all(|known| known[0] != top) {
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
            for &(slot, _, top) in tops
                .iter()
                .filter(|(_, _, top)| variables.iter().any(|known| known[0] == *top))
            {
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

    pub fn function(&mut self, function: form::Function) -> u32 {
        let form::Function {
            name,
            decorators,
            role,
            mut parameters,
            returns,
            body,
        } = function;
        let defaults: Vec<_> = parameters
            .iter_mut()
            .map(|parameter| parameter.default.take().map(|value| self.operand(value)))
            .collect();
        let index = self.graph.functions.len() as u32;
        let first = self.next_id();
        self.graph.functions.push(Function {
            name,
            decorators,
            role,
            parameters: Vec::new(),
            returns,
            has_body: body.is_some(),
            exits: Vec::new(),
            yields: Vec::new(),
            nodes: first..NodeId(u32::MAX),
        });
        let outside = (self.state.clone(), std::mem::take(&mut self.loops));
        let (outer_slots, first_assignment, first_capture) =
            (self.slots.len(), self.assigned.len(), self.captures.len());
        self.state.dead = false;
        self.scoped(|this| {
            this.functions.push(OpenFunction {
                index,
                scope: this.scopes.len() - 1,
                twins: Vec::new(),
                captured: FxHashSet::default(),
            });
            for ((position, parameter), default) in (0..).zip(parameters).zip(defaults) {
                let form::Parameter {
                    name,
                    pattern,
                    kind,
                    declared,
                    span,
                    ..
                } = parameter;
                let node = this.add(
                    Node::Parameter {
                        function: index,
                        index: position,
                    },
                    span,
                );
                let twin = this.new_slot(Name::default(), node);
                if let Some(open) = this.functions.last_mut() {
                    open.twins.push(twin);
                }
                match pattern {
                    Some(pattern) => drop(this.bind(pattern, Operand { node, span })),
                    None => {
                        let slot = this.assign(name.clone(), Binding::New, Operand { node, span });
                        this.slots[slot].twin = Some(twin);
                    }
                }
                this.graph.functions[index as usize]
                    .parameters
                    .push(Parameter {
                        name,
                        kind,
                        declared,
                        default,
                        span,
                        node,
                    });
            }
            if let Some(body) = body {
                this.tail(body);
            }
            this.graph.functions[index as usize].nodes.end = this.next_id();
            this.bind_late_captures(first_capture);
            this.functions.pop();
        });
        (self.state, self.loops) = outside;
        // The function may be called at any time from here on, and may change what it captures.
        let changes_module = self.functions.is_empty();
        self.allow_any_of(
            first_assignment..self.assigned.len(),
            if changes_module {
                self.slots.len()
            } else {
                outer_slots
            },
        );
        index
    }

    /// Returns the value of an expression, from each of its branches apart.
    pub fn tail(&mut self, expr: Expr) {
        let last = |this: &mut Self, mut statements: Vec<Expr>| {
            let result = statements.pop().unwrap_or(Expr::none(expr.span));
            for statement in statements {
                this.value(statement);
            }
            this.tail(result);
        };
        match expr.kind {
            Kind::If(parts) => {
                let [condition, then, otherwise] = *parts;
                let arm = |expr| {
                    |this: &mut Self| {
                        this.tail(expr);
                        UNSET
                    }
                };
                self.fork(condition, arm(then), arm(otherwise));
            }
            Kind::Block(statements) => self.scoped(|this| last(this, statements)),
            Kind::Sequence(statements) => last(self, statements),
            kind => {
                let value = self.operand(Expr::new(kind, expr.span));
                self.exit(value);
                self.state.dead = true;
            }
        }
    }

    fn exit(&mut self, value: Operand) {
        let Some(open) = self.functions.last().filter(|_| !self.state.dead) else {
            return;
        };
        let parameters = open
            .twins
            .iter()
            .map(|&twin| self.slot_value(twin))
            .collect();
        let exit = Exit {
            value,
            parameters,
            reach: self.state.reach,
            last_call: self.state.last_call,
        };
        self.graph.functions[open.index as usize].exits.push(exit);
    }
}
