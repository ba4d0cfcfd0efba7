//! `generate`, written as blocks or as one attribute with a map of them.

use diag::{Diagnostic, Diagnostics};
use syntax::{Expr, ExprKind, TemplatePart};
use value::Value;

use super::{Merge, Origin, Section, by_name, merge_by_name, named, render};
use crate::fields::{Fields, Mapping, choice};
use crate::merge::entries;
use crate::scope::Stage;

#[derive(Clone, Debug)]
pub struct Generate {
    pub name: String,
    /// From the working directory.
    pub path: String,
    pub contents: String,
    /// In a check or a preview, for contents that are not known: their template's text, with `null` for each value that is not.
    pub sketch: Option<String>,
    pub if_exists: IfExists,
    pub if_disabled: IfDisabled,
    pub comment_prefix: String,
    pub disable_signature: bool,
    pub disable: bool,
    /// Whether a file in HCL is formatted. Unset means that it is.
    pub hcl_fmt: Option<bool>,
    pub origin: Origin,
}

named!(Generate);

choice! {
    pub enum IfExists {
        Error = "error",
        Skip = "skip",
        Overwrite = "overwrite",
        /// Overwrite only a file that bears the signature.
        OverwriteTerragrunt = "overwrite_terragrunt",
    }
}

choice! {
    pub enum IfDisabled {
        Skip = "skip",
        Remove = "remove",
        /// Remove only a file that bears the signature.
        RemoveTerragrunt = "remove_terragrunt",
    }
}

impl Section for Vec<Generate> {
    const STAGE: Stage = Stage::Payload;

    fn decode(file: &mut Fields) -> Option<Self> {
        let mut written = file.blocks("generate", Generate::decode);
        if let Some(Mapping(map)) = file.optional("generate") {
            let decode =
                |(name, object): value::Entry| file.decode_object("generate", &name, &object, Generate::decode);
            written.extend(entries(&map).filter_map(decode));
        }
        Some(distinct(written, Vec::new(), file.errors, "Give one of them another name."))
    }

    fn over(self, parent: Self, merge: &mut Merge) -> Self {
        if merge.deep {
            return merge_by_name(self, parent, |child, _| child);
        }
        let help = "Give one of them another name, or include with `merge_strategy = \"deep\"` to replace it.";
        distinct(self, parent, merge.errors, help)
    }
}

fn distinct(added: Vec<Generate>, present: Vec<Generate>, errors: &mut Diagnostics, help: &str) -> Vec<Generate> {
    merge_by_name(added, present, |second, first| {
        let error = Diagnostic::error(format!("Two `generate` blocks are named `{}`", first.name), second.origin.span);
        errors.push(error.related(first.origin.span, "the other one").help(help));
        second
    })
}

fn sketch(block: &Fields) -> Option<String> {
    let is_wanted = matches!(block.scope.unit.request.purpose, crate::Purpose::Check(_) | crate::Purpose::Preview);
    let text = block.text("contents").filter(|_| is_wanted)?;
    let ExprKind::Template(parts) = &text.find(&[]).expr?.kind else { return None };
    let fill = |part: &TemplatePart| {
        let alone = Expr { kind: ExprKind::Template([part.clone()].into()), span: block.span("contents") };
        match block.scope.evaluate(&alone).ok()?.as_str() {
            Some(text) => Some(text.to_owned()),
            None => matches!(part, TemplatePart::Interpolation(_)).then(|| "null".to_owned()),
        }
    };
    parts.iter().map(fill).collect()
}

impl Generate {
    fn decode(block: &mut Fields) -> Self {
        Self {
            name: block.label(),
            path: block.required("path"),
            contents: block.required_in_block("contents"),
            sketch: block.origin().unknown.and_then(|_| sketch(block)),
            if_exists: block.required("if_exists"),
            if_disabled: block.optional("if_disabled").unwrap_or_default(),
            comment_prefix: block.optional("comment_prefix").unwrap_or_else(|| "# ".to_owned()),
            disable_signature: block.optional("disable_signature").unwrap_or(false),
            disable: block.optional("disable").unwrap_or(false),
            hcl_fmt: block.optional("hcl_fmt"),
            origin: block.finish(),
        }
    }

    pub(crate) fn render_all(blocks: &[Self]) -> Value {
        by_name(blocks, |block| {
            block.origin.trace(render! {
                "path": block.path,
                "contents": block.contents,
                "if_exists": block.if_exists,
                "if_disabled": block.if_disabled,
                "comment_prefix": block.comment_prefix,
                "disable_signature": block.disable_signature,
                "disable": block.disable,
                "hcl_fmt": block.hcl_fmt,
            })
        })
    }
}
