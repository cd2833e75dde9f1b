//! A flat copy of a tree-sitter tree, without comments, whose positions count from the file's
//! start.
//!
//! Lowering looks at most nodes several times, and each look at tree-sitter's own nodes walks its
//! hidden rules again. One pass with a cursor is cheaper.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::ControlFlow;

use super::abridged::{Abridged, Positions};
use super::form::Span;
use super::limit::{Limit, MAX_PARSER_STEPS};

pub struct Grammar {
    language: tree_sitter::Language,
    kinds: Vec<(String, bool)>,
    fields: Vec<String>,
    prepare: Prepare,
    abridge: Abridge,
    unfold: Unfold,
}

/// Gives the text, of the same length, that the parser can bear, or the limit that rules it out.
type Prepare = fn(&str) -> Result<Cow<'_, [u8]>, Limit>;

/// Gives nothing if the brackets and strings of the text do not pair up.
type Abridge = fn(&str) -> Option<Abridged<'_>>;

/// Turns the last node, a leaf with this true text, into the nodes that abridging made one of.
type Unfold = fn(&str, &mut Vec<Entry>);

/// How many steps tree-sitter takes between two reports of its progress.
const STEPS_PER_REPORT: usize = 100;

impl Grammar {
    pub fn new(
        language: tree_sitter::Language,
        prepare: Prepare,
        abridge: Abridge,
        unfold: Unfold,
    ) -> Self {
        let kind = |id| {
            let name = language.node_kind_for_id(id).unwrap_or_default();
            (name.to_owned(), language.node_kind_is_named(id))
        };
        let field = |id| {
            language
                .field_name_for_id(id)
                .unwrap_or_default()
                .to_owned()
        };
        Self {
            kinds: (0..language.node_kind_count() as u16).map(kind).collect(),
            fields: (0..=language.field_count() as u16).map(field).collect(),
            language,
            prepare,
            abridge,
            unfold,
        }
    }

    /// Parses a text, and adds the work that it takes to `steps`.
    pub fn parse(&'static self, text: &str, steps: &mut usize) -> Result<tree_sitter::Tree, Limit> {
        let bytes = (self.prepare)(text)?;
        let mut progress = |_: &tree_sitter::ParseState| {
            *steps += STEPS_PER_REPORT;
            if *steps > MAX_PARSER_STEPS {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        PARSER.with_borrow_mut(|(parser, current)| {
            if !current.is_some_and(|current| std::ptr::eq(current, self)) {
                parser
                    .set_language(&self.language)
                    .expect("the grammar matches tree-sitter");
                *current = Some(self);
            }
            let mut read = |at: usize, _| bytes.get(at..).unwrap_or_default();
            let options = tree_sitter::ParseOptions::new().progress_callback(&mut progress);
            let parsed = parser.parse_with_options(&mut read, None, Some(options));
            parsed.ok_or_else(|| {
                parser.reset();
                Limit::ParserSteps
            })
        })
    }
}

pub struct Tree<'s> {
    text: Cow<'s, str>,
    offset: u32,
    /// In document order, so that a node's descendants follow it.
    nodes: Vec<Entry>,
    errors: Vec<Span>,
    limit: Option<Limit>,
}

pub struct Entry {
    pub kind: &'static str,
    pub field: &'static str,
    pub named: bool,
    pub span: Span,
    /// The index after the last descendant.
    pub end: u32,
}

pub const ERROR: &str = "ERROR";

thread_local! {
    static PARSER: RefCell<(tree_sitter::Parser, Option<&'static Grammar>)> = RefCell::default();
}

impl<'s> Tree<'s> {
    /// Parses `text`, which stands at `offset` in its file.
    pub fn parse(grammar: &'static Grammar, text: impl Into<Cow<'s, str>>, offset: u32) -> Self {
        Self::parse_within(grammar, text, offset, &mut 0)
    }

    /// Like [`Tree::parse`], for texts that share one limit. `steps` counts their work.
    pub fn parse_within(
        grammar: &'static Grammar,
        text: impl Into<Cow<'s, str>>,
        offset: u32,
        steps: &mut usize,
    ) -> Self {
        Self::new(grammar, text.into(), offset, steps, grammar.abridge)
    }

    /// Parses every byte of a file, with no help from the scanner.
    pub fn parse_unabridged(grammar: &'static Grammar, text: impl Into<Cow<'s, str>>) -> Self {
        Self::new(grammar, text.into(), 0, &mut 0, |_| None)
    }

    fn new(
        grammar: &'static Grammar,
        text: Cow<'s, str>,
        offset: u32,
        steps: &mut usize,
        abridge: Abridge,
    ) -> Self {
        let mut tree = Self {
            text,
            offset,
            nodes: Vec::new(),
            errors: Vec::new(),
            limit: None,
        };
        let (short, positions) = abridge(&tree.text).map(Abridged::finish).unzip();
        match grammar.parse(short.as_deref().unwrap_or(&tree.text), steps) {
            Ok(parsed) => tree.copy(grammar, &parsed, positions.unwrap_or_default()),
            Err(limit) => {
                tree.limit = Some(limit);
                tree.nodes.push(Entry {
                    kind: ERROR,
                    field: "",
                    named: true,
                    span: Span::new(0, tree.text.len()).shifted(offset),
                    end: 1,
                });
            }
        }
        tree
    }

    fn copy(
        &mut self,
        grammar: &'static Grammar,
        parsed: &tree_sitter::Tree,
        mut positions: Positions,
    ) {
        let offset = self.offset;
        let mut in_file = |at: usize| positions.original(at) as u32 + offset;
        let has_error = parsed.root_node().has_error();
        self.nodes.reserve(parsed.root_node().descendant_count());
        let mut cursor = parsed.walk();
        let mut open = Vec::new();
        loop {
            let node = cursor.node();
            let (kind, named) = match grammar.kinds.get(usize::from(node.kind_id())) {
                Some((kind, named)) => (kind.as_str(), *named),
                None => (ERROR, true),
            };
            let start = in_file(node.start_byte());
            if has_error && (kind == ERROR || node.is_missing()) {
                let span = Span {
                    start,
                    end: in_file(node.end_byte()),
                };
                match self.errors.last_mut() {
                    Some(last) if last.end >= span.start => last.end = last.end.max(span.end),
                    _ => self.errors.push(span),
                }
            }
            if kind == ERROR || !node.is_extra() {
                let index = self.nodes.len();
                let field = cursor
                    .field_id()
                    .map_or("", |id| &grammar.fields[usize::from(id.get())]);
                self.nodes.push(Entry {
                    kind,
                    field,
                    named,
                    span: Span { start, end: start },
                    end: index as u32 + 1,
                });
                if cursor.goto_first_child() {
                    open.push((index, node.end_byte()));
                    continue;
                }
                let short = node.byte_range();
                let end = in_file(short.end);
                self.nodes[index].span.end = end;
                if (end - start) as usize > short.len() {
                    let range = (start - offset) as usize..(end - offset) as usize;
                    (grammar.unfold)(self.text.get(range).unwrap_or_default(), &mut self.nodes);
                }
            }
            while !cursor.goto_next_sibling() {
                let Some((parent, end)) = open.pop() else {
                    return;
                };
                self.nodes[parent].span.end = in_file(end);
                self.nodes[parent].end = self.nodes.len() as u32;
                cursor.goto_parent();
            }
        }
    }

    pub fn root(&self) -> Node<'_> {
        Node {
            tree: self,
            index: 0,
        }
    }

    /// The parts that did not parse, in order and without overlap.
    pub fn errors(&self) -> &[Span] {
        &self.errors
    }

    /// The limit that the text passes, in which case the root has no children.
    pub fn limit(&self) -> Option<Limit> {
        self.limit
    }
}

#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t Tree<'t>,
    index: u32,
}

