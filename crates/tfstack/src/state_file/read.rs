use std::fmt::Write;

use plugin::wire::{Field, Malformed, Message};
use rustc_hash::FxHashSet;
use value::{Marks, SmolStr, Type, Value, hcl, msgpack};

use super::*;

#[derive(Debug, thiserror::Error)]
pub enum NotAStackState {
    #[error("it is damaged, or is not a stack state")]
    Malformed(#[from] Malformed),
    #[error("it has format version {0}, and only version {VERSION} is known")]
    Version(u64),
}

/// How much of each object is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Id,
    /// An older engine did not record what a provider calls sensitive, so this may show a secret.
    Attributes,
}

/// What a stack state holds, as text. A value that the state calls sensitive is hidden, and so is any copy of it.
pub fn describe(bytes: &[u8], detail: Detail) -> Result<String, NotAStackState> {
    let state = Message::parse(bytes)?;
    match state.integer(file::VERSION) {
        VERSION => {}
        0 => return Err(Malformed.into()),
        other => return Err(NotAStackState::Version(other)),
    }
    let mut secrets = FxHashSet::default();
    let mut records = Vec::new();
    for entry in state.repeated(file::RAW) {
        let entry = entry.message()?;
        let (key, record) = (entry.text(KEY)?, entry.message(VALUE)?.message(VALUE)?);
        records.push(match key.split_at_checked(RESOURCE_PREFIX.len()).ok_or(Malformed)? {
            (COMPONENT_PREFIX, address) => (address.to_owned(), Some(component_summary(&record)?)),
            (RESOURCE_PREFIX, address) => {
                (object_name(address), Some(resource_summary(&record, detail, &mut secrets)?))
            }
            // A stack's variables and outputs, which only an apply writes.
            _ => (key.to_owned(), None),
        });
    }
    records.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(records.into_iter().fold(String::new(), |mut text, (name, summary)| {
        let shown = summary.map_or_else(
            || "(not shown)".to_owned(),
            |summary| hcl::to_redacted_string(&hide_copies(&summary, &secrets)),
        );
        _ = writeln!(text, "{name} = {shown}");
        text
    }))
}

/// `address` is `COMPONENT,RESOURCE,OBJECT`, where only a quoted key can hold another comma.
fn object_name(address: &str) -> String {
    let (instance, object) = address.rsplit_once(',').unwrap_or((address, CURRENT));
    let is_whole = |&(at, _): &(usize, &str)| crate::address::segments(&instance[..at]).is_some();
    let name = match instance.match_indices(',').find(is_whole) {
        Some((at, _)) => format!("{}.{}", &instance[..at], &instance[at + 1..]),
        None => instance.to_owned(),
    };
    if object == CURRENT { name } else { format!("{name} (deposed {object})") }
}

fn component_summary(record: &Message) -> Result<Value, Malformed> {
    let names = |number| texts(record, number, |entry| entry.message()?.text(KEY));
    Ok(Value::object([
        ("inputs", names(component::INPUTS)?),
        ("outputs", names(component::OUTPUTS)?),
        ("dependencies", texts(record, component::DEPENDENCIES, Field::text)?),
        ("dependents", texts(record, component::DEPENDENTS, Field::text)?),
    ]))
}

fn resource_summary(record: &Message, detail: Detail, secrets: &mut FxHashSet<SmolStr>) -> Result<Value, Malformed> {
    let (mut attributes, _) = attributes::parse(record.text(resource::ATTRIBUTES)?).ok_or(Malformed)?;
    for path in record.repeated(resource::SENSITIVE) {
        let steps: Vec<Value> = path.message()?.repeated(path::STEPS).map(step).collect::<Result<_, _>>()?;
        attributes = hide(&attributes, &steps, secrets);
    }
    let shown = match detail {
        Detail::Id => ("id", attributes.get("id").cloned().unwrap_or(Value::NULL).with_marks(attributes.marks())),
        Detail::Attributes => ("attributes", attributes),
    };
    Ok(Value::object([
        shown,
        ("provider", record.text(resource::PROVIDER)?.into()),
        ("status", if record.integer(resource::STATUS) == TAINTED { "tainted" } else { "ready" }.into()),
        ("dependencies", texts(record, resource::DEPENDENCIES, Field::text)?),
    ]))
}

fn texts<'a>(
    record: &Message<'a>,
    number: u32,
    text: impl Fn(&Field<'a>) -> Result<&'a str, Malformed>,
) -> Result<Value, Malformed> {
    Ok(Value::string_list(record.repeated(number).map(text).collect::<Result<Vec<_>, _>>()?))
}

/// A name or an index.
fn step(step: &Field) -> Result<Value, Malformed> {
    let step = step.message()?;
    let Some(key) = step.get(path::KEY) else { return Ok(step.text(path::ATTRIBUTE)?.into()) };
    let bytes = key.message()?.bytes(packed::BYTES);
    Ok(msgpack::decode(bytes, &Type::String).or_else(|_| msgpack::decode(bytes, &Type::Number)).unwrap_or(Value::NULL))
}

/// Marks the part at `steps`. Where they cannot be followed, all that is left is hidden.
fn hide(value: &Value, steps: &[Value], secrets: &mut FxHashSet<SmolStr>) -> Value {
    let place = steps.first().and_then(|step| match (value.entries(), step.as_str(), value.kind()) {
        (Some(entries), Some(name), _) => entries.iter().position(|(key, _)| key == name),
        (.., value::Kind::List(elements) | value::Kind::Tuple(elements)) => {
            usize::try_from(step.as_i64()?).ok().filter(|&it| it < elements.len())
        }
        _ => None,
    });
    let Some(place) = place else {
        collect_texts(value, secrets);
        return value.clone().with_marks(Marks::SENSITIVE);
    };
    let mut places = 0..;
    value.map_members(
        |member| if places.next() == Some(place) { hide(member, &steps[1..], secrets) } else { member.clone() },
    )
}

fn collect_texts(value: &Value, texts: &mut FxHashSet<SmolStr>) {
    texts.extend(as_secret(value));
    value.members().for_each(|member| collect_texts(member, texts));
}

/// A string or a number, as text.
fn as_secret(value: &Value) -> Option<SmolStr> {
    value.as_text().cloned().or_else(|| Some(value.as_number()?.to_string().into())).filter(|text| !text.is_empty())
}

fn hide_copies(value: &Value, secrets: &FxHashSet<SmolStr>) -> Value {
    match as_secret(value) {
        Some(text) if secrets.contains(&text) => value.clone().with_marks(Marks::SENSITIVE),
        _ => value.map_members(|member| hide_copies(member, secrets)),
    }
}
