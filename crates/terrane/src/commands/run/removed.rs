//! `--filter-allow-destroy`: the units that a range of commits removed, destroyed from the commit that still had them.

mod hazards;

use diag::{Diagnostic, Diagnostics};
use paths::AbsPath;
use run::queue::{Ending, Queue, Report, Run};
use run::{Arguments, Error, Runner};
use source::History;
use tempfile::TempDir;
use unit::{ComponentKind, Filters, Search};

use super::{announce, confirm, progress};
use crate::failure::failure;
use crate::flags::QueueFlags;
use crate::workspace::Workspace;

/// Flags of the engine that name one plan or state, or that cannot go with `-destroy`.
const CONTRARY_FLAGS: [&str; 6] = ["-out", "-state", "-state-out", "-destroy", "-refresh-only", "-replace"];

/// A queue that destroys removed units, and has been found safe.
pub(super) struct Removed<'a> {
    queue: Queue<'a>,
    arguments: Arguments,
    checkout: Checkout,
}

/// The old commit, in a temporary directory.
struct Checkout {
    temporary: TempDir,
    /// What stands for the working directory there.
    root: AbsPath,
}

impl<'a> Removed<'a> {
    /// `None` when `filters` tell of no removed unit. No engine runs yet.
    pub(super) fn find(
        filters: &Filters,
        workspace: &Workspace,
        runner: &'a Runner<'a>,
        typed: &Arguments,
        flags: &QueueFlags,
    ) -> Result<Option<Self>, Diagnostics> {
        let (session, here) = (workspace.session, workspace.session.resolved_working_dir());
        let dirs = Vec::from_iter(filters.removed_units(&session.working_dir));
        if dirs.is_empty() {
            return Ok(None);
        }
        let settings = flags.settings(&session.working_dir);
        if settings.plan_dir.is_some() || settings.json_plan_dir.is_some() || !typed.operands().is_empty() {
            return Err(failure("--filter-allow-destroy cannot be used with saved plans"));
        }
        if let Some(flag) = CONTRARY_FLAGS.into_iter().find(|flag| typed.has_flag(flag)) {
            return Err(failure(format!("--filter-allow-destroy cannot be used with {flag}")));
        }
        let objection = |dir: &AbsPath| match filters.selects_removed(dir, &session.working_dir) {
            Some(true) => None,
            Some(false) => Some(refusal(workspace, dir, "a filter leaves it out")),
            None => Some(refusal(workspace, dir, "a filter that asks about more than its path may leave it out")),
        };
        dirs.iter().filter_map(objection).collect::<Diagnostics>().or(())?;

        let top = unit::checkout_root(&here).ok_or_else(|| failure(format!("{here} is in no git checkout")))?;
        let commit = base(filters, &session.working_dir)?;
        let (checkout, twin) = (Checkout::new(&top, &here, &commit, ".")?, Checkout::new(&top, &here, &commit, "b")?);
        session.log.name_as_working_dir(&checkout.root);

        let words = [typed.to_vec(), vec!["-destroy".to_owned()]].concat();
        let arguments = Arguments::new(words);
        let words = arguments.to_vec();
        let search = Search { root: checkout.root.clone(), config_name: None, ..workspace.search() };
        let mut former = workspace.discover(runner, &words, search)?;
        let node_of = |dir: &AbsPath| {
            let copy = checkout.root.join(&dir.relative_to(&session.working_dir));
            let node = former.walked().find(|&node| former[node].dir == copy);
            let node = node.filter(|&node| former[node].kind == ComponentKind::Unit);
            node.ok_or_else(|| refusal(workspace, dir, "it was a stack, or no unit that a search finds"))
        };
        let nodes = dirs.iter().map(node_of).collect::<Result<Vec<_>, _>>()?;
        let queue = Queue::new(runner, &mut former, &nodes, &arguments, settings)?;
        let review = hazards::Review { workspace, runner, arguments: &arguments, top: &top, twin: &twin.root };
        review.of(&queue, &former, &nodes)?;
        Ok(Some(Self { queue, arguments, checkout }))
    }

    /// Names the units, and asks whether to go on.
    pub(super) fn confirm(&self, workspace: &Workspace) -> Result<bool, Diagnostics> {
        workspace.session.log.info("A second queue is for destroying the units that were removed");
        announce(&self.queue, workspace);
        let count = self.queue.units().len();
        Ok(count == 0 || confirm::queue(&self.arguments, count, workspace.session)?)
    }

    /// Runs the queue if all of `report` has succeeded, and adds its units under their old paths.
    pub(super) fn run(self, report: &mut Report, workspace: &Workspace, flags: &QueueFlags) -> Result<(), Error> {
        let Checkout { temporary, root } = self.checkout;
        let mut runs = if matches!(report.exit_code(workspace.interrupts.received()), 0 | 2)
            && report.runs.iter().all(|run| run.error().is_none())
        {
            progress::run(&self.queue, workspace, flags, &self.arguments)?.runs
        } else {
            self.queue.units().iter().map(|unit| Run::without_start(&unit.dir, Ending::Abandoned)).collect()
        };
        // An engine that cannot save its state leaves the only copy in its directory.
        if self.arguments.command() == "destroy" && runs.iter().any(|run| run.error().is_some()) {
            let kept = temporary.keep();
            workspace.session.log.warn(&format!("The checkout of the removed units is kept in {}", kept.display()));
        }
        let old_path = |dir: &AbsPath| workspace.session.working_dir.join(&dir.relative_to(&root));
        for run in &mut runs {
            workspace.terminal.changes.relocate(&run.dir, old_path);
            run.dir = old_path(&run.dir);
        }
        report.runs.extend(runs);
        Ok(())
    }
}

impl Checkout {
    /// Of the repository at `top`, under the same name, in the directory `parent` of a temporary one.
    fn new(top: &AbsPath, here: &AbsPath, commit: &str, parent: &str) -> Result<Self, Diagnostics> {
        let cannot = |error: &dyn std::fmt::Display| failure(format!("Cannot check out {commit}: {error}"));
        let temporary = tempfile::tempdir().map_err(|error| cannot(&error))?;
        let dir = temporary.path().canonicalize().and_then(AbsPath::new).map_err(|error| cannot(&error))?;
        let copy = dir.join(parent).join(top.name());
        History(top).check_out(commit, &copy).map_err(|error| cannot(&error))?;
        Ok(Self { temporary, root: copy.join(&here.relative_to(top)) })
    }
}

/// The commit that still has the removed units.
fn base(filters: &Filters, root: &AbsPath) -> Result<String, Diagnostics> {
    let bases = filters.ranges_that_remove(root).map(|(from, to)| History(root).base(from, to));
    let mut bases = bases.collect::<Result<Vec<_>, _>>().map_err(failure)?;
    bases.dedup();
    let [base] = bases.try_into().map_err(|_| failure("--filter-allow-destroy takes one range of commits"))?;
    Ok(base)
}

fn refusal(workspace: &Workspace, unit: &AbsPath, reason: &str) -> Diagnostic {
    let name = workspace.session.log.name_of(unit);
    Diagnostic::error(format!("Cannot destroy the removed unit {name}: {reason}"), None).help(
        "Nothing has run. Leave out --filter-allow-destroy, and destroy what is to go from a commit that still has it.",
    )
}
