//! Reads Rust's types. References, smart pointers, `Option` and `Result` stand for what they hold.

use super::{Lowering, segments};
use crate::syntax::form::{Anchor, Type};
use crate::syntax::tree::Node;

const MAX_DEPTH: usize = 16;

impl Lowering<'_> {
    pub(super) fn declared(&self, node: Option<Node<'_>>) -> Type {
        node.map_or(Type::Unknown, |node| self.read_type(node, 0))
    }

    /// Notes what each of a function's type parameters is bounded by.
    pub(super) fn note_generics(&mut self, function: Node<'_>) {
        let lists = function
            .field("type_parameters")
            .into_iter()
            .chain(function.child_of_kind("where_clause"));
        for parameter in lists.flat_map(Node::children) {
            let Some(name) = parameter.field("name").or(parameter.field("left")) else {
                continue;
            };
            let bounds = parameter
                .field("bounds")
                .into_iter()
                .flat_map(Node::children);
            let bound = bounds
                .map(|bound| self.read_type(bound, 0))
                .find(|bound| !matches!(bound, Type::Unknown));
            self.generics
                .push((name.text().into(), bound.unwrap_or_default()));
        }
    }

    fn read_type(&self, node: Node<'_>, depth: usize) -> Type {
        let inner = |node: Option<Node<'_>>| {
            node.map_or(Type::Unknown, |node| self.read_type(node, depth + 1))
        };
        match node.kind() {
            _ if depth > MAX_DEPTH => Type::Unknown,
            "unit_type" => Type::Nothing,
            "primitive_type" => match node.text() {
                "str" => Type::Text,
                "char" => Type::Character,
                _ => Type::Scalar,
            },
            "reference_type"
                if node
                    .first()
                    .is_some_and(|lifetime| lifetime.text() == "'static")
                    && node.field_text("type") == "str" =>
            {
                Type::Fixed
            }
            "reference_type" | "pointer_type" | "type_binding" => inner(node.field("type")),
            "abstract_type" | "dynamic_type" => inner(node.field("trait")),
            "bounded_type" => inner(node.first()),
            "tuple_type" => Type::Tuple(
                node.children()
                    .map(|element| inner(Some(element)))
                    .collect(),
            ),
            "array_type" => list(node.field("element"), inner),
            "type_identifier" | "scoped_type_identifier" | "generic_type" => {
                let all = node
                    .field("type_arguments")
                    .into_iter()
                    .flat_map(Node::children);
                let arguments: Vec<_> = all
                    .filter(|argument| argument.kind() != "lifetime")
                    .collect();
                let argument = |index: usize| arguments.get(index).copied();
                match segments(node).last().map_or("", |name| name.as_str()) {
                    "String" => Type::Text,
                    "_" | "Display" | "ToString" | "Debug" | "Send" | "Sync" | "Clone" | "Copy"
                    | "Sized" | "Write" | "Formatter" => Type::Unknown,
                    name if name.starts_with("NonZero") => Type::Scalar,
                    "Option" | "Box" | "Arc" | "Rc" | "Cow" | "Mutex" | "RwLock" | "RefCell"
                    | "Cell" | "Pin" | "Future" | "BoxFuture" | "Into" | "AsRef" | "Borrow"
                    | "LazyLock" | "Lazy" | "OnceLock" | "OnceCell" | "MutexGuard" => {
                        inner(argument(0))
                    }
                    name if name.ends_with("Result") && !arguments.is_empty() => inner(argument(0)),
                    "Vec" | "VecDeque" | "HashSet" | "BTreeSet" | "IndexSet" | "Iterator"
                    | "IntoIterator" | "ExactSizeIterator" => list(argument(0), inner),
                    "HashMap" | "BTreeMap" | "IndexMap" => {
                        Type::Map(inner(argument(0)).into(), inner(argument(1)).into())
                    }
                    _ => self.named(node, argument(0).map(|first| inner(Some(first)))),
                }
            }
            _ => Type::Unknown,
        }
    }

    fn named(&self, node: Node<'_>, argument: Option<Type>) -> Type {
        let path = self.path(node);
        let first = path
            .segments
            .first()
            .filter(|_| path.anchor == Anchor::Scope);
        match self.generics.iter().rfind(|(name, _)| Some(name) == first) {
            Some((_, bound)) if path.segments.len() == 1 => bound.clone(),
            Some(_) => Type::Unknown,
            None => Type::Named(path, argument.map(Box::new)),
        }
    }
}

fn list<'t>(element: Option<Node<'t>>, read: impl Fn(Option<Node<'t>>) -> Type) -> Type {
    // Bytes can spell any text.
    if element.is_some_and(|element| element.text() == "u8") {
        Type::Text
    } else {
        Type::List(read(element).into())
    }
}
