//! Builds a graph by running the neutral form symbolically, once from top to bottom.

use rustc_hash::FxHashMap;

use super::functions::OpenFunction;
use super::places::{Place, Read, Scope, Slot};
use super::state::State;
use super::{Argument, Call, Graph, GroupCheck, Handed, Node, NodeId, Operand};
use crate::syntax::form::{
    self, Binding, Clause, Constant, Expr, Kind, Operator, Passing, Pattern, Span,
};
use crate::syntax::limit::MAX_GRAPH_STEPS;

/// What a node costs, beside a look at one variable. This bounds a graph's memory.
const STEPS_PER_NODE: usize = 50;

pub fn build(body: Expr, shares_objects: bool) -> Graph {
    let mut builder = Builder {
        shares_objects,
        scopes: vec![Scope::default()],
        ..Builder::default()
    };
    builder.add(Node::Unset, body.span);
    builder.value(body);
    builder.bind_late_captures(0);
    builder.record_bindings();
    builder.graph
}

/// Whether a variable is looked up in what is named like a constant. Few other lookups check it.
fn is_table_lookup(table: &Expr, key: &Expr) -> bool {
    matches!(key.kind, Kind::Name(_))
        && matches!(
            &table.kind,
            Kind::Name(name) | Kind::Member(_, name) if !name.contains(char::is_lowercase)
        )
}

pub(super) const UNSET: NodeId = NodeId(0);

#[derive(Default)]
pub(super) struct Builder {
    pub graph: Graph,
    pub shares_objects: bool,
    /// For each node, the one from which it differs by checks alone.
    pub unchanged: Vec<NodeId>,
    pub state: State,
    pub slots: Vec<Slot>,
    pub scopes: Vec<Scope>,
    pub globals: FxHashMap<form::Name, usize>,
    pub functions: Vec<OpenFunction>,
    /// The states in which each enclosing loop is left, and continued.
    pub loops: Vec<(Vec<State>, Vec<State>)>,
    /// What each `break` so far gives its loop.
    pub break_values: Vec<NodeId>,
    /// Every place that was read, so that a condition can find what it is about.
    pub reads: Vec<Read>,
    /// The reads behind a value that was kept in a variable, and may be tested later.
    pub reads_behind: FxHashMap<NodeId, std::ops::Range<usize>>,
    /// For a variable that records how some tests went, the reads that they are about.
    pub flags: FxHashMap<NodeId, Vec<usize>>,
    /// Every assignment, for the code that can see any of them: handlers and closures.
    pub assigned: Vec<(usize, NodeId)>,
    /// Variables that closures read, with the length of `assigned` at the time.
    pub captures: Vec<(NodeId, form::Name, usize)>,
    /// The work so far that grows faster than the code.
    pub steps: usize,
}

impl Builder {
    /// Whether too much work has been done to go on with the code at `span`.
    pub fn gives_up(&mut self, span: Span) -> bool {
        let is_spent = self.steps + self.graph.nodes.len() * STEPS_PER_NODE > MAX_GRAPH_STEPS;
        if is_spent {
            self.graph.abandoned_at.get_or_insert(span);
        }
        is_spent
    }

    pub fn add(&mut self, node: Node, span: Span) -> NodeId {
        let id = NodeId(self.graph.nodes.len() as u32);
        let inherited = |through_calls: bool| {
            let of = |&node: &NodeId| match through_calls {
                true => self.graph.object(node),
                false => self.unchanged[node.0 as usize],
            };
            match &node {
                Node::Guard { value, .. } | Node::Unless { value, .. } | Node::Same(value) => {
                    of(value)
                }
                Node::With {
                    base,
                    refines: true,
                    ..
                }
                | Node::EachChecked {
                    collection: base, ..
                }
                | Node::GroupChecked(GroupCheck { value: base, .. }) => of(base),
                Node::AfterCall { value, .. } if through_calls => of(value),
                Node::Branch {
                    then, otherwise, ..
                } if of(then) == of(otherwise) => of(then),
                Node::Either(all)
                    if all.len() > 1 && all.iter().all(|node| of(node) == of(&all[0])) =>
                {
                    of(&all[0])
                }
                _ => id,
            }
        };
        let (object, unchanged) = (inherited(true), inherited(false));
        self.graph.objects.push(object);
        self.unchanged.push(unchanged);
        self.graph.nodes.push(node);
        self.graph.spans.push(span);
        id
    }

