//! sqlsieve finds SQL injection in Python and Rust source.
//!
//! The scanner is used through its command line. The library offers the model that scores queries,
//! as [`Detector`].

#![warn(missing_docs)]

pub mod score;

pub use score::Detector;

mod files;
mod finding;
mod fix;
mod flow;
mod graph;
mod judge;
mod panics;
mod printable;
mod project;
mod report;
mod sieve;
mod syntax;

// The binary, the tests and the fuzz targets use these. They are no part of the API.
#[doc(hidden)]
pub mod analysis;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod language;
#[doc(hidden)]
pub mod library;
#[doc(hidden)]
pub mod probe;
#[doc(hidden)]
pub mod reconstruct;
#[doc(hidden)]
pub mod rule;
#[doc(hidden)]
pub mod scan;
#[doc(hidden)]
pub mod source;
#[doc(hidden)]
pub mod sql;
#[doc(hidden)]
pub mod template;
