use std::fmt::Write;

use crate::{Kind, MAX_SIZE, Number, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// As `jsonencode`: numbers keep every digit, and an unknown is an error.
    Exact,
    /// As `terragrunt render`: numbers are rounded to doubles, and an unknown is `""`.
    Rendered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WriteError {
    #[error("a value that is not known yet cannot be written as JSON")]
    Unknown,
    #[error("an infinite number cannot be written as JSON")]
    Infinite,
    #[error("the JSON would be larger than the limit of {} MiB", MAX_SIZE >> 20)]
    TooLarge,
}

/// [`write`] in the exact style.
pub fn to_string(value: &Value) -> Result<String, WriteError> {
    let mut out = String::new();
    write(value, Style::Exact, &mut out)?;
    Ok(out)
}

/// Appends `value` on one line, with sorted keys. Marks are ignored: what is sensitive is written too.
pub fn write(value: &Value, style: Style, out: &mut String) -> Result<(), WriteError> {
    match value.kind() {
        Kind::Null(_) => out.push_str("null"),
        Kind::Unknown(_) if style == Style::Rendered => out.push_str("\"\""),
        Kind::Unknown(_) => return Err(WriteError::Unknown),
        Kind::Bool(value) => out.push_str(if *value { "true" } else { "false" }),
        Kind::Number(number) => write_number(number, style, out)?,
        Kind::String(text) => write_string(text, out),
        Kind::List(elements) | Kind::Set(elements) | Kind::Tuple(elements) => {
            out.push('[');
            for (index, element) in elements.iter().enumerate() {
                if index > 0 {
                    out.push(',');
                }
                write(element, style, out)?;
            }
            out.push(']');
        }
        Kind::Map(entries) | Kind::Object(entries) => {
            out.push('{');
            for (index, (key, member)) in entries.iter().enumerate() {
                if index > 0 {
                    out.push(',');
                }
                write_string(key, out);
                out.push(':');
                write(member, style, out)?;
            }
            out.push('}');
        }
    }
    if out.len() > MAX_SIZE { Err(WriteError::TooLarge) } else { Ok(()) }
}

fn write_number(number: &Number, style: Style, out: &mut String) -> Result<(), WriteError> {
    if style == Style::Exact && !number.is_infinite() {
        _ = write!(out, "{number}");
        return Ok(());
    }
    // Go's encoder uses an exponent outside these bounds, and signs it.
    match number.to_f64() {
        double if double.is_infinite() => return Err(WriteError::Infinite),
        double if double.abs() >= 1e21 => out.push_str(&format!("{double:e}").replace('e', "e+")),
        double if double.abs() < 1e-6 && double != 0.0 => _ = write!(out, "{double:e}"),
        double => _ = write!(out, "{double}"),
    }
    Ok(())
}

/// Appends `text` in quotes. As in Go, `<`, `>`, `&` and the Unicode line and paragraph separators are escaped.
pub fn write_string(text: &str, out: &mut String) {
    out.reserve(text.len() + 2);
    out.push('"');
    let mut rest = text;
    // The two separators begin with the byte 0xe2.
    while let Some(index) =
        rest.bytes().position(|byte| matches!(byte, ..b' ' | b'"' | b'\\' | b'<' | b'>' | b'&' | 0xe2))
    {
        out.push_str(&rest[..index]);
        let mut after = rest[index..].chars();
        match after.next().unwrap_or_default() {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            '\x08' => out.push_str("\\b"),
            '\x0c' => out.push_str("\\f"),
            c @ (..='\x7f' | '\u{2028}' | '\u{2029}') => crate::text::push_unicode_escape(c, out),
            c => out.push(c),
        }
        rest = after.as_str();
    }
    out.push_str(rest);
    out.push('"');
}
