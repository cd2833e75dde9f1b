//! Lowers Rust's expressions and statements.

use super::macros::appended;
use super::pattern::variant_prefix;
use super::{Lowering, identifier, string};
use crate::syntax::form::{
    Argument, Arm, Binding, Constant, Expr, Function, Kind, Name, Operator, Passing, Pattern, Type,
};
use crate::syntax::limit::MAX_NESTING;
use crate::syntax::lower::Lower;
use crate::syntax::tree::Node;

impl Lowering<'_> {
    fn last(&mut self, node: Node<'_>) -> Expr {
        self.optional(
            node,
            node.children()
                .last()
                .filter(|child| child.kind() != "label"),
        )
    }

    fn children(&mut self, node: Node<'_>) -> Vec<Expr> {
        node.children()
            .filter(|child| child.kind() != "attribute_item")
            .map(|child| self.expression(child))
            .collect()
    }

    /// The statements of a block. Items come first, since they can be used before they are written.
    pub(super) fn block(&mut self, node: Node<'_>) -> Vec<Expr> {
        let mut nodes = node.top_nodes();
        nodes.sort_by_key(|node| match node.kind() {
            "use_declaration" => 0,
            "const_item" | "static_item" => 1,
            "function_item" => 2,
            _ => 3,
        });
        let statement = |node: Node<'_>| {
            let body = node
                .first()
                .filter(|_| node.kind() == "expression_statement")
                .unwrap_or(node);
            let body = ["consequence", "body"]
                .iter()
                .find_map(|field| body.field(field));
            let end = body.and_then(|body| body.tokens().next()).unwrap_or(node);
            self.definition.statements.push(node.span().to(end.span()));
            self.expression(node)
        };
        nodes.into_iter().map(statement).collect()
    }

    pub(super) fn meaning(&mut self, node: Node<'_>) -> Kind {
        let span = node.span();
        match node.kind() {
            "identifier" if node.text() == "None" => Kind::Constant(Constant::None),
            "identifier" if node.text() == "Self" || self.imports.contains_key(node.text()) => {
                Kind::Path(self.path(node))
            }
            "identifier" | "self" => Kind::Name(identifier(node.text())),
            "scoped_identifier" => Kind::Path(self.path(node)),
            "string_literal" | "raw_string_literal" | "char_literal" => {
                Expr::text(string::literal(node).text, span).kind
            }
            "integer_literal" | "float_literal" => Kind::Constant(
                node.text()
                    .parse()
                    .map_or(Constant::Number, Constant::Integer),
            ),
            "boolean_literal" => Kind::Constant(Constant::Bool(node.text() == "true")),
            "unit_expression" => Kind::Constant(Constant::None),
            "field_expression" => Kind::Member(
                self.field(node, "value").into(),
                identifier(node.field_text("field")),
            ),
            "call_expression" => self.call(node),
            "generic_function" => self.field(node, "function").kind,
            "macro_invocation" => self.macro_call(node),
            "unary_expression" if node.text().starts_with('!') => Kind::Not(self.last(node).into()),
            "unary_expression" if node.text().starts_with('-') => Kind::Constant(Constant::Number),
            "unary_expression"
            | "reference_expression"
            | "parenthesized_expression"
            | "await_expression"
            | "unsafe_block"
            | "const_block"
            | "else_clause" => self.last(node).kind,
            // `return` and `?` leave only the block, so it is a closure that is called at once.
            "async_block" | "try_block" => {
                let block = Kind::Function(Function::closure(Vec::new(), self.last(node)).into());
                Kind::Call(Expr::new(block, span).into(), Vec::new())
            }
            "try_expression" => Kind::Unwrap {
                value: self.last(node).into(),
                returns: true,
            },
            "type_cast_expression" => Kind::Typed(
                self.field(node, "value").into(),
                self.declared(node.field("type")),
            ),
            "binary_expression" => self.binary(node),
            "index_expression" => self.index(node),
            "range_expression" => Kind::Typed(
                Expr::new(Kind::Unknown(self.children(node)), span).into(),
                Type::List(Type::Scalar.into()),
            ),
            "array_expression" if node.field("length").is_some() => {
                let element = Expr::new(
                    Kind::List(vec![self.optional(node, node.first()).into()]),
                    span,
                );
                Kind::Binary(
                    Operator::Multiply,
                    element.into(),
                    self.field(node, "length").into(),
                )
            }
            "array_expression" | "tuple_expression" => Kind::List(
                self.children(node)
                    .into_iter()
                    .map(Argument::from)
                    .collect(),
            ),
            "struct_expression" => self.record(node),
            "closure_expression" => Kind::Function(
                Function::closure(self.parameters(node), self.field(node, "body")).into(),
            ),
            // A block that can be left by its label is a loop that runs once.
            "block" if node.child_of_kind("label").is_some() => {
                let block = Expr::new(Kind::Block(self.block(node)), span);
                Kind::While(
                    Expr::new(Kind::Constant(Constant::Bool(true)), span).into(),
                    Expr::new(Kind::Break(Some(block.into())), span).into(),
                )
            }
            "block" | "declaration_list" => Kind::Block(self.block(node)),
            "expression_statement" if node.text().ends_with(';') => {
                Kind::Discard(self.last(node).into())
            }
            "expression_statement" => self.last(node).kind,
            "let_declaration" => self.declaration(node),
            "assignment_expression" => Kind::Assign(
                self.target(node.field("left")),
                self.field(node, "right").into(),
            ),
            "compound_assignment_expr" if node.field_text("operator") == "+=" => Kind::Append {
                target: self.field(node, "left").into(),
                value: self.field(node, "right").into(),
                in_place: true,
            },
            "if_expression" => self.if_chain(node),
            "let_condition" => {
                Kind::Matches(self.field(node, "value").into(), self.pattern_field(node))
            }
            "let_chain" if node.children().count() < MAX_NESTING => {
                let all = self
                    .children(node)
                    .into_iter()
                    .reduce(|left, right| Expr::binary(Operator::And, left, right));
                all.map_or(Kind::Unknown(Vec::new()), |all| all.kind)
            }
            "match_expression" => self.matching(node),
            "for_expression" => Kind::For(
                self.pattern_field(node),
                self.field(node, "value").into(),
                self.field(node, "body").into(),
            ),
            "while_expression" => Kind::While(
                self.field(node, "condition").into(),
                self.field(node, "body").into(),
            ),
            "loop_expression" => Kind::While(
                Expr::new(Kind::Constant(Constant::Bool(true)), span).into(),
                self.field(node, "body").into(),
            ),
            "return_expression" => Kind::Return(self.last(node).into()),
            "break_expression" => Kind::Break(Some(self.last(node).into())),
            "continue_expression" => Kind::Continue,
            _ => self
                .local_item(node)
                .unwrap_or_else(|| Kind::Unknown(self.children(node))),
        }
    }

    fn call(&mut self, node: Node<'_>) -> Kind {
        let span = node.span();
        let callee = self.field(node, "function");
        let nodes = node.field("arguments").into_iter().flat_map(Node::children);
        let argument = |node: Node<'_>| {
            let mutable = node.kind() == "reference_expression"
                && node.child_of_kind("mutable_specifier").is_some();
            Argument {
                passing: if mutable {
                    Passing::Mutable
                } else {
                    Passing::Positional
                },
                value: self.expression(node),
            }
        };
        let mut arguments: Vec<_> = nodes
            .filter(|node| node.kind() != "attribute_item")
            .map(argument)
            .collect();
        let is_formatting = |name: &str, count| name == "fmt" && arguments.len() == count;
        let name = match callee.kind {
            Kind::Name(name) if matches!(name.as_str(), "Ok" | "Some") && arguments.len() == 1 => {
                return Kind::Success(arguments.remove(0).value.into());
            }
            Kind::Name(name) if name == "Err" && arguments.len() == 1 => {
                return Kind::Failure(arguments.remove(0).value.into());
            }
            Kind::Member(value, name) if matches!(name.as_str(), "unwrap" | "expect") => {
                return Kind::Unwrap {
                    value,
                    returns: false,
                };
            }
            // `valid.then(|| name)` runs its closure only where the condition holds.
            Kind::Member(condition, name)
                if name == "then"
                    && matches!(
                        &arguments[..],
                        [only]
                            if matches!(
                                &only.value.kind,
                                Kind::Function(closure) if closure.parameters.is_empty()
                            )
                    ) =>
            {
                let result = Expr::new(
                    Kind::Call(arguments.remove(0).value.into(), Vec::new()),
                    span,
                );
                return Expr::branch(
                    *condition,
                    Expr::new(Kind::Success(result.into()), span),
                    Expr::none(span),
                    span,
                )
                .kind;
            }
            // `value.fmt(f)` and `Display::fmt(value, f)` write the value's text.
            Kind::Member(value, name) if is_formatting(&name, 1) => {
                return appended(arguments.remove(0).value, *value);
            }
            Kind::Path(path) if is_formatting(path.name(), 2) => {
                return appended(arguments.remove(1).value, arguments.remove(0).value);
            }
            Kind::Member(_, ref name) => name.clone(),
            Kind::Path(ref path) => path.name().into(),
            _ => Name::default(),
        };
        let call = Kind::Call(callee.into(), arguments);
        // For these, the last type argument is the type of the result.
        let types = node
            .field("function")
            .and_then(|function| function.field("type_arguments"));
        let gives_type = matches!(
            name.as_str(),
            "parse"
                | "collect"
                | "get"
                | "try_get"
                | "get_unwrap"
                | "from_str"
                | "from_slice"
                | "from_value"
                | "json"
                | "sum"
        );
        match types.filter(|_| gives_type).map(|types| {
            types
                .children()
                .filter(|argument| argument.text() != "_")
                .collect::<Vec<_>>()
        }) {
            // `get::<usize, _>` names the type of the index.
            Some(named)
                if named.len() != 1 || !name.contains("get") || named[0].text() != "usize" =>
            {
                let each = named
                    .iter()
                    .map(|&argument| self.declared(Some(argument)))
                    .collect();
                Kind::Typed(Expr::new(call, span).into(), Type::Union(each))
            }
            _ => call,
        }
    }

    fn binary(&mut self, node: Node<'_>) -> Kind {
        let is_sum = |node: &Node<'_>| {
            node.kind() == "binary_expression" && node.field_text("operator") == "+"
        };
        if is_sum(&node) {
            return Kind::Add(
                node.left_chain(is_sum)
                    .into_iter()
                    .map(|term| self.expression(term))
                    .collect(),
            );
        }
        let (left, right) = (self.field(node, "left"), self.field(node, "right"));
        match node.field_text("operator") {
            "&&" => Expr::binary(Operator::And, left, right).kind,
            "||" => Expr::binary(Operator::Or, left, right).kind,
            symbol @ ("==" | "!=" | "<" | "<=" | ">" | ">=") => {
                Expr::comparison(symbol, left, right).kind
            }
            _ => Kind::Typed(
                Expr::binary(Operator::Arithmetic, left, right).into(),
                Type::Scalar,
            ),
        }
    }

    fn index(&mut self, node: Node<'_>) -> Kind {
        let value = self.optional(node, node.first());
        let Some(range) = node
            .children()
            .last()
            .filter(|index| index.kind() == "range_expression")
        else {
            return Kind::Index(value.into(), self.last(node).into());
        };
        let bound = |text: &str| {
            if text.is_empty() {
                Some(None)
            } else {
                text.parse().ok().map(Some)
            }
        };
        match range
            .text()
            .split_once("..")
            .and_then(|(start, end)| bound(start).zip(bound(end)))
        {
            Some((None, None)) => value.kind,
            bounds => Kind::Slice(
                value.into(),
                bounds.map(|(start, end)| (start.unwrap_or(0), end)),
            ),
        }
    }

    fn record(&mut self, node: Node<'_>) -> Kind {
        let Some(mut path) = node.field("name").map(|name| self.path(name)) else {
            return Kind::Unknown(Vec::new());
        };
        let prefix = variant_prefix(&path);
        if !prefix.is_empty() {
            path.segments.pop();
        }
        let mut fields = Vec::new();
        for field in node.field("body").into_iter().flat_map(Node::children) {
            let name = match field.kind() {
                "field_initializer" => Some(field.field_text("field")),
                "shorthand_field_initializer" => field.children().last().map(Node::text),
                "base_field_initializer" => None,
                _ => continue,
            };
            fields.push((
                name.map(|name| format!("{prefix}{}", identifier(name)).into()),
                self.last(field),
            ));
        }
        Kind::Record(path, fields)
    }

    fn declaration(&mut self, node: Node<'_>) -> Kind {
        let span = node.span();
        let mut value = node
            .field("value")
            .map_or(Expr::new(Kind::Unset, span), |value| self.expression(value));
        if node.field("type").is_some() {
            let span = value.span;
            value = Expr::new(
                Kind::Typed(value.into(), self.declared(node.field("type"))),
                span,
            );
        }
        let pattern = self.pattern_field(node);
        let Some(otherwise) = node.field("alternative") else {
            return Kind::Assign(pattern, value.into());
        };
        // The pattern is bound outside the `if`, so that its names outlive it.
        let matched = Name::new_static("<matched>");
        let test = Expr::new(Kind::Matches(value.into(), pattern), span);
        let keep = Expr::new(
            Kind::Assign(Pattern::Bind(matched.clone(), Binding::New), test.into()),
            span,
        );
        Kind::Sequence(vec![
            keep,
            Expr::branch(
                Expr::new(Kind::Name(matched), span),
                Expr::none(span),
                self.expression(otherwise),
                span,
            ),
        ])
    }

    fn target(&mut self, node: Option<Node<'_>>) -> Pattern {
        match node {
            None => Pattern::Ignore,
            Some(name) if name.kind() == "identifier" => {
                Pattern::Bind(identifier(name.text()), Binding::Existing)
            }
            Some(tuple) if tuple.kind() == "tuple_expression" => {
                let names = tuple
                    .children()
                    .map(|part| Some(part).filter(|part| part.kind() != "tuple_expression"));
                Pattern::Tuple(names.map(|part| self.target(part)).collect())
            }
            Some(place) => Pattern::Place(self.expression(place).into()),
        }
    }

    fn if_chain(&mut self, node: Node<'_>) -> Kind {
        let links: Vec<_> = std::iter::successors(Some(node), |link| {
            let next = link.field("alternative")?.first();
            next.filter(|next| next.kind() == "if_expression")
        })
        .collect();
        let depth = Expr::depth_of_chain(links.len());
        self.depth += depth;
        let clause = |&link: &Node<'_>| {
            let condition = self.field(link, "condition");
            (condition, self.field(link, "consequence"), link.span())
        };
        let clauses = links.iter().map(clause).collect();
        let otherwise = self.field(links[links.len() - 1], "alternative");
        self.depth -= depth;
        Expr::first_of(clauses, otherwise).kind
    }

    fn matching(&mut self, node: Node<'_>) -> Kind {
        let subject = self.field(node, "value");
        let mut arms = Vec::new();
        let nodes = || {
            let children = node.field("body").into_iter().flat_map(Node::children);
            children.filter(|arm| arm.kind() == "match_arm")
        };
        let depth = Expr::depth_of_chain(nodes().count());
        self.depth += depth;
        for arm in nodes() {
            self.definition.statements.push(arm.span());
            arms.push(Arm {
                pattern: self.pattern_field(arm),
                guard: arm
                    .field("pattern")
                    .and_then(|pattern| pattern.field("condition"))
                    .map(|guard| self.expression(guard)),
                body: self.field(arm, "value"),
            });
        }
        self.depth -= depth;
        Expr::matching(
            subject,
            arms,
            Expr::new(Kind::Raise(Vec::new()), node.span()),
            node.span(),
        )
        .kind
    }
}
