//! Removing the components that a stack no longer declares.
//!
//! A unit that may still have state keeps its files, so that it can be destroyed, but its configuration is renamed,
//! so that neither Terrane nor Terragrunt finds it. Otherwise only what a generation is known to have written goes.

use std::collections::{BTreeSet, HashSet};
use std::fs;

use diag::Diagnostic;
use disk::DirLock;
use paths::AbsPath;
use unit::{CACHE_DIR, Component, STACK_DIR, STACK_FILE, UNIT_FILE, UNIT_JSON_FILE};

use super::place::{MANIFEST, ORIGIN, added_files};
use super::record::{RECORD, Record, UNFINISHED, fingerprint};
use super::{Contents, Generation, is_in_generated_tree};
use crate::files::{self, At};
use crate::workdir::LOCK_FILE;
use crate::workdir::copy::{clear, remove_stale};
use crate::workdir::manifest::Manifest;
use crate::{Error, Level};

/// The files by which a unit or a stack is found.
pub(super) const CONFIG_FILES: [&str; 3] = [UNIT_FILE, UNIT_JSON_FILE, STACK_FILE];

/// The name that a configuration file has once it is withdrawn.
pub(super) fn disabled(config: &AbsPath) -> AbsPath {
    config.dir().join(&format!("withdrawn.{}", config.name()))
}

impl Generation<'_> {
    /// Withdraws all that the stack in `stack_dir` once generated, but for `components`.
    pub(super) fn withdraw(&self, stack_dir: &AbsPath, components: &[Component]) -> Result<(), Error> {
        let live: HashSet<_> = components.iter().map(|component| &component.dir).collect();
        let found = generated_in(stack_dir, &live);
        if found.is_empty() && !stack_dir.join(RECORD).as_path().exists() {
            return Ok(());
        }
        let _lock = DirLock::acquire(stack_dir);
        self.withdraw_all(stack_dir, &live, found)
    }

    /// Withdraws what a stack file that is gone has left. A tree that was generated elsewhere and brought here, as
    /// between the jobs of a pipeline, has no manifest that fits, and stays.
    pub(super) fn withdraw_orphans(&self, stack_dir: &AbsPath) -> Result<(), Error> {
        let (_lock, live) = (DirLock::acquire(stack_dir), HashSet::new());
        let mut found = generated_in(stack_dir, &live);
        let is_listed = |dir: &AbsPath| Manifest::read(dir.join(MANIFEST)).is_ok_and(|it| !it.files.is_empty());
        found.retain(is_listed);
        if stack_dir.join(STACK_FILE).as_path().exists() { Ok(()) } else { self.withdraw_all(stack_dir, &live, found) }
    }

    fn withdraw_all(
        &self,
        stack_dir: &AbsPath,
        live: &HashSet<&AbsPath>,
        mut dirs: BTreeSet<AbsPath>,
    ) -> Result<(), Error> {
        let mut record = Record::read(stack_dir)?;
        let mut dropped = Vec::new();
        for (path, recorded) in &record.components {
            let dir = stack_dir.join(path);
            if live.contains(&dir) {
                continue;
            }
            let is_linked = dir.ancestors().take_while(|it| it != stack_dir).any(|it| it.as_path().is_symlink());
            if is_linked || !dir.as_path().is_dir() || self.placed.lock().contains_key(&dir) {
                dropped.push(path.clone());
            } else if dir.is_within(&stack_dir.join(STACK_DIR))
                || recorded == UNFINISHED
                || fingerprint(&dir)? == *recorded
            {
                dirs.extend(generated_in(&dir, live));
                dirs.insert(dir);
            } else {
                let warning =
                    Diagnostic::warning(format!("{dir} is no longer in its stack, but has been changed"), None);
                let help = "It stays, as a directory of your own. Delete it if it is not to be run.";
                self.runner.events.warning(&dir, &warning.help(help));
                dropped.push(path.clone());
            }
        }
        if dirs.is_empty() && dropped.is_empty() {
            return Ok(());
        }

        // All are looked at before any is touched, since a unit may include files of the stack around it.
        let kept: Vec<_> = dirs.iter().filter(|dir| self.report_remains(dir)).collect();
        let is_kept = |dir: &AbsPath| kept.iter().any(|unit| unit.is_within(dir) || dir.is_within(unit));
        for dir in dirs.iter().rev() {
            let was_live = disable(dir)?;
            if !is_kept(dir) {
                if was_live {
                    self.say(stack_dir, Level::Info, format_args!("Removing {}", dir.relative_to(stack_dir)));
                }
                if let Some(recorded) = record.components.get_mut(&dir.relative_to(stack_dir)) {
                    *recorded = UNFINISHED.to_owned();
                    record.write(stack_dir)?;
                }
                remove(dir, stack_dir)?;
                dropped.push(dir.relative_to(stack_dir));
            }
        }
        self.runner.repository.files_may_have_changed();
        for path in &dropped {
            record.components.remove(path);
        }
        record.write(stack_dir)
    }
}

