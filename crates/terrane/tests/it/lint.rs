use crate::harness::Repo;

const MODULE: &str = r#"
    -- m/main.tf
    terraform { required_version = ">= 1" }
    // Why.
    output "a" { value = "${1}" }
"#;

#[test]
fn the_status_tells_issues_from_errors() {
    let repo = Repo::new(MODULE);
    repo.run("lint --chdir m -f compact").exits(2).shows("m/main.tf:3:22: Warning - ");
    repo.run("TG_CONFIG=other.hcl TG_FILTER=none --no-color lint --recursive").exits(2).shows("[Fixable]");
    repo.run("lint --recursive --force").exits(0);
    repo.run("lint --chdir=m --minimum-failure-severity error").exits(0);
    repo.run("lint --chdir m --only typo --force").fails_with("There is no rule `typo`");
    repo.run("lint m").fails_with("unexpected argument");
    repo.write("-- m/.tflint.hcl\nconfig {\nforce = true\nformat = \"json\"\n}");
    repo.run("lint --chdir m").exits(0).shows(r#"{"issues":[{"rule":"#);
}

#[test]
fn fixes_are_written() {
    let repo = Repo::new(MODULE);
    repo.run("lint --recursive --fix").exits(2).shows("[Fixed]");
    assert!(repo.read("m/main.tf").ends_with("// Why.\noutput \"a\" { value = 1 }\n"));
    repo.run("lint --recursive --fix").prints("");
}

#[cfg(unix)]
#[test]
fn under_tflints_name_it_takes_tflints_command_line() {
    let repo = Repo::new(MODULE);
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_terrane"), repo.path("tflint")).unwrap();
    let run = |line| repo.finish(repo.command_of(&repo.path("tflint"), "m", line), "");
    run("-v").prints("TFLint version 0.62.1\n+ ruleset.terraform (0.14.1-bundled)");
    run("--init").prints("No plugin is missing");
    run("").exits(2).shows("on main.tf line 3");
}

#[cfg(unix)]
#[test]
fn a_hook_needs_no_tflint() {
    let repo = Repo::new(
        r#"
        -- engine
        #!/bin/sh
        echo OpenTofu v1.11.5
        -- .tflint.hcl
        -- terragrunt.hcl
        terraform {
          before_hook "lint" {
            commands = ["plan"]
            execute  = ["tflint", "--only=terraform_map_duplicate_keys"]
          }
        }
        inputs = { key = "a" }
        -- main.tf
        variable "key" {}
        locals { m = { a = 1, (var.key) = 2 } }
        "#,
    );
    let output = repo.run("PATH=/nowhere plan --tf-path ./engine --no-auto-init").logs("the hook `lint`");
    assert!(output.to_string().contains("The key \"a\" is already set"), "{output}");
}

const UNITS: &str = r#"
    -- .tflint.hcl
    config { disabled_by_default = true }
    rule "terraform_unused_declarations" { enabled = true }
    rule "terraform_deprecated_interpolation" { enabled = true }
    -- module/main.tf
    variable "region" {}
    variable "idle" {}
    variable "zones" { type = list(string) }
    variable "size" {
      type = number
      validation {
        condition     = var.size < 10
        error_message = "Too large."
      }
    }
    output "all" { value = [var.zones, var.size] }
    -- root.hcl
    generate "provider" {
      path      = "provider.tf"
      if_exists = "overwrite"
      contents  = "provider \"aws\" { region = \"$${var.region}\" }"
    }
    -- good/terragrunt.hcl
    include "root" { path = "../root.hcl" }
    terraform { source = "../module" }
    inputs = { size = "3", zones = jsonencode(["a"]) }
    -- bad/terragrunt.hcl
    include "root" { path = "../root.hcl" }
    terraform { source = "../module" }
    dependency "good" { config_path = "../good" }
    inputs = merge({ size = 3 }, {
      region = dependency.good.outputs.region
      size   = 30
      zones  = { a = 1 }
    })
"#;

#[test]
fn units_are_linted_with_their_inputs_and_generated_files() {
    let repo = Repo::new(UNITS);
    let issues = "\
        2 issue(s) found:\n\n\
        module/main.tf:2:1: Warning - The variable `var.idle` is never used (terraform_unused_declarations)\n\
        root.hcl:1:1: Warning - A lone interpolation needs no `\"${…}\"` around it (in the generated provider.tf) \
        (terraform_deprecated_interpolation)";
    repo.run("lint --all --filter good -f compact --force").prints(issues);
    repo.run("lint --all -f compact")
        .exits(1)
        .shows(issues)
        .shows("bad/terragrunt.hcl:6:12: error - Invalid value for variable `size`. Too large.")
        .shows("bad/terragrunt.hcl:7:12: error - Invalid value for variable `zones`");
    assert!(!repo.path("good/.terragrunt-cache").exists());
}

#[test]
fn what_needs_an_output_causes_no_false_issue() {
    let repo = Repo::new(UNITS);
    let lint = |rest: &str| {
        repo.write(&format!("-- late/terragrunt.hcl\ndependency \"good\" {{ config_path = \"../good\" }}\n{rest}"));
        repo.run("lint --all --filter late -f compact").exits(0)
    };
    let generating = |path: &str, contents: &str| {
        let block = format!("generate \"g\" {{\npath = \"{path}\"\nif_exists = \"skip\"\ncontents = {contents}\n}}");
        lint(&format!("terraform {{ source = \"../module\" }}\n{block}"))
    };
    generating("g.tf", r#""provider \"p\" { a = [var.region, var.idle, \"$${${dependency.good.outputs.all}}\"] }""#)
        .prints("");
    generating("g.tf.json", "jsonencode(dependency.good.outputs.all)").shows("The text of `g.tf.json` is not known");
    lint("terraform { source = dependency.good.outputs.all }").shows("source is not known");
}
