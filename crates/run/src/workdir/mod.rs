//! A unit's working directory, in Terragrunt's place and layout: the source's package, the unit's own files over it,
//! and generated files over both. Only what differs is written.

pub(crate) mod copy;
mod generate;
pub(crate) mod listing;
mod local_state;
mod lock;
pub(crate) mod manifest;
mod package;
pub(crate) mod preview;
pub(crate) mod seed;
mod stranded;

use std::collections::{BTreeMap, BTreeSet};

use module::is_module_file;
use paths::AbsPath;
use serde::{Deserialize, Serialize};
use source::WorkingDir;

use self::generate::Generated;
use self::listing::{Listing, Selection};
use self::lock::Lock;
use self::manifest::Manifest;
use self::package::PackageLayer;
use self::seed::Seed;
use crate::files::{self, At, Fingerprint};
use crate::job::Job;
use crate::module::{Module, holds_code};
use crate::{Error, backend};

pub(crate) const LOCK_FILE: &str = ".terraform.lock.hcl";
/// Terragrunt's note that the source has changed since the last `init`.
pub(crate) const INIT_MARKER: &str = ".terragrunt-init-required";
const UNIT_MANIFEST: &str = ".terragrunt-module-manifest";
const RECORD: &str = ".terrane-record";

/// An up-to-date working directory, held for one run.
pub(crate) struct Workdir {
    pub dir: AbsPath,
    pub lock: Lock,
}

/// What Terrane remembers of a working directory, beyond what Terragrunt does.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Record {
    #[serde(default)]
    version: RecordVersion,
    generated: BTreeSet<String>,
    /// The fingerprint of each text that was to be generated from a mock, in the working directory or outside.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    from_mocks: BTreeMap<String, String>,
    seeded: BTreeMap<String, String>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
enum RecordVersion {
    #[default]
    #[serde(rename = "1")]
    First,
}

impl Workdir {
    pub(crate) fn prepare(job: &mut Job<'_>) -> Result<Self, Error> {
        let (source, download_dir) = (job.source()?, job.download_dir());
        let place = source.working_dir(&job.dir, &download_dir);
        let lock = Lock::acquire(&place.root, job)?;
        let job = &*job;
        // A record that is damaged, or of another version, only makes Terrane more careful.
        let record = files::read(&place.dir.join(RECORD))?.and_then(|text| serde_json::from_slice(&text).ok());
        let record: Record = record.unwrap_or_default();
        let is_cleared = job.runner.settings.source_update
            && !lock.is_borrowed()
            && job.runner.cleared.lock().insert(place.root.clone());
        if is_cleared {
            copy::clear(&place.root)?;
        }

        let block = job.config.terraform.as_ref();
        let selection = Selection::new(block, &[], &download_dir)?;
        let package = PackageLayer { job, source: &source, place: &place, selection };
        let saved = if is_cleared { Record::default() } else { record.clone() };
        let mut update = Update { place: &place, package, record, saved, seeds: Vec::new() };
        let is_renewed = update.package.update(&mut update.seeds)?;
        let is_settled = !is_renewed && job.has_no_source();
        let own_files = Listing::of_local(&job.dir, &Selection::new(block, &[".tflint.hcl"], &download_dir)?)?;
        let generated = Generated::all(&job.config, &place.dir)?;
        let result = update.overlay(own_files, is_settled, &generated).and_then(|()| update.seed());
        update.save_record()?;
        result.map(|()| Self { dir: place.dir.clone(), lock })
    }
}

struct Update<'a> {
    place: &'a WorkingDir,
    package: PackageLayer<'a>,
    record: Record,
    /// The record as it is on the disk.
    saved: Record,
    seeds: Vec<Seed>,
}

