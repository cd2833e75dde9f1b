//! The text that a root is given, out of all that its value can be.

use super::evaluator::{At, Evaluator, FrameId};
use super::formats::{Filling, Syntax};
use super::sinks::{Root, RootText};
use super::text::Text;
use super::value::{Argument, CollectionKind, Count, Item, Lazy, Opaque, Origin, Shape, Value};
use crate::sql::holds_sql_word;
use crate::syntax::form::Passing;

impl<'p> Evaluator<'p> {
    pub fn root_text(&mut self, frame: FrameId, root: &Root<'p>) -> (Text<'p>, At) {
        let (operand, first_only) = match &root.text {
            RootText::Value(operand) => (*operand, self.project.conventions.has_crates),
            RootText::First(operand) => (*operand, true),
            RootText::Builder => {
                let written = self
                    .value(frame, root.node)
                    .opaques()
                    .filter_map(|builder| builder.written.clone())
                    .collect();
                return (Text::choice(written), self.at(frame, root.node));
            }
            RootText::Filled(attribute) => {
                return (
                    self.class_template(frame, root, attribute),
                    self.at(frame, root.node),
                );
            }
        };
        let at = At {
            frame,
            span: operand.span,
        };
        let shape = self.shape(frame, operand.node);
        if !matches!(shape, Value::Never) && !shape.alternatives().iter().any(may_be_text) {
            return (Text::literal(""), at);
        }
        let value = self.value(frame, operand.node);
        (self.statements(&value, first_only, at, 3), at)
    }

    /// The texts in a value that a sink takes, which may be a list of them or a pair with values.
    fn statements(&mut self, value: &Value<'p>, first_only: bool, at: At, depth: u32) -> Text<'p> {
        let text = |one: &Value<'p>| match one {
            Value::Collection(list) if list.kind == CollectionKind::Collected => {
                self.text_of(one, at)
            }
            Value::Collection(list) if depth > 0 => {
                let is_pair = first_only && list.is_exact() && list.kind != CollectionKind::Map;
                let inner = self.force_all(
                    list.items
                        .iter()
                        .take(if is_pair { 1 } else { usize::MAX })
                        .map(|item| &item.value),
                );
                self.statements(&inner, true, at, depth - 1)
            }
            Value::Collection(_) => Text::literal(""),
            Value::Opaque(opaque) if depth > 0 && matches!(opaque.shape, Shape::Collection(_)) => {
                let inner = self.entry(one, &Lazy::Ready(Value::Integer(0)), at);
                self.statements(&inner, true, at, depth - 1)
            }
            Value::Opaque(opaque)
                if depth > 0
                    && let Some(text) = self.reworked(opaque, depth) =>
            {
                text
            }
            _ if is_foreign(one) => Text::literal(""),
            _ => self.text_of(one, at),
        };
        let texts: Vec<_> = value
            .alternatives()
            .iter()
            .filter(|one| may_be_text(one))
            .map(text)
            .collect();
        Text::choice(texts.into_iter().filter(|text| !text.is_empty()).collect())
    }

    /// The SQL that unknown code made a value from, as a formatter or a splitter does.
    fn reworked(&mut self, value: &Opaque<'p>, depth: u32) -> Option<Text<'p>> {
        let mut texts = Vec::new();
        for input in value
            .provenance
            .inputs
            .iter()
            .filter(|input| !matches!(input, Lazy::Passed(..)))
            .take(4)
        {
            for one in self.force(input).alternatives() {
                match one {
                    Value::Text(text)
                        if text.has_sql() && text.has_hole() && !starts_as_prose(text) =>
                    {
                        texts.push(text.clone())
                    }
                    Value::Opaque(inner) if depth > 1 => {
                        texts.extend(self.reworked(inner, depth - 1))
                    }
                    _ => {}
                }
            }
        }
        // The other values that were merged with these are still to be judged.
        texts.extend(
            (!value.provenance.is_indirect && !texts.is_empty()).then(|| Text::hole(value.clone())),
        );
        (!texts.is_empty()).then(|| Text::choice(texts))
    }

    fn class_template(
        &mut self,
        frame: FrameId,
        root: &Root<'p>,
        attribute: &crate::syntax::form::Name,
    ) -> Text<'p> {
        let at = self.at(frame, root.node);
        let Some((class, call)) = self
            .project
            .owner(self.item(frame))
            .zip(self.graph(frame).call(root.node))
        else {
            return Text::literal("");
        };
        let template = self.unset_field(class, attribute, at);
        let keywords: Vec<Argument<'p>> = self
            .arguments(frame, &call.arguments)
            .into_iter()
            .filter(|argument| matches!(argument.passing, Passing::Keyword(_)))
            .collect();
        // The library fills the other places with SQL of its own.
        let others = Item {
            key: Some(Lazy::Ready(Value::Scalar)),
            value: Lazy::Ready(Value::fixed_text()),
            count: Count::Many,
        };
        let values = Value::collection(
            CollectionKind::Map,
            [others]
                .into_iter()
                .chain(self.keyword_items(&keywords, at))
                .collect(),
        );
        let filled = self.fill(
            &template,
            Syntax::Percent,
            &Filling::Operand(Lazy::Ready(values)),
            at,
        );
        self.text_of(&filled, at)
    }
}

/// Whether a value is an object of some library, and not a request's text.
fn is_foreign(value: &Value<'_>) -> bool {
    value.opaques().any(|opaque| {
        matches!(opaque.shape, Shape::Library { .. }) && opaque.provenance.origin != Origin::Remote
    })
}

/// Whether a value can be SQL text, and is not a query object, a connection or a number.
fn may_be_text(value: &Value<'_>) -> bool {
    match value {
        Value::Opaque(opaque) => match opaque.shape {
            Shape::Built(_) | Shape::Outcome | Shape::Instance(_) => false,
            Shape::Library { .. } => {
                !is_foreign(value)
                    || opaque
                        .provenance
                        .inputs
                        .iter()
                        .any(|input| !matches!(input, Lazy::Passed(..)))
            }
            _ => true,
        },
        _ => matches!(value, Value::Text(_) | Value::Collection(_)),
    }
}

/// A prompt can ask for SQL, and quote some, without being any.
fn starts_as_prose(text: &Text<'_>) -> bool {
    let first_word = text
        .start()
        .and_then(|start| start.split_whitespace().next());
    first_word.is_some_and(|word| word.chars().all(char::is_alphabetic) && !holds_sql_word(word))
}
