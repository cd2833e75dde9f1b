//! Recognises an escaper that is written as a loop over characters, by running it on each mark.

use std::ops::Range;

use super::evaluator::{At, Evaluator, FrameId, Mode};
use super::members::patched;
use super::text::{Part, Text};
use super::value::{CollectionKind, Item, Lazy, Shape, Value};
use crate::graph::{Loop, Node, NodeId};
use crate::syntax::form::Constant;
use crate::template::Transform;

/// An escaper keeps these as they are. They stand for all characters that are not marks.
const ORDINARY: &str = "a0Zé";
const MARKS: &str = "'\"`\\[](){}<>!#$%&*+,-./:;=?@^_|~ \0\t\n\r\x1a";

impl<'p> Evaluator<'p> {
    /// A buffer, or the object that holds one, after a loop has escaped a text into it.
    pub fn escaped_by_loop(
        &mut self,
        frame: FrameId,
        body: &Loop,
        top: NodeId,
    ) -> Option<Value<'p>> {
        let graph = self.graph(frame);
        let (iterable, element) = body.over?;
        let &[_, initial, next] = body.variables.iter().find(|variable| variable[0] == top)?;
        (self.names_character(frame, &body.nodes) || self.is_characters(frame, element))
            .then_some(())?;
        let at = self.at(frame, next);
        let is_inside = |store: &&crate::graph::Store| {
            body.nodes.contains(&store.value.node) && graph.object(next) != graph.object(top)
        };
        let mut fields = graph.stores.iter().filter(is_inside);
        let field = fields.next().map(|store| &store.field);
        fields
            .all(|store| Some(&store.field) == field)
            .then_some(())?;

        let owner = self.value(frame, initial);
        let before = field.map_or_else(|| owner.clone(), |field| self.member(&owner, field, at));
        let holding = |buffer| match field {
            Some(field) => patched(
                Lazy::Ready(owner.clone()),
                field.clone(),
                Lazy::Ready(buffer),
            ),
            None => buffer,
        };
        // What the buffer holds already must not decide a condition.
        let earlier = Text::stand_in("");
        let is_list = super::strings::is_list(&before);
        let start = holding(if is_list {
            Value::tuple([Lazy::Ready(Value::Text(earlier.clone()))])
        } else {
            Value::Text(earlier.clone())
        });
        let transform = self.tabulated(|this, character| {
            let unassigned = body.variables.iter().filter(|&&[other, _, next]| {
                other != top && graph.object(next) == graph.object(other)
            });
            let overrides = unassigned
                .map(|&[other, initial, _]| (other, this.lazy(frame, initial)))
                .chain([
                    (top, Lazy::Ready(start.clone())),
                    (element, Lazy::Ready(character)),
                ])
                .collect();
            let round = this.round(frame, &body.nodes, overrides);
            let mut after = this.value(round, next);
            if let Some(field) = field {
                after = this.member(&after, field, at);
            }
            match after {
                Value::Text(text) => added_to(&earlier, &text),
                Value::Collection(_) => {
                    added_to(&earlier, &this.join(&after, Text::literal(""), at))
                }
                _ => None,
            }
        })?;
        let source = self.value(frame, element);
        let escaped = self.transform(&source, &transform, at);
        Some(holding(if is_list {
            let mut items = self.items_of(&before, at);
            items.push(Item::one(Lazy::Ready(escaped)));
            Value::collection(CollectionKind::List, items)
        } else {
            let parts = vec![
                (self.text_of(&before, at), at.span),
                (self.text_of(&escaped, at), graph.span(iterable)),
            ];
            Value::Text(Text::splice(parts, at))
        }))
    }

    /// `"''" if c == "'" else c for c in text`, as one escaped text.
    pub fn escaped_by_comprehension(&mut self, frame: FrameId, node: NodeId) -> Option<Value<'p>> {
        let &Node::Comprehension {
            element,
            key: None,
            value,
            filtered: false,
            ..
        } = self.graph(frame).node(node)
        else {
            return None;
        };
        let nodes = element..node;
        (self.mode == Mode::Full && self.names_character(frame, &nodes)).then_some(())?;
        let transform = self.tabulated(|this, character| {
            let round = this.round(frame, &nodes, vec![(element, Lazy::Ready(character))]);
            Some(this.value(round, value.node).as_literal()?.to_string())
        })?;
        let source = self.value(frame, element);
        let escaped = self.transform(&source, &transform, self.at(frame, node));
        Some(Value::tuple([Lazy::Ready(escaped)]))
    }

    /// `text.chars().map(function)`, as one escaped text.
    pub fn escaped_by_function(
        &mut self,
        element: &Value<'p>,
        function: &Lazy<'p>,
        at: At,
    ) -> Option<Value<'p>> {
        (self.mode == Mode::Full && is_character(element)).then_some(())?;
        let transform = self.tabulated(|this, character| {
            let result = this.call_value(function, &[character.into()], at);
            Some(result.as_literal()?.to_string())
        })?;
        let escaped = Lazy::Ready(self.transform(element, &transform, at));
        Some(Value::collection(
            CollectionKind::Iterator,
            vec![Item::one(escaped)],
        ))
    }

    /// The transform that `image` is, if it gives one text for each character and changes only
    /// marks.
    fn tabulated(
        &mut self,
        mut image: impl FnMut(&mut Self, Value<'p>) -> Option<String>,
    ) -> Option<Transform> {
        let mut table = Vec::new();
        for character in ORDINARY.chars().chain(MARKS.chars()) {
            let from = character.to_string();
            let to = image(self, Value::literal(&from))?;
            if to != from {
                MARKS.contains(character).then_some(())?;
                table.push((character, to));
            }
        }
        (!table.is_empty()).then(|| Transform::Characters(table.into()))
    }

    /// Whether some code names a mark that needs escaping, which spares other loops a trial run.
    fn names_character(&self, frame: FrameId, nodes: &Range<NodeId>) -> bool {
        let graph = self.graph(frame);
        (nodes.start.0..nodes.end.0).any(|node| {
            matches!(
                graph.node(NodeId(node)),
                Node::Constant(Constant::Text(text))
                    if matches!(text.as_str(), "'" | "\"" | "`" | "\\" | "]")
            )
        })
    }

    fn is_characters(&mut self, frame: FrameId, element: NodeId) -> bool {
        let graph = self.graph(frame);
        graph
            .node(element)
            .inputs()
            .first()
            .is_some_and(|&iterable| {
                graph
                    .call(graph.object(iterable))
                    .is_some_and(|call| graph.callee_name(call.callee) == "chars")
            })
    }
}

fn is_character(value: &Value<'_>) -> bool {
    value
        .opaques()
        .any(|opaque| matches!(opaque.shape, Shape::Character))
}

/// What `text` has after `start`, if that is one literal on every path.
fn added_to(start: &Text<'_>, text: &Text<'_>) -> Option<String> {
    if text.id() == start.id() {
        return Some(String::new());
    }
    let Part::Sequence(parts) = text.part() else {
        return None;
    };
    let (first, rest) = parts.split_first()?;
    rest.iter()
        .try_fold(added_to(start, first)?, |added, part| {
            Some(added + &spelled(part)?)
        })
}

fn spelled(text: &Text<'_>) -> Option<String> {
    match text.part() {
        Part::Literal(literal) => Some(literal.to_string()),
        Part::Sequence(parts) => parts.iter().map(spelled).collect(),
        _ => None,
    }
}
