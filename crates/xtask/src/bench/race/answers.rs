//! What counts as a command's answer: the part of its output that two tools should agree on.

use serde_json::Value;

use super::side::Ran;

/// Facts in order, each a subject and a detail. Only a subject is ever printed, since a detail may be a secret.
pub(crate) type Answer = Vec<(String, String)>;

/// Gives `None` when the command has failed.
pub(crate) type Reader = fn(&Ran) -> Option<Answer>;

/// Whether the answers of all runs of both sides are the same, in a few words.
pub(super) fn compare(all: &[&Answer]) -> String {
    let first = all[0];
    let Some(other) = all.iter().find(|answer| **answer != first) else {
        return match &first[..] {
            [] => "same, and empty".to_owned(),
            [(verdict, _)] if verdict == FAULTS => "same: both find faults".to_owned(),
            _ => "same".to_owned(),
        };
    };
    let at = first.iter().zip(*other).take_while(|(one, other)| one == other).count();
    let (subject, _) = [first.get(at), other.get(at)].into_iter().flatten().min().cloned().unwrap_or_default();
    format!("DIFFER in {subject}")
}

const FAULTS: &str = "whether there are faults";

pub(crate) fn verdict(ran: &Ran) -> Option<Answer> {
    match ran.status.code()? {
        0 => Some(vec![("whether all is well".to_owned(), String::new())]),
        1 => Some(vec![(FAULTS.to_owned(), String::new())]),
        _ => None,
    }
}

pub(crate) fn units(ran: &Ran) -> Option<Answer> {
    let facts = listed(&ran.stdout)?.into_iter().map(|(path, mut dependencies)| {
        dependencies.sort();
        (format!("the unit {path}"), dependencies.join("\n"))
    });
    answer(ran, facts)
}

/// From what `find` printed.
pub(crate) fn unit_with_most_dependencies(printed: &str) -> Option<String> {
    listed(printed)?.into_iter().max_by_key(|(_, dependencies)| dependencies.len()).map(|(path, _)| path)
}

/// Each unit with its dependencies. What `run_cmd` prints may come before them.
fn listed(printed: &str) -> Option<Vec<(String, Vec<String>)>> {
    let start = |at: usize| serde_json::from_str::<Vec<Value>>(&printed[at..]).ok();
    let all = printed.match_indices('[').find_map(|(at, _)| start(at))?;
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let describe = |unit: &Value| (text(&unit["path"]), members(&unit["dependencies"]).map(text).collect());
    Some(all.iter().filter(|found| found["type"] == "unit").map(describe).collect())
}

pub(crate) fn inputs(ran: &Ran) -> Option<Answer> {
    let mut facts = Vec::new();
    for mut unit in ran.stdout.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
        unit.sort_all_objects();
        let inputs = unit["inputs"].as_object().into_iter().flatten();
        facts.extend(inputs.map(|(name, value)| (format!("the input {name}"), value.to_string())));
    }
    answer(ran, facts)
}

/// The two may blame different files of a module for what it lacks.
pub(crate) fn issues(ran: &Ran) -> Option<Answer> {
    let report: Value = serde_json::from_str(&ran.stdout).ok()?;
    let facts = members(&report["issues"]).map(|issue| {
        let file = issue["range"]["filename"].as_str().unwrap_or_default();
        let dir = file.rsplit_once(['/', '\\']).map_or(".", |(dir, _)| dir);
        (format!("{} for {dir}", issue["rule"]["name"].as_str().unwrap_or_default()), String::new())
    });
    answer(ran, facts)
}

pub(crate) fn plans(ran: &Ran) -> Option<Answer> {
    let total =
        |line: &str| ["Plan: ", "No changes."].iter().find_map(|start| Some(line[line.find(start)?..].to_owned()));
    answer(ran, ran.stdout.lines().filter_map(total).map(|total| ("what the plans change".to_owned(), total)))
}

/// All that is printed, in any order of lines.
pub(crate) fn lines(ran: &Ran) -> Option<Answer> {
    answer(ran, ran.stdout.lines().map(|line| ("what is printed".to_owned(), line.trim().to_owned())))
}

fn answer(ran: &Ran, facts: impl IntoIterator<Item = (String, String)>) -> Option<Answer> {
    let mut facts = Vec::from_iter(facts);
    facts.sort();
    ran.status.success().then_some(facts)
}

fn members(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
