//! One component's directory: a copy of its source, with its values and autoinclude. Only what differs is written.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use diag::Diagnostic;
use disk::{DRAFT, DirLock};
use module::is_module_file;
use paths::AbsPath;
use source::{Package, Source};
use unit::{CACHE_DIR, Component, ComponentKind, Environment, GeneratedFile, STACK_DIR, UNIT_FILE};
use value::Value;

use super::record::RECORD;
use super::withdraw::{CONFIG_FILES, disabled};
use super::{Generation, is_in_generated_tree};
use crate::files::{self, At};
use crate::workdir::copy::{clear, remove_stale};
use crate::workdir::listing::{Listing, Selection};
use crate::workdir::manifest::Manifest;
use crate::{Error, Level};

pub(super) const MANIFEST: &str = ".terragrunt-stack-manifest";
/// In a nested stack from a local source, the path of that source. Terragrunt's stack dependencies keep it too.
pub(super) const ORIGIN: &str = ".terragrunt-stack-origin";

/// What running or generating in the source itself has left there.
const NOT_COPIED: &[&str] = &[".git", ".terraform", CACHE_DIR, STACK_DIR, MANIFEST, ORIGIN, RECORD, DRAFT];

/// What a generated directory was made from.
#[derive(Clone)]
pub(super) struct Placed {
    pub source_dir: AbsPath,
    /// The fetched package that holds `source_dir`, which nothing may lead out of.
    package: Option<AbsPath>,
    values: Option<Value>,
    stack_dir: AbsPath,
}

impl Placed {
    pub(super) fn repeats(&self, other: &Self) -> bool {
        self.source_dir == other.source_dir && self.values == other.values
    }
}

impl Generation<'_> {
    pub(super) fn place(
        &self,
        stack_dir: &AbsPath,
        component: &Component,
        generated: &[GeneratedFile],
        environment: &Environment,
    ) -> Result<(), Error> {
        self.runner.interrupts.check()?;
        let (dir, kind) = (&component.dir, component.kind);
        let (source_dir, package) = self.fetch(stack_dir, component, environment)?;
        let placed = Placed { source_dir, package, values: component.values.clone(), stack_dir: stack_dir.clone() };
        let mut listing = list(component, &placed)?;
        self.validate(component, &listing)?;
        if kind == ComponentKind::Stack {
            self.check_nesting(component, &placed)?;
        }
        if let Some(earlier) = self.placed.lock().insert(dir.clone(), placed.clone())
            && earlier.stack_dir != *stack_dir
            && dir != stack_dir
        {
            let summary = format!("The stack in {} generates this directory too", earlier.stack_dir);
            self.runner.events.warning(dir, &Diagnostic::warning(summary, component.span));
        }
        self.say(stack_dir, Level::Info, format_args!("Generating {} {}", kind.block_name(), component.name));

        let mut added: Vec<_> = generated.iter().map(|file| (file.name, &*file.text, file.is_sensitive)).collect();
        if kind == ComponentKind::Stack && placed.package.is_none() {
            added.push((ORIGIN, placed.source_dir.as_str(), false));
        }
        listing.entries.retain(|(path, _)| added.iter().all(|(name, ..)| name != path));
        let mut wanted = listing.destinations(dir);
        wanted.extend(added.iter().map(|(name, ..)| dir.join(name)));

        fs::create_dir_all(dir).at("create", dir)?;
        let _lock = DirLock::acquire(dir);
        // The stack's own directory has a manifest for the stack's files, if any.
        if dir != stack_dir {
            self.remove_unwanted(component, &placed, wanted)?;
        }
        // These come first, so that an interruption leaves no unit that runs without them.
        for (name, text, is_private) in added {
            write(&dir.join(name), text, is_private)?;
        }
        let mut seeds = Vec::new();
        listing.copy_into(dir, &mut seeds)?;
        seeds.iter().try_for_each(|seed| seed.plant(&mut BTreeMap::new(), |_| false).map(drop))
    }

    /// The directory to copy, and the package that it lies in unless it is local.
    fn fetch(
        &self,
        stack_dir: &AbsPath,
        component: &Component,
        environment: &Environment,
    ) -> Result<(AbsPath, Option<AbsPath>), Error> {
        let refusal = |cause: &dyn std::fmt::Display| unusable(component, cause);
        let map = &self.runner.repository.settings().source_map;
        let address = source::map_source(&component.source, map).map_err(|error| refusal(&error))?;
        if let Some(found) = self.nearby(stack_dir, &address) {
            return Ok(found);
        }
        let source = Source::parse(&address, stack_dir).map_err(|error| refusal(&error))?;
        let fetcher = self.runner.fetcher_with(environment, self.runner.default_engine());
        let unavailable = |error| refusal(&format_args!("{source}: {error}"));
        let root = fetcher.fetch(&source).map_err(unavailable)?;
        let dir = source::find_subdir(&root, &source.subdir).map_err(unavailable)?;
        let is_in_place = matches!(&source.package, Package::Local(path) if *path == root);
        Ok((dir, (!is_in_place).then_some(root)))
    }

    /// The directory that `address` names, if it is a path. In a nested stack, Terragrunt takes it from the generated
    /// directory, but from the stack's origin under its experiment, and repositories are written for either.
    fn nearby(&self, stack_dir: &AbsPath, address: &str) -> Option<(AbsPath, Option<AbsPath>)> {
        let exists = |(dir, _): &(AbsPath, _)| dir.as_path().is_dir();
        let from_origin = || self.origin(stack_dir).map(|(dir, package)| (dir.join(address), package)).filter(exists);
        match Some((stack_dir.join(address), None)).filter(exists) {
            // A generated neighbour only happens to have the name.
            Some((dir, _)) if is_in_generated_tree(&dir) && !dir.is_within(stack_dir) => {
                from_origin().or(Some((dir, None)))
            }
            here => here.or_else(from_origin),
        }
    }

    /// Where a nested stack was copied from.
    fn origin(&self, stack_dir: &AbsPath) -> Option<(AbsPath, Option<AbsPath>)> {
        let known = self.placed.lock().get(stack_dir).map(|placed| (placed.source_dir.clone(), placed.package.clone()));
        known.or_else(|| Some((AbsPath::new(fs::read_to_string(stack_dir.join(ORIGIN)).ok()?.trim()).ok()?, None)))
    }

    fn validate(&self, component: &Component, listing: &Listing) -> Result<(), Diagnostic> {
        let name = component.kind.file_name();
        let is_excused = component.no_validation == Some(true) || component.no_dot_terragrunt_stack == Some(true);
        if is_excused || listing.entries.iter().any(|(path, metadata)| path == name && metadata.is_file()) {
            return Ok(());
        }
        let summary = format!("The source of `{}` has no {name}", component.name);
        if self.selection.validate {
            return Err(
                Diagnostic::error(summary, component.span).help("If that is meant, set `no_validation = true`.")
            );
        }
        self.runner.events.warning(&component.dir, &Diagnostic::warning(summary, component.span));
        Ok(())
    }

    /// Removes what an earlier generation put here and this one does not, and lists `wanted` before it is written.
    fn remove_unwanted(&self, component: &Component, placed: &Placed, wanted: BTreeSet<AbsPath>) -> Result<(), Error> {
        let dir = &component.dir;
        let is_disposable = component.no_dot_terragrunt_stack != Some(true);
        if is_disposable && self.runner.settings.source_update && component.kind == ComponentKind::Unit {
            clear(dir)?;
        }
        let mut manifest = Manifest::read(dir.join(MANIFEST))?;
        let mut earlier = added_files(dir)?;
        earlier.extend(
            CONFIG_FILES.iter().map(|name| dir.join(name)).filter(|it| wanted.contains(it)).map(|it| disabled(&it)),
        );
        earlier.extend(manifest.files.iter().cloned());
        // Terragrunt lists nothing of a fetched source, and the engine would load a file that it no longer has.
        let may_be_unlisted = || placed.package.is_some() || disabled(&dir.join(UNIT_FILE)).as_path().exists();
        if manifest.files.is_empty() && is_disposable && may_be_unlisted() {
            let code = files::list(dir)?.into_iter().filter(|(name, _)| is_module_file(name));
            earlier.extend(code.map(|(name, _)| dir.join(&name)));
        }
        let stale: Vec<_> = earlier.into_iter().filter(|path| !wanted.contains(path)).collect();
        for config in stale.iter().filter(|path| path.name() == UNIT_FILE) {
            self.report_remains(&config.dir());
        }
        stale.iter().try_for_each(|path| remove_stale(path, dir))?;
        manifest.replace(wanted)
    }
}

