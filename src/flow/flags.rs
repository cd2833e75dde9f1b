//! Tests whose outcome is kept in a variable or handed to a function, and acted on there.

use rustc_hash::FxHashMap;

use super::effects::parameter_for;
use super::evaluator::{Evaluator, FrameId};
use super::narrow::Question;
use super::targets::Target;
use super::value::Value;
use crate::graph::{Handed, Key, Node, NodeId};
use crate::library::Operation;

impl<'p> Evaluator<'p> {
    /// The subject, where a value that was chosen by some conditions has this truth. Only the arms
    /// that can have it were taken.
    pub fn flagged(
        &mut self,
        value: &Value<'p>,
        question: Question,
        flag: NodeId,
        holds: bool,
        known: &mut FxHashMap<NodeId, Value<'p>>,
    ) -> Value<'p> {
        let (frame, graph) = (question.frame, self.graph(question.frame));
        let flag = graph.unguarded(flag);
        let &Node::Branch {
            condition,
            then,
            otherwise,
        } = graph.node(flag)
        else {
            return self.narrowed(value, question, flag, holds);
        };
        if let Some(known) = known.get(&flag) {
            return known.clone();
        }
        let mut arms = Vec::new();
        for (arm, is_taken) in [(then, true), (otherwise, false)] {
            if self
                .truth(frame, arm)
                .or_else(|| self.is_filled(frame, arm).then_some(true))
                != Some(!holds)
            {
                let inside = self.nested(|this| this.flagged(value, question, arm, holds, known));
                arms.push((inside.unwrap_or_else(|| value.clone()), is_taken));
            }
        }
        let result = match &arms[..] {
            // The condition can have gone either way.
            [(first, _), (second, _)] if first.is_same(second) => first.clone(),
            _ => {
                let narrowed = |(inside, is_taken): &(Value<'p>, bool)| {
                    self.narrowed(inside, question, condition, *is_taken)
                };
                Value::union(arms.iter().map(narrowed).collect::<Vec<_>>())
            }
        };
        known.insert(flag, result.clone());
        result
    }

    /// Whether a text or a collection is sure not to be empty.
    fn is_filled(&mut self, frame: FrameId, node: NodeId) -> bool {
        let graph = self.graph(frame);
        match graph.node(graph.unguarded(node)) {
            Node::Interpolation(parts) => parts.iter().any(|part| {
                graph.is_literal(part.node) && self.truth(frame, part.node) == Some(true)
            }),
            Node::With {
                key: Key::Literal(_) | Key::Computed(_),
                refines: false,
                ..
            } => true,
            &Node::AfterCall {
                call,
                handed: Handed::Receiver,
                ..
            } => matches!(self.operation_at(frame, call), Some((Operation::Push, _))),
            _ => false,
        }
    }

    /// The first argument of a call, if the function returns only when that is true.
    pub fn demanded(&mut self, frame: FrameId, node: NodeId) -> Option<NodeId> {
        let call = self.graph(frame).call(node)?;
        let [Target::Project(callable)] = &self.targets(frame, call.callee)[..] else {
            return None;
        };
        let arguments = self.arguments(frame, &call.arguments);
        let (function, all) = (
            self.function(callable)?,
            self.bound_arguments(callable, &arguments),
        );
        let index = parameter_for(function, &all, all.len().checked_sub(arguments.len())?)?;
        let graph = &self.project.unit(callable.item).graph;
        let is_parameter = |node| graph.object(node) == function.parameters[index].node;
        let demands = |(condition, holds): (NodeId, bool)| match graph.node(condition) {
            Node::Not(inner) => !holds && is_parameter(*inner),
            _ => holds && is_parameter(condition),
        };
        let is_demanded = function.has_body
            && function.yields.is_empty()
            && function
                .exits
                .iter()
                .all(|exit| graph.assumptions(exit.reach).any(demands));
        is_demanded.then_some(call.arguments.first()?.value.node)
    }
}
