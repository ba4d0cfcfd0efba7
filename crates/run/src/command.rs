//! One engine command in a prepared working directory, with its arguments, `init` and hooks.

use std::io::{IsTerminal, stdin, stdout};
use std::process::Output;

use paths::AbsPath;
use unit::Environment;

use crate::hooks::Occasion;
use crate::init::Init;
use crate::inputs::Inputs;
use crate::job::Job;
use crate::module::Module;
use crate::process::{Judged, Wiring};
use crate::providers::Launch;
use crate::workdir::{LOCK_FILE, Workdir};
use crate::{Arguments, Error, Level, Role, files, guard};

impl Job<'_> {
    /// Succeeds also with the status 2 of `-detailed-exitcode`.
    pub(crate) fn run_engine(&self, workdir: &Workdir, typed: &Arguments, wiring: Wiring) -> Result<Output, Error> {
        let (dir, module) = (&workdir.dir, Module::read(&workdir.dir, self)?);
        let mut environment = self.with_env_vars(self.environment.clone(), typed.command());
        let _inputs = Inputs::deliver(self, workdir, &module, &mut environment)?;
        let role = if typed.prints_data() { Role::EngineData } else { Role::Engine };
        let launch = Launch { job: self, dir, arguments: typed, environment: &environment, role, wiring };
        if typed.command() == "init" {
            return self.init(launch);
        }
        self.init_if_needed(dir, &module, typed, &environment)?;
        self.protect_local_state(typed.command(), dir, &module, &environment)?;
        let wiring = if typed.command() == "console" && is_interactive() { Wiring::Terminal } else { wiring };
        self.invoke(Launch { wiring, ..launch }, &|launch| guard::run(launch, typed, &module))
    }

    /// The program of `exec`.
    pub(crate) fn run_other(&self, workdir: &Workdir, command: &[String], in_working_dir: bool) -> Result<(), Error> {
        let Some((program, arguments)) = command.split_first() else { return Ok(()) };
        let (module, mut environment) = (Module::read(&workdir.dir, self)?, self.environment.clone());
        let _inputs = Inputs::deliver(self, workdir, &module, &mut environment)?;
        if in_working_dir {
            self.init_if_needed(&workdir.dir, &module, &Arguments::new(["exec"]), &environment)?;
        }
        self.with_hooks(
            &Occasion { command: "exec", dir: &workdir.dir, environment: &environment, mutes_stdout: false },
            || {
                let dir = if in_working_dir { &workdir.dir } else { &self.dir };
                let wiring = if is_interactive() { Wiring::Terminal } else { Wiring::Shown };
                let ended =
                    self.process(program, arguments, Role::Other, dir, &environment).wired(wiring).run(self.runner)?;
                ended.success(|| format!("`{program}`")).map(drop)
            },
        )
    }

    fn init_if_needed(
        &self,
        dir: &AbsPath,
        module: &Module,
        typed: &Arguments,
        environment: &Environment,
    ) -> Result<(), Error> {
        if !(Init { job: self, dir, environment }).is_needed(module, typed.command())? {
            return self.bootstrap_if_asked(dir, environment, false);
        }
        if self.runner.settings.no_auto_init {
            self.say(Level::Warn, format_args!("`init` may be needed, and automatic `init` is off"));
            return Ok(());
        }
        let is_shown = matches!(typed.command(), "plan" | "apply");
        let mut init = Arguments::new(["init"]);
        if typed.has_flag("-no-color") {
            init.add_flag("-no-color");
        }
        // Nobody could answer a question that is not shown.
        if !is_shown || typed.switch("-input") == Some(false) {
            init.add_flag("-input=false");
        }
        let wiring = if is_shown { Wiring::Shown } else { Wiring::Captured };
        self.init(Launch { job: self, dir, arguments: &init, environment, role: Role::AutoInit, wiring }).map(drop)
    }

    fn init(&self, launch: Launch<'_>) -> Result<Output, Error> {
        let Launch { dir, arguments: typed, environment, .. } = launch;
        let init = Init { job: self, dir, environment };
        let environment = self.with_env_vars(environment.clone(), "init");
        if typed.switch("-backend") != Some(false) {
            self.bootstrap_if_asked(dir, &environment, true)?;
        }
        init.begin()?;
        let ended = self
            .invoke(Launch { environment: &environment, ..launch }, &|launch| self.init_with_modules(launch))
            .inspect_err(|error| self.advise_on_bucket(dir, &environment, error))?;
        init.finish(typed)?;
        Ok(ended)
    }

    /// The engine between its hooks. `launch` has the typed arguments, and `start` gets the complete ones.
    fn invoke(&self, launch: Launch<'_>, start: &dyn Fn(Launch<'_>) -> Result<Output, Error>) -> Result<Output, Error> {
        let Launch { dir, arguments: typed, environment, wiring, .. } = launch;
        let (command, mut arguments) = (typed.command(), typed.clone());
        if self.runner.settings.no_color {
            arguments.add_flag("-no-color");
        }
        let arguments = self.complete(&arguments);
        let mut output = Output { status: Default::default(), stdout: Vec::new(), stderr: Vec::new() };
        self.with_hooks(&Occasion { command, dir, environment, mutes_stdout: wiring == Wiring::Captured }, || {
            let ended = start(Launch { arguments: &arguments, ..launch })?;
            if let Some(plan) = arguments.value_of("-out") {
                files::make_private(&dir.join(plan))?;
            }
            if command == "init" || (command, typed.subcommand()) == ("providers", "lock") {
                self.copy_lock_file_back(dir)?;
            }
            output = match ended.status.code() {
                Some(2) if self.asks_for_detailed_status(&arguments, environment) => ended,
                _ => ended.success(|| format!("`{} {command}`", self.engine))?,
            };
            Ok(())
        })?;
        Ok(output)
    }

    fn asks_for_detailed_status(&self, arguments: &Arguments, environment: &Environment) -> bool {
        const FLAG: &str = "-detailed-exitcode";
        arguments.is_on(FLAG)
            || arguments.command() == "plan" && self.implied_arguments(environment, "plan").any(|it| it.contains(FLAG))
    }

    fn copy_lock_file_back(&self, dir: &AbsPath) -> Result<(), Error> {
        let is_wanted =
            self.config.terraform.as_ref().is_none_or(|block| block.copy_terraform_lock_file != Some(false));
        match files::read(&dir.join(LOCK_FILE))? {
            Some(lock_file) if is_wanted => files::write(&self.dir.join(LOCK_FILE), &lock_file),
            _ => Ok(()),
        }
    }
}

fn is_interactive() -> bool {
    stdin().is_terminal() && stdout().is_terminal()
}
