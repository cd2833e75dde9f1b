//! What a form or serializer makes of its input, by the fields that its class declares.

use super::checks::checked;
use super::evaluator::{At, Evaluator, Mode};
use super::value::{Callable, CollectionKind, Count, Item, Lazy, Shape, Value};
use crate::project::{ItemId, Member};
use crate::syntax::form::Name;
use crate::template::Check;

/// What a field's declaration says if it hands the value to a check of its own.
const CHECK_MARKS: [&str; 4] = ["validators", "validate=", "Regex", "Choice"];

impl<'p> Evaluator<'p> {
    /// A map from the name of each field to what is left of `input` once the field has read it.
    pub fn cleaned(&mut self, class: ItemId, input: &Value<'p>, at: At) -> Value<'p> {
        let project = self.project;
        let members = project
            .ancestors(class)
            .rev()
            .flat_map(|class| project.members(class));
        let names = members.map(|member| &project.item(member).name);
        let mut items = vec![Item {
            key: Some(Lazy::Ready(Value::fixed_text())),
            value: Lazy::Ready(input.clone()),
            count: Count::Many,
        }];
        for name in names {
            if let Some(Member::Variable(item, node)) = project.member(class, name) {
                let value =
                    match self.in_mode(Mode::Shape, |this| this.global(item, node, name, at)) {
                        Value::Scalar => Value::Scalar,
                        _ => self.after_own_checks(class, item, input, at),
                    };
                items.push(Item {
                    key: Some(Lazy::Ready(Value::literal(name))),
                    ..Item::one(Lazy::Ready(value))
                });
            }
        }
        Value::collection(CollectionKind::Map, items)
    }

    fn after_own_checks(
        &mut self,
        class: ItemId,
        field: ItemId,
        input: &Value<'p>,
        at: At,
    ) -> Value<'p> {
        let project = self.project;
        let method = |prefix| {
            project
                .member(
                    class,
                    &Name::from(format!("{prefix}_{}", project.item(field).name)),
                )?
                .item()
        };
        if let Some(validator) = method("validate") {
            let object = Value::from(self.unknown(at).shaped(Shape::Instance(class)));
            return self.invoke(
                &Callable::item(validator, vec![object.into()]),
                &[input.clone().into()],
                at,
            );
        }
        // A check that cannot be read proves nothing, like one against an unknown list.
        let is_checked = method("clean").is_some()
            || CHECK_MARKS
                .iter()
                .any(|mark| project.item_text(field).contains(mark));
        if is_checked {
            checked(input, &Check::Listed)
        } else {
            input.clone()
        }
    }
}
