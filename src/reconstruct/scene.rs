//! One concrete query with honest values in its holes, and the text around the hole under attack.

use std::ops::Range;

use super::grammar::{HOLE, parse};
use super::position::{Clause, Position, refine};
use super::steps::{apply, disguise, honest_value};
use super::way::{Parts, Piece, Preference, Way};
use super::{Context, Exposure, Reading};
use crate::sql::{Dialect, Kind, Lexer, Mode, Token, Upper, is_reserved, tokens};
use crate::template::{Extent, Query, Step};

/// Stand-ins for names that exist in the database, which the source does not show.
const SOME_TABLE: &str = "users";
const SOME_COLUMN: &str = "id";
/// For a statement that may name the other already.
pub const OTHER_COLUMN: &str = "role";

pub struct Scene<'a> {
    pub query: &'a Query,
    pub steps: &'a [Step],
    pub dialect: Dialect,
    /// The query with an honest value in every hole.
    pub text: String,
    /// The honest value of the hole under attack, before its steps.
    pub honest: String,
    /// Where the steps' output stands in `text`, at the place under attack.
    pub value: Range<usize>,
    /// Where it stands at every place, that one included.
    places: Vec<Range<usize>>,
    pub context: Context,
    /// The context of the token that holds the value, if it had no quotes.
    pub role: Context,
    pub clause: Clause,
    /// The lexer's mode inside the value, which counts quotes that the steps add.
    pub mode: Mode,
    /// How many bytes the steps put before and after the value.
    pub wrapping: (usize, usize),
    pub in_body: bool,
}

impl<'a> Scene<'a> {
    /// Finds a way to the hole's exposed context, and prefers one that is a well-formed query.
    pub fn find(query: &'a Query, hole: usize, exposure: &Exposure) -> Option<Self> {
        const MAX_PLACES: usize = 8;
        let parts = Parts::of(&query.template);
        let mut fallback = None;
        for preference in [Preference::Shortest, Preference::Longest] {
            for way in parts.ways_through(hole, preference).take(MAX_PLACES) {
                let Some(scene) = Self::set(query, hole, exposure, &way) else {
                    continue;
                };
                if query.extent == Extent::Fragment
                    || parse(&way.marked(HOLE), false) != Reading::Other
                {
                    return Some(scene);
                }
                fallback = fallback.or(Some(scene));
            }
        }
        fallback
    }

    /// The query with other text in the hole.
    pub fn with(&self, value: &str) -> String {
        let mut text = String::with_capacity(self.text.len() + value.len());
        let mut copied = 0;
        for place in &self.places {
            text.push_str(&self.text[copied..place.start]);
            text.push_str(value);
            copied = place.end;
        }
        text + &self.text[copied..]
    }

    /// Where the value itself stands, inside any quotes that the steps add.
    pub fn core(&self) -> Range<usize> {
        self.value.start + self.wrapping.0..self.value.end - self.wrapping.1
    }

    /// Whether a check looks at the end of the value, so that a probe must end as an honest one does.
    pub fn checks_end(&self) -> bool {
        let passes =
            |value: &str| apply(self.steps, &disguise(self.steps, value), self.dialect).is_some();
        !passes(&format!("{}-", self.honest)) && passes(&format!("{0}-{0}", self.honest))
    }

    pub fn is_double_quoted_string(&self) -> bool {
        matches!(self.mode, Mode::Quoted(quote) if quote.close == '"')
            && self.dialect.has_double_quoted_strings()
            && self.role.is_bare_value()
    }

    pub fn is_repeated(&self) -> bool {
        self.places.len() > 1
    }

    fn set(query: &'a Query, hole: usize, exposure: &Exposure, way: &Way<'_>) -> Option<Self> {
        const MAX_REPEATS: usize = 64;
        let dialect = exposure.dialect;
        let stands = stands(way, query.extent, dialect);
        let is_target = |stand: &&Stand| stand.hole == hole && stand.context == exposure.context;
        let target = stands.iter().find(is_target).filter(|_| !way.is_cut)?;
        let marked = way.marked(HOLE);
        let column = known_column(&tokens(&marked, dialect));
        let fill = |stand: &Stand| {
            let steps = query.holes[stand.hole].as_slice();
            let usual = usual_value(stand, column, !steps.is_empty());
            let honest = honest_value(steps, &usual, stand.context, dialect)?;
            let output = apply(steps, &disguise(steps, &honest), dialect)?;
            Some((honest, output))
        };
        let (honest, output) = fill(target)?;

        let mut text = String::new();
        let (mut places, mut value) = (Vec::new(), 0..0);
        let mut filled = rustc_hash::FxHashMap::default();
        let mut remaining = stands.iter();
        for piece in &way.pieces {
            if let Piece::Text(literal) = piece {
                text.push_str(literal);
                continue;
            }
            let stand = remaining.next()?;
            if stand.hole == hole {
                places.push(text.len()..text.len() + output.len());
                if std::ptr::eq(stand, target) {
                    value = text.len()..text.len() + output.len();
                }
                text.push_str(&output);
            } else {
                let other = filled.entry(stand.hole).or_insert_with(|| {
                    fill(stand).map_or_else(|| usual_value(stand, column, true), |(_, text)| text)
                });
                text.push_str(other);
            }
        }
        (places.len() <= MAX_REPEATS).then_some(())?;

        let before = output
            .to_ascii_lowercase()
            .find(&honest.to_ascii_lowercase());
        let wrapping = before.map_or((0, 0), |at| (at, output.len() - at - honest.len()));
        let mut position = target.position;
        position.read(&output[..wrapping.0], dialect);
        Some(Self {
            query,
            steps: &query.holes[hole],
            dialect,
            text,
            honest,
            value,
            places,
            context: exposure.context,
            role: target.role,
            clause: position.clause,
            mode: position.mode,
            wrapping,
            in_body: position.in_body,
        })
    }
}

