//! That what an expression names exists, and may be used where it stands.

use std::borrow::Cow;

use diag::{Diagnostic, Diagnostics, Sources};
use syntax::{Body, Call, Expr, ExprKind, Reference, StepKind};

use super::cycles::Part;
use super::expressions::{Site, Walker};
use super::warning;
use crate::declarations::{argument, written_list};
use crate::evaluator::is_in_type;
use crate::{Address, Engine, Repetition};

impl Walker<'_, '_> {
    /// Whether all are sound. Unlike evaluation, this looks into every branch and into `try`.
    pub(super) fn references(&mut self, expr: &Expr, site: &Site) -> bool {
        eval::calls(expr).into_iter().for_each(|call| self.provider_function(call));
        let engine = self.checker.root.engine;
        let values = eval::references(expr)
            .into_iter()
            .filter(|it| !(it.steps.is_empty() && is_in_type(it.span(), expr, engine)));
        values.filter(|reference| !self.reference(reference, site)).count() == 0
    }

    pub(super) fn depends_on(&mut self, body: &Body, site: &Site) {
        let Some(list) = argument(body, "depends_on") else { return };
        for expr in written_list(list, &mut self.checker.errors) {
            match written_reference(expr).filter(|it| !names_attribute(it, self.checker.root.engine)) {
                Some(reference) => _ = self.reference(&reference, site),
                None => self.checker.error("Invalid `depends_on`", expr.span, "Name a whole resource or module call."),
            }
        }
    }

    fn provider_function(&mut self, call: &Call) {
        let Some((provider, _)) = call.name.text.strip_prefix("provider::").and_then(|it| it.split_once("::")) else {
            return;
        };
        if !self.checker.node.module.settings.required_providers.contains_key(provider) {
            let help = "A module can call a provider's functions only when it is in `required_providers`.";
            self.checker.error(format!("The provider `{provider}` is not required"), call.name.span, help);
        }
    }

    fn reference(&mut self, reference: &Reference, site: &Site) -> bool {
        let root = reference.root.text.as_str();
        if site.bindings.iterator(root).is_some() {
            return true;
        }
        match self.part(reference, site) {
            Ok(Some(Part::Resource(name))) if site.resource.as_ref() == Some(&name) => {
                let error = Diagnostic::error(format!("`{name}` depends on itself"), reference.span())
                    .help("A provisioner or a postcondition can use `self`.");
                self.checker.errors.push(if site.is_condition { error } else { warning(error) });
            }
            Ok(part) => {
                self.used.extend(part);
                return true;
            }
            Err(errors) if site.is_call && matches!(root, "count" | "each") => {
                self.checker.errors.extend(errors.into_iter().map(warning));
            }
            Err(errors) => self.checker.errors.extend(errors),
        }
        false
    }

    fn part(&self, reference: &Reference, site: &Site) -> Result<Option<Part>, Diagnostics> {
        let module = &self.checker.node.module;
        let (address, consumed) = Address::parse(reference, module.engine)?;
        let rest = &reference.steps[consumed..];
        let misuse = |summary: String, help: &str| Err(Diagnostic::error(summary, reference.span()).help(help).into());
        Ok(Some(match &address {
            Address::Variable(name) if module.variables.contains_key(name) => Part::Variable(name.clone()),
            Address::Local(name) if module.locals.contains_key(name) => Part::Local(name.clone()),
            Address::Call(name) if let Some(call) = module.calls.get(name) => {
                match rest.get(usize::from(is_keyed(call.repetition()))).map(|step| &step.kind) {
                    Some(StepKind::Attribute(output)) => Part::CallOutput(name.clone(), output.clone()),
                    _ => Part::Call(name.clone()),
                }
            }
            Address::Resource(name) if let Some(resource) = module.resources.get(name) => {
                match (
                    rest.first().map(|step| matches!(step.kind, StepKind::Attribute(_))),
                    is_keyed(resource.repetition()),
                ) {
                    _ if resource.check.is_some() && resource.check != site.check => {
                        return misuse(format!("`{name}` is not available here"), "Only its `check` block can use it.");
                    }
                    (Some(true), true) => {
                        return misuse(
                            format!("`{name}` needs an index"),
                            "It has `count` or `for_each`, so choose an instance.",
                        );
                    }
                    (Some(false), false) => {
                        return misuse(format!("`{name}` takes no index"), "It has neither `count` nor `for_each`.");
                    }
                    _ => Part::Resource(name.clone()),
                }
            }
            Address::PathModule | Address::PathRoot | Address::PathCwd | Address::Workspace | Address::Applying => {
                return Ok(None);
            }
            Address::CountIndex if site.bindings.count_index.is_some() => return Ok(None),
            Address::EachKey | Address::EachValue if site.bindings.each.is_some() => return Ok(None),
            Address::Itself if site.has_self => return Ok(None),
            _ => return Err(module.undeclared(&address, reference.span()).into()),
        }))
    }
}

/// The reference that `expr` is. Terraform 0.11 wrote some in quotes, and the engines still take those.
pub(super) fn written_reference(expr: &Expr) -> Option<Cow<'_, Reference>> {
    match &expr.kind {
        ExprKind::Reference(reference) => Some(Cow::Borrowed(reference)),
        ExprKind::String(text) => {
            let (inner, errors) = syntax::parse_expression(&Sources::default().add("", text.as_str()));
            let ExprKind::Reference(mut reference) = errors.or(inner.kind).ok()? else { return None };
            reference.root.span = expr.span;
            reference.steps.iter_mut().for_each(|step| step.span = expr.span);
            Some(Cow::Owned(reference))
        }
        _ => None,
    }
}

/// Whether the reference goes on past a whole object, one instance of it, or a call's output.
fn names_attribute(reference: &Reference, engine: Engine) -> bool {
    let Ok((address, consumed)) = Address::parse(reference, engine) else { return false };
    let rest = &reference.steps[consumed..];
    let key = usize::from(rest.first().is_some_and(|step| !matches!(step.kind, StepKind::Attribute(_))));
    match address {
        Address::Resource(_) => rest.len() > key,
        Address::Call(_) => rest.len() > key + 1,
        _ => !rest.is_empty(),
    }
}

fn is_keyed(repetition: Option<Repetition<'_>>) -> bool {
    matches!(repetition, Some(Repetition::Count(_) | Repetition::ForEach(_)))
}
