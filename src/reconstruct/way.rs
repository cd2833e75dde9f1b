//! Picks single ways through a template: one branch of each choice, one item of each repetition.

use std::ops::Index;
use std::ptr;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::template::Template;

/// A way is cut off at this many bytes.
pub const MAX_BYTES: usize = 1 << 16;
/// Makes known text preferable to a hole, whose text has to be made up.
const HOLE_COST: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    Text(&'a str),
    Hole(usize),
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Way<'a> {
    pub pieces: Vec<Piece<'a>>,
    pub is_cut: bool,
    size: usize,
}

/// Which branch to take where the hole that is sought leaves the choice open.
#[derive(Clone, Copy, Debug)]
pub enum Preference {
    Shortest,
    Longest,
    /// The branch with this index, modulo their number.
    Branch(usize),
}

/// A template's distinct parts, each after those that it holds.
pub struct Parts<'a> {
    parts: Vec<Part<'a>>,
    routes: OnceLock<Routes>,
}

/// How to get to each hole from the root.
struct Routes {
    /// For each part, the cost of the least text around it, and the edge that leads there.
    around: Vec<Option<(u64, Edge)>>,
    /// The same for each place of a hole, sorted by the hole and then by the cost.
    places: Vec<(usize, u64, Edge)>,
}

pub struct Part<'a> {
    pub template: &'a Template,
    /// For a repetition, the item and then the separator.
    pub children: Vec<usize>,
    pub depth: usize,
    shortest: u64,
    longest: u64,
}

/// A child of a part, by their indices. The root has no parent.
#[derive(Clone, Copy)]
struct Edge {
    parent: Option<usize>,
    slot: usize,
}

const TOP: Edge = Edge {
    parent: None,
    slot: 0,
};

impl<'a> Parts<'a> {
    pub fn of(template: &'a Template) -> Self {
        let mut parts = Self {
            parts: Vec::new(),
            routes: OnceLock::new(),
        };
        let mut known = FxHashMap::<*const Template, usize>::default();
        let mut stack = vec![(template, false)];
        while let Some((template, is_ready)) = stack.pop() {
            if is_ready {
                let children = children(template).map(|child| known[&ptr::from_ref(child)]);
                parts.add(template, children.collect());
                known.insert(template, parts.root());
            } else if !known.contains_key(&ptr::from_ref(template)) {
                stack.push((template, true));
                stack.extend(children(template).rev().map(|child| (child, false)));
            }
        }
        parts
    }

    pub fn root(&self) -> usize {
        self.parts.len() - 1
    }

