//! Values on their way to a plugin.

use plugin::wire::Writer;
use value::{ConvertError, Kind, Marks, Type, Value, msgpack};

/// An `EvaluateExpr` response: the value as a `ty`, and the paths to what is sensitive in it.
pub(super) fn response(value: &Value, ty: &Type) -> Result<Writer, ConvertError> {
    let value = value.convert(ty)?;
    let mut paths = Vec::new();
    sensitive_paths(&value, &[], &mut paths);
    let response = Writer::new().bytes(1, msgpack::encode(&value, ty)?);
    Ok(paths.iter().fold(response, |response, path| response.bytes(2, Writer::new().bytes(1, path).integer(2, 1))))
}

/// `path` is an `AttributePath` message, to which more steps can be appended.
fn sensitive_paths(value: &Value, path: &[u8], found: &mut Vec<Vec<u8>>) {
    if value.marks().contains(Marks::SENSITIVE) {
        return found.push(path.to_vec());
    }
    let mut descend = |step: Writer, member: &Value| {
        if member.is_sensitive() {
            sensitive_paths(member, &[path, Writer::new().bytes(1, step).as_ref()].concat(), found);
        }
    };
    match value.kind() {
        _ if !value.is_sensitive() => {}
        Kind::Object(entries) => {
            entries.iter().for_each(|(name, it)| descend(Writer::new().bytes(1, name.as_str()), it))
        }
        Kind::Map(entries) => entries.iter().for_each(|(key, it)| descend(Writer::new().bytes(2, key.as_str()), it)),
        _ => (0..).zip(value.members()).for_each(|(index, it)| descend(Writer::new().integer(3, index), it)),
    }
}
