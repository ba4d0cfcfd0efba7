use std::process::ExitCode;

use clap::Args;
use diag::Diagnostics;
use paths::AbsPath;
use run::{Error, Runner};

use super::{QueueFlags, ScopeFlags, UnitFlags};
use crate::failure::Outcome;
use crate::session::Session;
use crate::workspace::Workspace;

// The flags of `run`, which Terragrunt also takes for every other command that can work on many units.
#[derive(Args)]
pub(crate) struct RunFlags {
    #[command(flatten)]
    pub(crate) scope: ScopeFlags,
    #[command(flatten)]
    pub(crate) queue: QueueFlags,
    #[command(flatten)]
    pub(crate) unit: UnitFlags,
}

impl RunFlags {
    pub(crate) fn workspace<'a>(&self, session: &'a Session) -> Workspace<'a> {
        Workspace::new(session, &self.unit, self.scope.is_many())
    }

    /// Acts on one unit after the other, and goes on after a failure unless `--fail-fast` is given.
    pub(crate) fn for_each(&self, session: &Session, act: impl Fn(&Runner, &AbsPath) -> Result<(), Error>) -> Outcome {
        let workspace = self.workspace(session);
        let (runner, mut errors) = (workspace.runner(), Diagnostics::default());
        for unit in self.scope.units(&workspace, &runner)? {
            if errors.absorb(act(&runner, &unit).map_err(Error::into_diagnostics)).is_none() && self.queue.fail_fast {
                break;
            }
        }
        errors.or(ExitCode::SUCCESS)
    }
}
