//! A parsed configuration file, with what can be known of it without evaluation. All units share one.

use diag::{Diagnostic, Diagnostics, SourceFile, Sources};
use paths::AbsPath;
use syntax::{Body, ExprKind, JsonBlock, JsonSchema};

use crate::locals::Locals;
use crate::schema::{self, Schema};
use crate::stack::Provenance;
use crate::written::Keys;

pub(crate) struct ConfigFile {
    pub(crate) path: AbsPath,
    pub(crate) dir: AbsPath,
    pub(crate) body: Body,
    pub(crate) locals: Locals,
    pub(crate) keys: Keys,
    pub(crate) provenance: Provenance,
    /// When there are any, parts of `body` are missing and further errors would only mislead.
    pub(crate) syntax_errors: Diagnostics,
    /// Blocks and attributes that do not belong.
    pub(crate) shape_errors: Diagnostics,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileRole {
    Unit,
    Stack,
    /// Only attributes, of any name.
    Values,
}

impl ConfigFile {
    pub(crate) fn parse(path: &AbsPath, bytes: &[u8], role: FileRole, sources: &Sources) -> Self {
        let schema = match role {
            FileRole::Unit => Some(&schema::UNIT),
            FileRole::Stack => Some(&schema::STACK),
            FileRole::Values => None,
        };
        let (body, syntax_errors) = match diag::as_text(bytes) {
            Ok(text) if path.name().ends_with(".json") => parse_json(&sources.add(path.as_str(), text), schema),
            Ok(text) => syntax::parse(&sources.add(path.as_str(), text)),
            Err(error) => (Body::default(), Diagnostic::error(format!("Cannot read {path}: {error}"), None).into()),
        };
        let mut shape_errors = Diagnostics::default();
        match schema {
            Some(schema) => schema.check(&body, &mut shape_errors),
            None => schema::check_blocks(&body, &JsonSchema::ATTRIBUTES, &|_| false, &mut shape_errors),
        }
        let (locals, provenance) = (Locals::of(&body), Provenance::of(bytes));
        Self {
            path: path.clone(),
            dir: path.dir(),
            locals,
            keys: Keys::default(),
            provenance,
            body,
            syntax_errors,
            shape_errors,
        }
    }

    pub(crate) fn errors(&self) -> &Diagnostics {
        if self.syntax_errors.has_errors() { &self.syntax_errors } else { &self.shape_errors }
    }
}

/// In JSON only its `path` tells an `include` without a label from one with, and only being a string tells that a
/// `generate` or `remote_state` is the attribute.
fn parse_json(file: &SourceFile, schema: Option<&Schema>) -> (Body, Diagnostics) {
    let (flat, errors) = syntax::parse_json(file, &JsonSchema::ATTRIBUTES);
    let Some(schema) = schema else { return (flat, errors) };
    let is_bare = flat.attribute("include").is_some_and(|include| has_path(&include.value));
    let relabel = |block: &JsonBlock<'static>| match block.kind {
        "include" if is_bare => JsonBlock { labels: 0, ..*block },
        _ => *block,
    };
    let is_attribute = |name: &str| {
        schema.has_attribute(name)
            && flat.attribute(name).is_some_and(|it| !matches!(it.value.kind, ExprKind::Object(_) | ExprKind::Tuple(_)))
    };
    let blocks: Vec<_> = schema.blocks.blocks.iter().filter(|block| !is_attribute(block.kind)).map(relabel).collect();
    syntax::parse_json(file, &JsonSchema::new(&blocks))
}

fn has_path(include: &syntax::Expr) -> bool {
    match &include.kind {
        ExprKind::Tuple(blocks) => blocks.iter().any(has_path),
        ExprKind::Object(items) => items
            .iter()
            .any(|item| item.key.is("path") && !matches!(item.value.kind, ExprKind::Object(_) | ExprKind::Tuple(_))),
        _ => false,
    }
}
