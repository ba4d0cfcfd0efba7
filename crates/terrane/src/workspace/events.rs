//! Shows what units and their programs have to say.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anstream::adapter::strip_str;
use diag::{Diagnostic, Diagnostics};
use parking_lot::Mutex;
use paths::AbsPath;
use run::changes::Listener;
use run::queue::{Queue, Run};
use run::{Events, Interrupts, Origin, Role, Stream};

use super::live::Live;
use super::progress::Downloads;
use crate::log::{Entry, Level};
use crate::session::Session;

const REDRAW: Duration = Duration::from_millis(100);

pub(crate) struct Terminal<'a> {
    session: &'a Session,
    /// Whether the engine's output for people passes unchanged too.
    is_raw: bool,
    told: Mutex<HashSet<Diagnostic>>,
    /// Each unit's data for standard output, while it is being held back.
    held: Mutex<Option<HashMap<AbsPath, Vec<u8>>>>,
    /// While progress is shown.
    downloads: Mutex<Option<Downloads>>,
    /// While a queue runs on a terminal.
    live: Mutex<Option<Live>>,
    pub(crate) changes: Listener,
}

impl<'a> Terminal<'a> {
    pub(super) fn new(session: &'a Session, is_raw: bool) -> Self {
        Self {
            session,
            is_raw: is_raw || session.log.leaves_output_alone(),
            told: Mutex::default(),
            held: Mutex::default(),
            downloads: Mutex::default(),
            live: Mutex::default(),
            changes: Listener::default(),
        }
    }

    /// Prints those that have not been printed, so that a fault in a shared file is told once.
    pub(crate) fn report(&self, diagnostics: &[Diagnostic]) {
        let is_new = |diagnostic: &&Diagnostic| self.told.lock().insert((*diagnostic).clone());
        let new = diagnostics.iter().filter(is_new).cloned().collect::<Diagnostics>();
        match &mut *self.live.lock() {
            Some(live) => new.iter().for_each(|it| live.hold(None, (self.session.render(it) + "\n\n").as_bytes())),
            None => self.session.report(new),
        }
    }

    /// Keeps each unit's data, such as a JSON document, until [`Self::release`], so that no two are mixed.
    pub(crate) fn hold_data(&self) {
        *self.held.lock() = Some(HashMap::new());
    }

    /// Shows what has been held back of a unit that has ended.
    pub(crate) fn release(&self, run: &Run) {
        let data = self.held.lock().as_mut().and_then(|held| held.remove(&run.dir));
        self.session.print(data.unwrap_or_default());
        if let Some(live) = &mut *self.live.lock() {
            live.end(run);
        }
    }

    /// Whether both streams go to a terminal that can move its cursor, and hold nothing for a program to read.
    pub(crate) fn can_be_live(&self) -> bool {
        let is_capable = std::env::var_os("TERM").is_some_and(|name| name != "dumb");
        let is_prose = !self.is_raw && self.session.log.is_for_people() && !self.session.log.shows(Level::Debug);
        is_prose && is_capable && io::stdout().is_terminal() && io::stderr().is_terminal()
    }

    /// Shows the units of `queue` while `work` runs it.
    pub(crate) fn with_live_view<T>(&self, queue: &Queue, interrupts: &Interrupts, work: impl FnOnce() -> T) -> T {
        *self.live.lock() = Some(Live::new(queue.units().iter().map(|unit| &unit.dir), &self.session.log));
        let result = std::thread::scope(|scope| {
            let (_working, ended) = mpsc::channel::<()>();
            scope.spawn(move || {
                while ended.recv_timeout(REDRAW) == Err(RecvTimeoutError::Timeout) {
                    self.live.lock().iter_mut().for_each(|live| live.draw(interrupts.received().is_some()));
                }
            });
            work()
        });
        self.live.lock().take().into_iter().for_each(Live::close);
        // The failures are told once more.
        self.told.lock().clear();
        result
    }

    /// Shows downloads while `work` goes on. Not for work in which an engine has the terminal.
    pub(crate) fn with_progress<T>(&self, work: impl FnOnce() -> T) -> T {
        *self.downloads.lock() = self.session.log.shows(Level::Info).then(Downloads::default);
        let result = work();
        *self.downloads.lock() = None;
        result
    }

