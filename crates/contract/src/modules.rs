//! The module that a unit's working directory would hold: its source, its own files over that, and generated files
//! over both. Units with the same files share one.

use std::sync::{Arc, OnceLock};

use diag::{Diagnostic, Diagnostics, FileId, Span};
use module::{Calls, Engine, File, Loader, Module, Root, Tree};
use paths::AbsPath;
use unit::{Config, Generate, ModuleSource, Options, RemoteState, Repository, Terraform};
use value::{SmolStr, Value};

use crate::generated::Generated;
use crate::layers::{Layers, copied_files};
use crate::memo::Memo;
use crate::supply::ValuesFiles;

/// Brings modules to this machine.
pub trait Packages: Sync {
    fn engine(&self, options: &Options) -> Engine;

    /// The directory that the source of the unit with this configuration file leads to.
    fn module_dir(&self, unit: &AbsPath, source: Option<&ModuleSource>, engine: Engine)
    -> Result<AbsPath, Unavailable>;

    /// The tree, with as many of its remote modules as can be had.
    fn tree(&self, root: Root) -> Result<Tree, Diagnostics>;
}

/// Why there is no module to hold a unit against.
#[derive(Clone)]
pub enum Unavailable {
    /// The user's mistake.
    Invalid(Diagnostics),
    /// Nobody's, as far as can be told. It completes "because".
    Unknown(String),
}

pub struct Modules<'a> {
    pub(crate) repository: &'a Repository,
    pub(crate) loader: &'a Loader,
    pub(crate) packages: &'a dyn Packages,
    pub(crate) values_files: ValuesFiles,
    /// By the producer's configuration file.
    pub(crate) outputs: Memo<AbsPath, Value>,
    listings: Memo<AbsPath, Arc<[String]>>,
    generated: Memo<(Span, String, String), Arc<Generated>>,
    assemblies: Memo<Ingredients, Result<Arc<Assembly>, Diagnostics>>,
}

/// A module's directory, whose files count, and what lies over them.
type Ingredients = (AbsPath, Engine, Vec<Overlay>);

/// What tells one file over a module from another.
#[derive(PartialEq, Eq, Hash)]
enum Overlay {
    Own(FileId),
    Generated(Span, SmolStr, Arc<str>),
}

/// The parts of a configuration that decide which module it has.
#[derive(Clone, Copy)]
pub(crate) struct Blueprint<'a> {
    pub(crate) unit: &'a AbsPath,
    pub(crate) options: &'a Options,
    pub(crate) terraform: Option<&'a Terraform>,
    pub(crate) remote_state: Option<&'a RemoteState>,
    pub(crate) generate: &'a [Generate],
}

impl<'a> From<&'a Config> for Blueprint<'a> {
    fn from(config: &'a Config) -> Self {
        let Config { path, options, terraform, remote_state, generate, .. } = config;
        Self { unit: path, options, terraform: terraform.as_ref(), remote_state: remote_state.as_ref(), generate }
    }
}

/// One unit's working directory.
pub(crate) struct Layout {
    pub(crate) assembly: Arc<Assembly>,
    pub(crate) layers: Layers,
    /// Why the module may have other files than those that are known. It completes "because".
    pub(crate) doubt: Option<&'static str>,
}

/// A root module with the files that lie over it, and its local calls.
pub(crate) struct Assembly {
    pub(crate) tree: Tree,
    pub(crate) generated: Vec<Arc<Generated>>,
    pub(crate) outputs: OnceLock<Value>,
}

impl Assembly {
    pub(crate) fn module(&self) -> &Module {
        &self.tree.node.module
    }

    pub(crate) fn generated_at(&self, span: Span) -> Option<&Generated> {
        self.generated.iter().find(|generated| generated.file.source.id == span.file).map(Arc::as_ref)
    }

    /// Moves each place in a generated file to its block, which is what the user can change.
    pub(crate) fn relocate(&self, diagnostic: &mut Diagnostic) {
        let related = diagnostic.related.iter_mut().map(|related| &mut related.span);
        for span in diagnostic.span.iter_mut().chain(related) {
            *span = self.generated_at(*span).map_or(*span, |generated| generated.block);
        }
    }
}

impl<'a> Modules<'a> {
    /// It does not notice later changes on the disk.
    pub fn new(repository: &'a Repository, loader: &'a Loader, packages: &'a dyn Packages) -> Self {
        let (values_files, outputs, listings, generated, assemblies) = Default::default();
        Self { repository, loader, packages, values_files, outputs, listings, generated, assemblies }
    }

    /// The module of a unit, where all its files are known.
    pub fn module(&self, config: &Config) -> Option<Arc<Module>> {
        let layout = self.layout(config.into()).ok().filter(|layout| layout.doubt.is_none())?;
        Some(layout.assembly.tree.node.module.clone())
    }

