//! `count`, `for_each`, `enabled` and `dynamic` blocks.

use diag::{Diagnostic, Diagnostics, Span};
use syntax::{Block, Body, ExprKind};
use value::{Kind, SmolStr, Type, Unknown, Value};

use super::{Evaluator, anything};
use crate::declarations::{argument, require};
use crate::{ModuleCall, Repetition};

/// The most instances that `count` may give.
const MAX_COUNT: i64 = 1_000_000;

/// The names that have a value only inside one instance of a block.
#[derive(Clone, Debug, Default)]
pub struct Bindings {
    pub count_index: Option<Value>,
    /// `each.key` and `each.value`
    pub each: Option<(Value, Value)>,
    /// Those of the enclosing `dynamic` blocks, innermost last.
    pub(crate) iterators: Vec<(SmolStr, Value)>,
}

impl Bindings {
    /// Stands for every instance of the block that has this body.
    pub fn of_any_instance(body: &Body) -> Self {
        Self {
            count_index: body.attribute("count").map(|_| Value::unknown(Type::Number)),
            each: body.attribute("for_each").map(|_| (Value::unknown(Type::String), anything())),
            iterators: Vec::new(),
        }
    }

    pub(crate) fn iterator(&self, name: &str) -> Option<&Value> {
        self.iterators.iter().rfind(|(iterator, _)| iterator == name).map(|(_, value)| value)
    }

    pub(crate) fn with_iterator(&self, name: SmolStr, value: Value) -> Self {
        let mut inner = self.clone();
        inner.iterators.push((name, value));
        inner
    }
}

impl Evaluator<'_> {
    /// The instances of a resource or a module call. `None` when it is not known which there are.
    pub fn instances(&self, repetition: Option<Repetition<'_>>) -> Result<Option<Vec<Bindings>>, Diagnostics> {
        let Some(repetition) = repetition else { return Ok(Some(vec![Bindings::default()])) };
        let value = self.repetition(repetition)?;
        let counted = |index: i64| Bindings { count_index: Some(index.into()), ..Bindings::default() };
        let keyed = |each| Bindings { each: Some(each), ..Bindings::default() };
        Ok(match repetition {
            Repetition::Enabled(_) => value.as_bool().map(|enabled| vec![Bindings::default(); enabled.into()]),
            Repetition::Count(expr) if value.as_i64().is_some_and(|count| count > MAX_COUNT) => {
                return Err(invalid("count", expr.span, format!("Terrane expands at most {MAX_COUNT} instances.")));
            }
            Repetition::Count(_) => value.as_i64().map(|count| (0..count).map(counted).collect()),
            Repetition::ForEach(_) => members(&value).map(|members| members.into_iter().map(keyed).collect()),
        })
    }

    /// The bindings for each block that a `dynamic` block stands for. `None` when it is not known which there are.
    pub fn dynamic_blocks(&self, dynamic: &Block, outer: &Bindings) -> Result<Option<Vec<Bindings>>, Diagnostics> {
        let (Some(name), Some(for_each)) = (iterator_name(dynamic), argument(&dynamic.body, "for_each")) else {
            let help = "It takes one label, `for_each`, a `content` block, and perhaps a bare name as its `iterator`.";
            return Err(Diagnostic::error("Invalid `dynamic` block", dynamic.header_span()).help(help).into());
        };
        let collection = self.evaluate(for_each, outer)?;
        let shape = collection.shape();
        if collection.is_null() || !(shape.is_sequence() || shape.is_mapping() || shape == Type::Dynamic) {
            return Err(invalid(
                "for_each",
                for_each.span,
                format!("Expected a collection, found {}.", collection.describe()),
            ));
        }
        let bind = |(key, value)| outer.with_iterator(name.clone(), Value::object([("key", key), ("value", value)]));
        Ok(members(&collection).map(|members| members.into_iter().map(bind).collect()))
    }

    /// The value of the argument, checked as far as it is known.
    pub(crate) fn repetition(&self, repetition: Repetition<'_>) -> Result<Value, Diagnostics> {
        let (name, span) = (repetition.name(), repetition.expr().span);
        let value = self.evaluate(repetition.expr(), &Bindings::default())?;
        match repetition {
            Repetition::Enabled(_) => require(&value, &Type::Bool, name, span),
            Repetition::Count(_) => match require(&value, &Type::Number, name, span)? {
                count if count.is_known() && count.as_i64().is_none_or(|count| count < 0) => {
                    Err(invalid(name, span, "Expected a whole number, zero or more.".into()))
                }
                count => Ok(count),
            },
            Repetition::ForEach(_) => unfit_for_each(&value).map_or(Ok(value), |help| Err(invalid(name, span, help))),
        }
    }
}

fn unfit_for_each(value: &Value) -> Option<String> {
    let expected = || format!("Expected a map or a set of strings, found {}.", value.describe());
    match value.shape() {
        _ if value.marks().contains(value::Marks::SENSITIVE) => {
            Some("The value is sensitive, and its keys would show in the instances' addresses.".into())
        }
        _ if value.marks().contains(value::Marks::EPHEMERAL) => {
            Some("The value is ephemeral, and its keys would be stored in the instances' addresses.".into())
        }
        _ if value.is_null() => Some(expected()),
        Type::Dynamic | Type::Map(_) | Type::Object(_) => None,
        Type::Set(_) if value.elements().is_none_or(<[Value]>::is_empty) => None,
        Type::Set(element) if matches!(*element, Type::String | Type::Dynamic) => {
            value.members().any(Value::is_null).then(|| "The set holds a null.".into())
        }
        Type::List(_) | Type::Tuple(_) => Some(format!("{} `toset(…)` makes a set of it.", expected())),
        _ => Some(expected()),
    }
}

/// The keys and values that iterating over `collection` gives.
fn members(collection: &Value) -> Option<Vec<(Value, Value)>> {
    let marked = |value: &Value| value.clone().with_marks(collection.marks());
    Some(match collection.kind() {
        Kind::Map(entries) | Kind::Object(entries) => {
            entries.iter().map(|(key, value)| (key.clone().into(), marked(value))).collect()
        }
        Kind::List(elements) | Kind::Tuple(elements) => {
            (0i64..).map(Value::from).zip(elements.iter().map(marked)).collect()
        }
        Kind::Set(elements) if collection.is_wholly_known() => {
            elements.iter().map(|element| (marked(element), marked(element))).collect()
        }
        _ => return None,
    })
}

/// `None` when the `dynamic` block is malformed.
pub(crate) fn iterator_name(dynamic: &Block) -> Option<SmolStr> {
    let [label] = &dynamic.labels[..] else { return None };
    match argument(&dynamic.body, "iterator").map(|expr| &expr.kind) {
        None => Some(label.text.clone()),
        Some(ExprKind::Reference(name)) if name.steps.is_empty() => Some(name.root.text.clone()),
        Some(_) => None,
    }
}

/// The value of `module.NAME`, given that of one instance.
pub(super) fn all_of(call: &ModuleCall, instance: Value) -> Value {
    match call.repetition() {
        None => instance,
        Some(Repetition::Count(_)) => Unknown::new(Type::list(instance.ty())).into(),
        Some(Repetition::ForEach(_)) => Unknown::new(Type::map(instance.ty())).into(),
        Some(Repetition::Enabled(_)) => Value::unknown(instance.ty()),
    }
}

fn invalid(name: &str, span: Span, help: String) -> Diagnostics {
    Diagnostic::error(format!("Invalid `{name}`"), span).help(help).into()
}
