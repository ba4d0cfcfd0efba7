//! Running a program to its end.

mod interrupts;
mod pipes;
#[cfg_attr(not(unix), path = "relay_windows.rs")]
mod relay;

use std::collections::BTreeMap;
use std::process::{Command, ExitStatus, Stdio};

use parking_lot::Mutex;
use paths::AbsPath;

pub use self::interrupts::{Interrupts, Signal};
use crate::{Error, Events, Origin, Stream};

/// How much of the end of a stream is kept for `errors` blocks and error hooks to match.
const KEPT: usize = 1 << 20;

pub(crate) struct Process<'a> {
    pub origin: Origin<'a>,
    pub dir: &'a AbsPath,
    /// Added to the environment of this process.
    pub environment: &'a BTreeMap<String, String>,
    pub wiring: Wiring,
}

/// Where a program's output goes. It goes through pipes wherever it can, so that a reader who leaves, as `head` does,
/// cannot end the program with SIGPIPE.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wiring {
    Shown,
    /// Standard output is kept whole and not shown.
    Captured,
    /// Both streams are kept and neither is shown.
    Silent,
    /// The program writes to Terrane's own streams, to find the terminal there.
    Terminal,
}

pub(crate) struct Ended {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Process<'_> {
    /// Fails when the program cannot start. How it ended is for the caller to judge.
    pub(crate) fn run(&self, events: &dyn Events, interrupts: &Interrupts) -> Result<Ended, Error> {
        let Origin { program, arguments, .. } = self.origin;
        let failed = |cause| Error::Start { program: program.to_owned(), dir: self.dir.clone(), cause };
        let is_relative_path = program.contains('/') && std::path::Path::new(program).is_relative();
        let mut command =
            if is_relative_path { Command::new(self.dir.as_path().join(program)) } else { Command::new(program) };
        command.args(arguments).current_dir(self.dir).env("PWD", self.dir.as_str()).envs(self.environment);
        if self.wiring != Wiring::Terminal {
            command.stdout(Stdio::piped()).stderr(Stdio::piped());
        }
        let mut child = interrupts.spawn(&mut command)?.map_err(failed)?;
        let kept = Mutex::new([Vec::new(), Vec::new()]);
        let take = |stream: Stream, text: &[u8]| {
            let is_captured = stream == Stream::Stdout && self.wiring != Wiring::Shown;
            if !is_captured && self.wiring != Wiring::Silent {
                events.output(&self.origin, stream, text);
            }
            let kept = &mut kept.lock()[stream as usize];
            kept.extend_from_slice(text);
            if !is_captured && kept.len() > 2 * KEPT {
                kept.drain(..kept.len() - KEPT);
            }
        };
        let pipes = child.stdout.take().zip(child.stderr.take());
        let drained = pipes.map_or(Ok(()), |(stdout, stderr)| pipes::drain(stdout, stderr, &take));
        let status = interrupts.wait(&mut child).map_err(failed)?;
        drained.map_err(failed)?;
        let [stdout, stderr] = kept.into_inner();
        Ok(Ended { status, stdout, stderr })
    }
}

impl Ended {
    /// `what` names the program in the error. It leaves out the arguments, which may hold secrets.
    pub(crate) fn success(self, what: impl FnOnce() -> String) -> Result<Self, Error> {
        if self.status.success() { Ok(self) } else { Err(self.into_error(what())) }
    }

    pub(crate) fn into_error(self, what: String) -> Error {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Error::Failed { what, status: self.status, stdout: text(&self.stdout), stderr: text(&self.stderr) }
    }
}
