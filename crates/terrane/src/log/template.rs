//! The shape of a log line: text and placeholders, each with its options.

use std::borrow::Cow;
use std::path::Path;
use std::time::Duration;

use anstream::adapter::strip_str;
use anstyle::{Ansi256Color, AnsiColor};
use clap::ValueEnum;
use jiff::ZonedDateTime;
use paths::AbsPath;

use super::{Entry, Level};

#[derive(Clone)]
pub(crate) struct Template(pub(super) Vec<Piece>);

#[derive(Clone, Default)]
pub(super) struct Piece {
    pub(super) field: Field,
    // The options, in the order in which they apply.
    pub(super) path: Option<PathForm>,
    pub(super) content: Option<String>,
    pub(super) escapes_json: bool,
    pub(super) case: Option<Case>,
    pub(super) width: Option<u16>,
    pub(super) align: Align,
    pub(super) prefix: String,
    pub(super) suffix: String,
    pub(super) color: Option<Color>,
}

#[derive(Clone, Default, PartialEq)]
pub(super) enum Field {
    /// Only its `content`.
    #[default]
    Text,
    /// In `strftime`'s notation.
    Time(String),
    Interval,
    Level(LevelForm),
    Message,
    Unit,
    Program,
    Command,
    Arguments,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum LevelForm {
    Full,
    Short,
    Tiny,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum PathForm {
    Relative,
    ShortRelative,
    Short,
    Filename,
    Dir,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Case {
    Upper,
    Lower,
    Capitalize,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(super) enum Align {
    #[default]
    Left,
    Center,
    Right,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Color {
    Fixed(anstyle::Color),
    ByLevel,
    /// The same text always gets the same colour.
    ByText,
    /// Also removes the colour that the text came with.
    None,
}

pub(super) struct Context<'a> {
    /// Empty for the unit in the working directory.
    pub(super) unit: &'a str,
    pub(super) working_dir: &'a AbsPath,
    pub(super) elapsed: Duration,
    pub(super) color: bool,
}

impl Template {
    pub(super) fn render(&self, entry: &Entry, context: &Context) -> String {
        self.0.iter().map(|piece| piece.render(entry, context)).collect()
    }
}

impl Piece {
    /// An empty value gives nothing, not even the prefix and suffix.
    fn render(&self, entry: &Entry, context: &Context) -> String {
        let value = self.value(entry, context);
        let mut text = match (&self.content, self.path) {
            _ if value.is_empty() && self.field != Field::Text => return String::new(),
            (Some(content), _) => content.clone(),
            (None, Some(form)) => form.apply(&value, context.working_dir),
            (None, None) => value.into_owned(),
        };
        if text.contains('\x1b') {
            let is_plain = !context.color || self.color == Some(Color::None);
            text = if is_plain { strip_str(&text).to_string() } else { text + "\x1b[0m" };
        }
        if self.escapes_json {
            let json = match entry.program {
                Some((_, arguments)) if self.field == Field::Arguments => serde_json::Value::from(arguments),
                _ => text.into(),
            };
            let json = json.to_string();
            text = json[1..json.len() - 1].to_owned();
        }
        if let Some(case) = self.case {
            text = case.apply(&text);
        }
        if let Some(width) = self.width.filter(|&width| width > 0) {
            text = self.align.apply(&text, width.into());
        }
        let color = self.color.filter(|_| context.color).and_then(|color| color.pick(entry.level, &text));
        let style = anstyle::Style::new().fg_color(color);
        format!("{style}{}{text}{}{style:#}", self.prefix, self.suffix)
    }

    fn value<'a>(&self, entry: &Entry<'a>, context: &Context<'a>) -> Cow<'a, str> {
        let (program, arguments) = entry.program.unwrap_or_default();
        match &self.field {
            Field::Text => "".into(),
            Field::Time(format) => ZonedDateTime::now().strftime(format).to_string().into(),
            Field::Interval => format!("{:04}", context.elapsed.as_secs()).into(),
            Field::Level(form) => level_name(entry.level, *form).into(),
            Field::Message => entry.message.into(),
            Field::Unit => context.unit.into(),
            Field::Program => program.into(),
            Field::Command => arguments.first().map_or("", String::as_str).into(),
            Field::Arguments => arguments.join(" ").into(),
        }
    }
}

fn level_name(level: Level, form: LevelForm) -> &'static str {
    let (full, short) = match level {
        Level::Stderr => ("stderr", "std"),
        Level::Stdout => ("stdout", "std"),
        Level::Error => ("error", "err"),
        Level::Warn => ("warn", "wrn"),
        Level::Info => ("info", "inf"),
        Level::Debug => ("debug", "deb"),
        Level::Trace => ("trace", "trc"),
    };
    match form {
        LevelForm::Full => full,
        LevelForm::Short => short,
        LevelForm::Tiny => &full[..1],
    }
}

impl PathForm {
    fn apply(self, text: &str, working_dir: &AbsPath) -> String {
        match self {
            Self::Relative => text.replace(&format!("{working_dir}/"), "./"),
            Self::ShortRelative | Self::Short => text.to_owned(),
            Self::Filename => Path::new(text).file_name().unwrap_or_default().display().to_string(),
            Self::Dir => paths::clean(&format!("{text}/..")),
        }
    }
}

impl Case {
    fn apply(self, text: &str) -> String {
        let capitalize = |word: &str| {
            let (first, rest) = word.split_at(word.ceil_char_boundary(1));
            first.to_uppercase() + &rest.to_lowercase()
        };
        match self {
            Self::Upper => text.to_uppercase(),
            Self::Lower => text.to_lowercase(),
            Self::Capitalize => text.split_inclusive(' ').map(capitalize).collect(),
        }
    }
}

impl Align {
    fn apply(self, text: &str, width: usize) -> String {
        match self {
            Self::Left => format!("{text:<width$.width$}"),
            Self::Center => format!("{text:^width$.width$}"),
            Self::Right => format!("{text:>width$.width$}"),
        }
    }
}

impl Color {
    fn pick(self, level: Level, text: &str) -> Option<anstyle::Color> {
        const MUTED: [u8; 12] = [66, 67, 95, 96, 102, 103, 108, 109, 138, 139, 144, 145];
        Some(match (self, level) {
            (Self::None, _) => return None,
            (Self::Fixed(color), _) => color,
            (Self::ByText, _) => Ansi256Color(MUTED[text.bytes().map(usize::from).sum::<usize>() % MUTED.len()]).into(),
            (Self::ByLevel, Level::Stderr | Level::Error) => AnsiColor::Red.into(),
            (Self::ByLevel, Level::Warn) => AnsiColor::Yellow.into(),
            (Self::ByLevel, Level::Info) => AnsiColor::Green.into(),
            (Self::ByLevel, Level::Debug) => AnsiColor::BrightBlue.into(),
            (Self::ByLevel, Level::Stdout | Level::Trace) => AnsiColor::White.into(),
        })
    }
}
