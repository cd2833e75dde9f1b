//! Variables, and the fields and entries that are reached from them.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::builder::{Builder, UNSET};
use super::{Key, Node, NodeId, Operand, Store};
use crate::syntax::form::{
    ATTRIBUTES, Binding, Constant, Expr, Kind, Name, Passing, Path, Role, Span,
};

/// How many fields deep a place is followed.
const MAX_KEYS: usize = 6;

/// Through how many changes to an object a test of one of its parts is kept.
const MAX_CHANGES: usize = 64;

pub(super) struct Slot {
    name: Name,
    /// The value on paths that have not assigned the variable.
    pub initial: NodeId,
    /// How many functions enclose the variable, or none for one of the module.
    depth: Option<usize>,
    /// For a parameter, the slot that follows the caller's object even if the name is reused.
    pub twin: Option<usize>,
}

#[derive(Default)]
pub(super) struct Scope {
    names: FxHashMap<Name, usize>,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Place {
    pub slot: usize,
    pub keys: SmallVec<Key, 1>,
    /// Whether the expression is a method call on the place, not the place itself.
    pub through_call: bool,
}

pub(super) struct Read {
    pub place: Place,
    pub node: NodeId,
    /// What the variable held at the time.
    pub root: NodeId,
    /// Whether it is a call of `get`, which also tells whether an entry is there.
    pub is_lookup: bool,
}

impl Builder {
    pub fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(Scope::default());
        let result = inside(self);
        self.scopes.pop();
        result
    }

    pub fn slot_value(&self, slot: usize) -> NodeId {
        self.state.get(slot).unwrap_or(self.slots[slot].initial)
    }

    pub fn new_slot(&mut self, name: Name, initial: NodeId) -> usize {
        self.slots.push(Slot {
            name,
            initial,
            depth: Some(self.functions.len()),
            twin: None,
        });
        self.slots.len() - 1
    }

    fn find(&self, name: &str, from_scope: usize) -> Option<usize> {
        self.scopes[from_scope..]
            .iter()
            .rev()
            .find_map(|scope| scope.names.get(name).copied())
    }

    fn function_scope(&self) -> usize {
        self.functions.last().map_or(0, |open| open.scope)
    }

    fn module_variable(&mut self, name: &Name, span: Span) -> usize {
        if let Some(&slot) = self.globals.get(name) {
            return slot;
        }
        let initial = self.add(Node::Path(Path::in_scope(vec![name.clone()])), span);
        self.slots.push(Slot {
            name: name.clone(),
            initial,
            depth: None,
            twin: None,
        });
        self.globals.insert(name.clone(), self.slots.len() - 1);
        self.slots.len() - 1
    }

    /// The variables of the function that is being built, in the order in which they were made.
    pub fn local_names(&self) -> Vec<(Name, usize)> {
        let scopes = self.scopes[self.function_scope()..].iter();
        let mut names: Vec<_> = scopes.flat_map(|scope| scope.names.clone()).collect();
        names.sort_unstable_by_key(|&(_, slot)| slot);
        names
    }

    pub fn is_module_variable(&self, place: &Place) -> bool {
        self.slots[place.slot].depth.is_none() && !self.functions.is_empty()
    }

    /// Whether the place is a method's own `self`.
    pub fn is_own_object(&self, place: &Place) -> bool {
        let is_method = self
            .graph
            .functions
            .first()
            .is_some_and(|function| function.role != Role::Static);
        self.shares_objects
            && is_method
            && place.keys.is_empty()
            && matches!(self.slots[place.slot].name.as_str(), "self" | "cls")
    }

    /// Whether the last that happened to an object, apart from checks, was an assignment to a
    /// field.
    pub fn has_assigned_field(&self, place: &Place) -> bool {
        let graph = &self.graph;
        matches!(
            graph.node(graph.object(self.slot_value(place.slot))),
            Node::With { value, .. }
                if !matches!(graph.node(value.node), Node::AfterCall { .. } | Node::With { .. })
        )
    }

