//! What a form, serializer or model makes of its input, by the fields that it declares.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::checks::checked;
use super::evaluator::{At, Evaluator, Mode};
use super::operations::Operands;
use super::spelling::compact;
use super::value::{Callable, CollectionKind, Item, Lazy, Object, Opaque, Shape, Value};
use crate::project::{ItemId, Member, Symbol, occurrences};
use crate::syntax::form::{Name, Path};
use crate::template::Check;

/// What a field's declaration says if it holds the value to a pattern or a list. One that caps the
/// length proves nothing.
const DECLARED_CHECKS: [&str; 4] = ["Regex", "Slug", "Choice", "OneOf"];
/// The same for a method that cleans a field.
const WRITTEN_CHECKS: [&str; 3] = [" not in ", "match(", ".is"];

impl<'p> Evaluator<'p> {
    /// A map from the name of each field to what is left of `input` once the field has read it.
    pub fn cleaned(&mut self, class: ItemId, input: &Value<'p>, at: At) -> Value<'p> {
        let project = self.project;
        let members = project
            .ancestors(class)
            .rev()
            .flat_map(|class| project.members(class));
        let names = members.map(|member| &project.item(member).name);
        let mut items = vec![Item::any_entry(input.clone())];
        for name in names {
            if let Some(Member::Variable(item, node)) = project.member(class, name) {
                let value =
                    match self.in_mode(Mode::Shape, |this| this.global(item, node, name, at)) {
                        Value::Scalar => Value::Scalar,
                        _ => self.after_own_checks(class, item, input, at),
                    };
                items.push(Item::entry(name, Lazy::Ready(value)));
            }
        }
        Value::collection(CollectionKind::Map, items)
    }

    /// The same for a parser of a request, whose entries are declared by calls: those of this
    /// function, or else those in its file that no other function makes for itself.
    pub fn parsed_arguments(&mut self, source: &Opaque<'p>, method: &str, at: At) -> Value<'p> {
        let (project, own) = (self.project, self.item(at.frame));
        let input = Value::from(self.part_of(source, at));
        let mut declarers: Vec<_> = occurrences(project.text(own.file), method)
            .filter_map(|at| project.item_at(own.file, at))
            .collect();
        declarers.dedup();
        let is_own = declarers.contains(&own);
        let reads = |item| {
            source
                .sources
                .iter()
                .flat_map(|source| &source.values)
                .any(|name| project.item_text(item).contains(name))
        };
        declarers.retain(|&item| if is_own { item == own } else { !reads(item) });
        let mut entries = BTreeMap::<_, Vec<_>>::new();
        for item in declarers {
            let frame = self.open(item, None, 0);
            let graph = self.graph(frame);
            let calls = graph.calls.iter().filter_map(|&call| graph.call(call));
            for call in calls.filter(|call| graph.callee_name(call.callee) == method) {
                let all = self.arguments(frame, &call.arguments);
                let declaration = Operands {
                    all: &all,
                    is_method: false,
                    at,
                };
                if let Some(name) = self.literal_operand(&declaration, 0) {
                    entries
                        .entry(name)
                        .or_default()
                        .push(self.parsed_argument(&declaration, &input));
                }
            }
        }
        let declared = entries
            .into_iter()
            .map(|(name, values)| Item::entry(&name, Lazy::Ready(Value::union(values))));
        Value::collection(
            CollectionKind::Map,
            [Item::any_entry(input)]
                .into_iter()
                .chain(declared)
                .collect(),
        )
    }

    fn parsed_argument(&mut self, declaration: &Operands<'_, 'p>, input: &Value<'p>) -> Value<'p> {
        if let Some(choices) = declaration.keyword("choices") {
            let choices = self.force(choices);
            return self.element(&choices, declaration.at);
        }
        match declaration.keyword("type") {
            Some(parser) if matches!(self.force(parser), Value::Scalar) => Value::Scalar,
            Some(parser) => self.call_value(parser, &[input.clone().into()], declaration.at),
            None => input.clone(),
        }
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
        let says = |item, marks: &[&str]| {
            marks
                .iter()
                .any(|mark| project.item_text(item).contains(mark))
        };
        let is_checked = says(field, &DECLARED_CHECKS)
            || method("clean").is_some_and(|method| says(method, &WRITTEN_CHECKS));
        if is_checked {
            checked(input, &Check::Listed)
        } else {
            input.clone()
        }
    }

    /// A value after the class's own validators for the field have seen it.
    pub fn validated(
        &mut self,
        class: ItemId,
        name: &Name,
        mut value: Value<'p>,
        at: At,
    ) -> Value<'p> {
        let project = self.project;
        if self.mode == Mode::Shape
            || !project
                .ancestors(class)
                .any(|class| project.unit(class).header.deserialized)
        {
            return value;
        }
        if let Some(function) = self.annotated_validator(class, name) {
            value = self.invoke(&Callable::item(function, Vec::new()), &[value.into()], at);
        }
        let quoted = [format!("\"{name}\""), format!("'{name}'")];
        for method in project
            .ancestors(class)
            .flat_map(|class| project.members(class))
        {
            let text = project.item_text(method);
            if !text.starts_with('@') || !text.contains("validator") {
                continue;
            }
            let Some(decorator) = project.unit(method).header.decorators.first() else {
                continue;
            };
            let written = compact(decorator.span.text(project.text(method.file)), "#");
            if decorator.name() == "model_validator"
                && written.contains("after")
                && text.contains(name.as_str())
            {
                value = self.after_record_check(class, method, name, value, at);
            } else if decorator.name().ends_with("validator")
                && quoted.iter().any(|name| written.contains(name))
            {
                value = self.invoke(
                    &Callable::item(method, vec![Value::Class(class).into()]),
                    &[value.into()],
                    at,
                );
            }
        }
        value
    }

    /// A field's value after a method has checked the whole record.
    fn after_record_check(
        &mut self,
        class: ItemId,
        method: ItemId,
        name: &Name,
        value: Value<'p>,
        at: At,
    ) -> Value<'p> {
        let record = Value::Object(Rc::new(Object {
            class,
            fields: vec![(name.clone(), Lazy::Ready(value.clone()))],
            base: Some(Lazy::Ready(self.unknown(at).into())),
        }));
        let callable = Callable::item(method, Vec::new());
        match self.left_by(
            &callable,
            vec![record.clone().into()],
            0,
            &record,
            false,
            at,
        ) {
            Some(left) => self.member(&left, name, at),
            None => value,
        }
    }

    /// The function that a field's type hands its value to:
    /// `Annotated[str, AfterValidator(check)]`.
    fn annotated_validator(&self, class: ItemId, name: &Name) -> Option<ItemId> {
        let Member::Variable(field, _) = self.project.member(class, name)? else {
            return None;
        };
        let code = compact(self.project.item_text(field), "#");
        let (_, call) = code.split_once("AfterValidator(")?;
        let path = Path::written(
            call.split_once([')', ','])?
                .0
                .split('.')
                .map(Name::from)
                .collect(),
        );
        if let Symbol::Item(function) = self.project.resolve_type(field, &path) {
            Some(function)
        } else {
            None
        }
    }
}
