use terrane_unit::{Purpose, Read};
use value::Marks;

use crate::harness::World;

const MOCKS: &str = r#"mock_outputs = { id = "mock", more = "mock", tags = { a = "mock", b = "mock" } }"#;
const FOR_VALIDATE: &str = r#"mock_outputs_allowed_terraform_commands = ["validate"]"#;
const APPLIED: &str = r#"{"id": "real", "tags": {"a": "real"}}"#;

fn world(attributes: &[&str], state: &str, inputs: &str) -> World {
    let app =
        format!("dependency \"vpc\" {{\nconfig_path = \"../vpc\"\n{}\n}}\ninputs = {inputs}", attributes.join("\n"));
    World::new(&[("app", &app), ("vpc", ""), ("vpc/outputs.json", state)])
}

/// What `plan` gets for the outputs, or a part of the error.
#[track_caller]
fn check(attributes: &[&str], state: &str, expected: &str) {
    let got = world(attributes, state, "dependency.vpc.outputs").inputs("app", "plan");
    assert!(got.contains(expected), "{got}");
}

#[test]
fn state_or_mocks() {
    let mocks = r#"{"id":"mock","more":"mock","tags":{"a":"mock","b":"mock"}}"#;
    let state = r#"{"id":"real","tags":{"a":"real"}}"#;
    check(&[], APPLIED, state);
    check(&[MOCKS], APPLIED, state);
    check(&[MOCKS], "{}", mocks);
    check(&[], "{}", "`vpc` has no outputs. Apply it first, give it `mock_outputs`");
    check(&[MOCKS, FOR_VALIDATE], "{}", "add \"plan\" to `mock_outputs_allowed_terraform_commands`");
    check(&[MOCKS], "NotFound", "NotFound");
    check(&[MOCKS, FOR_VALIDATE, "enabled = false"], APPLIED, mocks);
    check(&[MOCKS, "skip_outputs = true"], APPLIED, mocks);
    check(&[MOCKS, FOR_VALIDATE, "skip_outputs = true"], APPLIED, "It has `skip_outputs`");
}

