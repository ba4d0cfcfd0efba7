//! Whether a unit's state holds resources.

use diag::Diagnostic;
use paths::AbsPath;
use state::{Snapshot, StateError};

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
        if let Some(job) = Job::located(self.runner, unit, self.typed_command)?
            && let Ok(answer) = job.configured_state(ask)
        {
            return Ok(answer == Some(true));
        }
        let pull = Arguments::new(["state", "pull"]);
        let mut job = Job::start(self.runner, unit, &pull, self.typed_command)?;
        job.is_background = true;
        let workdir = job.prepare()?;
        if let Ok(answer) = job.module_state(&workdir, ask) {
            return Ok(answer == Some(true));
        }
        let printed = job.capture(&workdir, &pull)?;
        // Where there is no state, the engine prints none.
        let Some(start) = printed.iter().position(|&byte| byte == b'{') else { return Ok(false) };
        let unreadable = |_| Diagnostic::error(format!("Cannot read the state of {}", job.dir), None).into();
        Snapshot::read(&printed[start..]).and_then(|state| ask(&state)).map_err(unreadable)
    }
}

fn ask(state: &Snapshot) -> Result<bool, StateError> {
    state.holds_resources().ok_or(StateError::Malformed)
}
