//! Settings, in each file that can hold them.

use crate::saved_files::forms;
use crate::scratch::{ERROR, NOTE, Scratch, WARNING};

#[test]
fn settings_are_found_in_each_file() {
    for (name, header) in [
        ("sqlsieve.toml", "version = 1"),
        (
            "pyproject.toml",
            "[project]\nname = 'a'\n[tool.other]\nkey = 1\n[tool.sqlsieve]",
        ),
        (
            "Cargo.toml",
            "[package]\nname = 'a'\n[package.metadata.sqlsieve]",
        ),
        ("Cargo.toml", "[workspace.metadata.sqlsieve]"),
    ] {
        let project = Scratch::with(&[("a.py", ERROR), ("old/b.py", ERROR), ("c/d_gen.py", ERROR)]);
        for form in forms(&format!("{header}\nexclude = ['./old/', '*_gen.py']\n")) {
            project.write(name, form);
            project.scan(&[]).finds(&["a.py:7 error"]);
        }
        project.scan(&["old"]).finds(&["old/b.py:7 error"]);
        project.scan(&["--force-exclude", "old/b.py"]).exits(0);
    }
}

#[test]
fn levels_can_be_changed_and_flags_win() {
    let project = Scratch::with(&[("a.py", WARNING), ("b.py", NOTE)]);
    project.write("sqlsieve.toml", "fail-on = 'error'\naudit = true");
    project
        .scan(&[])
        .exits(0)
        .finds(&["a.py:4 warning", "b.py:4 note"]);
    project.scan(&["--fail-on=warning"]).exits(1);

    project.write(
        "sqlsieve.toml",
        "[levels]\nunescaped-sql = 'note'\ndynamic-sql = 'error'",
    );
    project.scan(&[]).exits(1).finds(&["b.py:4 error"]);
}

#[test]
fn a_mistake_is_pointed_at() {
    for (setting, place, message) in [
        ("exclud = []", "2:1", "unknown field `exclud`"),
        ("fail-on = 'loud'", "2:11", "unknown variant `loud`"),
        ("dialect = 'dbase'", "2:11", "unknown variant `dbase`"),
        ("threshold = 3", "2:13", "from 0 to 1"),
        ("version = 2", "2:11", "version 1, not 2"),
        ("exclude = ['a[']", "2:11", "unclosed"),
        (
            "levels = { sqli = 'note' }",
            "2:12",
            "unknown variant `sqli`",
        ),
        (
            "sinks = [{ function = 'run' }]",
            "2:12",
            "unknown field `function`",
        ),
    ] {
        let project =
            Scratch::with(&[("pyproject.toml", &format!("[tool.sqlsieve]\n{setting}\n"))]);
        project
            .scan(&[])
            .exits(2)
            .says(&format!("pyproject.toml:{place}]"))
            .says(message)
            .says(setting);
    }
}

#[test]
fn a_broken_manifest_that_is_not_for_us_does_no_harm() {
    Scratch::with(&[("pyproject.toml", "[{{ name }}"), ("a.py", "")])
        .scan(&[])
        .exits(0);
}

#[test]
fn settings_below_the_root_are_not_dropped_in_silence() {
    let settings = "[tool.sqlsieve]\nexclude = ['/a.py']";
    let project = Scratch::repository(&[
        ("api/pyproject.toml", settings),
        ("api/a.py", ERROR),
        ("b/pyproject.toml", ""),
    ]);
    project
        .scan(&[])
        .exits(1)
        .says("api/pyproject.toml: these settings are not used")
        .never_says("b/");
    project
        .scan(&["--config=api/pyproject.toml"])
        .exits(0)
        .never_says("not used");
}

#[test]
fn the_dialect_decides_an_escape() {
    let code = "def find(cursor, name):\n    name = name.replace(\"'\", \"''\")\n    \
                cursor.execute(f\"SELECT id FROM users WHERE name = '{name}'\")\n";
    let project = Scratch::with(&[("a.py", code), ("sqlsieve.toml", "dialect = 'sqlite'")]);
    project.scan(&["--audit"]).finds(&[]);
    project.write("sqlsieve.toml", "dialect = 'mysql'");
    project.scan(&[]).finds(&["a.py:3 warning"]);
}

#[test]
fn the_manuals_sinks_sources_and_escapers_work() {
    let code = r#"from acme import bus, warehouse

def handle():
    job = bus.receive()
    warehouse.submit("reports", f"SELECT a FROM b WHERE c = {job}")
    warehouse.submit("reports", f"SELECT a FROM b WHERE c = {warehouse.literal(job)}")
"#;
    let manual = include_str!("../../docs/configuration.md");
    let example = manual
        .split("```")
        .find(|block| block.starts_with("toml") && block.contains("[[sinks]]"));
    let project = Scratch::with(&[
        ("a.py", code),
        ("sqlsieve.toml", &example.unwrap()["toml".len()..]),
    ]);
    project.scan(&["--audit"]).finds(&["a.py:5 error"]);
}
