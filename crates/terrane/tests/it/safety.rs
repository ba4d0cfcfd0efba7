//! The runs that are refused, and their neighbours that are not, with the real engine.

use crate::harness::Repo;

const VPC: &str = r#"
    -- .git/HEAD
    -- vpc/terragrunt.hcl
    -- vpc/main.tf
    variable "id" { default = "vpc-1" }
    resource "terraform_data" "it" { input = var.id }
    output "id" { value = terraform_data.it.output }
    -- app/main.tf
    variable "vpc" { default = "none" }
    variable "tags" {
      type    = map(string)
      default = {}
    }
    resource "terraform_data" "it" { input = var.vpc }
    output "vpc" { value = var.vpc }
"#;

const APPLY: &str = "apply -auto-approve";
const READS_ID: &str = "inputs = { vpc = dependency.vpc.outputs.id }";

/// `app` depends on `vpc` with `settings` in the block, and goes on with `rest`.
fn repo(settings: &str, rest: &str) -> Repo {
    let repo = Repo::new(VPC);
    let mocks = r#"mock_outputs = { id = "mock", old = "mock" }"#;
    repo.write(&format!(
        "-- app/terragrunt.hcl\ndependency \"vpc\" {{\nconfig_path = \"../vpc\"\n{mocks}\n{settings}\n}}\n{rest}"
    ));
    repo
}

fn generate(contents: &str) -> String {
    format!("generate \"it\" {{\npath = \"it.tf\"\nif_exists = \"overwrite\"\ncontents = {contents:?}\n}}")
}

/// `extra_arguments` for `plan` alone.
fn plan_arguments(setting: &str) -> String {
    format!("terraform {{\nextra_arguments \"it\" {{\ncommands = [\"plan\"]\n{setting}\n}}\n}}")
}

const PASSES_ID: &str = r#"arguments = ["-var", "vpc=${dependency.vpc.outputs.id}"]"#;

#[test]
fn a_mock_never_reaches_state() {
    for reads in [READS_ID.to_owned(), generate("locals { id = \"${dependency.vpc.outputs.id}\" }")] {
        let repo = repo("", &reads);
        repo.run_in("app", "plan").exits(0);
        repo.run_in("app", APPLY).fails_with("would give a mock to `apply`").logs("`vpc` has not been applied");
        repo.run_in("app", "output -json").prints("{}");
        repo.run_in("app", "destroy -auto-approve").exits(0);
        repo.run("run --all --non-interactive apply").exits(0);
    }
}

#[test]
fn a_mock_is_known_by_any_route() {
    let shared = format!(
        "-- app/shared.hcl\ndependency \"vpc\" {{\nconfig_path = \"../vpc\"\nmock_outputs = {{ id = \"mock\" }}\n}}\n{}\n{}",
        generate("locals { id = \"${dependency.vpc.outputs.id}\" }"),
        r#"remote_state = { backend = "local", config = { path = dependency.vpc.outputs.id } }"#,
    );
    for reads in [
        r#"generate = read_terragrunt_config("shared.hcl").generate"#,
        r#"inputs = { vpc = read_terragrunt_config("shared.hcl").remote_state.config.path }"#,
        r#"inputs = { vpc = read_terragrunt_config("shared.hcl").dependency.vpc.outputs.id }"#,
        r#"inputs = jsondecode(templatefile("it.tpl", { id = jsonencode(dependency.vpc.outputs.id) }))"#,
        r#"terraform { source = "${get_terragrunt_dir()}/../${replace(dependency.vpc.outputs.id, "mock", "vpc")}" }"#,
        r#"terraform {
          before_hook "it" {
            commands = ["apply"]
            execute  = ["sh", "-c", "echo 'vpc = \"${dependency.vpc.outputs.id}\"' > it.auto.tfvars"]
          }
        }"#,
    ] {
        let repo = repo("", &format!("{reads}\n{shared}\n-- app/it.tpl\n{{\"vpc\": ${{id}}}}"));
        repo.run_in("app", APPLY).fails_with("would give a mock to `apply`");
    }
    let repo = repo("", &plan_arguments(PASSES_ID));
    repo.run_in("app", "plan -out=saved").exits(0);
    repo.run_in("app", "apply saved").fails_with("would give a mock to `apply`");
}

