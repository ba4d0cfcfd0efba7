//! Selecting units by what changed in git.

use std::collections::BTreeSet;
use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::harness::Repo;

const FILES: &str = r#"
    -- .gitignore
    .terragrunt-stack
    -- root.hcl
    inputs = { zone = file(find_in_parent_folders("zone.txt")) }
    -- zone.txt
    -- catalog.yaml
    size: 1
    -- policies/a.txt
    -- greeting.tpl
    -- prod.tfvars
    -- modules/vpc/main.tf
    module "label" { source = "../label" }
    -- modules/vpc/templates/user.tpl
    -- modules/label/main.tf
    -- modules/dns/main.tf
    -- live/vpc/terragrunt.hcl
    include { path = find_in_parent_folders("root.hcl") }
    terraform { source = "../../modules//vpc" }
    inputs = { size = file("../../catalog.yaml") }
    -- live/app/terragrunt.hcl
    dependencies { paths = ["../vpc"] }
    terraform {
      source = "../../modules//dns"
      extra_arguments "files" {
        commands           = ["plan"]
        required_var_files = ["${get_terragrunt_dir()}/../../prod.tfvars"]
      }
    }
    inputs = {
      policies = [for name in fileset("../../policies", "*") : file("../../policies/${name}")]
      greeting = templatefile("../../greeting.tpl", {})
    }
    -- live/app/inner/terragrunt.hcl
    -- live/app/inner/main.tf
"#;

/// On a branch of `main`, which has `files`.
fn branch(files: &str) -> Repo {
    let repo = Repo::new(files);
    for line in ["init -qb main", "add -A", "commit -qm base", "checkout -qb change"] {
        repo.git("", line);
    }
    repo
}

fn commit(repo: &Repo) {
    repo.git("", "add -A");
    repo.git("", "commit -qm change");
}

#[test]
fn each_kind_of_change_reaches_its_units_and_no_others() {
    let repo = branch(FILES);
    for (file, expected) in [
        ("catalog.yaml", "live/vpc: catalog.yaml -> read"),
        ("live/zone.txt", "live/vpc: live/zone.txt -> read"),
        ("policies/b.txt", "live/app: policies/b.txt -> read"),
        ("prod.tfvars", "live/app: prod.tfvars -> read"),
        ("modules/label/main.tf", "live/vpc: modules/label/main.tf -> module modules/label -> module modules/vpc"),
        ("modules/vpc/templates/user.tpl", "live/vpc: modules/vpc/templates/user.tpl -> module modules/vpc"),
        ("live/app/inner/notes/a.md", "live/app/inner: live/app/inner/notes/a.md -> in its directory"),
        ("modules/other/main.tf", ""),
    ] {
        repo.write(&format!("-- {file}\n# changed"));
        commit(&repo);
        repo.run("find --filter [HEAD~1] --why").prints(expected);
    }
    repo.git("", "rm -q live/zone.txt");
    commit(&repo);
    repo.run("find --filter ...[HEAD~1...HEAD] --why").prints(
        "
        live/app: live/zone.txt -> looked for -> dependency live/vpc
        live/vpc: live/zone.txt -> looked for
        ",
    );
}

#[cfg(unix)]
#[test]
fn a_file_counts_for_the_units_and_modules_that_link_to_it() {
    let repo = branch(FILES);
    for (target, link, expected) in [
        ("versions.tf", "modules/label/versions.tf", "live/vpc"),
        ("all.tfvars", "live/app/terraform.tfvars", "live/app"),
    ] {
        std::os::unix::fs::symlink(format!("../../{target}"), repo.path(link)).unwrap();
        for text in ["# old", "# new"] {
            repo.write(&format!("-- {target}\n{text}"));
            commit(&repo);
        }
        repo.run("find --filter [HEAD~1]").prints(expected);
    }
}

#[test]
fn an_encrypted_file_counts_without_being_decrypted() {
    let repo = branch(
        r#"
        -- secret.yaml
        -- sops
        #!/bin/sh
        : > "${0%/*}/ran"
        -- app/terragrunt.hcl
        inputs = { secret = sops_decrypt_file("../secret.yaml") }
        "#,
    );
    let path = format!("{}:{}", repo.path("").display(), std::env::var("PATH").unwrap());
    repo.run(&format!("'PATH={path}' find --filter reading=secret.yaml")).prints("app");
    repo.write("-- secret.yaml\nchanged: true");
    commit(&repo);
    repo.run(&format!("'PATH={path}' find --filter [main...HEAD]")).prints("app");
    assert!(!repo.path("ran").exists());
}

#[test]
fn later_commits_of_the_default_branch_do_not_count_and_a_removed_unit_is_named() {
    let repo = branch(FILES);
    repo.git("", "mv live/app/inner live/renamed");
    commit(&repo);
    repo.git("", "checkout -q main");
    repo.write("-- catalog.yaml\nsize: 2");
    commit(&repo);
    repo.git("", "checkout -q change");
    repo.run("find --filter-affected").prints("live/renamed").logs("live/app/inner was removed");
    repo.run("run --filter-affected --filter-allow-destroy -- validate").fails_with("Only `plan` and `apply`");
}

