//! Measuring and pruning the store. Nothing outside its own buckets is ever touched.

use std::fs::{self, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::shelf::UNFINISHED;
use super::{Bucket, LOCK_FILE, open_lock};
use crate::Store;

/// What one bucket holds.
pub struct Usage {
    pub bucket: &'static str,
    pub origins: usize,
    pub bytes: u64,
}

#[derive(Default)]
pub struct Pruned {
    pub entries: usize,
    pub bytes: u64,
    /// Entries that were due, and were kept for the state file in them.
    pub with_state: Vec<PathBuf>,
}

impl Store {
    pub fn usage(&self) -> io::Result<Vec<Usage>> {
        let Some(root) = self.dir() else { return Ok(Vec::new()) };
        let usage = |bucket: Bucket| {
            let (bucket, dir) = (bucket.dir_name(), root.join(bucket.dir_name()));
            Ok(Usage { bucket, origins: children(dir.as_path())?.len(), bytes: Contents::of(dir.as_path())?.bytes })
        };
        Bucket::ALL.into_iter().map(usage).collect()
    }

    /// Removes what interrupted downloads left, and the entries that have not been used for `idle`. Fails rather than
    /// wait while a process uses the store.
    pub fn prune(&self, idle: Duration) -> io::Result<Pruned> {
        let mut pruned = Pruned::default();
        let Some(root) = self.dir().filter(|root| root.as_path().is_dir()) else { return Ok(pruned) };
        let lock = open_lock(root)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => io::Error::other("another process is using it"),
            TryLockError::Error(error) => error,
        })?;
        for bucket in Bucket::ALL {
            for shelf in children(root.join(bucket.dir_name()).as_path())? {
                pruned.prune_shelf(&shelf, idle)?;
            }
        }
        Ok(pruned)
    }
}

impl Pruned {
    fn prune_shelf(&mut self, shelf: &Path, idle: Duration) -> io::Result<()> {
        let mut is_empty = true;
        for entry in children(shelf)?.into_iter().filter(|entry| !entry.ends_with(LOCK_FILE)) {
            let is_unfinished = entry.file_name().is_some_and(|name| name.to_string_lossy().starts_with(UNFINISHED));
            if !is_unfinished && fs::symlink_metadata(&entry)?.modified()?.elapsed().unwrap_or_default() < idle {
                is_empty = false;
                continue;
            }
            let contents = Contents::of(&entry)?;
            if contents.has_state && !is_unfinished {
                is_empty = false;
                self.with_state.push(entry);
                continue;
            }
            // Moved first, so that an interruption leaves no part of an entry under its name.
            let bin = tempfile::TempDir::with_prefix_in(UNFINISHED, shelf)?;
            fs::rename(&entry, bin.path().join("entry"))?;
            bin.close()?;
            self.entries += 1;
            self.bytes += contents.bytes;
        }
        if is_empty && shelf.is_dir() { fs::remove_dir_all(shelf) } else { Ok(()) }
    }
}

#[derive(Default)]
struct Contents {
    bytes: u64,
    has_state: bool,
}

impl Contents {
    fn of(top: &Path) -> io::Result<Self> {
        let (mut contents, mut unread) = (Self::default(), vec![top.to_owned()]);
        while let Some(path) = unread.pop() {
            match fs::symlink_metadata(&path) {
                Ok(metadata) if metadata.is_dir() => unread.extend(children(&path)?),
                Ok(metadata) => {
                    contents.bytes += metadata.len();
                    contents.has_state |= path.extension().is_some_and(|extension| extension == "tfstate");
                }
                // A download may end while it is measured.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(error),
            }
        }
        Ok(contents)
    }
}

fn children(dir: &Path) -> io::Result<Vec<PathBuf>> {
    match fs::read_dir(dir) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(Vec::new()),
        entries => entries?.map(|entry| Ok(entry?.path())).collect(),
    }
}
