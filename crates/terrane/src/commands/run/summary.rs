//! The table at the end of a queue.

use anstyle::{AnsiColor, Style};
use jiff::Timestamp;
use run::queue::{Report, Run, Verdict};

use crate::log::Log;

const GROUPS: [(Verdict, &str, AnsiColor); 4] = [
    (Verdict::Succeeded, "Succeeded", AnsiColor::Green),
    (Verdict::Failed, "Failed", AnsiColor::Red),
    (Verdict::EarlyExit, "Early Exits", AnsiColor::Yellow),
    (Verdict::Excluded, "Excluded", AnsiColor::Blue),
];

/// Empty when no unit was selected.
pub(super) fn render(report: &Report, per_unit: bool, log: &Log) -> String {
    let runs = &report.runs;
    let (Some(started), Some(ended)) =
        (runs.iter().map(|run| run.started).min(), runs.iter().map(|run| run.ended).max())
    else {
        return String::new();
    };
    let mut text =
        format!("\n❯❯ Run Summary  {} units  {}\n   {}\n", runs.len(), duration(started, ended), "─".repeat(28));
    let width = runs.iter().map(|run| log.name_of(&run.dir).chars().count() + 4).fold(18, usize::max);
    for (verdict, title, color) in GROUPS {
        let style = if log.colors_stdout() { color.on_default().bold() } else { Style::new() };
        let mut group: Vec<&Run> = runs.iter().filter(|run| run.verdict() == verdict).collect();
        match group.len() {
            0 => {}
            count if per_unit => {
                text += &format!("   {style}{title} ({count}){style:#}\n");
                group.sort_by_key(|run| run.started.duration_since(run.ended));
                for run in group {
                    text += &format!(
                        "      {:.<width$} {}\n",
                        log.name_of(&run.dir) + " ",
                        duration(run.started, run.ended)
                    );
                }
            }
            count => text += &format!("   {style}{title:13}{style:#}{count}\n"),
        }
    }
    text + "\n"
}

fn duration(started: Timestamp, ended: Timestamp) -> String {
    match ended.duration_since(started).as_millis() {
        millis @ ..1000 => format!("{millis}ms"),
        millis @ ..60_000 => format!("{}s", millis / 1000),
        millis => format!("{}m{}s", millis / 60_000, millis / 1000 % 60),
    }
}
