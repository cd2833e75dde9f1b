//! Says why an escape that the code applies does not hold.

use super::proof::Reach;
use super::sites::Site;
use super::texts::bounds;
use super::verdict::least_reach;
use super::{Context, Stance};
use crate::sql::{Dialect, Mode};
use crate::template::{Encoding, Step, Transform};

/// One sentence with no scanned text in it. `None` if no step looks like an escape.
pub fn failed_escape(steps: &[Step], site: &Site, dialect: Dialect) -> Option<String> {
    undone(steps, site, dialect).or_else(|| unsuited(steps, site, dialect))
}

/// Whether a step looks like an escape for SQL, so that a bound value would keep its marks.
pub fn is_escaped(steps: &[Step]) -> bool {
    let is_for_sql = |escape: &Escape| {
        !matches!(
            escape,
            Escape::Removes(_) | Escape::Foreign(_, "HTML" | "URLs")
        )
    };
    let adds_backslashes = |step: &Step| {
        matches!(
            step,
            Step::Transform(Transform::Replace { to, .. } | Transform::ReplacePattern { to, .. })
                if to.contains(['\\', '\''])
        )
    };
    steps
        .iter()
        .any(|step| adds_backslashes(step) || Escape::of(step).iter().any(is_for_sql))
}

/// The value was safe until a later step.
fn undone(steps: &[Step], site: &Site, dialect: Dialect) -> Option<String> {
    const MAX_STEPS: usize = 32;
    let is_safe = |steps| least_reach(&bounds(steps, dialect), site, dialect) != Reach::Anything;
    let safe_steps = (1..steps.len().min(MAX_STEPS)).rfind(|count| is_safe(&steps[..*count]))?;
    let sentence = match &steps[safe_steps] {
        Step::Transform(Transform::Slice { .. } | Transform::Part | Transform::Trim { .. }) => {
            "the value is cut after it is escaped, which can split an escape in two"
        }
        Step::Transform(Transform::Encode(
            Encoding::UrlDecode
            | Encoding::HtmlUnescape
            | Encoding::Base64Decode
            | Encoding::Decode,
        )) => {
            "the value is decoded after it is escaped or checked, which can bring any character back"
        }
        Step::Transform(Transform::Encode(_)) => return None,
        _ => "a later replacement undoes the escape or check",
    };
    Some(sentence.to_owned())
}

/// The escape was made for another place, database or language.
fn unsuited(steps: &[Step], site: &Site, dialect: Dialect) -> Option<String> {
    let escapes: Vec<_> = steps.iter().flat_map(Escape::of).collect();
    let quote = match site.mode {
        Mode::Quoted(quote) | Mode::Escaped(quote) => Some(quote),
        _ => None,
    };
    let close = quote.map(|quote| quote.close);
    let escape = escapes
        .iter()
        .rfind(|escape| close.is_some() && escape.quote() == close)
        .or_else(|| escapes.iter().rfind(|escape| **escape != Escape::Wildcards))
        .or(escapes.last())?;
    let database = dialect.name();
    let reads_backslashes = quote.map_or(dialect.reads_backslashes('\''), |q| q.backslashes);
    let is_bare = site.context.stance() != Stance::Quoted;
    Some(match *escape {
        Escape::Wildcards => "escaping LIKE wildcards leaves quotes as they are".to_owned(),
        Escape::Foreign(what, language) => {
            format!("{what} follows the rules of {language}, not those of {database}")
        }
        _ if site.context == Context::NestedSql => {
            "the database removes one level of escapes before it runs the string".to_owned()
        }
        _ if site.in_body || site.context == Context::DollarQuoted => {
            "escaping quotes does not stop a dollar quote from ending the text".to_owned()
        }
        _ if site.context == Context::Comment => {
            "escaping quotes does not stop the value from ending the comment".to_owned()
        }
        Escape::Unescaped => {
            "the helper adds quotes but does not escape those in the name".to_owned()
        }
        Escape::Whole if !is_bare => {
            "the escaper adds its own quotes, so the value needs none around it".to_owned()
        }
        Escape::Doubles(_) | Escape::Backslashes(_) | Escape::Removes(_) if is_bare => {
            "the value is not between quotes, so an attack needs none".to_owned()
        }
        _ if !is_bare && escape.quote() != close => format!(
            "the escape handles {}, but {} ends the text here",
            escape.quote()?,
            close?
        ),
        Escape::Backslashes(_) if !reads_backslashes => {
            format!("{database} does not read a backslash as an escape here")
        }
        Escape::Backslashes(_) => {
            "backslashes are not escaped first, so one in the value cancels the quote's".to_owned()
        }
        Escape::Doubles(_) if dialect == Dialect::Bigquery => {
            format!("{database} does not read a doubled quote as an escape")
        }
        _ if reads_backslashes => {
            format!(
                "{database} reads a backslash as an escape, and backslashes are left as they are"
            )
        }
        _ => return None,
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Escape {
    Doubles(char),
    Backslashes(char),
    Removes(char),
    /// Gives a whole token, quotes included.
    Whole,
    Unescaped,
    Wildcards,
    Foreign(&'static str, &'static str),
}

impl Escape {
    fn of(step: &Step) -> Vec<Self> {
        let Step::Transform(transform) = step else {
            return Vec::new();
        };
        match transform {
            Transform::Replace { from, to } | Transform::ReplacePattern { pattern: from, to } => {
                let from = from.parse().ok();
                Vec::from_iter(from.and_then(|from| Self::of_replacement(from, to)))
            }
            Transform::Characters(table) => table
                .iter()
                .filter_map(|(from, to)| Self::of_replacement(*from, to))
                .collect(),
            Transform::Encode(encoding) => match encoding {
                Encoding::DoubledQuotes => vec![Self::Doubles('\'')],
                Encoding::Backslashes => vec![Self::Backslashes('"'), Self::Backslashes('\'')],
                Encoding::SqlLiteral | Encoding::SqlIdentifier | Encoding::DoubledQuotesLiteral => {
                    vec![Self::Whole]
                }
                Encoding::UnescapedIdentifier => vec![Self::Unescaped],
                Encoding::HtmlEscape => vec![Self::Foreign("the escape", "HTML")],
                Encoding::UrlEncode => vec![Self::Foreign("the encoding", "URLs")],
                Encoding::Json => vec![Self::Foreign("the quoting", "JSON")],
                Encoding::PythonRepr => vec![Self::Foreign("repr() quoting", "Python")],
                Encoding::RustDebug => vec![Self::Foreign("{:?} quoting", "Rust")],
                Encoding::ShellQuote => vec![Self::Foreign("the quoting", "the shell")],
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    fn of_replacement(from: char, to: &str) -> Option<Self> {
        match (from, to.strip_suffix(from)) {
            ('%' | '_', Some(escape)) if !escape.is_empty() => Some(Self::Wildcards),
            ('\'' | '"' | '`' | ']', escape) => match escape {
                Some("\\") => Some(Self::Backslashes(from)),
                Some(escape) => (escape.parse() == Ok(from)).then_some(Self::Doubles(from)),
                None => Some(Self::Removes(from)),
            },
            _ => None,
        }
    }

    fn quote(&self) -> Option<char> {
        match self {
            Self::Doubles(quote) | Self::Backslashes(quote) | Self::Removes(quote) => Some(*quote),
            _ => None,
        }
    }
}
