//! What a function's own code shows about its variables.

use std::ops::Range;

use tree_sitter::Node;

use crate::fix::nodes::Navigate;

/// The function around a call.
#[derive(Clone, Copy)]
pub struct Scope<'t> {
    pub node: Node<'t>,
    code: &'t str,
}

impl<'t> Scope<'t> {
    pub fn around(call: Node<'t>, code: &'t str) -> Option<Self> {
        let node = call.outward().find(|node| node.kind() == "function_item")?;
        (!node.has_error()).then_some(Self { node, code })
    }

    /// The `let` of a variable that is read here and nowhere else.
    pub fn sole_declaration(self, read: Node<'t>) -> Option<Node<'t>> {
        let declaration = self.declaration(read)?;
        (self.uses(declaration)? == [read.start_byte()]).then_some(declaration)
    }

    /// The `let` of a variable that is mentioned here last, and its mentions before.
    pub fn growing_declaration(self, read: Node<'t>) -> Option<(Node<'t>, Vec<Node<'t>>)> {
        let declaration = self.declaration(read)?;
        let mut uses = self.uses(declaration)?;
        (uses.pop()? == read.start_byte()).then_some(())?;
        let mentions = uses
            .into_iter()
            .map(|at| self.node.descendant_for_byte_range(at, at + 1));
        Some((declaration, mentions.collect::<Option<_>>()?))
    }

    fn declaration(self, read: Node<'t>) -> Option<Node<'t>> {
        let name = read.text(self.code);
        let mut earlier = read.outward().flat_map(|outer| {
            std::iter::successors(outer.prev_named_sibling(), Node::prev_named_sibling)
        });
        let declaration = earlier.find(|statement| self.declared(*statement) == Some(name))?;
        runs_once_after(read, declaration).then_some(declaration)
    }

    /// The one method call on what a call gives, at once or through a variable.
    pub fn sole_use_of_result(self, call: Node<'t>) -> Option<Node<'t>> {
        let method_call = |receiver: Node<'t>| {
            receiver
                .parent()?
                .of_kind("field_expression")?
                .parent()?
                .of_kind("call_expression")
        };
        let unwrap = |result: &Node<'t>| {
            let is_unwrap = |call: &Node<'_>| {
                let name = call
                    .field("function")
                    .and_then(|callee| callee.field("field"));
                name.is_some_and(|name| {
                    ["unwrap", "expect", "map_err", "context", "with_context"]
                        .contains(&name.text(self.code))
                })
            };
            result
                .parent()?
                .of_kind("try_expression")
                .or(method_call(*result).filter(is_unwrap))
        };
        let result = std::iter::successors(Some(call), unwrap).last()?;
        let Some(declaration) = result.parent()?.of_kind("let_declaration") else {
            return method_call(result);
        };
        let [at] = self.uses(declaration)?[..] else {
            return None;
        };
        let read = self.node.descendant_for_byte_range(at, at + 1)?;
        method_call(read).filter(|_| runs_once_after(read, declaration))
    }

    /// Whether an expression is a path with plain accessors, and the function does not escape it.
    pub fn is_movable(self, expression: &str) -> bool {
        const ACCESSORS: [&str; 7] = [
            ".as_str()",
            ".trim()",
            ".to_lowercase()",
            ".to_uppercase()",
            ".to_string()",
            ".clone()",
            ".display()",
        ];
        let path = ACCESSORS
            .iter()
            .fold(expression.to_owned(), |path, accessor| {
                path.replace(accessor, "")
            });
        let is_path = path
            .trim_start_matches(['&', '*'])
            .chars()
            .all(|c| is_word(c) || c == '.');
        let looks_prepared = |node: Node<'_>| {
            let value = node
                .field("value")
                .map_or("", |value| value.text(self.code))
                .to_lowercase();
            self.declared(node) == Some(root(expression))
                && ["'", "null", "escape", "quot", "join"]
                    .iter()
                    .any(|sign| value.contains(sign))
        };
        is_path && !self.node.inward().any(looks_prepared)
    }

    /// Whether no code in `gap` could move, change or hide the expression's variable.
    pub fn is_stable(self, expression: &str, gap: Range<usize>) -> bool {
        let path = expression.trim_start_matches(['&', '*']);
        let field = |path: &str| path.split(|c| !is_word(c)).nth(1).map(str::to_owned);
        self.occurrences(root(expression), gap).all(|at| {
            // `self.pool` leaves `self.name` as it is.
            let rest = &self.code[at + root(expression).len()..];
            let is_field = rest
                .strip_prefix('.')
                .is_some_and(|rest| !rest.trim_start_matches(is_word).starts_with('('));
            is_field && field(path).is_some_and(|own| field(&self.code[at..]) != Some(own))
        })
    }

    /// Where a variable is mentioned until it goes out of scope or is declared again.
    fn uses(self, declaration: Node<'t>) -> Option<Vec<usize>> {
        let name = self.declared(declaration)?;
        let mut later =
            std::iter::successors(declaration.next_named_sibling(), Node::next_named_sibling);
        let again = later.find(|statement| self.declared(*statement) == Some(name));
        let end = again.map_or(declaration.parent()?.end_byte(), |again| again.end_byte());
        let pattern = again
            .and_then(|again| again.field("pattern"))
            .map(|pattern| pattern.start_byte());
        let uses = self.occurrences(name, declaration.end_byte()..end);
        Some(uses.filter(|at| Some(*at) != pattern).collect())
    }

    /// Goes by the text, which also finds a name that a format string captures.
    fn occurrences(self, name: &str, range: Range<usize>) -> impl Iterator<Item = usize> {
        let text = self.code.get(range.clone()).unwrap_or_default();
        let found = text
            .match_indices(name)
            .map(move |(at, _)| range.start + at);
        found.filter(move |&at| {
            let (before, after) = (&self.code[..at], &self.code[at + name.len()..]);
            let is_member = before.ends_with(['.', ':']) || after.starts_with("::");
            let node = self.node.descendant_for_byte_range(at, at + 1);
            let is_prose = node.is_some_and(|node| {
                node.kind().contains("comment")
                    || (node.kind() == "string_content" && !before.ends_with('{'))
            });
            !before.ends_with(is_word) && !after.starts_with(is_word) && !is_member && !is_prose
        })
    }

    fn declared(self, statement: Node<'_>) -> Option<&'t str> {
        Some(
            statement
                .of_kind("let_declaration")?
                .field("pattern")?
                .of_kind("identifier")?
                .text(self.code),
        )
    }
}

/// Whether code at `read` is in no loop or closure that the declaration is outside of.
fn runs_once_after(read: Node<'_>, declaration: Node<'_>) -> bool {
    const DEFERRED: [&str; 4] = [
        "closure_expression",
        "async_block",
        "while_expression",
        "loop_expression",
    ];
    let mut between = read.outward().take_while(|outer| !outer.holds(declaration));
    between.all(|outer| {
        let repeats = outer.kind() == "for_expression"
            && outer.field("body").is_some_and(|body| body.holds(read));
        !repeats && !DEFERRED.contains(&outer.kind())
    })
}

fn root(expression: &str) -> &str {
    expression
        .split(|c| !is_word(c))
        .find(|word| !word.is_empty())
        .unwrap_or(expression)
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
