//! Finds every place where each hole can stand, in time linear in the size of the template.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Context;
use super::position::{Clause, Position, refine};
use super::way::Parts;
use crate::sql::{Dialect, Kind, Lexer, Mode, Token};
use crate::template::{Extent, Template};

/// The places of a query's holes under one dialect.
pub struct Survey {
    pub dialect: Dialect,
    /// Sorted, and so grouped by hole.
    pub sites: Vec<Site>,
    /// Whether some way through the template closes all its quotes.
    pub closes: bool,
    /// Whether some way has nothing that the dialect refuses.
    pub is_native: bool,
    /// Each hole's modes on the ways that close their quotes. Empty if all ways do, or none.
    closing: FxHashSet<(usize, Mode)>,
}

impl Survey {
    /// Whether a site is on a way that could run. Others pair branches that the code never does.
    pub fn is_on_closing_way(&self, site: &Site) -> bool {
        self.closing.contains(&(site.hole, site.mode))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site {
    pub hole: usize,
    pub context: Context,
    pub mode: Mode,
    pub in_body: bool,
}

pub fn survey(parts: &Parts<'_>, extent: Extent, dialect: Dialect) -> Survey {
    const SHALLOW: usize = 100;
    const STACK_PER_LEVEL: usize = 4096;
    let run = || survey_here(parts, extent, dialect);
    let depth = parts[parts.root()].depth;
    if depth <= SHALLOW {
        return run();
    }
    // The walk recurses once for each level, so a deep template gets a stack that fits it.
    std::thread::scope(|scope| {
        std::thread::Builder::new()
            .stack_size((depth + SHALLOW) * STACK_PER_LEVEL)
            .spawn_scoped(scope, run)
            .expect("a thread can be started")
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn survey_here(parts: &Parts<'_>, extent: Extent, dialect: Dialect) -> Survey {
    let mut walk = Walk {
        parts,
        dialect,
        exits: FxHashMap::with_capacity_and_hasher(2 * parts.root(), Default::default()),
        entries: vec![0; parts.root() + 1],
        sites: FxHashSet::default(),
        traced: FxHashSet::default(),
        closing: FxHashSet::default(),
    };
    let start = State {
        position: Position::start(extent),
        pending: None,
        is_stray: false,
    };
    let ends = walk.through(parts.root(), start);
    for end in &ends {
        walk.settle(*end, None);
    }
    let mut sites: Vec<_> = walk.sites.drain().collect();
    sites.sort_unstable();
    let modes = || ends.iter().map(|end| end.position.mode);
    if modes().any(|mode| mode.is_quoted()) {
        for mode in modes().filter(|mode| !mode.is_quoted()) {
            walk.trace(parts.root(), start, mode);
        }
    }
    Survey {
        dialect,
        sites,
        closes: modes().any(|mode| !mode.is_quoted()),
        is_native: ends.iter().any(|end| !end.position.is_foreign),
        closing: walk.closing,
    }
}

/// Past this many states at one point, further ones are blurred so that they merge.
const MAX_STATES: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct State {
    position: Position,
    /// A hole whose context depends on the next token.
    pending: Option<(Site, Clause)>,
    /// Whether a quote from elsewhere has taken in the start of a statement.
    is_stray: bool,
}

type States = SmallVec<State, 1>;

struct Walk<'a> {
    parts: &'a Parts<'a>,
    dialect: Dialect,
    exits: FxHashMap<(usize, State), States>,
    /// In how many states each part has been entered.
    entries: Vec<usize>,
    sites: FxHashSet<Site>,
    traced: FxHashSet<(usize, State, Mode)>,
    closing: FxHashSet<(usize, Mode)>,
}

impl Walk<'_> {
    /// The states in which a part can end, when it starts in `state`.
    fn through(&mut self, part: usize, mut state: State) -> States {
        if !self.exits.contains_key(&(part, state)) {
            self.entries[part] += 1;
            if self.entries[part] > MAX_STATES {
                state = self.blur(state);
            }
        }
        if let Some(exits) = self.exits.get(&(part, state)) {
            return exits.clone();
        }
        let exits = self.walk(part, state);
        self.exits.insert((part, state), exits.clone());
        exits
    }

    fn walk(&mut self, part: usize, state: State) -> States {
        let parts = &self.parts[part].children;
        match self.parts[part].template {
            Template::Literal(text) => SmallVec::from([self.literal(text, state)]),
            Template::Hole(hole) => SmallVec::from([self.hole(*hole, state)]),
            Template::Sequence(_) => parts.iter().fold(SmallVec::from([state]), |states, &part| {
                self.through_each(part, &states)
            }),
            Template::Choice(_) => {
                let mut exits = States::new();
                for &part in parts {
                    let more = self.through(part, state);
                    self.merge(&mut exits, more);
                }
                if exits.is_empty() {
                    exits.push(state);
                }
                exits
            }
            Template::Repeat { .. } => {
                let (item, separator) = (parts[0], parts[1]);
                let mut exits = self.through(item, state);
                let mut done = 0;
                while let Some(&exit) = exits.get(done) {
                    let separated = self.through(separator, exit);
                    let more = self.through_each(item, &separated);
                    self.merge(&mut exits, more);
                    done += 1;
                }
                exits
            }
        }
    }

    /// Notes the holes on the ways through a part that start in `state` and end in `end`.
    fn trace(&mut self, part: usize, state: State, end: Mode) {
        if state.is_stray || !self.traced.insert((part, state, end)) {
            return;
        }
        let parts = &self.parts[part].children;
        match self.parts[part].template {
            Template::Literal(_) => {}
            Template::Hole(hole) => {
                self.closing.insert((*hole, state.position.mode));
            }
            Template::Sequence(_) => self.trace_row(parts, state, end),
            Template::Choice(_) => {
                for &part in parts {
                    self.trace_row(&[part], state, end);
                }
            }
            Template::Repeat { .. } => {
                self.trace_row(&parts[..1], state, end);
                self.trace_row(&[parts[0], parts[1], parts[0]], state, end);
            }
        }
    }

    fn trace_row(&mut self, parts: &[usize], state: State, end: Mode) {
        let mut entries: Vec<States> = vec![SmallVec::from([state])];
        for (index, &part) in parts.iter().enumerate() {
            entries.push(self.through_each(part, &entries[index]));
        }
        let mut wanted = vec![end];
        for (&part, entries) in parts.iter().zip(&entries).rev() {
            let mut starts = Vec::new();
            for &entry in entries {
                for exit in self.through(part, entry) {
                    if wanted.contains(&exit.position.mode) {
                        self.trace(part, entry, exit.position.mode);
                        starts.push(entry.position.mode);
                    }
                }
            }
            wanted = starts;
        }
    }

    fn through_each(&mut self, part: usize, states: &[State]) -> States {
        let mut exits = States::new();
        for state in states {
            let more = self.through(part, *state);
            self.merge(&mut exits, more);
        }
        exits
    }

    fn merge(&mut self, states: &mut States, more: States) {
        for mut state in more {
            if states.len() >= MAX_STATES && !states.contains(&state) {
                state = self.blur(state);
            }
            if !states.contains(&state) {
                states.push(state);
            }
        }
    }

    fn blur(&mut self, state: State) -> State {
        self.settle(state, None);
        let mut position = state.position.blurred();
        // Tags are the one part of a mode that a template can vary without limit. With this one the
        // quotes never close, and a hole between dollar quotes has the fewest proofs of all.
        if let Mode::DollarTag(_) | Mode::Dollar { .. } = position.mode {
            position.mode = Mode::Dollar {
                tag: u32::MAX,
                closing: None,
            };
        }
        State {
            position,
            pending: None,
            ..state
        }
    }

    fn literal(&mut self, text: &str, mut state: State) -> State {
        if state.pending.is_some()
            && let Some(next) = Lexer::new(text, self.dialect)
                .find(|token| !matches!(token.kind, Kind::Space | Kind::Comment))
        {
            self.settle(state, Some(&next));
            state.pending = None;
        }
        const VERBS: [&str; 5] = ["SELECT ", "INSERT ", "UPDATE ", "DELETE ", "SHOW "];
        state.is_stray |= state.position.mode.is_quoted()
            && VERBS.iter().any(|verb| text.trim_start().starts_with(verb));
        state.position.read(text, self.dialect);
        state
    }

    fn hole(&mut self, hole: usize, state: State) -> State {
        let word = Token {
            kind: Kind::Word,
            text: "x",
            start: 0,
        };
        self.settle(state, Some(&word));
        let mut position = state.position;
        let site = Site {
            hole,
            context: position.context(self.dialect),
            mode: position.mode,
            in_body: position.in_body,
        };
        let waits = matches!(site.context, Context::Statement | Context::Condition);
        if !waits {
            self.sites.insert(site);
        }
        let pending = waits.then_some((site, position.clause));
        position.read_hole(self.dialect);
        State {
            position,
            pending,
            ..state
        }
    }

    fn settle(&mut self, state: State, next: Option<&Token<'_>>) {
        if let Some((site, clause)) = state.pending {
            let context = refine(site.context, clause, next);
            self.sites.insert(Site { context, ..site });
        }
    }
}
