//! A baseline survives edits that change nothing, and hides nothing new.

use crate::saved_files::forms;
use crate::scratch::{CALLER, ERROR, NOTE, Scratch, WARNING};

fn accepting(files: &[(&str, &str)]) -> Scratch {
    let project = Scratch::repository(files);
    project
        .scan(&["--write-baseline=baseline.json"])
        .exits(0)
        .finds(&[]);
    project.write("sqlsieve.toml", "baseline = 'baseline.json'");
    project
}

#[test]
fn harmless_edits_stay_accepted() {
    let project = accepting(&[("store.py", WARNING)]);
    for edited in [
        WARNING.to_owned(),
        format!("# A heading\n\n\ndef other():\n    pass\n\n{WARNING}"),
        WARNING.replace("    return", "    print('finding')\n    return"),
        WARNING.replace(
            "(f\"SELECT id FROM",
            "(\n        \"SELECT id \"\n        f\"FROM",
        ),
        WARNING
            .replace("f\"SELECT id", "f\"\"\"\n        SELECT id\n       ")
            .replace("'\")", "'\n    \"\"\")"),
        WARNING
            .replace(", name)", ", who)")
            .replace("{name}", "{who}"),
        WARNING.replace("def find", "def look_up"),
    ] {
        project.write("store.py", &edited);
        project
            .scan(&[])
            .exits(0)
            .says("(1 in the baseline)")
            .never_says("stale");
    }
    project.scan(&["--no-baseline"]).exits(1);
}

#[test]
fn anything_new_is_reported() {
    let project = accepting(&[("store.py", WARNING)]);
    let statement = WARNING.lines().last().unwrap().replace("return ", "");
    let copy = WARNING.replace("def find", "def other");
    for (edited, line) in [
        (WARNING.replace("users", "admins"), 4),
        (
            WARNING
                .replace("name):", "name, n):")
                .replace("'\")", "' LIMIT {n}\")"),
            4,
        ),
        (
            WARNING.replace("    return", &format!("{statement}\n    return")),
            5,
        ),
        (format!("{copy}{WARNING}"), 4),
        (format!("{copy}def find(): pass\n"), 4),
    ] {
        project.write("store.py", &edited);
        project
            .scan(&[])
            .exits(1)
            .finds(&[&format!("store.py:{line} warning")]);
    }
    project.write("store.py", WARNING);
    project.write("copy.py", WARNING);
    project.scan(&[]).finds(&["copy.py:4 warning"]);
}

#[test]
fn a_warning_that_became_an_error_is_new_and_the_reverse_is_not() {
    let project = accepting(&[("store.py", WARNING)]);
    project.write("views.py", CALLER);
    project.scan(&[]).finds(&["store.py:4 error"]);

    let project = accepting(&[("store.py", WARNING), ("views.py", CALLER)]);
    project.write("views.py", "");
    project.scan(&[]).exits(0);
}

#[test]
fn stale_entries_are_reported_for_what_was_scanned() {
    let project = accepting(&[
        ("lib/a.py", ERROR),
        ("lib/gone.py", ERROR),
        ("web/b.py", ERROR),
    ]);
    project.write("lib/a.py", "");
    std::fs::remove_file(project.path("lib/gone.py")).unwrap();
    project
        .scan(&[])
        .exits(0)
        .says("lib/a.py: stale")
        .says("lib/gone.py: stale")
        .never_says("b.py");
    project.scan_from("web", &[]).exits(0).never_says("stale");
}

#[test]
fn writing_keeps_what_was_not_scanned() {
    let project = Scratch::repository(&[("a.py", ERROR), ("b.py", WARNING), ("c.py", NOTE)]);
    project
        .scan(&["--audit", "--write-baseline=baseline.json"])
        .exits(0);
    let whole = project.read("baseline.json");
    project
        .scan(&["--write-baseline=baseline.json", "a.py", "c.py"])
        .exits(0);
    assert_eq!(project.read("baseline.json"), whole);

    project.write("a.py", "");
    project.write("b.py", "\0");
    project.scan(&["--write-baseline=baseline.json"]).exits(2);
    let others: Vec<_> = whole
        .lines()
        .filter(|line| !line.contains("a.py"))
        .collect();
    assert_eq!(
        project.read("baseline.json").lines().collect::<Vec<_>>(),
        others
    );
}

/// Users keep these files, so every later release must pass this test unchanged.
#[test]
fn version_1_is_read_however_it_was_saved() {
    let text = r#"{
  "version": 1,
  "accepted": [
    {"path":"store.py","scope":"find","query":"SELECT id FROM users WHERE name = '{}'","values":1,"rule":"unescaped-sql"}
  ]
}
"#;
    let project = accepting(&[("store.py", WARNING)]);
    assert_eq!(project.read("baseline.json"), text);
    for form in forms(text) {
        project.write("baseline.json", form);
        project.scan(&[]).exits(0);
    }
}

#[test]
fn other_files_are_neither_used_nor_overwritten() {
    for (text, message) in [
        ("{\"version\": 2}", "version 1, not 2"),
        ("<<<<<<< HEAD", "line 1"),
    ] {
        let project = Scratch::with(&[("a.py", ERROR), ("other.json", text)]);
        project
            .scan(&["--baseline=other.json"])
            .exits(2)
            .says(message);
        project
            .scan(&["--write-baseline=other.json"])
            .exits(2)
            .says(message);
        assert_eq!(project.read("other.json"), text);
    }
}
