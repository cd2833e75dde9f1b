//! A small grammar of SQL, tolerant of dialects and strict about prose.
//!
//! Short English can be valid SQL ("Select one from {}"), and so can other languages' expressions.
//! So a text must parse, and must also give enough evidence: things that only SQL would write.

mod expression;
mod statement;

use super::Reading;
use crate::sql::{Dialect, Kind, Lexer, Token, Upper, is_reserved};

/// Stands for a hole. The lexer reads it as a letter, so it can also be part of a name.
pub const HOLE: &str = "\u{e000}";

/// The evidence that a text needs. Weak signs count one, and signs that suffice count this much.
const ENOUGH: u32 = 2;
const MAX_DEPTH: u32 = 48;

/// `is_cut` says that the text is the start of a longer one.
pub fn parse(text: &str, is_cut: bool) -> Reading {
    let other_rules = [
        (Dialect::Mysql, text.contains('\\')),
        (Dialect::Duckdb, text.contains('[')),
    ];
    let dialects = other_rules.into_iter().filter(|(_, matters)| *matters);
    std::iter::once(Dialect::Postgresql)
        .chain(dialects.map(|(dialect, _)| dialect))
        .map(|dialect| parse_as(text, is_cut, dialect, false))
        .find(|reading| *reading != Reading::Other)
        .unwrap_or(Reading::Other)
}

/// Whether a changed text still parses, if the original does.
pub fn is_no_worse(changed: &str, original: &str, dialect: Dialect) -> bool {
    let parses = |text| parse_as(text, false, dialect, true) != Reading::Other;
    parses(changed) || !parses(original)
}

fn parse_as(text: &str, is_cut: bool, dialect: Dialect, is_strict: bool) -> Reading {
    let mut lexer = Lexer::new(text, dialect);
    let is_code = |token: &Token<'_>| !matches!(token.kind, Kind::Space | Kind::Comment);
    let tokens: Vec<_> = lexer.by_ref().filter(is_code).collect();
    if lexer.mode().is_quoted() && !is_cut {
        return Reading::Other;
    }
    let mut parser = Parser {
        tokens: &tokens,
        next: 0,
        depth: 0,
        evidence: 0,
    };
    let reading = match parser.starts_statement() {
        true => Reading::Statement,
        false => Reading::Clauses,
    };
    let parsed = match reading {
        Reading::Statement => parser.statements(),
        _ => parser.fragment(),
    };
    // So much SQL is no accident: what the grammar stopped at is a dialect's own syntax.
    let is_beyond_doubt = parser.evidence >= 3 * ENOUGH && reading == Reading::Statement;
    let is_complete = (parsed.is_some() || is_cut) && parser.peek().is_none();
    if (is_beyond_doubt && !is_strict) || (is_complete && parser.evidence >= ENOUGH) {
        reading
    } else {
        Reading::Other
    }
}

/// Each rule gives `None` if the text does not fit it.
struct Parser<'a> {
    tokens: &'a [Token<'a>],
    next: usize,
    depth: u32,
    evidence: u32,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Option<&'a Token<'a>> {
        self.ahead(0)
    }

    fn ahead(&self, distance: usize) -> Option<&'a Token<'a>> {
        self.tokens.get(self.next + distance)
    }

    fn previous(&self) -> Option<&'a Token<'a>> {
        self.tokens.get(self.next.checked_sub(1)?)
    }

    fn take(&mut self) -> Option<&'a Token<'a>> {
        self.peek().inspect(|_| self.next += 1)
    }

    fn at(&self, texts: &[&str]) -> bool {
        self.peek().is_some_and(|token| token.is_any(texts))
    }

    fn at_hole(&self) -> bool {
        self.peek().is_some_and(is_hole)
    }

    /// Whether the next token follows the last with no space between.
    fn is_glued(&self) -> bool {
        (self.previous().zip(self.peek())).is_some_and(|(last, next)| last.end() == next.start)
    }

    fn eat(&mut self, texts: &[&str]) -> bool {
        self.at(texts) && self.take().is_some()
    }

    fn expect(&mut self, text: &str) -> Option<()> {
        self.eat(&[text]).then_some(())
    }

    /// Eats a keyword, which is evidence of the given weight if it is written in capitals.
    fn keyword(&mut self, texts: &[&str], weight: u32) -> bool {
        let found = self.eat(texts);
        if found && self.previous().is_some_and(is_capitals) {
            self.evidence += weight;
        }
        found
    }

    /// A closing bracket, which a fragment may leave to later text.
    fn close(&mut self, bracket: &str) -> Option<()> {
        (self.eat(&[bracket]) || self.peek().is_none()).then_some(())
    }

    fn nested(&mut self, rule: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        (self.depth < MAX_DEPTH).then_some(())?;
        self.depth += 1;
        rule(self)?;
        self.depth -= 1;
        Some(())
    }

    fn list(&mut self, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        item(self)?;
        while self.eat(&[","]) && self.peek().is_some() {
            item(self)?;
        }
        Some(())
    }

    /// Skips to the bracket that closes one just eaten.
    fn skip_brackets(&mut self) {
        let mut open = 1;
        while open > 0
            && let Some(token) = self.take()
        {
            open += i32::from(token.is("(")) - i32::from(token.is(")"));
        }
    }

    /// A name with its qualifiers.
    fn name(&mut self) -> Option<()> {
        let first = self.take().filter(|token| is_name(token))?;
        // "a file", "the list": no one calls a table or a column that and gives it an alias.
        const ARTICLES: [&str; 12] = [
            "a", "an", "the", "your", "my", "this", "that", "these", "one", "another", "each",
            "which",
        ];
        if first.is_any(&ARTICLES) && self.peek().is_some_and(is_name) && !self.at_hole() {
            return None;
        }
        while self.at(&["."]) && self.is_glued() {
            self.next += 1;
            self.eat(&["."]);
            self.is_glued().then_some(())?;
            self.take()
                .filter(|token| token.kind != Kind::Punctuation)?;
        }
        Some(())
    }
}

fn is_hole(token: &Token<'_>) -> bool {
    token.kind == Kind::Word && token.text.trim_start_matches(HOLE).is_empty()
}

fn is_name(token: &Token<'_>) -> bool {
    match token.kind {
        Kind::Word => !is_reserved(&Upper::of(token.text)),
        kind => kind == Kind::QuotedName,
    }
}

fn is_capitals(token: &Token<'_>) -> bool {
    token
        .text
        .bytes()
        .all(|b| b.is_ascii_uppercase() || b == b'_')
}
