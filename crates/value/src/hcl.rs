//! Values as HCL text, laid out as HCL's own writer lays them out.

use unicode_segmentation::UnicodeSegmentation;

use crate::text::{is_printable, push_unicode_escape};
use crate::{Kind, Marks, Value};

/// `value` as an expression, with no final newline. Marks are ignored, and an unknown is `""`, as in `render`.
pub fn to_string(value: &Value) -> String {
    Writer::write(value, false)
}

/// Like [`to_string`], for people: `(sensitive)` and `(unknown)` stand in for such parts.
pub fn to_redacted_string(value: &Value) -> String {
    Writer::write(value, true)
}

/// `text` as a quoted string that reads back unchanged.
pub fn quote(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    write_string(text, &mut quoted);
    quoted
}

fn write_string(text: &str, out: &mut String) {
    out.push('"');
    for (index, c) in text.char_indices() {
        match c {
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            '"' | '\\' => out.extend(['\\', c]),
            '$' | '%' if text[index + 1..].starts_with('{') => out.extend([c, c]),
            _ if is_printable(c) => out.push(c),
            _ => push_unicode_escape(c, out),
        }
    }
    out.push('"');
}

#[derive(Default)]
struct Line {
    key: String,
    text: String,
    /// How many more brackets the line opens than it closes.
    opened: isize,
}

struct Writer {
    finished: Vec<Line>,
    line: Line,
    redact: bool,
}

impl Writer {
    fn write(value: &Value, redact: bool) -> String {
        let mut writer = Self { finished: Vec::new(), line: Line::default(), redact };
        writer.value(value);
        writer.end_line();
        lay_out(&writer.finished)
    }

    fn value(&mut self, value: &Value) {
        let text = &mut self.line.text;
        match value.kind() {
            _ if self.redact && value.marks().contains(Marks::SENSITIVE) => text.push_str("(sensitive)"),
            Kind::Unknown(_) => text.push_str(if self.redact { "(unknown)" } else { "\"\"" }),
            Kind::Null(_) => text.push_str("null"),
            Kind::Bool(value) => text.push_str(&value.to_string()),
            Kind::Number(number) => text.push_str(&number.to_string()),
            Kind::String(string) => write_string(string, text),
            Kind::List(elements) | Kind::Set(elements) | Kind::Tuple(elements) => {
                self.bracket('[', 1);
                for (index, element) in elements.iter().enumerate() {
                    self.line.text.push_str(if index > 0 { ", " } else { "" });
                    self.value(element);
                }
                self.bracket(']', -1);
            }
            Kind::Map(entries) | Kind::Object(entries) => {
                self.bracket('{', 1);
                for (index, (key, member)) in entries.iter().enumerate() {
                    self.end_line();
                    // A bare `for` in first place would begin a `for` expression.
                    if is_identifier(key) && (index > 0 || key != "for") {
                        self.line.key.push_str(key);
                    } else {
                        write_string(key, &mut self.line.key);
                    }
                    self.value(member);
                }
                if !entries.is_empty() {
                    self.end_line();
                }
                self.bracket('}', -1);
            }
        }
    }

    fn bracket(&mut self, bracket: char, opened: isize) {
        self.line.text.push(bracket);
        self.line.opened += opened;
    }

    fn end_line(&mut self) {
        self.finished.push(std::mem::take(&mut self.line));
    }
}

/// A line that leaves brackets open indents what follows by one step, however many they are. The `=` of
/// neighbouring one-line entries are aligned.
fn lay_out(lines: &[Line]) -> String {
    let mut out = String::new();
    let mut open: Vec<isize> = Vec::new();
    let is_aligned = |line: &Line| !line.key.is_empty() && line.opened == 0;
    let width = |line: &Line| line.key.graphemes(true).count();
    for group in lines.chunk_by(|a, b| is_aligned(a) && is_aligned(b)) {
        let widest = group.iter().map(width).max().unwrap_or_default();
        for line in group {
            let mut closed = -line.opened;
            while closed > 0
                && let Some(innermost) = open.pop()
            {
                open.extend((innermost > closed).then_some(innermost - closed));
                closed -= innermost;
            }
            out.extend(std::iter::repeat_n("  ", open.len()));
            if !line.key.is_empty() {
                out.push_str(&line.key);
                out.extend(std::iter::repeat_n(' ', widest - width(line)));
                out.push_str(" = ");
            }
            out.extend([&line.text, "\n"]);
            open.extend((line.opened > 0).then_some(line.opened));
        }
    }
    out.pop();
    out
}

fn is_identifier(text: &str) -> bool {
    let mut chars = text.chars();
    chars.next().is_some_and(|c| c == '_' || unicode_ident::is_xid_start(c))
        && chars.all(|c| c == '-' || unicode_ident::is_xid_continue(c))
}
