use std::process::ExitCode;

use clap::Args;
use diag::Diagnostics;
use run::Error;
use serde_json::Value;

use crate::failure::Outcome;
use crate::flags::{QueueFlags, ScopeFlags, UnitFlags};
use crate::session::Session;
use crate::workspace::Workspace;

#[derive(Args)]
#[command(after_help = "Example:\n  cd \"$(terrane info print | jq -r .working_dir)\"")]
pub(crate) struct InfoPrint {
    /// Name the fields as `terragrunt-info` did
    #[arg(long, hide = true)]
    old_keys: bool,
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
                    let fields = [
                        ("config_path", "ConfigPath", unit.as_str()),
                        ("download_dir", "DownloadDir", info.download_dir.as_str()),
                        ("iam_role", "IamRole", info.iam_role.as_deref().unwrap_or_default()),
                        ("terraform_binary", "TerraformBinary", &info.engine),
                        ("terraform_command", "TerraformCommand", "print"),
                        ("working_dir", "WorkingDir", info.working_dir.as_str()),
                    ];
                    let fields = Value::from_iter(
                        fields.map(|(new, old, value)| (if self.old_keys { old } else { new }, value)),
                    );
                    session.print(format!("{fields:#}\n"));
                }
                None if self.queue.fail_fast => break,
                None => {}
            }
        }
        errors.or(ExitCode::SUCCESS)
    }
}
