//! Whole-process wall time and peak memory, beside other tools and as the input grows.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fmt, fs};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use tempfile::TempDir;
use wait4::Wait4;

use crate::cache::{self, Cache};
use crate::lists::{Lists, Package, Registry};
use crate::tools::{FINISHED, Tools, command_in, output_of};

#[derive(clap::Args)]
pub struct Options {
    /// How many times each command runs. The median time is shown
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// The ripgrep whose plain search is the floor
    #[arg(long, value_name = "PATH", default_value = "rg")]
    rg: PathBuf,
    /// A Bandit to time as well. It takes minutes
    #[arg(long, value_name = "PATH")]
    bandit: Option<PathBuf>,
    /// Leave out the runs on one file, a tenfold repository and two threads
    #[arg(long)]
    no_scaling: bool,
}

pub fn run(options: &Options, lists: &Lists, cache: &Cache, tools: &Tools) -> Result<()> {
    ensure!(
        !lists.packages.is_empty(),
        "--only matches no maintained package"
    );
    println!(
        "Median wall time and highest peak memory of {} alternating runs, on {} cores, with {}.",
        options.runs,
        std::thread::available_parallelism()?,
        tools.ruff_version()?
    );
    for group in lists.packages.chunk_by(|a, b| a.group() == b.group()) {
        compare(group, options, cache, tools)?;
    }
    if !options.no_scaling {
        scaling(&lists.packages, options, cache, tools)?;
    }
    Ok(())
}

/// Prints a table for one group. The ratio is our time over that of the second column.
fn compare(group: &[Package], options: &Options, cache: &Cache, tools: &Tools) -> Result<()> {
    let row = |title: &str, costs: &[Cost]| {
        let cells: String = costs.iter().map(Cost::to_string).collect();
        println!(
            "{title:<34}{:>7.2}{cells}",
            costs[0].seconds / costs[1].seconds
        );
    };
    let mut totals = Vec::new();
    for package in group {
        let root = cache.root(&package.release)?;
        let (names, mut commands): (Vec<_>, Vec<_>) =
            contenders(package.release.registry, &root, options, tools)?
                .into_iter()
                .unzip();
        if totals.is_empty() {
            let names: String = names.iter().map(|name| format!("{name:>21}")).collect();
            println!("\n{:<34}{:>7}{names}", package.group(), "Ratio");
            totals = vec![Cost::default(); commands.len()];
        }
        let costs = measure(&mut commands, options.runs)?;
        row(&format!("  {}", package.release), &costs);
        for (total, cost) in totals.iter_mut().zip(costs) {
            total.seconds += cost.seconds;
            total.peak_bytes = total.peak_bytes.max(cost.peak_bytes);
        }
    }
    row("  Sum", &totals);
    Ok(())
}

fn contenders(
    registry: Registry,
    root: &Path,
    options: &Options,
    tools: &Tools,
) -> Result<Vec<(&'static str, Command)>> {
    let mut contenders = vec![("sqlsieve", tools.sqlsieve(root))];
    let file_type = match registry {
        Registry::Pypi => {
            contenders.push(("Ruff", tools.ruff(root)));
            if let Some(bandit) = &options.bandit {
                let mut bandit = command_in(bandit, root);
                bandit.args([
                    "--quiet",
                    "--ignore-nosec",
                    "--tests",
                    "B608,B610,B611",
                    "--recursive",
                    ".",
                ]);
                contenders.push(("Bandit", bandit));
            }
            "py"
        }
        Registry::Crates => {
            let mut parse = command_in(&env::current_exe()?, root);
            parse.args(["parse", "--bench"]);
            contenders.push(("tree-sitter alone", parse));
            "rust"
        }
    };
    let mut search = command_in(&options.rg, root);
    search.args([
        "--no-config",
        "--ignore-case",
        "--type",
        file_type,
        "select |insert |update |delete ",
        ".",
    ]);
    contenders.push(("rg", search));
    Ok(contenders)
}

/// Parses every Rust file under the current folder once, on as many threads as a scan has.
pub fn parse_rust_files() -> Result<()> {
    let mut files = source_files(Path::new("."))?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "rs"));
    files.par_iter().try_for_each(|file| {
        let mut parser = tree_sitter::Parser::new();
        parser.set_language(&tree_sitter_rust::LANGUAGE.into())?;
        parser
            .parse(fs::read(file)?, None)
            .context("tree-sitter gave no tree")?;
        Ok(())
    })
}

