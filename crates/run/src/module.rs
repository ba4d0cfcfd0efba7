//! The little that a run needs to know about the module in a working directory.

use std::sync::Arc;

use diag::{SourceFile, Sources, Span};
use paths::AbsPath;
use state::Backend;
use syntax::{Block, Body, ExprKind, JsonBlock, JsonSchema, JsonStrings};
use value::Value;

use crate::{Error, files};

const LEAF: &JsonSchema<'_> = &JsonSchema::ATTRIBUTES;
const JSON_SCHEMA: JsonSchema<'_> = JsonSchema::new(&[
    JsonBlock {
        kind: "terraform",
        labels: 0,
        body: &JsonSchema::new(&[
            JsonBlock { kind: "backend", labels: 1, body: LEAF },
            JsonBlock { kind: "cloud", labels: 0, body: LEAF },
            JsonBlock { kind: "encryption", labels: 0, body: LEAF },
        ]),
    },
    JsonBlock { kind: "module", labels: 1, body: LEAF },
    JsonBlock {
        kind: "variable",
        labels: 1,
        body: &JsonSchema {
            blocks: &[],
            strings: |name| if name == "type" { JsonStrings::Expressions } else { JsonStrings::Literal },
        },
    },
]);

pub(crate) struct Module {
    pub files: Vec<File>,
}

pub(crate) struct File {
    pub source: Arc<SourceFile>,
    pub body: Body,
    /// The engine will report it. Until then, nothing can be concluded from what the file lacks.
    pub is_broken: bool,
}

/// How the engine reads a variable's value from the environment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    Literal,
    Expression,
}

pub(crate) fn is_module_file(name: &str) -> bool {
    let name = name.strip_suffix(".json").unwrap_or(name);
    name.ends_with(".tf") || name.ends_with(".tofu")
}

impl Module {
    pub(crate) fn read(dir: &AbsPath) -> Result<Self, Error> {
        let names = files::list(dir)?.into_iter().filter(|(_, kind)| !kind.is_dir()).map(|(name, _)| name);
        let names = names.filter(|name| is_module_file(name) && !name.starts_with('.'));
        Ok(Self { files: names.map(|name| File::read(&dir.join(&name))).collect::<Result<_, _>>()? })
    }

    fn blocks<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Block> {
        self.files.iter().flat_map(move |file| file.body.blocks_of(kind))
    }

    fn settings<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Block> {
        self.blocks("terraform").flat_map(move |block| block.body.blocks_of(kind))
    }

    fn is_broken(&self) -> bool {
        self.files.iter().any(|file| file.is_broken)
    }

    pub(crate) fn may_declare_backend(&self, kind: &str) -> bool {
        self.is_broken() || self.settings("backend").any(|block| label(block) == kind)
    }

    pub(crate) fn encrypts_state(&self) -> bool {
        self.settings("encryption").next().is_some()
    }

    /// The backend, where that is certain without the engine: one block or none, with plain strings in it.
    pub(crate) fn backend(&self) -> Option<Backend> {
        // Which engine runs decides whether such a file counts, and whether it hides another.
        let depends_on_engine = self.files.iter().any(|file| file.source.name.contains(".tofu"));
        if self.is_broken() || depends_on_engine || self.settings("cloud").next().is_some() {
            return None;
        }
        match self.settings("backend").collect::<Vec<_>>()[..] {
            [] => Some(Backend::default()),
            [block] if block.body.blocks.is_empty() => {
                let settings = block.body.attributes.iter().map(|attribute| match &attribute.value.kind {
                    ExprKind::String(text) => Some((attribute.name.text.clone(), Value::from(text.clone()))),
                    ExprKind::Bool(switch) => Some((attribute.name.text.clone(), Value::from(*switch))),
                    _ => None,
                });
                let settings = Value::object(settings.collect::<Option<Vec<_>>>()?);
                Some(Backend { kind: label(block).to_owned(), settings })
            }
            _ => None,
        }
    }

    /// `None` when the module has no such variable.
    pub(crate) fn variable(&self, name: &str) -> Option<Reading> {
        let mut declarations = self.blocks("variable").filter(|block| label(block) == name).peekable();
        declarations.peek()?;
        Some(match declarations.filter_map(|block| block.body.attribute("type")).last().map(|ty| &ty.value.kind) {
            None => Reading::Literal,
            Some(ExprKind::Reference(ty)) if matches!(&*ty.root.text, "string" | "number" | "bool") => Reading::Literal,
            Some(_) => Reading::Expression,
        })
    }
}

impl File {
    /// Reads a module's file or a values file, in either syntax. A missing one is empty.
    pub(crate) fn read(path: &AbsPath) -> Result<Self, Error> {
        let bytes = files::read(path)?.unwrap_or_default();
        let source = Sources::default().add(path.name(), String::from_utf8_lossy(&bytes));
        let (body, faults) = match path.name() {
            name if name.ends_with(".tfvars.json") => syntax::parse_json(&source, LEAF),
            name if name.ends_with(".json") => syntax::parse_json(&source, &JSON_SCHEMA),
            _ => syntax::parse(&source),
        };
        Ok(Self { source, body, is_broken: faults.has_errors() })
    }

    pub(crate) fn text(&self, span: Span) -> &str {
        self.source.text.get(span.range()).unwrap_or_default()
    }
}

/// The first label.
pub(crate) fn label(block: &Block) -> &str {
    block.labels.first().map_or("", |label| &label.text)
}

/// Whether `dir`, or any directory below it, holds code for the engine.
pub(crate) fn holds_code(dir: &AbsPath) -> Result<bool, Error> {
    let mut pending = vec![dir.clone()];
    while let Some(dir) = pending.pop() {
        for (name, kind) in files::list(&dir)? {
            if kind.is_dir() {
                pending.extend((name != ".terraform").then(|| dir.join(&name)));
            } else if is_module_file(&name) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
