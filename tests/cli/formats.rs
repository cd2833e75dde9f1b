//! What each report holds.

use serde_json::{Value, json};

use crate::scratch::{CALLER, ERROR, Scratch, WARNING};

/// One error, whose source is in another file and whose line has characters of every width.
fn project() -> Scratch {
    let store = WARNING.replace("SELECT id", "SELECT 'é😀', '{{0}}'");
    let project = Scratch::repository(&[
        ("my app, 100%/store.py", &store),
        ("my app, 100%/views.py", CALLER),
    ]);
    project.write(
        "my app, 100%/b.py",
        WARNING
            .replace("find", "other")
            .replace("'\")", "'\")  # nosec"),
    );
    project
}

/// The report as seen from the inner folder, which must not change paths meant for a server.
fn report(format: &str) -> String {
    project()
        .scan_from("my app, 100%", &["--format", format])
        .exits(1)
        .stdout
}

fn parsed(format: &str) -> Value {
    serde_json::from_str(&report(format)).unwrap()
}

/// The column of the value, counted in characters.
fn column() -> u64 {
    let finding = &parsed("json")["findings"][0];
    let line = project()
        .read("my app, 100%/store.py")
        .lines()
        .last()
        .unwrap()
        .to_owned();
    let start = line.rfind(finding["code"].as_str().unwrap()).unwrap();
    line[..start].chars().count() as u64 + 1
}

#[test]
fn json_holds_the_whole_finding() {
    let report = parsed("json");
    let finding = &report["findings"][0];
    assert_eq!(
        [&finding["rule"], &finding["level"], &finding["path"]],
        ["sql-injection", "error", "store.py"]
    );
    assert_eq!([&finding["line"], &finding["column"]], [4, column()]);
    assert_eq!(finding["trail"][0]["path"], "views.py");
    assert_eq!(finding["sink"]["line"], 4);
    let witness = &finding["witness"];
    assert!(
        witness["query"]
            .as_str()
            .unwrap()
            .contains(witness["input"].as_str().unwrap())
    );
    let summary = json!({"files": 3, "errors": 1, "warnings": 0, "notes": 0, "suppressed": 1, "baselined": 0, "untraced": 0, "complete": true});
    assert_eq!(report["summary"], summary);
}

#[test]
fn sarif_is_what_code_scanning_needs() {
    let run = &parsed("sarif")["runs"][0];
    assert_eq!(run["columnKind"], "utf16CodeUnits");
    assert_eq!(
        run["automationDetails"],
        Value::Null,
        "it would override the upload's category"
    );
    let [result] = &run["results"].as_array().unwrap()[..] else {
        panic!("{run:#}")
    };

    let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
    assert_eq!(rule["id"], result["ruleId"]);
    assert_eq!(rule["properties"]["security-severity"], "8.8");
    assert!(
        rule["properties"]["tags"]
            .as_array()
            .unwrap()
            .contains(&json!("external/cwe/cwe-089"))
    );

    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(
        place["artifactLocation"]["uri"],
        "my%20app%2C%20100%25/store.py"
    );
    assert_eq!(place["region"]["startColumn"], column() + 1);
    assert!(result["partialFingerprints"]["primaryLocationLineHash"].is_string());

    let steps = result["codeFlows"][0]["threadFlows"][0]["locations"]
        .as_array()
        .unwrap();
    let (first, last) = (&steps[0]["location"], &steps[steps.len() - 1]["location"]);
    assert_eq!(
        first["physicalLocation"],
        result["relatedLocations"][0]["physicalLocation"]
    );
    assert!(
        last["message"]["text"]
            .as_str()
            .unwrap()
            .contains("'{{0}}'"),
        "{last}"
    );
    assert!(
        result["properties"]["query"]
            .as_str()
            .unwrap()
            .contains("'{0}'")
    );
}

#[test]
fn sarif_admits_an_incomplete_scan() {
    let sarif = Scratch::with(&[("a.py", "\0")])
        .scan(&["--format", "sarif"])
        .exits(2)
        .json();
    assert_eq!(sarif["runs"][0]["results"], json!([]));
    assert_eq!(
        sarif["runs"][0]["invocations"][0]["executionSuccessful"],
        false
    );
}

#[test]
fn annotations_are_escaped() {
    let report = report("github");
    let start = format!(
        "::error file=my app%2C 100%25/store.py,line=4,endLine=4,col={},",
        column() + 1
    );
    assert!(
        report.starts_with(&start) && report.contains("%0Ainput: "),
        "{report}"
    );
    assert_eq!(report.lines().count(), 1);
}

#[test]
fn gitlab_fingerprints_are_distinct_and_survive_moves() {
    let issue = &parsed("gitlab")[0];
    assert_eq!(
        issue["location"],
        json!({"path": "my app, 100%/store.py", "lines": {"begin": 4, "end": 4}})
    );
    assert_eq!(
        [&issue["check_name"], &issue["severity"]],
        ["sql-injection", "critical"]
    );

    let twice = ERROR.replace("return ", "") + ERROR.lines().last().unwrap();
    let fingerprints = |code: &str| {
        let issues = Scratch::with(&[("a.py", code)])
            .scan(&["--format", "gitlab"])
            .json();
        [0, 1].map(|index| issues[index]["fingerprint"].as_str().unwrap().to_owned())
    };
    let [first, second] = fingerprints(&twice);
    assert_ne!(first, second);
    assert_eq!(fingerprints(&format!("\n\n{twice}")), [first, second]);
}

#[test]
fn a_long_line_is_cut_to_what_matters() {
    let columns = "a, ".repeat(1_000);
    let code = ERROR
        .replace("SELECT ", &format!("SELECT {columns}"))
        .replace("'\")", &format!("' ORDER BY {columns}a\")"));
    let report = Scratch::with(&[("a.py", &code)])
        .scan(&["--format", "human"])
        .exits(1)
        .stdout;
    assert!(report.len() < 2500, "{}", report.len());
    assert!(
        report.contains("WHERE name = '{name}' ORDER BY"),
        "{report}"
    );
    let detail = |label| {
        report
            .lines()
            .find_map(|line| line.trim().strip_prefix(label))
            .unwrap()
            .trim()
    };
    assert!(detail("query").contains(detail("input")), "{report}");
}

#[test]
fn a_trail_names_its_own_field_where_one_line_sets_several() {
    let code = r#"
import sqlite3
from flask import request

class Report:
    def load(self):
        for field in ("group", "order"):
            setattr(self, field, request.args[field])

    def run(self):
        sqlite3.connect("a").execute(f"SELECT 1 FROM a GROUP BY {self.group}")
        sqlite3.connect("a").execute(f"SELECT 1 FROM a ORDER BY {self.order}")

    def run_both(self):
        sql = f"SELECT 1 FROM a GROUP BY {self.group}"
        sql += f" ORDER BY {self.order}"
        sqlite3.connect("a").execute(sql)
"#;
    let project = Scratch::with(&[("a.py", code)]);
    let report = project.scan(&["--format", "json"]).json();
    let findings = report["findings"].as_array().unwrap();
    assert!(!findings.is_empty());
    for finding in findings {
        let field = finding["code"].as_str().unwrap().replace("self", "Report");
        let step = finding["trail"].as_array().unwrap().last().unwrap();
        assert_eq!(step["name"], field.trim_matches(['{', '}']));
    }
}
