//! One unit, evaluated for one command: the steps of its run, and what they all need.

use std::cell::RefCell;
use std::fmt;

use diag::{Diagnostic, Span};
use paths::AbsPath;
use source::{Package, Source};
use unit::{Config, Environment, ModuleSource, Placeholder, Purpose, Request};

use crate::module::{Module, holds_code};
use crate::outputs::OutputReader;
use crate::process::{Process, Wiring};
use crate::recovery::Recovered;
use crate::workdir::Workdir;
use crate::{Arguments, Error, Level, Origin, Outcome, Role, Runner, inputs};

pub(crate) struct Job<'a> {
    pub runner: &'a Runner<'a>,
    pub config: Config,
    /// The unit's directory.
    pub dir: AbsPath,
    pub engine: String,
    /// What all of the unit's programs get, besides the environment of this process.
    pub environment: Environment,
    /// Whether it runs only for the engine's answer, so that nothing of it belongs on standard output.
    pub is_background: bool,
    pub recovered: RefCell<Option<Recovered>>,
    /// Why some of the values in `config` must not reach the engine.
    pub placeholders: Vec<Placeholder>,
    source: Option<ModuleSource>,
    source_flag: Option<String>,
}

/// What must be known before a unit can be evaluated.
#[derive(Default)]
pub(crate) struct Preamble {
    credentials: Environment,
    source_flag: Option<String>,
    arguments: Vec<String>,
}

impl Preamble {
    pub(crate) fn new(runner: &Runner<'_>, unit: &AbsPath, arguments: &Arguments) -> Result<Self, Error> {
        let mut arguments = arguments.clone();
        if runner.settings.no_color {
            arguments.add_flag("-no-color");
        }
        let mut preamble =
            Self { credentials: runner.credentials(unit)?, source_flag: None, arguments: arguments.to_vec() };
        preamble.source_flag = match &runner.settings.source {
            Some(flag) if flag.unit.as_ref() == Some(unit) => Some(flag.address.clone()),
            Some(flag) => {
                let own = runner.repository.unit(unit, preamble.request(runner, Purpose::Survey, "")).source()?;
                let redirected = |own: ModuleSource| {
                    source::source_for_unit(&flag.address, &own.address)
                        .map_err(|error| Diagnostic::error(error.to_string(), own.origin.span))
                };
                own.filter(|own| !own.address.is_empty()).map(redirected).transpose()?
            }
            None => None,
        };
        Ok(preamble)
    }

    pub(crate) fn request<'r>(
        &'r self,
        runner: &'r Runner<'_>,
        purpose: Purpose<'r>,
        typed_command: &'r str,
    ) -> Request<'r> {
        Request {
            arguments: &self.arguments,
            typed_command,
            environment: &self.credentials,
            source: self.source_flag.as_deref(),
            ..Request::new(purpose, runner)
        }
    }
}

impl<'a> Job<'a> {
    pub(crate) fn new(
        runner: &'a Runner<'a>,
        config: Config,
        source: Option<ModuleSource>,
        preamble: Preamble,
    ) -> Self {
        let Preamble { credentials: environment, source_flag, .. } = preamble;
        let (dir, engine) = (config.dir(), runner.engine_for(&config.options));
        Self {
            runner,
            config,
            dir,
            engine,
            environment,
            is_background: false,
            recovered: RefCell::default(),
            placeholders: Vec::new(),
            source,
            source_flag,
        }
    }

