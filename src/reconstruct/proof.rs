//! Proves that no member of a set of texts can change a query, by running the lexer over the set.

use super::Context;
use super::sites::Site;
use super::texts::Texts;
use crate::sql::{Dialect, Mode};

/// What a value can do to the query, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Nothing,
    /// It can name another column or add an item to a list, but cannot write SQL of its own.
    Little,
    Anything,
}

pub fn reach(texts: &Texts, site: &Site, dialect: Dialect) -> Reach {
    let alphabet = texts.alphabet();
    if (site.in_body || site.context == Context::DollarQuoted) && alphabet.holds('$') {
        return Reach::Anything;
    }
    // Some drivers end the text at a NUL. That leaves a quote open, but a comment need not close.
    if site.mode.is_comment() && alphabet.holds('\0') {
        return Reach::Anything;
    }
    match site.context {
        Context::DollarQuoted => Reach::Nothing,
        // The string's own escapes are gone by the time that its text is run.
        Context::NestedSql if alphabet.meets("'\"`\\".chars().collect()) => Reach::Anything,
        Context::NestedSql => bare(texts, Context::Name, dialect),
        _ if site.mode.is_quoted() || site.mode.is_comment() => enclosed(texts, site.mode, dialect),
        // Two hyphens start a comment, but a command has no condition after its name to lose.
        Context::Utility
            if alphabet
                .examples()
                .all(|c| c.is_alphanumeric() || "_-.".contains(c)) =>
        {
            bare(texts, Context::Utility, dialect).min(Reach::Little)
        }
        context => bare(texts, context, dialect),
    }
}

/// Between quotes or in a comment, a value must leave the lexer inside the same token.
fn enclosed(texts: &Texts, start: Mode, dialect: Dialect) -> Reach {
    let read = |mode: Mode, c, _| {
        let (mode, starts_token) = mode.read(c, dialect);
        (!starts_token).then_some(mode)
    };
    let settled = |mode| match mode {
        Mode::BlockComment { depth, .. } => Mode::BlockComment { depth, last: ' ' },
        _ => mode,
    };
    let honest = settled(start.read('x', dialect).0);
    let holds = |end: &Mode| *end == start || settled(*end) == honest;
    match run(texts, vec![start], &read, &mut 0) {
        Some(ends) if ends.iter().all(holds) => Reach::Nothing,
        _ => Reach::Anything,
    }
}

/// With no quotes around it, a value must be one name, number or quoted token, or a list of them.
fn bare(texts: &Texts, context: Context, dialect: Dialect) -> Reach {
    if texts.is_enumerated() {
        let read = |mode: Mode, c, _| Some(mode.read(c, dialect).0);
        let is_open = |end: &Mode| end.is_quoted() || end.is_comment();
        if run(texts, vec![Mode::Space], &read, &mut 0)
            .is_some_and(|ends| !ends.iter().any(is_open))
        {
            return Reach::Nothing;
        }
    }
    let read = |shape: Shape, c, is_free| shape.read(c, is_free, dialect);
    run(texts, vec![Shape::default()], &read, &mut 0).map_or(Reach::Anything, |ends| {
        let reaches = ends.iter().map(|end| end.reach(context));
        reaches.max().unwrap_or(Reach::Nothing)
    })
}

/// What a bare value has shown so far.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Shape {
    mode: Mode,
    /// How many names, numbers and quoted tokens the current list item has.
    terms: u8,
    /// Whether the sender chooses letters outside quotes.
    has_words: bool,
    has_commas: bool,
    has_signs: bool,
    has_trailing_terms: bool,
}

impl Shape {
    /// `is_free` tells a character that the sender chooses from one that a pattern spells out.
    fn read(mut self, c: char, is_free: bool, dialect: Dialect) -> Option<Self> {
        // Enough for `name DESC NULLS LAST`.
        const MAX_TERMS: u8 = 4;
        let (mode, starts_token) = self.mode.read(c, dialect);
        self.mode = mode;
        match mode {
            Mode::Space => {}
            Mode::Sign('.') => self.terms = self.terms.saturating_sub(1),
            Mode::Sign('+' | '-') => {
                self.has_signs = true;
                self.terms = self.terms.saturating_sub(1);
            }
            Mode::Sign(',') => (self.has_commas, self.terms) = (true, 0),
            // `$` starts a placeholder or a dollar quote, which a name should not.
            Mode::Sign('$') => (self.mode, self.has_signs) = (Mode::Word, true),
            Mode::Number if c.is_ascii_digit() || c == '.' => {
                self.has_trailing_terms |= starts_token && self.terms > 0;
                self.terms = self.terms.max(1);
            }
            Mode::Letter(_) | Mode::Word | Mode::Number => {
                self.terms += u8::from(starts_token);
                if is_free && !c.is_numeric() {
                    self.has_words = true;
                    if self.terms > 1 {
                        return None;
                    }
                } else if c.is_numeric() && !c.is_ascii() {
                    self.terms = self.terms.min(1);
                }
                // Only the prefixes of strings need to be told apart.
                if matches!(mode, Mode::Letter(letter) if !"EQR".contains(letter)) {
                    self.mode = Mode::Word;
                }
            }
            Mode::Quoted(_) | Mode::Escaped(_) | Mode::Closed(_) => {
                self.terms += u8::from(starts_token);
                if self.terms > 1 {
                    return None;
                }
            }
            _ => return None,
        }
        self.has_trailing_terms |= self.terms > 1;
        (self.terms <= MAX_TERMS).then_some(self)
    }

    fn reach(&self, context: Context) -> Reach {
        let takes_names =
            !context.is_bare_value() && !matches!(context, Context::Statement | Context::Clause);
        let is_list = context == Context::InList;
        if self.mode.is_quoted() {
            Reach::Anything
        } else if (self.has_words && (self.has_signs || !takes_names))
            || (self.has_commas && !is_list)
            || (self.has_trailing_terms && context != Context::OrderBy && !is_list)
        {
            Reach::Little
        } else {
            Reach::Nothing
        }
    }
}

/// The states in which a machine can be after reading any member. `None` if it can fail, or if
/// finding out takes too long.
fn run<S: Copy + Ord>(
    texts: &Texts,
    mut states: Vec<S>,
    read: &impl Fn(S, char, bool) -> Option<S>,
    work: &mut usize,
) -> Option<Vec<S>> {
    const MAX_WORK: usize = 20_000;
    *work += states.len();
    if *work > MAX_WORK {
        return None;
    }
    let mut ends = Vec::new();
    match texts {
        Texts::One(set) => {
            // A pattern that ignores case spells each letter as a set of two.
            let is_free = set.ascii_count() > 2;
            for state in states {
                for c in set.examples() {
                    let end = read(state, c, is_free)?;
                    if ends.last() != Some(&end) {
                        ends.push(end);
                    }
                }
            }
        }
        Texts::Literal(text) => {
            for state in states {
                ends.push(text.chars().try_fold(state, |s, c| read(s, c, false))?);
            }
        }
        Texts::Sequence(parts) => {
            for part in parts {
                states = run(part, states, read, work)?;
            }
            ends = states;
        }
        Texts::Choice(parts) => {
            for part in parts {
                ends.extend(run(part, states.clone(), read, work)?);
            }
        }
        Texts::Repeat(item) => {
            while !states.is_empty() {
                states = run(item, states, read, work)?;
                states.retain(|state| !ends.contains(state));
                ends.extend(&states);
            }
        }
    }
    ends.sort_unstable();
    ends.dedup();
    Some(ends)
}
