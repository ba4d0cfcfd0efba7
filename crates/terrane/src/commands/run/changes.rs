//! The summary of changes after `plan` and `apply`, for a terminal or a pull request.

mod markdown;

use anstyle::{AnsiColor, Style};
use diag::Diagnostics;
use run::changes::{Action, Changes, OutputName, Status, UnitChanges};
use run::queue::Report;

use crate::flags::QueueFlags;
use crate::log::printable;
use crate::workspace::Workspace;

/// Each with its name in a plan, and after an apply.
const ACTIONS: [(Action, &str, &str, AnsiColor); 7] = [
    (Action::Destroy, "to destroy", "destroyed", AnsiColor::Red),
    (Action::Replace, "to replace", "replaced", AnsiColor::Red),
    (Action::Change, "to change", "changed", AnsiColor::Yellow),
    (Action::Add, "to add", "added", AnsiColor::Green),
    (Action::Import, "to import", "imported", AnsiColor::Cyan),
    (Action::Move, "to move", "moved", AnsiColor::Cyan),
    (Action::Forget, "to forget", "forgotten", AnsiColor::Cyan),
];

/// The most resources to name on a terminal for each unit and action.
const NAMED: usize = 10;

/// Prints the summary of a queue, and writes the file that was asked for.
pub(super) fn tell(
    workspace: &Workspace,
    report: &Report,
    flags: &QueueFlags,
    is_queue: bool,
) -> Result<(), Diagnostics> {
    let session = workspace.session;
    if !run::changes::are_told_by(report.arguments.command()) {
        return Ok(());
    }
    let changes = workspace.terminal.changes.changes(report, &session.working_dir);
    if is_queue && !flags.summary_disable && session.log.is_for_people() && !changes.units.is_empty() {
        session.log.write_plain(&text(&changes, session.log.colors_stderr()));
    }
    let Some(name) = &flags.summary_file else { return Ok(()) };
    let contents = match name.ends_with(".json") {
        true => serde_json::to_string_pretty(&changes).map(|json| json + "\n").map_err(Into::into),
        false => Ok(markdown::render(&changes)),
    };
    crate::flags::write_file(&session.working_dir.join(name), contents.map(String::into_bytes))
}

fn text(changes: &Changes, has_color: bool) -> String {
    let paint = |color: AnsiColor, text: &str| {
        let style = if has_color { color.on_default().bold() } else { Style::new() };
        format!("{style}{text}{style:#}")
    };
    let (shown, quiet) = noteworthy(changes);
    let width = shown.iter().map(|unit| printable(&unit.name).chars().count()).max().unwrap_or(0);
    let mut text = format!("❯❯ {}  {}\n", title(changes), headline(changes, paint));
    for unit in shown {
        let trouble = trouble(unit).map(|trouble| paint(AnsiColor::Red, trouble));
        let cells: Vec<_> = trouble.into_iter().chain(counts(changes, &[unit], paint)).chain(remark(unit)).collect();
        text += &format!("   {:width$}  {}\n", printable(&unit.name), cells.join(", "));
        for (verb, addresses) in losses(changes, unit) {
            for address in addresses.iter().take(NAMED) {
                text += &format!("      {}\n", paint(AnsiColor::Red, &format!("{verb}: {}", printable(address))));
            }
            if addresses.len() > NAMED {
                text += &format!("      and {} more {verb}\n", addresses.len() - NAMED);
            }
        }
        for caveat in caveats(unit, printable) {
            text += &format!("      {}\n", paint(AnsiColor::Yellow, &caveat));
        }
    }
    if quiet > 0 {
        text += &format!("   No changes in {}\n", units(quiet));
    }
    text + "\n"
}

fn title(changes: &Changes) -> &'static str {
    if changes.command == "plan" { "Plan" } else { "Applied" }
}

/// The units that there is something to say of, the destructive ones first, and how many others there are.
fn noteworthy(changes: &Changes) -> (Vec<&UnitChanges>, usize) {
    let is_quiet =
        |it: &UnitChanges| it.status == Status::NoChanges && it.mocks.is_empty() && it.provisional.is_empty();
    let mut shown: Vec<_> = changes.units.iter().filter(|unit| !is_quiet(unit)).collect();
    shown.sort_by_key(|unit| (losses(changes, unit).next().is_none(), unit.is_known()));
    let quiet = changes.units.len() - shown.len();
    (shown, quiet)
}

