//! `modules.json`, where the engines note which directory holds each call's module.

use std::collections::BTreeMap;
use std::fs;
use std::io;

use diag::{Diagnostic, Diagnostics};
use paths::AbsPath;
use serde::{Deserialize, Serialize};
use source::{ModuleSource, Version};

use crate::file::{read_text, unreadable};
use crate::{Located, Locator, Request};

/// The engine's data directory for the root module in `root`, given the value of `TF_DATA_DIR`.
pub fn data_dir(root: &AbsPath, tf_data_dir: Option<&str>) -> AbsPath {
    root.join(tf_data_dir.filter(|dir| !dir.is_empty()).unwrap_or(".terraform"))
}

/// The workspace that the engine uses, given the value of `TF_WORKSPACE`.
pub fn workspace(tf_workspace: Option<&str>, data_dir: &AbsPath) -> Result<String, Diagnostics> {
    if let Some(name) = tf_workspace.filter(|name| !name.is_empty()) {
        return Ok(name.to_owned());
    }
    let path = data_dir.join("environment");
    let selected = if path.as_path().exists() { read_text(&path)? } else { String::new() };
    Ok(Some(selected.trim()).filter(|name| !name.is_empty()).unwrap_or("default").to_owned())
}

pub struct Manifest {
    root: AbsPath,
    path: AbsPath,
    records: BTreeMap<String, Record>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Record {
    /// The names of the calls from the root, joined by dots. The root's is empty.
    pub key: String,
    /// As [`ModuleSource::exposed`] gives it, credentials included.
    #[serde(default)]
    pub source: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// From the root module, or absolute.
    pub dir: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Document<R> {
    modules: Option<Vec<R>>,
}

impl Manifest {
    pub fn empty(root: &AbsPath, data_dir: &AbsPath) -> Self {
        Self { root: root.clone(), path: data_dir.join("modules/modules.json"), records: BTreeMap::new() }
    }

    /// One that was never written is empty.
    pub fn read(root: &AbsPath, data_dir: &AbsPath) -> Result<Self, Diagnostics> {
        let mut manifest = Self::empty(root, data_dir);
        let bytes = match disk::read_file(manifest.path.as_path()) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|error| unreadable(&manifest.path, &error))?.0,
        };
        if !bytes.is_empty() {
            let document: Document<Record> = serde_json::from_slice(&bytes).map_err(|error| {
                Diagnostic::error(format!("The module manifest {} is damaged", manifest.path), None)
                    .help(format!("{} Delete it, and install the modules again.", eval::sentence(error)))
            })?;
            document.modules.into_iter().flatten().for_each(|record| manifest.insert(record));
        }
        Ok(manifest)
    }

    /// Replaces the file in one step.
    pub fn write(&self) -> io::Result<()> {
        fs::create_dir_all(self.path.dir())?;
        let text = serde_json::to_vec(&Document { modules: Some(self.records().collect()) })?;
        disk::replace(self.path.as_path(), &text, disk::Readers::Usual)
    }

    /// In the order of their keys.
    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.records.values()
    }

    pub fn get(&self, key: &str) -> Option<&Record> {
        self.records.get(key)
    }

    /// Removes the records of the chosen calls and of all below them, and tells whether there were any.
    pub(crate) fn remove(&mut self, is_chosen: impl Fn(&str) -> bool) -> bool {
        let before = self.records.len();
        self.records.retain(|key, _| !is_chosen(key) && !key.match_indices('.').any(|(at, _)| is_chosen(&key[..at])));
        self.records.len() < before
    }

    pub fn insert(&mut self, record: Record) {
        self.records.insert(record.key.clone(), record);
    }
}

/// A record that is stale counts as absent: its source differs, its version is not allowed, or its directory is gone.
impl Locator for Manifest {
    fn locate(&self, request: &Request<'_>) -> Result<Option<Located>, Diagnostics> {
        let current = |record: &Record| {
            let source = ModuleSource::parse(&record.source).ok()?;
            let version = record.version.as_deref().and_then(|version| version.parse::<Version>().ok());
            let is_allowed = request.version.is_none_or(|wanted| version.as_ref().is_some_and(|it| wanted.allows(it)));
            let dir = self.root.join(&record.dir);
            (source.is_same(request.source, request.engine.registry()) && is_allowed && dir.as_path().is_dir())
                .then_some(Located { dir, version })
        };
        Ok(self.get(request.key).and_then(current))
    }
}
