use std::io;
use std::sync::Arc;

use diag::{Diagnostic, Diagnostics, SourceFile, Sources};
use paths::AbsPath;
use syntax::{Attribute, Block, Body, JsonSchema};

use crate::schema;

/// One file of a module, as it is written.
#[derive(Debug)]
pub struct File {
    pub path: AbsPath,
    pub source: Arc<SourceFile>,
    /// Every block, also those that are unknown, repeated or overridden.
    pub blocks: Vec<Arc<Block>>,
    /// Those outside any block, where none is allowed.
    pub attributes: Vec<Attribute>,
    pub syntax_errors: Diagnostics,
}

impl File {
    pub(crate) fn parse(path: AbsPath, text: Arc<str>, sources: &Sources) -> Self {
        let source = sources.add(path.as_str(), text);
        let (Body { attributes, blocks, .. }, syntax_errors) = parse_by_name(&source, &schema::FILE);
        Self { path, source, blocks: blocks.into_iter().map(Arc::new).collect(), attributes, syntax_errors }
    }

    pub fn is_json(&self) -> bool {
        self.path.name().ends_with(".json")
    }

    /// Whether the file changes the others' blocks, and declares none of its own.
    pub fn is_override(&self) -> bool {
        let name = self.path.name();
        let stem = name.strip_suffix(".json").unwrap_or(name).rsplit_once('.').map_or(name, |(stem, _)| stem);
        stem == "override" || stem.ends_with("_override")
    }
}

pub fn parse_by_name(source: &SourceFile, json: &JsonSchema<'_>) -> (Body, Diagnostics) {
    if source.name.ends_with(".json") { syntax::parse_json(source, json) } else { syntax::parse(source) }
}

pub fn read_text(path: &AbsPath) -> Result<String, Diagnostics> {
    disk::read_file_or_stream(path.as_path()).and_then(diag::into_text).map_err(|error| unreadable(path, &error))
}

pub fn unreadable(path: &AbsPath, error: &io::Error) -> Diagnostics {
    Diagnostic::error(format!("Cannot read {path}"), None).help(eval::sentence(error)).into()
}

/// Whether a file of this name belongs to a module, for one engine or the other.
pub fn is_module_file(name: &str) -> bool {
    let name = name.strip_suffix(".json").unwrap_or(name);
    name.ends_with(".tf") || name.ends_with(".tofu")
}
