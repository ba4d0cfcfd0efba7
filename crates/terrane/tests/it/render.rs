//! `render`, `hcl validate`, and `eval` in a unit.

use crate::harness::Repo;

const UNITS: &str = r#"
    -- root.hcl
    locals {
      region = "eu"
    }
    remote_state {
      backend  = "local"
      config   = { path = "${get_parent_terragrunt_dir()}/${path_relative_to_include()}.tfstate" }
      generate = { path = "backend.tf", if_exists = "overwrite" }
    }
    inputs = { region = local.region }
    -- vpc/terragrunt.hcl
    include "root" { path = find_in_parent_folders("root.hcl") }
    -- app/terragrunt.hcl
    include "root" { path = find_in_parent_folders("root.hcl") }
    locals {
      name = run_cmd("echo", "app")
    }
    terraform {
      before_hook "greet" {
        commands = ["plan"]
        execute  = ["echo", "$${hello}"]
      }
    }
    dependency "vpc" {
      config_path  = "../vpc"
      skip_outputs = false
      mock_outputs = { id = "mock" }
    }
    errors {
      retry "net" {
        retryable_errors   = ["timeout"]
        max_attempts       = 2
        sleep_interval_sec = 0
      }
    }
    inputs = { name = local.name, vpc = dependency.vpc.outputs.id }
"#;

fn json(text: &str) -> serde_json::Value {
    serde_json::from_str(text.lines().last().unwrap()).unwrap()
}

#[test]
fn every_unit_is_a_line_in_order_after_what_it_printed() {
    let output =
        Repo::new(UNITS).run("render --all --json").exits(0).logs("`vpc` has no outputs, so its mocks are used");
    let lines: Vec<_> = output.stdout.lines().collect();
    assert_eq!(lines[0], "app");
    assert_eq!(json(lines[1])["inputs"], serde_json::json!({"name": "app", "region": "eu", "vpc": "mock"}));
    assert_eq!(json(lines[2])["remote_state"]["config"]["path"], "[ROOT]/vpc.tfstate");
}

#[test]
fn the_hcl_reads_back_to_the_same_configuration() {
    let repo = Repo::new(UNITS);
    repo.run_in("app", "render --write").exits(0);
    let [written, again] =
        ["", "--config terragrunt.rendered.hcl"].map(|flag| repo.run_in("app", &format!("render --json {flag}")));
    assert_eq!(json(&written.stdout), json(&again.exits(0).stdout));
    repo.run_in("vpc", "render").prints(
        r#"
        remote_state {
          backend = "local"
          config = {
            path = "[ROOT]/vpc.tfstate"
          }
          generate = {
            if_exists = "overwrite"
            path      = "backend.tf"
          }
        }
        inputs = {
          region = "eu"
        }
        "#,
    );
}

#[test]
fn metadata_names_the_file_that_set_each_input() {
    let inputs = &json(&Repo::new(UNITS).run_in("app", "render --json --with-metadata").stdout)["inputs"];
    assert_eq!(inputs["region"], serde_json::json!({"value": "eu", "metadata": {"found_in_file": "[ROOT]/root.hcl"}}));
    assert_eq!(inputs["name"]["metadata"]["found_in_file"], "[ROOT]/app/terragrunt.hcl");
}

#[test]
fn eval_sees_the_unit() {
    Repo::new(UNITS)
        .run_in("app", "eval '[dependency.vpc.outputs.id, path_relative_to_include()]'")
        .prints(r#"["mock", "app"]"#);
}

#[test]
fn a_fault_in_a_shared_file_is_reported_once() {
    let repo = Repo::new(UNITS);
    repo.run("hcl validate").prints("");
    repo.write("-- root.hcl\nlocals {\n  region = \"eu\"\n}\ninputs = { region = local.regoin }");
    for command in ["hcl validate", "render --all --json"] {
        let output = repo.run(command).fails_with("root.hcl:4:21").logs("Did you mean `region`?");
        assert_eq!(output.stderr.matches("Unknown local").count(), 1, "{output}");
    }
    assert_eq!(repo.run("hcl validate --show-config-path").exits(1).stdout, "[ROOT]/root.hcl\n");
    let found = json(&repo.run("hcl validate --json").exits(1).stdout);
    assert_eq!(found[0]["range"]["start"], serde_json::json!({"line": 4, "column": 21, "byte": 47}));
    assert_eq!(found[0]["snippet"]["code"], "inputs = { region = local.regoin }");
}

#[cfg(unix)]
#[test]
fn writes_through_a_link_and_leaves_it() {
    let repo = Repo::new("-- terragrunt.hcl\ninputs = { a = 1 }\n-- target");
    std::os::unix::fs::symlink(repo.path("target"), repo.path("link")).unwrap();
    repo.run("render-json --terragrunt-json-out link").exits(0);
    assert!(repo.path("link").is_symlink());
    assert!(repo.read("target").contains(r#""inputs":{"a":1}"#));
}

#[test]
fn a_state_that_cannot_be_read_is_not_called_empty() {
    for (mocks, printed, said) in [
        ("", "(unknown)", "The outputs of `vpc` are not known"),
        ("mock_outputs = { other = 1 }", "(unknown)", "`vpc` has no mock for `id`"),
        ("mock_outputs = { id = 1 }", "1", "`vpc` cannot be read, so its mocks are used"),
    ] {
        let repo = Repo::new(&format!(
            "-- terragrunt.hcl\ndependency \"vpc\" {{\nconfig_path = \"vpc\"\n{mocks}\n}}\n\
             -- vpc/terragrunt.hcl\n-- vpc/main.tf\n-- vpc/terraform.tfstate\n{{\"version\": 9}}"
        ));
        let output = repo.run("eval dependency.vpc.outputs.id").prints(printed).logs(said);
        assert!(!output.stderr.contains("has no output"), "{output}");
    }
}

#[test]
fn outside_a_unit_the_way_to_all_units_is_named() {
    Repo::new("-- app/terragrunt.hcl").run("render").fails_with("That directory is not a unit").logs("--all");
}
