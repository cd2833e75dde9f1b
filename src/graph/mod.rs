//! One item's values as a graph, in which variables and control flow have become edges.
//!
//! A graph depends on nothing but its item, so it is built once and shared. It records what might
//! matter, such as that a variable was passed to a call, and leaves to `flow` what that means.

mod aliases;
mod builder;
mod control;
mod functions;
mod groups;
mod loops;
mod patterns;
mod places;
mod rechecks;
mod state;

use std::ops::Range;

use smallvec::SmallVec;

use crate::syntax::form::{
    Constant, Decorator, INHERITED, Name, Operator, ParameterKind, Passing, Path, Role, Span, Type,
};
use crate::template::Encoding;

pub use aliases::lends;
pub use builder::build;
pub use groups::GroupMember;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

#[derive(Debug, Default)]
pub struct Graph {
    nodes: Vec<Node>,
    spans: Vec<Span>,
    /// For each node, the one that first gave the same object.
    objects: Vec<NodeId>,
    /// Outer functions come first. The first is the item itself, if that is a function.
    pub functions: Vec<Function>,
    pub loops: Vec<Loop>,
    pub calls: Vec<NodeId>,
    pub stores: Vec<Store>,
    /// What a statement leaves in the names of its scope, or a function writes to its module's.
    pub bindings: Vec<(Name, NodeId)>,
    /// Where building stopped, if it took too long.
    pub abandoned_at: Option<Span>,
    assumptions: Vec<Assumption>,
}

impl Graph {
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }

    pub fn span(&self, id: NodeId) -> Span {
        self.spans[id.0 as usize]
    }

    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        (0..).map(NodeId).zip(&self.nodes)
    }

    pub fn call(&self, id: NodeId) -> Option<&Call> {
        match self.node(id) {
            Node::Call(call) => Some(call),
            _ => None,
        }
    }

    /// The node that gave the object, before anything checked it or was handed it.
    pub fn object(&self, mut id: NodeId) -> NodeId {
        loop {
            id = self.objects[id.0 as usize];
            match self.node(id) {
                Node::Same(inner) if *inner < id => id = *inner,
                _ => return id,
            }
        }
    }

    /// The node under any checks of it. Unlike [`Graph::object`], this stops at a call that may
    /// change it.
    pub fn unguarded(&self, mut id: NodeId) -> NodeId {
        while let Node::Guard { value, .. } | Node::Unless { value, .. } | Node::Same(value) =
            self.node(id)
            && *value < id
        {
            id = *value;
        }
        id
    }

    /// The object under any assignments to its fields.
    pub fn unassigned(&self, mut id: NodeId) -> NodeId {
        loop {
            id = self.object(id);
            match self.node(id) {
                Node::With { base, .. } | Node::Branch { then: base, .. } if *base < id => {
                    id = *base
                }
                _ => return id,
            }
        }
    }

    /// The name that a call is written with: `execute` in `db.execute(…)`.
    pub fn callee_name(&self, callee: NodeId) -> &str {
        match self.node(self.object(callee)) {
            Node::Member(_, name) => name.trim_start_matches(INHERITED),
            Node::Path(path) => path.name(),
            _ => "",
        }
    }

    /// The parameters that a value hands on, perhaps reworked, with no literal text of its own.
    pub fn handed_on(&self, id: NodeId) -> Vec<u32> {
        let (mut pending, mut budget, mut parameters) = (vec![id], 64, Vec::new());
        while let Some(id) = pending.pop().filter(|_| budget > 0) {
            budget -= 1;
            match self.node(self.object(id)) {
                Node::Interpolation(_)
                | Node::Add(_)
                | Node::Binary(Operator::Percent, ..)
                | Node::Constant(Constant::Text(_)) => break,
                Node::Parameter { function: 0, index } => parameters.push(*index),
                Node::Call(call) => match &call.arguments[..] {
                    [] => pending.push(call.callee),
                    few @ ([_] | [_, _]) => {
                        pending.extend(few.iter().rev().map(|argument| argument.value.node))
                    }
                    _ => {}
                },
                node => pending.extend(node.inputs()),
            }
        }
        parameters
    }

    /// Whether a node is one literal, with nothing added to it.
    pub fn is_literal(&self, id: NodeId) -> bool {
        match self.node(id) {
            Node::Guard { value, .. } | Node::Same(value) | Node::Typed(value, _) => {
                self.is_literal(*value)
            }
            Node::AfterCall {
                value,
                handed: Handed::Argument(position),
                call,
            } => {
                self.call(*call).is_some_and(|call| {
                    call.arguments[*position as usize].passing != Passing::Mutable
                }) && self.is_literal(*value)
            }
            node => matches!(node, Node::Constant(_)),
        }
    }

    /// The dotted name that a node spells, if it is one.
    pub fn path(&self, id: NodeId) -> Option<Path> {
        match self.node(self.object(id)) {
            Node::Path(path) => Some(path.clone()),
            Node::Member(owner, name) => {
                let mut path = self.path(*owner)?;
                path.segments.push(name.clone());
                Some(path)
            }
            _ => None,
        }
    }

    /// The innermost function that holds a node.
    pub fn function_of(&self, id: NodeId) -> Option<u32> {
        self.functions
            .iter()
            .rposition(|function| function.nodes.contains(&id))
            .map(|index| index as u32)
    }

    /// The conditions under which a point is reached, each with the outcome that it must have.
    pub fn assumptions(&self, reach: Reach) -> impl Iterator<Item = (NodeId, bool)> {
        let at = |reach: Reach| reach.map(|index| &self.assumptions[index as usize]);
        std::iter::successors(at(reach), move |assumption| at(assumption.earlier))
            .map(|assumption| (assumption.condition, assumption.holds))
    }
}