impl Update<'_> {
    /// Lays the unit's own files and the generated ones over the package. When they are the package and have not changed,
    /// it `is_settled`: as in Terragrunt, what the engine or a hook wrote over them stays.
    fn overlay(&mut self, mut own_files: Listing, is_settled: bool, generated: &[Generated]) -> Result<(), Error> {
        let WorkingDir { root, dir } = self.place;
        let wanted = own_files.destinations(dir);
        self.remove_outdated_mocks(generated)?;
        if is_settled {
            // A file that is gone comes back, unless a hook may have meant to remove it.
            let (copied, restores) = (self.package.files()?, !self.package.job.has_hooks() || !holds_code(dir)?);
            own_files.entries.retain(|(name, _)| {
                let path = dir.join(name);
                let is_replaced = name == LOCK_FILE || self.record.generated.contains(path.as_str());
                is_replaced || !copied.contains(&path) || (restores && !path.as_path().exists())
            });
        }
        let mut manifest = Manifest::read(dir.join(UNIT_MANIFEST))?;
        self.remove_abandoned(&manifest.files, &wanted, generated)?;
        manifest.replace(wanted)?;
        own_files.copy_into(dir, &mut self.seeds)?;

        // A run that is broken off must not leave a file of its own that the next takes for the user's.
        for file in generated.iter().filter(|file| file.is_written() && file.path.is_within(root)) {
            if !self.record.generated.contains(file.path.as_str()) && !file.path.as_path().exists() {
                self.record.generated.insert(file.path.to_string());
            }
        }
        self.save_record()?;

        let mut written = BTreeSet::new();
        for file @ Generated { path, .. } in generated {
            let is_left_over = |is_signed| {
                Ok((is_signed || self.record.generated.contains(path.as_str()))
                    && !written.contains(path)
                    && !manifest.files.contains(path)
                    && !self.package.files()?.contains(path))
            };
            if file.write(is_left_over)? {
                written.insert(path);
                // A file outside the working directory is the user's to remove.
                self.record.generated.extend(path.is_within(root).then(|| path.to_string()));
            }
        }
        Ok(())
    }

    /// `if_exists = "skip"` would keep them for ever. One that has been edited is the user's.
    fn remove_outdated_mocks(&mut self, generated: &[Generated]) -> Result<(), Error> {
        let hash = |text: &[u8]| Fingerprint::default().add(text).text();
        let mut earlier = std::mem::take(&mut self.record.from_mocks);
        for file in generated.iter().filter(|file| file.is_written()) {
            let next = file.text_from_mock().map(|text| hash(text.as_bytes()));
            let outdated = earlier.remove(file.path.as_str()).filter(|last| Some(last) != next.as_ref());
            if outdated.is_some() && files::read(&file.path)?.map(|text| hash(&text)) == outdated {
                files::remove(&file.path)?;
            }
            self.record.from_mocks.extend(next.map(|next| (file.path.to_string(), next)));
        }
        Ok(())
    }

    fn save_record(&mut self) -> Result<(), Error> {
        if self.record != self.saved {
            let path = self.place.dir.join(RECORD);
            files::write(&path, &serde_json::to_vec(&self.record).map_err(std::io::Error::from).at("write", &path)?)?;
            self.saved = self.record.clone();
        }
        Ok(())
    }

    /// Removes the copies of files that the unit no longer has, and generated files that no block names any more.
    fn remove_abandoned(
        &mut self,
        copied: &BTreeSet<AbsPath>,
        wanted: &BTreeSet<AbsPath>,
        generated: &[Generated],
    ) -> Result<(), Error> {
        let WorkingDir { root, dir } = self.place;
        let is_abandoned = |path: &AbsPath| !wanted.contains(path) && generated.iter().all(|file| file.path != *path);
        let recorded = self.record.generated.iter().map(|path| dir.join(path)).filter(|path| path.is_within(root));
        let mut abandoned: BTreeSet<_> =
            copied.difference(wanted).cloned().chain(recorded.filter(is_abandoned)).collect();
        // Terragrunt keeps no list of what it generated.
        let mut signed = Vec::new();
        for (name, _) in files::list(dir)?.into_iter().filter(|(name, kind)| kind.is_file() && is_loaded(name)) {
            let path = dir.join(&name);
            if is_abandoned(&path) && files::read(&path)?.is_some_and(|text| generate::is_signed(&text)) {
                signed.push(path);
            }
        }
        if !abandoned.is_empty() || !signed.is_empty() {
            let from_package = self.package.files()?;
            abandoned.extend(signed.into_iter().filter(|path| !from_package.contains(path)));
            abandoned.iter().try_for_each(|path| copy::remove_stale(path, dir))?;
            let uncovered = &abandoned & &from_package;
            if !uncovered.is_empty() {
                self.package.restore(&uncovered)?;
            }
        }
        self.record.generated.retain(|path| generated.iter().any(|file| file.path.as_str() == path));
        Ok(())
    }

    fn seed(&mut self) -> Result<(), Error> {
        if self.seeds.is_empty() {
            return Ok(());
        }
        let dir = &self.place.dir;
        let backend =
            backend::in_effect(&Module::read(dir, self.package.job)?, self.package.job.config.remote_state.as_ref());
        let is_remote = backend.as_ref().is_some_and(|backend| backend.kind != "local");
        let default = backend.and_then(|backend| backend.local_file(dir, "default").ok());
        let is_in_use = |path: &AbsPath| !is_remote && seed::may_be_in_use(path, dir, default.as_ref());
        // Of two for one place, the unit's own comes later and wins.
        let seeds: BTreeMap<_, _> = self.seeds.iter().map(|seed| (&seed.to, seed)).collect();
        for seed in seeds.values() {
            if !seed.plant(&mut self.record.seeded, is_in_use)? && is_in_use(&seed.to) {
                self.package.job.warn(seed.outdated());
            }
        }
        Ok(())
    }
}

/// Whether the engine reads a file of this name without being told to.
fn is_loaded(name: &str) -> bool {
    is_module_file(name) || name.ends_with(".tfvars")
}