/// Units whose states lie beside the checkout, and in which `app` depends on `db`, and that on `vpc`.
fn with_lasting_states(more: &str) -> Repo {
    let repo = Repo::new(
        r#"
        -- .gitignore
        .terragrunt-*
        -- root.hcl
        terraform { source = "${get_repo_root()}/module" }
        remote_state {
          backend  = "local"
          generate = { path = "backend.tf", if_exists = "overwrite" }
          config   = { path = "${get_env("HOME")}/${basename(get_terragrunt_dir())}.tfstate" }
        }
        -- module/main.tf
        resource "terraform_data" "it" {}
        output "id" { value = terraform_data.it.id }
        -- live/vpc/terragrunt.hcl
        include { path = find_in_parent_folders("root.hcl") }
        -- live/db/terragrunt.hcl
        include { path = find_in_parent_folders("root.hcl") }
        dependency "vpc" { config_path = "../vpc" }
        inputs = { vpc = dependency.vpc.outputs.id }
        -- live/app/terragrunt.hcl
        include { path = find_in_parent_folders("root.hcl") }
        dependency "db" { config_path = "../db" }
        inputs = { db = dependency.db.outputs.id }
        "#,
    );
    repo.write(more);
    for line in ["init -qb main", "add -A", "commit -qm base", "checkout -qb change"] {
        repo.git("", line);
    }
    repo
}

#[test]
fn removed_units_are_destroyed_on_request_dependents_first() {
    let repo = with_lasting_states("");
    let holds = |unit: &str| repo.read(&format!("../home/{unit}.tfstate")).contains("terraform_data");
    repo.run("run --all --non-interactive -- apply").exits(0);
    repo.git("", "rm -qr live/app live/db");
    commit(&repo);
    let run = "run --working-dir live --filter-affected --filter-allow-destroy";
    repo.run(&format!("{run} --report-file ../../report.csv -- plan -detailed-exitcode"))
        .exits(2)
        .logs("- Unit app\n- Unit db")
        .logs("2 to destroy")
        .shows("[db]");
    assert!(repo.read("../report.csv").contains("\napp,"));
    repo.run_with_input(&format!("{run} -- apply"), "n\n").exits(0).logs("Destroy everything in the 2 units");

    repo.write("-- live/new/terragrunt.hcl\n-- live/new/main.tf\noutput \"a\" { value = file(\"missing\") }");
    commit(&repo);
    repo.run(&format!("{run} --non-interactive -- apply")).fails_with("2 units not run");
    assert!(holds("app") && holds("db"));

    repo.git("", "rm -qr live/new");
    commit(&repo);
    repo.run_with_input(&format!("{run} -- apply"), "y\n").exits(0).logs("2 destroyed");
    assert_eq!(["app", "db", "vpc"].map(holds), [false, false, true]);
}

#[test]
fn a_removed_unit_is_not_destroyed_in_doubt() {
    let repo = with_lasting_states(
        r#"
        -- live/local/terragrunt.hcl
        -- live/local/main.tf
        -- live/by-path/terragrunt.hcl
        remote_state {
          backend  = "local"
          generate = { path = "backend.tf", if_exists = "overwrite" }
          config   = { path = "${get_env("HOME")}/${md5(get_terragrunt_dir())}" }
        }
        -- live/kept/terragrunt.hcl
        include { path = find_in_parent_folders("root.hcl") }
        prevent_destroy = true
        -- other/terragrunt.stack.hcl
        unit "copy" {
          source = "../live/vpc"
          path   = "copy"
        }
        "#,
    );
    let after = |change: &str, flags: &str| {
        repo.git("", "reset -q --hard main");
        repo.git("", change);
        commit(&repo);
        repo.run(&format!("run --non-interactive --filter-affected --filter-allow-destroy {flags} -- apply"))
    };
    for (change, flags, reason) in [
        ("rm -qr live/app", "--working-dir live", "terragrunt.stack.hcl is not generated"),
        ("rm -qr live/db", "", "live/db: live/app still depends on it"),
        ("mv live/app other/app", "--working-dir live", "app: ../other/app has the same state"),
        ("rm -qr live/local", "", "live/local: its state is local"),
        ("rm -qr live/by-path", "", "depends on the path of the checkout"),
        ("rm -qr other", "", "other: it was a stack"),
        ("rm -qr live/app", "--filter !app", "live/app: a filter leaves it out"),
        ("rm -qr live/app", "--filter !...vpc", "may leave it out"),
        ("rm -qr live/app", "--out-dir plans", "cannot be used with saved plans"),
    ] {
        after(change, flags).fails_with(reason);
    }
    after("rm -qr live/kept", "").exits(0).logs("it sets `prevent_destroy`");
}

