//! The user's files, which are only ever read.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};

/// What the tools, or others, make again.
const CACHES: [&str; 3] = [".terragrunt-cache", ".terraform", "node_modules"];

pub(super) struct Checkout {
    /// That of git, or else the directory that was named.
    top: PathBuf,
    /// The directory that was named, from `top`.
    within: PathBuf,
}

impl Checkout {
    pub(super) fn around(dir: &Path) -> Result<Self> {
        let dir = dir.canonicalize().with_context(|| format!("cannot find {}", dir.display()))?;
        ensure!(dir.is_dir(), "{} is not a directory", dir.display());
        let top = dir.ancestors().find(|top| top.join(".git").exists()).unwrap_or(&dir);
        Ok(Self { top: top.to_owned(), within: dir.strip_prefix(top)?.to_owned() })
    }

    /// Gives the copy of the directory that was named. The top keeps its name, which a configuration may read.
    pub(super) fn copy_into(&self, parent: &Path) -> Result<PathBuf> {
        ensure!(!parent.starts_with(&self.top), "{} holds the temporary directory", self.top.display());
        let copy = parent.join(self.top.file_name().unwrap_or_default());
        let mut pending = vec![PathBuf::new()];
        while let Some(path) = pending.pop() {
            let below = self.copy_entry(&path, &copy);
            pending.extend(below.with_context(|| format!("cannot copy {}", self.top.join(&path).display()))?);
        }
        Ok(copy.join(&self.within))
    }

    /// Gives the entries of a directory, which have yet to be copied.
    fn copy_entry(&self, path: &Path, copy: &Path) -> io::Result<Vec<PathBuf>> {
        let (from, to) = (self.top.join(path), copy.join(path));
        let kind = fs::symlink_metadata(&from)?.file_type();
        let is_cache = || CACHES.iter().any(|name| path.ends_with(name)) || from.join("CACHEDIR.TAG").exists();
        if kind.is_dir() && !is_cache() {
            fs::create_dir_all(to)?;
            return fs::read_dir(from)?.map(|entry| Ok(path.join(entry?.file_name()))).collect();
        }
        if kind.is_file() {
            fs::copy(from, to)?;
        } else if kind.is_symlink()
            && let Ok(target) = from.canonicalize()
        {
            // No link may lead back into the checkout.
            let place = target.strip_prefix(&self.top).map_or_else(|_| target.clone(), |within| copy.join(within));
            #[cfg(unix)]
            std::os::unix::fs::symlink(place, to)?;
            #[cfg(windows)]
            match target.is_dir() {
                true => std::os::windows::fs::symlink_dir(place, to)?,
                false => std::os::windows::fs::symlink_file(place, to)?,
            }
        }
        Ok(Vec::new())
    }
}
