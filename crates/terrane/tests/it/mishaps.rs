//! Runs that are killed, find no room, or meet. The next run must leave what an undisturbed one does.
//!
//! A limit on the size of files stands for the first two: the write that passes it kills the writer, or fails if the
//! signal is ignored. Each scenario has files of several sizes, so that each limit strikes at another step.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::harness::Repo;

/// `pad N` prints a comment of N KiB. The engine only writes a lock file, whatever the limit.
const PRELUDE: &str = r#"
    pad() { printf '# '; printf "%0$(($1 * 1024))d\n" 0; }
    git() { command git -c user.name=t -c user.email=t@example.com -C ../origin "$@"; }
    rm -rf ./* ./.terra* ../home/.cache ../tmp; mkdir ../tmp
    if ! [ -d ../origin ]; then
        mkdir ../origin; pad 3 >../origin/main.tf; touch ../origin/terragrunt.hcl; git init -qb main; git add .; git commit -qm first
        git archive -o ../module.tar.gz HEAD
        pad 60 >../lock
        printf '#!/bin/sh\nulimit -Sf "$(ulimit -Hf)"; [ $1 != init ] || cp "$HOME/../lock" .terraform.lock.hcl\n' >../engine
        chmod +x ../engine
    fi
"#;

/// A command, and a script that makes its input.
const SCENARIOS: [(&str, &str); 4] = [
    (
        "plan --tf-path ../engine",
        r#"
        generate() { printf 'generate "%s" {\npath = "%s.tf"\nif_exists = "%s"\ndisable_signature = true\ncontents = "%s"\n}\n' $1 $1 $1 "$(pad $2)"; }
        echo "terraform { source = \"git::file://$PWD/../origin?ref=main\" }" >terragrunt.hcl
        { generate error 5; generate skip 10; } >.included.hcl
        echo 'include { path = ".included.hcl" }' >>terragrunt.hcl
        printf '{"version": 4, "serial": 1, "lineage": "%s"}' "$(pad 20)" >terraform.tfstate
        pad 1 >.terraform.lock.hcl
        "#,
    ),
    (
        "get",
        r#"
        printf 'module "a" { source = "git::file://%s" }\nmodule "b" { source = "%s" }\n' $PWD/../origin $PWD/../module.tar.gz >main.tf
        "#,
    ),
    (
        "stack generate",
        r#"
        printf 'unit "a" {\nsource = "../origin"\npath = "a"\nvalues = { a = "%s" }\n}\n' "$(pad 10)" >terragrunt.stack.hcl
        "#,
    ),
    ("hcl fmt", "for size in 1 5 20; do { echo a=1; pad $size; } >$size.hcl; done"),
];

struct Scene {
    repo: Repo,
    line: String,
    script: &'static str,
    before: Files,
    after: Files,
}

type Files = BTreeMap<String, Vec<u8>>;

impl Scene {
    fn new((line, script): (&str, &'static str)) -> Self {
        let repo = Repo::new("");
        let line = line.replace("../", repo.path("../").to_str().unwrap());
        let mut scene = Self { repo, line, script, before: Files::new(), after: Files::new() };
        scene.reset();
        scene.before = scene.files();
        scene.shell("terrane").exits(0);
        scene.after = scene.files();
        scene
    }

    fn reset(&self) {
        self.shell(&format!("{PRELUDE}{}", self.script)).exits(0);
    }

    /// In `script`, `terrane` runs the scenario's command.
    fn shell(&self, script: &str) -> crate::harness::Output {
        let mut shell = self.repo.command_of("sh".as_ref(), "", "-ec");
        shell.arg(format!("terrane() {{ \"$TERRANE\" {}; }}\n{script}", self.line));
        shell.env("TERRANE", env!("CARGO_BIN_EXE_terrane")).env("TMPDIR", self.repo.path("../tmp"));
        self.repo.finish(shell, "")
    }

    /// Those of the repository and the temporary directory, and what is unfinished in the store.
    fn files(&self) -> Files {
        let mut files = Files::new();
        ["../home", "../tmp", ""].iter().for_each(|dir| add_files(&self.repo.path(dir), dir, &mut files));
        let is_unfinished = |path: &str| ["/.tmp", "/.terrane-", "/tmp_", ".lock"].iter().any(|it| path.contains(it));
        files.retain(|path, _| !path.starts_with("../home") || is_unfinished(path));
        files
    }

    #[track_caller]
    fn recovers(&self, mishap: &str) {
        let left = self.files();
        for (path, before) in &self.before {
            let is_whole = [Some(before), self.after.get(path)].contains(&left.get(path));
            assert!(is_whole, "{path} is damaged by `{}` after {mishap}", self.line);
        }
        self.shell("terrane").exits(0);
        let now = self.files();
        let differing: Vec<_> =
            now.keys().chain(self.after.keys()).filter(|it| now.get(*it) != self.after.get(*it)).collect();
        assert!(differing.is_empty(), "`{}` after {mishap}: {differing:?}", self.line);
    }
}

fn add_files(dir: &Path, name: &str, files: &mut Files) {
    for entry in fs::read_dir(dir).unwrap().map(Result::unwrap) {
        let name = format!("{name}/{}", entry.file_name().display());
        if entry.file_type().unwrap().is_dir() {
            add_files(&entry.path(), &name, files);
        } else {
            files.insert(name, fs::read(entry.path()).unwrap());
        }
    }
}

fn check_with_limits(prelude: &str, is_expected: fn(Option<i32>) -> bool) {
    for scene in SCENARIOS.map(Scene::new) {
        // In blocks of 512 bytes, until there is room for everything.
        for limit in [0, 4, 8, 16, 32, 64, 256] {
            scene.reset();
            let mishap = format!("{prelude} ulimit -c 0; ulimit -Sf {limit}; terrane");
            let ended = scene.shell(&mishap);
            if ended.status == Some(0) && limit > 0 {
                break;
            }
            assert!(is_expected(ended.status), "{ended}");
            scene.recovers(&mishap);
        }
    }
}

#[test]
fn a_kill_in_the_middle_of_a_write_damages_nothing() {
    // Git may be the one that is killed.
    check_with_limits("", |status| status.is_none_or(|status| status == 1 || status > 128));
}

#[test]
fn a_write_that_finds_no_room_is_an_error_and_damages_nothing() {
    check_with_limits("trap '' XFSZ;", |status| status == Some(1));
}

#[test]
fn runs_that_meet_all_succeed() {
    for scene in SCENARIOS.map(Scene::new) {
        scene.reset();
        let all = r#"
            for _ in 1 2 3 4; do terrane & started="$started $!"; done
            "$TERRANE" cache prune --keep-days 0 2>&1 | grep -v 'another process' | grep error && exit 1
            for id in $started; do wait $id; done
        "#;
        scene.shell(all).exits(0);
        scene.recovers("four at once");
    }
}

#[test]
fn the_locks_of_a_killed_git_do_not_block() {
    let scene = Scene::new(SCENARIOS[1]);
    let script = r#"
        for name in $(find ../home -path '*/refs/fetched/*' -type f); do touch $name.lock; done
        find ../home -name '*.lock' | grep -q .
        git -c user.name=t -c user.email=t@example.com -C ../origin commit -qm second --allow-empty
        rm -r .terraform
    "#;
    scene.shell(script).exits(0);
    scene.recovers("a killed git");
}

#[test]
fn what_a_killed_generation_began_is_withdrawn_too() {
    let repo = Repo::new(&format!("-- unit/terragrunt.hcl\n-- unit/z.tf\n{}", "# padding\n".repeat(5000)));
    repo.write("-- s/terragrunt.stack.hcl\nunit \"a\" {\nsource = \"../unit\"\npath = \"a\"\nno_dot_terragrunt_stack = true\n}");
    let mut shell = repo.command_of("sh".as_ref(), "s", "-c");
    shell.arg(format!("ulimit -c 0; ulimit -f 16; exec {} stack generate", env!("CARGO_BIN_EXE_terrane")));
    repo.finish(shell, "");
    assert!(repo.path("s/a/terragrunt.hcl").exists() && repo.read("s/a/z.tf") != repo.read("unit/z.tf"));
    repo.write("-- s/terragrunt.stack.hcl\nunit \"b\" {\nsource = \"../unit\"\npath = \"b\"\n}");
    repo.run_in("s", "stack generate").exits(0);
    assert!(!repo.path("s/a").exists());
}
