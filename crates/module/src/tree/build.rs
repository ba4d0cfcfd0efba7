use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use diag::{Diagnostic, Diagnostics, Span};
use parking_lot::Mutex;
use paths::AbsPath;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use source::ModuleSource;

use super::source::{Wanted, is_literal};
use super::{Calls, Child, Located, Node, Request, Root, Target, Tree, child_key};
use crate::file::unreadable;
use crate::refusals::{self, MAX_DEPTH, MAX_NODES};
use crate::{Loader, Module, ModuleCall};

impl Loader {
    /// Fails only when the root's directory cannot be listed, or the tree is too large.
    pub fn tree(&self, mut root: Root, calls: Calls<'_>) -> Result<Tree, Diagnostics> {
        root.dir = self.real_dir(&root.dir).map_err(|error| unreadable(&root.dir, &error))?;
        let module = self.module_with(&root.dir, root.engine, &root.extra_files)?;
        let builder = Builder {
            loader: self,
            root: &root,
            calls,
            shared: Mutex::default(),
            built: AtomicUsize::new(0),
            is_too_deep: AtomicBool::new(false),
        };
        let (node, _) = builder.node(&Place { module, key: String::new(), in_package: None, caller: None });
        if builder.built.into_inner() > MAX_NODES {
            return Err(refusals::too_many(&root.dir).into());
        }
        Ok(Tree { root, node })
    }
}

pub(super) struct Builder<'a> {
    pub(super) loader: &'a Loader,
    pub(super) root: &'a Root,
    calls: Calls<'a>,
    /// The nodes that are the same whoever calls them.
    shared: Mutex<FxHashMap<Position, Arc<Node>>>,
    built: AtomicUsize,
    /// One call that nests too deep is reported, and ends the search: there may be countless others.
    is_too_deep: AtomicBool,
}

/// A module, and the way to it from the root.
pub(super) struct Place<'a> {
    pub(super) module: Arc<Module>,
    key: String,
    /// The module's directory from the root of the downloaded package that it is in.
    in_package: Option<String>,
    pub(super) caller: Option<Caller<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct Caller<'a> {
    pub(super) place: &'a Place<'a>,
    pub(super) call: &'a ModuleCall,
    wanted: &'a Wanted,
}

/// A module's directory, and the same from the root of its downloaded package.
type Position = (AbsPath, Option<String>);

/// Whether a result would be the same at any other place.
type Shareable = bool;

