//! Which blocks a file may have. The attributes of a block are known only to the code that decodes it.

use diag::{Diagnostic, Diagnostics};
use syntax::{Block, Body, JsonBlock, JsonSchema};

use crate::config::Options;

pub(crate) struct Schema {
    /// Those of the file's top level.
    attributes: &'static [&'static [&'static str]],
    pub(crate) blocks: &'static JsonSchema<'static>,
}

const fn block(kind: &'static str, labels: usize, body: &'static JsonSchema<'static>) -> JsonBlock<'static> {
    JsonBlock { kind, labels, body }
}

const FLAT: &JsonSchema = &JsonSchema::ATTRIBUTES;

const TERRAFORM: &JsonSchema = &JsonSchema::new(&[
    block("extra_arguments", 1, FLAT),
    block("before_hook", 1, FLAT),
    block("after_hook", 1, FLAT),
    block("error_hook", 1, FLAT),
]);

const UNIT_BLOCKS: &JsonSchema = &JsonSchema::new(&[
    block("include", 1, FLAT),
    block("locals", 0, FLAT),
    block("terraform", 0, TERRAFORM),
    block("remote_state", 0, FLAT),
    block("dependency", 1, FLAT),
    block("dependencies", 0, FLAT),
    block("generate", 1, FLAT),
    block("feature", 1, FLAT),
    block("exclude", 0, FLAT),
    block("errors", 0, &JsonSchema::new(&[block("retry", 1, FLAT), block("ignore", 1, FLAT)])),
    block("engine", 0, FLAT),
    block("catalog", 0, FLAT),
]);

pub(crate) const UNIT: Schema =
    Schema { attributes: &[&["inputs", "remote_state", "generate"], &Options::NAMES], blocks: UNIT_BLOCKS };

const COMPONENT: &JsonSchema = &JsonSchema::new(&[block("autoinclude", 0, UNIT_BLOCKS)]);

/// A nested stack takes units and stacks. Terragrunt also lets `dependency` pass, to no effect.
const INJECTED: &JsonSchema =
    &JsonSchema::new(&[block("unit", 1, COMPONENT), block("stack", 1, FLAT), block("dependency", 1, FLAT)]);

const NESTED_STACK: &JsonSchema = &JsonSchema::new(&[block("autoinclude", 0, INJECTED)]);

pub(crate) const STACK: Schema = Schema {
    attributes: &[],
    blocks: &JsonSchema::new(&[
        block("include", 1, FLAT),
        block("locals", 0, FLAT),
        block("unit", 1, COMPONENT),
        block("stack", 1, NESTED_STACK),
    ]),
};

impl Schema {
    pub(crate) fn check(&self, file: &Body, errors: &mut Diagnostics) {
        for name in file.attributes.iter().map(|attribute| &attribute.name) {
            if !self.has_attribute(&name.text) {
                let error = Diagnostic::error(format!("Unknown attribute `{}`", name.text), name.span);
                errors.push(match self.blocks.blocks.iter().any(|block| block.kind == name.text) {
                    true => error.help(format!("`{}` is a block: leave out the `=`.", name.text)),
                    false => error.suggest(&name.text, self.attribute_names()),
                });
            }
        }
        check_blocks(file, self.blocks, &|name| self.has_attribute(name), errors);
    }

    pub(crate) fn has_attribute(&self, name: &str) -> bool {
        self.attribute_names().any(|known| known == name)
    }

    fn attribute_names(&self) -> impl Iterator<Item = &'static str> {
        self.attributes.iter().copied().flatten().copied()
    }
}

pub(crate) fn check_blocks(
    body: &Body,
    schema: &JsonSchema,
    is_attribute: &dyn Fn(&str) -> bool,
    errors: &mut Diagnostics,
) {
    for block in &body.blocks {
        let kind = &block.kind;
        let Some(expected) = schema.blocks.iter().find(|expected| expected.kind == kind.text) else {
            let error = Diagnostic::error(format!("Unknown block `{}`", kind.text), kind.span);
            errors.push(match is_attribute(&kind.text) {
                true => error.help(format!("`{0}` is an attribute: write `{0} = {{ ... }}`.", kind.text)),
                false if schema.blocks.is_empty() => error.help("Only attributes are allowed here. Is a `=` missing?"),
                false => error.suggest(&kind.text, schema.blocks.iter().map(|expected| expected.kind)),
            });
            continue;
        };
        errors.extend(wrong_labels(block, expected).or_else(|| repeated(block, body)));
        check_blocks(&block.body, expected.body, &|_| false, errors);
    }
}

fn wrong_labels(block: &Block, expected: &JsonBlock) -> Option<Diagnostic> {
    let is_bare_include = expected.kind == "include" && block.labels.is_empty();
    (block.labels.len() != expected.labels && !is_bare_include).then(|| {
        let (count, example) = if expected.labels == 0 { ("no", "") } else { ("one", " \"name\"") };
        Diagnostic::error(format!("A `{}` block takes {count} label", expected.kind), block.header_span())
            .help(format!("Write `{}{example} {{ ... }}`.", expected.kind))
    })
}

/// Only labels tell blocks of one kind apart.
fn repeated(block: &Block, body: &Body) -> Option<Diagnostic> {
    if !block.labels.is_empty() {
        return None;
    }
    let first = body.blocks_of(&block.kind.text).find(|other| other.labels.is_empty())?;
    (!std::ptr::eq(first, block)).then(|| {
        let advice = if block.kind.text == "include" { "Give each a label." } else { "Join the two." };
        Diagnostic::error(format!("A second `{}` block", block.kind.text), block.header_span())
            .related(first.header_span(), "the first one")
            .help(advice)
    })
}
