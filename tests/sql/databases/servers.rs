//! Scans generated Python programs, runs them with real drivers, and lets the database judge.
//!
//! `.ci/databases` starts the servers and runs these tests.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::{env, fs};

use serde::Deserialize;
use serde_json::json;
use sqlsieve::Detector;
use sqlsieve::sql::Dialect;

use super::Tally;
use super::cases::{Defence, Statement, defences, statements};

const FEWEST_PROGRAMS: usize = 500;
const RANDOM_INPUTS: usize = 40;

#[test]
#[ignore = "needs Python and Flask: run .ci/databases"]
fn sqlite() {
    check(Dialect::Sqlite, "sqlite3", r#"{"database": ":memory:"}"#);
}

#[test]
#[ignore = "needs a server: run .ci/databases"]
fn postgresql() {
    check(
        Dialect::Postgresql,
        "psycopg2",
        &setting("SQLSIEVE_POSTGRESQL"),
    );
}

#[test]
#[ignore = "needs a server: run .ci/databases"]
fn mariadb() {
    check(Dialect::Mysql, "pymysql", &setting("SQLSIEVE_MARIADB"));
}

fn setting(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("{name} is not set: run .ci/databases"))
}

fn check(dialect: Dialect, driver: &str, options: &str) {
    let folder = tempfile::tempdir().unwrap();
    let programs = generate(folder.path(), dialect, driver);
    let findings = scan(folder.path(), &[]);
    let mut subject = Subject::start(driver, options);
    let mut tally = Tally::default();
    let mut fixable = Vec::new();
    let (mut working, mut safe, mut breaches, mut pairs) = (0, 0, Vec::new(), Vec::new());
    for program in &programs {
        let honest = subject.run(program, [program.honest.as_str()]).remove(0);
        // A program that fails for honest input, as a prefix before a number does, is left out.
        if honest.effect.is_none() {
            continue;
        }
        working += 1;
        let case = &program.case;
        if let Some(finding) = findings
            .get(&program.path)
            .filter(|finding| finding.fix.is_some())
        {
            fixable.push((program, finding, honest.clone()));
        }
        match findings.get(&program.path) {
            Some(finding) if finding.level == "note" => {}
            Some(Finding { witness: None, .. }) => tally.without_witness.push(case.clone()),
            Some(Finding {
                witness: Some(witness),
                ..
            }) => {
                let attack = subject.run(program, [witness.input.as_str()]).remove(0);
                match refutation(witness, &attack, &honest) {
                    Some(fault) => tally
                        .refuted
                        .push(format!("{case} ¦ {} ¦ {fault}", witness.query)),
                    None => {
                        tally.confirmed += 1;
                        pairs.push((witness.query.clone(), honest.sent.unwrap()));
                    }
                }
            }
            None => {
                safe += 1;
                let breach = breach(&mut subject, program, &honest, &findings);
                breaches.extend(breach.map(|breach| format!("{case} ¦ {breach}")));
            }
        }
    }
    println!(
        "{driver}: {working} programs, {safe} safe, {} of them breached",
        breaches.len()
    );
    print_scores(driver, &pairs);
    let wrong_fixes = check_fixes(folder.path(), &mut subject, &fixable, driver);
    breaches
        .iter()
        .for_each(|breach| println!("breached: {breach}"));
    tally.check(driver);
    assert!(breaches.is_empty());
    assert!(wrong_fixes.is_empty(), "{wrong_fixes:#?}");
    assert!(working >= FEWEST_PROGRAMS);
}

fn refutation(witness: &Witness, attack: &Outcome, honest: &Outcome) -> Option<String> {
    Some(if attack.sent.as_ref() != Some(&witness.query) {
        format!("the program sent {:?}", attack.sent)
    } else if let Some(error) = &attack.error {
        error.clone()
    } else if attack.effect == honest.effect {
        "same effect".to_owned()
    } else if honest.structure.is_some() && attack.structure == honest.structure {
        "same structure".to_owned()
    } else if attack.rows < honest.rows.min(Some(8)) {
        "rows were lost".to_owned()
    } else {
        return None;
    })
}

