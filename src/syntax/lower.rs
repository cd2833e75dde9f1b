//! What lowering is in every language: a descent through nodes, to a bounded depth.

use super::form::{Definition, Expr, Kind};
use super::limit::{Limit, MAX_NESTING};
use super::tree::Node;

pub trait Lower {
    /// What a node means. This is called with the node's own level counted.
    fn kind(&mut self, node: Node<'_>) -> Kind;

    fn depth(&mut self) -> &mut usize;

    fn definition(&mut self) -> &mut Definition;

    /// Runs `work` one level further down, unless that passes the limit.
    fn nested<T>(&mut self, node: Node<'_>, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if *self.depth() >= MAX_NESTING {
            self.definition().passes(Limit::Nesting, node.span());
            return None;
        }
        *self.depth() += 1;
        let result = work(self);
        *self.depth() -= 1;
        Some(result)
    }

    fn expression(&mut self, node: Node<'_>) -> Expr {
        let kind = self.nested(node, |this| this.kind(node));
        Expr::new(kind.unwrap_or(Kind::Unknown(Vec::new())), node.span())
    }

    /// Any child can be missing from code that did not parse.
    fn optional(&mut self, parent: Node<'_>, node: Option<Node<'_>>) -> Expr {
        node.map_or_else(|| Expr::none(parent.span()), |node| self.expression(node))
    }

    fn field(&mut self, node: Node<'_>, name: &str) -> Expr {
        self.optional(node, node.field(name))
    }
}
