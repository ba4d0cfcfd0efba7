//! The check of a repository: each unit on its own, each module tree once, and then what takes all units to tell.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::hash::Hash;
use std::sync::Arc;

use diag::{Severity, Span};
use eval::references_in;
use module::{Engine, Module};
use paths::AbsPath;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use unit::{
    ComponentKind, Config, Discovery, Found, Purpose, Read, Request, STACK_DIR, STACK_FILE, UNIT_FILE, Unit,
    VALUES_FILE,
};

use crate::finding::Notes;
use crate::inputs::{self, InputCheck};
use crate::modules::Assembly;
use crate::outputs::Declared;
use crate::rules::{DEPENDENCY_CYCLE, INVALID_CONFIGURATION, INVALID_MODULE, UNKNOWN_OUTPUT};
use crate::{Claim, Finding, Modules, Unavailable, dependencies, shared_states};

pub struct Check<'a, L> {
    pub modules: &'a Modules<'a>,
    /// How units are evaluated, but for the purpose.
    pub request: Request<'a>,
    /// Where a unit keeps its state, given its module if that is known.
    pub claim: &'a Locate<'a, L>,
}

type Locate<'a, L> = dyn Fn(&Config, Option<&Module>) -> Option<Claim<L>> + Sync + 'a;

#[derive(Default)]
pub struct Report {
    /// Each once, in the order of files and lines, without those that are silenced.
    pub findings: Vec<Finding>,
    pub unchecked: Vec<Unchecked>,
    pub units: usize,
    /// How many different directories the units' root modules are in.
    pub modules: usize,
}

impl Report {
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.diagnostic.severity == severity).count()
    }
}

pub struct Unchecked {
    /// What was left unchecked, and why.
    pub what: String,
    /// Their directories, sorted.
    pub units: Vec<AbsPath>,
}

/// What came of one unit or stack.
struct Visit<L> {
    notes: Notes,
    /// With whether all of the module's files are known.
    assembly: Option<(Arc<Assembly>, bool)>,
    claim: Option<Claim<L>>,
    /// Files that it includes or generates units from, and that so are not units in their own right.
    parts: Vec<AbsPath>,
    /// Whether its inputs could not be evaluated, so that what it inherits may or may not be of use.
    is_opaque: bool,
}

