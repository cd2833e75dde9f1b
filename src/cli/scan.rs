//! `sqlsieve scan`.

use super::{Status, output};

#[derive(clap::Args)]
pub(super) struct Arguments {}

pub(super) fn run(_arguments: &Arguments) -> anyhow::Result<Status> {
    output::to_stdout(|_| Ok(()))?;
    anyhow::bail!("scan is not built yet")
}
