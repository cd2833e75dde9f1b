//! The value of a parameter: its argument in a frame that was called, else what its callers pass.

use super::callers::{CallSite, Style};
use super::effects::parameter_for;
use super::evaluator::{Allowance, At, Evaluator, FrameId, Hop, Mode, Through};
use super::targets::{Target, receiver_argument};
use super::value::{
    Argument, Callable, CollectionKind, Count, Declared, Item, Lazy, Origin, Shape, Value,
};
use crate::graph::{Function, Node, NodeId};
use crate::library::Operation;
use crate::project::ItemId;
use crate::syntax::form::{Name, ParameterKind, Passing, Role, Type};
use crate::syntax::outline::ItemKind;

/// For the query that one caller of a wrapper writes.
const FOR_CALLER: Allowance = Allowance {
    steps: 3000,
    until: 100_000,
};

impl<'p> Evaluator<'p> {
    pub fn parameter(&mut self, frame: FrameId, function: u32, index: u32) -> Value<'p> {
        let (project, item) = (self.project, self.item(frame));
        let definition = &self.graph(frame).functions[function as usize];
        let parameter = &definition.parameters[index as usize];
        let at = At {
            frame,
            span: parameter.span,
        };
        let declared = Declared {
            written: &parameter.declared,
            item,
        };
        if let Some((_, arguments)) = self
            .frame(frame)
            .call
            .clone()
            .filter(|(called, _)| *called == function)
        {
            if self.mode == Mode::Shape && matches!(declared.written, Type::Named(..)) {
                // The argument may be of a subclass, or a request.
                let given = self.argument(frame, definition, &arguments, index as usize, at);
                if !matches!(given, Value::Never | Value::None | Value::Choice(_))
                    && given.opaques().all(|opaque| {
                        !matches!(opaque.shape, Shape::Unknown) || !opaque.sources.is_empty()
                    })
                {
                    return given;
                }
            }
            let given = self.annotated(declared, at, |this| {
                this.argument(frame, definition, &arguments, index as usize, at)
            });
            return if (function, index) == (0, 0) && definition.role != Role::Static {
                self.as_receiver(given, item)
            } else {
                given
            };
        }

