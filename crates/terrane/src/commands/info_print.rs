use std::process::ExitCode;

use clap::Args;
use diag::Diagnostics;
use run::Error;
use serde_json::json;

use crate::failure::Outcome;
use crate::flags::{QueueFlags, ScopeFlags, UnitFlags};
use crate::session::Session;
use crate::workspace::Workspace;

#[derive(Args)]
#[command(after_help = "Example:\n  cd \"$(terrane info print | jq -r .working_dir)\"")]
pub(crate) struct InfoPrint {
    #[command(flatten)]
    scope: ScopeFlags,
    #[command(flatten)]
    queue: QueueFlags,
    #[command(flatten)]
    unit: UnitFlags,
}

impl InfoPrint {
    pub(crate) fn run(self, session: &Session) -> Outcome {
        let workspace = Workspace::new(session, &self.unit, self.scope.is_many());
        let (runner, mut errors) = (workspace.runner(), Diagnostics::default());
        for unit in self.scope.units(&workspace, &runner)? {
            match errors.absorb(runner.info(&unit).map_err(Error::into_diagnostics)) {
                Some(info) => {
                    let fields = json!({
                        "config_path": unit.as_str(),
                        "download_dir": info.download_dir.as_str(),
                        "iam_role": info.iam_role.unwrap_or_default(),
                        "terraform_binary": info.engine,
                        "terraform_command": "print",
                        "working_dir": info.working_dir.as_str(),
                    });
                    session.print(format!("{fields:#}\n"));
                }
                None if self.queue.fail_fast => break,
                None => {}
            }
        }
        errors.or(ExitCode::SUCCESS)
    }
}
