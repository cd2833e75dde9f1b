//! The GitHub Action, against a scratch repository and a file server on the loopback interface.

mod runner;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::scratch::{BINARY, CHECKOUT, ERROR, NOTE, Run, Scratch, WARNING};
use runner::Runner;

const TAG: &str = concat!("v", env!("CARGO_PKG_VERSION"));
const ARCHIVE: &str = "sqlsieve-x86_64-unknown-linux-gnu.tar.gz";

/// A runner with the Action checked out at `reference`, and a release to download.
fn runner_at(project: &Scratch, reference: &str) -> Runner {
    let action = project.outside(&format!("_actions/owner/sqlsieve/{reference}"));
    fs::create_dir_all(action.parent().unwrap()).unwrap();
    symlink(CHECKOUT, &action).unwrap();

    let release = release_folder(project);
    write_script(
        &release.join("sqlsieve"),
        &format!("exec '{BINARY}' \"$@\""),
    );
    let pack = format!("tar -czf {ARCHIVE} sqlsieve && sha256sum {ARCHIVE} >{ARCHIVE}.sha256");
    Run::of(Command::new("sh").args(["-c", &pack]).current_dir(release)).exits(0);

    let mut runner = Runner::new(project, action);
    runner
        .variables
        .insert("GITHUB_SERVER_URL", serve(project.outside("server")));
    runner
        .set("github.action_repository", "owner/sqlsieve")
        .set("github.action_ref", reference);
    runner
}

fn release_folder(project: &Scratch) -> PathBuf {
    project.outside(&format!("server/owner/sqlsieve/releases/download/{TAG}"))
}

fn write_script(path: &Path, script: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// Serves a folder until the tests end, and gives its address.
fn serve(folder: PathBuf) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let path = request[0]
                .split(' ')
                .nth(1)
                .unwrap()
                .trim_start_matches('/');
            let (status, body) =
                fs::read(folder.join(path)).map_or((404, Vec::new()), |body| (200, body));
            write!(
                stream,
                "HTTP/1.0 {status} \r\nContent-Length: {}\r\n\r\n",
                body.len()
            )
            .unwrap();
            stream.write_all(&body).unwrap();
        }
    });
    address
}

