//! What every command gets: the working directory, the log and standard output.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use diag::{Diagnostic, Diagnostics, Renderer, Sources};
use paths::AbsPath;

use crate::failure::Outcome;
use crate::flags::GlobalFlags;
use crate::log::Log;

pub(crate) struct Session {
    pub(crate) flags: GlobalFlags,
    /// The directory of the process.
    pub(crate) current_dir: AbsPath,
    /// `--working-dir`, or else the directory of the process.
    pub(crate) working_dir: AbsPath,
    /// The files that diagnostics point into.
    pub(crate) sources: Arc<Sources>,
    pub(crate) log: Log,
    lost_output: OnceLock<io::Error>,
}

impl Session {
    pub(crate) fn new(flags: GlobalFlags) -> Result<Self, String> {
        let current_dir = current_dir().map_err(|error| format!("cannot tell the current directory: {error}"))?;
        let working_dir = current_dir.join(flags.working_dir.as_deref().unwrap_or("."));
        if flags.working_dir.is_some() && !working_dir.as_path().is_dir() {
            return Err(format!("the working directory {working_dir} does not exist"));
        }
        let log = Log::new(&flags, working_dir.clone());
        Ok(Self { flags, current_dir, working_dir, sources: Arc::default(), log, lost_output: OnceLock::new() })
    }

    /// With its links resolved, as the directories of a module tree are.
    pub(crate) fn resolved_working_dir(&self) -> AbsPath {
        let resolved = self.working_dir.as_path().canonicalize().and_then(AbsPath::new).ok();
        resolved.filter(|_| cfg!(unix)).unwrap_or_else(|| self.working_dir.clone())
    }

    /// Call before using rayon, so that its threads have room to evaluate. A command for one unit starts none.
    pub(crate) fn use_all_cores(&self) {
        self.use_cores(threads::processors());
    }

    /// As [`use_all_cores`](Self::use_all_cores), with so many threads.
    pub(crate) fn use_cores(&self, count: usize) {
        // This fails only when the threads are there already.
        let _ = rayon::ThreadPoolBuilder::new()
            .num_threads(threads::affordable(count))
            .stack_size(threads::STACK_SIZE)
            .build_global();
    }

    /// Writes to standard output. A reader that has gone away is no error; any other loss fails the command at its end.
    pub(crate) fn print(&self, text: impl AsRef<[u8]>) {
        let mut stdout = io::stdout().lock();
        match stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => drop(self.lost_output.set(error)),
            _ => {}
        }
    }

    /// Prints errors and warnings to standard error, each once.
    pub(crate) fn report(&self, diagnostics: Diagnostics) {
        for diagnostic in diagnostics.distinct().abridged() {
            self.log.diagnostic(diagnostic.severity, &self.render(&diagnostic));
        }
    }

    pub(crate) fn render(&self, diagnostic: &Diagnostic) -> String {
        Renderer { sources: &self.sources, base: &self.working_dir, color: self.log.colors_stderr() }.render(diagnostic)
    }

    /// Prints as warnings the mistakes that a command can do its work in spite of.
    pub(crate) fn warn_of(&self, mistakes: impl IntoIterator<Item = Diagnostic>) {
        self.report(mistakes.into_iter().map(Diagnostic::into_warning).collect());
    }

    pub(crate) fn finish(&self, outcome: Outcome) -> ExitCode {
        let status = outcome.unwrap_or_else(|diagnostics| {
            self.report(diagnostics);
            ExitCode::FAILURE
        });
        match self.lost_output.get() {
            Some(error) => {
                self.log.error(&format!("Cannot write to standard output: {error}"));
                ExitCode::FAILURE
            }
            None => status,
        }
    }
}

/// Prefers the shell's `PWD`, as Terragrunt does: working directories are named after the path, links and all.
fn current_dir() -> io::Result<AbsPath> {
    let resolved = std::env::current_dir()?;
    let written = std::env::var_os("PWD").and_then(|path| AbsPath::new(path).ok());
    let is_here =
        |path: &AbsPath| path.as_path() == resolved || path.as_path().canonicalize().is_ok_and(|it| it == resolved);
    written.filter(is_here).map_or_else(|| AbsPath::new(&resolved), Ok)
}
