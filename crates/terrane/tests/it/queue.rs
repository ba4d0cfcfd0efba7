//! Many units, on the real engine.

#![cfg(unix)]

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::harness::Repo;

/// app -> db -> vpc, and web alone. Each unit writes its name to `order` before it plans, applies or destroys, and
/// then runs its file `then` if it has one.
fn repo() -> Repo {
    Repo::new(
        r#"
        -- .git/HEAD
        -- module/main.tf
        variable "name" {}
        resource "terraform_data" "this" { input = var.name }
        output "name" { value = terraform_data.this.output }
        -- root.hcl
        terraform {
          source = "../module"
          before_hook "note" {
            commands    = ["plan", "apply", "destroy"]
            working_dir = get_terragrunt_dir()
            execute     = ["sh", "-c", "echo ${path_relative_to_include()} >> ../order; [ ! -f then ] || . ./then"]
          }
        }
        inputs = { name = path_relative_to_include() }
        -- vpc/terragrunt.hcl
        include "root" { path = "../root.hcl" }
        -- web/terragrunt.hcl
        include "root" { path = "../root.hcl" }
        -- db/terragrunt.hcl
        include "root" { path = "../root.hcl" }
        dependencies { paths = ["../vpc"] }
        -- app/terragrunt.hcl
        include "root" { path = "../root.hcl" }
        dependency "db" {
          config_path  = "../db"
          mock_outputs = { name = "mock" }
          mock_outputs_allowed_terraform_commands = ["plan"]
        }
        inputs = { name = "app on ${dependency.db.outputs.name}" }
        "#,
    )
}

/// The units that have run since the last call.
fn order(repo: &Repo) -> String {
    let order = std::fs::read_to_string(repo.path("order")).unwrap_or_default();
    repo.write("-- order");
    order.trim().replace('\n', " ")
}

/// `name: result, reason, cause` for each unit of `report.json`.
fn results(repo: &Repo) -> Vec<String> {
    let describe = |run: &Value| {
        let fields: Vec<_> = ["Result", "Reason", "Cause"].iter().filter_map(|key| run[key].as_str()).collect();
        format!("{}: {}", run["Name"].as_str().unwrap(), fields.join(", "))
    };
    let runs: Vec<Value> = serde_json::from_str(&repo.read("report.json")).unwrap();
    let mut results: Vec<_> = runs.iter().map(describe).collect();
    results.sort();
    results
}

fn append(repo: &Repo, unit: &str, text: &str) {
    let path = format!("{unit}/terragrunt.hcl");
    std::fs::write(repo.path(&path), repo.read(&path) + text).unwrap();
}

#[test]
fn applies_in_order_and_destroys_in_reverse() {
    let repo = repo();
    repo.run("plan --all --filter !web -detailed-exitcode").exits(2).shows("   Succeeded    3\n");
    assert_eq!(order(&repo), "vpc db app");
    repo.run_with_input("apply --all --parallelism 1", "y\n").exits(0).shows("STDOUT [app] tofu: name = \"app on db\"");
    assert_eq!(order(&repo), "vpc web db app");
    repo.run("output --all --parallelism 1 -raw name").prints("vpcwebdbapp on db");
    repo.run_in("db", "plan --graph -detailed-exitcode").exits(0);
    assert_eq!(order(&repo), "db app");
    let output = repo.run_with_input("destroy --working-dir vpc --destroy-dependencies-check", "n\n");
    output.exits(0).logs("depend on what is to be destroyed: ../db");
    repo.run("destroy --all --non-interactive --parallelism 1").exits(0);
    assert_eq!(order(&repo), "app web db vpc");
}

#[test]
fn a_unit_waits_only_for_its_own_dependencies() {
    let repo = repo();
    repo.write("-- web/then\nfor i in $(seq 600); do grep -q app ../order && exit; sleep 0.1; done; exit 1");
    repo.run("plan --all --parallelism 2").exits(0);
}

#[test]
fn a_failure_stops_what_depends_on_it() {
    let repo = repo();
    repo.write("-- vpc/then\nexit 7");
    let output = repo.run("plan --all --report-file report.json").exits(7).logs("Failed in vpc");
    output.shows("   Succeeded    1\n   Failed       1\n   Early Exits  2\n");
    let results = results(&repo);
    assert_eq!(results[..2], ["app: early exit, ancestor error, db", "db: early exit, ancestor error, vpc"]);
    assert!(results[2].starts_with("vpc: failed, run error, ") && results[3] == "web: succeeded", "{results:?}");

    order(&repo);
    repo.run("plan --all --fail-fast --parallelism 1").exits(7);
    assert_eq!(order(&repo), "vpc");
    repo.run("plan --all --queue-ignore-errors --filter !web").exits(7);
    assert_eq!(order(&repo), "vpc db app");
    repo.write("-- vpc/then\nexit 2");
    repo.run("plan --all --queue-ignore-dag-order --filter !web -detailed-exitcode").exits(1).shows("Succeeded    2");
}

