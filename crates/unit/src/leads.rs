//! One step of following a key through an expression, towards the place that gives it its value.

use diag::Span;
use syntax::{Expr, ExprKind, ObjectKey};
use value::Value;

pub(crate) enum Lead<'a> {
    /// The key is written at the span, with this value.
    Member(Span, &'a Expr),
    /// An argument of `merge`, which may have the key.
    Argument(&'a Expr),
    /// What the expression stands for, or may.
    Same(&'a Expr),
}

/// Where to look for `key` of `expr`, the place that wins first. `evaluate` tells computed keys and conditions, if it can.
pub(crate) fn leads<'a>(expr: &'a Expr, key: &str, evaluate: impl Fn(&'a Expr) -> Option<Value>) -> Vec<Lead<'a>> {
    match &expr.kind {
        ExprKind::Parentheses(inner) | ExprKind::Interpolation(inner) => vec![Lead::Same(inner)],
        ExprKind::Object(items) => {
            let is_key = |written: &'a ObjectKey| match written {
                ObjectKey::Expr(name) if written.literal().is_none() => {
                    evaluate(name).is_some_and(|name| name.as_str() == Some(key))
                }
                _ => written.is(key),
            };
            let item = items.iter().rfind(|item| is_key(&item.key));
            Vec::from_iter(item.map(|item| Lead::Member(item.key.span(), &item.value)))
        }
        ExprKind::Call(call) if call.name.text == "merge" && !call.expands_last => {
            call.arguments.iter().rev().map(Lead::Argument).collect()
        }
        ExprKind::Conditional(choice) => match evaluate(&choice.condition).and_then(|it| it.as_bool()) {
            Some(holds) => vec![Lead::Same(if holds { &choice.then } else { &choice.otherwise })],
            None => vec![Lead::Same(&choice.then), Lead::Same(&choice.otherwise)],
        },
        _ => Vec::new(),
    }
}
