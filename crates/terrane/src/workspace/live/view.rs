//! The lines of the live view.

use std::time::{Duration, Instant};

use anstream::adapter::strip_str;
use anstyle::{AnsiColor, Style};
use jiff::Timestamp;
use run::queue::Verdict;

use crate::log::printable;

/// The most units in view.
const ROWS: usize = 12;

pub(super) struct Row {
    pub(super) name: String,
    pub(super) stage: Stage,
    /// What has not been shown.
    pub(super) output: Vec<u8>,
    /// When a program stopped in the middle of a line.
    pub(super) paused: Option<Instant>,
    last_line: String,
}

#[derive(Clone, Copy)]
pub(super) enum Stage {
    Waiting,
    Running(Instant),
    Ended(Verdict, Timestamp, Timestamp),
}

impl Row {
    pub(super) fn new(name: &str) -> Self {
        Self {
            name: printable(name),
            stage: Stage::Waiting,
            output: Vec::new(),
            paused: None,
            last_line: String::new(),
        }
    }

    pub(super) fn hear(&mut self, text: &[u8]) {
        let plain = strip_str(&String::from_utf8_lossy(text)).to_string();
        // The engine may end with a code that resets the colour, after its last line feed.
        self.paused = (!plain.is_empty() && !plain.ends_with('\n')).then(Instant::now);
        if let Some(line) = plain.lines().map(str::trim).rfind(|line| line.contains(char::is_alphanumeric)) {
            self.last_line = printable(&line.chars().take(200).collect::<String>());
        }
    }
}

impl Stage {
    /// Its place in the view, its mark, its name and its colour.
    fn look(self) -> (usize, char, &'static str, AnsiColor) {
        match self {
            Self::Running(_) => (0, '●', "running", AnsiColor::Cyan),
            Self::Ended(Verdict::Failed, ..) => (1, '✗', "failed", AnsiColor::Red),
            Self::Waiting => (2, '○', "waiting", AnsiColor::BrightBlack),
            Self::Ended(Verdict::Succeeded, ..) => (3, '✓', "done", AnsiColor::Green),
            Self::Ended(..) => (4, '-', "not run", AnsiColor::Yellow),
        }
    }
}

/// Always as many, while the terminal keeps its size.
pub(super) fn lines(rows: &[Row], elapsed: Duration, is_stopping: bool, has_color: bool) -> Vec<String> {
    let style = |color: AnsiColor| if has_color { color.on_default() } else { Style::new() };
    let mut sorted = Vec::from_iter(rows);
    sorted.sort_by_key(|row| row.stage.look().0);
    let groups = sorted.chunk_by(|a, b| a.stage.look().0 == b.stage.look().0).map(|group| {
        let (.., name, color) = group[0].stage.look();
        format!("{0}{1} {name}{0:#}", style(color), group.len())
    });
    let note = if is_stopping { "  Stopping. A second Ctrl-C may lose state" } else { "" };
    let mut lines = vec![String::new(), format!("❯❯ {}  {}{note}", Vec::from_iter(groups).join(", "), clock(elapsed))];

    let height = terminal_size::terminal_size().map_or(24, |(_, height)| usize::from(height.0));
    sorted.truncate(ROWS.min(height.saturating_sub(4)));
    let width = sorted.iter().map(|row| row.name.chars().count()).max().unwrap_or(0);
    lines.extend(sorted.into_iter().map(|row| {
        let (_, mark, name, color) = row.stage.look();
        let (time, detail) = match row.stage {
            Stage::Running(since) => (clock(since.elapsed()), row.last_line.as_str()),
            Stage::Ended(Verdict::Succeeded | Verdict::Failed, from, to) => {
                (clock(to.duration_since(from).unsigned_abs()), "")
            }
            Stage::Waiting | Stage::Ended(..) => (String::new(), ""),
        };
        let (own, dim) = (style(color), style(AnsiColor::BrightBlack));
        format!("   {own}{mark} {name:7}{own:#}  {:width$}  {time:>5}  {dim}{detail}{dim:#}", row.name)
    }));
    lines
}

fn clock(time: Duration) -> String {
    format!("{}:{:02}", time.as_secs() / 60, time.as_secs() % 60)
}
