//! Converting a value to a type.

use std::fmt;

use smol_str::SmolStr;

use crate::{Attributes, Kind, Marks, Number, Type, Unknown, Value, unify};

/// Why a value does not fit a type. It never holds the value, nor a key from inside a sensitive one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConvertError {
    /// The way to the part at fault, such as `[0].name`. Empty for the value itself.
    pub path: String,
    pub reason: String,
}

impl Value {
    /// The value as one of type `target`, with its marks. Where `target` says `any`, the value decides.
    pub fn convert(&self, target: &Type) -> Result<Value, ConvertError> {
        match self.convert_content(target) {
            Ok(converted) => Ok(converted.with_marks(self.marks)),
            Err(error) if self.marks.contains(Marks::SENSITIVE) => Err(ConvertError { path: String::new(), ..error }),
            Err(error) => Err(error),
        }
    }

    fn convert_content(&self, target: &Type) -> Result<Value, ConvertError> {
        let mismatch =
            || ConvertError::new(format!("expected {}, found {}", target.describe(), self.shape().describe()));
        match (&self.kind, target) {
            (_, Type::Dynamic)
            | (Kind::Bool(_), Type::Bool)
            | (Kind::Number(_), Type::Number)
            | (Kind::String(_), Type::String) => Ok(self.clone()),
            (Kind::List(elements), Type::List(element)) | (Kind::Set(elements), Type::Set(element))
                if elements.element_type() == &**element =>
            {
                Ok(self.clone())
            }
            (Kind::Map(entries), Type::Map(element)) if entries.element_type() == &**element => Ok(self.clone()),

            (Kind::Null(ty), _) if ty.converts_to(target) => Ok(Value::null(resolve(target, ty))),
            (Kind::Unknown(unknown), _) if unknown.ty == *target => Ok(self.clone()),
            (Kind::Unknown(unknown), _) if unknown.ty.converts_to(target) => Ok(self.unknown_as(target)),

            (Kind::Bool(value), Type::String) => Ok(if *value { "true" } else { "false" }.into()),
            (Kind::Number(number), Type::String) => Ok(smol_str::format_smolstr!("{number}").into()),
            (Kind::String(text), Type::Number) => match text.parse::<Number>() {
                Ok(number) => Ok(number.into()),
                Err(error) => Err(ConvertError::new(error.to_string())),
            },
            (Kind::String(text), Type::Bool) => match text.as_str() {
                "true" | "1" => Ok(true.into()),
                "false" | "0" => Ok(false.into()),
                _ => Err(ConvertError::new("expected a bool, found a string other than \"true\" and \"false\"")),
            },

            (Kind::Set(elements), Type::List(_)) if elements.len() > 1 && !self.is_wholly_known() => {
                let ty = self.ty();
                ty.converts_to(target).then(|| Value::unknown(resolve(target, &ty))).ok_or_else(mismatch)
            }
            (Kind::List(_) | Kind::Set(_) | Kind::Map(_), _) if !self.ty().converts_to(target) => Err(mismatch()),
            (Kind::List(_) | Kind::Set(_) | Kind::Tuple(_), Type::List(element)) => {
                self.members_as(element, |_| true).map(|(element, members)| Value::list(element, members))
            }
            (Kind::List(_) | Kind::Set(_) | Kind::Tuple(_), Type::Set(element)) => {
                self.members_as(element, |_| false).map(|(element, members)| Value::set(element, members))
            }
            (Kind::Map(entries) | Kind::Object(entries), Type::Map(element)) => {
                let (element, members) =
                    self.members_as(element, |ty| !matches!(ty, Type::Dynamic | Type::Tuple(_)))?;
                Ok(Value::map(element, entries.iter().map(|(key, _)| key.clone()).zip(members)))
            }
            (Kind::Tuple(elements), Type::Tuple(types)) if elements.len() == types.len() => {
                self.convert_each(elements.iter(), types.iter()).map(Value::tuple)
            }
            (Kind::Tuple(elements), Type::Tuple(types)) => {
                Err(ConvertError::new(format!("expected {} elements, found {}", types.len(), elements.len())))
            }
            (Kind::Map(_) | Kind::Object(_), Type::Object(attributes)) => self.to_object(attributes),
            _ => Err(mismatch()),
        }
    }

    /// The members converted to one type, and that type. Members that still differ, because the element type has an
    /// `any` in it, are unified if `reconcile` holds for that type.
    fn members_as(&self, element: &Type, reconcile: fn(&Type) -> bool) -> Result<(Type, Vec<Value>), ConvertError> {
        if self.members().next().is_none() {
            let own = self.ty().element().cloned().filter(|_| *element == Type::Dynamic);
            return Ok((own.unwrap_or_else(|| element.without_optional()), Vec::new()));
        }
        let mixed = || ConvertError::new("the elements must all be of one type, and no type fits them all");
        let element = match element {
            Type::Dynamic => common_type(self.members()).ok_or_else(mixed)?,
            _ => element.clone(),
        };
        if element == Type::Dynamic && self.elements().is_some() && !self.members().all(Value::is_untyped) {
            return Err(mixed());
        }
        let mut members = self.convert_each(self.members(), std::iter::repeat(&element))?;
        if !element.has_dynamic() {
            return Ok((element.without_optional(), members));
        }
        if reconcile(&element) {
            let unified = common_type(members.iter()).ok_or_else(mixed)?;
            members = self.convert_each(members.iter(), std::iter::repeat(&unified))?;
        }
        of_one_type(members).ok_or_else(mixed)
    }

