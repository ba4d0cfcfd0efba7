//! What units share, and what they must not.

use terrane_unit::{Environment, Purpose, Read, Request};
use value::{Kind, Value};

use crate::harness::World;

fn input(world: &World, unit: &str, name: &str) -> Value {
    let inputs = world.unit(unit, Purpose::Survey).inputs().unwrap();
    inputs.entries().iter().find(|(key, _)| key == name).unwrap().1.clone()
}

fn is_one_allocation(a: &Value, b: &Value) -> bool {
    matches!((a.kind(), b.kind()), (Kind::Tuple(a), Kind::Tuple(b)) if std::ptr::eq(a.as_ptr(), b.as_ptr()))
}

#[test]
fn a_shared_local_is_computed_once_and_a_units_own_for_each() {
    let root = r#"locals {
        all  = [for line in split("\n", file("${get_parent_terragrunt_dir()}/lines.txt")) : upper(line)]
        path = [path_relative_to_include()]
    }
    inputs = { all = local.all, path = local.path }"#;
    let unit = "include { path = \"../root.hcl\" }";
    let world = World::new(&[("root.hcl", root), ("lines.txt", "a\nb"), ("one", unit), ("two", unit)]);
    assert!(is_one_allocation(&input(&world, "one", "all"), &input(&world, "two", "all")));
    assert_eq!(world.show(Ok(input(&world, "two", "path"))), r#"["two"]"#);
}

#[test]
fn a_large_document_is_decoded_once() {
    let unit = "inputs = { all = yamldecode(file(\"../list.yaml\")) }";
    let world = World::new(&[("list.yaml", &"- item\n".repeat(100)), ("one", unit), ("two", unit)]);
    assert!(is_one_allocation(&input(&world, "one", "all"), &input(&world, "two", "all")));
}

#[test]
fn a_remembered_result_still_records_its_reads() {
    let unit = "inputs = read_terragrunt_config(find_in_parent_folders(\"env.hcl\")).locals";
    let env = "locals {\na = file(\"a.txt\")\nb = get_env(\"B\", \"\")\n}";
    let world = World::new(&[("env.hcl", env), ("a.txt", ""), ("x/one", unit), ("x/two", unit)]);
    for name in ["x/one", "x/two"] {
        let unit = world.unit(name, Purpose::Survey);
        unit.config().unwrap();
        let expected = [
            Read::File(world.file("a.txt")),
            Read::File(world.file("env.hcl")),
            Read::Probe(world.file("x/env.hcl")),
            Read::Variable("B".into(), None),
        ];
        assert!(expected.iter().all(|read| unit.reads().contains(read)), "{:?}", unit.reads());
    }
}

#[test]
fn a_read_file_is_not_shared_past_what_it_read() {
    let shared = "locals {\nunit = basename(get_original_terragrunt_dir())\nid = uuid()\n}";
    let unit = "inputs = merge(read_terragrunt_config(\"../shared.hcl\").locals, read_terragrunt_config(\"../env.hcl\").locals)";
    let world = World::new(&[
        ("shared.hcl", shared),
        ("env.hcl", "locals {\nkey = get_env(\"KEY\", \"\")\n}"),
        ("one", unit),
        ("two", unit),
    ]);
    assert_eq!([input(&world, "one", "unit"), input(&world, "two", "unit")], ["one".into(), "two".into()]);
    assert_ne!(input(&world, "one", "id"), input(&world, "one", "id"));

    let environment = Environment::from([("KEY".to_owned(), "own".to_owned())]);
    let request = Request { environment: &environment, ..Request::new(Purpose::Survey, &world) };
    let inputs = world.repository.unit(&world.file("two"), request).inputs().unwrap();
    assert!(inputs.entries().contains(&("key".into(), "own".into())));
}

#[test]
fn a_file_is_read_again_once_a_program_may_have_changed_it() {
    let unit = "inputs = read_terragrunt_config(\"../env.hcl\").locals";
    let env = r#"locals {
        a = [file("a.txt"), filebase64("a.txt"), filemd5("a.txt") == md5(file("a.txt"))]
        b = [fileexists("b.txt"), length(fileset(".", "*.txt"))]
    }"#;
    let world = World::new(&[("env.hcl", env), ("a.txt", "old"), ("app", unit)]);
    assert_eq!(world.inputs("app", "plan"), r#"{"a":["old","b2xk",true],"b":[false,1]}"#);
    world.write("a.txt", "new");
    world.write("b.txt", "");
    world.repository.files_may_have_changed();
    assert_eq!(world.inputs("app", "plan"), r#"{"a":["new","bmV3",true],"b":[true,2]}"#);
}

#[test]
fn long_chains_and_wide_diamonds_stay_linear() {
    let chain: String = (0..10_000).map(|n| format!("l{n} = local.l{} + 1\n", n + 1)).collect();
    let world = World::new(&[("app", &format!("locals {{\n{chain}l10000 = 0\n}}\ninputs = {{ n = local.l0 }}"))]);
    assert_eq!(world.inputs("app", "plan"), r#"{"n":10000}"#);

    for level in 0..24 {
        let next = format!("read_terragrunt_config(\"{}.hcl\").inputs.n", level + 1);
        world.write(&format!("{level}.hcl"), &format!("inputs = {{ n = {next} + {next} }}"));
    }
    world.write("24.hcl", "inputs = { n = length(get_terraform_command()) }");
    let deep = std::thread::Builder::new().stack_size(64 << 20);
    let total =
        std::thread::scope(|scope| deep.spawn_scoped(scope, || world.inputs("0.hcl", "x")).unwrap().join().unwrap());
    assert_eq!(total, format!(r#"{{"n":{}}}"#, 1 << 24));
}
