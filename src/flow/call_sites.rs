//! The arguments that a function gets at a place that calls it, or that hands it to another.

use super::callers::{CallSite, Style};
use super::evaluator::{At, Evaluator, FrameId, Mode};
use super::targets::{Target, receiver_argument};
use super::value::{Argument, Callable, Shape, Value};
use crate::graph::{Function, Node, NodeId};
use crate::library::Operation;
use crate::project::ItemId;
use crate::syntax::form::{Name, ParameterKind, Passing};

impl<'p> Evaluator<'p> {
    /// The arguments that a call site gives a function, from the receiver on.
    pub fn site_arguments(
        &mut self,
        frame: FrameId,
        site: &CallSite,
        item: ItemId,
        function: &Function,
    ) -> Vec<Argument<'p>> {
        let graph = self.graph(frame);
        let Some(call) = graph.call(site.node) else {
            return Vec::new();
        };
        let at = self.at(frame, site.node);
        let (callee, mut arguments) = match site.style {
            Style::Passed(position) => (
                call.arguments[position as usize].value.node,
                self.forwarded(frame, site.node, position as usize),
            ),
            _ => (call.callee, self.arguments(frame, &call.arguments)),
        };
        let targets = self.in_mode(Mode::Shape, |this| this.targets(frame, callee));
        let bound = match (targets.first(), graph.node(graph.object(callee))) {
            (Some(Target::Project(found)), _) if found.bound.is_empty() => Vec::new(),
            (Some(Target::Construct(_)), _) => vec![Value::from(self.unknown(at)).into()],
            (_, Node::Member(receiver, _)) => vec![receiver_argument(self.lazy(frame, *receiver))],
            _ => Vec::new(),
        };
        let callable = Callable::item(item, bound);
        if let Style::Passed(_) = site.style {
            let receivers = self.already_bound(&callable).len();
            arguments = self.with_leading(frame, site.node, function, receivers, arguments);
        }
        self.bound_arguments(&callable, &arguments)
    }

    /// The arguments that follow a function in a call, which the callee is taken to pass on.
    pub fn forwarded(&self, frame: FrameId, node: NodeId, position: usize) -> Vec<Argument<'p>> {
        let following = self
            .graph(frame)
            .call(node)
            .map_or(&[][..], |call| &call.arguments[position + 1..]);
        let mut arguments = self.arguments(frame, following);
        // Thread(target=work, args=(name,), kwargs={…})
        for argument in &mut arguments {
            match &argument.passing {
                Passing::Keyword(name) if name == "args" => argument.passing = Passing::Spread,
                Passing::Keyword(name) if name == "kwargs" => {
                    argument.passing = Passing::KeywordSpread
                }
                _ => {}
            }
        }
        arguments
    }

    /// Puts before forwarded arguments those that the callee supplies itself, such as a cursor.
    fn with_leading(
        &mut self,
        frame: FrameId,
        node: NodeId,
        function: &Function,
        receivers: usize,
        forwarded: Vec<Argument<'p>>,
    ) -> Vec<Argument<'p>> {
        let at = self.at(frame, node);
        let parameters = &function.parameters[receivers.min(function.parameters.len())..];
        let positional = parameters
            .iter()
            .filter(|parameter| parameter.kind == ParameterKind::Positional);
        let is_named = |name: &str| {
            forwarded.iter().any(|argument| {
                matches!(
                    &argument.passing,
                    Passing::Keyword(keyword) if keyword == name
                )
            })
        };
        let given = forwarded
            .iter()
            .filter(|argument| matches!(argument.passing, Passing::Positional | Passing::Mutable))
            .count();
        let required = positional
            .clone()
            .filter(|parameter| parameter.default.is_none() && !is_named(&parameter.name))
            .count();
        let takes_handle = parameters
            .first()
            .is_some_and(|first| super::sinks::names_handle(&first.name))
            && positional.count() > given;
        let has_spread = forwarded
            .iter()
            .any(|argument| matches!(argument.passing, Passing::Spread | Passing::KeywordSpread));
        let missing = if has_spread {
            0
        } else {
            required.saturating_sub(given)
        }
        .max(usize::from(takes_handle));

        let graph = self.graph(frame);
        let Some(call) = graph.call(node) else {
            return forwarded;
        };
        let supplied = match (self.operation_at(frame, node), graph.node(call.callee)) {
            (Some((Operation::MapWith | Operation::FilterWith, _)), _) => {
                let lists: Vec<_> = call.arguments[1..]
                    .iter()
                    .map(|list| self.value(frame, list.value.node))
                    .collect();
                return lists
                    .iter()
                    .map(|list| self.element(list, at).into())
                    .collect();
            }
            // `partial` binds the first parameters, and whoever calls the result gives the rest.
            (Some((Operation::Partial, _)), _) => {
                let rest = std::iter::repeat_n(
                    Value::from(self.unknown(at)).into(),
                    required.saturating_sub(given),
                );
                return forwarded.into_iter().chain(rest).collect();
            }
            (Some((operation, subject)), _) if operation.visits_elements() => {
                let subject = self.value(frame, subject);
                self.mapped_element(operation, &subject, at)
            }
            // The closures of a query builder are handed the builder.
            (_, Node::Member(receiver, _)) => {
                let catalog = &self.project.catalog;
                let is_builder =
                    |path: &Name| catalog.builders().any(|(library, _)| library.owns(path));
                let path = self
                    .shape(frame, *receiver)
                    .library_path()
                    .cloned()
                    .filter(is_builder);
                self.derived(at, vec![self.lazy(frame, *receiver)])
                    .shaped(
                        path.map_or(Shape::Unknown, |path| Shape::Library { path, inner: None }),
                    )
                    .into()
            }
            _ => self.unknown(at).into(),
        };
        // push_values(rows, |builder, row| …)
        if let (2, Some(_), [rows, _]) = (missing, supplied.library_path(), &call.arguments[..]) {
            let rows = self.value(frame, rows.value.node);
            return vec![supplied.into(), self.element(&rows, at).into()];
        }
        std::iter::repeat_n(supplied.into(), missing)
            .chain(forwarded)
            .collect()
    }

    /// A parameter of a closure that no frame has called. Its callers are in the same item.
    pub fn closure_parameter(
        &mut self,
        frame: FrameId,
        function: u32,
        index: u32,
        at: At,
    ) -> Value<'p> {
        let graph = self.graph(frame);
        let definition = &graph.functions[function as usize];
        let is_function = |node: NodeId| {
            matches!(
                graph.node(graph.object(node)),
                Node::Function(other) if *other == function
            )
        };
        let is_it = |node: NodeId| {
            is_function(node)
                || matches!(
                    graph.node(graph.object(node)),
                    Node::Either(all) if all.iter().copied().any(is_function)
                )
        };
        let mut values = Vec::new();
        self.spend(graph.calls.len() / 8);
        for &node in &graph.calls {
            let Some(call) = graph.call(node) else {
                continue;
            };
            let arguments = if is_it(call.callee) {
                self.arguments(frame, &call.arguments)
            } else if let Some(position) = call
                .arguments
                .iter()
                .position(|argument| is_it(argument.value.node))
            {
                if let Some(input) = self.registrar_at(frame, node).and_then(|registrar| {
                    self.handler_parameter(frame, function, index, &[registrar])
                }) {
                    return input;
                }
                let forwarded = self.forwarded(frame, node, position);
                self.with_leading(frame, node, definition, 0, forwarded)
            } else {
                continue;
            };
            values.push(self.argument(frame, definition, &arguments, index as usize, at));
        }
        if values.is_empty() {
            self.unknown(at).into()
        } else {
            Value::union(values)
        }
    }
}
