use diag::Diagnostic;
use paths::AbsPath;

use crate::{Arguments, Error, Events, Info, Interrupts, Outcome, Settings};

/// Runs commands in units, from any number of threads. A unit is named by the path of its configuration file.
///
/// Making one costs nothing. It will take the `unit::Repository` as its second argument, implement `unit::Programs`,
/// and give a `unit::Outputs` through `outputs(typed_command)`.
#[expect(dead_code)]
pub struct Runner<'a> {
    settings: &'a Settings,
    events: &'a dyn Events,
    interrupts: &'a Interrupts,
}

impl<'a> Runner<'a> {
    pub fn new(settings: &'a Settings, events: &'a dyn Events, interrupts: &'a Interrupts) -> Self {
        Self { settings, events, interrupts }
    }

    /// Evaluates the unit, prepares its working directory and runs the engine there, with hooks and retries.
    pub fn run(&self, _unit: &AbsPath, _arguments: &Arguments) -> Outcome {
        Outcome::Failed(missing())
    }

    /// As [`Self::run`], but gives the engine's standard output instead of showing it.
    pub fn capture(&self, _unit: &AbsPath, _arguments: &Arguments) -> Result<Vec<u8>, Error> {
        Err(missing())
    }

    /// Runs another program in the engine's place, with the unit's inputs in its environment.
    pub fn exec(&self, _unit: &AbsPath, _command: &[String], _in_working_dir: bool) -> Outcome {
        Outcome::Failed(missing())
    }

    /// Brings the working directory up to date, and tells where it is.
    pub fn info(&self, _unit: &AbsPath) -> Result<Info, Error> {
        Err(missing())
    }
}

fn missing() -> Error {
    Diagnostic::error("Units cannot be run yet", None).into()
}
