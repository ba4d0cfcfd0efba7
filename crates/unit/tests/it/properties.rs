use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use terrane_unit::{Purpose, Repository, Request};

use crate::harness::{World, settings};

/// Each `@` stands for an earlier local.
const EXPRESSIONS: &[&str] = &[
    r#""text""#,
    "path_relative_to_include()",
    "basename(get_terragrunt_dir())",
    "basename(dirname(get_terragrunt_dir()))",
    r#"file(find_in_parent_folders("zone.txt"))"#,
    r#"try(file("${get_terragrunt_dir()}/own.txt"), @)"#,
    r#"read_terragrunt_config(find_in_parent_folders("zone.hcl")).locals.name"#,
    r#"read_terragrunt_config("${get_parent_terragrunt_dir()}/about.hcl").locals.unit"#,
    r#"feature.size.value"#,
    r#"md5("${@}${@}")"#,
    r#"startswith(@, "a") ? @ : @"#,
    r#"join("", [for part in split("/", @) : fileexists("${part}/zone.txt") ? "y" : "n"])"#,
];

const UNITS: [&str; 4] = ["a/one", "a/two", "b/one", "b/two"];

fn locals() -> impl Strategy<Value = Vec<String>> {
    let picks = prop::collection::vec((prop::sample::select(EXPRESSIONS), any::<[prop::sample::Index; 3]>()), 1..12);
    picks.prop_map(|picks| {
        let define = |(number, (expr, earlier)): (usize, (&str, [prop::sample::Index; 3]))| {
            let name = |pick: &prop::sample::Index| match number {
                0 => "\"first\"".to_owned(),
                _ => format!("local.l{}", pick.index(number)),
            };
            format!(
                "l{number} = {}",
                earlier.iter().fold(expr.to_owned(), |expr, pick| expr.replacen('@', &name(pick), 1))
            )
        };
        picks.into_iter().enumerate().map(define).collect()
    })
}

fn world(locals: &[String]) -> World {
    let root =
        format!("feature \"size\" {{ default = \"small\" }}\nlocals {{\n{}\n}}\ninputs = local", locals.join("\n"));
    let unit = "include { path = \"../../root.hcl\" }\n";
    let zone = "locals { name = basename(get_terragrunt_dir()) }";
    World::new(&[
        ("root.hcl", &root),
        ("about.hcl", "locals { unit = basename(get_original_terragrunt_dir()) }"),
        ("a/zone.txt", "a"),
        ("b/zone.txt", "b"),
        ("a/zone.hcl", zone),
        ("b/zone.hcl", zone),
        ("a/one", unit),
        ("a/two", unit),
        ("a/two/own.txt", "own"),
        ("b/one", &format!("{unit}feature \"size\" {{ default = \"large\" }}")),
        ("b/two", unit),
    ])
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_order_of_locals_does_not_matter((written, shuffled) in locals().prop_flat_map(|all| (Just(all.clone()), Just(all).prop_shuffle()))) {
        let inputs = world(&written).inputs("a/two", "plan");
        prop_assert!(inputs.starts_with('{'), "{inputs}");
        prop_assert_eq!(inputs, world(&shuffled).inputs("a/two", "plan"));
    }

    #[test]
    fn what_is_remembered_changes_no_result(locals in locals(), order in prop::collection::vec(prop::sample::select(&UNITS[..]), 8)) {
        let world = world(&locals);
        for name in order {
            let fresh = Repository::new(settings(&world.root));
            let [remembering, forgetful] = [&world.repository, &fresh].map(|repository| {
                let unit = repository.unit(&world.file(name), Request::new(Purpose::Run(&world), &world));
                (unit.render().unwrap(), unit.reads())
            });
            prop_assert_eq!(remembering, forgetful);
        }
    }
}
