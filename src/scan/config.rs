//! Reads a project's settings from `sqlsieve.toml`, `pyproject.toml` or `Cargo.toml`.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{FailOn, Threshold};
use crate::files;
use crate::library::{Escaper, Library, Sink, Source};
use crate::report::excerpt::Excerpt;
use crate::rule::{Level, Rule};
use crate::source::SourceFile;
use crate::sql::Dialect;

/// The files that can hold the settings, in the order in which they are tried.
pub(super) const FILES: [&str; 3] = ["sqlsieve.toml", "pyproject.toml", "Cargo.toml"];
const VERSION: u32 = 1;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Config {
    /// The folder of the file that the settings came from. Their paths start there.
    #[serde(skip)]
    folder: PathBuf,
    #[serde(rename = "version")]
    _version: Option<Version>,
    exclude: Vec<Pattern>,
    pub audit: bool,
    pub fail_on: Option<FailOn>,
    levels: BTreeMap<Rule, Level>,
    pub dialect: Option<Dialect>,
    pub threshold: Option<Threshold>,
    baseline: Option<PathBuf>,
    sinks: Vec<Sink>,
    sources: Vec<Source>,
    escapers: Vec<Escaper>,
    libraries: Vec<Library>,
}

impl Config {
    /// The settings at a project's root, or the defaults.
    pub fn of_project(root: &Path) -> anyhow::Result<Self> {
        for name in FILES {
            let path = root.join(name);
            if path.exists() {
                files::confine(root, &path).with_context(|| path.display().to_string())?;
                if let Some(config) = Self::read(&path)? {
                    return Ok(config);
                }
            }
        }
        Ok(Self::default())
    }

    /// The settings in a file that the user named.
    pub fn named(path: &Path) -> anyhow::Result<Self> {
        let name = || path.display().to_string();
        let config = Self::read(&super::resolve(path).with_context(name)?)?;
        config.ok_or_else(|| anyhow!("{}: has no table for sqlsieve", name()))
    }

    /// Whether a file holds settings, valid or not.
    pub fn is_in(path: &Path) -> bool {
        !matches!(Self::read(path), Ok(None))
    }

    fn read(path: &Path) -> anyhow::Result<Option<Self>> {
        let text = files::read_text(path).with_context(|| path.display().to_string())?;
        let config = match path.file_name().and_then(|name| name.to_str()) {
            // A manifest that is not for us need not even be valid.
            Some("pyproject.toml" | "Cargo.toml") if !text.contains("sqlsieve") => None,
            Some("pyproject.toml") => parse::<PyProject>(path, &text)?.tool.sqlsieve,
            Some("Cargo.toml") => {
                let CargoManifest { workspace, package } = parse(path, &text)?;
                workspace.metadata.sqlsieve.or(package.metadata.sqlsieve)
            }
            _ => Some(parse(path, &text)?),
        };
        let folder = path.parent().unwrap_or(path).to_owned();
        Ok(config.map(|config| Self { folder, ..config }))
    }

    pub fn exclusions(&self) -> anyhow::Result<Gitignore> {
        let mut builder = GitignoreBuilder::new(&self.folder);
        for Pattern(pattern) in &self.exclude {
            builder.add_line(None, pattern)?;
        }
        Ok(builder.build()?)
    }

    pub fn level(&self, rule: Rule) -> Level {
        self.levels.get(&rule).copied().unwrap_or(rule.level())
    }

    /// The baseline's file. A project cannot name one outside itself, to have it read.
    pub fn baseline(&self, root: &Path) -> anyhow::Result<Option<PathBuf>> {
        let Some(name) = &self.baseline else {
            return Ok(None);
        };
        let base = if self.folder.starts_with(root) {
            root
        } else {
            &self.folder
        };
        match files::confine(base, &self.folder.join(name)) {
            Ok(inside) => Ok(Some(base.join(inside))),
            Err(error) if error.kind() == ErrorKind::NotFound => bail!(
                "the configured baseline {} does not exist: make it with --write-baseline",
                name.display()
            ),
            Err(error) => bail!("the configured baseline {}: {error}", name.display()),
        }
    }

    /// The user's own library data.
    pub fn libraries(&self) -> Vec<Library> {
        let mut libraries = self.libraries.clone();
        if !(self.sinks.is_empty() && self.sources.is_empty() && self.escapers.is_empty()) {
            libraries.push(Library {
                name: "configuration".to_owned(),
                sinks: self.sinks.clone(),
                sources: self.sources.clone(),
                escapers: self.escapers.clone(),
                ..Library::default()
            });
        }
        libraries
    }
}

/// Parses TOML. An error shows the line, and points at the key or value.
fn parse<T: DeserializeOwned>(path: &Path, text: &str) -> anyhow::Result<T> {
    let file = SourceFile::decode(Path::new(""), text.as_bytes())?;
    toml::from_str(&file.text).map_err(|error| {
        let mut excerpt = Excerpt::default();
        let name = path.display().to_string();
        excerpt.add(&name, &file, vec![(error.span().unwrap_or(0..0), None)]);
        anyhow!(
            "bad configuration: {}\n{}",
            error.message(),
            excerpt.plain()
        )
    })
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PyProject {
    tool: Tools,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CargoManifest {
    workspace: CargoTable,
    package: CargoTable,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CargoTable {
    metadata: Tools,
}

#[derive(Default, Deserialize)]
struct Tools {
    sqlsieve: Option<Config>,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "u32")]
struct Version;

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        (version == VERSION)
            .then_some(Self)
            .ok_or_else(|| format!("this release reads version {VERSION}, not {version}"))
    }
}

/// A line in the syntax of `.gitignore`. It is checked while the parser still knows its place.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
struct Pattern(String);

impl TryFrom<String> for Pattern {
    type Error = ignore::Error;

    fn try_from(pattern: String) -> Result<Self, ignore::Error> {
        // People write `./build`, which in git's syntax matches nothing.
        let pattern = match pattern.strip_prefix("./") {
            Some(anchored) => format!("/{anchored}"),
            None => pattern,
        };
        GitignoreBuilder::new("")
            .allow_unclosed_class(false)
            .add_line(None, &pattern)?;
        Ok(Self(pattern))
    }
}
