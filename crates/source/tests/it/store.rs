use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use paths::AbsPath;
use tempfile::TempDir;
use terrane_source::{Source, Store};

/// A repository `origin` whose `file` says `one` at the tag `v1` and `two` on `main`.
struct World(TempDir);

impl World {
    fn new() -> Self {
        let world = Self(TempDir::new().expect("a temporary directory"));
        world.shell("git init -qb main origin && cd origin && echo one >file && git add . && git commit -qm 1");
        world.shell("cd origin && git tag -am v1 v1 && echo two >file && git commit -qam 2");
        world
    }

    fn dir(&self) -> AbsPath {
        AbsPath::new(self.0.path()).expect("an absolute path")
    }

    fn shell(&self, script: &str) -> String {
        let output = isolate(Command::new("sh").args(["-c", script]).current_dir(self.dir())).output().expect("sh");
        assert!(output.status.success(), "{output:?}");
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    fn store(&self, dir: &str) -> Store {
        Store::new(&BTreeMap::from([("TERRANE_CACHE_DIR".to_owned(), self.dir().join(dir).to_string())]))
    }

    /// The text of `file` in the package, or the error.
    fn read(&self, store: &Store, source: &str, file: &str) -> String {
        let source = Source::parse(source, &self.dir()).expect("a valid source");
        match store.fetch(&source, &|command| isolate(command).output()) {
            Ok(dir) => fs::read_to_string(dir.join(file)).expect("the file").trim().to_owned(),
            Err(error) => error.to_string(),
        }
    }
}

fn isolate(command: &mut Command) -> &mut Command {
    let settings = "'user.name=T' 'user.email=t@example.com' 'protocol.file.allow=always'";
    command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_PARAMETERS", settings).env("LC_ALL", "C")
}

#[test]
fn refs_of_every_kind() {
    let world = World::new();
    let first = world.shell("git -C origin rev-parse HEAD~");
    for (query, expected) in [
        ("ref=main&depth=1", "two"),
        (&format!("ref={}", &first[..8]), "one"),
        (&format!("ref={first}"), "one"),
        ("ref=v1", "one"),
        ("ref=origin/main", "two"),
        ("", "two"),
        ("ref=v9", "git failed: fatal: couldn't find remote ref v9"),
        ("ref=abcdef12", "the repository has no branch, tag or commit `abcdef12`"),
        ("ref=--verbose", "the `ref` parameter is not valid"),
    ] {
        assert_eq!(world.read(&world.store("cache"), &format!("git::./origin?{query}"), "file"), expected, "{query}");
    }
}

#[test]
fn a_branch_moves_between_runs_and_a_commit_needs_no_remote() {
    let world = World::new();
    let store = world.store("cache");
    assert_eq!(world.read(&store, "git::./origin?ref=main", "file"), "two");
    let commit = world.shell("cd origin && echo three >file && git commit -qam 3 && git rev-parse HEAD");
    assert_eq!(world.read(&store, "git::./origin?ref=main", "file"), "two");
    assert_eq!(world.read(&world.store("cache"), "git::./origin?ref=main", "file"), "three");
    world.shell("rm -rf origin");
    assert_eq!(world.read(&world.store("cache"), &format!("git::./origin?ref={commit}"), "file"), "three");
}

#[test]
fn submodules_are_fetched() {
    let world = World::new();
    world.shell("git init -q outer && cd outer && git submodule -q add ../origin inner && git commit -qm 1");
    assert_eq!(world.read(&world.store("cache"), "git::./outer", "inner/file"), "two");
}

#[test]
fn stores_share_a_directory_and_do_without_one() {
    let world = World::new();
    std::thread::scope(|scope| {
        for dir in ["cache", "cache", "cache", "origin/file/no-directory"] {
            scope.spawn(|| assert_eq!(world.read(&world.store(dir), "git::./origin?ref=v1", "file"), "one"));
        }
    });
}
