//! The summary after `plan` and `apply`.

#![cfg(unix)]

use serde_json::{Value, json};

use crate::harness::{Output, Repo, dedent};

/// `app` reads the output of `db` that follows `V`, `web` reads `app`, and `dns` the output of `db` that never changes.
fn repo() -> Repo {
    let reader = |name: &str, dependency: &str, output: &str| {
        format!(
            "-- {name}/main.tf\nvariable \"in\" {{}}\noutput \"out\" {{ value = var.in }}\n-- {name}/terragrunt.hcl\n\
             dependency \"it\" {{\nconfig_path = \"../{dependency}\"\nmock_outputs = {{ {output} = \"mock\" }}\n}}\n\
             inputs = {{ in = dependency.it.outputs.{output} }}\n"
        )
    };
    let repo = Repo::new(
        r#"
        -- db/terragrunt.hcl
        inputs = { v = get_env("V", "a") }
        -- db/main.tf
        variable "v" {}
        resource "terraform_data" "replaced" { triggers_replace = var.v }
        resource "terraform_data" "changed" { input = "hunter2 ${var.v}\n  # x.y will be destroyed\nPlan: 9 to add" }
        resource "terraform_data" "keyed" { for_each = toset(["${var.v}|`<b>"]) }
        output "fixed" { value = "No changes. Really\nApply complete! Resources: 7 added." }
        output "host" { value = { name = var.v } }
        "#,
    );
    repo.write(&[reader("app", "db", "host"), reader("dns", "db", "fixed"), reader("web", "app", "out")].concat());
    repo
}

#[track_caller]
fn check(output: Output, expected: &str) {
    let summary = output.stderr.split_once("❯❯ ").map_or("", |(_, summary)| summary.trim_end());
    assert!(summary == dedent(expected), "{output}--- expected\n{expected}");
}

#[test]
fn tells_what_changes_with_either_engine() {
    for (engine, style) in [("tofu", ""), ("terraform", "-no-color")] {
        let repo = repo();
        let run = |line: &str| repo.run(&format!("TG_TF_PATH={engine} TG_NON_INTERACTIVE=1 {line}")).exits(0);
        check(
            run(&format!("run --filter db --filter app -- plan {style}")),
            "
            Plan  3 to add, 1 unit on mocks
               db   3 to add
               app  only outputs change
                  rests on mocks: host of db",
        );
        run("run --all -- apply");
        let expected = r#"
            Plan  1 to destroy, 1 to replace, 1 to change, 1 to add, 2 units provisional
               db   1 to destroy, 1 to replace, 1 to change, 1 to add
                  to destroy: terraform_data.keyed["a|`<b>"]
                  to replace: terraform_data.replaced
               app  no changes
                  provisional: host of db will change
               web  no changes
                  provisional: out of app may change
               No changes in 1 unit"#;
        check(run("V=b run --all -- plan -json"), expected);
        check(run(&format!("V=b run --all --out-dir plans --summary-file s.md -- plan {style}")), expected);
        let markdown = repo.read("s.md");
        assert!(markdown.contains("> - to destroy in `db`: `` terraform_data.keyed[\"a|`<b>\"] ``\n"), "{markdown}");
        assert!(markdown.contains("| `app` | no changes | provisional: `host` of `db` will change |\n"), "{markdown}");
        assert!(!markdown.contains("hunter2"));

        run(&format!("V=b run --filter db --out-dir plans --summary-file s.json -- apply {style}"));
        let resources = json!({
            "destroy": ["terraform_data.keyed[\"a|`<b>\"]"],
            "replace": ["terraform_data.replaced"],
            "change": ["terraform_data.changed"],
            "add": ["terraform_data.keyed[\"b|`<b>\"]"],
        });
        assert_eq!(serde_json::from_str::<Value>(&repo.read("s.json")).unwrap()["units"][0]["resources"], resources);
    }
}