    pub(crate) fn layout(&self, unit: Blueprint<'_>) -> Result<Layout, Unavailable> {
        let source = unit.terraform.and_then(|block| block.source.as_ref());
        if source.is_some_and(|source| source.origin.unknown.is_some()) {
            return Err(Unavailable::Unknown("its source is not known".to_owned()));
        }
        let (engine, unit_dir) = (self.packages.engine(unit.options), unit.unit.dir());
        let dir = self.packages.module_dir(unit.unit, source, engine)?;
        let layers = Layers::new(&unit_dir, &dir, |dir| self.listing(dir.clone()));

        let is_code = |name: &str| engine.reads(name, |_| false);
        let own: Result<Vec<Arc<File>>, _> =
            layers.own_code(is_code).iter().map(|path| self.loader.file(path)).collect();
        let own = own.map_err(Unavailable::Invalid)?;

        let (mut generated, mut doubt) = (Vec::new(), unit.terraform.and_then(may_change_files));
        for block in unit.generate.iter().filter(|block| !block.disable) {
            let (path, is_sketch) = (paths::clean(&block.path), block.origin.unknown.is_some());
            let text = if is_sketch { block.sketch.as_deref() } else { Some(block.contents.as_str()) };
            if !block.path.is_empty()
                && (!is_code(path.trim_start_matches("../")) || layers.keep(&path, block.if_exists))
            {
                continue;
            }
            let file = text.filter(|_| !block.path.is_empty() && !path.contains('/'));
            match file.map(|text| self.generate(&dir, &path, text, block.origin.span, is_sketch)) {
                Some(file) if !(is_sketch && file.file.syntax_errors.has_errors()) => generated.push(file),
                _ => doubt = Some("a generated file is not known, or lies outside the module's directory"),
            }
        }
        if let Some(RemoteState { backend, generate: Some(file), origin, .. }) = unit.remote_state
            && let path = paths::clean(&file.path)
            && is_code(&path)
            && !(path.contains('/') || path.ends_with(".json") || layers.keep(&path, file.if_exists))
        {
            let text = format!("terraform {{\n  backend {} {{}}\n}}\n", value::hcl::quote(backend));
            generated.push(self.generate(&dir, &path, &text, origin.span, false));
        }

        let assembly = self.assemble(dir, engine, own, generated).map_err(Unavailable::Invalid)?;
        let is_broken = assembly.module().syntax_errors.has_errors();
        Ok(Layout { assembly, layers, doubt: doubt.or(is_broken.then_some("its module does not parse")) })
    }

    pub(crate) fn listing(&self, dir: AbsPath) -> Arc<[String]> {
        self.listings.get(dir, copied_files)
    }

    fn generate(&self, dir: &AbsPath, name: &str, text: &str, block: Span, is_sketch: bool) -> Arc<Generated> {
        let parse = |_: &_| Arc::new(Generated::parse(self.loader, dir.join(name), text, block, is_sketch));
        self.generated.get((block, name.to_owned(), text.to_owned()), parse)
    }

    fn assemble(
        &self,
        dir: AbsPath,
        engine: Engine,
        mut files: Vec<Arc<File>>,
        generated: Vec<Arc<Generated>>,
    ) -> Result<Arc<Assembly>, Diagnostics> {
        let skeleton =
            |it: &Arc<Generated>| Overlay::Generated(it.block, it.file.path.name().into(), it.skeleton.clone());
        let overlays = files.iter().map(|file| Overlay::Own(file.source.id)).chain(generated.iter().map(skeleton));
        self.assemblies.get((dir, engine, overlays.collect()), |(dir, ..)| {
            files.extend(generated.iter().map(|generated| generated.file.clone()));
            let tree = self.loader.tree(Root { extra_files: files, ..Root::new(dir.clone(), engine) }, Calls::Local)?;
            Ok(Arc::new(Assembly { tree, generated, outputs: OnceLock::new() }))
        })
    }
}

fn may_change_files(block: &Terraform) -> Option<&'static str> {
    let names_code = |word: &String| {
        let mut extensions =
            word.split('.').skip(1).filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric()).next());
        extensions.any(|extension| matches!(extension, "tf" | "tofu" | "tfvars"))
    };
    let early = block.after_hooks.iter().filter(|hook| {
        hook.commands.iter().any(|command| matches!(&**command, "init" | "init-from-module" | "terragrunt-read-config"))
    });
    let words = block.before_hooks.iter().chain(early).flat_map(|hook| &hook.execute);
    let changes = words.chain(block.exclude_from_copy.iter().flatten()).any(names_code);
    changes.then_some("a hook or `exclude_from_copy` may change its module's files")
}
