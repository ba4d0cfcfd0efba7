mod verb;

use value::{Type, Unknown, Value};

use self::verb::Verb;
use super::Context;
use super::support::bounded_list;
use crate::expression::certain_prefix;
use crate::function::{Error, Perhaps, Rest, Result};

crate::functions! {
    pub(super) static FUNCTIONS for Context<'_>;

    /// Fills the verbs of `template` with `values`, as `printf` does. A verb is `%`, any of the flags `+-0#` and space,
    /// a width, a `.precision`, an `[index]` from one, and a letter: `v` any value, `s` text, `q` quoted text, `t` a
    /// bool, `d` `b` `o` `x` `X` a whole number, `f` `e` `E` `g` `G` a number. `%#v` gives JSON and `%%` a percent sign.
    fn format(template: &str, #[accepts(Null, Unknown)] values: Rest<&Value>) -> Result<Perhaps<String>> {
        if values.iter().all(|value| value.is_wholly_known()) {
            return fill(template, &values).map(Perhaps::Known);
        }
        let prefix = template.split_once('%').map_or("", |(prefix, _)| prefix);
        Ok(Perhaps::Unknown(Unknown { prefix: certain_prefix(prefix), ..Unknown::not_null(Type::String) }.into()))
    }

    /// Calls `format` once for each element of the lists among `values`, which must be of one length. The other
    /// values are the same every time.
    fn formatlist(template: &str, #[accepts(Null, Unknown)] values: Rest<&Value>) -> Result<Value> {
        let mut length = None;
        for (index, value) in values.iter().enumerate() {
            let Some(own) = value.elements().map(<[_]>::len).filter(|_| has_known_length(value)) else { continue };
            let first = *length.get_or_insert(own);
            if own != first {
                return Err(Error::argument(index + 1, format!("it has {own} elements, but an earlier list has {first}")));
            }
        }
        if !values.iter().all(|value| has_known_length(value)) {
            return Ok(Unknown::not_null(Type::list(Type::String)).into());
        }
        let line = |index: usize| {
            let row: Vec<&Value> = values.iter().map(|&value| value.elements().map_or(value, |all| &all[index])).collect();
            match row.iter().all(|value| value.is_wholly_known()) {
                true => fill(template, &row).map(Value::from),
                false => Ok(Unknown::not_null(Type::String).into()),
            }
        };
        bounded_list(Type::String, (0..length.unwrap_or(1)).map(line))
    }
}

/// Whether it is certain how many lines `value` asks for.
fn has_known_length(value: &Value) -> bool {
    match value.as_unknown() {
        Some(unknown) => !(value.is_untyped() || unknown.ty.is_sequence()),
        None => value.length_range().is_none_or(|(least, most)| least == most),
    }
}

fn fill(template: &str, values: &[&Value]) -> Result<String> {
    let mut text = String::with_capacity(template.len());
    let (mut rest, mut next, mut used) = (template, 0, 0);
    while let Some((plain, after)) = rest.split_once('%') {
        text.push_str(plain);
        if let Some(after) = after.strip_prefix('%') {
            text.push('%');
            rest = after;
            continue;
        }
        rest = after;
        let verb = Verb::parse(&mut rest)
            .ok_or_else(|| Error::argument(0, "a `%` starts no verb; write `%%` for the sign"))?;
        let index = verb.index.unwrap_or(next);
        let missing = || Error::new(format!("the template needs value {}, but there are {}", index + 1, values.len()));
        let value = values.get(index).ok_or_else(missing)?;
        Error::check_length(text.len().saturating_add(verb.least_size()))?;
        let written = &after[..after.len() - rest.len()];
        verb.write(value, &mut text)
            .map_err(|reason| Error::argument(index + 1, format!("for `%{written}`, {reason}")))?;
        next = index + 1;
        used = used.max(next);
    }
    if used < values.len() {
        return Err(Error::argument(used + 1, "no verb of the template uses it"));
    }
    Ok(text + rest)
}
