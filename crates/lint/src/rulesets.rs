//! The rules that a config turns on: Terrane's own, and those of plugins.

use diag::{Diagnostic, Diagnostics};
use paths::AbsPath;
use rustc_hash::FxHashMap;

use crate::config::{Config, Found, Options, Plugin};
use crate::host::Lease;
use crate::rules::{Preset, RULES, RULESET_SOURCE, RULESET_VERSION, Rule};
use crate::{Context, Linter};

pub(crate) struct Rulesets<'a> {
    /// `None` when the bundled ruleset is off, or a plugin takes its place.
    pub(crate) bundled: Option<Vec<&'static Rule>>,
    pub(crate) plugins: Vec<Lease<'a>>,
}

impl<'a> Rulesets<'a> {
    pub(crate) fn start(linter: &'a Linter, found: &Found, warnings: &mut Diagnostics) -> Result<Self, Diagnostics> {
        let config = &found.config;
        let mut rulesets = Self { bundled: None, plugins: Vec::new() };
        for (name, plugin) in config.plugins.iter().filter(|(_, plugin)| plugin.enabled) {
            let path = program(&linter.context, found, name, plugin);
            if path.as_path().is_file() {
                rulesets.plugins.push(linter.host.lease(linter, found, name, path, warnings)?);
            } else if is_bundled(name, plugin) {
                rulesets.bundled = Some(chosen_rules(config, &plugin.options, &linter.flags.only)?);
            } else {
                let advice = if plugin.release.is_some() { " Run `terrane lint --init`." } else { "" };
                let error = Diagnostic::error(format!("The plugin `{name}` is not installed"), plugin.options.header);
                return Err(error.help(format!("There is no {path}.{advice}")).into());
            }
        }
        rulesets.check_names(config)?;
        Ok(rulesets)
    }

    pub(crate) fn versions(&self) -> Vec<(String, String)> {
        let bundled = self.bundled.iter().map(|_| ("terraform".to_owned(), format!("{RULESET_VERSION}-bundled")));
        bundled.chain(self.plugins.iter().map(|it| (it.about().name.clone(), it.about().version.clone()))).collect()
    }

    /// Each rule must be in one ruleset.
    fn check_names(&self, config: &Config) -> Result<(), Diagnostics> {
        let bundled = self.bundled.iter().flat_map(|_| RULES).map(|rule| (rule.name, "terraform"));
        let abouts = self.plugins.iter().map(Lease::about);
        let hosted = abouts.flat_map(|about| about.rules.iter().map(|rule| (rule.as_str(), about.name.as_str())));
        let mut owners = FxHashMap::default();
        for (rule, owner) in bundled.chain(hosted) {
            if let Some(other) = owners.insert(rule, owner) {
                let summary = format!("The rulesets `{other}` and `{owner}` both have a rule `{rule}`");
                return Err(Diagnostic::error(summary, None).into());
            }
        }
        let unknown =
            config.rules.iter().filter(|(name, _)| !owners.contains_key(name.as_str())).map(|(name, rule)| {
                let error = Diagnostic::error(format!("There is no rule `{name}`"), rule.label);
                error.help("Is its plugin enabled?").suggest(name, owners.keys().copied())
            });
        unknown.collect::<Diagnostics>().or(())
    }
}

/// Whether Terrane's own rules are what the block asks for.
pub(crate) fn is_bundled(name: &str, plugin: &Plugin) -> bool {
    name == "terraform"
        && plugin.release.as_ref().is_none_or(|it| it.source() == RULESET_SOURCE && it.version == RULESET_VERSION)
}

/// Where the plugin is when it is installed.
pub(crate) fn program(context: &Context, found: &Found, name: &str, plugin: &Plugin) -> AbsPath {
    const DIR: &str = ".tflint.d/plugins";
    let Found { config, base } = found;
    let in_home = |path: &str| context.home().unwrap_or_else(|| base.clone()).join(path);
    let dir = match (config.plugin_dir.as_deref(), context.variable("TFLINT_PLUGIN_DIR")) {
        (Some(dir), _) => dir.strip_prefix("~/").map_or_else(|| base.join(dir), in_home),
        (None, Some(dir)) => base.join(dir),
        (None, None) => Some(base.join(DIR)).filter(|dir| dir.as_path().exists()).unwrap_or_else(|| in_home(DIR)),
    };
    let dir = plugin.release.as_ref().map_or(dir.clone(), |release| dir.join(&release.source()).join(&release.version));
    dir.join(&format!("tflint-ruleset-{name}{}", std::env::consts::EXE_SUFFIX))
}

fn chosen_rules(config: &Config, options: &Options, only: &[String]) -> Result<Vec<&'static Rule>, Diagnostics> {
    options.refuse_all_but(&["preset"])?;
    let preset = options.choice("preset", &[("recommended", Preset::Recommended), ("all", Preset::All)])?;
    let preset = preset.or((!config.disabled_by_default).then_some(Preset::All));
    let is_chosen = |rule: &&Rule| match config.rules.get(rule.name) {
        _ if !only.is_empty() => only.iter().any(|name| name == rule.name),
        Some(own) => own.enabled,
        None => Some(rule.preset) <= preset,
    };
    let chosen: Vec<_> = RULES.iter().copied().filter(is_chosen).collect();
    for rule in chosen.iter().filter(|rule| !rule.options.is_empty()) {
        config.rules.get(rule.name).iter().try_for_each(|own| own.options.refuse_all_but(rule.options))?;
    }
    Ok(chosen)
}
