use std::process::ExitCode;

use clap::Args;
use clap_complete::Shell;

use crate::cli;
use crate::failure::Outcome;
use crate::session::Session;

#[derive(Args)]
#[command(after_help = "\
Examples:
  source <(terrane completions bash)
  terrane completions fish > ~/.config/fish/completions/terrane.fish")]
pub(crate) struct Completions {
    /// The shell that is to read the script
    shell: Shell,
}

impl Completions {
    pub(crate) fn run(self, session: &Session) -> Outcome {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut cli::with_shortcuts(), cli::program_name(), &mut script);
        session.print(script);
        Ok(ExitCode::SUCCESS)
    }
}
