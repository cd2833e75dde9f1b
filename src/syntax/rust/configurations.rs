//! Lowers `cfg_select!` to a choice, since the scan does not know what will be compiled.

use super::Lowering;
use super::item::bind;
use super::scanner::outer_tokens;
use crate::syntax::form::{Binding, Expr, Kind, Name, Pattern, Span};
use crate::syntax::lower::Lower;
use crate::syntax::tree::Node;

impl Lowering<'_> {
    pub(super) fn configurations(&mut self, inside: &str, start: u32, span: Span) -> Kind {
        let tokens: Vec<_> = outer_tokens(inside).collect();
        let written = tokens.split(|&(_, token)| token == "=>").skip(1);
        let depth = Expr::depth_of_chain(written.clone().count());
        self.depth += depth;
        let mut arms = Vec::new();
        for arm in written {
            // Before the next arrow comes the next arm's condition, with no comma outside brackets.
            let end = match arm {
                [(_, block), ..] if block.starts_with('{') => Some(1),
                _ => arm.iter().rposition(|&(_, token)| token == ","),
            };
            let code = &arm[..end.unwrap_or(arm.len())];
            if let Some((&(from, first), &(to, last))) = code.first().zip(code.last()) {
                let braces = usize::from(first.starts_with('{'));
                let code = from + braces..to + last.len() - braces;
                let block = format!("{{{}}}", inside.get(code.clone()).unwrap_or_default());
                let lower = |this: &mut Self, node: Node<'_>| this.expression(node).kind;
                let arm = self.reparse(block, start + code.start as u32, lower);
                arms.push(Expr::new(arm, span));
            }
        }
        self.depth -= depth;
        let mut statements: Vec<_> = arms.iter_mut().flat_map(hoist_variables).collect();
        let otherwise = arms.pop().unwrap_or(Expr::unknown(span));
        let clauses = arms.into_iter().map(|arm| (Expr::unknown(span), arm, span));
        statements.push(Expr::first_of(clauses.collect(), otherwise));
        Kind::Sequence(statements)
    }
}

/// Takes the declarations out of a block, so that its variables outlive it.
fn hoist_variables(block: &mut Expr) -> Vec<Expr> {
    let Kind::Block(statements) = &mut block.kind else {
        return Vec::new();
    };
    let mut names = Vec::new();
    for statement in statements {
        if let Kind::Assign(pattern, _) = &mut statement.kind {
            reuse_variables(pattern, &mut names);
        }
    }
    let declare = |name: Name| bind(name.clone(), Expr::new(Kind::Name(name), block.span));
    names.into_iter().map(declare).collect()
}

/// Makes a pattern assign to the variables that it would declare, and adds their names.
fn reuse_variables(pattern: &mut Pattern, names: &mut Vec<Name>) {
    let mut reuse = |part: &mut Pattern| reuse_variables(part, names);
    match pattern {
        Pattern::Tuple(parts) | Pattern::Either(parts) | Pattern::All(parts) => {
            parts.iter_mut().for_each(reuse)
        }
        Pattern::Fields(fields) => fields.iter_mut().for_each(|(_, part)| reuse(part)),
        Pattern::Rest(part) | Pattern::Success(part) | Pattern::Failure(part) => reuse(part),
        Pattern::Bind(name, binding @ Binding::New) => {
            *binding = Binding::Existing;
            names.push(name.clone());
        }
        _ => {}
    }
}
