//! Shows what units and their programs have to say.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::io::{self, Write};

use anstream::adapter::strip_str;
use diag::{Diagnostic, Diagnostics};
use parking_lot::Mutex;
use paths::AbsPath;
use run::{Events, Origin, Role, Stream};

use super::progress::Downloads;
use crate::log::{Entry, Level};
use crate::session::Session;

pub(crate) struct Terminal<'a> {
    session: &'a Session,
    /// Whether the engine's output for people passes unchanged too.
    is_raw: bool,
    told: Mutex<HashSet<Diagnostic>>,
    /// Each unit's data for standard output, while it is being held back.
    held: Mutex<Option<HashMap<AbsPath, Vec<u8>>>>,
    /// While progress is shown.
    downloads: Mutex<Option<Downloads>>,
}

impl<'a> Terminal<'a> {
    pub(super) fn new(session: &'a Session, is_raw: bool) -> Self {
        Self {
            session,
            is_raw: is_raw || session.log.leaves_output_alone(),
            told: Mutex::default(),
            held: Mutex::default(),
            downloads: Mutex::default(),
        }
    }

    /// Prints those that have not been printed, so that a fault in a shared file is told once.
    pub(crate) fn report(&self, diagnostics: &[Diagnostic]) {
        let is_new = |diagnostic: &&Diagnostic| self.told.lock().insert((*diagnostic).clone());
        self.session.report(diagnostics.iter().filter(is_new).cloned().collect::<Diagnostics>());
    }

    /// Keeps each unit's data, such as a JSON document, until [`Self::release`], so that no two are mixed.
    pub(crate) fn hold_data(&self) {
        *self.held.lock() = Some(HashMap::new());
    }

    pub(crate) fn release(&self, unit: &AbsPath) {
        let data = self.held.lock().as_mut().and_then(|held| held.remove(unit));
        self.session.print(data.unwrap_or_default());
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
            self.session.log.write(&Entry { level, unit, program, message });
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
            self.session.log.write(&Entry { level, unit: Some(unit), program: None, message: &text.to_string() });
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
