mod changes;
pub(crate) mod confirm;
mod dependents;
mod progress;
mod removed;
mod summary;

use std::process::ExitCode;

use clap::Args;
use diag::Diagnostics;
use run::queue::{Queue, Report, Verdict};
use run::{Arguments, Error, Events, Level};

use self::removed::Removed;
use crate::failure::Outcome;
use crate::flags::RunFlags;
use crate::session::Session;
use crate::workspace::Workspace;

#[derive(Args)]
#[command(after_help = "\
Examples:
  terrane run -- workspace list                     Any command of the engine, in this unit
  terrane run --all -- apply                        Every unit, dependencies first
  terrane run --filter '...vpc' -- plan             vpc, and all that depends on it
  terrane run --all --out-dir plans -- plan         Save a plan for each unit, and then
  terrane run --all --out-dir plans -- apply        apply exactly those
  terrane run --all -- plan -detailed-exitcode      Exit with 2 if any unit has changes")]
pub(crate) struct Run {
    /// The engine's command and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    words: Vec<String>,
    #[command(flatten)]
    dependents: dependents::DependentFlags,
    #[command(flatten)]
    flags: RunFlags,
}

impl Run {
    pub(crate) fn for_all(mut self) -> Self {
        self.flags.scope.all = true;
        self
    }

    pub(crate) fn run(self, session: &Session) -> Outcome {
        let workspace = self.flags.workspace(session);
        let arguments = Arguments::new(&self.words);
        if arguments.asks_for_help() {
            session.log.info("This is the engine's help. `terrane run --help` has Terrane's own flags.");
            return Ok(status(&workspace, workspace.runner().run(&workspace.unit_file, &arguments)));
        }
        let report = if self.flags.scope.is_many() {
            self.in_queue(&workspace, &arguments)
        } else {
            self.in_one_unit(&workspace, &arguments)
        };
        // Even when nothing ran, so that an earlier run's report does not pass for this one's.
        let report = report.map_err(|errors| session.report(errors));
        let nothing = Report { arguments, runs: Vec::new() };
        let written = self.flags.queue.write_report(report.as_ref().unwrap_or(&nothing), &session.working_dir);
        let told = changes::tell(
            &workspace,
            report.as_ref().unwrap_or(&nothing),
            &self.flags.queue,
            self.flags.scope.is_many(),
        );
        let status = report.map_or(1, |report| report.exit_code(workspace.interrupts.received()));
        match written.and(told) {
            Err(errors) if matches!(status, 0 | 2) => return Err(errors),
            Err(errors) => session.report(errors),
            Ok(()) => {}
        }
        Ok(status.into())
    }

    fn in_queue(&self, workspace: &Workspace, arguments: &Arguments) -> Result<Report, Diagnostics> {
        let (session, runner, words) = (workspace.session, workspace.runner(), arguments.to_vec());
        self.flags.scope.generate_stacks(&self.flags.queue, workspace, &runner, &words)?;
        let removed = match self.flags.scope.for_removal(workspace, &words)? {
            Some(filters) => Removed::find(&filters, workspace, &runner, arguments, &self.flags.queue)?,
            None => None,
        };
        let (mut discovery, selected) = self.flags.scope.select(workspace, &runner, &words)?;
        let queue =
            Queue::new(&runner, &mut discovery, &selected, arguments, self.flags.queue.settings(&session.working_dir))?;
        drop(discovery);
        announce(&queue, workspace);
        let units = queue.units();
        let doomed = units.iter().filter(|unit| runner.destroys(&unit.file, &queue.arguments_for(unit)));
        let is_confirmed = units.is_empty()
            || self.dependents.allow(arguments, &Vec::from_iter(doomed.map(|unit| &unit.file)), workspace, &runner)?
                && confirm::queue(arguments, units.len(), session)?;
        if !(is_confirmed && removed.as_ref().map_or(Ok(true), |removed| removed.confirm(workspace))?) {
            return Ok(Report { arguments: arguments.clone(), runs: Vec::new() });
        }

        workspace.catch_signals()?;
        if matches!(arguments.command(), "graph" | "output" | "providers" | "show" | "state" | "validate" | "version") {
            workspace.terminal.hold_data();
        }
        let mut report =
            progress::run(&queue, workspace, &self.flags.queue, arguments).map_err(Error::into_diagnostics)?;
        if let Some(removed) = removed {
            removed.run(&mut report, workspace, &self.flags.queue).map_err(Error::into_diagnostics)?;
        }

        let failed = report.runs.iter().filter(|run| run.verdict() == Verdict::Failed);
        let failed: Vec<String> = failed.map(|run| session.log.name_of(&run.dir)).collect();
        if !failed.is_empty() {
            session.log.error(&format!("Failed in {}", failed.join(", ")));
        }
        if !(self.flags.queue.summary_disable || arguments.command() == "output" || arguments.has_flag("-json")) {
            session.print(summary::render(&report, self.flags.queue.summary_per_unit, &session.log));
        }
        Ok(report)
    }

    fn in_one_unit(&self, workspace: &Workspace, arguments: &Arguments) -> Result<Report, Diagnostics> {
        let (runner, unit) = (workspace.runner(), &workspace.unit_file);
        let mut report = Report { arguments: arguments.clone(), runs: Vec::new() };
        if runner.destroys(unit, arguments) && !self.dependents.allow(arguments, &[unit], workspace, &runner)? {
            return Ok(report);
        }
        workspace.catch_signals()?;
        let run = run::queue::Run::of(&unit.dir(), || runner.run(unit, arguments));
        run.error().into_iter().for_each(|error| tell(workspace, &run.dir, error));
        report.runs.push(run);
        Ok(report)
    }
}

/// Prints the failure of the unit in the working directory, if it failed.
pub(super) fn status(workspace: &Workspace, outcome: run::Outcome) -> ExitCode {
    if let run::Outcome::Failed(error) = &outcome {
        tell(workspace, &workspace.unit_file.dir(), error);
    }
    workspace.interrupts.received().map_or(outcome.exit_code(), run::Signal::exit_code).into()
}

fn tell(workspace: &Workspace, unit: &paths::AbsPath, error: &Error) {
    match error {
        Error::Config(diagnostics) => workspace.terminal.report(diagnostics),
        _ => workspace.terminal.message(unit, Level::Error, format_args!("{error}")),
    }
}

fn announce(queue: &Queue, workspace: &Workspace) {
    let log = &workspace.session.log;
    for (dir, why) in queue.excluded() {
        workspace.terminal.message(dir, Level::Info, format_args!("Left out, because {why}"));
    }
    match queue.units() {
        [] => log.warn("There is no unit to run"),
        units => {
            let lines: String = units.iter().map(|unit| format!("\n- Unit {}", log.name_of(&unit.dir))).collect();
            log.info(&format!("The queue, in order:{lines}"));
        }
    }
}
