//! Functions that ask something of a collection, or pick among values.

use unicode_segmentation::UnicodeSegmentation;
use value::{Marks, Number, Type, Unknown, Value, unify};

use super::support::{expect, expect_indexable, expect_sequence, unknown};
use super::{Context, Dialect};
use crate::function::{Error, Of, Rest, Result};

crate::functions! {
    pub(super) static FUNCTIONS for Context<'_>;

    /// Tells whether every element is true. Null counts as false.
    fn alltrue(#[accepts(Unknown)] list: Of<'_, Vec<bool>>) -> Option<bool> {
        let first_other = list.elements()?.iter().find(|element| element.as_bool() != Some(true));
        first_other.map_or(Some(true), |element| element.is_known().then_some(false))
    }

    /// Tells whether some element is true. Null counts as false.
    fn anytrue(#[accepts(Unknown)] list: Of<'_, Vec<bool>>) -> Option<bool> {
        let found = list.members().any(|element| element.as_bool() == Some(true));
        (found || list.is_wholly_known()).then_some(found)
    }

    /// The first argument that is neither null nor an empty string, converted to the type that all share.
    fn coalesce(#[accepts(Null, Unknown, Marked)] values: Rest<&Value>) -> Result<Value> {
        let types: Vec<Type> = values.iter().map(|value| value.ty()).collect();
        let ty = unify(&types).ok_or(Error::new("it needs one or more arguments, with a type in common"))?;
        // OpenTofu also passes over an argument that does not convert.
        let is_blank = |value: &Value| value.convert(&ty).ok().is_none_or(|it| it.is_null() || (ty == Type::String && it.as_str() == Some("")));
        let chosen = pick(&values, is_blank).ok_or(Error::new("every argument is null or an empty string"))?;
        if chosen.is_known() { Ok(chosen.convert(&ty)?) } else { Ok(unknown(ty).with_marks(chosen.marks())) }
    }

    /// The first list or tuple that has elements.
    fn coalescelist(#[accepts(Null, Unknown, Marked)] lists: Rest<&Value>) -> Result<Value> {
        for (index, list) in lists.iter().take_while(|list| list.is_known()).enumerate() {
            expect_indexable(index, list)?;
        }
        let is_blank = |list: &Value| list.is_known() && list.members().next().is_none();
        let chosen = pick(&lists, is_blank).ok_or(Error::new("no argument has any elements"))?;
        Ok(if chosen.is_known() { chosen } else { unknown(Type::Dynamic).with_marks(chosen.marks()) })
    }

    /// Tells whether an element of `list` equals `value`. Neither is converted.
    fn contains(&context, #[accepts(Unknown)] list: &Value, #[accepts(Null, Unknown)] value: &Value) -> Result<Option<bool>> {
        if value.is_null() && context.dialect == Dialect::OpenTofu {
            return Err(Error::argument(1, "it must not be null"));
        }
        if !list.is_known() || !value.is_known() {
            return Ok(None);
        }
        expect_sequence(0, list)?;
        let mut otherwise = Some(false);
        for element in list.members() {
            match element.equals(value) {
                Some(true) => return Ok(Some(true)),
                Some(false) => {}
                None => otherwise = None,
            }
        }
        Ok(otherwise)
    }

    /// The index of the first element of `list` that equals `value`.
    fn index(#[accepts(Unknown)] list: &Value, #[accepts(Unknown)] value: &Value) -> Result<Option<usize>> {
        if !list.is_known() || !value.is_known() {
            return Ok(None);
        }
        expect_indexable(0, list)?;
        let candidate = list.members().map(|element| element.equals(value)).enumerate().find(|(_, equal)| *equal != Some(false));
        let (index, equal) = candidate.ok_or(Error::argument(1, "the list does not contain it"))?;
        Ok(equal.map(|_| index))
    }

    /// The number of members of a collection, or of characters, as people count them, in a string.
    fn length(#[accepts(Unknown, Marked)] value: &Value) -> Result<Value> {
        expect(0, value, "a string or a collection", |ty| !matches!(ty, Type::Number | Type::Bool))?;
        let characters = |text: &str| text.graphemes(true).count();
        let (least, most) = match (value.as_str(), value.length_range(), value.as_unknown()) {
            (Some(text), _, _) => return Ok(Value::from(characters(text)).with_marks(value.marks())),
            (_, Some((least, most)), _) if least == most => return Ok(Value::from(most).with_marks(value.marks())),
            (_, Some((least, most)), _) => (least.into(), most.into()),
            (_, _, Some(text)) if text.ty == Type::String => (characters(&text.prefix).into(), Number::INFINITY),
            _ => value.number_range(),
        };
        Ok(Value::from(Unknown { range: (least, most), ..Unknown::not_null(Type::Number) }).with_marks(value.marks()))
    }

    /// The only element of `list`, or null when it has none.
    fn one(#[accepts(Unknown)] list: &Value) -> Result<Value> {
        expect_sequence(0, list)?;
        let element = list.shape().element().cloned().unwrap_or(Type::Dynamic);
        match (list.elements(), list.length_range()) {
            (_, Some((2.., _))) => Err(Error::argument(0, "it must have at most one element")),
            (Some([]), _) => Ok(Value::null(element)),
            (Some([only]), _) => Ok(only.clone()),
            _ => Ok(Value::unknown(element)),
        }
    }

    /// The first of `expressions` that has no error.
    fn r#try(#[accepts(Null, Unknown, Marked)] expressions: Rest<&Value>) -> Result<Value> {
        // Only arguments that come from `...` get here, and those have succeeded already.
        let first = *expressions.first().ok_or(Error::new("it needs at least one argument"))?;
        Ok(if first.is_wholly_known() { first.clone() } else { unknown(Type::Dynamic).with_marks(first.deep_marks()) })
    }

    /// Tells whether `expression` has no error.
    fn can(#[accepts(Null, Unknown, Marked)] expression: &Value) -> Option<bool> {
        expression.is_wholly_known().then_some(true)
    }
}

/// The first candidate that is not blank. It is sensitive if any of them is, but it depends only on the mocks in
/// itself and in those before it.
fn pick(candidates: &[&Value], is_blank: impl Fn(&Value) -> bool) -> Option<Value> {
    let index = candidates.iter().position(|candidate| !is_blank(candidate))?;
    let marks = |candidates: &[&Value]| candidates.iter().map(|candidate| candidate.deep_marks()).collect::<Marks>();
    Some(candidates[index].unmarked().with_marks(marks(&candidates[..=index]) | (marks(candidates) & Marks::SENSITIVE)))
}
