//! `check` on a repository, and `hcl validate --inputs`. `UPDATE_EXPECT=1` writes the page of checks anew.

use std::fmt::Write;

use serde_json::Value;

use crate::harness::{Repo, dedent};

const SOUND: &str = r#"
    -- root.hcl
    remote_state {
      backend  = "local"
      generate = { path = "backend.tf", if_exists = "overwrite" }
      config   = { path = "${get_parent_terragrunt_dir()}/${path_relative_to_include()}.tfstate" }
    }
    inputs = {
      region = "eu"
    }
    -- modules/vpc/main.tf
    variable "region" { type = string }
    resource "terraform_data" "it" {}
    output "id" { value = "vpc-${terraform_data.it.id}" }
    output "subnets" { value = [for it in terraform_data.it.output : it] }
    output "key" {
      value     = terraform_data.it.id
      sensitive = true
    }
    -- modules/app/main.tf
    variable "vpc_id" { type = string }
    variable "subnets" { type = list(string) }
    variable "anything" { default = null }
    variable "replicas" {
      type    = number
      default = 1
      validation {
        condition     = var.replicas < 10
        error_message = "Too many."
      }
    }
    variable "disks" {
      type    = list(object({ size = optional(number) }))
      default = []
    }
    -- vpc/terragrunt.hcl
    include { path = "../root.hcl" }
    terraform { source = "../modules//vpc" }
    -- app/terragrunt.hcl
    include { path = "../root.hcl" }
    terraform { source = "../modules//app" }
    dependency "vpc" {
      config_path  = "../vpc"
      mock_outputs = { id = "mock" }
    }
    inputs = {
      vpc_id   = dependency.vpc.outputs.id
      subnets  = dependency.vpc.outputs.subnets
      replicas = 2
    }
"#;

/// The sound repository, with each text replaced by the next.
fn planted(edits: &[(&str, &str)]) -> Repo {
    let edit = |files: String, (old, new): &(&str, &str)| {
        assert!(files.contains(old), "{old}");
        files.replace(old, new)
    };
    Repo::new(&edits.iter().fold(dedent(SOUND), edit))
}

/// Each finding as `rule file:line`.
fn findings(repo: &Repo, line: &str) -> Vec<String> {
    let output = repo.run(&format!("{line} --json"));
    let report: Value = serde_json::from_str(&output.stdout).unwrap_or_else(|_| panic!("{output}"));
    assert_eq!(report["valid"] == true, output.status == Some(0));
    let describe = |it: &Value| format!("{} {}:{}", it["rule"], it["range"]["filename"], it["range"]["start"]["line"]);
    report["diagnostics"].as_array().unwrap().iter().map(|it| describe(it).replace('"', "")).collect()
}

#[track_caller]
fn check(edits: &[(&str, &str)], expected: &[&str]) {
    assert_eq!(findings(&planted(edits), "check"), expected, "{edits:?}");
}

const REPLICAS: &str = "replicas = 2";
const SUBNETS: &str = "  subnets  = dependency.vpc.outputs.subnets\n";
const APP_SOURCE: &str = "terraform { source = \"../modules//app\" }";

fn generate(path: &str, contents: &str) -> String {
    format!("{APP_SOURCE}\ngenerate \"it\" {{\npath = {path:?}\nif_exists = \"overwrite\"\ncontents = {contents:?}\n}}")
}

#[test]
fn a_sound_repository_has_no_finding() {
    planted(&[]).run("check").prints("0 errors and 0 warnings in 2 units and 2 modules.");
}

#[test]
fn dependencies() {
    check(&[("\"../vpc\"", "\"../vcp\"")], &["missing-dependency app/terragrunt.hcl:4"]);
    check(
        &[("//vpc\" }", "//vpc\" }\ndependencies { paths = [\"../app\"] }")],
        &["dependency-cycle app/terragrunt.hcl:4"],
    );
    check(
        &[("outputs.id", "outputs.ident"), ("outputs.subnets", "outputs.subnet")],
        &["unknown-output app/terragrunt.hcl:8", "unknown-output app/terragrunt.hcl:9"],
    );
    check(&[("dependency.vpc.outputs.id", "try(dependency.vpc.outputs.ident, \"\")")], &[]);
    check(&[("id = \"mock\"", "ident = \"mock\"")], &["unknown-mock app/terragrunt.hcl:5"]);
    check(&[("id = \"mock\"", "subnets = \"mock\"")], &["mock-shape app/terragrunt.hcl:5"]);
    check(
        &[("dependency.vpc.outputs.id", "1"), ("dependency.vpc.outputs.subnets", "[]")],
        &["unused-dependency app/terragrunt.hcl:3"],
    );
}

