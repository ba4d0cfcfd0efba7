use std::collections::BTreeMap;
use std::hash::Hash;
use std::io;
use std::sync::{Arc, OnceLock};

use diag::{Diagnostics, Sources};
use eval::{FileKind, RegexCache};
use parking_lot::Mutex;
use paths::AbsPath;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use syntax::Expr;

use crate::file::{read_text, unreadable};
use crate::{Engine, File, Module};

/// Reads each file and directory once, for all threads. It does not notice later changes on the disk.
pub struct Loader {
    sources: Arc<Sources>,
    pub(crate) regexes: RegexCache,
    pub(crate) templates: Memo<AbsPath, Result<Arc<Expr>, Diagnostics>>,
    files: Memo<AbsPath, Result<Arc<File>, Diagnostics>>,
    listings: Memo<AbsPath, Result<Arc<Listing>, Diagnostics>>,
    modules: Memo<(AbsPath, Engine), Arc<Module>>,
    real_dirs: Memo<AbsPath, Result<AbsPath, io::ErrorKind>>,
}

type Listing = Vec<(String, FileKind)>;

impl Loader {
    pub fn new(sources: Arc<Sources>) -> Self {
        let (files, listings, modules, real_dirs) = (Memo::new(), Memo::new(), Memo::new(), Memo::new());
        Self { sources, regexes: RegexCache::default(), templates: Memo::new(), files, listings, modules, real_dirs }
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// Fails only when the directory cannot be listed.
    pub fn module(&self, dir: &AbsPath, engine: Engine) -> Result<Arc<Module>, Diagnostics> {
        let key = (dir.clone(), engine);
        if let Some(module) = self.modules.entry(&key).get() {
            return Ok(module.clone());
        }
        let files = self.files_of(dir, engine, &[])?;
        Ok(self.modules.once(&key, || Arc::new(Module::new(dir.clone(), engine, files))))
    }

    /// The module as it would be with `extra` copied into its directory, each over the file of its name.
    pub fn module_with(&self, dir: &AbsPath, engine: Engine, extra: &[Arc<File>]) -> Result<Arc<Module>, Diagnostics> {
        if extra.is_empty() {
            return self.module(dir, engine);
        }
        Ok(Arc::new(Module::new(dir.clone(), engine, self.files_of(dir, engine, extra)?)))
    }

    pub fn file(&self, path: &AbsPath) -> Result<Arc<File>, Diagnostics> {
        self.files.once(path, || Ok(self.file_from_text(path.clone(), read_text(path)?)))
    }

    /// Parses a file that need not be on the disk.
    pub fn file_from_text(&self, path: AbsPath, text: impl Into<Arc<str>>) -> Arc<File> {
        Arc::new(File::parse(path, text.into(), &self.sources))
    }

    /// `dir` with its symbolic links resolved.
    pub(crate) fn real_dir(&self, dir: &AbsPath) -> io::Result<AbsPath> {
        // Windows resolves to a `\\?\` path, to which nothing with `/` can be joined.
        let resolve = || {
            if cfg!(windows) {
                dir.as_path().metadata().map(|_| dir.clone())
            } else {
                AbsPath::new(dir.as_path().canonicalize()?)
            }
        };
        Ok(self.real_dirs.once(dir, || resolve().map_err(|error| error.kind()))?)
    }

    /// In the order of their names.
    fn files_of(
        &self,
        dir: &AbsPath,
        engine: Engine,
        extra: &[Arc<File>],
    ) -> Result<Vec<Result<Arc<File>, Diagnostics>>, Diagnostics> {
        let list = || FileKind::within(dir).map(Arc::new).map_err(|error| unreadable(dir, &error));
        let listing = self.listings.once(dir, list)?;
        let on_disk = listing.iter().filter(|(_, kind)| *kind != FileKind::Directory);
        let entries: BTreeMap<&str, _> = (on_disk.map(|(name, kind)| (name.as_str(), (*kind, None))))
            .chain(extra.iter().map(|file| (file.path.name(), (FileKind::File, Some(file)))))
            .collect();
        let read: Vec<_> =
            entries.iter().filter(|(name, _)| engine.reads(name, |name| entries.contains_key(name))).collect();
        let files = read.into_par_iter().map(|(name, entry)| match entry {
            (_, Some(file)) => Ok(Arc::clone(file)),
            (FileKind::File, None) => self.file(&dir.join(name)),
            _ => Err(unreadable(&dir.join(name), &io::Error::other("it is a broken link, or not a regular file"))),
        });
        Ok(files.collect())
    }
}

pub(crate) struct Memo<K, V>(Mutex<FxHashMap<K, Arc<OnceLock<V>>>>);

impl<K: Hash + Eq + Clone, V: Clone> Memo<K, V> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn entry(&self, key: &K) -> Arc<OnceLock<V>> {
        self.0.lock().entry(key.clone()).or_default().clone()
    }

    /// Other threads wait for `compute`. It must start no parallel work, or its own thread might be one of them.
    pub(crate) fn once(&self, key: &K, compute: impl FnOnce() -> V) -> V {
        self.entry(key).get_or_init(compute).clone()
    }
}
