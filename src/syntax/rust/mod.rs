//! Rust.

mod configurations;
mod expression;
mod item;
mod macros;
mod pattern;
mod scanner;
mod string;
mod types;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::form::{Anchor, Definition, Kind, Name, Path, Type};
use super::grammar::Grammar;
use super::lower::Lower;
use super::outline::{Item, ItemKind};
use super::tree::Node;
use super::{Conventions, Frontend, Includes};

pub struct Rust;

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    Grammar::new(
        tree_sitter_rust::LANGUAGE.into(),
        |text| Ok(text.as_bytes().into()),
        |text, _| scanner::abridge(text),
    )
});

impl Frontend for Rust {
    fn grammar(&self) -> &'static Grammar {
        &GRAMMAR
    }

    fn scan(&self, text: &str) -> Option<Vec<Item>> {
        scanner::scan(text)
    }

    fn unpaired(&self, text: &str) -> Option<usize> {
        scanner::unpaired(text)
    }

    fn outline<'t>(&self, root: Node<'t>) -> Vec<(Item, Vec<Node<'t>>)> {
        outline(root)
    }

    fn strings(&self, text: &str) -> Option<Vec<(std::ops::Range<usize>, bool)>> {
        scanner::strings(text)
    }

    fn empty_body(&self) -> &'static str {
        "}"
    }

    fn lower(&self, nodes: &[Node<'_>], files: Includes<'_>) -> Definition {
        let lowering = Lowering {
            definition: Definition::default(),
            depth: 0,
            macro_depth: 0,
            macro_steps: 0,
            imports: FxHashMap::default(),
            generics: Vec::new(),
            files,
        };
        lowering.item(nodes)
    }

    fn pattern(&self, source: &str, _: &str) -> String {
        source.to_owned()
    }

    fn replacement(&self, source: &str) -> String {
        source.to_owned()
    }

    fn conventions(&self) -> &'static Conventions {
        &Conventions {
            constructor: None,
            after_constructor: None,
            display: &["fmt", "deref", "as_ref"],
            call: None,
            defining_words: &[
                "fn",
                "struct",
                "enum",
                "trait",
                "macro_rules",
                "const",
                "static",
                "type",
            ],
            importing_words: ["use", "extern"],
            folder_modules: &["mod", "lib", "main"],
            has_crates: true,
            shares_objects: false,
        }
    }
}

struct Lowering<'a> {
    definition: Definition,
    depth: usize,
    macro_depth: usize,
    /// The work of parsing the arguments of macros again.
    macro_steps: usize,
    /// What `use` declarations inside the function have named so far.
    imports: FxHashMap<Name, Path>,
    /// The function's type parameters, each with the type that its bounds suggest.
    generics: Vec<(Name, Type)>,
    files: Includes<'a>,
}

impl Lowering<'_> {
    /// The path in `a::b::<T>::c`, with local imports spelled out.
    fn path(&self, node: Node<'_>) -> Path {
        let mut path = Path::written(segments(node));
        let first = path
            .segments
            .first()
            .filter(|_| path.anchor == Anchor::Scope);
        if let Some(import) = first.and_then(|first| self.imports.get(first)) {
            path.segments.splice(..1, import.segments.iter().cloned());
            path.anchor = import.anchor;
        }
        path
    }
}

fn segments(node: Node<'_>) -> Vec<Name> {
    let mut names = Vec::new();
    let mut rest = Some(node);
    while let Some(node) = rest {
        rest = match node.kind() {
            "scoped_identifier" | "scoped_type_identifier" => {
                names.push(identifier(node.field_text("name")));
                node.field("path")
            }
            "generic_type"
            | "generic_type_with_turbofish"
            | "qualified_type"
            | "reference_type"
            | "pointer_type" => node.field("type"),
            "generic_function" => node.field("function"),
            "dynamic_type" | "abstract_type" => node.field("trait"),
            "bracketed_type" | "bounded_type" => node.first(),
            _ => {
                names.push(identifier(node.text()));
                None
            }
        };
    }
    names.reverse();
    names
}

fn identifier(text: &str) -> Name {
    text.trim_start_matches("r#").into()
}

fn outline(root: Node<'_>) -> Vec<(Item, Vec<Node<'_>>)> {
    let mut items: Vec<(Item, Vec<Node<'_>>)> = Vec::new();
    let mut nodes = Vec::new();
    // The blocks that are being read, outermost first, each with its item.
    let mut open = vec![(root.top_nodes().into_iter(), None)];
    while let Some((block, parent)) = open.last_mut() {
        let parent = *parent;
        let Some(node) = block.next() else {
            open.pop();
            nodes.clear();
            continue;
        };
        let kind = match node.kind() {
            // Among members, a macro call's semicolon is a node of its own.
            "empty_statement"
                if let Some((item, earlier)) = items.last_mut()
                    && earlier.last().is_some_and(|call| {
                        call.kind() == "macro_invocation" && !call.text().ends_with('}')
                    }) =>
            {
                item.span = item.span.to(node.span());
                continue;
            }
            "inner_attribute_item" | "empty_statement" | "shebang" => continue,
            "attribute_item" => {
                nodes.push(node);
                continue;
            }
            "function_item" | "function_signature_item" | "macro_definition" => ItemKind::Function,
            "struct_item" | "enum_item" | "union_item" | "trait_item" => ItemKind::Class,
            "impl_item" => ItemKind::Extension,
            "mod_item" => ItemKind::Module,
            _ => ItemKind::Statement,
        };
        nodes.push(node);
        let body = node
            .field("body")
            .filter(|body| body.kind() == "declaration_list" && kind != ItemKind::Statement);
        let name = match (kind, body) {
            (ItemKind::Extension, Some(body)) => {
                let header =
                    node.text_of(node.span().to(body.tokens().next().unwrap_or(body).span()));
                identifier(scanner::extended_type(header))
            }
            _ => identifier(node.field_text("name")),
        };
        let span = nodes[0].span().to(node.span());
        let body_start = body.map(|body| body.span().start + 1);
        items.push((
            Item {
                kind,
                name,
                span,
                body_start,
                parent,
            },
            std::mem::take(&mut nodes),
        ));
        if let Some(body) = body {
            open.push((body.top_nodes().into_iter(), Some(items.len() as u32 - 1)));
        }
    }
    items
}

impl Lower for Lowering<'_> {
    fn kind(&mut self, node: Node<'_>) -> Kind {
        self.meaning(node)
    }

    fn depth(&mut self) -> &mut usize {
        &mut self.depth
    }

    fn definition(&mut self) -> &mut Definition {
        &mut self.definition
    }
}
