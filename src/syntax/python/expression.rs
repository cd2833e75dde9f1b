//! Lowers Python's expressions and assignment targets.

use super::Lowering;
use crate::syntax::form::{
    Argument, Binding, Clause, Comprehension, Constant, Expr, Function, INHERITED, Kind, Name,
    Operator, Passing, Pattern, Type,
};
use crate::syntax::lower::Lower;
use crate::syntax::tree::Node;

impl Lowering {
    pub(super) fn first(&mut self, node: Node<'_>) -> Expr {
        self.optional(node, node.first())
    }

    pub(super) fn children(&mut self, node: Node<'_>) -> Vec<Expr> {
        node.children()
            .map(|child| self.expression(child))
            .collect()
    }

    pub(super) fn meaning(&mut self, node: Node<'_>) -> Kind {
        match node.kind() {
            "identifier" => Kind::Name(node.text().into()),
            "string" | "concatenated_string" => self.string(node).kind,
            // super().save
            "attribute"
                if node.field("object").is_some_and(|object| {
                    object.kind() == "call" && object.field_text("function") == "super"
                }) =>
            {
                let name = format!("{INHERITED}{}", node.field_text("attribute"));
                Kind::Member(
                    Expr::new(Kind::Name("self".into()), node.span()).into(),
                    name.into(),
                )
            }
            "attribute" => Kind::Member(
                self.field(node, "object").into(),
                node.field_text("attribute").into(),
            ),
            "call" => self.call(node),
            "none" | "ellipsis" => Kind::Constant(Constant::None),
            "true" | "false" => Kind::Constant(Constant::Bool(node.kind() == "true")),
            "integer" | "float" | "unary_operator" => {
                Kind::Constant(integer(node).map_or(Constant::Number, Constant::Integer))
            }
            "parenthesized_expression" | "await" => self.first(node).kind,
            "subscript" => self.subscript(node),
            "binary_operator" => self.binary(node),
            "boolean_operator" => {
                let operator = if node.field_text("operator") == "and" {
                    Operator::And
                } else {
                    Operator::Or
                };
                Kind::Binary(
                    operator,
                    self.field(node, "left").into(),
                    self.field(node, "right").into(),
                )
            }
            "not_operator" => Kind::Not(self.field(node, "argument").into()),
            "comparison_operator" => self.comparison(node),
            "conditional_expression" => match <[Expr; 3]>::try_from(self.children(node)) {
                Ok([then, condition, otherwise]) => {
                    Kind::If(Box::new([condition, then, otherwise]))
                }
                Err(parts) => Kind::Unknown(parts),
            },
            "list" | "tuple" | "set" | "expression_list" => Kind::List(self.arguments(node)),
            "dictionary" => Kind::Map(node.children().map(|entry| self.entry(entry)).collect()),
            "list_comprehension"
            | "set_comprehension"
            | "generator_expression"
            | "dictionary_comprehension" => self.comprehension(node),
            "lambda" => Kind::Function(
                Function::closure(self.parameters(node), self.field(node, "body")).into(),
            ),
            "named_expression" => {
                let name = Name::new(node.field_text("name"));
                let assign = Kind::Assign(
                    Pattern::Bind(name.clone(), Binding::Local),
                    self.field(node, "value").into(),
                );
                Kind::Sequence(vec![
                    Expr::new(assign, node.span()),
                    Expr::new(Kind::Name(name), node.span()),
                ])
            }
            "yield" => {
                let passing = if node.child_of_kind("from").is_some() {
                    Passing::Spread
                } else {
                    Passing::Positional
                };
                Kind::Yield(Box::new(Argument {
                    passing,
                    value: self.first(node),
                }))
            }
            _ => self.statement(node),
        }
    }

    fn call(&mut self, node: Node<'_>) -> Kind {
        let mut callee = self.field(node, "function");
        // groups.setdefault(key, []).append(value) changes groups[key].
        if let Kind::Member(receiver, _) = &mut callee.kind
            && let Kind::Call(inner, arguments) = &mut receiver.kind
            && let Kind::Member(map, method) = &mut inner.kind
            && method == "setdefault"
            && matches!(
                arguments.as_slice(),
                [_, default]
                    if matches!(&default.value.kind, Kind::List(items) if items.is_empty())
            )
        {
            let map = std::mem::replace(map, Expr::none(node.span()).into());
            receiver.kind = Kind::Index(map, arguments.swap_remove(0).value.into());
        }
        let arguments = match node.field("arguments") {
            Some(list) if list.kind() == "argument_list" => self.arguments(list),
            generator => vec![self.optional(node, generator).into()],
        };
        super::attributes::call(callee, arguments)
    }

