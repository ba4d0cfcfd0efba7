//! Type constraints, such as `list(object({ name = string, port = optional(number, 80) }))`.

use std::collections::BTreeMap;
use std::sync::Arc;

use diag::{Diagnostic, Diagnostics, Span};
use syntax::{Call, Expr, ExprKind, ObjectItem, ObjectKey};
use value::{Attribute, Attributes, ConvertError, Kind, Marks, SmolStr, Type, Unknown, Value};

use crate::expression::sentence;
use crate::{Constant, evaluate};

/// A type, and the defaults of its optional attributes.
#[derive(Clone, Debug, PartialEq)]
pub struct TypeConstraint {
    pub ty: Type,
    defaults: Defaults,
}

/// Has the shape of the type.
#[derive(Clone, Debug, PartialEq)]
enum Defaults {
    None,
    Collection(Box<Defaults>),
    Tuple(Vec<Defaults>),
    /// For each attribute its own default, and those inside it.
    Object(BTreeMap<SmolStr, (Option<Value>, Defaults)>),
}

impl TypeConstraint {
    /// Reads `expr` as a type. Nothing in it is evaluated but the defaults, which must be constant.
    pub fn parse(expr: &Expr) -> Result<Self, Diagnostics> {
        match &expr.kind {
            ExprKind::Reference(reference) if reference.steps.is_empty() => keyword(&reference.root.text, expr.span),
            ExprKind::Call(call) => constructor(call),
            ExprKind::String(_) => Err(invalid(expr.span, "Write the type without quotes.").into()),
            _ => {
                Err(invalid(expr.span, "A type is a keyword such as `string`, or a call such as `list(string)`.")
                    .into())
            }
        }
    }

    /// `value` with the defaults filled in, and converted.
    pub fn apply(&self, value: &Value) -> Result<Value, ConvertError> {
        self.defaults.fill(value).convert(&self.ty)
    }
}

impl From<Type> for TypeConstraint {
    fn from(ty: Type) -> Self {
        Self { ty, defaults: Defaults::None }
    }
}

const NAMES: [&str; 9] = ["any", "bool", "number", "string", "list", "set", "map", "tuple", "object"];

fn keyword(name: &str, span: Span) -> Result<TypeConstraint, Diagnostics> {
    match name {
        "any" => Ok(Type::Dynamic.into()),
        "bool" => Ok(Type::Bool.into()),
        "number" => Ok(Type::Number.into()),
        "string" => Ok(Type::String.into()),
        _ => Err(misused(name, span).into()),
    }
}

fn constructor(call: &Call) -> Result<TypeConstraint, Diagnostics> {
    let misused = || misused(&call.name.text, call.name.span.to(call.arguments_span)).into();
    let [argument] = &*call.arguments else { return Err(misused()) };
    let collection = match (call.name.text.as_str(), &argument.kind) {
        ("list", _) => Type::list,
        ("set", _) => Type::set,
        ("map", _) => Type::map,
        ("tuple", ExprKind::Tuple(elements)) => return tuple(elements),
        ("object", ExprKind::Object(items)) => return object(items),
        _ => return Err(misused()),
    };
    let element = TypeConstraint::parse(argument)?;
    let defaults = match element.defaults {
        Defaults::None => Defaults::None,
        inner => Defaults::Collection(Box::new(inner)),
    };
    Ok(TypeConstraint { ty: collection(element.ty), defaults })
}

fn tuple(elements: &[Expr]) -> Result<TypeConstraint, Diagnostics> {
    let mut errors = Diagnostics::default();
    let parsed = elements.iter().filter_map(|element| errors.absorb(TypeConstraint::parse(element)));
    let (types, inner): (Vec<_>, Vec<_>) = parsed.map(|element| (element.ty, element.defaults)).unzip();
    let defaults =
        if inner.iter().all(|inner| *inner == Defaults::None) { Defaults::None } else { Defaults::Tuple(inner) };
    errors.or(TypeConstraint { ty: Type::tuple(types), defaults })
}

