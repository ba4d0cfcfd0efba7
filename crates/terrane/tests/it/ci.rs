//! `terrane ci`, judged by each system's own tools where it has some.

#![cfg(unix)]

use serde_json::{Value, json};

use crate::harness::{Output, Repo};

const ODD: &str = "it's $(touch x) \"a\" *,[b]: #c";

fn tool(repo: &Repo, program: &str, line: &str) -> Output {
    repo.finish(repo.command_with_terrane(program, "", line), "")
}

fn save(repo: &Repo, line: &str, file: &str) {
    repo.write(&format!("-- {file}\n{}", repo.run_in("live", line).exits(0).stdout));
}

/// Each unit depends on those that are listed with it.
fn units(units: impl IntoIterator<Item = (String, Vec<String>)>) -> Repo {
    let file = |(name, paths)| format!("-- {name}/terragrunt.hcl\ndependencies {{ paths = {} }}\n", json!(paths));
    Repo::new(&units.into_iter().map(file).collect::<String>())
}

#[test]
fn github_workflows_pass_actionlint() {
    let repo = Repo::example();
    repo.write(&format!("-- live/{ODD}/terragrunt.hcl"));
    tool(&repo, "mv", "ci/github .github").exits(0);
    save(&repo, "ci github --apply --jobs 2 --environment production", ".github/workflows/waves.yml");
    save(&repo, "ci github", ".github/workflows/plans.yml");
    save(&repo, "ci github --apply --filter nothing", ".github/workflows/empty.yml");
    tool(&repo, "actionlint", "-verbose").exits(0).logs("Found 0 errors in 5 files");
    let waves = repo.read(".github/workflows/waves.yml");
    assert!(waves.contains("  plan-3:\n    name: plan ${{ matrix.job }}\n    needs: apply-2\n"), "{waves}");
    assert!(waves.contains("    needs: plan-3\n    environment: \"production\"\n"), "{waves}");
}

#[test]
fn a_matrix_keeps_linked_units_together_and_selects_exactly_them() {
    let unit = |name: &str, paths: &[&str]| (name.to_owned(), paths.iter().map(|it| it.to_string()).collect());
    let repo = units([unit(".", &[]), unit("a", &["../z"]), unit(ODD, &[]), unit("z", &[])]);
    let matrix: Vec<Value> = serde_json::from_str(&repo.run("ci github --matrix --jobs 2").exits(0).stdout).unwrap();
    let selected = matrix.iter().map(|job| {
        repo.write(&format!("-- list\n{}", job["units"].as_str().unwrap()));
        repo.run("find --filters-file list").stdout
    });
    assert_eq!(Vec::from_iter(selected), ["a\nz\n".to_owned(), format!(".\n{ODD}\n")]);
    repo.run("ci github --matrix --filter nothing").prints("[]");
}

#[test]
fn a_gitlab_pipeline_applies_the_example() {
    let repo = Repo::example();
    // Each job has a checkout of its own, so the state must lie outside.
    let root = repo.read("live/root.hcl").replace("${get_parent_terragrunt_dir()}/.state", "${get_env(\"STATE\")}");
    repo.write(&format!("-- live/root.hcl\n{root}"));
    repo.write(&format!("-- setup.yml\n.terrane:\n  variables:\n    STATE: {}", repo.path("../state").display()));
    repo.write(&format!("-- live/{ODD}/terragrunt.hcl\n-- live/{ODD}/main.tf\noutput \"a\" {{ value = 1 }}"));
    save(&repo, "ci gitlab --apply --jobs 1 --setup setup.yml --filter !./production/*", ".gitlab-ci.yml");
    tool(&repo, "git", "add -A").exits(0);
    tool(&repo, "git", "-c user.name=t -c user.email=t@example.com commit -qm t").exits(0);
    tool(&repo, "gitlab-ci-local", "--shell-isolation --no-color").exits(0).shows(ODD);
    let state = repo.read("../state/staging/app/terraform.tfstate");
    assert!(state.contains(":5432") && !state.contains("192.0.2."), "{state}");
    assert!(!repo.path("../state/production").exists());

    save(&repo, "ci gitlab --filter nothing", "empty.yml");
    tool(&repo, "gitlab-ci-local", "--file empty.yml --list").exits(0).shows("nothing");
    tool(&repo, "gitlab-ci-local", "--file ci/gitlab/gitlab-ci.yml --list-all").exits(0).shows("select");
}

#[test]
fn pipelines_keep_to_the_limits() {
    let bases = (0..257).map(|number| (format!("u{number}"), Vec::new()));
    let repo = units(bases.chain([("top".to_owned(), (0..257).map(|number| format!("../u{number}")).collect())]));
    repo.run("ci github --apply --jobs 300").fails_with("256 jobs in a matrix");
    repo.run("ci github --apply --jobs 256").exits(0);
    repo.run("ci gitlab --apply --jobs 50").shows("{job: apply-1-50, artifacts: false}");
    repo.run("ci gitlab --apply --jobs 51").shows("plan-2-1:\n  stage: plan-2\n  dependencies: []\n");
}

#[test]
fn no_pipeline_is_written_for_what_cannot_run() {
    Repo::new("-- ${{ a }}/terragrunt.hcl").run("ci github").fails_with("holds a brace");
    Repo::new("-- a*/terragrunt.hcl").run("ci atlantis").fails_with("Atlantis allows none of");
    let unit = |name: &str, other: &str| (name.to_owned(), vec![format!("../{other}")]);
    units([unit("a", "b"), unit("b", "a")]).run("ci gitlab --apply").fails_with("depend on each other");
}

#[test]
fn atlantis_watches_what_a_unit_reads() {
    let repo = Repo::new(
        r#"
        -- .git/HEAD
        -- modules/app/main.tf
        module "label" { source = "../label" }
        -- modules/label/main.tf
        -- sizes.json
        {}
        -- live/my db/terragrunt.hcl
        -- live/app/terragrunt.hcl
        terraform { source = "../../modules//app" }
        dependencies { paths = ["../my db"] }
        inputs = jsondecode(file("../../sizes.json"))
        "#,
    );
    let output = repo.run_in("live", "ci atlantis").exits(0);
    let expected = [
        "version: 3\n",
        "  - name: \"live/app\"\n    dir: \"live/app\"\n    workflow: \"terrane\"\n    execution_order_group: 1\n",
        "    depends_on: [\"live/my~20db\"]\n",
        "  - name: \"live/my~20db\"\n    dir: \"live/my db\"\n",
        "- \"./**\"\n        - \"../../modules/app/**\"\n        - \"../../modules/label/**\"\n",
        "- \"../../sizes.json\"\n",
    ];
    expected.into_iter().fold(output, Output::shows);
}
