//! Which files are read, and which are reported on.

use crate::scratch::{CALLER, ERROR, Run, Scratch, WARNING};

#[test]
fn a_file_is_judged_with_its_whole_project() {
    let files = [
        ("store.py", WARNING),
        ("web/views.py", CALLER),
        ("other.py", ERROR),
    ];
    Scratch::repository(&files)
        .scan(&["store.py"])
        .finds(&["store.py:4 error"])
        .says("Scanned 1 file ");

    let project = Scratch::with(&files);
    project.scan(&["store.py"]).finds(&["store.py:4 warning"]);
    project.write("pyproject.toml", "");
    project.scan(&["store.py"]).finds(&["store.py:4 error"]);
}

#[test]
fn paths_open_from_the_current_folder() {
    let project = Scratch::repository(&[("lib/a.py", ERROR), ("web/b.py", ERROR)]);
    project.scan_from("web", &[]).finds(&["b.py:7 error"]);
    project
        .scan_from("web", &[".."])
        .finds(&["../lib/a.py:7 error", "b.py:7 error"]);
}

#[test]
fn overlapping_paths_report_once() {
    let files = [
        ("lib/a.py", ERROR),
        ("lib/Cargo.toml", ""),
        ("setup.py", ""),
    ];
    for project in [
        Scratch::repository(&files),
        Scratch::with(&files),
        Scratch::with(&files[..1]),
    ] {
        project
            .scan(&[".", "lib", "lib/a.py", "./lib/../lib/a.py"])
            .finds(&["lib/a.py:7 error"]);
    }
}

#[test]
fn other_peoples_code_is_skipped_unless_named() {
    let skipped = [
        ".venv/a.py",
        "venv/a.py",
        "py313/bin/a.py",
        "lib/site-packages/a.py",
        "web/node_modules/a.py",
        "target/a.py",
        "crate/target/a.py",
        "generated/a.py",
        "scratch.py",
        ".ipynb_checkpoints/a.py",
    ];
    let project = Scratch::repository(&[
        (".gitignore", "generated/\n"),
        (".ignore", "scratch.py\n"),
        ("py313/pyvenv.cfg", ""),
        ("crate/Cargo.toml", ""),
        ("._a.py", "\0"),
    ]);
    for path in skipped {
        project.write(path, ERROR);
    }
    project.scan(&[]).exits(0).says("Scanned 0 files");
    for path in skipped {
        project.scan(&[path]).finds(&[&format!("{path}:7 error")]);
        project.scan(&["--force-exclude", path]).exits(0);
    }
    project
        .scan(&["generated"])
        .finds(&["generated/a.py:7 error"]);
}

#[test]
fn our_own_code_is_scanned_whatever_its_name() {
    let scanned = [
        ".github/a.py",
        "UPPER.PY",
        "a b/100% é.py",
        "src/target/a.py",
        "venv/__init__.py",
    ];
    let project = Scratch::repository(&scanned.map(|path| (path, ERROR)));
    let expected = scanned.map(|path| format!("{path}:7 error"));
    project
        .scan(&[])
        .finds(&expected.each_ref().map(String::as_str));
}

#[test]
fn the_number_of_threads_changes_no_byte() {
    let project = Scratch::with(&[("store.py", WARNING), ("views.py", CALLER)]);
    for index in 0..20 {
        project.write(&format!("part{}/file{index}.py", index % 5), ERROR);
    }
    let with = |threads| {
        let mut command = project.command(&["scan", "--format=sarif"]);
        Run::of(command.env("RAYON_NUM_THREADS", threads))
            .exits(1)
            .stdout
    };
    assert_eq!(with("1"), with("7"));
}
