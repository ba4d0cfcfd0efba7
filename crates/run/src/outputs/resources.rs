//! Whether a unit's state holds resources.

use diag::Diagnostic;
use paths::AbsPath;
use state::Snapshot;

use super::OutputReader;
use crate::job::Job;
use crate::{Arguments, Error, Runner};

impl Runner<'_> {
    /// `typed_command` decides which mocks the unit may use, should it have to be evaluated in full.
    pub fn holds_resources(&self, unit: &AbsPath, typed_command: &str) -> Result<bool, Error> {
        OutputReader { runner: self, typed_command, asker: None }.holds_resources(unit)
    }
}

impl OutputReader<'_> {
    pub(super) fn holds_resources(&self, unit: &AbsPath) -> Result<bool, Error> {
        let ask = |state: &Snapshot| Ok(state.holds_resources());
        let tell = |answer: Option<Option<bool>>| answer.unwrap_or(Some(false));
        if let Some(answer) = self.backend_of(unit)?.and_then(|job| tell(job.configured_state(ask).ok()?)) {
            return Ok(answer);
        }
        let pull = Arguments::new(["state", "pull"]);
        let mut job = Job::start(self.runner, unit, &pull, self.typed_command)?;
        job.is_background = true;
        let workdir = job.prepare()?;
        if let Some(answer) = job.module_state(&workdir, ask).ok().and_then(tell) {
            return Ok(answer);
        }
        let printed = job.capture(&workdir, &pull)?;
        // Where there is no state, the engine prints none.
        let state = printed.iter().position(|&byte| byte == b'{').map(|start| Snapshot::read(&printed[start..]));
        let unreadable = || Diagnostic::error(format!("Cannot read the state of {}", job.dir), None).into();
        state.map(|state| ask(&state?)).transpose().ok().and_then(tell).ok_or_else(unreadable)
    }
}
