//! The command lines of the programs that are compared, and the reading of their findings.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

/// The statuses of a run that finished: without findings, and with.
pub const FINISHED: &[i32] = &[0, 1];

#[derive(clap::Args)]
pub struct Tools {
    /// The binary to measure
    #[arg(long, global = true, value_name = "PATH", default_value = env!("CARGO_BIN_EXE_sqlsieve"))]
    sqlsieve: PathBuf,
    /// An argument to add to every scan, with any path absolute: --scan-arg=--model=/m.onnx
    /// (repeatable)
    #[arg(long, global = true, value_name = "ARG", allow_hyphen_values = true)]
    scan_arg: Vec<OsString>,
    /// The Ruff to compare with
    #[arg(long, global = true, value_name = "PATH", default_value = "ruff")]
    ruff: PathBuf,
}

impl Tools {
    /// A scan from `root`, which takes the paths to report as further arguments.
    pub fn sqlsieve(&self, root: &Path) -> Command {
        let mut command = command_in(&self.sqlsieve, root);
        command
            .args(["scan", "--format", "json", "--ignore-suppressions"])
            .args(&self.scan_arg);
        command
    }

    pub fn ruff(&self, root: &Path) -> Command {
        let mut command = command_in(&self.ruff, root);
        command
            .args([
                "check",
                "--isolated",
                "--no-cache",
                "--preview",
                "--target-version",
                "py314",
            ])
            .args([
                "--ignore-noqa",
                "--select",
                "S608,S610,S611",
                "--output-format",
                "json",
            ]);
        command
    }

    pub fn ruff_version(&self) -> Result<String> {
        let output = output_of(Command::new(&self.ruff).arg("--version"), &[0])
            .context("the benchmark needs Ruff: install it, or name it with --ruff")?;
        Ok(String::from_utf8(output)?.trim().to_owned())
    }

    pub fn ruff_findings(&self, root: &Path) -> Result<Vec<Finding>> {
        #[derive(Deserialize)]
        struct Diagnostic {
            code: Option<String>,
            filename: PathBuf,
            location: Position,
            message: String,
        }
        #[derive(Deserialize)]
        struct Position {
            row: usize,
            column: usize,
        }

        let root = root.canonicalize()?;
        let diagnostics: Vec<Diagnostic> =
            serde_json::from_slice(&output_of(&mut self.ruff(&root), FINISHED)?)?;
        diagnostics
            .into_iter()
            // Ruff also lists syntax errors.
            .filter(|diagnostic| {
                diagnostic
                    .code
                    .as_ref()
                    .is_some_and(|code| code.starts_with('S'))
            })
            .map(|diagnostic| {
                let file = diagnostic.filename.canonicalize()?;
                Ok(Finding {
                    path: file
                        .strip_prefix(&root)?
                        .to_string_lossy()
                        .replace('\\', "/"),
                    line: diagnostic.location.row,
                    column: diagnostic.location.column,
                    level: Level::Warning,
                    message: diagnostic.message,
                })
            })
            .collect()
    }
}

/// The findings in sqlsieve's JSON report, each with all that the report says of it.
pub fn reported(report: &[u8]) -> Result<Vec<serde_json::Value>> {
    #[derive(Deserialize)]
    struct Report {
        findings: Vec<serde_json::Value>,
    }
    Ok(serde_json::from_slice::<Report>(report)
        .context("cannot read sqlsieve's report")?
        .findings)
}

/// A finding by its primary location, whose path is relative to the package's root.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Finding {
    pub path: String,
    pub line: usize,
    pub column: usize,
    pub level: Level,
    pub message: String,
}

impl Finding {
    pub fn from_report(finding: &serde_json::Value) -> Result<Self> {
        Self::deserialize(finding).context("cannot read a finding in sqlsieve's report")
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            path,
            line,
            column,
            level,
            message,
        } = self;
        write!(
            formatter,
            "{}:{line}:{column}: {}: {message}",
            path.escape_debug(),
            level.name()
        )
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Note,
    Warning,
    Error,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// A command that runs in `root`. A relative path to the program is taken from where we run.
pub fn command_in(program: &Path, root: &Path) -> Command {
    let is_path = program.components().count() > 1;
    let absolute = is_path.then(|| std::path::absolute(program).ok()).flatten();
    let mut command = Command::new(absolute.as_deref().unwrap_or(program));
    command.current_dir(root);
    command
}

/// The standard output of a command that must end with one of `statuses`.
pub fn output_of(command: &mut Command, statuses: &[i32]) -> Result<Vec<u8>> {
    let output = command
        .output()
        .with_context(|| format!("cannot run {command:?}"))?;
    ensure!(
        output
            .status
            .code()
            .is_some_and(|code| statuses.contains(&code)),
        "{command:?} failed ({}):\n{}",
        output.status,
        String::from_utf8_lossy(&output.stderr).trim_end()
    );
    Ok(output.stdout)
}
