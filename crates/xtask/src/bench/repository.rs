//! Terrane beside Terragrunt and TFLint on a repository of the user's.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::race::{self, Heat, Race, Rival, answers};
use crate::tools::{self, Toolbox};

const FIND: &str = "find --json --dependencies";
const LINT: &str = "--recursive --force --format json";

#[derive(Args)]
#[group(skip)]
pub(super) struct Repository {
    /// Where the commands run. All of its git checkout is copied
    dir: PathBuf,
    /// Also plan every unit, with your credentials and without locking its state
    #[arg(long)]
    plan: bool,
}

impl Repository {
    pub(super) fn bench(&self, terrane: &Path, runs: u16) -> Result<()> {
        let race = Race::new(&self.dir, terrane, runs)?;
        let tflint = race::peer(&Toolbox::from_environment()?, &tools::TFLINT)?;
        race::print_head(runs);
        race.run(Heat::of(FIND, answers::units));
        if let Some(dir) = &answers::unit_with_most_dependencies(&race.ask(FIND)) {
            race.run(Heat { dir, ..Heat::of("render --json", answers::inputs) });
            race::print_remark(&format!("in {dir}"));
        }
        race.run(Heat::of("render --all --json", answers::inputs));
        race.run(Heat::of("hcl validate --inputs", answers::verdict));
        race.run(Heat::of("hcl fmt --check", answers::verdict));
        let rival = Rival::Other { program: &tflint, line: LINT };
        race.run(Heat { name: "lint --recursive", rival, ..Heat::of(&format!("lint {LINT}"), answers::issues) });
        if self.plan {
            race.run(Heat { name: "run --all -- plan", ..Heat::of("run --all -- plan -lock=false", answers::plans) });
        }
        Ok(())
    }
}
