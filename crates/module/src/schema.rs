//! Which blocks and arguments the language has.

use diag::{Diagnostic, Diagnostics};
use syntax::{Attribute, Block, JsonBlock, JsonSchema, JsonStrings};

use crate::{Engine, File, Repetition};

pub(crate) static FILE: JsonSchema = JsonSchema::new(&[
    block("terraform", 0, &TERRAFORM),
    block("provider", 1, &JsonSchema { blocks: &[ESCAPE], strings: |name| literal_if(name == "alias") }),
    block("variable", 1, &VARIABLE),
    block("locals", 0, FLAT),
    block("output", 1, &OUTPUT),
    block("module", 1, &MODULE),
    block("resource", 2, &RESOURCE),
    block("data", 2, &DATA),
    block("ephemeral", 2, &DATA),
    block("action", 2, &JsonSchema { blocks: &[block("config", 0, FLAT)], strings: resource_strings }),
    block("moved", 0, &JsonSchema { blocks: &[], strings: |_| JsonStrings::Expressions }),
    block("import", 0, &JsonSchema { blocks: &[], strings: |name| expressions_if(matches!(name, "to" | "provider")) }),
    block("removed", 0, &REMOVED),
    block("check", 1, &JsonSchema::new(&[block("data", 2, &DATA), block("assert", 0, FLAT)])),
]);

const FLAT: &JsonSchema = &JsonSchema::ATTRIBUTES;
pub(crate) const LITERAL: &JsonSchema = &JsonSchema { blocks: &[], strings: |_| JsonStrings::Literal };

/// Holds arguments whose names the language would otherwise take for its own.
const ESCAPE: JsonBlock = block("_", 0, FLAT);
const CONNECTION: JsonBlock = block("connection", 0, FLAT);
const PROVISIONER: JsonBlock = block(
    "provisioner",
    1,
    &JsonSchema {
        blocks: &[CONNECTION, ESCAPE],
        strings: |name| expressions_if(matches!(name, "when" | "on_failure")),
    },
);
const LIFECYCLE: JsonBlock = block(
    "lifecycle",
    0,
    &JsonSchema {
        blocks: &[block("precondition", 0, FLAT), block("postcondition", 0, FLAT), block("action_trigger", 0, FLAT)],
        strings: |name| expressions_if(matches!(name, "ignore_changes" | "replace_triggered_by")),
    },
);

const TERRAFORM: JsonSchema = JsonSchema {
    blocks: &[
        block("required_providers", 0, LITERAL),
        block("backend", 1, FLAT),
        block("cloud", 0, &JsonSchema::new(&[block("workspaces", 0, FLAT)])),
        block("provider_meta", 1, LITERAL),
        block("encryption", 0, LITERAL),
    ],
    strings: |name| if name == "required_version" { JsonStrings::Literal } else { JsonStrings::Expressions },
};
const VARIABLE: JsonSchema = JsonSchema {
    blocks: &[block("validation", 0, FLAT)],
    strings: |name| if name == "type" { JsonStrings::Expressions } else { JsonStrings::Literal },
};
const OUTPUT: JsonSchema = JsonSchema {
    blocks: &[block("precondition", 0, FLAT)],
    strings: |name| match name {
        "depends_on" | "type" => JsonStrings::Expressions,
        _ => literal_if(name != "value"),
    },
};
const MODULE: JsonSchema = JsonSchema {
    blocks: &[block("lifecycle", 0, FLAT), ESCAPE],
    strings: |name| expressions_if(matches!(name, "depends_on" | "providers")),
};
const RESOURCE: JsonSchema =
    JsonSchema { blocks: &[LIFECYCLE, CONNECTION, PROVISIONER, ESCAPE], strings: resource_strings };
const DATA: JsonSchema = JsonSchema { blocks: &[LIFECYCLE, ESCAPE], strings: resource_strings };
const REMOVED: JsonSchema = JsonSchema {
    blocks: &[block("lifecycle", 0, FLAT), PROVISIONER, CONNECTION],
    strings: |_| JsonStrings::Expressions,
};

