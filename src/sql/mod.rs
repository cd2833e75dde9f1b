//! SQL as text: dialects, and one tolerant lexer for all of them.

mod dialect;

pub use dialect::{Dialect, Placeholder};
