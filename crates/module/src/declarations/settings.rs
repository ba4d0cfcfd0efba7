use diag::{Diagnostic, Diagnostics, Span};
use eval::{Constant, evaluate, sentence};
use source::Constraint;
use syntax::{Attribute, Block, Expr, ExprKind, ObjectItem, ObjectKey};
use value::{SmolStr, Type};

use super::provider::check_local_name;
use super::{ProviderReference, ProviderSource, argument, constant, written_list};
use crate::schema::duplicate;
use crate::{File, Named};

/// What the `terraform` blocks say.
#[derive(Debug, Default)]
pub struct Settings {
    /// All must hold.
    pub required_versions: Vec<(Constraint, Span)>,
    pub required_providers: Named<RequiredProvider>,
    /// A `backend` block, whose label is its type, or a `cloud` block.
    pub backend: Option<Block>,
    pub encryption: Option<Block>,
    required_providers_block: Option<Span>,
}

#[derive(Debug)]
pub struct RequiredProvider {
    pub source: ProviderSource,
    pub version: Option<Constraint>,
    /// `configuration_aliases`: those that a caller must pass.
    pub aliases: Vec<ProviderReference>,
    pub span: Span,
}

impl Settings {
    pub(crate) fn add(&mut self, file: &File, errors: &mut Diagnostics) {
        let bodies = || file.blocks.iter().filter(|block| block.kind.text == "terraform").map(|block| &block.body);
        let versions = bodies().filter_map(|body| argument(body, "required_version"));
        let versions: Vec<_> =
            versions.filter_map(|expr| Some((version_constraint(expr, errors)?, expr.span))).collect();
        if file.is_override() && !versions.is_empty() {
            self.required_versions.clear();
        }
        self.required_versions.extend(versions);
        for list in bodies().filter_map(|body| argument(body, "experiments")) {
            errors
                .push(Diagnostic::error("Experiments are not available", list.span).help("No stable release has any."));
        }
        for block in bodies().flat_map(|body| &body.blocks) {
            let (what, earlier) = match block.kind.text.as_str() {
                "backend" | "cloud" => {
                    ("backend", self.backend.replace(block.clone()).map(|first| first.header_span()))
                }
                "encryption" => {
                    ("`encryption` block", self.encryption.replace(block.clone()).map(|first| first.kind.span))
                }
                "required_providers" => {
                    for entry in &block.body.attributes {
                        self.required_providers
                            .insert(entry.name.text.clone(), RequiredProvider::decode(entry, errors));
                    }
                    ("`required_providers` block", self.required_providers_block.replace(block.kind.span))
                }
                _ => continue,
            };
            errors.extend(
                earlier.filter(|_| !file.is_override()).map(|first| duplicate(what, block.header_span(), first)),
            );
        }
    }
}

impl RequiredProvider {
    pub fn decode(Attribute { name, value }: &Attribute, errors: &mut Diagnostics) -> Self {
        errors.extend(check_local_name(&name.text, name.span));
        let mut required =
            Self { source: ProviderSource::implied(&name.text), version: None, aliases: Vec::new(), span: name.span };
        match &value.kind {
            ExprKind::Object(items) => items.iter().for_each(|item| required.set(&name.text, item, errors)),
            _ => required.version = version_constraint(value, errors),
        }
        required
    }

    fn set(&mut self, name: &str, ObjectItem { key, value }: &ObjectItem, errors: &mut Diagnostics) {
        const KEYS: [&str; 3] = ["source", "version", "configuration_aliases"];
        let text = match key {
            ObjectKey::Bare(key) => key.text.clone(),
            ObjectKey::Expr(key) => string(key, "key", errors).unwrap_or_default(),
        };
        match text.as_str() {
            "source" => {
                let Some(text) = string(value, "source", errors) else { return };
                match ProviderSource::parse(&text) {
                    Some(source) => self.source = source,
                    None => {
                        errors.push(Diagnostic::error(format!("Invalid provider source `{text}`"), value.span).help(
                            "Write `[HOST/]NAMESPACE/NAME`, where the name has no `terraform-provider-` before it.",
                        ))
                    }
                }
            }
            "version" => self.version = version_constraint(value, errors),
            "configuration_aliases" => {
                for expr in written_list(value, errors) {
                    match errors.absorb(ProviderReference::parse(expr)) {
                        Some(alias) if alias.name.name != name => {
                            let error =
                                Diagnostic::error(format!("`{}` is not an alias of `{name}`", alias.name), expr.span);
                            errors.push(error.help(format!("Write `{name}.ALIAS`.")));
                        }
                        alias => self.aliases.extend(alias),
                    }
                }
            }
            _ => errors.push(
                Diagnostic::error(format!("Unknown key `{text}`"), key.span())
                    .help(format!("A required provider has `{}`.", KEYS.join("`, `")))
                    .suggest(&text, KEYS),
            ),
        }
    }
}

fn string(expr: &Expr, what: &str, errors: &mut Diagnostics) -> Option<SmolStr> {
    constant(expr, what, &Type::String, errors)?.as_text().cloned()
}

/// Null is no constraint.
pub(super) fn version_constraint(expr: &Expr, errors: &mut Diagnostics) -> Option<Constraint> {
    errors.absorb(evaluate(expr, &Constant)).filter(|value| !value.is_null())?;
    let text = string(expr, "version", errors)?;
    errors.absorb(parse_constraint(&text, expr.span))
}

pub fn parse_constraint(text: &str, span: Span) -> Result<Constraint, Diagnostics> {
    text.parse().map_err(|error| Diagnostic::error("Invalid version constraint", span).help(sentence(error)).into())
}
