//! Damaged code never crashes a stage, and never makes an injection look clean.

use std::panic::catch_unwind;

use fastrand::Rng;
use sqlsieve::language::Language;
use sqlsieve::probe;
use sqlsieve::rule::Rule;
use sqlsieve::scan::Scan;

use crate::scratch::{fixable, fixtures, random};

#[rustfmt::skip]
const SCRAPS: &[&str] = &[
    "(", ")", "[", "]", "{", "}", "'", "\"", "\"\"\"", "\\", "\n", "\n    ", "\t", "\r", "\0", "#", "//", "/*", ":", ";", ",", ".", "!", "$",
    "%", "%(", "{{", "{%", "é", "€", "\u{a0}", "f'{", "r#\"", "\\x", "\\u{", "\\g<", "=", "=>", "|", "&mut ", "?", "@", "*", "def ", "class ",
    "lambda ", "break", "continue", "return ", "yield ", "global ", "else", "fn ", "impl ", "mod ", "loop ", "m!(", "matches!(", "vec![", "format!(",
];

fn mutated(text: &str, random: &mut Rng) -> String {
    let mut text = text.to_owned();
    for _ in 0..random.usize(1..8) {
        let mut range = |longest| {
            let start = text.floor_char_boundary(random.usize(..=text.len()));
            start..text.floor_char_boundary(start + random.usize(..longest))
        };
        let (replaced, copied) = (range(12), range(80));
        let scrap = match random.u8(..4) {
            0 => String::new(),
            1 => text[copied].to_owned(),
            _ => SCRAPS[random.usize(..SCRAPS.len())].to_owned(),
        };
        text.replace_range(replaced, &scrap);
    }
    text
}

/// `ROUNDS` asks for a longer run.
fn rounds() -> usize {
    std::env::var("ROUNDS").map_or(3, |rounds| rounds.parse().unwrap())
}

/// Code that mostly still parses, so that the later stages get to see it.
fn reworded(text: &str, random: &mut Rng) -> String {
    let pattern = regex::Regex::new(r"\{[^{}\n]*\}|%s|\w+").unwrap();
    let words: Vec<_> = pattern.find_iter(text).collect();
    let (mut result, mut copied) = (String::new(), 0);
    for word in &words {
        let is_sql =
            |text: &str| text.starts_with(['{', '%']) || !text.contains(char::is_lowercase);
        let other = words[random.usize(..words.len())].as_str();
        let odds = if is_sql(word.as_str()) { 3 } else { 12 };
        if is_sql(other) == is_sql(word.as_str()) && random.u8(..odds) == 0 {
            result.extend([&text[copied..word.start()], other]);
            copied = word.end();
        }
    }
    result + &text[copied..]
}

#[test]
fn no_stage_panics_on_reworded_code() {
    let (mut fixtures, mut random) = (fixtures(), random(""));
    fixtures.extend(fixable());
    for fixture in fixtures.iter().cycle().take(rounds() * fixtures.len()) {
        let text = reworded(&fixture.text, &mut random);
        let problems = format!("{:?}", fixture.scan(&text).problems);
        assert!(!problems.contains("bug"), "{problems}\n{text}");
    }
}

#[test]
fn no_stage_panics_on_damaged_code() {
    let (fixtures, mut random) = (fixtures(), random(""));
    for fixture in fixtures.iter().cycle().take(rounds() * fixtures.len()) {
        let (text, template) = (
            mutated(&fixture.text, &mut random),
            mutated("{a.b!r:>3} %(c)s ${d} {{ e|int }} \\1", &mut random),
        );
        let built = catch_unwind(|| probe::build_graphs(fixture.language, &text));
        assert!(built.is_ok(), "{text}");
        assert!(
            catch_unwind(|| probe::read_template(&template)).is_ok(),
            "{template:?}"
        );
        let problems = format!("{:?}", fixture.scan(&text).problems);
        assert!(!problems.contains("bug"), "{problems}\n{text}");
    }
}

fn injections(report: &Scan) -> usize {
    let rules = report.entries.iter().map(|entry| entry.finding.rule);
    rules.filter(|&rule| rule == Rule::SqlInjection).count()
}

#[test]
fn a_half_typed_line_never_hides_an_injection() {
    let mut faults = Vec::new();
    for fixture in fixtures() {
        let mut random = random(&fixture.name);
        let before = injections(&fixture.scan(&fixture.text));
        let unfinished: &[&str] = match fixture.language {
            Language::Python => &[
                "other = call(",
                "other = [1,",
                "other.",
                "other = ",
                "if other",
                "def other(",
                "other = 'abc",
                "other)",
                "other = \"\"\"",
            ],
            Language::Rust => &[
                "let other = call(",
                "let other = ",
                "other.",
                "if other {",
                "fn other(",
                "let other = \"abc",
                "other)",
                "}",
                "/* other",
            ],
        };
        for _ in (0..4).filter(|_| before > 0) {
            let mut lines: Vec<_> = fixture.text.lines().map(str::to_owned).collect();
            let at = random.usize(..lines.len());
            // A function that loses its decorator or attribute is no handler any more.
            if at > 0 && lines[at - 1].trim_start().starts_with(['@', '#']) {
                continue;
            }
            let indentation = lines[at].len() - lines[at].trim_start().len();
            let line = unfinished[random.usize(..unfinished.len())];
            lines.insert(at, format!("{:indentation$}{line}", ""));
            let text = lines.join("\n");
            let report = fixture.scan(&text);
            let is_broken = probe::parsed(fixture.language, &text).is_none();
            if is_broken && report.problems.is_empty() && injections(&report) < before {
                faults.push(format!("{}:{}: {line}", fixture.name, at + 1));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
