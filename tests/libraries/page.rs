//! Writes the text of `docs/libraries.md` from the library data.

use sqlsieve::library::{Library, Operation, Source, SourceOrigin};

const INTRODUCTION: &str = "\
# Supported libraries

<!-- Generated from grammars/*/libraries/ by `UPDATE_DOCS=1 cargo test --test libraries`. -->

sqlsieve knows these libraries with no configuration. A function of your own that passes its parameter
to one of these calls is found by the analysis, and needs no entry. To add a library, see
[Describing a library](extending.md).

`name` is a function, constructor or macro, `.name` a method or member, `@name` a decorator or
attribute, and `*` any text. \"Checked against\" is the release whose source the entry was read from;
other releases work wherever they use the same names.
";

type Column = (&'static str, fn(&Library) -> String);

/// Each table's title, and its columns after the library's name and release.
const TABLES: [(&str, &[Column]); 3] = [
    ("Calls that take SQL", &[("Calls", sinks)]),
    ("Input", &[("Origin", origins), ("Recognised by", sources)]),
    (
        "Escapers and other calls",
        &[("Escapers and encoders", escapers), ("Other", others)],
    ),
];

pub fn render(languages: &[(&str, Vec<Library>)]) -> String {
    let mut page = INTRODUCTION.to_owned();
    for (language, libraries) in languages {
        page += &format!("\n## {language}\n");
        for (title, columns) in TABLES {
            let headings: Vec<_> = columns.iter().map(|(heading, _)| *heading).collect();
            page += &format!(
                "\n### {title}\n\n| Library | Checked against | {} |\n",
                headings.join(" | ")
            );
            page += &format!("|{}\n", " --- |".repeat(columns.len() + 2));
            for library in libraries {
                let cells: Vec<_> = columns.iter().map(|(_, cell)| cell(library)).collect();
                if cells.iter().any(|cell| !cell.is_empty()) {
                    page += &format!(
                        "| {} | {} | {} |\n",
                        library.name,
                        library.checked,
                        cells.join(" | ")
                    );
                }
            }
        }
    }
    page
}

fn sinks(library: &Library) -> String {
    let calls = library
        .sinks
        .iter()
        .flat_map(|sink| calls(&sink.functions, &sink.methods));
    let results = library
        .sinks
        .iter()
        .flat_map(|sink| code("", &sink.returned_by));
    parts([("", list(calls)), ("the result of your ", list(results))])
}

fn origins(library: &Library) -> String {
    list(library.sources.iter().map(|source| {
        match source.origin {
            SourceOrigin::Remote => "remote",
            SourceOrigin::Stored => "stored",
            SourceOrigin::CommandLine => "command line",
            SourceOrigin::Configuration => "configuration",
        }
        .to_owned()
    }))
}

fn sources(library: &Library) -> String {
    let all = |prefix, names: fn(&Source) -> &Vec<String>| {
        list(
            library
                .sources
                .iter()
                .flat_map(|source| code(prefix, names(source))),
        )
    };
    parts([
        ("", all("", |source| &source.values)),
        ("types ", all("", |source| &source.types)),
        ("parameters named ", all("", |source| &source.parameters)),
        ("functions under ", all("@", |source| &source.decorators)),
        ("functions given to ", all("", |source| &source.registrars)),
        ("classes derived from ", all("", |source| &source.bases)),
        ("functions named ", {
            let free = library
                .sources
                .iter()
                .filter(|source| source.bases.is_empty());
            list(free.flat_map(|source| code("", &source.handlers)))
        }),
    ])
}

fn escapers(library: &Library) -> String {
    list(
        library
            .escapers
            .iter()
            .flat_map(|escaper| calls(&escaper.functions, &escaper.methods)),
    )
}

fn others(library: &Library) -> String {
    let doing = |operation: Operation| {
        let behaviours = library
            .operations
            .iter()
            .filter(|behaviour| behaviour.does == operation);
        list(behaviours.flat_map(|behaviour| calls(&behaviour.functions, &behaviour.methods)))
    };
    parts([
        ("cannot hold SQL: ", list(code("", &library.scalars))),
        ("text unchanged: ", doing(Operation::Pass)),
        ("templates: ", doing(Operation::Jinja)),
        ("logging: ", doing(Operation::Log)),
    ])
}

fn calls(functions: &[String], methods: &[String]) -> Vec<String> {
    [code("", functions), code(".", methods)].concat()
}

fn code(prefix: &str, names: &[String]) -> Vec<String> {
    names
        .iter()
        .map(|name| format!("`{prefix}{name}`"))
        .collect()
}

/// The items in their first order, each once.
fn list(items: impl IntoIterator<Item = String>) -> String {
    let mut distinct = Vec::new();
    for item in items {
        if !distinct.contains(&item) {
            distinct.push(item);
        }
    }
    distinct.join(", ")
}

/// Each list that is not empty, after its label.
fn parts<const N: usize>(lists: [(&str, String); N]) -> String {
    let filled = lists.iter().filter(|(_, list)| !list.is_empty());
    filled
        .map(|(label, list)| format!("{label}{list}"))
        .collect::<Vec<_>>()
        .join("; ")
}
