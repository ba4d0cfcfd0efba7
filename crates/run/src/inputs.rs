//! How `inputs` reach the engine: as `TF_VAR_` variables, and in values files where a variable cannot carry them.

use std::fmt::Write;

use diag::Diagnostic;
use diag::Sources;
use module::{Values, Variable};
use paths::AbsPath;
use unit::Environment;
use value::{Kind, Value, hcl, json};

use crate::job::Job;
use crate::module::Module;
use crate::workdir::Workdir;
use crate::{Error, Level, files};

const NULLS_FILE: &str = ".terragrunt-null-vars.auto.tfvars.json";
const LARGE_FILE: &str = ".terrane-large-inputs.auto.tfvars";
const DEBUG_FILE: &str = "terragrunt-debug.tfvars.json";

/// The system's limit on one `name=value`, and a total that leaves room for the rest of a command.
const MAX_VARIABLE: usize = if cfg!(windows) { 32_766 } else { (128 << 10) - 1 };
const MAX_TOTAL: usize = 512 << 10;

/// The values files of one run, which are removed when this is dropped.
pub(crate) struct Inputs {
    written: Vec<AbsPath>,
}

impl Inputs {
    /// Adds the inputs to `environment`. A variable that is set already wins.
    pub(crate) fn deliver(
        job: &Job<'_>,
        workdir: &Workdir,
        module: &Module,
        environment: &mut Environment,
    ) -> Result<Self, Error> {
        let (mut nulls, mut texts) = (Vec::new(), Vec::new());
        for (name, value) in job.config.inputs.entries() {
            let variable = format!("TF_VAR_{name}");
            if value.is_null() {
                nulls.push((name.clone(), value.clone()));
            } else if job.variable(environment, &variable).is_none() && !name.contains(['=', '\0']) {
                texts.push((name.as_str(), variable, text_of(job, name, value)?));
            }
        }
        texts.sort_by_key(|(_, _, text)| text.len());
        let (mut large, mut total) = (Vec::new(), 0);
        for (name, variable, text) in texts {
            let size = variable.len() + 1 + text.len();
            if size > MAX_VARIABLE || total + size > MAX_TOTAL || text.contains('\0') {
                large.push((name, text));
            } else {
                total += size;
                environment.insert(variable, text);
            }
        }

        let mut inputs = Self { written: Vec::new() };
        let nulls = (!nulls.is_empty()).then(|| indented(&Value::object(nulls)));
        let large = (!large.is_empty()).then(|| values_file(&large, module, &workdir.dir)).transpose()?;
        for (name, contents) in [(NULLS_FILE, nulls), (LARGE_FILE, large)] {
            let path = workdir.dir.join(name);
            match contents {
                // The run around this one still needs its files.
                _ if workdir.lock.is_borrowed() && path.as_path().exists() => {}
                Some(contents) => {
                    files::write_private(&path, contents.as_bytes())?;
                    inputs.written.push(path);
                }
                None => files::remove(&path)?,
            }
        }
        Ok(inputs)
    }
}

impl Drop for Inputs {
    fn drop(&mut self) {
        for path in &self.written {
            // The next run removes one that is left.
            let _ = files::remove(path);
        }
    }
}

/// A string as it is, and anything else as JSON that is also an HCL expression with the same value.
pub(crate) fn text_of(job: &Job<'_>, name: &str, value: &Value) -> Result<String, Error> {
    if let Some(text) = value.as_str() {
        return Ok(text.to_owned());
    }
    let mut text = String::new();
    write_expression(value, &mut text).map_err(|error| {
        Diagnostic::error(format!("The input `{name}` cannot be passed on: {error}"), job.config.inputs.set_by(name))
    })?;
    Ok(text)
}

