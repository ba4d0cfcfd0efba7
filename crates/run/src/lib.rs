//! Running the engine in units. Knows neither flags nor the terminal.

mod arguments;
mod auth;
mod backend;
mod command;
mod engine;
mod error;
mod events;
mod files;
mod hooks;
mod init;
mod inputs;
mod inspect;
mod job;
mod module;
mod outcome;
mod outputs;
mod process;
mod provider_cache;
pub mod queue;
mod recovery;
mod runner;
mod settings;
mod stacks;
mod workdir;

pub use arguments::Arguments;
pub use engine::TERRAGRUNT_VERSION;
pub use error::Error;
pub use events::{Events, Level, Origin, Role, Stream};
pub use files::write_private;
pub use inspect::Inspection;
pub use outcome::{Info, Outcome};
pub use process::{Interrupts, Signal};
pub use runner::Runner;
pub use settings::{Settings, SourceOverride};
pub use stacks::StackSelection;
