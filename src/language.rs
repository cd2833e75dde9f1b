//! The languages that can be scanned.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Language {
    Python,
    Rust,
}

impl Language {
    pub const ALL: [Self; 2] = [Self::Python, Self::Rust];

    /// The language of a file, by its extension in any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        let is = |name: &str| extension.eq_ignore_ascii_case(name);
        if is("py") || is("pyw") || is("ipynb") {
            Some(Self::Python)
        } else {
            is("rs").then_some(Self::Rust)
        }
    }
}
