//! Linting as TFLint does: its config, its bundled rules, its plugins and its formats. Knows nothing of flags' spelling
//! or of how a unit is evaluated, and writes to no module.
//!
//! A [`Linter`] holds what all directories of a run share, and gives a [`Report`], which a [`Format`] prints.

mod annotations;
mod blocks;
mod calls;
mod config;
mod directories;
mod draft;
mod fix;
mod formats;
mod host;
mod inputs;
mod install;
mod issue;
mod job;
mod linter;
mod rules;
mod rulesets;
mod sink;
mod subject;
mod unit;
mod walk;

pub use config::{CallModuleType, Flags};
pub use directories::module_directories;
pub use formats::Format;
pub use install::Installed;
pub use issue::{FixedFile, Issue, Place, Report, Severity};
pub use linter::{Context, Linter, Preferences, Target};
pub use rules::{Preset, RULES, Rule};
pub use unit::Unit;

/// The release of TFLint whose behaviour Terrane matches.
pub const TFLINT_VERSION: &str = "0.62.1";
