//! Exit statuses, messages, and where output goes.

use std::process::Stdio;

use crate::scratch::{ERROR, NOTE, Run, Scratch, WARNING};

#[test]
fn fail_on_decides_the_status() {
    for (code, failing) in [(ERROR, 3), (WARNING, 2), (NOTE, 1), ("x = 1\n", 0)] {
        let project = Scratch::with(&[("a.py", code)]);
        for (rank, level) in ["note", "warning", "error", "never"]
            .into_iter()
            .enumerate()
        {
            project
                .scan(&["--fail-on", level])
                .exits(i32::from(rank < failing));
        }
        project.scan(&[]).exits(i32::from(failing >= 2));
    }
}

#[test]
fn notes_need_audit() {
    let project = Scratch::with(&[("a.py", ERROR), ("b.py", WARNING), ("c.py", NOTE)]);
    let run = project.scan(&[]).finds(&["a.py:7 error", "b.py:4 warning"]);
    run.says("Scanned 3 files in ")
        .says(" s: 1 error, 1 warning\n");
    project
        .scan(&["--audit", "c.py"])
        .exits(0)
        .finds(&["c.py:4 note"]);
}

#[test]
fn bad_arguments_are_named() {
    let project = Scratch::with(&[("a.py", ERROR)]);
    for (arguments, message) in [
        (&["a.py", "missing.py"][..], "cannot scan missing.py"),
        (&["--nope"], "--nope"),
        (&["--threshold", "2"], "from 0 to 1"),
        (&["--also", "xml=a"], "no format `xml`"),
        (&["--baseline", "none.json"], "none.json"),
        (&["--config", "none.toml"], "none.toml"),
        (&["--model", "none.onnx"], "none.onnx"),
        (&["--output", "no/folder.txt"], "cannot write no/folder.txt"),
        (&["--output", "a.py"], "source file"),
    ] {
        project.scan(arguments).exits(2).says(message).finds(&[]);
    }
    assert_eq!(project.read("a.py"), ERROR);
}

#[test]
fn having_nothing_to_scan_is_said() {
    let project = Scratch::with(&[("notes.txt", ERROR)]);
    project.scan(&[]).exits(0).says("no Python or Rust files");
    project
        .scan(&["notes.txt"])
        .exits(0)
        .says("notes.txt: not scanned");
}

#[test]
fn a_bad_file_is_named_and_the_scan_goes_on() {
    let huge = "#".repeat((16 << 20) + 1);
    for (name, contents, message) in [
        ("bad.py", "\0\u{1}", "NUL bytes"),
        ("bad.rs", &huge, "limit of 16 MiB"),
        ("bad.ipynb", "{\"cells\": [", "not a notebook"),
    ] {
        let project = Scratch::repository(&[("a.py", ERROR)]);
        project.write(name, contents);
        let run = project
            .scan(&["--fail-on=never"])
            .exits(2)
            .finds(&["a.py:7 error"]);
        run.says(&format!("error: {name}: "))
            .says(message)
            .says("incomplete");
        // As context for another file, it is mentioned and fails nothing.
        project
            .scan(&["--fail-on=never", "a.py"])
            .exits(0)
            .says(&format!("warning: {name}: "));
    }
}

#[test]
fn a_closed_pipe_is_a_normal_end() {
    let project = Scratch::with(&[("a.py", ERROR)]);
    for (arguments, status) in [
        (&["scan"][..], 1),
        (&["explain"], 0),
        (&["completions", "bash"], 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        Run::of(
            project
                .command(arguments)
                .stdout(writer.try_clone().unwrap()),
        )
        .exits(status)
        .never_says("pipe");
        Run::of(
            project
                .command(arguments)
                .stdout(Stdio::null())
                .stderr(writer),
        )
        .exits(status);
    }
}

#[test]
fn reports_replace_their_files_and_leave_nothing_else() {
    let project = Scratch::with(&[("a.py", ERROR), ("out.txt", &"old\n".repeat(100))]);
    project
        .scan(&["--output=out.txt", "--also=json=out.json"])
        .exits(1)
        .finds(&[]);
    assert_eq!(project.read("out.txt"), project.scan(&[]).stdout);
    assert_eq!(
        project.read("out.json"),
        project.scan(&["--format", "json"]).stdout
    );
    assert_eq!(project.root().read_dir().unwrap().count(), 3);
}

#[test]
fn colour_is_only_for_those_who_want_it() {
    let project = Scratch::with(&[("a.py", ERROR)]);
    let is_coloured = |variables: &[&str]| {
        let mut command = project.command(&["scan"]);
        Run::of(command.envs(variables.iter().map(|name| (name, "1"))))
            .stdout
            .contains('\u{1b}')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn stats_go_to_standard_error() {
    let project = Scratch::with(&[("a.py", ERROR)]);
    project
        .scan(&["--stats", "--exhaustive"])
        .finds(&["a.py:7 error"])
        .says("ms  walk");
}

#[test]
fn explain_and_completions_print_their_text() {
    let project = Scratch::with(&[]);
    for rule in ["sql-injection", "unescaped-sql", "dynamic-sql"] {
        let text = Run::of(&mut project.command(&["explain", rule]))
            .exits(0)
            .stdout;
        // SARIF wants braces doubled in this text, and not every viewer undoes that.
        assert!(!text.contains(['{', '}']), "{text}");
        assert!(
            text.contains("```python") && text.ends_with("89.html).\n"),
            "{text}"
        );
    }
    Run::of(&mut project.command(&["explain", "S608"]))
        .exits(2)
        .says("sql-injection");
    assert!(
        Run::of(&mut project.command(&["completions", "zsh"]))
            .stdout
            .contains("--changed-since")
    );
}
