//! Which engine a unit uses, and what it is. It is started for its version only when something depends on that.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use diag::Diagnostic;
use module::Engine;
use parking_lot::Mutex;
use paths::AbsPath;
use source::{Constraint, Version};
use unit::Options;

use crate::job::Job;
use crate::process::{Judged, Wiring};
use crate::{Error, Level, Role, Runner};

/// The version of Terragrunt that Terrane behaves as.
pub const TERRAGRUNT_VERSION: &str = "1.0.6";

/// A version manager makes one name stand for a different program below each of these.
const VERSION_FILES: [&str; 5] =
    [".opentofu-version", ".terraform-version", ".tool-versions", "mise.toml", ".mise.toml"];

#[derive(Default)]
pub(crate) struct Engines {
    default: OnceLock<&'static str>,
    releases: Mutex<HashMap<(String, Option<AbsPath>), Release>>,
    /// The upper bounds on Terragrunt's version that the user has been told about.
    exceeded: Mutex<HashSet<String>>,
}

#[derive(Clone)]
struct Release {
    product: String,
    version: Version,
}

impl Runner<'_> {
    /// Outside a unit, where the program's name has to tell.
    pub(crate) fn default_engine(&self) -> Engine {
        engine_named(&self.engine_for(&Options::default()))
    }

    pub(crate) fn engine_for(&self, options: &Options) -> String {
        let default = || if self.is_on_path("tofu") { "tofu" } else { "terraform" };
        let chosen =
            [&self.settings.engine, &options.terraform_binary].into_iter().flatten().find(|name| !name.is_empty());
        chosen.cloned().unwrap_or_else(|| (*self.engines.default.get_or_init(default)).to_owned())
    }

    pub(crate) fn is_on_path(&self, program: &str) -> bool {
        // Windows spells it `Path`.
        let is_path = |name: &str| if cfg!(windows) { name.eq_ignore_ascii_case("PATH") } else { name == "PATH" };
        let path = self.environment().iter().find(|(name, _)| is_path(name)).map_or("", |(_, value)| value);
        let name = format!("{program}{}", std::env::consts::EXE_SUFFIX);
        std::env::split_paths(path).any(|dir| dir.join(&name).is_file())
    }
}

impl Job<'_> {
    pub(crate) fn check_versions(&self) -> Result<(), Error> {
        let options = &self.config.options;
        let refusal = |text: String| Error::from(Diagnostic::error(format!("{}: {text}", self.config.path), None));
        let constraint = |text: &Option<String>| {
            let text = text.as_deref().filter(|text| !text.is_empty());
            text.map(str::parse::<Constraint>).transpose().map_err(|error| refusal(error.to_string()))
        };
        if let Some(wanted) = constraint(&options.terragrunt_version_constraint)?
            && let Ok(ours) = TERRAGRUNT_VERSION.parse()
            && !wanted.allows(&ours)
        {
            let fault =
                format!("`terragrunt_version_constraint` is `{wanted}`, and Terrane behaves as Terragrunt {ours}");
            if !wanted.is_reached_by(&ours) {
                return Err(refusal(fault));
            } else if self.runner.engines.exceeded.lock().insert(wanted.to_string()) {
                self.say(Level::Warn, format_args!("{fault}. It also accepts what older versions did"));
            }
        }
        if let Some(wanted) = constraint(&options.terraform_version_constraint)?
            && let Release { product, version } = self.release()?
            && !wanted.allows(&version)
        {
            return Err(refusal(format!(
                "`terraform_version_constraint` is `{wanted}`, and the engine is {product} {version}"
            )));
        }
        Ok(())
    }

    pub(crate) fn is_opentofu_since(&self, version: &Version) -> bool {
        self.release().is_ok_and(|release| release.product == "OpenTofu" && release.version >= *version)
    }

    pub(crate) fn engine_kind(&self) -> Engine {
        let asked = || engine_named(&self.release().map_or_else(|_| self.engine.clone(), |release| release.product));
        let search_path = self.variable(&self.environment, "PATH").unwrap_or_default();
        provider::identify_engine(&self.engine, &self.dir, search_path).unwrap_or_else(asked)
    }

    fn release(&self) -> Result<Release, Error> {
        let pins_version = |dir: &AbsPath| VERSION_FILES.iter().any(|name| dir.join(name).as_path().exists());
        let key = (self.engine.clone(), self.dir.ancestors().find(pins_version));
        let mut releases = self.runner.engines.releases.lock();
        if let Some(release) = releases.get(&key) {
            return Ok(release.clone());
        }
        let (mut environment, arguments) = (self.environment.clone(), ["-version".to_owned()]);
        environment.extend(["TF_CLI_ARGS", "TF_CLI_ARGS_version"].map(|name| (name.to_owned(), String::new())));
        let process = self.process(&self.engine, &arguments, Role::EngineData, &self.dir, &environment);
        let ended =
            process.wired(Wiring::Captured).run(self.runner)?.success(|| format!("`{} -version`", self.engine))?;
        let release = String::from_utf8_lossy(&ended.stdout).lines().find_map(|line| {
            let mut words = line.split([' ', '-', '+']);
            Some(Release { product: words.next()?.to_owned(), version: words.next()?.parse().ok()? })
        });
        let release =
            release.ok_or_else(|| Diagnostic::error(format!("`{} -version` names no version", self.engine), None))?;
        releases.insert(key, release.clone());
        Ok(release)
    }
}

/// By the name of a product, or the path of a program.
pub(crate) fn engine_named(name: &str) -> Engine {
    let name = name.rsplit(std::path::is_separator).next().unwrap_or(name);
    if name.to_lowercase().starts_with("terraform") { Engine::Terraform } else { Engine::OpenTofu }
}
