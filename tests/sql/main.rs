//! Tests of the SQL lexer, the verdicts, the witnesses and the fixes.

mod databases;
mod extremes;
mod fixes;
mod notation;
mod properties;
mod reading;
mod verdicts;
mod witnesses;
