//! Text with holes, while it is being built. Parts are shared, never copied.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::evaluator::At;
use super::value::Opaque;
use crate::sql::holds_sql_word;
use crate::syntax::form::{Name, Span};

/// Longer literals are not copied into one, so text that doubles itself stays small.
const MAX_MERGED_LITERAL: usize = 4096;
/// How far back two texts are compared for a common start.
const MAX_SHARED_DEPTH: usize = 48;

#[derive(Clone)]
pub struct Text<'p>(Rc<Node<'p>>);

struct Node<'p> {
    part: Part<'p>,
    has_hole: bool,
    /// Whether some hole has not yet been joined to SQL.
    has_loose_hole: bool,
    has_sql: bool,
    has_words: bool,
    /// How many parts with holes it would have if none were shared.
    size: u32,
    depth: u32,
}

pub enum Part<'p> {
    Literal(Name),
    /// An example of text that is safe, but not known.
    StandIn(&'static str),
    Hole(Rc<Opaque<'p>>),
    Sequence(Vec<Text<'p>>),
    Choice(Vec<Text<'p>>),
    Repeat {
        item: Text<'p>,
        separator: Text<'p>,
    },
    Spliced(Site, Text<'p>),
}

/// Where a text was put into a longer one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Site {
    pub expression: At,
    pub value: Span,
    /// Whether the longer text holds a SQL word or comparison.
    pub in_sql: bool,
}

impl<'p> Text<'p> {
    fn new(part: Part<'p>) -> Self {
        let any = |flag: fn(&Node<'p>) -> bool| part.children().any(|child| flag(&child.0));
        let is_hole = matches!(part, Part::Hole(_));
        let has_sql = matches!(&part, Part::Literal(text) if holds_sql_word(text))
            || any(|node| node.has_sql);
        let placed = matches!(part, Part::Spliced(Site { in_sql: true, .. }, _));
        let (has_hole, has_loose_hole) = (
            is_hole || any(|node| node.has_hole),
            is_hole || (!placed && any(|node| node.has_loose_hole)),
        );
        let has_words = matches!(&part, Part::Literal(text) if text.contains(char::is_alphabetic))
            || any(|node| node.has_words);
        let size = part.children().fold(u32::from(has_hole), |size, child| {
            size.saturating_add(child.0.size)
        });
        Self(Rc::new(Node {
            size,
            depth: part
                .children()
                .map(|child| child.0.depth + 1)
                .max()
                .unwrap_or(0),
            part,
            has_hole,
            has_loose_hole,
            has_sql,
            has_words,
        }))
    }

    pub fn literal(text: impl Into<Name>) -> Self {
        Self::new(Part::Literal(text.into()))
    }

    /// Text that the program spells out somewhere, and that may be a template.
    pub fn fixed() -> Self {
        Self::stand_in("x")
    }

    pub fn is_fixed(&self) -> bool {
        matches!(self.part(), Part::StandIn("x"))
    }

    pub fn stand_in(example: &'static str) -> Self {
        Self::new(Part::StandIn(example))
    }

    pub fn hole(value: impl Into<Rc<Opaque<'p>>>) -> Self {
        Self::new(Part::Hole(value.into()))
    }

    pub fn repeat(item: Self, separator: Self) -> Self {
        Self::new(Part::Repeat { item, separator })
    }

    pub fn optional(self) -> Self {
        Self::new(Part::Choice(vec![Self::literal(""), self]))
    }

    pub fn sequence(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut joined: Vec<Self> = Vec::new();
        let mut parts = parts.into_iter().filter(|part| !part.is_empty()).peekable();
        while let Some(part) = parts.next() {
            let mut merged = None;
            while let Some(first) = part.as_literal()
                && let Some(next) = parts.peek().and_then(Self::as_literal)
                && merged.as_ref().map_or(first.len(), String::len) + next.len()
                    <= MAX_MERGED_LITERAL
            {
                merged
                    .get_or_insert_with(|| first.to_string())
                    .push_str(next);
                parts.next();
            }
            joined.push(merged.map_or(part, Self::literal));
        }
        match joined.len() {
            0 => Self::literal(""),
            1 => joined.remove(0),
            _ => Self::new(Part::Sequence(joined)),
        }
    }

    /// Joins the parts that one expression puts together, noting where each was written.
    pub fn splice(parts: Vec<(Self, Span)>, expression: At) -> Self {
        let in_sql = parts.iter().any(|(part, _)| part.has_sql());
        Self::sequence(parts.into_iter().map(|(part, value)| {
            part.placed(Site {
                expression,
                value,
                in_sql,
            })
        }))
    }

    pub fn placed(self, site: Site) -> Self {
        if self.0.has_loose_hole {
            Self::new(Part::Spliced(site, self))
        } else {
            self
        }
    }

    pub fn choice(options: Vec<Self>) -> Self {
        if let [first, second] = &options[..]
            && let Some(factored) = Self::factored(first, second)
        {
            return factored;
        }
        let mut distinct = Vec::new();
        let (mut seen, mut literals) = (FxHashSet::default(), FxHashSet::default());
        for option in &options {
            let flat = match option.part() {
                Part::Choice(inner) if inner.len() <= 16 => &inner[..],
                _ => std::slice::from_ref(option),
            };
            let is_new = |option: &&Self| match option.part() {
                Part::Literal(text) => literals.insert((text.clone(), true)),
                Part::StandIn(text) => literals.insert((Name::new_static(text), false)),
                _ => seen.insert(option.id()),
            };
            distinct.extend(flat.iter().filter(is_new).cloned());
        }
        match distinct.len() {
            0 => Self::literal(""),
            1 => distinct.remove(0),
            _ => Self::new(Part::Choice(distinct)),
        }
    }

    /// Writes `a` or `a + b` as `a + ("" or b)`, so that optional clauses add up and do not
    /// multiply.
    fn factored(first: &Self, second: &Self) -> Option<Self> {
        if first.is_same(second) {
            return Some(first.clone());
        }
        let starts: Vec<_> = first.starts().map(Self::id).collect();
        let shared = second.starts().find(|start| starts.contains(&start.id()))?;
        let rest = |whole: &Self| {
            let around: Vec<_> = whole
                .starts()
                .take_while(|start| start.id() != shared.id())
                .collect();
            Self::sequence(
                around
                    .into_iter()
                    .rev()
                    .flat_map(|sequence| sequence.part().children().skip(1).cloned()),
            )
        };
        Some(Self::sequence([
            shared.clone(),
            Self::new(Part::Choice(vec![rest(first), rest(second)])),
        ]))
    }

    /// The text, its first part, that part's first part, and so on.
    fn starts(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |text| {
            if let Part::Sequence(parts) = text.part() {
                parts.first()
            } else {
                None
            }
        })
        .take(MAX_SHARED_DEPTH)
    }

    pub fn part(&self) -> &Part<'p> {
        &self.0.part
    }

    /// Tells shared parts apart, for as long as the text lives.
    pub fn id(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    pub fn size(&self) -> u32 {
        self.0.size
    }

    pub fn depth(&self) -> u32 {
        self.0.depth
    }

    pub fn has_hole(&self) -> bool {
        self.0.has_hole
    }

    pub fn has_loose_hole(&self) -> bool {
        self.0.has_loose_hole
    }

    pub fn has_sql(&self) -> bool {
        self.0.has_sql
    }

    /// Whether any of the text is written out.
    pub fn has_words(&self) -> bool {
        self.0.has_words
    }

    pub fn is_empty(&self) -> bool {
        self.as_literal().is_some_and(|text| text.is_empty())
    }

    /// The literal that the text is sure to start with.
    pub fn start(&self) -> Option<&Name> {
        let firsts = std::iter::successors(Some(self), |text| match text.part() {
            Part::Sequence(parts) => parts.first(),
            Part::Spliced(_, inner) => Some(inner),
            _ => None,
        });
        firsts.last()?.as_literal()
    }

    pub fn as_literal(&self) -> Option<&Name> {
        match self.part() {
            Part::Literal(text) => Some(text),
            _ => None,
        }
    }

    /// The texts that this can be, if it is a choice of literals.
    pub fn as_literals(&self) -> Option<Vec<Name>> {
        let (mut literals, mut pending, mut seen) = (Vec::new(), vec![self], FxHashSet::default());
        while let Some(text) = pending.pop() {
            match text.part() {
                Part::Literal(text) => literals.push(text.clone()),
                Part::Choice(options) => pending.extend(
                    options
                        .iter()
                        .rev()
                        .filter(|option| seen.insert(option.id())),
                ),
                _ => return None,
            }
        }
        Some(literals)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
            || self
                .as_literal()
                .is_some_and(|text| other.as_literal() == Some(text))
    }

    /// Each distinct hole that has not been joined to SQL.
    pub fn loose_holes(&self) -> Vec<Rc<Opaque<'p>>> {
        let (mut holes, mut pending, mut seen) = (
            Vec::new(),
            Vec::from_iter(self.has_loose_hole().then_some(self)),
            FxHashSet::default(),
        );
        while let Some(text) = pending.pop() {
            match text.part() {
                Part::Hole(value) => holes.push(value.clone()),
                part => pending.extend(
                    part.children()
                        .filter(|child| child.has_loose_hole() && seen.insert(child.id())),
                ),
            }
        }
        holes.reverse();
        holes
    }

    /// The same structure with other children.
    pub fn rebuilt(&self, mut child: impl FnMut(&Self) -> Self) -> Self {
        match self.part() {
            Part::Literal(_) | Part::StandIn(_) | Part::Hole(_) => self.clone(),
            Part::Sequence(parts) => Self::sequence(parts.iter().map(child)),
            Part::Choice(options) => Self::choice(options.iter().map(child).collect()),
            Part::Repeat { item, separator } => Self::repeat(child(item), child(separator)),
            Part::Spliced(site, inner) => child(inner).placed(*site),
        }
    }

    /// Replaces each outermost part for which `replace` gives a text. A shared part is visited
    /// once.
    pub fn rewritten(&self, replace: &mut dyn FnMut(&Self) -> Option<Self>) -> Self {
        fn visit<'p>(
            text: &Text<'p>,
            replace: &mut dyn FnMut(&Text<'p>) -> Option<Text<'p>>,
            done: &mut FxHashMap<usize, Text<'p>>,
        ) -> Text<'p> {
            if let Some(known) = done.get(&text.id()) {
                return known.clone();
            }
            let result =
                replace(text).unwrap_or_else(|| text.rebuilt(|child| visit(child, replace, done)));
            done.insert(text.id(), result.clone());
            result
        }
        visit(self, replace, &mut FxHashMap::default())
    }
}

impl<'p> Part<'p> {
    pub fn children(&self) -> impl Iterator<Item = &Text<'p>> {
        let (list, extra) = match self {
            Self::Literal(_) | Self::StandIn(_) | Self::Hole(_) => (&[][..], None),
            Self::Sequence(parts) | Self::Choice(parts) => (&parts[..], None),
            Self::Repeat { item, separator } => (std::slice::from_ref(item), Some(separator)),
            Self::Spliced(_, inner) => (std::slice::from_ref(inner), None),
        };
        list.iter().chain(extra)
    }
}
