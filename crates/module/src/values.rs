//! The values that a root module's variables get from outside.

use std::fs;
use std::sync::Arc;

use diag::{Diagnostic, Diagnostics, Sources, Span};
use eval::{Constant, evaluate};
use paths::AbsPath;
use value::{SmolStr, Value};

use crate::file::{parse_by_name, read_text};
use crate::{Named, Variable, schema};

/// A later value replaces an earlier one, so set them weakest first: the environment, the
/// [automatic files](automatic_values_files), then `-var` and `-var-file` in the order of the command line.
#[derive(Clone, Debug, Default)]
pub struct Values(Named<Given>);

#[derive(Clone, Debug)]
pub struct Given {
    /// From the environment or the command line, this is text that the variable's type gives a meaning.
    pub value: Value,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Environment,
    CommandLine,
    /// The expression that gave the value.
    Written(Span),
}

impl Values {
    /// What the engine finds by itself when it runs in `dir`.
    pub fn automatic(
        dir: &AbsPath,
        environment: impl IntoIterator<Item = (String, String)>,
        sources: &Sources,
        errors: &mut Diagnostics,
    ) -> Self {
        let mut values = Self::default();
        values.set_from_environment(environment);
        for path in automatic_values_files(dir) {
            errors.absorb(values.set_from_file(&path, sources));
        }
        values
    }

    pub fn get(&self, name: &str) -> Option<&Given> {
        self.0.get(name)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&SmolStr, &Given)> {
        self.0.iter()
    }

    pub fn set(&mut self, name: impl Into<SmolStr>, value: Value, origin: Origin) {
        self.0.insert(name.into(), Given { value, origin });
    }

    /// Takes each `TF_VAR_name`.
    pub fn set_from_environment(&mut self, environment: impl IntoIterator<Item = (String, String)>) {
        for (key, text) in environment {
            if let Some(name) = key.strip_prefix("TF_VAR_") {
                self.set(name, text.as_str().into(), Origin::Environment);
            }
        }
    }

    /// Takes the `name=text` of a `-var`.
    pub fn set_from_argument(&mut self, argument: &str) -> Result<(), Diagnostics> {
        // The argument is not quoted, since it may be a secret that lost its name.
        let invalid =
            || Diagnostic::error("A variable on the command line lacks its `=`", None).help("Write `NAME=VALUE`.");
        let (name, text) = argument.split_once('=').ok_or_else(invalid)?;
        self.set(name, text.into(), Origin::CommandLine);
        Ok(())
    }

    /// On an error, the values that could be read are still taken.
    pub fn set_from_file(&mut self, path: &AbsPath, sources: &Sources) -> Result<(), Diagnostics> {
        self.set_from_text(path, read_text(path)?, sources)
    }

    /// Takes a values file that need not be on the disk.
    pub fn set_from_text(
        &mut self,
        path: &AbsPath,
        text: impl Into<Arc<str>>,
        sources: &Sources,
    ) -> Result<(), Diagnostics> {
        let (body, mut errors) = parse_by_name(&sources.add(path.as_str(), text), schema::LITERAL);
        for block in &body.blocks {
            let error = Diagnostic::error("A values file cannot hold blocks", block.header_span());
            errors.push(error.help("It only sets variables, as in `name = value`."));
        }
        let parsed = !errors.has_errors();
        for attribute in &body.attributes {
            match evaluate(&attribute.value, &Constant) {
                Ok(value) => self.set(attribute.name.text.clone(), value, Origin::Written(attribute.value.span)),
                Err(faults) if parsed => errors.extend(faults),
                Err(_) => {}
            }
        }
        errors.or(())
    }
}

impl Given {
    /// The value that `variable` has when it is given this.
    pub fn for_variable(&self, variable: &Variable, sources: &Sources) -> Result<Value, Diagnostics> {
        let text = match (self.origin, self.value.as_str()) {
            (Origin::Written(span), _) => return variable.accept(&self.value, Some(span)),
            (_, Some(text)) if !variable.takes_plain_text() => text,
            _ => return variable.accept(&self.value, None),
        };
        let (expr, errors) = syntax::parse_expression(&sources.add(format!("<value of var.{}>", variable.name), text));
        let value = errors.or(()).and_then(|()| evaluate(&expr, &Constant)).map_err(|errors| {
            // The parser's errors would show the text, which may be a secret.
            let cause = errors
                .first()
                .filter(|_| !variable.sensitive)
                .map_or(String::new(), |error| format!(" {}.", error.summary));
            let place = if self.origin == Origin::Environment { "environment" } else { "command line" };
            Diagnostic::error(format!("Invalid value for variable `{}`", variable.name), variable.block.header_span())
                .help(format!("For this type, the text from the {place} must be a constant expression.{cause}"))
        })?;
        variable.accept(&value.with_marks(self.value.marks()), None)
    }
}

/// The values files in `dir` that the engine reads unasked, weakest first.
pub fn automatic_values_files(dir: &AbsPath) -> Vec<AbsPath> {
    let names = fs::read_dir(dir).into_iter().flatten().filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let mut ranked: Vec<_> = names.filter_map(|name| Some((automatic_rank(&name)?, name))).collect();
    ranked.sort();
    ranked.iter().map(|(_, name)| dir.join(name)).collect()
}

/// `None` unless the engine reads a values file of this name unasked. Those of a higher rank win, then later names.
pub fn automatic_rank(name: &str) -> Option<u8> {
    match name.strip_suffix(".json").unwrap_or(name) {
        "terraform.tfvars" => Some(0),
        native => native.ends_with(".auto.tfvars").then_some(1),
    }
}
