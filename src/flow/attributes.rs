//! Attributes whose names the code computes: `setattr(self, name, value)`.

use super::evaluator::{At, Evaluator, FrameId, Mode};
use super::value::{Lazy, Value};
use crate::graph::{Graph, Node, NodeId};
use crate::syntax::form::{Constant, Name};

impl<'p> Evaluator<'p> {
    /// What a map that is assigned to [`crate::syntax::form::ATTRIBUTES`] may give one field.
    pub fn attribute(&mut self, map: &Lazy<'p>, name: &Name, at: At) -> Value<'p> {
        let values: Vec<_> = match map {
            Lazy::Any(all) if self.spend(all.len()) => all
                .iter()
                .filter_map(|map| self.nested(|this| this.attribute(map, name, at)))
                .collect(),
            &Lazy::Node(frame, operand)
                if let Node::Map(entries) = self.graph(frame).node(operand.node) =>
            {
                let given = entries.iter().map(|(key, value)| match key {
                    Some(key) => self.set_if_named(frame, key.node, value.node, name, at),
                    None => self.set_from(frame, value.node, name, at),
                });
                given.collect()
            }
            _ => {
                let map = self.force(map);
                vec![self.named_entry(&map, name, at)]
            }
        };
        Value::union(values)
    }

    fn set_if_named(
        &mut self,
        frame: FrameId,
        key: NodeId,
        value: NodeId,
        name: &Name,
        at: At,
    ) -> Value<'p> {
        let mut may_be = |mode| {
            let key = self.briefly(|this| this.in_mode(mode, |this| this.value(frame, key)));
            key.alternatives().iter().any(|one| may_spell(one, name))
        };
        if !may_be(Mode::Shape) || !may_be(Mode::Full) {
            return Value::Never;
        }
        let (graph, given) = (self.graph(frame), self.value(frame, value));
        match map_of_pair(graph, key, value) {
            // A check of the value tells more than its key does.
            Some(map) if given.is_same(&self.value(frame, graph.object(value))) => {
                self.set_from(frame, map, name, at)
            }
            _ => given,
        }
    }

    fn set_from(&mut self, frame: FrameId, map: NodeId, name: &Name, at: At) -> Value<'p> {
        match owner_of_attributes(self.graph(frame), map) {
            Some(owner) => self.member_of_node(frame, owner, name, at),
            None => {
                let map = self.value(frame, map);
                self.named_entry(&map, name, at)
            }
        }
    }

    fn named_entry(&mut self, map: &Value<'p>, name: &Name, at: At) -> Value<'p> {
        self.entry(map, &Lazy::Ready(Value::literal(name)), at)
    }
}

fn may_spell(key: &Value<'_>, name: &Name) -> bool {
    match key {
        Value::Text(text) => match text.as_literals() {
            Some(all) => all.contains(name),
            None => text
                .start()
                .is_none_or(|start| name.starts_with(start.as_str())),
        },
        other => !matches!(other, Value::Never | Value::None),
    }
}

/// The map in `for key, value in map.items()`.
fn map_of_pair(graph: &Graph, key: NodeId, value: NodeId) -> Option<NodeId> {
    let pair = |part, wanted| match *graph.node(graph.object(part)) {
        Node::Index(pair, position) if matches!(graph.node(position), &Node::Constant(Constant::Integer(at)) if at == wanted) => {
            Some(pair)
        }
        _ => None,
    };
    let pair = pair(key, 0).filter(|&own| pair(value, 1) == Some(own))?;
    let &Node::Element(items) = graph.node(pair) else {
        return None;
    };
    receiver_of(graph, items, "items")
}

/// The object in `owner.__dict__`, or in a copy of that.
fn owner_of_attributes(graph: &Graph, map: NodeId) -> Option<NodeId> {
    let map = receiver_of(graph, map, "copy").unwrap_or(map);
    match graph.node(graph.unguarded(map)) {
        Node::Member(owner, name) if name == "__dict__" => Some(*owner),
        _ => None,
    }
}

fn receiver_of(graph: &Graph, call: NodeId, method: &str) -> Option<NodeId> {
    match graph.node(graph.call(call)?.callee) {
        Node::Member(receiver, name) if name == method => Some(*receiver),
        _ => None,
    }
}