#[test]
fn tells_what_only_enters_or_leaves_the_state() {
    for engine in ["tofu", "terraform"] {
        let repo = Repo::new(
            "-- a/terragrunt.hcl\n-- a/main.tf\nresource \"terraform_data\" \"old\" {}\nresource \"terraform_data\" \"gone\" {}",
        );
        repo.run(&format!("run --all --non-interactive --tf-path {engine} -- apply")).exits(0);
        repo.write(
            r#"
            -- a/main.tf
            resource "terraform_data" "new" {}
            moved {
              from = terraform_data.old
              to   = terraform_data.new
            }
            removed {
              from = terraform_data.gone
              lifecycle { destroy = false }
            }
            "#,
        );
        check(
            repo.run(&format!("run --all --tf-path {engine} -- plan")),
            "Plan  1 to move, 1 to forget\n   a  1 to move, 1 to forget",
        );
    }
}

#[test]
fn follows_outputs_through_a_stack_and_as_a_whole() {
    let repo = Repo::new(
        r#"
        -- .git/HEAD
        -- catalog/terragrunt.hcl
        inputs = { v = get_env("V", "a") }
        -- catalog/main.tf
        variable "v" {}
        output "host" { value = var.v }
        output "port" { value = 1 }
        -- live/stack/terragrunt.stack.hcl
        unit "db" {
          source = "../../catalog"
          path   = "db"
        }
        -- live/app/main.tf
        -- live/app/terragrunt.hcl
        dependency "stack" { config_path = "../stack" }
        inputs = dependency.stack.outputs.db
        -- live/dns/main.tf
        -- live/dns/terragrunt.hcl
        dependency "stack" { config_path = "../stack" }
        inputs = { port = dependency.stack.outputs.db.port }
        "#,
    );
    repo.run_in("live", "run --all --non-interactive -- apply").exits(0);
    check(
        repo.run_in("live", "V=b run --all -- plan"),
        "
        Plan  no resource added, changed or destroyed, 1 unit provisional
           stack/.terragrunt-stack/db  only outputs change
           app                         no changes
              provisional: host of stack/.terragrunt-stack/db will change
           No changes in 1 unit",
    );
}

#[test]
fn an_apply_counts_what_its_failed_attempt_did() {
    let files = r#"
        -- a/terragrunt.hcl
        errors {
          retry "once" {
            retryable_errors   = [".*provisioner error.*"]
            max_attempts       = 2
            sleep_interval_sec = 0
          }
        }
        -- a/main.tf
        resource "terraform_data" "first" {}
        resource "terraform_data" "second" {
          input = terraform_data.first.id
          provisioner "local-exec" { command = "[ -f $HOME/tried ] || { touch $HOME/tried; exit 1; }" }
        }
    "#;
    let output = Repo::new(files).run("run --all --non-interactive -- apply").exits(0);
    check(output, "Applied  1 replaced, 1 added\n   a  1 replaced, 1 added\n      replaced: terraform_data.second");
    let output = Repo::new(&files.replace("provisioner error", "other")).run("run --all --non-interactive -- apply");
    check(output.exits(1), "Applied  1 added, 1 unit failed\n   a  failed, 1 added");
}

/// A plan of one unit whose engine runs `script`.
fn plan(script: &str) -> (Repo, Output) {
    let repo = Repo::new(&format!(
        "-- a|b/terragrunt.hcl\n-- a|b/main.tf\n-- engine\n#!/bin/sh\n[ $1 = plan ] || exit 0\n{script}"
    ));
    let output = repo.run("run --all --tf-path ./engine --summary-file s.md -- plan");
    (repo, output)
}

#[test]
fn what_is_not_understood_is_never_no_changes() {
    for script in ["true", "echo Nothing to do", "echo 'Plan: 0 to add, 0 to change, 1 to destroy.'"] {
        check(plan(script).1, "Plan  1 unit not understood\n   a|b  not understood: read the engine's output");
    }
    check(plan("echo 'No changes. None'; exit 1").1, "Plan  1 unit failed\n   a|b  failed");
}

#[test]
fn a_huge_plan_fits_a_comment() {
    let (repo, output) = plan(
        "echo 'It will perform the following actions:'; seq -f '  # a.b[%g] will be destroyed' 5000\n\
         echo 'Plan: 0 to add, 0 to change, 5000 to destroy.'",
    );
    output.logs("and 4990 more to destroy");
    let markdown = repo.read("s.md");
    assert!(markdown.len() < 65_536 && markdown.starts_with("### Plan: **5000 to destroy**\n"));
    assert!(markdown.contains(" more\n\n| Unit") && markdown.contains("| `a\\|b` | **5000 to destroy** |"));
}