    fn log_lines(&self, origin: &Origin, level: Level, text: &[u8]) {
        let arguments = without_values(origin.arguments);
        let (unit, program) = (Some(origin.unit), Some((origin.program, &arguments[..])));
        let is_blank = |line: &&str| strip_str(line).next().is_none();
        for message in String::from_utf8_lossy(text).lines().filter(|line| !is_blank(line)) {
            self.log(&Entry { level, unit, program, message });
        }
    }

    fn log(&self, entry: &Entry) {
        let mut live = self.live.lock();
        match &mut *live {
            Some(live) => live.hold(entry.unit, self.session.log.line(entry).unwrap_or_default().as_bytes()),
            None => {
                drop(live);
                self.session.log.write(entry);
            }
        }
    }
}

/// The engine's arguments as a log may show them: variables and backend settings are where secrets go.
fn without_values(arguments: &[String]) -> Vec<String> {
    let holds_value = |flag: &str| matches!(flag, "-var" | "-backend-config");
    let masked = |setting: &str| setting.split_once('=').map_or(setting.to_owned(), |(name, _)| format!("{name}=***"));
    let before = std::iter::once("").chain(arguments.iter().map(String::as_str));
    let shown = arguments.iter().zip(before).map(|(word, before)| match word.split_once('=') {
        Some((flag, setting)) if holds_value(flag) => format!("{flag}={}", masked(setting)),
        _ if holds_value(before) => masked(word),
        _ => word.clone(),
    });
    shown.collect()
}

impl Events for Terminal<'_> {
    fn started(&self, unit: &AbsPath) {
        if let Some(live) = &mut *self.live.lock() {
            live.start(unit);
        }
    }

    fn evaluated(&self, unit: &AbsPath, reads: Vec<unit::Read>) {
        self.changes.evaluated(unit, reads);
    }

    fn progress(&self, package: &str, progress: source::Progress) {
        if let Some(downloads) = &mut *self.downloads.lock() {
            downloads.update(package, progress);
        }
    }

    fn message(&self, unit: &AbsPath, level: run::Level, text: fmt::Arguments<'_>) {
        let level = match level {
            run::Level::Error => Level::Error,
            run::Level::Warn => Level::Warn,
            run::Level::Info => Level::Info,
            run::Level::Debug => Level::Debug,
        };
        if self.session.log.shows(level) {
            self.log(&Entry { level, unit: Some(unit), program: None, message: &text.to_string() });
        }
    }

    fn warning(&self, unit: &AbsPath, warning: &Diagnostic) {
        match (warning.span, &warning.help) {
            // Only the prefix of the log tells which unit it is about.
            (None, None) => self.message(unit, run::Level::Warn, format_args!("{}", warning.summary)),
            _ => self.report(std::slice::from_ref(warning)),
        }
    }

    fn confirm(&self, question: fmt::Arguments<'_>) -> bool {
        crate::commands::ask(&question.to_string(), self.session).unwrap_or_else(|silence| {
            self.session.report(silence);
            false
        })
    }

    fn output(&self, origin: &Origin<'_>, stream: Stream, text: &[u8]) {
        let is_logged = !self.is_raw && matches!(origin.role, Role::Engine | Role::AutoInit);
        self.changes.output(origin, stream, text);
        if let Some(live) = &mut *self.live.lock() {
            live.hear(origin.unit, text);
            if !is_logged {
                return live.hold(Some(origin.unit), text);
            }
        }
        match (stream, origin.role) {
            (Stream::Stderr, _) if is_logged => self.log_lines(origin, Level::Stderr, text),
            (_, Role::AutoInit) if is_logged => self.log_lines(origin, Level::Info, text),
            _ if is_logged => self.log_lines(origin, Level::Stdout, text),
            // A closed stream must not end an apply.
            (Stream::Stderr, _) | (_, Role::AutoInit) => drop(io::stderr().write_all(text)),
            (Stream::Stdout, role) => match &mut *self.held.lock() {
                Some(held) if role == Role::EngineData => held.entry(origin.unit.clone()).or_default().extend(text),
                _ => self.session.print(text),
            },
        }
    }
}
