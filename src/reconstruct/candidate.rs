//! Turns probes into attacks that get past a hole's checks and transforms.

use super::Exposure;
use super::encoding::{encode, substitute};
use super::probe::probes;
use super::scene::Scene;
use super::steps::{apply, disguise};
use crate::sql::{Dialect, Kind, Lexer, Mode, Token, Upper, is_reserved, tokens};
use crate::template::{Encoding, Query};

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

const MAX_CANDIDATES: usize = 3;

/// Inputs that change the structure of the query and leave it valid, the plainest first.
pub fn candidates(query: &Query, hole: usize, exposure: &Exposure) -> Vec<Candidate> {
    let Some(scene) = Scene::find(query, hole, exposure) else {
        return Vec::new();
    };
    let honest = tokens(&scene.text, scene.dialect);
    let mut found: Vec<Candidate> = Vec::new();
    for probes in probes(&scene) {
        // One family's probes are the same attack, ever more terse.
        let attack = probes
            .iter()
            .find_map(|probe| deliver(&scene, probe, &honest));
        found.extend(attack.filter(|attack| !found.contains(attack)));
        if found.len() == MAX_CANDIDATES {
            break;
        }
    }
    found
}

/// The twins of one of the hole's candidates.
pub fn twins(
    query: &Query,
    hole: usize,
    exposure: &Exposure,
    candidate: &Candidate,
) -> Option<Twins> {
    let scene = Scene::find(query, hole, exposure)?;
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
        kinds(&intended) != kinds(honest) || scene.in_body || scene.context.is_nested();
    if !breaks_out || !is_well_formed(scene, &intended_text, &intended, honest) {
        return None;
    }
    variants(scene, probe).find_map(|variant| {
        let input = disguise(scene.steps, &variant);
        let query = scene.with(&apply(scene.steps, &input, scene.dialect)?);
        let is_intended = query == intended_text
            || (!scene.in_body && reads_alike(&query, &intended, scene.dialect));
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
        && (!scene.is_repeated() || super::grammar::is_no_worse(text, &scene.text))
}

fn ends_open(text: &str, dialect: Dialect) -> bool {
    let mut lexer = Lexer::new(text, dialect);
    lexer.by_ref().for_each(drop);
    lexer.mode().is_quoted() || matches!(lexer.mode(), Mode::BlockComment { .. })
}

fn reads_alike(query: &str, intended: &[Token<'_>], dialect: Dialect) -> bool {
    let actual = tokens(query, dialect);
    let is_alike = |(actual, intended): (&Token<'_>, &Token<'_>)| {
        actual.kind == intended.kind
            && match actual.kind {
                Kind::String => true,
                Kind::QuotedName if dialect.has_double_quoted_strings() => {
                    actual.is(intended.text) || actual.text.contains('\\')
                }
                _ => actual.is(intended.text),
            }
    };
    actual.len() == intended.len()
        && actual.iter().zip(intended).all(is_alike)
        && !ends_open(query, dialect)
}

/// The probe, and then spellings of it that weak checks and escapes let through.
fn variants<'a>(scene: &'a Scene<'_>, probe: &'a str) -> impl Iterator<Item = String> + 'a {
    const SPACES: [&str; 4] = [" ", "/**/", "\t", "\n"];
    let keywords: [fn(&str) -> String; 3] = [str::to_owned, mixed_case, nested];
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

fn respelled(scene: &Scene<'_>, probe: &str, keyword: fn(&str) -> String, space: &str) -> String {
    Lexer::resume(probe, scene.dialect, scene.mode)
        .map(|token| match token.kind {
            Kind::Space if token.text != "\n" => space.to_owned(),
            Kind::Comment if space != "/**/" => token.text.replace(' ', space),
            Kind::Word if is_reserved(&Upper::of(token.text)) => keyword(token.text),
            _ => token.text.to_owned(),
        })
        .collect()
}

/// `oR`, which a deny-list of `OR` and `or` lacks.
fn mixed_case(keyword: &str) -> String {
    keyword[..1].to_lowercase() + &keyword[1..].to_uppercase()
}

/// `OORR`, which is `OR` once a filter has removed `OR`.
fn nested(keyword: &str) -> String {
    format!("{}{keyword}{}", &keyword[..1], &keyword[1..])
}
