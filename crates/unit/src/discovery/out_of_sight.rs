//! What may be read where evaluation cannot follow: behind a dependency's output, and inside a module.
//!
//! Each path stands for all that is below it, and errs on the side of too much.

use module::Tree;
use paths::AbsPath;
use syntax::{Attribute, Block, Call, Expr, ExprKind, Reference, TemplatePart};
use value::Value;

use super::checkout_root;
use crate::Unit;
use crate::scope::{Stage, step};

/// For a unit that has been evaluated with its outputs unknown.
pub(super) fn behind_outputs(unit: &Unit) -> Vec<AbsPath> {
    let made = unit.file_calls.take();
    let mut paths = Vec::new();
    for frame in unit.layers().unwrap_or_default() {
        let (body, scope) = (&frame.file.body, unit.scope(frame).at(Stage::Payload));
        let blocks = body.blocks.iter().filter(|block| block.kind.text != "locals");
        for Attribute { value, .. } in body.attributes.iter().chain(attributes_in(blocks)) {
            let is_unseen = |call: &&Call| match made.get(&call.name.span) {
                Some(had_known_path) => !had_known_path,
                // It is in a `for` over an output, or is the fall-back of a `try` of one.
                None => eval::references(value).into_iter().any(is_of_outputs),
            };
            let text_of = |expr: &Expr| Some(scope.evaluate(expr).ok()?.as_str()?.to_owned());
            let unseen = eval::calls(value).into_iter().filter(|call| reads_file(call)).filter(is_unseen);
            let starts = unseen.map(|call| known_start(call, text_of));
            paths.extend(starts.map(|start| start.map_or_else(|| checkout(unit), |start| frame.file.dir.join(&start))));
        }
    }
    paths
}

/// What the modules read outside their own directories. A path that they do not spell out may be any in the inputs.
pub(super) fn in_modules(tree: &Tree, unit: &Unit) -> Vec<AbsPath> {
    let (root, mut paths, mut takes_paths) = (&tree.node.module.dir, Vec::new(), false);
    for module in tree.nodes().into_iter().map(|node| &node.module) {
        let text_of = |expr: &Expr| match &expr.kind {
            ExprKind::String(text) => Some(text.to_string()),
            ExprKind::Reference(path) if path.root.text == "path" => {
                Some(if step(path, 0)? == "module" { &module.dir } else { root }.to_string())
            }
            _ => None,
        };
        let files = module.files.iter().filter(|file| file.source.text.contains("file"));
        let attributes = attributes_in(files.flat_map(|file| &file.blocks).map(|block| &**block));
        let calls = attributes.into_iter().flat_map(|attribute| eval::calls(&attribute.value));
        for start in calls.filter(|call| reads_file(call)).map(|call| known_start(call, text_of)) {
            takes_paths |= start.is_none();
            paths.extend(start.map(|start| root.join(&start)).filter(|path| !path.is_within(&module.dir)));
        }
    }
    if takes_paths {
        collect_paths(&unit.inputs().unwrap_or_default().render(), &checkout(unit), &mut paths);
    }
    paths
}

/// Whether the first argument is the path of something to read.
pub(crate) fn reads_file(call: &Call) -> bool {
    let name = call.name.text.as_str();
    name.starts_with("file")
        || matches!(name, "templatefile" | "read_terragrunt_config" | "read_tfvars_file" | "sops_decrypt_file")
}

/// The call's path, or the directory that its known beginning names. `None` when even that is unknown.
fn known_start(call: &Call, text_of: impl Fn(&Expr) -> Option<String>) -> Option<String> {
    let path = call.arguments.first()?;
    let ExprKind::Template(parts) = &path.kind else { return text_of(path) };
    let texts = parts.iter().map_while(|part| match part {
        TemplatePart::Text { text, .. } => Some(text.to_string()),
        TemplatePart::Interpolation(expr) => text_of(expr),
        _ => None,
    });
    let texts: Vec<_> = texts.collect();
    let mut start = texts.concat();
    if texts.len() < parts.len() {
        start.truncate(start.rfind('/').map_or(0, |slash| slash + 1));
    }
    (!texts.is_empty()).then_some(start)
}

fn is_of_outputs(reference: &Reference) -> bool {
    reference.root.text == "dependency" || reference.steps.iter().any(|it| it.name().is_some_and(|it| it == "outputs"))
}

fn attributes_in<'a>(blocks: impl IntoIterator<Item = &'a Block>) -> Vec<&'a Attribute> {
    blocks.into_iter().flat_map(|block| block.body.attributes.iter().chain(attributes_in(&block.body.blocks))).collect()
}

fn checkout(unit: &Unit) -> AbsPath {
    checkout_root(&unit.dir).unwrap_or_else(|| unit.dir.clone())
}

fn collect_paths(value: &Value, within: &AbsPath, paths: &mut Vec<AbsPath>) {
    paths.extend(value.as_str().and_then(|text| AbsPath::new(text).ok()).filter(|path| path.is_within(within)));
    value.members().for_each(|member| collect_paths(member, within, paths));
}