/// A hole on one way through a template.
struct Stand {
    hole: usize,
    position: Position,
    context: Context,
    role: Context,
    /// Whether an operand follows with no operator before it.
    precedes_operand: bool,
    /// Whether no `=` follows, so that in `SET` the hole is a whole assignment.
    is_whole_item: bool,
}

fn stands(way: &Way<'_>, extent: Extent, dialect: Dialect) -> Vec<Stand> {
    let mut position = Position::start(extent);
    let mut stands = Vec::new();
    for (index, piece) in way.pieces.iter().enumerate() {
        match *piece {
            Piece::Text(text) => position.read(text, dialect),
            Piece::Hole(hole) => {
                let next = next_token(&way.pieces[index + 1..], dialect);
                let is_operand = |token: &Token<'_>| match token.kind {
                    Kind::Word => !is_reserved(&Upper::of(token.text)) && token.text != HOLE,
                    kind => matches!(kind, Kind::Number | Kind::String | Kind::Placeholder),
                };
                let refined = |context| refine(context, position.clause, next.as_ref());
                stands.push(Stand {
                    hole,
                    position,
                    context: refined(position.context(dialect)),
                    role: refined(position.role()),
                    precedes_operand: next.as_ref().is_some_and(is_operand),
                    is_whole_item: next.is_none_or(|next| !next.is("=")),
                });
                position.read_hole(dialect);
            }
        }
    }
    stands
}

fn next_token<'a>(pieces: &[Piece<'a>], dialect: Dialect) -> Option<Token<'a>> {
    pieces.iter().find_map(|piece| {
        let text = match piece {
            Piece::Text(text) => text,
            Piece::Hole(_) => HOLE,
        };
        Lexer::new(text, dialect).find(|token| !matches!(token.kind, Kind::Space | Kind::Comment))
    })
}

/// What the code's author expects in a hole.
fn usual_value(stand: &Stand, column: &str, is_needed: bool) -> String {
    let clause = stand.position.clause;
    let role = match stand.context {
        Context::QuotedName if matches!(stand.role, Context::Table | Context::Utility) => {
            stand.role
        }
        Context::QuotedName => Context::Name,
        context => context,
    };
    match role {
        _ if stand.position.is_in_word() && role != Context::Direction => "x",
        Context::Value | Context::InList | Context::Values | Context::Limit | Context::Set => "1",
        Context::Name if clause == Clause::Set && stand.is_whole_item => {
            return format!("{column} = 1");
        }
        Context::Name if clause == Clause::Columns => OTHER_COLUMN,
        Context::Name | Context::OrderBy => column,
        Context::Utility if stand.position.creates => "x",
        Context::Table | Context::Utility => SOME_TABLE,
        Context::Direction => "ASC",
        Context::Condition => return format!("{column} = 1"),
        Context::Clause if stand.precedes_operand => "=",
        Context::Clause if is_needed && clause == Clause::Condition => {
            return format!("AND {column} = 1");
        }
        Context::Clause => "",
        Context::Statement if clause == Clause::Expression => column,
        Context::Statement => "SELECT 1",
        _ => "x",
    }
    .to_owned()
}

/// A column that the query itself names, and which therefore exists.
fn known_column<'a>(tokens: &[Token<'a>]) -> &'a str {
    let is_column = |window: &&[Token<'a>]| {
        let (before, name, after) = (&window[0], &window[1], &window[2]);
        before.is_any(&["SELECT", "WHERE", "SET"])
            && name.kind == Kind::Word
            && !name.text.contains(HOLE)
            && !is_reserved(&Upper::of(name.text))
            && after.is_any(&[",", "FROM", "="])
    };
    let found = tokens.windows(3).find(is_column);
    found.map_or(SOME_COLUMN, |window| window[1].text)
}
