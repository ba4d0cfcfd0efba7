//! A queue on a terminal: a view of its units that stays at the bottom, and above it the output of each that has ended.
//!
//! The cursor rests on the line below the view, which is redrawn in place. A question that `ssh` or the like writes
//! straight to the terminal therefore stays in sight.

mod view;

use std::collections::HashMap;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use paths::AbsPath;
use run::queue::Run;

use self::view::{Row, Stage};
use crate::log::Log;

/// Half a line that nothing follows for this long is a question.
const PATIENCE: Duration = Duration::from_millis(300);

pub(super) struct Live {
    rows: Vec<Row>,
    places: HashMap<AbsPath, usize>,
    has_color: bool,
    started: Instant,
    /// The lines of the view that are on the screen.
    drawn: Vec<String>,
    /// What is to go above the view.
    pending: Vec<u8>,
    /// The row whose question is on the screen. Until it is answered, nothing else is written.
    asking: Option<usize>,
    is_stopping: bool,
}

impl Live {
    pub(super) fn new<'u>(units: impl Iterator<Item = &'u AbsPath>, log: &Log) -> Self {
        let (places, rows) = units.zip(0..).map(|(dir, at)| ((dir.clone(), at), Row::new(&log.name_of(dir)))).unzip();
        let (drawn, pending, asking, is_stopping) = Default::default();
        Self {
            rows,
            places,
            has_color: log.colors_stderr(),
            started: Instant::now(),
            drawn,
            pending,
            asking,
            is_stopping,
        }
    }

    pub(super) fn start(&mut self, unit: &AbsPath) {
        if let Some(&place) = self.places.get(unit) {
            self.rows[place].stage = Stage::Running(Instant::now());
        }
    }

    /// Holds `text` until the unit ends. What is not of a running unit goes out at the next [`Self::draw`].
    pub(super) fn hold(&mut self, unit: Option<&AbsPath>, text: &[u8]) {
        let place = unit.and_then(|unit| self.places.get(unit));
        match place.map(|&place| &mut self.rows[place]).filter(|row| matches!(row.stage, Stage::Running(_))) {
            Some(row) => row.output.extend_from_slice(text),
            None => self.pending.extend_from_slice(text),
        }
    }

    /// Notes what a program of the unit has just written, as it wrote it.
    pub(super) fn hear(&mut self, unit: &AbsPath, text: &[u8]) {
        let Some(&place) = self.places.get(unit) else { return };
        self.rows[place].hear(text);
        self.asking.take_if(|asking| *asking == place);
    }

    pub(super) fn end(&mut self, run: &Run) {
        let Some(&place) = self.places.get(&run.dir) else { return };
        let row = &mut self.rows[place];
        row.stage = Stage::Ended(run.verdict(), run.started, run.ended);
        self.pending.extend(std::mem::take(&mut row.output));
        end_line(&mut self.pending);
        self.asking.take_if(|asking| *asking == place);
    }

    pub(super) fn draw(&mut self, is_stopping: bool) {
        if is_stopping && !std::mem::replace(&mut self.is_stopping, true) {
            self.asking = None;
        }
        if self.asking.is_some() {
            return;
        }
        let asks =
            |row: &Row| matches!(row.stage, Stage::Running(_)) && row.paused.is_some_and(|at| at.elapsed() > PATIENCE);
        if let Some(place) = self.rows.iter().position(asks).filter(|_| !is_stopping) {
            end_line(&mut self.pending);
            self.pending.extend(format!("{} asks:\n", self.rows[place].name).bytes());
            self.pending.append(&mut self.rows[place].output);
            self.asking = Some(place);
            return self.replace_view(Vec::new());
        }
        end_line(&mut self.pending);
        let lines = view::lines(&self.rows, self.started.elapsed(), is_stopping, self.has_color);
        if !self.pending.is_empty() || lines.len() != self.drawn.len() {
            self.replace_view(lines);
        } else if lines != self.drawn {
            write(format!("\x1b7\x1b[{}F{}\x1b8", lines.len(), unwrapped(&lines)).as_bytes());
            self.drawn = lines;
        }
    }

    /// Leaves only the units' output on the screen.
    pub(super) fn close(mut self) {
        end_line(&mut self.pending);
        self.replace_view(Vec::new());
    }

    fn replace_view(&mut self, lines: Vec<String>) {
        let erase = if self.drawn.is_empty() { String::new() } else { format!("\x1b[{}F\x1b[J", self.drawn.len()) };
        write(&[erase.as_bytes(), &std::mem::take(&mut self.pending), unwrapped(&lines).as_bytes()].concat());
        self.drawn = lines;
    }
}

/// The terminal cuts each line at its edge, so that the view is as high as it has lines.
fn unwrapped(lines: &[String]) -> String {
    lines.iter().map(|line| format!("\r\x1b[2K\x1b[?7l{line}\x1b[?7h\n")).collect()
}

fn end_line(text: &mut Vec<u8>) {
    if text.last().is_some_and(|&byte| byte != b'\n') {
        text.push(b'\n');
    }
}

/// A terminal that has gone must not end an apply.
fn write(bytes: &[u8]) {
    let _ = io::stderr().write_all(bytes);
}
