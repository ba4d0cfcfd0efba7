use std::process::ExitCode;

use clap::Args;

use crate::failure::Outcome;
use crate::flags::RunFlags;
use crate::session::Session;
use crate::workspace::Workspace;

#[derive(Args)]
#[command(after_help = "\
Examples:
  terrane stack generate                                  Every stack at or below the working directory
  terrane stack generate --filter './prod | type=stack'   Only that one")]
pub(crate) struct StackGenerate {
    #[command(flatten)]
    flags: RunFlags,
}

impl StackGenerate {
    pub(crate) fn run(self, session: &Session) -> Outcome {
        let workspace = Workspace::new(session, &self.flags.unit, true);
        if !self.flags.scope.generate_stacks(
            &self.flags.queue,
            &workspace,
            &workspace.runner(),
            &["generate".to_owned()],
        )? {
            session.log.warn("No stack was generated");
        }
        Ok(ExitCode::SUCCESS)
    }
}
