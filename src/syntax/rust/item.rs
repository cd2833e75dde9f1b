//! Lowers Rust's items: functions, types, constants and imports.

use super::{Lowering, identifier, segments};
use crate::syntax::form::{
    Anchor, Binding, Decorator, Definition, Expr, Field, Function, Kind, Name, Parameter,
    ParameterKind, Path, Pattern, Role, Type,
};
use crate::syntax::limit::{Limit, MAX_NESTING};
use crate::syntax::lower::Lower;
use crate::syntax::tree::Node;

impl Lowering<'_> {
    pub(super) fn item(mut self, nodes: &[Node<'_>]) -> Definition {
        let (attributes, rest) = nodes.split_at(
            nodes
                .iter()
                .take_while(|node| node.kind() == "attribute_item")
                .count(),
        );
        let Some((&node, strays)) = rest.split_first() else {
            return self.definition;
        };
        let header = &mut self.definition.header;
        header.decorators = attributes
            .iter()
            .filter_map(|&attribute| decorator(attribute))
            .collect();
        header.test = attributes.iter().any(|&attribute| marks_test(attribute));
        header.deserialized = attributes.iter().any(|attribute| {
            ["Deserialize", "FromForm"]
                .iter()
                .any(|name| attribute.text().contains(name))
        });
        header.public = is_public(node);
        let span = node.span();
        let function = match node.kind() {
            "function_item" | "function_signature_item" => {
                let mut function = self.function(node);
                function
                    .decorators
                    .clone_from(&self.definition.header.decorators);
                Some(function)
            }
            "macro_definition" => Some(self.macro_definition(node)),
            "struct_item" | "union_item" => {
                self.fields(node, "");
                None
            }
            "enum_item" => {
                let variants = node.field("body").into_iter().flat_map(Node::children);
                for variant in variants.filter(|variant| variant.kind() == "enum_variant") {
                    self.fields(variant, &format!("{}.", variant.field_text("name")));
                }
                self.definition.header.enumeration = self.definition.header.fields.is_empty();
                None
            }
            "trait_item" => {
                let bounds = node.field("bounds").into_iter().flat_map(Node::children);
                self.definition.header.bases = bounds
                    .map(|bound| Type::Named(self.path(bound), None))
                    .collect();
                self.definition.header.interface = true;
                None
            }
            "impl_item" => {
                let implemented = node
                    .field("trait")
                    .map(|name| Type::Named(self.path(name), None));
                self.definition.header.bases.extend(implemented);
                None
            }
            "mod_item" => None,
            "use_declaration" => {
                let bindings = self
                    .imports_of(node)
                    .into_iter()
                    .map(|(name, path)| bind(name, Expr::new(Kind::Path(path), span)));
                self.definition.body = Some(Expr::new(Kind::Sequence(bindings.collect()), span));
                None
            }
            _ => {
                let statements = rest.iter().map(|&node| self.expression(node)).collect();
                self.definition.body = Some(Expr::new(Kind::Sequence(statements), span));
                None
            }
        };
        if let Some(mut function) = function {
            // After a syntax error, the rest of the body can land beside the function.
            if !strays.is_empty() {
                let mut body: Vec<_> = strays.iter().map(|&stray| self.expression(stray)).collect();
                body.extend(function.body.take());
                function.body = Some(Expr::new(Kind::Sequence(body), span));
            }
            self.definition.body = Some(Expr::new(Kind::Function(function.into()), span));
        }
        self.definition
    }

    /// An item inside a function or a macro.
    pub(super) fn local_item(&mut self, node: Node<'_>) -> Option<Kind> {
        let (name, span) = (identifier(node.field_text("name")), node.span());
        let value = match node.kind() {
            "function_item" => Kind::Function(self.function(node).into()),
            "const_item" | "static_item" | "type_item" => {
                self.definition.statements.push(span);
                let value = node
                    .field("value")
                    .map_or(Expr::new(Kind::Unset, span), |value| self.expression(value));
                Kind::Typed(value.into(), self.declared(node.field("type")))
            }
            "use_declaration" => {
                let imports = self.imports_of(node);
                self.imports.extend(imports);
                return Some(Kind::Sequence(Vec::new()));
            }
            "impl_item" | "mod_item" | "trait_item" => {
                return Some(Kind::Discard(self.field(node, "body").into()));
            }
            "macro_definition" => {
                return Some(
                    bind(
                        format!("{name}!").into(),
                        Expr::new(Kind::Function(self.macro_definition(node).into()), span),
                    )
                    .kind,
                );
            }
            "struct_item"
            | "enum_item"
            | "attribute_item"
            | "inner_attribute_item"
            | "empty_statement"
            | "label"
            | "function_signature_item" => {
                return Some(Kind::Sequence(Vec::new()));
            }
            _ => return None,
        };
        Some(bind(name, Expr::new(value, span)).kind)
    }

    fn function(&mut self, node: Node<'_>) -> Function {
        self.note_generics(node);
        let parameters = self.parameters(node);
        let takes_self = parameters.first().is_some_and(|first| first.name == "self");
        Function {
            name: identifier(node.field_text("name")),
            decorators: Vec::new(),
            role: if takes_self {
                Role::Method
            } else {
                Role::Static
            },
            parameters,
            returns: self.declared(node.field("return_type")),
            is_async: node
                .child_of_kind("function_modifiers")
                .is_some_and(|all| all.child_of_kind("async").is_some()),
            body: node.field("body").map(|body| self.expression(body)),
        }
    }

    pub(super) fn parameters(&mut self, function: Node<'_>) -> Vec<Parameter> {
        let nodes = function
            .field("parameters")
            .into_iter()
            .flat_map(Node::tokens);
        let nodes =
            nodes.filter(|node| !matches!(node.kind(), "attribute_item" | "(" | ")" | "," | "|"));
        let parameter = |node: Node<'_>| {
            let bound = if node.kind() == "parameter" {
                node.field("pattern").unwrap_or(node)
            } else {
                node
            };
            let (name, pattern) = match (bound.kind(), self.pattern(bound)) {
                ("self_parameter" | "self", _) => ("self".into(), None),
                (_, Pattern::Bind(name, _)) => (name, None),
                (_, pattern) => (Name::new(bound.text()), Some(pattern)),
            };
            let declared = self.declared(
                node.field("type")
                    .filter(|_| node.kind() == "parameter" && name != "self"),
            );
            Parameter {
                name,
                pattern,
                kind: ParameterKind::Positional,
                declared,
                default: None,
                span: node.span(),
            }
        };
        nodes.map(parameter).collect()
    }

    fn fields(&mut self, owner: Node<'_>, prefix: &str) {
        let Some(body) = owner.field("body") else {
            return;
        };
        let (mut position, mut marked_public) = (0, false);
        for node in body.children() {
            let (name, declared, public) = match node.kind() {
                "field_declaration" => (
                    identifier(node.field_text("name")),
                    node.field("type"),
                    is_public(node),
                ),
                "visibility_modifier" => {
                    marked_public = node.text() == "pub";
                    continue;
                }
                _ if node.role() == "type" => {
                    position += 1;
                    (
                        (position - 1).to_string().into(),
                        Some(node),
                        std::mem::take(&mut marked_public),
                    )
                }
                _ => continue,
            };
            self.definition.header.fields.push(Field {
                name: format!("{prefix}{name}").into(),
                declared: self.declared(declared),
                public: public || !prefix.is_empty(),
                span: node.span(),
            });
        }
    }

    /// The names that a `use` declaration binds.
    fn imports_of(&mut self, declaration: Node<'_>) -> Vec<(Name, Path)> {
        let mut imports = Vec::new();
        if let Some(tree) = declaration.field("argument") {
            self.use_tree(tree, None, 0, &mut imports);
        }
        imports
    }

    fn use_tree(
        &mut self,
        node: Node<'_>,
        prefix: Option<&Path>,
        depth: usize,
        imports: &mut Vec<(Name, Path)>,
    ) {
        let extended = |tail: Option<Node<'_>>| match (prefix, tail) {
            (None, Some(tail)) => self.path(tail),
            (prefix, tail) => {
                let mut path = prefix.cloned().unwrap_or(Path {
                    anchor: Anchor::Scope,
                    segments: Vec::new(),
                });
                path.segments.extend(
                    tail.map(segments)
                        .unwrap_or_default()
                        .into_iter()
                        .filter(|name| name != "self"),
                );
                path
            }
        };
        match node.kind() {
            _ if depth > MAX_NESTING => self.definition.passes(Limit::Nesting, node.span()),
            "use_list" => node
                .children()
                .for_each(|child| self.use_tree(child, prefix, depth + 1, imports)),
            "scoped_use_list" => {
                let prefix = extended(node.field("path"));
                if let Some(list) = node.field("list") {
                    self.use_tree(list, Some(&prefix), depth + 1, imports);
                }
            }
            "use_wildcard" => {
                let module = extended(node.first());
                self.definition.wildcard_imports.push(module);
            }
            "use_as_clause" => imports.push((
                identifier(node.field_text("alias")),
                extended(node.field("path")),
            )),
            _ => {
                let path = extended(Some(node));
                imports.push((path.name().into(), path));
            }
        }
    }
}

pub(super) fn bind(name: Name, value: Expr) -> Expr {
    let span = value.span;
    Expr::new(
        Kind::Assign(Pattern::Bind(name, Binding::New), value.into()),
        span,
    )
}

fn is_public(node: Node<'_>) -> bool {
    node.child_of_kind("visibility_modifier")
        .is_some_and(|modifier| modifier.text() == "pub")
}

pub fn decorator(item: Node<'_>) -> Option<Decorator> {
    Some(Decorator {
        path: segments(item.first()?.first()?),
        span: item.span(),
    })
}

/// `#[test]`, `#[tokio::test]`, `#[rstest]`, `#[cfg(any(test, …))]`, but not `#[cfg(not(test))]`.
fn marks_test(attribute: Node<'_>) -> bool {
    match decorator(attribute).as_ref().map_or("", Decorator::name) {
        "test" | "rstest" | "bench" | "async_test" | "test_case" => true,
        "cfg" => {
            let condition: String = attribute.text().split_whitespace().collect();
            condition
                .replace("not(test)", "")
                .split(['(', ')', ','])
                .any(|word| word == "test")
        }
        _ => false,
    }
}
