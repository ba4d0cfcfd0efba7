use crate::harness::Repo;

const FILES: &str = r#"
-- env.hcl
locals {
  name = "staging"
  size = "small"
}
-- root.hcl
locals {
  env = read_terragrunt_config(find_in_parent_folders("env.hcl"))
}
inputs = merge(
  { size = "tiny", tags = { team = "platform", owner = "ops" } },
  local.env.locals,
)
-- vpc/terragrunt.hcl
-- app/terragrunt.values.hcl
replicas = 2
-- app/terragrunt.hcl
include "root" {
  path           = find_in_parent_folders("root.hcl")
  merge_strategy = "deep"
  expose         = true
}
dependency "vpc" {
  config_path  = "../vpc"
  skip_outputs = true
  mock_outputs = {
    id = "mock"
  }
}
locals {
  team     = "web"
  password = "hunter2"
  label    = "${local.team}-${include.root.locals.env.locals.name}-${local.team}"
}
inputs = {
  tags     = { team = local.team, "Cost Centre" = 7 }
  network  = dependency.vpc.outputs.id
  replicas = values.replicas
  secret   = sensitive("${local.password}!")
}
"#;

fn check(subject: &str, expected: &str) {
    Repo::new(FILES).run_in("app", &format!("explain {subject}")).prints(expected);
}

#[test]
fn each_file_sets_merges_or_is_overridden() {
    check(
        "inputs.tags",
        r#"
        inputs.tags = {
          "Cost Centre" = 7
          owner         = "ops"
          team          = "web"
        }

        terragrunt.hcl:19  sets inputs.tags = { Cost Centre, team }
        terragrunt.hcl:14    from local.team = "web"
        ../root.hcl:5      merges in inputs.tags = { owner, team }
        "#,
    );
    check(
        "inputs.tags.team",
        r#"
        inputs.tags.team = "web"

        terragrunt.hcl:19  sets inputs.tags.team = "web"
        terragrunt.hcl:14    from local.team = "web"
        ../root.hcl:5      overridden: inputs.tags.team = "platform"
        "#,
    );
}

#[test]
fn a_key_is_followed_through_merge_and_into_other_files() {
    check(
        "inputs.size",
        r#"
        inputs.size = "small"

        ../root.hcl:6  sets inputs.size = "small"
        ../root.hcl:2    from local.env.locals.size = "small"
        ../env.hcl:3       from local.size = "small"
        ../root.hcl:5  overridden: inputs.size = "tiny"
        "#,
    );
    check(
        "local.label",
        r#"
        local.label = "web-staging-web"

        terragrunt.hcl:16  sets local.label = "web-staging-web"
        terragrunt.hcl:14    from local.team = "web"
        ../root.hcl:2        from local.env.locals.name = "staging"
        ../env.hcl:2           from local.name = "staging"
        "#,
    );
}

#[test]
fn mocks_and_values_are_named() {
    let repo = Repo::new(FILES);
    repo.run_in("app", "explain inputs.network").shows(r#"hcl:10    from the mock dependency.vpc.outputs.id = "mock""#);
    repo.run_in("app", "explain inputs.replicas").shows("terragrunt.values.hcl:1    from values.replicas = 2");
}

#[test]
fn an_output_is_named() {
    let repo = Repo::new(
        r#"
-- vpc/terragrunt.hcl
-- vpc/main.tf
output "id" { value = "vpc-1" }
-- app/terragrunt.hcl
dependency "vpc" { config_path = "../vpc" }
inputs = dependency.vpc.outputs
"#,
    );
    repo.run_in("vpc", "apply -auto-approve").exits(0);
    repo.run_in("app", "explain inputs.id").shows(r#"hcl:1    from the output dependency.vpc.outputs.id = "vpc-1""#);
}

#[test]
fn what_a_secret_is_made_from_is_secret_too() {
    check(
        "inputs.secret",
        "
        inputs.secret = (sensitive)

        terragrunt.hcl:22  sets inputs.secret = (sensitive)
        terragrunt.hcl:15    from local.password = (sensitive)
        ",
    );
    let repo = Repo::new(FILES);
    assert!(!repo.run_in("app", "explain inputs").exits(0).stdout.contains("hunter2"));
    repo.run_in("app", "explain inputs.secret --show-sensitive").shows(r#"local.password = "hunter2""#);
}

#[test]
fn locals_that_share_their_sources_take_no_longer() {
    let level = |n: usize| format!("a{n} = local.a{0} + local.b{0}\nb{n} = local.a{0} - local.b{0}\n", n - 1);
    let locals: String = (1..=30).map(level).collect();
    let repo = Repo::new(&format!("-- terragrunt.hcl\nlocals {{\na0 = 1\nb0 = 1\n{locals}}}\n"));
    assert_eq!(repo.run("explain local.a30").exits(0).stdout.lines().count(), 121);
}

#[test]
fn mistakes_are_explained() {
    let repo = Repo::new(FILES);
    repo.run_in("app", "explain inputs.tags.taem").fails_with("Did you mean `team`?");
    repo.run_in("app", "explain tags").fails_with("not an input or a local");
    repo.run_in("app", "explain 'inputs.tags[0]'").fails_with("A list is explained whole");
}