#[test]
fn saved_plans_are_private_and_are_what_is_applied() {
    let repo = repo();
    repo.run("plan --filter vpc --out-dir plans --json-out-dir json").exits(0);
    for file in ["plans/vpc/tfplan.tfplan", "json/vpc/tfplan.json"] {
        assert_eq!(repo.path(file).metadata().unwrap().permissions().mode() & 0o777, 0o600, "{file}");
    }
    let plan: Value = serde_json::from_str(&repo.read("json/vpc/tfplan.json")).unwrap();
    assert_eq!(plan["resource_changes"][0]["change"]["after"]["input"], "vpc");
    repo.write("-- module/more.tf\nresource \"terraform_data\" \"later\" {}");
    repo.run("apply --filter vpc --out-dir plans --non-interactive").exits(0).shows("1 added");

    repo.write("-- vpc/then\nexit 1");
    repo.run("plan --filter vpc --out-dir plans").exits(1);
    assert!(!repo.path("plans/vpc/tfplan.tfplan").exists());
}

#[test]
fn a_plan_with_mocks_can_be_saved_as_json() {
    let repo = repo();
    repo.run("plan --filter app --json-out-dir json").exits(0);
    assert!(repo.read("json/app/tfplan.json").contains("app on mock"));
}

#[test]
fn exclusions() {
    let repo = repo();
    append(&repo, "db", "prevent_destroy = true\n");
    append(&repo, "web", "skip = true\n");
    append(&repo, "app", "exclude {\nif = true\nactions = [\"validate\"]\nexclude_dependencies = true\n}\n");
    repo.run("validate --all --report-file report.json").exits(0).logs("[web] Left out, because it sets `skip`");
    let excluded = |name| format!("{name}: excluded, exclude block");
    assert_eq!(results(&repo), [excluded("app"), excluded("db"), "vpc: succeeded".to_owned(), excluded("web")]);
    repo.run("plan --all -destroy")
        .exits(0)
        .logs("[vpc] Left out, because a unit with `prevent_destroy` depends on it");
    assert_eq!(order(&repo), "app");
}

#[test]
fn nothing_runs_after_a_mistake_or_without_consent() {
    let repo = repo();
    repo.run_with_input("apply --all", "n\n").exits(0).logs("Apply the 4 units of this queue? (y/n)");
    repo.run("destroy --all").fails_with("pass --non-interactive");
    repo.run("run --all -- import a b").fails_with("`import` cannot be run in many units");

    repo.write("-- report.json\n[{\"Name\": \"stale\"}]");
    std::fs::write(repo.path("root.hcl"), repo.read("root.hcl") + "locals { a = lenght([]) }\n").unwrap();
    let output = repo.run("plan --all --report-file report.json").fails_with("Did you mean `length`?");
    assert_eq!(output.stderr.matches("error:").count(), 1, "{output}");
    assert_eq!(repo.read("report.json"), "[]\n");

    append(&repo, "vpc", "dependencies { paths = [\"../app\"] }\n");
    repo.run("plan --all").fails_with("The cycle is app -> db -> vpc -> app");
    assert_eq!(order(&repo), "");
}

#[test]
fn reports_keep_text_as_text() {
    let repo = Repo::new("-- =1+1, \"x\"/main.tf\n-- =1+1, \"x\"/terragrunt.hcl");
    repo.run("validate --all -compact-warnings --report-file out/runs --report-schema-file schema.json").exits(0);
    let expected = "Name,Started,Ended,Result,Reason,Cause,Ref,Cmd,Args\n\
                    \"'=1+1, \"\"x\"\"\",[TIME],[TIME],succeeded,,,,validate,'-compact-warnings\n";
    assert_eq!(repo.read("out/runs"), expected);
    assert_eq!(serde_json::from_str::<Value>(&repo.read("schema.json")).unwrap()["items"]["required"][0], "Name");
}

#[test]
fn a_signal_starts_no_unit_and_leaves_a_report() {
    for (signal, status) in [(Signal::INT, 130), (Signal::TERM, 143)] {
        let repo = repo();
        repo.write("-- vpc/then\necho waiting; exec sleep 60");
        let mut child = repo.command("", "plan --all --parallelism 1 --report-file report.json").spawn().unwrap();
        assert!(BufReader::new(child.stdout.take().unwrap()).lines().any(|line| line.unwrap() == "waiting"));
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait_with_output().unwrap().status.code(), Some(status));
        assert_eq!(order(&repo), "vpc");
        assert_eq!(results(&repo)[3], "web: early exit, interrupted");
    }
}
