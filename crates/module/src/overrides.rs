//! Lays the blocks of override files over those that they name.

use std::sync::Arc;

use diag::{Diagnostic, Diagnostics};
use syntax::{Attribute, Block, Body, ExprKind};
use value::SmolStr;

use crate::Named;
use crate::declarations::{Local, provider_alias};
use crate::schema::duplicate;

/// A module's blocks by what they declare. Of two that declare the same, the first stays.
#[derive(Default)]
pub(crate) struct Blocks {
    pub(crate) named: indexmap::IndexMap<Identity, Merged, rustc_hash::FxBuildHasher>,
    pub(crate) locals: Named<Local>,
    /// `moved`, `import` and `removed`.
    pub(crate) unnamed: Vec<Arc<Block>>,
}

pub(crate) struct Merged {
    pub(crate) base: Arc<Block>,
    pub(crate) block: Arc<Block>,
}

/// A block's kind, and its labels or a provider's name and alias.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Identity(SmolStr, SmolStr, Option<SmolStr>);

impl Identity {
    fn of(block: &Block) -> Option<Self> {
        let second = match block.kind.text.as_str() {
            "provider" => provider_alias(block, &mut Diagnostics::default()),
            _ => block.labels.get(1).map(|label| label.text.clone()),
        };
        Some(Self(block.kind.text.clone(), block.labels.first()?.text.clone(), second))
    }

    fn describe(&self) -> String {
        let noun = match self.0.as_str() {
            "module" => "module call",
            "data" => "data source",
            "ephemeral" => "ephemeral resource",
            "provider" => "provider configuration",
            kind => kind,
        };
        match &self.2 {
            Some(second) => format!("{noun} `{}.{second}`", self.1),
            None => format!("{noun} `{}`", self.1),
        }
    }
}

impl Blocks {
    pub(crate) fn declare(&mut self, block: &Arc<Block>, errors: &mut Diagnostics) {
        if block.kind.text == "locals" {
            for local in Local::all_in(block) {
                match self.locals.get(local.name()) {
                    Some(first) => {
                        errors.push(duplicate(&format!("local `{}`", local.name()), local.span(), first.span()))
                    }
                    None => drop(self.locals.insert(local.name().clone(), local)),
                }
            }
        } else if let Some(identity) = Identity::of(block) {
            match self.named.get(&identity) {
                Some(first) => errors.push(duplicate(&identity.describe(), name_span(block), name_span(&first.base))),
                None => drop(self.named.insert(identity, Merged { base: block.clone(), block: block.clone() })),
            }
        } else {
            self.unnamed.push(block.clone());
        }
    }

    pub(crate) fn lay_over(&mut self, block: &Arc<Block>, errors: &mut Diagnostics) {
        let baseless = |what: String, span| {
            Diagnostic::error(format!("There is no {what} to override"), span)
                .help("An override file can only change what an ordinary file declares.")
        };
        if block.kind.text == "locals" {
            for local in Local::all_in(block) {
                match self.locals.get_mut(local.name()) {
                    Some(base) => *base = local,
                    None => errors.push(baseless(format!("local `{}`", local.name()), local.span())),
                }
            }
            return;
        }
        let Some(identity) = Identity::of(block).filter(|_| block.kind.text != "check") else {
            return errors.push(refused(&block.kind));
        };
        match self.named.get_mut(&identity) {
            Some(merged) => merge(&mut Arc::make_mut(&mut merged.block).body, &block.body, errors),
            None if identity.0 == "provider" && identity.2.is_none() => self.declare(block, errors),
            None => errors.push(baseless(identity.describe(), name_span(block))),
        }
    }
}

fn merge(base: &mut Body, over: &Body, errors: &mut Diagnostics) {
    for attribute in &over.attributes {
        let name = &attribute.name.text;
        // An empty list does not clear these.
        if matches!(name.as_str(), "depends_on" | "ignore_changes" | "replace_triggered_by") && is_empty_list(attribute)
        {
            continue;
        }
        match base.attributes.iter_mut().find(|base| base.name.text == *name) {
            _ if name == "depends_on" => errors.push(refused(&attribute.name)),
            Some(base) => *base = attribute.clone(),
            None => base.attributes.push(attribute.clone()),
        }
    }
    let replaces = |kind: &str| over.blocks.iter().any(|block| generated_kind(block) == kind);
    base.blocks.retain(|block| is_merged(block) || is_rule(block) || !replaces(generated_kind(block)));
    for block in &over.blocks {
        if is_rule(block) {
            errors.push(refused(&block.kind));
        } else if let Some(base) =
            base.blocks.iter_mut().find(|base| is_merged(base) && base.kind.text == block.kind.text)
        {
            merge(&mut base.body, &block.body, errors);
        } else {
            base.blocks.push(block.clone());
        }
    }
}

/// In JSON a block's kind may stand many lines above its name.
fn name_span(block: &Block) -> diag::Span {
    block.labels.last().map_or(block.kind.span, |name| name.span)
}

fn is_empty_list(attribute: &Attribute) -> bool {
    matches!(&attribute.value.kind, ExprKind::Tuple(elements) if elements.is_empty())
}

fn is_merged(block: &Block) -> bool {
    matches!(block.kind.text.as_str(), "lifecycle" | "_")
}

fn is_rule(block: &Block) -> bool {
    matches!(block.kind.text.as_str(), "validation" | "precondition" | "postcondition")
}

/// The block's own kind, or that of the blocks which a `dynamic` one stands for.
fn generated_kind(block: &Block) -> &str {
    block.labels.first().filter(|_| block.kind.text == "dynamic").map_or(&block.kind.text, |label| &label.text)
}

fn refused(name: &syntax::Name) -> Diagnostic {
    Diagnostic::error(format!("`{}` is not allowed in an override file", name.text), name.span)
}
