//! Checkouts, homes and temporary directories as they come, with a git source and a real provider.
#![cfg(unix)]

use std::os::unix::fs::symlink;

use crate::harness::Repo;
use crate::providers::mirror_with;

/// `HERE` is the checkout.
const PROJECT: &str = r#"
    -- origin/main.tf
    resource "random_id" "it" { byte_length = 1 }
    output "size" { value = random_id.it.byte_length }
    -- HERE/root.hcl
    inputs = { name = path_relative_to_include() }
    -- HERE/shared/terragrunt.hcl
    terraform { source = "git::file://${get_env("ORIGIN")}" }
    -- HERE/module/main.tf
    variable "name" {}
    variable "size" {}
    output "it" { value = "${var.name} of ${var.size}" }
    -- HERE/live/São Paulo/terragrunt.hcl
    include "root" { path = find_in_parent_folders("root.hcl") }
    terraform { source = "../../module" }
    dependency "linked" { config_path = "../linked" }
    inputs = { size = dependency.linked.outputs.size }
"#;

/// Everything works in the checkout `dir`, which is reached as `way`, with these `variables`.
fn check(dir: &str, way: &str, variables: &[(&str, Option<&str>)]) {
    let repo = Repo::new(&PROJECT.replace("HERE", dir));
    ["init -q", "add .", "commit -qm first"].iter().for_each(|line| repo.git("origin", line));
    symlink("../shared", repo.path(dir).join("live/linked")).unwrap();
    if way != dir {
        symlink(dir, repo.path(way)).unwrap();
    }
    let mirror = mirror_with("random");
    repo.write(&format!("-- cli.tfrc\nprovider_installation {{\nfilesystem_mirror {{ path = {mirror:?} }}\n}}"));
    let run = |below: &str, line: &str| {
        let mut command = repo.command("", line);
        command.env("TG_WORKING_DIR", repo.path(way).join(below)).env("ORIGIN", repo.path("origin"));
        command.env("TF_CLI_CONFIG_FILE", repo.path("cli.tfrc")).env("TG_TF_PATH", "terraform");
        for (name, path) in variables {
            match path {
                Some(path) => command.env(name, repo.path(path)),
                None => command.env_remove(name),
            };
        }
        repo.finish(command, "").exits(0)
    };
    run("live/linked", "apply -auto-approve");
    run("live/São Paulo", "apply -auto-approve").shows("live/São Paulo of 1");
    run("live", "find --filter 'reading=../root.hcl'").prints("São Paulo");
    run("live", "check");
    run("", "hcl fmt --check");
}

#[test]
fn a_path_may_hold_any_character() {
    let dir = "é #1 100% a?b [x]* \"it's\"";
    check(dir, dir, &[("HOME", Some(dir)), ("TMPDIR", Some(dir))]);
}

#[test]
fn a_checkout_may_be_linked_and_a_path_too_long_for_sockets() {
    let dir = "long".repeat(50);
    check(&dir, "link", &[("TMPDIR", Some(&dir))]);
}

#[test]
fn a_home_may_be_missing_or_unusable() {
    check("here", "here", &[("HOME", None)]);
    // Not even root can write below a file.
    check("here", "here", &[("HOME", Some("cli.tfrc/home"))]);
}

#[test]
fn the_temporary_directory_may_be_missing() {
    check("here", "here", &[("TMPDIR", Some("nowhere"))]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_directory_that_no_string_can_name_is_blamed() {
    let repo = Repo::new(&PROJECT.replace("HERE", "joined"));
    std::fs::rename(repo.path("joined"), repo.path("cafe\u{301}")).unwrap();
    repo.run_in("cafe\u{301}/live/São Paulo", "render --json").fails_with("(NFD)");
}
