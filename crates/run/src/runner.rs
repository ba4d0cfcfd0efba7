use std::collections::HashSet;
use std::sync::Arc;

use module::Loader;
use parking_lot::Mutex;
use paths::AbsPath;
use source::Store;
use unit::{AwsFact, Environment, IamRole, Outputs, Programs, Repository};
use value::Value;

use crate::buckets::Bootstrapped;
use crate::engine::Engines;
use crate::error::ending;
use crate::job::Job;
use crate::module::Parsed;
use crate::outputs::{OutputCache, OutputReader};
use crate::process::{Judged, Process, Wiring};
use crate::sops::Decrypted;
use crate::workdir::Workdir;
use crate::{Arguments, Error, Events, Info, Interrupts, Origin, Outcome, Role, Settings, Stream};

/// Runs commands in units, from any number of threads. A unit is named by the path of its configuration file.
///
/// Making one costs nothing.
pub struct Runner<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) repository: &'a Repository,
    pub(crate) events: &'a dyn Events,
    pub(crate) interrupts: &'a Interrupts,
    pub(crate) store: Store,
    pub(crate) client: cloud::Client,
    /// Does not notice changes on the disk, so it is for commands that run no engine.
    pub(crate) loader: Loader,
    pub(crate) parsed: Parsed,
    pub(crate) engines: Engines,
    pub(crate) providers: provider::Providers,
    pub(crate) outputs: OutputCache,
    pub(crate) decrypted: Decrypted,
    pub(crate) bootstrapped: Bootstrapped,
    /// The working directories that `--source-update` has emptied.
    pub(crate) cleared: Mutex<HashSet<AbsPath>>,
}

impl<'a> Runner<'a> {
    pub fn new(
        settings: &'a Settings,
        repository: &'a Repository,
        events: &'a dyn Events,
        interrupts: &'a Interrupts,
    ) -> Self {
        let store = Store::new(&repository.settings().environment);
        let (client, loader) = (cloud::Client::new(Environment::new()), Loader::new(Arc::clone(repository.sources())));
        let (parsed, engines, providers, outputs, decrypted, bootstrapped, cleared) = Default::default();
        Self {
            settings,
            repository,
            events,
            interrupts,
            store,
            client,
            loader,
            parsed,
            engines,
            providers,
            outputs,
            decrypted,
            bootstrapped,
            cleared,
        }
    }

    /// Evaluates the unit, prepares its working directory and runs the engine there, with hooks and retries.
    pub fn run(&self, unit: &AbsPath, arguments: &Arguments) -> Outcome {
        let outcome = match arguments.command() {
            "" | "version" => self.ask_engine(unit, arguments),
            _ if arguments.asks_for_help() => self.ask_engine(unit, arguments),
            typed => Job::start(self, unit, arguments, typed).and_then(|job| job.run(arguments)),
        };
        if !matches!(arguments.command(), "plan" | "output" | "show" | "validate") {
            self.outputs.forget(unit);
        }
        outcome.unwrap_or_else(Outcome::Failed)
    }

    /// As [`Self::run`], but gives the engine's standard output instead of showing it.
    pub fn capture(&self, unit: &AbsPath, arguments: &Arguments) -> Result<Vec<u8>, Error> {
        self.capture_for(unit, arguments, arguments.command())
    }

    /// `typed` is the user's command, which decides whether mocks are allowed.
    pub(crate) fn capture_for(&self, unit: &AbsPath, arguments: &Arguments, typed: &str) -> Result<Vec<u8>, Error> {
        let mut job = Job::start(self, unit, arguments, typed)?;
        job.is_background = true;
        let workdir = job.prepare()?;
        job.capture(&workdir, arguments)
    }

    /// Runs another program in the engine's place, with the unit's inputs in its environment.
    pub fn exec(&self, unit: &AbsPath, command: &[String], in_working_dir: bool) -> Outcome {
        let job = Job::start(self, unit, &Arguments::new(["exec"]), "exec");
        let outcome = job.and_then(|job| job.exec(command, in_working_dir));
        self.outputs.forget(unit);
        outcome.unwrap_or_else(Outcome::Failed)
    }

