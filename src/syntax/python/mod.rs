//! Python.

mod abridge;
mod annotation;
mod attributes;
mod definition;
mod expression;
mod prepare;
mod scanner;
mod statement;
mod string;

use std::sync::LazyLock;

use super::form::{Definition, Kind, Name};
use super::grammar::Grammar;
use super::lower::Lower;
use super::outline::{Item, ItemKind};
use super::tree::Node;
use super::{Conventions, Frontend, Includes};

pub struct Python;

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    Grammar::new(
        tree_sitter_python::LANGUAGE.into(),
        prepare::prepare,
        abridge::abridge,
    )
});

impl Frontend for Python {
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
        let mut items = Vec::new();
        outline(root, None, &mut items);
        items
    }

    fn strings(&self, text: &str) -> Option<Vec<(std::ops::Range<usize>, bool)>> {
        scanner::strings(text)
    }

    fn empty_body(&self) -> &'static str {
        " pass"
    }

    fn lower(&self, nodes: &[Node<'_>], _: Includes<'_>) -> Definition {
        Lowering::default().item(nodes)
    }

    fn pattern(&self, source: &str, flags: &str) -> String {
        string::pattern(source, flags)
    }

    fn replacement(&self, source: &str) -> String {
        string::replacement(source)
    }

    fn conventions(&self) -> &'static Conventions {
        &Conventions {
            constructor: Some("__init__"),
            after_constructor: Some("__post_init__"),
            display: &["__str__", "__repr__"],
            call: Some("__call__"),
            defining_words: &["def", "class"],
            importing_words: ["import", "from"],
            folder_modules: &["__init__"],
            has_crates: false,
            shares_objects: true,
        }
    }
}

#[derive(Default)]
struct Lowering {
    definition: Definition,
    depth: usize,
}

fn outline<'t>(block: Node<'t>, parent: Option<u32>, items: &mut Vec<(Item, Vec<Node<'t>>)>) {
    for node in block.top_nodes() {
        let inner = undecorated(node);
        let (kind, name) = match inner.kind() {
            "function_definition" => (ItemKind::Function, inner.field_text("name")),
            "class_definition" => (ItemKind::Class, inner.field_text("name")),
            _ => (ItemKind::Statement, scanner::assigned_name(node.text())),
        };
        let colon = inner.child_of_kind(":").filter(|_| kind == ItemKind::Class);
        let body_start = colon.map(|colon| colon.span().end);
        let item = Item {
            kind,
            name: Name::new(name),
            span: node.span().to(last_token(node).span()),
            body_start,
            parent,
        };
        items.push((item, vec![node]));
        if let Some(body) = inner.field("body").filter(|_| body_start.is_some()) {
            outline(body, Some(items.len() as u32 - 1), items);
        }
    }
}

/// A block's node also covers the comments that follow its code.
fn last_token(mut node: Node<'_>) -> Node<'_> {
    while let Some(last) = node.tokens().last() {
        node = last;
    }
    node
}

fn undecorated(node: Node<'_>) -> Node<'_> {
    match node.kind() {
        "decorated_definition" => node.field("definition").unwrap_or(node),
        _ => node,
    }
}

/// The names in `a.b.c`, or nothing if the node is some other expression.
fn dotted(mut node: Node<'_>) -> Vec<Name> {
    let mut names = Vec::new();
    loop {
        match (node.kind(), node.first()) {
            ("identifier", _) => break names.push(node.text().into()),
            ("dotted_name", _) => return node.children().map(|name| name.text().into()).collect(),
            ("type", Some(inner)) => node = inner,
            ("attribute" | "member_type", Some(object)) => {
                names.extend(node.children().last().map(|name| Name::new(name.text())));
                node = object;
            }
            _ => return Vec::new(),
        }
    }
    names.reverse();
    names
}

impl Lower for Lowering {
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
