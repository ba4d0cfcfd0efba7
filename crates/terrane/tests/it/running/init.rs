//! When `init` runs by itself.

use super::{COUNTER, repo};

#[test]
fn init_runs_only_after_a_change_that_it_depends_on() {
    let repo = repo(&[COUNTER, "-- unit/terragrunt.hcl\n-- unit/a/main.tf\n-- unit/b/main.tf"]);
    for (change, expected) in [
        ("true", "init validate"),
        ("true", "validate"),
        (r#"echo 'resource "terraform_data" "more" {}' >>main.tf"#, "validate"),
        (r#"echo 'module "a" { source = "./a" }' >>main.tf"#, "init validate"),
        (r#"echo 'output "x" { value = 1 }' >>a/main.tf"#, "validate"),
        (r#"echo 'module "b" { source = "../b" }' >>a/main.tf"#, "init validate"),
        ("rm -r .terragrunt-cache/*/*/.terraform", "init validate"),
    ] {
        repo.shell("unit", change);
        repo.unit("validate").exits(0);
        assert_eq!(repo.calls(), expected, "{change}");
    }
}

#[test]
fn a_changed_backend_inits_again_and_the_engine_objects() {
    let repo = repo(&[
        COUNTER,
        r#"
        -- unit/backend.tf
        terraform {
          backend "local" {}
        }
        -- unit/terragrunt.hcl
        remote_state {
          backend = "local"
          config  = { path = "${get_terragrunt_dir()}/../${get_env("NAME", "a")}.tfstate" }
        }
    "#,
    ]);
    repo.unit("apply -auto-approve").exits(0);
    repo.unit("NAME=b plan").fails_with("Backend configuration changed");
    assert_eq!(repo.calls(), "init apply init");
    repo.unit("NAME=b init -migrate-state -force-copy").exits(0);
    repo.unit("NAME=b plan -detailed-exitcode").exits(0);
    assert_eq!(repo.calls(), "init plan");
}

#[test]
fn init_can_be_left_to_the_user() {
    let repo = repo(&[COUNTER, "-- unit/terragrunt.hcl"]);
    repo.unit("plan --no-auto-init -detailed-exitcode").exits(2).logs("`init` may be needed");
    repo.unit("init -backend=false").exits(0);
    repo.unit("validate").exits(0);
    repo.unit("plan").exits(0);
    assert_eq!(repo.calls(), "plan init validate init plan");
}

#[test]
fn the_lock_file_is_copied_back_unless_that_is_declined() {
    let repo = repo(&[r#"
        -- unit/main.tf
        -- unit/terragrunt.hcl
        terraform {
          copy_terraform_lock_file = get_env("COPY", "true")
          before_hook "pin" {
            commands = ["init"]
            execute  = ["sh", "-c", "echo '# pinned' >.terraform.lock.hcl"]
          }
        }
    "#]);
    repo.unit("COPY=false init").exits(0);
    assert!(!repo.path("unit/.terraform.lock.hcl").exists());
    repo.unit("init").exits(0);
    assert_eq!(repo.read("unit/.terraform.lock.hcl"), "# pinned\n");
    repo.unit("validate").exits(0);
    assert_eq!(repo.calls(), "init init validate");
}

#[test]
fn deleting_the_units_lock_file_deletes_its_copy() {
    let repo = repo(&["-- unit/main.tf\n-- unit/terragrunt.hcl\n-- unit/.terraform.lock.hcl\n# pinned"]);
    assert!(repo.working_dir().join(".terraform.lock.hcl").exists());
    repo.shell("unit", "rm .terraform.lock.hcl");
    assert!(!repo.working_dir().join(".terraform.lock.hcl").exists());
}

#[test]
fn inits_that_may_fill_the_provider_cache_take_turns() {
    let repo = repo(&[r#"
        -- spy
        #!/bin/sh
        [ "$1" = init ] || exit 0
        mkdir "$TF_PLUGIN_CACHE_DIR/busy" && sleep 0.05 && rmdir "$TF_PLUGIN_CACHE_DIR/busy"
        -- cache/empty
    "#]);
    for unit in ["a", "b", "c"] {
        repo.write(&format!("-- unit/{unit}/main.tf\n-- unit/{unit}/terragrunt.hcl"));
    }
    repo.unit(&format!("TF_PLUGIN_CACHE_DIR={} run --all --parallelism 3 -- plan", repo.path("cache").display()))
        .exits(0);
}

#[test]
fn an_init_that_left_the_modules_out_is_not_enough() {
    let repo = repo(&[
        "-- unit/terragrunt.hcl\n-- unit/main.tf\n-- spy\n#!/bin/sh\n[ $1 = -version ] || echo $1 >>$(dirname $0)/calls",
    ]);
    for line in ["init -get=false", "plan", "plan"] {
        repo.unit(line).exits(0);
    }
    assert_eq!(repo.calls(), "init init plan plan");
}

#[test]
fn what_a_hook_of_init_makes_lasts_until_the_files_change() {
    let repo = repo(&[
        COUNTER,
        r#"
        -- unit/terraform.tfvars
        input = "BLANK one"
        -- unit/terragrunt.hcl
        terraform {
          before_hook "fill" {
            commands = ["init"]
            execute  = ["sed", "-i.old", "s/BLANK/filled/", "terraform.tfvars"]
          }
        }
        "#,
    ]);
    for calls in ["init apply", "apply"] {
        repo.unit("apply -auto-approve").shows("it = \"filled one\"");
        assert_eq!(repo.calls(), calls);
    }
    repo.write("-- unit/terraform.tfvars\ninput = \"BLANK two\"");
    repo.unit("apply -auto-approve").shows("it = \"filled two\"");
}

#[test]
fn a_new_plan_is_not_replaced_by_an_old_one_in_the_unit() {
    let repo = repo(&[COUNTER, "-- unit/terragrunt.hcl"]);
    repo.unit(&format!("plan -out={}", repo.path("unit/saved").display())).exits(0);
    repo.unit("plan -out=saved -var input=second").exits(0);
    repo.unit("apply saved").shows("it = \"second\"");
    std::fs::remove_file(repo.working_dir().join("main.tf")).unwrap();
    repo.unit("plan -var input=second").shows("No changes");
}
