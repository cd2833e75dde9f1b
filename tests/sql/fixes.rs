//! `--fix` and `--diff`, through the binary.
//!
//! Each file of `test-corpus/fixes/before` must become its namesake in `after`, or stay as it is if
//! it has none. `SQLSIEVE_UPDATE=1` rewrites `after`. `.ci/fixes` compiles and runs the results.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

const CODE: &str = "import sqlite3\n\ndef find(db: sqlite3.Connection, name: str):\n\t# é\n\treturn db.execute(f\"SELECT 1 FROM t WHERE a = '{name}'\")\n";

fn fixed(code: &str) -> String {
    code.replace("f\"SELECT", "\"SELECT")
        .replace("'{name}'\"", "?\", (name,)")
}

struct Project {
    folder: TempDir,
    file: PathBuf,
}

impl Project {
    fn of(name: &str, code: impl AsRef<[u8]>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join(name);
        fs::write(&file, code).unwrap();
        Self { folder, file }
    }

    fn scan(&self, arguments: &[&str]) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sqlsieve"));
        command
            .arg("scan")
            .args(arguments)
            .current_dir(&self.folder);
        command.output().unwrap()
    }

    fn code(&self) -> String {
        fs::read_to_string(&self.file).unwrap()
    }
}

#[test]
fn the_corpus_is_fixed_once_and_for_all() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("test-corpus/fixes");
    for entry in fs::read_dir(corpus.join("before")).unwrap() {
        let path = entry.unwrap().path();
        let before = fs::read_to_string(&path).unwrap();
        let is_rust = path.extension().unwrap() == "rs";
        let project = Project::of(if is_rust { "lib.rs" } else { "app.py" }, &before);
        let findings = project.scan(&["--audit", "--format", "short"]).stdout;
        assert!(!findings.is_empty(), "{}", path.display());

        let output = project.scan(&["--audit", "--fix"]);
        assert_ne!(
            output.status.code(),
            Some(2),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        let (code, after) = (
            project.code(),
            corpus.join("after").join(path.file_name().unwrap()),
        );
        if std::env::var_os("SQLSIEVE_UPDATE").is_some() && code != before {
            fs::write(&after, &code).unwrap();
        }
        assert_eq!(
            code,
            fs::read_to_string(after).unwrap_or(before),
            "{}",
            path.display()
        );
        project.scan(&["--audit", "--fix"]);
        assert_eq!(project.code(), code, "{} changed again", path.display());
    }
}

#[test]
fn a_fixed_project_is_clean_and_keeps_its_bytes() {
    let saved = |code: &str| format!("\u{feff}{}", code.replace('\n', "\r\n"));
    let project = Project::of("app.py", saved(CODE));
    let output = project.scan(&["--fix"]);
    assert_eq!(output.status.code(), Some(0));
    assert!(String::from_utf8_lossy(&output.stderr).contains("Fixed 1 finding in 1 file"));
    assert_eq!(project.code(), saved(&fixed(CODE)));
}

#[test]
fn a_file_that_cannot_be_written_back_exactly_is_left_alone() {
    let latin_1 = [b"# \xe9\n", CODE.as_bytes()].concat();
    for code in [latin_1, format!("# a\r\n{CODE}").into_bytes()] {
        let project = Project::of("app.py", &code);
        let output = project.scan(&["--fix"]);
        assert_eq!(output.status.code(), Some(2));
        assert!(
            String::from_utf8_lossy(&output.stderr).contains("app.py: not fixed: it is not UTF-8")
        );
        assert_eq!(fs::read(&project.file).unwrap(), code);
    }
}

#[cfg(unix)]
#[test]
fn permissions_are_kept_and_obeyed() {
    use std::os::unix::fs::PermissionsExt;
    for (mode, status, expected) in [(0o751, 0, fixed(CODE)), (0o444, 2, CODE.to_owned())] {
        let project = Project::of("app.py", CODE);
        fs::set_permissions(&project.file, fs::Permissions::from_mode(mode)).unwrap();
        assert_eq!(project.scan(&["--fix"]).status.code(), Some(status));
        assert_eq!(project.code(), expected);
        assert_eq!(
            fs::metadata(&project.file).unwrap().permissions().mode() & 0o777,
            mode
        );
    }
}

#[test]
fn a_diff_changes_nothing_and_applies() {
    let code = CODE.replace('\n', "\r\n");
    let project = Project::of("app.py", &code);
    assert_eq!(
        project
            .scan(&["--diff", "--output", "fix.patch"])
            .status
            .code(),
        Some(1)
    );
    assert_eq!(project.code(), code);
    let mut git = Command::new("git");
    git.args([
        "-c",
        "core.autocrlf=false",
        "apply",
        "--whitespace=nowarn",
        "fix.patch",
    ]);
    assert!(git.current_dir(&project.folder).status().unwrap().success());
    assert_eq!(project.code(), fixed(&code));
}

#[test]
fn a_silenced_finding_is_not_fixed() {
    let code = CODE.replace(
        "'\")\n",
        "'\")  # sqlsieve: ignore[unescaped-sql] trusted\n",
    );
    let project = Project::of("app.py", &code);
    assert_eq!(project.scan(&["--fix"]).status.code(), Some(0));
    assert_eq!(project.code(), code);
}

#[test]
fn reports_show_the_fix() {
    let project = Project::of("app.py", CODE);
    let call = "db.execute(\"SELECT 1 FROM t WHERE a = ?\", (name,))";
    assert!(String::from_utf8_lossy(&project.scan(&[]).stdout).contains(call));
    let report = |format| -> serde_json::Value {
        serde_json::from_slice(&project.scan(&["--format", format]).stdout).unwrap()
    };
    assert_eq!(report("json")["findings"][0]["fix"]["call"], call);
    let sarif = report("sarif");
    let change = &sarif["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0];
    assert_eq!(change["replacements"][1]["insertedContent"]["text"], "?");
    assert_eq!(
        change["replacements"][1]["deletedRegion"]["startColumn"],
        48
    );
}
