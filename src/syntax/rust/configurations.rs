//! Lowers `cfg_select!` to a choice, since the scan does not know what will be compiled.

use std::ops::Range;

use super::Lowering;
use crate::syntax::form::{Binding, Expr, Kind, Pattern, Span};
use crate::syntax::lower::Lower;
use crate::syntax::tree::Node;

impl Lowering<'_> {
    pub(super) fn configurations(&mut self, inside: &str, start: u32, span: Span) -> Kind {
        let tokens = self.token_ranges(inside, span);
        let text = |token: &Range<usize>| &inside[token.clone()];
        let mut arms = Vec::new();
        for arm in tokens.split(|token| text(token) == "=>").skip(1) {
            // Before the next arrow comes the next arm's condition, with no comma outside brackets.
            let end = match arm {
                [block, ..] if text(block).starts_with('{') => Some(1),
                _ => arm.iter().rposition(|token| text(token) == ","),
            };
            let code = &arm[..end.unwrap_or(arm.len())];
            if let Some((first, last)) = code.first().zip(code.last()) {
                let braces = usize::from(text(first).starts_with('{'));
                let code = first.start + braces..last.end - braces;
                let block = format!("{{{}}}", inside.get(code.clone()).unwrap_or_default());
                let lower = |this: &mut Self, node: Node<'_>| this.expression(node).kind;
                let arm = self.reparse(block, start + code.start as u32, lower);
                arms.push(Expr::new(arm, span));
            }
        }
        let mut statements: Vec<_> = arms.iter_mut().flat_map(hoist_variables).collect();
        let either = |one, other| Expr::branch(Expr::unknown(span), one, other, span);
        // Pairs keep the nesting shallow, however many arms there are.
        while arms.len() > 1 {
            let mut rest = arms.into_iter();
            arms = std::iter::from_fn(|| rest.by_ref().take(2).reduce(either)).collect();
        }
        statements.extend(arms);
        Kind::Sequence(statements)
    }
}

/// Takes the declarations out of a block, so that its variables outlive it.
fn hoist_variables(block: &mut Expr) -> Vec<Expr> {
    let Kind::Block(statements) = &mut block.kind else {
        return Vec::new();
    };
    let hoist = |statement: &mut Expr| {
        let Kind::Assign(Pattern::Bind(name, binding @ Binding::New), _) = &mut statement.kind
        else {
            return None;
        };
        *binding = Binding::Existing;
        let earlier = Expr::new(Kind::Name(name.clone()), statement.span);
        let declared = Kind::Assign(Pattern::Bind(name.clone(), Binding::New), earlier.into());
        Some(Expr::new(declared, statement.span))
    };
    statements.iter_mut().filter_map(hoist).collect()
}
