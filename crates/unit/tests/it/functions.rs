use terrane_unit::Purpose;

use crate::harness::World;

/// The value of `expr` in the unit `live/app`, in the root file that it includes, and in a file that it reads.
#[track_caller]
fn check(expr: &str, expected: [&str; 3]) {
    let app = format!(
        "include {{ path = find_in_parent_folders(\"root.hcl\") }}\n\
         inputs = {{ own = {expr}, read = read_terragrunt_config(\"../../shared/read.hcl\").inputs.it }}"
    );
    let world = World::new(&[
        ("live/app", &app),
        ("root.hcl", &format!("inputs = {{ included = {expr} }}")),
        ("shared/read.hcl", &format!("inputs = {{ it = {expr} }}")),
        (".git/HEAD", ""),
        ("note.txt", "top"),
        ("live/note.txt", "live"),
        ("live/app/note.txt", "app"),
        ("shared/note.txt", "shared"),
    ]);
    let got = ["own", "included", "read"].map(|name| world.render("live/app", &format!("inputs.{name}")));
    assert_eq!(got, expected.map(|text| format!("{text:?}")));
}

#[test]
fn each_function_has_its_own_idea_of_here() {
    check("get_terragrunt_dir()", ["/live/app", "/live/app", "/shared"]);
    check("get_original_terragrunt_dir()", ["/live/app"; 3]);
    check("get_parent_terragrunt_dir()", ["", "", "/shared"]);
    check("path_relative_to_include()", ["live/app", "live/app", "."]);
    check("path_relative_from_include()", ["../..", "../..", "."]);
    check("find_in_parent_folders(\"note.txt\")", ["/live/note.txt", "/live/note.txt", "/note.txt"]);
    check("find_in_parent_folders(\"no such file\", \"none\")", ["none"; 3]);
    check("get_path_from_repo_root()", ["live/app", "live/app", "shared"]);
    check("get_path_to_repo_root()", ["../..", "../..", ".."]);
    check("file(\"note.txt\")", ["app", "top", "shared"]);
    check("abspath(\"x\")", ["/x"; 3]);
    check("mark_glob_as_read(\"*.txt\")[0]", ["/live/app/note.txt", "/live/app/note.txt", "/shared/note.txt"]);
}

#[test]
fn the_working_directory_can_be_used_beside_the_source() {
    let text = "locals {\nhere = get_working_dir()\n}\nterraform { source = \"../m//sub${local.here}\" }\ninputs = { here = local.here }";
    let here = World::new(&[("app", text)]).render("app", "inputs.here");
    assert!(here.starts_with("\"/app/.terragrunt-cache/") && here.ends_with("/sub\""), "{here}");
}

