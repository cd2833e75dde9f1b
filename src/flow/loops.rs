//! The values that variables take in and after a loop.

use super::evaluator::{At, Evaluator, Frame, FrameId, Mode};
use super::value::{Lazy, Value};
use crate::graph::{Loop, Node, NodeId};
use crate::library::Operation;

/// The longest written-out collection that a loop is run over element by element.
const MAX_UNROLLED: usize = 32;
/// Through how many other variables a value is followed around a loop.
const MAX_EXTRA_ROUNDS: usize = 3;

impl<'p> Evaluator<'p> {
    /// A variable at the top of the body: as it was before the loop, or after some rounds.
    pub fn carried(&mut self, frame: FrameId, repeat: u32, top: NodeId) -> Value<'p> {
        let body = &self.graph(frame).loops[repeat as usize];
        let Some(&[_, initial, next]) = body.variables.iter().find(|variable| variable[0] == top)
        else {
            return Value::Never;
        };
        let before = self.value(frame, initial);
        if self.mode == Mode::Shape && !matches!(before, Value::Never | Value::None) {
            return before;
        }
        let start = body
            .variables
            .iter()
            .map(|&[top, initial, _]| (top, self.lazy(frame, initial)))
            .collect();
        let mut round = self.round(frame, &body.nodes, start);
        let after = self.value(round, next);
        // An object that is only handed to calls, none of which changes it, stays as it is.
        if after.is_same(&before) && self.graph(frame).object(next) == top {
            return before;
        }
        let mut values = vec![before, after];
        // A value takes a round to pass from one variable to another.
        for _ in 0..self
            .variables_behind(frame, body, top, next)
            .min(MAX_EXTRA_ROUNDS)
        {
            let start = body
                .variables
                .iter()
                .map(|&[other, initial, next]| {
                    (
                        other,
                        if other == top {
                            self.lazy(frame, initial)
                        } else {
                            self.lazy(round, next)
                        },
                    )
                })
                .collect();
            round = self.round(frame, &body.nodes, start);
            values.push(self.value(round, next));
        }
        Value::union(values)
    }

    /// How many other variables that the loop changes go into this one.
    fn variables_behind(&self, frame: FrameId, body: &Loop, top: NodeId, next: NodeId) -> usize {
        let graph = self.graph(frame);
        let (mut pending, mut seen) = (vec![next], rustc_hash::FxHashSet::default());
        let mut count = 0;
        while let Some(node) = pending.pop() {
            match graph.node(node) {
                _ if node == top || !body.nodes.contains(&node) || !seen.insert(node) => {}
                Node::Carried { initial, next, .. }
                    if body.variables.iter().any(|variable| variable[0] == node) =>
                {
                    let is_list = matches!(graph.node(graph.object(*initial)), Node::List(_));
                    if graph.object(*next) != node || is_list {
                        count += 1;
                        pending.push(*next);
                    }
                }
                Node::AfterCall { value, call, .. } => pending.extend([*value, *call]),
                Node::Call(call) => pending.extend(
                    call.arguments
                        .iter()
                        .map(|argument| argument.value.node)
                        .chain([call.callee]),
                ),
                other => pending.extend(other.inputs()),
            }
        }
        count
    }

    pub fn round(
        &mut self,
        outer: FrameId,
        nodes: &std::ops::Range<NodeId>,
        overrides: Vec<(NodeId, Lazy<'p>)>,
    ) -> FrameId {
        let &Frame {
            unit, hops, reach, ..
        } = self.frame(outer);
        self.push(Frame {
            unit,
            nodes: nodes.clone(),
            outer: Some(outer),
            call: None,
            overrides,
            hop: None,
            hops,
            reach,
        })
    }

    /// A variable after the loop. A loop over a short written-out list is run exactly, which
    /// matters where it applies a list of replacements or checks.
    pub fn looped(&mut self, frame: FrameId, repeat: u32, top: NodeId) -> Value<'p> {
        let body = &self.graph(frame).loops[repeat as usize];
        let Some((iterable, element)) = body
            .over
            .filter(|_| self.mode == Mode::Full && !body.breaks)
        else {
            return self.value(frame, top);
        };
        let Some(elements) = self.written_elements(frame, iterable) else {
            return self
                .escaped_by_loop(frame, body, top)
                .unwrap_or_else(|| self.value(frame, top));
        };
        let mut state: Vec<_> = body
            .variables
            .iter()
            .map(|&[top, initial, _]| (top, self.lazy(frame, initial)))
            .collect();
        for value in elements {
            state.push((element, value));
            let round = self.round(frame, &body.nodes, state);
            state = body
                .variables
                .iter()
                .map(|&[top, _, next]| (top, self.lazy(round, next)))
                .collect();
        }
        state
            .iter()
            .find(|(variable, _)| *variable == top)
            .map_or(Value::Never, |(_, last)| self.force(last))
    }

    fn written_elements(&mut self, frame: FrameId, iterable: NodeId) -> Option<Vec<Lazy<'p>>> {
        let graph = self.graph(frame);
        let mut source = iterable;
        while let Some(Node::Member(receiver, _)) = graph
            .call(graph.object(source))
            .map(|call| graph.node(call.callee))
        {
            source = *receiver;
        }
        matches!(
            graph.node(graph.object(source)),
            Node::List(_) | Node::Map(_) | Node::Constant(_) | Node::Path(_)
        )
        .then_some(())?;
        let elements: Vec<_> = match self.value(frame, iterable) {
            Value::Collection(list) if list.is_exact() => self.iterated(&list),
            Value::Text(text) => text
                .as_literal()?
                .chars()
                .map(|character| Lazy::Ready(Value::literal(&character.to_string())))
                .collect(),
            _ => return None,
        };
        (elements.len() <= MAX_UNROLLED).then_some(elements)
    }

    /// A collection after a loop has checked each of its elements, keys or values.
    pub fn each_checked(
        &mut self,
        frame: FrameId,
        collection: NodeId,
        iterable: NodeId,
        position: Option<usize>,
        checked: NodeId,
    ) -> Value<'p> {
        let whole = self.value(frame, collection);
        match self.iterated_part(frame, collection, iterable, position) {
            Some(values) if self.mode == Mode::Full => {
                self.with_elements(&whole, self.lazy(frame, checked), values)
            }
            None if self.mode == Mode::Full
                && position.is_none()
                && let Some(separator) = self.separator(frame, collection, iterable) =>
            {
                let part = self.value(frame, checked);
                self.checked_by_parts(&whole, &part, separator, self.at(frame, iterable))
            }
            _ => whole,
        }
    }

    /// A text that is split at `separator`, with each part known to be `part`.
    pub fn checked_by_parts(
        &mut self,
        whole: &Value<'p>,
        part: &Value<'p>,
        separator: Value<'p>,
        at: At,
    ) -> Value<'p> {
        let part = self.each(part, |this, one| match one {
            Value::Opaque(text) if text.elements.is_some() => this.element(one, at),
            _ => one.clone(),
        });
        super::checks::checked_by_parts(whole, part, separator)
    }

    /// The text at which `iterable` splits the whole of `subject`: `name.split(".")`.
    pub fn separator(
        &mut self,
        frame: FrameId,
        subject: NodeId,
        iterable: NodeId,
    ) -> Option<Value<'p>> {
        let graph = self.graph(frame);
        (graph.callee_name(graph.call(graph.object(iterable))?.callee) == "split").then_some(())?;
        let (Operation::Split, operands) = self.operation_with_operands(frame, iterable)? else {
            return None;
        };
        let &[text, separator] = &operands[..] else {
            return None;
        };
        self.is_conversion_of(frame, text, subject)
            .then(|| self.shape(frame, separator))
    }

    /// Whether the given part of what `iterable` yields is a value of `collection` (true), or one
    /// of its keys or elements (false).
    pub fn iterated_part(
        &mut self,
        frame: FrameId,
        collection: NodeId,
        iterable: NodeId,
        position: Option<usize>,
    ) -> Option<bool> {
        if super::narrow::is_same_place(self.graph(frame), collection, iterable) {
            // A map that is iterated in pairs.
            let is_known = position.is_none()
                || self.project.conventions.has_crates && self.is_map(frame, collection);
            return is_known.then_some(position == Some(1));
        }
        let (operation, subject) = self.operation_at(frame, iterable)?;
        let whole = |this: &mut Self| {
            this.iterated_part(frame, collection, subject, None)
                .filter(|values| !values)
        };
        match (operation, position) {
            (Operation::Pass | Operation::Iterate | Operation::Characters | Operation::List, _) => {
                self.iterated_part(frame, collection, subject, position)
            }
            (Operation::Keys, None)
            | (Operation::Items, Some(0))
            | (Operation::Enumerate, Some(1)) => whole(self),
            (Operation::Values, None) | (Operation::Items, Some(1)) => whole(self).map(|_| true),
            _ => None,
        }
    }

    fn is_map(&mut self, frame: FrameId, node: NodeId) -> bool {
        self.shape(frame, node)
            .alternatives()
            .iter()
            .all(super::collections::is_map)
    }
}