    pub fn declare_outer(&mut self, name: Name, span: Span) {
        let slot = self
            .find(&name, 0)
            .unwrap_or_else(|| self.module_variable(&name, span));
        let scope = self.function_scope();
        self.scopes[scope].names.insert(name, slot);
    }

    pub fn variable(&mut self, name: &Name, span: Span) -> (NodeId, usize) {
        let found = self.find(name, 0);
        let slot = found.unwrap_or_else(|| self.module_variable(name, span));
        let mut node = self.slot_value(slot);
        if found.is_none() && node == self.slots[slot].initial {
            // Each read has its own node, so that a source is shown where it is used.
            node = self.add(Node::Same(node), span);
        }
        let depth = self.functions.len();
        if self.shares_objects
            && (depth > 1 || (depth == 1 && found.is_some()))
            && self.slots[slot].depth != Some(depth)
            && self.functions[depth - 1].captured.insert(slot)
        {
            node = self.add(Node::Same(node), span);
            self.captures
                .push((node, name.clone(), self.assigned.len()));
            self.state.set(slot, node);
        }
        (node, slot)
    }

    /// Lets closures see what the function that is ending assigned after it made them.
    pub fn bind_late_captures(&mut self, from: usize) {
        let scope = self.function_scope();
        let captures = self.captures.split_off(from);
        for (node, name, assignments) in captures {
            let Some(slot) = self.find(&name, scope) else {
                self.captures.push((node, name, assignments));
                continue;
            };
            self.steps += self.graph.functions.len() + self.assigned.len() - assignments;
            if self.gives_up(self.graph.span(node)) {
                return;
            }
            let inside = self
                .graph
                .function_of(node)
                .map(|index| self.graph.functions[index as usize].nodes.clone())
                .unwrap_or(UNSET..UNSET);
            let last = self.assigned[assignments..]
                .iter()
                .rfind(|&&(assigned, value)| assigned == slot && !inside.contains(&value));
            let (Some(&(_, last)), &Node::Same(earlier)) = (last, self.graph.node(node)) else {
                continue;
            };
            let undefined = matches!(
                self.graph.node(self.graph.object(earlier)),
                Node::Path(path) if path.name() == name
            );
            if undefined || self.graph.object(last) != self.graph.object(earlier) {
                self.graph.nodes[node.0 as usize] = Node::Either(if undefined {
                    vec![last]
                } else {
                    vec![earlier, last]
                });
                // A call of the closure sees the last assignment before that call.
                let mut seen = self.seen_by_calls(node, slot, assignments);
                seen.retain(|value| *value != last && !inside.contains(value));
                if let Node::Either(all) = &mut self.graph.nodes[node.0 as usize] {
                    all.extend(seen);
                }
                // What was built on the capture must no longer be taken for the earlier object.
                let old = self.graph.objects[node.0 as usize];
                self.graph.objects[node.0 as usize..inside.end.0.max(node.0 + 1) as usize]
                    .iter_mut()
                    .filter(|object| **object == old)
                    .for_each(|object| *object = node);
            }
        }
    }

    /// What a variable was last assigned at each call of the closure that holds `capture`.
    fn seen_by_calls(&self, capture: NodeId, slot: usize, since: usize) -> Vec<NodeId> {
        let (graph, closure) = (&self.graph, self.graph.function_of(capture));
        let later = graph
            .calls
            .iter()
            .rev()
            .take_while(|&&call| call > capture)
            .take(64);
        let calls = later.filter(|&&call| {
            graph.call(call).is_some_and(|call| {
                matches!(
                    graph.node(graph.object(call.callee)),
                    &Node::Function(called) if Some(called) == closure
                )
            })
        });
        calls
            .filter_map(|&call| {
                self.assigned[since..]
                    .iter()
                    .rfind(|&&(assigned, value)| assigned == slot && value < call)
            })
            .map(|&(_, value)| value)
            .collect()
    }

