//! The provider store. Only the engine downloads, from where the user's settings say and with its own checks. The first
//! `init` that needs a provider installs it while the others wait, and they get a link to what it installed.

mod links;
mod outcome;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::io;
use std::time::{Duration, Instant};

use self::outcome::{Installed, Question};
use crate::lock_file::{Entry, LOCK_FILE, LockFile};
use crate::notes::Notes;
use crate::package::{Package, place};
use crate::requirements::Requirements;
use crate::site::reattach;
use crate::{Doubt, Providers, Site};

/// An `init` that takes longer may be waiting for its user.
const PATIENCE: Duration = Duration::from_secs(300);

/// What the store needs to know of an `init`.
pub struct Init<'a> {
    /// The user did not type it, so the engine need not check and list the providers that are in place.
    pub is_automatic: bool,
    /// `-upgrade`
    pub upgrades: bool,
    /// `-lockfile=readonly`
    pub keeps_lock_file: bool,
    /// Called while another `init` installs the provider of this address. Sleeps a moment, or fails to end the wait.
    pub wait: &'a dyn Fn(&str) -> Result<(), Doubt>,
}

/// Stands from before an `init` until after it. Others may be waiting for it to end.
pub struct Installation<'a> {
    providers: &'a Providers,
    site: &'a Site<'a>,
    settings: String,
    /// The lock file as the engine finds it.
    lock_file: LockFile,
    /// What the lock file held before it was added to, if it was.
    replaced: Option<Option<String>>,
    /// What this `init` finds out for all, by the provider's address.
    asked: BTreeMap<String, (Question, File)>,
    variables: Vec<(String, String)>,
}

impl Providers {
    /// Links the providers that are known into the data directory, and adds them to the lock file as the engine would.
    pub fn install<'a>(&'a self, site: &'a Site<'a>, init: &Init<'_>) -> Result<Installation<'a>, Doubt> {
        let engine = site.engine()?;
        let (original, settings) = (LockFile::text_in(site.dir)?, site.installation_settings(engine)?);
        let lock_file = LockFile::parse(original.as_deref().unwrap_or_default())?;
        if site.dir.join("terraform.d").as_path().exists() || site.data_dir.join("plugin_path").as_path().exists() {
            return Err("the module has a plugin directory of its own".into());
        }
        let requirements = Requirements::read(site, engine).ok().filter(|_| !site.has_tests());
        let (replaced, asked, variables) = Default::default();
        let mut installation = Installation { providers: self, site, settings, lock_file, replaced, asked, variables };
        let before = installation.lock_file.entries.clone();
        let required = requirements.iter().flat_map(|requirements| requirements.providers.keys());
        let mut ready = BTreeMap::new();
        // All take their turns in this order, so no two wait for each other.
        for address in before.keys().chain(required).collect::<BTreeSet<_>>() {
            ready.extend(installation.provide(address, requirements.as_ref(), init)?.map(|entry| (address, entry)));
        }
        links::remove_others(
            site,
            ready.iter().map(|(address, entry)| place(&site.data_dir, address, &entry.version)),
        )?;
        let Some(requirements) = &requirements else { return Ok(installation) };
        if installation.lock_file.entries != before {
            installation.write_lock_file(requirements)?;
            installation.replaced = Some(original);
        }
        ready.retain(|address, entry| requirements.allow(address, &entry.version));
        if init.is_automatic && !init.upgrades && !ready.is_empty() {
            // `init` never connects.
            installation.variables.push(reattach(ready.keys().map(|address| (address.as_str(), 5, "/dev/null"))));
            installation.variables.extend(site.fewer_collections());
        }
        Ok(installation)
    }
}

impl Site<'_> {
    /// Readies the data directory for an `init` that the store does not stand around.
    pub fn unlink_from_store(&self) -> io::Result<()> {
        links::remove_others(self, std::iter::empty())
    }
}