/// The totals, which never pass for complete when they are not.
fn headline(changes: &Changes, paint: impl Fn(AnsiColor, &str) -> String + Copy) -> String {
    let mut parts = counts(changes, &Vec::from_iter(&changes.units), paint);
    let count = |test: &dyn Fn(&UnitChanges) -> bool| changes.units.iter().filter(|unit| test(unit)).count();
    if changes.units.is_empty() {
        parts.push("no unit ran".to_owned());
    } else if count(&|unit| unit.status != Status::NoChanges) == 0 {
        parts.push("no changes".to_owned());
    } else if parts.is_empty() && count(&|unit| !unit.is_known()) == 0 {
        parts.push("no resource added, changed or destroyed".to_owned());
    }
    for (count, what, color) in [
        (count(&|unit| unit.status == Status::Failed), "failed", AnsiColor::Red),
        (count(&|unit| unit.status == Status::NotRun), "not run", AnsiColor::Red),
        (count(&|unit| unit.status == Status::NotUnderstood), "not understood", AnsiColor::Red),
        (count(&|unit| !unit.mocks.is_empty()), "on mocks", AnsiColor::Yellow),
        (count(&|unit| !unit.provisional.is_empty()), "provisional", AnsiColor::Yellow),
    ] {
        parts.extend((count > 0).then(|| paint(color, &format!("{} {what}", units(count)))));
    }
    parts.join(", ")
}

fn counts(changes: &Changes, units: &[&UnitChanges], paint: impl Fn(AnsiColor, &str) -> String) -> Vec<String> {
    let describe = |(action, verb, color)| {
        let count: usize = units.iter().map(|unit| unit.addresses(action).len()).sum();
        (count > 0).then(|| paint(color, &format!("{count} {verb}")))
    };
    actions(changes).filter_map(describe).collect()
}

fn actions(changes: &Changes) -> impl Iterator<Item = (Action, &'static str, AnsiColor)> {
    let is_plan = changes.command == "plan";
    ACTIONS.into_iter().map(move |(action, planned, done, color)| (action, if is_plan { planned } else { done }, color))
}

/// What is destroyed, for good or to be replaced.
fn losses<'a>(changes: &Changes, unit: &'a UnitChanges) -> impl Iterator<Item = (&'static str, &'a [String])> {
    let destructive = actions(changes).filter(|(action, ..)| matches!(action, Action::Destroy | Action::Replace));
    destructive.map(|(action, verb, _)| (verb, unit.addresses(action))).filter(|(_, addresses)| !addresses.is_empty())
}

fn trouble(unit: &UnitChanges) -> Option<&'static str> {
    match unit.status {
        Status::Changes | Status::NoChanges => None,
        Status::NotUnderstood => Some("not understood: read the engine's output"),
        Status::Failed => Some("failed"),
        Status::NotRun => Some("not run"),
    }
}

/// What to say of a unit in which no resource changes.
fn remark(unit: &UnitChanges) -> Option<String> {
    let remark = match unit.status {
        Status::NoChanges => "no changes",
        Status::Changes if !unit.resources.is_empty() => return None,
        Status::Changes if unit.outputs.is_empty() => "no resource added, changed or destroyed",
        Status::Changes => "only outputs change",
        _ => return None,
    };
    Some(remark.to_owned())
}

/// Why a plan may not be what an apply does. `quote` makes a name safe to show.
fn caveats(unit: &UnitChanges, quote: fn(&str) -> String) -> Vec<String> {
    let name = |it: &OutputName| match &it.output {
        Some(output) => format!("{} of {}", quote(output), quote(&it.unit)),
        None => format!("the outputs of {}", quote(&it.unit)),
    };
    let mocks = Vec::from_iter(unit.mocks.iter().map(name));
    let doubts = unit.provisional.iter().map(|doubt| {
        format!("provisional: {} {} change", name(&doubt.name), if doubt.will_change { "will" } else { "may" })
    });
    (!mocks.is_empty()).then(|| format!("rests on mocks: {}", mocks.join(", "))).into_iter().chain(doubts).collect()
}

fn units(count: usize) -> String {
    format!("{count} unit{}", if count == 1 { "" } else { "s" })
}
