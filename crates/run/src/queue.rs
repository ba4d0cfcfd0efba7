//! One command in many units: which of them run, in what order, and how each ended.

mod capacity;
mod exclusion;
mod plans;
mod report;
mod schedule;

use std::num::NonZeroUsize;

use contract::{Modules, shared_states};
use diag::{Diagnostic, Diagnostics};
use graph::Graph;
use paths::AbsPath;
use rayon::prelude::*;
use unit::{ComponentKind, Credentials, Discovery, Environment, Found, Purpose};

pub use self::exclusion::{Exclusion, exclusions};
pub use self::report::{Ending, Report, ReportFormat, Run, Verdict};
use crate::claims::is_left_to_module;
use crate::contracts::Supplier;
use crate::job::Preamble;
use crate::{Arguments, Error, Missing, Runner};

/// Commands that name one thing in one state, or that need the terminal to themselves.
const FOR_ONE_UNIT: [&str; 5] = ["console", "force-unlock", "import", "taint", "untaint"];

/// The commands that would ask for a missing variable, on a terminal that all units share.
const ASKING: [&str; 4] = ["apply", "init", "plan", "refresh"];

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The most units to run at once. By default, as many as the memory holds.
    pub parallelism: Option<NonZeroUsize>,
    /// After a failure, start no other unit.
    pub fail_fast: bool,
    /// Run a unit even though one that it waits for has failed.
    pub ignore_errors: bool,
    /// Let no unit wait for another.
    pub ignore_order: bool,
    /// Let the engine ask before it applies or destroys, in one unit at a time.
    pub no_auto_approve: bool,
    /// Where `plan` saves plans, and `apply` and `show` find them.
    pub plan_dir: Option<AbsPath>,
    /// Where plans are saved as JSON.
    pub json_plan_dir: Option<AbsPath>,
}

/// Units whose configurations have been checked, ready to run.
pub struct Queue<'a> {
    runner: &'a Runner<'a>,
    settings: Settings,
    /// What the user typed.
    typed: Arguments,
    /// The same, with what it takes to run unattended.
    arguments: Arguments,
    /// Saved plans are laid out as the units are from here.
    root: AbsPath,
    /// Each after those that it waits for: by depth, then by path.
    units: Vec<Found>,
    waits_for: Graph,
    excluded: Vec<(AbsPath, Exclusion)>,
}

impl<'a> Queue<'a> {
    /// Fails with every mistake in the configurations of the `selected` nodes, and with every cycle among them.
    pub fn new(
        runner: &'a Runner<'a>,
        discovery: &mut Discovery,
        selected: &[usize],
        typed: &Arguments,
        settings: Settings,
    ) -> Result<Self, Diagnostics> {
        let arguments = unattended(typed, &settings)?;
        let selected: Vec<usize> =
            selected.iter().copied().filter(|&node| discovery[node].kind == ComponentKind::Unit).collect();
        discovery.link(&selected);
        let (mut nodes, mut excluded) = (Vec::new(), Vec::new());
        for (&node, exclusion) in selected.iter().zip(exclusions(discovery, &selected, typed)) {
            match exclusion {
                Some(exclusion) => excluded.push((discovery[node].dir.clone(), exclusion)),
                None => nodes.push(node),
            }
        }

        let mut errors = discovery.take_errors();
        errors.extend(discovery.cycles(&nodes));
        let units: Vec<_> = nodes.iter().map(|&node| &discovery[node].file).collect();
        errors.extend(runner.rehearse(&units, &arguments, discovery.root()));
        errors.or(())?;

        let waits = |nodes: &[usize]| {
            let graph = discovery.graph_of(nodes);
            if typed.is_destroy() { graph.reversed() } else { graph }
        };
        let nodes: Vec<usize> = waits(&nodes).order().into_iter().flatten().map(|place| nodes[place]).collect();
        let waits_for = if settings.ignore_order { Graph::new(vec![Vec::new(); nodes.len()]) } else { waits(&nodes) };
        let units = nodes.iter().map(|&node| discovery[node].clone()).collect();
        let (typed, root) = (typed.clone(), discovery.root().clone());
        Ok(Self { runner, settings, typed, arguments, root, units, waits_for, excluded })
    }

    /// The units that will run, each after those that it waits for.
    pub fn units(&self) -> &[Found] {
        &self.units
    }

    pub fn excluded(&self) -> &[(AbsPath, Exclusion)] {
        &self.excluded
    }

    /// Runs every unit that can be run. `on_end` hears of each as it ends, whether or not it started.
    pub fn run(&self, on_end: impl FnMut(&Run)) -> Result<Report, Error> {
        self.prepare_plan_dirs()?;
        let excluded = self.excluded.iter().map(|(dir, _)| Run::without_start(dir, Ending::Excluded));
        let mut runs: Vec<Run> = excluded.collect();
        runs.extend(self.schedule(on_end));
        Ok(Report { arguments: self.typed.clone(), runs })
    }
}

fn unattended(typed: &Arguments, settings: &Settings) -> Result<Arguments, Diagnostic> {
    let (command, mut arguments) = (typed.command(), typed.clone());
    if FOR_ONE_UNIT.contains(&command) {
        return Err(Diagnostic::error(format!("`{command}` cannot be run in many units at once"), None)
            .help("Run it in the directory of the one unit that it is meant for."));
    }
    let asks_for_approval = settings.no_auto_approve && command == "apply";
    if ASKING.contains(&command) && !asks_for_approval {
        arguments.add_flag("-input=false");
    }
    if matches!(command, "apply" | "destroy") && !settings.no_auto_approve {
        arguments.add_flag("-auto-approve");
    }
    Ok(arguments)
}

impl Runner<'_> {
    /// Evaluates all that can be known of `units` before any has run, and compares the places of their states.
    fn rehearse(&self, units: &[&AbsPath], arguments: &Arguments, root: &AbsPath) -> Diagnostics {
        let supplier = Supplier::new(self, Missing::Skip);
        let modules = Modules::new(self.repository, &self.loader, &supplier);
        let compares = units.len() > 1 && matches!(arguments.command(), "apply" | "destroy" | "plan" | "refresh");
        let rehearse = |unit: &&AbsPath| -> Result<_, Diagnostics> {
            let preamble = Preamble::new(self, unit, arguments).map_err(Error::into_diagnostics)?;
            let request = preamble.request(self, Purpose::Rehearsal, arguments.command());
            let config = self.repository.unit(unit, request).config()?;
            let module = (compares && is_left_to_module(&config)).then(|| modules.module(&config)).flatten();
            Ok(compares.then(|| self.claim(&config, preamble, module.as_deref())).flatten())
        };
        let (rehearsals, mut errors): (Vec<_>, Diagnostics) =
            (units.par_iter().map(rehearse).collect(), Diagnostics::default());
        let claims: Vec<_> = rehearsals.into_iter().filter_map(|claim| errors.absorb(claim)?).collect();
        let shared = contract::unsilenced(shared_states(&claims, root), self.repository.sources());
        errors.extend(shared.map(|finding| finding.diagnostic));
        errors
    }
}

impl Credentials for Runner<'_> {
    fn of_unit(&self, unit: &AbsPath) -> Result<Environment, Diagnostics> {
        self.credentials(unit).map_err(Error::into_diagnostics)
    }
}
