//! A text with the same syntax as another, in fewer bytes.
//!
//! tree-sitter's lexers take about as long over a comment, a docstring or indentation as over code,
//! and those are half of most files. Lowering reads the contents of every node from the true text.
//!
//! A statement or an operand can also be *folded* into a word, and parsed alone. With their own
//! operands folded, most read the same, such as `x = x` or `x(x, x)`, and that is parsed only once.

use std::ops::Range;

use super::form::Span;

/// What a text is, and how many folds it lies inside.
#[derive(Clone, Copy)]
pub struct Folding {
    pub part: Part,
    depth: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Whole,
    Statement,
    Operand,
}

impl Folding {
    pub const ALL: Self = Self {
        part: Part::Whole,
        depth: 0,
    };
    pub const NONE: Self = Self {
        part: Part::Whole,
        depth: Self::MAX_DEPTH,
    };
    /// A text is read again for each fold around it.
    const MAX_DEPTH: usize = 8;

    pub fn inside(self, part: Part) -> Self {
        let depth = self.depth + 1;
        Self { part, depth }
    }

    /// Whether what lies inside so many brackets may be folded.
    pub fn reaches(self, brackets: usize) -> bool {
        self.depth + brackets < Self::MAX_DEPTH
    }
}

pub struct Fold {
    pub part: Part,
    pub original: Span,
    /// The word that stands for it, which statements in a row share.
    pub stand_in: Span,
}

pub struct Abridged<'t> {
    original: &'t str,
    text: String,
    /// Where each run that is copied starts: in `text`, and in the original.
    runs: Vec<(usize, usize)>,
    folds: Vec<Fold>,
}

impl<'t> Abridged<'t> {
    pub fn new(original: &'t str) -> Self {
        Self {
            original,
            text: String::with_capacity(original.len()),
            runs: vec![(0, 0)],
            folds: Vec::new(),
        }
    }

    /// Puts a shorter text, which is not empty, in place of a part. Parts must come in order.
    pub fn replace(&mut self, part: Range<usize>, short: &str) {
        self.copy_to(part.start);
        self.text.push_str(short);
        self.runs.push((self.text.len(), part.end));
    }

    /// Puts one word in place of some parts that follow each other.
    pub fn fold(&mut self, part: Part, originals: &[Span], word: &str) {
        let Some((first, &last)) = originals.first().zip(originals.last()) else {
            return;
        };
        self.replace(first.to(last).range(), word);
        let stand_in = Span::new(self.text.len() - word.len(), self.text.len());
        self.folds.extend(originals.iter().map(|&original| Fold {
            part,
            original,
            stand_in,
        }));
    }

    pub fn finish(mut self) -> (String, Positions, Vec<Fold>) {
        self.copy_to(self.original.len());
        let positions = Positions {
            runs: self.runs,
            current: 0,
        };
        (self.text, positions, self.folds)
    }

    fn copy_to(&mut self, end: usize) {
        let start = self.runs.last().map_or(0, |&(_, start)| start);
        self.text.push_str(&self.original[start..end]);
    }
}

/// Leads from a position in an abridged text to the one in the original.
#[derive(Default)]
pub struct Positions {
    runs: Vec<(usize, usize)>,
    current: usize,
}

impl Positions {
    /// This is quick for a position that is close to the one before.
    pub fn original(&mut self, at: usize) -> usize {
        while self.current > 0 && at < self.runs[self.current].0 {
            self.current -= 1;
        }
        while let Some(&(start, in_original)) = self.runs.get(self.current + 1) {
            if at < start {
                let (own_start, own_in_original) = self.runs[self.current];
                return in_original.min(own_in_original + at - own_start);
            }
            self.current += 1;
        }
        self.runs
            .last()
            .map_or(at, |&(start, in_original)| in_original + at - start)
    }
}
