//! Before `destroy`: the units outside the run that still rest on what is to go.

use std::collections::HashSet;

use clap::Args;
use diag::{Diagnostic, Diagnostics};
use paths::AbsPath;
use rayon::prelude::*;
use run::{Arguments, Runner};
use unit::{ComponentKind, Discovery, Purpose, Request, Search};

use super::confirm;
use crate::failure::failure;
use crate::session::Session;
use crate::workspace::Workspace;

#[derive(Args)]
pub(super) struct DependentFlags {
    /// Destroy a unit even though others that depend on it still hold resources
    #[arg(long)]
    ignore_dependents: bool,
    /// Before destroying, also ask about dependents that hold no resources
    #[arg(long)]
    destroy_dependencies_check: bool,
}

impl DependentFlags {
    /// Whether to go on and destroy the `units`, which are named by their configuration files.
    pub(super) fn allow(
        &self,
        arguments: &Arguments,
        units: &[&AbsPath],
        workspace: &Workspace,
        runner: &Runner,
    ) -> Result<bool, Diagnostics> {
        if units.is_empty() || self.ignore_dependents {
            return Ok(true);
        }
        let (session, dependents) = (workspace.session, find(arguments, units, workspace, runner));
        let answers: Vec<_> = dependents.par_iter().map(|unit| runner.holds_resources(unit, "destroy")).collect();
        let (mut named, mut is_at_risk) = (Vec::new(), false);
        for (unit, answer) in dependents.iter().zip(answers) {
            let name = session.log.name_of(&unit.dir());
            let doubt = |error: &_| {
                session.log.warn(&format!("Cannot tell whether the dependent {name} holds resources: {error}"))
            };
            let holds_resources = answer.inspect_err(doubt).unwrap_or(false);
            is_at_risk |= holds_resources;
            named.extend((holds_resources || self.destroy_dependencies_check).then_some(name));
        }
        if named.is_empty() {
            return Ok(true);
        }
        let news = format!("These units depend on what is to be destroyed: {}", named.join(", "));
        let refusal = Diagnostic::error(&news, None).help("Destroy them first, or pass --ignore-dependents.");
        if is_at_risk && session.flags.non_interactive {
            return Err(refusal.into());
        }
        session.log.warn(&news);
        confirm::ask("Destroy it all the same?", session).map_err(|_| refusal.into())
    }
}

/// The configuration files of the other units that depend on one of `units` directly.
fn find(arguments: &Arguments, units: &[&AbsPath], workspace: &Workspace, runner: &Runner) -> Vec<AbsPath> {
    let (log, words, search) = (&workspace.session.log, arguments.to_vec(), workspace.search());
    let root = unit::checkout_root(&search.root).unwrap_or_else(|| likely_root(units, workspace, runner));
    let search = Search { root: root.clone(), dependents_root: Some(root), ..search };
    let Ok(mut discovery) = workspace.discover(runner, &words, search) else {
        log.warn("Cannot look for the units that depend on what is to be destroyed");
        return Vec::new();
    };
    let units: HashSet<_> = units.iter().copied().collect();
    let doomed = Vec::from_iter(discovery.walked().filter(|&node| units.contains(&discovery[node].file)));
    if doomed.len() == discovery.walked().len() {
        return Vec::new();
    }
    let dependents = discovery.dependents_of(&doomed, Some(1));
    require_generated_stacks(&mut discovery);
    warn_of_unknowns(discovery.take_errors(), workspace);
    dependents.into_iter().map(|node| discovery[node].file.clone()).filter(|file| !units.contains(file)).collect()
}

/// Adds an error to `discovery` for each stack whose units are not there to be asked.
pub(super) fn require_generated_stacks(discovery: &mut Discovery) {
    let stacks = Vec::from_iter(discovery.walked().filter(|&node| discovery[node].kind != ComponentKind::Unit));
    discovery.ask(&stacks, |found, file| {
        let is_whole = file.stack()?.components.iter().all(|component| component.dir.as_path().is_dir());
        if is_whole { Ok(()) } else { Err(failure(format!("{} is not generated", found.file))) }
    });
}

fn warn_of_unknowns(errors: Diagnostics, workspace: &Workspace) {
    const SHOWN: usize = 5;
    let Session { log, sources, .. } = workspace.session;
    let describe = |error: &Diagnostic| match error.span.and_then(|span| sources.get(span.file)) {
        Some(file) => format!("\n- {}: {}", file.name, error.summary),
        None => format!("\n- {}", error.summary),
    };
    let lines: String = errors.iter().take(SHOWN).map(describe).collect();
    let more = if errors.len() > SHOWN { format!("\n- and {} more", errors.len() - SHOWN) } else { String::new() };
    if !errors.is_empty() {
        log.warn(&format!("Cannot tell whether these depend on what is to be destroyed:{lines}{more}"));
    }
}

/// Outside a git checkout: the highest directory that holds one of the units, or a file that they include.
fn likely_root(units: &[&AbsPath], workspace: &Workspace, runner: &Runner) -> AbsPath {
    let includes = |unit| workspace.repository.unit(unit, Request::new(Purpose::Survey, runner)).includes();
    let included = units.iter().filter_map(|unit| includes(unit).ok()).flatten().map(|(_, file)| file.dir());
    let dirs = included.chain(units.iter().map(|unit| unit.dir().dir()));
    dirs.fold(workspace.session.working_dir.clone(), |root, dir| if root.is_within(&dir) { dir } else { root })
}