/// A chain of assumptions.
pub type Reach = Option<u32>;

#[derive(Debug)]
struct Assumption {
    condition: NodeId,
    holds: bool,
    earlier: Reach,
}

/// A value, and the place where it is used.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub node: NodeId,
    pub span: Span,
}

#[derive(Debug)]
pub enum Node {
    Constant(Constant),
    Unknown(Vec<NodeId>),
    Unset,
    Path(Path),
    /// What the statements before this one left in a name.
    Earlier(Name),
    Parameter {
        function: u32,
        index: u32,
    },
    Function(u32),
    Member(NodeId, Name),
    Index(NodeId, NodeId),
    Slice(NodeId, Option<(i64, Option<i64>)>),
    /// Any element of a collection.
    Element(NodeId),
    /// `base` with one field or entry changed or, if it `refines`, only better known.
    With {
        base: NodeId,
        key: Key,
        value: Operand,
        refines: bool,
    },
    Interpolation(Vec<Operand>),
    Encoded(Encoding, NodeId),
    Add(Vec<Operand>),
    Binary(Operator, Operand, Operand),
    Not(NodeId),
    Call(Call),
    List(Vec<Argument>),
    Map(Vec<(Option<Operand>, Operand)>),
    Record(Path, Vec<(Option<Name>, Operand)>),
    /// `element` is that of the first `iterable`.
    Comprehension {
        iterable: NodeId,
        element: NodeId,
        key: Option<Operand>,
        value: Operand,
        filtered: bool,
    },
    Typed(NodeId, Type),
    Success(NodeId),
    Failure,
    /// What a success holds.
    Unwrapped(NodeId),
    Same(NodeId),
    Either(Vec<NodeId>),
    Branch {
        condition: NodeId,
        then: NodeId,
        otherwise: NodeId,
    },
    /// A value that is reached only if `call` returns.
    Unless {
        call: NodeId,
        value: NodeId,
    },
    /// `value`, where `condition` has the outcome `holds`. The condition knows it as `subject`.
    Guard {
        value: NodeId,
        subject: NodeId,
        condition: NodeId,
        holds: bool,
    },
    /// `value` after `call` had the chance to change or check it.
    AfterCall {
        value: NodeId,
        call: NodeId,
        handed: Handed,
    },
    /// A variable at the top of a loop's body.
    Carried {
        repeat: u32,
        initial: NodeId,
        next: NodeId,
    },
    /// A variable after a loop has run to its end. `top` is its node at the top of the body.
    Looped {
        repeat: u32,
        top: NodeId,
    },
    /// A collection after a loop over `iterable` has checked one part of each element.
    EachChecked {
        collection: NodeId,
        iterable: NodeId,
        position: Option<usize>,
        checked: NodeId,
    },
    GroupChecked(GroupCheck),
    /// The condition that a call has returned, or a lookup has found its key.
    Returned(NodeId),
}

