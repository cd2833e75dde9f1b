//! sqlsieve finds SQL injection in Python and Rust source.

pub mod analysis;
pub mod cli;
mod files;
pub mod finding;
pub mod fix;
mod flow;
mod graph;
mod judge;
pub mod language;
pub mod library;
pub mod printable;
#[doc(hidden)]
pub mod probe;
mod project;
pub mod reconstruct;
pub mod report;
pub mod rule;
pub mod scan;
pub mod score;
mod sieve;
pub mod source;
pub mod sql;
mod syntax;
pub mod template;

pub use score::Detector;