#[test]
fn values_files_and_variable_files() {
    let world = World::new(&[
        (
            "app",
            r#"inputs = { a = values.size, b = jsondecode(read_tfvars_file("x.tfvars")), c = read_terragrunt_config("no.hcl", 7) }"#,
        ),
        ("app/terragrunt.values.hcl", "size = max(1, 2)"),
        ("app/x.tfvars", "zones = [\"a\"]"),
    ]);
    assert_eq!(world.render("app", "inputs"), r#"{"a":2,"b":{"zones":["a"]},"c":7}"#);
}

#[test]
fn a_read_file_shows_its_dependencies_outputs() {
    let world = World::new(&[
        ("app", "inputs = read_terragrunt_config(\"../shared/deps.hcl\").dependency.vpc.outputs"),
        ("shared/deps.hcl", "dependency \"vpc\" { config_path = \"../vpc\" }"),
        ("vpc", ""),
        ("vpc/outputs.json", r#"{"id": 1}"#),
    ]);
    assert_eq!(world.inputs("app", "plan"), r#"{"id":1}"#);
}

#[test]
fn run_cmd_runs_once_for_each_directory_unless_told_otherwise() {
    let root = r#"locals {
        a = [run_cmd("say", "a"), run_cmd("say", "a")]
        b = run_cmd("--terragrunt-quiet", "--terragrunt-global-cache", "say", "b")
    }
    inputs = { c = [for _ in [1, 2] : run_cmd("--terragrunt-no-cache", "--terragrunt-quiet", "say", "c")] }"#;
    let unit = "include { path = \"../root.hcl\" }";
    let world = World::new(&[("root.hcl", root), ("one", unit), ("two", unit)]);
    for name in ["one", "two"] {
        assert_eq!(world.inputs(name, "plan"), r#"{"c":["c","c"]}"#);
    }
    let log: Vec<_> = world.log().into_iter().filter(|line| line != "echo \"\"").collect();
    let one = ["say a in one", "echo \"a\\n\"", "say b in one", "say c in one", "say c in one"];
    assert_eq!(log, [&one[..], &["say a in two", "echo \"a\\n\"", "say c in two", "say c in two"]].concat());
}

#[test]
fn helpers() {
    let text = r#"inputs = {
        a = deep_merge({ l = [1], m = { x = 1 } }, null, { l = [2], m = { y = 2 } })
        b = [constraint_check("1.4.0", "~> 1.2"), constraint_check("2.0.0", "~> 1.2")]
        c = [get_env("EMPTY", "default"), get_env("UNSET", "default"), get_terraform_command()]
        d = tostring(null)
    }"#;
    let world =
        World::with(&[("app", text)], |settings| drop(settings.environment.insert("EMPTY".into(), String::new())));
    let expected = r#"{"a":{"l":[1,2],"m":{"x":1,"y":2}},"b":[true,false],"c":["","default","plan"],"d":null}"#;
    assert_eq!(world.inputs("app", "plan"), expected);
}

const WRITES: &str = r#"written = run_cmd("write", "made.txt", "../vpc")"#;

#[test]
fn programs_write_before_the_locals_of_any_file_read() {
    let reads = "name = \"made.txt\"\nread = try(file(local.name), \"too early\")";
    let world = World::new(&[
        ("root.hcl", &format!("locals {{ {WRITES} }}")),
        ("one", &format!("include {{ path = \"../root.hcl\" }}\nlocals {{\n{reads}\n}}")),
        ("two", &format!("locals {{\n{reads}\n{WRITES}\n}}")),
        ("reads.hcl", "locals { read = file(\"three/made.txt\") }\ninputs = local"),
        ("three", &format!("include {{ path = \"../reads.hcl\" }}\nlocals {{ {WRITES} }}")),
    ]);
    assert_eq!(["one", "two"].map(|unit| world.render(unit, "locals.read")), [r#""../vpc""#; 2]);
    assert_eq!(world.render("three", "inputs.read"), r#""../vpc""#);
}

#[test]
fn a_part_that_is_asked_for_alone_finds_the_file_that_another_local_writes() {
    let text = format!(
        "locals {{ {WRITES} }}\nterraform {{ source = file(\"made.txt\") }}\ndependencies {{ paths = [file(\"made.txt\")] }}"
    );
    let world = World::new(&[("one", &text), ("two", &text), ("vpc", "")]);
    let edges = world.unit("one", Purpose::Survey).edges();
    assert!(edges.errors.is_empty());
    assert_eq!(edges.edges[0].path, world.root.join("vpc"));
    assert_eq!(world.unit("two", Purpose::Survey).source().unwrap().unwrap().address, "../vpc");
}

#[cfg(unix)]
#[test]
fn a_pipe_is_refused_instead_of_waited_for() {
    let world = World::new(&[("app", r#"inputs = { a = file("pipe") }"#)]);
    assert!(
        std::process::Command::new("mkfifo").arg(world.root.join("app/pipe").as_path()).status().unwrap().success()
    );
    assert!(world.inputs("app", "plan").contains("it is a pipe"));
}
