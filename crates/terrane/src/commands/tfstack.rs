//! Terraform Stacks, which are not Terragrunt's stack files.

mod graph;
mod migrate;

use std::process::ExitCode;
use std::sync::Arc;

use clap::{Args, Subcommand, ValueHint};
use diag::Diagnostics;
use module::{Engine, Loader};
use run::Runner;
use tfstack::{Detail, Stack};

use crate::failure::{Outcome, failure};
use crate::flags::UnitFlags;
use crate::machine_diagnostics::MachineDiagnostic;
use crate::session::Session;
use crate::workspace::Workspace;

#[allow(clippy::large_enum_variant, reason = "a process has one")]
#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Tfstack {
    /// Find the mistakes in the stack, its deployments and its modules
    Validate(Validate),
    /// Show which component waits for which, and why
    Graph(graph::Graph),
    /// Turn the states of root modules or units into the state of the stack
    Migrate(migrate::Migrate),
    /// Print what a stack state holds, without its sensitive values
    Show(Show),
}

#[derive(Args)]
pub(crate) struct Validate {
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
pub(crate) struct Show {
    /// A stack state, such as one that `tfstack migrate` wrote
    #[arg(value_hint = ValueHint::FilePath)]
    file: String,
    /// Print every attribute, and not only the id. A state from an older engine does not mark all of its secrets
    #[arg(long)]
    attributes: bool,
}

impl Tfstack {
    pub(crate) fn run(self, session: &Session) -> Outcome {
        match self {
            Self::Validate(command) => command.run(session),
            Self::Graph(command) => command.run(session),
            Self::Migrate(command) => command.run(session),
            Self::Show(command) => command.run(session),
        }
    }
}

impl Validate {
    fn run(self, session: &Session) -> Outcome {
        let workspace = Workspace::new(session, &UnitFlags::default(), false);
        let found = load(session, &workspace.runner()).map_or_else(|errors| errors, |(_, found)| found);
        let is_valid = !found.has_errors();
        if self.json {
            let describe = |it| MachineDiagnostic::new(it, &session.sources, Some(&session.working_dir));
            let diagnostics: Vec<_> = found.iter().map(describe).collect();
            let report = serde_json::json!({ "format_version": "1.0", "valid": is_valid, "diagnostics": diagnostics });
            session.print(format!("{report:#}\n"));
        } else {
            session.report(found);
            session.print(if is_valid { "The stack is valid.\n" } else { "" });
        }
        Ok(if is_valid { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

impl Show {
    fn run(self, session: &Session) -> Outcome {
        let path = session.working_dir.join(&self.file);
        let unreadable = |cause: &dyn std::error::Error| failure(format!("Cannot read {path}: {cause}"));
        let (bytes, _) = disk::read_file(path.as_path()).map_err(|error| unreadable(&error))?;
        let detail = if self.attributes { Detail::Attributes } else { Detail::Id };
        session.print(tfstack::describe(&bytes, detail).map_err(|error| unreadable(&error))?);
        Ok(ExitCode::SUCCESS)
    }
}

/// The stack in the working directory, and what is wrong with it.
fn load(session: &Session, runner: &Runner) -> Result<(Stack, Diagnostics), Diagnostics> {
    session.use_all_cores();
    let loader = Loader::new(Arc::clone(&session.sources));
    let stack =
        runner.with_origins(Engine::Terraform, |origins| Stack::load(&session.working_dir, &loader, origins))?;
    let found = stack.validate(&loader);
    Ok((stack, found))
}

/// Prints any warnings.
fn load_valid(session: &Session, runner: &Runner) -> Result<Stack, Diagnostics> {
    let (stack, found) = load(session, runner)?;
    found.clone().or(())?;
    session.report(found);
    Ok(stack)
}
