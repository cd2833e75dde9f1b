//! Tests of the analysis, through the library.

mod corpus;