impl Builder<'_> {
    fn node(&self, place: &Place<'_>) -> (Arc<Node>, Shareable) {
        let identity = (place.module.dir.clone(), place.in_package.clone());
        if let Some(node) = self.shared.lock().get(&identity) {
            return (node.clone(), true);
        }
        self.built.fetch_add(1, Ordering::Relaxed);
        let calls: Vec<_> = place.module.calls.values().collect();
        let child = |call| stacker::maybe_grow(256 << 10, 4 << 20, || self.child(place, call));
        let (children, shareable): (Vec<_>, Vec<Shareable>) = calls.into_par_iter().map(child).unzip();
        let node = Arc::new(Node { module: place.module.clone(), children });
        if shareable.contains(&false) {
            return (node, false);
        }
        (self.shared.lock().entry(identity).or_insert(node).clone(), true)
    }

    fn child(&self, place: &Place<'_>, call: &ModuleCall) -> (Child, Shareable) {
        let mut child = Child { source: None, constraint: None, version: None, target: Target::NotLoaded };
        let is_past_limit = self.built.load(Ordering::Relaxed) > MAX_NODES || self.is_too_deep.load(Ordering::Relaxed);
        if matches!(self.calls, Calls::None) || is_past_limit {
            return (child, true);
        }
        let shareable = match self.wanted(place, call) {
            Ok(wanted) => {
                let followed = self.follow(Caller { place, call, wanted: &wanted }, &mut child);
                (child.source, child.constraint) = (Some(wanted.source), wanted.constraint);
                followed.unwrap_or_else(|errors| {
                    child.target = Target::Failed(errors);
                    false
                })
            }
            Err(target) => {
                child.target = target;
                true
            }
        };
        (child, shareable && is_literal(call))
    }

    /// Fills in the target and the version. An error is one that depends on the way to this call.
    fn follow(&self, caller: Caller<'_>, child: &mut Child) -> Result<Shareable, Diagnostics> {
        let Caller { place, call, wanted: Wanted { source, constraint, span } } = caller;
        if std::iter::successors(Some(caller), |caller| caller.place.caller).count() > MAX_DEPTH {
            self.is_too_deep.store(true, Ordering::Relaxed);
            return Err(refusals::too_deep(*span).into());
        }
        let key = child_key(&place.key, &call.name);
        let (dir, in_package) = match (source, self.calls) {
            (ModuleSource::Local(path), _) => match self.local_dir(place, path, *span) {
                Ok(found) => found,
                Err(errors) => {
                    child.target = Target::Failed(errors);
                    return Ok(true);
                }
            },
            (_, Calls::None | Calls::Local) => return Ok(true),
            (_, Calls::All(locator)) => {
                refuse_recursion(caller, |ancestor| {
                    ancestor.caller.is_some_and(|it| it.wanted.is_same(caller.wanted))
                })?;
                let request = Request {
                    key: &key,
                    caller_dir: &place.module.dir,
                    source,
                    version: constraint.as_ref(),
                    engine: self.root.engine,
                    span: *span,
                };
                let Some(Located { dir, version }) = locator.locate(&request)? else { return Ok(false) };
                child.version = version;
                (dir, source.subdir().map(str::to_owned))
            }
        };
        refuse_recursion(caller, |ancestor| ancestor.module.dir == dir)?;
        let placed = |errors: Diagnostics| errors.into_iter().map(|error| Diagnostic { span: Some(*span), ..error });
        let module =
            self.loader.module(&dir, self.root.engine).map_err(|errors| Diagnostics::from_iter(placed(errors)))?;
        let (node, shareable) = self.node(&Place { module, key, in_package, caller: Some(caller) });
        child.target = Target::Loaded(node);
        Ok(shareable && matches!(source, ModuleSource::Local(_)))
    }

    fn local_dir(&self, place: &Place<'_>, path: &str, span: Span) -> Result<Position, Diagnostics> {
        let in_package = place.in_package.as_ref().map(|caller| paths::clean(&format!("{caller}/{path}")));
        if in_package.as_ref().is_some_and(|path| path.split('/').next() == Some("..")) {
            let help = "Only the package is installed. Name a larger one, with `//` before the module's directory.";
            return Err(Diagnostic::error(format!("`{path}` leads out of the module's package"), span)
                .help(help)
                .into());
        }
        let dir = place.module.dir.join(path);
        let real = self.loader.real_dir(&dir).map_err(|cause| {
            let error = Diagnostic::error(format!("Cannot find the module `{path}`"), span);
            let siblings = eval::FileKind::within(&dir.dir()).unwrap_or_default();
            let directories = siblings.iter().filter(|(_, kind)| *kind == eval::FileKind::Directory);
            error.help(format!("{dir}: {cause}.")).suggest(dir.name(), directories.map(|(name, _)| name.as_str()))
        })?;
        Ok((real, in_package))
    }
}

/// Fails when the call leads back to an ancestor, unless a computed source on the way may yet end the recursion.
fn refuse_recursion(caller: Caller<'_>, is_target: impl Fn(&Place<'_>) -> bool) -> Result<(), Diagnostics> {
    let callers: Vec<_> = std::iter::successors(Some(caller), |caller| caller.place.caller).collect();
    let span = caller.wanted.span;
    if let Some(last) = callers.iter().take_while(|caller| is_literal(caller.call)).position(|it| is_target(it.place)) {
        let way: Vec<_> = callers[..=last].iter().rev().map(|caller| format!("module.{}", caller.call.name)).collect();
        return Err(refusals::circle(&way, span).into());
    }
    Ok(())
}