        let is_item = function == 0 && project.item(item).kind == ItemKind::Function;
        if is_item
            && index == 0
            && definition.role != Role::Static
            && let Some(class) = project.owner(item)
        {
            if definition.role == Role::ClassMethod {
                return Value::Class(class);
            }
            // Only the callers of a method can tell that its object came with a request.
            let is_made_outside = self.mode == Mode::Full
                && project
                    .ancestors(class)
                    .any(|class| project.unit(class).header.deserialized);
            if project.item(class).kind == ItemKind::Extension && self.mode == Mode::Full {
                return self.passed(frame, 0);
            }
            let callers = is_made_outside.then_some(Lazy::Passed(frame, 0));
            let object = self
                .source_by_base(class, at)
                .unwrap_or_else(|| self.derived(at, callers.into_iter().collect()));
            return object.shaped(Shape::Instance(class)).into();
        }
        if let Some(input) = self.source_parameter(function, index, declared, at) {
            return input;
        }
        if !is_item {
            return self.typed(declared, at, |this| {
                this.closure_parameter(frame, function, index, at)
            });
        }
        // A library's object is opaque whoever passes it, so only its origin is left to find.
        let by_type = self.conform(self.derived(at, vec![Lazy::Passed(frame, index)]), declared);
        let is_opaque = |one: &Value<'p>| {
            matches!(one, Value::None)
                || one
                    .library_path()
                    .is_some_and(|path| path.contains('.') && !path.starts_with("typing"))
        };
        if self.mode == Mode::Full && self.is_hint(declared) && self.is_called_with_request(item) {
            let given = self.passed(frame, index);
            return self.belied(by_type, &given);
        }
        if self.mode == Mode::Shape
            || self.is_closed(declared)
            || by_type.alternatives().iter().all(is_opaque)
        {
            return by_type;
        }
        self.typed(declared, at, |this| this.passed(frame, index))
    }

    /// An object that is known by its base or trait has the class whose method it has reached.
    fn as_receiver(&mut self, object: Value<'p>, method: ItemId) -> Value<'p> {
        let project = self.project;
        match (&object, project.owner(method)) {
            (Value::Opaque(opaque), Some(class))
                if let Shape::Instance(base) = opaque.shape
                    && base != class
                    && (project.derives_from(class, base)
                        || project
                            .parent(method)
                            .is_some_and(|block| project.derives_from(block, base)))
                    && project.item(class).kind == ItemKind::Class =>
            {
                super::value::Opaque::clone(opaque)
                    .shaped(Shape::Instance(class))
                    .into()
            }
            _ => object,
        }
    }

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
    fn argument(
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
            let is_named = |item: &Item<'p>| matches!(&item.key, Some(Lazy::Ready(key)) if function.parameters.iter().any(|parameter| key.as_literal() == Some(&parameter.name)));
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

    /// What the project's callers, and the package's users, pass for a parameter of an open frame.
    pub fn passed(&mut self, frame: FrameId, index: u32) -> Value<'p> {
        let (project, item) = (self.project, self.item(frame));
        let function = &self.graph(frame).functions[0];
        let at = At {
            frame,
            span: function.parameters[index as usize].span,
        };
        let reach = self.frame(frame).reach;
        if self.mode == Mode::Shape {
            return self.unknown(at).into();
        }
        if !self.may_search(frame) {
            // A call that is followed on the reserve must not lose its arguments' origins.
            let later = (self.reserve > 0).then_some(Lazy::Passed(frame, index));
            return self.cut_short(at, Vec::from_iter(later));
        }
        let Some(callers) = self.callers(item, frame) else {
            return self.cut_short(at, Vec::new());
        };
        if let Some(input) = self.handler_parameter(frame, 0, index, &callers.registrars) {
            return input;
        }
        let is_wrapped = self.is_wrapper;
        let mut values = Vec::new();
        for site in &callers.sites {
            let span = project.unit(site.item).graph.span(site.node);
            let hop = Hop {
                to: frame,
                at: (site.item, span),
                through: Through::Call(item),
            };
            if self
                .hops(frame)
                .any(|earlier| earlier.at == hop.at && earlier.through == hop.through)
            {
                continue;
            }
            let share = reach / callers.sites.len().max(2) as u32;
            let caller = self.visit(
                site.item,
                site.node,
                hop,
                if is_wrapped { reach / 2 } else { share },
            );
            let arguments = self.site_arguments(caller, site, item, function);
            if self.is_own_root(
                caller,
                site,
                function,
                direct_argument(function, &arguments, index as usize),
            ) {
                continue;
            }
            let work = |this: &mut Self| {
                this.argument(
                    frame,
                    function,
                    &arguments,
                    index as usize,
                    At {
                        frame: caller,
                        span,
                    },
                )
            };
            if !is_wrapped {
                values.push(work(self));
                continue;
            }
            // Each caller of a wrapper writes a query of its own, unless it is a wrapper too.
            let graph = self.graph(caller);
            let hands_on = matches!(direct_argument(function, &arguments, index as usize), Some(Lazy::Node(_, operand)) if graph.hands_on(operand.node));
            self.is_wrapper = hands_on;
            values.push(self.afresh(FOR_CALLER, work));
            self.is_wrapper = true;
        }

        let is_called = callers.sites.iter().any(|site| site.item != item);
        let is_made = callers
            .sites
            .iter()
            .any(|site| site.style != Style::Inherited && site.item != item);
        let is_public = project.is_public(item) && !project.is_test(item);
        let origin = match (is_called, callers.is_doubtful) {
            (false, false) if is_public => Some(Origin::EntryPoint),
            _ if is_public && (project.is_exported(item) || (is_called && !is_made)) => {
                Some(Origin::Exported)
            }
            (true, false) => None,
            _ => Some(Origin::Unknown),
        };
        values.push(self.injected(frame, &function.parameters[index as usize].name));
        values.extend(origin.map(|origin| self.of_origin(origin, None, at).into()));
        values.extend(callers.cut_short.then(|| self.cut_short(at, Vec::new())));
        Value::union(values)
    }

    /// Whether a call of a wrapper with a sink's name is a root already, by the SQL that it passes.
    pub fn is_own_root(
        &mut self,
        frame: FrameId,
        site: &CallSite,
        function: &Function,
        argument: Option<Lazy<'p>>,
    ) -> bool {
        let graph = self.graph(frame);
        let first = graph
            .call(site.node)
            .filter(|call| {
                site.style == Style::Direct && matches!(graph.node(call.callee), Node::Member(..))
            })
            .and_then(|call| call.arguments.first());
        let Some((Lazy::Node(_, operand), first)) =
            argument.zip(first.filter(|first| first.passing == Passing::Positional))
        else {
            return false;
        };
        self.project
            .catalog
            .sink_methods(&function.name)
            .any(|(_, sink)| sink.anywhere)
            && operand.node == first.value.node
            && (self.receiver_names_handle(
                frame,
                graph.call(site.node).map_or(site.node, |call| call.callee),
            ) || matches!(self.shape(frame, operand.node), Value::Text(text) if text.has_sql()))
    }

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
            let receivers = self.bound_arguments(&callable, &[]).len();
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
            forwarded.iter().any(|argument| matches!(&argument.passing, Passing::Keyword(keyword) if keyword == name))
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
            .any(|argument| argument.passing == Passing::Spread);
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
        std::iter::repeat_n(supplied.into(), missing)
            .chain(forwarded)
            .collect()
    }

    /// A parameter of a closure that no frame has called. Its callers are in the same item.
    fn closure_parameter(
        &mut self,
        frame: FrameId,
        function: u32,
        index: u32,
        at: At,
    ) -> Value<'p> {
        let graph = self.graph(frame);
        let definition = &graph.functions[function as usize];
        let is_function = |node: NodeId| matches!(graph.node(graph.object(node)), Node::Function(other) if *other == function);
        let is_it = |node: NodeId| {
            is_function(node)
                || matches!(graph.node(graph.object(node)), Node::Either(all) if all.iter().copied().any(is_function))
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

pub fn direct_argument<'p>(
    function: &Function,
    arguments: &[Argument<'p>],
    index: usize,
) -> Option<Lazy<'p>> {
    let position = (0..arguments.len())
        .find(|&position| parameter_for(function, arguments, position) == Some(index))?;
    Some(arguments[position].value.clone())
}
