//! The user's store of fetched packages, which any number of threads and processes share.
//!
//! It is laid out as `bucket/shelf/entry`: a kind of origin, one origin, and one of its contents. An entry never changes
//! once it exists. Users copy out of it.

mod memo;
mod shelf;
mod upkeep;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::sync::OnceLock;

use disk::Scratch;
use paths::AbsPath;

pub(crate) use self::memo::Memo;
pub use self::shelf::{Bucket, Shelf};
pub use self::upkeep::{Pruned, Usage};
use crate::getters::{Fetch, Found};
use crate::registry::Registries;
use crate::{Caller, FetchError, Package, Source, find_subdir};

/// How often a server may say that the package is elsewhere.
const MAX_REFERRALS: usize = 10;
const LOCK_FILE: &str = "lock";

pub struct Store {
    preferred: Option<AbsPath>,
    /// Chosen at the first fetch.
    root: OnceLock<Root>,
    found: Memo<Package, Found>,
    pub(crate) registries: Registries,
}

struct Root {
    dir: AbsPath,
    /// Shared by all who use the store, so that it is not pruned under them.
    _lock: File,
    /// Stands in when the preferred directory cannot be written.
    _temporary: Option<Scratch>,
}

impl Store {
    /// The store in `TERRANE_CACHE_DIR`, or else in the user's cache. The disk is not touched before a fetch.
    pub fn new(environment: &BTreeMap<String, String>) -> Self {
        let chosen = environment.get("TERRANE_CACHE_DIR").and_then(|dir| std::path::absolute(dir).ok());
        let chosen = chosen.and_then(|dir| AbsPath::new(dir).ok());
        let preferred = chosen.or_else(|| Some(user_cache_dir(environment)?.join("terrane")));
        Self { preferred, root: OnceLock::new(), found: Memo::default(), registries: Registries::default() }
    }

    /// `None` when the user has no home.
    pub fn dir(&self) -> Option<&AbsPath> {
        self.preferred.as_ref()
    }

    /// A directory that holds the source's whole package and must not be written to. What can move, such as a branch,
    /// is resolved once for each store value, so all units of a run get the same. A failure is not remembered.
    pub fn fetch(&self, source: &Source, caller: &dyn Caller) -> Result<AbsPath, FetchError> {
        if let Package::Registry(url) = &source.package {
            return self.fetch_tfr(url, caller);
        }
        let (mut source, mut subdirs) = (source.clone(), Vec::new());
        for _ in 0..=MAX_REFERRALS {
            match self.found.get(&source.package, || Fetch::new(self, &source, caller).run(&source))? {
                Found::Here(dir) => {
                    return subdirs.iter().rev().try_fold(dir, |dir, it: &String| find_subdir(&dir, it));
                }
                Found::Elsewhere(target) => {
                    subdirs.push(target.subdir.clone());
                    source = *target;
                }
            }
        }
        Err(FetchError::Location("it is referred onwards too many times"))
    }

    /// The parameter that pins a source to its highest release, as in `ref=v1.2.0`. `None` when it is pinned already,
    /// has no releases, or is of a kind that cannot list them.
    pub fn latest_release(&self, source: &Source, caller: &dyn Caller) -> Result<Option<String>, FetchError> {
        let (name, latest) = match &source.package {
            Package::Git(url) if url.parameter("ref").is_none() => {
                ("ref", Fetch::new(self, source, caller).latest_git_tag(url)?)
            }
            Package::Registry(url) if url.parameter("version").is_none() => {
                ("version", self.latest_tfr_version(url, caller)?)
            }
            _ => return Ok(None),
        };
        Ok(latest.map(|latest| format!("{name}={}", cloud::http::escape(&latest))))
    }

    pub(crate) fn root(&self) -> io::Result<&AbsPath> {
        if let Some(root) = self.root.get() {
            return Ok(&root.dir);
        }
        let root = match self.preferred.clone().and_then(|dir| Root::open(dir, None).ok()) {
            Some(root) => root,
            None => {
                let temporary = Scratch::new()?;
                Root::open(temporary.path().clone(), Some(temporary))?
            }
        };
        Ok(&self.root.get_or_init(|| root).dir)
    }
}

impl Root {
    fn open(dir: AbsPath, temporary: Option<Scratch>) -> io::Result<Self> {
        fs::create_dir_all(&dir)?;
        let lock = open_lock(&dir)?;
        lock.lock_shared()?;
        Ok(Self { dir, _lock: lock, _temporary: temporary })
    }
}

/// Over NFS, a shared lock needs a file that is open for reading.
fn open_lock(dir: &AbsPath) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(dir.join(LOCK_FILE))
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
