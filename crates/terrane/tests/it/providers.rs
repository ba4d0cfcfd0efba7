//! The provider host and the provider store, with both engines. The real providers have small schemas and speak
//! protocol 5, so a made-up one stands beside them.
#![cfg(unix)]

mod fake;
mod host;
mod store;

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use crate::harness::{Output, Repo};

#[derive(Clone, Copy, PartialEq)]
enum Engine {
    Tofu,
    Terraform,
}

/// Switches off both the host and the store.
const BARE: &str = "TG_NO_PROVIDER_HOST=true TG_NO_AUTO_PROVIDER_CACHE_DIR=true";

/// A repository whose engine installs from a mirror: `fake` from an archive, and the real providers as links.
struct Lab {
    repo: Repo,
    engine: Engine,
}

impl Engine {
    fn program(self) -> &'static str {
        if self == Self::Tofu { "tofu" } else { "terraform" }
    }

    fn registry(self) -> &'static str {
        if self == Self::Tofu { "registry.opentofu.org" } else { "registry.terraform.io" }
    }
}

impl Lab {
    fn new(engine: Engine, protocol: u32, files: &str) -> Self {
        let lab = Self { repo: Repo::new(files), engine };
        lab.publish("1.0.0", protocol);
        let mirrors = BTreeSet::from([lab.repo.path("../mirror"), mirror_with("local"), mirror_with("random")]);
        let mirrors: String = mirrors.iter().map(|path| format!("filesystem_mirror {{ path = {path:?} }}\n")).collect();
        let settings = format!("provider_installation {{\n{mirrors}}}\n");
        fs::write(lab.repo.path("../home/.terraformrc"), settings).unwrap();
        lab
    }

    fn publish(&self, version: &str, protocol: u32) {
        let dir = self.repo.path(&format!("../mirror/{}/hashicorp/fake", self.engine.registry()));
        fake::publish(&dir, version, protocol);
    }

    fn command(&self, line: &str) -> std::process::Command {
        let mut command = self.repo.command("", line);
        command.env("TG_TF_PATH", self.engine.program()).env("TG_NON_INTERACTIVE", "true").env("TG_NO_COLOR", "true");
        command.env("TF_DISABLE_PLUGIN_TLS", "1").env("FAKE_LOG", self.repo.path("../log"));
        command
    }

    fn run(&self, line: &str) -> Output {
        self.repo.finish(self.command(line), "")
    }

    /// What the made-up provider has noted since the last call, an event a line.
    fn events(&self) -> String {
        let events = fs::read_to_string(self.repo.path("../log")).unwrap_or_default();
        fs::write(self.repo.path("../log"), "").unwrap();
        events
    }

    /// A file or a directory in the working directory of the unit in `unit`.
    fn in_working_dir(&self, unit: &str, path: &str) -> PathBuf {
        let info = self.run(&format!("info print --working-dir {unit}")).exits(0).stdout;
        let info: serde_json::Value = serde_json::from_str(&info).unwrap();
        self.repo.path(info["working_dir"].as_str().unwrap().trim_start_matches("[ROOT]").trim_matches('/')).join(path)
    }
}

/// A package from conda-forge keeps its provider beside `bin`, under Terraform's host whichever engine uses it.
pub(crate) fn mirror_with(name: &str) -> PathBuf {
    let path = std::env::var_os("PATH").unwrap();
    let mut mirrors = std::env::split_paths(&path).map(|bin| bin.with_file_name("plugins"));
    let found = mirrors.find(|mirror| mirror.join("registry.terraform.io/hashicorp").join(name).is_dir());
    found.unwrap_or_else(|| panic!("the {name} provider is missing: run the tests with `cargo xtask test`"))
}

/// Runs `check` for both engines at once.
fn with_both_engines(check: impl Fn(Engine) + Sync) {
    std::thread::scope(|scope| {
        scope.spawn(|| check(Engine::Tofu));
        check(Engine::Terraform);
    });
}
