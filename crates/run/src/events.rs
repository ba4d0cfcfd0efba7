//! What a run has to say. How it looks, and whether it is shown at all, is the terminal layer's business.

use std::fmt;

use diag::Diagnostic;
use paths::AbsPath;

/// Called from many threads at once. No method can fail: an engine must be able to finish when nobody listens.
pub trait Events: Sync {
    /// A message about the unit in the directory `unit`.
    fn message(&self, unit: &AbsPath, level: Level, text: fmt::Arguments<'_>);

    /// A warning about the configuration of the unit in the directory `unit`.
    fn warning(&self, unit: &AbsPath, warning: &Diagnostic) {
        self.message(unit, Level::Warn, format_args!("{}", warning.summary));
    }

    /// The turn of a unit in a queue has come.
    fn started(&self, _unit: &AbsPath) {}

    /// A unit has been evaluated in order to plan, apply or destroy it.
    fn evaluated(&self, _unit: &AbsPath, _reads: Vec<unit::Read>) {}

    /// How the download of a package, which may serve many units, is going.
    fn progress(&self, _package: &str, _progress: source::Progress) {}

    /// Whether the user agrees. Where nobody can be asked, they do not.
    fn confirm(&self, _question: fmt::Arguments<'_>) -> bool {
        false
    }

    /// What a program wrote, byte for byte: one or more whole lines with their line feeds. The last lacks its line
    /// feed only when the program ended or paused there, as it does at a prompt, and must be shown at once.
    fn output(&self, origin: &Origin<'_>, stream: Stream, text: &[u8]);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Error,
    Warn,
    Info,
    Debug,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// The program that wrote something.
#[derive(Clone, Copy, Debug)]
pub struct Origin<'a> {
    /// The unit's directory.
    pub unit: &'a AbsPath,
    pub program: &'a str,
    pub arguments: &'a [String],
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The engine, writing for people.
    Engine,
    /// The engine, writing data that must reach its stream unchanged: `output`, `state`, `-json` and the like.
    EngineData,
    /// The engine in an `init` that the user did not type. Both of its streams belong on standard error.
    AutoInit,
    /// A hook, `run_cmd`, the auth provider or the command of `exec`. Terragrunt passes their output on unchanged.
    Other,
}
