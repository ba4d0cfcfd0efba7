//! The Rust types that attributes can have.

use std::collections::BTreeMap;

use value::{Type, Value};

/// A Rust type that an attribute can have.
pub(crate) trait Field: Sized {
    const NULL_IS_EMPTY: bool = false;

    fn ty() -> Type;

    /// `value` is known, not null, and of type [`ty`](Self::ty). The error is a sentence.
    fn decode(value: &Value) -> Result<Self, String>;

    fn render(&self) -> Value;
}

impl Field for String {
    fn ty() -> Type {
        Type::String
    }

    fn decode(value: &Value) -> Result<Self, String> {
        Ok(value.as_str().unwrap_or_default().to_owned())
    }

    fn render(&self) -> Value {
        self.as_str().into()
    }
}

impl Field for bool {
    fn ty() -> Type {
        Type::Bool
    }

    fn decode(value: &Value) -> Result<Self, String> {
        Ok(value.as_bool() == Some(true))
    }

    fn render(&self) -> Value {
        (*self).into()
    }
}

/// A count or a number of seconds.
impl Field for u32 {
    fn ty() -> Type {
        Type::Number
    }

    fn decode(value: &Value) -> Result<Self, String> {
        let count = value.as_i64().and_then(|whole| whole.try_into().ok());
        count.ok_or_else(|| format!("It must be a whole number from 0 to {}.", u32::MAX))
    }

    fn render(&self) -> Value {
        i64::from(*self).into()
    }
}

impl Field for Vec<String> {
    const NULL_IS_EMPTY: bool = true;

    fn ty() -> Type {
        Type::list(Type::String)
    }

    fn decode(value: &Value) -> Result<Self, String> {
        value.members().map(member_text).collect()
    }

    fn render(&self) -> Value {
        Value::string_list(self.iter().map(String::as_str))
    }
}

impl Field for BTreeMap<String, String> {
    fn ty() -> Type {
        Type::map(Type::String)
    }

    fn decode(value: &Value) -> Result<Self, String> {
        let entries = value.entries().unwrap_or_default().iter();
        entries.map(|(key, member)| Ok((key.to_string(), member_text(member)?))).collect()
    }

    fn render(&self) -> Value {
        Value::map(Type::String, self.iter().map(|(key, text)| (key.as_str(), text.render())))
    }
}

fn member_text(member: &Value) -> Result<String, String> {
    if member.is_null() { Err("None of its members can be null.".to_owned()) } else { String::decode(member) }
}

/// A map or an object, with members of any type.
#[derive(Clone, Debug)]
pub(crate) struct Mapping(pub(crate) Value);

impl Default for Mapping {
    fn default() -> Self {
        Self(Value::empty_object())
    }
}

impl Field for Mapping {
    const NULL_IS_EMPTY: bool = true;

    fn ty() -> Type {
        Type::Dynamic
    }

    fn decode(value: &Value) -> Result<Self, String> {
        value
            .entries()
            .map(|_| Self(value.clone()))
            .ok_or_else(|| format!("It must be a map, not {}.", value.describe()))
    }

    fn render(&self) -> Value {
        self.0.clone()
    }
}

impl Field for Value {
    fn ty() -> Type {
        Type::Dynamic
    }

    fn decode(value: &Value) -> Result<Self, String> {
        Ok(value.clone())
    }

    fn render(&self) -> Value {
        self.clone()
    }
}

impl<T: Field> Field for Option<T> {
    fn ty() -> Type {
        T::ty()
    }

    fn decode(value: &Value) -> Result<Self, String> {
        T::decode(value).map(Some)
    }

    fn render(&self) -> Value {
        self.as_ref().map_or_else(|| Value::null(T::ty()), T::render)
    }
}

/// Declares an enum whose variants are written as the given strings. The first is the default.
macro_rules! choice {
    ($(#[$doc:meta])* $visibility:vis enum $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $text:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        $visibility enum $name {
            #[default]
            $($(#[$variant_doc])* $variant,)+
        }

        impl $crate::fields::Field for $name {
            fn ty() -> value::Type {
                value::Type::String
            }

            fn decode(value: &value::Value) -> Result<Self, String> {
                match value.as_str() {
                    $(Some($text) => Ok(Self::$variant),)+
                    _ => Err(format!("It must be one of `{}`.", [$($text),+].join("`, `"))),
                }
            }

            fn render(&self) -> value::Value {
                match self {
                    $(Self::$variant => $text.into(),)+
                }
            }
        }
    };
}
pub(crate) use choice;
