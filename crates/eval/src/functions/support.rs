//! What the functions of several topics share.

use std::hash::{Hash, Hasher};

use value::{Marks, Type, Unknown, Value};

use crate::function::{Error, Result};

/// An unknown result, which is never null.
pub(super) fn unknown(ty: Type) -> Value {
    Unknown::not_null(ty).into()
}

/// The marks of the containers themselves.
pub(super) fn top_marks(containers: &[&Value]) -> Marks {
    containers.iter().map(|container| container.marks()).collect()
}

pub(super) fn expect_sequence(index: usize, argument: &Value) -> Result<()> {
    expect(index, argument, "a list, set or tuple", Type::is_sequence)
}

pub(super) fn expect_indexable(index: usize, argument: &Value) -> Result<()> {
    expect(index, argument, "a list or tuple", |ty| matches!(ty, Type::List(_) | Type::Tuple(_)))
}

pub(super) fn expect_mapping(index: usize, argument: &Value) -> Result<()> {
    expect(index, argument, "a map or object", Type::is_mapping)
}

/// An unknown of unknown type passes.
pub(super) fn expect(index: usize, argument: &Value, wanted: &str, fits: fn(&Type) -> bool) -> Result<()> {
    if fits(&argument.shape()) || (argument.is_untyped() && !argument.is_known()) {
        return Ok(());
    }
    Err(Error::argument(index, format!("expected {wanted}, found {}", argument.describe())))
}

/// A wholly known value as the key of a hash set, compared as the language compares.
pub(super) struct Equal<'a>(pub(super) &'a Value);

impl PartialEq for Equal<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.equals(other.0) == Some(true)
    }
}

impl Eq for Equal<'_> {}

impl Hash for Equal<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

/// Collects a list that can be far larger than the arguments, and stops at the size limit.
pub(super) fn bounded_list(element: Type, elements: impl Iterator<Item = Result<Value>>) -> Result<Value> {
    let mut size = 0;
    let measure = |value: Result<Value>| {
        size += value.as_ref().map_or(0, Value::size);
        Error::check_size(size).and(value)
    };
    Ok(Value::list(element, elements.map(measure).collect::<Result<Vec<_>>>()?))
}
