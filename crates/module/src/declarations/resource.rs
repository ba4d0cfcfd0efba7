use std::fmt;
use std::sync::Arc;

use diag::{Diagnostic, Diagnostics};
use syntax::{Block, Body, Expr};
use value::SmolStr;

use super::{ProviderName, ProviderReference, argument};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Mode {
    Managed,
    Data,
    Ephemeral,
    /// Terraform's `action` block.
    Action,
}

impl Mode {
    /// The mode that a block of this kind declares, and that a reference with this root names.
    pub(crate) fn of(keyword: &str) -> Option<Self> {
        match keyword {
            "resource" => Some(Self::Managed),
            "data" => Some(Self::Data),
            "ephemeral" => Some(Self::Ephemeral),
            "action" => Some(Self::Action),
            _ => None,
        }
    }
}

/// It displays as a reference to the resource is written.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ResourceName {
    pub mode: Mode,
    pub ty: SmolStr,
    pub name: SmolStr,
}

impl fmt::Display for ResourceName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = match self.mode {
            Mode::Managed => "",
            Mode::Data => "data.",
            Mode::Ephemeral => "ephemeral.",
            Mode::Action => "action.",
        };
        write!(f, "{prefix}{}.{}", self.ty, self.name)
    }
}

#[derive(Debug)]
pub struct Resource {
    pub name: ResourceName,
    /// The `provider` argument, or else the configuration that the type implies.
    pub provider: ProviderReference,
    /// The `check` block that the data source is in.
    pub check: Option<SmolStr>,
    pub block: Arc<Block>,
}

impl Resource {
    pub(crate) fn decode(block: Arc<Block>, check: Option<SmolStr>, errors: &mut Diagnostics) -> Self {
        let (ty, name) = (&block.labels[0], block.labels[1].text.clone());
        let written = argument(&block.body, "provider").and_then(|expr| errors.absorb(ProviderReference::parse(expr)));
        let provider = written.unwrap_or_else(|| {
            let name = ty.text.split('_').next().unwrap_or_default().into();
            ProviderReference { name: ProviderName { name, alias: None }, key: None, span: ty.span }
        });
        let mode = Mode::of(&block.kind.text).unwrap_or(Mode::Managed);
        Self { name: ResourceName { mode, ty: ty.text.clone(), name }, provider, check, block }
    }

    pub fn repetition(&self) -> Option<Repetition<'_>> {
        Repetition::of(&self.block.body)
    }
}

/// What decides how many instances a resource or a module call has.
#[derive(Clone, Copy, Debug)]
pub enum Repetition<'a> {
    Count(&'a Expr),
    ForEach(&'a Expr),
    /// `enabled` in the `lifecycle` block.
    Enabled(&'a Expr),
}

impl<'a> Repetition<'a> {
    pub fn of(body: &'a Body) -> Option<Self> {
        Self::all_in(body).next()
    }

    pub fn expr(self) -> &'a Expr {
        let (Self::Count(expr) | Self::ForEach(expr) | Self::Enabled(expr)) = self;
        expr
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Count(_) => "count",
            Self::ForEach(_) => "for_each",
            Self::Enabled(_) => "enabled",
        }
    }

    pub(crate) fn all_in(body: &'a Body) -> impl Iterator<Item = Self> {
        let enabled = body.blocks_of("lifecycle").find_map(|lifecycle| argument(&lifecycle.body, "enabled"));
        [
            argument(body, "count").map(Self::Count),
            argument(body, "for_each").map(Self::ForEach),
            enabled.map(Self::Enabled),
        ]
        .into_iter()
        .flatten()
    }

    pub(crate) fn check(body: &Body, errors: &mut Diagnostics) {
        let mut all = Repetition::all_in(body);
        if let (Some(first), Some(second)) = (all.next(), all.next()) {
            let summary = format!("`{}` and `{}` cannot be used together", first.name(), second.name());
            let (blamed, other) =
                if matches!(second, Repetition::Enabled(_)) { (first, second) } else { (second, first) };
            errors.push(Diagnostic::error(summary, blamed.expr().span).related(other.expr().span, "the other one"));
        }
    }
}
