//! Laying one map over another.

use value::{Entry, Type, Value};

/// What becomes of a member that both maps have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Depth {
    /// The upper one wins.
    Shallow,
    /// Two maps are merged in turn.
    Maps,
    /// Two maps are merged in turn, and two lists are joined, the lower one first.
    MapsAndLists,
}

/// An object with the members of both maps.
pub(crate) fn overlay(lower: &Value, upper: &Value, depth: Depth) -> Value {
    let merged = entries(upper).map(|(key, over)| match lower.get(&key) {
        Some(under) if depth != Depth::Shallow => (key, combine(&under.clone().with_marks(lower.marks()), over, depth)),
        _ => (key, over),
    });
    Value::object(entries(lower).chain(merged))
}

/// Two values of any kind, merged as members of two maps are.
pub(crate) fn combine(under: &Value, over: Value, depth: Depth) -> Value {
    let is_joined = |value: &Value| value.elements().is_some() && depth == Depth::MapsAndLists;
    if under.entries().is_some() && over.entries().is_some() {
        overlay(under, &over, depth)
    } else if is_joined(under) && is_joined(&over) {
        Value::tuple(elements(under).chain(elements(&over)))
    } else if !under.is_known() && (over.entries().is_some() || is_joined(&over)) {
        Value::unknown(Type::Dynamic)
    } else {
        over
    }
}

/// The entries of a map, each with the marks of the whole.
pub(crate) fn entries(map: &Value) -> impl Iterator<Item = Entry> {
    map.entries().unwrap_or_default().iter().map(|(key, member)| (key.clone(), member.clone().with_marks(map.marks())))
}

fn elements(list: &Value) -> impl Iterator<Item = Value> {
    list.members().map(|element| element.clone().with_marks(list.marks()))
}
