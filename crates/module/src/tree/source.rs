//! A call's `source` and `version`, which are needed before anything else is evaluated.

use diag::{Diagnostic, Diagnostics, Span};
use eval::sentence;
use source::{Constraint, ModuleSource};
use syntax::{Expr, ExprKind};
use value::{SmolStr, Type, Value};

use super::Target;
use super::build::{Builder, Place};
use crate::declarations::{parse_constraint, require};
use crate::{Address, Bindings, Evaluator, Module, ModuleCall, Values};

pub(super) struct Wanted {
    pub(super) source: ModuleSource,
    pub(super) constraint: Option<Constraint>,
    pub(super) span: Span,
}

impl Wanted {
    pub(super) fn is_same(&self, other: &Self) -> bool {
        let constraint = |wanted: &Self| wanted.constraint.as_ref().map(Constraint::to_string);
        self.source == other.source && constraint(self) == constraint(other)
    }
}

/// Whether the call leads to the same module whatever the variables are.
pub(super) fn is_literal(call: &ModuleCall) -> bool {
    call.source().into_iter().chain(call.version()).all(|expr| matches!(expr.kind, ExprKind::String(_)))
}

impl Builder<'_> {
    /// The error says what the call leads to instead.
    pub(super) fn wanted(&self, place: &Place<'_>, call: &ModuleCall) -> Result<Wanted, Target> {
        // The module's own diagnostics tell of a missing or unparsed source.
        let expr = call.source().filter(|expr| expr.kind != ExprKind::Error).ok_or(Target::NotLoaded)?;
        let invalid = |help| Target::Failed(Diagnostic::error("Invalid module source", expr.span).help(help).into());
        let text = self.early_text(place, "source", expr)?.ok_or_else(|| invalid("It is null.".to_owned()))?;
        let source = ModuleSource::parse(&text).map_err(|error| invalid(sentence(error)))?;
        let mut wanted = Wanted { source, constraint: None, span: expr.span };
        if let Some(version) = call.version()
            && let Some(text) = self.early_text(place, "version", version)?
        {
            if !matches!(wanted.source, ModuleSource::Registry(_)) {
                let error = Diagnostic::error("Only a module from a registry takes a `version`", expr.span)
                    .related(version.span, "the version")
                    .help("A registry's address is `[HOST/]NAMESPACE/NAME/SYSTEM`. A git source takes `?ref=`.");
                return Err(Target::Failed(error.into()));
            }
            wanted.constraint = Some(parse_constraint(&text, version.span).map_err(Target::Failed)?);
        }
        Ok(wanted)
    }

    /// `None` for null.
    fn early_text(&self, place: &Place<'_>, what: &str, expr: &Expr) -> Result<Option<SmolStr>, Target> {
        if let ExprKind::String(text) = &expr.kind {
            return Ok(Some(text.clone()));
        }
        let value = self
            .evaluate(place, &|evaluator| evaluator.evaluate(expr, &Bindings::default()))
            .map_err(Target::Failed)?;
        if value.is_null() {
            return Ok(None);
        }
        let text = require(&value, &Type::String, what, expr.span).map_err(Target::Failed)?;
        let error = |problem: &str| Diagnostic::error(format!("The module's `{what}` {problem}"), expr.span);
        match text.as_text() {
            _ if text.is_sensitive() => {
                Err(Target::Failed(error("is sensitive").help("It would show in logs and in the manifest.").into()))
            }
            Some(text) => Ok(Some(text.clone())),
            None => Err(match unset_variable(place, expr, &self.root.values) {
                Some(name) if self.root.values.get(&name).is_some() => Target::Undecided(
                    error("is not known").help(format!("It depends on `var.{name}`, which is not known yet.")).into(),
                ),
                Some(name) => Target::Failed(
                    error("is not known").help(format!("It depends on `var.{name}`, which has no value.")).into(),
                ),
                None => Target::Failed(
                    error("is not known")
                        .help("It may use variables, locals and functions, but no resource, output or instance key.")
                        .into(),
                ),
            }),
        }
    }

    fn evaluate(
        &self,
        place: &Place<'_>,
        evaluate: &dyn Fn(&Evaluator<'_>) -> Result<Value, Diagnostics>,
    ) -> Result<Value, Diagnostics> {
        match place.caller {
            None => evaluate(&Evaluator::root(self.loader, self.root, &place.module)),
            Some(caller) => self.evaluate(caller.place, &|outer| {
                evaluate(&outer.child(caller.call, Bindings::of_any_instance(&caller.call.block.body), &place.module))
            }),
        }
    }
}

/// A root variable that `expr` depends on and whose value is missing or not known.
fn unset_variable(place: &Place<'_>, expr: &Expr, values: &Values) -> Option<SmolStr> {
    let mut names = variables_behind(&place.module, vec![expr]);
    let mut place = place;
    while let Some(caller) = place.caller {
        let arguments = names.iter().filter_map(|name| Some(&caller.call.argument(name)?.value)).collect();
        (names, place) = (variables_behind(&caller.place.module, arguments), caller.place);
    }
    names.into_iter().find(|name| match values.get(name) {
        Some(given) => !given.value.is_wholly_known(),
        None => place.module.variables.get(name).is_some_and(|variable| variable.is_required()),
    })
}

/// The variables that `exprs` use, also through locals.
fn variables_behind<'a>(module: &'a Module, exprs: Vec<&'a Expr>) -> Vec<SmolStr> {
    let variable = |address| if let Address::Variable(name) = address { Some(name) } else { None };
    module.behind(exprs).into_iter().filter_map(variable).collect()
}
