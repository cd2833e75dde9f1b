//! Checks that the shortcuts change nothing: neither skipping code nor running in parallel.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::cache::Cache;
use crate::lists::Lists;
use crate::tools::{self, FINISHED, Finding, Tools};

/// More than most machines have cores, so that the order of the work varies on all of them.
const MANY_THREADS: &str = "16";

pub fn run(lists: &Lists, cache: &Cache, tools: &Tools) -> Result<()> {
    let releases = lists.releases();
    let mut failures = 0;
    for release in &releases {
        let differences = differences(tools, &cache.root(release)?)?;
        println!(
            "{release:<46}{}",
            if differences.is_empty() {
                "agrees"
            } else {
                "DIFFERS"
            }
        );
        for difference in &differences {
            println!("  {difference}");
        }
        failures += usize::from(!differences.is_empty());
    }
    ensure!(
        failures == 0,
        "{failures} of {} releases differ",
        releases.len()
    );
    println!("All {} releases agree.", releases.len());
    Ok(())
}

fn differences(tools: &Tools, root: &Path) -> Result<Vec<String>> {
    let scan = |threads: &str, flags: &[&str]| {
        tools::output_of(
            tools
                .sqlsieve(root)
                .args(flags)
                .env("RAYON_NUM_THREADS", threads),
            FINISHED,
        )
    };
    let mut differences = Vec::new();
    let report = scan(MANY_THREADS, &[])?;
    if scan("1", &[])? != report {
        differences.push(format!(
            "one thread and {MANY_THREADS} give different bytes"
        ));
    }

    // Whole findings are compared, so one with another trail or witness is listed on both sides.
    let default = tools::reported(&report)?;
    let exhaustive = tools::reported(&scan(MANY_THREADS, &["--exhaustive"])?)?;
    for (side, these, those) in [
        ("without", &default, &exhaustive),
        ("with", &exhaustive, &default),
    ] {
        for finding in these.iter().filter(|finding| !those.contains(finding)) {
            differences.push(format!(
                "only {side} --exhaustive: {}",
                Finding::from_report(finding)?
            ));
        }
    }
    Ok(differences)
}
