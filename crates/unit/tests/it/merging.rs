use crate::harness::World;

/// `member` of a child over its parent, merged shallowly and deeply.
#[track_caller]
fn check(parent: &str, child: &str, member: &str, [shallow, deep]: [&str; 2]) {
    for (strategy, expected) in [("shallow", shallow), ("deep", deep)] {
        let child =
            format!("include \"root\" {{\npath = \"../root.hcl\"\nmerge_strategy = \"{strategy}\"\n}}\n{child}");
        let world = World::new(&[("root.hcl", parent), ("app", &child), ("a", ""), ("b", "")]);
        assert_eq!(world.render("app", member), expected, "{strategy}");
    }
}

#[test]
fn inputs() {
    check(
        r#"inputs = { tags = { a = 1, b = 1 }, zones = ["a"], size = 3, on = true, kept = 1 }"#,
        r#"inputs = { tags = { b = 2 }, zones = ["b"], size = null, on = false }"#,
        "inputs",
        [
            r#"{"kept":1,"on":false,"size":null,"tags":{"b":2},"zones":["b"]}"#,
            r#"{"kept":1,"on":false,"size":null,"tags":{"a":1,"b":2},"zones":["a","b"]}"#,
        ],
    );
}

#[test]
fn settings_are_the_childs_unless_empty_and_skip_is_not_inherited() {
    check(r#"iam_role = "parent""#, r#"iam_role = """#, "iam_role", [r#""parent""#; 2]);
    check("prevent_destroy = true", "prevent_destroy = false", "prevent_destroy", ["false"; 2]);
    check("skip = true", "", "skip", ["null"; 2]);
    check("locals {\na = 1\n}", "", "locals", ["null"; 2]);
}

#[test]
fn remote_state_is_replaced_whole() {
    check(
        "remote_state {\nbackend = \"s3\"\nconfig = { bucket = \"b\" }\n}",
        r#"remote_state = { backend = "s3", config = { key = "k" } }"#,
        "remote_state.config",
        [r#"{"key":"k"}"#; 2],
    );
}

#[test]
fn only_a_deep_merge_replaces_a_generate_block() {
    let block =
        |contents| format!("generate \"g\" {{\npath = \"g.tf\"\nif_exists = \"skip\"\ncontents = \"{contents}\"\n}}");
    let clash = "app/terragrunt.hcl:5: Two `generate` blocks are named `g`. \
        Give one of them another name, or include with `merge_strategy = \"deep\"` to replace it.";
    check(&block("parent"), &block("child"), "generate.g.contents", [clash, r#""child""#]);
}

#[test]
fn copy_patterns() {
    let block = |pattern| format!("terraform {{\ninclude_in_copy = [\"{pattern}\"]\n}}");
    check(&block("parent"), &block("child"), "terraform.include_in_copy", [r#"["parent"]"#, r#"["child","parent"]"#]);
}

#[test]
fn a_hook_is_replaced_in_its_place() {
    let hook = |name, program| format!("before_hook \"{name}\" {{\ncommands = []\nexecute = [\"{program}\"]\n}}\n");
    let parent = format!("terraform {{\n{}{}}}", hook("z", "one"), hook("y", "two"));
    let child =
        format!("include {{\npath = \"../root.hcl\"\n}}\nterraform {{\n{}{}}}", hook("x", "four"), hook("z", "three"));
    let world = World::new(&[("root.hcl", &parent), ("app", &child)]);
    let hooks = world.unit("app", terrane_unit::Purpose::Survey).terraform().unwrap().unwrap().before_hooks;
    assert_eq!(hooks.iter().map(|hook| &hook.execute[0]).collect::<Vec<_>>(), ["three", "two", "four"]);
}

#[test]
fn dependency_blocks() {
    let parent = "dependency \"d\" {\nconfig_path = \"../a\"\nmock_outputs = { x = 1, l = [1] }\n}";
    let child =
        "dependency \"d\" {\nconfig_path = \"../b\"\nmock_outputs = { l = [2] }\n}\ninputs = dependency.d.outputs";
    check(parent, child, "inputs", [r#"{"l":[2]}"#, r#"{"l":[1,2],"x":1}"#]);
    let paths = |list| format!("dependencies {{\npaths = {list}\n}}");
    let merged = [r#"["../a","../b"]"#, r#"["../a","../b","../a"]"#];
    check(&paths(r#"["../a"]"#), &paths(r#"["../b", "../a"]"#), "dependencies.paths", merged);
}

#[test]
fn retry_blocks() {
    let block = |pattern, attempts| {
        format!(
            "errors {{\nretry \"r\" {{\nretryable_errors = [\"{pattern}\"]\nmax_attempts = {attempts}\nsleep_interval_sec = 1\n}}\n}}"
        )
    };
    let rendered =
        |patterns| format!(r#"[{{"max_attempts":2,"name":"r","retryable_errors":{patterns},"sleep_interval_sec":1}}]"#);
    check(&block("z", 5), &block("a", 2), "errors.retry", [&rendered(r#"["a"]"#), &rendered(r#"["a","z"]"#)]);
}

#[test]
fn later_includes_win_and_no_merge_only_exposes() {
    let world = World::new(&[
        ("one.hcl", "inputs = { a = 1, b = 1 }"),
        ("two.hcl", "inputs = { b = 2 }"),
        ("three.hcl", "locals {\nzones = toset([\"b\", \"a\"])\n}\ninputs = { c = 3 }"),
        (
            "app",
            r#"
            include "one" { path = "../one.hcl" }
            include "two" { path = "../two.hcl" }
            include "three" {
              path           = "../three.hcl"
              expose         = true
              merge_strategy = "no_merge"
            }
            inputs = { first = include.three.locals.zones[0], seen = include.three.inputs.c }
            "#,
        ),
    ]);
    assert_eq!(world.render("app", "inputs"), r#"{"a":1,"b":2,"first":"a","seen":3}"#);
}

#[test]
fn a_parent_reads_the_childs_dependency_and_the_child_the_parents_inputs() {
    let world = World::new(&[
        ("root.hcl", "inputs = { id = dependency.vpc.outputs.id }"),
        ("vpc", ""),
        ("vpc/outputs.json", r#"{"id": "v-1"}"#),
        (
            "app",
            r#"
            include {
              path   = "../root.hcl"
              expose = true
            }
            dependency "vpc" { config_path = "../vpc" }
            inputs = { again = include.inputs.id }
            "#,
        ),
    ]);
    assert_eq!(world.inputs("app", "plan"), r#"{"again":"v-1","id":"v-1"}"#);
}

#[test]
fn an_autoinclude_wins_over_the_unit() {
    let world =
        World::new(&[("app", "inputs = { a = 1, b = 1 }"), ("app/terragrunt.autoinclude.hcl", "inputs = { b = 2 }")]);
    assert_eq!(world.render("app", "inputs"), r#"{"a":1,"b":2}"#);
}

#[test]
fn json_syntax_with_a_bare_or_labelled_include() {
    for include in [r#"{"path": "../root.hcl"}"#, r#"{"root": {"path": "../root.hcl"}}"#] {
        let text = format!(r#"{{"include": {include}, "locals": {{"n": 2}}, "inputs": {{"b": "${{local.n * 2}}"}}}}"#);
        let world = World::new(&[("root.hcl", "inputs = { a = 1 }"), ("app/terragrunt.hcl.json", &text)]);
        assert_eq!(world.render("app/terragrunt.hcl.json", "inputs"), r#"{"a":1,"b":4}"#);
    }
}

#[test]
fn a_run_sees_the_units_feature_defaults_as_text() {
    let world = World::new(&[
        (
            "root.hcl",
            "feature \"n\" { default = 1 }\nfeature \"on\" { default = true }\ninputs = { parent = [feature.n.value, feature.on.value] }",
        ),
        (
            "app",
            "include { path = \"../root.hcl\" }\nfeature \"n\" { default = 2 }\ninputs = { child = [feature.n.value, feature.on.value] }",
        ),
    ]);
    assert_eq!(world.render("app", "inputs"), r#"{"child":[2,true],"parent":[1,true]}"#);
    assert_eq!(world.inputs("app", "plan"), r#"{"child":["2","true"],"parent":["2",true]}"#);
}

#[test]
fn blocks_written_as_attributes() {
    let shared = r#"generate = { g = { path = "g.tf", if_exists = "skip", disable = true } }
        remote_state = { backend = "local" }"#;
    let json = r#"{
        "locals": { "shared": "${read_terragrunt_config(\"../shared.hcl\")}" },
        "generate": "${local.shared.generate}",
        "remote_state": "${local.shared.remote_state}"
    }"#;
    let world = World::new(&[("shared.hcl", shared), ("app/terragrunt.hcl.json", json)]);
    let members = ["generate.g.contents", "remote_state.backend"];
    assert_eq!(members.map(|member| world.render("app/terragrunt.hcl.json", member)), [r#""""#, r#""local""#]);
}

#[test]
fn there_is_no_include_unless_one_is_exposed() {
    check("", r#"inputs = { a = try(include, "none") }"#, "inputs.a", [r#""none""#; 2]);
}
