//! What a `plan` would change in each unit, or an `apply` has changed. It holds names, and never a value.

mod transcript;

use std::collections::{BTreeMap, HashMap, HashSet};

use parking_lot::Mutex;
use paths::AbsPath;
use serde::Serialize;
use unit::{Read, UsedOutput};

use self::transcript::Transcript;
use crate::queue::{Ending, Report, Run, Verdict};
use crate::{Origin, Outcome, Role, Stream};

#[derive(Serialize)]
pub struct Changes {
    format_version: &'static str,
    /// `plan`, `apply` or `destroy`.
    pub command: String,
    /// In the order of the queue.
    pub units: Vec<UnitChanges>,
}

#[derive(Serialize)]
pub struct UnitChanges {
    pub name: String,
    pub status: Status,
    /// Addresses. After an `apply` that failed, those that it finished.
    pub resources: Resources,
    /// The names of the outputs that change.
    pub outputs: Vec<String>,
    /// The outputs for which mocks stood in.
    pub mocks: Vec<OutputName>,
    /// The outputs that it read and that may be different by the time it is applied.
    pub provisional: Vec<Doubt>,
}

pub type Resources = BTreeMap<Action, Vec<String>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Changes,
    /// The engine said so.
    NoChanges,
    /// The engine succeeded, and what it printed does not tell what changes.
    NotUnderstood,
    Failed,
    NotRun,
}

/// The gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Destroy,
    Replace,
    Change,
    Add,
    Import,
    Move,
    Forget,
}

#[derive(Serialize)]
pub struct OutputName {
    pub unit: String,
    /// `None` for all of them.
    pub output: Option<String>,
}

#[derive(Serialize)]
pub struct Doubt {
    #[serde(flatten)]
    pub name: OutputName,
    /// Whether the plan of its unit changes it. Otherwise that plan is itself provisional, or is not known.
    pub will_change: bool,
}

/// Hears the [`Events`](crate::Events) of a run.
#[derive(Default)]
pub struct Listener {
    units: Mutex<HashMap<AbsPath, Heard>>,
}

#[derive(Default)]
struct Heard {
    used: Vec<UsedOutput>,
    transcript: Transcript,
}

/// Whether the engine's `command` has changes to tell of.
pub fn are_told_by(command: &str) -> bool {
    matches!(command, "plan" | "apply" | "destroy")
}

impl Listener {
    pub fn evaluated(&self, unit: &AbsPath, reads: Vec<Read>) {
        let used = reads.into_iter().filter_map(|read| if let Read::Output(used) = read { Some(used) } else { None });
        self.units.lock().insert(unit.clone(), Heard { used: used.collect(), ..Heard::default() });
    }

    pub fn output(&self, origin: &Origin, stream: Stream, text: &[u8]) {
        if stream == Stream::Stdout
            && matches!(origin.role, Role::Engine | Role::EngineData)
            && origin.arguments.first().is_some_and(|command| are_told_by(command))
            && let Some(heard) = self.units.lock().get_mut(origin.unit)
        {
            heard.transcript.read(text);
        }
    }

    /// Files what was heard of `unit`, and of its dependencies, under the directories that `moved` gives.
    pub fn relocate(&self, unit: &AbsPath, moved: impl Fn(&AbsPath) -> AbsPath) {
        let mut units = self.units.lock();
        if let Some(mut heard) = units.remove(unit) {
            heard.used.iter_mut().for_each(|used| used.unit = moved(&used.unit));
            units.insert(moved(unit), heard);
        }
    }

    /// Units are named from `base`.
    pub fn changes(&self, report: &Report, base: &AbsPath) -> Changes {
        let (mut heard, command) = (self.units.lock(), report.arguments.command());
        // What is destroyed goes before its dependencies do, so their outputs hold for as long as it needs them.
        let looks_ahead = command == "plan" && !report.arguments.is_destroy();
        let (mut units, mut places) = (Vec::<UnitChanges>::new(), HashMap::<&AbsPath, usize>::new());
        let mut unsettled = HashSet::new();
        for run in report.runs.iter().filter(|run| run.verdict() != Verdict::Excluded) {
            let Heard { used, transcript } = heard.remove(&run.dir).unwrap_or_default();
            let mut unit = UnitChanges::of(run, transcript, command == "plan", base);
            if !unit.is_known() {
                unsettled.insert(&run.dir);
            }
            for used in used {
                let producer = places.get(&used.unit).filter(|_| looks_ahead).map(|&place| &units[place]);
                let doubts = producer.map_or_else(Vec::new, |it| it.doubts(&used, unsettled.contains(&used.unit)));
                if !doubts.is_empty() {
                    unsettled.insert(&run.dir);
                }
                match used.is_mock {
                    true => unit.mocks.push(OutputName::new(used.unit.relative_to(base), used.name.as_deref())),
                    false => unit.provisional.extend(doubts),
                }
            }
            places.insert(&run.dir, units.len());
            units.push(unit);
        }
        Changes { format_version: "1.0", command: command.to_owned(), units }
    }
}

impl UnitChanges {
    fn of(run: &Run, transcript: Transcript, is_plan: bool, base: &AbsPath) -> Self {
        let was_retried = matches!(run.ending, Ending::Ran(Outcome::Succeeded { retried: Some(_), .. }));
        let (told, resources, outputs) = if is_plan { transcript.planned() } else { transcript.applied(was_retried) };
        let status = match run.ending {
            Ending::Ran(Outcome::Succeeded { has_changes: true, .. }) if told == Status::NoChanges => {
                Status::NotUnderstood
            }
            Ending::Ran(Outcome::Succeeded { .. }) => told,
            Ending::Ran(_) => Status::Failed,
            _ => Status::NotRun,
        };
        Self { name: run.dir.relative_to(base), status, resources, outputs, mocks: Vec::new(), provisional: Vec::new() }
    }

    /// Whether `resources` and `outputs` are complete.
    pub fn is_known(&self) -> bool {
        matches!(self.status, Status::Changes | Status::NoChanges)
    }

    pub fn addresses(&self, action: Action) -> &[String] {
        self.resources.get(&action).map_or(&[], Vec::as_slice)
    }

    /// What this unit's plan means for a use of its outputs.
    fn doubts(&self, used: &UsedOutput, is_unsettled: bool) -> Vec<Doubt> {
        let doubt = |output, will_change| Doubt { name: OutputName::new(self.name.clone(), output), will_change };
        let is_used = |output: &&String| used.name.as_ref().is_none_or(|name| name == output.as_str());
        let mut doubts: Vec<_> = self.outputs.iter().filter(is_used).map(|it| doubt(Some(it.as_str()), true)).collect();
        if doubts.is_empty() && is_unsettled {
            doubts.push(doubt(used.name.as_deref(), false));
        }
        doubts
    }
}

impl OutputName {
    fn new(unit: String, output: Option<&str>) -> Self {
        Self { unit, output: output.map(str::to_owned) }
    }
}
