//! Runs single stages on any text, for property tests and fuzz targets. Not part of the API.

use crate::flow::placeholders::{self, Syntax};
use crate::graph;
use crate::language::Language;
use crate::syntax::outline::Item;
use crate::syntax::tree::Tree;
use crate::syntax::{self, frontend};

/// The items that the scanner finds, unless it gives up.
pub fn scanned(language: Language, text: &str) -> Option<Vec<Item>> {
    frontend(language).scan(text)
}

/// The items that the parser finds, unless the text has a syntax error.
pub fn parsed(language: Language, text: &str) -> Option<Vec<Item>> {
    let frontend = frontend(language);
    let tree = Tree::parse_unabridged(frontend.grammar(), text);
    let items = frontend.outline(tree.root()).into_iter();
    (tree.errors().is_empty() && tree.limit().is_none())
        .then(|| items.map(|(item, _)| item).collect())
}

/// The kind, role and start of each node, from the whole text and from its abridgement. Both leave
/// out the nodes of some kinds, with their parts.
pub fn nodes(
    language: Language,
    text: &str,
    omitted: &[&str],
) -> [Vec<(&'static str, &'static str, u32)>; 2] {
    let grammar = frontend(language).grammar();
    let list = |tree: Tree<'_>| {
        let (mut nodes, mut pending) = (Vec::new(), Vec::from_iter(tree.root().tokens()));
        while let Some(node) = pending.pop() {
            if !omitted.contains(&node.kind()) {
                nodes.push((node.kind(), node.role(), node.span().start));
                pending.extend(node.tokens());
            }
        }
        nodes
    };
    [
        Tree::parse_unabridged(grammar, text),
        Tree::parse(grammar, text, 0),
    ]
    .map(list)
}

/// Lowers a file both item by item and whole, and builds every graph.
pub fn build_graphs(language: Language, text: &str) {
    let items = scanned(language, text).unwrap_or_default();
    let alone = items
        .iter()
        .map(|item| syntax::lower_item(language, text, item, &|_| None));
    let (whole, _) = syntax::lower_file(language, text, &|_| None);
    let definitions = alone.chain(whole.into_iter().map(|(_, definition)| definition));
    for body in definitions.filter_map(|definition| definition.body) {
        let graph = graph::build(body, frontend(language).conventions().shares_objects);
        for (id, node) in graph.nodes() {
            graph.is_literal(id);
            graph.path(id);
            for input in node.inputs() {
                graph.object(input);
            }
        }
    }
}

/// Reads a text as a template of every kind, as a regular expression and as its replacement.
pub fn read_template(text: &str) {
    for syntax in [
        Syntax::Braces,
        Syntax::Percent,
        Syntax::Dollar,
        Syntax::Jinja,
    ] {
        placeholders::pieces(text, syntax);
    }
    frontend(Language::Python).pattern(text, text);
    frontend(Language::Python).replacement(text);
    build_graphs(Language::Python, &format!("f\"{text}\""));
    build_graphs(Language::Rust, &format!("format!(\"{text}\", a, b = c);"));
}
