//! The parts of an expression that give a value to one of its keys.

use diag::Span;
use syntax::{Expr, ExprKind, Postfix, Reference};
use value::{SmolStr, Value};

use crate::leads::{Lead, leads};
use crate::scope::FileScope;

pub(super) struct Site<'a> {
    /// The innermost key that is spelled out, or the argument of `merge` that holds it.
    pub(super) span: Span,
    pub(super) expr: &'a Expr,
    /// What is left of the path, from the value of `expr`.
    pub(super) keys: Vec<SmolStr>,
    pub(super) value: Value,
}

/// The one that wins comes first. `span` stands for `expr` itself.
pub(super) fn sites<'a>(scope: FileScope, span: Span, expr: &'a Expr, keys: &[SmolStr]) -> Vec<Site<'a>> {
    let evaluate = |expr| scope.evaluate(expr).ok();
    let Some(value) = evaluate(expr).and_then(|whole| member(&whole, keys)) else { return Vec::new() };
    let inner = match (&expr.kind, keys) {
        (ExprKind::Parentheses(inner) | ExprKind::Interpolation(inner), []) => sites(scope, span, inner, keys),
        (ExprKind::Traversal(traversal), _) => {
            let name = |step: &Postfix| if let Postfix::Step(step) = step { step.name().cloned() } else { None };
            let path: Option<Vec<_>> = traversal.steps.iter().map(name).collect();
            path.map_or_else(Vec::new, |path| sites(scope, span, &traversal.base, &[&path, keys].concat()))
        }
        (_, [key, rest @ ..]) => {
            let follow = |lead| match lead {
                Lead::Member(span, value) => sites(scope, span, value, rest),
                Lead::Argument(map) => sites(scope, map.span, map, keys),
                Lead::Same(inner) => sites(scope, span, inner, keys),
            };
            leads(expr, key, evaluate).into_iter().flat_map(follow).collect()
        }
        _ => Vec::new(),
    };
    if inner.is_empty() { vec![Site { span, expr, keys: keys.to_vec(), value }] } else { inner }
}

/// With the marks of the maps around it.
pub(super) fn member(whole: &Value, keys: &[SmolStr]) -> Option<Value> {
    keys.iter().try_fold(whole.clone(), |map, key| Some(map.get(key)?.clone().with_marks(map.marks())))
}

/// The reference's steps up to the first that is a number.
pub(super) fn names(reference: &Reference) -> Vec<SmolStr> {
    reference.steps.iter().map_while(|step| step.name().cloned()).collect()
}
