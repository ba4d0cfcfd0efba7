//! Functions on maps and objects. Members keep their own marks, and may be unknown.

use std::collections::BTreeMap;

use value::{Kind, Marks, SmolStr, Type, Value};

use super::Context;
use super::support::{expect_indexable, expect_mapping, unknown};
use crate::expression::{known_names, member};
use crate::function::{Error, Of, Rest, Result};

crate::functions! {
    pub(super) static FUNCTIONS for Context<'_>;

    /// The keys of `map`, in order.
    fn keys(#[accepts(Unknown, Marked)] map: &Value) -> Result<Value> {
        expect_mapping(0, map)?;
        let keys = match (map.kind(), map.shape()) {
            (Kind::Map(entries), _) => Value::string_list(entries.iter().map(|(key, _)| key.clone())),
            (Kind::Object(entries), _) => Value::tuple(entries.iter().map(|(key, _)| key.clone().into())),
            (_, Type::Object(attributes)) => Value::tuple(attributes.keys().map(|key| key.clone().into())),
            (_, Type::Map(_)) => unknown(Type::list(Type::String)),
            _ => unknown(Type::Dynamic),
        };
        Ok(keys.with_marks(map.marks()))
    }

    /// The member of `map` with this `key`, or else `default`.
    fn lookup(
        #[accepts(Unknown, Marked)] map: &Value,
        #[accepts(Unknown)] key: Of<'_, &str>,
        #[accepts(Null, Unknown, Marked)] default: Option<&Value>,
    ) -> Result<Value> {
        expect_mapping(0, map)?;
        let element = map.shape().element().cloned().unwrap_or(Type::Dynamic);
        let default = default.map(|default| default.convert(&element)).transpose();
        let default = default.map_err(|error| Error::argument(2, format!("it must fit the map's elements: {error}")))?;
        let found = match key.as_str() {
            Some(key) => member(map, key)
                .or(default)
                .ok_or_else(|| Error::argument(1, format!("there is no key {key:?}. {}", known_names(map, key))))?,
            None => Value::unknown(element),
        };
        Ok(found.with_marks(map.marks()))
    }

    /// The members of all `maps`, where later ones win. Null is skipped. The result is a map only when all the
    /// arguments are maps of one type.
    fn merge(#[accepts(Null, Unknown, Marked)] maps: Rest<&Value>) -> Result<Value> {
        // After a bare null OpenTofu checks no more types, so whatever has no members passes.
        let checked = maps.iter().take_while(|map| !map.is_untyped()).count();
        for (index, map) in maps.iter().enumerate() {
            if index < checked || !(map.is_null() || map.length_range() == Some((0, 0))) {
                expect_mapping(index, map)?;
            }
        }
        let first = maps.first().map(|first| first.shape());
        let map_type = first.filter(|ty| matches!(ty, Type::Map(_)) && maps.iter().all(|map| map.shape() == *ty));
        let entries = maps.iter().filter_map(|map| map.entries()).flatten().cloned();
        let merged = match map_type {
            _ if !maps.iter().all(|map| map.is_known()) => unknown(map_type.unwrap_or_else(|| merged_type(&maps))),
            Some(Type::Map(element)) => Value::map((*element).clone(), entries),
            _ => Value::object(entries),
        };
        let marks = |map: &&Value| if map.is_null() { map.marks() & Marks::PROVENANCE } else { map.marks() };
        Ok(merged.with_marks(maps.iter().map(marks).collect()))
    }

    /// Swaps the keys and the elements in a map of lists of strings.
    fn transpose(map: BTreeMap<&SmolStr, Vec<&str>>) -> BTreeMap<SmolStr, Vec<SmolStr>> {
        let mut transposed: BTreeMap<SmolStr, Vec<SmolStr>> = BTreeMap::new();
        for (key, elements) in map {
            for element in elements {
                transposed.entry(element.into()).or_default().push(key.clone());
            }
        }
        transposed
    }

    /// The values of `map`, in the order of its keys.
    fn values(#[accepts(Unknown, Marked)] map: &Value) -> Result<Value> {
        expect_mapping(0, map)?;
        let values = match (map.kind(), map.shape()) {
            (Kind::Map(entries), _) => Value::list(entries.element_type().clone(), map.members().cloned()),
            (Kind::Object(_), _) => Value::tuple(map.members().cloned()),
            (_, Type::Map(element)) => unknown(Type::List(element)),
            (_, object @ Type::Object(_)) => unknown(Type::tuple(object.members())),
            _ => unknown(Type::Dynamic),
        };
        Ok(values.with_marks(map.marks()))
    }

    /// Pairs each of `keys` with the element of `values` at the same index. Of equal keys, the last wins.
    fn zipmap(#[accepts(Unknown)] keys: Of<'_, Vec<&str>>, #[accepts(Unknown, Marked)] values: &Value) -> Result<Value> {
        expect_indexable(1, values)?;
        let element = values.shape().element().cloned();
        if !keys.is_wholly_known() || !values.is_known() {
            return Ok(unknown(element.map_or(Type::Dynamic, Type::map)).with_marks(values.marks()));
        }
        let names: Option<Vec<_>> = keys.members().map(|key| key.as_text().cloned()).collect();
        let names = names.ok_or(Error::argument(0, "no key may be null"))?;
        let count = values.members().count();
        if names.len() != count {
            return Err(Error::new(format!("it needs as many keys as values, but has {} and {count}", names.len())));
        }
        let entries = names.into_iter().zip(values.members().cloned());
        let zipped = match element {
            Some(element) => Value::map(element, entries),
            None => Value::object(entries),
        };
        Ok(zipped.with_marks(values.marks()))
    }
}

/// The type of a merge of which some arguments are unknown. It is known if their keys are.
fn merged_type(maps: &[&Value]) -> Type {
    let mut attributes = Vec::new();
    for map in maps.iter().filter(|map| !map.is_null()) {
        match (map.entries(), map.shape()) {
            (Some(entries), _) => attributes.extend(entries.iter().map(|(key, value)| (key.clone(), value.ty()))),
            (None, Type::Object(own)) => attributes.extend(own.iter().map(|(key, own)| (key.clone(), own.ty.clone()))),
            _ => return Type::Dynamic,
        }
    }
    Type::object(attributes)
}