#[test]
fn a_mock_is_known_in_what_a_stack_generates() {
    for (reads, gives, unit) in [
        ("inputs = { vpc = values.vpc }", "values = { vpc = local.id }", "it"),
        ("", "autoinclude { inputs = { vpc = local.id } }", "it"),
        ("inputs = values", "values = { vpc = local.id }", "it/.terragrunt-stack/it"),
    ] {
        let (kind, source) = if unit == "it" { ("unit", "app") } else { ("stack", "inner") };
        let repo = repo("", "");
        repo.write(&format!("-- shared/it.hcl\n{}", repo.read("app/terragrunt.hcl")));
        repo.write(&format!(
            "-- app/terragrunt.hcl\n{reads}\n\
             -- inner/terragrunt.stack.hcl\nunit \"it\" {{\nsource = \"../app\"\npath = \"it\"\nvalues = values\n}}\n\
             -- live/terragrunt.stack.hcl\n\
             locals {{ id = read_terragrunt_config(\"../shared/it.hcl\").dependency.vpc.outputs.id }}\n\
             {kind} \"it\" {{\nsource = \"../{source}\"\npath = \"it\"\n{gives}\n}}"
        ));
        let unit = format!("live/.terragrunt-stack/{unit}");
        repo.run_in("live", "stack generate").exits(0);
        repo.run_in(&unit, "plan -out=saved").exits(0);
        repo.run_in(&unit, APPLY).fails_with("the stack generated this from a mock");
        repo.run_in("live", "stack run apply --non-interactive").fails_with("would give a mock to `apply`");
        repo.run_in("vpc", APPLY).exits(0);
        repo.run_in("live", "stack generate").exits(0);
        repo.run_in(&unit, "apply saved").fails_with("outdated value of `vpc`");
        repo.run_in("live", "stack run apply --non-interactive").exits(0).shows("vpc-1");
    }
}

