//! How each unit's run ended, and the files that tell other programs.

use jiff::Timestamp;
use paths::AbsPath;
use serde::{Deserialize, Serialize};

use crate::{Arguments, Error, Outcome, Signal};

pub struct Report {
    /// As the user typed them.
    pub arguments: Arguments,
    pub runs: Vec<Run>,
}

pub struct Run {
    /// The unit's directory.
    pub dir: AbsPath,
    pub started: Timestamp,
    pub ended: Timestamp,
    pub ending: Ending,
}

pub enum Ending {
    Ran(Outcome),
    /// It never joined the queue.
    Excluded,
    /// A unit that it waits for failed or did not start.
    Blocked {
        by: AbsPath,
    },
    /// Another unit failed first, under `--fail-fast`.
    Abandoned,
    /// A signal came before its turn.
    Interrupted,
}

/// In the order of a summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Succeeded,
    Failed,
    #[serde(rename = "early exit")]
    EarlyExit,
    Excluded,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReportFormat {
    Csv,
    Json,
}

impl Run {
    /// Times `work`.
    pub fn of(dir: &AbsPath, work: impl FnOnce() -> Outcome) -> Self {
        let started = Timestamp::now();
        let ending = Ending::Ran(work());
        Self { dir: dir.clone(), started, ended: Timestamp::now(), ending }
    }

    pub fn without_start(dir: &AbsPath, ending: Ending) -> Self {
        let now = Timestamp::now();
        Self { dir: dir.clone(), started: now, ended: now, ending }
    }

    pub fn verdict(&self) -> Verdict {
        match self.ending {
            Ending::Ran(Outcome::Succeeded { .. } | Outcome::Ignored { .. }) => Verdict::Succeeded,
            Ending::Ran(Outcome::Failed(_)) => Verdict::Failed,
            Ending::Ran(Outcome::Excluded) | Ending::Excluded => Verdict::Excluded,
            Ending::Blocked { .. } | Ending::Abandoned | Ending::Interrupted => Verdict::EarlyExit,
        }
    }

    pub fn error(&self) -> Option<&Error> {
        match &self.ending {
            Ending::Ran(Outcome::Failed(error)) => Some(error),
            _ => None,
        }
    }

    /// One of the schema's reasons, and its cause.
    fn explanation(&self) -> (Option<&'static str>, Option<String>) {
        match &self.ending {
            Ending::Ran(Outcome::Succeeded { retried, .. }) => {
                (retried.as_ref().and(Some("retry succeeded")), retried.clone())
            }
            Ending::Ran(Outcome::Ignored { block }) => (Some("error ignored"), Some(block.clone())),
            Ending::Ran(Outcome::Failed(error)) => (Some("run error"), Some(error.to_string())),
            Ending::Ran(Outcome::Excluded) | Ending::Excluded => (Some("exclude block"), None),
            Ending::Blocked { by } => (Some("ancestor error"), Some(by.name().to_owned())),
            Ending::Abandoned => (Some("ancestor error"), None),
            Ending::Interrupted => (None, Some("interrupted".to_owned())),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct Record<'a> {
    name: String,
    started: String,
    ended: String,
    result: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<String>,
    cmd: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    args: &'a [String],
}

impl Report {
    /// The JSON Schema of a report in JSON.
    pub const SCHEMA: &str = include_str!("report.schema.json");

    /// The signal's status, or else the highest of the failures', or else 2 for changes under `-detailed-exitcode`.
    pub fn exit_code(&self, signal: Option<Signal>) -> u8 {
        // A hook that fails with 2 must not pass for a plan with changes.
        let as_failure = |code| if code == 2 && self.arguments.is_on("-detailed-exitcode") { 1 } else { code };
        let failure = self.runs.iter().filter_map(Run::error).map(|error| as_failure(error.exit_code())).max();
        let has_changes = |run: &Run| matches!(run.ending, Ending::Ran(Outcome::Succeeded { has_changes: true, .. }));
        signal.map(Signal::exit_code).or(failure).unwrap_or(if self.runs.iter().any(has_changes) { 2 } else { 0 })
    }

    /// A record for each unit in the order in which they started, with their names from `base`.
    pub fn to_file(&self, format: ReportFormat, base: &AbsPath) -> std::io::Result<Vec<u8>> {
        let mut runs = Vec::from_iter(&self.runs);
        runs.sort_by_key(|run| run.started);
        let words = self.arguments.to_vec();
        let precision = if format == ReportFormat::Csv { 0 } else { 6 };
        let records = runs.into_iter().map(|run| {
            let (reason, cause) = run.explanation();
            let name = match run.dir.is_within(base) {
                true if run.dir == *base => base.name().to_owned(),
                true => run.dir.relative_to(base),
                false => run.dir.to_string(),
            };
            let [started, ended] = [run.started, run.ended].map(|time| format!("{time:.precision$}"));
            let (cmd, args) = (self.arguments.command(), words.get(1..).unwrap_or_default());
            Record { name, started, ended, result: run.verdict(), reason, cause, cmd, args }
        });
        match format {
            ReportFormat::Json => Ok((serde_json::to_string_pretty(&Vec::from_iter(records))? + "\n").into_bytes()),
            ReportFormat::Csv => to_csv(records),
        }
    }
}

fn to_csv<'a>(records: impl Iterator<Item = Record<'a>>) -> std::io::Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(["Name", "Started", "Ended", "Result", "Reason", "Cause", "Ref", "Cmd", "Args"])?;
    for Record { name, started, ended, result, reason, cause, cmd, args } in records {
        let [name, cause, cmd, args] = [name, cause.unwrap_or_default(), cmd.to_owned(), args.join("|")].map(as_text);
        table.serialize((name, started, ended, result, reason, cause, "", cmd, args))?;
    }
    table.into_inner().map_err(csv::IntoInnerError::into_error)
}

/// Keeps a spreadsheet from taking a cell for a formula.
fn as_text(cell: String) -> String {
    if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{cell}") } else { cell }
}
