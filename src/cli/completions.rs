//! `sqlsieve completions`: a script that completes the command line in a shell.

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Status, output};

#[derive(clap::Args)]
pub(super) struct Arguments {
    shell: Shell,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Status> {
    // The generator panics if it cannot write, as into a closed pipe.
    let mut script = Vec::new();
    let mut command = super::Arguments::command();
    clap_complete::generate(arguments.shell, &mut command, "sqlsieve", &mut script);
    output::to_stdout(|stdout| stdout.write_all(&script))?;
    Ok(Status::Clean)
}
