//! Regular expressions from scanned code, which may be invalid, huge, or use look-around.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use fancy_regex::{Regex, RegexBuilder};
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look};
use rustc_hash::FxHashMap;

/// Longer patterns prove nothing and let no probe through.
const MAX_PATTERN_BYTES: usize = 4096;
const MAX_EXAMPLE_BYTES: usize = 256;

pub struct Pattern {
    source: Arc<str>,
    /// What the pattern matches, if it has no look-around.
    pub exact: Option<Hir>,
    /// The pattern without its look-around, which matches all that it does and perhaps more.
    loose: Option<Hir>,
    /// Compiling costs far more than parsing, and only probes need it.
    regex: OnceCell<Option<Regex>>,
}

impl Pattern {
    /// Reads a pattern, once for each thread.
    pub fn of(source: &Arc<str>) -> Rc<Self> {
        thread_local! {
            static KNOWN: RefCell<FxHashMap<Arc<str>, Rc<Pattern>>> = RefCell::default();
        }
        KNOWN.with_borrow_mut(|known| {
            let entry = known.entry(source.clone());
            entry.or_insert_with(|| Rc::new(Self::new(source))).clone()
        })
    }

    fn new(source: &Arc<str>) -> Self {
        let fits = source.len() <= MAX_PATTERN_BYTES;
        let exact = fits.then(|| regex_syntax::parse(source).ok()).flatten();
        let loose = (fits && exact.is_none())
            .then(|| without_look_around(source))
            .flatten();
        Self {
            source: source.clone(),
            exact,
            loose,
            regex: OnceCell::new(),
        }
    }

    /// An expression that matches at least what the pattern does.
    pub fn outline(&self) -> Option<&Hir> {
        self.exact.as_ref().or(self.loose.as_ref())
    }

    /// The outline, if a match must span the whole text.
    pub fn whole(&self) -> Option<&Hir> {
        self.outline().filter(|hir| {
            let properties = hir.properties();
            properties.look_set_prefix().contains(Look::Start)
                && properties.look_set_suffix().contains(Look::End)
        })
    }

    /// Whether the text holds a match. `None` if that cannot be told.
    pub fn is_found(&self, text: &str) -> Option<bool> {
        self.regex()?.is_match(text).ok()
    }

    pub fn replace(&self, text: &str, to: &str) -> Option<String> {
        Some(self.regex()?.try_replacen(text, 0, to).ok()?.into_owned())
    }

    /// A short, plain text that is likely to match.
    pub fn example(&self) -> Option<String> {
        let mut text = String::new();
        write_example(self.outline()?, &mut text)?;
        Some(text)
    }

    fn regex(&self) -> Option<&Regex> {
        let compile = || {
            (self.source.len() <= MAX_PATTERN_BYTES).then_some(())?;
            RegexBuilder::new(&self.source)
                .backtrack_limit(20_000)
                .build()
                .ok()
        };
        self.regex.get_or_init(compile).as_ref()
    }
}

/// The characters that the expression matches alone, wherever they stand.
pub fn single_characters(hir: &Hir) -> ClassUnicode {
    match hir.kind() {
        HirKind::Class(class) => unicode(class),
        HirKind::Literal(literal) => {
            let text = String::from_utf8_lossy(&literal.0);
            let single = text.chars().filter(|c| c.len_utf8() == text.len());
            ClassUnicode::new(single.map(|c| ClassUnicodeRange::new(c, c)))
        }
        HirKind::Capture(capture) => single_characters(&capture.sub),
        HirKind::Repetition(repetition) if repetition.min == 1 => {
            single_characters(&repetition.sub)
        }
        HirKind::Alternation(branches) => {
            let mut all = ClassUnicode::empty();
            for branch in branches {
                all.union(&single_characters(branch));
            }
            all
        }
        _ => ClassUnicode::empty(),
    }
}

pub fn unicode(class: &Class) -> ClassUnicode {
    match class {
        Class::Unicode(class) => class.clone(),
        Class::Bytes(class) => class
            .to_unicode_class()
            .unwrap_or_else(|| ClassUnicode::new([ClassUnicodeRange::new('\0', char::MAX)])),
    }
}

fn without_look_around(source: &str) -> Option<Hir> {
    use regex_syntax::ast::{ErrorKind, parse::Parser};
    // Each look-around becomes an empty group. The parser finds its start, and
    // the first bracket that leaves a valid pattern in between is its end.
    let mut source = source.to_owned();
    for _ in 0..16 {
        let span = match Parser::new().parse(&source) {
            Ok(_) => return regex_syntax::parse(&source).ok(),
            Err(error) if *error.kind() == ErrorKind::UnsupportedLookAround => *error.span(),
            Err(_) => return None,
        };
        let inner = source.get(span.end.offset..)?;
        let (length, _) = inner
            .match_indices(')')
            .take(16)
            .find(|(length, _)| Parser::new().parse(&inner[..*length]).is_ok())?;
        source.replace_range(span.start.offset..=span.end.offset + length, "(?:)");
    }
    None
}

fn write_example(hir: &Hir, text: &mut String) -> Option<()> {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => text.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(class) => {
            let class = unicode(class);
            let holds = |c: &char| {
                class
                    .iter()
                    .any(|range| range.start() <= *c && *c <= range.end())
            };
            let plain = "x1aX".chars().chain('a'..='z').chain(' '..='~').find(holds);
            text.push(plain.or(class.iter().next().map(ClassUnicodeRange::start))?);
        }
        HirKind::Repetition(repetition) if repetition.min == 0 => {}
        HirKind::Repetition(repetition) => {
            let mut item = String::new();
            write_example(&repetition.sub, &mut item)?;
            text.push_str(&item.repeat((repetition.min as usize).min(MAX_EXAMPLE_BYTES + 1)));
        }
        HirKind::Capture(capture) => write_example(&capture.sub, text)?,
        HirKind::Concat(parts) => parts
            .iter()
            .try_for_each(|part| write_example(part, text))?,
        HirKind::Alternation(branches) => write_example(branches.first()?, text)?,
    }
    (text.len() <= MAX_EXAMPLE_BYTES).then_some(())
}
