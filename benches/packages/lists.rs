//! The two lists of what is measured.
//!
//! `advisories.jsonl` holds published and fixed faults. The advisories are public; their line
//! ranges and descriptions are model-labelled from the diffs. `packages.jsonl` holds maintained
//! packages.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

pub struct Lists {
    pub advisories: Vec<Advisory>,
    pub packages: Vec<Package>,
}

impl Lists {
    /// Reads the entries whose package name holds one of `only`, or all of them if it is empty.
    pub fn read(only: &[String]) -> Result<Self> {
        let wanted = |name: &str| only.is_empty() || only.iter().any(|text| name.contains(text));
        let mut advisories: Vec<Advisory> = json_lines(include_str!("advisories.jsonl"))?;
        let mut packages: Vec<Package> = json_lines(include_str!("packages.jsonl"))?;
        advisories.retain(|advisory| wanted(&advisory.package));
        packages.retain(|package| wanted(&package.release.package));
        ensure!(
            !advisories.is_empty() || !packages.is_empty(),
            "--only matches no package"
        );
        Ok(Self {
            advisories,
            packages,
        })
    }

    /// Every release that either list names.
    pub fn releases(&self) -> BTreeSet<Release> {
        let maintained = self.packages.iter().map(|package| package.release.clone());
        let vulnerable = self.advisories.iter().map(Advisory::vulnerable_release);
        let fixed = self.advisories.iter().filter_map(Advisory::fixed_release);
        maintained.chain(vulnerable).chain(fixed).collect()
    }
}

fn json_lines<T: DeserializeOwned>(text: &str) -> Result<Vec<T>> {
    Ok(text
        .lines()
        .map(serde_json::from_str)
        .collect::<Result<_, _>>()?)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Registry {
    Pypi,
    Crates,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Release {
    pub registry: Registry,
    pub package: String,
    pub version: String,
}

impl fmt::Display for Release {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("{}-{}", self.package, self.version))
    }
}

#[derive(Deserialize)]
pub struct Package {
    #[serde(flatten)]
    pub release: Release,
    kind: Kind,
}

impl Package {
    pub fn group(&self) -> &'static str {
        match (self.release.registry, self.kind) {
            (Registry::Pypi, Kind::Application) => "Python applications",
            (Registry::Pypi, Kind::Toolkit) => "Python toolkits",
            (Registry::Crates, Kind::Application) => "Rust applications",
            (Registry::Crates, Kind::Toolkit) => "Rust toolkits",
        }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Application,
    /// Splices its callers' text by design.
    Toolkit,
}

#[derive(Deserialize)]
pub struct Advisory {
    pub id: String,
    registry: Registry,
    package: String,
    vulnerable: String,
    pub origin: String,
    pub spans: Vec<Span>,
    /// Given only where the fix is complete.
    fixed: Option<String>,
    #[serde(default)]
    pub fixed_spans: Vec<Span>,
}

impl Advisory {
    pub fn vulnerable_release(&self) -> Release {
        self.release(&self.vulnerable)
    }

    pub fn fixed_release(&self) -> Option<Release> {
        self.fixed.as_deref().map(|version| self.release(version))
    }

    fn release(&self, version: &str) -> Release {
        Release {
            registry: self.registry,
            package: self.package.clone(),
            version: version.to_owned(),
        }
    }
}

#[derive(Deserialize)]
pub struct Span {
    file: String,
    /// The first and the last line, counted from 1.
    lines: (usize, usize),
}

impl Span {
    pub fn contains(&self, file: &str, line: usize) -> bool {
        self.file == file && (self.lines.0..=self.lines.1).contains(&line)
    }
}