const fn block(kind: &'static str, labels: usize, body: &'static JsonSchema<'static>) -> JsonBlock<'static> {
    JsonBlock { kind, labels, body }
}

fn resource_strings(name: &str) -> JsonStrings {
    expressions_if(matches!(name, "depends_on" | "provider"))
}

fn expressions_if(condition: bool) -> JsonStrings {
    if condition { JsonStrings::Expressions } else { JsonStrings::Templates }
}

fn literal_if(condition: bool) -> JsonStrings {
    if condition { JsonStrings::Literal } else { JsonStrings::Templates }
}

/// What a body may hold besides the blocks of its schema.
enum Contents {
    Only(&'static [&'static str]),
    Arguments,
    /// A provider or a backend decides, except that these names are reserved.
    Foreign(&'static [&'static str]),
}

fn contents(parent: &str, kind: &str) -> Contents {
    Contents::Only(match (parent, kind) {
        (_, "terraform") => &["required_version", "experiments", "language"],
        (_, "variable") => {
            &["type", "default", "description", "sensitive", "nullable", "ephemeral", "deprecated", "const"]
        }
        (_, "output") => &["value", "description", "sensitive", "ephemeral", "deprecated", "depends_on", "type"],
        (_, "moved") => &["from", "to"],
        (_, "import") => &["to", "id", "identity", "provider", "for_each"],
        (_, "removed") => &["from"],
        (_, "check") => &[],
        (_, "validation" | "precondition" | "postcondition" | "assert") => &["condition", "error_message"],
        ("resource", "lifecycle") => {
            &["enabled", "create_before_destroy", "prevent_destroy", "ignore_changes", "replace_triggered_by"]
        }
        ("removed", "lifecycle") => &["destroy"],
        (_, "lifecycle") => &["enabled"],
        (_, "locals" | "module" | "required_providers") | ("module", "_") => return Contents::Arguments,
        (_, "provider") => return Contents::Foreign(&["count", "depends_on", "source", "lifecycle", "locals"]),
        (_, "resource" | "data") => return Contents::Foreign(&["locals"]),
        (_, "ephemeral") => return Contents::Foreign(&["locals", "provisioner", "connection"]),
        (_, "provisioner") => return Contents::Foreign(&["lifecycle"]),
        _ => return Contents::Foreign(&[]),
    })
}

fn required_arguments(kind: &str, engine: Engine) -> &'static [&'static str] {
    match kind {
        "output" => &["value"],
        "module" => &["source"],
        "moved" => &["from", "to"],
        "import" if engine == Engine::OpenTofu => &["to", "id"],
        "import" => &["to"],
        "removed" => &["from"],
        "validation" | "precondition" | "postcondition" | "assert" => &["condition", "error_message"],
        _ => &[],
    }
}

/// The one engine that has this argument or block, where the other does not.
fn only_in(parent: &str, name: &str) -> Option<Engine> {
    match (parent, name) {
        ("", "action")
        | ("variable", "const")
        | ("output", "type")
        | ("import", "identity")
        | ("lifecycle", "action_trigger")
        | ("removed", "connection") => Some(Engine::Terraform),
        ("lifecycle", "enabled") | ("terraform", "encryption") | ("provider", "for_each") => Some(Engine::OpenTofu),
        _ => None,
    }
}

/// Whether `block` is one of the language's, with the right count of labels.
pub fn is_well_formed(block: &Block) -> bool {
    FILE.blocks.iter().any(|known| known.kind == block.kind.text && known.labels == block.labels.len())
}

pub(crate) fn check(file: &File, engine: Engine, errors: &mut Diagnostics) {
    let mut checker = Checker { engine, is_override: file.is_override(), errors };
    checker.body("", &FILE, &Contents::Only(&[]), &file.attributes, file.blocks.iter().map(|block| &**block));
}

struct Checker<'a> {
    engine: Engine,
    is_override: bool,
    errors: &'a mut Diagnostics,
}