fn write_expression(value: &Value, out: &mut String) -> Result<(), json::WriteError> {
    if let Some(entries) = value.entries() {
        out.push('{');
        for (index, (key, member)) in entries.iter().enumerate() {
            out.extend((index > 0).then_some(','));
            write_string(key, "\\u0024", out);
            out.push(':');
            write_expression(member, out)?;
        }
        out.push('}');
    } else if let Some(elements) = value.elements() {
        out.push('[');
        for (index, element) in elements.iter().enumerate() {
            out.extend((index > 0).then_some(','));
            write_expression(element, out)?;
        }
        out.push(']');
    } else if let Kind::String(text) = value.kind() {
        write_string(text, "$$", out);
    } else {
        json::write(value, json::Style::Exact, out)?;
    }
    Ok(())
}

/// A string in which no template starts. A sign that is already doubled stays so, as configurations written for
/// Terragrunt rely on. `dollar` is how the sign of `${` is written.
fn write_string(text: &str, dollar: &str, out: &mut String) {
    let mut quoted = String::new();
    json::write_string(text, &mut quoted);
    let (mut characters, mut previous) = (quoted.chars().peekable(), ' ');
    while let Some(character) = characters.next() {
        let opens_template = characters.peek() == Some(&'{') && previous != character;
        match character {
            '$' if opens_template => out.push_str(dollar),
            '%' if opens_template => out.push_str("\\u0025"),
            // HCL lacks two of JSON's escapes.
            '\\' => match characters.next() {
                Some('b') => out.push_str("\\u0008"),
                Some('f') => out.push_str("\\u000c"),
                escaped => out.extend(std::iter::once('\\').chain(escaped)),
            },
            _ => out.push(character),
        }
        previous = character;
    }
}

/// A values file that gives each variable what the same text in the environment would. Any other values file beats
/// the environment, so what is set in one that the engine reads before this one is left out.
fn values_file(inputs: &[(&str, String)], module: &Module, dir: &AbsPath) -> Result<String, Error> {
    let is_read_earlier = |name: &str| {
        let stem = name.strip_suffix(".json").unwrap_or(name);
        stem == "terraform.tfvars" || (stem.ends_with(".auto.tfvars") && name < LARGE_FILE && name != NULLS_FILE)
    };
    let mut earlier = Values::default();
    for (name, _) in files::list(dir)?.into_iter().filter(|(name, _)| is_read_earlier(name)) {
        // The engine will report a broken one.
        let _ = earlier.set_from_file(&dir.join(&name), &Sources::default());
    }
    let mut contents = String::new();
    for (name, text) in inputs.iter().filter(|(name, _)| earlier.get(name).is_none()) {
        let _ = match module.variables.get(*name).map(Variable::takes_plain_text) {
            Some(false) => writeln!(contents, "{name} = (\n{text}\n)"),
            Some(true) => writeln!(contents, "{name} = {}", hcl::to_string(&Value::from(text.as_str()))),
            None => Ok(()),
        };
    }
    Ok(contents)
}

/// `--inputs-debug`: the inputs that the module takes, as a values file in the unit's directory.
pub(crate) fn write_debug_file(job: &Job<'_>, module: &Module) -> Result<(), Error> {
    let taken = job.config.inputs.entries().iter().filter(|(name, _)| {
        module.variables.contains_key(name) && job.variable(&job.environment, &format!("TF_VAR_{name}")).is_none()
    });
    let path = job.dir.join(DEBUG_FILE);
    job.say(Level::Info, format_args!("Writing the inputs to {path}"));
    files::write_private(&path, indented(&Value::object(taken.cloned())).as_bytes())
}

/// An object as JSON, with each member on a line of its own.
pub(crate) fn indented(object: &Value) -> String {
    let mut text = String::from("{");
    for (index, (name, value)) in object.entries().unwrap_or_default().iter().enumerate() {
        text.push_str(if index == 0 { "\n  " } else { ",\n  " });
        json::write_string(name, &mut text);
        let _ = write!(text, ": {}", json::to_string(value).as_deref().unwrap_or("null"));
    }
    text + "\n}"
}
