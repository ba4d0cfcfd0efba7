//! The components of a stack that a look into its `.terragrunt-stack` would not find: those among the user's own
//! files, and those inside another component. A stack with none has no record.

use std::collections::{BTreeMap, HashSet};

use disk::DirLock;
use paths::AbsPath;
use serde::{Deserialize, Serialize};
use unit::Component;

use super::Generation;
use super::place::MANIFEST;
use super::withdraw::disabled;
use crate::Error;
use crate::files::{self, At, Fingerprint};
use crate::workdir::LOCK_FILE;
use crate::workdir::manifest::Manifest;

pub(super) const RECORD: &str = ".terrane-stack-record";
/// Stands for the fingerprint of a component whose first generation, or whose removal, has begun.
pub(super) const UNFINISHED: &str = "unfinished";
const VERSION: u32 = 1;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Record {
    version: u32,
    /// By the path from the stack's directory, the [`fingerprint`] that each had when it was generated.
    pub components: BTreeMap<String, String>,
}

impl Record {
    /// One that is damaged, or of another version, lists nothing, so nothing is removed on its word.
    pub(super) fn read(stack_dir: &AbsPath) -> Result<Self, Error> {
        let record = files::read(&stack_dir.join(RECORD))?.and_then(|text| serde_json::from_slice::<Self>(&text).ok());
        let mut record = record.filter(|record| record.version == VERSION).unwrap_or_default();
        record
            .components
            .retain(|path, _| stack_dir.join(path) != *stack_dir && stack_dir.join(path).is_within(stack_dir));
        Ok(Self { version: VERSION, ..record })
    }

    /// `change` gets and gives the fingerprint of each of `dirs`.
    fn update(
        stack_dir: &AbsPath,
        dirs: &[&AbsPath],
        change: impl Fn(&AbsPath, Option<String>) -> Result<Option<String>, Error>,
    ) -> Result<(), Error> {
        let _lock = DirLock::acquire(stack_dir);
        let mut record = Self::read(stack_dir)?;
        for dir in dirs {
            let path = dir.relative_to(stack_dir);
            let changed = change(dir, record.components.remove(&path))?;
            record.components.extend(changed.map(|fingerprint| (path, fingerprint)));
        }
        record.write(stack_dir)
    }

    pub(super) fn write(&self, stack_dir: &AbsPath) -> Result<(), Error> {
        let path = stack_dir.join(RECORD);
        if self.components.is_empty() {
            return files::remove(&path);
        }
        files::write(&path, &serde_json::to_vec_pretty(self).map_err(std::io::Error::from).at("write", &path)?)
    }
}

impl Generation<'_> {
    /// Adds those of `components` that need it, both before `place` and after, since it may be broken off.
    pub(super) fn record(
        &self,
        stack_dir: &AbsPath,
        components: &[&Component],
        place: impl FnOnce() -> bool,
    ) -> Result<bool, Error> {
        let dirs: HashSet<_> = components.iter().map(|component| &component.dir).collect();
        let is_hidden = |component: &Component| {
            component.no_dot_terragrunt_stack == Some(true)
                || component.dir.ancestors().skip(1).any(|dir| dirs.contains(&dir))
        };
        let hidden = components.iter().filter(|component| is_hidden(component)).map(|component| &component.dir);
        let hidden: Vec<_> = hidden.filter(|dir| *dir != stack_dir).collect();
        if hidden.is_empty() {
            return Ok(place());
        }
        let is_new = |dir: &AbsPath| !dir.join(MANIFEST).as_path().exists();
        Record::update(stack_dir, &hidden, |dir, old| Ok(old.or(is_new(dir).then(|| UNFINISHED.to_owned()))))?;
        let is_placed = place();
        Record::update(stack_dir, &hidden, |dir, old| match self.placed.lock().contains_key(dir) {
            true => fingerprint(dir).map(Some),
            false => Ok(old.filter(|old| old != UNFINISHED || !is_new(dir))),
        })?;
        Ok(is_placed)
    }
}

/// Changes when a generated file in `dir` does. The lock file is left out, since `init` writes it.
pub(super) fn fingerprint(dir: &AbsPath) -> Result<String, Error> {
    let mut fingerprint = Fingerprint::default();
    for path in Manifest::read(dir.join(MANIFEST))?.files.iter().filter(|path| path.name() != LOCK_FILE) {
        let present = if path.as_path().exists() { path.clone() } else { disabled(path) };
        fingerprint.add(path.relative_to(dir)).add_file(&present)?;
    }
    Ok(fingerprint.text())
}