#[test]
fn mocks_merged_with_state() {
    let strategy = |name| format!("mock_outputs_merge_strategy_with_state = \"{name}\"");
    let shallow = r#"{"id":"real","more":"mock","tags":{"a":"real"}}"#;
    check(&[MOCKS, &strategy("shallow")], APPLIED, shallow);
    check(&[MOCKS, "mock_outputs_merge_with_state = true"], APPLIED, shallow);
    check(
        &[MOCKS, &strategy("deep_map_only")],
        APPLIED,
        r#"{"id":"real","more":"mock","tags":{"a":"real","b":"mock"}}"#,
    );
    check(&[MOCKS, &strategy("shallow"), FOR_VALIDATE], APPLIED, r#"{"id":"real","tags":{"a":"real"}}"#);
    check(&[MOCKS, &strategy("deep")], APPLIED, "Use `deep_map_only`");
}

#[test]
fn an_unused_dependency_without_outputs_fails_a_run_unless_it_is_skipped() {
    assert!(world(&[], "{}", "{}").inputs("app", "plan").contains("has no outputs"));
    assert_eq!(world(&["skip_outputs = true"], "{}", "{}").inputs("app", "plan"), "{}");
}

#[test]
fn a_value_remembers_that_it_came_from_a_mock() {
    let inputs = r#"{ a = "x-${dependency.vpc.outputs.more}", b = dependency.vpc.outputs.id }"#;
    let world = world(&[MOCKS, "mock_outputs_merge_with_state = true"], APPLIED, inputs);
    let unit = world.unit("app", Purpose::Run(&world));
    let marks: Vec<_> = unit.config().unwrap().inputs.entries().iter().map(|(_, value)| value.deep_marks()).collect();
    assert_eq!(marks, [Marks::MOCK, Marks::OUTPUT]);
    assert!(unit.reads().contains(&Read::Mocks("vpc".into())));
}

#[test]
fn render_shows_what_only_waits_as_empty_and_a_typo_as_an_error() {
    let inputs = r#"{ a = dependency.vpc.outputs.id, b = try(dependency.vpc.outputs.id, "fallback"), c = 1 }"#;
    let waiting = world(&[], "{}", inputs);
    let unit = waiting.unit("app", Purpose::Render(&waiting));
    assert_eq!(
        waiting.show(unit.render().map(|all| all.get("inputs").cloned().into())),
        r#"{"a":"","b":"fallback","c":1}"#
    );
    assert!(
        waiting
            .show(Err(unit.take_warnings()))
            .starts_with("app/terragrunt.hcl:5: The dependency `vpc` has no outputs")
    );

    assert_eq!(world(&[MOCKS, FOR_VALIDATE], "unreadable", inputs).render("app", "inputs.a"), r#""mock""#);
    let typo = world(&[], APPLIED, "{ a = dependency.vpc.outputs.tag }").render("app", "inputs");
    assert_eq!(typo, "app/terragrunt.hcl:5: The dependency `vpc` has no output `tag`. Did you mean `tags`?");
}

#[test]
fn the_old_inputs_and_skip_of_a_dependency() {
    let world = world(&[MOCKS], APPLIED, "{ a = dependency.vpc.inputs.cidr, b = dependency.vpc.outputs.id }");
    world.write("vpc", "skip = true\ninputs = { cidr = basename(get_terragrunt_dir()) }");
    assert_eq!(world.inputs("app", "plan"), r#"{"a":"vpc","b":"mock"}"#);
}

#[test]
fn a_cycle_shows_its_path_before_anything_is_read() {
    let on = |target| format!("dependency \"d\" {{\nconfig_path = \"../{target}\"\n}}");
    let world = World::new(&[("app", &on("b")), ("a", &on("b")), ("b", &on("c")), ("c", &on("a"))]);
    for unit in ["app", "a", "c"] {
        assert_eq!(
            world.inputs(unit, "plan"),
            "a/terragrunt.hcl:2: Units depend on each other. The cycle is a -> b -> c -> a"
        );
    }
    assert!(world.log().is_empty());
}

#[test]
fn edges_cost_nothing_else_and_outlive_a_mistake() {
    let app = r#"
        locals {
          target = "../vpc"
          slow   = run_cmd("sleep", "9")
          broken = local.nothing
        }
        dependency "vpc" {
          config_path  = local.target
          mock_outputs = { id = local.slow }
        }
        dependency "off" {
          config_path = "../off"
          enabled     = false
        }
        dependency "lost" { config_path = local.broken }
        dependencies { paths = ["../dns", "../vpc"] }
    "#;
    let world = World::new(&[("app", app)]);
    let found = world.unit("app", Purpose::Survey).edges();
    assert_eq!(found.edges.iter().map(|edge| edge.path.name()).collect::<Vec<_>>(), ["dns", "vpc"]);
    assert_eq!(found.errors.len(), 1);
    assert!(world.log().is_empty());
}

#[test]
fn a_rehearsal_leaves_alone_what_an_earlier_unit_may_produce() {
    let world =
        world(&[], "{}", r#"{ a = jsondecode(file("later.json")).a, b = run_cmd("x"), c = dependency.vpc.outputs.c }"#);
    assert!(world.unit("app", Purpose::Rehearsal).config().is_ok());
    assert!(world.log().is_empty());
    world.write("app", "inputs = { a = local.typo }");
    world.repository.files_may_have_changed();
    assert!(world.unit("app", Purpose::Rehearsal).config().is_err());
}

#[test]
fn a_dependency_without_outputs_is_an_empty_object() {
    assert_eq!(world(&["enabled = false"], "{}", "{ a = dependency.vpc }").inputs("app", "plan"), r#"{"a":{}}"#);
}

#[test]
fn locals_and_mocks_see_an_exposed_file_with_its_own_dependencies() {
    let block = |mock| format!("dependency \"vpc\" {{\nconfig_path = \"../vpc\"\nmock_outputs = {{ id = {mock} }}\n}}");
    let root = format!("{}\ninputs = {{ id = dependency.vpc.outputs.id }}", block("\"parent\""));
    let app = format!(
        "include {{\npath = \"../root.hcl\"\nexpose = true\n}}\nlocals {{ early = include.inputs.id }}\n{}
        inputs = {{ early = local.early, late = include.inputs.id }}",
        block("\"${include.inputs.id}'s child\"")
    );
    assert_eq!(
        World::new(&[("root.hcl", &root), ("app", &app), ("vpc", "")]).inputs("app", "plan"),
        r#"{"early":"parent","id":"parent's child","late":"parent's child"}"#
    );
}

#[test]
fn what_shapes_a_queue_cannot_wait_for_outputs() {
    let output = r#"read_terragrunt_config("../shared.hcl").dependency.vpc.outputs.id"#;
    let world = World::new(&[
        ("shared.hcl", r#"dependency "vpc" { config_path = "vpc" }"#),
        ("vpc", ""),
        ("excluded", &format!("exclude {{\nif = {output}\nactions = [\"all\"]\n}}")),
        ("block", &format!("dependency \"a\" {{ config_path = {output} }}")),
        ("member", &format!("dependencies {{ paths = [\"../vpc\", {output}] }}")),
        ("list", &format!("dependencies {{ paths = {output} }}")),
    ]);
    let exclude = world.unit("excluded", Purpose::Survey).exclude().unwrap_err();
    let edges = ["block", "member", "list"].map(|name| world.unit(name, Purpose::Survey).edges().errors);
    for errors in edges.into_iter().chain([exclude]) {
        assert!(world.show(Err(errors)).contains("This must be known before anything runs"));
    }
}

#[test]
fn what_shapes_a_queue_takes_the_fallback_of_a_try_around_outputs() {
    let app = r#"dependency "vpc" { config_path = "../vpc" }
        dependencies { paths = [try(read_terragrunt_config("../shared.hcl").dependency.vpc.outputs.next, "../db")] }
        exclude {
          if      = try(dependency.vpc.outputs.off, true)
          actions = ["all"]
        }"#;
    let shared = r#"dependency "vpc" { config_path = "vpc" }"#;
    let world = World::new(&[("shared.hcl", shared), ("vpc", ""), ("db", ""), ("app", app)]);
    let unit = world.unit("app", Purpose::Survey);
    assert!(unit.exclude().unwrap().unwrap().condition);
    assert_eq!(unit.edges().edges.iter().map(|edge| edge.path.name()).collect::<Vec<_>>(), ["db", "vpc"]);
}
