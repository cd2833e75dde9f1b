//! Holds the library data to its fixtures and to `docs/libraries.md`.
//!
//! `UPDATE_DOCS=1 cargo test --test libraries` writes the page again.

mod page;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use sqlsieve::library::Library;

/// Each language's title, folder and file extension.
const LANGUAGES: [(&str, &str, &str); 2] = [("Python", "python", "py"), ("Rust", "rust", "rs")];

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The names, without the extension, of the files in a folder.
fn stems(folder: &str) -> BTreeSet<String> {
    fs::read_dir(in_repository(folder))
        .unwrap()
        .map(|entry| {
            entry
                .unwrap()
                .path()
                .file_stem()
                .unwrap()
                .to_str()
                .unwrap()
                .to_owned()
        })
        .filter(|stem| !stem.starts_with('.'))
        .collect()
}

/// A language's libraries, each with the stem of its data file.
fn libraries(language: &str) -> Vec<(String, Library)> {
    let folder = format!("grammars/{language}/libraries");
    let read = |stem: String| {
        let path = format!("{folder}/{stem}.toml");
        let text = fs::read_to_string(in_repository(&path)).unwrap();
        (
            stem,
            toml::from_str(&text).unwrap_or_else(|error| panic!("{path}: {error}")),
        )
    };
    stems(&folder).into_iter().map(read).collect()
}

#[test]
fn every_library_says_what_it_was_checked_against() {
    for (_, language, _) in LANGUAGES {
        for (stem, library) in libraries(language) {
            assert!(!library.name.is_empty(), "{language}/{stem} has no `name`");
            assert!(
                !library.checked.is_empty(),
                "{language}/{stem} has no `checked`"
            );
        }
    }
}

#[test]
fn every_library_has_a_fixture_with_an_unsafe_and_a_safe_case() {
    for (_, language, extension) in LANGUAGES {
        let folder = format!("test-corpus/libraries/{language}");
        assert_eq!(
            stems(&format!("grammars/{language}/libraries")),
            stems(&folder),
            "each data file needs a fixture of the same name in {folder}"
        );
        for (stem, library) in libraries(language) {
            let path = format!("{folder}/{stem}.{extension}");
            let fixture = fs::read_to_string(in_repository(&path)).unwrap();
            let expects = |level: &str| fixture.contains(&format!("expect: {level}"));
            assert!(
                expects("error") || expects("warning") || expects("note"),
                "{path} has no unsafe case"
            );
            assert!(expects("ok"), "{path} has no safe case");
            let names =
                |package: &String| package.split('.').all(|segment| fixture.contains(segment));
            assert!(
                library.packages.is_empty() || library.packages.iter().any(names),
                "{path} does not import the library"
            );
        }
    }
}

#[test]
fn the_page_of_libraries_is_current() {
    let expected = page::render(&LANGUAGES.map(|(title, language, _)| {
        (
            title,
            libraries(language)
                .into_iter()
                .map(|(_, library)| library)
                .collect(),
        )
    }));
    let path = in_repository("docs/libraries.md");
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &expected).unwrap();
    }
    let page = fs::read_to_string(&path).unwrap();
    assert!(
        page.lines().eq(expected.lines()),
        "docs/libraries.md is stale: run `UPDATE_DOCS=1 cargo test --test libraries`"
    );
}
