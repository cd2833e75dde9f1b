//! A text with the same syntax as another, in fewer bytes.
//!
//! tree-sitter's lexers take about as long over a comment, a docstring or indentation as over code,
//! and those are half of most files. Lowering reads the contents of every node from the true text.

use std::ops::Range;

pub struct Abridged<'t> {
    original: &'t str,
    text: String,
    /// Where each run that is copied starts: in `text`, and in the original.
    runs: Vec<(usize, usize)>,
}

impl<'t> Abridged<'t> {
    pub fn new(original: &'t str) -> Self {
        Self {
            original,
            text: String::with_capacity(original.len()),
            runs: vec![(0, 0)],
        }
    }

    /// Puts a shorter text, which is not empty, in place of a part. Parts must come in order.
    pub fn replace(&mut self, part: Range<usize>, short: &str) {
        self.copy_to(part.start);
        self.text.push_str(short);
        self.runs.push((self.text.len(), part.end));
    }

    pub fn finish(mut self) -> (String, Positions) {
        self.copy_to(self.original.len());
        let positions = Positions {
            runs: self.runs,
            current: 0,
        };
        (self.text, positions)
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
