use std::process::ExitCode;

use clap::{Args, Subcommand, ValueHint};
use run::Error;

use crate::failure::Outcome;
use crate::flags::{RunFlags, UnitFlags};
use crate::session::Session;
use crate::workspace::Workspace;

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Backend {
    /// Create the bucket and the lock table that remote_state names
    Bootstrap(Bootstrap),
    /// Move one unit's state to the backend of another
    Migrate(Migrate),
    /// Delete the unit's state from its bucket
    Delete(Delete),
}

#[derive(Args)]
#[command(after_help = "Example:\n  terrane backend bootstrap --all --non-interactive")]
pub(crate) struct Bootstrap {
    #[command(flatten)]
    units: RunFlags,
}

#[derive(Args)]
#[command(after_help = "Example:\n  cp -r network vpc && terrane backend migrate network vpc")]
pub(crate) struct Migrate {
    /// The unit that has the state
    #[arg(value_hint = ValueHint::DirPath)]
    from: String,
    /// The unit that is to have it
    #[arg(value_hint = ValueHint::DirPath)]
    to: String,
    /// Even from a bucket without versioning
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    unit: UnitFlags,
}

#[derive(Args)]
#[command(after_help = "Example:\n  terrane destroy && terrane backend delete")]
pub(crate) struct Delete {
    /// Even from a bucket without versioning
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    units: RunFlags,
}

impl Backend {
    pub(crate) fn run(self, session: &Session) -> Outcome {
        match self {
            Self::Bootstrap(Bootstrap { units }) => units.for_each(session, |runner, unit| runner.bootstrap(unit)),
            Self::Delete(Delete { force, units }) => {
                units.for_each(session, |runner, unit| runner.delete_state(unit, force))
            }
            Self::Migrate(Migrate { from, to, force, unit }) => {
                let workspace = Workspace::new(session, &unit, true);
                workspace.catch_signals()?;
                let [from, to] = [from, to].map(|dir| {
                    let dir = session.working_dir.join(&dir);
                    workspace.repository.config_file(&dir.join(unit.config.as_deref().unwrap_or(".")))
                });
                workspace.runner().migrate_state(&from, &to, force).map_err(Error::into_diagnostics)?;
                Ok(ExitCode::SUCCESS)
            }
        }
    }
}