    pub fn literals(&self) -> impl Iterator<Item = &'a str> {
        self.parts.iter().filter_map(|part| match part.template {
            Template::Literal(text) => Some(&**text),
            _ => None,
        })
    }

    pub fn way(&self, preference: Preference) -> Way<'a> {
        self.write(&[], preference)
    }

    /// A way through each place where the hole stands, the shortest first.
    pub fn ways_through(
        &self,
        hole: usize,
        preference: Preference,
    ) -> impl Iterator<Item = Way<'a>> {
        let Routes { around, places } = self.routes.get_or_init(|| self.routes());
        let first = places.partition_point(|place| place.0 < hole);
        let places = places[first..]
            .iter()
            .take_while(move |place| place.0 == hole);
        places.map(move |&(_, _, mut edge)| {
            let mut route = vec![None; self.parts.len()];
            while let Some(parent) = edge.parent {
                route[parent] = Some(edge.slot);
                edge = around[parent].map_or(TOP, |(_, edge)| edge);
            }
            self.write(&route, preference)
        })
    }

    fn routes(&self) -> Routes {
        let mut around: Vec<Option<(u64, Edge)>> = vec![None; self.parts.len()];
        let mut places = Vec::new();
        let mut note = |part: usize, (cost, edge)| {
            if let Template::Hole(hole) = self.parts[part].template {
                places.push((*hole, cost, edge));
            }
        };
        around[self.root()] = Some((0, TOP));
        note(self.root(), (0, TOP));
        for (index, part) in self.parts.iter().enumerate().rev() {
            let Some((outside, _)) = around[index] else {
                continue;
            };
            for (slot, &child) in part.children.iter().enumerate() {
                let beside = match (part.template, slot) {
                    (Template::Sequence(_), _) => part.shortest - self.parts[child].shortest,
                    (Template::Repeat { .. }, 1) => part.shortest.saturating_mul(2),
                    _ => 0,
                };
                let parent = Some(index);
                let entry = (outside.saturating_add(beside), Edge { parent, slot });
                if around[child].is_none_or(|(cost, _)| entry.0 < cost) {
                    around[child] = Some(entry);
                }
                note(child, entry);
            }
        }
        places.sort_by_key(|&(hole, cost, _)| (hole, cost));
        Routes { around, places }
    }

    fn add(&mut self, template: &'a Template, children: Vec<usize>) {
        let depth = children.iter().map(|child| self.parts[*child].depth).max();
        let shortest = children.iter().map(|child| self.parts[*child].shortest);
        let longest = children.iter().map(|child| self.parts[*child].longest);
        let (shortest, longest) = match template {
            Template::Literal(text) => (text.len() as u64, text.len() as u64),
            Template::Hole(_) => (HOLE_COST, 1),
            Template::Sequence(_) => (
                shortest.fold(0, u64::saturating_add),
                longest.fold(0, u64::saturating_add),
            ),
            Template::Choice(_) => (shortest.min().unwrap_or(0), longest.max().unwrap_or(0)),
            Template::Repeat { .. } => (shortest.take(1).sum(), longest.take(1).sum()),
        };
        self.parts.push(Part {
            template,
            children,
            shortest,
            longest,
            depth: depth.unwrap_or(0) + 1,
        });
    }

    /// `route` gives the slot to pass through for each part on the way to the hole that is sought.
    fn write(&self, route: &[Option<usize>], preference: Preference) -> Way<'a> {
        let mut way = Way::default();
        let mut stack = vec![self.root()];
        while let Some(index) = stack.pop() {
            let Part {
                template, children, ..
            } = &self.parts[index];
            let slot = route.get(index).copied().flatten();
            match template {
                Template::Literal(text) => {
                    let room = MAX_BYTES - way.size;
                    way.pieces
                        .push(Piece::Text(&text[..text.floor_char_boundary(room)]));
                    way.size += text.len();
                }
                Template::Hole(hole) => way.pieces.push(Piece::Hole(*hole)),
                Template::Sequence(_) => stack.extend(children.iter().rev()),
                Template::Repeat { .. } if slot == Some(1) => {
                    stack.extend([children[0], children[1], children[0]]);
                }
                Template::Repeat { .. } => stack.push(children[0]),
                Template::Choice(_) => stack.extend(match slot {
                    Some(slot) => Some(children[slot]),
                    None => self.prefer(children, preference),
                }),
            }
            // Every part counts, so that a doubling of empty text also ends.
            way.size += 1;
            if way.size >= MAX_BYTES {
                way.is_cut = true;
                break;
            }
        }
        way
    }

    fn prefer(&self, branches: &[usize], preference: Preference) -> Option<usize> {
        let mut all = branches.iter().copied();
        match preference {
            Preference::Shortest => all.min_by_key(|branch| self.parts[*branch].shortest),
            Preference::Longest => all.rev().max_by_key(|branch| self.parts[*branch].longest),
            Preference::Branch(index) => all.nth(index.checked_rem(branches.len())?),
        }
    }
}

impl<'a> Index<usize> for Parts<'a> {
    type Output = Part<'a>;

    fn index(&self, index: usize) -> &Part<'a> {
        &self.parts[index]
    }
}

fn children(template: &Template) -> impl DoubleEndedIterator<Item = &Template> {
    let (parts, last) = match template {
        Template::Literal(_) | Template::Hole(_) => (&[][..], None),
        Template::Sequence(parts) | Template::Choice(parts) => (&parts[..], None),
        Template::Repeat { item, separator } => (std::slice::from_ref(item), Some(separator)),
    };
    parts.iter().chain(last).map(|part| &**part)
}

impl Way<'_> {
    /// The text, with the same mark in every hole.
    pub fn marked(&self, mark: &str) -> String {
        self.pieces.iter().map(|piece| piece.marked(mark)).collect()
    }
}

impl<'a> Piece<'a> {
    pub fn marked(&self, mark: &'a str) -> &'a str {
        match self {
            Self::Text(text) => text,
            Self::Hole(_) => mark,
        }
    }
}
