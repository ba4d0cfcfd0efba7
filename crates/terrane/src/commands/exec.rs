use clap::Args;

use super::run::status;
use crate::failure::Outcome;
use crate::flags::UnitFlags;
use crate::session::Session;
use crate::workspace::Workspace;

#[derive(Args)]
#[command(after_help = "\
Examples:
  terrane exec -- env                        See the unit's inputs as TF_VAR_ variables
  terrane exec --in-download-dir -- tflint   Run a program where the engine would run")]
pub(crate) struct Exec {
    /// The program and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    words: Vec<String>,
    /// Run it in the engine's working directory, after `init`
    #[arg(long)]
    in_download_dir: bool,
    #[command(flatten)]
    unit: UnitFlags,
}

impl Exec {
    pub(crate) fn run(self, session: &Session) -> Outcome {
        let workspace = Workspace::new(session, &self.unit, false);
        workspace.catch_signals()?;
        Ok(status(&workspace, workspace.runner().exec(&workspace.unit_file, &self.words, self.in_download_dir)))
    }
}
