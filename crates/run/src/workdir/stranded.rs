//! A local state lives in the working directory, whose place follows from the unit's path and from its source. When
//! either changes the state stays behind, and the engine would start from nothing.

use diag::Diagnostic;
use paths::AbsPath;
use state::Snapshot;

use super::UNIT_MANIFEST;
use crate::job::Job;
use crate::{Error, files};

impl Job<'_> {
    /// Fails when an earlier working directory of this unit holds the state that the engine would miss in `dir`.
    /// `current` is what its file there, `state`, holds.
    pub(super) fn refuse_stranded_state(
        &self,
        dir: &AbsPath,
        state: &AbsPath,
        current: Option<&[u8]>,
    ) -> Result<(), Error> {
        for earlier in self.other_working_dirs(dir)? {
            let left = earlier.join(&state.relative_to(dir));
            if files::read(&left)?.is_some_and(|left| is_missed(&left, current)) {
                let summary = "This unit's state was left in another working directory when its source or path changed";
                let help =
                    format!("Move {left} to {state}. To start afresh instead, create the latter as an empty file.");
                return Err(Diagnostic::error(summary, self.source_span()).help(help).into());
            }
        }
        Ok(())
    }

    fn other_working_dirs(&self, dir: &AbsPath) -> Result<Vec<AbsPath>, Error> {
        let download_dir = self.download_dir();
        // Only in a cache of the unit's own do the entries for other paths belong to it too.
        let is_own = download_dir == self.dir.join(unit::CACHE_DIR);
        let top = if is_own { download_dir } else { self.source()?.working_dir(&self.dir, &download_dir).root.dir() };
        let (mut found, mut pending) = (Vec::new(), vec![top]);
        while let Some(parent) = pending.pop() {
            let entries = files::list(&parent)?;
            let is_working_dir = entries.iter().any(|(name, _)| name == UNIT_MANIFEST);
            // Terragrunt puts a manifest in each directory that it copies, so only the topmost tells.
            if is_working_dir {
                found.push(parent);
            } else {
                let below = entries.iter().filter(|(name, kind)| kind.is_dir() && !name.starts_with('.'));
                pending.extend(below.map(|(name, _)| parent.join(name)).filter(|below| below != dir));
            }
        }
        Ok(found)
    }
}

/// Whether `left` holds something, and `current` is absent or an older form of it, as one that was seeded is.
fn is_missed(left: &[u8], current: Option<&[u8]>) -> bool {
    let is_later = |left: &Snapshot, current| Snapshot::read(current).is_ok_and(|current| left.follows(&current));
    Snapshot::read(left).is_ok_and(|left| !left.is_empty() && current.is_none_or(|current| is_later(&left, current)))
}
