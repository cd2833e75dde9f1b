//! The command line: one module for each subcommand.
//!
//! Results go to standard output and everything else to standard error.

mod completions;
mod evaluate;
mod explain;
mod fix;
mod lines;
mod output;
mod progress;
mod scan;
mod score;

use std::panic;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::printable::{printable, printable_lines};

/// Runs the command that the process's arguments ask for.
pub fn run() -> ExitCode {
    // A panic's message can quote scanned text.
    panic::set_hook(Box::new(|panic| {
        let message = format!("this is a bug in sqlsieve, which {panic}");
        output::say("error", &printable(&message.replacen('\n', " ", 1)));
    }));
    let status = match panic::catch_unwind(|| dispatch(Arguments::parse().command)) {
        Ok(Ok(status)) => status,
        Ok(Err(error)) => {
            output::say("error", &printable_lines(&format!("{error:#}")));
            Status::Failed
        }
        Err(_) => Status::Failed,
    };
    ExitCode::from(status as u8)
}

fn dispatch(command: Command) -> anyhow::Result<Status> {
    match command {
        Command::Scan(arguments) => scan::run(&arguments),
        Command::Score(arguments) => score::run(&arguments),
        Command::Evaluate(arguments) => evaluate::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Completions(arguments) => completions::run(&arguments),
    }
}

/// Finds SQL injection in Python and Rust source, and shows the attack.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 clean, 1 findings, 2 the run failed or was incomplete."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Scan source files for SQL injection
    Scan(Box<scan::Arguments>),
    /// Score queries, or a log of them, with the model
    Score(score::Arguments),
    /// Measure the model on labelled queries
    Evaluate(evaluate::Arguments),
    /// Explain a rule
    Explain(explain::Arguments),
    /// Print a shell's completion script
    Completions(completions::Arguments),
}

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Clean = 0,
    Findings = 1,
    /// The run failed or was incomplete.
    Failed = 2,
}
