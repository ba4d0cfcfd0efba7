//! The modules that a root module calls, all the way down: for `get`, `tree` and `check`, and ahead of `init`.

use std::process::Output;
use std::sync::Arc;

use diag::Diagnostics;
use module::{Loader, Origins, Resolved, Resolver, Root, Tree, Values};
use paths::AbsPath;
use unit::Environment;

use crate::extra_arguments::argument_variables;
use crate::inputs::Inputs;
use crate::job::Job;
use crate::module::Module;
use crate::providers::Launch;
use crate::{Arguments, Error, Fetcher, Level, Runner};

/// What is done about remote modules that are not installed, or not current.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Missing {
    /// They are left out of the tree.
    Skip,
    /// They are read from the store, and the root module's directory stays as it is.
    Fetch,
    Install,
    /// They are installed, and none counts as current.
    Update,
}

pub struct Modules {
    /// What could not be fetched is among its errors.
    pub tree: Tree,
    /// The keys of the calls whose packages have just been installed.
    pub installed: Vec<String>,
}

impl Runner<'_> {
    /// The tree of the root module in `dir`. Of `arguments`, `-var` and `-var-file` count.
    pub fn modules_in(&self, dir: &AbsPath, arguments: &Arguments, missing: Missing) -> Result<Modules, Error> {
        let fetcher = self.fetcher();
        self.modules(&self.loader, root_in(dir, arguments, &fetcher, &self.loader)?, &fetcher, missing)
    }

    /// The tree in a unit's working directory, with the variables that the `init` of a `plan` would have.
    pub fn modules_of_unit(&self, unit: &AbsPath, arguments: &Arguments, missing: Missing) -> Result<Modules, Error> {
        let mut job = Job::start(self, unit, arguments, "plan")?;
        let workdir = job.prepare()?;
        let mut environment = job.with_env_vars(job.environment.clone(), "init");
        let _inputs = Inputs::deliver(&job, &workdir, &Module::read(&workdir.dir, &job)?, &mut environment)?;
        let fetcher = job.fetcher(&environment);
        let root = root_in(&workdir.dir, &job.complete(arguments), &fetcher, &self.loader)?;
        self.modules(&self.loader, root, &fetcher, missing)
    }

    /// The tree of a root module whose engine and values the caller has settled.
    pub fn modules_of(&self, loader: &Loader, root: Root, missing: Missing) -> Result<Modules, Error> {
        let fetcher = self.fetcher_with(&Environment::new(), root.engine);
        self.modules(loader, root, &fetcher, missing)
    }

    /// Lends a way to find remote modules in the store, which fetches those that it lacks.
    pub fn with_origins<T>(&self, engine: module::Engine, work: impl FnOnce(&Origins) -> T) -> T {
        work(&Origins { store: &self.store, caller: &self.fetcher_with(&Environment::new(), engine) })
    }

    fn modules(&self, loader: &Loader, root: Root, fetcher: &Fetcher<'_>, missing: Missing) -> Result<Modules, Error> {
        let resolver = Resolver {
            loader,
            origins: (missing != Missing::Skip).then_some(Origins { store: &self.store, caller: fetcher }),
            tf_data_dir: fetcher.client.variable(&["TF_DATA_DIR"]),
            updates: missing == Missing::Update,
        };
        let mut resolved: Resolved = resolver.resolve(root)?;
        self.interrupts.check()?;
        let installed =
            if matches!(missing, Missing::Install | Missing::Update) { resolved.install()? } else { Vec::new() };
        Ok(Modules { tree: resolved.tree, installed })
    }
}

impl Job<'_> {
    pub(crate) fn fetcher(&self, environment: &Environment) -> Fetcher<'_> {
        self.runner.fetcher_with(environment, self.engine_kind())
    }

    /// Runs `init`, with no module left for it to download. What cannot be installed is left to it all the same: it may
    /// know more, and the unit's `errors` block expects its words. If it fails too, ours are added.
    pub(crate) fn init_with_modules(&self, init: Launch<'_>) -> Result<Output, Error> {
        let (refused, left): (Vec<_>, Vec<_>) = self.install_modules(init)?.into_iter().partition(module::is_refusal);
        Diagnostics::from_iter(refused).or(())?;
        for error in &left {
            let help = error.help.as_deref().unwrap_or_default();
            self.say(Level::Debug, format_args!("Left to `init`: {}. {help}", error.summary));
        }
        let ended = init.run()?;
        if !ended.status.success() {
            left.into_iter().for_each(|error| self.warn(error));
        }
        Ok(ended)
    }

    /// Tells why some calls were not installed.
    fn install_modules(&self, init: Launch<'_>) -> Result<Diagnostics, Error> {
        let Launch { dir, arguments, environment, .. } = init;
        let is_up_to_engine = arguments.is_on("-upgrade")
            || arguments.switch("-get") == Some(false)
            || arguments.has_flag("-from-module");
        if is_up_to_engine || arguments.asks_for_help() || Module::read(dir, self)?.calls.is_empty() {
            return Ok(Diagnostics::default());
        }
        // A hook may have written files since the runner's own loader read them.
        let (loader, fetcher) = (Loader::new(Arc::clone(self.runner.repository.sources())), self.fetcher(environment));
        let is_stream = |(name, value)| name == "-var-file" && disk::is_stream(dir.join(value).as_path());
        if with_implied(arguments, &fetcher).values().any(is_stream) {
            return Ok(Diagnostics::default());
        }
        let root = root_in(dir, arguments, &fetcher, &loader).map_err(Error::from);
        let errors = match root.and_then(|root| self.runner.modules(&loader, root, &fetcher, Missing::Install)) {
            Ok(Modules { tree, installed }) => {
                installed.iter().for_each(|key| self.say(Level::Debug, format_args!("Installed the module {key}")));
                tree.call_errors()
            }
            Err(error) => error.into_diagnostics(),
        };
        self.runner.interrupts.check()?;
        Ok(errors)
    }
}

/// The root module as the engine would see it.
fn root_in(dir: &AbsPath, arguments: &Arguments, fetcher: &Fetcher<'_>, loader: &Loader) -> Result<Root, Diagnostics> {
    let (client, sources, mut errors) = (&fetcher.client, loader.sources(), Diagnostics::default());
    let mut root = Root::new(dir.clone(), fetcher.engine());
    root.values = Values::automatic(dir, client.environment().clone(), sources, &mut errors);
    for (name, value) in with_implied(arguments, fetcher).values() {
        errors.absorb(match name {
            "-var" => root.values.set_from_argument(value),
            "-var-file" => root.values.set_from_file(&dir.join(value), sources),
            _ => Ok(()),
        });
    }
    let data_dir = module::data_dir(dir, client.variable(&["TF_DATA_DIR"]));
    root.workspace = module::workspace(client.variable(&["TF_WORKSPACE"]), &data_dir)?;
    errors.or(root)
}

/// With those that the environment adds to `init`.
fn with_implied(arguments: &Arguments, fetcher: &Fetcher<'_>) -> Arguments {
    let mut arguments = arguments.clone();
    for name in argument_variables("init") {
        arguments.prepend(fetcher.client.variable(&[&name]).and_then(shlex::split).unwrap_or_default());
    }
    arguments
}
