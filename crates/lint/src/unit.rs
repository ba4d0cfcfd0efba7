//! A module as one unit runs it.

use diag::{Diagnostic, Diagnostics, FileId, Sources, Span};
use module::{GeneratedText, Given, Module, Origin, Root, Values};
use paths::AbsPath;
use value::{SmolStr, Value};

use crate::sink::Sink;
use crate::{Issue, Linter};

pub struct Unit {
    /// The unit's own directory, whose config applies.
    pub dir: AbsPath,
    pub module_dir: AbsPath,
    /// Whether the module was downloaded, so that the user cannot mend what is wrong inside it.
    pub is_fetched: bool,
    /// Where the engine runs, and so where called modules are installed.
    pub working_dir: AbsPath,
    /// Files that are copied over the module.
    pub own_files: Vec<AbsPath>,
    pub generated: Vec<GeneratedText>,
    /// Each with the place that set it.
    pub inputs: Vec<(SmolStr, Value, Span)>,
    /// For the engine. Only `-var=` and `-var-file=` count.
    pub arguments: Vec<String>,
}

/// The rules that report what no file has, and so need all files.
const RULES_OF_ABSENCE: [&str; 4] = [
    "terraform_required_providers",
    "terraform_required_version",
    "terraform_unused_declarations",
    "terraform_unused_required_providers",
];

/// The generated files of a module.
#[derive(Default)]
pub(crate) struct Generators<'a> {
    known: Vec<(FileId, &'a GeneratedText)>,
    /// A warning for each that had to be left out.
    pub(crate) unknown: Diagnostics,
}

impl Unit {
    /// Lays the unit's files over the module in `root`.
    pub(crate) fn add_files(&self, root: &mut Root, linter: &Linter) -> Result<Generators<'_>, Diagnostics> {
        for path in &self.own_files {
            root.extra_files.push(linter.loader.file(path)?);
        }
        let mut generators = Generators::default();
        for generated in self.generated.iter().filter(|it| module::is_module_file(&it.name)) {
            let GeneratedText { name, text, is_sketch, block } = generated;
            let file = text.as_deref().map(|text| linter.loader.file_from_text(self.dir.join(name), text));
            let Some(file) = file.filter(|file| !(*is_sketch && file.syntax_errors.has_errors())) else {
                let warning = Diagnostic::warning(format!("The text of `{name}` is not known before a run"), *block);
                generators
                    .unknown
                    .push(warning.help("Calls are not followed, and nothing is reported as unused or missing."));
                continue;
            };
            generators.known.push((file.source.id, generated));
            root.extra_files.push(file);
        }
        Ok(generators)
    }

    /// The engine gets an input as text, so a string may stand for a list, and a list for its JSON.
    pub(crate) fn add_inputs(&self, root: &mut Root, module: &Module, linter: &Linter) {
        for (name, value, span) in self.inputs.iter().filter(|(_, value, _)| !value.is_null()) {
            let Some(variable) = module.variables.get(name) else { continue };
            let received = match value.as_str() {
                Some(_) => {
                    let as_text = Given { value: value.clone(), origin: Origin::Environment };
                    as_text.for_variable(variable, &linter.context.sources).ok()
                }
                None if variable.takes_plain_text() => Some(match value::json::to_string(value) {
                    Ok(json) => Value::from(json).with_marks(value.deep_marks()),
                    Err(_) => variable.unknown(),
                }),
                None => None,
            };
            root.values.set(name.clone(), received.unwrap_or_else(|| value.clone()), Origin::Written(*span));
        }
    }

    /// Takes the unit's values files, its own and the generated ones, and then its arguments.
    pub(crate) fn add_values(&self, values: &mut Values, sources: &Sources) -> Diagnostics {
        let mut errors = Diagnostics::default();
        for file in module::automatic_values_files(&self.dir) {
            errors.absorb(values.set_from_file(&file, sources));
        }
        for GeneratedText { name, text, .. } in self.generated.iter().filter(|it| !it.is_sketch) {
            let native = name.strip_suffix(".json").unwrap_or(name);
            if let Some(text) = text
                && (native == "terraform.tfvars" || native.ends_with(".auto.tfvars"))
            {
                errors.absorb(values.set_from_text(&self.dir.join(name), text.as_str(), sources));
            }
        }
        for argument in &self.arguments {
            match argument.split_once('=') {
                Some(("-var", setting)) => errors.absorb(values.set_from_argument(setting)),
                Some(("-var-file", file)) => {
                    let own = Some(self.dir.join(file)).filter(|path| path.as_path().exists());
                    errors.absorb(values.set_from_file(&own.unwrap_or_else(|| self.module_dir.join(file)), sources))
                }
                _ => None,
            };
        }
        errors
    }

    /// Moves the issues in generated files to their blocks, and drops those that may be false or are inside a downloaded
    /// module.
    pub(crate) fn place_issues(&self, generators: &Generators<'_>, linter: &Linter, sink: &mut Sink<'_>) {
        let context = &linter.context;
        let is_certain = |issue: &Issue| generators.unknown.is_empty() || !RULES_OF_ABSENCE.contains(&&*issue.rule);
        for issue in std::mem::take(&mut sink.issues).into_iter().filter(is_certain) {
            let path = context.start_dir.join(&issue.place.file);
            let file = issue.place.source.as_ref().map(|(source, _)| source.id);
            let generated = generators.known.iter().find(|(id, _)| Some(*id) == file).map(|(_, it)| it);
            match generated.and_then(|it| Some((it.is_sketch, context.place(it.block)?))) {
                Some((true, _)) => {}
                Some((false, place)) => {
                    let message = format!("{} (in the generated {})", issue.message, path.name());
                    sink.add(Issue { message, place, fixable: false, ..issue });
                }
                None if self.is_fetched && path.is_within(&self.module_dir) => {}
                None => sink.issues.push(issue),
            }
        }
    }
}
