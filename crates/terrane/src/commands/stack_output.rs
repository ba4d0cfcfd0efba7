use std::collections::{BTreeMap, HashMap, HashSet};
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use diag::{Diagnostic, Diagnostics};
use paths::AbsPath;
use run::Runner;
use unit::{ComponentKind, Outputs};
use value::{Value, hcl, json};

use crate::failure::{Outcome, failure};
use crate::flags::RunFlags;
use crate::session::Session;
use crate::workspace::Workspace;

#[derive(Args)]
#[command(after_help = "\
Examples:
  terrane stack output --json          Every output, under the names of its stack and unit blocks
  terrane stack output --raw vpc.id    One string, for a script")]
pub(crate) struct StackOutput {
    /// Show only this part, such as `vpc.id`
    key: Option<String>,
    /// HCL, which hides sensitive outputs unless KEY is given; JSON; or one plain value
    #[arg(long, default_value = "default")]
    format: Format,
    /// As --format json
    #[arg(long)]
    json: bool,
    /// As --format raw
    #[arg(long, conflicts_with = "json")]
    raw: bool,
    #[command(flatten)]
    flags: RunFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    #[value(name = "default", alias = "hcl")]
    Hcl,
    Json,
    Raw,
}

/// The labels of the blocks that lead to a unit, from the outermost stack.
type Names = Vec<String>;

impl StackOutput {
    pub(crate) fn run(self, session: &Session) -> Outcome {
        let workspace = Workspace::new(session, &self.flags.unit, true);
        let runner = workspace.runner();
        self.flags.scope.generate_stacks(&self.flags.queue, &workspace, &runner, &["output".to_owned()])?;
        let key: Names = self.key.iter().flat_map(|key| key.split('.')).map(str::to_owned).collect();
        let mut units = self.units(&workspace, &runner)?;
        if units.is_empty() && key.is_empty() {
            session.log.warn("No stack file here has a unit to show");
            return Ok(ExitCode::SUCCESS);
        }
        units.retain(|names, _| names.starts_with(&key) || key.starts_with(names));

        let mut errors = Diagnostics::default();
        let outputs = runner.outputs("output").outputs(&Vec::from_iter(units.values().cloned()));
        let outputs =
            units.keys().zip(outputs).filter_map(|(names, outputs)| Some((&names[..], errors.absorb(outputs)?)));
        let all = nest(&Vec::from_iter(outputs));
        errors.or(())?;
        let part = key.iter().try_fold(&all, |value, name| value.get(name));
        let part = part.ok_or_else(|| failure(format!("The stack has no output `{}`", key.join("."))))?;
        let shown = nest(&[(&key, part.clone())]);

        session.print(
            match self.json.then_some(Format::Json).or(self.raw.then_some(Format::Raw)).unwrap_or(self.format) {
                Format::Hcl => to_hcl(&shown, if key.is_empty() { hcl::to_redacted_string } else { hcl::to_string }),
                Format::Json => indented(&json::to_string(&shown).map_err(failure)?),
                Format::Raw => to_raw(part)?,
            },
        );
        Ok(ExitCode::SUCCESS)
    }

