//! Reading a state without the engine, only where that must give the engine's answer. Each error says why not.

use paths::AbsPath;
use state::{Backend, Location, Place, Snapshot, StateError, Store};
use value::Value;

use crate::backend;
use crate::job::Job;
use crate::module::Module;
use crate::workdir::Workdir;

/// A reason to ask the engine.
pub(crate) type Doubt = Box<dyn std::error::Error>;

type Question<T> = fn(&Snapshot) -> Result<T, StateError>;

impl Job<'_> {
    /// The outputs in the state that `remote_state` names. The working directory need not exist.
    pub(super) fn configured_outputs(&self) -> Result<Value, Doubt> {
        Ok(self.configured_state(Snapshot::outputs)?.unwrap_or_else(Value::empty_object))
    }

    /// The outputs in the state that the module in a prepared working directory uses.
    pub(super) fn module_outputs(&self, workdir: &Workdir) -> Result<Value, Doubt> {
        Ok(self.module_state(workdir, Snapshot::outputs)?.unwrap_or_else(Value::empty_object))
    }

    pub(super) fn configured_state<T>(&self, ask: Question<T>) -> Result<Option<T>, Doubt> {
        let remote_state = self.config.remote_state.as_ref().ok_or("there is no `remote_state`")?;
        if remote_state.encryption.as_ref().is_some_and(|settings| settings.members().next().is_some()) {
            return Err("the state is encrypted".into());
        }
        let dir = self.working_dir()?;
        let backend = backend::for_engine(remote_state);
        if remote_state.generate.is_none() && backend.kind == "local" && backend.settings.get("path").is_none() {
            return Err("the module may say where the state is".into());
        }
        self.read_state(&backend, &dir, ask)
    }

    pub(super) fn module_state<T>(&self, workdir: &Workdir, ask: Question<T>) -> Result<Option<T>, Doubt> {
        for command in ["init", "output"] {
            if self.has_hooks_for(command) || self.extra_arguments_for(command).next().is_some() {
                return Err(format!("`{command}` has hooks or extra arguments").into());
            }
        }
        let module = Module::read(&workdir.dir, self)?;
        if module.encrypts_state() {
            return Err("the state is encrypted".into());
        }
        let backend = backend::in_effect(&module, self.config.remote_state.as_ref());
        self.read_state(&backend.ok_or("only the engine can tell the module's backend")?, &workdir.dir, ask)
    }

    /// `None` when there is definitely no state.
    fn read_state<T>(&self, backend: &Backend, dir: &AbsPath, ask: Question<T>) -> Result<Option<T>, Doubt> {
        if self.runner.settings.no_direct_state {
            return Err("reading states is switched off".into());
        }
        let is_encrypted = self.variable(&self.environment, "TF_ENCRYPTION").is_some_and(|value| !value.is_empty());
        if is_encrypted || self.implies_other_state(&["init", "output"]) {
            return Err("a variable of the engine's bears on the state".into());
        }
        let store = self.store(backend, dir)?;
        let location = store.location();
        let initialized = Backend::initialized_in(&self.data_dir(&self.environment, dir))?;
        let previous = initialized.as_ref().map(|backend| self.store(backend, dir)).transpose()?;
        if previous.is_some_and(|previous| previous.location() != location) {
            return Err("the backend has changed since `init`".into());
        }
        let explain = |error| match error {
            StateError::Cloud(cloud::Error::NoBucket(_)) => format!("{location}: {error}. {}", backend::HOW_TO_CREATE),
            _ => format!("{location}: {error}"),
        };
        if let Some(state) = store.read().map_err(explain)? {
            return Ok(Some(ask(&state).map_err(explain)?));
        }
        let is_seed = |path: &AbsPath| path.is_within(dir) && self.dir.join(&path.relative_to(dir)).as_path().exists();
        let awaits_seed = matches!(&location, Location::File(path) if is_seed(path));
        let awaits_migration = initialized.is_none() && dir.join("terraform.tfstate").as_path().exists();
        if awaits_seed || awaits_migration {
            return Err(format!("a state has yet to be moved to {location}").into());
        }
        Ok(None)
    }

    /// The state of the workspace that an engine in `dir` would be in.
    pub(crate) fn store(&self, backend: &Backend, dir: &AbsPath) -> Result<Store, Doubt> {
        let workspace = &self.workspace(&self.environment, &self.data_dir(&self.environment, dir))?;
        // Copying the environment is more work than reading a small local state.
        let client = if backend.kind == "local" {
            self.runner.client.clone()
        } else {
            self.runner.client_with(&self.environment)
        };
        Ok(backend.store(Place { working_dir: dir, workspace, client: &client })?)
    }
}
