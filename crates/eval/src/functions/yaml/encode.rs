//! Writes a value as YAML, with the layout and the line folding of OpenTofu's `yamlencode`.

use std::iter::repeat_n;

use value::{Entry, Kind, MAX_TEXT, Value};

use super::ESCAPES;

const INDENT: usize = 2;
/// A quoted string is folded at its first space past this column.
const WIDTH: usize = 80;
/// A key of more bytes is written after a `?`.
const MAX_SIMPLE_KEY: usize = 128;

/// `value` must be wholly known. Gives `None` when the text would pass the size limit.
pub(crate) fn encode(value: &Value) -> Option<String> {
    let mut writer = Writer { text: String::new(), column: 0 };
    writer.node(value, 0);
    writer.start_line(0);
    if matches!(value.kind(), Kind::Null(_) | Kind::Bool(_) | Kind::Number(_)) {
        writer.write("...\n");
    }
    (writer.text.len() <= MAX_TEXT).then_some(writer.text)
}

struct Writer {
    text: String,
    column: usize,
}

impl Writer {
    /// Writes `value` from the current place on, with its later lines at `indent`.
    fn node(&mut self, value: &Value, indent: usize) {
        match value.kind() {
            Kind::Null(_) | Kind::Unknown(_) => self.write("null"),
            Kind::Bool(value) => self.write(if *value { "true" } else { "false" }),
            Kind::Number(number) => self.write(&number.to_string()),
            Kind::String(text) => self.string(text, indent.max(INDENT)),
            Kind::List(elements) | Kind::Set(elements) | Kind::Tuple(elements) => self.sequence(elements, indent),
            Kind::Map(entries) | Kind::Object(entries) => self.mapping(entries, indent),
        }
    }

    fn sequence(&mut self, elements: &[Value], indent: usize) {
        if elements.is_empty() {
            self.write("[]");
        }
        for (index, element) in elements.iter().enumerate() {
            if index > 0 {
                self.start_line(indent);
            }
            self.write("- ");
            self.node(element, indent + INDENT);
        }
    }

    fn mapping(&mut self, entries: &[Entry], indent: usize) {
        if entries.is_empty() {
            self.write("{}");
        }
        for (index, (key, value)) in entries.iter().enumerate() {
            if index > 0 {
                self.start_line(indent);
            }
            let mut value_indent = indent + INDENT;
            if key.len() > MAX_SIMPLE_KEY || key.contains(is_line_break) {
                self.write("? ");
                self.string(key, indent + INDENT);
                self.start_line(indent);
                self.write(": ");
            } else if value.members().next().is_none() {
                self.quoted(key, None);
                self.write(": ");
            } else {
                self.quoted(key, None);
                self.write(":");
                value_indent = if value.elements().is_some() { indent } else { value_indent };
                self.start_line(value_indent);
            }
            self.node(value, value_indent);
        }
    }

    fn string(&mut self, text: &str, indent: usize) {
        let ends_line_with_space = || text.split(is_line_break).any(|line| line.ends_with(' '));
        if text.contains('\n') && text.chars().all(is_printable) && !ends_line_with_space() {
            self.literal(text, indent);
        } else {
            self.quoted(text, Some(indent));
        }
    }

    fn literal(&mut self, text: &str, indent: usize) {
        self.write(if text.starts_with(|c| c == ' ' || is_line_break(c)) { "|2" } else { "|" });
        self.write(match text.strip_suffix(is_line_break) {
            None => "-",
            Some(rest) if rest.is_empty() || rest.ends_with(is_line_break) => "+",
            Some(_) => "",
        });
        self.start_line(0);
        for line in text.split_inclusive(is_line_break) {
            if !line.starts_with(is_line_break) {
                self.start_line(indent);
            }
            self.write(line);
            if line.ends_with(is_line_break) {
                self.column = 0;
            }
        }
    }

    /// Folds long lines when there is an indentation for them.
    fn quoted(&mut self, text: &str, indent: Option<usize>) {
        // OpenTofu escapes every character of a string that starts with a byte order mark.
        let escapes_all = text.starts_with('\u{feff}');
        self.push('"');
        for (offset, c) in text.char_indices() {
            let may_fold = || self.column > WIDTH && offset > 0 && offset + 1 < text.len();
            match (c, indent) {
                _ if escapes_all => self.write(&escape(c)),
                (' ', Some(indent)) if may_fold() && !text[..offset].ends_with(' ') => {
                    self.start_line(indent);
                    if text[offset + 1..].starts_with(' ') {
                        self.push('\\');
                    }
                }
                _ if is_printable(c) && !is_line_break(c) && c != '"' && c != '\\' => self.push(c),
                _ => self.write(&escape(c)),
            }
        }
        self.push('"');
    }

    /// Indentation is what can make the text far larger than the value, so it stops at the size limit.
    fn start_line(&mut self, indent: usize) {
        if self.column > 0 {
            self.text.push('\n');
        }
        if self.text.len() <= MAX_TEXT {
            self.text.extend(repeat_n(' ', indent));
        }
        self.column = indent;
    }

    fn write(&mut self, text: &str) {
        self.text.push_str(text);
        self.column += text.chars().count();
    }

    fn push(&mut self, c: char) {
        self.text.push(c);
        self.column += 1;
    }
}

fn escape(c: char) -> String {
    match (ESCAPES.iter().find(|(_, meaning)| *meaning == c), u32::from(c)) {
        (Some(&(letter, _)), _) => format!("\\{}", char::from(letter)),
        (None, code @ ..=0xff) => format!("\\x{code:02X}"),
        (None, code @ ..=0xffff) => format!("\\u{code:04X}"),
        (None, code) => format!("\\U{code:08X}"),
    }
}

fn is_printable(c: char) -> bool {
    matches!(c, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && c != '\u{feff}'
}

fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}
