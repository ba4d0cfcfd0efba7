use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::{Kind, Type, Value};

impl Value {
    /// The language's `==`, which never converts and ignores marks. `None` when unknowns leave it open.
    pub fn equals(&self, other: &Value) -> Option<bool> {
        match (&self.kind, &other.kind) {
            (Kind::Unknown(_), Kind::Unknown(_)) => None,
            (Kind::Unknown(unknown), _) => unknown.excludes(other).then_some(false),
            (_, Kind::Unknown(unknown)) => unknown.excludes(self).then_some(false),
            (Kind::Null(_), Kind::Null(_)) => Some(true),
            (Kind::Null(_), _) | (_, Kind::Null(_)) => Some(false),
            _ if self.is_wholly_known() && other.is_wholly_known() => Some(self.matches(other, Strictness::Equal)),
            _ => self.partly_known_equals(other),
        }
    }

    /// Whether nothing can tell the two apart: content, types, marks and the precision of numbers.
    /// Takes constant time for clones of one value.
    pub fn is_identical(&self, other: &Value) -> bool {
        self.matches(other, Strictness::Identical)
    }

    /// Whether `self.ty() == other.ty()`, without building either.
    pub fn has_type_of(&self, other: &Value) -> bool {
        match (&self.kind, &other.kind) {
            (Kind::Tuple(a), Kind::Tuple(b)) => Arc::ptr_eq(&a.0, &b.0) || pairwise(a, b, Value::has_type_of),
            (Kind::Object(a), Kind::Object(b)) => {
                Arc::ptr_eq(&a.0, &b.0) || pairwise(a, b, |a, b| a.0 == b.0 && a.1.has_type_of(&b.1))
            }
            _ => self.ty() == other.ty(),
        }
    }

    fn partly_known_equals(&self, other: &Value) -> Option<bool> {
        if self.hides_a_type() || other.hides_a_type() {
            let (a, b) = (self.ty(), other.ty());
            return (!a.conforms_to(&b) && !b.conforms_to(&a)).then_some(false);
        }
        if !self.has_type_of(other) {
            return Some(false);
        }
        if matches!(self.kind, Kind::Set(_)) {
            return None;
        }
        let same_keys = self.entries().zip(other.entries()).is_none_or(|(a, b)| pairwise(a, b, |a, b| a.0 == b.0));
        if !same_keys || self.length_range() != other.length_range() {
            return Some(false);
        }
        self.members()
            .zip(other.members())
            .map(|(a, b)| a.equals(b))
            .find(|&equal| equal != Some(true))
            .unwrap_or(Some(true))
    }

    /// Whether some part is an unknown whose type is not wholly known either.
    fn hides_a_type(&self) -> bool {
        match self.as_unknown() {
            Some(unknown) => unknown.ty.has_dynamic(),
            None => !self.is_wholly_known() && self.members().any(Value::hides_a_type),
        }
    }

    fn matches(&self, other: &Value, strictness: Strictness) -> bool {
        let identical = strictness == Strictness::Identical;
        if identical && self.marks != other.marks {
            return false;
        }
        let same_members = |a: &Type, b: &Type| a == b && (!identical || self.size() == other.size());
        match (&self.kind, &other.kind) {
            (Kind::Null(a), Kind::Null(b)) => a == b,
            (Kind::Unknown(a), Kind::Unknown(b)) => a == b,
            (Kind::Bool(a), Kind::Bool(b)) => a == b,
            (Kind::Number(a), Kind::Number(b)) if identical => a.is_identical(b),
            (Kind::Number(a), Kind::Number(b)) => a.equals(b),
            (Kind::String(a), Kind::String(b)) => std::ptr::eq(a.as_str(), b.as_str()) || a == b,
            (Kind::List(a), Kind::List(b)) | (Kind::Set(a), Kind::Set(b)) | (Kind::Tuple(a), Kind::Tuple(b)) => {
                Arc::ptr_eq(&a.0, &b.0)
                    || same_members(a.element_type(), b.element_type())
                        && pairwise(a, b, |a, b| a.matches(b, strictness))
            }
            (Kind::Map(a), Kind::Map(b)) | (Kind::Object(a), Kind::Object(b)) => {
                Arc::ptr_eq(&a.0, &b.0)
                    || same_members(a.element_type(), b.element_type())
                        && pairwise(a, b, |a, b| a.0 == b.0 && a.1.matches(&b.1, strictness))
            }
            _ => false,
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        self.is_identical(other)
    }
}

impl Eq for Value {}

/// Hashes the content alone, so it suits both [`Value::is_identical`] and [`Value::equals`]. It walks the whole value.
impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(&self.kind).hash(state);
        match &self.kind {
            Kind::Null(_) | Kind::Unknown(_) => {}
            Kind::Bool(value) => value.hash(state),
            Kind::Number(number) => match number.to_i64() {
                Some(small) => small.hash(state),
                None => number.digits_in_radix(16).unwrap_or_else(|| number.to_string()).hash(state),
            },
            Kind::String(text) => text.hash(state),
            Kind::List(elements) | Kind::Set(elements) | Kind::Tuple(elements) => elements.hash(state),
            Kind::Map(entries) | Kind::Object(entries) => entries.hash(state),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Strictness {
    Equal,
    Identical,
}

fn pairwise<T>(a: &[T], b: &[T], agree: impl Fn(&T, &T) -> bool) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agree(a, b))
}
