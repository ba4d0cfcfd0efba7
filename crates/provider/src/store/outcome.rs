//! What an engine installed for a given request, noted so that the same request need not be made again.

use std::time::SystemTime;

use paths::AbsPath;
use serde::{Deserialize, Serialize};

use crate::constraint::Constraint;
use crate::lock_file::Entry;
use crate::notes::{self, Notes};

/// What would the engine install, with these settings of the user's?
pub(super) struct Question {
    /// Where an answer may be noted. It is written under the first.
    notes: Vec<String>,
    /// Held by the `init` that is finding out.
    pub latch: String,
    /// An answer from before this time is out of date.
    since: SystemTime,
}

pub(super) struct Installed {
    pub package: AbsPath,
    /// The lock file's entry and header after that `init`.
    pub entry: Entry,
    pub header: String,
}

#[derive(Serialize, Deserialize)]
struct Answer {
    at: SystemTime,
    /// The package, entry and header. `None` when the engine left nothing that can be shared.
    installed: Option<(String, Entry, String)>,
}

impl Question {
    /// For a provider that is not locked. A release may appear at any time, so an answer lasts for one run.
    pub(super) fn newest(settings: &str, constraint: &Constraint, since: SystemTime) -> Self {
        let subject = [settings, &constraint.ceiling().to_string()];
        Self { notes: vec![notes::name("newest", subject)], latch: notes::name("latch", subject), since }
    }

    pub(super) fn locked(settings: &str, Entry { version, hashes, .. }: &Entry) -> Self {
        let mut question = Self::by_hash(settings, version, &hashes.join(" "));
        let content_hashes = hashes.iter().filter(|hash| hash.starts_with("h1:"));
        question.notes.extend(content_hashes.flat_map(|hash| Self::by_hash(settings, version, hash).notes));
        question
    }

    pub(super) fn by_hash(settings: &str, version: &str, hash: &str) -> Self {
        let notes = vec![notes::name("locked", [settings, version, hash])];
        Self { notes, latch: notes::name("latch", [settings, version]), since: SystemTime::UNIX_EPOCH }
    }

    /// `Some(None)` when an `init` has tried since `run_began` and found nothing, so that waiting for another is no use.
    pub(super) fn known_answer(
        &self,
        notes: &Notes,
        run_began: SystemTime,
        is_intact: impl Fn(&Installed) -> bool,
    ) -> Option<Option<Installed>> {
        let answers = self.notes.iter().filter_map(|name| serde_json::from_slice::<Answer>(&notes.read(name)?).ok());
        let mut is_fruitless = false;
        for answer in answers.filter(|answer| answer.at >= self.since) {
            match answer.installed {
                Some((package, entry, header)) => {
                    let installed = AbsPath::new(package).ok().map(|package| Installed { package, entry, header });
                    if let Some(installed) = installed.filter(&is_intact) {
                        return Some(Some(installed));
                    }
                }
                None => is_fruitless |= answer.at >= run_began,
            }
        }
        is_fruitless.then_some(None)
    }

    pub(super) fn answer(&self, notes: &Notes, installed: Option<&Installed>) {
        let installed = installed.map(|it| (it.package.to_string(), it.entry.clone(), it.header.clone()));
        if let Ok(json) = serde_json::to_vec(&Answer { at: SystemTime::now(), installed }) {
            notes.write(&self.notes[0], json);
        }
    }
}
