//! sqlsieve finds SQL injection in Python and Rust source.

pub mod analysis;
pub mod cli;
mod files;
pub mod finding;
pub mod language;
pub mod library;
pub mod printable;
pub mod reconstruct;
pub mod report;
pub mod rule;
pub mod scan;
pub mod score;
pub mod source;
pub mod sql;
pub mod template;

pub use score::Detector;