impl<'t> Node<'t> {
    fn entry(self) -> &'t Entry {
        &self.tree.nodes[self.index as usize]
    }

    pub fn kind(self) -> &'static str {
        self.entry().kind
    }

    /// The field under which this node stands in its parent, or an empty string.
    pub fn role(self) -> &'static str {
        self.entry().field
    }

    pub fn span(self) -> Span {
        self.entry().span
    }

    pub fn text(self) -> &'t str {
        self.text_of(self.span())
    }

    /// Any part of the parsed text.
    pub fn text_of(self, span: Span) -> &'t str {
        let offset = self.tree.offset;
        let range = (span.start - offset) as usize..(span.end - offset) as usize;
        self.tree.text.get(range).unwrap_or_default()
    }

    /// All children, punctuation and keywords included.
    pub fn tokens(self) -> impl Iterator<Item = Node<'t>> {
        let end = self.entry().end;
        let at = move |index| {
            (index < end).then_some(Node {
                tree: self.tree,
                index,
            })
        };
        std::iter::successors(at(self.index + 1), move |node| at(node.entry().end))
    }

    pub fn children(self) -> impl Iterator<Item = Node<'t>> {
        self.tokens().filter(|node| node.entry().named)
    }

    pub fn first(self) -> Option<Node<'t>> {
        self.children().next()
    }

    pub fn field(self, name: &str) -> Option<Node<'t>> {
        self.tokens().find(|node| node.role() == name)
    }

    pub fn field_text(self, name: &str) -> &'t str {
        self.field(name).map_or("", Node::text)
    }

    pub fn child_of_kind(self, kind: &str) -> Option<Node<'t>> {
        self.tokens().find(|node| node.kind() == kind)
    }

    /// The operands of `a + b + c`, which parses as `(a + b) + c`, without recursion.
    pub fn left_chain(self, continues: impl Fn(&Node<'t>) -> bool) -> Vec<Node<'t>> {
        let mut operands = Vec::new();
        let mut rest = Some(self);
        while let Some(link) = rest.filter(&continues) {
            operands.extend(link.field("right"));
            rest = link.field("left");
        }
        operands.extend(rest);
        operands.reverse();
        operands
    }

    /// The children, with those of a part that did not parse in its place.
    pub fn top_nodes(self) -> Vec<Node<'t>> {
        let mut nodes = Vec::new();
        for child in self.children() {
            if child.kind() == ERROR && child.first().is_some() {
                nodes.extend(child.children());
            } else {
                nodes.push(child);
            }
        }
        nodes
    }
}
