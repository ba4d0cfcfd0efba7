//! Terraform's `convert(value, type)`, whose second argument is a type and not a value.

use diag::{Diagnostic, Diagnostics, Span};
use eval::{TypeConstraint, sentence};
use syntax::{Call, Expr};
use value::Value;

use crate::Engine;

pub(super) fn convert(value: &Value, ty: &Expr) -> Result<Value, Diagnostics> {
    let converted = TypeConstraint::parse(ty)?.apply(value);
    converted
        .map_err(|error| Diagnostic::error("The value does not fit the type", ty.span).help(sentence(error)).into())
}

/// Whether `span` lies in a type that is written in `expr`.
pub(crate) fn is_in_type(span: Span, expr: &Expr, engine: Engine) -> bool {
    let holds = |ty: &Expr| ty.span.range().contains(&span.range().start);
    engine == Engine::Terraform && eval::calls(expr).into_iter().filter_map(type_argument).any(holds)
}

pub(super) fn type_argument(call: &Call) -> Option<&Expr> {
    call.arguments.get(1).filter(|_| call.name.text.trim_start_matches("core::") == "convert")
}
