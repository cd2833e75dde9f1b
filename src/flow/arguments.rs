//! Matches the arguments of a call to a parameter.

use super::effects::parameter_for;
use super::evaluator::{At, Evaluator, FrameId};
use super::value::{Argument, CollectionKind, Count, Item, Lazy, Value};
use crate::graph::Function;
use crate::syntax::form::{ParameterKind, Passing};

impl<'p> Evaluator<'p> {
    /// The argument of a called frame's parameter, if no spread has to be looked into.
    pub fn plain_argument(&self, frame: FrameId, function: u32, index: u32) -> Option<Lazy<'p>> {
        let (_, arguments) = self
            .frame(frame)
            .call
            .as_ref()
            .filter(|(called, _)| *called == function)?;
        let definition = &self.graph(frame).functions[function as usize];
        let is_spread = |argument: &Argument<'p>| {
            matches!(argument.passing, Passing::Spread | Passing::KeywordSpread)
        };
        let default = || {
            definition.parameters[index as usize]
                .default
                .filter(|_| !arguments.iter().any(is_spread))
                .map(|default| Lazy::Node(frame, default))
        };
        direct_argument(definition, arguments, index as usize).or_else(default)
    }

    /// `frame` is the function's own, in which its defaults are worked out.
    pub fn argument(
        &mut self,
        frame: FrameId,
        function: &'p Function,
        arguments: &[Argument<'p>],
        index: usize,
        at: At,
    ) -> Value<'p> {
        if let Some(direct) = direct_argument(function, arguments, index) {
            return self.force(&direct);
        }
        // Lists of different lengths keep their positions only while they are kept apart.
        if let Some(position) = arguments
            .iter()
            .position(|argument| argument.passing == Passing::Spread)
            && let Value::Choice(lists) = self.force(&arguments[position].value)
            && arguments[position + 1..]
                .iter()
                .all(|later| later.passing != Passing::Spread)
        {
            let mut arguments = arguments.to_vec();
            return self.each(&Value::Choice(lists), |this, list| {
                arguments[position].value = Lazy::Ready(list.clone());
                this.argument(frame, function, &arguments, index, at)
            });
        }
        let parameter = &function.parameters[index];
        let is_keyword = |argument: &Argument<'p>| {
            matches!(
                argument.passing,
                Passing::Keyword(_) | Passing::KeywordSpread
            )
        };
        let (keywords, positional): (Vec<_>, Vec<_>) =
            arguments.iter().cloned().partition(is_keyword);
        let mut found = Vec::new();
        if matches!(
            parameter.kind,
            ParameterKind::Positional | ParameterKind::Rest
        ) {
            let mut items = self.spread(&positional, at);
            let exact = items
                .iter()
                .take_while(|item| item.count == Count::One)
                .count();
            items.drain(..exact.min(index));
            if parameter.kind == ParameterKind::Rest {
                return Value::collection(CollectionKind::List, items);
            }
            if exact > index {
                return self.force(&items[0].value);
            }
            found.extend(items.into_iter().map(|item| item.value));
        }
        let mut entries = self.keyword_items(&keywords, at);
        if parameter.kind == ParameterKind::KeywordRest {
            let is_named = |item: &Item<'p>| {
                matches!(
                    &item.key,
                    Some(Lazy::Ready(key))
                        if function.parameters.iter().any(|parameter| key.as_literal() == Some(&parameter.name))
                )
            };
            entries.retain(|item| !is_named(item));
            return Value::collection(CollectionKind::Map, entries);
        }
        let by_name = self.entry(
            &Value::collection(CollectionKind::Map, entries),
            &Lazy::Ready(Value::literal(&parameter.name)),
            at,
        );
        found.extend(parameter.default.map(|default| Lazy::Node(frame, default)));
        match Value::union([by_name, self.force_all(&found)]) {
            // A decorator supplies what the call leaves out.
            Value::Never if !function.decorators.is_empty() => self.unknown(at).into(),
            given => given,
        }
    }
}

pub fn direct_argument<'p>(
    function: &Function,
    arguments: &[Argument<'p>],
    index: usize,
) -> Option<Lazy<'p>> {
    let position = (0..arguments.len())
        .find(|&position| parameter_for(function, arguments, position) == Some(index))?;
    Some(arguments[position].value.clone())
}
