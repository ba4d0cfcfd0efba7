use clap::Args;
use serde_json::Value;

use crate::failure::Outcome;
use crate::flags::RunFlags;
use crate::session::Session;

#[derive(Args)]
#[command(after_help = "Example:\n  cd \"$(terrane info print | jq -r .working_dir)\"")]
pub(crate) struct InfoPrint {
    /// Name the fields as `terragrunt-info` did
    #[arg(long, hide = true)]
    old_keys: bool,
    #[command(flatten)]
    flags: RunFlags,
}

impl InfoPrint {
    pub(crate) fn run(self, session: &Session) -> Outcome {
        self.flags.for_each(session, |runner, unit| {
            let info = runner.info(unit)?;
            let fields = [
                ("config_path", "ConfigPath", unit.as_str()),
                ("download_dir", "DownloadDir", info.download_dir.as_str()),
                ("iam_role", "IamRole", info.iam_role.as_deref().unwrap_or_default()),
                ("terraform_binary", "TerraformBinary", &info.engine),
                ("terraform_command", "TerraformCommand", "print"),
                ("working_dir", "WorkingDir", info.working_dir.as_str()),
            ];
            let fields = fields.map(|(new, old, value)| (if self.old_keys { old } else { new }, value));
            session.print(format!("{:#}\n", Value::from_iter(fields)));
            Ok(())
        })
    }
}
