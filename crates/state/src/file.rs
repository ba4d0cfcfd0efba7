//! The engine's state file, read as a stream so that only its outputs are ever held in memory.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use value::{Marks, Value, json};

/// The format that every engine since Terraform 0.12 writes.
const FORMAT: u64 = 4;

/// Why the outputs of a state are not known. None of these means that it has none, and none quotes the state.
#[derive(Debug, thiserror::Error)]
pub enum StateError {
    #[error("it cannot be read: {0}")]
    Io(#[from] io::Error),
    #[error("it is empty or cut short")]
    Truncated,
    #[error("it is not in the engine's format")]
    Malformed,
    #[error("it was saved with a byte order mark, or as UTF-16, and must be plain UTF-8")]
    Marked,
    #[error("it is encrypted")]
    Encrypted,
    #[error("it is in format version {0}")]
    Version(u64),
    #[error("the output `{0}` is not of its stated type")]
    Output(String),
    #[error(transparent)]
    Cloud(#[from] cloud::Error),
    #[error(transparent)]
    Unreadable(#[from] crate::Unreadable),
    #[error("it does not have the digest that the DynamoDB table `{0}` holds for it")]
    Digest(String),
}

impl From<serde_json::Error> for StateError {
    fn from(error: serde_json::Error) -> Self {
        match error.classify() {
            serde_json::error::Category::Io => Self::Io(error.into()),
            serde_json::error::Category::Eof => Self::Truncated,
            _ => Self::Malformed,
        }
    }
}

/// One state, without what its resources hold.
#[derive(Deserialize)]
pub struct Snapshot {
    version: Option<u64>,
    encryption_version: Option<IgnoredAny>,
    #[serde(default)]
    lineage: String,
    #[serde(default)]
    serial: u64,
    outputs: Option<Outputs>,
    resources: Option<Vec<Resource>>,
}

#[derive(Deserialize)]
struct Resource {
    #[serde(rename = "type", default)]
    ty: String,
}

type Outputs = BTreeMap<String, Output>;

#[derive(Deserialize)]
struct Output {
    value: Box<RawValue>,
    #[serde(rename = "type")]
    ty: Box<RawValue>,
    #[serde(default)]
    sensitive: bool,
}

impl Snapshot {
    /// Reads to the end, so that a state that was cut short is noticed.
    pub fn read(reader: impl Read) -> Result<Self, StateError> {
        let mut reader = BufReader::new(reader);
        if matches!(reader.fill_buf()?, [0xef, 0xbb, 0xbf, ..] | [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            return Err(StateError::Marked);
        }
        Ok(serde_json::from_reader(reader)?)
    }

    /// An object of the outputs. A sensitive one is marked.
    pub fn outputs(&self) -> Result<Value, StateError> {
        self.check_format()?;
        decode(self.outputs.iter().flatten())
    }

    /// The type of each resource and data source.
    pub fn resource_types(self) -> Result<Vec<String>, StateError> {
        self.check_format()?;
        Ok(self.resources.into_iter().flatten().map(|resource| resource.ty).collect())
    }

    fn check_format(&self) -> Result<(), StateError> {
        match self.version {
            _ if self.encryption_version.is_some() => Err(StateError::Encrypted),
            Some(FORMAT) => Ok(()),
            Some(other) => Err(StateError::Version(other)),
            None => Err(StateError::Malformed),
        }
    }

    /// Whether it certainly holds no resource and no output, as after `destroy`.
    pub fn is_empty(&self) -> bool {
        let has_outputs = self.outputs.as_ref().is_some_and(|outputs| !outputs.is_empty());
        self.resources.as_ref().is_some_and(Vec::is_empty) && !has_outputs
    }

    /// `None` when that cannot be told, as of an encrypted state.
    pub fn holds_resources(&self) -> Option<bool> {
        self.resources.as_ref().map(|resources| !resources.is_empty())
    }

    /// Whether this is a later state of the same line as `earlier`.
    pub fn follows(&self, earlier: &Self) -> bool {
        !self.lineage.is_empty() && self.lineage == earlier.lineage && self.serial > earlier.serial
    }
}

/// The object in what `output -json` printed. Wrappers and SDKs print lines of their own around it.
pub fn parse_engine_outputs(printed: &[u8]) -> Result<Value, StateError> {
    let start = printed.iter().position(|&byte| byte == b'{').ok_or(StateError::Malformed)?;
    let outputs = Outputs::deserialize(&mut serde_json::Deserializer::from_slice(&printed[start..]))?;
    decode(outputs.iter())
}

fn decode<'a>(outputs: impl Iterator<Item = (&'a String, &'a Output)>) -> Result<Value, StateError> {
    let entries = outputs.map(|(name, output)| {
        let value = json::parse_type(output.ty.get()).and_then(|ty| json::parse_typed(output.value.get(), &ty));
        let marks = if output.sensitive { Marks::SENSITIVE } else { Marks::NONE };
        value.map(|value| (name.as_str(), value.with_marks(marks))).map_err(|_| StateError::Output(name.clone()))
    });
    Ok(Value::object(entries.collect::<Result<Vec<_>, _>>()?))
}

/// Whether the file begins as a state does, plain or encrypted. The `local` backend can give one any name.
pub fn looks_like_state(path: &Path) -> bool {
    let mut head = Vec::new();
    let is_read = File::open(path).and_then(|file| file.take(256).read_to_end(&mut head)).is_ok();
    let head = String::from_utf8_lossy(&head);
    is_read && head.starts_with('{') && head.contains("\"serial\":") && head.contains("\"lineage\":")
}
