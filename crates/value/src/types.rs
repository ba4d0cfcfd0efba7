use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use smol_str::SmolStr;

/// The type of a value, or a constraint on one. It displays as it is written: `list(string)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// In a constraint, `any`. In a value, the type of a bare `null` and of an unknown about which nothing is known.
    Dynamic,
    Bool,
    Number,
    String,
    List(Arc<Type>),
    Set(Arc<Type>),
    Map(Arc<Type>),
    Tuple(Arc<Vec<Type>>),
    Object(Arc<Attributes>),
}

pub type Attributes = BTreeMap<SmolStr, Attribute>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attribute {
    pub ty: Type,
    /// Only in a constraint: conversion fills the attribute with null when it is absent.
    pub optional: bool,
}

impl Type {
    pub fn list(element: Type) -> Self {
        Self::List(Arc::new(element))
    }

    pub fn set(element: Type) -> Self {
        Self::Set(Arc::new(element))
    }

    pub fn map(element: Type) -> Self {
        Self::Map(Arc::new(element))
    }

    pub fn tuple(elements: impl IntoIterator<Item = Type>) -> Self {
        Self::Tuple(Arc::new(elements.into_iter().collect()))
    }

    /// An object type whose attributes are all required.
    pub fn object<K: Into<SmolStr>>(attributes: impl IntoIterator<Item = (K, Type)>) -> Self {
        let required = |(name, ty): (K, Type)| (name.into(), Attribute { ty, optional: false });
        Self::Object(Arc::new(attributes.into_iter().map(required).collect()))
    }

    pub fn is_primitive(&self) -> bool {
        matches!(self, Self::Bool | Self::Number | Self::String)
    }

    /// Whether this is a list, set or tuple.
    pub fn is_sequence(&self) -> bool {
        matches!(self, Self::List(_) | Self::Set(_) | Self::Tuple(_))
    }

    /// Whether this is a map or an object.
    pub fn is_mapping(&self) -> bool {
        matches!(self, Self::Map(_) | Self::Object(_))
    }

    /// The element type of a list, set or map.
    pub fn element(&self) -> Option<&Type> {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => Some(element),
            _ => None,
        }
    }

    /// The types directly inside this one.
    pub fn members(&self) -> Vec<Type> {
        match self {
            Self::Tuple(elements) => elements.to_vec(),
            Self::Object(attributes) => attributes.values().map(|attribute| attribute.ty.clone()).collect(),
            _ => self.element().cloned().into_iter().collect(),
        }
    }

    /// Whether `any` occurs at some depth.
    pub fn has_dynamic(&self) -> bool {
        match self {
            Self::Dynamic => true,
            Self::Tuple(elements) => elements.iter().any(Type::has_dynamic),
            Self::Object(attributes) => attributes.values().any(|attribute| attribute.ty.has_dynamic()),
            _ => self.element().is_some_and(Type::has_dynamic),
        }
    }

    /// Whether this type is `constraint`, with anything where that says `any`.
    pub fn conforms_to(&self, constraint: &Type) -> bool {
        match (self, constraint) {
            (_, Self::Dynamic) => true,
            (Self::List(a), Self::List(b)) | (Self::Set(a), Self::Set(b)) | (Self::Map(a), Self::Map(b)) => {
                a.conforms_to(b)
            }
            (Self::Tuple(a), Self::Tuple(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.conforms_to(b))
            }
            (Self::Object(a), Self::Object(b)) => {
                a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| a.ty.conforms_to(&b.ty))
            }
            _ => self == constraint,
        }
    }

    /// The type with every attribute required, as a value's type is.
    pub fn without_optional(&self) -> Type {
        match self {
            Self::List(element) => Self::list(element.without_optional()),
            Self::Set(element) => Self::set(element.without_optional()),
            Self::Map(element) => Self::map(element.without_optional()),
            Self::Tuple(elements) => Self::tuple(elements.iter().map(Type::without_optional)),
            Self::Object(attributes) => {
                Self::object(attributes.iter().map(|(name, attribute)| (name.clone(), attribute.ty.without_optional())))
            }
            _ => self.clone(),
        }
    }

    /// A phrase for a message, such as "a list of strings". It names no attribute, since names may be secret.
    pub fn describe(&self) -> String {
        let (one, _) = self.nouns();
        match self.element() {
            None | Some(Self::Dynamic) => one.to_owned(),
            Some(element) => format!("{one} of {}", element.nouns().1),
        }
    }

    fn nouns(&self) -> (&'static str, &'static str) {
        match self {
            Self::Dynamic => ("a value of any type", "values"),
            Self::Bool => ("a bool", "bools"),
            Self::Number => ("a number", "numbers"),
            Self::String => ("a string", "strings"),
            Self::List(_) => ("a list", "lists"),
            Self::Set(_) => ("a set", "sets"),
            Self::Map(_) => ("a map", "maps"),
            Self::Tuple(_) => ("a tuple", "tuples"),
            Self::Object(_) => ("an object", "objects"),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dynamic => f.write_str("any"),
            Self::Bool => f.write_str("bool"),
            Self::Number => f.write_str("number"),
            Self::String => f.write_str("string"),
            Self::List(element) => write!(f, "list({element})"),
            Self::Set(element) => write!(f, "set({element})"),
            Self::Map(element) => write!(f, "map({element})"),
            Self::Tuple(elements) => {
                write!(f, "tuple([{}])", elements.iter().map(Type::to_string).collect::<Vec<_>>().join(", "))
            }
            Self::Object(attributes) => {
                let written = |(name, Attribute { ty, optional }): (&SmolStr, &Attribute)| {
                    if *optional { format!("{name} = optional({ty})") } else { format!("{name} = {ty}") }
                };
                write!(f, "object({{{}}})", attributes.iter().map(written).collect::<Vec<_>>().join(", "))
            }
        }
    }
}
