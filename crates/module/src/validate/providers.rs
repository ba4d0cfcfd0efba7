//! Provider configurations, and how they pass from module to module.

use diag::{Diagnostic, Diagnostics};
use rustc_hash::FxHashMap;

use super::Checker;
use crate::{Module, ModuleCall, Node, PassedProvider, ProviderName, ProviderReference, Repetition};

impl Checker<'_> {
    /// A child's aliases are checked at each call, since the caller may pass them.
    pub(super) fn providers(&mut self) {
        let module = &self.node.module;
        provider_uses(module).for_each(|used| self.instance_key(used));
        if self.is_root {
            self.errors.extend(undeclared_aliases(module).map(|used| undefined(module, used)));
            return;
        }
        for provider in module.providers.values().filter(|provider| provider.is_empty()) {
            let warning = Diagnostic::warning("An empty `provider` block is redundant", provider.block.header_span());
            self.errors
                .push(warning.help("Declare it in `required_providers`, with `configuration_aliases` for an alias."));
        }
    }

    /// Whether a resource here or in a called module may need the configuration.
    pub(super) fn may_use(&self, name: &ProviderName) -> bool {
        let module = &self.node.module;
        let is_inherited = name.alias.is_none() && module.calls.values().any(|call| call.providers.is_empty());
        is_inherited || provider_uses(module).any(|used| used.name == *name)
    }

    fn instance_key(&mut self, used: &ProviderReference) {
        let (name, configuration) = (&used.name, self.node.module.providers.get(&used.name));
        match (used.key.is_some(), configuration.is_some_and(|it| it.block.body.attribute("for_each").is_some())) {
            (false, true) => self.error(format!("`{name}` needs a key"), used.span, "It has `for_each`."),
            (true, false) => self.error(format!("`{name}` takes no key"), used.span, "It has no `for_each` here."),
            _ => {}
        }
    }

    pub(super) fn passed_providers(&mut self, call: &ModuleCall, child: &Module) {
        let is_passed = |name: &ProviderName| call.providers.iter().any(|passed| passed.in_child.name == *name);
        let is_configured = |name: &ProviderName| child.providers.get(name).is_some_and(|it| !it.is_empty());
        for alias in configuration_aliases(child).filter(|it| !is_passed(&it.name) && !is_configured(&it.name)) {
            let error = Diagnostic::error(format!("The call does not pass `{}`", alias.name), call.block.header_span());
            self.errors.push(error.related(alias.span, "the module needs it").help("Add it to `providers`."));
        }
        self.errors.extend(undeclared_aliases(child).filter(|it| !is_passed(&it.name)).map(|it| undefined(child, it)));
        let qualified =
            |module: &Module, it: &ProviderReference| module.provider_source(&it.name.name).qualified(module.engine);
        // The engines let an undeclared alias pass only for a provider that needs no `source`.
        let is_guessed = |source: &str| source.starts_with(&format!("{}/hashicorp/", child.engine.registry()));
        for PassedProvider { in_child, in_caller } in &call.providers {
            let (wanted, given) = (qualified(child, in_child), qualified(&self.node.module, in_caller));
            if is_configured(&in_child.name) {
                let summary = format!("The module configures `{}` itself", in_child.name);
                self.error(summary, in_child.span, "It cannot also take a configuration from its caller.");
            } else if wanted != given {
                let help =
                    format!("`{}` is {given} here, but the module's `{}` is {wanted}.", in_caller.name, in_child.name);
                self.error("The providers are of different types", in_caller.span, help);
            } else if in_child.name.alias.is_some() && !is_declared(child, &in_child.name) && !is_guessed(&wanted) {
                let help = "Add it to the `configuration_aliases` in the module's `required_providers`.";
                self.error(format!("The module does not take `{}`", in_child.name), in_child.span, help);
            }
        }
    }
}

/// A module that configures a provider cannot be repeated or delayed, and neither can those that call it.
pub(super) fn configured_under_repetition(children_first: &[&Node]) -> Diagnostics {
    let (mut errors, mut configured) = (Diagnostics::default(), FxHashMap::default());
    for &node in children_first {
        let mut first = node.module.providers.values().find(|it| !it.is_empty()).map(|it| it.block.header_span());
        for (call, child) in node.calls() {
            let Some(&provider) = child.node().and_then(|child| configured.get(&std::ptr::from_ref(child))) else {
                continue;
            };
            let depends_on = call.block.body.attribute("depends_on").map(|it| ("depends_on", it.value.span));
            match call.repetition().map(|it: Repetition<'_>| (it.name(), it.expr().span)).or(depends_on) {
                Some((name, span)) => errors.push(
                    Diagnostic::error(format!("A module that configures a provider cannot take `{name}`"), span)
                        .related(provider, "configured here")
                        .help("Move the `provider` block to the caller."),
                ),
                None => first = first.or(Some(provider)),
            }
        }
        configured.extend(first.map(|span| (std::ptr::from_ref(node), span)));
    }
    errors
}

fn configuration_aliases(module: &Module) -> impl Iterator<Item = &ProviderReference> {
    module.settings.required_providers.values().flat_map(|required| &required.aliases)
}

fn provider_uses(module: &Module) -> impl Iterator<Item = &ProviderReference> {
    let passed = module.calls.values().flat_map(|call| &call.providers).map(|passed| &passed.in_caller);
    module.resources.values().map(|resource| &resource.provider).chain(passed)
}

/// The uses of aliases that have no block and are not among the `configuration_aliases`.
fn undeclared_aliases(module: &Module) -> impl Iterator<Item = &ProviderReference> {
    provider_uses(module).filter(|used| used.name.alias.is_some() && !is_declared(module, &used.name))
}

fn is_declared(module: &Module, alias: &ProviderName) -> bool {
    module.providers.contains_key(alias) || configuration_aliases(module).any(|declared| declared.name == *alias)
}

fn undefined(module: &Module, used: &ProviderReference) -> Diagnostic {
    let known = module.providers.keys().chain(configuration_aliases(module).map(|alias| &alias.name));
    let known: Vec<_> = known.map(ProviderName::to_string).collect();
    Diagnostic::error(format!("Undefined provider configuration `{}`", used.name), used.span)
        .help("No `provider` block has this alias, and no caller passes it.")
        .suggest(&used.name.to_string(), known.iter().map(String::as_str))
}
