//! What reaches the engine, however the command line is written.

#![cfg(unix)]

use crate::harness::Repo;

/// Units `a` and `b` under a root, and an engine that prints its arguments.
pub(crate) fn repo() -> Repo {
    Repo::new(
        r#"
        -- .git/HEAD
        -- engine
        #!/bin/sh
        case $1 in
          *version) echo 'OpenTofu v1.11.0' ;;
          init) ;;
          colors) printf '\033[31mred\033[0m\n\n'; echo 'say "no"' >&2 ;;
          *) echo "$TF_VAR_unit: $*" ;;
        esac
        -- root.hcl
        terraform_binary = find_in_parent_folders("engine")
        inputs           = { unit = path_relative_to_include() }
        -- a/main.tf
        -- a/terragrunt.hcl
        include { path = find_in_parent_folders("root.hcl") }
        -- b/main.tf
        -- b/terragrunt.hcl
        include "root" { path = find_in_parent_folders("root.hcl") }
        dependencies { paths = ["../a"] }
        -- b/other.hcl
        include "root" { path = find_in_parent_folders("root.hcl") }
        dependencies { paths = ["../a"] }
        inputs = { unit = "other" }
        "#,
    )
}

#[track_caller]
fn check(dir: &str, cases: &[(&str, &str)]) {
    let repo = repo();
    for (line, expected) in cases {
        repo.run_in(dir, &format!("TG_TF_FORWARD_STDOUT=1 TG_SUMMARY_DISABLE=t {line}")).prints(expected);
    }
}

#[test]
fn flags_go_anywhere() {
    check(
        "a",
        &[
            ("plan -var x=1 --non-interactive --lock=false", "a: plan -var x=1 -lock=false"),
            ("-working-dir ../b plan -no-color", "b: plan -no-color"),
            ("run plan --all=false -- --all", "a: plan -all"),
            ("run state list -id=1", "a: state list -id=1"),
            ("TG_ALL=true plan --all=false", "a: plan"),
            ("plan -parallelism=3", "a: plan -parallelism=3"),
            ("test -filter=x", "a: test -filter=x"),
            ("plan --provider-cache --provider-cache-port 1 --no-tips --experiment cas", "a: plan"),
            ("TG_WORKING_DIR=../b TERRAGRUNT_WORKING_DIR=gone plan --config other.hcl", "other: plan"),
        ],
    );
    repo().run("run --all --filtr a plan").fails_with("--filter");
    repo().run("TG_TF_PATH=x plan -v").exits(0).shows("terrane ");
    repo().run("plan --help --tf-path ./engine").exits(0).shows(": plan -help");
}

#[test]
fn old_spellings() {
    check(
        "",
        &[
            ("run-all plan -lock=false", "a: plan -lock=false -input=false\nb: plan -lock=false -input=false"),
            ("--terragrunt-parallelism 1 run-all --terragrunt-exclude-dir a validate", "b: validate"),
            ("run-all validate --terragrunt-exclude-dir **/a", "b: validate"),
            ("TERRAGRUNT_EXCLUDE_DIR=c,./**/b run-all validate", "a: validate"),
            ("destroy-all --terragrunt-non-interactive", "b: destroy -auto-approve\na: destroy -auto-approve"),
            ("TF_INPUT=false apply-all --terragrunt-include-dir=a", "a: apply -input=false -auto-approve"),
            ("TERRAGRUNT_AUTO_APPROVE=false TERRAGRUNT_NON_INTERACTIVE=true spin-up", "a: apply\nb: apply"),
            ("TERRAGRUNT_WORKING_DIR=b workspace list", "b: workspace list"),
            ("graph --terragrunt-working-dir a", "a: graph"),
            ("graph validate --terragrunt-working-dir a", "a: validate\nb: validate"),
            ("run-all validate --terragrunt-config other.hcl", "a: validate\nother: validate"),
            ("hclfmt --terragrunt-check --terragrunt-tfpath unused", ""),
        ],
    );
    repo().run("graph-dependencies").exits(0).shows("\"b\" -> \"a\"");
    repo().run("run-all terragrunt-info").exits(0).shows("[ROOT]/b/terragrunt.hcl");
}

#[test]
fn strict_controls() {
    let repo = repo();
    repo.run("run-all plan --strict-mode").fails_with("`run-all` is now written `run --all`");
    repo.run("TERRAGRUNT_TFPATH=x plan --strict-control deprecated-env-vars").fails_with("now written `TG_TF_PATH`");
    repo.run("TG_STRICT_MODE=true find --hidden").fails_with("`--hidden` no longer has any effect");
    repo.run("plan-all --strict-control deprecated-flags").exits(0);
    repo.run_in("a", "plan --strict-control bare-include").fails_with("an `include` without a label");
    repo.run("info strict list legacy-all").exits(0).shows("legacy-all  Refuses");
}

#[test]
fn an_engine_block_is_refused_only_under_its_experiment() {
    let repo = Repo::new("-- main.tf\n-- terragrunt.hcl\nengine { source = \"example.com/plugin\" }");
    repo.run("validate").exits(0);
    repo.run("validate --experiment iac-engine").fails_with("cannot run an engine plugin");
    repo.run("validate --experiment-mode --no-engine").exits(0);
}

#[test]
fn terragrunt_info_has_its_old_keys() {
    repo().run_in("a", "terragrunt-info").exits(0).shows(r#""WorkingDir": "[ROOT]/a/.terragrunt-cache/"#);
}
