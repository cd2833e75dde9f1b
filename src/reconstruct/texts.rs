//! Sets of texts, written as regular expressions, and what each step does to such a set.
//!
//! Every operation may give too many texts, never too few.

use regex_syntax::hir::{Hir, HirKind};

use super::characters::Characters;
use super::encoding::{Scheme, scheme};
use super::pattern::{Pattern, single_characters, unicode};
use super::steps::MAX_STEPS;
use crate::sql::Dialect;
use crate::template::{Check, Step, Transform};

#[derive(Clone, Debug, PartialEq)]
pub enum Texts {
    One(Characters),
    Literal(String),
    Sequence(Vec<Texts>),
    /// With no members, this is the empty set.
    Choice(Vec<Texts>),
    /// One or more in a row.
    Repeat(Box<Texts>),
}

/// Sets that each hold every value that can come out of the steps. A proof needs only one of them.
pub fn bounds(steps: &[Step], dialect: Dialect) -> Vec<Texts> {
    const MAX_BOUNDS: usize = 4;
    const MAX_SIZE: usize = 1024;
    let mut bounds = vec![Texts::any()];
    for step in &steps[steps.len().saturating_sub(MAX_STEPS)..] {
        match step {
            Step::Check(Check::Listed) => {}
            Step::Check(Check::Matches(pattern)) => {
                if let Some(texts) = Pattern::of(pattern).whole().map(Texts::of) {
                    let known = bounds[0].alphabet();
                    keep_only(&mut bounds, texts.alphabet());
                    bounds.truncate(MAX_BOUNDS - 1);
                    bounds.push(texts.within(known));
                }
            }
            Step::Check(Check::Lacks(pattern)) => {
                if let Some(hir) = &Pattern::of(pattern).exact {
                    keep_only(&mut bounds, unmatched(hir));
                }
            }
            Step::Transform(transform) => {
                for texts in &mut bounds {
                    *texts = texts.transformed(transform, dialect);
                    if texts.size() > MAX_SIZE {
                        *texts = texts.scrambled();
                    }
                }
            }
        }
    }
    bounds
}

fn keep_only(bounds: &mut [Texts], allowed: Characters) {
    for texts in bounds {
        *texts = texts.within(allowed);
    }
}

/// The characters that can stand in a text in which the expression finds no match.
fn unmatched(hir: &Hir) -> Characters {
    let mut class = single_characters(hir);
    class.negate();
    Characters::of_class(&class)
}

impl Texts {
    fn any() -> Self {
        Self::One(Characters::ALL).any_number()
    }

    fn of(hir: &Hir) -> Self {
        match hir.kind() {
            HirKind::Empty | HirKind::Look(_) => Self::literal(""),
            HirKind::Literal(literal) => Self::literal(&String::from_utf8_lossy(&literal.0)),
            HirKind::Class(class) => Self::One(Characters::of_class(&unicode(class))),
            HirKind::Capture(capture) => Self::of(&capture.sub),
            HirKind::Concat(parts) => Self::Sequence(parts.iter().map(Self::of).collect()),
            HirKind::Alternation(parts) => Self::Choice(parts.iter().map(Self::of).collect()),
            HirKind::Repetition(repetition) => {
                let mut texts = Self::of(&repetition.sub);
                if repetition.max != Some(1) {
                    texts = Self::Repeat(Box::new(texts));
                }
                if repetition.min == 0 {
                    texts = texts.optional();
                }
                texts
            }
        }
    }

    fn literal(text: &str) -> Self {
        Self::Literal(text.to_owned())
    }

    fn optional(self) -> Self {
        Self::Choice(vec![Self::literal(""), self])
    }

    fn any_number(self) -> Self {
        Self::Repeat(Box::new(self)).optional()
    }

    pub fn alphabet(&self) -> Characters {
        let mut all = Characters::default();
        self.each_leaf(&mut |leaf| all = all.or(leaf.leaf_characters()));
        all
    }

    /// Whether the code's author has, in effect, listed every member.
    pub fn is_enumerated(&self) -> bool {
        match self {
            Self::One(set) => set.ascii_count() <= 8,
            Self::Literal(_) => true,
            Self::Sequence(parts) | Self::Choice(parts) => parts.iter().all(Self::is_enumerated),
            Self::Repeat(_) => false,
        }
    }

    fn size(&self) -> usize {
        let mut size = 0;
        self.each_leaf(&mut |leaf| match leaf {
            Self::Literal(text) => size += text.len() + 1,
            _ => size += 1,
        });
        size
    }

