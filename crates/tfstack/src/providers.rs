//! How a resource gets its provider: up through the module calls to a slot, which the component fills.

use std::collections::BTreeMap;

use diag::{Diagnostic, Diagnostics, Span};
use module::{Engine, Module, ModuleCall, Node, ProviderName, ProviderReference, ProviderSource, Tree};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::{Block, Expr, ExprKind, ObjectKey};

use crate::Stack;
use crate::declarations::{Item, argument};

/// A provider configuration that a module, or one below it, uses.
#[derive(Clone)]
pub(crate) struct Need {
    /// `host/namespace/name`
    pub(crate) source: String,
    pub(crate) span: Span,
}

impl Need {
    pub(crate) fn of(reference: &ProviderReference, module: &Module) -> Self {
        Self { source: module.provider_source(&reference.name.name).qualified(Engine::Terraform), span: reference.span }
    }

    /// The name that `caller` has for the configuration that is `name` in the module of `call`.
    pub(crate) fn name_in_caller(&self, name: ProviderName, call: &ModuleCall, caller: &Module) -> ProviderName {
        if let Some(passed) = call.providers.iter().find(|passed| passed.in_child.name == name) {
            return passed.in_caller.name.clone();
        }
        // What is inherited goes by the provider: under the caller's own name for it, or else under its type.
        let required = caller.settings.required_providers.iter();
        let own = required.filter(|(_, it)| it.source.qualified(Engine::Terraform) == self.source).map(|(own, _)| own);
        let own = own.min_by_key(|own| **own != name.name).cloned();
        ProviderName { name: own.unwrap_or_else(|| self.source.rsplit('/').next().unwrap_or_default().into()), ..name }
    }
}

/// The slots that a component must fill.
pub(crate) fn needed_slots(tree: &Tree) -> BTreeMap<ProviderName, Need> {
    let mut needs: FxHashMap<*const Node, BTreeMap<ProviderName, Need>> = FxHashMap::default();
    for node in tree.nodes() {
        let module = &node.module;
        let aliases = module.settings.required_providers.values().flat_map(|required| &required.aliases);
        let passed = module.calls.values().flat_map(|call| &call.providers).map(|passed| &passed.in_caller);
        let used = module.resources.values().map(|resource| &resource.provider);
        let mut own: BTreeMap<_, _> =
            aliases.chain(passed).chain(used).map(|it| (it.name.clone(), Need::of(it, module))).collect();
        for (call, child) in node.calls().filter_map(|(call, child)| Some((call, child.node()?))) {
            for (name, need) in needs.get(&std::ptr::from_ref(child)).into_iter().flatten() {
                own.entry(need.name_in_caller(name.clone(), call, module)).or_insert_with(|| need.clone());
            }
        }
        needs.insert(node, own);
    }
    needs.remove(&std::ptr::from_ref(&*tree.node)).unwrap_or_default()
}

/// The entries of a component's `providers`.
pub(crate) fn filled_slots<'a>(component: &'a Block, errors: &mut Diagnostics) -> BTreeMap<ProviderName, &'a Expr> {
    let mut slots = BTreeMap::new();
    let Some(providers) = argument(component, "providers") else { return slots };
    let ExprKind::Object(items) = &providers.kind else {
        errors.push(
            Diagnostic::error("Invalid `providers`", providers.span)
                .help("Write it out, as in `{ aws = provider.aws.main }`."),
        );
        return slots;
    };
    for item in items {
        let slot = match &item.key {
            ObjectKey::Bare(name) => Some(ProviderName { name: name.text.clone(), alias: None }),
            ObjectKey::Expr(key) => errors.absorb(ProviderReference::parse(key)).map(|reference| reference.name),
        };
        if let Some((slot, first)) = slot.and_then(|slot| Some((slot.clone(), slots.insert(slot, &item.value)?))) {
            errors.push(module::duplicate(&format!("entry for `{slot}`"), item.value.span, first.span));
        }
    }
    slots
}

impl Stack {
    /// The provider that a `provider` block's type stands for.
    pub(crate) fn provider_source(&self, kind: &str) -> Option<ProviderSource> {
        let implied = || {
            (kind == "terraform" && self.declarations.items.contains_key("required_providers"))
                .then(|| ProviderSource::implied(kind))
        };
        self.required_providers.get(kind).map(|required| required.source.clone()).or_else(implied)
    }

    /// The qualified sources of the `provider` blocks that `expr` names, directly or through locals.
    pub(crate) fn providers_in(&self, expr: &Expr) -> Vec<String> {
        let declarations = &self.declarations;
        let (mut pending, mut seen, mut sources) = (vec![expr], FxHashSet::default(), Vec::new());
        while let Some(expr) = pending.pop() {
            for (index, _) in declarations.named_by(eval::references(expr)).filter(|&(index, _)| seen.insert(index)) {
                match &declarations.items[index] {
                    Item::Local(local) => pending.push(&local.value),
                    Item::Block(block) if block.kind.text == "provider" => {
                        sources.extend(self.provider_source(&block.labels[0].text))
                    }
                    Item::Block(_) => {}
                }
            }
        }
        sources.iter().map(|source| source.qualified(Engine::Terraform)).collect()
    }
}
