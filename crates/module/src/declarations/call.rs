use std::sync::Arc;

use diag::{Diagnostic, Diagnostics};
use syntax::{Attribute, Block, Expr, ExprKind, ObjectItem, ObjectKey};
use value::SmolStr;

use super::{ProviderName, ProviderReference, Repetition, argument};
use crate::schema::duplicate;

const META_ARGUMENTS: [&str; 6] = ["source", "version", "count", "for_each", "depends_on", "providers"];

/// A `module` block.
#[derive(Debug)]
pub struct ModuleCall {
    pub name: SmolStr,
    pub providers: Vec<PassedProvider>,
    pub block: Arc<Block>,
    /// The block without its overrides.
    pub(crate) base: Arc<Block>,
}

/// An entry of `providers`: `in_child = in_caller`.
#[derive(Debug)]
pub struct PassedProvider {
    pub in_child: ProviderReference,
    pub in_caller: ProviderReference,
}

impl ModuleCall {
    pub(crate) fn decode(base: Arc<Block>, block: Arc<Block>, errors: &mut Diagnostics) -> Self {
        let providers = argument(&block.body, "providers").map(|expr| passed_providers(expr, errors));
        Self { name: block.labels[0].text.clone(), providers: providers.unwrap_or_default(), block, base }
    }

    /// `None` only in a broken module.
    pub fn source(&self) -> Option<&Expr> {
        argument(&self.block.body, "source")
    }

    pub fn version(&self) -> Option<&Expr> {
        argument(&self.block.body, "version")
    }

    pub fn repetition(&self) -> Option<Repetition<'_>> {
        Repetition::of(&self.block.body)
    }

    /// Those that set the child's variables.
    pub fn arguments(&self) -> impl Iterator<Item = &Attribute> {
        arguments(&self.block)
    }

    pub fn argument(&self, name: &str) -> Option<&Attribute> {
        self.arguments().find(|argument| argument.name.text == name)
    }
}

pub(crate) fn arguments(block: &Block) -> impl Iterator<Item = &Attribute> {
    let plain =
        block.body.attributes.iter().filter(|attribute| !META_ARGUMENTS.contains(&attribute.name.text.as_str()));
    plain.chain(block.body.blocks_of("_").flat_map(|escape| &escape.body.attributes))
}

fn passed_providers(expr: &Expr, errors: &mut Diagnostics) -> Vec<PassedProvider> {
    let ExprKind::Object(items) = &expr.kind else {
        errors.push(
            Diagnostic::error("Invalid `providers`", expr.span).help("Write it out, as in `{ aws = aws.west }`."),
        );
        return Vec::new();
    };
    let mut passed: Vec<PassedProvider> = Vec::new();
    for item in items {
        let Some(entry) = errors.absorb(passed_provider(item)) else { continue };
        let ProviderReference { name, span, .. } = &entry.in_child;
        match passed.iter().find(|first| first.in_child.name == *name) {
            Some(first) => errors.push(duplicate(&format!("entry for `{name}`"), *span, first.in_child.span)),
            None => passed.push(entry),
        }
    }
    passed
}

fn passed_provider(item: &ObjectItem) -> Result<PassedProvider, Diagnostics> {
    let in_child = match &item.key {
        ObjectKey::Bare(name) => ProviderReference {
            name: ProviderName { name: name.text.clone(), alias: None },
            key: None,
            span: name.span,
        },
        ObjectKey::Expr(expr) => ProviderReference::parse(expr)?,
    };
    if in_child.key.is_some() {
        return Err(Diagnostic::error("The child's name for a provider takes no instance key", in_child.span).into());
    }
    Ok(PassedProvider { in_child, in_caller: ProviderReference::parse(&item.value)? })
}
