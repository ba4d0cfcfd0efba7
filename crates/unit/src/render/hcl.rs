//! A rendered configuration as HCL that reads back to the same configuration.

use std::fmt::Write;

use syntax::JsonSchema;
use value::{Entry, Value, hcl};

use crate::{Options, schema};

/// The order in which Terragrunt writes blocks and their attributes. Whatever is not listed follows by name.
const ORDER: &str = "locals terraform remote_state dependencies dependency backend disable_init \
    disable_dependency_optimization config generate feature engine exclude errors \
    source update_source_with_cas mutable extra_arguments before_hook after_hook error_hook \
    exclude_dependencies actions no_run if run_on_error commands execute arguments required_var_files \
    optional_var_files env_vars on_errors working_dir \
    config_path enabled skip mock_outputs path if_exists if_disabled contents comment_prefix disable_signature \
    retry max_attempts sleep_interval_sec version type";

/// `rendered` is what [`Unit::render`](crate::Unit::render) gave.
pub fn to_hcl(rendered: &Value) -> String {
    let mut text = String::new();
    let (attributes, blocks): (Vec<_>, Vec<_>) = in_order(rendered)
        .into_iter()
        .partition(|(name, _)| *name == "inputs" || Options::NAMES.contains(&name.as_str()));
    write_body(&blocks, schema::UNIT.blocks, &mut text);
    for name in Options::NAMES.into_iter().chain(["inputs"]) {
        let is_unset = |value: &Value| value.as_str() == Some("") || value.entries().is_some_and(<[_]>::is_empty);
        if let Some((_, value)) = attributes.iter().find(|(other, value)| other == name && !is_unset(value)) {
            write_attribute(name, value, &mut text);
        }
    }
    syntax::format(&text)
}

fn write_body(entries: &[&Entry], schema: &JsonSchema, text: &mut String) {
    for (name, value) in entries {
        match schema.blocks.iter().find(|block| block.kind == name) {
            Some(block) if block.labels == 0 => write_block(name, None, value, block.body, text),
            Some(block) => {
                let keys = value.entries().unwrap_or_default().iter().map(|(key, _)| Some(key.as_str()));
                for (member, key) in value.members().zip(keys.chain(std::iter::repeat(None))) {
                    write_block(name, key.or(member.get("name").and_then(Value::as_str)), member, block.body, text);
                }
            }
            None if is_implied(name, value) => {}
            None => write_attribute(if name == "skip" { "skip_outputs" } else { name }, value, text),
        }
    }
}

fn write_block(kind: &str, label: Option<&str>, block: &Value, schema: &JsonSchema, text: &mut String) {
    let label = label.map(hcl::quote).unwrap_or_default();
    _ = writeln!(text, "{kind} {label} {{");
    if kind == "locals" {
        block.entries().unwrap_or_default().iter().for_each(|(name, value)| write_attribute(name, value, text));
    } else {
        write_body(&in_order(block), schema, text);
    }
    text.push_str("}\n");
}

fn write_attribute(name: &str, value: &Value, text: &mut String) {
    _ = writeln!(text, "{name} = {}", hcl::to_string(value));
}

/// The entries that are not null.
fn in_order(object: &Value) -> Vec<&Entry> {
    let mut entries: Vec<_> =
        object.entries().unwrap_or_default().iter().filter(|(_, value)| !value.is_null()).collect();
    entries.sort_by_cached_key(|(name, _)| ORDER.split(' ').position(|listed| listed == name).unwrap_or(usize::MAX));
    entries
}

/// Whether the attribute is a label, or has the value that it would get anyway.
fn is_implied(name: &str, value: &Value) -> bool {
    match name {
        "name" => true,
        "disable"
        | "disable_signature"
        | "disable_init"
        | "disable_dependency_optimization"
        | "exclude_dependencies"
        | "no_run" => value.as_bool() == Some(false),
        "comment_prefix" => value.as_str() == Some("# "),
        "message" | "version" | "type" => value.as_str() == Some(""),
        "signals" => value.members().next().is_none(),
        _ => false,
    }
}
