//! The three rules, their levels, and the text that explains them.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The manual's page is the one source of `sqlsieve explain` and of the help in SARIF.
const MANUAL: &str = include_str!("../docs/rules.md");

/// What a finding is about, from the least severe to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    DynamicSql,
    UnescapedSql,
    SqlInjection,
}

impl Rule {
    /// Every rule, the most severe first.
    pub const ALL: [Self; 3] = [Self::SqlInjection, Self::UnescapedSql, Self::DynamicSql];

    /// The name in reports, comments and configuration.
    pub fn name(self) -> &'static str {
        match self {
            Self::DynamicSql => "dynamic-sql",
            Self::UnescapedSql => "unescaped-sql",
            Self::SqlInjection => "sql-injection",
        }
    }

    /// The rule that has this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|rule| rule.name() == name)
    }

    /// The level of the rule's findings, unless configuration changes it.
    pub fn level(self) -> Level {
        match self {
            Self::DynamicSql => Level::Note,
            Self::UnescapedSql => Level::Warning,
            Self::SqlInjection => Level::Error,
        }
    }

    /// What the rule finds and what to do about it, in Markdown.
    pub fn explanation(self) -> &'static str {
        MANUAL
            .split("\n## ")
            .find_map(|section| section.strip_prefix(self.name()))
            .unwrap_or_default()
            .trim()
    }

    /// The first line of the explanation: one sentence.
    pub fn summary(self) -> &'static str {
        self.explanation().lines().next().unwrap_or_default()
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// How loudly a finding is reported, from the quietest to the loudest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Note,
    Warning,
    Error,
}

impl Level {
    /// Every level, the loudest first.
    pub const ALL: [Self; 3] = [Self::Error, Self::Warning, Self::Note];

    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
