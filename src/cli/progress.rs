//! Shows on a terminal how far a long scan has come.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use crate::analysis::Progress;

/// A scan that ends sooner shows nothing.
const QUIET: Duration = Duration::from_millis(500);
const INTERVAL: Duration = Duration::from_millis(100);

pub(super) fn show_during<T>(work: impl FnOnce(&Progress) -> T) -> T {
    let progress = &Progress::default();
    if !io::stderr().is_terminal() {
        return work(progress);
    }
    std::thread::scope(|scope| {
        // Dropping the sender ends the display, even if the work panics.
        let (_working, ended) = mpsc::channel();
        scope.spawn(move || display(progress, &ended));
        work(progress)
    })
}

fn display(progress: &Progress, ended: &Receiver<()>) {
    let started = Instant::now();
    let (mut wait, mut width) = (QUIET, 0);
    while ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
        let seconds = started.elapsed().as_secs_f64();
        let line = match (progress.done.load(Relaxed), progress.total.load(Relaxed)) {
            (_, 0) => format!("Listing files ({seconds:.1} s)"),
            (done, total) => format!("Scanning {done}/{total} ({seconds:.1} s)"),
        };
        (wait, width) = (INTERVAL, width.max(line.len()));
        let _ = write!(io::stderr(), "\r{line:width$}");
    }
    if width > 0 {
        let _ = write!(io::stderr(), "\r{:width$}\r", "");
    }
}