    /// `typed` is the user's command, which differs from that of `arguments` while a dependency is read.
    pub(crate) fn evaluate(
        runner: &'a Runner<'a>,
        unit: &AbsPath,
        arguments: &Arguments,
        typed: &str,
    ) -> Result<Self, Error> {
        runner.interrupts.check()?;
        let preamble = Preamble::new(runner, unit, arguments)?;
        let outputs = OutputReader { runner, typed_command: typed, asker: Some(unit) };
        let (config, placeholders) = {
            let evaluation = runner.repository.unit(unit, preamble.request(runner, Purpose::Run(&outputs), typed));
            let config = evaluation.config();
            evaluation.take_warnings().iter().for_each(|warning| runner.events.warning(&unit.dir(), warning));
            if crate::changes::are_told_by(arguments.command()) {
                runner.events.evaluated(&unit.dir(), evaluation.reads());
            }
            runner.interrupts.check()?;
            (config?, evaluation.placeholders())
        };
        let source = config.terraform.as_ref().and_then(|block| block.source.clone());
        Ok(Self { placeholders, ..Self::new(runner, config, source, preamble) })
    }

    /// Evaluates the unit, and refuses one that must not run here.
    pub(crate) fn start(
        runner: &'a Runner<'a>,
        unit: &AbsPath,
        arguments: &Arguments,
        typed: &str,
    ) -> Result<Self, Error> {
        let mut job = Self::evaluate(runner, unit, arguments, typed)?;
        job.check_versions()?;
        job.assume_role()?;
        if let Some(plugin) = job.config.engine.as_ref().filter(|_| runner.settings.wants_engine_plugins) {
            let error = Diagnostic::error("Terrane cannot run an engine plugin", plugin.origin.span);
            return Err(error.help("With --no-engine, it runs OpenTofu or Terraform itself.").into());
        }
        Ok(job)
    }

    pub(crate) fn run(mut self, arguments: &Arguments) -> Result<Outcome, Error> {
        if self.config.options.skip == Some(true) {
            self.say(Level::Info, format_args!("Skipped, as `skip` asks"));
            return Ok(Outcome::Excluded);
        }
        let workdir = self.prepare()?;
        if self.config.exclude.as_ref().is_some_and(|exclude| exclude.prevents_run(arguments.command())) {
            self.say(Level::Info, format_args!("Not run, as the `exclude` block asks"));
            return Ok(Outcome::Excluded);
        }
        if self.config.options.prevent_destroy == Some(true) && self.complete(arguments).is_destroy() {
            return Err(Diagnostic::error(format!("{} is protected by `prevent_destroy`", self.config.path), None)
                .help("Set it to false to destroy this unit.")
                .into());
        }
        let mut has_changes = false;
        self.recover(|| {
            has_changes = self.run_engine(&workdir, arguments, Wiring::Shown)?.status.code() == Some(2);
            Ok(())
        })?;
        Ok(self.outcome(has_changes))
    }

    /// The engine's standard output, which is empty after a failure that was ignored.
    pub(crate) fn capture(&self, workdir: &Workdir, arguments: &Arguments) -> Result<Vec<u8>, Error> {
        let mut printed = Vec::new();
        self.recover(|| self.run_engine(workdir, arguments, Wiring::Captured).map(|ended| printed = ended.stdout))?;
        Ok(printed)
    }

    pub(crate) fn exec(mut self, command: &[String], in_working_dir: bool) -> Result<Outcome, Error> {
        let workdir = self.prepare()?;
        self.run_other(&workdir, command, in_working_dir)?;
        Ok(self.outcome(false))
    }

    /// Everything before the engine: the working directory is made current and checked.
    pub(crate) fn prepare(&mut self) -> Result<Workdir, Error> {
        self.recover(|| self.run_read_config_hooks())?;
        let workdir = Workdir::prepare(self)?;
        if !holds_code(&workdir.dir)? {
            return Err(Diagnostic::error(
                format!("The unit {} has no .tf or .tofu file", self.dir),
                self.source_span(),
            )
            .help("Point `terraform.source` at a module, or put one in the unit's directory.")
            .into());
        }
        if let Some(remote_state) = self.config.remote_state.as_ref().filter(|state| state.generate.is_none())
            && let kind = &remote_state.backend
            && !Module::read(&workdir.dir, self)?.may_declare_backend(kind)
        {
            return Err(Diagnostic::error(
                format!("The module has no `{kind}` backend to set up"),
                remote_state.origin.span,
            )
            .help(format!("Add `terraform {{ backend \"{kind}\" {{}} }}` to the module, or `generate` to this block."))
            .into());
        }
        if self.runner.settings.inputs_debug {
            inputs::write_debug_file(self, &Module::read(&workdir.dir, self)?)?;
        }
        Ok(workdir)
    }

