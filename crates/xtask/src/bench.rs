//! Times Terrane on inputs that are made for the purpose under `target`.

mod get;
mod migrate;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::tools::executable;
use crate::{cargo, run};

pub(crate) fn bench(workspace: &Path, name: &str, terrane: Option<&str>) -> Result<()> {
    let benchmark = match name {
        "get" => get::bench,
        "migrate" => migrate::bench,
        _ => bail!("there is no benchmark `{name}`"),
    };
    let terrane = terrane.map_or_else(|| build(workspace), |given| Ok(std::path::absolute(given)?))?;
    let dir = workspace.join(format!("target/bench-{name}"));
    if dir.exists() {
        fs::remove_dir_all(&dir).with_context(|| format!("cannot remove {}", dir.display()))?;
    }
    benchmark(&terrane, &dir)
}

fn build(workspace: &Path) -> Result<PathBuf> {
    run(cargo().args(["build", "--release", "--package", "terrane"]).current_dir(workspace))?;
    Ok(workspace.join("target/release").join(executable("terrane")))
}
