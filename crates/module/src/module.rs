use std::sync::Arc;

use diag::Diagnostics;
use indexmap::IndexMap;
use paths::AbsPath;
use rustc_hash::FxBuildHasher;
use syntax::Block;
use value::SmolStr;

use crate::declarations::*;
use crate::overrides::{Blocks, Merged};
use crate::schema::{self, duplicate};
use crate::{Engine, File};

/// Declarations by name, in the order in which they are written.
pub type Named<T, Name = SmolStr> = IndexMap<Name, T, FxBuildHasher>;

/// What the files of one directory declare, with overrides applied.
#[derive(Debug)]
pub struct Module {
    pub dir: AbsPath,
    pub engine: Engine,
    /// In the order of their names.
    pub files: Vec<Arc<File>>,
    pub settings: Settings,
    pub variables: Named<Variable>,
    pub locals: Named<Local>,
    pub outputs: Named<Output>,
    /// Of every mode, those inside `check` blocks too.
    pub resources: Named<Resource, ResourceName>,
    pub calls: Named<ModuleCall>,
    pub providers: Named<Provider, ProviderName>,
    pub checks: Named<Arc<Block>>,
    pub moved: Vec<Arc<Block>>,
    pub imports: Vec<Arc<Block>>,
    pub removed: Vec<Arc<Block>>,
    /// Files that could not be read or parsed. With any of these, declarations may be missing.
    pub syntax_errors: Diagnostics,
    /// What is wrong with the declarations, without looking at references or at other modules.
    pub diagnostics: Diagnostics,
}

impl Module {
    /// For a caller that reads the files itself. They are in the order of their names.
    pub fn of_files(dir: AbsPath, engine: Engine, files: Vec<Arc<File>>) -> Self {
        Self::new(dir, engine, files.into_iter().map(Ok).collect())
    }

    pub(crate) fn new(dir: AbsPath, engine: Engine, read: Vec<Result<Arc<File>, Diagnostics>>) -> Self {
        let (mut syntax_errors, mut diagnostics) = (Diagnostics::default(), Diagnostics::default());
        let files: Vec<_> = read.into_iter().filter_map(|file| syntax_errors.absorb(file)).collect();
        let (mut blocks, mut settings) = (Blocks::default(), Settings::default());
        let (overrides, ordinary): (Vec<_>, Vec<_>) = files.iter().partition(|file| file.is_override());
        for file in ordinary.into_iter().chain(overrides) {
            syntax_errors.extend(file.syntax_errors.iter().cloned());
            if !file.syntax_errors.has_errors() {
                schema::check(file, engine, &mut diagnostics);
            }
            settings.add(file, &mut diagnostics);
            let add = if file.is_override() { Blocks::lay_over } else { Blocks::declare };
            for block in
                file.blocks.iter().filter(|block| schema::is_well_formed(block) && block.kind.text != "terraform")
            {
                add(&mut blocks, block, &mut diagnostics);
            }
        }
        let mut module = Self {
            dir,
            engine,
            files,
            settings,
            variables: Named::default(),
            locals: blocks.locals,
            outputs: Named::default(),
            resources: Named::default(),
            calls: Named::default(),
            providers: Named::default(),
            checks: Named::default(),
            moved: Vec::new(),
            imports: Vec::new(),
            removed: Vec::new(),
            syntax_errors,
            diagnostics,
        };
        blocks.named.into_values().for_each(|merged| module.add_named(merged));
        for block in blocks.unnamed {
            match block.kind.text.as_str() {
                "moved" => module.moved.push(block),
                "import" => module.imports.push(block),
                _ => module.removed.push(block),
            }
        }
        module
    }

    /// The provider that a local name such as `aws` stands for here.
    pub fn provider_source(&self, name: &str) -> ProviderSource {
        let required = self.settings.required_providers.get(name);
        required.map_or_else(|| ProviderSource::implied(name), |required| required.source.clone())
    }

    /// The types of the provisioners that may run, such as `local-exec`, with repeats.
    pub fn provisioners(&self) -> impl Iterator<Item = &str> {
        let blocks = self.resources.values().map(|resource| &resource.block).chain(&self.removed);
        let provisioners = blocks.flat_map(|block| block.body.blocks_of("provisioner"));
        provisioners.filter_map(|provisioner| Some(provisioner.labels.first()?.text.as_str()))
    }

    fn add_named(&mut self, Merged { base, block }: Merged) {
        let (name, errors) = (block.labels[0].text.clone(), &mut self.diagnostics);
        match block.kind.text.as_str() {
            "variable" => drop(self.variables.insert(name, Variable::decode(block, errors))),
            "output" => drop(self.outputs.insert(name, Output::decode(block, errors))),
            "module" => drop(self.calls.insert(name, ModuleCall::decode(base, block, errors))),
            "provider" => {
                let provider = Provider::decode(block, errors);
                self.providers.insert(provider.name.clone(), provider);
            }
            "check" => {
                for data in block.body.blocks_of("data").filter(|data| data.labels.len() == 2) {
                    self.add_resource(Arc::new(data.clone()), Some(name.clone()));
                }
                self.checks.insert(name, block);
            }
            _ => self.add_resource(block, None),
        }
    }

    fn add_resource(&mut self, block: Arc<Block>, check: Option<SmolStr>) {
        let resource = Resource::decode(block, check, &mut self.diagnostics);
        match self.resources.get(&resource.name) {
            Some(first) => {
                let what = format!("data source `{}`", resource.name);
                self.diagnostics.push(duplicate(&what, resource.block.header_span(), first.block.header_span()));
            }
            None => drop(self.resources.insert(resource.name.clone(), resource)),
        }
    }
}
