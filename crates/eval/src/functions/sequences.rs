//! Functions that rearrange lists and tuples. Members keep their own marks, and may be unknown.

use rustc_hash::FxHashSet;
use value::{Kind, Marks, Number, SmolStr, Type, Unknown, Value, of_one_type, unify};

use super::Context;
use super::support::{Equal, expect_indexable, expect_sequence, top_marks, unknown};
use crate::function::{Error, Of, Rest, Result};

/// The most numbers that `range` gives, as in OpenTofu.
const LONGEST_RANGE: usize = 1024;

crate::functions! {
    pub(super) static FUNCTIONS for Context<'_>;

    /// Cuts `list` into lists of `size` elements; the last may be shorter. A size of zero gives one chunk.
    fn chunklist(#[accepts(Unknown, Marked)] list: Of<'_, Vec<&Value>>, size: i64) -> Result<Value> {
        let size = usize::try_from(size).map_err(|_| Error::argument(1, "it must not be negative"))?;
        let chunks = match list.elements() {
            None => unknown(Type::list(list.ty())),
            Some(elements) => {
                let chunks = elements.chunks(if size == 0 { usize::MAX } else { size });
                Value::list(list.ty(), chunks.map(|chunk| like(&list, chunk.iter().cloned())))
            }
        };
        Ok(chunks.with_marks(list.marks()))
    }

    /// Drops the nulls and empty strings from `list`.
    fn compact(list: Vec<Of<'_, &str>>) -> Vec<SmolStr> {
        list.iter().filter_map(|element| element.as_text()).filter(|text| !text.is_empty()).cloned().collect()
    }

    /// Joins lists and tuples end to end. The result is a list when all are lists with a common element type.
    fn concat(#[accepts(Unknown, Marked)] first: &Value, #[accepts(Unknown, Marked)] others: Rest<&Value>) -> Result<Value> {
        let lists = [&[first], &*others].concat();
        for (index, list) in lists.iter().enumerate() {
            expect_indexable(index, list)?;
        }
        Error::check_size(lists.iter().map(|list| list.size()).sum())?;
        let shapes: Vec<Type> = lists.iter().map(|list| list.shape()).collect();
        let list_type = shapes.iter().all(|shape| matches!(shape, Type::List(_))).then(|| unify(&shapes)).flatten();
        let joined = match list_type {
            _ if !lists.iter().all(|list| list.is_known()) => unknown(list_type.unwrap_or(Type::Dynamic)),
            Some(ty) => {
                let converted = lists.iter().map(|list| list.convert(&ty)).collect::<Result<Vec<_>, _>>()?;
                let elements = converted.iter().flat_map(Value::members).cloned();
                match converted.iter().all(|list| list.has_type_of(&converted[0])) {
                    true => like(&converted[0], elements),
                    false => {
                        let mixed = Error::new("the lists' elements have no type in common");
                        of_one_type(elements.collect()).map(|(ty, elements)| Value::list(ty, elements)).ok_or(mixed)?
                    }
                }
            }
            None => Value::tuple(lists.iter().flat_map(|list| list.members()).cloned()),
        };
        Ok(joined.with_marks(top_marks(&lists)))
    }

    /// Drops the elements of `list` that equal an earlier one.
    fn distinct(#[accepts(Unknown)] list: Of<'_, Vec<&Value>>) -> Value {
        if !list.is_wholly_known() {
            return unknown(list.ty());
        }
        let mut seen = FxHashSet::default();
        like(&list, list.members().filter(|element| seen.insert(Equal(element))).cloned())
    }

    /// The element at `index`, which wraps around at both ends.
    fn element(#[accepts(Unknown, Marked)] list: &Value, index: i64) -> Result<Value> {
        expect_indexable(0, list)?;
        let element = match list.elements() {
            None => Value::unknown(list.ty().element().cloned().unwrap_or(Type::Dynamic)),
            Some([]) => return Err(Error::argument(0, "it must not be empty")),
            Some(elements) => elements[index.rem_euclid(elements.len() as i64) as usize].clone(),
        };
        Ok(element.with_marks(list.marks()))
    }

    /// Replaces each list, set or tuple in `list`, at any depth, with its elements.
    fn flatten(#[accepts(Unknown, Marked)] list: &Value) -> Result<Value> {
        expect_sequence(0, list)?;
        let (mut leaves, mut marks) = (Vec::new(), Marks::NONE);
        let flat = if collect_leaves(list, &mut leaves, &mut marks) { Value::tuple(leaves) } else { unknown(Type::Dynamic) };
        Ok(flat.with_marks(marks))
    }

    /// The elements of `values` whose counterparts in `keys` are in `searchset`.
    fn matchkeys(
        #[accepts(Unknown)] values: Of<'_, Vec<&Value>>,
        #[accepts(Unknown)] keys: Of<'_, Vec<&Value>>,
        #[accepts(Unknown)] searchset: Of<'_, Vec<&Value>>,
    ) -> Result<Value> {
        let ty = unify(&[keys.ty(), searchset.ty()]).ok_or(Error::argument(2, "its elements must be of the keys' type"))?;
        if values.elements().zip(keys.elements()).is_some_and(|(values, keys)| values.len() != keys.len()) {
            return Err(Error::argument(1, "there must be as many keys as values"));
        }
        if !(values.is_wholly_known() && keys.is_wholly_known() && searchset.is_wholly_known()) {
            return Ok(unknown(values.ty()));
        }
        let (keys, searchset) = (keys.convert(&ty)?, searchset.convert(&ty)?);
        let wanted: FxHashSet<_> = searchset.members().map(Equal).collect();
        let matching = values.members().zip(keys.members()).filter(|(_, key)| wanted.contains(&Equal(key)));
        Ok(like(&values, matching.map(|(value, _)| value.clone())))
    }

    /// The numbers from a start up to, but not including, a limit: `range(limit)`, `range(start, limit)` or
    /// `range(start, limit, step)`. The start is 0 and the step 1 or -1 unless given. At most 1024 numbers.
    fn range(start_or_limit: &Number, limit: Option<&Number>, step: Option<&Number>) -> Result<Vec<Number>> {
        let zero = Number::from_f64(0.0)?;
        let (start, limit) = limit.map_or((&zero, start_or_limit), |limit| (start_or_limit, limit));
        let step = step.cloned().unwrap_or(Number::from(if limit < start { -1_i64 } else { 1 }));
        let descends = step < zero;
        let precedes = |a: &Number, b: &Number| if descends { a > b } else { a < b };
        if precedes(limit, start) {
            return Err(Error::argument(2, "it must lead from the start towards the limit"));
        }
        let (mut numbers, mut next) = (Vec::new(), start.clone());
        while precedes(&next, limit) && !next.equals(limit) {
            if numbers.len() == LONGEST_RANGE {
                return Err(Error::new(format!("a range can have at most {LONGEST_RANGE} numbers")));
            }
            next = numbers.push_mut(next).plus(&step)?;
        }
        Ok(numbers)
    }

    /// The elements of `list` in the opposite order.
    fn reverse(#[accepts(Unknown, Marked)] list: &Value) -> Result<Value> {
        expect_sequence(0, list)?;
        let reversed = match list.elements() {
            Some(elements) => like(list, elements.iter().rev().cloned()),
            None => unknown(list.ty().element().cloned().map_or(Type::Dynamic, Type::list)),
        };
        Ok(reversed.with_marks(list.marks()))
    }

    /// The elements from `start` up to, but not including, `end`.
    fn slice(#[accepts(Unknown, Marked)] list: &Value, start: i64, end: i64) -> Result<Value> {
        expect_indexable(0, list)?;
        let length = list.length_range().map_or(usize::MAX, |(_, most)| most);
        let end = usize::try_from(end).ok().filter(|&end| end <= length);
        let end = end.ok_or(Error::argument(2, "it must be from zero to the length of the list"))?;
        let start = usize::try_from(start).ok().filter(|&start| start <= end);
        let start = start.ok_or(Error::argument(1, "it must be from zero to the end"))?;
        let part = match (list.elements(), list.shape()) {
            (Some(elements), _) => like(list, elements[start..end].iter().cloned()),
            (None, Type::Tuple(types)) => unknown(Type::tuple(types[start..end].iter().cloned())),
            (None, ty) => unknown(ty),
        };
        Ok(part.with_marks(list.marks()))
    }

    /// Sorts strings by their code points.
    fn sort(#[accepts(Unknown)] list: Of<'_, Vec<&str>>) -> Result<Value> {
        if !list.is_wholly_known() {
            let length = list.length_range().unwrap_or((0, usize::MAX));
            return Ok(Unknown { length, ..Unknown::not_null(list.ty()) }.into());
        }
        let texts: Option<Vec<_>> = list.members().map(|element| element.as_text().cloned()).collect();
        let mut texts = texts.ok_or(Error::argument(0, "no element may be null"))?;
        texts.sort_unstable();
        Ok(Value::string_list(texts))
    }
}

/// Some of the elements of `model`: as a tuple if it is one, else as a list.
fn like(model: &Value, elements: impl IntoIterator<Item = Value>) -> Value {
    match model.kind() {
        Kind::List(own) | Kind::Set(own) => Value::list(own.element_type().clone(), elements),
        _ => Value::tuple(elements),
    }
}

/// False when an unknown leaves the number of leaves open.
fn collect_leaves(value: &Value, leaves: &mut Vec<Value>, marks: &mut Marks) -> bool {
    match value.kind() {
        Kind::List(elements) | Kind::Set(elements) | Kind::Tuple(elements) => {
            *marks |= value.marks();
            let counted = value.length_range().is_some_and(|(least, most)| least == most);
            elements.iter().fold(counted, |known, element| collect_leaves(element, leaves, marks) && known)
        }
        Kind::Unknown(unknown) if unknown.ty.is_sequence() || unknown.ty == Type::Dynamic => {
            *marks |= value.marks();
            false
        }
        _ => {
            leaves.push(value.clone());
            true
        }
    }
}