impl<L: Hash + Eq + Display + Send + Sync> Check<'_, L> {
    pub fn run(&self, discovery: &mut Discovery<'_>, selected: &[usize]) -> Report {
        let found: Vec<&Found> = selected.iter().map(|&node| &discovery[node]).collect();
        let visits: Vec<_> = found.par_iter().map(|found| self.visit(found, discovery)).collect();
        let parts: FxHashSet<_> = visits.iter().flat_map(|visit| visit.parts.iter().cloned()).collect();
        let is_whole = |(found, _): &(&Found, Visit<L>)| !parts.contains(&found.file);
        let (found, mut visits): (Vec<_>, Vec<_>) = found.into_iter().zip(visits).filter(is_whole).unzip();
        let units = found.iter().filter(|found| found.kind == ComponentKind::Unit).count();
        let dirs: Vec<AbsPath> = found.iter().map(|found| found.dir.clone()).collect();

        let (mut findings, modules) = self.trees(&mut visits);
        let chosen: FxHashSet<usize> = selected.iter().copied().collect();
        let sees_all = discovery.walked().all(|node| chosen.contains(&node));
        findings.extend(self.inherited(&mut visits, Some(discovery.root()).filter(|_| sees_all)));
        findings.extend(shared_states(visits.iter().filter_map(|visit| visit.claim.as_ref()), discovery.root()));
        let mut reached = [selected, &discovery.dependencies_of(selected, None)].concat();
        reached.sort_unstable();
        reached.dedup();
        findings.extend(discovery.cycles(&reached).into_iter().map(|cycle| DEPENDENCY_CYCLE.adopt(cycle)));

        let mut unchecked: BTreeMap<String, BTreeSet<AbsPath>> = BTreeMap::new();
        for (dir, Visit { notes, .. }) in dirs.into_iter().zip(visits) {
            findings.extend(notes.findings);
            notes.unchecked.into_iter().for_each(|what| _ = unchecked.entry(what).or_default().insert(dir.clone()));
        }
        let unchecked = unchecked.into_iter().map(|(what, units)| Unchecked { what, units: Vec::from_iter(units) });
        Report { findings: self.tidy(findings), unchecked: unchecked.collect(), units, modules }
    }

    fn visit(&self, found: &Found, discovery: &Discovery<'_>) -> Visit<L> {
        let declared = Declared { modules: self.modules, request: self.request };
        let request = Request { purpose: Purpose::Check(&declared), ..self.request };
        let unit = self.modules.repository.unit(&found.file, request);
        let mut visit =
            Visit { notes: Notes::default(), assembly: None, claim: None, parts: Vec::new(), is_opaque: false };
        let outcome = match found.kind {
            ComponentKind::Stack => unit.stack().map(|stack| {
                let sources = stack.components.iter().map(|component| found.dir.join(&component.source));
                visit.parts.extend(sources.flat_map(|dir| [dir.join(UNIT_FILE), dir.join(STACK_FILE)]));
                let is_generated = found.dir.join(STACK_DIR).as_path().is_dir();
                let what = "The units of a stack, because `stack generate` has not been run";
                visit.notes.unchecked.extend((!is_generated).then(|| what.to_owned()));
            }),
            ComponentKind::Unit => {
                visit.parts.extend(unit.includes().into_iter().flatten().map(|(_, path)| path));
                unit.config().map(|config| self.visit_unit(&unit, &config, &declared, &mut visit))
            }
        };
        let (notes, reads) = (&mut visit.notes, unit.reads());
        let withheld = reads.iter().filter_map(|read| if let Read::Withheld(name) = read { Some(*name) } else { None });
        notes.unchecked.extend(withheld.map(|function| match function {
            "run_cmd" => "What depends on `run_cmd`, because --run-commands is not given".to_owned(),
            "get_env" => "What depends on an environment variable, because it is not set".to_owned(),
            _ => format!("What depends on `{function}`, because only a run calls it"),
        }));
        let undeclared = unit.take_warnings().into_iter().filter(|warning| warning.severity == Severity::Error);
        notes.findings.extend(undeclared.map(|error| UNKNOWN_OUTPUT.adopt(error)));
        if let Err(errors) = outcome {
            visit.is_opaque = true;
            match self.excuse(found, &unit, &reads, discovery) {
                Some(reason) => notes.unchecked.push(format!("Everything, because {reason}")),
                None => notes.findings.extend(errors.into_iter().map(|error| INVALID_CONFIGURATION.adopt(error))),
            }
        }
        visit
    }

    fn visit_unit(&self, unit: &Unit<'_>, config: &Config, declared: &Declared<'_>, visit: &mut Visit<L>) {
        let notes = &mut visit.notes;
        let is_left_out = config.exclude.as_ref().is_some_and(|it| it.leaves_queue("plan") && it.leaves_queue("apply"));
        let layout = match is_left_out || config.options.skip == Some(true) {
            true => Err(Unavailable::Unknown("it is excluded or skipped".to_owned())),
            false => self.modules.layout(config.into()),
        };
        let runs = layout.as_ref().map_or(!is_left_out && config.options.skip != Some(true), |layout| {
            layout.doubt.is_some() || !layout.assembly.module().files.is_empty()
        });
        let layout = match layout {
            Ok(layout) if runs => Some(layout),
            Ok(_) => notes.leave("Its inputs and its module, because it has no module".to_owned()),
            Err(Unavailable::Unknown(reason)) => notes.leave(format!("Its inputs and its module, because {reason}")),
            Err(Unavailable::Invalid(errors)) => {
                notes.findings.extend(errors.into_iter().map(|error| INVALID_MODULE.adopt(error)));
                None
            }
        };
        let module = layout.as_ref().filter(|layout| layout.doubt.is_none()).map(|layout| layout.assembly.module());
        inputs::note_uses(config, module, notes);
        if runs {
            dependencies::check(unit, config, declared, notes);
            visit.claim = (self.claim)(config, module);
        }
        let Some(layout) = layout else { return };
        notes
            .unchecked
            .extend(layout.doubt.map(|doubt| format!("The names of its inputs and its module, because {doubt}")));
        let takes_variables =
            |block: &unit::ExtraArguments| block.commands.iter().any(|it| it == "plan" || it == "apply");
        let supply = self.modules.supply(config, &layout, takes_variables);
        InputCheck { modules: self.modules, config, layout: &layout, supply, home: home(unit, config) }.run(notes);
        notes.findings.iter_mut().for_each(|finding| layout.assembly.relocate(&mut finding.diagnostic));
        visit.assembly = Some((layout.assembly, layout.doubt.is_none()));
    }

    /// Why the errors of a file that cannot be evaluated say nothing against it, if they do not.
    fn excuse(
        &self,
        found: &Found,
        unit: &Unit<'_>,
        reads: &[Read],
        discovery: &Discovery<'_>,
    ) -> Option<&'static str> {
        let body = unit.syntax()?;
        let lacks_values = || {
            !found.dir.join(VALUES_FILE).as_path().exists() && found.dir.ancestors().all(|it| it.name() != STACK_DIR)
        };
        let has_code =
            || self.modules.listing(found.dir.clone()).iter().any(|it| Engine::OpenTofu.reads(it, |_| false));
        // By custom, such as `_envcommon`.
        let is_in_library = || found.dir.relative_to(discovery.root()).split('/').any(|name| name.starts_with('_'));
        let is_above_units = || discovery.walked().any(|node| discovery[node].dir.dir().is_within(&found.dir));
        if references_in(body).iter().any(|reference| reference.root.text == "values") && lacks_values() {
            Some("it takes `values`, and so is a template for stacks")
        } else if found.kind == ComponentKind::Unit
            && body.blocks_of("include").next().is_none()
            && !has_code()
            && (is_above_units() || is_in_library())
        {
            Some("it is there for other units to include")
        } else if unit.includes().is_err() && reads.iter().any(|read| matches!(read, Read::Withheld(_))) {
            Some("the path of an `include` is not known")
        } else {
            None
        }
    }

    /// Checks each different tree once, and tells each unit what was left unchecked in its own. Also counts the modules.
    fn trees(&self, visits: &mut [Visit<L>]) -> (Vec<Finding>, usize) {
        let identity = |(assembly, is_whole): &(Arc<Assembly>, bool)| (Arc::as_ptr(assembly) as usize, *is_whole);
        let mut seen = FxHashSet::default();
        let all = visits.iter().filter_map(|visit| visit.assembly.clone());
        let distinct: Vec<_> = all.filter(|assembly| seen.insert(identity(assembly))).collect();
        let notes: Vec<Notes> =
            distinct.par_iter().map(|(it, is_whole)| self.modules.check_tree(it, *is_whole)).collect();
        let unchecked: FxHashMap<_, _> =
            distinct.iter().map(identity).zip(notes.iter().map(|it| &it.unchecked)).collect();
        for Visit { notes, assembly, .. } in visits {
            notes.unchecked.extend(assembly.iter().flat_map(|assembly| unchecked[&identity(assembly)].iter().cloned()));
        }
        let dirs: FxHashSet<_> = distinct.iter().map(|(assembly, _)| &assembly.tree.root.dir).collect();
        (notes.into_iter().flat_map(|notes| notes.findings).collect(), dirs.len())
    }

    /// The suspicions that no unit clears. That takes all who include the file, so it must lie within `seen`.
    fn inherited(&self, visits: &mut [Visit<L>], seen: Option<&AbsPath>) -> Vec<Finding> {
        let opaque: FxHashSet<_> = visits.iter().filter(|it| it.is_opaque).flat_map(|it| it.parts.clone()).collect();
        let is_seen = |span: Span| {
            let file = self.modules.loader.sources().get(span.file).and_then(|file| AbsPath::new(&file.name).ok());
            file.zip(seen).is_some_and(|(file, seen)| file.is_within(seen) && !opaque.contains(&file))
        };
        let mut verdicts: BTreeMap<_, Option<Finding>> = BTreeMap::new();
        for suspicion in visits.iter_mut().flat_map(|visit| std::mem::take(&mut visit.notes.suspicions)) {
            let is_cleared = suspicion.finding.is_none();
            verdicts.entry(suspicion.subject).or_insert(suspicion.finding).take_if(|_| is_cleared);
        }
        verdicts.into_iter().filter_map(|((span, _), finding)| finding.filter(|_| is_seen(span))).collect()
    }

    /// One finding for each place and summary, sorted, without those that are silenced.
    fn tidy(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        let (sources, mut seen) = (self.modules.loader.sources(), FxHashSet::default());
        findings.retain(|it| seen.insert((it.diagnostic.span, it.diagnostic.summary.clone())));
        let mut findings = Vec::from_iter(crate::unsilenced(findings, sources));
        findings.sort_by_cached_key(|Finding { diagnostic, .. }| {
            let place = diagnostic.span.and_then(|span| Some((sources.get(span.file)?.name.clone(), span.start)));
            (place, diagnostic.summary.clone())
        });
        findings
    }
}

/// The place in a unit's own file to blame for what it lacks: its `inputs`, or else whatever comes first.
pub(crate) fn home(unit: &Unit<'_>, config: &Config) -> Option<Span> {
    let body = unit.syntax()?;
    let start = body.blocks.first().map_or(Span { end: body.span.start, ..body.span }, |block| block.header_span());
    Some(config.inputs.own_span().unwrap_or(start))
}
