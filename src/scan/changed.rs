//! Asks git which files changed, for `--changed-since`.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, bail};
use rustc_hash::FxHashSet;

use crate::files::with_slashes;
use crate::finding::Finding;

/// Changed files, and folders in which everything counts as changed, from the project's root.
pub(super) struct Changes(FxHashSet<String>);

impl Changes {
    /// What differs between the work tree and the point where its history left `revision`, so that
    /// later commits to a base branch do not count.
    pub fn since(root: &Path, revision: &str) -> anyhow::Result<Self> {
        let shallow = git(root, &["rev-parse", "--is-shallow-repository"])
            .context("--changed-since needs a git repository")?;
        let commit = format!("{revision}^{{commit}}");
        let Ok(commit) = git(
            root,
            &["rev-parse", "--verify", "--end-of-options", &commit],
        ) else {
            if shallow.trim() == "true" {
                bail!(
                    "this shallow clone lacks the revision `{revision}`: fetch it, or run \
                     `git fetch --unshallow` (in GitHub Actions, check out with `fetch-depth: 0`)"
                );
            }
            bail!("git knows no revision `{revision}`");
        };
        // A shallow clone can hold both commits and not the history between them.
        let base = git(root, &["merge-base", commit.trim(), "HEAD"]).unwrap_or(commit);

        let diff = ["diff", "--name-only", "--no-renames", "--relative", "-z"];
        let changed = git(root, &[&diff[..], &[base.trim(), "--"]].concat())?;
        let untracked = git(root, &["ls-files", "--others", "--directory", "-z"])?;
        let paths = changed
            .split_terminator('\0')
            .chain(untracked.split_terminator('\0'));
        // Git writes `./` when the folder that it runs in is itself untracked.
        let normal = |path: &str| {
            path.trim_start_matches("./")
                .trim_end_matches('/')
                .to_owned()
        };
        Ok(Self(paths.map(normal).collect()))
    }

    /// Whether the finding's source, a step, its splice or its sink is in a changed file.
    pub fn touch(&self, finding: &Finding) -> bool {
        finding
            .locations()
            .any(|location| self.has(&location.file.path))
    }

    pub fn has(&self, path: &Path) -> bool {
        path.ancestors()
            .any(|part| self.0.contains(&with_slashes(part)))
    }
}

fn git(root: &Path, arguments: &[&str]) -> anyhow::Result<String> {
    let output = Command::new("git")
        // A scan changes nothing in the repository, and starts no daemon.
        .args(["--no-optional-locks", "-c", "core.fsmonitor=false"])
        .args(arguments)
        .current_dir(root)
        .stdin(Stdio::null())
        .output()
        .context("cannot run git")?;
    if !output.status.success() {
        bail!("git: {}", String::from_utf8_lossy(&output.stderr).trim());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
