//! One engine command in a prepared working directory, with its arguments, `init` and hooks.

use std::io::{IsTerminal, stdin, stdout};
use std::process::Output;

use paths::AbsPath;
use unit::{Environment, ExtraArguments};

use crate::guard::Guard;
use crate::hooks::Occasion;
use crate::init::Init;
use crate::inputs::Inputs;
use crate::job::Job;
use crate::module::Module;
use crate::process::{Judged, Wiring};
use crate::providers::Launch;
use crate::workdir::{LOCK_FILE, Workdir};
use crate::{Arguments, Error, Level, Role, backend, files};

impl Job<'_> {
    /// Succeeds also with the status 2 of `-detailed-exitcode`.
    pub(crate) fn run_engine(&self, workdir: &Workdir, typed: &Arguments, wiring: Wiring) -> Result<Output, Error> {
        let (dir, module) = (&workdir.dir, Module::read(&workdir.dir, self)?);
        let mut environment = self.with_env_vars(self.environment.clone(), typed.command());
        let _inputs = Inputs::deliver(self, workdir, &module, &mut environment)?;
        let role = if typed.prints_data() { Role::EngineData } else { Role::Engine };
        if typed.command() == "init" {
            return self.init(dir, typed, &environment, role, wiring);
        }
        self.init_if_needed(dir, &module, typed, &environment)?;
        if matches!(typed.command(), "apply" | "destroy" | "import" | "refresh") {
            self.refuse_stranded_state(dir, &module, &environment)?;
        }
        let wiring = if typed.command() == "console" && is_interactive() { Wiring::Terminal } else { wiring };
        let guard =
            |arguments: &Arguments| Guard { job: self, dir, arguments, environment: &environment }.check(&module);
        self.invoke(dir, typed, &environment, role, wiring, &guard)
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
        self.init(dir, &init, environment, Role::AutoInit, if is_shown { Wiring::Shown } else { Wiring::Captured })
            .map(drop)
    }

    fn init(
        &self,
        dir: &AbsPath,
        typed: &Arguments,
        environment: &Environment,
        role: Role,
        wiring: Wiring,
    ) -> Result<Output, Error> {
        let init = Init { job: self, dir, environment };
        let environment = self.with_env_vars(environment.clone(), "init");
        if typed.switch("-backend") != Some(false) {
            self.bootstrap_if_asked(dir, &environment, true)?;
        }
        init.begin()?;
        let install = |arguments: &Arguments| self.install_modules(dir, arguments, &environment);
        let ended = self
            .invoke(dir, typed, &environment, role, wiring, &install)
            .inspect_err(|error| self.advise_on_bucket(dir, &environment, error))?;
        init.finish(typed)?;
        Ok(ended)
    }

    /// The engine between its hooks. `prelude` gets the complete arguments right before the engine does.
    fn invoke(
        &self,
        dir: &AbsPath,
        typed: &Arguments,
        environment: &Environment,
        role: Role,
        wiring: Wiring,
        prelude: &dyn Fn(&Arguments) -> Result<(), Error>,
    ) -> Result<Output, Error> {
        let (command, mut arguments) = (typed.command(), typed.clone());
        if self.runner.settings.no_color {
            arguments.add_flag("-no-color");
        }
        let arguments = self.complete(&arguments);
        let mut output = Output { status: Default::default(), stdout: Vec::new(), stderr: Vec::new() };
        self.with_hooks(&Occasion { command, dir, environment, mutes_stdout: wiring == Wiring::Captured }, || {
            prelude(&arguments)?;
            let ended = Launch { job: self, dir, arguments: &arguments, environment, role, wiring }.run()?;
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
        let variables =
            ["TF_CLI_ARGS", "TF_CLI_ARGS_plan"].into_iter().filter_map(|name| self.variable(environment, name));
        arguments.is_on("-detailed-exitcode")
            || (arguments.command() == "plan"
                && variables.into_iter().any(|words| words.contains("-detailed-exitcode")))
    }

    fn copy_lock_file_back(&self, dir: &AbsPath) -> Result<(), Error> {
        let is_wanted =
            self.config.terraform.as_ref().is_none_or(|block| block.copy_terraform_lock_file != Some(false));
        match files::read(&dir.join(LOCK_FILE))? {
            Some(lock_file) if is_wanted => files::write(&self.dir.join(LOCK_FILE), &lock_file),
            _ => Ok(()),
        }
    }

    /// `typed`, with what `extra_arguments` and `remote_state` add to it.
    pub(crate) fn complete(&self, typed: &Arguments) -> Arguments {
        let mut words = Vec::new();
        if typed.command() == "init" {
            words.extend(self.config.remote_state.iter().flat_map(backend::init_arguments));
        }
        words.extend(self.extra_arguments_for(typed.command()).flat_map(|block| self.words_of(block)));
        // A saved plan has its variables already, and the engine refuses more.
        if typed.command() == "apply" && !typed.operands().is_empty() {
            words = without_variables(words);
        }
        let mut arguments = typed.clone();
        arguments.prepend(words);
        arguments
    }

    pub(crate) fn extra_arguments_for<'s>(&'s self, command: &'s str) -> impl Iterator<Item = &'s ExtraArguments> {
        let blocks = self.config.terraform.iter().flat_map(|block| &block.extra_arguments);
        blocks.filter(move |block| block.commands.iter().any(|listed| listed == command))
    }

    pub(crate) fn words_of(&self, block: &ExtraArguments) -> Vec<String> {
        let exists = |file: &&String| self.runner.current_dir().join(file).as_path().exists();
        let files =
            last_of_each(&block.required_var_files).chain(last_of_each(&block.optional_var_files).filter(exists));
        block.arguments.iter().flatten().cloned().chain(files.map(|file| format!("-var-file={file}"))).collect()
    }

    pub(crate) fn with_env_vars(&self, mut environment: Environment, command: &str) -> Environment {
        environment
            .extend(self.extra_arguments_for(command).flat_map(|block| block.env_vars.clone().unwrap_or_default()));
        environment
    }
}

fn last_of_each(files: &Option<Vec<String>>) -> impl Iterator<Item = &String> {
    let files = files.as_deref().unwrap_or_default();
    files.iter().enumerate().filter(|&(index, file)| !files[index + 1..].contains(file)).map(|(_, file)| file)
}

fn without_variables(words: Vec<String>) -> Vec<String> {
    let (mut kept, mut words) = (Vec::new(), words.into_iter());
    while let Some(word) = words.next() {
        match word.strip_prefix('-').map(|flag| flag.trim_start_matches('-')) {
            Some("var" | "var-file") => drop(words.next()),
            Some(flag) if flag.starts_with("var=") || flag.starts_with("var-file=") => {}
            _ => kept.push(word),
        }
    }
    kept
}

fn is_interactive() -> bool {
    stdin().is_terminal() && stdout().is_terminal()
}
