//! Running a program to its end.

mod interrupts;
#[cfg_attr(not(unix), path = "keeper_windows.rs")]
mod keeper;
mod pipes;
#[cfg_attr(not(unix), path = "relay_windows.rs")]
mod relay;

use std::io;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use parking_lot::Mutex;
use paths::AbsPath;
use unit::Environment;

pub(crate) use self::interrupts::KeptLock;
pub use self::interrupts::{Interrupts, Signal};
pub use self::keeper::serve_as_keeper;
use self::pipes::Take;
use crate::{Error, Origin, Role, Runner, Stream};

/// How much of the end of a stream is kept for `errors` blocks and error hooks to match.
const KEPT: usize = 1 << 20;

pub(crate) struct Process<'a> {
    pub origin: Origin<'a>,
    pub dir: &'a AbsPath,
    /// Added to the environment of this process.
    pub environment: &'a Environment,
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

impl Process<'_> {
    pub(crate) fn wired(self, wiring: Wiring) -> Self {
        Self { wiring, ..self }
    }

    /// Fails when the program cannot start. How it ended is for the caller to judge.
    pub(crate) fn run(&self, runner: &Runner<'_>) -> Result<Output, Error> {
        let Origin { program, arguments, .. } = self.origin;
        let is_relative_path = program.contains(std::path::is_separator) && Path::new(program).is_relative();
        let mut command =
            if is_relative_path { Command::new(self.dir.as_path().join(program)) } else { Command::new(program) };
        command.args(arguments).current_dir(self.dir).env("PWD", self.dir.as_str()).envs(self.environment);
        let show = |stream, text: &[u8]| runner.events.output(&self.origin, stream, text);
        let most = if self.origin.role == Role::Other { value::MAX_TEXT } else { usize::MAX };
        let handling = Handling { wiring: self.wiring, redacts: self.prints_sources(), most };
        let output = supervise(&mut command, handling, &show, runner.interrupts);
        runner.repository.files_may_have_changed();
        output.or_else(|cause| {
            runner.interrupts.check()?;
            Err(Error::Start { program: program.to_owned(), dir: self.dir.clone(), cause })
        })
    }

    /// The engines print the address of a module with its password.
    fn prints_sources(&self) -> bool {
        let command = self.origin.arguments.iter().find(|word| !word.starts_with('-'));
        self.origin.role != Role::Other && command.is_some_and(|command| command == "init" || command == "get")
    }
}

/// As [`Command::output`], with signals passed on.
pub(crate) fn output_of(command: &mut Command, interrupts: &Interrupts) -> io::Result<Output> {
    supervise(command, Handling { wiring: Wiring::Silent, redacts: false, most: usize::MAX }, &|_, _| {}, interrupts)
}

struct Handling {
    wiring: Wiring,
    redacts: bool,
    /// Once more than so many bytes of standard output are kept, the rest is dropped.
    most: usize,
}

fn supervise(command: &mut Command, handling: Handling, show: Take<'_>, interrupts: &Interrupts) -> io::Result<Output> {
    let Handling { wiring, redacts, most } = handling;
    if wiring != Wiring::Terminal {
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
    }
    let mut child = interrupts.spawn(command)?;
    let kept = Mutex::new([Vec::new(), Vec::new()]);
    let take = |stream: Stream, text: &[u8]| {
        let redacted = redacts.then(|| diag::redact(&String::from_utf8_lossy(text)));
        let text = redacted.as_ref().map_or(text, String::as_bytes);
        let is_captured = stream == Stream::Stdout && wiring != Wiring::Shown;
        if !is_captured && wiring != Wiring::Silent {
            show(stream, text);
        }
        let kept = &mut kept.lock()[stream as usize];
        if kept.len() <= most {
            kept.extend_from_slice(text);
        }
        if !is_captured && kept.len() > 2 * KEPT {
            kept.drain(..kept.len() - KEPT);
        }
    };
    let pipes = child.stdout.take().zip(child.stderr.take());
    // What a program left running in the background may hold the pipes for ever.
    let is_over = || interrupts.received().is_some() && relay::has_ended(&child);
    let drained = pipes.map_or(Ok(()), |(stdout, stderr)| pipes::drain(stdout, stderr, &take, is_over));
    let status = interrupts.wait(&mut child)?;
    let [stdout, stderr] = kept.into_inner();
    drained.map(|()| Output { status, stdout, stderr })
}

pub(crate) trait Judged: Sized {
    /// `what` names the program in the error. It leaves out the arguments, which may hold secrets.
    fn success(self, what: impl FnOnce() -> String) -> Result<Self, Error>;
}

impl Judged for Output {
    fn success(self, what: impl FnOnce() -> String) -> Result<Self, Error> {
        if self.status.success() {
            return Ok(self);
        }
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Err(Error::Failed { what: what(), status: self.status, stdout: text(&self.stdout), stderr: text(&self.stderr) })
    }
}
