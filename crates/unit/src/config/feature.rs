//! `feature` blocks.

use value::Value;

use super::{Merge, Origin, Section, by_name, merge_by_name, named, render};
use crate::fields::Fields;
use crate::merge::{Depth, combine};
use crate::scope::Stage;

#[derive(Clone, Debug)]
pub struct Feature {
    pub name: String,
    pub default: Value,
    pub origin: Origin,
}

named!(Feature);

impl Section for Vec<Feature> {
    const STAGE: Stage = Stage::Header;

    fn decode(file: &mut Fields) -> Option<Self> {
        let written = file.blocks("feature", |block| Feature {
            name: block.label(),
            default: block.required_value("default").into(),
            origin: block.finish(),
        });
        Some(merge_by_name(written, Vec::new(), |later, _| later))
    }

    fn over(self, parent: Self, merge: &mut Merge) -> Self {
        merge_by_name(self, parent, |child, parent| match merge.deep {
            true => Feature { default: combine(&parent.default, child.default, Depth::MapsAndLists).plain(), ..child },
            false => child,
        })
    }
}

impl Feature {
    pub(crate) fn render_all(blocks: &[Self]) -> Value {
        by_name(blocks, |block| render! { "name": block.name, "default": block.default })
    }
}
