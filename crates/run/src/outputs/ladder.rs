//! Terragrunt's ways of asking the engine for a unit's outputs, from the cheapest to a full run.

use diag::Diagnostic;
use paths::AbsPath;
use value::Value;

use super::OutputReader;
use super::direct::Doubt;
use crate::files::{self, At};
use crate::job::Job;
use crate::process::{Judged, Wiring};
use crate::providers::Launch;
use crate::workdir::LOCK_FILE;
use crate::{Arguments, Error, Level, Role, backend};

fn output_json() -> Arguments {
    Arguments::new(["output", "-json"])
}

impl<'a> OutputReader<'a> {
    /// `reason` is told why the state was not read directly.
    pub(super) fn climb(&self, unit: &AbsPath, reason: &mut Option<Doubt>) -> Result<Value, Error> {
        if let Some(mut job) = Job::located(self.runner, unit, self.typed_command)?
            && let Some(remote_state) = &job.config.remote_state.clone()
            && !remote_state.disable_dependency_optimization
        {
            let is_local = remote_state.backend == "local";
            if !is_local {
                job.assume_role()?;
            }
            match job.configured_outputs() {
                Ok(outputs) => return Ok(outputs),
                Err(doubt) => job.explain(reason.insert(doubt)),
            }
            if is_local {
                job.assume_role()?;
            }
            let dir = job.working_dir()?;
            if job.data_dir(&job.environment, &dir).join("terraform.tfstate").as_path().exists() {
                return decode(&job.bare_engine(&dir, &["output", "-json"])?, &job);
            }
            // From a temporary directory, a relative path to a local state would lead nowhere.
            let path = remote_state.config.get("path").and_then(Value::as_str);
            if !is_local || path.is_some_and(|path| AbsPath::new(path).is_ok()) {
                let block = backend::block(remote_state)?;
                return job.outputs_from_backend_alone(&block);
            }
        }
        let mut job = Job::start(self.runner, unit, &output_json(), self.typed_command)?;
        job.is_background = true;
        let workdir = job.prepare()?;
        job.module_outputs(&workdir).or_else(|doubt| {
            job.explain(reason.insert(doubt));
            decode(&job.capture(&workdir, &output_json())?, &job)
        })
    }
}

impl Job<'_> {
    fn outputs_from_backend_alone(mut self, block: &str) -> Result<Value, Error> {
        let download_dir = self.download_dir();
        files::create_private_dir(&download_dir)?;
        let temporary = disk::Scratch::within(download_dir.as_path()).at("write to", &download_dir)?;
        let dir = temporary.path().clone();
        files::write_private(&dir.join("backend.tf"), block.as_bytes())?;
        if let Some(lock_file) = files::read(&self.dir.join(LOCK_FILE))? {
            files::write(&dir.join(LOCK_FILE), &lock_file)?;
        }
        // The user's data directory may be shared, and must not be set up for this backend.
        self.environment.insert("TF_DATA_DIR".to_owned(), ".terraform".to_owned());
        // `init` sets up the backend first, and may then fail over providers that `output` does not need.
        let init = self.bare_engine(&dir, &["init", "-get=false", "-input=false"]);
        let printed = self.bare_engine(&dir, &["output", "-json"]).map_err(|error| init.err().unwrap_or(error))?;
        decode(&printed, &self)
    }

    /// Without hooks, arguments or inputs.
    fn bare_engine(&self, dir: &AbsPath, words: &[&str]) -> Result<Vec<u8>, Error> {
        let (arguments, environment) = (&Arguments::new([words, &["-no-color"]].concat()), &self.environment);
        let launch = Launch { job: self, dir, arguments, environment, role: Role::EngineData, wiring: Wiring::Silent };
        Ok(launch.run()?.success(|| format!("`{} {}`", self.engine, words[0]))?.stdout)
    }

    fn explain(&self, doubt: &Doubt) {
        self.say(Level::Debug, format_args!("Asking the engine for the outputs: {doubt}"));
    }
}

fn decode(printed: &[u8], job: &Job<'_>) -> Result<Value, Error> {
    state::parse_engine_outputs(printed).map_err(|error| {
        Diagnostic::error(format!("Cannot read what `{} output` printed for {}: {error}", job.engine, job.dir), None)
            .into()
    })
}
