//! Reads what the engine prints during `plan` and `apply`, for people or under `-json`. The resources that it names
//! are believed only when they add up to its own totals.

use std::collections::HashSet;
use std::mem;

use anstream::adapter::strip_str;
use serde_json::Value;

use super::{Action, Resources, Status};

/// How the comment above a resource's diff ends.
const PLANNED: [(&str, Action); 12] = [
    (" will be created", Action::Add),
    (" will be updated in-place", Action::Change),
    (" will be destroyed", Action::Destroy),
    (" is tainted, so must be replaced", Action::Replace),
    (" is tainted, so it must be replaced", Action::Replace),
    (" must be replaced", Action::Replace),
    (" will be replaced, as requested", Action::Replace),
    (" will be replaced due to changes in replace_triggered_by", Action::Replace),
    (" will be imported", Action::Import),
    (" will be removed from the OpenTofu state but will not be destroyed", Action::Forget),
    (" will no longer be managed by Terraform, but will not be destroyed", Action::Forget),
    (" will no longer be managed by Terraform", Action::Forget),
];

/// What follows an address when the engine has finished with it.
const DONE: [(&str, Action); 4] = [
    (": Creation complete after ", Action::Add),
    (": Modifications complete after ", Action::Change),
    (": Destruction complete after ", Action::Destroy),
    (": Import complete", Action::Import),
];

/// Added, changed and destroyed. A replacement counts as the first and the last.
type Totals = [usize; 3];

#[derive(Default)]
pub(super) struct Transcript {
    /// The start of a line whose end has not come.
    partial: Vec<u8>,
    section: Section,
    /// That of the last attempt.
    plan: Plan,
    /// By all attempts.
    done: Resources,
    done_totals: Option<Totals>,
}

#[derive(Default)]
struct Plan {
    resources: Resources,
    outputs: Vec<String>,
    totals: Option<Totals>,
    is_empty: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Section {
    #[default]
    Other,
    Resources,
    Outputs,
    /// The values of outputs, which may hold any text.
    End,
}

impl Transcript {
    pub(super) fn read(&mut self, text: &[u8]) {
        for piece in text.split_inclusive(|&byte| byte == b'\n') {
            self.partial.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                let bytes = mem::take(&mut self.partial);
                let line = String::from_utf8_lossy(&bytes);
                match line.starts_with("{\"@level\"") {
                    true => self.read_message(&serde_json::from_str(&line).unwrap_or_default()),
                    false => self.read_line(strip_str(&line).to_string().trim_end()),
                }
            }
        }
    }

    /// With the names of the outputs that change.
    pub(super) fn planned(self) -> (Status, Resources, Vec<String>) {
        let Plan { resources, outputs, totals, is_empty } = self.plan;
        let status = match totals {
            _ if is_empty && resources.is_empty() && outputs.is_empty() => Status::NoChanges,
            Some(totals) if totals == totals_of(&resources) => Status::Changes,
            None if resources.is_empty() && !outputs.is_empty() => Status::Changes,
            _ => Status::NotUnderstood,
        };
        (status, resources, outputs)
    }

    /// The totals of an `apply` that `was_retried` leave out what its earlier attempts did.
    pub(super) fn applied(self, was_retried: bool) -> (Status, Resources, Vec<String>) {
        let Self { plan, done, done_totals, .. } = self;
        let Some(totals) = done_totals else { return (Status::NotUnderstood, with_replacements(done), Vec::new()) };
        let seen = totals_of(&done);
        if plan.is_empty && plan.outputs.is_empty() && done.is_empty() && totals == seen {
            return (Status::NoChanges, done, plan.outputs);
        }
        // The plan also names what was moved or forgotten, and is printed under `-concise` too.
        if !was_retried && plan.totals == Some(totals) && totals_of(&plan.resources) == totals {
            return (Status::Changes, plan.resources, plan.outputs);
        }
        let adds_up = totals == seen || was_retried && totals.iter().zip(seen).all(|(&last, all)| last <= all);
        (if adds_up { Status::Changes } else { Status::NotUnderstood }, with_replacements(done), plan.outputs)
    }

    /// The values in a diff are indented further than any line that counts here: by two spaces, or by one for what
    /// Terraform forgets.
    fn read_line(&mut self, line: &str) {
        match (self.section, line.strip_prefix("  ").or_else(|| line.strip_prefix(' '))) {
            (Section::End, _) => {}
            (Section::Resources, Some(rest)) => {
                if let Some((address, action)) = rest.strip_prefix("# ").and_then(planned_action) {
                    add(&mut self.plan.resources, action, address);
                }
            }
            (Section::Outputs, Some(rest)) => {
                let change = rest.strip_prefix(['+', '~', '-']).and_then(|change| change.split_once(" = "));
                self.plan.outputs.extend(change.map(|(name, _)| name.trim().trim_matches('"').to_owned()));
            }
            (_, None) if !line.is_empty() => self.read_heading(line),
            _ => {}
        }
    }

