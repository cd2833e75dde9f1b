//! Reads Python's type annotations.

use super::{GRAMMAR, dotted, string};
use crate::syntax::form::{Path, Type};
use crate::syntax::tree::{Node, Tree};

const MAX_DEPTH: usize = 16;

pub fn annotation(node: Option<Node<'_>>) -> Type {
    node.map_or(Type::Unknown, |node| read(node, 0))
}

/// The pattern in `Query(pattern=r"^\w+$")`, `Field(regex=…)` or `constr(pattern=…)`.
pub fn constraint(node: Node<'_>) -> Option<Type> {
    let arguments = node.field("arguments").filter(|_| node.kind() == "call")?;
    let callee = dotted(node.field("function")?);
    let validating = [
        "Query",
        "Path",
        "Header",
        "Cookie",
        "Form",
        "Body",
        "Field",
        "constr",
        "StringConstraints",
    ];
    validating
        .contains(&callee.last()?.as_str())
        .then_some(())?;
    let keyword = arguments
        .children()
        .find(|argument| matches!(argument.field_text("name"), "pattern" | "regex"))?;
    let source = string::plain(keyword.field("value")?)?;
    Some(Type::Matching(string::pattern(&source, "").into()))
}

fn read(node: Node<'_>, depth: usize) -> Type {
    if depth > MAX_DEPTH {
        return Type::Unknown;
    }
    let inner = |node| read(node, depth + 1);
    match node.kind() {
        "type" | "parenthesized_expression" | "expression_statement" => {
            node.first().map_or(Type::Unknown, inner)
        }
        "none" => Type::Nothing,
        // int | None
        "union_type" | "binary_operator" => Type::Union(node.children().map(inner).collect()),
        // "Store"
        "string" => {
            let text = string::plain(node).unwrap_or_default();
            Tree::parse(&GRAMMAR, text.trim(), 0)
                .root()
                .first()
                .map_or(Type::Unknown, inner)
        }
        // list[str]
        "generic_type" | "subscript" => {
            let arguments: Vec<_> = match node.child_of_kind("type_parameter") {
                Some(list) => list.children().collect(),
                None => node.children().skip(1).collect(),
            };
            node.first()
                .map_or(Type::Unknown, |name| named(name, &arguments, depth))
        }
        "call" => constraint(node).unwrap_or_default(),
        _ => named(node, &[], depth),
    }
}

fn named(name: Node<'_>, arguments: &[Node<'_>], depth: usize) -> Type {
    let path = Path::in_scope(dotted(name));
    let argument = |index: usize| {
        arguments
            .get(index)
            .map_or(Type::Unknown, |&node| read(node, depth + 1))
    };
    let all = || (0..arguments.len()).map(argument).collect();
    match path.name() {
        "" | "Any" | "object" | "Callable" | "type" | "Type" => Type::Unknown,
        "int" | "float" | "bool" | "complex" => Type::Scalar,
        "str" | "bytes" | "AnyStr" => Type::Text,
        "Literal" | "LiteralString" => Type::Fixed,
        "Self" => Type::Named(
            Path {
                anchor: crate::syntax::form::Anchor::OwnClass,
                segments: Vec::new(),
            },
            None,
        ),
        "Union" => Type::Union(all()),
        "Annotated" => {
            let is_constraint = |metadata: &Type| matches!(metadata, Type::Matching(_));
            (1..arguments.len())
                .map(argument)
                .find(is_constraint)
                .unwrap_or_else(|| argument(0))
        }
        "Optional"
        | "Final"
        | "ClassVar"
        | "Awaitable"
        | "Mapped"
        | "Required"
        | "NotRequired"
        | "ContextManager"
        | "AsyncContextManager" => argument(0),
        "list" | "List" | "set" | "Set" | "frozenset" | "FrozenSet" | "AbstractSet"
        | "Sequence" | "MutableSequence" | "Iterable" | "Iterator" | "Collection" | "Generator"
        | "deque" | "AsyncIterable" | "AsyncIterator" | "AsyncGenerator" => {
            Type::List(argument(0).into())
        }
        "dict" | "Dict" | "Mapping" | "MutableMapping" | "OrderedDict" | "defaultdict"
        | "DefaultDict" => Type::Map(argument(0).into(), argument(1).into()),
        "tuple" | "Tuple" if arguments.last().is_none_or(|last| last.text() == "...") => {
            Type::List(argument(0).into())
        }
        "tuple" | "Tuple" => Type::Tuple(all()),
        _ => Type::Named(path, None),
    }
}
