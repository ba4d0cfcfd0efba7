//! Fetching the remote modules of a tree, and installing them where the engines look.
//!
//! A tree is first resolved, which changes nothing but the store: a module is read from the working directory if it is
//! installed and current, and otherwise from the store. Installing then copies the latter and writes the manifest.

mod place;

use std::collections::BTreeMap;

use diag::{Diagnostic, Diagnostics};
use parking_lot::Mutex;
use paths::AbsPath;
use source::{Caller, FetchError, ModuleSource, Package, Store, find_subdir};

use crate::file::unreadable;
use crate::refusals::unsafe_package;
use crate::{Calls, Loader, Located, Locator, Manifest, Request, Root, Target, Tree, data_dir};

/// They wait for the network, so the count of cores is no guide.
const FETCHING_THREADS: usize = 16;

pub struct Resolver<'a> {
    pub loader: &'a Loader,
    /// With `None`, a module that is not installed is left out.
    pub origins: Option<Origins<'a>>,
    /// The value of `TF_DATA_DIR`.
    pub tf_data_dir: Option<&'a str>,
    /// Whether to take nothing that is installed as current.
    pub updates: bool,
}

/// Finds modules in the store, whatever is installed.
#[derive(Clone, Copy)]
pub struct Origins<'a> {
    pub store: &'a Store,
    pub caller: &'a dyn Caller,
}

/// A tree whose remote modules are all at hand, but for those that its errors name.
pub struct Resolved {
    pub tree: Tree,
    manifest: Manifest,
    /// As the manifest's paths start: from the root module, unless it is absolute.
    modules_dir: String,
    /// By the keys of their calls.
    fetched: BTreeMap<String, Fetched>,
}

/// A package that is not installed yet.
struct Fetched {
    package: AbsPath,
    /// With its glob expanded.
    subdir: String,
    /// The engines link to a directory of this machine, so that changes in it show.
    is_linked: bool,
}

impl Resolver<'_> {
    /// Fails as [`Loader::tree`] does. What cannot be fetched is among the tree's errors.
    pub fn resolve(&self, mut root: Root) -> Result<Resolved, Diagnostics> {
        root.dir = self.loader.real_dir(&root.dir).map_err(|error| unreadable(&root.dir, &error))?;
        let data_dir = data_dir(&root.dir, self.tf_data_dir);
        let manifest = Manifest::read(&root.dir, &data_dir).unwrap_or_else(|_| Manifest::empty(&root.dir, &data_dir));
        let mut search = Search { resolver: self, root: &root, manifest: &manifest, fetched: None };
        let mut tree = search.tree()?;
        if self.origins.is_some()
            && tree
                .nodes()
                .iter()
                .flat_map(|node| node.calls())
                .any(|(_, child)| matches!(child.target, Target::NotLoaded))
        {
            search.fetched = Some(Mutex::default());
            tree = on_many_threads(|| search.tree())?;
        }
        let fetched = search.fetched.unwrap_or_default().into_inner();
        let written = self.tf_data_dir.filter(|dir| !dir.is_empty()).unwrap_or(".terraform");
        Ok(Resolved { tree, manifest, modules_dir: format!("{written}/modules"), fetched })
    }
}

struct Search<'a> {
    resolver: &'a Resolver<'a>,
    root: &'a Root,
    manifest: &'a Manifest,
    /// `None` while only what is installed is looked at, which needs no threads of its own.
    fetched: Option<Mutex<BTreeMap<String, Fetched>>>,
}

impl Search<'_> {
    fn tree(&self) -> Result<Tree, Diagnostics> {
        self.resolver.loader.tree(self.root.clone(), Calls::All(self))
    }

    /// A module that was installed for another caller is not current, so a changed call renews all below it.
    fn has_same_caller(&self, request: &Request<'_>) -> bool {
        let is_caller =
            |key| self.manifest.get(key).is_some_and(|it| self.root.dir.join(&it.dir) == *request.caller_dir);
        request.key.rsplit_once('.').is_none_or(|(parent, _)| is_caller(parent))
    }
}

impl Fetched {
    fn of(request: &Request<'_>, store: &Store, caller: &dyn Caller) -> Result<(Self, Located), FetchError> {
        let (package, subdir, version, is_linked) = match request.source {
            ModuleSource::Registry(module) => {
                let release = store.release(module, request.version, caller)?;
                let subdir = paths::clean(&format!("{}/{}", release.subdir, module.subdir));
                (release.package, subdir, Some(release.version), false)
            }
            ModuleSource::Remote(module) => {
                let is_linked = matches!(&module.source.package, Package::Local(path) if path.as_path().is_dir());
                (store.fetch(&module.source, caller)?, module.source.subdir.clone(), None, is_linked)
            }
            ModuleSource::Local(path) => (request.caller_dir.clone(), path.clone(), None, true),
        };
        let dir = find_subdir(&package, &subdir)?;
        Ok((Self { subdir: dir.relative_to(&package), package, is_linked }, Located { dir, version }))
    }
}

impl Origins<'_> {
    fn fetch(self, request: &Request<'_>) -> Result<(Fetched, Located), Diagnostic> {
        Fetched::of(request, self.store, self.caller).map_err(|cause| {
            let error = match cause {
                FetchError::Escapes(_) | FetchError::TooLarge(_) => unsafe_package(request.source, request.span),
                _ => Diagnostic::error(format!("Cannot get {}", request.source), request.span),
            };
            error.help(eval::sentence(cause))
        })
    }
}

impl Locator for Origins<'_> {
    fn locate(&self, request: &Request<'_>) -> Result<Option<Located>, Diagnostics> {
        Ok(Some(self.fetch(request)?.1))
    }
}

impl Locator for Search<'_> {
    fn locate(&self, request: &Request<'_>) -> Result<Option<Located>, Diagnostics> {
        if !self.resolver.updates
            && self.has_same_caller(request)
            && let Some(installed) = self.manifest.locate(request)?
        {
            return Ok(Some(installed));
        }
        let (Some(all), Some(origins)) = (&self.fetched, self.resolver.origins) else { return Ok(None) };
        let (fetched, located) = origins.fetch(request)?;
        all.lock().insert(request.key.to_owned(), fetched);
        Ok(Some(located))
    }
}

/// Waits on a plain thread, since one of rayon's would start on other trees meanwhile, each with threads of its own.
fn on_many_threads<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let count = threads::affordable(FETCHING_THREADS);
    match rayon::ThreadPoolBuilder::new().num_threads(count).stack_size(threads::STACK_SIZE).build() {
        Ok(pool) => std::thread::scope(|scope| scope.spawn(|| pool.install(work)).join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(_) => work(),
    }
}