    fn arguments(&mut self, list: Node<'_>) -> Vec<Argument> {
        let argument = |node: Node<'_>| {
            let (passing, value) = match node.kind() {
                "keyword_argument" => (
                    Passing::Keyword(node.field_text("name").into()),
                    node.field("value"),
                ),
                "list_splat" => (Passing::Spread, node.first()),
                "dictionary_splat" => (Passing::KeywordSpread, node.first()),
                _ => (Passing::Positional, Some(node)),
            };
            Argument {
                passing,
                value: self.optional(node, value),
            }
        };
        list.children().map(argument).collect()
    }

    fn entry(&mut self, node: Node<'_>) -> (Option<Expr>, Expr) {
        match node.kind() {
            "pair" => (Some(self.field(node, "key")), self.field(node, "value")),
            "dictionary_splat" => (None, self.first(node)),
            _ => (None, self.expression(node)),
        }
    }

    fn subscript(&mut self, node: Node<'_>) -> Kind {
        let value = self.field(node, "value").into();
        match node.field("subscript") {
            Some(slice) if slice.kind() == "slice" => Kind::Slice(value, bounds(slice)),
            index => Kind::Index(value, self.optional(node, index).into()),
        }
    }

    fn binary(&mut self, node: Node<'_>) -> Kind {
        let is_sum = |node: &Node<'_>| {
            node.kind() == "binary_operator" && node.field_text("operator") == "+"
        };
        if is_sum(&node) {
            let terms = node.left_chain(is_sum);
            return Kind::Add(
                terms
                    .into_iter()
                    .map(|term| self.expression(term))
                    .collect(),
            );
        }
        let operator = operator(node.field_text("operator"));
        Kind::Binary(
            operator,
            self.field(node, "left").into(),
            self.field(node, "right").into(),
        )
    }

    /// `low < value <= high` is two comparisons that both hold.
    fn comparison(&mut self, node: Node<'_>) -> Kind {
        let operands: Vec<_> = node.children().collect();
        let operators = node.tokens().filter(|token| token.role() == "operators");
        // An operand that stands in two comparisons is lowered twice, so only a plain one may.
        if operands.len() > 2 && operands.iter().any(|operand| operand.text().len() > 40)
            || operands.len() > 4
        {
            return Kind::Typed(
                Expr::new(Kind::Unknown(self.children(node)), node.span()).into(),
                Type::Scalar,
            );
        }
        let comparisons = operators.zip(operands.windows(2)).map(|(operator, pair)| {
            Expr::comparison(
                operator.kind(),
                self.expression(pair[0]),
                self.expression(pair[1]),
            )
        });
        let all = comparisons.reduce(|left, right| Expr::binary(Operator::And, left, right));
        all.map_or(Kind::Unknown(Vec::new()), |all| all.kind)
    }

    fn comprehension(&mut self, node: Node<'_>) -> Kind {
        let mut clauses = Vec::new();
        for clause in node.children() {
            match clause.kind() {
                "for_in_clause" => {
                    let target = self.target(clause.field("left"), Binding::New);
                    clauses.push(Clause::For(target, self.field(clause, "right")));
                }
                "if_clause" => clauses.push(Clause::If(self.first(clause))),
                _ => {}
            }
        }
        let Some(body) = node.field("body") else {
            return Kind::Unknown(Vec::new());
        };
        let (key, value) = self.entry(body);
        Kind::Comprehension(Box::new(Comprehension {
            clauses,
            key,
            value,
        }))
    }

    pub(super) fn target(&mut self, node: Option<Node<'_>>, binding: Binding) -> Pattern {
        let pattern = node.and_then(|node| self.nested(node, |this| this.pattern(node, binding)));
        pattern.unwrap_or(Pattern::Ignore)
    }

    fn pattern(&mut self, node: Node<'_>, binding: Binding) -> Pattern {
        match node.kind() {
            "identifier" => Pattern::Bind(node.text().into(), binding),
            // The name after `as` carries the kind of its role.
            "as_pattern_target" if node.first().is_none() => {
                Pattern::Bind(node.text().into(), binding)
            }
            "as_pattern_target" | "parenthesized_expression" => self.target(node.first(), binding),
            "pattern_list" | "tuple_pattern" | "list_pattern" | "tuple" | "list" => Pattern::Tuple(
                node.children()
                    .map(|child| self.target(Some(child), binding))
                    .collect(),
            ),
            "list_splat_pattern" | "list_splat" => {
                Pattern::Rest(self.target(node.first(), binding).into())
            }
            _ => Pattern::Place(self.expression(node).into()),
        }
    }
}

pub fn operator(symbol: &str) -> Operator {
    match symbol {
        "%" => Operator::Percent,
        "*" => Operator::Multiply,
        "-" => Operator::Subtract,
        "|" => Operator::Union,
        "&" => Operator::Intersection,
        _ => Operator::Arithmetic,
    }
}

fn integer(node: Node<'_>) -> Option<i64> {
    node.text().parse().ok()
}

/// The bounds of `[start:end]`, if it has no step and they are written out.
fn bounds(slice: Node<'_>) -> Option<(i64, Option<i64>)> {
    let (start, end) = slice.text().split_once(':')?;
    let bound = |text: &str| {
        if text.trim().is_empty() {
            Some(None)
        } else {
            text.trim().parse().ok().map(Some)
        }
    };
    Some((bound(start)?.unwrap_or(0), bound(end)?))
}
