//! `--changed-since`.

use crate::scratch::{ERROR, Scratch};

#[test]
fn a_change_anywhere_on_the_way_counts() {
    let files = [
        (
            "source.py",
            "from flask import request\nfrom step import relay\ndef show():\n    relay(request.args['n'])\n",
        ),
        (
            "step.py",
            "from splice import find\ndef relay(name):\n    find(name)\n",
        ),
        (
            "splice.py",
            "from sink import run\ndef find(name):\n    run(f\"SELECT a FROM b WHERE c = '{name}'\")\n",
        ),
        (
            "sink.py",
            "import sqlite3\ndef run(sql):\n    sqlite3.connect('a').execute(sql)\n",
        ),
    ];
    let project = Scratch::repository(&files);
    project.write("unrelated.py", "x = 1\n");
    project.scan(&["--changed-since=HEAD"]).exits(0);
    for (name, code) in files {
        project.write(name, format!("{code}# edited\n"));
        project
            .scan(&["--changed-since=HEAD"])
            .finds(&["splice.py:3 error"]);
        project.write(name, code);
    }
}

#[test]
fn commits_and_new_files_count_and_the_bases_own_commits_do_not() {
    let project = Scratch::repository(&[("old.py", ERROR)]);
    project.git(&["branch", "work"]);
    project.write("old.py", "");
    project.commit();
    project.git(&["switch", "work"]);
    project.write("lib/é 'a'.py", ERROR);
    project.commit();
    project.write("new/b.py", ERROR);
    project
        .scan(&["--changed-since=main"])
        .finds(&["lib/é 'a'.py:7 error", "new/b.py:7 error"]);
    project
        .scan_from("new", &["--changed-since=main"])
        .finds(&["b.py:7 error"]);
}

#[test]
fn a_named_folder_that_git_ignores_is_all_new() {
    let project = Scratch::repository(&[(".gitignore", "built/"), ("built/deep/a.py", ERROR)]);
    for folder in ["built", "built/deep"] {
        project
            .scan(&["--changed-since=HEAD", folder])
            .finds(&["built/deep/a.py:7 error"]);
    }
}

#[test]
fn a_missing_revision_is_explained() {
    Scratch::with(&[("a.py", ERROR)])
        .scan(&["--changed-since=HEAD"])
        .exits(2)
        .says("needs a git repository");

    let project = Scratch::repository(&[("a.py", ERROR)]);
    project
        .scan(&["--changed-since=--output=x"])
        .exits(2)
        .says("no revision");
    project.commit();
    project.git(&["clone", "--depth=1", "--no-local", ".", "../shallow"]);
    project
        .scan_from("../shallow", &["--changed-since=HEAD~1"])
        .exits(2)
        .says("shallow clone");
}