#[test]
fn a_mock_that_is_meant_or_goes_nowhere_stops_nothing() {
    for (settings, rest) in [
        (r#"mock_outputs_allowed_terraform_commands = ["apply"]"#, READS_ID),
        ("enabled = false", READS_ID),
        ("skip_outputs = true", READS_ID),
        ("", r#"inputs = { vpc = false ? dependency.vpc.outputs.id : "own" }"#),
        ("", "inputs = { unused = dependency.vpc.outputs.id }"),
    ] {
        repo(settings, rest).run_in("app", APPLY).exits(0);
    }
}

#[test]
fn what_was_made_from_a_mock_is_made_again() {
    let text = r#"vpc = \"${dependency.vpc.outputs.id}\""#;
    let hook = |command| {
        let execute = format!(r#"["sh", "-c", "echo '{text}' >terraform.tfvars"]"#);
        format!("terraform {{\nafter_hook \"it\" {{\ncommands = [\"{command}\"]\nexecute = {execute}\n}}\n}}")
    };
    let file =
        format!("generate \"it\" {{\npath = \"terraform.tfvars\"\nif_exists = \"skip\"\ncontents = \"{text}\"\n}}");
    let outside = file.replace("\"terraform.tfvars", "\"${get_terragrunt_dir()}/../it.tfvars")
        + &plan_arguments(r#"arguments = ["-var-file=${get_terragrunt_dir()}/../it.tfvars"]"#)
            .replace(r#""plan""#, r#""plan", "apply""#)
            .replace("terraform {", "\nterraform {");
    let from_input = hook("init").replace("${dependency.vpc.outputs.id}", "'$TF_VAR_vpc'") + "\n" + READS_ID;
    for rest in [file, outside, hook("init"), hook("init-from-module"), from_input] {
        let repo = repo("", &rest);
        repo.run_in("app", "plan").shows("\"mock\"");
        repo.run_in("vpc", APPLY).exits(0);
        repo.run_in("app", APPLY).shows("vpc = \"vpc-1\"");
    }
}

#[test]
fn a_producer_with_resources_and_no_outputs_may_be_mocked() {
    let repo = repo("", READS_ID);
    repo.write("-- vpc/main.tf\nresource \"terraform_data\" \"it\" {}\noutput \"id\" { value = null }");
    repo.run_in("vpc", APPLY).exits(0);
    repo.run_in("app", APPLY).exits(0);
    repo.run_in("vpc", "destroy -auto-approve --ignore-dependents").exits(0);
    repo.run_in("app", APPLY).fails_with("has not been applied");
}

#[test]
fn a_merged_mock_does_not_hide_a_renamed_output() {
    let merged = r#"mock_outputs_merge_strategy_with_state = "shallow""#;
    let repo = repo(merged, "inputs = { vpc = dependency.vpc.outputs.old }");
    repo.run_in("vpc", APPLY).exits(0);
    repo.run_in("app", "plan").fails_with("the module of `vpc` has no output `old`");
    repo.write("-- vpc/new.tf\noutput \"old\" { value = 1 }");
    repo.run_in("app", "plan").exits(0);

    let unread = self::repo(merged, READS_ID);
    unread.run("run --all --non-interactive apply").exits(0);
}

#[test]
fn a_saved_plan_must_hold_the_live_outputs() {
    let encrypted = r#"TF_ENCRYPTION='key_provider "pbkdf2" "k" {
        passphrase = "sixteen characters"
        iterations = 200000
    }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
    plan { method = method.aes_gcm.m }'"#;
    for (environment, reads, outdated) in [
        ("", READS_ID.to_owned(), "outdated value of `vpc`"),
        (encrypted, READS_ID.to_owned(), "outdated value of `vpc`"),
        ("", "inputs = { tags = { vpc = dependency.vpc.outputs.id } }".to_owned(), "outdated value of `tags`"),
        ("", generate("locals { id = \"${dependency.vpc.outputs.id}\" }"), "outdated text of `it.tf`"),
        ("", generate("vpc = \"${dependency.vpc.outputs.id}\"").replace("it.tf", "it.auto.tfvars"), "value of `vpc`"),
        ("", r#"inputs = { vpc = try(dependency.vpc.outputs.old, "own") }"#.to_owned(), "outdated value of `vpc`"),
        ("", plan_arguments(PASSES_ID), "outdated value of `vpc`"),
        ("", plan_arguments("env_vars = { TF_VAR_tags = jsonencode(dependency.vpc.outputs) }"), "value of `tags`"),
    ] {
        let repo = repo("", &reads);
        let app = |line: &str| repo.run_in("app", &format!("{environment} {line}"));
        app("plan -out=saved").exits(0);
        repo.run_in("vpc", APPLY).exits(0);
        app("apply saved").fails_with(outdated);
        app("plan -out=saved").exits(0);
        app("apply saved").exits(0);
    }
}

#[test]
fn a_saved_plan_may_differ_in_what_no_dependency_gives() {
    let repo = repo(
        "",
        r#"inputs = { vpc = dependency.vpc.outputs.id, tags = { vpc = dependency.vpc.outputs.id, at = uuid() } }"#,
    );
    repo.write("-- app/own.auto.tfvars\nvpc = \"own\"");
    repo.run_in("vpc", APPLY).exits(0);
    // OpenTofu itself refuses any variable that differs from the plan's.
    repo.write("-- engine\n#!/bin/sh\n[ $1 = apply ] && unset TF_VAR_tags\nexec tofu \"$@\"");
    repo.run_in("app", "plan -out=saved --tf-path ../engine").exits(0);
    repo.run_in("app", "apply saved --tf-path ../engine").exits(0);
}

#[test]
fn a_saved_plan_keeps_a_value_that_was_typed() {
    for (engine, reads, typed) in [
        ("tofu", READS_ID.to_owned(), "-var vpc=own"),
        ("terraform", READS_ID.to_owned(), "-var-file=own.tfvars"),
        ("tofu", plan_arguments(PASSES_ID), "-var vpc=own"),
    ] {
        let repo = repo("", &format!("{reads}\n-- app/own.tfvars\nvpc = \"own\""));
        let app = |line: &str| repo.run_in("app", &format!("TG_TF_PATH={engine} {line}"));
        app(&format!("plan -out={} {typed}", repo.path("saved").display())).exits(0);
        repo.run_in("vpc", APPLY).exits(0);

        let mut plan = std::fs::read(repo.path("saved")).unwrap();
        let version = plan.windows(11).rposition(|text| text == br#""version":1"#).unwrap();
        plan[version + 10] = b'2';
        std::fs::write(repo.path("newer"), plan).unwrap();
        app(&format!("apply {}", repo.path("newer").display())).fails_with("outdated value of `vpc`");
        app(&format!("apply {}", repo.path("saved").display())).exits(0).shows("own");
    }
}

#[test]
fn typing_a_generated_values_file_excuses_nothing() {
    let repo = repo("", &generate("vpc = \"${dependency.vpc.outputs.id}\"").replace("it.tf", "it.tfvars"));
    repo.run_in("app", "plan -out=saved -var-file=it.tfvars").exits(0);
    assert!(!repo.run_in("app", "exec --in-download-dir -- cat saved").exits(0).stdout.contains("typed_variables"));
}

#[test]
fn a_misspelt_input_stops_a_run() {
    let module = "-- main.tf\nvariable \"instance_type\" { default = 1 }\nvariable \"sqs_arn\" { default = 1 }";
    let plan = |inputs: &str, line: &str| Repo::new(&format!("{module}\n-- terragrunt.hcl\n{inputs}")).run(line);
    let misspelt = "inputs = { instance_tpye = 2 }";
    plan(misspelt, "plan").fails_with("Did you mean `instance_type`?");
    plan(misspelt, "plan -var instance_type=3").exits(0);
    plan(misspelt, "plan -destroy").exits(0);
    plan(&format!("{misspelt} # terrane-ignore: misspelt-input"), "plan").exits(0);
    plan("inputs = { sns_arn = 2 }", "plan").exits(0);
    plan(&format!("include {{ path = \"root.hcl\" }}\n-- root.hcl\n{misspelt}"), "plan").exits(0);
}

#[cfg(unix)]
#[test]
fn a_stream_of_values_is_left_whole_for_the_engine() {
    let apply = "apply -auto-approve -var-file=/dev/stdin --working-dir app";
    let mocked = repo("", READS_ID);
    mocked.run_with_input(apply, "vpc = \"given\"").fails_with("is a stream");
    mocked.run_in("vpc", APPLY).exits(0);
    mocked.run_with_input("plan -out=saved -var-file=/dev/stdin --working-dir app", "vpc = \"given\"").exits(0);
    mocked.run_in("app", "apply saved").shows("vpc = \"given\"");
    let misspelt = repo("", "inputs = { vpcs = 1 }");
    misspelt.run_with_input(apply, "vpc = \"given\"").shows("vpc = \"given\"");
}

#[test]
fn units_with_one_state_are_not_run_together() {
    let remote_state = |path: &str| {
        let generate = r#"generate = { path = "backend.tf", if_exists = "overwrite" }"#;
        format!("remote_state {{\nbackend = \"local\"\n{generate}\nconfig = {{ path = \"{path}\" }}\n}}")
    };
    let shared = "${get_parent_terragrunt_dir()}/shared.tfstate";
    let workspaces = r#"terraform {
        extra_arguments "own" {
          commands = ["init", "plan"]
          env_vars = { TF_WORKSPACE = path_relative_to_include() }
        }
    }"#;
    for (root, is_refused) in [
        (remote_state(shared), true),
        (generate(&format!("terraform {{\nbackend \"local\" {{ path = \"{shared}\" }}\n}}")), true),
        (remote_state("relative.tfstate"), false),
        (format!("{}\n{workspaces}", remote_state(shared)), false),
    ] {
        let unit =
            |name| format!("-- {name}/main.tf\n-- {name}/terragrunt.hcl\ninclude {{ path = \"../root.hcl\" }}\n");
        let output = Repo::new(&format!("{}{}-- root.hcl\n{root}", unit("a"), unit("b"))).run("run --all plan");
        if is_refused {
            output.fails_with("a and b share one state")
        } else {
            output.exits(0)
        };
    }
}

#[test]
fn destroy_names_the_dependents_that_hold_resources() {
    let (repo, destroy) = (repo("", READS_ID), "destroy -auto-approve --working-dir vpc");
    repo.run_in("vpc", APPLY).exits(0);
    repo.run(&format!("{destroy} --non-interactive")).exits(0);
    repo.run("run --all --non-interactive apply").exits(0);
    repo.run(&format!("{destroy} --non-interactive")).fails_with("../app").logs("--ignore-dependents");
    repo.run("run --filter vpc --non-interactive destroy").fails_with("destroyed: app");
    repo.run_with_input(destroy, "n\n").logs("../app");
    repo.run_in("vpc", "output -raw id").prints("vpc-1");
    repo.run_with_input(destroy, "y\n").shows("1 destroyed");
    repo.run("run --all --non-interactive destroy").exits(0);
}

#[test]
fn a_saved_plan_that_destroys_is_guarded_too() {
    let repo = repo("", READS_ID);
    repo.run("run --all --non-interactive apply").exits(0);
    repo.run_in("vpc", "plan -destroy -out=gone").exits(0);
    repo.run_in("vpc", "apply --non-interactive gone").fails_with("destroyed: ../app");
    repo.run("run --filter vpc --out-dir plans -- plan -destroy").exits(0);
    repo.run("run --filter vpc --out-dir plans --non-interactive apply").fails_with("destroyed: app");
    repo.run_in("vpc", &format!("plan -out={}", repo.path("vpc/gone").display())).exits(0);
    repo.run_in("vpc", "apply --non-interactive gone").shows("0 destroyed");
    repo.run_in("vpc", "plan -destroy -out=gone").exits(0);
    repo.run_in("vpc", "apply --ignore-dependents gone").shows("1 destroyed");
}

#[test]
fn destroy_names_the_files_of_which_it_cannot_tell() {
    let repo = repo("", READS_ID);
    repo.write("-- s/terragrunt.stack.hcl\nunit \"u\" {\nsource = \"../app\"\npath = \"u\"\n}");
    repo.write("-- broken/terragrunt.hcl\ndependencies { paths = [nope] }");
    let output = repo.run_in("vpc", "destroy -auto-approve").exits(0);
    output.logs("s/terragrunt.stack.hcl is not generated").logs("broken/terragrunt.hcl: ");
}

#[test]
fn a_unit_can_be_located_before_its_dependency_is_applied() {
    let repo = repo("mock_outputs_allowed_terraform_commands = [\"plan\"]", READS_ID);
    repo.run_in("app", "tree").prints(".");
    let prepared = repo.run_in("app", "info print").shows("[ROOT]/app/.terragrunt-cache/");
    repo.write(&format!("-- app/terragrunt.hcl\ndependency \"vpc\" {{ config_path = \"../vpc\" }}\n{READS_ID}"));
    assert_eq!(repo.run_in("app", "info print").exits(0).logs("has no outputs").stdout, prepared.stdout);
    repo.run("info print").exits(0).shows("\"working_dir\": \"[ROOT]\"");
}

#[test]
fn a_sensitive_output_stays_out_of_logs_and_errors() {
    let repo = Repo::new(VPC);
    repo.write("-- vpc/secret.tf\noutput \"key\" {\nvalue = \"hunter2\"\nsensitive = true\n}");
    repo.run_in("vpc", APPLY).exits(0);
    for (expression, status) in
        [("tonumber(KEY)", 1), ("file(KEY)", 1), ("{ a = 1 }[KEY]", 1), ("run_cmd(\"echo\", KEY)", 0)]
    {
        let input = expression.replace("KEY", "dependency.vpc.outputs.key");
        repo.write(&format!(
            "-- app/terragrunt.hcl\ndependency \"vpc\" {{ config_path = \"../vpc\" }}\ninputs = {{ other = {input} }}"
        ));
        let output = repo.run_in("app", "plan --log-level trace").exits(status);
        assert!(!output.to_string().contains("hunter2"), "{output}");
    }
}

#[test]
fn a_sensitive_path_stays_out_of_errors() {
    for block in [
        r#"dependencies { paths = [sensitive(lower("HUNTER2"))] }"#,
        r#"dependency "it" { config_path = sensitive(lower("HUNTER2")) }"#,
    ] {
        let output = Repo::new(&format!("-- main.tf\n-- terragrunt.hcl\n{block}")).run("plan").fails_with("is not a");
        assert!(!output.to_string().contains("hunter2"), "{output}");
    }
}

#[test]
fn a_feature_default_stays_in_its_unit_and_null_stays_null() {
    let unit = |name: &str| {
        format!(
            r#"
-- {name}/terragrunt.hcl
feature "size" {{ default = "{name}" }}
inputs = {{ it = {{ size = feature.size.value, none = tostring(null) }} }}
-- {name}/main.tf
variable "it" {{ type = any }}
output "it" {{ value = jsonencode(var.it) }}"#
        )
    };
    let repo = Repo::new(&(unit("small") + &unit("large")));
    repo.run("run --all --non-interactive -- apply").exits(0);
    for name in ["small", "large"] {
        repo.run_in(name, "output -raw it").prints(&format!(r#"{{"none":null,"size":"{name}"}}"#));
    }
}

/// Memory cannot be taken away without privileges, so the other bound of the same default stands in for it.
#[cfg(unix)]
#[test]
fn no_more_units_run_at_once_than_the_machine_has_room_for() {
    let repo = Repo::new(
        r#"
-- running/.keep
-- module/main.tf
variable "top" {}
resource "terraform_data" "it" {
  provisioner "local-exec" {
    working_dir = var.top
    command     = "touch running/$$; sleep 2; ls running | wc -l >> counts; rm running/$$"
  }
}"#,
    );
    for unit in 0..12 {
        repo.write(&format!(
            "-- u{unit}/terragrunt.hcl\nterraform {{ source = \"../module\" }}\ninputs = {{ top = dirname(get_terragrunt_dir()) }}"
        ));
    }
    let mut command = repo.command_of("sh".as_ref(), "", r#"-c 'ulimit -Sn 64 && exec "$0" "$@"'"#);
    command.arg(env!("CARGO_BIN_EXE_terrane")).args(["apply", "--all", "--non-interactive"]);
    repo.finish(command, "").exits(0);
    let counts: Vec<usize> = repo.read("counts").lines().map(|count| count.trim().parse().unwrap()).collect();
    assert!(counts.len() == 12 && counts.iter().all(|&count| count <= 8), "{counts:?}");
}