impl Checker<'_> {
    fn body<'b>(
        &mut self,
        kind: &str,
        schema: &JsonSchema<'_>,
        contents: &Contents,
        attributes: &[Attribute],
        blocks: impl Iterator<Item = &'b Block>,
    ) {
        let block_kinds = || schema.blocks.iter().map(|block| block.kind);
        for name in attributes.iter().map(|attribute| &attribute.name) {
            let text = name.text.as_str();
            let unknown = || Diagnostic::error(format!("Unknown argument `{text}`"), name.span);
            self.errors.extend(match contents {
                _ if text != "_"
                    && block_kinds().any(|kind| kind == text)
                    && kind != "provisioner"
                    && text != "connection" =>
                {
                    Some(unknown().help(format!("`{text}` is a block: leave out the `=`.")))
                }
                Contents::Only(known) if !known.contains(&text) => {
                    Some(unknown().suggest(text, known.iter().copied().chain(block_kinds())))
                }
                Contents::Foreign(reserved) if kind == "provider" && reserved.contains(&text) => {
                    Some(reserved_name(name))
                }
                _ => self.other_engine(kind, name),
            });
        }
        let mut singles: Vec<&Block> = Vec::new();
        for block in blocks {
            let (name, text) = (&block.kind, block.kind.text.as_str());
            let unknown = || Diagnostic::error(format!("Unknown block `{text}`"), name.span);
            let Some(known) = schema.blocks.iter().find(|known| known.kind == text) else {
                self.errors.extend(match contents {
                    Contents::Foreign(reserved) => reserved.contains(&text).then(|| reserved_name(name)),
                    Contents::Only(_) if text == "required_providers" => {
                        Some(unknown().help("It belongs in a `terraform` block."))
                    }
                    Contents::Only(known) if !known.contains(&text) => Some(unknown().suggest(text, block_kinds())),
                    _ => Some(
                        unknown().help(format!("No such block belongs here. To set an argument, write `{text} = …`.")),
                    ),
                });
                continue;
            };
            if matches!((kind, text), (_, "lifecycle" | "connection" | "_") | ("check", "data")) {
                let first = singles.iter().find(|first| first.kind.text == text);
                self.errors
                    .extend(first.map(|first| duplicate(&format!("`{text}` block"), name.span, first.kind.span)));
                singles.push(block);
            }
            self.errors.extend(self.other_engine(kind, name));
            self.block(kind, block, known);
        }
    }

    fn block(&mut self, parent: &str, block: &Block, known: &JsonBlock<'_>) {
        let kind = known.kind;
        if block.labels.len() != known.labels {
            let form = ["", " \"NAME\"", " \"TYPE\" \"NAME\""][known.labels];
            let problem = if block.labels.len() < known.labels { "lacks a label" } else { "has too many labels" };
            let error = Diagnostic::error(format!("The `{kind}` block {problem}"), block.header_span());
            return self.errors.push(error.help(format!("Write `{kind}{form} {{`.")));
        }
        if matches!(parent, "" | "check") {
            for label in block.labels.iter().filter(|label| !syntax::is_identifier(&label.text)) {
                let help = "A name starts with a letter or `_`, and holds only letters, digits, `_` and `-`.";
                self.errors.push(Diagnostic::error(format!("Invalid name `{}`", label.text), label.span).help(help));
            }
        }
        if matches!(kind, "resource" | "data" | "ephemeral" | "action" | "module") {
            Repetition::check(&block.body, self.errors);
        }
        for name in required_arguments(kind, self.engine) {
            if !self.is_override && block.body.attribute(name).is_none() {
                self.errors.push(Diagnostic::error(format!("The `{kind}` block lacks `{name}`"), block.header_span()));
            }
        }
        self.body(kind, known.body, &contents(parent, kind), &block.body.attributes, block.body.blocks.iter());
    }

    fn other_engine(&self, parent: &str, name: &syntax::Name) -> Option<Diagnostic> {
        let other = only_in(parent, &name.text).filter(|engine| *engine != self.engine)?;
        let error = Diagnostic::error(format!("{} has no `{}`", self.engine.name(), name.text), name.span);
        Some(error.help(format!("Only {} supports it.", other.name())))
    }
}

fn reserved_name(name: &syntax::Name) -> Diagnostic {
    Diagnostic::error(format!("`{}` is not allowed in this block", name.text), name.span)
}

pub fn duplicate(what: &str, second: diag::Span, first: diag::Span) -> Diagnostic {
    Diagnostic::error(format!("Duplicate {what}"), second).related(first, "first declared here")
}
