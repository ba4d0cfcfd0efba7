use std::process::ExitCode;
use std::time::Duration;

use clap::{Args, Subcommand};
use indicatif::HumanBytes;
use source::Store;

use crate::failure::{Outcome, failure};
use crate::session::Session;

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Cache {
    /// Print where the store is, and what it holds
    Info,
    /// Remove what has not been used lately. Working directories and state are never touched
    Prune(Prune),
}

#[derive(Args)]
pub(crate) struct Prune {
    /// Keep what was used in this many days. With 0, the store is emptied
    #[arg(long, value_name = "DAYS", default_value_t = 30)]
    keep_days: u32,
}

impl Cache {
    pub(crate) fn run(self, session: &Session) -> Outcome {
        let store = Store::new(&crate::workspace::process_environment());
        let dir =
            store.dir().ok_or_else(|| failure("There is no store, since neither TERRANE_CACHE_DIR nor HOME is set"))?;
        match self {
            Self::Info => {
                let mut text = format!("{dir}\n");
                for usage in store.usage().map_err(|error| failure(format!("Cannot read {dir}: {error}")))? {
                    let size = HumanBytes(usage.bytes).to_string();
                    text += &format!("  {:14}{:5} sources{size:>12}\n", usage.bucket, usage.origins);
                }
                session.print(text);
            }
            Self::Prune(Prune { keep_days }) => {
                let idle = Duration::from_hours(24) * keep_days;
                let pruned = store.prune(idle).map_err(|error| failure(format!("Cannot prune {dir}: {error}")))?;
                for entry in &pruned.with_state {
                    session.log.warn(&format!("Kept {}, which holds a state file", entry.display()));
                }
                session.print(format!("Removed {} entries, {}\n", pruned.entries, HumanBytes(pruned.bytes)));
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
