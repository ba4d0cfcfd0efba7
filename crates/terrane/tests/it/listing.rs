use serde_json::{Value, json};

use crate::harness::Repo;

fn repo() -> Repo {
    Repo::new(
        r#"
        -- root.hcl
        -- net/vpc/terragrunt.hcl
        -- db/terragrunt.hcl
        include "root" { path = find_in_parent_folders("root.hcl") }
        dependency "vpc" { config_path = "../net/vpc" }
        -- app/terragrunt.hcl
        dependencies { paths = ["../net/vpc", "../db"] }
        exclude {
          if      = true
          actions = ["plan"]
        }
        -- .old/terragrunt.hcl
        -- app/.terragrunt-cache/x/terragrunt.hcl
        -- app/.terraform/terragrunt.hcl
        "#,
    )
}

#[test]
fn find_orders_by_path_or_by_queue() {
    let repo = repo();
    repo.run("find").prints(".old\napp\ndb\nnet/vpc");
    repo.run("fd --no-hidden --dag").prints("net/vpc\ndb\napp");
    repo.run("find --no-hidden --as plan").prints("net/vpc\ndb");
    repo.run("find --no-hidden --as 'apply -destroy'").prints("app\ndb\nnet/vpc");
    repo.run("find --working-dir db").prints(".");
}

#[test]
fn find_as_json() {
    let output = repo().run("find --json --dependencies --exclude --include --reading --no-hidden").exits(0);
    let exclude = json!({ "if": true, "actions": ["plan"], "exclude_dependencies": null, "no_run": null });
    let expected = json!([
        { "type": "unit", "path": "app", "exclude": exclude, "dependencies": ["net/vpc", "db"] },
        { "type": "unit", "path": "db", "include": { "root": "root.hcl" }, "dependencies": ["net/vpc"], "reading": ["root.hcl"] },
        { "type": "unit", "path": "net/vpc" },
    ]);
    assert_eq!(serde_json::from_str::<Value>(&output.stdout).unwrap(), expected);
    Repo::new("").run("find --json").prints("[]");
}

#[test]
fn module_groups() {
    let output = repo().run("output-module-groups destroy --terragrunt-exclude-dir .old").exits(0);
    let expected = json!({ "Group 1": ["[ROOT]/app"], "Group 2": ["[ROOT]/db"], "Group 3": ["[ROOT]/net/vpc"] });
    assert_eq!(serde_json::from_str::<Value>(&output.stdout).unwrap(), expected);
}

#[test]
fn list_in_each_format() {
    let repo = repo();
    assert_eq!(repo.run("list").stdout, ".old     app      db       net/vpc  \n");
    repo.run("TG_LIST_LONG=true TG_TREE=true ls --dependencies --no-hidden").prints(
        "
        Type  Path     Dependencies
        unit  app      db, net/vpc
        unit  db       net/vpc
        unit  net/vpc",
    );
    repo.run("list -T --no-hidden").prints(
        "
        .
        ├── app
        ├── db
        ╰── net
            ╰── vpc",
    );
    repo.run("list --tree --dag").prints(
        "
        .
        ├── .old
        ╰── net/vpc
            ├── db
            │   ╰── app
            ╰── app",
    );
    repo.run("list --format dot --as plan").exits(0).shows("\t\"app\" [color=red];\n");
    repo.run("dag graph --filter db...").prints("digraph {\n\t\"db\" ;\n\t\"db\" -> \"net/vpc\";\n\t\"net/vpc\" ;\n}");
}

#[test]
fn a_mistake_or_a_cycle_hides_no_unit() {
    let repo = Repo::new(
        r#"
        -- a/terragrunt.hcl
        dependencies { paths = ["../b"] }
        -- b/terragrunt.hcl
        dependencies { paths = ["../a"] }
        -- c/terragrunt.hcl
        dependencies { paths = local.nothing }
        "#,
    );
    repo.run("find --dag").prints("c\na\nb").logs("The cycle is a -> b -> a").logs("c/terragrunt.hcl:1");
    repo.write("-- c/terragrunt.stack.hcl");
    repo.run("find").fails_with("[ROOT]/c is both a unit and a stack");
}

#[cfg(unix)]
#[test]
fn links_are_not_walked_but_lead_to_their_units() {
    let repo = Repo::new("-- z/terragrunt.hcl\n-- a/terragrunt.hcl\ndependencies { paths = [\"../link\"] }");
    std::os::unix::fs::symlink("z", repo.path("link")).unwrap();
    std::os::unix::fs::symlink("..", repo.path("z/up")).unwrap();
    repo.run("find --dag").prints("z\na");
    repo.run("find --experiment symlinks").prints("a\nlink\nz");
}

#[test]
fn info_print_and_exec() {
    let repo = Repo::new("-- main.tf\n-- terragrunt.hcl\ninputs = { name = \"web\" }");
    repo.run("info print --tf-path tofu").exits(0).shows("\"download_dir\": \"[ROOT]/.terragrunt-cache\",\n");
    repo.run("exec -- sh -c 'echo $TF_VAR_name; exit 3'").exits(3).shows("web\n");
}