    /// Tells where the working directory is. If the unit could be planned, that is brought up to date.
    pub fn info(&self, unit: &AbsPath) -> Result<Info, Error> {
        if !unit.as_path().exists() {
            let (dir, options) = (unit.dir(), unit::Options::default());
            let download_dir = self.repository.settings().download_dir.clone().unwrap_or(dir.join(unit::CACHE_DIR));
            let (iam_role, engine) = (self.role_for(options.role()).arn, self.engine_for(&options));
            return Ok(Info { download_dir, iam_role, engine, working_dir: dir });
        }
        let job = match Job::evaluate(self, unit, &Arguments::new(["print"]), "plan") {
            Ok(mut job) => {
                job.recover(|| job.run_read_config_hooks())?;
                Workdir::prepare(&mut job)?;
                job
            }
            Err(error) => {
                self.interrupts.check()?;
                let Some(job) = Job::located(self, unit, "plan")? else { return Err(error) };
                error.into_diagnostics().into_iter().for_each(|error| job.warn(error));
                job
            }
        };
        let working_dir = job.working_dir()?;
        let iam_role = self.role_for(job.config.options.role()).arn;
        Ok(Info { download_dir: job.download_dir(), iam_role, engine: job.engine, working_dir })
    }

    /// Reads dependencies' outputs for an evaluation outside a run, such as `render`.
    pub fn outputs<'r>(&'r self, typed_command: &'r str) -> impl Outputs + 'r {
        OutputReader { runner: self, typed_command, asker: None }
    }

    /// `version` and `-help` need no working directory, and not even a unit.
    fn ask_engine(&self, unit: &AbsPath, arguments: &Arguments) -> Result<Outcome, Error> {
        let request = unit::Request::new(unit::Purpose::Survey, self);
        let options = unit.as_path().is_file().then(|| self.repository.unit(unit, request).options()).transpose()?;
        let (engine, dir) = (self.engine_for(&options.unwrap_or_default()), unit.dir());
        let origin = Origin { unit: &dir, program: &engine, arguments: &arguments.to_vec(), role: Role::EngineData };
        let process = Process { origin, dir: &dir, environment: &Environment::new(), wiring: Wiring::Shown };
        process.run(self)?.success(|| format!("`{engine}`"))?;
        Ok(Outcome::Succeeded { has_changes: false, retried: None })
    }

    pub(crate) fn environment(&self) -> &'a Environment {
        &self.repository.settings().environment
    }

    /// One that sees what a program would that is given `added`.
    pub(crate) fn client_with(&self, added: &Environment) -> cloud::Client {
        self.client.with_environment(self.environment().clone().into_iter().chain(added.clone()).collect())
    }

    pub(crate) fn current_dir(&self) -> &'a AbsPath {
        &self.repository.settings().current_dir
    }
}

impl Programs for Runner<'_> {
    fn run(&self, command: &[&str], dir: &AbsPath, environment: &Environment) -> Result<String, String> {
        let (program, arguments) = command.split_first().ok_or("no program is named")?;
        let arguments: Vec<_> = arguments.iter().map(|&argument| argument.to_owned()).collect();
        let origin = Origin { unit: dir, program, arguments: &arguments, role: Role::Other };
        let process = Process { origin, dir, environment, wiring: Wiring::Captured };
        let ended = process.run(self).map_err(|error| error.to_string())?;
        let [stdout, stderr] = [&ended.stdout, &ended.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        if ended.status.success() {
            Ok(stdout.into())
        } else {
            Err(format!("`{program}` {}\n{stderr}", ending(ended.status)).trim_end().to_owned())
        }
    }

    fn ask_aws(&self, fact: AwsFact, role: &IamRole, environment: &Environment) -> Result<Value, String> {
        self.aws_fact(fact, role, environment).map(|text| text.as_str().into()).map_err(|error| error.to_string())
    }

    fn decrypt(&self, file: &AbsPath, contents: &[u8], environment: &Environment) -> Result<Value, String> {
        self.decrypt_once(file, contents, environment)
    }

    fn echo(&self, printed: &str) {
        let origin = Origin { unit: self.current_dir(), program: "run_cmd", arguments: &[], role: Role::Other };
        self.events.output(&origin, Stream::Stdout, printed.as_bytes());
    }
}
