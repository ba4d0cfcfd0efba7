//! The user's store of fetched packages, which any number of threads and processes share.
//!
//! An entry is built in a temporary directory and renamed into place, so one that exists is whole. It never changes
//! afterwards: users copy out of it.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io;
use std::process::{Command, Output};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use paths::AbsPath;
use tempfile::TempDir;

use crate::{Package, Source, git};

/// Runs a program to its end. The caller supplies it, to add credentials and to pass signals on.
pub type Launch<'a> = &'a dyn Fn(&mut Command) -> io::Result<Output>;

#[derive(Debug, thiserror::Error)]
pub enum FetchError {
    #[error("Terrane cannot fetch {0} yet, only local paths and git repositories")]
    Unsupported(&'static str),
    #[error("`{0}` is no kind of source")]
    UnknownGetter(String),
    #[error("the `{0}` parameter is not valid")]
    Parameter(&'static str),
    #[error("the repository has no branch, tag or commit `{0}`")]
    NoSuchRef(String),
    #[error("git failed: {0}")]
    Git(String),
    #[error("cannot run git: {0}")]
    NoGit(io::Error),
    #[error("cannot write to the store: {0}")]
    Store(#[from] io::Error),
}

pub struct Store {
    preferred: Option<AbsPath>,
    /// Chosen at the first fetch. The temporary directory stands in when the preferred one cannot be written.
    root: OnceLock<(AbsPath, Option<TempDir>)>,
    fetched: Mutex<HashMap<Package, Arc<Mutex<Option<AbsPath>>>>>,
}

impl Store {
    /// The store in `TERRANE_CACHE_DIR`, or else in the user's cache. The disk is not touched before a fetch.
    pub fn new(environment: &BTreeMap<String, String>) -> Self {
        let chosen = environment.get("TERRANE_CACHE_DIR").and_then(|dir| std::path::absolute(dir).ok());
        let chosen = chosen.and_then(|dir| AbsPath::new(dir).ok());
        let preferred = chosen.or_else(|| Some(user_cache_dir(environment)?.join("terrane")));
        Self { preferred, root: OnceLock::new(), fetched: Mutex::default() }
    }

    /// A directory that holds the source's whole package and must not be written to. A branch is resolved once for
    /// each store value, so all units of a run get the same commit. A failure is not remembered.
    pub fn fetch(&self, source: &Source, launch: Launch<'_>) -> Result<AbsPath, FetchError> {
        let slot = Arc::clone(self.fetched.lock().entry(source.package.clone()).or_default());
        let mut slot = slot.lock();
        if let Some(dir) = &*slot {
            return Ok(dir.clone());
        }
        let dir = match &source.package {
            Package::Local(dir) => Ok(dir.clone()),
            Package::Git(url) => git::fetch(url, self.root()?, launch),
            Package::Mercurial(_) => Err(FetchError::Unsupported("Mercurial repositories")),
            Package::Registry(_) => Err(FetchError::Unsupported("from a registry")),
            Package::Http(_) => Err(FetchError::Unsupported("over HTTP")),
            Package::S3(_) => Err(FetchError::Unsupported("from S3")),
            Package::Gcs(_) => Err(FetchError::Unsupported("from Cloud Storage")),
            Package::Oci(_) => Err(FetchError::Unsupported("OCI artifacts")),
            Package::Unknown { getter } => Err(FetchError::UnknownGetter(getter.clone())),
        }?;
        Ok(slot.insert(dir).clone())
    }

    fn root(&self) -> io::Result<&AbsPath> {
        if let Some((root, _)) = self.root.get() {
            return Ok(root);
        }
        let is_writable = |dir: &AbsPath| fs::create_dir_all(dir).and_then(|()| tempfile::tempfile_in(dir)).is_ok();
        let chosen = match self.preferred.clone().filter(is_writable) {
            Some(dir) => (dir, None),
            None => {
                let temporary = TempDir::with_prefix("terrane-")?;
                (AbsPath::new(temporary.path())?, Some(temporary))
            }
        };
        Ok(&self.root.get_or_init(|| chosen).0)
    }
}

/// Where this system keeps a user's caches.
pub fn user_cache_dir(environment: &BTreeMap<String, String>) -> Option<AbsPath> {
    let dir = |name: &str| AbsPath::new(environment.get(name)?).ok();
    if cfg!(windows) {
        dir("LOCALAPPDATA")
    } else if cfg!(target_os = "macos") {
        Some(dir("HOME")?.join("Library/Caches"))
    } else {
        dir("XDG_CACHE_HOME").or_else(|| Some(dir("HOME")?.join(".cache")))
    }
}

/// Creates `dir` for this user alone, and waits until no other thread or process holds it.
pub(crate) fn lock(dir: &AbsPath) -> io::Result<File> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(dir)?;
    let file = File::create(dir.join("lock"))?;
    file.lock()?;
    Ok(file)
}
