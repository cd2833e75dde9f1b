//! Downloads releases with their registries' own clients, and keeps them unpacked.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, anyhow};
use ignore::WalkBuilder;

use crate::lists::{Registry, Release};
use crate::tools::output_of;

/// Both git and sqlsieve skip `target`, so a scan takes each package in it for a project of its
/// own.
pub const DEFAULT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target/packages");

/// Newest first: an old release with compiled code has wheels only for the Pythons of its day.
const PYTHON_VERSIONS: [&str; 6] = ["3.13", "3.12", "3.11", "3.10", "3.9", "3.8"];

pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    pub fn new(folder: &Path) -> Result<Self> {
        Ok(Self {
            folder: std::path::absolute(folder)?,
        })
    }

    /// The root of a release, which is downloaded if it is not there yet.
    pub fn root(&self, release: &Release) -> Result<PathBuf> {
        let root = self.folder.join(release.to_string());
        if !root.is_dir() {
            eprintln!("Downloading {release}");
            self.download(release, &root)
                .with_context(|| format!("cannot download {release}"))?;
        }
        Ok(root)
    }

    fn download(&self, release: &Release, root: &Path) -> Result<()> {
        // The rename comes last, so that an interrupted download leaves no partial package.
        fs::create_dir_all(&self.folder)?;
        let staging = tempfile::tempdir_in(&self.folder)?;
        let unpacked = staging.path().join("unpacked");
        match release.registry {
            Registry::Pypi => unpack_wheel(release, &unpacked)?,
            Registry::Crates => unpack_crate(release, &unpacked)?,
        }
        Ok(fs::rename(unpacked, root)?)
    }
}

fn unpack_wheel(release: &Release, target: &Path) -> Result<()> {
    let downloads = tempfile::tempdir()?;
    let download = |python_version: &str| {
        // Only wheels: pip would run the build script of a source archive.
        let mut pip = Command::new("python3");
        pip.args([
            "-m",
            "pip",
            "download",
            "--no-deps",
            "--only-binary=:all:",
            "--ignore-requires-python",
        ])
        .args(["--python-version", python_version, "--dest"])
        .arg(downloads.path())
        .arg(format!("{}=={}", release.package, release.version));
        output_of(&mut pip, &[0])
    };
    let [newest, older @ ..] = PYTHON_VERSIONS;
    if let Err(error) = download(newest)
        && !older.into_iter().any(|version| download(version).is_ok())
    {
        return Err(error);
    }
    let wheel = fs::read_dir(downloads.path())?
        .next()
        .context("pip saved no wheel")??
        .path();
    output_of(
        Command::new("python3")
            .args(["-m", "zipfile", "--extract"])
            .arg(wheel)
            .arg(target),
        &[0],
    )?;
    Ok(())
}

fn unpack_crate(release: &Release, target: &Path) -> Result<()> {
    // Outside any workspace, `cargo info` unpacks the source under cargo's home.
    let outside = tempfile::tempdir()?;
    let mut cargo = Command::new("cargo");
    cargo
        .arg("info")
        .arg(format!("{}@{}", release.package, release.version));
    output_of(cargo.current_dir(&outside), &[0])?;

    let home = env::var_os("CARGO_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cargo")))
        .context("CARGO_HOME is not set")?;
    let source = fs::read_dir(home.join("registry/src"))?
        .flatten()
        .map(|registry| registry.path().join(release.to_string()))
        .find(|source| source.is_dir())
        .ok_or_else(|| anyhow!("cargo did not unpack it under {}", home.display()))?;
    copy_files(&source, &files(&source)?, target)
}

/// Every file under `root`, relative to it, in a fixed order.
pub fn files(root: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkBuilder::new(root)
        .standard_filters(false)
        .sort_by_file_path(Path::cmp)
        .build()
    {
        let entry = entry?;
        if entry.file_type().is_some_and(|kind| kind.is_file()) {
            files.push(entry.path().strip_prefix(root)?.to_owned());
        }
    }
    Ok(files)
}

pub fn copy_files(from: &Path, files: &[PathBuf], to: &Path) -> Result<()> {
    for file in files {
        let (source, target) = (from.join(file), to.join(file));
        fs::create_dir_all(target.parent().unwrap_or(to))?;
        // A link saves time and space, but cannot cross file systems.
        if fs::hard_link(&source, &target).is_err() {
            fs::copy(&source, &target)?;
        }
    }
    Ok(())
}
