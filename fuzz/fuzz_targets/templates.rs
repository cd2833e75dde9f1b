//! Reads any text as a format string of every kind.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| sqlsieve::probe::read_template(text));