    fn read_heading(&mut self, line: &str) {
        let completed =
            ["Apply", "Destroy"].iter().find_map(|it| line.strip_prefix(it)?.strip_prefix(" complete! Resources: "));
        if let Some(counts) = completed {
            (self.done_totals, self.section) =
                (Some(totals_in(counts, ["added", "changed", "destroyed"])), Section::End);
        } else if let Some(counts) = line.strip_prefix("Plan: ") {
            (self.plan.totals, self.section) =
                (Some(totals_in(counts, ["to add", "to change", "to destroy"])), Section::Other);
        } else if line.ends_with(" will perform the following actions:") {
            (self.plan, self.section) = (Plan::default(), Section::Resources);
        } else if line.starts_with("No changes. ") {
            self.plan = Plan { is_empty: true, ..Plan::default() };
        } else if line.starts_with("This is a refresh-only plan") {
            self.plan = Plan { totals: Some([0; 3]), ..Plan::default() };
        } else if line == "Changes to Outputs:" {
            (self.plan.outputs, self.section) = (Vec::new(), Section::Outputs);
        } else if let Some((address, action)) = DONE.iter().find_map(|&(end, it)| Some((line.split_once(end)?.0, it))) {
            // A provisioner's lines start with an address too, and go on with whatever it prints.
            if !address.contains("-exec): ") {
                add(&mut self.done, action, address.split(" (deposed object ").next().unwrap_or(address));
            }
        } else if self.section == Section::Outputs {
            self.section = Section::Other;
        }
    }

    fn read_message(&mut self, message: &Value) {
        let note = |resources: &mut Resources, subject: &Value| {
            let action = match subject["action"].as_str() {
                Some("create") => Action::Add,
                Some("update") => Action::Change,
                Some("replace") => Action::Replace,
                Some("delete") => Action::Destroy,
                Some("import") => Action::Import,
                Some("move") => Action::Move,
                Some("remove") => Action::Forget,
                _ => return,
            };
            add(resources, action, subject["resource"]["addr"].as_str().unwrap_or_default());
        };
        match message["type"].as_str() {
            Some("version") => self.plan = Plan::default(),
            Some("planned_change") => note(&mut self.plan.resources, &message["change"]),
            Some("apply_complete") => note(&mut self.done, &message["hook"]),
            Some("resource_drift") => self.plan.totals = Some([0; 3]),
            Some("change_summary") => {
                let count = |key| Some(message["changes"][key].as_u64()? as usize);
                let totals = count("add").zip(count("change")).zip(count("remove")).map(|((a, b), c)| [a, b, c]);
                if message["changes"]["operation"] == "plan" {
                    let has_drift = mem::replace(&mut self.plan.totals, totals).is_some();
                    self.plan.is_empty = totals == Some([0; 3]) && self.plan.resources.is_empty() && !has_drift;
                } else {
                    self.done_totals = totals;
                }
            }
            Some("outputs") => {
                let outputs = message["outputs"].as_object().into_iter().flatten();
                let changed = outputs.filter(|(_, output)| output["action"].as_str().is_some_and(|it| it != "noop"));
                self.plan.outputs.extend(changed.map(|(name, _)| name.clone()));
            }
            _ => {}
        }
    }
}

fn planned_action(comment: &str) -> Option<(&str, Action)> {
    let by_end = PLANNED.iter().find_map(|&(end, action)| Some((comment.strip_suffix(end)?, action)));
    by_end.or_else(|| Some((comment.split_once(" has moved to ")?.1, Action::Move)))
}

fn add(resources: &mut Resources, action: Action, address: &str) {
    resources.entry(action).or_default().push(address.to_owned());
}

/// Of a list such as `1 added, 2 changed.`
fn totals_in(counts: &str, labels: [&str; 3]) -> Totals {
    let parts = || counts.split([',', '.']).filter_map(|part| part.trim().split_once(' '));
    labels.map(|label| parts().find(|part| part.1 == label).and_then(|part| part.0.parse().ok()).unwrap_or(0))
}

fn totals_of(resources: &Resources) -> Totals {
    let count = |action| resources.get(&action).map_or(0, Vec::len);
    let replaced = count(Action::Replace);
    [count(Action::Add) + replaced, count(Action::Change), count(Action::Destroy) + replaced]
}

/// What was both destroyed and added has been replaced.
fn with_replacements(done: Resources) -> Resources {
    let set = |action| done.get(&action).into_iter().flatten().collect::<HashSet<_>>();
    let (added, destroyed) = (set(Action::Add), set(Action::Destroy));
    let mut merged = Resources::new();
    for (action, address) in done.iter().flat_map(|(&action, all)| all.iter().map(move |it| (action, it))) {
        match action {
            Action::Add if destroyed.contains(address) => add(&mut merged, Action::Replace, address),
            Action::Destroy if added.contains(address) => {}
            _ => add(&mut merged, action, address),
        }
    }
    merged.values_mut().for_each(|addresses| addresses.sort());
    merged
}
