//! Hooks, and the `errors` block.

use super::repo;

const FAILING: &str = r#"
    -- unit/main.tf
    variable "marker" { default = "never" }
    output "it" {
      value = 1
      precondition {
        condition     = fileexists(var.marker)
        error_message = "rate_limit exceeded"
      }
    }
"#;

#[test]
fn hooks_run_in_order_with_their_context() {
    let repo = repo(&[r#"
        -- unit/main.tf
        -- unit/terragrunt.hcl
        locals {
          note = ["sh", "-c", "echo $TG_CTX_HOOK_NAME $TG_CTX_COMMAND $${TF_VAR_a:--} $(pwd | grep -c cache)"]
        }
        inputs = { a = "x" }
        terraform {
          before_hook "before" {
            commands = ["init-from-module", "init", "plan"]
            execute  = local.note
          }
          before_hook "off" {
            commands = ["plan"]
            execute  = local.note
            if       = false
          }
          after_hook "after" {
            commands = ["terragrunt-read-config", "plan"]
            execute  = local.note
          }
          after_hook "quiet" {
            commands        = ["plan"]
            execute         = local.note
            suppress_stdout = true
          }
        }
    "#]);
    let stdout = repo.unit("plan").exits(0).stdout;
    let notes: Vec<_> = stdout.lines().filter(|line| line.ends_with(['0', '1'])).collect();
    let expected = [
        "after terragrunt-read-config - 0",
        "before init-from-module - 0",
        "before init x 1",
        "before plan x 1",
        "after plan x 1",
    ];
    assert_eq!(notes, expected);
}

#[test]
fn a_failed_before_hook_stops_the_engine_and_gives_its_status() {
    let repo = repo(&[r#"
        -- unit/main.tf
        -- unit/terragrunt.hcl
        terraform {
          before_hook "gate" {
            commands = ["plan"]
            execute  = ["sh", "-c", "exit 7"]
          }
          after_hook "skipped" {
            commands = ["plan"]
            execute  = ["echo", "skipped"]
          }
          after_hook "cleanup" {
            commands     = ["plan"]
            execute      = ["echo", "cleanup"]
            run_on_error = true
          }
        }
    "#]);
    assert_eq!(repo.unit("plan").exits(7).logs("the hook `gate` failed with exit status 7").stdout, "cleanup\n");
    assert_eq!(repo.calls(), "init");
}

#[test]
fn error_hooks_match_the_engines_output() {
    let repo = repo(&[
        FAILING,
        r#"
        -- unit/terragrunt.hcl
        terraform {
          error_hook "matches" {
            commands  = ["plan"]
            execute   = ["echo", "matched"]
            on_errors = ["rate_limit"]
          }
          error_hook "other" {
            commands  = ["plan"]
            execute   = ["echo", "wrong"]
            on_errors = ["quota"]
          }
        }
    "#,
    ]);
    assert!(repo.unit("plan").fails_with("rate_limit exceeded").stdout.ends_with("matched\n"));
}

#[test]
fn retries_repeat_hooks_until_they_run_out() {
    let repo = repo(&[
        FAILING,
        r#"
        -- unit/terragrunt.hcl
        errors {
          retry "limit" {
            retryable_errors   = ["!quota", "rate limit exceeded"]
            max_attempts       = 2
            sleep_interval_sec = 0
          }
        }
        terraform {
          after_hook "mend" {
            commands     = ["plan"]
            execute      = ["touch", "mended"]
            run_on_error = true
          }
        }
    "#,
    ]);
    repo.unit("TF_VAR_marker=mended plan").exits(0);
    assert_eq!(repo.calls(), "init plan plan");
    repo.unit("plan").fails_with("in the last of 2 attempts");
    assert_eq!(repo.calls(), "plan plan");
    repo.unit("plan --no-auto-retry").exits(1);
    assert_eq!(repo.calls(), "plan");
}

#[test]
fn an_ignored_error_leaves_its_signals_unless_a_pattern_vetoes() {
    let repo = repo(&[
        FAILING,
        r#"
        -- unit/terragrunt.hcl
        errors {
          ignore "known" {
            ignorable_errors = ["!${get_env("VETO", "quota")}", ".*"]
            signals          = { alert = false }
          }
        }
    "#,
    ]);
    repo.unit("VETO=exceeded plan").exits(1);
    repo.unit("plan").exits(0);
    assert_eq!(repo.read("unit/error-signals.json"), "{\n  \"alert\": false\n}");
}

#[test]
fn refusals_come_before_the_engine() {
    for (config, line, status, told) in [
        ("prevent_destroy = true", "apply -destroy", 1, "protected by `prevent_destroy`"),
        ("prevent_destroy = true", "plan -destroy", 1, "protected by `prevent_destroy`"),
        ("terraform_version_constraint = \"< 1\"", "plan", 1, "the engine is OpenTofu"),
        ("terragrunt_version_constraint = \">= 9\"", "plan", 1, "behaves as Terragrunt 1.0.6"),
        ("remote_state {\nbackend = \"s3\"\nconfig = {}\n}", "plan", 1, "no `s3` backend"),
        ("exclude {\nif = true\nactions = [\"plan\"]\nno_run = true\n}", "plan", 0, "Not run"),
    ] {
        let repo = repo(&["-- unit/main.tf", &format!("-- unit/terragrunt.hcl\n{config}")]);
        repo.unit(line).exits(status).logs(told);
        assert_eq!(repo.calls(), "", "{config}");
    }
}