/// An input that changes the structure of a statement that was called safe.
fn breach(
    subject: &mut Subject,
    program: &Program,
    honest: &Outcome,
    findings: &HashMap<PathBuf, Finding>,
) -> Option<String> {
    #[rustfmt::skip]
    const PIECES: [&str; 30] = [
        "'", "'", "\"", "`", "\\", "\\", "--", "-- ", "#", "/*", "*/", ";", "$$", "\0", "\n", " ",
        ")", ",", "%27", "&#x27;", "’", "ʼ", "＇", "é", "😀", "x", "1", "id", " OR 1=1", "||",
    ];
    let mut rng = fastrand::Rng::with_seed(program.number as u64);
    let random = |_| -> String {
        let start = if rng.bool() {
            program.honest.as_str()
        } else {
            ""
        };
        (0..rng.usize(1..6)).fold(start.to_owned(), |text, _| {
            text + rng.choice(PIECES).unwrap()
        })
    };
    let mut inputs: Vec<_> = (0..RANDOM_INPUTS).map(random).collect();
    // Whatever works on the same statement behind a weaker defence.
    let siblings = program
        .siblings
        .iter()
        .filter_map(|path| findings.get(path)?.witness.as_ref());
    inputs.extend(siblings.map(|witness| witness.input.clone()));
    inputs.sort();
    inputs.dedup();

    // SQLite reads a quoted name that it does not know as a string.
    let unknown = subject.run(program, ["unknown"]).remove(0);
    let signs = |text: &str| text.replace(|c: char| c.is_alphanumeric() || "_.\n".contains(c), "");
    let outcomes = subject.run(program, inputs.iter().map(String::as_str));
    inputs.iter().zip(outcomes).find_map(|(input, outcome)| {
        let sent = outcome.sent.as_ref()?;
        // Another word or number in the same place is what the code means to allow.
        let is_other_word = signs(sent) == signs(honest.sent.as_ref()?);
        let is_changed = match outcome.error {
            // A NUL ends the text for some drivers. Between quotes, the whole statement is refused.
            Some(_) => outcome.is_syntax_error && !sent.contains('\0'),
            None => ![honest, &unknown].iter().any(|usual| {
                usual.structure == outcome.structure && usual.status == outcome.status
            }),
        };
        (is_changed && !is_other_word).then(|| format!("{input:?} gives {outcome:?}"))
    })
}

/// Fixes the programs. Each must do the same for honest input, and be deaf to its witness.
fn check_fixes(
    folder: &Path,
    subject: &mut Subject,
    fixable: &[(&Program, &Finding, Outcome)],
    driver: &str,
) -> Vec<String> {
    let remaining = scan(folder, &["--fix"]);
    let mut wrong = Vec::new();
    for (program, finding, before) in fixable {
        let attack = finding
            .witness
            .as_ref()
            .map_or("'", |witness| &witness.input);
        let outcomes = subject.run(program, [program.honest.as_str(), attack]);
        let (honest, attack) = (&outcomes[0], &outcomes[1]);
        let is_deaf =
            attack.sent.is_none() || (attack.sent == honest.sent && !attack.is_syntax_error);
        if honest.effect != before.effect || !is_deaf || remaining.contains_key(&program.path) {
            wrong.push(format!("{} ¦ {honest:?} ¦ {attack:?}", program.case));
        }
    }
    println!(
        "{driver}: {} programs fixed, {} of them wrongly",
        fixable.len(),
        wrong.len()
    );
    assert!(!fixable.is_empty());
    wrong
}

/// How the model sees the confirmed witnesses and their honest twins.
fn print_scores(driver: &str, pairs: &[(String, String)]) {
    let detector = Detector::embedded().unwrap();
    let is_flagged = |text: &str| detector.score(text).unwrap() > 0.5;
    let missed: Vec<_> = pairs
        .iter()
        .filter(|(attack, _)| !is_flagged(attack))
        .collect();
    let alarms: Vec<_> = pairs
        .iter()
        .filter(|(_, honest)| is_flagged(honest))
        .collect();
    missed
        .iter()
        .for_each(|(attack, _)| println!("low score: {attack:?}"));
    alarms
        .iter()
        .for_each(|(_, honest)| println!("high score: {honest:?}"));
    println!(
        "{driver}: of {} confirmed witnesses, {} score over 0.5, and {} of their honest twins do",
        pairs.len(),
        pairs.len() - missed.len(),
        alarms.len(),
    );
}

struct Program {
    number: usize,
    path: PathBuf,
    case: String,
    honest: String,
    /// The programs with the same statement.
    siblings: Vec<PathBuf>,
}

