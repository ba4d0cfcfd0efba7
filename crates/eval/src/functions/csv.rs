//! CSV as Go reads it: a stray quote is an error, and empty lines are skipped.

use value::{SmolStr, Type, Value};

use super::support::bounded_list;
use crate::function::{Error, Result};

/// A byte order mark is dropped, where OpenTofu would make it an invisible part of the first name.
pub(super) fn decode(text: &str) -> Result<Value> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let text = text.strip_suffix('\r').unwrap_or(text).replace("\r\n", "\n");
    let mut reader = Reader { text: &text, rest: &text };
    let names = reader.record().ok_or_else(|| Error::argument(0, "it has no line of column names"))??;
    let mut sorted: Vec<&SmolStr> = names.iter().collect();
    sorted.sort();
    if let Some([name, _]) = sorted.array_windows().find(|[a, b]| a == b) {
        return Err(Error::argument(0, format!("two columns are named {name:?}")));
    }
    let rows = std::iter::from_fn(|| {
        Some(reader.record()?.and_then(|fields| match fields.len() == names.len() {
            true => Ok(Value::object(names.iter().cloned().zip(fields.into_iter().map(Value::from)))),
            false => Err(reader.error(&format!("there are {} fields, but {} columns", fields.len(), names.len()))),
        }))
    });
    bounded_list(Type::object(names.iter().map(|name| (name.clone(), Type::String))), rows)
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
}

impl Reader<'_> {
    fn record(&mut self) -> Option<Result<Vec<SmolStr>>> {
        self.rest = self.rest.trim_start_matches('\n');
        (!self.rest.is_empty()).then(|| {
            let mut fields = vec![self.field()?];
            while self.eat(',') {
                fields.push(self.field()?);
            }
            match self.rest.chars().next() {
                None | Some('\n') => Ok(fields),
                _ => Err(self.error("a field with a `\"` must be in quotes as a whole, with the inner ones doubled")),
            }
        })
    }

    fn field(&mut self) -> Result<SmolStr> {
        if !self.eat('"') {
            let field;
            (field, self.rest) = self.rest.split_at(self.rest.find([',', '\n', '"']).unwrap_or(self.rest.len()));
            return Ok(field.into());
        }
        let mut field = String::new();
        loop {
            let part;
            (part, self.rest) = self.rest.split_once('"').ok_or_else(|| self.error("a `\"` is never closed"))?;
            field.push_str(part);
            if !self.eat('"') {
                return Ok(field.into());
            }
            field.push('"');
        }
    }

    fn eat(&mut self, c: char) -> bool {
        self.rest.strip_prefix(c).map(|rest| self.rest = rest).is_some()
    }

    fn error(&self, reason: &str) -> Error {
        let line = self.text[..self.text.len() - self.rest.len()].matches('\n').count() + 1;
        let header = self.text.lines().next().unwrap_or_default();
        let cause = if header.contains('\r') {
            "; a line ends with LF or CRLF, not with a carriage return alone"
        } else if !header.contains(',') && header.contains([';', '\t']) {
            "; only commas separate fields, not semicolons or tabs"
        } else {
            ""
        };
        Error::argument(0, format!("invalid CSV at line {line}: {reason}{cause}"))
    }
}
