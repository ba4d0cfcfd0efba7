//! Finding the one type that several can all be converted to.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;

use crate::Type;

/// The most general of `types`, or one made from their parts, that each of them converts to.
pub fn unify(types: &[Type]) -> Option<Type> {
    let mut seen = FxHashSet::default();
    let types: Vec<&Type> = types.iter().filter(|ty| seen.insert(*ty)).collect();
    let typed: Vec<&Type> = types.iter().copied().filter(|ty| **ty != Type::Dynamic).collect();
    if types.len() <= 1 {
        return types.first().copied().cloned();
    }
    let all = |test: fn(&Type) -> bool| typed.iter().all(|ty| test(ty));
    let any = |test: fn(&Type) -> bool| typed.iter().any(|ty| test(ty));
    let first = typed[0];
    if !first.is_primitive() && typed.iter().all(|ty| std::mem::discriminant(*ty) == std::mem::discriminant(first)) {
        return if typed.len() < types.len() { Some(Type::Dynamic) } else { unify_one_sort(&types) };
    }
    let through_collections = if all(Type::is_mapping) {
        unify_with_collections(&types, Type::map)
    } else if all(|ty| matches!(ty, Type::List(_) | Type::Tuple(_))) {
        unify_with_collections(&types, Type::list)
    } else if any(|ty| matches!(ty, Type::Object(_))) && any(|ty| matches!(ty, Type::Tuple(_))) {
        return None;
    } else {
        None
    };
    through_collections.or_else(|| most_general(&types))
}

/// For types that are all lists, all sets, all maps, all tuples or all objects.
fn unify_one_sort(types: &[&Type]) -> Option<Type> {
    let collection = match types[0] {
        Type::List(_) | Type::Tuple(_) => Type::list,
        Type::Set(_) => Type::set,
        _ => Type::map,
    };
    if types.iter().all(|ty| have_same_members(ty, types[0])) {
        let rows: Vec<Vec<Type>> = types.iter().map(|ty| ty.members()).collect();
        let column = |index: usize| unify(&rows.iter().map(|row| row[index].clone()).collect::<Vec<_>>());
        let members = (0..rows[0].len()).map(column).collect::<Option<Vec<_>>>()?;
        let unified = match types[0] {
            Type::Object(attributes) => Type::object(attributes.keys().cloned().zip(members)),
            _ => Type::tuple(members),
        };
        if all_convert(types, &unified) {
            return Some(unified);
        }
    }
    as_collection(types, collection)
}

/// Whether the two are tuples of one length, or objects with the same names.
fn have_same_members(a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::Tuple(a), Type::Tuple(b)) => a.len() == b.len(),
        (Type::Object(a), Type::Object(b)) => a.keys().eq(b.keys()),
        _ => false,
    }
}

/// A collection of the one type that fits every member of every type.
fn as_collection(types: &[&Type], collection: fn(Type) -> Type) -> Option<Type> {
    let members: Vec<Type> = types.iter().flat_map(|ty| ty.members()).collect();
    Some(collection(unify(&members)?)).filter(|unified| all_convert(types, unified))
}

/// For tuples among lists, or objects among maps: the former become a collection first.
fn unify_with_collections(types: &[&Type], collection: fn(Type) -> Type) -> Option<Type> {
    let is_structure = |ty: &Type| matches!(ty, Type::Tuple(_) | Type::Object(_));
    let structures: Vec<&Type> = types.iter().copied().filter(|ty| is_structure(ty)).collect();
    let replacement = as_collection(&structures, collection)?;
    let replaced: Vec<Type> =
        types.iter().map(|&ty| if is_structure(ty) { &replacement } else { ty }.clone()).collect();
    unify(&replaced).filter(|unified| *unified != Type::Dynamic)
}

/// The first of `types` that all convert to, where none is tried before those that are more general.
fn most_general(types: &[&Type]) -> Option<Type> {
    // A primitive converts only to another, so this spares comparing many containers with each other in vain.
    if types.iter().any(|ty| ty.is_primitive()) && types.iter().any(|ty| ty.is_sequence() || ty.is_mapping()) {
        return types.contains(&&Type::Dynamic).then_some(Type::Dynamic);
    }
    let mut waiting = types.to_vec();
    while !waiting.is_empty() {
        let is_ready = |ty: &&Type| !waiting.iter().any(|other| generality(other, ty) == Ordering::Greater);
        let (ready, later): (Vec<&Type>, Vec<&Type>) = waiting.iter().copied().partition(is_ready);
        let found = ready.iter().find(|candidate| all_convert(types, candidate));
        if found.is_some() || ready.is_empty() {
            return found.copied().cloned();
        }
        waiting = later;
    }
    None
}

/// `Greater` when `a` is the better type to convert both to, and `Equal` when neither is.
fn generality(a: &Type, b: &Type) -> Ordering {
    let outranks = |a: &Type, b: &Type| match (a, b) {
        (Type::Dynamic, _) => false,
        (_, Type::Dynamic)
        | (Type::String, Type::Number | Type::Bool)
        | (Type::List(_), Type::Tuple(_) | Type::Set(_))
        | (Type::Tuple(_), Type::Set(_))
        | (Type::Map(_), Type::Object(_)) => true,
        _ => false,
    };
    match (a, b) {
        (Type::List(a), Type::List(b)) | (Type::Set(a), Type::Set(b)) | (Type::Map(a), Type::Map(b)) => {
            generality(a, b)
        }
        _ if have_same_members(a, b) => {
            let orders: Vec<_> = a.members().iter().zip(&b.members()).map(|(a, b)| generality(a, b)).collect();
            orders.contains(&Ordering::Greater).cmp(&orders.contains(&Ordering::Less))
        }
        _ => outranks(a, b).cmp(&outranks(b, a)),
    }
}

fn all_convert(types: &[&Type], target: &Type) -> bool {
    types.iter().all(|ty| ty.converts_to(target))
}
