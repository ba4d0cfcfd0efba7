//! Reading a state without the engine, only where that must give the engine's answer. Each error says why not.

use paths::AbsPath;
use state::{Backend, Location};
use value::Value;

use crate::backend;
use crate::job::Job;
use crate::module::Module;
use crate::workdir::Workdir;

/// A reason to ask the engine.
pub(super) type Doubt = Box<dyn std::error::Error>;

impl Job<'_> {
    /// The outputs in the state that `remote_state` names. The working directory need not exist.
    pub(super) fn configured_outputs(&self) -> Result<Value, Doubt> {
        let remote_state = self.config.remote_state.as_ref().ok_or("there is no `remote_state`")?;
        if remote_state.encryption.as_ref().is_some_and(|settings| settings.members().next().is_some()) {
            return Err("the state is encrypted".into());
        }
        let dir = self.source()?.working_dir(&self.dir, &self.download_dir()).dir;
        let backend = backend::for_engine(remote_state);
        if remote_state.generate.is_none() && backend.kind == "local" && backend.settings.get("path").is_none() {
            return Err("the module may say where the state is".into());
        }
        self.read_state(&backend, &dir)
    }

    /// The outputs in the state that the module in a prepared working directory uses.
    pub(super) fn module_outputs(&self, workdir: &Workdir) -> Result<Value, Doubt> {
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
        self.read_state(&backend.ok_or("only the engine can tell the module's backend")?, &workdir.dir)
    }

    fn read_state(&self, backend: &Backend, dir: &AbsPath) -> Result<Value, Doubt> {
        if self.runner.settings.no_direct_state {
            return Err("reading states is switched off".into());
        }
        let variable = |name| self.variable(&self.environment, name).filter(|value| !value.is_empty());
        let may_move_state =
            |name| variable(name).is_some_and(|words| words.contains("-state") || words.contains("-backend"));
        if ["TF_CLI_ARGS", "TF_CLI_ARGS_init", "TF_CLI_ARGS_output"].into_iter().any(may_move_state)
            || variable("TF_ENCRYPTION").is_some()
        {
            return Err("a variable of the engine's bears on the state".into());
        }
        let data_dir = self.data_dir(&self.environment, dir);
        let workspace = self.workspace(&self.environment, &data_dir)?;
        let locate = |backend: &Backend| backend.locate(dir, &workspace);
        let location = locate(backend)?;
        let initialized = Backend::initialized_in(&data_dir)?;
        if initialized.as_ref().map(locate).transpose()?.is_some_and(|previous| previous != location) {
            return Err("the backend has changed since `init`".into());
        }
        if let Some(state) = location.read()? {
            return Ok(state.outputs()?);
        }
        let Location::File(path) = &location;
        let awaits_seed = path.is_within(dir) && self.dir.join(&path.relative_to(dir)).as_path().exists();
        let awaits_migration = initialized.is_none() && dir.join("terraform.tfstate").as_path().exists();
        if awaits_seed || awaits_migration {
            return Err(format!("a state has yet to be moved to {location}").into());
        }
        Ok(Value::empty_object())
    }
}
