//! Creating a unit's backend, and moving or deleting its state.

use std::collections::HashSet;
use std::fmt::Display;

use diag::Diagnostic;
use parking_lot::Mutex;
use paths::AbsPath;
use state::{Backend, Bootstrap, BucketState, Change, Place, Snapshot, Store};
use unit::Environment;
use value::{Value, hcl};

use crate::files::{self, At};
use crate::job::Job;
use crate::{Arguments, Error, Level, Outcome, Runner, backend};

/// The backends that this process has set up. Whoever is setting one up holds the lock.
#[derive(Default)]
pub(crate) struct Bootstrapped(Mutex<HashSet<String>>);

impl Runner<'_> {
    /// Creates the bucket and the lock table that the unit's `remote_state` names.
    pub fn bootstrap(&self, unit: &AbsPath) -> Result<(), Error> {
        let job = self.backend_job(unit)?;
        if !job.config.remote_state.as_ref().is_some_and(|state| matches!(&*state.backend, "s3" | "gcs")) {
            job.say(
                Level::Info,
                format_args!("There is nothing to create: `remote_state` names no `s3` or `gcs` backend"),
            );
        }
        job.bootstrap(&job.working_dir()?, &job.environment)
    }

    /// Without `force`, only from a bucket that keeps what is deleted.
    pub fn delete_state(&self, unit: &AbsPath, force: bool) -> Result<(), Error> {
        let job = self.backend_job(unit)?;
        let fail = |cause: &dyn Display| job.refusal("Cannot delete the state", cause);
        let Some(store) = job.configured_store().map_err(|cause| fail(&cause))? else { return Ok(()) };
        let (state, location) = (store.in_bucket().map_err(|cause| fail(&cause))?, store.location());
        job.require_versioning(&state, force)?;
        if self.events.confirm(format_args!("Delete the state at {location}?")) {
            self.interrupts.check()?;
            let done =
                if state.delete().map_err(|cause| fail(&cause))? { "Deleted the state" } else { "There is no state" };
            job.say(Level::Info, format_args!("{done} at {location}"));
            return Ok(());
        }
        Err(fail(&"it was not confirmed"))
    }

    /// Moves the state between buckets, and has the engine copy it between other backends. None is ever replaced.
    pub fn migrate_state(&self, from: &AbsPath, to: &AbsPath, force: bool) -> Result<(), Error> {
        let (source, target) = (self.backend_job(from)?, self.backend_job(to)?);
        let [old, new] = [&source, &target].map(|job| job.configured_store().ok().flatten());
        let encryption = |job: &Job<'_>| job.config.remote_state.as_ref()?.encryption.as_ref().map(hcl::to_string);
        if let (Some(old), Some(new)) = (&old, &new)
            && let (Ok(state), Ok(place)) = (old.in_bucket(), new.in_bucket())
            && encryption(&source) == encryption(&target)
        {
            source.require_versioning(&state, force)?;
            self.interrupts.check()?;
            state.move_to(&place).map_err(|cause| source.refusal("Cannot migrate the state", &cause))?;
            source.say(Level::Info, format_args!("Moved the state from {} to {}", old.location(), new.location()));
            return Ok(());
        }
        self.copy_state(&source, to)
    }

    fn copy_state(&self, source: &Job<'_>, to: &AbsPath) -> Result<(), Error> {
        let pull = |unit| {
            let printed = self.capture(unit, &Arguments::new(["state", "pull"]))?;
            let is_empty = printed.trim_ascii().is_empty() || Snapshot::read(&*printed).is_ok_and(|it| it.is_empty());
            Ok::<_, Error>((!is_empty).then_some(printed))
        };
        let fail = |cause: &dyn Display| source.refusal("Cannot migrate the state", cause);
        let state = pull(&source.config.path)?.ok_or_else(|| fail(&"it is empty"))?;
        if pull(to)?.is_some() {
            return Err(fail(&format_args!("{} already has one", to.dir())));
        }
        let folder = disk::Scratch::new().at("copy the state of", &source.dir)?;
        let file = folder.path().join("migrated.tfstate");
        files::write_private(&file, &state)?;
        match self.run(to, &Arguments::new(["state", "push", file.as_str()])) {
            Outcome::Succeeded { .. } => {}
            Outcome::Failed(error) => return Err(error),
            _ => return Err(fail(&format_args!("{} did not take it", to.dir()))),
        }
        source.say(Level::Info, format_args!("Copied the state to {}. The original is still in place", to.dir()));
        Ok(())
    }

    /// Needs no dependency's outputs, unless `remote_state` does.
    fn backend_job(&self, unit: &AbsPath) -> Result<Job<'_>, Error> {
        let mut job = match Job::located(self, unit, "backend")? {
            Some(job) => job,
            None => Job::evaluate(self, unit, &Arguments::new(["backend"]), "backend")?,
        };
        job.assume_role()?;
        Ok(job)
    }
}

