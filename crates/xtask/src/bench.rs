//! Times Terrane on a repository of the user's, or on inputs that are made for the purpose.

mod get;
mod migrate;
mod race;
mod repository;
mod shapes;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, Parser};

/// Time Terrane beside the tools that it replaces
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
enum Benchmark {
    /// Beside Terragrunt and TFLint, on a copy of a repository of your own
    Repository {
        #[command(flatten)]
        repository: repository::Repository,
        #[command(flatten)]
        laps: Laps,
    },
    /// Beside Terragrunt, on repositories of awkward shapes
    Shapes(Laps),
    /// Installing modules from git, beside `tofu get`
    Get(Binary),
    /// Migrating a large state into a Terraform Stack
    Migrate(Binary),
}

#[derive(Args)]
struct Binary {
    /// The Terrane to time [default: a release build of this checkout]
    bin: Option<String>,
}

#[derive(Args)]
struct Laps {
    /// How often each command is timed, after a warm-up
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    #[command(flatten)]
    terrane: Binary,
}

/// `words` start with `bench`.
pub(crate) fn bench(workspace: &Path, words: &[String]) -> Result<()> {
    let binary = |Binary { bin }| crate::given_or_built(workspace, bin.as_deref());
    match Benchmark::parse_from(words) {
        Benchmark::Repository { repository, laps } => repository.bench(&binary(laps.terrane)?, laps.runs),
        Benchmark::Shapes(laps) => shapes::bench(&binary(laps.terrane)?, laps.runs),
        Benchmark::Get(terrane) => get::bench(&binary(terrane)?, &cleared(workspace, "get")?),
        Benchmark::Migrate(terrane) => migrate::bench(&binary(terrane)?, &cleared(workspace, "migrate")?),
    }
}

/// The benchmark's directory, without what its last run left.
fn cleared(workspace: &Path, name: &str) -> Result<PathBuf> {
    let dir = workspace.join(format!("target/bench-{name}"));
    if dir.exists() {
        fs::remove_dir_all(&dir).with_context(|| format!("cannot remove {}", dir.display()))?;
    }
    Ok(dir)
}
