//! Where and how an engine is about to run.

use std::fs;

use module::Engine;
use paths::AbsPath;

use crate::{Doubt, notes};

/// Names the providers that the engine neither installs, checks nor starts.
pub(crate) const REATTACH: &str = "TF_REATTACH_PROVIDERS";

pub struct Site<'a> {
    /// The engine's name or path.
    pub program: &'a str,
    pub dir: &'a AbsPath,
    pub data_dir: AbsPath,
    /// Has all of the engine's variables.
    pub client: &'a cloud::Client,
    pub store: &'a source::Store,
}

impl Site<'_> {
    /// `None` also when it is empty.
    pub(crate) fn variable(&self, name: &str) -> Option<&str> {
        self.client.variable(&[name])
    }

    /// Those that are not empty, by name.
    pub(crate) fn variables(&self) -> impl Iterator<Item = (&str, &str)> {
        let all = self.client.environment().iter().map(|(name, value)| (name.as_str(), value.as_str()));
        all.filter(|(_, value)| !value.is_empty())
    }

    /// A digest of the user's settings that say where providers come from. Fails when the user runs some of their own.
    pub(crate) fn installation_settings(&self, engine: Engine) -> Result<String, Doubt> {
        if self.variable(REATTACH).is_some() {
            return Err(format!("{REATTACH} is set").into());
        }
        let paths = source::cli_config_files(self.client, engine == Engine::OpenTofu);
        let files = paths.into_iter().filter_map(|path| fs::read(self.dir.as_path().join(path)).ok());
        let mut texts: Vec<_> = files.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect();
        if texts.iter().any(|text| text.contains("dev_overrides")) {
            return Err("the engine's configuration has `dev_overrides`".into());
        }
        texts.retain(|text| ["provider_installation", "plugin_cache", "services"].iter().any(|it| text.contains(it)));
        texts.extend(self.variable("TF_PLUGIN_CACHE_DIR").map(str::to_owned));
        Ok(notes::digest(texts))
    }

    /// Whether there are test files, whose modules the engine reads too in `init` and `validate`.
    pub(crate) fn has_tests(&self) -> bool {
        let mut names = names_in(self.dir).into_iter().chain(names_in(&self.dir.join("tests")));
        names.any(|name| name.contains(".tftest.") || name.contains(".tofutest."))
    }

    /// Lets the engine's heap grow to three times its live size instead of twice, which saves a tenth of a small plan's
    /// time. More saves little, and a large plan could run out of memory.
    pub(crate) fn fewer_collections(&self) -> Option<(String, String)> {
        let is_tuned = self.variable("GOGC").is_some() || self.variable("GOMEMLIMIT").is_some();
        (!is_tuned).then(|| ("GOGC".to_owned(), "200".to_owned()))
    }
}

/// The value of [`REATTACH`], from each provider's address, protocol and socket.
pub(crate) fn reattach<'a>(providers: impl Iterator<Item = (&'a str, u32, &'a str)>) -> (String, String) {
    let entries = providers.map(|(address, protocol, socket)| {
        let entry = serde_json::json!({
            "Protocol": "grpc",
            "ProtocolVersion": protocol,
            "Pid": std::process::id(),
            // Without this, the engine kills that process when it is done.
            "Test": true,
            "Addr": { "Network": "unix", "String": socket },
        });
        (address.to_owned(), entry)
    });
    (REATTACH.to_owned(), serde_json::Value::Object(entries.collect()).to_string())
}

/// Sorted. A directory that cannot be read has none.
pub(crate) fn names_in(dir: &AbsPath) -> Vec<String> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort_unstable();
    names
}
