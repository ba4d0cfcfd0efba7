//! What a module declares. Each declaration keeps its block, with overrides applied, and decodes what is constant.

mod call;
mod provider;
mod resource;
mod settings;
mod variable;

use std::sync::Arc;

use diag::{Diagnostic, Diagnostics, Span};
use eval::{Constant, evaluate, sentence};
use syntax::{Attribute, Block, Body, Expr, ExprKind};
use value::{SmolStr, Type, Value};

pub(crate) use self::call::arguments;
pub use self::call::{ModuleCall, PassedProvider};
pub(crate) use self::provider::provider_alias;
pub use self::provider::{Provider, ProviderName, ProviderReference, ProviderSource};
pub use self::resource::{Mode, Repetition, Resource, ResourceName};
pub use self::settings::{RequiredProvider, Settings, parse_constraint};
pub use self::variable::{Rule, Variable};

#[derive(Debug)]
pub struct Local {
    block: Arc<Block>,
    index: usize,
}

impl Local {
    pub(crate) fn all_in(block: &Arc<Block>) -> impl Iterator<Item = Self> {
        (0..block.body.attributes.len()).map(|index| Self { block: block.clone(), index })
    }

    pub fn attribute(&self) -> &Attribute {
        &self.block.body.attributes[self.index]
    }

    pub fn name(&self) -> &SmolStr {
        &self.attribute().name.text
    }

    pub fn span(&self) -> Span {
        self.attribute().name.span
    }
}

#[derive(Debug)]
pub struct Output {
    pub name: SmolStr,
    pub description: Option<SmolStr>,
    pub deprecated: Option<SmolStr>,
    pub sensitive: bool,
    pub ephemeral: bool,
    pub block: Arc<Block>,
}

impl Output {
    pub(crate) fn decode(block: Arc<Block>, errors: &mut Diagnostics) -> Self {
        Self {
            name: block.labels[0].text.clone(),
            description: text(&block.body, "description", errors),
            deprecated: deprecation(&block.body, errors),
            sensitive: flag(&block.body, "sensitive", errors).unwrap_or(false),
            ephemeral: flag(&block.body, "ephemeral", errors).unwrap_or(false),
            block,
        }
    }

    /// `None` only in a broken module.
    pub fn value(&self) -> Option<&Expr> {
        argument(&self.block.body, "value")
    }
}

pub(crate) fn argument<'a>(body: &'a Body, name: &str) -> Option<&'a Expr> {
    body.attribute(name).map(|attribute| &attribute.value)
}

/// The elements of a list that must be written out.
pub(crate) fn written_list<'a>(expr: &'a Expr, errors: &mut Diagnostics) -> &'a [Expr] {
    if let ExprKind::Tuple(elements) = &expr.kind {
        return elements;
    }
    errors.push(Diagnostic::error("Expected a list in brackets", expr.span).help("This list cannot be computed."));
    &[]
}

/// `value` as a `ty` that is not null.
pub(crate) fn require(value: &Value, ty: &Type, what: &str, span: Span) -> Result<Value, Diagnostics> {
    let help = match value.convert(ty) {
        Ok(converted) if !converted.is_null() => return Ok(converted),
        Ok(_) => format!("Expected {}, found null.", ty.describe()),
        Err(error) => sentence(error),
    };
    Err(Diagnostic::error(format!("Invalid `{what}`"), span).help(help).into())
}

pub(crate) fn flag(body: &Body, name: &str, errors: &mut Diagnostics) -> Option<bool> {
    constant(argument(body, name)?, name, &Type::Bool, errors)?.as_bool()
}

fn text(body: &Body, name: &str, errors: &mut Diagnostics) -> Option<SmolStr> {
    constant(argument(body, name)?, name, &Type::String, errors)?.as_text().cloned()
}

fn constant(expr: &Expr, what: &str, ty: &Type, errors: &mut Diagnostics) -> Option<Value> {
    errors.absorb(evaluate(expr, &Constant).and_then(|value| require(&value, ty, what, expr.span)))
}

fn deprecation(body: &Body, errors: &mut Diagnostics) -> Option<SmolStr> {
    let message = text(body, "deprecated", errors)?;
    if message.trim().is_empty() {
        let error = Diagnostic::error("`deprecated` is empty", argument(body, "deprecated")?.span);
        errors.push(error.help("Say what to use instead."));
    }
    Some(message)
}
