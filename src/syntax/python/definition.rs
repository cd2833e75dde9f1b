//! Lowers Python's functions and classes.

use super::annotation::{annotation, constraint};
use super::{Lowering, dotted, undecorated};
use crate::syntax::form::{
    Decorator, Definition, Expr, Function, Kind, Parameter, ParameterKind, Path, Role, Type,
};
use crate::syntax::lower::Lower;
use crate::syntax::tree::Node;

impl Lowering {
    pub(super) fn item(mut self, nodes: &[Node<'_>]) -> Definition {
        let Some((&first, &last)) = nodes.first().zip(nodes.last()) else {
            return self.definition;
        };
        let inner = undecorated(first);
        let name = inner.field_text("name");
        self.definition.header.public = !name.starts_with('_') || name.ends_with("__");
        self.definition.header.decorators = decorators(first);
        match inner.kind() {
            "class_definition" => self.class_header(inner),
            "function_definition" => {
                // After a syntax error, the rest of the body can land beside the function.
                let function = self.function(first, &nodes[1..]);
                self.definition.body =
                    Some(Expr::new(Kind::Function(function.into()), inner.span()));
            }
            _ => {
                let statements = nodes.iter().map(|&node| self.expression(node)).collect();
                self.definition.body = Some(Expr::new(
                    Kind::Sequence(statements),
                    first.span().to(last.span()),
                ));
            }
        }
        self.definition
    }

    fn class_header(&mut self, class: Node<'_>) {
        let header = &mut self.definition.header;
        let bases = class
            .field("superclasses")
            .into_iter()
            .flat_map(Node::children);
        for base in bases.filter(|base| base.kind() != "keyword_argument") {
            let path = Path::in_scope(dotted(base.field("value").unwrap_or(base)));
            let name = path.name();
            header.enumeration |= name.ends_with("Enum")
                || name.ends_with("Choices")
                || matches!(name, "Flag" | "IntFlag");
            header.interface |= name == "Protocol";
            header.deserialized |= matches!(
                name,
                "BaseModel" | "Struct" | "SQLModel" | "Schema" | "TypedDict"
            );
            header.bases.push(Type::Named(path, None));
        }
    }

    pub(super) fn function(&mut self, outer: Node<'_>, strays: &[Node<'_>]) -> Function {
        let node = undecorated(outer);
        let decorators = decorators(outer);
        let has = |names: &[&str]| {
            decorators
                .iter()
                .any(|decorator| names.contains(&decorator.name()))
        };
        let role = if has(&["staticmethod"]) {
            Role::Static
        } else if has(&["classmethod"]) {
            Role::ClassMethod
        } else if has(&[
            "property",
            "cached_property",
            "lazy_property",
            "classproperty",
        ]) {
            Role::Property
        } else {
            Role::Method
        };
        let mut returns = annotation(node.field("return_type"));
        if has(&["contextmanager", "asynccontextmanager"])
            && let Type::List(yielded) = returns
        {
            returns = *yielded;
        }
        self.record_header(node);
        let parameters = self.parameters(node);
        let body = node
            .field("body")
            .filter(|body| !is_placeholder(*body) || !strays.is_empty())
            .map(|body| {
                let mut statements = vec![self.expression(body)];
                statements.extend(strays.iter().map(|&stray| self.expression(stray)));
                statements.push(Expr::none(body.span()));
                Expr::new(Kind::Sequence(statements), body.span())
            });
        Function {
            name: node.field_text("name").into(),
            decorators,
            role,
            parameters,
            returns,
            is_async: node.child_of_kind("async").is_some(),
            body,
        }
    }

    pub(super) fn parameters(&mut self, function: Node<'_>) -> Vec<Parameter> {
        let mut parameters = Vec::new();
        let mut plain = ParameterKind::Positional;
        for node in function
            .field("parameters")
            .into_iter()
            .flat_map(Node::children)
        {
            let named = match node.kind() {
                "typed_parameter" | "default_parameter" | "typed_default_parameter" => {
                    node.first().unwrap_or(node)
                }
                _ => node,
            };
            let mut declared = node
                .field("value")
                .and_then(constraint)
                .unwrap_or_else(|| annotation(node.field("type")));
            let kind = match named.kind() {
                "positional_separator" => continue,
                "keyword_separator" => {
                    plain = ParameterKind::KeywordOnly;
                    continue;
                }
                "list_splat_pattern" => {
                    plain = ParameterKind::KeywordOnly;
                    declared = Type::List(declared.into());
                    ParameterKind::Rest
                }
                "dictionary_splat_pattern" => {
                    declared = Type::Map(Type::Text.into(), declared.into());
                    ParameterKind::KeywordRest
                }
                _ => plain,
            };
            let name = named.text().trim_start_matches('*').into();
            let default = node.field("value").map(|value| self.expression(value));
            parameters.push(Parameter {
                name,
                pattern: None,
                kind,
                declared,
                default,
                span: node.span(),
            });
        }
        parameters
    }
}

fn decorators(node: Node<'_>) -> Vec<Decorator> {
    let decorator = |node: Node<'_>| {
        let expression = node.first()?;
        let callee = expression.field("function").unwrap_or(expression);
        let mut path = dotted(callee);
        if path.is_empty() {
            path.push(callee.field_text("attribute").into());
        }
        Some(Decorator {
            path,
            span: node.span(),
        })
    };
    node.children()
        .filter(|child| child.kind() == "decorator")
        .filter_map(decorator)
        .collect()
}

/// Whether a body only stands in for that of a subclass.
fn is_placeholder(body: Node<'_>) -> bool {
    body.children().all(|statement| match statement.kind() {
        "pass_statement" => true,
        "expression_statement" => statement
            .first()
            .is_some_and(|value| matches!(value.kind(), "string" | "ellipsis")),
        "raise_statement" => statement.text().contains("NotImplemented"),
        _ => false,
    })
}
