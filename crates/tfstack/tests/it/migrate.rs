use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use terrane_tfstack::{Detail, Input, Mapping, OldState, describe};

use crate::harness::{World, component};

fn world() -> World {
    World::new(&(component("one", "1", "") + &component("many", "component.one.id", "for_each = {}")), &[])
}

/// A resource of the old state with one object, whose `id` is `id`.
fn resource(module: &str, name: &str, key: Value, id: &str) -> Value {
    json!({"module": module, "mode": "managed", "type": "cloud_box", "name": name, "instances": [{"index_key": key, "attributes": {"id": id}}]})
}

fn state(resources: &[Value]) -> String {
    json!({"version": 4, "resources": resources}).to_string()
}

/// The file, or the errors.
fn migrate(world: &World, inputs: &[(&[Value], Value)]) -> Result<Vec<u8>, Vec<String>> {
    let texts: Vec<String> = inputs.iter().map(|(resources, _)| state(resources)).collect();
    let mut parsed = Vec::new();
    for (text, (_, mapping)) in texts.iter().zip(inputs) {
        let mapping = Mapping::parse(&world.loader.sources().add("map", mapping.to_string()))
            .map_err(|errors| world.lines(&errors))?;
        parsed.push(Input { state: OldState::parse(text, "state").unwrap(), mapping });
    }
    world.stack().migrate(&parsed).map(|migration| migration.encode()).map_err(|errors| world.lines(&errors))
}

#[track_caller]
fn check_refused(resources: &[Value], mapping: Value, expected: &[&str]) {
    assert_eq!(migrate(&world(), &[(resources, mapping)]).unwrap_err(), expected);
}

#[test]
fn objects_keep_what_they_hold_and_show_hides_the_secrets() {
    let mut app = resource("module.app[\"a,\\\"b\"]", "plain", Value::Null, "new");
    app["instances"] = json!([
        {
            "attributes": {"keys": ["open", "hush"], "copy": "hush"},
            "status": "tainted",
            "sensitive_attributes": [[{"type": "get_attr", "value": "keys"}, {"type": "index", "value": {"value": 1, "type": "number"}}]],
            "dependencies": ["module.app.cloud_box.counted", "cloud_box.plain"],
        },
        {"attributes": {}, "deposed": "00c0ffee"},
    ]);
    let counted = resource("module.app[\"a,\\\"b\"]", "counted", json!(0), "c");
    let resources = [app, counted, resource("", "plain", Value::Null, "p")];
    let mapping = json!({"modules": {"app": "many"}, "resources": {"cloud_box.plain": "component.one"}});
    let shown = describe(&migrate(&world(), &[(&resources, mapping)]).unwrap(), Detail::Attributes).unwrap();
    let expected = r#"component.many["a,\"b"].cloud_box.plain = {
  attributes = {
    copy = (sensitive)
    keys = ["open", (sensitive)]
  }
  dependencies = ["cloud_box.counted"]
  provider     = "provider[\"registry.terraform.io/acme/cloud\"]"
  status       = "tainted"
}
component.many["a,\"b"].cloud_box.plain (deposed 00c0ffee) = {"#;
    assert!(shown.contains(expected) && !shown.contains("hush"), "{shown}");
    assert!(shown.contains("dependents   = [\"component.many\"]"), "{shown}");
}

