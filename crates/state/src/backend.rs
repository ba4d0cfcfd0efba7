//! Where a backend keeps a workspace's state.

mod azure;
mod gcs;
mod http;
mod s3;
mod s3_login;

use std::fs::File;
use std::io;

use paths::AbsPath;
use serde::Deserialize;
use serde_json::value::RawValue;
use value::{Value, json};

pub(crate) use self::{azure::Azure, gcs::Gcs, http::Http, s3::S3};
use crate::settings::Settings;
use crate::store::Holder;
use crate::{StateError, Store};

/// A `backend` block, wherever it was written.
#[derive(Clone, Debug)]
pub struct Backend {
    pub kind: String,
    /// An object. A null counts as unset.
    pub settings: Value,
}

/// How the engine would be started.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub working_dir: &'a AbsPath,
    pub workspace: &'a str,
    /// With the engine's environment.
    pub client: &'a cloud::Client,
}

/// Why only the engine can tell where a state is, or read it.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("Terrane does not read the `{0}` backend")]
    Kind(String),
    #[error("Terrane does not understand the backend's setting `{0}`")]
    Setting(String),
    #[error("the backend has no `{0}`")]
    Missing(&'static str),
    #[error("it is not in an `s3` or `gcs` backend")]
    NotInBucket,
    #[error(transparent)]
    Cloud(#[from] cloud::Error),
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

    /// The state of one workspace. This makes no request, and succeeds whenever its place can be told. A setting that
    /// is not understood keeps the state only from being read or changed.
    pub fn store(&self, place: Place<'_>) -> Result<Store, Unreadable> {
        let client = place.client.clone().in_directory(place.working_dir.as_path());
        let settings = Settings::new(&self.settings, &client);
        let holder = match self.kind.as_str() {
            "s3" => Holder::S3(Box::new(S3::new(&settings, place.workspace)?)),
            "gcs" => Holder::Gcs(Gcs::new(&settings, place.workspace)?),
            "azurerm" => Holder::Azure(Azure::new(&settings, place.workspace)?),
            "http" => Holder::Http(Http::new(&settings, place.workspace)?),
            _ => Holder::File(self.local_file(place.working_dir, place.workspace)?),
        };
        let doubt = settings.doubt().filter(|_| self.kind != "local");
        Ok(Store { holder, doubt })
    }

    /// Where the `local` backend keeps the state of `workspace`, for an engine that runs in `working_dir`.
    pub fn local_file(&self, working_dir: &AbsPath, workspace: &str) -> Result<AbsPath, Unreadable> {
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
        Ok(match workspace {
            "default" => working_dir.join(path),
            _ => working_dir.join(workspace_dir).join(workspace).join("terraform.tfstate"),
        })
    }
}

pub(crate) fn open(path: &AbsPath) -> io::Result<Option<File>> {
    // Opening a pipe waits for a writer.
    if path.as_path().metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        opened => opened.map(Some),
    }
}