fn list(component: &Component, placed: &Placed) -> Result<Listing, Error> {
    if component.dir.is_within(&placed.source_dir) {
        return Err(unusable(component, &format_args!("{} would be copied into itself", placed.source_dir)));
    }
    let listing = Listing::of_local(&placed.source_dir, &Selection::all_but(NOT_COPIED, &component.dir))?;
    if let Some(package) = &placed.package {
        let package = fs::canonicalize(package).at("follow", package)?;
        let leads_out =
            |path: &str| fs::canonicalize(listing.root.join(path)).is_ok_and(|real| !real.starts_with(&package));
        if let Some((path, _)) = listing.entries.iter().find(|(path, _)| leads_out(path)) {
            return Err(unusable(component, &format_args!("`{path}` lies outside the package that was fetched")));
        }
    }
    Ok(listing)
}

/// The values file and autoincludes in `dir` that either tool wrote, and any draft of one.
pub(super) fn added_files(dir: &AbsPath) -> Result<BTreeSet<AbsPath>, Error> {
    let mut added = BTreeSet::from([dir.join(DRAFT)]);
    for path in GeneratedFile::NAMES.map(|name| dir.join(name)) {
        if files::read(&path)?.is_some_and(|contents| GeneratedFile::is_signed(&contents)) {
            added.insert(path);
        }
    }
    Ok(added)
}

/// Leaves a file that is already right alone.
fn write(path: &AbsPath, text: &str, is_private: bool) -> Result<(), Error> {
    match is_private {
        false => files::write(path, text.as_bytes()),
        true if files::read(path)?.as_deref() == Some(text.as_bytes()) => files::make_private(path),
        true => files::write_private(path, text.as_bytes()),
    }
}

fn unusable(component: &Component, cause: &dyn std::fmt::Display) -> Error {
    Diagnostic::error(format!("Cannot get the source of `{}`: {cause}", component.name), component.span).into()
}
