//! The blocks and attributes of component files and deployment files.

use diag::{Diagnostic, Diagnostics};
use syntax::{Block, Body, JsonBlock, JsonSchema, JsonStrings};

/// One of a stack's two kinds of file.
pub(crate) struct Language {
    /// A file's name ends with this and `.hcl` or `.json`.
    pub(crate) suffix: &'static str,
    pub(crate) blocks: JsonSchema<'static>,
    attributes: &'static [&'static str],
    /// The first name of each kind of reference, and how many more it takes to name one thing.
    pub(crate) roots: &'static [(&'static str, usize)],
}

pub(crate) static COMPONENTS: Language = Language {
    suffix: ".tfcomponent",
    blocks: schema(&[
        block("required_providers", 0, &JsonSchema { blocks: &[], strings: |_| JsonStrings::Literal }),
        block("provider", 2, &schema(&[block("config", 0, &CONFIG)])),
        block("component", 1, FLAT_WITH_KEYWORDS),
        block("stack", 1, FLAT_WITH_KEYWORDS),
        block("variable", 1, &schema(&[block("validation", 0, FLAT)])),
        block("output", 1, FLAT_WITH_KEYWORDS),
        block("locals", 0, FLAT),
        block("removed", 0, &schema(&[block("lifecycle", 0, FLAT)])),
    ]),
    attributes: &["language"],
    roots: &[("var", 1), ("local", 1), ("component", 1), ("stack", 1), ("provider", 2)],
};

pub(crate) static DEPLOYMENTS: Language = Language {
    suffix: ".tfdeploy",
    blocks: schema(&[
        block("deployment", 1, FLAT),
        block("deployment_group", 1, FLAT),
        block("deployment_auto_approve", 1, &schema(&[block("check", 0, FLAT)])),
        block("identity_token", 1, FLAT),
        block("store", 2, FLAT),
        block("publish_output", 1, FLAT),
        block("upstream_input", 1, FLAT),
        block("locals", 0, FLAT),
    ]),
    attributes: &[],
    roots: &[
        ("local", 1),
        ("deployment", 1),
        ("deployment_group", 1),
        ("deployment_auto_approve", 1),
        ("identity_token", 1),
        ("store", 2),
        ("upstream_input", 1),
    ],
};

const FLAT: &JsonSchema = &JsonSchema::ATTRIBUTES;
const FLAT_WITH_KEYWORDS: &JsonSchema = &schema(&[]);

/// Without the provider's schema, any other nested block in JSON reads as an attribute.
static CONFIG: JsonSchema = JsonSchema { blocks: &[block("dynamic", 1, &DYNAMIC)], ..JsonSchema::ATTRIBUTES };
static DYNAMIC: JsonSchema = schema(&[block("content", 0, &CONFIG)]);

const fn schema(blocks: &'static [JsonBlock<'static>]) -> JsonSchema<'static> {
    let strings = |name: &str| match name {
        "type" | "depends_on" | "from" | "language" | "iterator" => JsonStrings::Expressions,
        "default" | "description" => JsonStrings::Literal,
        _ => JsonStrings::Templates,
    };
    JsonSchema { blocks, strings }
}

const fn block(kind: &'static str, labels: usize, body: &'static JsonSchema<'static>) -> JsonBlock<'static> {
    JsonBlock { kind, labels, body }
}

/// The required and the optional attributes of a block. `None` when it may hold anything.
fn attributes(kind: &str) -> Option<(&'static [&'static str], &'static [&'static str])> {
    Some(match kind {
        "provider" => (&[], &["for_each"]),
        "component" => (&["source"], &["version", "for_each", "inputs", "providers", "depends_on"]),
        "stack" => (&["source"], &["version", "for_each", "inputs", "depends_on"]),
        "variable" => (&["type"], &["default", "description", "sensitive", "ephemeral"]),
        "validation" => (&["condition", "error_message"], &[]),
        "output" => (&["type", "value"], &["description", "sensitive", "ephemeral"]),
        "removed" => (&["from", "source"], &["version", "for_each", "providers", "inputs"]),
        "lifecycle" => (&[], &["destroy"]),
        "deployment" => (&[], &["inputs", "deployment_group", "destroy", "import"]),
        "deployment_group" => (&[], &["auto_approve_checks"]),
        "deployment_auto_approve" => (&[], &[]),
        "check" => (&["condition", "reason"], &[]),
        "identity_token" => (&["audience"], &[]),
        "store" => (&["category"], &["id", "name"]),
        "publish_output" => (&["value"], &["description"]),
        "upstream_input" => (&["type", "source"], &[]),
        _ => return None,
    })
}

impl Language {
    pub(crate) fn check(&self, file: &Body, errors: &mut Diagnostics) {
        check_body(file, self.attributes, &self.blocks, errors);
    }

    pub(crate) fn is_well_formed(&self, block: &Block) -> bool {
        self.blocks.blocks.iter().any(|known| known.kind == block.kind.text && known.labels == block.labels.len())
    }
}

fn check_body(body: &Body, allowed: &[&str], schema: &JsonSchema, errors: &mut Diagnostics) {
    for name in body.attributes.iter().map(|it| &it.name).filter(|name| !allowed.contains(&name.text.as_str())) {
        let error = Diagnostic::error(format!("Unknown argument `{}`", name.text), name.span);
        errors.push(match name.text.as_str() {
            "count" => error.help("Stacks have no `count`. Use `for_each`."),
            other => error.suggest(other, allowed.iter().copied()),
        });
    }
    for block in &body.blocks {
        let kind = block.kind.text.as_str();
        match schema.blocks.iter().find(|known| known.kind == kind) {
            Some(known) => check_block(block, known, errors),
            None => {
                let error = Diagnostic::error(format!("Unknown block `{kind}`"), block.kind.span);
                errors.push(error.suggest(kind, schema.blocks.iter().map(|known| known.kind)));
            }
        }
    }
    for kind in ["config", "lifecycle"] {
        if let [first, second, ..] = body.blocks_of(kind).collect::<Vec<_>>()[..] {
            errors.push(module::duplicate(&format!("`{kind}` block"), second.kind.span, first.kind.span));
        }
    }
}

fn check_block(block: &Block, known: &JsonBlock, errors: &mut Diagnostics) {
    let (kind, span) = (known.kind, block.header_span());
    if block.labels.len() != known.labels {
        let form = ["", " \"NAME\"", " \"TYPE\" \"NAME\""][known.labels];
        errors.push(Diagnostic::error("Wrong number of labels", span).help(format!("Write `{kind}{form} {{`.")));
    }
    let invalid = block.labels.iter().filter(|label| !syntax::is_identifier(&label.text));
    errors.extend(invalid.map(|label| Diagnostic::error(format!("Invalid name `{}`", label.text), label.span)));
    let Some((required, optional)) = attributes(kind) else { return };
    let missing = required.iter().filter(|name| block.body.attribute(name).is_none());
    errors.extend(missing.map(|name| Diagnostic::error(format!("The `{kind}` block lacks `{name}`"), span)));
    check_body(&block.body, &[required, optional].concat(), known.body, errors);
}
