//! The questions that are asked before a run.

use std::io::{self, Write};

use diag::Diagnostics;
use run::Arguments;

use crate::failure::failure;
use crate::session::Session;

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
