//! Conversions that only a type chooses, such as `let name: Ident = text.try_into()?`.
//!
//! The project's own conversion is followed, since its checks are what the type is for.

use super::evaluator::{At, Evaluator, Mode};
use super::spelling::compact;
use super::value::{Callable, Declared, Lazy, Opaque, Value};
use crate::graph::{Node, NodeId};
use crate::project::ItemId;

impl<'p> Evaluator<'p> {
    /// What a node gives if it converts its receiver into one of the project's own types.
    pub fn converted(
        &mut self,
        mut node: NodeId,
        declared: Declared<'p>,
        at: At,
    ) -> Option<Value<'p>> {
        (self.project.conventions.has_crates && self.mode == Mode::Full).then_some(())?;
        let graph = self.graph(at.frame);
        while let Node::Unwrapped(inner) | Node::Same(inner) = graph.node(node) {
            node = *inner;
        }
        let Node::Member(receiver, method) = graph.node(graph.call(node)?.callee) else {
            return None;
        };
        let function = match method.as_str() {
            "try_into" => "try_from",
            "parse" => "from_str",
            _ => return None,
        };
        let target = self.conform(self.unknown(at), declared);
        let class = self.class_of(&target)?;
        self.made_by(class, function, self.lazy(at.frame, *receiver), at)
    }

    /// An object that serde makes through `#[serde(try_from = "String")]`.
    pub fn deserialized(&mut self, class: ItemId, input: &Opaque<'p>, at: At) -> Option<Value<'p>> {
        let (text, attributes) = (
            self.project.text(class.file),
            &self.project.unit(class).header.decorators,
        );
        let converts = attributes.iter().any(|attribute| {
            attribute.name() == "serde"
                && compact(attribute.span.text(text), "//").contains("try_from=\"String\"")
        });
        (converts && self.mode == Mode::Full).then_some(())?;
        self.made_by(
            class,
            "try_from",
            Lazy::Ready(self.part_of(input, at).into()),
            at,
        )
    }

    fn made_by(
        &mut self,
        class: ItemId,
        function: &str,
        input: Lazy<'p>,
        at: At,
    ) -> Option<Value<'p>> {
        let function = self.project.member(class, &function.into())?.item()?;
        Some(self.invoke(&Callable::item(function, Vec::new()), &[input.into()], at))
    }
}
