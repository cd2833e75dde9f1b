//! Decides conditions that are the same on every run, without asking the project for more code.

use std::mem::discriminant;

use super::evaluator::{Evaluator, FrameId};
use super::value::{Lazy, Value};
use crate::graph::{Handed, Node, NodeId, Reach};
use crate::library::{Meaning, Operation};
use crate::project::Symbol;
use crate::syntax::form::{Constant, Operator, Passing};

const MAX_DEPTH: u32 = 16;

impl Evaluator<'_> {
    pub fn truth(&mut self, frame: FrameId, node: NodeId) -> Option<bool> {
        self.truth_within(frame, node, MAX_DEPTH)
    }

    /// Whether the conditions on the way to a point can all hold.
    pub fn is_reachable(&mut self, frame: FrameId, reach: Reach) -> bool {
        self.graph(frame)
            .assumptions(reach)
            .take(64)
            .all(|(condition, holds)| self.truth(frame, condition) != Some(!holds))
    }

    fn truth_within(&mut self, frame: FrameId, node: NodeId, depth: u32) -> Option<bool> {
        let depth = depth.checked_sub(1).filter(|_| self.spend(1))?;
        let constant = match self.written(frame, node, depth) {
            Err(known) => known?,
            Ok((frame, node)) => match self.graph(frame).node(node) {
                Node::Success(_) | Node::Function(_) => return Some(true),
                Node::Failure => return Some(false),
                Node::Binary(operator @ (Operator::And | Operator::Or), left, right) => {
                    let stops_on = *operator == Operator::Or;
                    let sides =
                        [left, right].map(|side| self.truth_within(frame, side.node, depth));
                    return if sides.contains(&Some(stops_on)) {
                        Some(stops_on)
                    } else {
                        sides[0].and(sides[1])
                    };
                }
                _ => self.constant(frame, node, depth)?,
            },
        };
        match constant {
            Constant::None => Some(false),
            Constant::Bool(holds) => Some(holds),
            Constant::Integer(number) => Some(number != 0),
            Constant::Text(text) => Some(!text.is_empty()),
            Constant::Number => None,
        }
    }

    fn constant(&mut self, frame: FrameId, node: NodeId, depth: u32) -> Option<Constant> {
        let depth = depth.checked_sub(1).filter(|_| self.spend(1))?;
        let (frame, node) = match self.written(frame, node, depth) {
            Ok(place) => place,
            Err(known) => return known,
        };
        let graph = self.graph(frame);
        let holds = match graph.node(node) {
            Node::Constant(constant) => {
                return Some(constant.clone()).filter(|constant| *constant != Constant::Number);
            }
            Node::Not(inner) => !self.truth_within(frame, *inner, depth)?,
            Node::Binary(Operator::Equal, left, right) => {
                let (left, right) = (
                    self.constant(frame, left.node, depth)?,
                    self.constant(frame, right.node, depth)?,
                );
                let is_number = |constant: &Constant| {
                    matches!(constant, Constant::Bool(_) | Constant::Integer(_))
                };
                // In Python, `1 == True`.
                (!is_number(&left)
                    || !is_number(&right)
                    || discriminant(&left) == discriminant(&right))
                .then_some(left == right)?
            }
            Node::Binary(Operator::In, needle, list)
                if let Some(Constant::Text(text)) = self.constant(frame, list.node, depth) =>
            {
                let Constant::Text(needle) = self.constant(frame, needle.node, depth)? else {
                    return None;
                };
                text.contains(needle.as_str())
            }
            Node::Binary(Operator::In, needle, list) => {
                let (needle, Node::List(items)) = (
                    self.constant(frame, needle.node, depth)?,
                    graph.node(list.node),
                ) else {
                    return None;
                };
                let items = items.iter().map(|item| {
                    self.constant(frame, item.value.node, depth)
                        .filter(|_| item.passing == Passing::Positional)
                });
                items.collect::<Option<Vec<_>>>()?.contains(&needle)
            }
            _ => return None,
        };
        Some(Constant::Bool(holds))
    }

    /// Whether a call takes a value neither by a mutable reference nor to change it.
    fn leaves_alone(&self, frame: FrameId, call: NodeId, handed: Handed) -> bool {
        let graph = self.graph(frame);
        graph.call(call).is_some_and(|call| match handed {
            Handed::Argument(position) | Handed::Converted(position) => {
                call.arguments[position as usize].passing != Passing::Mutable
            }
            Handed::Receiver | Handed::Chained => {
                let meaning = self
                    .project
                    .catalog
                    .method(graph.callee_name(call.callee), None);
                matches!(
                    meaning,
                    Some(Meaning::Does(Operation::Consists(_) | Operation::Text))
                )
            }
        })
    }

    /// Follows names, arguments and decided branches to where a value is written. A value that is
    /// written nowhere is an error, which holds it if it is a constant.
    fn written(
        &mut self,
        frame: FrameId,
        node: NodeId,
        depth: u32,
    ) -> Result<(FrameId, NodeId), Option<Constant>> {
        let depth = depth.checked_sub(1).ok_or(None)?;
        let graph = self.graph(frame);
        let (frame, fixed) = self.home(frame, node);
        let lazy = match (fixed.cloned(), graph.node(node)) {
            (Some(lazy), _) => lazy,
            (
                None,
                Node::Same(inner) | Node::Typed(inner, _) | Node::Guard { value: inner, .. },
            ) => self.lazy(frame, *inner),
            // A constant in a variable is beyond the reach of a call, unless that can take a
            // reference.
            (
                None,
                &Node::AfterCall {
                    ref value,
                    call,
                    handed,
                },
            ) if self.project.conventions.shares_objects
                || self.leaves_alone(frame, call, handed) =>
            {
                self.lazy(frame, *value)
            }
            (
                None,
                Node::Branch {
                    condition,
                    then,
                    otherwise,
                },
            ) => {
                let holds = self.truth_within(frame, *condition, depth).ok_or(None)?;
                self.lazy(frame, if holds { *then } else { *otherwise })
            }
            (None, Node::Parameter { function, index }) => {
                self.plain_argument(frame, *function, *index).ok_or(None)?
            }
            (None, Node::Path(path)) if !path.name().contains(char::is_lowercase) => {
                let (Symbol::Variable(item, node), []) =
                    self.project.resolve(self.item(frame), path)
                else {
                    return Err(None);
                };
                let graph = &self.project.unit(item).graph;
                let node = if let Node::Typed(inner, _) = graph.node(node) {
                    *inner
                } else {
                    node
                };
                let Node::Constant(constant) = graph.node(node) else {
                    return Err(None);
                };
                return Err(self
                    .writers(item.file, path.name())
                    .is_empty()
                    .then(|| constant.clone()));
            }
            _ => return Ok((frame, node)),
        };
        match lazy {
            Lazy::Node(frame, operand) => self.written(frame, operand.node, depth),
            Lazy::Ready(Value::Text(text)) => Err(text.as_literal().cloned().map(Constant::Text)),
            _ => Err(None),
        }
    }
}
