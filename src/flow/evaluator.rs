//! Works out the value of a node, on demand and backwards.
//!
//! A *frame* is one run of a function, of a loop's body, or of a statement. A frame that was
//! entered by a call knows its arguments. One that was not is *open*, and asks the project for its
//! callers. Each frame remembers the frame that needed it, and that chain is a finding's trail.

use std::collections::hash_map::Entry;
use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::Ordering;

use rustc_hash::FxHashMap;

use super::Shared;
use super::bounds::{Budget, MAX_CHAIN};
use super::sources::Registrar;
use super::value::{Argument, Lazy, Value};
use crate::graph::{Graph, NodeId, Operand};
use crate::project::{ItemId, Project, Unit};
use crate::syntax::form::{Name, Span};
use crate::syntax::outline::ItemKind;

pub const ALL_NODES: Range<NodeId> = NodeId(0)..NodeId(u32::MAX);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FrameId(u32);

/// A place in the code, in one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct At {
    pub frame: FrameId,
    pub span: Span,
}

pub struct Frame<'p> {
    pub unit: &'p Unit,
    /// The nodes that this frame gives values. `outer` gives the others.
    pub nodes: Range<NodeId>,
    pub outer: Option<FrameId>,
    /// The function that was called, and its arguments.
    pub call: Option<(u32, Rc<[Argument<'p>]>)>,
    pub overrides: Vec<(NodeId, Lazy<'p>)>,
    pub hop: Option<Hop>,
    pub hops: u32,
    /// How many more callers and stores may be visited from here. Each search divides it.
    pub reach: u32,
}

/// How a value gets from a frame to the frame that asked for it.
#[derive(Clone)]
pub struct Hop {
    pub to: FrameId,
    pub at: (ItemId, Span),
    pub through: Through,
}

/// A frame that enters another, and the field that it is after, since one place can set several.
type Asker = (FrameId, Option<Name>);

#[derive(Clone, PartialEq, Eq)]
pub enum Through {
    /// As an argument of this function.
    Call(ItemId),
    /// As the result of this function.
    Return(ItemId, u32),
    Field(ItemId, Name),
    Global(Name),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Mode {
    /// Everything that is known about a value.
    Full,
    /// Only what a value is, by its type or how it was made. This never asks for callers, so the
    /// search for callers can use it.
    Shape,
}

pub struct Evaluator<'p> {
    pub project: &'p Project<'p>,
    pub shared: &'p Shared<'p>,
    pub mode: Mode,
    frames: Vec<Frame<'p>>,
    /// Where the value of each node is in `values`, by [`Mode::key`].
    slots: FxHashMap<u64, u32>,
    /// A value that depends on itself adds nothing to itself, so each starts as `Never`.
    values: Vec<Value<'p>>,
    /// The frames that a frame has entered, by what for.
    entered: FxHashMap<(Option<Asker>, ItemId, NodeId, Mode), FrameId>,
    /// The value of each lazy union, which is kept so that its address stays its own.
    unions: FxHashMap<(usize, Mode), (Lazy<'p>, Value<'p>)>,
    pub budget: Budget,
    /// The open frames of functions that a framework calls for a handler, as it would a handler.
    pub dependencies: FxHashMap<FrameId, Registrar>,
    /// The parameters that are, on some path, the whole of the root's text, so that callers write
    /// the SQL.
    pub wrapped: Vec<(FrameId, u32)>,
    /// How many objects are being turned into text, each inside the one before.
    pub displaying: u32,
}

impl<'p> Evaluator<'p> {
    pub fn new(shared: &'p Shared<'p>, mode: Mode) -> Self {
        Self {
            project: shared.project,
            shared,
            mode,
            frames: Vec::new(),
            slots: FxHashMap::default(),
            values: Vec::new(),
            entered: FxHashMap::default(),
            unions: FxHashMap::default(),
            budget: Budget::default(),
            dependencies: FxHashMap::default(),
            wrapped: Vec::new(),
            displaying: 0,
        }
    }

    pub fn frame(&self, frame: FrameId) -> &Frame<'p> {
        &self.frames[frame.0 as usize]
    }

    pub fn graph(&self, frame: FrameId) -> &'p Graph {
        &self.frame(frame).unit.graph
    }

    pub fn item(&self, frame: FrameId) -> ItemId {
        self.frame(frame).unit.id
    }

    pub fn at(&self, frame: FrameId, node: NodeId) -> At {
        At {
            frame,
            span: self.graph(frame).span(node),
        }
    }

    pub fn lazy(&self, frame: FrameId, node: NodeId) -> Lazy<'p> {
        Lazy::Node(
            frame,
            Operand {
                node,
                span: self.graph(frame).span(node),
            },
        )
    }

    pub fn push(&mut self, frame: Frame<'p>) -> FrameId {
        self.frames.push(frame);
        FrameId(self.frames.len() as u32 - 1)
    }

    /// An open frame for an item.
    pub fn open(&mut self, item: ItemId, hop: Option<Hop>, reach: u32) -> FrameId {
        let hops = hop.as_ref().map_or(0, |hop| self.frame(hop.to).hops + 1);
        let unit = self.project.unit(item);
        self.push(Frame {
            unit,
            nodes: ALL_NODES,
            outer: None,
            call: None,
            overrides: Vec::new(),
            hop,
            hops,
            reach,
        })
    }

    /// The open frame in which `hop.to` looks at `node` of an item, made the first time. A shape or
    /// a global is the same whoever asks, so all share one frame, whose trail is the first asker's.
    pub fn visit(&mut self, item: ItemId, node: NodeId, hop: Hop, reach: u32) -> FrameId {
        let is_common = self.mode == Mode::Shape
            || (matches!(hop.through, Through::Global(_))
                && self.project.item(item).kind == ItemKind::Statement
                && self.project.item(self.item(hop.to)).kind != ItemKind::Statement);
        let field = match &hop.through {
            Through::Field(_, name) => Some(name),
            _ => None,
        };
        let asker = (!is_common).then(|| (hop.to, field.cloned()));
        let key = (asker, item, node, self.mode);
        if let Some(&frame) = self.entered.get(&key) {
            return frame;
        }
        let frame = self.open(item, Some(hop), reach);
        self.entered.insert(key, frame);
        frame
    }

    /// Counts a frame as no further from the root than another, as a script's statements are.
    pub fn stay_near(&mut self, frame: FrameId, other: FrameId) {
        self.frames[frame.0 as usize].hops = self.frame(other).hops;
    }

    /// The hops from a frame to the root.
    pub fn hops(&self, frame: FrameId) -> impl Iterator<Item = &Hop> {
        let of = |frame: FrameId| {
            std::iter::successors(Some(frame), |&frame| self.frame(frame).outer)
                .find_map(|frame| self.frame(frame).hop.as_ref())
        };
        std::iter::successors(of(frame), move |hop| of(hop.to))
    }

    pub fn shape(&mut self, frame: FrameId, node: NodeId) -> Value<'p> {
        self.in_mode(Mode::Shape, |this| this.value(frame, node))
    }

    pub fn force(&mut self, lazy: &Lazy<'p>) -> Value<'p> {
        match lazy {
            Lazy::Node(frame, operand) => self.value(*frame, operand.node),
            Lazy::Ready(value) => value.clone(),
            Lazy::Any(all) => {
                let key = (Rc::as_ptr(all).addr(), self.mode);
                if let Some((_, known)) = self.unions.get(&key) {
                    return known.clone();
                }
                let value = self
                    .nested(|this| this.force_all(all.iter()))
                    .unwrap_or(Value::Never);
                self.unions.insert(key, (lazy.clone(), value.clone()));
                value
            }
            Lazy::Passed(frame, index) => self.passed(*frame, *index),
        }
    }

    /// The frame that gives a node its value, and the value if the frame fixes it.
    pub fn home(&self, mut frame: FrameId, node: NodeId) -> (FrameId, Option<&Lazy<'p>>) {
        while let Some(outer) = self
            .frame(frame)
            .outer
            .filter(|_| !self.frame(frame).nodes.contains(&node))
        {
            frame = outer;
        }
        (
            frame,
            self.frame(frame)
                .overrides
                .iter()
                .find(|(fixed, _)| *fixed == node)
                .map(|(_, lazy)| lazy),
        )
    }

    /// The node that stands for another in the current mode: checks do not change a shape.
    pub fn as_seen(&self, frame: FrameId, node: NodeId) -> NodeId {
        match self.mode {
            Mode::Shape => self.graph(frame).object(node),
            Mode::Full => node,
        }
    }

    pub fn value(&mut self, frame: FrameId, node: NodeId) -> Value<'p> {
        let node = self.as_seen(frame, node);
        let (frame, fixed) = self.home(frame, node);
        if let Some(lazy) = fixed.cloned() {
            return self.force(&lazy);
        }
        let is_distant = self.is_distant(frame);
        let slot = self.values.len();
        match self.slots.entry(self.mode.key(frame, node)) {
            Entry::Occupied(known) => return self.values[*known.get() as usize].clone(),
            Entry::Vacant(_) if is_distant => {
                return self.cut_short(self.at(frame, node), Vec::new());
            }
            Entry::Vacant(new) => new.insert(slot as u32),
        };
        self.count_value(frame);
        self.values.push(Value::Never);
        let value = match self.nested(|this| this.compute(frame, node)) {
            Some(value) if !value.is_too_deep() => value,
            value => self.cut_short(self.at(frame, node), Vec::from_iter(value.map(Lazy::Ready))),
        };
        self.values[slot] = value.clone();
        value
    }

    /// Applies `work` to each alternative of a value.
    pub fn each(
        &mut self,
        value: &Value<'p>,
        mut work: impl FnMut(&mut Self, &Value<'p>) -> Value<'p>,
    ) -> Value<'p> {
        match value {
            Value::Never => Value::Never,
            Value::Choice(all) if !self.spend(all.len()) => work(self, &all[0]),
            Value::Choice(all) => {
                let results: Vec<_> = all.iter().map(|one| work(self, one)).collect();
                let is_unchanged = results
                    .iter()
                    .zip(all.iter())
                    .all(|(new, old)| new.is_same(old));
                if is_unchanged {
                    value.clone()
                } else {
                    Value::union(results)
                }
            }
            one => work(self, one),
        }
    }

    pub fn force_all<'l>(&mut self, lazies: impl IntoIterator<Item = &'l Lazy<'p>>) -> Value<'p>
    where
        'p: 'l,
    {
        let values: Vec<_> = lazies.into_iter().map(|lazy| self.force(lazy)).collect();
        self.spend(
            values
                .iter()
                .map(|value| value.alternatives().len())
                .sum::<usize>()
                / 4,
        );
        Value::union(values)
    }
}

impl Drop for Evaluator<'_> {
    fn drop(&mut self) {
        self.shared
            .steps
            .fetch_add(self.values.len(), Ordering::Relaxed);
    }
}

impl Mode {
    fn key(self, frame: FrameId, node: NodeId) -> u64 {
        u64::from(frame.0) << 33 | (self as u64) << 32 | u64::from(node.0)
    }
}

impl Value<'_> {
    /// Text that is put into itself doubles its depth each time, and is walked by recursion.
    fn is_too_deep(&self) -> bool {
        // A choice has at most one text, which comes last.
        matches!(
            self.alternatives().last(),
            Some(Value::Text(text)) if text.depth() > 2 * MAX_CHAIN
        )
    }
}
