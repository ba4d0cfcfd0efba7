//! Running the engine in units. Knows neither flags nor the terminal.

mod arguments;
mod error;
mod events;
mod outcome;
#[expect(dead_code)]
mod process;
mod runner;
mod settings;

pub use arguments::Arguments;
pub use error::Error;
pub use events::{Events, Level, Origin, Role, Stream};
pub use outcome::{Info, Outcome};
pub use process::{Interrupts, Signal};
pub use runner::Runner;
pub use settings::{Settings, SourceOverride};