    pub fn next_id(&self) -> NodeId {
        NodeId(self.graph.nodes.len() as u32)
    }

    pub fn operand(&mut self, expr: Expr) -> Operand {
        let span = expr.span;
        Operand {
            node: self.value(expr),
            span,
        }
    }

    fn operands(&mut self, exprs: Vec<Expr>) -> Vec<Operand> {
        exprs.into_iter().map(|expr| self.operand(expr)).collect()
    }

    fn argument(&mut self, argument: form::Argument) -> Argument {
        Argument {
            passing: argument.passing,
            value: self.operand(argument.value),
        }
    }

    pub fn value(&mut self, expr: Expr) -> NodeId {
        let span = expr.span;
        if self.gives_up(span) {
            return UNSET;
        }
        let node = match expr.kind {
            Kind::Index(ref table, ref key) if is_table_lookup(table, key) => {
                let first_read = self.reads.len();
                let lookup = self.read(expr).0;
                self.find_key(lookup, first_read);
                return lookup;
            }
            Kind::Name(_) | Kind::Member(..) | Kind::Index(..) | Kind::Call(..) => {
                return self.read(expr).0;
            }
            Kind::Constant(constant) => Node::Constant(constant),
            Kind::Unknown(parts) => {
                Node::Unknown(parts.into_iter().map(|part| self.value(part)).collect())
            }
            Kind::Unset => return UNSET,
            Kind::Path(path) => Node::Path(path),
            Kind::Slice(value, bounds) => Node::Slice(self.value(*value), bounds),
            Kind::Interpolation(parts) => Node::Interpolation(self.operands(parts)),
            Kind::Encoded(encoding, value) => Node::Encoded(encoding, self.value(*value)),
            Kind::Add(terms) => Node::Add(self.operands(terms)),
            Kind::Append {
                target,
                value,
                in_place,
            } => return self.append(*target, *value, in_place, span),
            Kind::Binary(operator @ (Operator::And | Operator::Or), left, right) => {
                return self.short_circuit(operator, *left, *right, span);
            }
            Kind::Binary(operator, left, right) => {
                Node::Binary(operator, self.operand(*left), self.operand(*right))
            }
            Kind::Not(value) => Node::Not(self.value(*value)),
            Kind::List(items) => {
                Node::List(items.into_iter().map(|item| self.argument(item)).collect())
            }
            Kind::Map(entries) => Node::Map(
                entries
                    .into_iter()
                    .map(|(key, value)| (key.map(|key| self.operand(key)), self.operand(value)))
                    .collect(),
            ),
            Kind::Record(path, fields) => Node::Record(
                path,
                fields
                    .into_iter()
                    .map(|(name, value)| (name, self.operand(value)))
                    .collect(),
            ),
            Kind::Comprehension(comprehension) => self.comprehension(*comprehension),
            Kind::Function(function) => Node::Function(self.function(*function)),
            Kind::Typed(value, declared) => Node::Typed(self.value(*value), declared),
            Kind::Success(value) => Node::Success(self.value(*value)),
            Kind::Failure(error) => {
                self.error(*error);
                Node::Failure
            }
            Kind::Unwrap { value, returns } => Node::Unwrapped(self.unwrap(*value, returns)),
            Kind::Block(statements) => return self.scoped(|this| this.sequence(statements)),
            Kind::Sequence(statements) => return self.sequence(statements),
            Kind::Discard(value) => {
                let is_call = matches!(value.kind, Kind::Call(..));
                let node = if is_call {
                    self.demand(*value)
                } else {
                    self.value(*value)
                };
                self.state.last_call = is_call.then_some(node);
                return UNSET;
            }
            Kind::Assign(pattern, value) => {
                let value = self.remembering_reads(*value);
                self.bind(pattern, value);
                return value.node;
            }
            Kind::Matches(value, pattern) => {
                let value = self.remembering_reads(*value);
                return self
                    .bind(pattern, value)
                    .unwrap_or_else(|| self.add(Node::Constant(Constant::Bool(true)), span));
            }
            Kind::If(parts) => return self.branch(*parts, span),
            Kind::For(..) | Kind::While(..) => return self.any_loop(expr, None),
            Kind::LoopElse(repeated, otherwise) => {
                return self.any_loop(*repeated, Some(*otherwise));
            }
            Kind::Finally(body, cleanup) => return self.finally(*body, *cleanup),
            Kind::Try(body, otherwise, handlers) => {
                return self.try_block(*body, *otherwise, handlers);
            }
            Kind::Return(value) => {
                self.tail(*value);
                return UNSET;
            }
            Kind::Raise(parts) => {
                parts.into_iter().for_each(|part| self.error(part));
                self.state.dead = true;
                return UNSET;
            }
            Kind::Yield(argument) => {
                let argument = self.argument(*argument);
                if let Some(open) = self.functions.last() {
                    self.graph.functions[open.index as usize]
                        .yields
                        .push(argument);
                }
                Node::Unknown(Vec::new())
            }
            Kind::Break(value) => {
                let value = value.map(|value| self.value(*value));
                self.break_values.extend(value);
                return self.leave_loop(|(breaks, _)| breaks);
            }
            Kind::Continue => return self.leave_loop(|(_, continues)| continues),
            Kind::Outer(names) => {
                names
                    .into_iter()
                    .for_each(|name| self.declare_outer(name, span));
                return UNSET;
            }
        };
        self.add(node, span)
    }

