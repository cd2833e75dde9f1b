//! Counts what sqlsieve and Ruff find: published faults, and findings on maintained packages.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::cache::Cache;
use crate::lists::{Advisory, Lists, Package, Registry, Release, Span};
use crate::tools::{self, FINISHED, Finding, Level, Tools};

#[derive(Default, clap::Args)]
pub struct Options {
    /// Save sqlsieve's findings to this file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// List what changed since the run saved in this file
    #[arg(long, value_name = "FILE")]
    since: Option<PathBuf>,
}

pub fn run(options: &Options, lists: &Lists, cache: &Cache, tools: &Tools) -> Result<()> {
    let saved = options.since.as_deref().map(Run::read).transpose()?;
    println!(
        "Compared with {}. Errors and warnings count; notes do not.",
        tools.ruff_version()?
    );

    let (mut ours, mut ruff) = (Run::default(), Run::default());
    for release in lists.releases() {
        let root = cache.root(&release)?;
        ours.findings
            .insert(release.to_string(), scan(tools, &root)?);
        if release.registry == Registry::Pypi {
            ruff.findings
                .insert(release.to_string(), tools.ruff_findings(&root)?);
        }
    }

    print_advisories(&lists.advisories, &ours, &ruff);
    print_packages(&lists.packages, &ours, &ruff);
    if let Some(saved) = &saved {
        print_changes(&lists.advisories, saved, &ours);
    }
    if let Some(path) = &options.save {
        fs::write(path, serde_json::to_string_pretty(&ours)?)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

fn scan(tools: &Tools, root: &Path) -> Result<Vec<Finding>> {
    let report = tools::output_of(&mut tools.sqlsieve(root), FINISHED)?;
    let mut findings = Vec::new();
    for finding in &tools::reported(&report)? {
        let finding = Finding::from_report(finding)?;
        if finding.level > Level::Note {
            findings.push(finding);
        }
    }
    Ok(findings)
}

/// One tool's findings, by release. A release that the tool cannot read is absent.
#[derive(Default, Serialize, Deserialize)]
struct Run {
    findings: BTreeMap<String, Vec<Finding>>,
}

impl Run {
    fn read(path: &Path) -> Result<Self> {
        let read = || Ok::<_, anyhow::Error>(serde_json::from_slice(&fs::read(path)?)?);
        read().with_context(|| format!("cannot read the saved run {}", path.display()))
    }

    fn on(&self, release: &Release) -> Option<&[Finding]> {
        self.findings.get(&release.to_string()).map(Vec::as_slice)
    }

    fn verdict(&self, advisory: &Advisory) -> Option<Verdict> {
        let worst = |findings: &[Finding], spans: &[Span]| {
            let inside = |finding: &&Finding| {
                spans
                    .iter()
                    .any(|span| span.contains(&finding.path, finding.line))
            };
            findings
                .iter()
                .filter(inside)
                .map(|finding| finding.level)
                .max()
        };
        let fix_is_clean = match advisory.fixed_release() {
            Some(fixed) => Some(worst(self.on(&fixed)?, &advisory.fixed_spans).is_none()),
            None => None,
        };
        let level = worst(self.on(&advisory.vulnerable_release())?, &advisory.spans);
        Some(Verdict {
            level,
            told_apart: level.and(fix_is_clean),
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Verdict {
    /// The worst finding in the faulty lines.
    level: Option<Level>,
    /// Whether the fixed lines have no finding, if the fault was found and has a complete fix.
    told_apart: Option<bool>,
}

impl Verdict {
    fn describe(self) -> String {
        match (self.level, self.told_apart) {
            (None, _) => "missed".to_owned(),
            (Some(level), None) => level.name().to_owned(),
            (Some(level), Some(true)) => format!("{}, told apart", level.name()),
            (Some(level), Some(false)) => format!("{}, fix flagged", level.name()),
        }
    }
}

fn print_advisories(advisories: &[Advisory], ours: &Run, ruff: &Run) {
    println!(
        "\n{:<42}{:<44}{:<22}{:<22}Ruff",
        "Advisory", "Package", "Origin", "sqlsieve"
    );
    for advisory in advisories {
        let cell = |run: &Run| {
            run.verdict(advisory)
                .map_or("-".to_owned(), Verdict::describe)
        };
        let (id, release, origin) = (
            &advisory.id,
            advisory.vulnerable_release(),
            &advisory.origin,
        );
        println!(
            "{id:<42}{release:<44}{origin:<22}{:<22}{}",
            cell(ours),
            cell(ruff)
        );
    }

    println!("\n{:<44}{:>9}{:>9}", "", "sqlsieve", "Ruff");
    let row = |title: &str, applies: fn(&Advisory) -> bool, holds: fn(Verdict) -> bool| {
        let cases = || advisories.iter().filter(|advisory| applies(advisory));
        let count = |run: &Run| {
            cases()
                .filter(|advisory| run.verdict(advisory).is_some_and(holds))
                .count()
        };
        println!(
            "{:<44}{:>9}{:>9}",
            format!("{title}, of {}", cases().count()),
            count(ours),
            count(ruff)
        );
    };
    row(
        "Advisories found",
        |_| true,
        |verdict| verdict.level.is_some(),
    );
    row(
        "Told from their fix",
        |advisory| advisory.fixed_release().is_some(),
        |verdict| verdict.told_apart == Some(true),
    );
    row(
        "From a request and shown as errors",
        |advisory| advisory.origin == "request",
        |verdict| verdict.level == Some(Level::Error),
    );
}

fn print_packages(packages: &[Package], ours: &Run, ruff: &Run) {
    let row = |title: &str, packages: &[Package]| {
        let findings = || {
            packages
                .iter()
                .filter_map(|package| ours.on(&package.release))
                .flatten()
        };
        let errors = findings()
            .filter(|finding| finding.level == Level::Error)
            .count();
        let ruff: Option<usize> = packages
            .iter()
            .map(|package| Some(ruff.on(&package.release)?.len()))
            .sum();
        let ruff = ruff.map_or("-".to_owned(), |count| count.to_string());
        println!("{title:<44}{:>9}{ruff:>9}{errors:>13}", findings().count());
    };
    println!(
        "\n{:<44}{:>9}{:>9}{:>13}",
        "Findings", "sqlsieve", "Ruff", "Our errors"
    );
    for group in packages.chunk_by(|a, b| a.group() == b.group()) {
        row(group[0].group(), group);
        for package in group {
            row(
                &format!("  {}", package.release),
                std::slice::from_ref(package),
            );
        }
    }
}

fn print_changes(advisories: &[Advisory], before: &Run, now: &Run) {
    let mut lines = Vec::new();
    for advisory in advisories {
        if let (Some(before), Some(now)) = (before.verdict(advisory), now.verdict(advisory))
            && before != now
        {
            lines.push(format!(
                "{}: {} -> {}",
                advisory.id,
                before.describe(),
                now.describe()
            ));
        }
    }
    for (release, now) in &now.findings {
        let Some(before) = before.findings.get(release) else {
            lines.push(format!("? {release} is not in the saved run"));
            continue;
        };
        let (before, now): (BTreeSet<_>, BTreeSet<_>) =
            (before.iter().collect(), now.iter().collect());
        lines.extend(before.symmetric_difference(&now).map(|finding| {
            let sign = if now.contains(finding) { '+' } else { '-' };
            format!("{sign} {release}/{finding}")
        }));
    }
    println!("\nChanges since the saved run: {}", lines.len());
    for line in lines {
        println!("{line}");
    }
}
