//! Migrating states that the real engine wrote into a Terraform Stack.

use crate::harness::Repo;

const PROJECT: &str = r#"
    -- box/main.tf
    variable "name" { type = string }
    resource "terraform_data" "this" { input = sensitive("hush-${var.name}") }
    output "id" { value = terraform_data.this.id }
    -- live/db/terragrunt.hcl
    terraform { source = "../../box" }
    inputs = { name = "db" }
    -- old/main.tf
    module "app" {
      source = "../box"
      name   = "app"
    }
    -- db.json
    {"resources": {"terraform_data.this": "component.db"}}
    -- main.tfcomponent.hcl
    required_providers {
      terraform = { source = "terraform.io/builtin/terraform" }
    }
    provider "terraform" "main" {}
    component "db" {
      source    = "./box"
      inputs    = { name = "db" }
      providers = { terraform = provider.terraform.main }
    }
    component "app" {
      source    = "./box"
      inputs    = { name = component.db.id }
      providers = { terraform = provider.terraform.main }
    }
"#;

#[test]
fn a_file_and_a_unit_are_merged_into_one_private_file() {
    let repo = Repo::new(PROJECT);
    repo.run_in("live/db", "apply -auto-approve").exits(0);
    for line in ["init", "apply -auto-approve"] {
        repo.finish(repo.command_of("tofu".as_ref(), "old", line), "").exits(0);
    }
    let proposed = repo.run("tfstack migrate --state old/terraform.tfstate").exits(0).stdout;
    repo.write(&format!("-- app.json\n{proposed}"));

    let migrate = "tfstack migrate --state old/terraform.tfstate --mapping app.json --state live/db --mapping db.json";
    repo.run(&format!("{migrate} --dry-run --out new")).prints(
        "
        module.app.terraform_data.this -> component.app.terraform_data.this
        terraform_data.this -> component.db.terraform_data.this
        ",
    );
    repo.run(&format!("{migrate} --out new")).exits(0).logs("all 2 objects");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&repo.path("new").metadata().unwrap()) & 0o777, 0o600);
    let shown = repo.run("tfstack show new").shows("component.db.terraform_data.this = {");
    assert!(!shown.stdout.contains("triggers_replace"), "{shown}");
    let shown = repo.run("tfstack show new --attributes").shows("triggers_replace").shows("(sensitive)");
    assert!(!shown.stdout.contains("hush"), "{shown}");

    let migrate = "tfstack migrate --state old/terraform.tfstate --mapping app.json --out";
    repo.run(&format!("{migrate} new")).fails_with("Pass --force");
    repo.run(&format!("{migrate} old/terraform.tfstate --force")).fails_with("never replaced");
    repo.write("-- other.tfstate\n{\"version\": 4}");
    repo.run(&format!("{migrate} other.tfstate --force")).fails_with("never replaced");
    repo.run(&format!("{migrate} new --force")).exits(0);
}

#[test]
fn the_graph_gives_the_reference_behind_each_edge() {
    let repo = Repo::new(PROJECT);
    repo.run("tfstack validate").prints("The stack is valid.");
    repo.run("tfstack graph").prints(
        "
        component.app
          needs component.db, for component.db.id at main.tfcomponent.hcl:12
        component.db
          needed by component.app, for component.db.id at main.tfcomponent.hcl:12
        ",
    );
    repo.run("tfstack graph --format dot").shows(r#""component.app" -> "component.db" [label="component.db.id"];"#);
    repo.write("-- more.tfcomponent.hcl\nlocals { id = component.app.ip }");
    repo.run("tfstack validate --json").exits(1).shows(r#""filename": "more.tfcomponent.hcl""#);
}
