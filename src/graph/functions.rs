//! Functions and closures: their parameters, and their ways to return.

use rustc_hash::FxHashSet;

use super::builder::{Builder, UNSET};
use super::{Exit, Function, Node, NodeId, Operand, Parameter};
use crate::syntax::form::{self, Binding, Expr, Kind, Name};

pub(super) struct OpenFunction {
    pub index: u32,
    pub scope: usize,
    /// The slots that follow the objects of the caller.
    twins: Vec<usize>,
    pub captured: FxHashSet<usize>,
}

impl Builder {
    pub fn function(&mut self, function: form::Function) -> u32 {
        let form::Function {
            name,
            decorators,
            role,
            mut parameters,
            returns,
            is_async,
            body,
        } = function;
        let defaults: Vec<_> = parameters
            .iter_mut()
            .map(|parameter| parameter.default.take().map(|value| self.operand(value)))
            .collect();
        let index = self.graph.functions.len() as u32;
        let first = self.next_id();
        self.graph.functions.push(Function {
            name,
            decorators,
            role,
            parameters: Vec::new(),
            returns,
            has_body: body.is_some(),
            is_async,
            exits: Vec::new(),
            yields: Vec::new(),
            nodes: first..NodeId(u32::MAX),
        });
        let outside = (self.snapshot(), std::mem::take(&mut self.loops));
        let (outer_slots, first_assignment, first_capture) =
            (self.slots.len(), self.assigned.len(), self.captures.len());
        self.state.dead = false;
        self.scoped(|this| {
            this.functions.push(OpenFunction {
                index,
                scope: this.scopes.len() - 1,
                twins: Vec::new(),
                captured: FxHashSet::default(),
            });
            for ((position, parameter), default) in (0..).zip(parameters).zip(defaults) {
                let form::Parameter {
                    name,
                    pattern,
                    kind,
                    declared,
                    span,
                    ..
                } = parameter;
                let node = this.add(
                    Node::Parameter {
                        function: index,
                        index: position,
                    },
                    span,
                );
                let twin = this.new_slot(Name::default(), node);
                if let Some(open) = this.functions.last_mut() {
                    open.twins.push(twin);
                }
                match pattern {
                    Some(pattern) => drop(this.bind(pattern, Operand { node, span })),
                    None => {
                        let slot = this.assign(name.clone(), Binding::New, Operand { node, span });
                        this.slots[slot].twin = Some(twin);
                    }
                }
                this.graph.functions[index as usize]
                    .parameters
                    .push(Parameter {
                        name,
                        kind,
                        declared,
                        default,
                        span,
                        node,
                    });
            }
            if let Some(body) = body {
                this.tail(body);
            }
            this.graph.functions[index as usize].nodes.end = this.next_id();
            this.bind_late_captures(first_capture);
            this.functions.pop();
        });
        (self.state, self.loops) = outside;
        // The function may be called at any time from here on, and may change what it captures.
        let changes_module = self.functions.is_empty();
        self.allow_any_of(
            first_assignment..self.assigned.len(),
            if changes_module {
                self.slots.len()
            } else {
                outer_slots
            },
        );
        index
    }

    /// Returns the value of an expression, from each of its branches apart.
    pub fn tail(&mut self, expr: Expr) {
        let last = |this: &mut Self, mut statements: Vec<Expr>| {
            let result = statements.pop().unwrap_or(Expr::none(expr.span));
            for statement in statements {
                this.value(statement);
            }
            this.tail(result);
        };
        match expr.kind {
            Kind::If(parts) => {
                let [condition, then, otherwise] = *parts;
                let arm = |expr| {
                    |this: &mut Self| {
                        this.tail(expr);
                        UNSET
                    }
                };
                self.fork(condition, arm(then), arm(otherwise));
            }
            Kind::Block(statements) => self.scoped(|this| last(this, statements)),
            Kind::Sequence(statements) => last(self, statements),
            kind => {
                let value = self.operand(Expr::new(kind, expr.span));
                self.exit(value);
                self.state.dead = true;
            }
        }
    }

    pub fn exit(&mut self, value: Operand) {
        let Some(open) = self.functions.last().filter(|_| !self.state.dead) else {
            return;
        };
        let parameters = open
            .twins
            .iter()
            .map(|&twin| self.slot_value(twin))
            .collect();
        let exit = Exit {
            value,
            parameters,
            reach: self.state.reach,
            last_call: self.state.last_call,
        };
        self.graph.functions[open.index as usize].exits.push(exit);
    }
}
