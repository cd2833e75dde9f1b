//! Works out the value of a node, on demand and backwards.
//!
//! A *frame* is one run of a function, of a loop's body, or of a statement. A frame that was entered
//! by a call knows its arguments. One that was not is *open*, and asks the project for its callers.
//! Each frame remembers the frame that needed it, and that chain is a finding's trail.

use std::collections::hash_map::Entry;
use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::Ordering;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Shared;
use super::value::{Argument, Lazy, Value};
use crate::graph::{Graph, NodeId, Operand};
use crate::project::{ItemId, Project, Unit};
use crate::syntax::form::{Name, Span};
use crate::syntax::outline::ItemKind;

/// How many values one root may work out.
pub const MAX_STEPS: u32 = 1_000_000;
/// How long a chain of values, each made from the one before, may be.
pub const MAX_CHAIN: u32 = 5000;
/// How many calls, callers, fields and globals may lie between a root and a value.
pub const MAX_HOPS: u32 = 24;

/// After this many steps, a root follows no more calls, callers or fields.
const MAX_SEARCH_STEPS: u32 = 6_000;

/// After this many, it gives up on the functions that it is in, except for the nearest.
const MAX_DISTANT_STEPS: u32 = 2 * MAX_SEARCH_STEPS;
/// How many hops away a frame is still near its root.
const MAX_NEAR_HOPS: u32 = 3;
/// How many steps a side question may take.
const MAX_BRIEF_STEPS: u32 = 200;
/// The steps for a search that starts afresh, until its root has taken so many in all.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub steps: u32,
    pub until: u32,
}
/// An attempt that has put off a search gives way to one that makes it after this many.
const MAX_LOCAL_STEPS: u32 = 600;

