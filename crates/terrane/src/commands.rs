//! One module for each command, holding its flags and a `run` method. To add one, add a variant and an arm below.

mod completions;
mod eval;
mod hcl_fmt;
mod info_strict;

use clap::Subcommand;

use crate::failure::Outcome;
use crate::session::Session;

// `defer` leaves a command's flags unbuilt until it is the one chosen.
#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Work on configuration files as text
    #[command(subcommand)]
    Hcl(Hcl),
    /// Print the value of an expression
    Eval(eval::Eval),
    /// Show how a unit would run, or the strict controls
    #[command(subcommand)]
    Info(Info),
    /// Print a script that completes commands and flags in your shell
    Completions(completions::Completions),
}

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Hcl {
    /// Give every .hcl file under the working directory the canonical layout
    #[command(visible_alias = "format")]
    Fmt(hcl_fmt::HclFmt),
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
            Self::Hcl(Hcl::Fmt(command)) => command.run(session),
            Self::Eval(command) => command.run(session),
            Self::Info(Info::Strict(command)) => command.run(session),
            Self::Completions(command) => command.run(session),
        }
    }
}
