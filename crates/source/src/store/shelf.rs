//! The entries of one origin. Each is built beside its place and renamed into it, so one that exists is whole.

use std::fs::{self, File};
use std::io;
use std::time::SystemTime;

use paths::AbsPath;
use tempfile::TempDir;

use super::open_lock;
use crate::layout::digest;
use crate::{FetchError, Store};

/// Starts the name of whatever is not finished.
pub(super) const UNFINISHED: &str = ".tmp";

#[derive(Clone, Copy)]
pub enum Bucket {
    Git,
    Mercurial,
    Downloads,
    Registry,
    Providers,
}

impl Bucket {
    pub(super) const ALL: [Self; 5] = [Self::Git, Self::Mercurial, Self::Downloads, Self::Registry, Self::Providers];

    /// The number changes with the bucket's format.
    pub(super) fn dir_name(self) -> &'static str {
        match self {
            Self::Git => "git-v1",
            Self::Mercurial => "hg-v1",
            Self::Downloads => "downloads-v1",
            Self::Registry => "registry-v1",
            Self::Providers => "providers-v1",
        }
    }
}

pub struct Shelf {
    pub dir: AbsPath,
}

impl Store {
    /// `origin` has no credentials in it, so that a new token finds what the old one fetched.
    pub fn shelf(&self, bucket: Bucket, origin: &str) -> io::Result<Shelf> {
        Ok(Shelf { dir: self.root()?.join(bucket.dir_name()).join(&digest(origin)) })
    }
}

impl Shelf {
    pub fn find(&self, name: &str) -> Option<AbsPath> {
        Self::reuse(self.dir.join(name))
    }

    /// The entry if it exists, with its time set to now, by which pruning goes.
    pub(crate) fn reuse(entry: AbsPath) -> Option<AbsPath> {
        let _ = File::open(&entry).and_then(|it| it.set_modified(SystemTime::now()));
        entry.as_path().exists().then_some(entry)
    }

    /// Creates the shelf for this user alone.
    pub fn create(&self) -> io::Result<()> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.dir)
    }

    /// Creates the shelf, and waits until no other thread or process holds it. What one that was killed left
    /// unfinished is then removed.
    pub fn lock(&self) -> io::Result<File> {
        self.create()?;
        let file = open_lock(&self.dir)?;
        file.lock()?;
        for entry in fs::read_dir(&self.dir)?.flatten() {
            if entry.file_name().as_encoded_bytes().starts_with(UNFINISHED.as_bytes()) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        Ok(file)
    }

    /// The entry, which `fill` makes in an empty directory unless it exists. Call this with the lock held.
    pub(crate) fn build(
        &self,
        name: &str,
        fill: impl FnOnce(&AbsPath) -> Result<(), FetchError>,
    ) -> Result<AbsPath, FetchError> {
        if let Some(entry) = self.find(name) {
            return Ok(entry);
        }
        let (staging, entry) = (self.staging()?, self.dir.join(name));
        fill(&AbsPath::new(staging.path())?)?;
        fs::rename(staging.path(), &entry)?;
        Ok(entry)
    }

    /// Makes or replaces an entry that is one file. This needs no lock.
    pub fn write(&self, name: &str, contents: &[u8]) -> io::Result<()> {
        self.create()?;
        disk::replace(self.dir.join(name).as_path(), contents, disk::Readers::Usual)
    }

    /// Call this with the lock held.
    pub fn staging(&self) -> io::Result<TempDir> {
        TempDir::with_prefix_in(UNFINISHED, &self.dir)
    }
}