    fn error(&mut self, expr: Expr) {
        let first_call = self.graph.calls.len();
        self.value(expr);
        for call in &self.graph.calls[first_call..] {
            if let Node::Call(call) = &mut self.graph.nodes[call.0 as usize] {
                call.raised = true;
            }
        }
    }

    fn sequence(&mut self, statements: Vec<Expr>) -> NodeId {
        statements
            .into_iter()
            .fold(UNSET, |_, statement| self.value(statement))
    }

    fn remembering_reads(&mut self, value: Expr) -> Operand {
        let (first_read, first_node) = (self.reads.len(), self.next_id());
        let value = self.operand(value);
        if value.node >= first_node {
            self.reads_behind
                .insert(value.node, first_read..self.reads.len());
        }
        value
    }

    fn append(&mut self, target: Expr, value: Expr, in_place: bool, span: Span) -> NodeId {
        let target_span = target.span;
        let name = match &target.kind {
            Kind::Name(name) if !in_place => Some(name.clone()),
            _ => None,
        };
        let (old, place) = self.read(target);
        // `+=` changes a list for all its names.
        let name =
            name.filter(|_| !matches!(self.graph.node(self.graph.object(old)), Node::List(_)));
        let terms = vec![
            Operand {
                node: old,
                span: target_span,
            },
            self.operand(value),
        ];
        let sum = Operand {
            node: self.add(Node::Add(terms), span),
            span,
        };
        match (name, place) {
            (Some(name), _) => drop(self.bind(Pattern::Bind(name, Binding::Local), sum)),
            (None, Some(place)) => self.change(&place, sum),
            (None, None) => {}
        }
        UNSET
    }

