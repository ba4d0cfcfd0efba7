use value::{SmolStr, Type, Unknown, Value, json};

use super::{Context, csv, yaml};
use crate::function::{Error, Of, Perhaps, Result};

crate::functions! {
    pub(super) static FUNCTIONS for Context<'_>;

    /// Reads CSV into a list of objects of strings. The first line names the attributes. A byte order mark is ignored.
    fn csvdecode(text: &str) -> Result<Value> {
        csv::decode(text)
    }

    /// Reads JSON. An array becomes a tuple, and numbers keep every digit.
    fn jsondecode(#[accepts(Unknown)] text: Of<&str>) -> Result<Value> {
        match text.as_str() {
            Some(text) if text.starts_with('\u{feff}') => Err(Error::argument(0, BYTE_ORDER_MARK)),
            Some(text) => json::decode(text).map_err(|error| match error {
                json::ReadError::TooLarge => Error::TooLarge,
                json::ReadError::TooDeep => Error::TooDeep,
                other => Error::argument(0, other),
            }),
            None => json_type(text.as_unknown().map_or("", |unknown| &unknown.prefix)).map(Value::unknown),
        }
    }

    /// Writes `value` as JSON on one line, with sorted keys. `<`, `>` and `&` are escaped.
    fn jsonencode(#[accepts(Null, Unknown)] value: &Value) -> Result<Perhaps<String>> {
        if value.is_wholly_known() {
            return json::to_string(value).map(Perhaps::Known).map_err(|error| match error {
                json::WriteError::TooLarge => Error::TooLarge,
                other => Error::argument(0, other),
            });
        }
        let prefix = SmolStr::new_static(match value.shape() {
            _ if value.may_be_null() => "",
            Type::String => "\"",
            ty if ty.is_mapping() => "{",
            ty if ty.is_sequence() => "[",
            _ => "",
        });
        Ok(Perhaps::Unknown(Unknown { prefix, ..Unknown::not_null(Type::String) }.into()))
    }

    /// Reads one YAML 1.1 document. Without quotes, `yes`, `no`, `on`, `off`, `y` and `n` are bools, and a date becomes
    /// an RFC 3339 timestamp. `<<` merges one mapping, and of two equal keys the later wins.
    fn yamldecode(text: &str) -> Result<Value> {
        yaml::decode(text)
    }

    /// Writes `value` as YAML in block style, with sorted keys and quoted strings.
    fn yamlencode(#[accepts(Null)] value: &Value) -> Result<String> {
        yaml::encode(value).ok_or(Error::TooLarge)
    }
}

const BYTE_ORDER_MARK: &str =
    r#"it starts with a byte order mark (BOM); save the file without one, or use `trimprefix(text, "\uFEFF")`"#;

/// What the start of a JSON text tells of its type.
fn json_type(prefix: &str) -> Result<Type> {
    match prefix.trim_start().chars().next() {
        None | Some('{' | '[' | 'n') => Ok(Type::Dynamic),
        Some('"') => Ok(Type::String),
        Some('t' | 'f') => Ok(Type::Bool),
        Some('-' | '.' | '0'..='9') => Ok(Type::Number),
        Some(other) => Err(Error::argument(0, format!("JSON cannot start with {other:?}"))),
    }
}
