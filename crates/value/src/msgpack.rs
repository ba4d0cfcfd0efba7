//! cty's MessagePack encoding, in which plugins exchange values. Only the type tells a list from a set or a map from an
//! object, so both sides must know it. Where it says `any`, a value travels as a pair of its type and itself.

use rmp::Marker;
use rmp::decode as read;
use rmp::encode::{self as write, ByteBuf};

use crate::{ConvertError, Kind, MAX_DEPTH, Number, Type, Value, json};

/// An extension of type zero with one byte in it.
const UNKNOWN: [u8; 3] = [0xd4, 0, 0];

/// `value` as a `ty`. Marks are left out, and so is all that is known of an unknown but its type.
pub fn encode(value: &Value, ty: &Type) -> Result<Vec<u8>, ConvertError> {
    let mut out = ByteBuf::new();
    put(&value.convert(ty)?, ty, &mut out);
    Ok(out.into_vec())
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the MessagePack data does not hold a value of type {0}")]
pub struct DecodeError(Type);

pub fn decode(mut bytes: &[u8], ty: &Type) -> Result<Value, DecodeError> {
    take(&mut bytes, ty, 0).filter(|_| bytes.is_empty()).ok_or_else(|| DecodeError(ty.clone()))
}

/// Writing to memory cannot fail, so the results of `write` are dropped.
fn put(value: &Value, ty: &Type, out: &mut ByteBuf) {
    if *ty == Type::Dynamic && value.shape() != Type::Dynamic {
        let own = value.ty();
        let _ = write::write_array_len(out, 2);
        let _ = write::write_bin(out, json::to_string(&json::type_to_value(&own)).unwrap_or_default().as_bytes());
        return put(value, &own, out);
    }
    match value.kind() {
        Kind::Null(_) => drop(write::write_nil(out)),
        Kind::Unknown(_) => out.as_mut_vec().extend(UNKNOWN),
        Kind::Bool(flag) => drop(write::write_bool(out, *flag)),
        Kind::Number(number) => put_number(number, out),
        Kind::String(text) => drop(write::write_str(out, text)),
        Kind::List(elements) | Kind::Set(elements) | Kind::Tuple(elements) => {
            let _ = write::write_array_len(out, elements.len() as u32);
            for (index, element) in elements.iter().enumerate() {
                put(element, element_type(ty, index).unwrap_or(&Type::Dynamic), out);
            }
        }
        Kind::Map(entries) | Kind::Object(entries) => {
            let _ = write::write_map_len(out, entries.len() as u32);
            for (key, member) in entries.iter() {
                let _ = write::write_str(out, key);
                put(member, entry_type(ty, key).unwrap_or(&Type::Dynamic), out);
            }
        }
    }
}

/// What neither an integer nor a double holds exactly travels as text.
fn put_number(number: &Number, out: &mut ByteBuf) {
    let double = number.to_f64();
    let is_double = || !number.is_integer() && Number::from_f64(double).is_ok_and(|exact| exact == *number);
    let _ = match number.to_i64() {
        Some(integer) => write::write_sint(out, integer).map(drop),
        None if number.is_infinite() || is_double() => write::write_f64(out, double),
        None => write::write_str(out, &number.to_string()),
    };
}

fn take(bytes: &mut &[u8], ty: &Type, depth: usize) -> Option<Value> {
    if depth > 2 * MAX_DEPTH {
        return None;
    }
    let marker = Marker::from_u8(*bytes.first()?);
    if marker == Marker::Null {
        read::read_nil(bytes).ok()?;
        return Some(Value::null(ty.clone()));
    }
    let mut ahead = *bytes;
    if let Ok(extension) = read::read_ext_meta(&mut ahead) {
        *bytes = ahead.get(extension.size as usize..)?;
        return Some(Value::unknown(ty.clone()));
    }
    match ty {
        Type::Bool => read::read_bool(bytes).ok().map(Value::from),
        Type::Number => take_number(bytes, marker).map(Value::from),
        Type::String => take_text(bytes).map(Value::from),
        Type::Dynamic => {
            read::read_array_len(bytes).ok().filter(|&length| length == 2)?;
            let own = json::parse_type(take_text(bytes)?).ok()?;
            take(bytes, &own, depth + 1)
        }
        Type::List(_) | Type::Set(_) | Type::Tuple(_) => {
            let places = 0..read::read_array_len(bytes).ok()? as usize;
            let elements = places.map(|index| take(bytes, element_type(ty, index)?, depth + 1));
            Value::tuple(elements.collect::<Option<Vec<_>>>()?).convert(ty).ok()
        }
        Type::Map(_) | Type::Object(_) => {
            let entries = (0..read::read_map_len(bytes).ok()?).map(|_| {
                let key = take_text(bytes)?;
                Some((key, take(bytes, entry_type(ty, key)?, depth + 1)?))
            });
            Value::object(entries.collect::<Option<Vec<_>>>()?).convert(ty).ok()
        }
    }
}

fn take_number(bytes: &mut &[u8], marker: Marker) -> Option<Number> {
    match marker {
        Marker::F32 => Number::from_f64(read::read_f32(bytes).ok()?.into()).ok(),
        Marker::F64 => Number::from_f64(read::read_f64(bytes).ok()?).ok(),
        Marker::U64 => read::read_u64(bytes).ok()?.to_string().parse().ok(),
        Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => take_text(bytes)?.parse().ok(),
        _ => read::read_int::<i64, _>(bytes).ok().map(Number::from),
    }
}

/// A string, or text that is written as bytes.
fn take_text<'a>(bytes: &mut &'a [u8]) -> Option<&'a str> {
    let length = match Marker::from_u8(*bytes.first()?) {
        Marker::Bin8 | Marker::Bin16 | Marker::Bin32 => read::read_bin_len(bytes),
        _ => read::read_str_len(bytes),
    };
    str::from_utf8(bytes.split_off(..length.ok()? as usize)?).ok()
}

fn element_type(ty: &Type, index: usize) -> Option<&Type> {
    match ty {
        Type::List(element) | Type::Set(element) => Some(element),
        Type::Tuple(elements) => elements.get(index),
        _ => None,
    }
}

fn entry_type<'a>(ty: &'a Type, key: &str) -> Option<&'a Type> {
    match ty {
        Type::Map(element) => Some(element),
        Type::Object(attributes) => attributes.get(key).map(|attribute| &attribute.ty),
        _ => None,
    }
}
