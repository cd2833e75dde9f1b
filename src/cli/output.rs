//! Writes results to standard output or a file, and messages to standard error.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;
use anyhow::{Context, bail};

use crate::language::Language;
use crate::{files, scan};

/// Gives `write` a buffered standard output. A reader that stops reading is no failure.
pub(super) fn to_stdout(
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<()> {
    let mut stdout = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    unless_closed(write(&mut stdout).and_then(|()| stdout.flush()))
        .context("cannot write to standard output")
}

/// Writes to standard error, which may be closed. Colours are dropped where they are not wanted.
pub(super) fn to_stderr(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}

/// Writes `label: message` to standard error.
pub(super) fn say(label: &str, message: &str) {
    let colour = if label == "error" {
        AnsiColor::Red
    } else {
        AnsiColor::Yellow
    };
    let style = colour.on_default().bold();
    to_stderr(&format!("{style}{label}:{style:#} {message}\n"));
}

fn unless_closed(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// Where a report goes.
pub(super) enum Destination {
    Stdout,
    /// A regular file, which is replaced in one step.
    File(PathBuf),
    /// A device or a pipe, such as `/dev/stderr`.
    Stream(PathBuf),
}

impl Destination {
    /// Checks a path from the command line.
    pub fn at(path: &Path) -> anyhow::Result<Self> {
        Self::resolve(path).with_context(|| format!("cannot write {}", path.display()))
    }

    fn resolve(path: &Path) -> anyhow::Result<Self> {
        if path == Path::new("-") {
            return Ok(Self::Stdout);
        }
        if path.is_dir() {
            bail!("it is a folder");
        }
        let is_pipe = |entry: std::fs::Metadata| !entry.is_file() && !entry.is_symlink();
        let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
        if is_descriptor.iter().any(|name| path.starts_with(name))
            || path.symlink_metadata().is_ok_and(is_pipe)
        {
            return Ok(Self::Stream(path.to_owned()));
        }
        let whole = std::path::absolute(path)?;
        let target = match (whole.parent(), whole.file_name()) {
            (Some(folder), Some(name)) if !whole.exists() => scan::resolve(folder)?.join(name),
            _ => scan::resolve(&whole)?,
        };
        if Language::of(&target).is_some() {
            bail!("that is the name of a source file");
        }
        let is_special = target.exists() && !target.is_file();
        Ok(if is_special {
            Self::Stream(target)
        } else {
            Self::File(target)
        })
    }

    /// Follows the terminal, `NO_COLOR` and `CLICOLOR_FORCE`.
    pub fn takes_colour(&self) -> bool {
        matches!(self, Self::Stdout)
            && AutoStream::auto(io::stdout()).current_choice() == ColorChoice::AlwaysAnsi
    }

    pub fn write(&self, text: &str) -> anyhow::Result<()> {
        let bytes = text.as_bytes();
        let (path, result) = match self {
            Self::Stdout => return to_stdout(|stdout| stdout.write_all(bytes)),
            Self::File(path) => (path, files::replace(path, bytes)),
            Self::Stream(path) => {
                let stream = std::fs::File::options().append(true).open(path);
                (
                    path,
                    unless_closed(stream.and_then(|mut stream| stream.write_all(bytes))),
                )
            }
        };
        result.with_context(|| format!("cannot write {}", path.display()))
    }
}
