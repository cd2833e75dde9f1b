//! The holes on one way through a template, and what the code's author expects in each.

use super::Context;
use super::grammar::HOLE;
use super::position::{Clause, Position, Verb, refine};
use super::way::{Piece, Way};
use crate::sql::{Dialect, Kind, Lexer, Mode, Token, Upper, is_reserved, tokens};
use crate::template::Extent;

/// Stand-ins for names that exist in the database, which the source does not show.
const SOME_TABLE: &str = "users";
const SOME_COLUMN: &str = "id";
/// For a statement that may name the other already.
pub const OTHER_COLUMN: &str = "role";

pub struct Stand<'a> {
    pub hole: usize,
    pub position: Position,
    pub context: Context,
    /// The context of the token that holds the hole, if it had no quotes.
    pub role: Context,
    /// The nearest tokens on either side. Another hole counts as a word.
    last: Option<Token<'a>>,
    next: Option<Token<'a>>,
}

pub fn stands<'a>(way: &Way<'a>, extent: Extent, dialect: Dialect) -> Vec<Stand<'a>> {
    let is_code = |token: &Token<'_>| !matches!(token.kind, Kind::Space | Kind::Comment);
    let mut position = Position::start(extent);
    let mut last = None;
    let mut stands = Vec::new();
    for (index, piece) in way.pieces.iter().enumerate() {
        let before = position;
        match *piece {
            Piece::Text(text) => position.read(text, dialect),
            Piece::Hole(hole) => {
                let mut rest = way.pieces[index + 1..].iter();
                let next =
                    rest.find_map(|piece| Lexer::new(piece.marked(HOLE), dialect).find(is_code));
                let refined = |context| refine(context, position.clause, next.as_ref());
                stands.push(Stand {
                    hole,
                    position,
                    context: refined(position.context(dialect)),
                    role: refined(position.role()),
                    last,
                    next,
                });
                position.read_hole(dialect);
            }
        }
        let lexer = Lexer::resume(piece.marked(HOLE), dialect, before.mode);
        last = lexer.filter(is_code).last().or(last);
    }
    stands
}

impl Stand<'_> {
    /// An honest value. `column` is the name of one that exists.
    pub fn usual_value(&self, column: &str) -> String {
        let Position { clause, verb, .. } = self.position;
        let role = match (self.context, self.role) {
            (Context::QuotedName, Context::Table | Context::Utility) => self.role,
            (Context::QuotedName, _) => Context::Name,
            (context, _) => context,
        };
        let is_type = self.follows(&["::"]) || (self.follows(&["AS"]) && clause.is_arguments());
        let value = match role {
            _ if self.position.mode == Mode::Sign('$') => "1",
            _ if self.position.is_in_word() && role != Context::Direction => "x",
            Context::Values if self.follows(&["VALUES"]) => "(1)",
            _ if role.is_bare_value() => "1",
            Context::Name if is_type => "TEXT",
            Context::Name
                if clause == Clause::Set && !self.precedes(&["="]) && self.context == role =>
            {
                return format!("{column} = 1");
            }
            Context::Name if self.precedes(&["("]) => "max",
            Context::Name if clause.is_arguments() && self.precedes(&["FROM"]) => "YEAR",
            Context::Name if clause == Clause::Columns => OTHER_COLUMN,
            Context::Name | Context::OrderBy => column,
            Context::Utility if self.follows(&[HOLE]) => "TEXT",
            // What a statement makes must be new, and what it drops had better not exist.
            Context::Utility if verb != Verb::Other && !self.follows(&["ON"]) => "x",
            Context::Utility if self.follows(&["COLUMN", "ADD", "AS", "TO", "CONSTRAINT"]) => "x",
            Context::Table | Context::Utility => SOME_TABLE,
            Context::Direction => "ASC",
            Context::Condition => return format!("{column} = 1"),
            Context::Clause if self.next.as_ref().is_some_and(is_operand) => "=",
            Context::Clause => "",
            Context::Statement if self.precedes(&["VALUES", "SELECT"]) => "",
            Context::Statement if clause == Clause::Expression => column,
            Context::Statement => "SELECT 1",
            _ => "x",
        };
        value.to_owned()
    }

    /// Whether the hole is glued to another, as text that is often empty is.
    pub fn is_suffix(&self) -> bool {
        self.position.is_in_word() && self.follows(&[HOLE])
    }

    fn follows(&self, texts: &[&str]) -> bool {
        self.last.is_some_and(|token| token.is_any(texts))
    }

    fn precedes(&self, texts: &[&str]) -> bool {
        self.next.is_some_and(|token| token.is_any(texts))
    }
}

fn is_operand(token: &Token<'_>) -> bool {
    match token.kind {
        Kind::Word => is_known_name(token),
        kind => matches!(kind, Kind::Number | Kind::String | Kind::Placeholder),
    }
}

fn is_known_name(token: &Token<'_>) -> bool {
    token.kind == Kind::Word && !token.text.contains(HOLE) && !is_reserved(&Upper::of(token.text))
}

/// A column that the query itself names, and which therefore exists, or else a stand-in.
pub fn known_column(marked: &str, dialect: Dialect) -> &str {
    let tokens = tokens(marked, dialect);
    let found = tokens.array_windows().find(|[before, name, after]| {
        before.is_any(&["SELECT", "WHERE", "SET"])
            && is_known_name(name)
            && after.is_any(&[",", "FROM", "="])
    });
    found.map_or(SOME_COLUMN, |[_, name, _]| name.text)
}
