use rustc_hash::FxHashSet;
use value::{Type, Value, of_one_type, unify};

use super::Context;
use super::support::{Equal, expect_sequence, top_marks, unknown};
use crate::function::{Error, Rest, Result};

crate::functions! {
    pub(super) static FUNCTIONS for Context<'_>;

    /// The elements that are in every set.
    fn setintersection(#[accepts(Unknown)] first: &Value, #[accepts(Unknown)] others: Rest<&Value>) -> Result<Value> {
        sift(&[&[first], &*others].concat(), true)
    }

    /// Every way to take one element from each of two or more collections, as tuples. The result is a set if any
    /// argument is one, and else a list.
    fn setproduct(#[accepts(Unknown, Marked)] collections: Rest<&Value>) -> Result<Value> {
        if collections.len() < 2 {
            return Err(Error::new("it needs at least two arguments"));
        }
        let marks = top_marks(&collections);
        if collections.iter().any(|collection| collection.is_untyped()) {
            return Ok(unknown(Type::Dynamic).with_marks(marks));
        }
        let types = collections.iter().enumerate().map(|(index, collection)| element_type(index, collection));
        let types = types.collect::<Result<Vec<_>>>()?;
        let element = Type::tuple(types.iter().cloned());
        let is_set = collections.iter().any(|collection| matches!(collection.shape(), Type::Set(_)));
        let ty = if is_set { Type::set(element.clone()) } else { Type::list(element.clone()) };
        let is_counted = |it: &&Value| it.is_known() && it.length_range().is_some_and(|(least, most)| least == most);
        if !collections.iter().all(is_counted) {
            return Ok(unknown(ty).with_marks(marks));
        }
        let converted = |(collection, ty): (&&Value, &Type)| collection.members().map(|it| it.convert(ty)).collect();
        let columns = collections.iter().zip(&types).map(converted).collect::<Result<Vec<Vec<Value>>, _>>()?;
        let rows = combinations(&columns)?;
        let (element, rows) = match element.has_dynamic() && !rows.is_empty() {
            true => of_one_type(rows).ok_or(Error::new("the elements of a collection have no type in common"))?,
            false => (element, rows),
        };
        Ok(if is_set { Value::set(element, rows) } else { Value::list(element, rows) }.with_marks(marks))
    }

    /// The elements of `set` that are not in `removed`.
    fn setsubtract(#[accepts(Unknown)] set: &Value, #[accepts(Unknown)] removed: &Value) -> Result<Value> {
        sift(&[set, removed], false)
    }

    /// The elements that are in any of the sets.
    fn setunion(#[accepts(Unknown)] first: &Value, #[accepts(Unknown)] others: Rest<&Value>) -> Result<Value> {
        let (element, sets) = as_sets(&[&[first], &*others].concat())?;
        if !sets.iter().all(Value::is_known) {
            return Ok(unknown(Type::set(element)));
        }
        Ok(Value::set(element, sets.iter().flat_map(Value::members).cloned()))
    }
}

/// The elements of the first set that are in all of the others, or that are in none.
fn sift(arguments: &[&Value], keep_shared: bool) -> Result<Value> {
    let (element, sets) = as_sets(arguments)?;
    if !sets.iter().all(Value::is_wholly_known) {
        return Ok(unknown(Type::set(element)));
    }
    let others: Vec<FxHashSet<_>> = sets[1..].iter().map(|set| set.members().map(Equal).collect()).collect();
    let kept = sets[0].members().filter(|it| others.iter().all(|other| other.contains(&Equal(it)) == keep_shared));
    Ok(Value::set(element, kept.cloned()))
}

/// The arguments as sets of one element type, and that type.
fn as_sets(arguments: &[&Value]) -> Result<(Type, Vec<Value>)> {
    let convert_all = |values: &[&Value], ty: &Type| -> Result<Vec<Value>> {
        let convert =
            |(index, value): (usize, &&Value)| value.convert(ty).map_err(|error| Error::argument(index, error));
        values.iter().enumerate().map(convert).collect()
    };
    let sets = convert_all(arguments, &Type::set(Type::Dynamic))?;
    // `[]` says nothing about the type.
    let tells = |set: &&Value| {
        set.elements().is_none_or(|elements| !elements.is_empty()) || set.ty().members() != [Type::Dynamic]
    };
    let types: Vec<Type> = sets.iter().filter(tells).flat_map(|set| set.ty().members()).collect();
    let element = if types.is_empty() { Some(Type::Dynamic) } else { unify(&types) };
    let mixed = || Error::new("the sets' elements have no type in common");
    let element = element.ok_or_else(mixed)?;
    let ty = Type::set(element.clone());
    let sets = convert_all(&sets.iter().collect::<Vec<_>>(), &ty)?;
    if sets.iter().any(|set| set.is_known() && set.ty() != ty) && sets.iter().all(Value::is_known) {
        return Err(mixed());
    }
    Ok((element, sets))
}

fn element_type(index: usize, collection: &Value) -> Result<Type> {
    expect_sequence(index, collection)?;
    match collection.ty().members().as_slice() {
        [] => Ok(Type::Dynamic),
        types => unify(types).ok_or(Error::argument(index, "its elements have no type in common")),
    }
}

/// A tuple for each way to take one value from every column. The last column changes fastest.
fn combinations(columns: &[Vec<Value>]) -> Result<Vec<Value>> {
    let count = columns.iter().map(Vec::len).fold(1, usize::saturating_mul);
    let mean_size = |column: &Vec<Value>| column.iter().map(Value::size).sum::<usize>() / column.len().max(1);
    Error::check_size(count.saturating_mul(Value::BASE_SIZE + columns.iter().map(mean_size).sum::<usize>()))?;
    let row = |number: usize| {
        let mut stride = count;
        Value::tuple(columns.iter().map(|column| {
            stride /= column.len();
            column[number / stride % column.len()].clone()
        }))
    };
    Ok((0..count).map(row).collect())
}
