//! A scratch project, and the sample code that the tests put in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_sqlsieve");
pub const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

/// An error on line 7.
pub const ERROR: &str = r#"import sqlite3
from flask import request

def show():
    db = sqlite3.connect("a.db")
    name = request.args["name"]
    return db.execute(f"SELECT id FROM users WHERE name = '{name}'")
"#;

/// A warning on line 4.
pub const WARNING: &str = r#"import sqlite3

def find(db: sqlite3.Connection, name):
    return db.execute(f"SELECT id FROM users WHERE name = '{name}'")
"#;

/// A note on line 4.
pub const NOTE: &str = r#"import os, sqlite3

def count(db: sqlite3.Connection):
    return db.execute(f"SELECT count(*) FROM {os.environ['TABLE']}")
"#;

/// A warning on line 2.
pub const RUST_WARNING: &str = r#"pub fn remove(db: &rusqlite::Connection, name: &str) {
    let sql = format!("DELETE FROM users WHERE name = '{name}'");
    db.execute(&sql, []).unwrap();
}
"#;

/// Makes the warning of [`WARNING`], saved as `store.py`, an error.
pub const CALLER: &str = r#"from flask import request
from store import find

def show(db):
    return find(db, request.args["name"])
"#;

pub struct Scratch {
    folder: TempDir,
}

impl Scratch {
    /// A folder with these files, in an otherwise empty one.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self {
            folder: tempfile::tempdir().unwrap(),
        };
        fs::create_dir(scratch.root()).unwrap();
        for (path, text) in files {
            scratch.write(path, text);
        }
        scratch
    }

    /// A git repository with these files in its first commit.
    pub fn repository(files: &[(&str, &str)]) -> Self {
        let scratch = Self::with(files);
        scratch.git(&["init", "--initial-branch=main"]);
        scratch.commit();
        scratch
    }

    pub fn root(&self) -> PathBuf {
        self.outside("project")
    }

    pub fn outside(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root().join(path)
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), contents).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        let mut git = Command::new("git");
        git.args([
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.invalid",
        ]);
        git.args(["-c", "commit.gpgsign=false"]).args(arguments);
        let run = Run::of(without_git_variables(&mut git).current_dir(self.root()));
        run.exits(0).stdout.trim().to_owned()
    }

    /// Commits everything, and gives the commit's hash.
    pub fn commit(&self) -> String {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--allow-empty", "--message=Change"]);
        self.git(&["rev-parse", "HEAD"])
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        sqlsieve(&self.root(), arguments)
    }

    /// Runs `sqlsieve scan`, in the short format unless the arguments choose one.
    pub fn scan(&self, arguments: &[&str]) -> Run {
        self.scan_from("", arguments)
    }

    pub fn scan_from(&self, folder: &str, arguments: &[&str]) -> Run {
        let mut command = sqlsieve(&self.path(folder), &["scan"]);
        if !arguments.contains(&"--format") {
            command.arg("--format=short");
        }
        Run::of(command.args(arguments))
    }
}

pub fn sqlsieve(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(BINARY);
    command.args(arguments).current_dir(folder);
    without_git_variables(&mut command)
        .env_remove("NO_COLOR")
        .env_remove("CLICOLOR_FORCE");
    command
}

/// A git hook that runs the tests sets these, and they would lead git to the real repository.
pub fn without_git_variables(command: &mut Command) -> &mut Command {
    command
        .env_remove("GIT_DIR")
        .env_remove("GIT_INDEX_FILE")
        .env_remove("GIT_WORK_TREE")
}

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let Output {
            status,
            stdout,
            stderr,
        } = command.output().unwrap();
        Self {
            status: status.code(),
            stdout: String::from_utf8(stdout).unwrap(),
            stderr: String::from_utf8(stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "expected {text:?} in {self:#?}");
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(
            !self.stderr.contains(text) && !self.stdout.contains(text),
            "{text:?} in {self:#?}"
        );
        self
    }

    /// Checks the findings of a short report, each given as `path:line level`.
    #[track_caller]
    pub fn finds(self, expected: &[&str]) -> Self {
        let brief = |line: &str| {
            let (place, rest) = line.split_once(": ").unwrap();
            format!(
                "{} {}",
                place.rsplit_once(':').unwrap().0,
                rest.split_once('[').unwrap().0
            )
        };
        assert_eq!(
            self.stdout.lines().map(brief).collect::<Vec<_>>(),
            expected,
            "{self:#?}"
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}