fn object(items: &[ObjectItem]) -> Result<TypeConstraint, Diagnostics> {
    let (mut errors, mut attributes, mut defaults) = (Diagnostics::default(), Attributes::new(), BTreeMap::new());
    for item in items {
        let ObjectKey::Bare(name) = &item.key else {
            errors.push(invalid(item.key.span(), "An attribute's name is written bare, without quotes or brackets."));
            continue;
        };
        let Some((constraint, optional, default)) = errors.absorb(attribute(&item.value)) else { continue };
        if attributes.insert(name.text.clone(), Attribute { ty: constraint.ty, optional }).is_some() {
            errors.push(invalid(name.span, "The object already has an attribute of this name."));
        }
        if default.is_some() || constraint.defaults != Defaults::None {
            defaults.insert(name.text.clone(), (default, constraint.defaults));
        }
    }
    let defaults = if defaults.is_empty() { Defaults::None } else { Defaults::Object(defaults) };
    errors.or(TypeConstraint { ty: Type::Object(Arc::new(attributes)), defaults })
}

/// The attribute's type, whether it is optional, and its default.
fn attribute(expr: &Expr) -> Result<(TypeConstraint, bool, Option<Value>), Diagnostics> {
    let arguments = match &expr.kind {
        ExprKind::Call(call) if call.name.text == "optional" => &*call.arguments,
        _ => return Ok((TypeConstraint::parse(expr)?, false, None)),
    };
    match arguments {
        [ty] => Ok((TypeConstraint::parse(ty)?, true, None)),
        [ty, written] => {
            let constraint = TypeConstraint::parse(ty)?;
            let default = evaluate(written, &Constant)?.convert(&constraint.ty).map_err(|error| {
                Diagnostic::error("The default does not fit the attribute's type", written.span).help(sentence(error))
            })?;
            Ok((constraint, true, Some(default)))
        }
        _ => Err(invalid(expr.span, "Write `optional(TYPE)` or `optional(TYPE, DEFAULT)`.").into()),
    }
}

fn misused(name: &str, span: Span) -> Diagnostic {
    match name {
        "any" | "bool" | "number" | "string" => invalid(span, format!("Write `{name}` without parentheses.")),
        "list" | "set" | "map" => invalid(span, format!("Give one element type, as in `{name}(string)`.")),
        "tuple" => invalid(span, "Give the elements' types in brackets, as in `tuple([string, number])`."),
        "object" => invalid(span, "Give the attributes' types in braces, as in `object({ name = string })`."),
        "optional" => invalid(span, "Only an attribute of an object can be optional."),
        _ => invalid(span, format!("The types are `{}`.", NAMES.join("`, `"))).suggest(name, NAMES),
    }
}

fn invalid(span: Span, help: impl Into<String>) -> Diagnostic {
    Diagnostic::error("Invalid type", span).help(help)
}

impl Defaults {
    /// Collections come back as tuples and objects, since their members may now differ in type.
    fn fill(&self, value: &Value) -> Value {
        let filled = match (self, value.kind()) {
            (Self::Collection(inner), Kind::List(elements) | Kind::Set(elements) | Kind::Tuple(elements))
                if !elements.is_empty() =>
            {
                Value::tuple(elements.iter().map(|element| inner.fill(element)))
            }
            (Self::Collection(inner), Kind::Map(entries) | Kind::Object(entries)) if !entries.is_empty() => {
                Value::object(entries.iter().map(|(key, member)| (key.clone(), inner.fill(member))))
            }
            (Self::Tuple(inner), Kind::Tuple(elements)) if inner.len() == elements.len() => {
                Value::tuple(inner.iter().zip(elements.iter()).map(|(inner, element)| inner.fill(element)))
            }
            (Self::Object(attributes), Kind::Map(entries) | Kind::Object(entries)) => {
                let filled = attributes.iter().filter_map(|(name, (default, inner))| {
                    Some((name.clone(), inner.fill(&or_default(value.get(name), default.as_ref())?)))
                });
                Value::object(entries.iter().cloned().chain(filled))
            }
            _ => return value.clone(),
        };
        filled.with_marks(value.marks())
    }
}

fn or_default(given: Option<&Value>, default: Option<&Value>) -> Option<Value> {
    let Some((given, default)) = given.zip(default) else { return given.or(default).cloned() };
    let chosen = match given.as_unknown() {
        Some(unknown) if !default.is_null() => Unknown { not_null: true, ..unknown.clone() }.into(),
        None if given.is_null() => return Some(default.clone().with_marks(given.marks() & Marks::PROVENANCE)),
        _ => given.clone(),
    };
    Some(chosen.with_marks(given.marks()))
}