/// A variable after a loop over a written-out group, of which it is a member.
#[derive(Debug)]
pub struct GroupCheck {
    pub value: NodeId,
    /// The variable as the group read it.
    pub subject: NodeId,
    pub member: GroupMember,
    pub repeat: u32,
    /// What the loop's body knows the member as, at its top and at its bottom.
    pub part: NodeId,
    pub checked: NodeId,
}

impl Node {
    /// The nodes whose text can end up in this one's. For a call, that is its receiver alone.
    pub fn inputs(&self) -> SmallVec<NodeId, 2> {
        match self {
            Self::Member(input, _)
            | Self::Index(input, _)
            | Self::Slice(input, _)
            | Self::Element(input)
            | Self::Encoded(_, input)
            | Self::Typed(input, _)
            | Self::Success(input)
            | Self::Unwrapped(input)
            | Self::Same(input)
            | Self::Unless { value: input, .. }
            | Self::Guard { value: input, .. }
            | Self::AfterCall { value: input, .. }
            | Self::Looped { top: input, .. }
            | Self::EachChecked {
                collection: input, ..
            }
            | Self::GroupChecked(GroupCheck { value: input, .. })
            | Self::Call(Call { callee: input, .. }) => SmallVec::from([*input]),
            Self::With { base, value, .. } => SmallVec::from([*base, value.node]),
            Self::Binary(_, left, right) => SmallVec::from([left.node, right.node]),
            Self::Branch {
                then: first,
                otherwise: second,
                ..
            }
            | Self::Carried {
                initial: first,
                next: second,
                ..
            } => SmallVec::from([*first, *second]),
            Self::Comprehension { value, .. } => SmallVec::from([value.node]),
            Self::Interpolation(parts) | Self::Add(parts) => {
                parts.iter().map(|part| part.node).collect()
            }
            Self::List(items) => items.iter().map(|item| item.value.node).collect(),
            Self::Map(entries) => entries.iter().map(|(_, value)| value.node).collect(),
            Self::Record(_, fields) => fields.iter().map(|(_, value)| value.node).collect(),
            Self::Either(all) => all.iter().copied().collect(),
            _ => SmallVec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Key {
    Field(Name),
    /// An entry whose key is written out.
    Literal(Constant),
    Computed(NodeId),
}

/// How a value was given to a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handed {
    Receiver,
    /// As the receiver of an earlier call in the same chain.
    Chained,
    Argument(u32),
    /// As the receiver of a call that is the argument: `check(name.as_str())`.
    Converted(u32),
}

#[derive(Debug)]
pub struct Call {
    pub callee: NodeId,
    pub arguments: Vec<Argument>,
    pub reach: Reach,
    /// Whether a failure that the call returns ends the caller.
    pub unwrapped: bool,
    /// Whether the call makes an error to raise or return.
    pub raised: bool,
}

#[derive(Debug)]
pub struct Argument {
    pub passing: Passing,
    pub value: Operand,
}

#[derive(Debug)]
pub struct Function {
    pub name: Name,
    pub decorators: Vec<Decorator>,
    pub role: Role,
    pub parameters: Vec<Parameter>,
    pub returns: Type,
    pub has_body: bool,
    pub is_async: bool,
    pub exits: Vec<Exit>,
    pub yields: Vec<Argument>,
    pub nodes: Range<NodeId>,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: Name,
    pub kind: ParameterKind,
    pub declared: Type,
    pub default: Option<Operand>,
    pub span: Span,
    pub node: NodeId,
}

/// A way to return from a function.
#[derive(Debug)]
pub struct Exit {
    pub value: Operand,
    /// The object that each parameter was given, as it is left.
    pub parameters: Vec<NodeId>,
    pub reach: Reach,
    /// The call just before the end, which might never return.
    pub last_call: Option<NodeId>,
}

#[derive(Debug)]
pub struct Loop {
    pub nodes: Range<NodeId>,
    /// The collection and its element, for a loop over one.
    pub over: Option<(NodeId, NodeId)>,
    /// Each variable that the body changes: at the top, before the loop, and at the bottom.
    pub variables: Vec<[NodeId; 3]>,
    pub breaks: bool,
}

/// A field that is assigned, or whose value may be changed.
#[derive(Debug)]
pub struct Store {
    pub owner: NodeId,
    pub field: Name,
    pub value: Operand,
}
