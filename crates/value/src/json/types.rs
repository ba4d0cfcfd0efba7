//! Types as JSON, and JSON that comes with its type, as in a state file and `output -json`.

use std::sync::Arc;

use super::{ReadError, parse};
use crate::{Attribute, ConvertError, Kind, SmolStr, Type, Value};

/// Reads `text` as a value of type `ty`.
pub fn parse_typed(text: &str, ty: &Type) -> Result<Value, ReadError> {
    with_type(&parse(text)?, ty)
}

/// Reads a type such as `["list","string"]`.
pub fn parse_type(text: &str) -> Result<Type, ReadError> {
    type_from_value(&parse(text)?)
}

/// Gives the type `ty` to JSON that is already parsed.
pub fn with_type(json: &Value, ty: &Type) -> Result<Value, ReadError> {
    Ok(complete(json, ty)?.convert(ty)?)
}

/// Undoes what the encoding does beyond conversion: an attribute may be left out when it is null, and where the
/// type says `any` a value is wrapped together with its own type.
fn complete(json: &Value, ty: &Type) -> Result<Value, ReadError> {
    let mismatch = |reason: &str| ReadError::Mismatch(ConvertError::new(reason));
    match (json.kind(), ty) {
        (Kind::Null(_), _) => Ok(json.clone()),
        (_, Type::Dynamic) => match (json.get("value"), json.get("type")) {
            (Some(value), Some(ty)) => with_type(value, &type_from_value(ty)?),
            _ => Err(mismatch("expected an object with `value` and `type`")),
        },
        (Kind::Tuple(elements), Type::List(element) | Type::Set(element)) if !element.is_primitive() => {
            elements.iter().map(|json| complete(json, element)).collect::<Result<Vec<_>, _>>().map(Value::tuple)
        }
        (Kind::Tuple(elements), Type::Tuple(types)) if elements.len() == types.len() => {
            let completed = elements.iter().zip(types.iter()).map(|(json, ty)| complete(json, ty));
            completed.collect::<Result<Vec<_>, _>>().map(Value::tuple)
        }
        (Kind::Object(entries), Type::Map(element)) if !element.is_primitive() => {
            let completed = entries.iter().map(|(key, json)| Ok((key.clone(), complete(json, element)?)));
            completed.collect::<Result<Vec<_>, _>>().map(Value::object)
        }
        (Kind::Object(entries), Type::Object(attributes)) => {
            if entries.iter().any(|(key, _)| !attributes.contains_key(key)) {
                return Err(mismatch("an object has an attribute that its type lacks"));
            }
            let completed = attributes.iter().map(|(name, attribute)| {
                Ok((name.clone(), json.get(name).map_or(Ok(Value::NULL), |json| complete(json, &attribute.ty))?))
            });
            completed.collect::<Result<Vec<_>, _>>().map(Value::object)
        }
        _ => Ok(json.clone()),
    }
}

/// The type that parsed JSON describes.
pub fn type_from_value(json: &Value) -> Result<Type, ReadError> {
    read_type(json).ok_or(ReadError::NotAType)
}

fn read_type(json: &Value) -> Option<Type> {
    let Some(parts) = json.elements() else {
        return match json.as_str()? {
            "dynamic" => Some(Type::Dynamic),
            "bool" => Some(Type::Bool),
            "number" => Some(Type::Number),
            "string" => Some(Type::String),
            _ => None,
        };
    };
    match (parts.first()?.as_str()?, &parts[1..]) {
        ("list", [element]) => read_type(element).map(Type::list),
        ("set", [element]) => read_type(element).map(Type::set),
        ("map", [element]) => read_type(element).map(Type::map),
        ("tuple", [elements]) => {
            elements.elements()?.iter().map(read_type).collect::<Option<Vec<_>>>().map(Type::tuple)
        }
        ("object", [attributes, optional @ ..]) => {
            let is_optional = |name: &str| optional.iter().flat_map(Value::members).any(|n| n.as_str() == Some(name));
            let attribute = |(name, ty): &(SmolStr, Value)| {
                Some((name.clone(), Attribute { ty: read_type(ty)?, optional: is_optional(name) }))
            };
            Some(Type::Object(Arc::new(attributes.entries()?.iter().map(attribute).collect::<Option<_>>()?)))
        }
        _ => None,
    }
}

/// The value whose JSON describes `ty`.
pub fn type_to_value(ty: &Type) -> Value {
    let pair = |name: &str, content: Value| Value::tuple([name.into(), content]);
    match ty {
        Type::Dynamic => "dynamic".into(),
        Type::Bool | Type::Number | Type::String => ty.to_string().into(),
        Type::List(element) => pair("list", type_to_value(element)),
        Type::Set(element) => pair("set", type_to_value(element)),
        Type::Map(element) => pair("map", type_to_value(element)),
        Type::Tuple(elements) => pair("tuple", Value::tuple(elements.iter().map(type_to_value))),
        Type::Object(attributes) => {
            let types = attributes.iter().map(|(name, attribute)| (name.clone(), type_to_value(&attribute.ty)));
            let optional = attributes.iter().filter(|(_, attribute)| attribute.optional).map(|(name, _)| name.clone());
            let optional = Some(Value::string_list(optional)).filter(|names| names.members().next().is_some());
            Value::tuple(["object".into(), Value::object(types)].into_iter().chain(optional))
        }
    }
}