/// Measures a repository made of the largest package, and one made of ten copies of it.
fn scaling(packages: &[Package], options: &Options, cache: &Cache, tools: &Tools) -> Result<()> {
    let mut candidates = Vec::new();
    for package in packages {
        let root = cache.root(&package.release)?;
        let files = source_files(&root)?;
        let sizes = files
            .iter()
            .map(|file| Ok(fs::metadata(root.join(file))?.len()));
        candidates.push((sizes.sum::<Result<u64>>()?, &package.release, root, files));
    }
    let (bytes, release, root, files) = candidates.into_iter().max().context("no package")?;
    let (single, tenfold) = (
        repository(&root, &files, 1)?,
        repository(&root, &files, 10)?,
    );
    let busiest = Path::new("copy0").join(busiest_file(&root, &files)?);

    let mut commands =
        [&single, &single, &tenfold, &single, &single].map(|root| tools.sqlsieve(root.path()));
    commands[1].arg(&busiest);
    commands[3].env("RAYON_NUM_THREADS", "1");
    commands[4].env("RAYON_NUM_THREADS", "2");
    let costs = measure(&mut commands, options.runs)?;
    let [whole, one_file, ten, one_thread, two_threads] = costs[..] else {
        unreachable!("one cost for each command");
    };

    println!(
        "\n{release} as a repository: {} files, {:.0} MB",
        files.len(),
        bytes as f64 / 1e6
    );
    println!("  Whole      {whole}");
    println!(
        "  One file   {one_file}   {:.2} x the time ({})",
        one_file.seconds / whole.seconds,
        busiest.display()
    );
    println!(
        "  Ten copies {ten}   {:.1} x the time, {:.1} x the memory",
        ten.seconds / whole.seconds,
        ten.peak_bytes as f64 / whole.peak_bytes as f64
    );
    println!("  One thread {one_thread}");
    println!(
        "  Two threads{two_threads}   {:.2} x as fast",
        one_thread.seconds / two_threads.seconds
    );
    Ok(())
}

fn source_files(root: &Path) -> Result<Vec<PathBuf>> {
    let mut files = cache::files(root)?;
    files.retain(|file| {
        file.extension()
            .is_some_and(|extension| extension == "py" || extension == "rs")
    });
    Ok(files)
}

/// A git work tree, so that a scan of one file takes all the others as its project.
fn repository(root: &Path, files: &[PathBuf], copies: usize) -> Result<TempDir> {
    let repository = tempfile::tempdir()?;
    output_of(Command::new("git").arg("init").arg(repository.path()), &[0])?;
    for copy in 0..copies {
        cache::copy_files(root, files, &repository.path().join(format!("copy{copy}")))?;
    }
    Ok(repository)
}

/// The file that runs the most statements, as a hard case for a scan of one file.
fn busiest_file<'a>(root: &Path, files: &'a [PathBuf]) -> Result<&'a PathBuf> {
    let mut counts = Vec::new();
    for file in files {
        counts.push((
            memchr::memmem::find_iter(&fs::read(root.join(file))?, ".execute(").count(),
            file,
        ));
    }
    Ok(counts
        .into_iter()
        .max()
        .context("the package has no source file")?
        .1)
}

#[derive(Clone, Copy, Default)]
struct Cost {
    seconds: f64,
    peak_bytes: u64,
}

impl fmt::Display for Cost {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{:>10.1} ms{:>5.0} MB",
            self.seconds * 1e3,
            self.peak_bytes as f64 / 1e6
        )
    }
}

/// Runs the commands in turn, so that a change in the machine's load falls on all of them alike.
fn measure(commands: &mut [Command], runs: u16) -> Result<Vec<Cost>> {
    let mut samples = vec![Vec::new(); commands.len()];
    for _ in 0..runs {
        for (command, samples) in commands.iter_mut().zip(&mut samples) {
            samples.push(measure_once(command)?);
        }
    }
    let summarise = |mut costs: Vec<Cost>| {
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        Cost {
            seconds: costs[costs.len() / 2].seconds,
            peak_bytes: costs.iter().map(|cost| cost.peak_bytes).max().unwrap_or(0),
        }
    };
    Ok(samples.into_iter().map(summarise).collect())
}

fn measure_once(command: &mut Command) -> Result<Cost> {
    // The output goes to a pipe: ripgrep stops at its first match if it sees that it is discarded.
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let start = Instant::now();
    let mut child = command
        .spawn()
        .with_context(|| format!("cannot run {command:?}"))?;
    std::io::copy(
        &mut child.stdout.take().context("no pipe")?,
        &mut std::io::sink(),
    )?;
    let usage = child.wait4()?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(
        usage
            .status
            .code()
            .is_some_and(|code| FINISHED.contains(&code)),
        "{command:?} failed ({})",
        usage.status
    );
    Ok(Cost {
        seconds,
        peak_bytes: usage.rusage.maxrss,
    })
}