#[test]
fn values() {
    for (input, rule) in [
        ("replicas = \"two\"", "input-type"),
        ("replicas = dependency.vpc.outputs.subnets", "input-type"),
        ("disks = dependency.vpc.outputs.id", "input-type"),
        ("disks = \"big\"", "input-type"),
        ("replicas = 20", "input-validation"),
        ("replica = 2", "misspelt-input"),
        ("colour = 2", "unused-input"),
        ("disks = [{ szie = 1 }]", "dropped-attribute"),
        ("anything = [1]", "stringified-input"),
        ("anything = dependency.vpc.outputs.key", "exposed-secret"),
        ("replicas = local.nothing", "invalid-configuration"),
    ] {
        check(&[(REPLICAS, input)], &[&format!("{rule} app/terragrunt.hcl:10")]);
    }
    for input in
        ["replicas = \"2\"", "disks = jsonencode([{ size = 1 }])", "disks = jsonencode(dependency.vpc.outputs.subnets)"]
    {
        check(&[(REPLICAS, input)], &[]);
    }
}

#[test]
fn a_finding_has_its_place_among_many_inputs() {
    let lines = |line: fn(usize) -> String| String::from_iter((0..50).map(line));
    let (inputs, variables) = (lines(|n| format!("  v{n} = {n}\n")), lines(|n| format!("variable \"v{n}\" {{}}\n")));
    let (inputs, variables) = (format!("replicas = 2\n{inputs}  replicas = 11"), variables + "variable \"anything\"");
    check(
        &[("replicas = 2", &inputs), ("variable \"anything\"", &variables)],
        &["input-validation app/terragrunt.hcl:61"],
    );
}

#[test]
fn a_variable_may_be_set_in_many_ways() {
    check(&[(SUBNETS, "")], &["missing-input app/terragrunt.hcl:7"]);
    assert_eq!(findings(&planted(&[(SUBNETS, "")]), "TF_VAR_subnets=[] check"), [""; 0]);
    let with_arguments = |setting: &str| {
        format!(
            "terraform {{\nsource = \"../modules//app\"\nextra_arguments \"it\" {{\ncommands = [\"plan\"]\n{setting}\n}}\n}}"
        )
    };
    for source in [
        generate("it.auto.tfvars", "subnets = []"),
        with_arguments("arguments = [\"-var\", \"subnets=[]\"]"),
        with_arguments("env_vars = { TF_VAR_subnets = \"[]\" }"),
        with_arguments("required_var_files = [\"made-later.tfvars\"]"),
    ] {
        check(&[(SUBNETS, ""), (APP_SOURCE, &source)], &[]);
    }
    check(
        &[("-- root.hcl", "-- app/terraform.tfvars\nsubnets = 1\n-- root.hcl")],
        &["input-type app/terraform.tfvars:1"],
    );
}

#[test]
fn an_inherited_input_needs_one_user() {
    let unused = [("region = \"eu\"", "region = \"eu\"\ncolour = 1")];
    check(&unused, &["unused-input root.hcl:8"]);
    assert_eq!(findings(&planted(&unused), "check --filter app"), [""; 0]);
}

#[test]
fn states_and_modules() {
    check(&[("${path_relative_to_include()}", "all")], &["shared-state root.hcl:1"]);
    check(&[("\"../modules//app\"", "\"../modules//ap\"")], &["invalid-module app/terragrunt.hcl:2"]);
    check(&[(APP_SOURCE, &generate("it.tf", "locals { a = var.nothing }"))], &["invalid-module app/terragrunt.hcl:3"]);
    check(&[(APP_SOURCE, &generate("it.tf", "variable \"colour\" {}")), (REPLICAS, "colour = 1")], &[]);
    let computed = generate("it.tf", "variable \"from\" {}\nmodule \"it\" { source = var.from }");
    check(&[(APP_SOURCE, &computed), (REPLICAS, "from = \"../vpc\"")], &[]);
    let twice = (
        "-- root.hcl",
        "-- other/terragrunt.hcl\nterraform { source = \"../modules//vpc\" }\ninputs = { region = 1 }\n-- root.hcl",
    );
    check(&[twice, ("\"it\" {}", "\"it\" { input = var.regoin }")], &["invalid-module modules/vpc/main.tf:2"]);
}

