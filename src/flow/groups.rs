//! Checks that are made of several values at once.

use super::effects::parameter_for;
use super::evaluator::{At, Evaluator, FrameId, Mode};
use super::narrow::Question;
use super::value::{Argument, Callable, Lazy, Value};
use crate::graph::{GroupCheck, GroupMember, Node, NodeId};
use crate::syntax::form::{ParameterKind, Passing};

impl<'p> Evaluator<'p> {
    /// A variable after a loop has run its body with it.
    pub fn group_checked(&mut self, frame: FrameId, check: &GroupCheck) -> Value<'p> {
        let whole = self.value(frame, check.value);
        if self.mode == Mode::Shape
            || !self.is_conversion_of(frame, check.member.node, check.subject)
        {
            return whole;
        }
        let body = &self.graph(frame).loops[check.repeat as usize];
        let run = |this: &mut Self, given| {
            let round = this.round(frame, &body.nodes, vec![(check.part, Lazy::Ready(given))]);
            Some(this.value(round, check.checked))
        };
        self.as_member(&whole, frame, check.member, run)
            .unwrap_or(whole)
    }

    /// The subject after a test of each member of a group, if it is one of them.
    pub fn tested_in_group(
        &mut self,
        value: &Value<'p>,
        question: Question,
        group: NodeId,
        test: impl FnOnce(&mut Self, Value<'p>) -> Option<Value<'p>>,
    ) -> Option<Value<'p>> {
        let Question { frame, subject, .. } = question;
        let members = self.graph(frame).group(group, None);
        let member = members
            .into_iter()
            .find(|member| self.is_conversion_of(frame, member.node, subject))?;
        self.as_member(value, frame, member, test)
    }

    fn as_member(
        &mut self,
        value: &Value<'p>,
        frame: FrameId,
        member: GroupMember,
        test: impl FnOnce(&mut Self, Value<'p>) -> Option<Value<'p>>,
    ) -> Option<Value<'p>> {
        if !member.is_spread {
            return test(self, value.clone());
        }
        let element = self.element(value, self.at(frame, member.node));
        let checked = test(self, element)?;
        Some(self.with_elements(value, Lazy::Ready(checked), false))
    }

    /// An argument that `*names` or `**names` takes, after the function has gone through them all.
    pub fn left_among_rest(
        &mut self,
        callable: &Callable<'p>,
        all: &[Argument<'p>],
        position: usize,
        at: At,
    ) -> Option<Value<'p>> {
        let function = self.function(callable)?;
        let kind = match all.get(position)?.passing {
            Passing::Positional => ParameterKind::Rest,
            Passing::Keyword(_) => ParameterKind::KeywordRest,
            _ => return None,
        };
        let index = function
            .parameters
            .iter()
            .position(|parameter| parameter.kind == kind)?;
        let graph = &self.project.unit(callable.item).graph;
        let is_gone_through = function.exits.iter().all(|exit| {
            matches!(
                graph.node(graph.unguarded(exit.parameters[index])),
                Node::EachChecked { collection, .. }
                    if graph.object(*collection) == function.parameters[index].node
            )
        });
        let is_plain = all
            .iter()
            .all(|argument| matches!(argument.passing, Passing::Positional | Passing::Keyword(_)));
        (is_gone_through && is_plain).then_some(())?;
        // With the others left out, what is known of the elements is known of this one.
        let is_kept = |&(at, _): &(usize, &Argument<'p>)| {
            at == position || parameter_for(function, all, at).is_some()
        };
        let kept = all
            .iter()
            .enumerate()
            .filter(is_kept)
            .map(|(_, argument)| argument.clone());
        let frame = self.enter(callable, kept.collect(), at)?;
        let mut ends = Vec::new();
        for exit in self.exits(frame, function) {
            let Value::Collection(rest) = self.value(frame, exit.parameters[index]) else {
                return None;
            };
            ends.extend(rest.items.iter().map(|item| item.value.clone()));
        }
        Some(self.force_all(&ends))
    }
}
