//! Scans and lowers any text as Rust, and builds its graphs.

#![no_main]

use sqlsieve::language::Language;

libfuzzer_sys::fuzz_target!(|text: &str| sqlsieve::probe::build_graphs(Language::Rust, text));