#[test]
fn no_code_runs_and_the_summary_says_what_is_not_known() {
    let repo = planted(&[(
        REPLICAS,
        "replicas = run_cmd(\"sh\", \"-c\", \"touch ran; echo 20\")\nanything = get_env(\"UNSET\")",
    )]);
    repo.run("check").exits(0).shows("`run_cmd`, because --run-commands is not given (in app)").shows("it is not set");
    assert!(!repo.path("app/ran").exists());
    assert_eq!(findings(&repo, "check --run-commands"), ["input-validation app/terragrunt.hcl:10"]);

    let sketched = generate("it.tf", "locals { a = \"${run_cmd(\"false\")}\" }").replace("\\\"false\\\"", "\"false\"");
    check(&[(APP_SOURCE, &sketched), (REPLICAS, "colour = 1")], &["unused-input app/terragrunt.hcl:15"]);
}

#[test]
fn a_comment_silences_the_finding_that_it_names() {
    for silenced in
        ["colour = 1 # terrane-ignore: unused-input", "// terrane-ignore: input-type, unused-input\ncolour = 1"]
    {
        check(&[(REPLICAS, silenced)], &[]);
    }
    check(&[(REPLICAS, "colour = 1\n# terrane-ignore-file: unused-input")], &[]);
    check(&[(REPLICAS, "colour = 1 # terrane-ignore: input-type")], &["unused-input app/terragrunt.hcl:10"]);
}

#[test]
fn what_is_no_unit_is_not_judged_as_one() {
    let lost = "terraform { source = \"../nowhere\" }";
    for other in [
        format!(
            "-- shared/terragrunt.hcl\n{lost}\n-- user/terragrunt.hcl\ninclude {{ path = \"../shared/terragrunt.hcl\" }}\nskip = true"
        ),
        format!(
            "-- template/terragrunt.hcl\n{lost}\n-- terragrunt.stack.hcl\nunit \"it\" {{\nsource = \"./template\"\npath = \"it\"\n}}"
        ),
        "-- template/terragrunt.hcl\ninputs = { a = values.a }".to_owned(),
    ] {
        check(&[("-- root.hcl", &format!("{other}\n-- root.hcl"))], &[]);
    }
}

#[test]
fn formats() {
    let repo = planted(&[(REPLICAS, "replicas = 20"), ("-- app/", "-- a,b/")]);
    repo.run("check").fails_with("Invalid value for variable `replicas` [input-validation]").logs("Too many.");
    repo.run("check --format github").exits(1).shows(
        "::error title=input-validation,file=a%2Cb/terragrunt.hcl,line=10,endLine=10,col=3,endColumn=11\
         ::Invalid value for variable `replicas`%0AToo many.\n",
    );
    let log: Value = serde_json::from_str(&repo.run("check --format sarif").exits(1).stdout).unwrap();
    let result = &log["runs"][0]["results"][0];
    assert_eq!(result["ruleId"], "input-validation");
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "a%2Cb/terragrunt.hcl");
}

#[test]
fn validating_inputs_gives_terragrunts_verdicts() {
    let repo = planted(&[(REPLICAS, "replicas = \"only names count\"")]);
    repo.run("hcl validate --inputs").exits(0).logs("`region` is unused in `app`");
    repo.run("validate-inputs --terragrunt-strict-validate").fails_with("`region` is unused in `app`");
    repo.run_in("vpc", "hcl validate --inputs --strict").exits(0);
    repo.run_in("vpc", "TF_VAR_other=1 hcl validate --inputs --strict").fails_with("`other` is unused");
    planted(&[(SUBNETS, "")]).run("hcl validate --inputs").fails_with("`subnets` is missing in `app`");
}

#[test]
fn the_page_shows_every_rule() {
    let mut page = String::from(
        "# Checks\n\nThe findings of [`terrane check`](contracts.md). This page is generated from their declarations.\n",
    );
    for rule in contract::RULES {
        let text = Vec::from_iter(rule.documentation()).join("\n");
        write!(page, "\n## {}\n\n{:?}. {text}\n", rule.name, rule.severity).unwrap();
    }
    expect_test::expect_file!["../../../../docs/checks.md"].assert_eq(&page);
}
