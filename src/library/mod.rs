//! What the analysis knows about other people's code, read from the data files in `grammars/`.

mod operation;
mod schema;

pub use operation::Operation;
pub use schema::{Argument, Behaviour, Escaper, Library, Sink, Source, SourceOrigin};