    pub fn record_bindings(&mut self) {
        for (
            slot,
            Slot {
                name,
                initial,
                depth,
                ..
            },
        ) in self.slots.iter().enumerate()
        {
            let value = self.slot_value(slot);
            let is_visible = self.scopes[0].names.get(name) == Some(&slot);
            let shadowed = !is_visible && self.scopes[0].names.contains_key(name);
            if is_visible || (depth.is_none() && !shadowed && value != *initial) {
                self.graph.bindings.push((name.clone(), value));
            }
        }
    }

    /// Evaluates an expression, and gives the place that it names, if any.
    pub fn read(&mut self, expr: Expr) -> (NodeId, Option<Place>) {
        let (node, place) = self.locate(expr);
        if let Some(place) = place.as_ref().filter(|place| !place.through_call) {
            self.reads.push(Read {
                place: place.clone(),
                node,
                root: self.slot_value(place.slot),
                is_lookup: false,
            });
        }
        (node, place)
    }

    /// Lets a test of `options.get("sort")` tell about `options["sort"]`.
    pub fn read_entry(&mut self, node: NodeId, receiver: Option<&Place>) {
        let graph = &self.graph;
        if let Some((call, place)) = graph.call(node).zip(receiver)
            && self.shares_objects
            && !place.through_call
            && place.keys.len() < MAX_KEYS
            && graph.callee_name(call.callee) == "get"
            && call
                .arguments
                .iter()
                .all(|argument| argument.passing == Passing::Positional)
            && let Some(key) = call.arguments.first()
            && let Node::Constant(key @ Constant::Text(_)) = graph.node(key.value.node)
        {
            let mut place = place.clone();
            place.keys.push(Key::Literal(key.clone()));
            let root = self.slot_value(place.slot);
            self.reads.push(Read {
                place,
                node,
                root,
                is_lookup: true,
            });
        }
    }

    /// Whether a place still holds what was read from it.
    pub fn is_current(&self, read: &Read) -> bool {
        let graph = &self.graph;
        let (root, mut pending) = (
            graph.object(read.root),
            vec![self.slot_value(read.place.slot)],
        );
        let mut seen = Vec::new();
        while let Some(node) = pending.pop().map(|node| graph.object(node)) {
            match graph.node(node) {
                _ if node == root || seen.contains(&node) => continue,
                _ if read.place.keys.is_empty() || seen.len() > MAX_CHANGES => return false,
                Node::With { base, .. } if self.spares(node, &read.place.keys) => {
                    pending.push(*base)
                }
                merged @ (Node::Either(_) | Node::Branch { .. }) => pending.extend(merged.inputs()),
                _ => return false,
            }
            seen.push(node);
        }
        true
    }

    /// Whether a change to an object assigns nothing at or above a place in it.
    fn spares(&self, change: NodeId, keys: &[Key]) -> bool {
        match (self.graph.node(change), keys) {
            (Node::With { key, value, .. }, [first, rest @ ..]) => {
                let is_other = key != first
                    && !matches!(key, Key::Field(field) if field == ATTRIBUTES)
                    && !matches!(key, Key::Computed(_))
                    && !matches!(first, Key::Computed(_));
                is_other || self.spares(value.node, rest)
            }
            (node, _) => matches!(node, Node::AfterCall { .. }),
        }
    }

    fn locate(&mut self, expr: Expr) -> (NodeId, Option<Place>) {
        let span = expr.span;
        let (owner, place, key) = match expr.kind {
            Kind::Name(name) => {
                let (node, slot) = self.variable(&name, span);
                return (
                    node,
                    Some(Place {
                        slot,
                        keys: SmallVec::new(),
                        through_call: false,
                    }),
                );
            }
            Kind::Call(..) => return self.call(expr, false),
            Kind::Member(owner, name) => {
                let (owner, place) = self.locate(*owner);
                (owner, place, Key::Field(name))
            }
            Kind::Index(owner, index) => {
                let (owner, place) = self.locate(*owner);
                let key = match index.kind {
                    Kind::Constant(constant) => Key::Literal(constant),
                    _ => Key::Computed(self.value(*index)),
                };
                (owner, place, key)
            }
            _ => return (self.value(expr), None),
        };
        let node = self.project(owner, &key, span);
        let mut place = place.filter(|place| !place.through_call && place.keys.len() < MAX_KEYS);
        place
            .iter_mut()
            .for_each(|place| place.keys.push(key.clone()));
        (node, place)
    }

