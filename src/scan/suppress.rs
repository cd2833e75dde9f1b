//! Comments that silence a finding: our own, and those written for Bandit and Ruff.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use regex::Regex;
use rustc_hash::FxHashSet;

use super::Message;
use super::project::Project;
use crate::finding::Finding;
use crate::language::Language;
use crate::rule::Rule;
use crate::source::{self, SourceFile};

const OUR_WORD: &str = "sqlsieve";
static OURS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?:#|//)[ \t]*sqlsieve[ \t]*:[ \t]*ignore(?:[ \t]*\[([\w, \t-]*)\])?")
});
static BANDIT: LazyLock<Regex> = LazyLock::new(|| pattern(r"#[ \t]*nosec\b([\w, \t:]*)"));
static RUFF: LazyLock<Regex> = LazyLock::new(|| pattern(r"#[ \t]*noqa[ \t]*:[\w, \t]*\bS608\b"));

fn pattern(pattern: &str) -> Regex {
    Regex::new(&format!("(?i-u){pattern}")).expect("the pattern is valid")
}

/// What silences a finding.
#[derive(Clone, Copy)]
pub(super) enum Suppression {
    /// Our own comment, by its offset in the splice's file.
    Ours(usize),
    OtherTool,
}

/// The comment that silences each finding, if there is one.
pub(super) fn find(findings: &[Finding]) -> Vec<Option<Suppression>> {
    // One generated statement can hold thousands of findings, and is read once.
    let share_lines = |a: &Finding, b: &Finding| {
        Arc::ptr_eq(&a.splice.file, &b.splice.file) && lines_of(a) == lines_of(b)
    };
    let silence = |group: &[Finding]| {
        let silenced = silenced_rules(&group[0]);
        let suppression = |finding: &Finding| {
            let mut silenced = silenced.iter();
            silenced
                .find(|(rule, _)| *rule == finding.rule)
                .map(|(_, suppression)| *suppression)
        };
        group.iter().map(suppression).collect::<Vec<_>>()
    };
    findings
        .par_chunk_by(share_lines)
        .flat_map_iter(silence)
        .collect()
}

/// The whole lines of the statement that holds the splice.
fn lines_of(finding: &Finding) -> Range<usize> {
    let (file, statement) = (&finding.splice.file, &finding.statement);
    file.line_around(statement.start).start..file.line_around(statement.end).end
}

/// What the comments of a finding's statement silence, our own comments first.
fn silenced_rules(finding: &Finding) -> Vec<(Rule, Suppression)> {
    let file = &*finding.splice.file;
    let comments_in = |range: Range<usize>| {
        let text = file.text[range.clone()].to_ascii_lowercase();
        let is_marked = [OUR_WORD, "nosec", "s608"]
            .iter()
            .any(|word| text.contains(word));
        if is_marked {
            comments(file, range)
        } else {
            Vec::new()
        }
    };
    let lines = lines_of(finding);
    let within = comments_in(finding.statement.start..lines.end);
    // A comment that trails the line above is about that line.
    let above = lines.start.checked_sub(1).map(|end| file.line_around(end));
    let above = above.filter(|line| file.text[line.clone()].trim_start().starts_with(['#', '/']));
    let above = above.map_or(Vec::new(), comments_in);

    let mut silenced = Vec::new();
    for directive in within
        .iter()
        .chain(&above)
        .flat_map(|comment| directives(file, comment))
    {
        let rules = directive.names().filter_map(Rule::named);
        silenced.extend(rules.map(|rule| (rule, Suppression::Ours(directive.offset))));
    }
    // Those comments were written about a guess, so they do not silence a traced flow.
    if within
        .into_iter()
        .any(|comment| silences_other_tool(&file.text[comment]))
    {
        silenced.extend(
            [Rule::UnescapedSql, Rule::DynamicSql].map(|rule| (rule, Suppression::OtherTool)),
        );
    }
    silenced
}

/// Our comments that silence nothing, in the files that are reported on.
pub(super) fn unused(project: &Project, used: &FxHashSet<(PathBuf, usize)>) -> Vec<Message> {
    let root = &project.place.root;
    let files: Vec<_> = project.selected_files().collect();
    let marked = files.par_iter().map_init(Vec::new, |bytes, path| {
        source::read_code(root, path, bytes).ok()?;
        memchr::memmem::find(bytes, OUR_WORD.as_bytes())?;
        SourceFile::read(root, path)
            .ok()
            .filter(|file| OURS.is_match(&file.text))
    });
    let unused_in = |file: SourceFile| -> Vec<_> {
        let message = |directive: Directive| Message {
            position: Some(file.position(directive.offset)),
            ..Message::about(project.place.shown(&file.path), directive.fault())
        };
        comments(&file, 0..file.text.len())
            .iter()
            .flat_map(|comment| directives(&file, comment))
            .filter(|directive| !used.contains(&(file.path.clone(), directive.offset)))
            .map(message)
            .collect()
    };
    marked.flatten().flat_map_iter(unused_in).collect()
}

/// One `sqlsieve: ignore[…]`.
struct Directive<'a> {
    offset: usize,
    rules: &'a str,
}

impl Directive<'_> {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.rules
            .split([',', ' ', '\t'])
            .filter(|name| !name.is_empty())
    }

    fn fault(&self) -> String {
        let reason = match self.names().find(|name| Rule::named(name).is_none()) {
            Some(name) => format!("there is no rule `{name}`"),
            None if self.names().next().is_none() => "it must name a rule in brackets".to_owned(),
            None => format!("there is no {} finding here", self.rules),
        };
        format!("unused suppression: {reason}")
    }
}

fn directives<'a>(
    file: &'a SourceFile,
    comment: &Range<usize>,
) -> impl Iterator<Item = Directive<'a>> + use<'a> {
    let start = comment.start;
    OURS.captures_iter(&file.text[comment.clone()])
        .map(move |captures| Directive {
            offset: start + captures.get_match().start(),
            rules: captures.get(1).map_or("", |rules| rules.as_str()),
        })
}

/// `# noqa: S608`, `# nosec B608`, or a `# nosec` that names no test.
fn silences_other_tool(comment: &str) -> bool {
    let is_test_id = |word: &&str| {
        let number = word.strip_prefix(['B', 'b']);
        number.is_some_and(|number| number.parse::<u16>().is_ok())
    };
    RUFF.is_match(comment)
        || BANDIT.captures_iter(comment).any(|captures| {
            let ids: Vec<_> = captures[1]
                .split([',', ' ', '\t', ':'])
                .filter(is_test_id)
                .collect();
            ids.is_empty() || ids.iter().any(|id| id.eq_ignore_ascii_case("B608"))
        })
}

/// The comments in a range that starts outside any string. A parser tells them from text in
/// strings.
fn comments(file: &SourceFile, range: Range<usize>) -> Vec<Range<usize>> {
    let parse = |language| crate::syntax::parse(language, &file.text[range.clone()]);
    let Some(tree) = Language::of(&file.path).and_then(parse) else {
        return Vec::new();
    };

    let mut comments = Vec::new();
    let mut cursor = tree.walk();
    loop {
        let node = cursor.node();
        // In every grammar, comments are among the nodes that may stand anywhere.
        if node.is_extra() && !node.is_error() {
            comments.push(range.start + node.start_byte()..range.start + node.end_byte());
        } else if cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return comments;
            }
        }
    }
}
