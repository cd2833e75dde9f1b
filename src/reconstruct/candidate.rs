//! Turns probes into attacks that get past a hole's checks and transforms.

use super::encoding::{encode, substitute};
use super::position::Clause;
use super::probe::probes;
use super::scene::{Aim, Scene};
use super::steps::{apply, disguise};
use super::surroundings::Style;
use super::{Context, Exposure, Ways};
use crate::sql::{Dialect, Kind, Lexer, Mode, Token, Upper, is_reserved, tokens};
use crate::template::{Encoding, Query, Step, Transform};

/// An input, and the query that the code builds from it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    pub input: String,
    pub query: String,
}

/// Harmless queries that differ from a candidate only in the hole's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Twins {
    /// With an honest input.
    pub honest: Candidate,
    /// With the candidate's input, correctly escaped for where it stands.
    pub escaped: String,
}

/// [`Ways::candidates`], for a single hole.
pub fn candidates(query: &Query, hole: usize, exposure: &Exposure) -> Vec<Candidate> {
    Ways::of(query).candidates(hole, exposure)
}

impl Ways<'_> {
    /// Inputs that change the structure of the query and leave it valid, the plainest first.
    pub fn candidates(&self, hole: usize, exposure: &Exposure) -> Vec<Candidate> {
        let Some(scene) = Scene::find(self, hole, exposure, Aim::Exposed) else {
            return Vec::new();
        };
        let found = attacks(&scene);
        if !found.is_empty() || !scene.is_repeated() {
            return found;
        }
        let first = Scene::find(self, hole, exposure, Aim::First);
        let found = first.map_or(found, |scene| attacks(&scene));
        if found.is_empty() {
            Vec::from_iter(swallowing(&scene))
        } else {
            found
        }
    }
}

/// Leaves the value's first string open, so that its second copy is read as SQL.
///
/// This gets past an escape that misses a last backslash, or that is cut in two.
fn swallowing(scene: &Scene<'_>) -> Option<Candidate> {
    const PROBE: &str = " OR 1=1 -- ";
    let cuts = scene.steps.iter().filter_map(|step| match step {
        Step::Transform(Transform::Slice { start: 0, end }) => usize::try_from((*end)?).ok(),
        _ => None,
    });
    let padded = cuts
        .filter(|length| *length <= 256)
        .map(|length| format!("{PROBE:x<0$}'", length.saturating_sub(1)));
    let honest = tokens(&scene.text, scene.dialect);
    (scene.clause == Clause::Condition && honest.first()?.is("SELECT")).then_some(())?;
    std::iter::once(format!("{PROBE}\\"))
        .chain(padded)
        .find_map(|input| {
            let query = scene.with(&apply(scene.steps, &input, scene.dialect)?);
            let actual = tokens(&query, scene.dialect);
            let ends_in_probe = matches!(
                &actual[..],
                [.., string, or, _, _, one]
                    if string.kind == Kind::String && or.is("OR") && one.is("1")
            );
            let is_valid = ends_in_probe
                && !scene.text.contains('\n')
                && is_well_formed(scene, &query, &actual, &honest);
            is_valid.then_some(Candidate { input, query })
        })
}

fn attacks(scene: &Scene<'_>) -> Vec<Candidate> {
    let honest = tokens(&scene.text, scene.dialect);
    let attacks = |style| {
        // One family's probes are the same attack, ever more terse.
        let first = |probes: Vec<String>| {
            probes
                .iter()
                .find_map(|probe| deliver(scene, probe, &honest))
        };
        Vec::from_iter(probes(scene, style).into_iter().filter_map(first))
    };
    let plain = attacks(Style::Plain);
    if plain.is_empty() {
        attacks(Style::Terse)
    } else {
        plain
    }
}

