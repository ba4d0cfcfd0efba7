//! The `inputs` attribute.

use diag::Span;
use value::{Entry, Value};

use super::{Merge, Section};
use crate::fields::{Fields, Mapping};
use crate::merge::{Depth, entries, overlay};
use crate::scope::Stage;

#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// An object. `None` when no file has the attribute.
    merged: Option<Value>,
    /// Each file's own attribute, the one that wins first. Its value is an object, or unknown.
    pub layers: Vec<(Span, Value)>,
}

impl Inputs {
    /// Sorted by name.
    pub fn entries(&self) -> &[Entry] {
        self.merged.as_ref().and_then(Value::entries).unwrap_or_default()
    }

    /// The attribute that had the last word on the input `name`.
    pub fn set_by(&self, name: &str) -> Option<Span> {
        self.layers.iter().find(|(_, layer)| layer.get(name).is_some()).map(|&(span, _)| span)
    }

    /// Whether there may be more inputs than [`entries`](Self::entries) has, because a whole attribute is unknown.
    pub fn is_open(&self) -> bool {
        self.layers.iter().any(|(_, layer)| !layer.is_known())
    }

    pub(crate) fn render(&self) -> Value {
        self.merged.clone().into()
    }
}

impl Section for Inputs {
    const STAGE: Stage = Stage::Payload;

    fn decode(file: &mut Fields) -> Option<Self> {
        let written = file.value("inputs")?;
        let span = file.span("inputs");
        if !written.is_known() {
            return Some(Self { merged: Some(Value::empty_object()), layers: vec![(span, written)] });
        }
        let Mapping(map) = if written.is_null() { Mapping::default() } else { file.convert("inputs", &written)? };
        // The marks of the whole move to each input, which is where they are looked for.
        let own = if map.marks().is_empty() { map } else { Value::object(entries(&map)) }.plain();
        Some(Self { merged: Some(own.clone()), layers: vec![(span, own)] })
    }

    fn over(self, parent: Self, merge: &mut Merge) -> Self {
        let depth = if merge.deep { Depth::MapsAndLists } else { Depth::Shallow };
        let merged = Some(overlay(&parent.render(), &self.render(), depth));
        Self { merged, layers: [self.layers, parent.layers].concat() }
    }
}