/// How many hops and steps the search for one shape may take.
const MAX_SHAPE_HOPS: u32 = 5;
const MAX_SHAPE_STEPS: u32 = 400;
/// How much code a root may have parsed to find callers, in searches above the free size.
const MAX_SEARCH_BYTES: usize = 128 << 10;
const FREE_SEARCH_BYTES: usize = 8 << 10;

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
    entered: FxHashMap<(Option<FrameId>, ItemId, NodeId, Mode), FrameId>,
    /// The value of each lazy union, which is kept so that its address stays its own.
    unions: FxHashMap<(usize, Mode), (Lazy<'p>, Value<'p>)>,
    /// The functions whose callers have been looked for, and the code that this took.
    searched: FxHashSet<ItemId>,
    searched_bytes: usize,
    /// The hops of the last frame that was worked out in full, and the steps when its shape was asked for.
    shape_start: (u32, u32),
    /// Whether the root's text is, on some path, just a parameter, so that its callers write the SQL.
    pub is_wrapper: bool,
    /// The steps of the current search, and of all so far.
    steps: u32,
    total_steps: u32,
    /// How many more values may be worked out near the root, even if a search has used up the steps.
    pub reserve: u32,
    /// Whether a call near the root was not followed.
    pub skipped_near_call: bool,
    depth: u32,
    /// Whether searches for callers and stores are put off.
    pub is_local: bool,
    /// Whether a search was put off, or left out for want of reach.
    pub out_of_reach: bool,
    /// Whether the limit on steps or on chains was passed.
    pub exhausted: bool,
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
            searched: FxHashSet::default(),
            searched_bytes: 0,
            shape_start: (0, 0),
            is_wrapper: false,
            total_steps: 0,
            reserve: 0,
            skipped_near_call: false,
            steps: 0,
            depth: 0,
            is_local: false,
            out_of_reach: false,
            exhausted: false,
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

    /// The open frame in which `hop.to` looks at `node` of an item, made the first time.
    pub fn visit(&mut self, item: ItemId, node: NodeId, hop: Hop, reach: u32) -> FrameId {
        let is_common = self.mode == Mode::Shape
            || (matches!(hop.through, Through::Global(_))
                && self.project.item(item).kind == ItemKind::Statement
                && self.project.item(self.item(hop.to)).kind != ItemKind::Statement);
        let key = (Some(hop.to).filter(|_| !is_common), item, node, self.mode);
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

    /// Whether the callers and stores behind a frame may be searched for.
    pub fn may_search(&mut self, frame: FrameId) -> bool {
        let is_open = self.mode == Mode::Shape || (!self.is_local && self.frame(frame).reach > 0);
        let may = is_open && !self.is_too_far(frame);
        self.out_of_reach |= !may;
        may
    }

    /// Whether an attempt that puts off searches has grown too long to be worth finishing.
    pub fn is_abandoned(&self) -> bool {
        self.is_local && self.out_of_reach && self.total_steps > MAX_LOCAL_STEPS
    }

    /// Whether a call may be followed.
    pub fn may_enter(&mut self, caller: FrameId) -> bool {
        let hops = self.frame(caller).hops + 1;
        let may = !self.is_too_far(caller) || self.is_reserved(hops);
        self.skipped_near_call |= !may && hops <= MAX_NEAR_HOPS;
        may
    }

    fn is_reserved(&self, hops: u32) -> bool {
        hops <= MAX_NEAR_HOPS && self.reserve > 0
    }

    pub fn is_too_far(&self, frame: FrameId) -> bool {
        self.is_abandoned() || self.frame(frame).hops >= MAX_HOPS || self.steps > MAX_SEARCH_STEPS
    }

    /// Counts a search for callers against the root's limit, and tells whether it may be made. The
    /// nearest are made whatever they cost.
    pub fn may_parse(&mut self, wanted: ItemId, bytes: usize, frame: FrameId) -> bool {
        let is_near = self
            .hops(frame)
            .all(|hop| matches!(hop.through, Through::Return(..)))
            || bytes <= FREE_SEARCH_BYTES;
        let fits = is_near
            || self.searched.contains(&wanted)
            || self.searched_bytes + bytes <= MAX_SEARCH_BYTES;
        if fits && self.searched.insert(wanted) && !is_near {
            self.searched_bytes += bytes;
        }
        fits
    }

    /// Whether a shape has been looked for in so many functions that it is left unknown.
    pub fn is_shape_too_far(&self, frame: FrameId) -> bool {
        self.mode == Mode::Shape
            && (self.frame(frame).hops.saturating_sub(self.shape_start.0) >= MAX_SHAPE_HOPS
                || self.steps.saturating_sub(self.shape_start.1) > MAX_SHAPE_STEPS)
    }

    /// Starts the count afresh, for an evaluator that answers one small question after another.
    pub fn next_question(&mut self) {
        (self.steps, self.total_steps, self.shape_start) = (0, 0, (0, 0));
    }

    /// Shortens the current search.
    pub fn leave_steps(&mut self, steps: u32) {
        self.steps = MAX_SEARCH_STEPS - steps;
    }

    pub fn total_steps(&self) -> u32 {
        self.total_steps
    }

    /// Runs a search that is a question of its own, with steps that the others have not used up.
    pub fn afresh<T>(&mut self, allowance: Allowance, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.total_steps >= allowance.until {
            return work(self);
        }
        let start = MAX_SEARCH_STEPS - allowance.steps;
        let before = std::mem::replace(&mut self.steps, start);
        self.shape_start.1 = start;
        let result = work(self);
        (self.steps, self.shape_start.1) = (before, before);
        result
    }

    /// Runs a side question, which may take only a few of the steps that are left.
    pub fn briefly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let withheld = (MAX_SEARCH_STEPS - MAX_BRIEF_STEPS).saturating_sub(self.steps);
        self.steps += withheld;
        let result = work(self);
        self.steps -= withheld;
        result
    }

    /// Counts work against the root's limit, and tells whether it may go on.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.steps = self.steps.saturating_add(steps as u32);
        self.total_steps = self.total_steps.saturating_add(steps as u32);
        self.exhausted |= self.total_steps > MAX_STEPS;
        self.total_steps <= MAX_STEPS
    }

    /// Runs work that can call itself, unless a limit has been passed.
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.exhausted |= self.depth >= MAX_CHAIN;
        if self.depth >= MAX_CHAIN || !self.spend(1) {
            return None;
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        Some(result)
    }

    pub fn in_mode<T>(&mut self, mode: Mode, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.mode == Mode::Full {
            self.shape_start.1 = self.steps;
        }
        let before = std::mem::replace(&mut self.mode, mode);
        let result = work(self);
        self.mode = before;
        result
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
        let hops = self.frame(frame).hops;
        let is_distant = self.is_abandoned()
            || (self.steps > MAX_DISTANT_STEPS && hops > 1 && !self.is_reserved(hops));
        let slot = self.values.len();
        match self.slots.entry(self.mode.key(frame, node)) {
            Entry::Occupied(known) => return self.values[*known.get() as usize].clone(),
            Entry::Vacant(_) if is_distant => {
                return self.cut_short(self.at(frame, node), Vec::new());
            }
            Entry::Vacant(new) => new.insert(slot as u32),
        };
        if self.mode == Mode::Full {
            self.shape_start = (self.frame(frame).hops, self.steps);
        }
        self.reserve = self
            .reserve
            .saturating_sub(u32::from(hops <= MAX_NEAR_HOPS));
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
        matches!(self.alternatives().last(), Some(Value::Text(text)) if text.depth() > 2 * MAX_CHAIN)
    }
}