/// The twins of one of the hole's candidates.
pub fn twins(
    query: &Query,
    hole: usize,
    exposure: &Exposure,
    candidate: &Candidate,
) -> Option<Twins> {
    let scene = Scene::find(&Ways::of(query), hole, exposure, Aim::Exposed)?;
    let input = candidate.input.as_str();
    let escaped = match scene.mode {
        Mode::Quoted(quote) => {
            let mut table = vec![(quote.close, format!("{0}{0}", quote.close))];
            table.extend(quote.backslashes.then(|| ('\\', r"\\".to_owned())));
            substitute(input, &table)
        }
        mode if mode.is_quoted() || mode.is_comment() => {
            input.replace(['$', '\'', '*', '/', '\n'], " ")
        }
        _ if scene.context.is_bare_value() => encode(Encoding::SqlLiteral, input, scene.dialect)?,
        _ => encode(Encoding::SqlIdentifier, input, scene.dialect)?,
    };
    Some(Twins {
        escaped: scene.with(&wrapped(&scene, &escaped)),
        honest: Candidate {
            input: disguise(scene.steps, &scene.honest),
            query: scene.text,
        },
    })
}

/// Finds an input for which the database reads what it would read with the probe in the hole.
fn deliver(scene: &Scene<'_>, probe: &str, honest: &[Token<'_>]) -> Option<Candidate> {
    let intended_text = scene.with(&wrapped(scene, probe));
    let intended = tokens(&intended_text, scene.dialect);
    let kinds = |tokens: &[Token<'_>]| Vec::from_iter(tokens.iter().map(|token| token.kind));
    let breaks_out =
        kinds(&intended) != kinds(honest) || scene.in_body || scene.context == Context::NestedSql;
    let hides_rest = Lexer::resume(probe, scene.dialect, scene.mode)
        .last()
        .is_some_and(|token| token.kind == Kind::Comment);
    if !breaks_out
        || (scene.is_mixed && !hides_rest)
        || !is_well_formed(scene, &intended_text, &intended, honest)
    {
        return None;
    }
    variants(scene, probe).find_map(|variant| {
        let input = disguise(scene.steps, &variant);
        let query = scene.with(&apply(scene.steps, &input, scene.dialect)?);
        let is_intended = query == intended_text || reads_alike(scene, &query, &intended_text);
        is_intended.then_some(Candidate { input, query })
    })
}

/// Text with whatever the steps put around an honest value.
fn wrapped(scene: &Scene<'_>, text: &str) -> String {
    let core = scene.core();
    let before = &scene.text[scene.value.start..core.start];
    format!("{before}{text}{}", &scene.text[core.end..scene.value.end])
}

/// Probes are written to fit one place. This catches what they do to the others, and to the driver.
fn is_well_formed(
    scene: &Scene<'_>,
    text: &str,
    tokens: &[Token<'_>],
    honest: &[Token<'_>],
) -> bool {
    let open_brackets = |tokens: &[Token<'_>]| -> i32 {
        let change = |token: &Token<'_>| i32::from(token.is("(")) - i32::from(token.is(")"));
        tokens.iter().map(change).sum()
    };
    // Drivers that format `%s` into the text count those in comments too.
    let bound = |tokens: &[Token<'_>]| {
        let is_bound =
            |token: &&Token<'_>| token.kind == Kind::Placeholder && !token.text.starts_with('%');
        tokens.iter().filter(is_bound).count()
    };
    let formatted = |text: &str| text.matches("%s").count();
    !ends_open(text, scene.dialect)
        && open_brackets(tokens) == open_brackets(honest)
        && bound(tokens) == bound(honest)
        && formatted(text) == formatted(&scene.text)
        && (!scene.is_repeated() || super::grammar::is_no_worse(text, &scene.text, scene.dialect))
}

fn ends_open(text: &str, dialect: Dialect) -> bool {
    let mut lexer = Lexer::new(text, dialect);
    lexer.by_ref().for_each(drop);
    let in_comment = matches!(lexer.mode(), Mode::BlockComment { .. });
    lexer.mode().is_quoted() || (in_comment && dialect != Dialect::Sqlite)
}

/// Whether two queries differ only in spelling, and in strings whose contents do not matter.
fn reads_alike(scene: &Scene<'_>, query: &str, intended: &str) -> bool {
    let dialect = scene.dialect;
    let code = |text| {
        tokens(
            str::get(text, scene.code_start()..).unwrap_or_default(),
            dialect,
        )
    };
    let (actual, intended) = (code(query), code(intended));
    let has_syntax = scene.context == Context::NestedSql;
    let is_alike = |(actual, intended): (&Token<'_>, &Token<'_>)| {
        let is_free = match actual.kind {
            Kind::String if scene.context == Context::JsonPath && actual.text.starts_with("'$") => {
                false
            }
            // PostgreSQL refuses a pattern that ends in its escape character.
            Kind::String
                if scene.context == Context::LikePattern && dialect == Dialect::Postgresql =>
            {
                let inner = actual.text.trim_end_matches('\'');
                (inner.len() - inner.trim_end_matches('\\').len()).is_multiple_of(2)
            }
            Kind::String => !has_syntax && (scene.role.is_bare_value() || scene.context.is_value()),
            Kind::QuotedName => scene.is_double_quoted_string(),
            _ => false,
        };
        actual.kind == intended.kind && (is_free || actual.is(intended.text))
    };
    actual.len() == intended.len()
        && actual.iter().zip(&intended).all(is_alike)
        && !ends_open(query, dialect)
}

/// The probe, and then spellings of it that weak checks and escapes let through.
fn variants<'a>(scene: &'a Scene<'_>, probe: &'a str) -> impl Iterator<Item = String> + 'a {
    const SPACES: [&str; 4] = [" ", "/**/", "\t", "\n"];
    let keywords = [Spelling::Same, Spelling::MixedCase, Spelling::Nested];
    let spellings = keywords
        .into_iter()
        .flat_map(|keyword| SPACES.map(|space| (keyword, space)))
        .take(if scene.steps.is_empty() {
            1
        } else {
            usize::MAX
        })
        .map(move |(keyword, space)| respelled(scene, probe, keyword, space));
    spellings.flat_map(move |text| {
        let closers = match scene.mode {
            // A backslash takes up the quote or the backslash that an escape adds. With both kinds
            // of quote in a text, `repr` keeps to single ones.
            Mode::Quoted(quote) if !scene.steps.is_empty() => vec![r"\", "\"", "'"]
                .into_iter()
                .filter(|extra| !extra.contains(quote.close))
                .filter_map(|extra| {
                    let at = text.find(quote.close)?;
                    Some(format!("{}{extra}{}", &text[..at], &text[at..]))
                })
                .collect(),
            _ => Vec::new(),
        };
        std::iter::once(text).chain(closers)
    })
}

fn respelled(scene: &Scene<'_>, probe: &str, keyword: Spelling, space: &str) -> String {
    Lexer::resume(probe, scene.dialect, scene.mode)
        .map(|token| match token.kind {
            Kind::Space if token.text != "\n" => space.to_owned(),
            Kind::Comment if space != "/**/" => token.text.replace(' ', space),
            Kind::Word if is_reserved(&Upper::of(token.text)) => keyword.of(token.text, scene),
            _ => token.text.to_owned(),
        })
        .collect()
}

#[derive(Clone, Copy)]
enum Spelling {
    Same,
    /// `oR`, which a deny-list of `OR` and `or` lacks.
    MixedCase,
    /// `OORR`, which is `OR` once a filter has removed `OR`.
    Nested,
}

impl Spelling {
    fn of(self, keyword: &str, scene: &Scene<'_>) -> String {
        let (first, rest) = keyword.split_at(1);
        let is_removed = || {
            let output = apply(
                scene.steps,
                &format!("{} {keyword}", scene.honest),
                scene.dialect,
            );
            output.is_some_and(|output| !output.to_uppercase().contains(&keyword.to_uppercase()))
        };
        match self {
            Self::MixedCase => first.to_lowercase() + &rest.to_uppercase(),
            Self::Nested if is_removed() => format!("{first}{keyword}{rest}"),
            _ => keyword.to_owned(),
        }
    }
}
