//! The units that a change in git bears on, by the record of what they read.

use std::collections::VecDeque;
use std::sync::Arc;

use module::{Calls, Engine, Loader, Root, Target};
use paths::AbsPath;
use rustc_hash::FxHashMap;
use source::{Package, Source};

use super::{Discovery, Found, out_of_sight};
use crate::{Changes, Component, ComponentKind, Read, Terraform, Unit};

/// How a changed file reaches a unit or a stack.
#[derive(Clone, Debug)]
pub struct Cause {
    pub file: AbsPath,
    /// From the file onwards.
    pub chain: Vec<Because>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Because {
    /// It lies in the unit's own directory.
    Own,
    /// It is included or read.
    Read,
    /// It came or went where a search, a test or a glob looks.
    Sought,
    /// It lies where a path may lead that only a run will know.
    MayBeRead,
    /// It is part of this local module.
    Module(AbsPath),
    /// It is part of this directory, which a stack copies.
    Copied(AbsPath),
    /// The stack in this directory generates the unit.
    Stack(AbsPath),
    /// The unit depends on the one in this directory.
    Dependency(AbsPath),
}

impl Cause {
    fn new(file: AbsPath, because: Because) -> Self {
        Self { file, chain: vec![because] }
    }

    fn then(mut self, because: Because) -> Self {
        self.chain.push(because);
        self
    }
}

impl Discovery<'_> {
    /// Whether each of `nodes` is affected. [`cause`](Self::cause) then tells why.
    pub(crate) fn affected(&mut self, nodes: &[usize], changes: &Changes) -> Vec<bool> {
        let loader = Loader::new(Arc::default());
        let own = self.ask(nodes, |found, unit| Ok(cause_of(found, unit, changes, &loader)));
        let generated = self.causes_in_stacks(changes);
        let verdicts = nodes.iter().zip(own).map(|(&node, own)| {
            let cause = own.or_else(|| self[node].dir.ancestors().find_map(|dir| generated.get(&dir).cloned()));
            cause.map(|cause| self.causes.insert(node, cause)).is_some()
        });
        verdicts.collect()
    }

    /// Why a change selected `node`, or the nearest affected unit that it is known to depend on.
    pub fn cause(&self, node: usize) -> Option<Cause> {
        let mut reached_from = FxHashMap::from_iter([(node, node)]);
        let mut pending = VecDeque::from([node]);
        while let Some(next) = pending.pop_front() {
            if let Some(cause) = self.causes.get(&next) {
                let way =
                    std::iter::successors(Some(next), |step| Some(reached_from[step])).take_while(|&step| step != node);
                return Some(
                    way.fold(cause.clone(), |cause, step| cause.then(Because::Dependency(self[step].dir.clone()))),
                );
            }
            for link in self.links(next) {
                reached_from.entry(link.node).or_insert_with(|| {
                    pending.push_back(link.node);
                    next
                });
            }
        }
        None
    }

    /// Git does not see generated files, so what changes them is traced instead. By the directory that is generated.
    fn causes_in_stacks(&mut self, changes: &Changes) -> FxHashMap<AbsPath, Cause> {
        let stacks: Vec<usize> = self.walked().filter(|&node| self[node].kind == ComponentKind::Stack).collect();
        let declared = self.ask(&stacks, |_, file| {
            let components = file.stack()?.components.into_iter().map(|Component { dir, source, .. }| (dir, source));
            Ok((Vec::from_iter(components), cause_among(&file.reads(), changes)))
        });
        let (mut causes, mut origins) = (FxHashMap::default(), FxHashMap::<AbsPath, Vec<AbsPath>>::default());
        let mut declared = Vec::from_iter(stacks.into_iter().map(|node| &self[node].dir).zip(declared));
        declared.sort_by_key(|(dir, _)| dir.as_str().len());
        for (stack_dir, (components, read)) in declared {
            // A nested stack's sources may start where it was copied from.
            let bases = [vec![stack_dir.clone()], origins.remove(stack_dir).unwrap_or_default()].concat();
            for (dir, source) in components {
                let sources: Vec<AbsPath> = bases.iter().filter_map(|base| local_dir(&source, base)).collect();
                let copied =
                    |source: &AbsPath| Some(Cause::new(changes.within(source)?, Because::Copied(source.clone())));
                let cause = read.clone().or_else(|| sources.iter().find_map(copied));
                causes.extend(cause.map(|cause| (dir.clone(), cause.then(Because::Stack(stack_dir.clone())))));
                origins.insert(dir, sources);
            }
        }
        causes
    }
}

