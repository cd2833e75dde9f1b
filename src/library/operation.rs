//! The effects that library data can give to a call.

use serde::Deserialize;

/// What a call does to its *subject*: the receiver of a method, or a function's first argument.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Operation {
    /// Gives the subject unchanged, as far as SQL is concerned.
    Pass,
    /// Makes a Jinja template of the subject, or of a method's first argument.
    Jinja,
    /// Writes its arguments to a log or a terminal.
    Log,
}
