//! The value of a parameter: its argument in a frame that was called, else what its callers pass.

use super::arguments::direct_argument;
use super::bounds::Allowance;
use super::callers::{CallSite, Style};
use super::evaluator::{At, Evaluator, FrameId, Hop, Mode, Through};
use super::value::{Declared, Lazy, Origin, Shape, Value};
use crate::graph::{Function, Node, NodeId};
use crate::project::ItemId;
use crate::syntax::form::{Passing, Role, Type};
use crate::syntax::outline::ItemKind;

/// For the query that one caller of a wrapper writes.
const FOR_CALLER: Allowance = Allowance {
    steps: 3000,
    until: 100_000,
};

/// For a parameter of the root's own function, once other values have used up the steps.
const FOR_OWN_PARAMETER: Allowance = Allowance {
    steps: 500,
    until: 20_000,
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
        if self.frame(frame).hops == 0 && self.has_spent_search() {
            return self.afresh(FOR_OWN_PARAMETER, |this| {
                this.typed(declared, at, |this| this.passed(frame, index))
            });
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

    /// What the project passes when it calls a handler itself, and so goes round its route.
    pub fn passed_directly(&mut self, index: u32, at: At) -> Value<'p> {
        let (frame, item) = (at.frame, self.item(at.frame));
        if self.mode == Mode::Shape {
            return Value::Never;
        }
        match self
            .may_search(frame)
            .then(|| self.callers(item, frame))
            .flatten()
        {
            Some(callers) => {
                let direct = callers
                    .sites
                    .iter()
                    .filter(|site| site.style == Style::Direct);
                let mut values = self.given(frame, index, direct.collect());
                values.extend(callers.cut_short.then(|| self.cut_short(at, Vec::new())));
                Value::union(values)
            }
            None => self.cut_short(at, Vec::new()),
        }
    }

    /// The argument for a parameter at each of some calls.
    fn given(&mut self, frame: FrameId, index: u32, sites: Vec<&CallSite>) -> Vec<Value<'p>> {
        let (project, item) = (self.project, self.item(frame));
        let (function, reach) = (&self.graph(frame).functions[0], self.frame(frame).reach);
        let is_wrapped = self.is_wrapped(frame, index);
        let mut values = Vec::new();
        for &site in &sites {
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
            let share = reach / sites.len().max(2) as u32;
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
            let before = self.wrapped.len();
            if let Some(Lazy::Node(_, operand)) =
                direct_argument(function, &arguments, index as usize)
            {
                self.wrap(caller, operand.node);
            }
            values.push(self.afresh(FOR_CALLER, work));
            self.wrapped.truncate(before);
        }
        values
    }

    /// Notes the parameters that a node hands on as the whole of the root's text.
    pub fn wrap(&mut self, frame: FrameId, node: NodeId) {
        let parameters = self.graph(frame).handed_on(node);
        self.wrapped
            .extend(parameters.into_iter().map(|index| (frame, index)));
    }

    /// Whether a parameter is handed on, or may be stored in a field that is.
    fn is_wrapped(&self, frame: FrameId, index: u32) -> bool {
        let reader = self
            .frame(frame)
            .hop
            .as_ref()
            .filter(|hop| matches!(hop.through, Through::Field(..)));
        self.wrapped.contains(&(frame, index))
            || reader.is_some_and(|hop| self.wrapped.iter().any(|&(frame, _)| frame == hop.to))
    }

    /// What the project's callers, and the package's users, pass for a parameter of an open frame.
    pub fn passed(&mut self, frame: FrameId, index: u32) -> Value<'p> {
        let (project, item) = (self.project, self.item(frame));
        let function = &self.graph(frame).functions[0];
        let at = At {
            frame,
            span: function.parameters[index as usize].span,
        };
        if self.mode == Mode::Shape {
            return self.unknown(at).into();
        }
        if !self.may_search(frame) {
            // A call that is followed on the reserve must not lose its arguments' origins.
            let later = (self.budget.reserve > 0).then_some(Lazy::Passed(frame, index));
            return self.cut_short(at, Vec::from_iter(later));
        }
        let Some(callers) = self.callers(item, frame) else {
            return self.cut_short(at, Vec::new());
        };
        if let Some(input) = self.handler_parameter(frame, 0, index, &callers.registrars) {
            return input;
        }
        let mut values = self.given(frame, index, callers.sites.iter().collect());

        let assigned = self.assigned_to_property(frame, index, at);
        let mut others = callers.sites.iter().filter(|site| site.item != item);
        let is_called = assigned.is_some() || others.clone().next().is_some();
        let is_made = assigned.is_some() || others.any(|site| site.style != Style::Inherited);
        values.extend(assigned);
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

    /// What the project assigns to a property, if the parameter is the value in its setter.
    fn assigned_to_property(&mut self, frame: FrameId, index: u32, at: At) -> Option<Value<'p>> {
        let function = &self.graph(frame).functions[0];
        let mut decorators = function.decorators.iter();
        (index == 1 && decorators.any(|decorator| decorator.name() == "setter")).then_some(())?;
        let class = self.project.owner(self.item(frame))?;
        self.stored(class, &function.name, at, true)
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
}
