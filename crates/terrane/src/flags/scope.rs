use clap::{Args, ValueHint};
use diag::Diagnostics;
use paths::AbsPath;
use run::{Runner, StackSelection};
use unit::{ComponentKind, Discovery, Filters, Purpose, Request, STACK_FILE, Search};

use super::{FilterFlags, QueueFlags};
use crate::failure::failure;
use crate::workspace::Workspace;

#[derive(Args)]
#[command(next_help_heading = "Which units")]
pub(crate) struct ScopeFlags {
    /// Every unit at or below the working directory. --filter implies it
    #[arg(long, short = 'a', conflicts_with = "graph")]
    pub(crate) all: bool,

    /// This unit, and every unit that depends on it
    #[arg(long)]
    graph: bool,

    /// Where --graph looks for dependents [default: the top of the git checkout]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    graph_root: Option<String>,

    #[command(flatten)]
    filter: FilterFlags,
}

impl ScopeFlags {
    /// Whether the command is for a selection of units, and not for the one in the working directory.
    pub(crate) fn is_many(&self) -> bool {
        self.all || self.graph || self.filter.imply_all()
    }

    /// The configuration files of the units that the command is for, in the order of their paths.
    pub(crate) fn units(&self, workspace: &Workspace, runner: &Runner) -> Result<Vec<AbsPath>, Diagnostics> {
        if !self.is_many() {
            return Ok(vec![workspace.unit_file.clone()]);
        }
        let (mut discovery, selected) = self.select(workspace, runner, &[])?;
        let units = selected.iter().map(|&node| &discovery[node]).filter(|found| found.kind == ComponentKind::Unit);
        let units = units.map(|found| found.file.clone()).collect();
        discovery.take_errors().or(units)
    }

    /// Generates the stacks that are selected, unless told not to, and tells whether there was any.
    pub(crate) fn generate_stacks(
        &self,
        queue: &QueueFlags,
        workspace: &Workspace,
        runner: &Runner,
        arguments: &[String],
    ) -> Result<bool, Diagnostics> {
        if queue.no_stack_generate || self.graph {
            return Ok(false);
        }
        let (filters, top) = (self.filter.filters(workspace.session)?, &workspace.session.working_dir);
        let is_selected = |dir: &AbsPath| {
            let file = workspace.repository.unit(&dir.join(STACK_FILE), Request::new(Purpose::Survey, runner));
            filters.selects_stack(&file, top)
        };
        workspace.session.use_all_cores();
        let selection =
            StackSelection { top, is_selected: &is_selected, validate: !queue.no_stack_validate, arguments };
        runner.generate_stacks(&selection).map_err(run::Error::into_diagnostics)
    }

    /// The tree, and the nodes of it that are selected. `arguments` are the engine's, if it is to run.
    pub(crate) fn select<'a>(
        &self,
        workspace: &'a Workspace,
        runner: &'a Runner,
        arguments: &'a [String],
    ) -> Result<(Discovery<'a>, Vec<usize>), Diagnostics> {
        let (filters, search) = if self.graph {
            self.dependents(workspace)?
        } else {
            (self.filter.filters(workspace.session)?, workspace.search())
        };
        if !self.destroys_removed(arguments) {
            self.filter.mention_removed(&filters, workspace.session)?;
        }
        let mut discovery = workspace.discover(runner, arguments, search)?;
        let selected = filters.select(&mut discovery);
        Ok((discovery, selected))
    }

    /// The filters, if the units that their ranges have removed are to be destroyed along with these `arguments`.
    pub(crate) fn for_removal(
        &self,
        workspace: &Workspace,
        arguments: &[String],
    ) -> Result<Option<Filters>, Diagnostics> {
        self.destroys_removed(arguments).then(|| self.filter.filters(workspace.session)).transpose()
    }

    fn destroys_removed(&self, arguments: &[String]) -> bool {
        let is_for_changes = arguments.first().is_some_and(|command| command == "plan" || command == "apply");
        self.filter.filter_allow_destroy && is_for_changes && !self.graph
    }

    fn dependents(&self, workspace: &Workspace) -> Result<(Filters, Search), Diagnostics> {
        let here = &workspace.session.working_dir;
        let root = self.graph_root.as_ref().map(|root| here.join(root)).or_else(|| unit::checkout_root(here));
        let root = root.ok_or_else(|| failure("--graph needs --graph-root outside a git checkout"))?;
        if !workspace.unit_file.as_path().is_file() || !here.is_within(&root) {
            return Err(failure(format!("--graph must start in a unit within {root}, and {here} is none")));
        }
        let mut filters = self.filter.filters(workspace.session)?;
        filters.keep_only_exclusions();
        filters.include_with_dependents(here)?;
        Ok((filters, Search { dependents_root: Some(root.clone()), root, ..workspace.search() }))
    }
}
