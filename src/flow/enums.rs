//! The text that an enum's member holds.

use super::evaluator::{At, Evaluator, Mode};
use super::value::{Opaque, Value};
use crate::project::{ItemId, Member};
use crate::sieve::shape;
use crate::syntax::form::Name;
use crate::syntax::outline::ItemKind;

const MAX_MEMBERS: usize = 200;

impl<'p> Evaluator<'p> {
    /// A member's value is fixed. It is spelled out only where it may be a query or a template.
    pub fn enum_value(&mut self, class: ItemId, member: Option<&Opaque<'p>>, at: At) -> Value<'p> {
        let text = self.project.item_text(class);
        let is_template = || text.contains(['{', '%']) || !shape::find(text).is_empty();
        let has_templates =
            self.mode == Mode::Full && self.shared.template_enums.get(&class, is_template);
        has_templates
            .then(|| self.written_values(class, member, at))
            .flatten()
            .unwrap_or_else(Value::fixed_text)
    }

    /// The value of the member, if it is named where it is made, or else of any.
    fn written_values(
        &mut self,
        class: ItemId,
        member: Option<&Opaque<'p>>,
        at: At,
    ) -> Option<Value<'p>> {
        let project = self.project;
        let mut names: Vec<&Name> = project
            .members(class)
            .map(|item| project.item(item))
            .filter(|item| item.kind == ItemKind::Statement && !item.name.is_empty())
            .map(|item| &item.name)
            .collect();
        let made = member.map_or("", |member| {
            let at = member.provenance.at;
            at.span.text(project.text(self.item(at.frame).file))
        });
        let own = made
            .split_once('.')
            .filter(|(owner, _)| *owner == project.item(class).name);
        if let Some(&name) = own.and_then(|(_, own)| names.iter().find(|name| **name == own)) {
            names = vec![name];
        }
        (1..=MAX_MEMBERS).contains(&names.len()).then_some(())?;
        let text = |name: &Name| match project.member(class, name) {
            Some(Member::Variable(item, node))
                if let text @ Value::Text(_) = self.global(item, node, name, at) =>
            {
                text
            }
            _ => Value::fixed_text(),
        };
        Some(Value::union(
            names.into_iter().map(text).collect::<Vec<_>>(),
        ))
    }
}
