//! The outputs of dependencies. Each is read once, and again only after a command that may have changed it.

mod direct;
mod ladder;
mod resources;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use diag::{Diagnostic, Diagnostics};
use parking_lot::Mutex;
use paths::AbsPath;
use value::{SmolStr, Value};

use crate::job::Job;
use crate::{Error, Runner};

/// How many of one unit's dependencies are read at once. Each read holds a connection, or an engine.
const MAX_READS: usize = 32;

type Answer = Result<Value, Diagnostics>;

#[derive(Default)]
pub(crate) struct OutputCache {
    /// Whoever reads a unit's outputs holds its slot meanwhile.
    slots: Mutex<HashMap<AbsPath, Arc<Mutex<Option<Answer>>>>>,
    /// Which units each unit has had to wait for.
    waits: Mutex<HashMap<AbsPath, BTreeSet<AbsPath>>>,
}

impl OutputCache {
    pub(crate) fn forget(&self, unit: &AbsPath) {
        self.slots.lock().remove(unit);
    }

    fn slot(&self, unit: &AbsPath) -> Arc<Mutex<Option<Answer>>> {
        Arc::clone(self.slots.lock().entry(unit.clone()).or_default())
    }

    /// False when `target` is itself waiting for `asker`, as it can through `read_terragrunt_config`.
    fn may_wait(&self, asker: &AbsPath, target: &AbsPath) -> bool {
        let mut waits = self.waits.lock();
        let (mut pending, mut seen) = (vec![target], HashSet::new());
        while let Some(unit) = pending.pop() {
            if unit == asker {
                return false;
            }
            pending.extend(waits.get(unit).into_iter().flatten().filter(|next| seen.insert(*next)));
        }
        waits.entry(asker.clone()).or_default().insert(target.clone());
        true
    }
}

#[derive(Clone, Copy)]
pub(crate) struct OutputReader<'a> {
    pub runner: &'a Runner<'a>,
    pub typed_command: &'a str,
    /// The unit that is being evaluated.
    pub asker: Option<&'a AbsPath>,
}

impl unit::Outputs for OutputReader<'_> {
    fn outputs(&self, units: &[AbsPath]) -> Vec<Answer> {
        let at_hand: Vec<_> = units.iter().map(|unit| self.without_waiting(unit)).collect();
        let unanswered = units.iter().zip(&at_hand).filter_map(|(unit, answer)| answer.is_none().then_some(unit));
        let mut read = threads::map(&Vec::from_iter(unanswered), MAX_READS, |unit| self.at_any_cost(unit)).into_iter();
        at_hand.into_iter().filter_map(|answer| answer.or_else(|| read.next())).collect()
    }

    fn is_applied(&self, unit: &AbsPath) -> Result<bool, Diagnostics> {
        self.holds_resources(unit).map_err(Error::into_diagnostics)
    }

    fn declared(&self, unit: &AbsPath) -> Option<Vec<SmolStr>> {
        self.runner.declared_outputs(unit)
    }
}

impl OutputReader<'_> {
    /// An answer that is known or lies in a local file, which is not worth a thread.
    fn without_waiting(&self, unit: &AbsPath) -> Option<Answer> {
        let slot = self.runner.outputs.slot(unit);
        let mut slot = slot.try_lock()?;
        if slot.is_none() && self.runner.settings.auth_provider_cmd.is_none() {
            let is_local =
                |state: &unit::RemoteState| state.backend == "local" && !state.disable_dependency_optimization;
            let job = Job::located(self.runner, unit, self.typed_command)
                .ok()
                .flatten()
                .filter(|job| job.config.remote_state.as_ref().is_some_and(is_local));
            *slot = job.and_then(|job| job.configured_outputs().ok()).map(Ok);
        }
        slot.clone()
    }

    fn at_any_cost(&self, unit: &AbsPath) -> Answer {
        let failure = |cause: &dyn std::fmt::Display| {
            Diagnostic::error(format!("Cannot read the outputs of {}: {cause}", unit.dir()), None)
        };
        if self.asker.is_some_and(|asker| !self.runner.outputs.may_wait(asker, unit)) {
            return Err(failure(&"its configuration needs those outputs itself").into());
        }
        let read = || {
            let mut reason = None;
            self.climb(unit, &mut reason).map_err(|error| match &error {
                Error::Config(faults) => faults.clone(),
                Error::Failed { stderr, .. } => {
                    let direct = reason.map(|reason| format!("Without the engine: {reason}\n\n")).unwrap_or_default();
                    failure(&error).help((direct + stderr.trim()).trim_end()).into()
                }
                _ => failure(&error).into(),
            })
        };
        self.runner.outputs.slot(unit).lock().get_or_insert_with(read).clone()
    }
}
