//! The engine's process, with the provider store around an `init` and the provider host around other commands. Their
//! variables are added here, where no hook can see them.

use std::cell::Cell;
use std::process::Output;
use std::time::Duration;

use paths::AbsPath;
use provider::{Doubt, Init, Operation, Site, StateTypes};
use state::{Backend, StateError};
use unit::Environment;

use crate::extra_arguments::argument_variables;
use crate::files::At;
use crate::job::Job;
use crate::process::Wiring;
use crate::{Arguments, Error, Level, Role};

/// One start of the engine.
#[derive(Clone, Copy)]
pub(crate) struct Launch<'a> {
    pub job: &'a Job<'a>,
    pub dir: &'a AbsPath,
    pub arguments: &'a Arguments,
    pub environment: &'a Environment,
    pub role: Role,
    pub wiring: Wiring,
}

/// With one of these the engine works on other files, finds providers elsewhere, or does nothing.
const UNFORESEEABLE: [&str; 8] =
    ["-chdir", "-from-module", "-h", "-help", "-plugin-dir", "-query", "-test-directory", "-version"];

impl Launch<'_> {
    /// How the engine ended is for the caller to judge.
    pub(crate) fn run(&self) -> Result<Output, Error> {
        let Self { job, dir, environment, .. } = *self;
        let site = Site {
            program: &job.engine,
            dir,
            data_dir: job.data_dir(environment, dir),
            client: &job.runner.client_with(environment),
            store: &job.runner.store,
        };
        match self.arguments.command() {
            "init" => self.with_store(&site),
            "apply" | "destroy" | "import" | "output" | "plan" | "refresh" | "show" | "validate"
                if !job.runner.settings.no_provider_host =>
            {
                self.with_host(&site)
            }
            _ => self.start(environment.clone()),
        }
    }

    fn with_store(&self, site: &Site<'_>) -> Result<Output, Error> {
        let (job, has_said) = (self.job, Cell::new(false));
        let wait = |address: &str| {
            if !has_said.replace(true) {
                job.say(Level::Info, format_args!("Waiting for another `init`, which is installing {address}"));
            }
            job.runner.interrupts.sleep(Duration::from_millis(10)).map_err(|_| Doubt::from("the run is interrupted"))
        };
        let installation = self.effective_arguments().and_then(|arguments| {
            if job.runner.settings.no_auto_provider_cache {
                return Err("it is switched off".into());
            }
            let init = Init {
                is_automatic: self.role == Role::AutoInit || self.wiring == Wiring::Silent,
                upgrades: arguments.is_on("-upgrade"),
                keeps_lock_file: arguments.has_flag("-lockfile"),
                wait: &wait,
            };
            job.runner.providers.install(site, &init)
        });
        let mut environment = self.environment.clone();
        let unused = |doubt: &Doubt| job.say(Level::Debug, format_args!("Not using the provider store: {doubt}"));
        match &installation {
            Ok(installation) => environment.extend(installation.variables().iter().cloned()),
            Err(doubt) => {
                unused(doubt);
                if !self.arguments.asks_for_help() {
                    site.unlink_from_store().at("remove links from", &site.data_dir)?;
                }
                job.share_providers(self.dir, &mut environment);
            }
        }
        let ended = job.hold_provider_cache(self.dir, &environment).and_then(|_turn| self.start(environment));
        if let Ok(installation) = installation {
            let has_succeeded = ended.as_ref().is_ok_and(|ended| ended.status.success());
            installation.finish(has_succeeded).unwrap_or_else(|doubt| unused(&doubt));
        }
        ended
    }

    fn with_host(&self, site: &Site<'_>) -> Result<Output, Error> {
        let (job, mut environment) = (self.job, self.environment.clone());
        let host = match job.runner.providers.host(site, || self.operation(site)) {
            Ok(host) => host,
            Err(doubt) => {
                job.say(Level::Debug, format_args!("Not using the provider host: {doubt}"));
                return self.start(environment);
            }
        };
        environment.extend(host.variables().iter().cloned());
        let mut ended = self.start(environment)?;
        for failure in host.failures() {
            job.say(Level::Error, format_args!("{failure}"));
            // Terraform would have printed it, for `errors` blocks to match.
            ended.stderr.extend(failure.into_bytes());
        }
        Ok(ended)
    }

    fn operation(&self, site: &Site<'_>) -> Result<Operation, Doubt> {
        let arguments = self.effective_arguments()?;
        let (command, operands) = (arguments.command(), arguments.operands().to_vec());
        if command == "show" && ["-config", "-module", "-plan", "-state"].iter().any(|flag| arguments.has_flag(flag)) {
            return Err("`show` is told what to show by a flag".into());
        }
        let plan = operands.first().filter(|_| matches!(command, "apply" | "show")).map(|plan| self.dir.join(plan));
        let state_types: Option<StateTypes> = match command {
            _ if arguments.has_flag("-state") || arguments.has_flag("-generate-config-out") => None,
            _ if command == "validate" || plan.is_some() => Some(Box::new(|| Some(Vec::new()))),
            _ => self
                .state_types(site)
                .inspect_err(|doubt| self.job.say(Level::Debug, format_args!("Serving whole schemas: {doubt}")))
                .ok(),
        };
        Ok(Operation {
            provisions: matches!(command, "apply" | "destroy"),
            calls_providers: !matches!(command, "output" | "show"),
            reads_tests: command == "validate",
            plan,
            state_types,
        })
    }

    /// Fails unless the state can be read without the engine. The backend is the one that `init` has recorded, since the
    /// engine refuses to run with another.
    fn state_types(&self, Site { data_dir, client, .. }: &Site<'_>) -> Result<StateTypes, Doubt> {
        if self.job.runner.settings.no_direct_state {
            return Err("reading states is switched off".into());
        }
        let backend = Backend::initialized_in(data_dir)?.unwrap_or_default();
        let workspace = &self.job.workspace(self.environment, data_dir).map_err(|error| error.to_string())?;
        let store = backend.store(state::Place { working_dir: self.dir, workspace, client })?;
        let is_local = backend.kind == "local";
        Ok(Box::new(move || match store.read() {
            Ok(Some(state)) => state.resource_types().ok(),
            // The engine makes an empty file to lock, and refuses one that is cut short.
            Err(StateError::Truncated) if is_local => Some(Vec::new()),
            Ok(None) => Some(Vec::new()),
            Err(_) => None,
        }))
    }

    /// The arguments with those that the engine takes from its variables.
    fn effective_arguments(&self) -> Result<Arguments, Doubt> {
        let mut arguments = self.arguments.clone();
        for name in argument_variables(arguments.command()) {
            let words = shlex::split(self.job.variable(self.environment, &name).unwrap_or_default());
            arguments.prepend(words.ok_or_else(|| format!("{name} has an open quote"))?);
        }
        match UNFORESEEABLE.iter().find(|flag| arguments.has_flag(flag)) {
            Some(flag) => Err(format!("the command has `{flag}`").into()),
            None => Ok(arguments),
        }
    }

    fn start(&self, environment: Environment) -> Result<Output, Error> {
        let (job, words) = (self.job, self.arguments.to_vec());
        job.process(&job.engine, &words, self.role, self.dir, &environment).wired(self.wiring).run(job.runner)
    }
}
