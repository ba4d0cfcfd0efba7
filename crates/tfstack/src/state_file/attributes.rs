//! A resource's attributes without the provider's schema.

use value::{Type, Value, json};

/// The attributes, and their type as far as JSON tells it. `None` when `text` is not JSON.
pub(super) fn parse(text: &str) -> Option<(Value, Type)> {
    Some(typed(&json::parse(text).ok()?))
}

fn typed(json: &Value) -> (Value, Type) {
    if let Some(value) = dynamic(json) {
        (value, Type::Dynamic)
    } else if let Some(entries) = json.entries() {
        let members = entries.iter().map(|(key, member)| (key, typed(member)));
        let (values, types): (Vec<_>, Vec<_>) =
            members.map(|(key, (value, ty))| ((key.clone(), value), (key.clone(), ty))).unzip();
        (Value::object(values), Type::object(types))
    } else if let Some(elements) = json.elements() {
        let (values, types): (Vec<_>, Vec<_>) = elements.iter().map(typed).unzip();
        (Value::tuple(values), Type::tuple(types))
    } else {
        (json.clone(), json.ty())
    }
}

/// An attribute that may have any type is stored as `{"type": T, "value": V}`, where T is a type that V fits.
fn dynamic(json: &Value) -> Option<Value> {
    json.entries().filter(|entries| entries.len() == 2)?;
    json::with_type(json.get("value")?, &json::type_from_value(json.get("type")?).ok()?).ok()
}
