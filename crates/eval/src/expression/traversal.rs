//! Attributes, indexes and splats.

use diag::{Diagnostic, Span, closest};
use syntax::{Postfix, Splat, Step, StepKind, Traversal};
use value::{Kind, Marks, Type, Unknown, Value, normalize, of_one_type};

use super::{Evaluator, anything};

impl Evaluator<'_> {
    pub(super) fn traversal(&mut self, traversal: &Traversal) -> Value {
        let earlier = self.faults.len();
        let base = self.expr(&traversal.base);
        self.steps(base, &traversal.steps, earlier)
    }

    /// The faults after the first `earlier` are those of `base`.
    fn steps(&mut self, base: Value, steps: &[Postfix], earlier: usize) -> Value {
        steps.iter().fold(base, |value, step| match step {
            Postfix::Step(step) => self.step(&value, step),
            Postfix::Index { key, span } => {
                let key = self.expr(key);
                self.index(&value, &key, *span)
            }
            Postfix::Splat(_) if self.faults.len() > earlier => anything(),
            Postfix::Splat(splat) => self.splat(&value, splat).with_marks(value.marks()),
        })
    }

    pub(super) fn step(&mut self, value: &Value, step: &Step) -> Value {
        match &step.kind {
            StepKind::Attribute(name) => match member(value, &normalize(name.clone())) {
                Some(member) => member.with_marks(value.marks()),
                None => self.fail(no_attribute(value, name, step.span), value.marks()),
            },
            StepKind::Key(name) => self.index(value, &name.clone().into(), step.span),
            StepKind::Index(number) | StepKind::LegacyIndex(number) => {
                let key = self.number(number, step.span);
                self.index(value, &key, step.span)
            }
        }
    }

    fn index(&mut self, collection: &Value, key: &Value, span: Span) -> Value {
        let marks = collection.marks() | key.marks();
        match indexed(collection, key) {
            Ok(member) => member.with_marks(marks),
            Err(help) => self.fail(Diagnostic::error("Invalid index", span).help(help), marks),
        }
    }

    fn splat(&mut self, source: &Value, splat: &Splat) -> Value {
        match (source.kind(), source.shape()) {
            (Kind::Null(ty), _) if ty.is_sequence() => {
                let help = format!("This is {} that is null, so it has no elements to go through.", ty.describe());
                self.fail(Diagnostic::error("Invalid splat", splat.marker).help(help), source.marks())
            }
            (Kind::Null(_), _) => Value::tuple([]),
            (_, Type::Dynamic) => anything(),
            (Kind::Tuple(elements), _) => Value::tuple(self.splat_all(source, elements, splat)),
            (Kind::List(elements) | Kind::Set(elements), _) if !elements.is_empty() => {
                let earlier = self.faults.len();
                let results = self.splat_all(source, elements, splat);
                if self.faults.len() > earlier {
                    return Value::unknown(Type::list(Type::Dynamic));
                }
                self.splat_list(results, splat)
            }
            (_, Type::List(element) | Type::Set(element)) => {
                let ty = Type::list(self.splat_type(source, &element, splat));
                let length = source.length_range().unwrap_or_default();
                Unknown { length, ..Unknown::not_null(ty) }.into()
            }
            (_, Type::Tuple(elements)) => {
                Unknown::not_null(Type::tuple(elements.iter().map(|ty| self.splat_type(source, ty, splat)))).into()
            }
            // Any other value stands for a tuple of itself, unless it turns out null.
            _ => {
                let results = self.splat_all(source, std::slice::from_ref(source), splat);
                if source.may_be_null() { anything() } else { Value::tuple(results) }
            }
        }
    }

    fn splat_all(&mut self, source: &Value, elements: &[Value], splat: &Splat) -> Vec<Value> {
        let (earlier, was_secret) = (self.faults.len(), self.secret);
        self.secret |= source.marks().contains(Marks::SENSITIVE);
        let results =
            elements.iter().map(|element| self.steps(element.clone(), &splat.each, self.faults.len())).collect();
        self.blame(earlier, source.marks());
        self.secret = was_secret;
        results
    }

    fn splat_type(&mut self, source: &Value, element: &Type, splat: &Splat) -> Type {
        self.splat_all(source, &[Value::unknown(element.clone())], splat)[0].ty()
    }

    fn splat_list(&mut self, results: Vec<Value>, splat: &Splat) -> Value {
        let marks = results.iter().map(Value::deep_marks).collect();
        if let Some((ty, results)) = of_one_type(results) {
            return Value::list(ty, results);
        }
        let help = "The results differ in type, so they cannot form a list. A `for` expression gives a tuple instead.";
        self.fail(Diagnostic::error("Invalid splat", splat.marker).help(help), marks)
    }
}