impl Installation<'_> {
    /// For the engine alone.
    pub fn variables(&self) -> &[(String, String)] {
        &self.variables
    }

    /// Takes what the engine has installed into the store. After a failure, the lock file is put back.
    pub fn finish(self, has_succeeded: bool) -> Result<(), Doubt> {
        if !has_succeeded {
            return Ok(self.restore_lock_file()?);
        }
        let after = LockFile::read(self.site.dir)?;
        for address in after.entries.keys().chain(self.asked.keys()).collect::<BTreeSet<_>>() {
            let notes = self.notes(address)?;
            let installed = after.entries.get(address).and_then(|entry| self.keep(address, entry, &after, &notes));
            if let Some((question, _)) = self.asked.get(address) {
                // What `-upgrade` chose is nothing for those who keep to the locked version.
                let locked = self.lock_file.entries.get(address);
                let answer = installed.filter(|it| locked.is_none_or(|locked| locked.version == it.entry.version));
                question.answer(&notes, answer.as_ref());
            }
        }
        Ok(())
    }

    /// The provider's entry in the lock file, once a package that matches it is in place.
    fn provide(
        &mut self,
        address: &str,
        requirements: Option<&Requirements>,
        init: &Init<'_>,
    ) -> Result<Option<Entry>, Doubt> {
        let (notes, locked) = (self.notes(address)?, self.lock_file.entries.get(address).cloned());
        let may_write = requirements.is_some() && !init.keeps_lock_file;
        let question = match (&locked, requirements.and_then(|requirements| requirements.providers.get(address))) {
            (Some(entry), _) if self.holds(&place(&self.site.data_dir, address, &entry.version), entry, &notes) => {
                return Ok(locked);
            }
            (Some(entry), _) => Question::locked(&self.settings, entry),
            (None, Some(required)) if may_write && !self.is_locked_on_another_host(address) => {
                Question::newest(&self.settings, &required.constraint, self.providers.began)
            }
            (None, _) => return Ok(None),
        };
        let Some(Installed { package, entry, header }) = self.ask(address, question, &notes, init)? else {
            return Ok(None);
        };
        let entry = match locked {
            Some(locked) if self.holds(&package, &locked, &notes) => locked,
            _ if may_write && requirements.is_some_and(|it| it.allow(address, &entry.version)) => {
                self.lock_file.header = header;
                self.lock_file.entries.insert(address.to_owned(), entry.clone());
                entry
            }
            _ => return Ok(None),
        };
        links::make(&package, &place(&self.site.data_dir, address, &entry.version))?;
        Ok(Some(entry))
    }

    /// What another `init` has installed. With no answer yet, it falls to this one to find it.
    fn ask(
        &mut self,
        address: &str,
        question: Question,
        notes: &Notes,
        init: &Init<'_>,
    ) -> Result<Option<Installed>, Doubt> {
        let (latch, start) = (notes.latch(&question.latch)?, Instant::now());
        loop {
            let is_ours = match latch.try_lock() {
                Err(TryLockError::WouldBlock) => false,
                locked => locked.map(|()| true)?,
            };
            let is_intact = |installed: &Installed| self.holds(&installed.package, &installed.entry, notes);
            if let Some(answer) = question.known_answer(notes, self.providers.began, is_intact) {
                return Ok(answer);
            } else if is_ours {
                self.asked.insert(address.to_owned(), (question, latch));
                return Ok(None);
            } else if start.elapsed() > PATIENCE {
                return Ok(None);
            }
            (init.wait)(address)?;
        }
    }

    /// Moves a downloaded package into the store. One that the engine linked to a mirror or a cache stays there.
    fn keep(&self, address: &str, entry: &Entry, lock_file: &LockFile, notes: &Notes) -> Option<Installed> {
        let package = Package::at(place(&self.site.data_dir, address, &entry.version)).ok()?;
        let had_hash = self.lock_file.entries.get(address).is_some_and(|old| old.content_hashes().next().is_some());
        if let ([only], false) = (&entry.content_hashes().collect::<Vec<_>>()[..], had_hash) {
            // The engine has just worked it out from these files.
            package.remember_hash(notes, only);
        }
        let hash = package.hash(self.providers, notes).ok().filter(|hash| entry.hashes.contains(hash))?;
        let package = links::share(self.providers, &package, &hash, notes).ok()?;
        let installed = Installed { package, entry: entry.clone(), header: lock_file.header.clone() };
        Question::by_hash(&self.settings, &entry.version, &hash).answer(notes, Some(&installed));
        Some(installed)
    }

    /// Whether `dir` has a package that the entry's hashes allow.
    fn holds(&self, dir: &paths::AbsPath, entry: &Entry, notes: &Notes) -> bool {
        let hash = || Package::at(dir.clone())?.hash(self.providers, notes);
        entry.content_hashes().next().is_some() && hash().is_ok_and(|hash| entry.hashes.contains(&hash))
    }

    /// OpenTofu then keeps the version that Terraform chose.
    fn is_locked_on_another_host(&self, address: &str) -> bool {
        let name = |address: &str| address.split_once('/').map(|(_, name)| name.to_owned());
        self.lock_file.entries.keys().any(|other| name(other) == name(address))
    }

    fn notes(&self, address: &str) -> Result<Notes, Doubt> {
        let notes = Notes::about(self.site.store, address)?;
        let is_lasting = self.site.store.dir().is_some_and(|dir| notes.shelf.dir.is_within(dir));
        if is_lasting { Ok(notes) } else { Err("the store cannot be written".into()) }
    }

    /// Like the engine, this brings all constraints up to date when it writes the file at all.
    fn write_lock_file(&mut self, requirements: &Requirements) -> io::Result<()> {
        for (address, entry) in &mut self.lock_file.entries {
            let required = requirements.providers.get(address);
            entry.constraints = required.map(|required| required.constraint.to_string()).unwrap_or_default();
        }
        self.replace_lock_file(&self.lock_file.to_string())
    }

    fn restore_lock_file(&self) -> io::Result<()> {
        match &self.replaced {
            Some(_) if LockFile::text_in(self.site.dir)? != Some(self.lock_file.to_string()) => Ok(()),
            Some(Some(original)) => self.replace_lock_file(original),
            Some(None) => fs::remove_file(self.site.dir.join(LOCK_FILE)),
            None => Ok(()),
        }
    }

    fn replace_lock_file(&self, text: &str) -> io::Result<()> {
        disk::replace(self.site.dir.join(LOCK_FILE).as_path(), text.as_bytes(), disk::Readers::Usual)
    }
}