    /// `members` stand in the places of this value's own.
    fn convert_each<'a>(
        &self,
        members: impl Iterator<Item = &'a Value>,
        types: impl Iterator<Item = &'a Type>,
    ) -> Result<Vec<Value>, ConvertError> {
        let step = |index: usize| match self.entries() {
            Some(entries) => format!("[{:?}]", entries[index].0),
            None => format!("[{index}]"),
        };
        let convert = |(index, (member, ty)): (usize, (&Value, &Type))| {
            member.convert(ty).map_err(|error| error.inside(&step(index)))
        };
        members.zip(types).enumerate().map(convert).collect()
    }

    /// Attributes that the type does not name are dropped.
    fn to_object(&self, attributes: &Attributes) -> Result<Value, ConvertError> {
        let mut entries: Vec<(SmolStr, Value)> = Vec::with_capacity(attributes.len());
        for (name, attribute) in attributes {
            let value = match self.get(name) {
                Some(value) => value.convert(&attribute.ty).map_err(|error| error.inside(&format!(".{name}")))?,
                None if attribute.optional => Value::null(attribute.ty.without_optional()),
                None => return Err(ConvertError::new(format!("the attribute `{name}` is required"))),
            };
            entries.push((name.clone(), value));
        }
        Ok(Value::object(entries))
    }

    fn unknown_as(&self, target: &Type) -> Value {
        let mut unknown = Unknown { not_null: !self.may_be_null(), ..Unknown::new(resolve(target, &self.ty())) };
        if let (Some((least, most)), Some(_)) = (self.length_range(), target.element()) {
            unknown.length = (if matches!(target, Type::Set(_)) { least.min(1) } else { least }, most);
        }
        unknown.into()
    }
}

/// The type that `values` all have, and the values, of which those without a type have taken it. Nothing else is
/// converted.
pub fn of_one_type(mut values: Vec<Value>) -> Option<(Type, Vec<Value>)> {
    let Some(model) = values.iter().find(|value| !value.is_untyped()) else { return Some((Type::Dynamic, values)) };
    if !values.iter().all(|value| value.is_untyped() || value.has_type_of(model)) {
        return None;
    }
    let ty = model.ty();
    for value in values.iter_mut().filter(|value| value.is_untyped()) {
        *value = value.convert(&ty).ok()?;
    }
    Some((ty, values))
}

fn common_type<'a>(values: impl Iterator<Item = &'a Value>) -> Option<Type> {
    let mut values: Vec<&Value> = values.collect();
    values.dedup_by(|a, b| a.has_type_of(b));
    unify(&values.into_iter().map(Value::ty).collect::<Vec<_>>())
}

impl Type {
    /// Whether some value of this type converts to `target`. Others may not: only some strings are numbers.
    pub fn converts_to(&self, target: &Type) -> bool {
        match (self, target) {
            (Self::Dynamic, _) | (_, Self::Dynamic) => true,
            (Self::String, other) | (other, Self::String) => other.is_primitive(),
            (Self::List(from) | Self::Set(from), Self::List(to) | Self::Set(to)) | (Self::Map(from), Self::Map(to)) => {
                from.converts_to(to)
            }
            (Self::Tuple(from), Self::Tuple(to)) => {
                from.len() == to.len() && from.iter().zip(to.iter()).all(|(from, to)| from.converts_to(to))
            }
            (Self::Tuple(_), Self::List(element) | Self::Set(element)) | (Self::Object(_), Self::Map(element)) => {
                let members = self.members();
                if **element != Self::Dynamic || members.is_empty() {
                    return members.iter().all(|member| member.converts_to(element));
                }
                match unify(&members) {
                    Some(Self::Dynamic) => self.is_mapping() || members.iter().all(|member| *member == Self::Dynamic),
                    unified => unified.is_some(),
                }
            }
            (Self::Object(from), Self::Object(to)) => {
                to.iter().all(|(name, to)| from.get(name).map_or(to.optional, |from| from.ty.converts_to(&to.ty)))
            }
            (Self::Map(from), Self::Object(to)) => to.values().all(|to| to.optional || from.converts_to(&to.ty)),
            _ => self == target,
        }
    }
}

/// `target` with each `any` replaced by what `source` has in that place, and with nothing optional.
fn resolve(target: &Type, source: &Type) -> Type {
    let element = |target: &Type| resolve(target, &unify(&source.members()).unwrap_or(Type::Dynamic));
    match (target, source) {
        (Type::Dynamic, _) => source.clone(),
        (Type::List(target), _) => Type::list(element(target)),
        (Type::Set(target), _) => Type::set(element(target)),
        (Type::Map(target), _) => Type::map(element(target)),
        (Type::Tuple(targets), Type::Tuple(sources)) if targets.len() == sources.len() => {
            Type::tuple(targets.iter().zip(sources.iter()).map(|(target, source)| resolve(target, source)))
        }
        (Type::Object(targets), _) => Type::object(targets.iter().map(|(name, target)| {
            let source = match source {
                Type::Object(sources) => sources.get(name).map(|source| &source.ty),
                _ => source.element(),
            };
            (name.clone(), resolve(&target.ty, source.unwrap_or(&Type::Dynamic)))
        })),
        _ => target.without_optional(),
    }
}

impl ConvertError {
    pub(crate) fn new(reason: impl Into<String>) -> Self {
        Self { path: String::new(), reason: reason.into() }
    }

    fn inside(mut self, step: &str) -> Self {
        self.path.insert_str(0, step);
        self
    }
}

impl fmt::Display for ConvertError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.path.is_empty() { f.write_str(&self.reason) } else { write!(f, "at `{}`: {}", self.path, self.reason) }
    }
}

impl std::error::Error for ConvertError {}
