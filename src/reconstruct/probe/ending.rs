//! Ways for a probe to deal with the text after its hole.

use super::Writer;
use crate::reconstruct::surroundings::Style;
use crate::sql::Dialect;

impl Writer<'_> {
    /// The honest value, and the code's text after it.
    pub(super) fn up_to(&self, end: usize) -> String {
        let (_, after) = self.around.sides(&(self.scene.core().start..end));
        format!("{}{after}", self.honest)
    }

    /// Ways to end a probe that has written the text up to `end`.
    pub(super) fn cuts(&self, probe: &str, end: usize) -> Vec<String> {
        let brackets = self.around.closing_brackets(end);
        let dropping = brackets.and_then(|brackets| self.hiding(&format!("{probe}{brackets}")));
        dropping
            .into_iter()
            .chain(self.replaying(probe, end))
            .collect()
    }

    /// Writes the rest of the line again, with its placeholders, and hides the original.
    pub(super) fn replaying(&self, probe: &str, end: usize) -> Option<String> {
        let rest = self.around.rest_of_line(end)?;
        (!self.around.is_fragment()).then(|| format!("{probe}{rest}{}", self.line_comment()))
    }

    /// Hides all the text after the value.
    pub(super) fn hiding(&self, probe: &str) -> Option<String> {
        let hidden = self.scene.text[self.scene.core().end..].trim_end();
        if hidden.is_empty() {
            return Some(probe.to_owned());
        }
        // A library goes on after a fragment, and a body needs its `END`.
        (!self.around.is_fragment() && !self.scene.in_body).then_some(())?;
        let needs_block = hidden.contains('\n') || self.style == Style::Terse;
        if needs_block && self.dialect == Dialect::Sqlite && !hidden.contains("*/") {
            // SQLite lets a comment run to the end of the text.
            return Some(format!("{probe} /*{}", self.required_end()));
        }
        (!hidden.contains('\n')).then(|| format!("{probe}{}", self.line_comment()))
    }

    /// MySQL's `--` needs a space after it, which a reader would not see.
    pub(super) fn line_comment(&self) -> String {
        let mark = if self.dialect == Dialect::Mysql {
            " #"
        } else {
            " --"
        };
        format!("{mark}{}", self.required_end())
    }

    pub(super) fn required_end(&self) -> String {
        match self.scene.checks_end() {
            true => format!(" {}", self.honest),
            false => String::new(),
        }
    }
}
