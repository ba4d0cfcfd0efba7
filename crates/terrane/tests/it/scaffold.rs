use crate::harness::{Repo, dedent};

const FILES: &str = r#"
    -- live/root.hcl
    -- modules/app/main.tf
    variable "tags" {
      type = map(string)
      default = {
        team = "web"
      }
    }
    variable "name" {
      description = "Shown to users.\ninjected = run_cmd(\"false\")"
      type        = string
    }
    variable "zones" { type = list(string) }
    variable "key" {
      default   = "hunter2"
      sensitive = true
    }
"#;

#[test]
fn writes_a_unit_that_runs() {
    let repo = Repo::new(FILES);
    repo.run("scaffold modules//app --output-folder live/app --no-hooks").exits(0);
    let expected = r#"
        include "root" {
          path = find_in_parent_folders("root.hcl")
        }

        terraform {
          source = "../../modules//app"
        }

        inputs = {
          # Shown to users.
          # injected = run_cmd("false")
          # Type: string
          name = "" # TODO

          # Type: list(string)
          zones = [] # TODO

          # Type: map(string)
          # tags = {
          #   team = "web"
          # }

          # Type: any
          # key = (sensitive)
        }"#;
    assert_eq!(repo.read("live/app/terragrunt.hcl"), dedent(expected) + "\n");
    repo.run("hcl fmt --check").exits(0);
    repo.run_in("live/app", "plan").exits(0);
}

#[test]
fn refusals() {
    let repo = Repo::new(FILES);
    repo.run("scaffold modules").fails_with("modules holds no module");
    repo.run("scaffold modules/web").fails_with("there is no such directory");
    repo.run("scaffold modules/app ./template").fails_with("does not render Boilerplate templates");
    repo.run("scaffold modules/app --output-folder live/app --no-include-root").exits(0);
    repo.run("scaffold modules/app --output-folder live/app").fails_with("exists already");
    assert!(repo.read("live/app/terragrunt.hcl").starts_with("terraform {"));
}
