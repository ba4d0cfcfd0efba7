//! The text of a new unit. What the module's author wrote goes into comments, and never becomes code.

use diag::Sources;
use module::{Module, Variable};
use value::Type;
use value::hcl::quote;

pub(super) fn write(source: &str, root_file: Option<&str>, module: &Module, sources: &Sources) -> String {
    let mut text = String::new();
    if let Some(name) = root_file {
        text += &format!("include \"root\" {{\n  path = find_in_parent_folders({})\n}}\n\n", quote(name));
    }
    let (required, optional): (Vec<_>, Vec<_>) = module.variables.values().partition(|it| it.is_required());
    let inputs: Vec<_> = required.into_iter().chain(optional).map(|variable| input(variable, sources)).collect();
    let inputs = if inputs.is_empty() { String::new() } else { format!("\n{}", inputs.join("\n")) };
    text + &format!("terraform {{\n  source = {}\n}}\n\ninputs = {{{inputs}}}\n", quote(source))
}

/// A required input is set to a placeholder. An optional one is a comment that shows its default.
fn input(variable: &Variable, sources: &Sources) -> String {
    let written = |name| {
        let span = variable.block.body.attribute(name)?.value.span;
        // Lines after the first still have the indent of the `variable` block.
        Some(sources.get(span.file)?.text.get(span.range())?.replace("\n  ", "\n"))
    };
    let name = if syntax::is_identifier(&variable.name) && variable.name != "for" {
        variable.name.to_string()
    } else {
        quote(&variable.name)
    };
    let mut text = comment(variable.description.as_deref().unwrap_or_default().trim());
    text += &comment(&format!("Type: {}", written("type").as_deref().unwrap_or("any")));
    text + &match written("default") {
        Some(_) if variable.sensitive => comment(&format!("{name} = (sensitive)")),
        Some(default) => comment(&format!("{name} = {default}")),
        None => format!("  {name} = {} # TODO\n", placeholder(&variable.constraint.ty)),
    }
}

fn comment(text: &str) -> String {
    text.lines()
        .flat_map(|line| line.split('\r'))
        .map(|line| format!("  # {line}").trim_end().to_owned() + "\n")
        .collect()
}

fn placeholder(ty: &Type) -> &'static str {
    match ty {
        Type::Bool => "false",
        Type::Number => "0",
        Type::List(_) | Type::Set(_) | Type::Tuple(_) => "[]",
        Type::Map(_) | Type::Object(_) => "{}",
        _ => "\"\"",
    }
}
