//! Confines the damage of a bracket or string that is never closed.
//!
//! A parser reads the lines after a half-typed one as its rest, often without an error there. So
//! such a line is blanked. Where that does not mend the file, all that follows is in doubt.

use super::Frontend;
use super::form::Span;
use super::tree::Tree;

/// How many lines of one file may be blanked.
const MAX_BLANKED: usize = 8;

/// The tree of a whole file, and the parts of the file that it may misrepresent.
pub fn parse<'s>(frontend: &dyn Frontend, text: &'s str) -> (Tree<'s>, Vec<Span>) {
    let tree = Tree::parse_unabridged(frontend.grammar(), text);
    // The grammar takes a line inside brackets for a dedent, which abridging spares it.
    if !tree.errors().is_empty()
        && let abridged = Tree::parse(frontend.grammar(), text, 0)
        && abridged.errors().is_empty()
        && abridged.limit().is_none()
    {
        return (abridged, Vec::new());
    }
    let Some((error, unpaired)) = tree
        .errors()
        .first()
        .and_then(|error| Some((error.start as usize, frontend.unpaired(text)?)))
    else {
        return (tree, Vec::new());
    };
    if let Some((mended, blanked)) = mend(frontend, text) {
        let tree = Tree::parse_unabridged(frontend.grammar(), mended);
        if tree.errors().is_empty() {
            return (tree, blanked);
        }
    }
    let start = definition_start(text, error.min(unpaired));
    (tree, vec![Span::new(start, text.len())])
}

fn mend(frontend: &dyn Frontend, text: &str) -> Option<(String, Vec<Span>)> {
    let (mut text, mut blanked) = (text.to_owned(), Vec::<Span>::new());
    while let Some(at) = frontend.unpaired(&text) {
        // A stray quote makes every later one look wrong, the last of them first.
        if blanked.last().is_some_and(|last| at < last.start as usize) {
            return None;
        }
        let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
        let mut lines = text[start..].lines();
        let line = lines.next()?;
        let next = lines
            .find(|line| !line.trim().is_empty())
            .unwrap_or_default();
        let indentation = |line: &str| line.len() - line.trim_start().len();
        // Without a line that opens or closes a block, the code around it would mean something
        // else.
        if indentation(next) > indentation(line)
            || text[at..].starts_with(['{', '}'])
            || blanked.len() == MAX_BLANKED
        {
            return None;
        }
        let span = Span::new(start, start + line.len());
        text.replace_range(span.range(), &" ".repeat(span.range().len()));
        blanked.push(span);
    }
    Some((text, blanked))
}

/// The start of the last line, up to the one at `at`, that starts with a word.
fn definition_start(text: &str, at: usize) -> usize {
    let mut starts = memchr::memrchr_iter(b'\n', &text.as_bytes()[..at]).map(|end| end + 1);
    starts
        .find(|&start| text[start..].starts_with(char::is_alphabetic))
        .unwrap_or(0)
}
