//! `.tflint.hcl`, with the command line laid over it.

mod find;
mod options;
mod plugin;

use std::collections::BTreeMap;

use diag::{Diagnostic, Diagnostics, SourceFile, Sources, Span};
use source::{Constraint, Version};
use syntax::{Block, JsonBlock, JsonSchema, JsonStrings};
use value::{SmolStr, Type};

pub(crate) use self::find::{Configs, Found};
pub(crate) use self::options::Options;
pub(crate) use self::plugin::{Plugin, Release, Signature};
use crate::{Format, TFLINT_VERSION};

/// What the command line says. Its paths are from each directory that is linted.
#[derive(Default)]
pub struct Flags {
    pub config: Option<String>,
    pub call_module_type: Option<CallModuleType>,
    pub ignore_modules: Vec<String>,
    pub enable_rules: Vec<String>,
    pub disable_rules: Vec<String>,
    pub only: Vec<String>,
    pub enable_plugins: Vec<String>,
    pub var_files: Vec<String>,
    pub variables: Vec<String>,
    /// Globs of the files to report on and to fix. None stands for all.
    pub filters: Vec<String>,
    pub fix: bool,
    /// Whether a directory without a config takes the nearest one above it.
    pub inherits_config: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CallModuleType {
    All,
    #[default]
    Local,
    None,
}

impl CallModuleType {
    pub const NAMES: [(&str, Self); 3] = [("all", Self::All), ("local", Self::Local), ("none", Self::None)];
}

#[derive(Default)]
pub(crate) struct Config {
    pub(crate) format: Option<Format>,
    pub(crate) force: bool,
    pub(crate) call_module_type: CallModuleType,
    pub(crate) disabled_by_default: bool,
    pub(crate) plugin_dir: Option<String>,
    pub(crate) var_files: Vec<String>,
    pub(crate) variables: Vec<String>,
    /// The sources of the root's calls that are not followed.
    pub(crate) ignored_modules: Vec<String>,
    pub(crate) rules: BTreeMap<SmolStr, RuleConfig>,
    pub(crate) plugins: BTreeMap<SmolStr, Plugin>,
    pub(crate) warnings: Diagnostics,
}

#[derive(Default)]
pub(crate) struct RuleConfig {
    pub(crate) enabled: bool,
    pub(crate) options: Options,
    /// `None` when only a flag names the rule.
    pub(crate) label: Option<Span>,
}

/// What holds when no block says otherwise.
const IMPLIED: &str = "plugin \"terraform\" {\n  enabled = true\n  preset  = \"recommended\"\n}\n";

const LITERAL: &JsonSchema = &JsonSchema { blocks: &[], strings: |_| JsonStrings::Literal };
const BLOCKS: [JsonBlock; 4] = [
    JsonBlock { kind: "tflint", labels: 0, body: LITERAL },
    JsonBlock { kind: "config", labels: 0, body: LITERAL },
    JsonBlock { kind: "rule", labels: 1, body: LITERAL },
    JsonBlock { kind: "plugin", labels: 1, body: LITERAL },
];

impl Config {
    fn new(file: Option<&SourceFile>, flags: &Flags, sources: &Sources) -> Result<Self, Diagnostics> {
        let mut config = Self::default();
        if let Some(file) = file {
            config.read(file)?;
        }
        if config.disabled_by_default {
            config.plugins.entry("terraform".into()).or_insert_with(Plugin::enabled);
        } else if !config.plugins.contains_key("terraform") {
            config.read(&sources.add("<default config>", IMPLIED))?;
        }
        config.apply(flags);
        Ok(config)
    }

    fn read(&mut self, file: &SourceFile) -> Result<(), Diagnostics> {
        let is_json = file.name.ends_with(".json");
        let (body, errors) = module::parse_by_name(file, &JsonSchema::new(&BLOCKS));
        errors.or(())?;
        // A config for a later release should be refused for that, and not for what is new in it.
        for block in body.blocks_of("tflint") {
            self.warnings.extend(check_version(&Options::new(block, is_json))?);
        }
        let mut errors = Diagnostics::default();
        for name in body.attributes.iter().map(|attribute| &attribute.name) {
            let error = Diagnostic::error(format!("Unknown argument `{}`", name.text), name.span);
            errors.push(error.help("Settings belong in a `config` block."));
        }
        for block in &body.blocks {
            errors.absorb(self.add(block, Options::new(block, is_json)));
        }
        errors.or(())
    }

