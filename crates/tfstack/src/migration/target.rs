//! Checking that a stack declares what an object is to become, and finding its provider there.

use diag::{Diagnostic, Diagnostics, Span};
use module::{Module, Node, Repetition};

use super::mapping::Destination;
use crate::Stack;
use crate::address::Key;
use crate::declarations::name;
use crate::providers::{Need, filled_slots};

pub(crate) struct Provider {
    /// `host/namespace/name`
    pub(crate) source: String,
    /// That of the component's slot.
    pub(crate) alias: Option<String>,
}

impl Stack {
    /// `span` is the mapping's entry. An error names no instance key, so that it is the same for every instance.
    pub(super) fn provider_at(
        &self,
        Destination { component, resource: address }: &Destination,
        span: Span,
    ) -> Result<Provider, Diagnostic> {
        let undeclared = |what: &str| Diagnostic::error(format!("The stack does not declare `{what}`"), span);
        let mut path = format!("component.{}", component.name);
        let (index, block) = self.component(&component.name).ok_or_else(|| {
            undeclared(&path)
                .suggest(&component.name, self.declarations.blocks("component").map(|(_, block)| name(block)))
        })?;
        check_key(&component.key, Repetition::of(&block.body), &path, span)?;
        let not_loaded = |path: &str| Diagnostic::error(format!("The module of `{path}` is not installed"), span);

        let mut node: &Node = &self.tree(index).ok_or_else(|| not_loaded(&path))?.node;
        let mut callers = Vec::new();
        for instance in &address.modules {
            path = format!("{path}.module.{}", instance.name);
            let calls = &node.module.calls;
            let call = calls
                .get(&instance.name)
                .ok_or_else(|| undeclared(&path).suggest(&instance.name, calls.keys().map(|it| it.as_str())))?;
            check_key(&instance.key, call.repetition(), &path, span)?;
            let child = node.child(&call.name).and_then(|child| child.node()).ok_or_else(|| not_loaded(&path))?;
            callers.push((call, &*node.module));
            node = child;
        }
        path = format!("{path}.{}", address.resource);
        let resource = node.module.resources.get(&address.resource).ok_or_else(|| {
            let of_type = node.module.resources.keys().filter(|other| other.ty == address.resource.ty);
            undeclared(&path).suggest(&address.resource.name, of_type.map(|other| other.name.as_str()))
        })?;
        check_key(&address.key, resource.repetition(), &path, span)?;

        let need = Need::of(&resource.provider, &node.module);
        let upward = |name, &(call, caller): &(_, &Module)| need.name_in_caller(name, call, caller);
        let slot = callers.iter().rfold(resource.provider.name.clone(), upward);
        let wanted = need.source;
        match filled_slots(block, &mut Diagnostics::default()).get(&slot) {
            Some(given) if self.providers_in(given).contains(&wanted) => {
                Ok(Provider { source: wanted, alias: slot.alias.map(String::from) })
            }
            _ => Err(Diagnostic::error(
                format!("`component.{}` passes no {wanted} as `{slot}`", component.name),
                block.header_span(),
            )),
        }
    }
}

/// With a key of the wrong kind, the first plan would destroy the object and make another.
fn check_key(key: &Key, repetition: Option<Repetition>, path: &str, span: Span) -> Result<(), Diagnostic> {
    // Terraform takes the backslash for an escape of the closing quote, and then refuses the whole file.
    if matches!(key, Key::Name(name) if name.ends_with('\\')) {
        return Err(Diagnostic::error(format!("A key of `{path}` ends in a backslash"), span).help(
            "Terraform cannot read a stack state with such a key. Give the instance another under `resources`.",
        ));
    }
    let help = match (repetition, key) {
        (Some(Repetition::Count(_)), Key::Index(_))
        | (Some(Repetition::ForEach(_)), Key::Name(_))
        | (None | Some(Repetition::Enabled(_)), Key::None) => return Ok(()),
        (Some(Repetition::Count(_)), _) => "It has `count`, so its key is a number.",
        (Some(Repetition::ForEach(_)), _) => "It has `for_each`, so its key is a string.",
        _ => "It has neither `count` nor `for_each`, so it takes no key.",
    };
    Err(Diagnostic::error(format!("The wrong kind of instance key for `{path}`"), span)
        .help(format!("{help} Give each instance its new address under `resources`.")))
}