    fn leaf_characters(&self) -> Characters {
        match self {
            Self::One(set) => *set,
            Self::Literal(text) => text.chars().collect(),
            _ => Characters::default(),
        }
    }

    fn each_leaf(&self, visit: &mut impl FnMut(&Self)) {
        match self {
            Self::One(_) | Self::Literal(_) => visit(self),
            Self::Sequence(parts) | Self::Choice(parts) => {
                parts.iter().for_each(|part| part.each_leaf(visit));
            }
            Self::Repeat(item) => item.each_leaf(visit),
        }
    }

    fn map_leaves(&self, map: &impl Fn(&Self) -> Self) -> Self {
        let map_all = |parts: &[Self]| parts.iter().map(|part| part.map_leaves(map)).collect();
        match self {
            Self::One(_) | Self::Literal(_) => map(self),
            Self::Sequence(parts) => Self::Sequence(map_all(parts)),
            Self::Choice(parts) => Self::Choice(map_all(parts)),
            Self::Repeat(item) => Self::Repeat(Box::new(item.map_leaves(map))),
        }
    }

    fn within(&self, allowed: Characters) -> Self {
        self.map_leaves(&|leaf| match leaf {
            Self::One(set) => Self::One(set.and(allowed)),
            Self::Literal(text) if text.chars().all(|c| allowed.holds(c)) => leaf.clone(),
            _ => Self::Choice(Vec::new()),
        })
    }

    /// Any text made of the same characters.
    fn scrambled(&self) -> Self {
        Self::One(self.alphabet()).any_number()
    }

    fn transformed(&self, transform: &Transform, dialect: Dialect) -> Self {
        match transform {
            Transform::Replace { from, to } => match from.parse() {
                Ok(c) => self.substituted(&[(c, to.to_string())]),
                Err(_) if from.is_empty() => self.edited(Characters::ALL, Self::literal(to)),
                Err(_) => self.replaced(from.chars().collect(), from, Self::literal(to)),
            },
            Transform::ReplacePattern { pattern, to } => {
                self.pattern_replaced(&Pattern::of(pattern), to)
            }
            Transform::Characters(table) => self.substituted(table),
            Transform::Lowercase => self.recased(str::to_lowercase),
            Transform::Uppercase => self.recased(str::to_uppercase),
            Transform::Trim { characters, .. } => {
                let trimmed: Characters = match characters {
                    Some(characters) => characters.chars().collect(),
                    None => " \t\n\r\x0b\x0c\x1c\x1d\x1e\x1f\u{a0}".chars().collect(),
                };
                match self.wrapped() {
                    Some((quote, _)) if !trimmed.holds(quote) => self.clone(),
                    _ if !self.alphabet().meets(trimmed) => self.clone(),
                    _ => self.edited(trimmed, Self::literal("")),
                }
            }
            Transform::Slice {
                start: 1,
                end: Some(-1),
            } if let Some((_, inner)) = self.wrapped() => inner.clone(),
            Transform::Slice { .. } | Transform::Part => self.scrambled(),
            Transform::Encode(encoding) => match scheme(*encoding, dialect) {
                Scheme::Escape(escapes) => {
                    let mut forms: Vec<_> = escapes
                        .iter()
                        .map(|escape| {
                            let source = self.within(escape.applies_to());
                            let inner = source.substituted(&escape.table);
                            match escape.quote {
                                Some(quote) => {
                                    let quote = Self::Literal(quote.into());
                                    Self::Sequence(vec![quote.clone(), inner, quote])
                                }
                                None => inner,
                            }
                        })
                        .collect();
                    match forms.len() {
                        1 => forms.remove(0),
                        _ => Self::Choice(forms),
                    }
                }
                Scheme::Alphabet(signs) => {
                    let plain = ('0'..='9').chain('a'..='z').chain('A'..='Z');
                    Self::One(plain.chain(signs.chars()).collect()).any_number()
                }
                Scheme::Decoding(Some(signs))
                    if !self.alphabet().meets(signs.chars().collect()) =>
                {
                    self.clone()
                }
                Scheme::Decoding(_) => Self::any(),
            },
        }
    }

