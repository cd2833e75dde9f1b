//! Links, pipes and odd names: nothing outside the project is read or written, and nothing blocks.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use crate::scratch::{ERROR, Run, Scratch};

/// A repository beside a folder that it must not touch.
fn beside_a_secret() -> Scratch {
    let project = Scratch::repository(&[("a.py", ERROR)]);
    fs::create_dir(project.outside("private")).unwrap();
    fs::write(
        project.outside("private/key.py"),
        ERROR.replace("users", "s3cret"),
    )
    .unwrap();
    project
}

#[test]
fn links_are_not_followed() {
    let project = beside_a_secret();
    for (target, link) in [
        ("../private/key.py", "file.py"),
        ("../private", "folder"),
        (".", "loop"),
        ("self.py", "self.py"),
        ("a.py", "alias.py"),
    ] {
        symlink(target, project.path(link)).unwrap();
    }
    let run = project.scan(&[]).exits(1).finds(&["a.py:7 error"]);
    run.says("file.py: not scanned")
        .says("folder: not scanned")
        .never_says("alias.py");
    for named in ["file.py", "folder", "folder/key.py"] {
        project
            .scan(&[named])
            .exits(2)
            .says("outside the project")
            .finds(&[]);
    }
    project.scan(&["alias.py"]).finds(&["a.py:7 error"]);
}

#[test]
fn settings_are_not_read_from_outside() {
    for name in ["sqlsieve.toml", ".gitignore", "baseline.json"] {
        let project = beside_a_secret();
        symlink("../private/key.py", project.path(name)).unwrap();
        let arguments = if name == "baseline.json" {
            &["--baseline", name][..]
        } else {
            &[]
        };
        project
            .scan(arguments)
            .exits(2)
            .says("outside the project")
            .never_says("import");
    }
    let project = beside_a_secret();
    project.write("sqlsieve.toml", "baseline = '../private/key.py'");
    project.scan(&[]).exits(2).says("outside the project");
}

#[test]
fn reports_are_not_written_through_links() {
    let project = beside_a_secret();
    fs::write(project.outside("private/notes"), "kept").unwrap();
    symlink("../private/notes", project.path("report")).unwrap();
    symlink("../private", project.path("reports")).unwrap();
    symlink("../private/new", project.path("dangling")).unwrap();
    project.scan(&["--output=report"]).exits(2);
    project.scan(&["--output=reports/new"]).exits(2);
    project.scan(&["--output=dangling"]).exits(1);
    assert_eq!(
        fs::read_to_string(project.outside("private/notes")).unwrap(),
        "kept"
    );
    assert!(!project.outside("private/new").exists());
}

#[test]
fn a_report_keeps_its_permissions_or_goes_to_a_stream() {
    let project = Scratch::with(&[("a.py", ERROR), ("report", "")]);
    fs::set_permissions(project.path("report"), fs::Permissions::from_mode(0o640)).unwrap();
    project.scan(&["--output=report"]).exits(1);
    assert_eq!(
        project
            .path("report")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o640
    );
    project
        .scan(&["--output=/dev/stdout"])
        .finds(&["a.py:7 error"]);
}

#[test]
fn pipes_are_never_opened() {
    let project = Scratch::repository(&[("a.py", ERROR), ("sub/b.py", "")]);
    let make_pipe = |name| Run::of(Command::new("mkfifo").arg(project.path(name))).exits(0);
    make_pipe("x.py");
    project
        .scan(&[])
        .exits(1)
        .says("x.py: not scanned: not a regular file");
    project.scan(&["x.py"]).exits(2).says("not a regular file");
    make_pipe("sub/.gitignore");
    project
        .scan(&[])
        .exits(2)
        .says("sub: not scanned")
        .finds(&["a.py:7 error"]);
    project
        .scan(&["--force-exclude", "sub/b.py"])
        .says("Scanned 1 file");
    make_pipe("pyproject.toml");
    project.scan(&[]).exits(2).says("not a regular file");
}

#[test]
fn scanned_text_stays_text_in_every_format() {
    let hostile = "\u{1b}[2J\u{9b}\u{7f}\u{202e}##[error]<img>[a](b)|`";
    let code = ERROR
        .replace("users", &format!("users /* {hostile} */"))
        .replace("[\"name\"]", &format!("[\"{hostile}\"]"));
    let project = Scratch::with(&[
        (&format!("::stop::\n::error::{hostile}.py"), &code),
        (&format!("{hostile}.rs"), "\0"),
    ]);
    for format in [
        "human", "short", "json", "sarif", "github", "gitlab", "markdown",
    ] {
        let run = project.scan(&["--format", format]).exits(2).says("1 error");
        let text = run.stdout + &run.stderr;
        let is_obeyed = |c: char| (c.is_control() && c != '\n') || c == '\u{202e}';
        assert!(
            !text.contains(is_obeyed) && !text.contains("##["),
            "{text:?}"
        );
        let commands = text
            .lines()
            .filter(|line| line.trim_start().starts_with("::"))
            .count();
        assert_eq!(commands, usize::from(format == "github"), "{text}");
    }
    let markdown = project.scan(&["--format", "markdown"]).stdout;
    assert!(
        !markdown.contains(['[', '`']) && !markdown.contains("<img"),
        "{markdown}"
    );
    let mut rows = markdown.lines().filter(|line| line.starts_with('|'));
    assert!(rows.all(|row| row.matches('|').count() == 6), "{markdown}");
}