    fn add(&mut self, block: &Block, mut options: Options) -> Result<(), Diagnostics> {
        match (block.kind.text.as_str(), &block.labels[..]) {
            ("tflint", []) => {}
            ("config", []) => self.set(&options)?,
            ("rule", [name]) => {
                let rule = RuleConfig { enabled: options.take_enabled()?, options, label: Some(name.span) };
                self.rules.insert(name.text.clone(), rule);
            }
            ("plugin", [name]) => drop(self.plugins.insert(name.text.clone(), Plugin::decode(options)?)),
            (kind, _) => {
                let help = "There are `tflint { }`, `config { }`, `rule \"NAME\" { }` and `plugin \"NAME\" { }`.";
                return Err(Diagnostic::error(format!("Invalid `{kind}` block"), block.header_span())
                    .help(help)
                    .into());
            }
        }
        Ok(())
    }

    fn set(&mut self, options: &Options) -> Result<(), Diagnostics> {
        if options.body.attribute("module").is_some() {
            return Err(options.invalid("module", "TFLint has dropped it. Set `call_module_type` instead."));
        }
        options.refuse_all_but(&[
            "format",
            "force",
            "call_module_type",
            "disabled_by_default",
            "plugin_dir",
            "varfile",
            "variables",
            "ignore_module",
        ])?;
        if options.text("format")?.is_some_and(|format| !format.is_empty()) {
            self.format = options.choice("format", &Format::NAMES)?;
        }
        self.force = options.flag("force")?.unwrap_or(self.force);
        self.call_module_type =
            options.choice("call_module_type", &CallModuleType::NAMES)?.unwrap_or(self.call_module_type);
        self.disabled_by_default = options.flag("disabled_by_default")?.unwrap_or(self.disabled_by_default);
        self.plugin_dir = options.text("plugin_dir")?.filter(|dir| !dir.is_empty()).or(self.plugin_dir.take());
        self.var_files.extend(options.texts("varfile")?.unwrap_or_default());
        self.variables.extend(options.texts("variables")?.unwrap_or_default());
        if let Some(modules) = options.value("ignore_module", &Type::map(Type::Bool))? {
            let ignored = modules.entries().into_iter().flatten().filter(|(_, flag)| flag.as_bool() == Some(true));
            self.ignored_modules.extend(ignored.map(|(source, _)| source.to_string()));
        }
        Ok(())
    }

    fn apply(&mut self, flags: &Flags) {
        self.call_module_type = flags.call_module_type.unwrap_or(self.call_module_type);
        self.disabled_by_default |= !flags.only.is_empty();
        self.ignored_modules.extend(flags.ignore_modules.iter().cloned());
        for (names, enabled) in [(&flags.only, true), (&flags.enable_rules, true), (&flags.disable_rules, false)] {
            names.iter().for_each(|name| self.rules.entry(name.into()).or_default().enabled = enabled);
        }
        for name in &flags.enable_plugins {
            self.plugins.entry(name.into()).or_default().enabled = true;
        }
    }
}

fn check_version(options: &Options) -> Result<Option<Diagnostic>, Diagnostics> {
    let Some(text) = options.text("required_version")? else { return Ok(None) };
    let wanted = text.parse().map_err(|error| options.invalid("required_version", eval::sentence(error)))?;
    require_tflint(&wanted, "The config", Some(options.span("required_version")))
}

/// Fails when `who` needs a later TFLint than Terrane matches. Wanting an earlier one only gives a warning.
pub(crate) fn require_tflint(
    wanted: &Constraint,
    who: &str,
    span: Option<Span>,
) -> Result<Option<Diagnostic>, Diagnostics> {
    let matched: Version = TFLINT_VERSION.parse().expect("the constant is a version");
    let summary = format!("{who} asks for TFLint {wanted}, and Terrane matches {TFLINT_VERSION}");
    if !wanted.is_reached_by(&matched) {
        return Err(Diagnostic::error(summary, span).into());
    }
    Ok((!wanted.allows(&matched)).then(|| Diagnostic::warning(summary, span)))
}