impl Job<'_> {
    /// `--backend-bootstrap`. Before any command but `init`, it looks only for a missing bucket or table.
    pub(crate) fn bootstrap_if_asked(
        &self,
        dir: &AbsPath,
        environment: &Environment,
        is_init: bool,
    ) -> Result<(), Error> {
        let is_allowed = self.config.remote_state.as_ref().is_some_and(|state| !state.disable_init);
        let is_asked = is_allowed && self.runner.settings.backend_bootstrap;
        if is_asked && (is_init || self.missing_part(dir, environment).is_some()) {
            self.bootstrap(dir, environment)?;
        }
        Ok(())
    }

    /// After an `init` that has failed.
    pub(crate) fn advise_on_bucket(&self, dir: &AbsPath, environment: &Environment, error: &Error) {
        if matches!(error, Error::Failed { stderr, .. } if stderr.to_ascii_lowercase().contains("bucket"))
            && let Some(missing) = self.missing_part(dir, environment)
        {
            self.say(Level::Error, format_args!("The {missing} does not exist. {}", backend::HOW_TO_CREATE));
        }
    }

    fn missing_part(&self, dir: &AbsPath, environment: &Environment) -> Option<String> {
        self.setup(dir, environment).ok()??.missing().ok()?
    }

    fn bootstrap(&self, dir: &AbsPath, environment: &Environment) -> Result<(), Error> {
        let fail = |cause: &dyn Display| self.refusal("Cannot set up the backend", cause);
        let setup = self.setup(dir, environment).map_err(|cause| fail(&cause))?;
        let (Some(setup), Some(remote_state)) = (setup, &self.config.remote_state) else { return Ok(()) };
        let entries = remote_state.config.entries().unwrap_or_default().iter();
        let shared = entries.filter(|(name, _)| !matches!(name.as_str(), "key" | "prefix")).cloned();
        let name = format!("{} {}", remote_state.backend, hcl::to_string(&Value::object(shared)));
        let mut done = self.runner.bootstrapped.0.lock();
        if !done.contains(&name) {
            setup.apply(&|change| self.allows(&change)).map_err(|cause| fail(&cause))?;
            done.insert(name);
        }
        Ok(())
    }

    fn allows(&self, change: &Change<'_>) -> bool {
        let Runner { settings, events, interrupts, .. } = self.runner;
        let is_allowed = match change {
            Change::Create { .. } if settings.backend_require_bootstrap => {
                self.say(Level::Warn, format_args!("--backend-require-bootstrap forbids creating a bucket"));
                false
            }
            Change::Create { bucket } => {
                events.confirm(format_args!("The bucket `{bucket}` does not exist. Create it?"))
            }
            Change::Update { .. } if settings.disable_bucket_update => false,
            Change::Update { bucket, lacking } => {
                events.confirm(format_args!("The bucket `{bucket}` lacks {}. Update it?", lacking.join(", ")))
            }
        };
        is_allowed && interrupts.check().is_ok()
    }

    fn setup(&self, dir: &AbsPath, environment: &Environment) -> Result<Option<Bootstrap>, state::Unreadable> {
        let Some(remote_state) = &self.config.remote_state else { return Ok(None) };
        let backend = Backend { kind: remote_state.backend.clone(), settings: remote_state.config.clone() };
        Bootstrap::new(
            &backend,
            Place { working_dir: dir, workspace: "default", client: &self.runner.client_with(environment) },
        )
    }

    fn configured_store(&self) -> Result<Option<Store>, Box<dyn std::error::Error>> {
        let Some(remote_state) = &self.config.remote_state else { return Ok(None) };
        let dir = self.working_dir()?;
        let store = self.store(&backend::for_engine(remote_state), &dir)?;
        // The module or `init`'s arguments may hold part of the address, without which it is somebody else's.
        if let Some(initialized) = Backend::initialized_in(&self.data_dir(&self.environment, &dir))? {
            let (configured, used) = (store.location(), self.store(&initialized, &dir)?.location());
            if configured != used {
                return Err(format!("`remote_state` names {configured}, but `init` has set up {used}").into());
            }
        }
        Ok(Some(store))
    }

    fn require_versioning(&self, state: &BucketState<'_>, force: bool) -> Result<(), Error> {
        if force || state.is_versioned().map_err(|cause| self.refusal("Cannot look at the bucket", &cause))? {
            return Ok(());
        }
        let summary = format!("The bucket of {} is not versioned, so this could not be undone", self.dir);
        Err(Diagnostic::error(summary, None).help("Turn on versioning, or pass --force.").into())
    }

    fn refusal(&self, what: &str, cause: &dyn Display) -> Error {
        Diagnostic::error(format!("{what} of {}: {cause}", self.dir), None).into()
    }
}
