use value::{Kind, Type, Value};

use super::Context;
use super::support::expect;
use crate::function::{Error, Result};

crate::functions! {
    pub(super) static FUNCTIONS for Context<'_>;

    /// Only in units. Replaces the nulls in `input` with the values at the same places in `defaults`. One default
    /// serves all the elements of a list, set or map.
    fn defaults(#[accepts(Null)] input: &Value, defaults: &Value) -> Result<Value> {
        expect(0, input, "an object or a collection", |ty| !ty.is_primitive())?;
        filled(input, Some(defaults)).map_err(|reason| Error::argument(1, reason))
    }

    /// Converts a bool, `"true"` or `"false"` to a bool. Null stays null, as in all the `to` functions.
    fn tobool(#[accepts(Null, Unknown, Marked)] value: &Value) -> Result<Value> {
        convert(value, &Type::Bool)
    }

    /// Converts a set or tuple to a list, and its elements to the type that they share.
    fn tolist(#[accepts(Null, Unknown, Marked)] value: &Value) -> Result<Value> {
        convert(value, &Type::list(Type::Dynamic))
    }

    /// Converts an object to a map, and its members to the type that they share.
    fn tomap(#[accepts(Null, Unknown, Marked)] value: &Value) -> Result<Value> {
        convert(value, &Type::map(Type::Dynamic))
    }

    /// Converts a string in decimal notation to a number.
    fn tonumber(#[accepts(Null, Unknown, Marked)] value: &Value) -> Result<Value> {
        convert(value, &Type::Number)
    }

    /// Converts a list or tuple to a set, which drops its order and its repeats.
    fn toset(#[accepts(Null, Unknown, Marked)] value: &Value) -> Result<Value> {
        convert(value, &Type::set(Type::Dynamic))
    }

    /// Converts a number or a bool to a string.
    fn tostring(#[accepts(Null, Unknown, Marked)] value: &Value) -> Result<Value> {
        convert(value, &Type::String)
    }
}

fn convert(value: &Value, ty: &Type) -> Result<Value> {
    let converted = value.convert(ty).map_err(|error| Error::argument(0, error))?;
    // OpenTofu forgets here what it knew of an unknown.
    Ok(if value.is_known() { converted } else { Value::unknown(ty.clone()).with_marks(value.marks()) })
}

fn filled(input: &Value, default: Option<&Value>) -> Result<Value, String> {
    let all = |members: &mut dyn Iterator<Item = (&Value, Option<&Value>)>| {
        members.map(|(member, default)| filled(member, default)).collect::<Result<Vec<_>, _>>()
    };
    let misfit = |default: &Value| format!("{} cannot be the default for {}", default.describe(), input.describe());
    let mut members = match (input.kind(), default) {
        (Kind::Null(Type::List(_) | Type::Set(_)), _) => return emptied(Value::tuple([]), input),
        (Kind::Null(Type::Map(_)), _) => return emptied(Value::empty_object(), input),
        (Kind::Null(ty), Some(default)) if ty.is_primitive() || *ty == Type::Dynamic => {
            return default.convert(ty).map_err(|error| error.to_string());
        }
        (Kind::Object(entries), _) => {
            if let Some(default) = default {
                let names = default.entries().ok_or_else(|| misfit(default))?;
                if let Some((name, _)) = names.iter().find(|(name, _)| input.get(name).is_none()) {
                    return Err(format!("the input has no attribute `{name}`"));
                }
            }
            all(&mut entries.iter().map(|(name, member)| (member, default.and_then(|default| default.get(name)))))?
        }
        (Kind::Tuple(elements), Some(default)) => {
            let defaults = default.elements().filter(|defaults| defaults.len() == elements.len());
            all(&mut elements.iter().zip(defaults.ok_or_else(|| misfit(default))?.iter().map(Some)))?
        }
        _ => all(&mut input.members().map(|member| (member, default)))?,
    }
    .into_iter();
    // An untyped null in a list keeps the list's type only if it stays null.
    let rebuilt = input.map_members(|member| match members.next() {
        Some(filled) if filled.has_type_of(member) || input.shape().element().is_none() => filled,
        _ => member.clone(),
    });
    Ok(rebuilt)
}

/// A null collection becomes an empty one.
fn emptied(empty: Value, null: &Value) -> Result<Value, String> {
    empty.convert(&null.ty()).map_err(|error| error.to_string())
}