#[test]
fn too_many_instances_are_refused_before_they_are_read() {
    let text = format!(r#"{{"version": 4, "resources": [{{"instances": [{}{{}}]}}]}}"#, "{},".repeat(500_000));
    assert!(OldState::parse(&text, "state").err().unwrap().help.unwrap().contains("limit of 500000"));
}

#[test]
fn attributes_that_could_not_be_read_back_are_refused() {
    let deep =
        state(&[resource("", "plain", Value::Null, "ID")]).replace("\"ID\"", &("[".repeat(300) + &"]".repeat(300)));
    let refusal = OldState::parse(&deep, "state").err().unwrap();
    assert!(refusal.help.unwrap().contains("cloud_box.plain has attributes that are too deep"));
}

#[test]
fn show_hides_a_copied_number_and_by_default_what_is_not_marked() {
    let mut plain = resource("", "plain", Value::Null, "");
    plain["instances"][0] = json!({
        "attributes": {"id": "i-1", "pin": 918273, "copy": 918273, "password": "unmarked"},
        "sensitive_attributes": [[{"type": "get_attr", "value": "pin"}]],
    });
    let file = migrate(&world(), &[(&[plain], json!({"resources": {"cloud_box.plain": "component.one"}}))]).unwrap();
    let shows = |detail| ["i-1", "918273", "unmarked"].map(|text| describe(&file, detail).unwrap().contains(text));
    assert_eq!(shows(Detail::Id), [true, false, false]);
    assert_eq!(shows(Detail::Attributes), [true, false, true]);
}

#[test]
fn whatever_would_lose_or_replace_an_object_is_refused() {
    let plain = |module| resource(module, "plain", Value::Null, "");
    let counted = [0, 1].map(|index| resource("", "counted", json!(index), ""));
    check_refused(&counted, json!({}), &[": The mapping does not say where `cloud_box.counted` goes"]);
    check_refused(
        &[plain("module.a"), plain("module.b")],
        json!({"modules": {"a": "one", "b": "one", "c": "one"}}),
        &[
            "map:1: The state has nothing at this address",
            "map:1: Two objects would become `component.one.cloud_box.plain`",
        ],
    );
    check_refused(
        &[plain("module.a[0]"), plain("module.a[1]")],
        json!({"modules": {"a": "many"}}),
        &["map:1: The wrong kind of instance key for `component.many`"],
    );
    check_refused(
        &[resource("module.a", "keyed", json!("dir\\"), "")],
        json!({"modules": {"a": "one"}}),
        &["map:1: A key of `component.one.cloud_box.keyed` ends in a backslash"],
    );
    for (target, expected) in [
        ("component.one.cloud_disk.plain", "`cloud_box.plain` cannot become `cloud_disk.plain`"),
        ("component.one.cloud_box.plain[0]", "The wrong kind of instance key for `component.one.cloud_box.plain`"),
        ("component.one.module.other.cloud_box.plain", "The stack does not declare `component.one.module.other`"),
        ("component.two", "The stack does not declare `component.two`"),
        ("stack.s.component.one", "Invalid target `stack.s.component.one`"),
    ] {
        check_refused(
            &[plain("")],
            json!({"resources": {"cloud_box.plain": target}}),
            &[&format!("map:1: {expected}")],
        );
    }
}

#[test]
fn a_mapping_may_name_its_version() {
    let resources = [resource("", "plain", Value::Null, "a")];
    let mapping = |version: u8| json!({"version": version, "resources": {"cloud_box.plain": "component.one"}});
    assert!(migrate(&world(), &[(&resources, mapping(1))]).is_ok());
    check_refused(&resources, mapping(2), &["map:1: Only version 1 of a mapping is known"]);
}

#[test]
fn two_states_cannot_share_an_instance() {
    let (resources, mapping) = ([resource("module.a", "plain", Value::Null, "")], json!({"modules": {"a": "one"}}));
    let errors = migrate(&world(), &[(&resources, mapping.clone()), (&resources, mapping)]).unwrap_err();
    assert_eq!(errors, ["map:1: Two objects would become `component.one.cloud_box.plain`"]);
}

#[test]
fn a_state_that_cannot_be_carried_whole_is_refused() {
    let flat = r#"{"version": 4, "resources": [{"mode": "managed", "type": "t", "name": "n", "instances": [{"attributes_flat": {}}]}]}"#;
    for (text, cause) in [
        (r#"{"version": 3}"#, "version 4"),
        (r#"{"encryption_version": "v0"}"#, "encrypted"),
        (r#"{"version": 4, "reso"#, "damaged"),
        (flat, "old format"),
    ] {
        assert!(OldState::parse(text, "state").err().unwrap().help.unwrap().contains(cause), "{text}");
    }
    assert!(describe(b"{\"version\": 4}", Detail::Id).is_err());
}

#[test]
fn a_mapping_is_proposed_from_names() {
    let resources = [
        resource("module.ONE", "plain", Value::Null, ""),
        resource("module.ONE", "renamed", Value::Null, ""),
        resource("module.fleet[\"x\"]", "plain", Value::Null, ""),
        resource("", "counted", json!(0), ""),
        resource("", "lost", Value::Null, ""),
    ];
    let proposal = world().stack().propose_mapping(&OldState::parse(&state(&resources), "state").unwrap());
    let expected =
        json!({"modules": {"ONE": "one", "fleet": "many"}, "resources": {"cloud_box.counted[0]": "component.one"}});
    assert_eq!(serde_json::to_value(&proposal).unwrap(), expected);
    assert_eq!(proposal.undecided.keys().collect::<Vec<_>>(), ["cloud_box.lost", "module.ONE.cloud_box.renamed"]);
}

const OLD_MODULES: [&str; 5] = ["", "module.a", "module.b[\"x\"]", "module.b[\"y,z\"]", "module.a.module.inner[\"k\"]"];
const NEW_HOMES: [&str; 4] =
    ["component.one", "component.many[\"x\"]", "component.many[\"w\"]", "component.one.module.inner[\"j\"]"];

/// A resource's name, and its key in JSON and in an address.
fn instance(number: usize) -> (&'static str, Value, String) {
    match number {
        0 => ("plain", Value::Null, String::new()),
        1..4 => ("counted", json!(number), format!("[{number}]")),
        _ => ("keyed", json!(format!("k{number}")), format!("[\"k{number}\"]")),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// An object is given an entry of its own, or left to that of its module, where it may have none or collide.
    #[test]
    fn every_object_arrives_once_or_none_does(
        objects in prop::collection::btree_map((0..OLD_MODULES.len(), 0..7usize), prop::option::weighted(0.6, (0..NEW_HOMES.len(), 0..7usize)), 1..7)
    ) {
        let (mut resources, mut mapping, mut targets) = (Vec::new(), json!({"modules": {}, "resources": {}}), Vec::new());
        for (id, (&(module, number), own)) in objects.iter().enumerate() {
            let (module, (name, key, suffix)) = (OLD_MODULES[module], instance(number));
            resources.push(resource(module, name, key, &format!("object-{id}")));
            let old = format!("{module}.cloud_box.{name}{suffix}");
            targets.push(match (own, module.get(..8)) {
                (&Some((home, number)), _) => {
                    let (name, _, suffix) = instance(number);
                    let target = format!("{}.cloud_box.{name}{suffix}", NEW_HOMES[home]);
                    mapping["resources"][old.trim_start_matches('.')] = json!(target);
                    Some(target)
                }
                (None, Some(call)) => {
                    let component = if call == "module.a" { "component.one" } else { "component.many" };
                    mapping["modules"][&call[7..]] = json!(component);
                    Some(old.replacen(call, component, 1))
                }
                (None, None) => None,
            });
        }
        let is_sound = targets.iter().flatten().collect::<BTreeSet<_>>().len() == targets.len();
        let (world, inputs) = (world(), [(&resources[..], mapping)]);
        let file = migrate(&world, &inputs);
        prop_assert_eq!(file.is_ok(), is_sound, "{:?}", file.as_ref().err());
        if let Ok(file) = file {
            let shown = describe(&file, Detail::Attributes).unwrap();
            prop_assert_eq!(shown.matches("attributes = {").count(), targets.len());
            for (id, target) in targets.iter().flatten().enumerate() {
                let record = format!("{target} = {{\n  attributes = {{\n    id = \"object-{id}\"");
                prop_assert_eq!(shown.matches(&record).count(), 1, "{}", shown);
            }
            prop_assert_eq!(Ok(file), migrate(&world, &inputs));
        }
    }
}
