//! Tests of the SQL lexer, the verdicts and the witnesses.

mod databases;
mod extremes;
mod notation;
mod properties;
mod reading;
mod verdicts;
mod witnesses;