    /// The file of each unit that a stack file declares, that is selected or lies in a selected stack, and that is not
    /// excluded.
    fn units(&self, workspace: &Workspace, runner: &Runner) -> Result<BTreeMap<Names, AbsPath>, Diagnostics> {
        let (mut discovery, selected) = self.flags.scope.select(workspace, runner, &[])?;
        let selected: HashSet<AbsPath> = selected.into_iter().map(|node| discovery[node].dir.clone()).collect();
        let (stacks, units): (Vec<_>, Vec<_>) =
            discovery.walked().partition(|&node| discovery[node].kind == ComponentKind::Stack);
        let declared = discovery.ask(&stacks, |_, file| Ok(file.stack()?.components));
        let mut blocks = HashMap::new();
        for (&stack, components) in stacks.iter().zip(&declared) {
            let dir = &discovery[stack].dir;
            blocks.extend(components.iter().filter(|it| it.dir != *dir).map(|it| (&it.dir, (it, dir.clone()))));
        }
        let units: Vec<usize> = units.into_iter().filter(|&node| blocks.contains_key(&discovery[node].dir)).collect();
        let is_excluded =
            discovery.ask(&units, |_, unit| Ok(unit.exclude()?.is_some_and(|block| block.leaves_queue("output"))));
        let excluded: HashSet<_> =
            units.iter().zip(is_excluded).filter(|(_, is)| *is).map(|(&node, _)| discovery[node].dir.clone()).collect();

        let (mut files, mut errors) = (BTreeMap::new(), discovery.take_errors());
        for component in declared.iter().flatten().filter(|it| !excluded.contains(&it.dir)) {
            let enclosing =
                Vec::from_iter(std::iter::successors(blocks.get(&component.dir), |(_, stack)| blocks.get(stack)));
            let file = component.dir.join(component.kind.file_name());
            if !selected.contains(&component.dir) && !enclosing.iter().any(|(_, stack)| selected.contains(stack)) {
                continue;
            }
            let names: Names = enclosing.iter().rev().map(|(block, _)| block.name.clone()).collect();
            if !file.as_path().exists() {
                let error = Diagnostic::error("This has not been generated", component.span);
                errors.push(error.help("Run `terrane stack generate` first."));
            } else if component.kind == ComponentKind::Unit && files.insert(names, file).is_some() {
                let error = Diagnostic::error("Another stack file has a unit of this name", component.span);
                errors.push(error.help("Choose one stack with --working-dir or --filter."));
            }
        }
        for (unit, _) in files.keys().zip(files.keys().skip(1)).filter(|(unit, next)| next.starts_with(unit)) {
            errors.extend(failure(format!("`{}` is the name of both a unit and a stack", unit.join("."))));
        }
        errors.or(files)
    }
}

/// Objects within objects, by names that are in order.
fn nest(entries: &[(&[String], Value)]) -> Value {
    if let [([], value), ..] = entries {
        return value.clone();
    }
    Value::object(entries.chunk_by(|a, b| a.0[0] == b.0[0]).map(|group| {
        let inner: Vec<_> = group.iter().map(|(names, value)| (&names[1..], value.clone())).collect();
        (group[0].0[0].as_str(), nest(&inner))
    }))
}

fn to_hcl(outputs: &Value, write: fn(&Value) -> String) -> String {
    let attributes = outputs.entries().unwrap_or_default().iter();
    syntax::format(&attributes.map(|(name, value)| format!("{name} = {}\n", write(value))).collect::<String>())
}

/// The one plain value within `value`.
fn to_raw(mut value: &Value) -> Result<String, Diagnostics> {
    while let Some([(_, only)]) = value.entries() {
        value = only;
    }
    match value.as_str() {
        Some(text) => Ok(text.to_owned()),
        None if value.as_bool().is_some() || value.as_number().is_some() => json::to_string(value).map_err(failure),
        None => Err(failure(format!("--raw prints one string, number or bool, and this is {}", value.describe()))),
    }
}

/// Lays out compact JSON without reading its numbers, which would round them.
fn indented(compact: &str) -> String {
    let (mut text, mut depth, mut rest) = (String::new(), 0, compact);
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '"' => {
                let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<serde::de::IgnoredAny>();
                strings.next();
                strings.byte_offset()
            }
            _ if rest.starts_with("{}") || rest.starts_with("[]") => 2,
            _ => 1,
        };
        let token;
        (token, rest) = rest.split_at(length);
        depth += usize::from(matches!(token, "{" | "["));
        depth -= usize::from(matches!(token, "}" | "]"));
        match token {
            "{" | "[" | "," => text += &format!("{token}\n{}", "  ".repeat(depth)),
            "}" | "]" => text += &format!("\n{}{token}", "  ".repeat(depth)),
            ":" => text += ": ",
            _ => text += token,
        }
    }
    text + "\n"
}
