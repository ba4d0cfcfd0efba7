//! Lines for people and log collectors, in Terragrunt's formats. Writing one never fails.

mod parse;
mod template;

use std::io::{self, IsTerminal, Write};
use std::sync::{LazyLock, OnceLock};
use std::time::Instant;

use clap::ValueEnum;
use diag::Severity;
use paths::AbsPath;

use self::template::Context;
pub(crate) use self::template::Template;
use crate::flags::GlobalFlags;

/// From the most important to the least. The first two are the streams of the engine and of hooks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub(crate) enum Level {
    Stderr,
    Stdout,
    #[value(aliases = ["panic", "fatal"])]
    Error,
    #[value(alias = "warning")]
    Warn,
    Info,
    Debug,
    Trace,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Preset {
    Pretty,
    Bare,
    Json,
    KeyValue,
}

impl Preset {
    fn template(self) -> &'static str {
        match self {
            Self::Pretty => concat!(
                "%time(color=light-black) %level(case=upper,width=6,color=preset) ",
                "%prefix(prefix=[,suffix='] ',color=gradient)%tf-path(path=filename,suffix=': ',color=cyan)%msg",
            ),
            Self::Bare => "%level(case=upper,width=4)[%interval] %msg%prefix(prefix='\t prefix=[',suffix='] ')",
            Self::Json => concat!(
                r#"{"time":"%time(format=rfc3339)", "level":"%level""#,
                r#"%prefix(escape=json,prefix=', "working-dir":"',suffix='"')"#,
                r#"%tf-path(path=filename,escape=json,prefix=', "tf-path":"',suffix='"')"#,
                r#"%tf-command-args(escape=json,prefix=', "tf-command-args":[',suffix=])"#,
                r#", "msg":"%msg(color=disable,escape=json)"}"#,
            ),
            Self::KeyValue => concat!(
                "time=%time(format=rfc3339) level=%level%prefix(prefix=' prefix=')",
                "%tf-path(path=filename,prefix=' tf-path=') msg=%msg(color=disable)",
            ),
        }
    }
}

pub(crate) struct Entry<'a> {
    pub(crate) level: Level,
    /// The directory of the unit that the line is about.
    pub(crate) unit: Option<&'a AbsPath>,
    /// The program that printed the line, and its arguments.
    pub(crate) program: Option<(&'a str, &'a [String])>,
    pub(crate) message: &'a str,
}

pub(crate) struct Log {
    /// `None` when nothing is logged.
    level: Option<Level>,
    template: Template,
    /// `None` for a custom format.
    preset: Option<Preset>,
    working_dir: AbsPath,
    /// A copy of the working directory, whose units go by the same names.
    copy: OnceLock<AbsPath>,
    absolute_paths: bool,
    allows_color: bool,
    started: Instant,
}

impl Log {
    pub(crate) fn new(flags: &GlobalFlags, working_dir: AbsPath) -> Self {
        let preset = || flags.log_format.template().parse().expect("the presets are valid");
        Self {
            level: (!flags.log_disable).then_some(flags.log_level),
            template: flags.log_custom_format.clone().unwrap_or_else(preset),
            preset: flags.log_custom_format.is_none().then_some(flags.log_format),
            working_dir,
            copy: OnceLock::new(),
            absolute_paths: flags.log_show_abs_paths,
            allows_color: !flags.refuses_color(),
            started: Instant::now(),
        }
    }

    pub(crate) fn error(&self, message: &str) {
        self.say(Level::Error, message);
    }

    pub(crate) fn warn(&self, message: &str) {
        self.say(Level::Warn, message);
    }

    pub(crate) fn info(&self, message: &str) {
        self.say(Level::Info, message);
    }

    pub(crate) fn debug(&self, message: &str) {
        self.say(Level::Debug, message);
    }

    fn say(&self, level: Level, message: &str) {
        self.write(&Entry { level, unit: None, program: None, message });
    }

    /// A rendered diagnostic names its own severity, so only formats for machines wrap it.
    pub(crate) fn diagnostic(&self, severity: Severity, text: &str) {
        let level = match severity {
            Severity::Error => Level::Error,
            Severity::Warning => Level::Warn,
        };
        match self.preset {
            Some(Preset::Pretty | Preset::Bare) if self.shows(level) => emit(level, &format!("{text}\n\n")),
            _ => self.say(level, text),
        }
    }

    pub(crate) fn write(&self, entry: &Entry) {
        if let Some(line) = self.line(entry) {
            emit(entry.level, &line);
        }
    }

    /// Text for standard error that is no entry of the log.
    pub(crate) fn write_plain(&self, text: &str) {
        emit(Level::Info, text);
    }

    /// With its line feed. `None` when the entry is not shown.
    pub(crate) fn line(&self, entry: &Entry) -> Option<String> {
        if !self.shows(entry.level) {
            return None;
        }
        let unit = entry.unit.filter(|unit| **unit != self.working_dir).map(|unit| self.name_of(unit));
        let context = Context {
            unit: unit.as_deref().unwrap_or_default(),
            working_dir: &self.working_dir,
            elapsed: self.started.elapsed(),
            color: if entry.level == Level::Stdout { self.colors_stdout() } else { self.colors_stderr() },
        };
        Some(self.template.render(entry, &context)).filter(|line| !line.is_empty()).map(|line| line + "\n")
    }

    /// Whether standard error may hold more than entries, since no program collects them.
    pub(crate) fn is_for_people(&self) -> bool {
        matches!(self.preset, Some(Preset::Pretty | Preset::Bare)) && self.shows(Level::Info)
    }

    /// Whether the format asks for the engine's output as it is, and not as lines of the log.
    pub(crate) fn leaves_output_alone(&self) -> bool {
        self.level.is_none() || self.preset == Some(Preset::Bare)
    }

    /// How the user sees a unit's directory.
    pub(crate) fn name_of(&self, unit: &AbsPath) -> String {
        let copy = self.copy.get().filter(|copy| unit.is_within(copy));
        let original = copy.map(|copy| self.working_dir.join(&unit.relative_to(copy)));
        let unit = original.as_ref().unwrap_or(unit);
        if self.absolute_paths { unit.to_string() } else { unit.relative_to(&self.working_dir) }
    }

    pub(crate) fn name_as_working_dir(&self, copy: &AbsPath) {
        self.copy.get_or_init(|| copy.clone());
    }

    pub(crate) fn colors_stdout(&self) -> bool {
        static IS_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());
        self.allows_color && *IS_TERMINAL
    }

    pub(crate) fn colors_stderr(&self) -> bool {
        static IS_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stderr().is_terminal());
        self.allows_color && *IS_TERMINAL
    }

    pub(crate) fn shows(&self, level: Level) -> bool {
        Some(level) <= self.level
    }
}

/// A name with its control characters spelt out, so that it can neither steer a terminal nor start a line.
pub(crate) fn printable(name: &str) -> String {
    name.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// One write for each line, so that lines of different units never mix. A closed stream must not end an apply.
fn emit(level: Level, line: &str) {
    let _ = match level {
        Level::Stdout => io::stdout().write_all(line.as_bytes()),
        _ => io::stderr().write_all(line.as_bytes()),
    };
}
