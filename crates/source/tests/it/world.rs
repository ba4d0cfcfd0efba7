//! A temporary home, and a user who fetches into it.

use std::process::{Command, Output};
use std::{fs, io};

use cloud::Environment;
use paths::AbsPath;
use tempfile::TempDir;
use terrane_source::{Caller, Progress, Source, Store, find_subdir};

pub(crate) struct World {
    home: TempDir,
    environment: Environment,
}

impl World {
    pub(crate) fn new() -> Self {
        let world = Self { home: TempDir::new().unwrap(), environment: Environment::new() };
        let settings = "'user.name=T' 'user.email=t@example.com' 'protocol.file.allow=always'";
        let home = world.dir().to_string();
        world.with("HOME", &home).with("PATH", &std::env::var("PATH").unwrap()).with("GIT_CONFIG_PARAMETERS", settings)
    }

    /// With a repository `origin` whose `file` says `one` at the tag `v1` and `two` on `main`.
    pub(crate) fn with_repository() -> Self {
        let world = Self::new();
        world.shell("git init -qb main origin && cd origin && echo one >file && git add . && git commit -qm 1");
        world.shell("cd origin && git tag -am v1 v1 && echo two >file && git commit -qam 2");
        world
    }

    pub(crate) fn with(mut self, variable: &str, value: &str) -> Self {
        self.environment.insert(variable.to_owned(), value.to_owned());
        self
    }

    pub(crate) fn dir(&self) -> AbsPath {
        AbsPath::new(self.home.path()).unwrap()
    }

    pub(crate) fn write(&self, file: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.dir().join(file).dir()).unwrap();
        fs::write(self.dir().join(file), contents).unwrap();
    }

    pub(crate) fn shell(&self, script: &str) -> String {
        let mut shell = Command::new("sh");
        let output =
            shell.args(["-ec", script]).current_dir(self.dir()).env_clear().envs(&self.environment).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    /// The store as a new process has it.
    pub(crate) fn store(&self) -> Store {
        self.store_in("cache")
    }

    pub(crate) fn store_in(&self, dir: &str) -> Store {
        Store::new(&[("TERRANE_CACHE_DIR".to_owned(), self.dir().join(dir).to_string())].into())
    }

    /// The text of `file` in the module of a unit's source, or the error.
    pub(crate) fn read(&self, source: &str) -> String {
        self.read_from(&self.store(), source)
    }

    pub(crate) fn read_from(&self, store: &Store, source: &str) -> String {
        let source = Source::parse(source, &self.dir()).unwrap();
        match store.fetch(&source, self).and_then(|package| find_subdir(&package, &source.subdir)) {
            Ok(dir) => fs::read_to_string(dir.join("file")).unwrap().trim().to_owned(),
            Err(error) => error.to_string(),
        }
    }
}

impl Caller for World {
    fn client(&self) -> cloud::Client {
        cloud::Client::new(self.environment.clone())
    }

    fn launch(&self, command: &mut Command) -> io::Result<Output> {
        let is_set = |name: &str| command.get_envs().any(|(own, _)| own == name);
        let added: Vec<_> = self.environment.iter().filter(|(name, _)| !is_set(name)).collect();
        command.envs(added).output()
    }

    fn is_opentofu(&self) -> bool {
        true
    }

    fn report(&self, _: &str, _: Progress) -> io::Result<()> {
        Ok(())
    }
}
