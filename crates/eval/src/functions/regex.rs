use pattern::{Match, Regex};
use value::{Type, Unknown, Value};

use super::Context;
use super::support::bounded_list;
use crate::function::{Error, Of, Result};

crate::functions! {
    pub(super) static FUNCTIONS for Context<'_>;

    /// Gives the first match of `pattern`, in Go's syntax, and fails if there is none. The result is the matched text,
    /// or a tuple of the groups if the pattern has some, or an object if they have names.
    fn regex(&context, pattern: &str, #[accepts(Unknown)] text: Of<&str>) -> Result<Value> {
        let regex = context.files.regexes().get(pattern).map_err(|error| Error::argument(0, error))?;
        let ty = match_type(&regex)?;
        let Some(text) = text.as_str() else { return Ok(Unknown::not_null(ty).into()) };
        let found = regex.matches(text).next().ok_or_else(|| Error::new("the pattern matches nowhere in the text"))?;
        Ok(match_value(&regex, &found))
    }

    /// Gives a list of all the matches of `pattern`, each in the form that `regex` gives.
    fn regexall(&context, pattern: &str, #[accepts(Unknown)] text: Of<&str>) -> Result<Value> {
        let regex = context.files.regexes().get(pattern).map_err(|error| Error::argument(0, error))?;
        let ty = match_type(&regex)?;
        let Some(text) = text.as_str() else { return Ok(Unknown::not_null(Type::list(ty)).into()) };
        bounded_list(ty, regex.matches(text).map(|found| Ok(match_value(&regex, &found))))
    }
}

fn match_type(regex: &Regex) -> Result<Type> {
    let names = regex.group_names();
    match names.iter().flatten().count() {
        _ if names.is_empty() => Ok(Type::String),
        0 => Ok(Type::tuple(names.iter().map(|_| Type::String))),
        named if named == names.len() => Ok(Type::object(names.iter().flatten().map(|name| (name, Type::String)))),
        _ => Err(Error::argument(0, "either all groups have names or none does; `(?:...)` only groups")),
    }
}

fn match_value(regex: &Regex, found: &Match) -> Value {
    let group = |number| found.group(number).map_or(Value::null(Type::String), Value::from);
    match regex.group_names() {
        [] => group(0),
        names @ [None, ..] => Value::tuple((1..=names.len()).map(group)),
        names => Value::object(names.iter().flatten().zip((1..).map(group))),
    }
}