    /// The quote around every member, and what stands between.
    fn wrapped(&self) -> Option<(char, &Self)> {
        match self {
            Self::Sequence(parts) => match parts.as_slice() {
                [Self::Literal(open), inner, Self::Literal(close)] if open == close => {
                    Some((open.parse().ok()?, inner))
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn substituted(&self, table: &[(char, String)]) -> Self {
        self.map_leaves(&|leaf| match leaf {
            Self::One(set) => {
                let changed = table.iter().filter(|(c, _)| set.holds(*c));
                let kept = table.iter().fold(*set, |set, (c, _)| set.without(*c));
                let mut members: Vec<_> = changed.map(|(_, to)| Self::literal(to)).collect();
                if members.is_empty() {
                    return leaf.clone();
                }
                members.push(Self::One(kept));
                Self::Choice(members)
            }
            Self::Literal(text) => Self::Literal(super::encoding::substitute(text, table)),
            _ => leaf.clone(),
        })
    }

    fn recased(&self, recase: fn(&str) -> String) -> Self {
        // Their other cases are in ASCII.
        const WIDE: &str = "ßıſ\u{212a}ﬀﬂﬆǰẖẘẙẚŉ";
        self.map_leaves(&|leaf| match leaf {
            Self::One(set) => {
                let wide = if set.holds('é') { WIDE } else { "" };
                let examples: String = set.examples().chain(wide.chars()).collect();
                Self::One(recase(&examples).chars().collect())
            }
            Self::Literal(text) => Self::Literal(recase(text)),
            _ => leaf.clone(),
        })
    }

    /// After replacing runs of `touched` characters that hold all of `needed`.
    fn replaced(&self, touched: Characters, needed: &str, to: Self) -> Self {
        let alphabet = self.alphabet();
        if needed.chars().all(|c| alphabet.holds(c)) {
            self.edited(touched, to)
        } else {
            self.clone()
        }
    }

    /// After any runs of `touched` characters are replaced by `to`.
    ///
    /// A literal with none of those characters stays whole, and that is how an escape survives.
    fn edited(&self, touched: Characters, to: Self) -> Self {
        let mut loose = Characters::default();
        let mut pieces = vec![to];
        self.each_leaf(&mut |leaf| match leaf {
            Self::Literal(_) if !leaf.leaf_characters().meets(touched) => pieces.push(leaf.clone()),
            _ => loose = loose.or(leaf.leaf_characters()),
        });
        pieces.push(Self::One(loose));
        Self::Choice(pieces).any_number()
    }

    fn pattern_replaced(&self, pattern: &Pattern, to: &str) -> Self {
        let names_groups = to.replace("$$", "").contains('$');
        let plain = Self::literal(&to.replace("$$", "$"));
        let Some(outline) = pattern.outline() else {
            let alphabet = self.alphabet().or(to.chars().collect());
            return Self::One(alphabet).any_number();
        };
        let matched = Self::of(outline);
        let is_one_character = matches!(matched, Self::One(set) if set.ascii_count() > 0)
            || matches!(&matched, Self::Literal(text) if text.chars().count() == 1);
        let is_plain = pattern.exact.is_some() && outline.properties().look_set().is_empty();

        if is_plain && is_one_character {
            // `re.sub(r"(['\\])", r"\\\1", text)` escapes one character at a time.
            let class = single_characters(outline);
            if class.iter().all(|range| range.end().is_ascii()) {
                let table: Option<Vec<_>> = Characters::of_class(&class)
                    .examples()
                    .map(|c| Some((c, expand(pattern, outline, c, to)?)))
                    .collect();
                if let Some(table) = table {
                    return self.substituted(&table);
                }
            }
        }
        let can_be_empty = outline.properties().minimum_len() == Some(0);
        let touched = if can_be_empty {
            Characters::ALL
        } else {
            matched.alphabet()
        };
        if names_groups {
            let to = Self::One(
                matched
                    .alphabet()
                    .and(self.alphabet())
                    .or(to.chars().collect()),
            );
            return self.edited(touched, to);
        }
        if !self.alphabet().meets(touched) {
            return self.clone();
        }
        // What the pattern matches alone is gone from the text, unless `to` brings it back.
        let kept = match &pattern.exact {
            Some(hir) if !can_be_empty => unmatched(hir),
            _ => Characters::ALL,
        };
        let rest = self.edited(touched, Self::literal("")).within(kept);
        Self::Choice(vec![rest, plain]).any_number()
    }
}

/// The replacement for one matched character. Compiles the pattern only if groups are named.
fn expand(pattern: &Pattern, hir: &Hir, c: char, to: &str) -> Option<String> {
    let has_one_group = hir.properties().explicit_captures_len() == 1;
    let mut text = to.replace("${0}", "\u{e000}");
    if has_one_group && matches!(hir.kind(), HirKind::Capture(_)) {
        text = text.replace("${1}", "\u{e000}");
    }
    if text.contains('$') {
        pattern.replace(&c.to_string(), to)
    } else {
        Some(text.replace('\u{e000}', &c.to_string()))
    }
}
