//! Finds every place where each hole can stand, in time linear in the size of the template.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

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
        exits: FxHashMap::default(),
        entries: vec![0; parts.root() + 1],
        sites: FxHashSet::default(),
    };
    let start = State {
        position: Position::start(extent),
        pending: None,
    };
    let ends = walk.through(parts.root(), start);
    for end in &ends {
        walk.settle(*end, None);
    }
    let mut sites: Vec<_> = walk.sites.into_iter().collect();
    sites.sort_unstable();
    Survey {
        dialect,
        sites,
        closes: ends.iter().any(|end| !end.position.mode.is_quoted()),
    }
}

/// Past this many states at one point, further ones are blurred so that they merge.
const MAX_STATES: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct State {
    position: Position,
    /// A hole whose context depends on the next token.
    pending: Option<(Site, Clause)>,
}

type States = SmallVec<[State; 1]>;

struct Walk<'a> {
    parts: &'a Parts<'a>,
    dialect: Dialect,
    exits: FxHashMap<(usize, State), States>,
    /// In how many states each part has been entered.
    entries: Vec<usize>,
    sites: FxHashSet<Site>,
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
            Template::Literal(text) => smallvec![self.literal(text, state)],
            Template::Hole(hole) => smallvec![self.hole(*hole, state)],
            Template::Sequence(_) => parts.iter().fold(smallvec![state], |states, &part| {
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
        State { position, pending }
    }

    fn settle(&mut self, state: State, next: Option<&Token<'_>>) {
        if let Some((site, clause)) = state.pending {
            let context = refine(site.context, clause, next);
            self.sites.insert(Site { context, ..site });
        }
    }
}
