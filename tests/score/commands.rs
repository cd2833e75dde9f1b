use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::{ATTACK, HONEST, model_file};

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Run {
    fn field(&self, name: &str) -> Value {
        let rows = self
            .stdout
            .lines()
            .map(|line| line.parse::<Value>().unwrap());
        rows.map(|row| row[name].clone()).collect()
    }
}

fn sqlsieve(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sqlsieve"));
    command.args(arguments);
    command
}

/// Runs a command whose last argument names a file with these contents.
fn run(arguments: &[&str], contents: impl AsRef<[u8]>) -> Run {
    let folder = tempfile::tempdir().unwrap();
    if !contents.as_ref().is_empty() {
        std::fs::write(folder.path().join(arguments.last().unwrap()), contents).unwrap();
    }
    let output = sqlsieve(arguments).current_dir(&folder).output().unwrap();
    Run {
        status: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

fn score_file(name: &str, contents: impl AsRef<[u8]>) -> Run {
    run(&["score", "--format=json", "--file", name], contents)
}

fn labelled(rows: &[(&str, u8)]) -> String {
    let line = |(text, label): &(&str, u8)| json!({"text": text, "label": label}).to_string();
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

#[test]
fn the_status_says_whether_there_was_an_injection() {
    assert_eq!(run(&["score", HONEST], "").status, 0);
    assert_eq!(run(&["score", HONEST, ATTACK], "").status, 1);
    assert_eq!(run(&["score", "--threshold=1", ATTACK], "").status, 0);
    assert_eq!(run(&["score", "--threshold=50", ATTACK], "").status, 2);
    assert_eq!(
        run(&["score", "--model=missing.onnx", ATTACK], "").status,
        2
    );
    assert_eq!(score_file("missing.txt", "").status, 2);
}

#[test]
fn a_query_cannot_drive_the_terminal() {
    let stdout = run(&["score", "hello\x1b[2J\nworld"], "").stdout;
    assert!(stdout.ends_with("hello\\u{1b}[2J\\nworld\n"), "{stdout}");
}

#[test]
fn a_pipe_is_answered_line_by_line() {
    let mut child = sqlsieve(&["score", "--format=json"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (query, injection) in [("a", false), (ATTACK, true), ("", false), (HONEST, false)] {
        writeln!(input, "{query}").unwrap();
        let answer: Value = answers.next().unwrap().unwrap().parse().unwrap();
        assert_eq!(answer["injection"], injection);
    }
    drop(input);
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn files_are_read_as_people_save_them() {
    let clean = score_file("log.txt", format!("{ATTACK}\ncafé\n")).stdout;
    let windows = format!("\u{feff}{ATTACK}\r\ncafé");
    assert_eq!(score_file("log.txt", windows).stdout, clean);
    let latin1 = [ATTACK.as_bytes(), b"\ncaf\xe9\n"].concat();
    assert_eq!(score_file("log.txt", latin1).stdout, clean);
    let jsonl = format!("\u{feff}{}\r\n\r\n", labelled(&[(ATTACK, 1), ("café", 0)]));
    assert_eq!(score_file("LOG.JSONL", jsonl).stdout, clean);

    let utf16 = score_file("log.txt", b"\xff\xfea\0\n\0");
    assert_eq!(utf16.status, 2);
    assert!(utf16.stderr.contains("UTF-16"));
}

#[test]
fn a_bad_line_is_named_and_the_rest_are_scored() {
    let lines = format!("{{\"query\": 1}}\n[\"x\"]\n{}", labelled(&[(ATTACK, 1)]));
    let run = score_file("log.jsonl", lines);
    assert_eq!(run.status, 2);
    assert_eq!(run.field("injection"), json!([null, null, true]));
    assert!(
        run.stderr
            .contains("log.jsonl, line 1: missing field `text`")
    );
    assert!(run.stderr.contains("log.jsonl, line 2: not a JSON object"));
}

#[test]
fn a_line_past_the_limit_is_refused() {
    let run = score_file("log.txt", format!("{}\n{ATTACK}", "a".repeat(17 << 20)));
    assert_eq!(run.status, 2);
    assert_eq!(run.field("injection"), json!([null, true]));
    assert!(run.stderr.contains("line 1: longer than 16 MiB"));
}

#[test]
fn evaluate_computes_the_figures() {
    let rows = [
        (ATTACK, 1),
        (ATTACK, 0),
        (HONEST, 1),
        (HONEST, 1),
        (HONEST, 0),
    ];
    let run = run(&["evaluate", "--format=json", "set.jsonl"], labelled(&rows));
    assert_eq!(run.status, 0);
    assert_eq!(run.field("accuracy"), json!([0.4]));
    assert_eq!(run.field("precision"), json!([0.5]));
    assert_eq!(run.field("false_negatives"), json!([2]));
    assert_eq!(run.field("f1"), json!([0.4]));
    assert_eq!(run.field("false_alarm_rate"), json!([0.5]));
}

#[test]
fn evaluate_compares_models_and_gives_no_f1_without_attacks() {
    let [default, paper] = ["default.onnx", "paper.onnx"]
        .map(|name| format!("--model={}", model_file(name).display()));
    let run = run(
        &["evaluate", &default, &paper, "set.jsonl"],
        labelled(&[("alice", 0)]),
    );
    let rows: Vec<&str> = run.stdout.lines().skip(1).collect();
    assert_eq!(rows.len(), 2);
    for row in rows {
        let cells: Vec<&str> = row.split_whitespace().rev().skip(2).take(5).collect();
        assert_eq!(cells, ["0.00%", "-", "-", "-", "100.00%"]);
    }
}

#[test]
fn evaluate_gives_no_figures_from_a_bad_file() {
    for (contents, message) in [
        (
            labelled(&[(HONEST, 0), (HONEST, 2)]),
            "line 2: `label` must be 0 or 1",
        ),
        ("\n".to_owned(), "has no labelled texts"),
    ] {
        let run = run(&["evaluate", "set.jsonl"], contents);
        assert_eq!((run.status, run.stdout.as_str()), (2, ""));
        assert!(run.stderr.contains(message), "{}", run.stderr);
    }
}
