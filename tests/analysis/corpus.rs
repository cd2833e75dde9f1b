//! Runs the fixtures in `test-corpus/`, whose right answers are on the lines that splice a value.
//!
//! A file is a project of its own, and so is each folder in `projects/`. A line with `expect: ok`
//! has no finding at all above a note, and no line without an expectation has an error or warning.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use sqlsieve::rule::Rule;
use sqlsieve::scan::Options;

/// The files of a project, by their paths from its root.
pub type Files = BTreeMap<PathBuf, String>;

/// The worst rule that is reported on each line.
pub type Verdicts = BTreeMap<(PathBuf, usize), Rule>;

#[test]
fn every_fixture_gets_its_expected_answer() {
    let projects = projects();
    assert!(projects.len() > 100, "the corpus was not found");
    let faults: Vec<_> = projects
        .iter()
        .flat_map(|(name, files)| faults(name, files))
        .collect();
    assert!(
        faults.is_empty(),
        "{} wrong answers:\n{}",
        faults.len(),
        faults.join("\n")
    );
}

#[test]
fn an_exhaustive_scan_gives_the_same_answers() {
    projects().iter().for_each(|(name, files)| {
        assert_eq!(verdicts(files, false), verdicts(files, true), "in {name}")
    });
}

#[test]
fn a_scan_without_notes_gives_the_same_errors_and_warnings() {
    for (name, files) in projects() {
        let audited = verdicts(&files, false);
        let expected = audited
            .values()
            .filter(|rule| **rule != Rule::DynamicSql)
            .count();
        let report = crate::scratch::scan_with(&files, Options::default());
        let lines = report
            .entries
            .iter()
            .map(|entry| &entry.finding.splice)
            .map(|splice| (&splice.file.path, splice.start().line));
        assert_eq!(BTreeSet::from_iter(lines).len(), expected, "in {name}");
    }
}

fn faults(name: &str, files: &Files) -> Vec<String> {
    let verdicts = verdicts(files, false);
    let mut faults = Vec::new();
    for (path, text) in files {
        for (line, code) in (1..).zip(text.lines()) {
            let found = match verdicts.get(&(path.clone(), line)) {
                Some(Rule::SqlInjection) => "error",
                Some(Rule::UnescapedSql) => "warning",
                Some(Rule::DynamicSql) => "note",
                None => "safe",
            };
            let expected = code
                .split_once("expect: ")
                .and_then(|(_, rest)| rest.split_whitespace().next())
                .unwrap_or("ok");
            if found != expected && !(expected == "ok" && matches!(found, "safe" | "note")) {
                faults.push(format!(
                    "{name}: {}:{line}: expected {expected}, found {found}: {}",
                    path.display(),
                    code.trim()
                ));
            }
        }
    }
    faults
}

pub fn verdicts(files: &Files, exhaustive: bool) -> Verdicts {
    let options = Options {
        audit: true,
        exhaustive,
        ..Options::default()
    };
    let report = crate::scratch::scan_with(files, options);
    assert!(report.problems.is_empty(), "{:?}", report.problems);
    let mut verdicts = Verdicts::new();
    for finding in report.entries.iter().map(|entry| &entry.finding) {
        let worst = verdicts
            .entry((
                finding.splice.file.path.clone(),
                finding.splice.start().line,
            ))
            .or_insert(finding.rule);
        *worst = finding.rule.max(*worst);
    }
    verdicts
}

pub fn projects() -> Vec<(String, Files)> {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("test-corpus");
    let read = |root: &Path, file: &Path| {
        (
            file.strip_prefix(root).unwrap().to_owned(),
            fs::read_to_string(file).unwrap(),
        )
    };
    let mut projects = Vec::new();
    for folder in ["cases", "libraries", "python", "rust"] {
        for file in files_in(&corpus.join(folder)) {
            // A fixture is named for its library, and must not hide that from its own imports.
            let name = Path::new("app").with_extension(file.extension().unwrap());
            projects.push((
                read(&corpus, &file).0.display().to_string(),
                Files::from([(name, read(&corpus, &file).1)]),
            ));
        }
    }
    for root in fs::read_dir(corpus.join("projects"))
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path())
    {
        projects.push((
            root.strip_prefix(&corpus).unwrap().display().to_string(),
            files_in(&root)
                .iter()
                .map(|file| read(&root, file))
                .collect(),
        ));
    }
    projects
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    entries
        .flat_map(|path| {
            if path.is_dir() {
                files_in(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}
