//! Lowers Rust's patterns.

use super::{Lowering, identifier, string};
use crate::syntax::form::{Binding, Name, Path, Pattern};
use crate::syntax::limit::{Limit, MAX_NESTING};
use crate::syntax::lower::Lower;
use crate::syntax::tree::Node;

impl Lowering<'_> {
    pub(super) fn pattern_field(&mut self, node: Node<'_>) -> Pattern {
        node.field("pattern")
            .map_or(Pattern::Ignore, |pattern| self.pattern(pattern))
    }

    pub(super) fn pattern(&mut self, node: Node<'_>) -> Pattern {
        if self.depth >= MAX_NESTING {
            self.definition.passes(Limit::Nesting, node.span());
            return Pattern::Refutable;
        }
        self.depth += 1;
        let pattern = match node.kind() {
            "_" => Pattern::Ignore,
            "identifier" if node.text() == "None" => Pattern::Failure(Pattern::Ignore.into()),
            "identifier" if !node.text().starts_with(char::is_uppercase) => {
                Pattern::Bind(identifier(node.text()), Binding::New)
            }
            "identifier" | "scoped_identifier" | "string_literal" | "raw_string_literal"
            | "char_literal" | "integer_literal" | "boolean_literal" => {
                Pattern::Equal(self.expression(node).into())
            }
            "mut_pattern" | "ref_pattern" | "reference_pattern" => node
                .children()
                .last()
                .map_or(Pattern::Ignore, |inner| self.pattern(inner)),
            "match_pattern" => node
                .tokens()
                .next()
                .map_or(Pattern::Ignore, |inner| self.pattern(inner)),
            "remaining_field_pattern" => Pattern::Rest(Pattern::Ignore.into()),
            "captured_pattern" => Pattern::All(self.parts(node)),
            "or_pattern" => self.alternatives(node),
            "tuple_pattern" if node.child_of_kind(",").is_none() => Pattern::All(self.parts(node)),
            "tuple_pattern" => Pattern::Tuple(self.parts(node)),
            "slice_pattern" => {
                Pattern::All(vec![Pattern::Refutable, Pattern::Tuple(self.parts(node))])
            }
            "range_pattern" => {
                let end = |side| {
                    string::literal(
                        node.field(side)
                            .filter(|end| end.kind() == "char_literal")?,
                    )
                    .text
                    .chars()
                    .next()
                };
                end("left")
                    .zip(end("right"))
                    .map_or(Pattern::Refutable, |(low, high)| {
                        Pattern::Between(low, high)
                    })
            }
            "tuple_struct_pattern" | "struct_pattern" => self.structure(node),
            _ => Pattern::Refutable,
        };
        self.depth -= 1;
        pattern
    }

    /// `a | b | c`, which parses as `(a | b) | c` and is very long in generated code.
    fn alternatives(&mut self, node: Node<'_>) -> Pattern {
        let (mut pending, mut parts) = (vec![node], Vec::new());
        while let Some(part) = pending.pop() {
            match part.kind() {
                "or_pattern" => pending.extend(part.tokens()),
                "|" => {}
                _ => parts.push(part),
            }
        }
        Pattern::Either(
            parts
                .into_iter()
                .rev()
                .map(|part| self.pattern(part))
                .collect(),
        )
    }

    fn parts(&mut self, node: Node<'_>) -> Vec<Pattern> {
        let is_mark = |token: &Node<'_>| {
            matches!(token.kind(), "(" | ")" | "[" | "]" | "," | "|" | "@")
                || token.role() == "type"
        };
        node.tokens()
            .filter(|token| !is_mark(token))
            .map(|part| self.pattern(part))
            .collect()
    }

    /// `Some(x)`, `Path(id)`, `Filter::Name(text)`, `Search { name, .. }`
    fn structure(&mut self, node: Node<'_>) -> Pattern {
        let Some(path) = node.field("type").map(|name| self.path(name)) else {
            return Pattern::Refutable;
        };
        let prefix = variant_prefix(&path);
        let key = |field: &str| Name::from(format!("{prefix}{field}"));
        if node.kind() == "struct_pattern" {
            let field = |field: Node<'_>| {
                let name = identifier(field.field_text("name"));
                let pattern = field.field("pattern").map(|pattern| self.pattern(pattern));
                (
                    key(&name),
                    pattern.unwrap_or(Pattern::Bind(name, Binding::New)),
                )
            };
            return Pattern::Fields(
                node.children()
                    .filter(|child| child.kind() == "field_pattern")
                    .map(field)
                    .collect(),
            );
        }
        let mut parts = self.parts(node);
        match path.name() {
            "Some" | "Ok" => Pattern::Success(parts.pop().unwrap_or(Pattern::Ignore).into()),
            "Err" => Pattern::Failure(parts.pop().unwrap_or(Pattern::Ignore).into()),
            _ => Pattern::Fields(
                parts
                    .into_iter()
                    .enumerate()
                    .map(|(position, part)| (key(&position.to_string()), part))
                    .collect(),
            ),
        }
    }
}

/// `Name.` for the path of a variant, `Filter::Name`, and nothing for that of a struct.
pub fn variant_prefix(path: &Path) -> String {
    if path.names_variant() {
        format!("{}.", path.name())
    } else {
        String::new()
    }
}
