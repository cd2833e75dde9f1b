//! The manual's commands, sample output and links are true.
//!
//! `UPDATE_DOCS=1 cargo test` writes the sample output and the README's picture again.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex::{Captures, Regex};

use crate::scratch::{CHECKOUT, Run, Scratch, sqlsieve};

/// The README and every page under `docs/`, with its text.
fn pages() -> Vec<(PathBuf, String)> {
    let checkout = Path::new(CHECKOUT);
    let docs = checkout
        .join("docs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let read = |path: PathBuf| (path.clone(), fs::read_to_string(path).unwrap());
    pages
        .chain([checkout.join("README.md")])
        .map(read)
        .collect()
}

fn page(name: &str) -> String {
    fs::read_to_string(Path::new(CHECKOUT).join(name)).unwrap()
}

fn blocks<'a>(text: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    let fenced = text.split("```").skip(1).step_by(2);
    fenced.filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// The words of a command, in which quotes can hold spaces.
fn words(command: &str) -> Vec<&str> {
    let word = Regex::new(r#""([^"]*)"|'([^']*)'|(\S+)"#).unwrap();
    word.captures_iter(command)
        .map(|captures| captures.extract::<1>().1[0])
        .collect()
}

/// What a terminal shows of a run.
fn shown(command: &mut Command) -> String {
    let run = Run::of(command);
    let lines = run.stdout.lines().chain(run.stderr.lines());
    lines
        .map(|line| line.trim_end().to_owned() + "\n")
        .collect()
}

fn shown_in_checkout(command: &str) -> String {
    shown(&mut sqlsieve(CHECKOUT.as_ref(), &words(command)))
}

/// Checks that a file holds `expected`, but for the time that a scan took.
fn check_or_update(path: &Path, expected: &str) {
    let time = Regex::new(r"in [\d.]+ s:").unwrap();
    let stored = fs::read_to_string(path).unwrap_or_default();
    let (stored, steady) = (
        time.replace_all(&stored, ""),
        time.replace_all(expected, ""),
    );
    if stored != steady && std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, expected).unwrap();
    } else {
        assert_eq!(
            stored,
            steady,
            "{} is outdated: run `UPDATE_DOCS=1 cargo test`",
            path.display()
        );
    }
}

#[test]
fn sessions_show_what_the_commands_print() {
    let mut count = 0;
    for (path, text) in pages() {
        let mut expected = text.clone();
        for block in blocks(&text, "console") {
            for session in block.split("$ sqlsieve ").skip(1) {
                let command = session.lines().next().unwrap();
                let fresh = format!("$ sqlsieve {command}\n{}", shown_in_checkout(command));
                expected = expected.replacen(&format!("$ sqlsieve {session}"), &fresh, 1);
                count += 1;
            }
        }
        check_or_update(&path, &expected);
    }
    assert!(count > 0);
}

#[test]
fn the_picture_shows_a_real_run() {
    let demo = Scratch::repository(&[]);
    for name in ["shop/__init__.py", "shop/store.py", "shop/views.py"] {
        demo.write(name, page(&format!("test-corpus/demo/{name}")));
    }
    let output = shown(
        demo.command(&["scan", "shop/store.py"])
            .env("CLICOLOR_FORCE", "1"),
    );
    assert!(output.contains("1 error"), "{output}");
    let picture = terminal_picture(&format!("$ sqlsieve scan shop/store.py\n{output}"));
    check_or_update(&Path::new(CHECKOUT).join("docs/finding.svg"), &picture);
}

/// Draws text with a terminal's colour codes as SVG.
fn terminal_picture(text: &str) -> String {
    let colours = [
        ("2", "7d8590"),
        ("31", "ff7b72"),
        ("33", "e3b341"),
        ("35", "d2a8ff"),
        ("36", "79c0ff"),
    ];
    let styled = Regex::new("\u{1b}\\[([\\d;]+)m([^\u{1b}\n]*)").unwrap();
    let span = |captures: &Captures| {
        if &captures[1] == "0" {
            return captures[2].to_owned();
        }
        let colour = colours
            .iter()
            .find(|(code, _)| captures[1].split(';').any(|used| used == *code));
        format!(
            "<tspan fill=\"#{}\">{}</tspan>",
            colour.map_or("ffffff", |(_, colour)| colour),
            &captures[2]
        )
    };
    let widths = text
        .lines()
        .map(|line| styled.replace_all(line, "$2").chars().count());
    let (width, height) = (
        widths.max().unwrap() * 17 / 2 + 28,
        text.lines().count() * 17 + 26,
    );

    let mut picture = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" font-size=\"14\" fill=\"#c9d1d9\" \
         font-family=\"Menlo, Consolas, DejaVu Sans Mono, monospace\">\n\
         <rect width=\"100%\" height=\"100%\" rx=\"8\" fill=\"#0d1117\"/>\n"
    );
    for (row, line) in text
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .lines()
        .enumerate()
    {
        let (y, line) = (27 + 17 * row, styled.replace_all(line, span));
        picture += &format!("<text x=\"14\" y=\"{y}\" xml:space=\"preserve\">{line}</text>\n");
    }
    assert!(!picture.contains('\u{1b}'), "{picture}");
    picture + "</svg>\n"
}

#[test]
fn documented_scans_are_accepted() {
    let project = Scratch::repository(&[("src/app.py", "")]);
    project.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    for name in ["docs/usage.md", "docs/ci.md", "docs/output.md"] {
        let text = page(name);
        let lines = blocks(&text, "sh")
            .chain(blocks(&text, "yaml"))
            .flat_map(str::lines);
        for line in lines.map(|line| line.trim_start_matches([' ', '-'])) {
            if let Some(command) = line.strip_prefix("sqlsieve ") {
                let command = command.split(['#', '>']).next().unwrap();
                Run::of(&mut project.command(&words(command))).exits(0);
            }
        }
    }
}

#[test]
fn documented_settings_are_accepted() {
    for block in blocks(&page("docs/configuration.md"), "toml") {
        let name = if block.contains("[tool.") {
            "pyproject.toml"
        } else {
            "sqlsieve.toml"
        };
        Scratch::with(&[(name, block), ("a.py", "")])
            .scan(&["--no-baseline"])
            .exits(0);
    }
}

#[test]
fn every_option_and_input_is_documented() {
    let help = shown_in_checkout("scan --help");
    let usage = page("docs/usage.md");
    for option in Regex::new("--[a-z-]+").unwrap().find_iter(&help) {
        assert!(usage.contains(option.as_str()), "{}", option.as_str());
    }
    let (action, manual) = (page("action.yml"), page("docs/ci.md"));
    for name in Regex::new("(?m)^  ([a-z-]+):\n    description")
        .unwrap()
        .captures_iter(&action)
    {
        assert!(
            manual.contains(&format!("| `{}`", &name[1])),
            "{}",
            &name[1]
        );
    }
}

#[test]
fn links_lead_somewhere() {
    let link = Regex::new(r"\]\(([\w./-]+)(?:#[\w-]+)?\)").unwrap();
    for (path, text) in pages() {
        for target in link.captures_iter(&text) {
            assert!(
                path.with_file_name(&target[1]).exists(),
                "{}: {}",
                path.display(),
                &target[1]
            );
        }
    }
}