    pub fn project(&mut self, mut owner: NodeId, key: &Key, span: Span) -> NodeId {
        while let Node::With {
            base,
            key: changed,
            value,
            ..
        } = self.graph.node(owner)
        {
            self.steps += 1;
            match (changed, key) {
                _ if changed == key => return value.node,
                (Key::Field(field), _) if field == ATTRIBUTES => break,
                // Counted from the two ends, positions can be the same.
                (Key::Literal(Constant::Integer(left)), Key::Literal(Constant::Integer(right)))
                    if (*left < 0) != (*right < 0) =>
                {
                    break;
                }
                (Key::Field(_), Key::Field(_)) | (Key::Literal(_), Key::Literal(_)) => {
                    owner = *base
                }
                _ => break,
            }
        }
        let node = match key {
            Key::Field(name) => Node::Member(owner, name.clone()),
            Key::Literal(constant) => {
                Node::Index(owner, self.add(Node::Constant(constant.clone()), span))
            }
            Key::Computed(index) => Node::Index(owner, *index),
        };
        self.add(node, span)
    }

    pub fn current(&mut self, place: &Place, span: Span) -> NodeId {
        place
            .keys
            .iter()
            .fold(self.slot_value(place.slot), |owner, key| {
                self.project(owner, key, span)
            })
    }

    /// Changes the object at a place, for every name that it has.
    pub fn change(&mut self, place: &Place, value: Operand) {
        self.update(place, value, false);
    }

    /// Records that more is known about the object at a place.
    pub fn refine(&mut self, place: &Place, value: Operand) {
        self.update(place, value, true);
    }

    fn update(&mut self, place: &Place, mut value: Operand, refines: bool) {
        let old = self.slot_value(place.slot);
        let mut owners = vec![old];
        for key in place.keys.iter().take(place.keys.len().saturating_sub(1)) {
            owners.push(self.project(owners[owners.len() - 1], key, value.span));
        }
        for (key, &base) in place.keys.iter().zip(&owners).rev() {
            if let (Key::Field(field), false) = (key, refines) {
                self.graph.stores.push(Store {
                    owner: base,
                    field: field.clone(),
                    value,
                });
            }
            value.node = self.add(
                Node::With {
                    base,
                    key: key.clone(),
                    value,
                    refines,
                },
                value.span,
            );
        }
        self.steps += self.slots.len() / 4;
        let is_shared = old != UNSET && !matches!(self.graph.node(old), Node::Constant(_));
        for slot in 0..self.slots.len() {
            if slot == place.slot || (is_shared && self.slot_value(slot) == old) {
                self.state.set(slot, value.node);
                self.assigned
                    .extend((!refines).then_some((slot, value.node)));
            }
        }
    }

    /// Gives a name a value, and gives its slot.
    pub fn assign(&mut self, name: Name, binding: Binding, value: Operand) -> usize {
        let (existing, scope) = match binding {
            Binding::New => (None, self.scopes.len() - 1),
            Binding::Local => (
                self.find(&name, self.function_scope()),
                self.function_scope(),
            ),
            Binding::Existing => (Some(self.variable(&name, value.span).1), 0),
        };
        let slot = existing.unwrap_or_else(|| {
            let initial = match binding {
                Binding::New => value.node,
                _ if !self.functions.is_empty() => UNSET,
                _ => match self.globals.get(&name) {
                    Some(&read) if self.slot_value(read) != self.slots[read].initial => {
                        self.slot_value(read)
                    }
                    _ => self.add(Node::Earlier(name.clone()), value.span),
                },
            };
            let slot = self.new_slot(name.clone(), initial);
            self.scopes[scope].names.insert(name, slot);
            slot
        });
        self.state.set(slot, value.node);
        self.assigned.push((slot, value.node));
        slot
    }
}
