use std::process::ExitCode;

use clap::Args;

use crate::failure::Outcome;
use crate::flags::UnitFlags;
use crate::session::Session;
use crate::workspace::Workspace;

#[derive(Args)]
pub(crate) struct StackClean {
    #[command(flatten)]
    unit: UnitFlags,
}

impl StackClean {
    pub(crate) fn run(self, session: &Session) -> Outcome {
        let workspace = Workspace::new(session, &self.unit, true);
        workspace.runner().clean_stacks(&session.working_dir).map_err(run::Error::into_diagnostics)?;
        Ok(ExitCode::SUCCESS)
    }
}
