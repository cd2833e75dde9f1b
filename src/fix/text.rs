//! The text that code builds, character by character, with the place where each is written.

use std::ops::Range;

use super::Edit;
use super::binding::Binding;

#[derive(Debug, Default)]
pub struct Text {
    pub pieces: Vec<Piece>,
    pub values: Vec<Value>,
    pub literals: Vec<Literal>,
}

#[derive(Debug)]
pub struct Piece {
    pub content: Content,
    /// What to delete to remove the piece.
    pub source: Range<usize>,
    /// The literal that it is written in. An operand of `+` is in none.
    pub literal: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    Character(char),
    Value(usize),
}

#[derive(Debug, Default)]
pub struct Value {
    /// The expression's code.
    pub code: String,
    /// Where a finding can point at it: the expression, and its field in a format string.
    pub places: Vec<Range<usize>>,
    /// Whether the text gets what the expression gives, with no conversion or padding.
    pub is_plain: bool,
    /// Whether it is known to be a string already.
    pub is_text: bool,
    /// Whether the code can give it a text of its own, such as `ALL` or `now()`.
    pub may_be_sql: bool,
    /// The collection, if the expression joins one's items with commas.
    pub list: Option<List>,
}

#[derive(Debug)]
pub struct List {
    pub items: String,
    /// Whether the joined text has quotes around each item, or only between items.
    pub quoting: Quoting,
    /// Where the joining expression is written.
    pub source: Range<usize>,
    /// The quote with which a string can be written there.
    pub quote: char,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quoting {
    None,
    Each,
    Between,
}

/// A string literal.
#[derive(Debug)]
pub struct Literal {
    pub syntax: Syntax,
    /// The literals that one formatting operation fills have the same number here.
    pub format: usize,
}

/// Which characters a literal has to double, because they would start a field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    Plain,
    Braces,
    Percent,
}

impl Text {
    /// Adds the characters of a literal's source, with its escapes read.
    ///
    /// Gives up on an escape by number or by name, which SQL text hardly ever has.
    pub fn push_source(&mut self, code: &str, range: Range<usize>, is_raw: bool) -> Option<()> {
        let literal = self.literals.len().checked_sub(1)?;
        let syntax = self.literals[literal].syntax;
        let mut at = range.start;
        while let Some(first) = code[at..range.end].chars().next() {
            let second = code[at + first.len_utf8()..range.end].chars().next();
            let (c, length) = match (first, second) {
                ('\\', Some(escaped)) if !is_raw => match escaped {
                    // What a continued line loses at its start is space, which is harmless to keep.
                    '\n' => (None, 2),
                    'n' => (Some('\n'), 2),
                    't' => (Some('\t'), 2),
                    '\\' | '\'' | '"' => (Some(escaped), 2),
                    _ => return None,
                },
                _ if syntax.doubles(first) => (second.filter(|c| *c == first).map(Some)?, 2),
                _ => (Some(first), first.len_utf8()),
            };
            self.pieces.extend(c.map(|c| Piece {
                content: Content::Character(c),
                source: at..at + length,
                literal: Some(literal),
            }));
            at += length;
        }
        Some(())
    }

    pub fn push_value(&mut self, value: Value, source: Range<usize>, literal: Option<usize>) {
        let content = Content::Value(self.values.len());
        self.values.push(value);
        self.pieces.push(Piece {
            content,
            source,
            literal,
        });
    }

    /// Whether a formatting operation has a field left once the values are bound.
    pub fn still_formats(&self, format: usize, binding: &Binding) -> bool {
        self.pieces.iter().enumerate().any(|(index, piece)| {
            matches!(piece.content, Content::Value(_))
                && piece
                    .literal
                    .is_some_and(|literal| self.literals[literal].format == format)
                && !binding.removes(index)
        })
    }

    /// Puts a placeholder in the place of each slot, and respells what the change affects.
    pub fn edits(&self, binding: &Binding, marks: &[String]) -> Option<Vec<Edit>> {
        let syntaxes: Vec<_> = (self.literals.iter())
            .map(
                |literal| match self.still_formats(literal.format, binding) {
                    true => literal.syntax,
                    false => Syntax::Plain,
                },
            )
            .collect();
        let mut edits = Vec::new();
        for (index, piece) in self.pieces.iter().enumerate() {
            if binding.removes(index) {
                edits.push(Edit::delete(piece.source.clone()));
            } else if let (Content::Character(c), Some(literal)) = (piece.content, piece.literal) {
                let count = if c == '%' && binding.doubles_percent {
                    2
                } else {
                    1
                };
                let (old, new) = (self.literals[literal].syntax, syntaxes[literal]);
                if count > 1 || old.doubles(c) != new.doubles(c) {
                    let text = new.spell(&c.to_string().repeat(count));
                    edits.push(Edit::replace(piece.source.clone(), text));
                }
            }
        }
        for (slot, mark) in binding
            .slots
            .iter()
            .zip(marks)
            .filter(|(slot, _)| !slot.is_list())
        {
            let first = &self.pieces[slot.pieces.start];
            let (at, literal) = match first.literal {
                Some(literal) => (first.source.start, literal),
                None => {
                    let before = self.pieces[..slot.pieces.start].last()?;
                    (before.source.end, before.literal?)
                }
            };
            edits.push(Edit::insert(at, syntaxes[literal].spell(mark)));
        }
        Some(edits)
    }
}

impl Syntax {
    fn doubles(self, c: char) -> bool {
        matches!((self, c), (Self::Braces, '{' | '}') | (Self::Percent, '%'))
    }

    pub fn spell(self, text: &str) -> String {
        let doubled = |c| std::iter::repeat_n(c, 1 + usize::from(self.doubles(c)));
        text.chars().flat_map(doubled).collect()
    }
}
