//! Turns the fixes of a scan into new files, and writes those that are safe to write.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, anyhow, ensure};

use super::nodes::Navigate;
use super::{Edit, Fix, edit};
use crate::analysis::{self, Progress};
use crate::files;
use crate::language::Language;
use crate::scan::{Entry, Scan};
use crate::source::SourceFile;

/// All the fixes to one file.
pub(crate) struct Change<'a> {
    /// A path that opens from the current folder.
    pub shown_path: String,
    /// How many findings it fixes.
    pub findings: usize,
    path: PathBuf,
    file: &'a SourceFile,
    new_text: String,
    /// Whether a scan of the new text finds more than one of the old.
    is_worse: bool,
}

pub(crate) fn changes(scan: &Scan) -> anyhow::Result<Vec<Change<'_>>> {
    let mut by_file = BTreeMap::<_, Vec<(&Entry, &Fix)>>::new();
    for entry in &scan.entries {
        if let Some(fix) = &entry.fix {
            let path = entry.root().join(&entry.finding.splice.file.path);
            by_file.entry(path).or_default().push((entry, fix));
        }
    }
    let mut changes = Vec::from_iter(
        by_file
            .into_iter()
            .map(|(path, fixes)| Change::of(path, &fixes)),
    );
    let old = unproven_values(&changes, |change| &change.file.text)?;
    let new = unproven_values(&changes, |change| &change.new_text)?;
    for (change, (old, new)) in changes.iter_mut().zip(old.into_iter().zip(new)) {
        change.is_worse = new > old;
    }
    Ok(changes)
}

impl<'a> Change<'a> {
    fn of(path: PathBuf, fixes: &[(&'a Entry, &Fix)]) -> Self {
        let splice = &fixes[0].0.finding.splice;
        let mut edits: Vec<&Edit> = Vec::new();
        let mut findings = 0;
        for (_, fix) in fixes {
            // Findings of one query have the same edits, and several queries can add one import.
            let find =
                |edit: &Edit| edits.partition_point(|known| known.range.end < edit.range.start);
            let clashes = |edit: &Edit| {
                edits
                    .get(find(edit))
                    .is_some_and(|known| *known != edit && known.range.start <= edit.range.end)
            };
            if fix.edits.iter().any(clashes) {
                continue;
            }
            findings += 1;
            for edit in &fix.edits {
                let at = edits.partition_point(|known| known.range.end < edit.range.start);
                if edits.get(at) != Some(&edit) {
                    edits.insert(at, edit);
                }
            }
        }
        let edits = Vec::from_iter(edits.into_iter().cloned());
        let text = &splice.file.text;
        Self {
            shown_path: fixes[0].0.shown_path(splice),
            findings,
            path,
            file: &splice.file,
            new_text: edit::applied_to(text, 0..text.len(), &edits),
            is_worse: false,
        }
    }

    /// A unified diff of the stored bytes.
    pub fn diff(&self) -> anyhow::Result<String> {
        let (old, new) = self.checked_bytes()?;
        let (old, new) = (String::from_utf8(old)?, String::from_utf8(new)?);
        let diff = similar::TextDiff::from_lines(&old, &new);
        let (from, to) = (
            format!("a/{}", self.shown_path),
            format!("b/{}", self.shown_path),
        );
        Ok(diff.unified_diff().header(&from, &to).to_string())
    }

    pub fn write(&self) -> anyhow::Result<()> {
        let (old, new) = self.checked_bytes()?;
        let stored = fs::symlink_metadata(&self.path)?;
        ensure!(stored.is_file(), "it is a link");
        ensure!(!stored.permissions().readonly(), "it is read-only");
        ensure!(
            fs::read(&self.path)? == old,
            "it has changed since it was scanned"
        );
        Ok(files::replace(&self.path, &new)?)
    }

    /// The old and the new contents, once the new have been parsed and scanned.
    fn checked_bytes(&self) -> anyhow::Result<(Vec<u8>, Vec<u8>)> {
        let encode = |text| {
            self.file
                .encode(text)
                .context("it is not UTF-8, or has mixed line ends")
        };
        let (old, new) = (encode(&self.file.text)?, encode(&self.new_text)?);
        let language = Language::of(&self.path).context("it is not source code")?;
        let errors = |text| {
            let tree = crate::syntax::parse(language, text).context("it is too large to parse")?;
            let nodes = tree.root_node().inward();
            anyhow::Ok(
                nodes
                    .filter(|node| node.is_error() || node.is_missing())
                    .count(),
            )
        };
        ensure!(
            errors(&self.new_text)? <= errors(&self.file.text)?,
            "the fixed code would not parse, which is a bug"
        );
        ensure!(
            !self.is_worse,
            "the fixed code would have more findings, which is a bug"
        );
        Ok((old, new))
    }
}

/// For each file, how many of its values are not proven safe. Scans copies in a scratch folder.
fn unproven_values<'a>(
    changes: &'a [Change<'_>],
    text: impl Fn(&'a Change<'_>) -> &'a str,
) -> anyhow::Result<Vec<usize>> {
    let folder = tempfile::tempdir()?;
    let mut names = Vec::new();
    for (index, change) in changes.iter().enumerate() {
        let name = PathBuf::from(format!("file_{index:09}"))
            .with_extension(change.path.extension().unwrap_or_default());
        fs::write(folder.path().join(&name), text(change))?;
        names.push(name);
    }
    let outcome = analysis::analyse(&analysis::Request {
        root: folder.path(),
        files: &names,
        libraries: &[],
        dialect: None,
        model: None,
        threshold: crate::Detector::THRESHOLD,
        audit: true,
        exhaustive: false,
        is_last: false,
        progress: &Progress::default(),
    });
    let mut counts = vec![0; changes.len()];
    for finding in outcome.map_err(|error| anyhow!(error))?.findings {
        if let Ok(index) = names.binary_search(&finding.splice.file.path) {
            counts[index] += 1 + finding.other_values.len();
        }
    }
    Ok(counts)
}
