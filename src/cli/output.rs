//! Writes results to standard output, and messages to standard error.

use std::io::{self, BufWriter, Write};

use anyhow::Context;

/// Gives `write` a buffered standard output. A reader that stops reading is no failure.
pub(super) fn to_stdout(
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<()> {
    let mut stdout = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Writes `label: message` to standard error, which may be closed.
pub(super) fn say(label: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{label}: {message}");
}