/// The directories of components in the `.terragrunt-stack` of `stack_dir`, at any depth, outside the `live` ones.
fn generated_in(stack_dir: &AbsPath, live: &HashSet<&AbsPath>) -> BTreeSet<AbsPath> {
    let top = stack_dir.join(STACK_DIR);
    let mut found = BTreeSet::new();
    let mut pending = Vec::from_iter((!top.as_path().is_symlink()).then_some((top, false)));
    while let Some((dir, parent_has_manifest)) = pending.pop() {
        if live.contains(&dir) {
            continue;
        }
        let contents = Contents::of(&dir);
        let has_config =
            CONFIG_FILES.iter().any(|name| contents.has(name) || contents.has(disabled(&dir.join(name)).name()));
        // Terragrunt puts a manifest in each directory that it copies.
        let has_manifest = contents.has(MANIFEST);
        if has_config || contents.has(CACHE_DIR) || has_manifest && !parent_has_manifest {
            found.insert(dir);
        }
        pending.extend(contents.subdirectories.into_iter().map(|below| (below, has_manifest)));
    }
    found
}

/// Renames the configuration in `dir`, unless it is the user's, and tells whether there was any.
fn disable(dir: &AbsPath) -> Result<bool, Error> {
    let listed = Manifest::read(dir.join(MANIFEST))?.files;
    let mut was_live = false;
    for config in CONFIG_FILES.map(|name| dir.join(name)) {
        if is_in_generated_tree(dir) || listed.contains(&config) {
            was_live |= files::if_present(fs::rename(&config, disabled(&config))).at("rename", &config)?.is_some();
        }
    }
    Ok(was_live)
}

/// Removes what was generated in `dir`. The manifest goes last, so that the next generation can finish the job.
fn remove(dir: &AbsPath, stack_dir: &AbsPath) -> Result<(), Error> {
    let mut manifest = Manifest::read(dir.join(MANIFEST))?;
    let mut known = added_files(dir)?;
    for path in &manifest.files {
        known.insert(if CONFIG_FILES.contains(&path.name()) && path.dir() == *dir {
            disabled(path)
        } else {
            path.clone()
        });
    }
    known.insert(dir.join(ORIGIN));
    if is_in_generated_tree(dir) {
        known.insert(dir.join(LOCK_FILE));
    }
    let cache = dir.join(CACHE_DIR);
    if !cache.as_path().is_symlink() {
        clear(&cache)?;
        let _ = fs::remove_dir(cache);
    }
    known.iter().try_for_each(|path| remove_stale(path, dir))?;
    manifest.replace(BTreeSet::new())?;
    remove_empty(dir);
    remove_stale(&dir.join(MANIFEST), stack_dir)
}

/// Removes the directories below `dir` that hold no file.
fn remove_empty(dir: &AbsPath) {
    for below in Contents::of(dir).subdirectories {
        remove_empty(&below);
        let _ = fs::remove_dir(below);
    }
}
