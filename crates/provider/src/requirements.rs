//! What a module tree asks of its providers.

use std::collections::BTreeMap;
use std::sync::Arc;

use module::{Calls, Engine, Loader, Manifest, Module, ModuleCall, ProviderSource, ResourceName, Root};
use syntax::ExprKind;

use crate::constraint::Constraint;
use crate::{Doubt, Site};

pub(crate) struct Requirements {
    pub modules: Vec<Arc<Module>>,
    /// By `host/namespace/name`, without the one that is built into the engine.
    pub providers: BTreeMap<String, Required>,
}

#[derive(Default)]
pub(crate) struct Required {
    pub constraint: Constraint,
    pub resources: Vec<ResourceName>,
    /// Its `provider` blocks, once for each call that leads to them.
    blocks: usize,
    has_for_each: bool,
}

impl Required {
    /// How many configurations it can have: those of its blocks, and the empty one that the root module may imply.
    pub(crate) fn most_configurations(&self) -> Option<usize> {
        (!self.has_for_each).then_some(self.blocks + 1)
    }
}

impl Requirements {
    /// Fails unless the whole tree is installed and understood.
    pub(crate) fn read(site: &Site<'_>, engine: Engine) -> Result<Self, Doubt> {
        const UNREAD: &str = "only the engine can read the whole module tree";
        let manifest = Manifest::read(site.dir, &site.data_dir).map_err(|_| UNREAD)?;
        let root = Root::new(site.dir.clone(), engine);
        let tree = Loader::new(Arc::default()).tree(root, Calls::All(&manifest)).map_err(|_| UNREAD)?;
        let mut requirements = Self { modules: Vec::new(), providers: BTreeMap::new() };
        for node in tree.nodes() {
            let is_loaded = node.calls().all(|(call, child)| is_plain(call) && child.node().is_some());
            if !is_loaded || node.module.syntax_errors.has_errors() || node.module.diagnostics.has_errors() {
                return Err(UNREAD.into());
            }
            requirements.add(&node.module).ok_or("a provider's version constraint is not plain")?;
        }
        let called = tree.walk().filter_map(|(_, _, child)| child.node());
        called.chain([&*tree.node]).for_each(|node| requirements.count_blocks(&node.module));
        requirements.providers.retain(|address, _| !address.starts_with("terraform.io/builtin/"));
        Ok(requirements)
    }

    fn add(&mut self, module: &Arc<Module>) -> Option<()> {
        for required in module.settings.required_providers.values() {
            let constraint = &mut self.of(&required.source, module.engine).constraint;
            required.version.iter().try_for_each(|version| constraint.add(&version.to_string()))?;
        }
        for provider in module.providers.values() {
            let constraint = &mut self.of(&module.provider_source(&provider.name.name), module.engine).constraint;
            match provider.block.body.attribute("version").map(|version| &version.value.kind) {
                Some(ExprKind::String(version)) => constraint.add(version)?,
                Some(_) => return None,
                None => {}
            }
        }
        for resource in module.resources.values() {
            let source = module.provider_source(&resource.provider.name.name);
            self.of(&source, module.engine).resources.push(resource.name.clone());
        }
        self.modules.push(Arc::clone(module));
        Some(())
    }

    fn count_blocks(&mut self, module: &Module) {
        for provider in module.providers.values() {
            let required = self.of(&module.provider_source(&provider.name.name), module.engine);
            required.blocks += 1;
            required.has_for_each |= provider.block.body.attribute("for_each").is_some();
        }
    }

    fn of(&mut self, source: &ProviderSource, engine: Engine) -> &mut Required {
        self.providers.entry(source.qualified(engine)).or_default()
    }

    pub(crate) fn allow(&self, address: &str, version: &str) -> bool {
        self.providers.get(address).is_none_or(|required| required.constraint.allows(version))
    }
}

/// A computed source may depend on variables, whose values are not known here.
fn is_plain(call: &ModuleCall) -> bool {
    call.block.body.attribute("source").is_some_and(|source| matches!(source.value.kind, ExprKind::String(_)))
}
