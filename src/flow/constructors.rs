//! What a call of one of the project's classes gives.

use std::rc::Rc;

use super::calls::inputs;
use super::evaluator::{At, Evaluator, Mode};
use super::value::{Argument, Callable, Lazy, Object, Origin, Shape, Value};
use crate::project::{ItemId, Member};
use crate::syntax::form::Passing;

impl<'p> Evaluator<'p> {
    pub fn construct(&mut self, class: ItemId, arguments: &[Argument<'p>], at: At) -> Value<'p> {
        let project = self.project;
        let Some(constructor) = project.conventions.constructor else {
            return record(class, "", arguments);
        };
        let instance = self
            .source_by_base(class, at)
            .unwrap_or_else(|| self.unknown(at))
            .shaped(Shape::Instance(class));
        if self.is_enumeration(class) || instance.provenance.origin != Origin::Unknown {
            return instance.into();
        }
        let (object, method, arguments) = match project.member(class, &constructor.into()) {
            Some(Member::Item(_)) if self.mode == Mode::Shape => return instance.into(),
            Some(Member::Item(method)) => (record(class, "", &[]), Some(method), arguments),
            _ => {
                let after = project
                    .conventions
                    .after_constructor
                    .and_then(|name| project.member(class, &name.into())?.item());
                (
                    self.generated_record(class, arguments, at),
                    after.filter(|_| self.mode == Mode::Full),
                    &[][..],
                )
            }
        };
        let Some(item) = method else { return object };
        let callable = Callable::item(item, vec![object.into()]);
        let all = self.bound_arguments(&callable, arguments);
        let Some((frame, function)) = self.enter(&callable, all, at).zip(self.function(&callable))
        else {
            return instance.into();
        };
        let ends: Vec<_> = self
            .exits(frame, function)
            .into_iter()
            .filter_map(|exit| exit.parameters.first())
            .map(|&end| self.value(frame, end))
            .collect();
        Value::union(ends)
    }

    /// An object of a dataclass, model or named tuple, whose annotated names are its parameters.
    fn generated_record(&mut self, class: ItemId, arguments: &[Argument<'p>], at: At) -> Value<'p> {
        let project = self.project;
        let names = self.field_names(class);
        let is_spread = |argument: &Argument<'p>| {
            matches!(argument.passing, Passing::Spread | Passing::KeywordSpread)
        };
        let positional = arguments
            .iter()
            .filter(|argument| argument.passing == Passing::Positional);
        if arguments.iter().any(is_spread) || positional.clone().count() > names.len() {
            return self
                .derived(at, inputs(None, arguments))
                .shaped(Shape::Instance(class))
                .into();
        }
        let mut fields: Vec<_> = names
            .into_iter()
            .cloned()
            .zip(positional.map(|argument| argument.value.clone()))
            .collect();
        for argument in arguments {
            if let Passing::Keyword(name) = &argument.passing {
                fields.push((name.clone(), argument.value.clone()));
            }
        }
        if self.mode == Mode::Full
            && project.unit(class).header.deserialized
            && project.item_text(class).contains("alidator(")
        {
            for (name, value) in &mut fields {
                let given = self.force(value);
                *value = Lazy::Ready(self.validated(class, name, given, at));
            }
        }
        Value::Object(Rc::new(Object {
            class,
            fields,
            base: None,
        }))
    }
}

/// An object whose fields are numbered.
pub fn record<'p>(class: ItemId, prefix: &str, arguments: &[Argument<'p>]) -> Value<'p> {
    let fields = arguments
        .iter()
        .enumerate()
        .map(|(position, argument)| (format!("{prefix}{position}").into(), argument.value.clone()));
    Value::Object(Rc::new(Object {
        class,
        fields: fields.collect(),
        base: None,
    }))
}
