//! One module for each command, holding its flags and a `run` method. To add one, add a variant and an arm below.

mod completions;
mod info_strict;

use clap::Subcommand;

use crate::failure::Outcome;
use crate::session::Session;

// `defer` leaves a command's flags unbuilt until it is the one chosen.
#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Show how a unit would run, or the strict controls
    #[command(subcommand)]
    Info(Info),
    /// Print a script that completes commands and flags in your shell
    Completions(completions::Completions),
}

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Info {
    /// List the names that --strict-control takes
    Strict(info_strict::InfoStrict),
}

impl Command {
    pub(crate) fn run(self, session: &Session) -> Outcome {
        match self {
            Self::Info(Info::Strict(command)) => command.run(session),
            Self::Completions(command) => command.run(session),
        }
    }
}
