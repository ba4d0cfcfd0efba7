//! Times Terrane on inputs that are made for the purpose under `target`.

mod get;
mod migrate;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};

pub(crate) fn bench(workspace: &Path, name: &str, terrane: Option<&str>) -> Result<()> {
    let benchmark = match name {
        "get" => get::bench,
        "migrate" => migrate::bench,
        _ => bail!("there is no benchmark `{name}`"),
    };
    let terrane = crate::given_or_built(workspace, terrane)?;
    let dir = workspace.join(format!("target/bench-{name}"));
    if dir.exists() {
        fs::remove_dir_all(&dir).with_context(|| format!("cannot remove {}", dir.display()))?;
    }
    benchmark(&terrane, &dir)
}