#[test]
fn a_clean_project_passes_with_no_inputs() {
    let project = Scratch::repository(&[("a.py", NOTE)]);
    let job = runner_at(&project, TAG).run();
    assert!(!job.failed && job.commands().is_empty(), "{job:#?}");
    assert_eq!(
        ["errors", "warnings", "notes"].map(|name| &job.outputs[name]),
        ["0"; 3]
    );
    assert!(job.summary.contains("no findings"));
    assert_eq!(job.upload.unwrap().0, "sqlsieve");
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn findings_are_uploaded_and_then_fail_the_job() {
    let project = Scratch::repository(&[("a.py", ERROR), ("b.py", WARNING), ("c.py", NOTE)]);
    let mut runner = runner_at(&project, TAG);
    let job = runner
        .set("inputs.audit", "true")
        .set("inputs.category", "api")
        .run();
    assert!(job.failed && job.commands().is_empty(), "{job:#?}");
    assert_eq!(
        ["errors", "warnings", "notes"].map(|name| &job.outputs[name]),
        ["1"; 3]
    );
    assert!(job.summary.contains("| error | sql-injection |"));
    let sarif = fs::read_to_string(&job.outputs["sarif-file"]).unwrap();
    assert_eq!(job.upload, Some(("api".to_owned(), sarif)));

    assert!(!runner.set("inputs.fail-on", "never").run().failed);
}

#[test]
fn findings_are_annotated_when_they_are_not_uploaded() {
    let project = Scratch::repository(&[("a.py", ERROR)]);
    let mut runner = runner_at(&project, TAG);
    runner.may_upload = false;
    let job = runner.set("inputs.fail-on", "never").run();
    assert!(!job.failed, "{job:#?}");
    let [notice, annotation] = job.commands()[..] else {
        panic!("{job:#?}")
    };
    assert!(notice.contains("upload to code scanning failed"));
    assert!(annotation.starts_with("::error file=a.py,line=7,"));

    runner.may_upload = true;
    let off = runner.set("inputs.upload", "false").run();
    assert_eq!((off.commands(), &off.upload), (vec![annotation], &None));
}

#[test]
fn an_incomplete_scan_fails_and_closes_no_alerts() {
    let project = Scratch::repository(&[("a.py", "\0")]);
    let job = runner_at(&project, TAG)
        .set("inputs.fail-on", "never")
        .run();
    assert!(
        job.failed && job.upload.is_none() && job.summary.contains("incomplete"),
        "{job:#?}"
    );
}

#[test]
fn a_download_that_fails_its_checksum_is_not_run() {
    let project = Scratch::repository(&[("a.py", ERROR)]);
    let runner = runner_at(&project, TAG);
    let checksum = release_folder(&project).join(format!("{ARCHIVE}.sha256"));
    fs::write(&checksum, "0".repeat(64)).unwrap();
    let job = runner.run();
    assert!(
        job.failed && job.log.contains("does not match") && !job.log.contains("Scanned"),
        "{job:#?}"
    );

    fs::remove_file(checksum).unwrap();
    let job = runner.run();
    assert!(
        job.failed && job.log.contains("Cannot download") && !job.log.contains("Scanned"),
        "{job:#?}"
    );
}

#[test]
fn away_from_a_release_it_builds_once() {
    let project = Scratch::repository(&[("a.py", "")]);
    let mut runner = runner_at(&project, "main");
    let cargo = r#"echo "cargo in $PWD: $*"; mkdir -p "$6/bin"; cp "$BUILT" "$6/bin""#;
    write_script(&project.outside("tools/cargo"), cargo);
    let path = format!(
        "{}:{}",
        project.outside("tools").display(),
        std::env::var("PATH").unwrap()
    );
    let built = release_folder(&project)
        .join("sqlsieve")
        .display()
        .to_string();
    runner.variables.extend([("PATH", path), ("BUILT", built)]);

    let build = format!(
        "cargo in {}: install --locked --path . --root",
        runner.action.display()
    );
    for builds in [true, false] {
        let job = runner.run();
        assert!(
            !job.failed && job.log.contains(&build) == builds,
            "{job:#?}"
        );
    }
}

#[test]
fn inputs_and_scanned_text_are_only_data() {
    let odd = "-a b; $(touch pwned) `touch pwned` *'\"";
    let code = ERROR
        .replace("    name =", "    '''\n::error::pwned\n'''; name =")
        .replace("'\")", "'\")  # ##[error]pwned");
    let project = Scratch::repository(&[
        (&format!("{odd}/a.py"), ERROR),
        ("::warning::pwned/a.py", &code),
        ("other.py", ERROR),
    ]);
    project
        .scan(&[&format!("--write-baseline={odd}.json"), "--", odd])
        .exits(0);

    let mut runner = runner_at(&project, TAG);
    runner
        .set("inputs.paths", &format!("{odd}\n\n::warning::pwned\n"))
        .set("inputs.upload", "false");
    let job = runner.set("inputs.baseline", &format!("{odd}.json")).run();
    assert!(job.log.contains("1 error (1 in the baseline)"), "{job:#?}");
    let [annotation] = job.commands()[..] else {
        panic!("{job:#?}")
    };
    assert!(annotation.starts_with("::error file=%3A%3Awarning%3A%3Apwned/a.py,"));

    for input in ["inputs.fail-on", "inputs.upload"] {
        let job = runner.set(input, "x\n::error::pwned $(touch pwned)").run();
        assert!(
            job.failed && !job.commands().concat().contains("pwned"),
            "{job:#?}"
        );
    }
    assert!(!project.path("pwned").exists());
}

#[test]
fn changed_only_works_in_a_checkout_of_one_commit() {
    let project = Scratch::repository(&[("old.py", ERROR)]);
    let base = project.commit();
    project.write("new.py", ERROR);
    project.commit();
    project.git(&["clone", "--depth=1", "--no-local", ".", "../shallow"]);

    let mut runner = runner_at(&project, TAG);
    runner.workspace = project.outside("shallow");
    runner
        .set("inputs.changed-only", "true")
        .set("github.event.before", &"0".repeat(40));
    assert_eq!(runner.run().outputs["errors"], "2");

    let job = runner
        .set("github.event.pull_request.base.sha", &base)
        .run();
    let [annotation] = job.commands()[..] else {
        panic!("{job:#?}")
    };
    assert!(annotation.starts_with("::error file=new.py,") && job.upload.is_none());
}
