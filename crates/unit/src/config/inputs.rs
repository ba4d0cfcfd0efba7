//! The `inputs` attribute.

use diag::Span;
use value::{Entry, Value};

use super::{Merge, Section};
use crate::fields::{Fields, Mapping};
use crate::merge::{Depth, entries, overlay};
use crate::scope::Stage;
use crate::written::{Text, Written};

#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// An object. `None` when no file has the attribute.
    merged: Option<Value>,
    /// Each file's own attribute, the one that wins first.
    layers: Vec<Layer>,
}

#[derive(Clone, Debug)]
struct Layer {
    text: Text,
    /// An object, or unknown.
    value: Value,
}

impl Inputs {
    /// Sorted by name.
    pub fn entries(&self) -> &[Entry] {
        self.merged.as_ref().and_then(Value::entries).unwrap_or_default()
    }

    /// The place that had the last word on the input `name`.
    pub fn set_by(&self, name: &str) -> Option<Span> {
        Some(self.written(&[name])?.span)
    }

    /// The expression that gives the input `name` its `value` where that is written out, or else [`Self::set_by`].
    pub fn place_of(&self, name: &str, value: &Value) -> Option<Span> {
        let written = self.written(&[name])?;
        // A later argument of `merge` may have replaced it.
        let is_replaced =
            |expr| eval::evaluate(expr, &eval::Constant).is_ok_and(|own| own.plain() != value.plain().unmarked());
        Some(written.expr.filter(|expr| !is_replaced(expr)).map_or(written.span, |expr| expr.span))
    }

    /// Where the part of the inputs that `path` leads to is written. An element of a list is named by its index.
    pub fn written(&self, path: &[&str]) -> Option<Written<'_>> {
        let depth = |layer: &&Layer| {
            let steps = path.iter().scan(&layer.value, |value, step| {
                *value = value.get(step).or_else(|| value.elements()?.get(step.parse::<usize>().ok()?))?;
                Some(())
            });
            steps.count()
        };
        let deepest = self.layers.iter().rev().max_by_key(depth).filter(|layer| depth(layer) > 0)?;
        Some(deepest.text.find(path))
    }

    /// The places where included files set the input `name`, whether or not they win.
    pub fn inherited(&self, name: &str) -> impl Iterator<Item = Span> {
        let setting = self.layers.iter().filter(move |layer| layer.value.get(name).is_some());
        setting.map(move |layer| layer.text.find(&[name])).filter(|written| !written.is_own).map(|written| written.span)
    }

    /// The name of the attribute in the unit's own file.
    pub fn own_span(&self) -> Option<Span> {
        self.layers.iter().map(|layer| layer.text.find(&[])).find(|written| written.is_own).map(|written| written.span)
    }

    /// Whether there may be more inputs than [`entries`](Self::entries) has, because a whole attribute is unknown.
    pub fn is_open(&self) -> bool {
        self.layers.iter().any(|layer| !layer.value.is_known())
    }

    pub(crate) fn render(&self) -> Value {
        self.merged.clone().into()
    }
}

impl Section for Inputs {
    const STAGE: Stage = Stage::Payload;

    fn decode(file: &mut Fields) -> Option<Self> {
        let written = file.value("inputs")?;
        let text = file.text("inputs")?;
        if !written.is_known() {
            return Some(Self { merged: Some(Value::empty_object()), layers: vec![Layer { text, value: written }] });
        }
        let Mapping(map) = if written.is_null() { Mapping::default() } else { file.convert("inputs", &written)? };
        // The marks of the whole move to each input, which is where they are looked for.
        let own = if map.marks().is_empty() { map } else { Value::object(entries(&map)) }.plain();
        Some(Self { merged: Some(own.clone()), layers: vec![Layer { text, value: own }] })
    }

    fn over(self, parent: Self, merge: &mut Merge) -> Self {
        let depth = if merge.deep { Depth::MapsAndLists } else { Depth::Shallow };
        let merged = Some(overlay(&parent.render(), &self.render(), depth));
        Self { merged, layers: [self.layers, parent.layers].concat() }
    }
}
