use std::process::ExitCode;

use clap::Args;
use run::Missing;

use super::roots::Roots;
use crate::failure::Outcome;
use crate::session::Session;

#[derive(Args)]
#[command(after_help = "\
Examples:
  terrane get                 The root module or unit in this directory
  terrane get envs/*          Many, with each package fetched once
  terrane get --all --update  Every unit, with the newest versions and commits")]
pub(crate) struct Get {
    /// Install again, from the newest version or commit that each call allows
    #[arg(long)]
    update: bool,
    #[command(flatten)]
    roots: Roots,
}

impl Get {
    pub(crate) fn run(self, session: &Session) -> Outcome {
        let missing = if self.update { Missing::Update } else { Missing::Install };
        self.roots.for_each(session, missing, |dir, modules| {
            let place =
                if *dir == session.working_dir { String::new() } else { format!(" in {}", session.log.name_of(dir)) };
            if modules.installed.is_empty() {
                return;
            }
            for (key, _, child) in modules.tree.walk().filter(|(key, ..)| modules.installed.binary_search(key).is_ok())
            {
                session.log.info(&format!("Installed {key}{place} from {}", super::tree::origin(child)));
            }
        })?;
        Ok(ExitCode::SUCCESS)
    }
}
