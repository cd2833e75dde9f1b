//! Checks that come after the value has been joined to text, but before that text is used.

use super::builder::Builder;
use super::{Argument, Node, NodeId, Operand};
use crate::syntax::form::Operator;

/// How many values of one text are looked through for the one that was checked.
const MAX_PARTS: usize = 24;

impl Builder {
    /// Builds each variable's text again with `checked` in place of `value`, if it holds that.
    pub fn rejoin(&mut self, value: NodeId, checked: NodeId) {
        self.steps += self.slots.len();
        for slot in 0..self.slots.len() {
            let text = self.slot_value(slot);
            let joins = matches!(
                self.graph.node(text),
                Node::Interpolation(_) | Node::Add(_) | Node::Binary(Operator::Percent, ..)
            );
            if joins
                && self.unchanged[text.0 as usize] != self.unchanged[value.0 as usize]
                && let Some(new) = self.rejoined(text, [value, checked], &mut { MAX_PARTS })
            {
                self.state.set(slot, new);
            }
        }
    }

    fn rejoined(&mut self, node: NodeId, swap: [NodeId; 2], budget: &mut usize) -> Option<NodeId> {
        let [value, checked] = swap;
        if self.unchanged[node.0 as usize] == self.unchanged[value.0 as usize] {
            return Some(checked);
        }
        let mut parts: Vec<Operand> = match self.graph.node(node) {
            Node::Interpolation(parts) | Node::Add(parts) if parts.len() <= *budget => {
                parts.clone()
            }
            &Node::Binary(Operator::Percent, format, values) => vec![format, values],
            Node::List(items) if items.len() <= *budget => {
                items.iter().map(|item| item.value).collect()
            }
            _ => return None,
        };
        *budget = budget.checked_sub(parts.len())?;
        let mut has_changed = false;
        for part in &mut parts {
            if let Some(new) = self.rejoined(part.node, swap, budget) {
                (part.node, has_changed) = (new, true);
            }
        }
        let new = match self.graph.node(node) {
            _ if !has_changed => return None,
            Node::Interpolation(_) => Node::Interpolation(parts),
            Node::Add(_) => Node::Add(parts),
            Node::List(items) => {
                let item = |(old, value): (&Argument, Operand)| Argument {
                    passing: old.passing.clone(),
                    value,
                };
                Node::List(items.iter().zip(parts).map(item).collect())
            }
            _ => Node::Binary(Operator::Percent, parts[0], parts[1]),
        };
        Some(self.add(new, self.graph.span(node)))
    }
}
