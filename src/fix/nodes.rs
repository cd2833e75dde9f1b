//! Small helpers over tree-sitter's own tree, which keeps the parents and comments that edits need.

use std::ops::Range;

use tree_sitter::Node;

use super::Edit;

pub trait Navigate<'t>: Sized {
    fn text(self, code: &str) -> &str;
    fn field(self, name: &str) -> Option<Node<'t>>;
    fn of_kind(self, kind: &str) -> Option<Node<'t>>;
    /// The named children, without comments.
    fn parts(self) -> Vec<Node<'t>>;
    /// The node itself, then its parents.
    fn outward(self) -> impl Iterator<Item = Node<'t>>;
    /// The node itself, then everything in it, in order.
    fn inward(self) -> impl Iterator<Item = Node<'t>>;
    fn holds(self, other: Node<'_>) -> bool;
}

impl<'t> Navigate<'t> for Node<'t> {
    fn text(self, code: &str) -> &str {
        &code[self.byte_range()]
    }

    fn field(self, name: &str) -> Option<Node<'t>> {
        self.child_by_field_name(name)
    }

    fn of_kind(self, kind: &str) -> Option<Node<'t>> {
        (self.kind() == kind).then_some(self)
    }

    fn parts(self) -> Vec<Node<'t>> {
        let mut cursor = self.walk();
        self.named_children(&mut cursor)
            .filter(|child| !child.is_extra())
            .collect()
    }

    fn outward(self) -> impl Iterator<Item = Node<'t>> {
        std::iter::successors(Some(self), Node::parent)
    }

    fn inward(self) -> impl Iterator<Item = Node<'t>> {
        let mut cursor = self.walk();
        std::iter::successors(Some(self), move |_| {
            if !cursor.goto_first_child() {
                while !cursor.goto_next_sibling() {
                    cursor.goto_parent().then_some(())?;
                }
            }
            Some(cursor.node())
        })
    }

    fn holds(self, other: Node<'_>) -> bool {
        self.start_byte() <= other.start_byte() && other.end_byte() <= self.end_byte()
    }
}

/// Whether an edit would take a comment away.
pub fn loses_comment(scope: Node<'_>, edits: &[Edit]) -> bool {
    let mut comments = scope
        .inward()
        .filter(|node| node.kind().ends_with("comment"));
    comments.any(|comment| {
        edits
            .iter()
            .any(|edit| edit.range.contains(&comment.start_byte()))
    })
}

/// Adds an item to a list after `last`: on a line of its own, if `last` has one.
pub fn append_item(code: &str, last: Range<usize>, item: &str) -> Edit {
    let has_comma = code[last.end..].starts_with(',');
    let line_end = code[last.end..]
        .find('\n')
        .map_or(code.len(), |at| last.end + at);
    match indentation(code, last.start) {
        // After any comment, which belongs to `last`.
        Some(indent) if has_comma && !code[last.end..line_end].contains([')', ']']) => {
            Edit::insert(line_end, format!("\n{indent}{item},"))
        }
        _ => Edit::insert(last.end, format!(", {item}")),
    }
}

/// Adds a line after a statement that has its lines to itself.
pub fn line_after(code: &str, statement: Range<usize>, line: &str) -> Option<Edit> {
    let indent = indentation(code, statement.start)?;
    let rest = code[statement.end..].split('\n').next()?;
    let is_last =
        rest.trim().is_empty() || ["#", "//"].iter().any(|mark| rest.trim().starts_with(mark));
    is_last.then(|| Edit::insert(statement.end + rest.len(), format!("\n{indent}{line}")))
}

/// The space before an offset, if nothing else is before it on its line.
pub fn indentation(code: &str, at: usize) -> Option<&str> {
    let before = code[..at].rsplit('\n').next()?;
    before.trim().is_empty().then_some(before)
}

/// Finding a node's parent takes a step for each level above it, so deep trees are left alone.
pub fn is_shallow(tree: &tree_sitter::Tree) -> bool {
    const MAX_DEPTH: usize = 400;
    let (mut cursor, mut depth) = (tree.walk(), 0);
    while depth <= MAX_DEPTH {
        if cursor.goto_first_child() {
            depth += 1;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return true;
            }
            depth -= 1;
        }
    }
    false
}
