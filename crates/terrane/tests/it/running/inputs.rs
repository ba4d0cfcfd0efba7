//! Inputs, extra arguments and credentials.

use super::repo;

#[test]
fn inputs_arrive_intact() {
    let repo = repo(&[r#"
        -- unit/terragrunt.hcl
        inputs = {
          text    = "$${a} %%{ if } \"q\"\n"
          nested  = { "$${k}" = ["$${a}", "%%{ if }", "\u0008\\b<", 12345678901234567890.5, null] }
          untyped = ["%%{x}"]
          nothing = null
        }
        -- unit/main.tf
        variable "text" { type = string }
        variable "nested" { type = any }
        variable "untyped" {}
        variable "nothing" { default = "unset" }
        output "it" { value = jsonencode([var.text, var.nested, jsondecode(var.untyped), var.nothing]) }
    "#]);
    repo.unit("apply -auto-approve").exits(0);
    repo.unit("output -raw it").prints(
        r#"["${a} %{ if } \"q\"\n",{"${k}":["${a}","%{ if }","\b\\b\u003c",12345678901234567890.5,null]},["%{x}"],null]"#,
    );
}

#[test]
fn large_inputs_keep_their_precedence() {
    let repo = repo(&[r#"
        -- unit/terragrunt.hcl
        locals { large = format("%0200000d$${x}", 0) }
        inputs = {
          text       = local.large
          list       = [local.large]
          in_env     = local.large
          in_file    = local.large
          in_auto    = local.large
          undeclared = local.large
        }
        -- unit/terraform.tfvars
        in_file = "f"
        -- unit/a.auto.tfvars
        in_auto = "au"
        -- unit/main.tf
        variable "text" {}
        variable "list" { type = list(string) }
        variable "in_env" {}
        variable "in_file" {}
        variable "in_auto" {}
        output "it" { value = join(" ", [for v in [var.text, var.list[0], var.in_env, var.in_file, var.in_auto] : length(v)]) }
    "#]);
    assert!(!repo.unit("TF_VAR_in_env=env apply -auto-approve").exits(0).stdout.contains("undeclared"));
    repo.unit("output -raw it").prints("200004 200004 3 1 2");
    assert_eq!(repo.shell("unit", "find . -name '.*tfvars*'"), "");
}

#[test]
fn extra_arguments_set_variables_and_spare_a_saved_plan() {
    let repo = repo(&[r#"
        -- unit/terragrunt.hcl
        inputs = { c = "input", d = "input", e = "input", undeclared = 1 }
        terraform {
          extra_arguments "more" {
            commands           = ["plan", "apply"]
            arguments          = ["-var", "a=${get_terraform_command()}"]
            optional_var_files = ["${get_terragrunt_dir()}/absent", "${get_terragrunt_dir()}/b.vars"]
            env_vars           = { TF_VAR_c = "env_vars" }
          }
        }
        -- unit/b.vars
        b = "file"
        -- unit/main.tf
        variable "a" {}
        variable "b" {}
        variable "c" {}
        variable "d" {}
        variable "e" {}
        output "it" { value = "${var.a} ${var.b} ${var.c} ${var.d} ${var.e}" }
    "#]);
    repo.unit("TF_VAR_c=env TF_VAR_d=env plan --inputs-debug -out=saved").exits(0);
    let private = repo.shell("unit", "find . -perm 600 -name saved -o -perm 600 -name '*debug*' | wc -l");
    assert_eq!(private, "2");
    assert_eq!(repo.read("unit/terragrunt-debug.tfvars.json"), "{\n  \"e\": \"input\"\n}");
    repo.unit("TF_VAR_d=env apply saved").exits(0);
    repo.unit("output -raw it").prints("plan file env_vars env input");
}

#[test]
fn the_auth_provider_reaches_the_evaluation_and_the_programs() {
    let repo = repo(&[r#"
        -- auth
        #!/bin/sh
        echo '{"envs": {"TEAM": "'"$1"'"}, "awsCredentials": {"ACCESS_KEY_ID": "id", "SECRET_ACCESS_KEY": "key"}}'
        -- unit/main.tf
        -- unit/terragrunt.hcl
        inputs = { team = get_env("TEAM") }
    "#]);
    repo.unit("exec --auth-provider-cmd '../auth \"a b\"' -- sh -c 'echo $TF_VAR_team $AWS_ACCESS_KEY_ID'")
        .prints("a b id");
}