    fn outcome(self, has_changes: bool) -> Outcome {
        match self.recovered.into_inner() {
            Some(Recovered::Ignored(block)) if !has_changes => Outcome::Ignored { block },
            Some(Recovered::Retried(block)) => Outcome::Succeeded { has_changes, retried: Some(block) },
            _ => Outcome::Succeeded { has_changes, retried: None },
        }
    }

    /// `--source`, or else the unit's own after `--source-map`, or else its directory.
    pub(crate) fn source(&self) -> Result<Source, Error> {
        let address = match (&self.source_flag, &self.source) {
            (Some(flag), _) => Ok(flag.clone()),
            (None, Some(own)) => source::map_source(&own.address, &self.runner.repository.settings().source_map),
            (None, None) => Ok(".".to_owned()),
        };
        let source = address.and_then(|address| Source::parse(&address, &self.dir));
        source.map_err(|error| Diagnostic::error(error.to_string(), self.source_span()).into())
    }

    /// Whether the unit's directory is the whole package.
    pub(crate) fn has_no_source(&self) -> bool {
        self.source().is_ok_and(|source| source.package == Package::Local(self.dir.clone()))
    }

    /// Where the engine runs. It need not exist.
    pub(crate) fn working_dir(&self) -> Result<AbsPath, Error> {
        Ok(self.source()?.working_dir(&self.dir, &self.download_dir()).dir)
    }

    pub(crate) fn source_span(&self) -> Option<Span> {
        self.source.as_ref().filter(|_| self.source_flag.is_none()).map(|source| source.origin.span)
    }

    pub(crate) fn download_dir(&self) -> AbsPath {
        let own = self.config.options.download_dir.as_deref().filter(|dir| !dir.is_empty());
        let flag = self.runner.repository.settings().download_dir.clone();
        flag.unwrap_or_else(|| self.dir.join(own.unwrap_or(unit::CACHE_DIR)))
    }

    /// The engine's `.terraform`, for one that runs in `dir` with `environment`.
    pub(crate) fn data_dir(&self, environment: &Environment, dir: &AbsPath) -> AbsPath {
        module::data_dir(dir, self.variable(environment, "TF_DATA_DIR"))
    }

    /// The workspace of an engine that runs with `environment`.
    pub(crate) fn workspace(&self, environment: &Environment, data_dir: &AbsPath) -> Result<String, Error> {
        Ok(module::workspace(self.variable(environment, "TF_WORKSPACE"), data_dir)?)
    }

    /// What a program that is given `environment` finds under `name`.
    pub(crate) fn variable<'v>(&'v self, environment: &'v Environment, name: &str) -> Option<&'v str> {
        environment.get(name).or_else(|| self.runner.environment().get(name)).map(String::as_str)
    }

    pub(crate) fn process<'p>(
        &'p self,
        program: &'p str,
        arguments: &'p [String],
        role: Role,
        dir: &'p AbsPath,
        environment: &'p Environment,
    ) -> Process<'p> {
        Process {
            origin: Origin { unit: &self.dir, program, arguments, role },
            dir,
            environment,
            wiring: Wiring::Shown,
        }
    }

    pub(crate) fn warn(&self, diagnostic: Diagnostic) {
        self.runner.events.warning(&self.dir, &diagnostic.into_warning());
    }

    pub(crate) fn say(&self, level: Level, text: fmt::Arguments<'_>) {
        self.runner.events.message(&self.dir, level, text);
    }
}
