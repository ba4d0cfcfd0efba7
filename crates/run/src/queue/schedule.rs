//! Starts each unit the moment that those it waits for have ended.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::thread;

use diag::Diagnostic;

use super::{Ending, Queue, Run, Verdict, capacity};
use crate::Outcome;

impl Queue<'_> {
    /// A run for each unit, in the queue's order.
    pub(super) fn schedule(&self, mut on_end: impl FnMut(&Run)) -> Vec<Run> {
        let (count, limit) = (self.units.len(), threads::affordable(self.parallelism()));
        let awaited_by = self.waits_for.reversed();
        let mut waiting: Vec<usize> = (0..count).map(|unit| self.waits_for.dependencies(unit).len()).collect();
        let mut ready: BTreeSet<usize> = (0..count).filter(|&unit| waiting[unit] == 0).collect();
        let mut runs: Vec<Option<Run>> = (0..count).map(|_| None).collect();
        let (mut unanswered, mut has_failure) = (0, false);

        let (sender, receiver) = mpsc::channel();
        thread::scope(|scope| {
            for _ in 0..count {
                while unanswered < limit
                    && let Some(unit) = ready.pop_first()
                {
                    unanswered += 1;
                    let ending = self.obstacle(unit, &runs, has_failure).or_else(|| {
                        let sender = sender.clone();
                        let work = move || drop(sender.send((unit, self.run_guarded(unit))));
                        let started = thread::Builder::new().stack_size(threads::STACK_SIZE).spawn_scoped(scope, work);
                        started.err().map(|error| Ending::Ran(failure(format!("Cannot start a thread: {error}"))))
                    });
                    if let Some(ending) = ending {
                        drop(sender.send((unit, Run::without_start(&self.units[unit].dir, ending))));
                    }
                }
                let Ok((unit, run)) = receiver.recv() else { break };
                unanswered -= 1;
                has_failure |= run.verdict() == Verdict::Failed;
                on_end(&run);
                runs[unit] = Some(run);
                for &next in awaited_by.dependencies(unit) {
                    waiting[next] -= 1;
                    ready.extend((waiting[next] == 0).then_some(next));
                }
            }
        });
        runs.into_iter().flatten().collect()
    }

    fn parallelism(&self) -> usize {
        match self.settings.parallelism {
            _ if self.settings.no_auto_approve => 1,
            Some(limit) => limit.get(),
            None => capacity::units_at_once(),
        }
    }

    /// Why a unit whose turn has come must not start.
    fn obstacle(&self, unit: usize, runs: &[Option<Run>], has_failure: bool) -> Option<Ending> {
        let awaited = self.waits_for.dependencies(unit).iter().filter_map(|&other| runs[other].as_ref());
        let broken = awaited.filter(|run| matches!(run.verdict(), Verdict::Failed | Verdict::EarlyExit));
        match broken.min_by_key(|run| run.verdict()) {
            Some(run) if !self.settings.ignore_errors => Some(Ending::Blocked { by: run.dir.clone() }),
            _ if self.runner.interrupts.received().is_some() => Some(Ending::Interrupted),
            _ => (self.settings.fail_fast && has_failure).then_some(Ending::Abandoned),
        }
    }

    /// A bug that one unit meets must not leave the others waiting for it.
    fn run_guarded(&self, unit: usize) -> Run {
        let unit = &self.units[unit];
        self.runner.events.started(&unit.dir);
        Run::of(&unit.dir, || {
            let outcome = catch_unwind(AssertUnwindSafe(|| self.run_with_plans(unit)));
            outcome.unwrap_or_else(|_| failure(format!("Terrane itself failed while it ran {}", unit.dir)))
        })
    }
}

fn failure(summary: String) -> Outcome {
    Outcome::Failed(Diagnostic::error(summary, None).into())
}
