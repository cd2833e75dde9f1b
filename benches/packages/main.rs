//! Measures sqlsieve on published packages: `cargo bench --bench packages -- --help`.
//!
//! The packages are downloaded and scanned, and never built or run.

mod agreement;
mod cache;
mod findings;
mod lists;
mod speed;
mod tools;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::cache::Cache;
use crate::lists::Lists;
use crate::tools::Tools;

/// Measures sqlsieve on published packages, beside Ruff.
#[derive(Parser)]
#[command(bin_name = "cargo bench --bench packages --")]
struct Options {
    #[command(subcommand)]
    mode: Option<Mode>,
    /// Where the packages are kept, each in a folder named NAME-VERSION
    #[arg(long, global = true, value_name = "DIR", default_value = cache::DEFAULT)]
    cache: PathBuf,
    /// Take only the packages whose name holds this text (repeatable)
    #[arg(long, global = true, value_name = "TEXT")]
    only: Vec<String>,
    #[command(flatten)]
    tools: Tools,
    /// `cargo bench` passes this, and `cargo test --all-targets` does not.
    #[arg(long, global = true, hide = true)]
    bench: bool,
}

#[derive(Subcommand)]
enum Mode {
    /// Count the advisories found and the findings on maintained packages (the default)
    Findings(findings::Options),
    /// Check that neither --exhaustive nor the number of threads changes the result
    Agreement,
    /// Measure wall time and peak memory
    Speed(speed::Options),
    /// Parse every Rust file under the current folder. `speed` times this as a process of its own.
    #[command(hide = true)]
    Parse,
}

fn main() -> ExitCode {
    if !std::env::args_os().any(|argument| argument == "--bench") {
        eprintln!("Nothing measured: run this with `cargo bench`, or pass --bench.");
        return ExitCode::SUCCESS;
    }
    match run(Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: Options) -> Result<()> {
    let lists = Lists::read(&options.only)?;
    let cache = Cache::new(&options.cache)?;
    let tools = &options.tools;
    match options.mode {
        None => findings::run(&findings::Options::default(), &lists, &cache, tools),
        Some(Mode::Findings(options)) => findings::run(&options, &lists, &cache, tools),
        Some(Mode::Agreement) => agreement::run(&lists, &cache, tools),
        Some(Mode::Speed(options)) => speed::run(&options, &lists, &cache, tools),
        Some(Mode::Parse) => speed::parse_rust_files(),
    }
}
