//! Runs tree-sitter within a limit, and lists the nodes of its tree.
//!
//! Lowering looks at most nodes several times, and each look at tree-sitter's own nodes walks its
//! hidden rules again. One pass with a cursor is cheaper.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::abridged::{Abridged, Folding};
use super::form::Span;
use super::limit::{Limit, MAX_PARSER_STEPS};

pub struct Grammar {
    language: tree_sitter::Language,
    kinds: Vec<(String, bool)>,
    fields: Vec<String>,
    prepare: Prepare,
    pub(super) abridge: Abridge,
}

/// Gives the text, of the same length, that the parser can bear, or the limit that rules it out.
type Prepare = fn(&str) -> Result<Cow<'_, [u8]>, Limit>;

/// Gives nothing if the brackets and strings of the text do not pair up.
pub(super) type Abridge = fn(&str, Folding) -> Option<Abridged<'_>>;

/// How many steps tree-sitter takes between two reports of its progress.
const STEPS_PER_REPORT: usize = 100;

/// The trees of texts up to this length are remembered, since abridging makes many the same.
const MAX_REMEMBERED_TEXT: usize = 128;
const MAX_REMEMBERED_TREES: usize = 8192;

pub const ERROR: &str = "ERROR";

/// A parsed text's nodes without its comments, in document order.
#[derive(Default)]
pub(super) struct Parsed {
    pub nodes: Vec<Entry>,
    /// The parts that did not parse, in order and without overlap.
    pub errors: Vec<Span>,
    steps: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub kind: &'static str,
    pub field: &'static str,
    pub named: bool,
    pub span: Span,
    /// The index after the last descendant.
    pub end: u32,
}

#[derive(Default)]
struct Parser {
    parser: tree_sitter::Parser,
    grammar: Option<&'static Grammar>,
    remembered: FxHashMap<Box<str>, Rc<Parsed>>,
}

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::default();
}

impl Grammar {
    pub fn new(language: tree_sitter::Language, prepare: Prepare, abridge: Abridge) -> Self {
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
        self.with_parser(|Parser { parser, .. }| {
            let mut read = |at: usize, _| bytes.get(at..).unwrap_or_default();
            let options = tree_sitter::ParseOptions::new().progress_callback(&mut progress);
            let parsed = parser.parse_with_options(&mut read, None, Some(options));
            parsed.ok_or_else(|| {
                parser.reset();
                Limit::ParserSteps
            })
        })
    }

    /// The same, as a list. A text that is remembered counts as many steps as it first took.
    pub(super) fn nodes(&'static self, text: &str, steps: &mut usize) -> Result<Rc<Parsed>, Limit> {
        let is_short = text.len() <= MAX_REMEMBERED_TEXT;
        if is_short && let Some(known) = self.with_parser(|all| all.remembered.get(text).cloned()) {
            *steps += known.steps;
            return (*steps <= MAX_PARSER_STEPS)
                .then_some(known)
                .ok_or(Limit::ParserSteps);
        }
        let before = *steps;
        let tree = self.parse(text, steps)?;
        let parsed = Rc::new(Parsed {
            steps: *steps - before,
            ..self.flatten(&tree)
        });
        self.with_parser(|Parser { remembered, .. }| {
            if is_short && remembered.len() < MAX_REMEMBERED_TREES {
                remembered.insert(text.into(), parsed.clone());
            }
        });
        Ok(parsed)
    }

    fn with_parser<T>(&'static self, work: impl FnOnce(&mut Parser) -> T) -> T {
        PARSER.with_borrow_mut(|own| {
            if !own
                .grammar
                .is_some_and(|current| std::ptr::eq(current, self))
            {
                own.parser
                    .set_language(&self.language)
                    .expect("the grammar matches tree-sitter");
                own.remembered.clear();
                own.grammar = Some(self);
            }
            work(own)
        })
    }

    fn flatten(&'static self, tree: &tree_sitter::Tree) -> Parsed {
        let has_error = tree.root_node().has_error();
        let mut parsed = Parsed::default();
        let Parsed { nodes, errors, .. } = &mut parsed;
        nodes.reserve(tree.root_node().descendant_count());
        let (mut cursor, mut open) = (tree.walk(), Vec::new());
        loop {
            let node = cursor.node();
            let (kind, named) = match self.kinds.get(usize::from(node.kind_id())) {
                Some((kind, named)) => (kind.as_str(), *named),
                None => (ERROR, true),
            };
            let span = Span::new(node.start_byte(), node.end_byte());
            if has_error && (kind == ERROR || node.is_missing()) {
                match errors.last_mut() {
                    Some(last) if last.end >= span.start => last.end = last.end.max(span.end),
                    _ => errors.push(span),
                }
            }
            if kind == ERROR || !node.is_extra() {
                let index = nodes.len();
                let field = cursor
                    .field_id()
                    .map_or("", |id| &self.fields[usize::from(id.get())]);
                nodes.push(Entry {
                    kind,
                    field,
                    named,
                    span,
                    end: index as u32 + 1,
                });
                if cursor.goto_first_child() {
                    open.push(index);
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                let Some(parent) = open.pop() else {
                    return parsed;
                };
                nodes[parent].end = nodes.len() as u32;
                cursor.goto_parent();
            }
        }
    }
}
