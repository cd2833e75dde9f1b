//! Adds values to a list that the function fills step by step, beside its text.

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::values::{Step, Writer};
use crate::fix::Edit;
use crate::fix::binding::Slot;
use crate::fix::nodes::{Navigate, line_after};
use crate::fix::text::Content;
use crate::sql::Placeholder;

impl<'t> Writer<'_, 't> {
    /// Each statement that splices values now appends them to `list`, which the call is given.
    pub fn append_to_list(
        &self,
        steps: &[Step<'t>],
        list: Node<'t>,
    ) -> Option<(Vec<String>, Vec<Edit>)> {
        let (code, binding, style) = (self.scope.code, self.binding, self.call.placeholder);
        let mark = style.example(1);
        // Whether a driver reads `%%` can depend on whether the list is empty.
        let percents =
            (self.text.pieces.iter()).filter(|piece| piece.content == Content::Character('%'));
        let is_positional = style == Placeholder::Question
            || (style == Placeholder::Percent && percents.count() == binding.marks.len());
        (is_positional
            && binding.marks.iter().all(|(_, old)| *old == mark)
            && binding.unknowns.is_empty())
        .then_some(())?;

        let additions = self.additions(list)?;
        let marks = steps.iter().map(|(statement, pieces)| {
            let inside = binding.marks.iter().filter(|(at, _)| pieces.contains(at));
            (*statement, inside.count())
        });
        // Each block must have added as many values as placeholders, for any to be optional.
        let is_level_at = |offset: usize| {
            let mut counts = FxHashMap::<_, [usize; 2]>::default();
            let values = additions.iter().map(|addition| (0, *addition));
            for (side, (statement, count)) in values.chain(marks.clone().map(|step| (1, step))) {
                if statement.start_byte() < offset {
                    let block = statement.parent().and_then(|line| line.parent());
                    counts.entry(block).or_default()[side] += count;
                }
            }
            counts.values().all(|[values, marks]| values == marks)
        };
        is_level_at(list.start_byte()).then_some(())?;

        let (name, mut edits, mut placed) = (list.text(code), Vec::new(), 0);
        for (statement, pieces) in steps {
            let is_inside =
                |slot: &&Slot| pieces.start <= slot.pieces.start && slot.pieces.end <= pieces.end;
            let slots = Vec::from_iter(binding.slots.iter().filter(is_inside));
            let values = Vec::from_iter(slots.iter().map(|slot| self.value(slot))).join(", ");
            let line = match slots[..] {
                [] => continue,
                [slot] if !slot.is_list() => format!("{name}.append({values})"),
                _ => format!("{name} += [{values}]"),
            };
            (additions[0].0.end_byte() < statement.start_byte()
                && is_level_at(statement.start_byte())
                && is_level_at(statement.end_byte()))
            .then_some(())?;
            placed += slots.len();
            edits.push(line_after(code, statement.byte_range(), &line)?);
        }
        // A list made outside a loop would keep the values of the round before.
        let block = |statement: Node<'t>| statement.parent()?.parent();
        (placed == binding.slots.len() && block(additions[0].0) == block(steps[0].0))
            .then(|| (vec![mark; placed], edits))
    }

    /// `list = […]`, and then each statement that adds to it, with the number of its items.
    ///
    /// `None` if the function does anything else with the list.
    fn additions(&self, list: Node<'t>) -> Option<Vec<(Node<'t>, usize)>> {
        let code = self.scope.code;
        let count = |items: Node<'_>| {
            let parts = items.parts();
            let is_counted = matches!(items.kind(), "list" | "tuple" | "argument_list")
                && parts.iter().all(|item| !item.kind().ends_with("splat"));
            is_counted.then_some(parts.len())
        };
        let addition = |(index, mention): (usize, &Node<'t>)| {
            let parent = mention.parent()?;
            let is_target = parent.field("left") == Some(*mention);
            let (statement, items) = match (index, parent.kind()) {
                (0, "assignment") if is_target => (parent, parent.field("right")?.of_kind("list")?),
                (1.., "augmented_assignment")
                    if is_target && parent.field("operator")?.text(code) == "+=" =>
                {
                    (parent, parent.field("right")?)
                }
                (1.., "attribute") => {
                    let call = parent.parent()?.of_kind("call")?;
                    let arguments = call.field("arguments")?.of_kind("argument_list")?;
                    match parent.field("attribute")?.text(code) {
                        "append" => (call, arguments),
                        "extend" => (call, arguments.parts().pop()?),
                        _ => return None,
                    }
                }
                _ => return None,
            };
            statement.parent()?.of_kind("expression_statement")?;
            Some((statement, count(items)?))
        };
        let mentions = self.scope.mentions(list.of_kind("identifier")?.text(code));
        let (last, earlier) = mentions.split_last()?;
        (*last == list && !earlier.is_empty()).then_some(())?;
        earlier.iter().enumerate().map(addition).collect()
    }
}