#[test]
fn a_file_that_only_a_run_would_read_reaches_its_unit() {
    let repo = branch(
        r#"
        -- vpc/terragrunt.hcl
        -- app/terragrunt.hcl
        dependency "vpc" { config_path = "../vpc" }
        inputs = {
          zone  = file("../zones/${dependency.vpc.outputs.zone}.txt")
          hosts = [for host in dependency.vpc.outputs.hosts : templatefile("../host.tpl", {})]
          size  = try(dependency.vpc.outputs.size, file("../size.txt"))
          seen  = [for path in ["../size.txt"] : fileexists(path)]
        }
        -- loose/terragrunt.hcl
        dependency "vpc" { config_path = "../vpc" }
        inputs = { key = file(dependency.vpc.outputs.path) }
        -- iam/terragrunt.hcl
        terraform { source = "..//modules/iam" }
        inputs = { path = "/", trust = "${get_terragrunt_dir()}/../trust.json" }
        -- modules/iam/main.tf
        locals {
          policy = file("${path.module}/../../policies/${var.name}.json")
          trust  = file(var.trust)
        }
        "#,
    );
    for (file, expected) in [
        ("zones/a.txt", "app\nloose"),
        ("host.tpl", "app\nloose"),
        ("policies/a.json", "iam\nloose"),
        ("trust.json", "iam\nloose"),
        ("size.txt", "app\nloose"),
        ("other.txt", "loose"),
    ] {
        for text in ["added", "changed"] {
            repo.write(&format!("-- {file}\n{text}"));
            commit(&repo);
            repo.run("find --filter [HEAD~1]").prints(expected);
        }
    }
    repo.run("find --filter [HEAD~1] --why").prints("loose: other.txt -> may be read");
}

#[test]
fn what_cannot_be_told_is_an_error() {
    let repo = branch(FILES);
    repo.run("find --filter [nowhere]").fails_with("git knows no commit `nowhere`");
    repo.write("-- catalog.yaml\nsize: 2");
    commit(&repo);
    repo.git("", &format!("clone -q --depth 1 --no-single-branch file://{} shallow", repo.path("").display()));
    repo.run_in("shallow", "find --filter [origin/main]").fails_with("--unshallow");
}

#[test]
fn a_generated_unit_is_affected_through_its_stack() {
    let repo = branch(
        r#"
        -- .gitignore
        .terragrunt-stack
        -- catalog/db/terragrunt.hcl
        -- catalog/web/terragrunt.hcl
        -- live/terragrunt.stack.hcl
        unit "db" {
          source = "../catalog/db"
          path   = "db"
        }
        unit "web" {
          source = "../catalog/web"
          path   = "web"
        }
        "#,
    );
    repo.write("-- catalog/db/terragrunt.hcl\ninputs = {}");
    commit(&repo);
    repo.run_in("live", "stack generate").exits(0);
    repo.run_in("live", "find --filter-affected --why")
        .prints(".terragrunt-stack/db: ../catalog/db/terragrunt.hcl -> source ../catalog/db -> stack .");
}

/// The files that a generated unit may use, with the text that uses each.
const SHARED: [(&str, &str); 6] = [
    ("a.hcl", r#"read_terragrunt_config("../a.hcl").locals"#),
    ("b.txt", r#"file("../b.txt")"#),
    ("c.tpl", r#"templatefile("../c.tpl", {})"#),
    ("d/new.txt", r#"fileset("../d", "*.txt")"#),
    ("e.txt", r#"find_in_parent_folders("e.txt", "")"#),
    ("f.txt", r#"fileexists("../f.txt")"#),
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn exactly_the_units_whose_configuration_or_module_changed_are_selected(
        units in prop::collection::vec((prop::sample::subsequence(SHARED.to_vec(), 0..4), 0..3usize), 6),
        edited in 0..SHARED.len() + 3,
    ) {
        let mut files = "-- a.hcl\n-- b.txt\n-- c.tpl\n-- d/old.txt\n-- m/0/main.tf\nmodule \"x\" { source = \"../1\" }\n-- m/1/main.tf\n-- m/2/main.tf\n".to_owned();
        for (number, (uses, module)) in units.iter().enumerate() {
            let uses: Vec<_> = uses.iter().map(|(_, text)| *text).collect();
            files += &format!("-- u{number}/terragrunt.hcl\nterraform {{ source = \"../m//{module}\" }}\ninputs = {{ all = [{}] }}\n", uses.join(", "));
        }
        let repo = branch(&files);
        let render = || repo.run("render --all --json").exits(0).stdout;
        let before = render();
        let edited_module = edited.checked_sub(SHARED.len());
        let path = edited_module.map_or_else(|| SHARED[edited].0.to_owned(), |module| format!("m/{module}/more.tf"));
        fs::write(repo.path(&path), "locals { a = 1 }\n").unwrap();
        commit(&repo);

        let after = render();
        let differs = before.lines().zip(after.lines()).zip(&units).map(|((before, after), &(_, module))| {
            before != after || edited_module == Some(module) || (edited_module, module) == (Some(1), 0)
        });
        let expected: BTreeSet<_> = differs.enumerate().filter(|&(_, differs)| differs).map(|(number, _)| format!("u{number}")).collect();
        prop_assert_eq!(repo.run("find --filter-affected").exits(0).stdout.lines().map(str::to_owned).collect::<BTreeSet<_>>(), expected);
    }
}
