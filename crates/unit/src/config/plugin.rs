//! The blocks of Terragrunt features that Terrane lacks. They are still checked, and `engine` is rendered.

use value::Value;

use super::{Merge, Origin, Section, render};
use crate::fields::Fields;

/// The `engine` block, which names a plugin to run commands through.
#[derive(Clone, Debug)]
pub struct EnginePlugin {
    pub source: String,
    pub version: Option<String>,
    /// `type`
    pub kind: Option<String>,
    pub meta: Option<Value>,
    pub origin: Origin,
}

impl Section for EnginePlugin {
    fn decode(file: &mut Fields) -> Option<Self> {
        file.block("engine", |block| Self {
            source: block.required("source"),
            version: block.optional("version"),
            kind: block.optional("type"),
            meta: block.optional("meta"),
            origin: block.finish(),
        })
    }

    fn over(self, parent: Self, merge: &mut Merge) -> Self {
        if !merge.deep {
            return self;
        }
        Self {
            source: if self.source.is_empty() { parent.source } else { self.source },
            version: self.version.or(parent.version),
            kind: self.kind.or(parent.kind),
            meta: self.meta.or(parent.meta),
            origin: self.origin,
        }
    }
}

impl EnginePlugin {
    pub(crate) fn render(&self) -> Value {
        render! {
            "source": self.source,
            "version": self.version.clone().unwrap_or_default(),
            "type": self.kind.clone().unwrap_or_default(),
            "meta": self.meta,
        }
    }
}

pub(crate) struct Catalog;

impl Section for Catalog {
    fn decode(file: &mut Fields) -> Option<Self> {
        file.block("catalog", |block| {
            block.required::<Vec<String>>("urls");
            block.optional::<String>("default_template");
            block.optional::<bool>("no_shell");
            block.optional::<bool>("no_hooks");
            block.finish();
            Self
        })
    }

    fn over(self, _: Self, _: &mut Merge) -> Self {
        self
    }
}
