//! The parts of an expression that give a value to one of its keys.

use diag::Span;
use syntax::{Expr, ExprKind, ObjectKey, Postfix, Reference};
use value::{SmolStr, Value};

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
        (ExprKind::Parentheses(inner) | ExprKind::Interpolation(inner), _) => sites(scope, span, inner, keys),
        (ExprKind::Object(items), [key, rest @ ..]) => {
            let is_key = |written: &'a ObjectKey| match written {
                ObjectKey::Bare(name) => name.text == *key,
                ObjectKey::Expr(name) => evaluate(name).is_some_and(|name| name.as_str() == Some(key)),
            };
            let item = items.iter().rfind(|item| is_key(&item.key));
            item.map_or_else(Vec::new, |item| sites(scope, item.key.span(), &item.value, rest))
        }
        (ExprKind::Call(call), [_, ..]) if call.name.text == "merge" && !call.expands_last => {
            call.arguments.iter().rev().flat_map(|map| sites(scope, map.span, map, keys)).collect()
        }
        (ExprKind::Conditional(choice), [_, ..]) => match evaluate(&choice.condition).and_then(|it| it.as_bool()) {
            Some(holds) => sites(scope, span, if holds { &choice.then } else { &choice.otherwise }, keys),
            None => Vec::new(),
        },
        (ExprKind::Traversal(traversal), _) => {
            let name = |step: &Postfix| if let Postfix::Step(step) = step { step.name().cloned() } else { None };
            let path: Option<Vec<_>> = traversal.steps.iter().map(name).collect();
            path.map_or_else(Vec::new, |path| sites(scope, span, &traversal.base, &[&path, keys].concat()))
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
