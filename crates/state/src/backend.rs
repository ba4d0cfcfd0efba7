//! Where a backend keeps a workspace's state.

use std::fs::File;
use std::{fmt, io};

use paths::AbsPath;
use serde::Deserialize;
use serde_json::value::RawValue;
use value::{Value, json};

use crate::{Snapshot, StateError};

/// A `backend` block, wherever it was written.
#[derive(Clone, Debug)]
pub struct Backend {
    pub kind: String,
    /// An object. A null counts as unset.
    pub settings: Value,
}

/// Why only the engine can tell where a state is.
#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("Terrane does not read the `{0}` backend")]
    Kind(String),
    #[error("Terrane does not understand the backend's setting `{0}`")]
    Setting(String),
}

/// A state that can be read without the engine.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    File(AbsPath),
}

/// What a module with no `backend` block has.
impl Default for Backend {
    fn default() -> Self {
        Self { kind: "local".to_owned(), settings: Value::empty_object() }
    }
}

impl Backend {
    /// The backend that `init` last set up in the engine's data directory. `None` when it has set up none.
    pub fn initialized_in(data_dir: &AbsPath) -> Result<Option<Self>, StateError> {
        #[derive(Deserialize)]
        struct Record {
            backend: Option<Recorded>,
        }
        #[derive(Deserialize)]
        struct Recorded {
            #[serde(rename = "type")]
            kind: String,
            config: Box<RawValue>,
        }
        let Some(file) = open(&data_dir.join("terraform.tfstate"))? else { return Ok(None) };
        let record: Record = serde_json::from_reader(io::BufReader::new(file))?;
        let Some(Recorded { kind, config }) = record.backend else { return Ok(None) };
        Ok(Some(Self { kind, settings: json::parse(config.get()).map_err(|_| StateError::Malformed)? }))
    }

    /// Where the state of `workspace` is, for an engine that runs in `working_dir`.
    pub fn locate(&self, working_dir: &AbsPath, workspace: &str) -> Result<Location, Unreadable> {
        if self.kind != "local" {
            return Err(Unreadable::Kind(self.kind.clone()));
        }
        let (mut path, mut workspace_dir) = ("terraform.tfstate", "terraform.tfstate.d");
        for (name, value) in self.settings.entries().unwrap_or_default() {
            match (name.as_str(), value.as_str().filter(|text| !text.is_empty())) {
                _ if value.is_null() => {}
                ("path", Some(text)) => path = text,
                ("workspace_dir", Some(text)) => workspace_dir = text,
                _ => return Err(Unreadable::Setting(name.to_string())),
            }
        }
        Ok(Location::File(match workspace {
            "default" => working_dir.join(path),
            _ => working_dir.join(workspace_dir).join(workspace).join("terraform.tfstate"),
        }))
    }
}

impl Location {
    /// `None` only when there is definitely no state here.
    pub fn read(&self) -> Result<Option<Snapshot>, StateError> {
        match self {
            Self::File(path) => open(path)?.map(Snapshot::read).transpose(),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.fmt(f),
        }
    }
}

fn open(path: &AbsPath) -> io::Result<Option<File>> {
    match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        opened => opened.map(Some),
    }
}
