//! How a command ends.

use std::process::ExitCode;

use diag::{Diagnostic, Diagnostics};

/// `Ok` is a status whose reason, if it needs one, has been printed. `Err` is printed by the session and gives 1.
pub(crate) type Outcome = Result<ExitCode, Diagnostics>;

/// A failure that no line of a file is to blame for.
pub(crate) fn failure(summary: impl ToString) -> Diagnostics {
    Diagnostic::error(summary.to_string(), None).into()
}
