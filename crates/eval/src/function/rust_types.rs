//! The Rust types that parameters and results can have.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::ops::Deref;

use value::{Number, SmolStr, Type, Unknown, Value};

use super::{Arity, Error, Result};

/// A parameter's type: `&Value`, `&str`, `bool`, `i64`, `&Number`, `Vec<T>` for a list, `BTreeMap` for a map, or
/// [`Of`]; or one of those in an `Option` when it may be left out, or in a [`Rest`].
pub trait Argument<'a>: Sized {
    const ARITY: Arity = Arity::Required;

    fn ty() -> Type;

    /// Reads a value that has been converted to [`ty`](Argument::ty). The error says what was expected.
    fn read(value: &'a Value) -> Result<Self, &'static str>;

    /// Reads what belongs to the parameter at `index`.
    fn take(args: &'a [Value], index: usize) -> Result<Self> {
        Self::read(&args[index]).map_err(|message| Error::argument(index, message))
    }
}

/// Only an element can be null when it is read: the shared caller has checked the argument itself.
const NULL_ELEMENT: &str = "no element may be null";

impl<'a> Argument<'a> for &'a Value {
    fn ty() -> Type {
        Type::Dynamic
    }

    fn read(value: &'a Value) -> Result<Self, &'static str> {
        Ok(value)
    }
}

impl<'a> Argument<'a> for &'a str {
    fn ty() -> Type {
        Type::String
    }

    fn read(value: &'a Value) -> Result<Self, &'static str> {
        value.as_str().ok_or(NULL_ELEMENT)
    }
}

impl Argument<'_> for bool {
    fn ty() -> Type {
        Type::Bool
    }

    fn read(value: &Value) -> Result<Self, &'static str> {
        value.as_bool().ok_or(NULL_ELEMENT)
    }
}

impl<'a> Argument<'a> for &'a Number {
    fn ty() -> Type {
        Type::Number
    }

    fn read(value: &'a Value) -> Result<Self, &'static str> {
        value.as_number().ok_or(NULL_ELEMENT)
    }
}

impl Argument<'_> for i64 {
    fn ty() -> Type {
        Type::Number
    }

    fn read(value: &Value) -> Result<Self, &'static str> {
        value.as_i64().ok_or("expected a whole number that fits in 64 bits")
    }
}

impl<'a, T: Argument<'a>> Argument<'a> for Vec<T> {
    fn ty() -> Type {
        Type::list(T::ty())
    }

    fn read(value: &'a Value) -> Result<Self, &'static str> {
        value.elements().ok_or(NULL_ELEMENT)?.iter().map(T::read).collect()
    }
}

impl<'a, T: Argument<'a>> Argument<'a> for BTreeMap<&'a SmolStr, T> {
    fn ty() -> Type {
        Type::map(T::ty())
    }

    fn read(value: &'a Value) -> Result<Self, &'static str> {
        value.entries().ok_or(NULL_ELEMENT)?.iter().map(|(key, member)| Ok((key, T::read(member)?))).collect()
    }
}

impl<'a, T: Argument<'a>> Argument<'a> for Option<T> {
    const ARITY: Arity = Arity::Optional;

    fn ty() -> Type {
        T::ty()
    }

    fn read(value: &'a Value) -> Result<Self, &'static str> {
        T::read(value).map(Some)
    }

    fn take(args: &'a [Value], index: usize) -> Result<Self> {
        (index < args.len()).then(|| T::take(args, index)).transpose()
    }
}

/// All the remaining arguments.
pub struct Rest<T>(pub Vec<T>);

impl<T> Deref for Rest<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'a, T: Argument<'a>> Argument<'a> for Rest<T> {
    const ARITY: Arity = Arity::Rest;

    fn ty() -> Type {
        T::ty()
    }

    fn read(value: &'a Value) -> Result<Self, &'static str> {
        T::read(value).map(|only| Self(vec![only]))
    }

    fn take(args: &'a [Value], index: usize) -> Result<Self> {
        (index..args.len()).map(|index| T::take(args, index)).collect::<Result<_>>().map(Self)
    }
}

/// An argument that is converted as a `T` would be, but stays a value, so it can be null, unknown or marked.
pub struct Of<'a, T>(&'a Value, PhantomData<T>);

impl<T> Deref for Of<'_, T> {
    type Target = Value;

    fn deref(&self) -> &Value {
        self.0
    }
}

impl<'a, T: Argument<'a>> Argument<'a> for Of<'a, T> {
    fn ty() -> Type {
        T::ty()
    }

    fn read(value: &'a Value) -> Result<Self, &'static str> {
        Ok(Self(value, PhantomData))
    }
}

/// A result's type: `Value`, `String`, `SmolStr`, `&'static str`, `bool`, `i64`, `usize`, `Number`, `Vec<T>` for a
/// list or `BTreeMap` for a map; perhaps in an `Option`, where `None` is unknown, and perhaps in a [`Result`].
pub trait Output {
    /// Also the type of the unknown that stands for the result when the body cannot be run.
    fn ty() -> Type;

    fn into_value(self) -> Result<Value>;
}

macro_rules! plain_outputs {
    ($($rust:ty => $ty:ident),+) => {$(
        impl Output for $rust {
            fn ty() -> Type {
                Type::$ty
            }

            fn into_value(self) -> Result<Value> {
                Ok(self.into())
            }
        }
    )+};
}

plain_outputs!(Value => Dynamic, bool => Bool, String => String, SmolStr => String, &str => String);
plain_outputs!(i64 => Number, usize => Number, Number => Number);

impl<T: Output> Output for Vec<T> {
    fn ty() -> Type {
        Type::list(T::ty())
    }

    fn into_value(self) -> Result<Value> {
        Ok(Value::list(T::ty(), self.into_iter().map(T::into_value).collect::<Result<Vec<_>>>()?))
    }
}

impl<T: Output> Output for BTreeMap<SmolStr, T> {
    fn ty() -> Type {
        Type::map(T::ty())
    }

    fn into_value(self) -> Result<Value> {
        let entries = self.into_iter().map(|(key, member)| Ok((key, member.into_value()?)));
        Ok(Value::map(T::ty(), entries.collect::<Result<Vec<_>>>()?))
    }
}

impl<T: Output> Output for Option<T> {
    fn ty() -> Type {
        T::ty()
    }

    fn into_value(self) -> Result<Value> {
        self.map_or_else(|| Ok(Unknown::not_null(T::ty()).into()), T::into_value)
    }
}

/// The result of a function that accepts unknowns, and can then tell something of what it will give.
pub enum Perhaps<T> {
    Known(T),
    /// An unknown of `T`'s type.
    Unknown(Value),
}

impl<T: Output> Output for Perhaps<T> {
    fn ty() -> Type {
        T::ty()
    }

    fn into_value(self) -> Result<Value> {
        match self {
            Self::Known(known) => known.into_value(),
            Self::Unknown(unknown) => Ok(unknown),
        }
    }
}

impl<T: Output> Output for Result<T> {
    fn ty() -> Type {
        T::ty()
    }

    fn into_value(self) -> Result<Value> {
        self?.into_value()
    }
}
