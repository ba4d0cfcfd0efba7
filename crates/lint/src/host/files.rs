//! Files and places as a plugin knows them.

use std::sync::Arc;

use diag::{SourceFile, Span};
use plugin::wire::Writer;

use crate::Context;
use crate::issue::{file_name, position};

/// A plugin tells a file's syntax by its name and knows nothing of OpenTofu, so `a.tofu` goes as `a.tofu.tf`.
pub(super) fn name(source: &SourceFile, context: &Context) -> String {
    let name = file_name(source, &context.start_dir);
    match name.rsplit_once('.') {
        Some((stem, "json")) if stem.ends_with(".tofu") => format!("{stem}.tf.json"),
        Some((_, "tf" | "hcl" | "json")) => name,
        _ => format!("{name}.tf"),
    }
}

/// A file with its name worked out.
pub(super) struct Shown {
    pub(super) source: Arc<SourceFile>,
    pub(super) name: String,
}

impl Shown {
    pub(super) fn new(source: Arc<SourceFile>, context: &Context) -> Self {
        Self { name: name(&source, context), source }
    }

    pub(super) fn of(span: Span, context: &Context) -> Self {
        Self::new(context.sources.get(span.file).expect("every span is in a known file"), context)
    }

    pub(super) fn is_json(&self) -> bool {
        self.name.ends_with(".json")
    }

    /// A `Range` message.
    pub(super) fn range(&self, span: Span) -> Writer {
        let point = |offset: u32| {
            let at = position(&self.source, offset);
            Writer::new().integer(1, at.line as u64).integer(2, at.column as u64).integer(3, offset.into())
        };
        Writer::new().bytes(1, &self.name).bytes(2, point(span.start)).bytes(3, point(span.end))
    }
}
