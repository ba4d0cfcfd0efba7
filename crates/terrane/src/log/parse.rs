//! Reads `--log-custom-format`: text with placeholders such as `%level(case=upper,width=6)`.

use std::str::FromStr;

use anstyle::Ansi256Color;
use clap::ValueEnum;

use super::template::{Color, Field, LevelForm, Piece, Template};

impl FromStr for Template {
    type Err = String;

    fn from_str(mut rest: &str) -> Result<Self, String> {
        let mut pieces = Vec::new();
        while let Some((before, after)) = rest.split_once('%') {
            let mut piece;
            (piece, rest) = placeholder(after)?;
            if let Some(options) = rest.strip_prefix('(') {
                rest = piece.take_options(options)?;
            }
            pieces.extend([text(before), piece]);
        }
        pieces.push(text(rest));
        pieces.retain(|piece| piece.field != Field::Text || piece.content.as_ref().is_some_and(|it| !it.is_empty()));
        Ok(Self(pieces))
    }
}

fn text(content: &str) -> Piece {
    Piece { content: Some(content.to_owned()), ..Piece::default() }
}

/// What follows a `%`, up to its options.
fn placeholder(source: &str) -> Result<(Piece, &str), String> {
    // A name comes before any that it starts with.
    let fields = [
        ("time", Field::Time("%H:%M:%S.%3f".to_owned())),
        ("interval", Field::Interval),
        ("level", Field::Level(LevelForm::Full)),
        ("msg", Field::Message),
        ("prefix", Field::Unit),
        ("tf-path", Field::Program),
        ("tf-command-args", Field::Arguments),
        ("tf-command", Field::Command),
    ];
    if let Some((field, rest)) = fields.iter().find_map(|(name, field)| Some((field, source.strip_prefix(name)?))) {
        return Ok((Piece { field: field.clone(), ..Piece::default() }, rest));
    }
    match source.chars().next() {
        Some('(') => Ok((Piece::default(), source)),
        Some(' ') => Ok((text("%"), source)),
        Some('%') => Ok((text("%"), &source[1..])),
        Some('t') => Ok((text("\t"), &source[1..])),
        Some('n') => Ok((text("\n"), &source[1..])),
        _ => Err(format!("`%{source}` starts with none of these: {}", fields.map(|(name, _)| name).join(", "))),
    }
}

impl Piece {
    /// Reads `name=value, …)` and gives what follows.
    fn take_options<'a>(&mut self, mut rest: &'a str) -> Result<&'a str, String> {
        loop {
            rest = rest.trim_start_matches([' ', ',']);
            if let Some(after) = rest.strip_prefix(')') {
                return Ok(after);
            }
            let unfinished = || format!("expected `name=value` and then `)`, at `{rest}`");
            let (name, after) = rest.split_once('=').ok_or_else(unfinished)?;
            let after = after.trim_start_matches(' ');
            let (value, after) = match after.chars().next() {
                Some(quote @ ('\'' | '"')) => after[1..].split_once(quote),
                _ => after.find([',', ')']).map(|end| (after[..end].trim(), &after[end..])),
            }
            .ok_or_else(unfinished)?;
            self.set(name.trim(), value).map_err(|expected| format!("in `{name}={value}`: expected {expected}"))?;
            rest = after;
        }
    }

    /// Fails with what was expected instead.
    fn set(&mut self, option: &str, value: &str) -> Result<(), String> {
        match (option, &mut self.field) {
            ("format", Field::Time(format)) => *format = strftime_format(value),
            ("format", Field::Level(form)) => *form = choice(value)?,
            ("path", _) => self.path = Some(choice(value)?),
            ("content", _) => self.content = Some(value.to_owned()),
            ("escape", _) if value == "json" => self.escapes_json = true,
            ("escape", _) => return Err("json".to_owned()),
            ("case", _) => self.case = Some(choice(value)?),
            ("width", _) => self.width = Some(value.parse().map_err(|_| "a number")?),
            ("align", _) => self.align = choice(value)?,
            ("prefix", _) => self.prefix = value.to_owned(),
            ("suffix", _) => self.suffix = value.to_owned(),
            ("color", _) => self.color = Some(color(value)?),
            _ => return Err("align, case, color, content, escape, path, prefix, suffix or width".to_owned()),
        }
        Ok(())
    }
}

fn choice<T: ValueEnum>(value: &str) -> Result<T, String> {
    T::from_str(value, false).map_err(|_| {
        let names = T::value_variants().iter().filter_map(T::to_possible_value);
        format!("one of {}", names.map(|it| it.get_name().to_owned()).collect::<Vec<_>>().join(", "))
    })
}

fn color(value: &str) -> Result<Color, String> {
    const NAMES: [&str; 8] = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
    let (name, brightness) = value.strip_prefix("light-").map_or((value, 0), |name| (name, 8));
    let named = NAMES.into_iter().zip(0..).find(|(known, _)| *known == name).map(|(_, code)| code + brightness);
    match (value, named.or(value.parse().ok()).map(Ansi256Color)) {
        ("preset", _) => Ok(Color::ByLevel),
        ("gradient", _) => Ok(Color::ByText),
        ("disable", _) => Ok(Color::None),
        (_, Some(color)) => Ok(Color::Fixed(color.into_ansi().map_or(color.into(), Into::into))),
        (_, None) => {
            Err(format!("0 to 255, preset, gradient, disable, or {}, with or without light-", NAMES.join(", ")))
        }
    }
}

/// Terragrunt's notation for times is PHP's, with a few whole formats by name.
fn strftime_format(mut rest: &str) -> String {
    #[rustfmt::skip]
    const NOTATION: [(&str, &str); 26] = [
        ("rfc3339-nano", "%FT%T%.f%:z"), ("rfc3339", "%FT%T%:z"),
        ("date-time", "%F %T"), ("date-only", "%F"), ("time-only", "%T"),
        ("Y", "%Y"), ("y", "%y"), ("m", "%m"), ("n", "%-m"), ("M", "%b"), ("d", "%d"), ("j", "%-d"), ("D", "%a"),
        ("H", "%H"), ("h", "%I"), ("g", "%-I"), ("A", "%p"), ("a", "%P"), ("i", "%M"), ("s", "%S"),
        ("v", ".%3f"), ("u", ".%6f"), ("T", "%Z"), ("O", "%z"), ("P", "%:z"), ("%", "%%"),
    ];
    let mut format = String::new();
    while !rest.is_empty() {
        let literal = &rest[..rest.ceil_char_boundary(1)];
        let (from, to) = NOTATION.into_iter().find(|(from, _)| rest.starts_with(from)).unwrap_or((literal, literal));
        format.push_str(to);
        rest = &rest[from.len()..];
    }
    format
}
