use std::fs;
use std::io::{self, Read};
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
    let read = || -> io::Result<String> {
        let file = fs::File::open(path)?;
        let limit = syntax::MAX_FILE_SIZE as u64;
        let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit) as usize + 1);
        if file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
            return Err(io::Error::other(format!("it is larger than the limit of {} MiB", limit >> 20)));
        }
        diag::into_text(bytes)
    };
    read().map_err(|error| unreadable(path, &error))
}

pub fn unreadable(path: &AbsPath, error: &io::Error) -> Diagnostics {
    Diagnostic::error(format!("Cannot read {path}"), None).help(eval::sentence(error)).into()
}

/// Whether a file of this name belongs to a module, for one engine or the other.
pub fn is_module_file(name: &str) -> bool {
    let name = name.strip_suffix(".json").unwrap_or(name);
    name.ends_with(".tf") || name.ends_with(".tofu")
}
