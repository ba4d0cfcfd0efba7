use std::sync::Arc;

use diag::{Diagnostic, Diagnostics, Span};
use pattern::Regex;
use syntax::Block;
use value::{Type, Value};

use super::support::{data_sources, locals};
use super::{Checked, Findings, Options, Subject};

rule! {
    /// Reports a name that does not have the chosen format.
    ///
    /// ```hcl
    /// resource "aws_instance" "WebServer" {}
    /// ```
    ///
    /// | Option | Default | Meaning |
    /// | --- | --- | --- |
    /// | `format` | `"snake_case"` | That, `"mixed_snake_case"`, `"none"`, or a key of `custom_formats` |
    /// | `custom` | | A regular expression, which wins over `format` |
    /// | `custom_formats` | | A map of `{ regex = …, description = … }` |
    ///
    /// A block named `data`, `locals`, `module`, `output`, `resource`, `variable` or `check` holds a `format` or a `custom`
    /// for that kind of name.
    name: "terraform_naming_convention", severity: Notice, preset: All, fixes: false,
    options: ["format", "custom", "custom_formats", "data", "locals", "module", "output", "resource", "variable", "check"],
}

fn check(subject: &Subject<'_>, options: &Options, findings: &mut Findings) -> Checked {
    let described = Type::object([("regex", Type::String), ("description", Type::String)]);
    let custom_formats = options.value("custom_formats", &Type::map(described))?.unwrap_or_else(Value::empty_object);
    let general = Format::read(options, &custom_formats, subject)?;
    for kind in ["data", "locals", "module", "output", "resource", "variable", "check"] {
        let own = options.block(kind, &["format", "custom"])?;
        let own = own.map(|own| Format::read(&own, &custom_formats, subject)).transpose()?;
        let format = own.as_ref().unwrap_or(&general);
        let mut check_name = |name: &str, span: &dyn Fn() -> Span| {
            if let Some(expected) = format.unmet_by(name) {
                findings.add(span(), format!("The name `{name}` in a `{kind}` block does not match {expected}"));
            }
        };
        let mut check_block =
            |block: &Block| check_name(&block.labels[block.labels.len() - 1].text, &|| subject.header(block));
        match kind {
            "data" => data_sources(subject).for_each(&mut check_block),
            "locals" => locals(subject).for_each(|local| check_name(&local.name.text, &|| local.span())),
            _ => subject.blocks_of(kind).for_each(&mut check_block),
        }
    }
    Ok(())
}

enum Format {
    Any,
    SnakeCase,
    MixedSnakeCase,
    Custom { regex: Arc<Regex>, description: String },
}

impl Format {
    fn read(options: &Options, custom_formats: &Value, subject: &Subject<'_>) -> Result<Self, Diagnostics> {
        let custom = |regex: &str, description: &str, option: &str| {
            let invalid = |error| options.invalid(option, eval::sentence(error));
            Ok(Self::Custom {
                regex: subject.regexes.get(regex).map_err(invalid)?,
                description: description.to_owned(),
            })
        };
        if let Some(regex) = options.text("custom")?.filter(|regex| !regex.is_empty()) {
            return custom(&regex, &format!("`{regex}`"), "custom");
        }
        let name = options.text("format")?.unwrap_or_else(|| "snake_case".to_owned());
        if let Some(format) = custom_formats.get(&name) {
            let text = |key| format.get(key).and_then(Value::as_str).unwrap_or_default();
            return custom(text("regex"), text("description"), "format");
        }
        match name.to_lowercase().as_str() {
            "none" => Ok(Self::Any),
            "snake_case" => Ok(Self::SnakeCase),
            "mixed_snake_case" => Ok(Self::MixedSnakeCase),
            _ => Err(Diagnostic::error(format!("There is no format `{name}`"), options.span("format"))
                .help("Write `snake_case`, `mixed_snake_case`, `none`, or a key of `custom_formats`.")
                .into()),
        }
    }

    /// The format's description, if `name` does not have it.
    fn unmet_by(&self, name: &str) -> Option<&str> {
        let is_mixed = || {
            name.starts_with(|first: char| first.is_ascii_alphabetic())
                && name.split('_').all(|word| !word.is_empty() && word.bytes().all(|it| it.is_ascii_alphanumeric()))
        };
        match self {
            Self::Any => None,
            Self::SnakeCase => (!is_mixed() || name.bytes().any(|it| it.is_ascii_uppercase())).then_some("snake_case"),
            Self::MixedSnakeCase => (!is_mixed()).then_some("mixed_snake_case"),
            Self::Custom { regex, description } => (!regex.is_match(name)).then_some(description),
        }
    }
}
