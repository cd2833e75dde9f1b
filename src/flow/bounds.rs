//! How much work one root may take. What lies past a bound is unknown, never safe.

use rustc_hash::FxHashSet;

use super::evaluator::{Evaluator, FrameId, Mode, Through};
use crate::project::ItemId;
use crate::syntax::form::Span;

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

/// What a root has spent, and what it has had to leave out.
#[derive(Default)]
pub struct Budget {
    /// The functions whose callers have been looked for, and the code that this took.
    searched: FxHashSet<ItemId>,
    searched_bytes: usize,
    /// The hops of the last frame that was worked out in full, and the steps when its shape was
    /// asked for.
    shape_start: (u32, u32),
    /// The steps of the current search, and of all so far.
    steps: u32,
    total_steps: u32,
    /// How many more values may be worked out near the root, even if a search has used up the
    /// steps.
    pub reserve: u32,
    /// Whether a call near the root was not followed.
    pub skipped_near_call: bool,
    depth: u32,
    /// Whether searches for callers and stores are put off.
    pub is_local: bool,
    /// The reads of fields whose stores need no search.
    pub settled: FxHashSet<(ItemId, Span)>,
    /// Whether a search was put off, or left out for want of reach.
    pub out_of_reach: bool,
    /// Whether the limit on steps or on chains was passed.
    pub exhausted: bool,
}

impl Evaluator<'_> {
    /// Whether the callers and stores behind a frame may be searched for.
    pub fn may_search(&mut self, frame: FrameId) -> bool {
        let is_open =
            self.mode == Mode::Shape || (!self.budget.is_local && self.frame(frame).reach > 0);
        let may = is_open && !self.is_too_far(frame);
        self.budget.out_of_reach |= !may;
        may
    }

    /// Whether an attempt that puts off searches has grown too long to be worth finishing.
    pub fn is_abandoned(&self) -> bool {
        self.budget.is_local
            && self.budget.out_of_reach
            && self.budget.total_steps > MAX_LOCAL_STEPS
    }

    /// Whether a call may be followed.
    pub fn may_enter(&mut self, caller: FrameId) -> bool {
        let hops = self.frame(caller).hops + 1;
        let may = !self.is_too_far(caller) || self.is_reserved(hops);
        self.budget.skipped_near_call |= !may && hops <= MAX_NEAR_HOPS;
        may
    }

    fn is_reserved(&self, hops: u32) -> bool {
        hops <= MAX_NEAR_HOPS && self.budget.reserve > 0
    }

    pub fn has_spent_search(&self) -> bool {
        !self.budget.is_local && self.budget.steps > MAX_SEARCH_STEPS
    }

    pub fn is_too_far(&self, frame: FrameId) -> bool {
        self.is_abandoned()
            || self.frame(frame).hops >= MAX_HOPS
            || self.budget.steps > MAX_SEARCH_STEPS
    }

    /// Counts a search for callers against the root's limit, and tells whether it may be made. The
    /// nearest are made whatever they cost.
    pub fn may_parse(&mut self, wanted: ItemId, bytes: usize, frame: FrameId) -> bool {
        let is_near = self
            .hops(frame)
            .all(|hop| matches!(hop.through, Through::Return(..)))
            || bytes <= FREE_SEARCH_BYTES;
        let fits = is_near
            || self.budget.searched.contains(&wanted)
            || self.budget.searched_bytes + bytes <= MAX_SEARCH_BYTES;
        if fits && self.budget.searched.insert(wanted) && !is_near {
            self.budget.searched_bytes += bytes;
        }
        fits
    }

    /// Whether a shape has been looked for in so many functions that it is left unknown.
    pub fn is_shape_too_far(&self, frame: FrameId) -> bool {
        self.mode == Mode::Shape
            && (self
                .frame(frame)
                .hops
                .saturating_sub(self.budget.shape_start.0)
                >= MAX_SHAPE_HOPS
                || self.budget.steps.saturating_sub(self.budget.shape_start.1) > MAX_SHAPE_STEPS)
    }

    /// Starts the count afresh, for an evaluator that answers one small question after another.
    pub fn next_question(&mut self) {
        (
            self.budget.steps,
            self.budget.total_steps,
            self.budget.shape_start,
        ) = (0, 0, (0, 0));
    }

    /// Shortens the current search.
    pub fn leave_steps(&mut self, steps: u32) {
        self.budget.steps = MAX_SEARCH_STEPS - steps;
    }

    pub fn total_steps(&self) -> u32 {
        self.budget.total_steps
    }

    /// Runs a search that is a question of its own, with steps that the others have not used up.
    pub fn afresh<T>(&mut self, allowance: Allowance, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.budget.total_steps >= allowance.until {
            return work(self);
        }
        let start = MAX_SEARCH_STEPS - allowance.steps;
        let before = std::mem::replace(&mut self.budget.steps, start);
        self.budget.shape_start.1 = start;
        let result = work(self);
        (self.budget.steps, self.budget.shape_start.1) = (before, before);
        result
    }

    /// Runs a side question, which may take only a few of the steps that are left.
    pub fn briefly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let withheld = (MAX_SEARCH_STEPS - MAX_BRIEF_STEPS).saturating_sub(self.budget.steps);
        self.budget.steps += withheld;
        let result = work(self);
        self.budget.steps -= withheld;
        result
    }

    /// Counts work against the root's limit, and tells whether it may go on.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.budget.steps = self.budget.steps.saturating_add(steps as u32);
        self.budget.total_steps = self.budget.total_steps.saturating_add(steps as u32);
        self.budget.exhausted |= self.budget.total_steps > MAX_STEPS;
        self.budget.total_steps <= MAX_STEPS
    }

    /// Whether work may be handed to other threads. While it waits for them, this thread may take up
    /// another root on the same stack.
    pub fn has_stack_to_share(&self) -> bool {
        self.budget.depth < MAX_CHAIN / 32
    }

    /// Runs work that can call itself, unless a limit has been passed.
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.budget.exhausted |= self.budget.depth >= MAX_CHAIN;
        if self.budget.depth >= MAX_CHAIN || !self.spend(1) {
            return None;
        }
        self.budget.depth += 1;
        let result = work(self);
        self.budget.depth -= 1;
        Some(result)
    }

    pub fn in_mode<T>(&mut self, mode: Mode, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.mode == Mode::Full {
            self.budget.shape_start.1 = self.budget.steps;
        }
        let before = std::mem::replace(&mut self.mode, mode);
        let result = work(self);
        self.mode = before;
        result
    }

    /// Whether no more values are worked out in a frame, even one that has been entered.
    pub fn is_distant(&self, frame: FrameId) -> bool {
        let hops = self.frame(frame).hops;
        self.is_abandoned()
            || (self.budget.steps > MAX_DISTANT_STEPS && hops > 1 && !self.is_reserved(hops))
    }

    /// Notes that a new value is worked out in a frame.
    pub fn count_value(&mut self, frame: FrameId) {
        let hops = self.frame(frame).hops;
        if self.mode == Mode::Full {
            self.budget.shape_start = (hops, self.budget.steps);
        }
        if self.budget.steps > MAX_SEARCH_STEPS && self.is_reserved(hops) {
            self.budget.reserve -= 1;
        }
    }
}
