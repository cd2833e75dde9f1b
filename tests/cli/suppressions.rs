//! Comments that silence findings.

use crate::scratch::{ERROR, RUST_WARNING, Scratch, WARNING};

fn trailing(code: &str, comment: &str) -> String {
    format!("{}  {comment}\n", code.trim_end())
}

fn is_silent(name: &str, code: &str) -> bool {
    let project = Scratch::with(&[(name, code)]);
    project.scan(&["--ignore-suppressions"]).exits(1);
    project.scan(&[]).status == Some(0)
}

#[test]
fn each_comment_silences_what_it_should() {
    for (comment, silences_warning, silences_error) in [
        ("# sqlsieve: ignore[unescaped-sql] reviewed", true, false),
        ("# sqlsieve: ignore[sql-injection]", false, true),
        (
            "# type: ignore  #sqlsieve:ignore[sql-injection, unescaped-sql]",
            true,
            true,
        ),
        ("# sqlsieve: ignore", false, false),
        ("# nosec", true, false),
        ("# nosec - a constant", true, false),
        ("# nosec: B101, B608", true, false),
        ("# nosec B101", false, false),
        ("# nosecret", false, false),
        ("# noqa: E501, S608", true, false),
        ("# NOQA:S608", true, false),
        ("# noqa: E501", false, false),
        ("# noqa", false, false),
    ] {
        assert_eq!(
            is_silent("a.py", &trailing(WARNING, comment)),
            silences_warning,
            "{comment}"
        );
        assert_eq!(
            is_silent("a.py", &trailing(ERROR, comment)),
            silences_error,
            "{comment}"
        );
    }
}

#[test]
fn a_comment_belongs_to_one_statement() {
    let ours = "# sqlsieve: ignore[unescaped-sql]";
    let before_return =
        |text: &str| WARNING.replace("    return", &format!("    {text}\n    return"));
    for (code, silent) in [
        (before_return(ours), true),
        (
            WARNING.replace("execute(", &format!("execute(  {ours}\n        ")),
            true,
        ),
        (
            WARNING.replace("'\")", &format!("'\"\n    )  {ours}")),
            true,
        ),
        (before_return(&format!("{ours}\n")), false),
        (before_return(&format!("print()  {ours}")), false),
        (before_return("# nosec"), false),
        (
            WARNING.replace("users", &format!("users /* {ours} # nosec */")),
            false,
        ),
    ] {
        assert_eq!(is_silent("a.py", &code), silent, "{code}");
    }
}

#[test]
fn rust_has_the_same_comment() {
    let ours = "// sqlsieve: ignore[unescaped-sql] reviewed";
    assert!(is_silent(
        "lib.rs",
        &RUST_WARNING.replace("    let", &format!("    {ours}\n    let"))
    ));
    assert!(is_silent(
        "lib.rs",
        &RUST_WARNING.replace("'\");", &format!("'\"); {ours}"))
    ));
    assert!(!is_silent(
        "lib.rs",
        &RUST_WARNING.replace("users", &format!("users /* {ours} */"))
    ));
}

#[test]
fn audit_reports_comments_that_silence_nothing() {
    let used = trailing(WARNING, "# sqlsieve: ignore[unescaped-sql]");
    let unused = "a = 1  # sqlsieve: ignore[sql-injection]\n\
                  b = 1  # sqlsieve: ignore[sqli]\n\
                  c = '# sqlsieve: ignore[sql-injection]'  # nosec\n";
    let project = Scratch::with(&[("used.py", &used), ("a.py", unused)]);
    project
        .scan(&[])
        .exits(0)
        .says("(1 suppressed)")
        .never_says("unused");
    (project.scan(&["--audit"]).exits(0))
        .says("a.py:1:8: unused suppression: there is no sql-injection finding here")
        .says("a.py:2:8: unused suppression: there is no rule `sqli`")
        .never_says("a.py:3")
        .never_says("used.py");
}
