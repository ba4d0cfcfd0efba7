//! The groups of flags that several commands share.
//!
//! No flag names its variable: `--a-b` reads `TG_A_B` (see `cli::variables`). Each group has a help heading.

mod filter;
mod global;
mod queue;
mod run;
mod scope;
mod unit;

pub(crate) use self::filter::FilterFlags;
pub(crate) use self::global::GlobalFlags;
pub(crate) use self::queue::{QueueFlags, write_file};
pub(crate) use self::run::RunFlags;
pub(crate) use self::scope::ScopeFlags;
pub(crate) use self::unit::{UnitFlags, pair};
