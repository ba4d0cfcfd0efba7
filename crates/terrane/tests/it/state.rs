//! States in the clouds, against emulators and the real engine.

mod aws;
mod others;

use crate::harness::{Output, Repo};

/// With this, any launch of an engine fails.
const NO_ENGINE: &str = "TG_TF_PATH=no-such-engine";

const PRODUCER: &str = r#"
output "set" { value = toset([2, 9007199254740993]) }
output "map" { value = tomap({ a = tolist(["é"]) }) }
output "secret" {
  value     = { on = true, none = null }
  sensitive = true
}"#;

/// The unit `a` keeps its state as `settings` say, and the unit `app` depends on it.
fn pair(repo: &Repo, settings: &str) {
    repo.write(&format!(
        "-- a/terragrunt.hcl\n{settings}\n-- a/main.tf{PRODUCER}\n\
         -- app/terragrunt.hcl\ndependency \"a\" {{ config_path = \"../a\" }}\n-- app/main.tf\n"
    ));
}

fn remote_state(kind: &str, config: &str) -> String {
    let generate = r#"generate = { path = "backend.tf", if_exists = "overwrite" }"#;
    format!("remote_state {{\nbackend = \"{kind}\"\n{generate}\nconfig = {{\n{config}\n}}\n}}")
}

/// The type and value of the outputs of `a`, as `app` sees them.
fn outputs(repo: &Repo, variables: &str) -> Output {
    repo.finish(
        repo.command("app", &format!("{variables} eval --jsonl --show-sensitive")),
        "{\"expr\": \"dependency.a.outputs\"}\n",
    )
}

/// The engine writes the state, which then gives the same outputs with the engine and without it.
#[track_caller]
fn check_agreement(repo: &Repo, variables: &str) {
    repo.run_in("a", &format!("{variables} apply -auto-approve --backend-bootstrap --non-interactive")).exits(0);
    let asked = outputs(repo, &format!("{variables} TG_NO_DEPENDENCY_FETCH_OUTPUT_FROM_STATE=true"));
    let asked = asked.shows("9007199254740993").stdout;
    assert_eq!(outputs(repo, &format!("{variables} {NO_ENGINE}")).shows("9007199254740993").stdout, asked);
}
