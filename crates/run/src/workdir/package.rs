//! The first layer of a working directory: the source's package.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use diag::Diagnostic;
use paths::AbsPath;
use source::{Package, Source, WorkingDir};

use super::INIT_MARKER;
use super::copy::remove_stale;
use super::listing::{Listing, Selection};
use super::manifest::Manifest;
use super::seed::Seed;
use crate::files::{self, At};
use crate::job::Job;
use crate::process::output_of;
use crate::{Error, Level};

/// For a remote package, Terragrunt's own hash of the query. For a local one, a stamp that Terragrunt never takes for
/// its own, so each tool looks at the files again after the other has run.
pub(super) const VERSION_FILE: &str = ".terragrunt-source-version";
pub(super) const MANIFEST: &str = ".terragrunt-source-manifest";

pub(super) struct PackageLayer<'a> {
    pub job: &'a Job<'a>,
    pub source: &'a Source,
    pub place: &'a WorkingDir,
    pub selection: Selection,
}

impl PackageLayer<'_> {
    /// Copies the package, between the `init-from-module` hooks, unless the one that is there is current. Tells whether it did.
    pub(super) fn update(&self, seeds: &mut Vec<Seed>) -> Result<bool, Error> {
        let WorkingDir { root, dir } = self.place;
        let version_file = root.join(VERSION_FILE);
        let previous = files::read(&version_file)?;
        if let Some(previous) = &previous
            && dir.as_path().is_dir()
            && self.is_current(previous)?
        {
            return Ok(false);
        }
        let is_remote = !matches!(self.source.package, Package::Local(_));
        let level = if is_remote { Level::Info } else { Level::Debug };
        self.job.say(level, format_args!("Fetching {}", self.source));
        let mut version = None;
        self.job.with_hooks(&self.job.pseudo_command("init-from-module"), || {
            self.job.recover(|| {
                let listing = self.list()?;
                files::remove(&version_file)?;
                self.copy(&listing, seeds)?;
                version = Some(if is_remote { self.source.remote_version() } else { listing.stamp() });
                Ok(())
            })
        })?;
        // An `ignore` block must not let the engine run what an earlier source left here.
        let version = version
            .ok_or_else(|| Diagnostic::error(format!("Cannot run without {}", self.source), self.job.source_span()))?;
        if !dir.as_path().is_dir() {
            let summary = format!("{} has no directory `{}`", self.source, self.source.subdir);
            return Err(Diagnostic::error(summary, self.job.source_span()).into());
        }
        // Terragrunt will find a remote version current, and has no other way to learn that the module changed. What a
        // hook of `init` made of the old files is out of date.
        if previous.is_some() && (is_remote || self.job.has_hooks_for("init")) {
            files::write(&dir.join(INIT_MARKER), b"")?;
        }
        let is_lasting = ["init-from-module", "init"].iter().all(|command| !self.job.gives_mock_to_hook_of(command));
        files::write(&version_file, if is_lasting { version.as_bytes() } else { b"mock" }).map(|()| true)
    }

    fn is_current(&self, version: &[u8]) -> Result<bool, Error> {
        if let Package::Local(_) = self.source.package {
            return Ok(self.list()?.stamp().as_bytes() == version);
        }
        // When Terragrunt moves to another ref, it leaves the files that only the old one had.
        let is_mixed = self.clone_dir().is_some() && self.place.root.join(MANIFEST).as_path().exists();
        Ok(self.source.remote_version().as_bytes() == version && !is_mixed)
    }

    fn list(&self) -> Result<Listing, Error> {
        match &self.source.package {
            Package::Local(dir) if dir.as_path().is_dir() => Listing::of_local(dir, &self.selection),
            // The way to turn off a source that an included file sets.
            Package::Local(path) if path.as_str() == "/dev/null" => {
                Ok(Listing { root: path.clone(), entries: Vec::new() })
            }
            Package::Local(path) if !path.as_path().is_file() => {
                Err(refusal(self.job, self.source, &"it is not a directory"))
            }
            _ => Listing::of_package(&fetch(self.job, self.source)?),
        }
    }

    fn copy(&self, listing: &Listing, seeds: &mut Vec<Seed>) -> Result<(), Error> {
        let root = &self.place.root;
        let wanted = listing.destinations(root);
        self.files()?.difference(&wanted).try_for_each(|stale| remove_stale(stale, root))?;
        if let Some(clone) = self.clone_dir() {
            fs::remove_dir_all(&clone).at("remove", &clone)?;
        }
        files::create_private_dir(root)?;
        Manifest::read(root.join(MANIFEST))?.replace(wanted)?;
        listing.copy_into(root, seeds)
    }

    /// Brings back those of the package's files that something else had replaced.
    pub(super) fn restore(&self, uncovered: &BTreeSet<AbsPath>) -> Result<(), Error> {
        let mut listing = self.list()?;
        listing.entries.retain(|(path, _)| uncovered.contains(&self.place.root.join(path)));
        listing.copy_into(&self.place.root, &mut Vec::new())
    }

    /// The files in the working directory that came from a package, whichever tool brought them.
    pub(super) fn files(&self) -> Result<BTreeSet<AbsPath>, Error> {
        let root = &self.place.root;
        let mut files = Manifest::read(root.join(MANIFEST))?.files;
        if let Some(clone) = self.clone_dir() {
            let mut git = Command::new("git");
            git.args(["--git-dir=.git", "ls-files", "-z", "--recurse-submodules"]).current_dir(root);
            let listed =
                output_of(git.env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE"), self.job.runner.interrupts);
            let names = listed.at("list", &clone)?.stdout;
            files.extend(String::from_utf8_lossy(&names).split_terminator('\0').map(|name| root.join(name)));
        }
        Ok(files)
    }

    /// Terragrunt clones a git package in place, and keeps no manifest of it.
    fn clone_dir(&self) -> Option<AbsPath> {
        let dir = self.place.root.join(".git");
        (matches!(self.source.package, Package::Git(_)) && dir.as_path().is_dir()).then_some(dir)
    }
}

/// The package's directory in the store.
pub(super) fn fetch(job: &Job<'_>, source: &Source) -> Result<AbsPath, Error> {
    let fetched = job.fetcher(&job.environment).fetch(source);
    job.runner.interrupts.check()?;
    fetched.map_err(|error| refusal(job, source, &error))
}

fn refusal(job: &Job<'_>, source: &Source, cause: &dyn std::fmt::Display) -> Error {
    Diagnostic::error(format!("Cannot get {source}: {cause}"), job.source_span()).into()
}
