//! How the outputs of `unit` reach `app`.

use super::{COUNTER, repo};
use crate::harness::{Output, Repo};

const APP: &str = r#"
    -- app/main.tf
    -- app/terragrunt.hcl
    dependency "unit" {
      config_path  = "../unit"
      mock_outputs = { it = "mock" }
    }
    inputs = { it = dependency.unit.outputs.it }
"#;

fn remote_state(more: &str) -> String {
    format!(
        r#"remote_state {{
          backend  = "local"
          generate = {{ path = "backend.tf", if_exists = "overwrite" }}
          config   = {{ path = "${{get_terragrunt_dir()}}/../unit.tfstate" }}
          {more}
        }}"#
    )
}

fn input_of_app(repo: &Repo) -> Output {
    repo.run_in("app", &format!("TG_TF_PATH={} exec -- printenv TF_VAR_it", repo.path("spy").display()))
}

#[test]
fn the_engine_is_asked_only_when_it_might_answer_otherwise() {
    let encrypted = remote_state(
        r#"encryption = { key_provider = "pbkdf2", passphrase = "sixteen characters", iterations = 200000 }"#,
    );
    let hook = "terraform {\nbefore_hook \"h\" {\ncommands = [\"output\"]\nexecute = [\"echo\", \"noise\"]\n}\n}";
    for (config, before_apply, after_apply) in [
        ("", "", ""),
        (&remote_state(""), "", ""),
        (&encrypted, "init output", "output"),
        (hook, "init output", "output"),
    ] {
        let repo = repo(&[COUNTER, APP, &format!("-- unit/terragrunt.hcl\n{config}")]);
        input_of_app(&repo).prints("mock");
        assert_eq!(repo.calls(), before_apply, "{config}");
        repo.unit("apply -auto-approve").exits(0);
        repo.calls();
        input_of_app(&repo).prints("first");
        assert_eq!(repo.calls(), after_apply, "{config}");
    }
}

#[test]
fn the_selected_workspace_is_read() {
    let repo = repo(&[COUNTER, APP, "-- unit/terragrunt.hcl"]);
    repo.unit("apply -auto-approve").exits(0);
    repo.unit("run -- workspace new blue").exits(0);
    repo.unit("apply -auto-approve -var input=blue").exits(0);
    input_of_app(&repo).prints("blue");
}

#[test]
fn a_damaged_state_never_means_mocks() {
    let config = format!("-- unit/terragrunt.hcl\n{}", remote_state(""));
    let repo = repo(&[COUNTER, APP, &config, "-- unit.tfstate\n{\"version\": 4, \"NotFound\": "]);
    input_of_app(&repo).fails_with("Cannot read the outputs of [ROOT]/unit");
}

#[test]
fn outputs_that_need_themselves_are_an_error() {
    let repo = repo(&[COUNTER, APP, "-- unit/terragrunt.hcl\nlocals { app = read_terragrunt_config(\"../app\") }"]);
    input_of_app(&repo).exits(1);
}
