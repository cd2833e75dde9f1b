//! Passes the bound values to the call, among those that it has already.

use std::ops::Range;

use tree_sitter::Node;

use super::call::{Call, Passing};
use super::scope::Scope;
use super::string::unwrapped;
use crate::fix::Edit;
use crate::fix::binding::{Binding, Bound, Segment, Slot};
use crate::fix::nodes::{Navigate, append_item, line_after};
use crate::fix::text::{Content, Quoting, Syntax, Text};
use crate::sql::{Dialect, Placeholder};

/// A statement that adds to the text, with the pieces that it adds.
pub type Step<'t> = (Node<'t>, Range<usize>);

pub struct Writer<'a, 't> {
    pub call: &'a Call<'t>,
    pub text: &'a Text,
    pub binding: &'a Binding,
    pub scope: Scope<'t>,
}

impl<'t> Writer<'_, 't> {
    /// Gives each slot's placeholder, and the edits that pass the values.
    pub fn pass_in_call(&self) -> Option<(Vec<String>, Vec<Edit>)> {
        let (code, binding) = (self.scope.code, self.binding);
        let values = Vec::from_iter(binding.slots.iter().map(|slot| self.value(slot)));
        let has_lists = binding.slots.iter().any(Slot::is_list);
        let (existing, after, keyword) = match self.call.passing {
            Passing::Collection {
                existing,
                after,
                keyword,
            } => (existing, after, keyword),
            Passing::Spread { count, last } => {
                (binding.highest_number('$')? == count && !has_lists).then_some(())?;
                let marks = (1..=values.len()).map(|number| format!("${}", count + number));
                return Some((
                    marks.collect(),
                    vec![append_item(code, last.byte_range(), &values.join(", "))],
                ));
            }
        };
        let is_empty =
            existing.is_some_and(|old| old.parts().is_empty() && old.kind() != "identifier");
        let old = existing.filter(|_| !is_empty);
        let first_mark = binding.marks.first().map(|(_, mark)| mark.as_str());
        // Values with no placeholder in sight, or the reverse, mean that the text is not all here.
        (old.is_some() == first_mark.is_some()
            || self.call.has_own_values
            || (old.is_some() && !binding.unknowns.is_empty()))
        .then_some(())?;
        let style = match (self.call.placeholder, first_mark) {
            (style, None) if old.is_none() => style,
            (Placeholder::Question, Some("?")) => Placeholder::Question,
            (Placeholder::Percent, Some("%s")) => Placeholder::Percent,
            (Placeholder::Percent, Some(mark)) if mark.starts_with("%(") => {
                Placeholder::PercentName
            }
            (Placeholder::Question | Placeholder::ColonName, Some(mark))
                if mark.starts_with(':') && mark[1..].parse::<u32>().is_err() =>
            {
                Placeholder::ColonName
            }
            _ => return None,
        };

        let is_named = matches!(style, Placeholder::ColonName | Placeholder::PercentName);
        let (marks, whole, edits) = if is_named {
            (!has_lists).then_some(())?;
            let names = self.names(old);
            let entries = Vec::from_iter(
                names
                    .iter()
                    .zip(&values)
                    .map(|(name, value)| format!("\"{name}\": {value}")),
            )
            .join(", ");
            let mark = |name| match style {
                Placeholder::ColonName => format!(":{name}"),
                _ => format!("%({name})s"),
            };
            let edits = match old {
                Some(old) if old.kind() == "dictionary" => {
                    vec![append_item(code, old.parts().pop()?.byte_range(), &entries)]
                }
                // Text that is not in sight could use a key that is not either.
                Some(_) if !binding.unknowns.is_empty() => return None,
                // SQLAlchemy runs a list of dictionaries once for each.
                Some(old)
                    if self.call.placeholder == Placeholder::ColonName
                        && !self.scope.is_dictionary(old) =>
                {
                    return None;
                }
                Some(old) => vec![Edit::replace(
                    old.byte_range(),
                    format!("{{**{}, {entries}}}", old.of_kind("identifier")?.text(code)),
                )],
                None => Vec::new(),
            };
            (
                names.iter().map(mark).collect(),
                format!("{{{entries}}}"),
                edits,
            )
        } else {
            let edits = old.map_or(Some(Vec::new()), |old| self.merged_in_order(old, &values))?;
            let whole = match (
                existing.map(|old| old.kind()),
                self.call.driver.dialect,
                &values[..],
            ) {
                (Some("list"), ..) | (_, None, _) => format!("[{}]", values.join(", ")),
                (_, _, [only]) => format!("({only},)"),
                _ => format!("({})", values.join(", ")),
            };
            (vec![style.example(1); values.len()], whole, edits)
        };
        let keyword = keyword
            .map(|keyword| format!("{keyword}="))
            .unwrap_or_default();
        Some((
            marks,
            match existing {
                Some(empty) if is_empty => vec![Edit::replace(empty.byte_range(), whole)],
                Some(_) => edits,
                None => vec![append_item(
                    code,
                    after.byte_range(),
                    &format!("{keyword}{whole}"),
                )],
            },
        ))
    }

    /// Puts values among those of a tuple, a list or a variable, as their placeholders stand.
    fn merged_in_order(&self, old: Node<'t>, values: &[String]) -> Option<Vec<Edit>> {
        let (code, binding) = (self.scope.code, self.binding);
        let items = old.parts();
        let is_literal = matches!(old.kind(), "tuple" | "list");
        let is_counted = is_literal
            && items.len() == binding.marks.len()
            && binding.unknowns.is_empty()
            && items.iter().all(|item| item.kind() != "list_splat");
        let others = || {
            binding
                .marks
                .iter()
                .map(|(at, _)| at)
                .chain(&binding.unknowns)
        };
        let mut groups = vec![Vec::new(); if is_literal { items.len() + 1 } else { 2 }];
        for (slot, value) in binding.slots.iter().zip(values) {
            let index = match () {
                _ if is_counted => binding.marks_before(slot),
                _ if others().all(|at| *at > slot.pieces.start) => 0,
                _ if others().all(|at| *at < slot.pieces.start) => groups.len() - 1,
                _ => return None,
            };
            groups[index].push(value.as_str());
        }
        if !is_literal {
            let spread = format!("*{}", old.of_kind("identifier")?.text(code));
            let all = [&groups[0][..], &[spread.as_str()], &groups[1]].concat();
            return Some(vec![Edit::replace(
                old.byte_range(),
                format!("({})", all.join(", ")),
            )]);
        }
        let mut edits = Vec::new();
        for (index, group) in groups
            .iter()
            .enumerate()
            .filter(|(_, group)| !group.is_empty())
        {
            edits.push(match items.get(index) {
                Some(item) => Edit::insert(item.start_byte(), group.join(", ") + ", "),
                None => append_item(code, items.last()?.byte_range(), &group.join(", ")),
            });
        }
        let end = items.last()?.end_byte();
        if items.len() == 1 && code[end..].starts_with(",)") {
            edits.push(Edit::delete(end..end + 1));
        }
        Some(edits)
    }

    /// For a text with optional parts: each statement adds its values to a new list.
    pub fn collect_in_list(&self, steps: &[Step<'t>]) -> Option<(Vec<String>, Vec<Edit>)> {
        let (code, binding, style) = (self.scope.code, self.binding, self.call.placeholder);
        let Passing::Collection {
            existing,
            after,
            keyword,
        } = self.call.passing
        else {
            return None;
        };
        if let Some(list) = existing {
            return self.append_to_list(steps, list);
        }
        // Two queries can be built side by side, so each list is named after its own.
        let name = format!("{}_params", unwrapped(self.call.text).text(code));
        self.scope.mentions(&name).is_empty().then_some(())?;
        // With an empty list, a driver may leave `%%` as it is.
        let has_percent = self.text.pieces.iter().enumerate().any(|(index, piece)| {
            piece.content == Content::Character('%') && !binding.removes(index)
        });
        let is_positional =
            style == Placeholder::Question || (style == Placeholder::Percent && !has_percent);
        let is_named = style == Placeholder::ColonName;
        ((is_positional || is_named) && binding.marks.is_empty()).then_some(())?;
        let names = self.names(None);

        let mut edits = Vec::new();
        let mut placed = 0;
        for (index, (statement, pieces)) in steps.iter().enumerate() {
            let is_inside = |(slot, _): &(&Slot, &String)| {
                pieces.start <= slot.pieces.start && slot.pieces.end <= pieces.end
            };
            let slots = Vec::from_iter(binding.slots.iter().zip(&names).filter(is_inside));
            placed += slots.len();
            let values = Vec::from_iter(slots.iter().map(|(slot, key)| match is_named {
                true => format!("\"{key}\": {}", self.value(slot)),
                false => self.value(slot),
            }))
            .join(", ");
            let in_loop = statement
                .outward()
                .take_while(|outer| !outer.holds(steps[0].0))
                .any(|outer| matches!(outer.kind(), "for_statement" | "while_statement"));
            let line = match (index, &slots[..]) {
                _ if is_named && (in_loop || slots.iter().any(|(slot, _)| slot.is_list())) => {
                    return None;
                }
                (0, _) if is_named => format!("{name} = {{{values}}}"),
                (0, _) => format!("{name} = [{values}]"),
                (_, []) => continue,
                (_, [(slot, key)]) if is_named => {
                    format!("{name}[\"{key}\"] = {}", self.value(slot))
                }
                _ if is_named => format!("{name}.update({{{values}}})"),
                (_, [(slot, _)]) if !slot.is_list() => format!("{name}.append({values})"),
                _ => format!("{name} += [{values}]"),
            };
            edits.push(line_after(code, statement.byte_range(), &line)?);
        }
        let keyword = keyword
            .map(|keyword| format!("{keyword}="))
            .unwrap_or_default();
        edits.push(append_item(
            code,
            after.byte_range(),
            &format!("{keyword}{name}"),
        ));
        let mark = |key: &String| {
            if is_named {
                format!(":{key}")
            } else {
                style.example(1)
            }
        };
        (placed == binding.slots.len()).then(|| (names.iter().map(mark).collect(), edits))
    }

    /// Makes each joined list one of placeholders.
    pub fn placeholder_lists(&self, marks: &[String]) -> Vec<Edit> {
        let lists = self
            .binding
            .slots
            .iter()
            .zip(marks)
            .filter_map(|(slot, mark)| match slot.bound {
                Bound::List { value, .. } => Some((self.text.values[value].list.as_ref()?, mark)),
                _ => None,
            });
        lists
            .map(|(list, mark)| {
                let (q, items) = (list.quote, &list.items);
                Edit::replace(
                    list.source.clone(),
                    format!("{q}, {q}.join({q}{mark}{q} for _ in {items})"),
                )
            })
            .collect()
    }

    /// A new name for each slot, after its value.
    fn names(&self, old: Option<Node<'t>>) -> Vec<String> {
        let taken = old.map_or("", |old| old.text(self.scope.code));
        let is_taken = |name: &str, names: &[String]| {
            names.iter().any(|other| other == name)
                || taken.contains(name)
                || self
                    .binding
                    .marks
                    .iter()
                    .any(|(_, mark)| mark.contains(name))
        };
        let mut names = Vec::new();
        for slot in &self.binding.slots {
            let code = &self.text.values[slot.values()[0]].code;
            let mut words = code.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            let word = words.find(|word| word.starts_with(|c: char| c.is_ascii_alphabetic()));
            // Oracle refuses a reserved word, such as `user` or `date`, as a placeholder's name.
            let prefix = if self.call.driver.dialect == Some(Dialect::Oracle) {
                "p_"
            } else {
                ""
            };
            let base = format!("{prefix}{}", word.unwrap_or("value"));
            let numbered = (2..).map(|number| format!("{base}_{number}"));
            let name = std::iter::once(base.clone())
                .chain(numbered)
                .find(|name| !is_taken(name, &names));
            names.extend(name);
        }
        names
    }

    /// The expression to bind. A quoted value is bound as its text, whatever its type.
    pub fn value(&self, slot: &Slot) -> String {
        let values = &self.text.values;
        let is_simple = |code: &str| {
            code.chars()
                .all(|c| c.is_alphanumeric() || "_.".contains(c))
        };
        let as_text = |value: usize| match &values[value] {
            value if value.is_text && !value.code.contains(' ') => value.code.clone(),
            value => format!("str({})", value.code),
        };
        match &slot.bound {
            Bound::Bare(value) => values[*value].code.clone(),
            Bound::Count(value) => format!("int({})", values[*value].code),
            Bound::List { value, .. } => match &values[*value].list {
                Some(list) if list.quoting == Quoting::Each => format!("*map(str, {})", list.items),
                Some(list) => format!("*{}", list.items),
                None => String::new(),
            },
            Bound::Text(segments)
                if segments.len() > 1
                    && slot
                        .values()
                        .iter()
                        .all(|value| is_simple(&values[*value].code)) =>
            {
                let parts = segments.iter().map(|segment| match segment {
                    Segment::Literal(text) => Syntax::Braces.spell(text).replace('"', "\\\""),
                    Segment::Value(value) => format!("{{{}}}", values[*value].code),
                });
                format!("f\"{}\"", parts.collect::<String>())
            }
            Bound::Text(segments) => {
                let parts = segments.iter().map(|segment| match segment {
                    Segment::Literal(text) => format!("\"{}\"", text.replace('"', "\\\"")),
                    Segment::Value(value) => as_text(*value),
                });
                Vec::from_iter(parts).join(" + ")
            }
        }
    }
}
