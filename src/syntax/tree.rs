//! The syntax tree of a text, without comments, whose positions count from the file's start.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::abridged::{Abridged, Fold, Folding, Part};
use super::form::Span;
use super::grammar::{Abridge, ERROR, Entry, Grammar};
use super::limit::Limit;

pub struct Tree<'s> {
    text: Cow<'s, str>,
    offset: u32,
    /// In document order, so that a node's descendants follow it.
    nodes: Vec<Entry>,
    errors: Vec<Span>,
    limit: Option<Limit>,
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
        Self::new(grammar, text.into(), 0, &mut 0, |_, _| None)
    }

    fn new(
        grammar: &'static Grammar,
        text: Cow<'s, str>,
        offset: u32,
        steps: &mut usize,
        abridge: Abridge,
    ) -> Self {
        let (whole, before) = (Span::new(0, text.len()).shifted(offset), *steps);
        let mut assembly = Assembly {
            grammar,
            abridge,
            text: &text,
            offset,
            steps,
            nodes: Vec::new(),
            errors: Vec::new(),
        };
        let mut outcome = assembly.add(whole, Folding::ALL);
        // A syntax error is recovered from, and reported, in the text as it was written.
        if outcome == Ok(false) {
            (assembly.nodes, *assembly.steps) = (Vec::new(), before);
            outcome = assembly.add(whole, Folding::NONE);
        }
        let Assembly {
            mut nodes, errors, ..
        } = assembly;
        if outcome.is_err() {
            nodes = vec![Entry {
                kind: ERROR,
                field: "",
                named: true,
                span: whole,
                end: 1,
            }];
        }
        Self {
            text,
            offset,
            nodes,
            errors,
            limit: outcome.err(),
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

/// Puts a tree together from those of an abridged text and of the parts that it folds.
struct Assembly<'a> {
    grammar: &'static Grammar,
    abridge: Abridge,
    text: &'a str,
    offset: u32,
    steps: &'a mut usize,
    nodes: Vec<Entry>,
    errors: Vec<Span>,
}

impl Assembly<'_> {
    /// Adds the nodes of a part of the text, unless a syntax error meets a fold.
    fn add(&mut self, part: Span, folding: Folding) -> Result<bool, Limit> {
        let text =
            &self.text[(part.start - self.offset) as usize..(part.end - self.offset) as usize];
        let (short, mut positions, folds) =
            match (self.abridge)(text, folding).map(Abridged::finish) {
                Some((short, positions, folds)) => (Cow::Owned(short), positions, folds),
                None => (Cow::Borrowed(text), Default::default(), Vec::new()),
            };
        let parsed = self.grammar.nodes(&short, self.steps)?;
        if !parsed.errors.is_empty() && (folding.part != Part::Whole || !folds.is_empty()) {
            return Ok(false);
        }
        let mut in_file = |at: u32| positions.original(at as usize) as u32 + part.start;
        for error in &parsed.errors {
            let (start, end) = (in_file(error.start), in_file(error.end));
            self.errors.push(Span { start, end });
        }
        // A part that is parsed alone lies inside a module, and an operand inside a statement too.
        let is_whole = |entry: &&Entry| entry.span.range() == (0..short.len());
        let around = parsed.nodes.iter().take_while(is_whole).count();
        let first = match folding.part {
            Part::Whole => 0,
            Part::Statement if around > 1 => 1,
            Part::Operand if around > 2 => around - 1,
            _ => return Ok(false),
        };
        let mut folds = folds.into_iter().peekable();
        let mut open = SmallVec::<(usize, Entry), 16>::new();
        let mut next = first;
        while let Some(entry) = parsed.nodes.get(next) {
            next += 1;
            let mut inside = parsed.nodes[next..entry.end as usize].iter();
            let stands_in = |fold: &Fold| fold.stand_in == entry.span;
            if folds.peek().is_some_and(stands_in) && inside.all(|token| !token.named) {
                while let Some(fold) = folds.next_if(stands_in) {
                    let (index, original) = (self.nodes.len(), fold.original.shifted(part.start));
                    if !self.add(original, folding.inside(fold.part))? {
                        return Ok(false);
                    }
                    self.nodes[index].field = entry.field;
                }
                next = entry.end as usize;
            } else {
                let (index, start) = (self.nodes.len(), in_file(entry.span.start));
                let span = Span { start, end: start };
                self.nodes.push(Entry { span, ..*entry });
                open.push((index, *entry));
            }
            while let Some(&(index, ended)) =
                open.last().filter(|(_, open)| open.end as usize == next)
            {
                self.nodes[index].span.end = in_file(ended.span.end);
                self.nodes[index].end = self.nodes.len() as u32;
                open.pop();
            }
        }
        Ok(folds.peek().is_none())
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
