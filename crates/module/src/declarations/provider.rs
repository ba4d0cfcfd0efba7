use std::fmt;
use std::sync::Arc;

use diag::{Diagnostic, Diagnostics, Span};
use syntax::{Block, Expr, ExprKind, Postfix, Reference, Step, StepKind};
use value::SmolStr;

use super::settings::version_constraint;
use super::{argument, text};
use crate::Engine;

/// A `provider` block.
#[derive(Debug)]
pub struct Provider {
    pub name: ProviderName,
    pub block: Arc<Block>,
}

impl Provider {
    pub(crate) fn decode(block: Arc<Block>, errors: &mut Diagnostics) -> Self {
        let (label, body) = (&block.labels[0], &block.body);
        errors.extend(check_local_name(&label.text, label.span));
        let alias = provider_alias(&block, errors);
        if let (Some(alias), Some(expr)) = (&alias, argument(body, "alias"))
            && !syntax::is_identifier(alias)
        {
            errors.push(Diagnostic::error(format!("Invalid alias `{alias}`"), expr.span));
        }
        if let Some(version) = argument(body, "version") {
            version_constraint(version, errors);
            let warning = Diagnostic::warning("`version` in a `provider` block is deprecated", version.span);
            errors.push(warning.help("Move it to `required_providers`."));
        }
        if let Some(for_each) = argument(body, "for_each").filter(|_| body.attribute("alias").is_none()) {
            errors.push(Diagnostic::error("A provider with `for_each` needs an `alias`", for_each.span));
        }
        Self { name: ProviderName { name: label.text.clone(), alias }, block }
    }

    /// Whether the block configures nothing, and only stands for a configuration that a caller passes.
    pub fn is_empty(&self) -> bool {
        let body = &self.block.body;
        body.blocks.is_empty()
            && body.attributes.iter().all(|attribute| matches!(&*attribute.name.text, "alias" | "for_each"))
    }
}

pub(crate) fn provider_alias(block: &Block, errors: &mut Diagnostics) -> Option<SmolStr> {
    text(&block.body, "alias", errors)
}

pub(super) fn check_local_name(name: &str, span: Span) -> Option<Diagnostic> {
    let error = || Diagnostic::error(format!("Invalid provider name `{name}`"), span);
    (!is_name(name) || name.chars().any(char::is_uppercase))
        .then(|| error().help("Use lower-case letters, digits, and single dashes between them."))
}

fn is_name(name: &str) -> bool {
    name.split('-').all(|word| !word.is_empty() && word.chars().all(char::is_alphanumeric))
}

/// A provider configuration as one module knows it: `aws` or `aws.west`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ProviderName {
    pub name: SmolStr,
    pub alias: Option<SmolStr>,
}

impl fmt::Display for ProviderName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.alias {
            Some(alias) => write!(f, "{}.{alias}", self.name),
            None => f.write_str(&self.name),
        }
    }
}

/// `aws`, `aws.west` or `aws.by_region[each.key]`
#[derive(Clone, Debug)]
pub struct ProviderReference {
    pub name: ProviderName,
    pub key: Option<Expr>,
    pub span: Span,
}

impl ProviderReference {
    pub fn parse(expr: &Expr) -> Result<Self, Diagnostics> {
        let parts = match &expr.kind {
            ExprKind::Reference(reference) => split(reference),
            ExprKind::Traversal(traversal) => match (&traversal.base.kind, &*traversal.steps) {
                (ExprKind::Reference(reference), [Postfix::Index { key, .. }]) => {
                    split(reference).filter(|(_, key)| key.is_none()).map(|(name, _)| (name, Some(key.clone())))
                }
                // The `null` provider's name parses as the keyword.
                (ExprKind::Null, [Postfix::Step(step), rest @ ..]) => {
                    let name = ProviderName { name: "null".into(), alias: step.name().cloned() };
                    match rest {
                        [] => Some((name, None)),
                        [Postfix::Index { key, .. }] => Some((name, Some(key.clone()))),
                        [Postfix::Step(key)] => literal_key(key).map(|key| (name, Some(key))),
                        _ => None,
                    }
                }
                _ => None,
            },
            ExprKind::Null => Some((ProviderName { name: "null".into(), alias: None }, None)),
            // The quoted form is that of Terraform 0.11, and of `configuration_aliases` in JSON.
            ExprKind::String(text) => {
                let (name, alias) = text.split_once('.').map_or((&**text, None), |(name, alias)| (name, Some(alias)));
                let name = ProviderName { name: name.into(), alias: alias.map(SmolStr::from) };
                (syntax::is_identifier(&name.name) && alias.is_none_or(syntax::is_identifier)).then_some((name, None))
            }
            _ => None,
        };
        let (name, key) = parts.ok_or_else(|| {
            Diagnostic::error("Invalid reference to a provider", expr.span).help("Write `NAME` or `NAME.ALIAS`.")
        })?;
        match check_local_name(&name.name, expr.span) {
            Some(error) => Err(error.into()),
            None => Ok(Self { name, key, span: expr.span }),
        }
    }
}

fn split(reference: &Reference) -> Option<(ProviderName, Option<Expr>)> {
    let name = |alias| ProviderName { name: reference.root.text.clone(), alias };
    let [alias, rest @ ..] = &*reference.steps else { return Some((name(None), None)) };
    let StepKind::Attribute(alias) = &alias.kind else { return None };
    let key = match rest {
        [] => None,
        [step] => Some(literal_key(step)?),
        _ => return None,
    };
    Some((name(Some(alias.clone())), key))
}

fn literal_key(step: &Step) -> Option<Expr> {
    let kind = match &step.kind {
        StepKind::Key(key) => ExprKind::String(key.clone()),
        StepKind::Index(index) => ExprKind::Number(index.clone()),
        _ => return None,
    };
    Some(Expr { kind, span: step.span })
}

/// Which provider: `[host/]namespace/name`, in lower case.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ProviderSource {
    /// `None` stands for the engine's own registry.
    pub host: Option<SmolStr>,
    pub namespace: SmolStr,
    pub name: SmolStr,
}

impl ProviderSource {
    /// The provider that a local name stands for when no `source` is given.
    pub fn implied(name: &str) -> Self {
        match name {
            "terraform" => Self { host: Some("terraform.io".into()), namespace: "builtin".into(), name: name.into() },
            _ => Self { host: None, namespace: "hashicorp".into(), name: name.into() },
        }
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        let text = text.to_lowercase();
        let (host, namespace, name) = match text.split('/').collect::<Vec<_>>()[..] {
            [name] => (None, "hashicorp", name),
            [namespace, name] => (None, namespace, name),
            [host, namespace, name] if !host.is_empty() => (Some(host.into()), namespace, name),
            _ => return None,
        };
        ((is_name(namespace) || namespace == "-") && is_name(name) && !name.starts_with("terraform-")).then(|| Self {
            host,
            namespace: namespace.into(),
            name: name.into(),
        })
    }

    /// `host/namespace/name`, as in state and lock files.
    pub fn qualified(&self, engine: Engine) -> String {
        format!("{}/{}/{}", self.host.as_deref().unwrap_or(engine.registry()), self.namespace, self.name)
    }
}
