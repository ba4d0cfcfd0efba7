//! The questions that are asked before a run.

use std::io::{self, Write};

use diag::Diagnostics;
use run::{Arguments, Runner};

use crate::failure::failure;
use crate::session::Session;
use crate::workspace::Workspace;

/// The engine will not ask in each unit, so this asks once for all.
pub(super) fn queue(arguments: &Arguments, count: usize, session: &Session) -> Result<bool, Diagnostics> {
    let units = if count == 1 { "the unit".to_owned() } else { format!("the {count} units") };
    match arguments.command() {
        "apply" => ask(&format!("Apply {units} of this queue?"), session),
        "destroy" => ask(&format!("Destroy everything in {units} of this queue? This cannot be undone."), session),
        "state" => ask(&format!("Run `state` in {units} of this queue?"), session),
        _ => Ok(true),
    }
}

/// Whether to destroy the unit in the working directory in spite of those that depend on it.
pub(super) fn dependents(workspace: &Workspace, runner: &Runner) -> Result<bool, Diagnostics> {
    let session = workspace.session;
    let mut discovery = workspace.discover(runner, &[], workspace.search())?;
    let here = Vec::from_iter(discovery.walked().find(|&node| discovery[node].file == workspace.unit_file));
    let dependents = discovery.dependents_of(&here, None);
    session.warn_of(discovery.take_errors());
    if dependents.is_empty() {
        return Ok(true);
    }
    let names: Vec<String> = dependents.into_iter().map(|node| session.log.name_of(&discovery[node].dir)).collect();
    session.log.warn(&format!("These units depend on this one: {}", names.join(", ")));
    ask("Destroy it all the same?", session)
}

pub(crate) fn ask(question: &str, session: &Session) -> Result<bool, Diagnostics> {
    if session.flags.non_interactive {
        return Ok(true);
    }
    // The answer decides, whether or not the question could be shown.
    let _ = write!(io::stderr(), "{question} (y/n) ");
    match io::stdin().lines().next() {
        Some(Ok(answer)) => Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")),
        _ => {
            let _ = writeln!(io::stderr());
            Err(failure("Nobody answered. Where nobody can, pass --non-interactive"))
        }
    }
}
