//! Files as people really save them give the same findings, at the right line and column.

use serde_json::json;

use crate::scratch::{ERROR, RUST_WARNING, Scratch};

/// The same text, saved in other ways.
pub fn forms(text: &str) -> Vec<Vec<u8>> {
    let crlf = text.replace('\n', "\r\n");
    let utf16 = format!("\u{feff}{crlf}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let mixed = text.replacen('\n', "\r\n", 2);
    let texts = [
        format!("\u{feff}{crlf}"),
        crlf,
        text.replace('\n', "\r"),
        mixed,
        text.trim_end().to_owned(),
    ];
    texts
        .into_iter()
        .map(String::into_bytes)
        .chain([utf16])
        .collect()
}

#[test]
fn line_ends_and_encodings_change_nothing() {
    for (name, code, comment) in [("a.py", ERROR, "#"), ("lib.rs", RUST_WARNING, "//")] {
        let project = Scratch::with(&[(name, code)]);
        let expected = project.scan(&["--format", "json"]).exits(1).stdout;
        let latin1 = [code.as_bytes(), comment.as_bytes(), b" caf\xe9\n"].concat();
        for form in forms(code).into_iter().chain([latin1]) {
            project.write(name, &form);
            assert_eq!(
                project.scan(&["--format", "json"]).exits(1).stdout,
                expected,
                "{form:?}"
            );
        }
    }
}

#[test]
fn values_flow_between_the_cells_of_a_notebook() {
    let code = |source: &str| json!({"cell_type": "code", "source": source.split_inclusive('\n').collect::<Vec<_>>()});
    let notebook = json!({"nbformat": 4, "cells": [
        {"cell_type": "markdown", "source": "db.execute(f\"SELECT '{name}'\")"},
        code("%pip install streamlit\nimport sqlite3\nimport streamlit as st"),
        code("%%bash\necho 'it's"),
        code("db = sqlite3.connect('a.db')\nname = st.text_input('Name')"),
        code("!ls\n%time db.execute(f\"SELECT id FROM users WHERE name = '{name}'\")"),
    ]});
    let text = serde_json::to_string_pretty(&notebook).unwrap();
    let project = Scratch::with(&[]);
    for form in forms(&text) {
        project.write("a.ipynb", form);
        project
            .scan(&[])
            .exits(1)
            .finds(&["a.ipynb:cell 5:2 error"]);
    }
    assert_eq!(
        project.scan(&["--format", "json"]).json()["findings"][0]["trail"][0]["cell"],
        4
    );

    // Code scanning shows the stored JSON, so SARIF counts its lines.
    let line = text
        .lines()
        .position(|line| line.contains("%time"))
        .unwrap()
        + 1;
    let sarif = project.scan(&["--format", "sarif"]).json();
    assert_eq!(
        sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["region"]["startLine"],
        line
    );
}
