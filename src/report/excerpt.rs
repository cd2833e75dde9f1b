//! Draws labelled lines of a file with miette.
//!
//! miette prints whatever it is given, so it is given only the lines to show, made printable and
//! cut to a readable length.

use std::fmt;
use std::ops::Range;

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError,
    MietteSpanContents, Severity, SourceCode, SourceSpan, SpanContents,
};

use super::Colour;
use crate::printable::{head, printable, shortened, tail};
use crate::source::SourceFile;

/// A line of more characters than this is cut down to what is near its labels.
const LONG_LINE: usize = 200;
const CONTEXT: usize = 60;
/// Labels this many lines apart, or fewer, are shown with the lines between them.
const NEAR_LINES: usize = 4;

/// A range of a file's text, and what to say about it. Only its first line is shown.
pub(crate) type Label = (Range<usize>, Option<String>);

#[derive(Debug, Default)]
pub(crate) struct Excerpt {
    title: String,
    severity: Severity,
    text: String,
    blocks: Vec<Block>,
    labels: Vec<LabeledSpan>,
}

/// Consecutive lines of one file.
#[derive(Debug)]
struct Block {
    heading: String,
    first_line: usize,
    range: Range<usize>,
}

impl Excerpt {
    pub fn titled(title: String, severity: Severity) -> Self {
        Self {
            title,
            severity,
            ..Self::default()
        }
    }

    /// Adds the lines of `labels`. A block is headed by the place of the label that comes first in
    /// `labels`, and a label that overlaps such an earlier one is left out.
    pub fn add(&mut self, name: &str, file: &SourceFile, labels: Vec<Label>) {
        let mut kept: Vec<(usize, Label)> = Vec::new();
        for (range, text) in labels {
            let start = file.text.floor_char_boundary(range.start);
            let end = range.end.clamp(start, file.line_around(start).end);
            let range = start..file.text.floor_char_boundary(end);
            if kept
                .iter()
                .all(|(_, (old, _))| old.end <= range.start || range.end <= old.start)
            {
                kept.push((kept.len(), (range, text)));
            }
        }
        kept.sort_by_key(|(_, (range, _))| range.start);

        let place = |(_, (range, _)): &(usize, Label)| file.position(range.start);
        let are_near = |a: &_, b: &_| {
            place(a).cell == place(b).cell && place(b).line <= place(a).line + NEAR_LINES
        };
        for group in kept.chunk_by(are_near) {
            let main = group
                .iter()
                .min_by_key(|(rank, _)| rank)
                .unwrap_or(&group[0]);
            let start = self.text.len();
            self.add_lines(
                file,
                &group.iter().map(|(_, label)| label).collect::<Vec<_>>(),
            );
            self.blocks.push(Block {
                heading: format!("{}:{}", printable(name), place(main)),
                first_line: place(&group[0]).line,
                range: start..self.text.len(),
            });
        }
    }

    fn add_lines(&mut self, file: &SourceFile, mut labels: &[&Label]) {
        let mut line = file.line_around(labels[0].0.start);
        while !labels.is_empty() {
            let count = labels.partition_point(|(range, _)| range.start <= line.end);
            self.add_line(&file.text, line.clone(), &labels[..count]);
            labels = &labels[count..];
            line = file.line_around(line.end + 1);
        }
    }

    fn add_line(&mut self, text: &str, line: Range<usize>, labels: &[&Label]) {
        let is_long = text[line.clone()].chars().nth(LONG_LINE).is_some();
        let keep = if is_long { CONTEXT } else { LONG_LINE };
        let mut done = line.start;
        for (range, label) in labels {
            let before = &text[done..range.start];
            if done == line.start && tail(before, keep).len() < before.len() {
                self.push("…");
                self.push(tail(before, keep));
            } else {
                self.push(&shortened(before, keep));
            }
            let start = self.text.len();
            self.push(&shortened(&text[range.clone()], keep));
            self.labels.push(LabeledSpan::new_with_span(
                label.clone(),
                start..self.text.len(),
            ));
            done = range.end;
        }
        let after = &text[done..line.end];
        self.push(head(after, keep));
        if head(after, keep).len() < after.len() {
            self.push("…");
        }
        self.text.push('\n');
    }

    fn push(&mut self, code: &str) {
        // miette lays out tabs itself.
        for (index, part) in code.split('\t').enumerate() {
            self.text += if index > 0 { "\t" } else { "" };
            self.text += &printable(part);
        }
    }

    /// The title and the lines.
    pub fn draw(&self, colour: Colour) -> String {
        let theme = match colour {
            Colour::Ansi => GraphicalTheme::unicode(),
            Colour::Plain => GraphicalTheme::unicode_nocolor(),
        };
        let mut drawing = String::new();
        let _ = GraphicalReportHandler::new_themed(theme)
            .with_wrap_lines(false)
            .without_primary_span_start()
            .render_report(&mut drawing, self);
        drawing
    }

    /// The lines alone, for a message that has its own title.
    pub fn plain(&self) -> String {
        let drawing = self.draw(Colour::Plain);
        drawing
            .split_once('\n')
            .unwrap_or_default()
            .1
            .replace('\t', " ")
    }
}

impl fmt::Display for Excerpt {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.title)
    }
}

impl std::error::Error for Excerpt {}

impl Diagnostic for Excerpt {
    fn severity(&self) -> Option<Severity> {
        Some(self.severity)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().cloned()))
    }
}

impl SourceCode for Excerpt {
    /// Gives the whole block that holds the span. Refusing a span that crosses blocks keeps miette
    /// from joining them.
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _lines_before: usize,
        _lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let holds = |block: &&Block| {
            block.range.contains(&span.offset()) && span.offset() + span.len() <= block.range.end
        };
        let block = self
            .blocks
            .iter()
            .find(holds)
            .ok_or(MietteError::OutOfBounds)?;
        let text = &self.text[block.range.clone()];
        Ok(Box::new(MietteSpanContents::new_named(
            block.heading.clone(),
            text.as_bytes(),
            block.range.clone().into(),
            block.first_line - 1,
            0,
            text.lines().count(),
        )))
    }
}
