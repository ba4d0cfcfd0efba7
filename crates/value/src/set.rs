//! The order of a set's elements, which shows in every list, loop and encoding made from it.

use crate::text::{is_printable, push_unicode_escape};
use crate::{Kind, Notation, Number, SmolStr, Value};

/// Sorts `elements` and drops repeats. An element with an unknown part repeats nothing.
pub(crate) fn arrange(elements: Vec<Value>) -> Vec<Value> {
    let mut ranked: Vec<(Rank, Value)> = elements.into_iter().map(|element| (rank(&element), element)).collect();
    ranked.sort_by(|a, b| a.0.cmp(&b.0));
    let mut distinct: Vec<Value> = Vec::with_capacity(ranked.len());
    for alike in ranked.chunk_by(|a, b| a.0 == b.0) {
        let first = distinct.len();
        for (_, element) in alike {
            let repeats = |kept: &Value| kept.equals(element) == Some(true);
            if !element.is_wholly_known() || !distinct[first.saturating_sub(1)..].iter().any(repeats) {
                distinct.push(element.clone());
            }
        }
    }
    distinct
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Bool(bool),
    Number(Number),
    String(SmolStr),
    Compound(String),
    Unknown,
    Null,
}

fn rank(element: &Value) -> Rank {
    match element.kind() {
        Kind::Null(_) => Rank::Null,
        Kind::Unknown(_) => Rank::Unknown,
        Kind::Bool(value) => Rank::Bool(*value),
        Kind::Number(number) => Rank::Number(number.clone()),
        Kind::String(text) => Rank::String(text.clone()),
        _ => {
            let mut key = String::new();
            write_key(element, &mut key);
            Rank::Compound(key)
        }
    }
}

/// go-cty orders compound elements by the text that it hashes them by, so `[10]` precedes `[2]`.
fn write_key(value: &Value, key: &mut String) {
    let mut enclose = |open, close| {
        key.push(open);
        for (index, member) in value.members().enumerate() {
            if let Kind::Map(entries) = value.kind() {
                write_quoted(&entries[index].0, key);
                key.push(':');
            }
            write_key(member, key);
            key.push(';');
        }
        key.push(close);
    };
    match value.kind() {
        Kind::List(_) | Kind::Set(_) => enclose('[', ']'),
        Kind::Tuple(_) | Kind::Object(_) => enclose('<', '>'),
        Kind::Map(_) => enclose('{', '}'),
        Kind::Null(_) => key.push('~'),
        Kind::Unknown(_) => key.push('?'),
        Kind::Bool(value) => key.push(if *value { 'T' } else { 'F' }),
        Kind::Number(number) => key.push_str(&number.format(Notation::General, Some(10))),
        Kind::String(text) => write_quoted(text, key),
    }
}

/// As Go's `%q`.
fn write_quoted(text: &str, key: &mut String) {
    key.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => key.extend(['\\', c]),
            '\x07'..='\r' => key.extend(['\\', char::from(b"abtnvfr"[c as usize - 7])]),
            _ if is_printable(c) => key.push(c),
            _ if c.is_ascii() => key.push_str(&format!("\\x{:02x}", u32::from(c))),
            _ => push_unicode_escape(c, key),
        }
    }
    key.push('"');
}
