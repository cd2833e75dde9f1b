//! Keeps a bug that one file sets off from ending the scan of the others.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// Does some work, or gives what to tell the user about the file if that panics.
pub fn contained<T>(work: impl FnOnce() -> T) -> Result<T, &'static str> {
    catch_unwind(AssertUnwindSafe(work))
        .map_err(|_| "the analysis failed, which is a bug in sqlsieve")
}
