//! `check` in a module's directory. The rules themselves are tested with the `module` crate.

use serde_json::{Value, json};

use crate::harness::Repo;

#[test]
fn every_error_is_reported_in_one_run() {
    let repo = Repo::new(
        r#"
        -- main.tf
        module "a" { source = "./child" }
        -- child/main.tf
        variable "name" {}
        output "name" { value = var.nmae }"#,
    );
    repo.run("check").fails_with("Missing argument `name`").logs("Did you mean `var.name`?").shows("2 errors.");

    let document: Value = serde_json::from_str(&repo.run("check --json").exits(1).stdout).unwrap();
    let range = &document["diagnostics"][0]["range"];
    let found = json!([document["valid"], document["error_count"], range["filename"], range["start"]["line"]]);
    assert_eq!(found, json!([false, 2, "child/main.tf", 2]));
}

#[test]
fn a_module_that_is_not_installed_is_unchecked_when_offline() {
    let repo = Repo::new("-- main.tf\nmodule \"a\" { source = \"git::https://127.0.0.1:1/a.git\" }");
    repo.run("check --offline").exits(0).logs("`a` was not checked").shows("0 errors, 1 module unchecked.");
}

#[test]
fn a_source_takes_variables_from_the_command_line() {
    let repo = Repo::new(
        r#"
        -- main.tf
        variable "dir" {}
        module "a" { source = "./${var.dir}" }
        -- sound/main.tf
        -- broken/main.tf
        locals { a = var.nope }
        -- broken.tfvars
        dir = "broken""#,
    );
    repo.run("check").fails_with("`var.dir`, which has no value");
    repo.run("check --var-file broken.tfvars").fails_with("Undeclared variable `var.nope`");
    repo.run("check --var dir=sound --var-file broken.tfvars").exits(0).shows("0 errors.");
    repo.run("check --var dir=sound --var-file absent.tfvars").fails_with("absent.tfvars");
}

#[test]
fn the_engine_decides_the_files_and_the_version() {
    let repo = Repo::new("-- main.tf\nterraform { required_version = \"< 1.12\" }\n-- a.tofu\nlocals { a = var.nope }");
    repo.run("check").fails_with("`var.nope`").shows("1 error.");
    repo.run("check --engine terraform").fails_with("does not meet").shows("1 error.");
    repo.run("check --engine terraform --engine-version 1.9.0").exits(0);
}

#[test]
fn a_check_of_nothing_says_so() {
    Repo::new("").run("check").exits(0).logs("There is no unit or module in [ROOT]");
    Repo::new("-- terragrunt.hcl").run("check --filter other").exits(0).logs("The filters select no unit");
}
