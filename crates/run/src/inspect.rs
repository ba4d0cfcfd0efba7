//! Evaluating a unit in order to show it, with the credentials and outputs that a run would have.

use diag::Diagnostics;
use parking_lot::Mutex;
use paths::AbsPath;
use unit::{AwsFact, Environment, IamRole, Programs, Purpose, Request, Unit};
use value::Value;

use crate::job::Preamble;
use crate::{Arguments, Error, Runner};

/// Nothing in it has been shown yet, so that units can be inspected in parallel and shown in order.
pub struct Inspection<T> {
    pub answer: Result<T, Diagnostics>,
    pub warnings: Diagnostics,
    /// What `run_cmd` has to show.
    pub printed: Vec<String>,
}

impl Runner<'_> {
    /// `command` is what `get_terraform_command()` gives.
    pub fn inspect<T>(
        &self,
        unit: &AbsPath,
        command: &str,
        ask: impl FnOnce(&Unit) -> Result<T, Diagnostics>,
    ) -> Inspection<T> {
        let programs = Deferred { runner: self, printed: Mutex::default() };
        let mut warnings = Diagnostics::default();
        let preamble = Preamble::new(self, unit, &Arguments::new([command])).map_err(Error::into_diagnostics);
        let answer = preamble.and_then(|preamble| {
            let outputs = self.outputs(command);
            let request = Request { programs: &programs, ..preamble.request(self, Purpose::Render(&outputs), command) };
            let unit = self.repository.unit(unit, request);
            // Beside an error, a warning is noise or the same fault again.
            ask(&unit).inspect(|_| warnings = unit.take_warnings())
        });
        Inspection { answer, warnings, printed: programs.printed.into_inner() }
    }
}

struct Deferred<'a> {
    runner: &'a Runner<'a>,
    printed: Mutex<Vec<String>>,
}

impl Programs for Deferred<'_> {
    fn run(&self, command: &[&str], dir: &AbsPath, environment: &Environment) -> Result<String, String> {
        Programs::run(self.runner, command, dir, environment)
    }

    fn ask_aws(&self, fact: AwsFact, role: &IamRole, environment: &Environment) -> Result<Value, String> {
        self.runner.ask_aws(fact, role, environment)
    }

    fn decrypt(&self, file: &AbsPath, contents: &[u8], environment: &Environment) -> Result<Value, String> {
        self.runner.decrypt(file, contents, environment)
    }

    fn echo(&self, printed: &str) {
        self.printed.lock().push(printed.to_owned());
    }
}