    /// Gives the call, and the place from which its chain of receivers starts.
    pub fn call(&mut self, expr: Expr, discarded: bool) -> (NodeId, Option<Place>) {
        let span = expr.span;
        let Kind::Call(callee, arguments) = expr.kind else {
            return (self.value(expr), None);
        };
        if self.shares_objects
            && arguments.is_empty()
            && matches!(&callee.kind, Kind::Name(name) if name == "locals")
        {
            return (self.locals(span), None);
        }
        let mut handed = Vec::new();
        let callee_span = callee.span;
        let (callee, receiver) = match callee.kind {
            Kind::Member(receiver, name) => {
                let (receiver, place) = self.read(*receiver);
                (self.add(Node::Member(receiver, name), callee_span), place)
            }
            Kind::Name(name) => (self.variable(&name, callee_span).0, None),
            _ => (self.value(*callee), None),
        };

        handed.extend(
            self.aliases(callee, receiver.as_ref())
                .into_iter()
                .map(|place| (place, Handed::Receiver)),
        );
        if let Some(place) = &receiver {
            // Following every method that an object calls on itself would parse its whole class.
            // Its fields are whatever any method stores, unless this one has just assigned them.
            if discarded || !self.is_own_object(place) || self.has_assigned_field(place) {
                handed.push((
                    place.clone(),
                    if place.through_call {
                        Handed::Chained
                    } else {
                        Handed::Receiver
                    },
                ));
            }
        }
        let mut built = Vec::with_capacity(arguments.len());
        for (position, form::Argument { passing, value }) in (0..).zip(arguments) {
            let span = value.span;
            let converts = matches!(&value.kind, Kind::Call(_, arguments) if arguments.is_empty());
            let is_text_of = matches!(
                &value.kind,
                Kind::Call(callee, arguments)
                    if arguments.len() == 1
                        && matches!(&callee.kind, Kind::Name(name) if name == "str")
            );
            let first_read = self.reads.len();
            let (node, place) = self.read(value);
            if is_text_of
                && discarded
                && let [read] = &self.reads[first_read..]
                && !self.is_module_variable(&read.place)
            {
                handed.push((read.place.clone(), Handed::Converted(position)));
            }
            let spread = matches!(passing, Passing::Spread | Passing::KeywordSpread);
            match place.filter(|place| {
                !spread
                    && !self.is_module_variable(place)
                    && (discarded || !self.is_own_object(place))
            }) {
                Some(place) if !place.through_call => {
                    handed.push((place, Handed::Argument(position)))
                }
                Some(place) if converts => handed.push((place, Handed::Converted(position))),
                _ => {}
            }
            built.push(Argument {
                passing,
                value: Operand { node, span },
            });
        }

        let call = self.add(
            Node::Call(Call {
                callee,
                arguments: built,
                reach: self.state.reach,
                unwrapped: false,
                raised: false,
            }),
            span,
        );
        self.graph.calls.push(call);
        self.read_entry(call, receiver.as_ref());
        for (place, handed) in handed {
            let value = self.current(&place, span);
            let node = self.add(
                Node::AfterCall {
                    value,
                    call,
                    handed,
                },
                span,
            );
            self.change(&place, Operand { node, span });
        }
        (
            call,
            receiver.map(|place| Place {
                through_call: true,
                ..place
            }),
        )
    }

    fn comprehension(&mut self, comprehension: form::Comprehension) -> Node {
        let form::Comprehension {
            clauses,
            key,
            value,
        } = comprehension;
        let before = self.snapshot();
        let filtered = clauses.len() > 1;
        let node = self.scoped(|this| {
            let mut first = None;
            for clause in clauses {
                match clause {
                    Clause::For(pattern, iterable) => {
                        let Operand {
                            node: iterable,
                            span,
                        } = this.operand(iterable);
                        let element = this.add(Node::Element(iterable), span);
                        this.bind(
                            pattern,
                            Operand {
                                node: element,
                                span,
                            },
                        );
                        first.get_or_insert((iterable, element));
                    }
                    Clause::If(condition) => {
                        let condition = this.condition(condition);
                        this.assume(&condition, true);
                    }
                }
            }
            let (iterable, element) = first.unwrap_or((UNSET, UNSET));
            Node::Comprehension {
                iterable,
                element,
                key: key.map(|key| this.operand(key)),
                value: this.operand(value),
                filtered,
            }
        });
        let inside = std::mem::replace(&mut self.state, before);
        self.join_with(vec![inside]);
        node
    }
}
