use std::io;
use std::process::ExitStatus;

use diag::{Diagnostic, Diagnostics};
use paths::AbsPath;

use crate::Signal;

/// Why a unit's run failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A mistake in the configuration or a refusal, to be rendered with its place and advice.
    #[error("{}", .0.iter().map(|diagnostic| &*diagnostic.summary).collect::<Vec<_>>().join("; "))]
    Config(Diagnostics),
    /// The engine or another program failed. The user has seen its output already.
    #[error("{what} {}", ending(*.status))]
    Failed { what: String, status: ExitStatus, stdout: String, stderr: String },
    #[error("cannot run `{program}` in {dir}: {}", why_not_started(program, dir, cause))]
    Start { program: String, dir: AbsPath, cause: io::Error },
    #[error("cannot {action} {path}: {cause}")]
    File { action: &'static str, path: AbsPath, cause: io::Error },
    #[error("{last}, in the last of {attempts} attempts")]
    RetriesExhausted { attempts: u32, last: Box<Error> },
    #[error("interrupted")]
    Interrupted(Signal),
}

impl Error {
    pub fn into_diagnostics(self) -> Diagnostics {
        match self {
            Self::Config(diagnostics) => diagnostics,
            other => Diagnostic::error(other.to_string(), None).into(),
        }
    }

    /// The failing program's own code, and otherwise 1.
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Failed { status, .. } => status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1),
            Self::Interrupted(signal) => signal.exit_code(),
            _ => 1,
        }
    }
}

pub(crate) fn ending(status: ExitStatus) -> String {
    status.code().map_or_else(|| format!("was ended by {status}"), |code| format!("failed with exit status {code}"))
}

impl From<Diagnostics> for Error {
    fn from(diagnostics: Diagnostics) -> Self {
        Self::Config(diagnostics)
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Config(diagnostic.into())
    }
}

impl From<Signal> for Error {
    fn from(signal: Signal) -> Self {
        Self::Interrupted(signal)
    }
}

/// The system's "No such file or directory" does not say which of the two is missing.
fn why_not_started(program: &str, dir: &AbsPath, cause: &io::Error) -> String {
    if !dir.as_path().is_dir() {
        return "there is no such directory".to_owned();
    }
    let is_looked_up = cause.kind() == io::ErrorKind::NotFound && !program.contains(std::path::is_separator);
    if is_looked_up { format!("{cause}. Is it installed, and on PATH?") } else { cause.to_string() }
}
