//! SARIF 2.1.0, in the form that GitHub's code scanning accepts and draws.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::json;
use serde_sarif::sarif;

use super::identity::{Fingerprint, fingerprints, line_hashes};
use super::{NAME_LIMIT, brief, brief_query, headline, ranked};
use crate::finding::Location;
use crate::fix::Fix;
use crate::printable::{printable, printable_json};
use crate::rule::{Level, Rule};
use crate::scan::{Entry, Message, Scan};
use crate::source::SourceFile;

/// GitHub rejects a run with more results.
pub(crate) const RESULT_LIMIT: usize = 25_000;
/// How many steps of a trail, other values, or messages of one kind are written.
const LIST_LIMIT: usize = 50;
const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');
/// The ids by which a result's message links to its related locations.
const SOURCE_ID: i64 = 1;
const SINK_ID: i64 = 2;

pub(super) fn render(scan: &Scan) -> serde_json::Result<String> {
    let mut entries = ranked(scan);
    entries.truncate(RESULT_LIMIT);
    let file_of = |entry: &Entry| Arc::as_ptr(&entry.finding.splice.file).addr();
    let files: FxHashMap<_, _> = entries
        .iter()
        .map(|entry| (file_of(entry), &entry.finding.splice.file))
        .collect();
    // For the other files, the upload step computes the hash from the stored bytes.
    let files = files.into_par_iter().filter(|(_, file)| file.is_verbatim());
    let hashes: FxHashMap<_, _> = files
        .map(|(key, file)| (key, line_hashes(&file.text)))
        .collect();

    // A result is large as a value, so each is made text at once, and the log is joined from those.
    let results = entries
        .par_iter()
        .zip(fingerprints(&entries))
        .map(|(entry, fingerprint)| {
            let lines = hashes.get(&file_of(entry));
            let line_hash =
                lines.and_then(|lines| lines.get(entry.finding.splice.start().line - 1));
            let json = serde_json::to_string(&result(entry, fingerprint, line_hash))?;
            Ok(printable_json(&json).into_owned())
        });
    let results = results.collect::<serde_json::Result<Vec<_>>>()?.join(",\n");
    let log = serde_json::to_string(&log(scan))?;
    let log = printable_json(&log);
    let (before, after) = log
        .split_once(r#""results":[]"#)
        .expect("the log has a list of results");
    Ok(format!("{before}\"results\":[\n{results}\n]{after}\n"))
}

/// The log, with no results yet.
fn log(scan: &Scan) -> sarif::Sarif {
    let driver = sarif::ToolComponent::builder()
        .name("sqlsieve")
        .version(env!("CARGO_PKG_VERSION"))
        .semantic_version(env!("CARGO_PKG_VERSION"))
        .rules(Rule::ALL.map(descriptor).to_vec())
        .build();
    let run = sarif::Run::builder()
        .tool(sarif::Tool::builder().driver(driver).build())
        .column_kind(json!("utf16CodeUnits"))
        .invocations(vec![invocation(scan)])
        .results(Vec::new())
        .build();
    sarif::Sarif::builder()
        .schema(SCHEMA)
        .version(json!("2.1.0"))
        .runs(vec![run])
        .build()
}

fn descriptor(rule: Rule) -> sarif::ReportingDescriptor {
    let (name, severity, precision) = match rule {
        Rule::SqlInjection => ("SqlInjection", "8.8", "high"),
        Rule::UnescapedSql => ("UnescapedSql", "6.5", "medium"),
        Rule::DynamicSql => ("DynamicSql", "3.0", "low"),
    };
    let text = |text: &str| {
        sarif::MultiformatMessageString::builder()
            .text(text)
            .build()
    };
    let explanation = rule.explanation();
    let description = explanation.split("```").next().unwrap_or(explanation);
    let help = sarif::MultiformatMessageString::builder()
        .text(explanation)
        .markdown(explanation);
    let properties = [
        ("security-severity", json!(severity)),
        ("precision", json!(precision)),
    ];
    // GitLab knows the weakness by the last tag, and GitHub by the one before.
    let tags = ["security", "external/cwe/cwe-089", "cwe-89"].map(String::from);
    sarif::ReportingDescriptor::builder()
        .id(rule.name())
        .name(name)
        .short_description(text(rule.summary()))
        .full_description(text(&brief(description, 1024)))
        .help(help.build())
        .help_uri("https://cwe.mitre.org/data/definitions/89.html")
        .default_configuration(
            sarif::ReportingConfiguration::builder()
                .level(json!(rule.level()))
                .build(),
        )
        .properties(sarif::PropertyBag {
            tags: Some(tags.to_vec()),
            additional_properties: named(properties),
        })
        .build()
}

fn invocation(scan: &Scan) -> sarif::Invocation {
    let left_out = scan.entries.len().saturating_sub(RESULT_LIMIT);
    let left_out = (left_out > 0)
        .then(|| Message::new(format!("the {left_out} least severe findings are left out")));
    let problems = scan
        .problems
        .iter()
        .take(LIST_LIMIT)
        .map(|problem| (Level::Error, problem));
    let notices = left_out
        .iter()
        .chain(&scan.notices)
        .take(LIST_LIMIT)
        .map(|notice| (Level::Warning, notice));
    let notifications = problems.chain(notices).map(|(level, text)| {
        sarif::Notification::builder()
            .level(json!(level))
            .message(message(&literal(&printable(&text.to_string()))))
            .build()
    });
    sarif::Invocation::builder()
        .execution_successful(scan.problems.is_empty())
        .tool_execution_notifications(notifications.collect::<Vec<_>>())
        .build()
}

fn result(entry: &Entry, fingerprint: String, line_hash: Option<&Fingerprint>) -> sarif::Result {
    let finding = &entry.finding;
    let mut partial_fingerprints = named([("sqlsieve/v1", fingerprint)]);
    if let Some(hash) = line_hash {
        partial_fingerprints.insert("primaryLocationLineHash".to_owned(), hash.to_string());
    }
    let mut properties = BTreeMap::new();
    if let Some(witness) = &finding.witness {
        let score = (f64::from(witness.score) * 1e4).round() / 1e4;
        let query = brief_query(witness);
        properties = named([
            ("score", json!(score)),
            ("input", json!(witness.input)),
            ("query", json!(query)),
        ]);
    }
    if let Some(cell) = finding.splice.start().cell {
        properties.insert("cell".to_owned(), json!(cell));
    }
    let result = sarif::Result::builder()
        .rule_id(finding.rule.name())
        .rule_index(
            Rule::ALL
                .iter()
                .position(|rule| *rule == finding.rule)
                .unwrap_or(0) as i64,
        )
        .level(match entry.level {
            Level::Error => sarif::ResultLevel::Error,
            Level::Warning => sarif::ResultLevel::Warning,
            Level::Note => sarif::ResultLevel::Note,
        })
        .message(message(&result_text(entry)))
        .locations(vec![location(entry, &finding.splice, None)])
        .related_locations(related_locations(entry))
        .code_flows(vec![code_flow(entry)])
        .partial_fingerprints(partial_fingerprints)
        .properties(sarif::PropertyBag {
            tags: None,
            additional_properties: properties,
        })
        .build();
    sarif::Result {
        fixes: entry.fix.as_deref().map(|fix| vec![fix_of(entry, fix)]),
        ..result
    }
}

fn fix_of(entry: &Entry, fix: &Fix) -> sarif::Fix {
    let splice = &entry.finding.splice;
    let replacements = fix.edits.iter().map(|edit| {
        sarif::Replacement::builder()
            .deleted_region(region(&splice.file, &edit.range))
            .inserted_content(sarif::ArtifactContent::builder().text(&edit.text).build())
            .build()
    });
    let change = sarif::ArtifactChange::builder()
        .artifact_location(artifact(entry, splice))
        .replacements(replacements.collect::<Vec<_>>())
        .build();
    sarif::Fix::builder()
        .description(message("Bind the values"))
        .artifact_changes(vec![change])
        .build()
}

/// GitHub reads a message as Markdown in part, so it holds no scanned code. The witness's input is
/// one of our own probes.
fn result_text(entry: &Entry) -> String {
    let finding = &entry.finding;
    let mut text = literal(&headline(finding));
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text += &format!(". The value comes from [this source]({SOURCE_ID})");
    if finding.sink.is_some() {
        text += &format!(" and the text is run by [this call]({SINK_ID})");
    }
    text.push('.');
    if let Some(cell) = finding.splice.start().cell {
        text += &format!(" It is spliced in cell {cell}.");
    }
    if let Some(witness) = &finding.witness {
        text += &format!(
            " This input changes the query: {}",
            literal(&brief(&witness.input, NAME_LIMIT))
        );
    }
    text
}

fn related_locations(entry: &Entry) -> Vec<sarif::Location> {
    let finding = &entry.finding;
    let source = finding
        .trail
        .first()
        .map(|step| (SOURCE_ID, &step.location, "source"));
    let sink = finding
        .sink
        .as_ref()
        .map(|sink| (SINK_ID, &sink.location, "run here"));
    let others = (SINK_ID + 1..).zip(&finding.other_values).take(LIST_LIMIT);
    let others = others.map(|(id, other)| (id, other, "also spliced here"));
    let related = source.into_iter().chain(sink).chain(others);
    related
        .map(|(id, place, text)| sarif::Location {
            id: Some(id),
            ..location(entry, place, Some(text))
        })
        .collect()
}

fn code_flow(entry: &Entry) -> sarif::CodeFlow {
    let finding = &entry.finding;
    let trail = finding.trail.iter().take(LIST_LIMIT);
    let mut steps: Vec<_> = trail
        .map(|step| (&step.location, brief(&step.name, NAME_LIMIT)))
        .collect();
    steps.push((&finding.splice, format!("spliced here, {}", finding.place)));
    if let Some(sink) = &finding.sink {
        let query = finding.witness.as_ref().map(brief_query);
        let text = query.map_or("run here".to_owned(), |query| {
            format!("run here as: {query}")
        });
        steps.push((&sink.location, text));
    }
    let steps = steps.iter().map(|(place, text)| {
        sarif::ThreadFlowLocation::builder()
            .location(location(entry, place, Some(text)))
            .build()
    });
    let thread = sarif::ThreadFlow::builder()
        .locations(steps.collect::<Vec<_>>())
        .build();
    sarif::CodeFlow::builder()
        .thread_flows(vec![thread])
        .build()
}

fn artifact(entry: &Entry, place: &Location) -> sarif::ArtifactLocation {
    let uri = utf8_percent_encode(&entry.repository_path(place), ESCAPED_IN_URI).to_string();
    sarif::ArtifactLocation::builder()
        .uri(uri)
        .uri_base_id("%SRCROOT%")
        .build()
}

fn region(file: &SourceFile, range: &Range<usize>) -> sarif::Region {
    let region = file.region(range);
    sarif::Region::builder()
        .start_line(region.start_line as i64)
        .start_column(region.start_column as i64)
        .end_line(region.end_line as i64)
        .end_column(region.end_column as i64)
        .build()
}

fn location(entry: &Entry, place: &Location, text: Option<&str>) -> sarif::Location {
    let physical = sarif::PhysicalLocation::builder()
        .artifact_location(artifact(entry, place))
        .region(region(&place.file, &place.range));
    sarif::Location {
        message: text
            .filter(|text| !text.is_empty())
            .map(|text| message(&literal(text))),
        ..sarif::Location::builder()
            .physical_location(physical.build())
            .build()
    }
}

fn message(text: &str) -> sarif::Message {
    sarif::Message::builder().text(text).build()
}

/// Keeps text from being read as a placeholder, `{0}`, or as a link, `[text](target)`.
fn literal(text: &str) -> String {
    text.replace('{', "{{")
        .replace('}', "}}")
        .replace("](", "] (")
}

fn named<T, const N: usize>(pairs: [(&str, T); N]) -> BTreeMap<String, T> {
    pairs
        .into_iter()
        .map(|(name, value)| (name.to_owned(), value))
        .collect()
}
