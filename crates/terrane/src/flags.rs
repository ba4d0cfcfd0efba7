//! The groups of flags that several commands share.
//!
//! No flag names its variable: `--a-b` reads `TG_A_B` (see `cli::variables`). Each group has a help heading.

mod global;

pub(crate) use global::GlobalFlags;
