//! Turns source text into the language-neutral [`form`]. Only this module knows tree-sitter.
//!
//! A file is first cut into an outline of items by a cheap scanner. An item is parsed and lowered
//! when the analysis asks for it.

mod abridged;
mod damage;
pub mod form;
pub mod grammar;
pub mod limit;
mod lower;
pub mod outline;
mod python;
mod rust;
pub mod tree;

use form::{Definition, Name, Span};
use outline::{Item, ItemKind};
use tree::{Node, Tree};

use crate::language::Language;

/// All that the analysis needs from one language.
pub trait Frontend: Sync {
    fn grammar(&self) -> &'static grammar::Grammar;

    /// Cuts a file into items without parsing it. Gives up on text that it cannot be sure of.
    fn scan(&self, text: &str) -> Option<Vec<Item>>;

    /// Where the first bracket, string or block is that does not pair up, or its statement starts.
    fn unpaired(&self, text: &str) -> Option<usize>;

    /// The same items as [`Frontend::scan`] gives, from a parsed file, each with its nodes.
    fn outline<'t>(&self, root: Node<'t>) -> Vec<(Item, Vec<Node<'t>>)>;

    /// The string literals of some code, each with whether it may interpolate, if they can be told.
    fn strings(&self, text: &str) -> Option<Vec<(std::ops::Range<usize>, bool)>>;

    /// What closes the header of a class or module, so that it parses without its body.
    fn empty_body(&self) -> &'static str;

    /// Lowers one item from its top nodes. `files` reads a file that the code includes.
    fn lower(&self, nodes: &[Node<'_>], files: Includes<'_>) -> Definition;

    /// Rewrites a regular expression, and the source text of its flags, for the `regex` crate.
    fn pattern(&self, source: &str, flags: &str) -> String;

    /// Rewrites the replacement of a regular expression's matches for the `regex` crate.
    fn replacement(&self, source: &str) -> String;

    fn conventions(&self) -> &'static Conventions;
}

/// Reads a file by its path from the including file's folder.
pub type Includes<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The names and habits by which a language ties its definitions together.
pub struct Conventions {
    /// The method that calling a class runs.
    pub constructor: Option<&'static str>,
    /// The method that runs after a generated constructor.
    pub after_constructor: Option<&'static str>,
    /// The methods that give an object's text, in order of preference.
    pub display: &'static [&'static str],
    /// The method that calling an object runs.
    pub call: Option<&'static str>,
    /// At most eight words that come just before the name in a definition.
    pub defining_words: &'static [&'static str],
    /// Words that start an import.
    pub importing_words: [&'static str; 2],
    /// The stems of files that stand for their folder.
    pub folder_modules: &'static [&'static str],
    /// Whether modules hang from a crate's root and declare their own visibility.
    pub has_crates: bool,
    /// Whether an object can change through another name, and a closure sees later assignments.
    pub shares_objects: bool,
}

pub fn frontend(language: Language) -> &'static dyn Frontend {
    match language {
        Language::Python => &python::Python,
        Language::Rust => &rust::Rust,
    }
}

/// tree-sitter's own tree, with its comments and parents, unless the text is past a limit.
pub fn parse(language: Language, text: &str) -> Option<tree_sitter::Tree> {
    frontend(language).grammar().parse(text, &mut 0).ok()
}

/// The same for a part of a text. The tree's bytes count from the start of the whole.
pub fn parse_part(language: Language, text: &str, part: Span) -> Option<tree_sitter::Tree> {
    let mut tree = parse(language, part.text(text))?;
    let origin = tree_sitter::Point::default();
    tree.edit(&tree_sitter::InputEdit {
        start_byte: 0,
        old_end_byte: 0,
        new_end_byte: part.start as usize,
        start_position: origin,
        old_end_position: origin,
        new_end_position: origin,
    });
    Some(tree)
}

/// Parses and lowers one item that the scanner found.
pub fn lower_item(language: Language, text: &str, item: &Item, files: Includes<'_>) -> Definition {
    let frontend = frontend(language);
    let tree = match item.body_start {
        Some(end) => {
            let header = &text[item.span.start as usize..end as usize];
            let closed = format!("{header}{}", frontend.empty_body());
            Tree::parse(frontend.grammar(), closed, item.span.start)
        }
        None => Tree::parse(frontend.grammar(), item.span.text(text), item.span.start),
    };
    let nodes: Vec<_> = tree.root().top_nodes();
    let mut definition = frontend.lower(&nodes, files);
    definition.errors = tree.errors().to_vec();
    if let Some(limit) = tree.limit() {
        definition.passes(limit, item.span);
    }
    definition
}

/// Parses a whole file, and lowers all its items. Also gives the parts that a syntax error garbles.
pub fn lower_file(
    language: Language,
    text: &str,
    files: Includes<'_>,
) -> (Vec<(Item, Definition)>, Vec<Span>) {
    let frontend = frontend(language);
    let (tree, garbled) = damage::parse(frontend, text);
    let errors = tree.errors();
    if let Some(limit) = tree.limit() {
        let whole = Item {
            kind: ItemKind::Statement,
            name: Name::default(),
            span: Span::new(0, text.len()),
            body_start: None,
            parent: None,
        };
        let mut definition = Definition::default();
        definition.passes(limit, whole.span);
        return (vec![(whole, definition)], garbled);
    }
    let lower = |(item, nodes): (Item, Vec<Node<'_>>)| {
        let mut definition = frontend.lower(&nodes, files);
        let first = errors.partition_point(|error| error.end < item.span.start);
        let inside = errors[first..]
            .iter()
            .take_while(|error| error.start <= item.span.end);
        definition.errors = inside.copied().collect();
        (item, definition)
    };
    let items = frontend.outline(tree.root()).into_iter().map(lower);
    (items.collect(), garbled)
}
