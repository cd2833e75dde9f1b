//! Tests of the tokenizer, the detector, and the `score` and `evaluate` commands.

mod commands;
mod detector;
mod tokenizer;

use std::path::{Path, PathBuf};

const HONEST: &str = "SELECT id FROM users WHERE name = 'alice'";
const ATTACK: &str = "SELECT id FROM users WHERE name = 'x' OR '1'='1'";

fn model_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("models")
        .join(name)
}
