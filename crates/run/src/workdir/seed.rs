//! State files among the files that are copied. The engine writes to the copy, which soon is the only current one.

use std::collections::BTreeMap;
use std::fs;

use diag::Diagnostic;
use paths::AbsPath;
use state::Snapshot;

use crate::Error;
use crate::files::{self, At, Fingerprint};

pub(crate) struct Seed {
    pub from: AbsPath,
    pub to: AbsPath,
}

pub(super) fn has_state_name(path: &str) -> bool {
    path.ends_with(".tfstate") || path.ends_with(".tfstate.backup")
}

pub(crate) fn is_state(path: &AbsPath) -> bool {
    has_state_name(path.as_str()) || state::looks_like_state(path.as_path())
}

impl Seed {
    /// Copies the state unless that would lose anything, and tells whether the two are now the same. `planted` remembers,
    /// by destination, what was last copied. `is_in_use` tells whether the engine may be using a file as its state.
    pub(crate) fn plant(
        &self,
        planted: &mut BTreeMap<String, String>,
        is_in_use: impl Fn(&AbsPath) -> bool,
    ) -> Result<bool, Error> {
        let hash = |bytes: &[u8]| Fingerprint::default().add(bytes).text();
        let seed = fs::read(&self.from).at("read", &self.from)?;
        let (seed_hash, last) = (hash(&seed), planted.get(self.to.as_str()));
        let copy = files::read(&self.to)?;
        let is_same = copy.as_ref() == Some(&seed);
        let should_copy = match copy {
            None => true,
            Some(_) if is_same || last == Some(&seed_hash) => false,
            Some(copy) if last == Some(&hash(&copy)) => true,
            // A copy that was broken off.
            Some(copy) if last.is_none() && seed.starts_with(&copy) => true,
            // Terragrunt does not remember what it copied, but the engine's serial number shows which came later.
            Some(copy) if last.is_none() && follows(&copy, &seed) => false,
            Some(_) if is_in_use(&self.to) => return Err(self.diverged().into()),
            Some(copy) => follows(&seed, &copy),
        };
        if should_copy {
            fs::create_dir_all(self.to.dir()).at("create", &self.to.dir())?;
            files::write_private(&self.to, &seed)?;
        }
        planted.insert(self.to.to_string(), seed_hash);
        Ok(is_same || should_copy)
    }

    pub(super) fn outdated(&self) -> Diagnostic {
        Diagnostic::warning(format!("{} is out of date", self.from), None).help(format!(
            "The state is now {}. Move the old one elsewhere, or Terragrunt would copy it over that.",
            self.to
        ))
    }

    fn diverged(&self) -> Diagnostic {
        Diagnostic::error("Two states of this unit have diverged", None).help(format!(
            "{} was copied to {}, where the engine uses it, and neither is now just an older form of the other. \
             Move the one that is out of date elsewhere.",
            self.from, self.to
        ))
    }
}

/// Whether a file may be a state that the engine uses, given where the default workspace's is, if that is known.
pub(super) fn may_be_in_use(path: &AbsPath, dir: &AbsPath, default: Option<&AbsPath>) -> bool {
    match default {
        _ if path.name().ends_with(".backup") => false,
        Some(state) => path == state || path.is_within(&dir.join("terraform.tfstate.d")),
        None => true,
    }
}

fn follows(later: &[u8], earlier: &[u8]) -> bool {
    matches!((Snapshot::read(later), Snapshot::read(earlier)), (Ok(later), Ok(earlier)) if later.follows(&earlier))
}
