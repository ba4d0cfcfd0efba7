//! Finding the place in a file where a part of a value is written.

use std::fmt;
use std::sync::Arc;

use diag::Span;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use syntax::{Attribute, Body, Expr, ExprKind, ObjectItem};
use value::SmolStr;

use crate::file::ConfigFile;
use crate::leads::{Lead, leads};
use crate::unit::Frame;

/// How many expressions one search looks at. Locals may refer to each other in a circle, or many times over.
const MAX_STEPS: usize = 1000;

/// A larger object gets an index, since each of its keys is looked for in turn.
const MAX_SEARCHED: usize = 32;

/// Where a part of a value is written, or the nearest thing to that.
#[derive(Clone, Copy, Debug)]
pub struct Written<'a> {
    /// The part's key, or else that of the nearest part around it.
    pub span: Span,
    /// The part's expression. `None` when the part is not spelled out, as one that a function made.
    pub expr: Option<&'a Expr>,
    /// Whether the file is the unit's own, and not an included one.
    pub is_own: bool,
}

/// An attribute in one of a unit's files.
#[derive(Clone)]
pub(crate) struct Text {
    file: Arc<ConfigFile>,
    name: Span,
    is_own: bool,
}

impl Text {
    pub(crate) fn new(frame: &Frame, attribute: &Attribute) -> Self {
        Self { file: frame.file.clone(), name: attribute.name.span, is_own: frame.include.is_none() }
    }

    /// Follows `path` through objects, lists, `merge`, conditions and the file's own locals.
    pub(crate) fn find(&self, path: &[&str]) -> Written<'_> {
        let expr = attribute_at(&self.file.body, self.name).map(|attribute| &attribute.value);
        path.iter().fold(Written { span: self.name, expr, is_own: self.is_own }, |outer, step| {
            match outer.expr.and_then(|expr| self.member(expr, step)) {
                Some((span, expr)) => Written { span, expr: Some(expr), ..outer },
                None => Written { expr: None, ..outer },
            }
        })
    }

    fn member<'a>(&'a self, whole: &'a Expr, step: &str) -> Option<(Span, &'a Expr)> {
        let mut pending = vec![Lead::Same(whole)];
        for _ in 0..MAX_STEPS {
            let expr = match pending.pop()? {
                Lead::Member(span, value) => return Some((span, value)),
                Lead::Argument(expr) | Lead::Same(expr) => expr,
            };
            match &expr.kind {
                ExprKind::Tuple(elements) => return elements.get(step.parse::<usize>().ok()?).map(|it| (it.span, it)),
                ExprKind::Reference(reference) if reference.root.text == "local" && reference.steps.len() == 1 => {
                    let local = |locals: &'a syntax::Block| locals.body.attribute(reference.steps[0].name()?);
                    pending.extend(self.file.body.blocks_of("locals").find_map(local).map(|it| Lead::Same(&it.value)));
                }
                ExprKind::Object(items) if items.len() > MAX_SEARCHED => {
                    let item = self.file.keys.find(expr.span, items, step);
                    pending.extend(item.map(|item| Lead::Member(item.key.span(), &item.value)));
                }
                _ => pending.extend(leads(expr, step, |_| None).into_iter().rev()),
            }
        }
        None
    }
}

/// For each large object of a file, the last item that has a key.
#[derive(Default)]
pub(crate) struct Keys(Mutex<FxHashMap<Span, FxHashMap<SmolStr, usize>>>);

impl Keys {
    fn find<'a>(&self, object: Span, items: &'a [ObjectItem], key: &str) -> Option<&'a ObjectItem> {
        let index = || items.iter().zip(0..).filter_map(|(item, at)| Some((item.key.literal()?.clone(), at))).collect();
        items.get(*self.0.lock().entry(object).or_insert_with(index).get(key)?)
    }
}

fn attribute_at(body: &Body, name: Span) -> Option<&Attribute> {
    let own = body.attributes.iter().find(|attribute| attribute.name.span == name);
    own.or_else(|| body.blocks.iter().find_map(|block| attribute_at(&block.body, name)))
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(f)
    }
}
