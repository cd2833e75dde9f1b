//! What a scan is asked to do.

use std::path::PathBuf;
use std::str::FromStr;

use serde::Deserialize;

use crate::rule::Level;
use crate::score::Detector;

/// The options of a scan. Where one is not given, the project's configuration decides.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// Files and folders to report on; their whole project is read as context
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<PathBuf>,

    /// Also show notes, and suppression comments that silence nothing
    #[arg(long)]
    pub audit: bool,

    /// Exit with status 1 on findings of this level or above [default: warning]
    #[arg(long, value_name = "LEVEL")]
    pub fail_on: Option<FailOn>,

    /// Leave out the findings that this baseline accepts
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,

    /// Use no baseline, even if the configuration names one
    #[arg(long, conflicts_with = "baseline")]
    pub no_baseline: bool,

    /// Report only findings that pass through a file changed since this git revision
    #[arg(long, value_name = "REV")]
    pub changed_since: Option<String>,

    /// Report findings that comments silence
    #[arg(long)]
    pub ignore_suppressions: bool,

    /// Read settings from this file, not from the project's root
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,

    /// Skip named paths that the project excludes or ignores
    #[arg(long)]
    pub force_exclude: bool,

    /// Score with this ONNX model, not the built-in one
    #[arg(long, value_name = "FILE", help_heading = "Analysis")]
    pub model: Option<PathBuf>,

    /// The score, from 0 to 1, above which a doubtful case is a warning [default: 0.5]
    #[arg(long, value_name = "N", help_heading = "Analysis")]
    pub threshold: Option<Threshold>,

    /// Parse every file whole: slower, and gives the same findings
    #[arg(long, help_heading = "Analysis")]
    pub exhaustive: bool,

    /// Whether the process ends after this scan, so that its memory need not be freed.
    #[arg(skip)]
    pub is_last: bool,
}

/// The least level of finding that fails a scan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    Error,
    #[default]
    Warning,
    Note,
    Never,
}

impl FailOn {
    pub fn includes(self, level: Level) -> bool {
        match self {
            Self::Error => level >= Level::Error,
            Self::Warning => level >= Level::Warning,
            Self::Note => true,
            Self::Never => false,
        }
    }
}

/// A score from 0 to 1.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f32")]
pub struct Threshold(f32);

impl Threshold {
    const EXPECTED: &str = "expected a number from 0 to 1";

    pub fn get(self) -> f32 {
        self.0
    }
}

impl Default for Threshold {
    fn default() -> Self {
        Self(Detector::THRESHOLD)
    }
}

impl TryFrom<f32> for Threshold {
    type Error = &'static str;

    fn try_from(score: f32) -> Result<Self, Self::Error> {
        (0.0..=1.0)
            .contains(&score)
            .then_some(Self(score))
            .ok_or(Self::EXPECTED)
    }
}

impl FromStr for Threshold {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse::<f32>().map_err(|_| Self::EXPECTED)?.try_into()
    }
}