fn generate(folder: &Path, dialect: Dialect, driver: &str) -> Vec<Program> {
    let defences = defences(dialect);
    let mut programs = Vec::new();
    for (row, statement) in statements(dialect).iter().enumerate() {
        let path = |column| folder.join(format!("app_{row}_{column}.py"));
        for (column, defence) in defences
            .iter()
            .enumerate()
            .filter(|(_, d)| d.suits(statement))
        {
            let number = programs.len();
            fs::write(path(column), source(statement, defence, driver, number)).unwrap();
            programs.push(Program {
                number,
                path: path(column),
                case: format!("{} ¦ {}", statement.text, defence.python),
                honest: defence.honest.replace("{}", statement.honest),
                siblings: (0..defences.len()).map(path).collect(),
            });
        }
    }
    programs
}

/// Programs take turns at the ways to build a string.
fn source(statement: &Statement, defence: &Defence, driver: &str, number: usize) -> String {
    let literal = json!(statement.text).to_string();
    let (head, tail) = literal.split_at(literal.find(' ').unwrap_or(1));
    let statements = match number % 5 {
        0 => format!("sql = f{}", literal.replace("{}", "{value}")),
        1 => format!("sql = {}.format(value)", literal.replace("{}", "{0}")),
        2 => format!("sql = {}", literal.replace("{}", "\" + value + \"")),
        3 => format!(
            "sql = {} % {{'v': value}}",
            literal.replace('%', "%%").replace("{}", "%(v)s")
        ),
        _ => format!(
            "sql = {head}\"\n    sql += f\"{}",
            tail.replace("{}", "{value}")
        ),
    };
    let is_bound = statement.text.contains('?') || statement.text.contains("%s");
    let values = if is_bound { r#", ("guest",)"# } else { "" };
    let defence = defence.python;
    format!(
        r#"import html
import json
import re
import shlex
from urllib.parse import unquote

import {driver}
from flask import Flask, abort, request

app = Flask(__name__)
db = {driver}.connect()


@app.get("/")
def view():
    value = request.args["v"]
    {defence}
    {statements}
    db.cursor().execute(sql{values})
"#
    )
}

#[derive(Deserialize)]
struct Finding {
    path: PathBuf,
    level: String,
    witness: Option<Witness>,
    fix: Option<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
struct Witness {
    input: String,
    query: String,
}

fn scan(folder: &Path, options: &[&str]) -> HashMap<PathBuf, Finding> {
    #[derive(Deserialize)]
    struct Report {
        findings: Vec<Finding>,
    }
    let output = Command::new(env!("CARGO_BIN_EXE_sqlsieve"))
        .args(["scan", "--audit", "--format", "json", "--fail-on", "never"])
        .args(options)
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let report: Report = serde_json::from_slice(&output.stdout).unwrap();
    let findings = report.findings.into_iter();
    findings
        .map(|finding| (folder.join(&finding.path), finding))
        .collect()
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Outcome {
    /// The text that the program gave the driver, unless it refused the input.
    sent: Option<String>,
    error: Option<String>,
    is_syntax_error: bool,
    /// The database's own account of the statement, without its constants.
    structure: Option<String>,
    /// Where PostgreSQL gives no such account, the kind of the last statement that it ran.
    status: Option<String>,
    effect: Option<String>,
    /// How many rows the tables hold afterwards.
    rows: Option<usize>,
}

/// The Python process that runs the programs.
struct Subject {
    process: Child,
    output: BufReader<ChildStdout>,
}

impl Subject {
    fn start(driver: &str, options: &str) -> Self {
        let script = concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/sql/databases/subject.py"
        );
        let mut process = Command::new(setting("SQLSIEVE_PYTHON"))
            .args([script, driver, options])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let output = BufReader::new(process.stdout.take().unwrap());
        Self { process, output }
    }

    fn run<'a>(
        &mut self,
        program: &Program,
        inputs: impl IntoIterator<Item = &'a str>,
    ) -> Vec<Outcome> {
        let request = json!({"program": program.path, "inputs": Vec::from_iter(inputs)});
        writeln!(self.process.stdin.as_ref().unwrap(), "{request}").unwrap();
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }
}

impl Drop for Subject {
    fn drop(&mut self) {
        // Waiting closes its input first, which ends it.
        self.process.wait().unwrap();
    }
}