fn cause_of(found: &Found, unit: &Unit, changes: &Changes, loader: &Loader) -> Option<Cause> {
    if let Some(file) = changes.owned_by(&found.dir) {
        return Some(Cause::new(file, Because::Own));
    }
    let unit = unit.for_its_reads();
    let unseen = || cause_below(&out_of_sight::behind_outputs(&unit), changes);
    if let Some(cause) = cause_among(&unit.reads(), changes).or_else(unseen) {
        return Some(cause);
    }
    let terraform = unit.terraform().ok()?.unwrap_or_default();
    let (dir, named) = (module_dir(&terraform, &found.dir), named_files(&terraform, &found.dir));
    let cause = cause_among(&named.map(Read::File).collect::<Vec<_>>(), changes);
    cause.or_else(|| cause_in_modules(dir?, &unit, changes, loader))
}

fn cause_among(reads: &[Read], changes: &Changes) -> Option<Cause> {
    let because = |read: &Read| if matches!(read, Read::File(_)) { Because::Read } else { Because::Sought };
    reads.iter().find_map(|read| Some(Cause::new(changes.bearing_on(read)?, because(read))))
}

fn cause_below(paths: &[AbsPath], changes: &Changes) -> Option<Cause> {
    Some(Cause::new(paths.iter().find_map(|path| changes.within(path))?, Because::MayBeRead))
}

fn cause_in_modules(dir: AbsPath, unit: &Unit, changes: &Changes, loader: &Loader) -> Option<Cause> {
    let in_module = |dir: &AbsPath| Some(Cause::new(changes.owned_by(dir)?, Because::Module(dir.clone())));
    if !dir.as_path().is_dir() {
        return changes.within(&dir).map(|file| Cause::new(file, Because::Module(dir)));
    }
    in_module(&dir).or_else(|| {
        let tree = loader.tree(module_root(&dir, unit, loader), Calls::Local).ok()?;
        let called = tree.nodes().into_iter().flat_map(|node| node.calls().map(move |(_, child)| (node, child)));
        let cause = called.into_iter().find_map(|(caller, child)| match (&child.target, &child.source) {
            (Target::Loaded(node), _) => in_module(&node.module.dir),
            // The module may just have been removed.
            (_, Some(source::ModuleSource::Local(path))) => in_module(&caller.module.dir.join(path)),
            _ => None,
        });
        let cause = cause.or_else(|| cause_below(&out_of_sight::in_modules(&tree, unit), changes))?;
        Some(cause.then(Because::Module(dir)))
    })
}

/// What the engine or a hook is told to read. A word that is no path matches nothing.
pub(super) fn named_files(terraform: &Terraform, unit_dir: &AbsPath) -> impl Iterator<Item = AbsPath> {
    let variable_files = terraform.extra_arguments.iter().flat_map(|extra| {
        let flags =
            extra.arguments.iter().flatten().map(|word| word.trim_start_matches('-').trim_start_matches("var-file="));
        flags.chain(extra.required_var_files.iter().chain(&extra.optional_var_files).flatten().map(String::as_str))
    });
    let hook_words = [&terraform.before_hooks, &terraform.after_hooks, &terraform.error_hooks]
        .into_iter()
        .flatten()
        .flat_map(|hook| &hook.execute);
    let words = variable_files.chain(hook_words.map(String::as_str));
    words.map(|word| unit_dir.join(word)).filter(|path| !path.as_path().is_dir())
}

/// The unit's module, if it is local.
pub(super) fn module_dir(terraform: &Terraform, unit_dir: &AbsPath) -> Option<AbsPath> {
    terraform.source.as_ref().map_or(Some(unit_dir.clone()), |source| local_dir(&source.address, unit_dir))
}

/// The unit's own and generated files can call modules too, from where they are copied to.
pub(super) fn module_root(dir: &AbsPath, unit: &Unit, loader: &Loader) -> Root {
    let calls_modules = |text: &str| text.contains("module");
    let own = (*dir != unit.dir).then(|| loader.module(&unit.dir, Engine::OpenTofu).ok()).flatten();
    let generated = unit.generate().unwrap_or_default().into_iter().filter(|file| calls_modules(&file.contents));
    let mut root = Root::new(dir.clone(), Engine::OpenTofu);
    root.extra_files.extend(own.iter().flat_map(|module| module.files.iter().cloned()));
    root.extra_files.extend(generated.map(|file| loader.file_from_text(dir.join(&file.path), file.contents)));
    root
}

fn local_dir(address: &str, base: &AbsPath) -> Option<AbsPath> {
    let source = Source::parse(address, base).ok()?;
    match source.package {
        Package::Local(archive) if archive.as_path().is_file() => Some(archive),
        Package::Local(package) => Some(package.join(&source.subdir)),
        _ => None,
    }
}
