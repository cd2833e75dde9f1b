//! What the analysis knows about other people's code, read from the data files in `grammars/`.

mod catalog;
mod operation;
mod schema;

pub use catalog::built_in;
pub(crate) use catalog::{Catalog, Meaning, last_name};
pub use operation::Operation;
pub use schema::{Argument, Behaviour, Escaper, Library, Sink, Source, SourceOrigin, Switch};