/// The member `name` of a map or an object, known or not.
pub(crate) fn member(mapping: &Value, name: &str) -> Option<Value> {
    match mapping.as_unknown().map(|unknown| &unknown.ty) {
        None => mapping.get(name).cloned(),
        Some(Type::Dynamic) => Some(anything()),
        Some(Type::Map(element)) => Some(Value::unknown((**element).clone())),
        Some(Type::Object(attributes)) => attributes.get(name).map(|attribute| Value::unknown(attribute.ty.clone())),
        Some(_) => None,
    }
}

/// `collection[key]` without their marks. The error is a sentence.
fn indexed(collection: &Value, key: &Value) -> Result<Value, String> {
    if let Some(member) = key.as_str().and_then(|name| collection.get(name)) {
        return Ok(member.clone());
    }
    if collection.is_null() || key.is_null() {
        return Err(format!("The {} is null.", if collection.is_null() { "collection" } else { "key" }));
    }
    if collection.is_untyped() || key.is_untyped() {
        return Ok(anything());
    }
    let shape = collection.shape();
    let wanted = match shape {
        Type::List(_) | Type::Tuple(_) => Type::Number,
        Type::Map(_) | Type::Object(_) => Type::String,
        Type::Set(_) => return Err("A set has no indexes. Turn it into a list with `tolist`.".to_owned()),
        _ => return Err(format!("This is {}, which has no members.", shape.describe())),
    };
    let Ok(key) = key.convert(&wanted) else {
        return Err(format!("The key of {} must be {}, not {}.", shape.describe(), wanted.describe(), key.describe()));
    };
    let any_member = || Value::unknown(shape.element().cloned().unwrap_or(Type::Dynamic));
    match key.kind() {
        Kind::String(name) => member(collection, name).ok_or_else(|| match key.is_sensitive() {
            true => "There is no member with this key.".to_owned(),
            false => format!("There is no member with the key {name:?}. {}", known_names(collection, name)),
        }),
        Kind::Number(_) if !collection.is_known() && matches!(shape, Type::List(_)) => Ok(any_member()),
        Kind::Number(number) => {
            let index = number.to_i64().and_then(|index| usize::try_from(index).ok());
            let element = index.and_then(|index| match (collection.elements(), &shape) {
                (None, Type::Tuple(types)) => types.get(index).cloned().map(Value::unknown),
                (elements, _) => elements?.get(index).cloned(),
            });
            element.ok_or_else(|| {
                match collection.length_range().filter(|_| !collection.marks().contains(Marks::SENSITIVE)) {
                    Some((_, 0)) => "There are no elements.".to_owned(),
                    Some((_, length)) => format!("The index must be a whole number from 0 to {}.", length - 1),
                    None => "There is no element at this index.".to_owned(),
                }
            })
        }
        _ => Ok(any_member()),
    }
}

fn no_attribute(value: &Value, name: &str, span: Span) -> Diagnostic {
    let help = match value.shape() {
        _ if value.is_null() => "The value before it is null.".to_owned(),
        shape if shape.is_mapping() => known_names(value, name),
        shape if shape.is_sequence() => {
            format!("The value before it is {}. To read this from each element, write `[*].{name}`.", shape.describe())
        }
        shape => format!("The value before it is {}.", shape.describe()),
    };
    Diagnostic::error(format!("No attribute named `{name}`"), span).help(help)
}

/// A sentence about the names that a map or an object has, for someone who asked for `written`.
pub(crate) fn known_names(mapping: &Value, written: &str) -> String {
    const SHOWN: usize = 8;
    if mapping.marks().contains(Marks::SENSITIVE) {
        return "The names that it has are sensitive.".to_owned();
    }
    let names: Vec<&str> = match mapping.as_unknown().map(|unknown| &unknown.ty) {
        Some(Type::Object(attributes)) => attributes.keys().map(|name| name.as_str()).collect(),
        _ => mapping.entries().unwrap_or_default().iter().map(|(name, _)| name.as_str()).collect(),
    };
    match (closest(written, names.iter().copied()), names.len()) {
        (Some(name), _) => format!("Did you mean `{name}`?"),
        (None, 0) => "It is empty.".to_owned(),
        (None, ..=SHOWN) => format!("It has only `{}`.", names.join("`, `")),
        (None, count) => format!("It has `{}` and {} more.", names[..SHOWN].join("`, `"), count - SHOWN),
    }
}
