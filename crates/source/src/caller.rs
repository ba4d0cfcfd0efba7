//! What a fetch needs from whoever asks for it.

use std::io;
use std::process::{Command, Output, Stdio};

use diag::redact;

use crate::FetchError;

pub trait Caller: Sync {
    /// Makes requests, and holds the environment in which settings and credentials are looked up.
    fn client(&self) -> cloud::Client;

    /// Runs git or another helper to its end, in that environment. Its standard input is set already.
    fn launch(&self, command: &mut Command) -> io::Result<Output>;

    /// The engine decides the default registry and where tokens are kept.
    fn is_opentofu(&self) -> bool;

    /// An error abandons the download.
    fn report(&self, package: &str, progress: Progress) -> io::Result<()>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Started,
    /// This many more bytes.
    Received(u64),
    /// Well or not.
    Ended,
}

/// What a helper prints when it succeeds.
pub(crate) fn output_of(command: &mut Command, caller: &dyn Caller) -> Result<String, FetchError> {
    answer_to(Stdio::null(), command, caller)
}

pub(crate) fn answer_to(input: Stdio, command: &mut Command, caller: &dyn Caller) -> Result<String, FetchError> {
    let program = command.get_program().display().to_string();
    match caller.launch(command.stdin(input)) {
        Err(cause) => Err(FetchError::NoProgram { program, cause }),
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned()),
        Ok(output) => {
            Err(FetchError::Program { program, message: redact(String::from_utf8_lossy(&output.stderr).trim()) })
        }
    }
}
