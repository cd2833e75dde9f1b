//! Tests of the analysis, through the library.

mod corpus;
mod extremes;
mod mutations;
mod outlines;
mod rewrites;
mod scratch;
