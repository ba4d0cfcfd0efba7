use std::sync::Arc;

use smol_str::SmolStr;

use crate::{Kind, Number, Type, Value};

/// What is known of a value that is not. `Value::from` gives a known value when that leaves only one.
#[derive(Clone, Debug, PartialEq)]
pub struct Unknown {
    pub ty: Type,
    pub not_null: bool,
    /// How a string begins.
    pub prefix: SmolStr,
    /// The least and the greatest that a number can be.
    pub range: (Number, Number),
    /// The least and the greatest length of a list, set or map.
    pub length: (usize, usize),
}

impl Unknown {
    pub fn new(ty: Type) -> Self {
        let range = (Number::NEGATIVE_INFINITY, Number::INFINITY);
        Self { ty, not_null: false, prefix: SmolStr::default(), range, length: (0, usize::MAX) }
    }

    pub fn not_null(ty: Type) -> Self {
        Self { not_null: true, ..Self::new(ty) }
    }

    /// Whether the known `value` is certainly not what this will turn out to be.
    pub(crate) fn excludes(&self, value: &Value) -> bool {
        if value.is_null() {
            return self.not_null;
        }
        if !value.ty().conforms_to(&self.ty) {
            return true;
        }
        match value.kind() {
            Kind::String(text) => !text.starts_with(self.prefix.as_str()),
            Kind::Number(number) => *number < self.range.0 || *number > self.range.1,
            _ => value.length_range().is_some_and(|(least, most)| most < self.length.0 || least > self.length.1),
        }
    }
}

impl From<Unknown> for Value {
    fn from(unknown: Unknown) -> Self {
        let member = |ty: &Type| Value::unknown(ty.clone());
        let (least, most) = unknown.length;
        match &unknown.ty {
            // Nothing can be said of a value whose type is not known.
            Type::Dynamic => Self::new(Kind::Unknown(Arc::new(Unknown::new(Type::Dynamic)))),
            _ if !unknown.not_null => Self::new(Kind::Unknown(Arc::new(unknown))),
            Type::Number if unknown.range.0 == unknown.range.1 => unknown.range.0.into(),
            Type::List(element) if least == most => Self::list((**element).clone(), vec![member(element); most]),
            Type::Set(element) if least == most && most <= 1 => {
                Self::set((**element).clone(), vec![member(element); most])
            }
            Type::Map(element) if most == 0 => Self::map::<SmolStr>((**element).clone(), []),
            _ => Self::new(Kind::Unknown(Arc::new(unknown))),
        }
    }
}

impl Value {
    /// Whether the value is null, or an unknown that may turn out so.
    pub fn may_be_null(&self) -> bool {
        self.as_unknown().map_or(self.is_null(), |unknown| !unknown.not_null)
    }

    /// The least and the greatest that a number, known or not, can be.
    pub fn number_range(&self) -> (Number, Number) {
        match self.kind() {
            Kind::Number(number) => (number.clone(), number.clone()),
            Kind::Unknown(unknown) => unknown.range.clone(),
            _ => (Number::NEGATIVE_INFINITY, Number::INFINITY),
        }
    }

    /// The least and the greatest number of members that a container, known or not, can have.
    pub fn length_range(&self) -> Option<(usize, usize)> {
        let exactly = |length| Some((length, length));
        match self.kind() {
            // Unknown elements may turn out equal to others.
            Kind::Set(elements) if !self.is_wholly_known() => Some((1, elements.len())),
            Kind::List(elements) | Kind::Set(elements) | Kind::Tuple(elements) => exactly(elements.len()),
            Kind::Map(entries) | Kind::Object(entries) => exactly(entries.len()),
            Kind::Unknown(unknown) => match &unknown.ty {
                Type::Tuple(elements) => exactly(elements.len()),
                Type::Object(attributes) => exactly(attributes.len()),
                ty => ty.element().map(|_| unknown.length),
            },
            _ => None,
        }
    }
}
