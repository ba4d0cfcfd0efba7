//! Runs a queue, under the live view where there can be one.

use run::queue::{Queue, Report};
use run::{Arguments, Error, Events, Level};

use super::tell;
use crate::flags::QueueFlags;
use crate::workspace::Workspace;

/// How much of the end of a failed program's output is repeated.
const REPEATED_LINES: usize = 40;

pub(super) fn run(
    queue: &Queue,
    workspace: &Workspace,
    flags: &QueueFlags,
    arguments: &Arguments,
) -> Result<Report, Error> {
    let terminal = &workspace.terminal;
    let work = || {
        queue.run(|run| {
            terminal.release(run);
            run.error().into_iter().for_each(|error| tell(workspace, &run.dir, error));
        })
    };
    // The lines of a lone unit mix with none, and under `--no-auto-approve` the engine needs the terminal.
    let is_wanted = !flags.no_progress && !flags.no_auto_approve && queue.units().len() > 1;
    if !is_wanted || arguments.prints_data() || !terminal.can_be_live() {
        return work();
    }
    let report = terminal.with_live_view(queue, &workspace.interrupts, work)?;
    for (unit, error) in report.runs.iter().filter_map(|run| Some((&run.dir, run.error()?))) {
        workspace.session.log.write_plain("\n");
        if let Error::Failed { stdout, stderr, .. } = error {
            let lines = Vec::from_iter(if stderr.trim().is_empty() { stdout } else { stderr }.trim_end().lines());
            for line in &lines[lines.len().saturating_sub(REPEATED_LINES)..] {
                terminal.message(unit, Level::Error, format_args!("{line}"));
            }
        }
        tell(workspace, unit, error);
    }
    Ok(report)
}
