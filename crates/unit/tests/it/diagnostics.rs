use terrane_unit::OldSpelling;

use crate::harness::World;

#[track_caller]
fn check(text: &str, expected: &[&str]) {
    let errors = World::new(&[("app", text), ("root.hcl", "")]).inputs("app", "plan");
    assert_eq!(errors.replace("app/terragrunt.hcl:", "").lines().collect::<Vec<_>>(), expected);
}

#[test]
fn one_run_reports_every_slip_with_a_suggestion() {
    check(
        "input = {}\nlocals {\nregion = uper(\"a\")\n}\ndependancy \"a\" {}\nterraform {\nsorce = \"x\"\n}\ninputs = { a = local.regoin, b = locals.region }",
        &[
            "1: Unknown attribute `input`. Did you mean `inputs`?",
            "5: Unknown block `dependancy`. Did you mean `dependency`?",
            "3: Unknown function `uper`. Did you mean `upper`?",
            "7: `terraform` has no attribute `sorce`. Did you mean `source`?",
            "9: Unknown local `regoin`. Did you mean `region`?",
            "9: Unknown variable `locals`. Did you mean `local`?",
        ],
    );
}

#[test]
fn each_local_that_cannot_be_evaluated_has_its_reason() {
    check(
        "locals {\na = dependency.x.outputs.y\nb = local.a\nc = local[\"fine\"]\nfine = 1\nd = local.b\n}",
        &[
            "2: `dependency` cannot be used here. `locals` and `dependency` blocks are evaluated before any outputs are read. Use it in `inputs`.",
            "4: This does not name one local. Inside `locals`, write `local.NAME`, so that the order of evaluation can be worked out.",
            "3: Other locals cannot be evaluated as a result. `b` needs `a`.",
            "`d` needs `b`.",
        ],
    );
}

#[test]
fn a_cycle_of_locals_shows_its_path_even_in_a_dead_branch() {
    check(
        "locals {\na = true ? 1 : local.b\nb = local.a\n}",
        &[
            "2: Locals depend on each other. The cycle is local.a -> local.b -> local.a.",
            "3: Other locals cannot be evaluated as a result. `b` needs `a`.",
        ],
    );
}

#[test]
fn blocks_in_the_wrong_shape() {
    check("inputs {}", &["1: Unknown block `inputs`. `inputs` is an attribute: write `inputs = { ... }`."]);
    check("locals {}\nlocals {}", &["2: A second `locals` block. Join the two."]);
    check("terraform \"x\" {}", &["1: A `terraform` block takes no label. Write `terraform { ... }`."]);
    check("exclude {\nif = true\n}", &["1: `exclude` needs the attribute `actions`."]);
    check("inputs = [1]", &["1: Invalid value for `inputs`. It must be a map, not a tuple."]);
    check(
        "generate = { g = { path = \"g\", contents = \"\", if_exists = \"replace\" } }",
        &["1: Invalid value for `if_exists`. It must be one of `error`, `skip`, `overwrite`, `overwrite_terragrunt`."],
    );
}

#[test]
fn includes() {
    check("include { path = \"../nothing.hcl\" }", &["1: There is no file /nothing.hcl."]);
    check(
        "include { path = \"terragrunt.hcl\" }",
        &[
            "1: An included file cannot include another. Include both from the unit, or use `read_terragrunt_config` here.",
        ],
    );
    check("include \"r\" { path = \"../root.hcl\" }\ninputs = include.r.inputs", &["2: This include is not exposed."]);
}

#[test]
fn a_file_that_reads_itself_is_an_error_that_try_cannot_hide() {
    let world = World::new(&[
        ("app", "inputs = try(read_terragrunt_config(\"../a.hcl\").inputs, {})"),
        ("a.hcl", "inputs = read_terragrunt_config(\"b.hcl\").inputs"),
        ("b.hcl", "inputs = read_terragrunt_config(\"a.hcl\").inputs"),
    ]);
    assert_eq!(
        world.inputs("app", "plan"),
        "b.hcl:1: Configurations read each other. The cycle is a.hcl -> b.hcl -> a.hcl"
    );
}

#[test]
fn a_strict_control_forbids_an_old_spelling() {
    let files = [("app", "include { path = \"../root.hcl\" }"), ("root.hcl", "")];
    assert_eq!(World::new(&files).inputs("app", "plan"), "{}");
    let strict = World::with(&files, |settings| settings.forbidden.push(OldSpelling::BareInclude));
    assert!(strict.inputs("app", "plan").contains("A strict control forbids an `include` without a label"));
}

#[test]
fn a_bom_and_crlf_change_nothing() {
    let text = "locals {\n  a = <<-E\n    one\n    two\n  E\n}\ninputs = { a = local.a } # why\n";
    let saved_on_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(World::new(&[("app", &saved_on_windows)]).inputs("app", "plan"), r#"{"a":"one\ntwo\n"}"#);
}

#[test]
fn only_the_first_hundred_unknown_locals_get_a_suggestion() {
    let locals: String = (0..150).map(|number| format!("name{number} = local.nam{number}\n")).collect();
    let errors = World::new(&[("app", &format!("locals {{\n{locals}}}"))]).inputs("app", "plan");
    assert_eq!((errors.matches("Unknown local").count(), errors.matches("Did you mean").count()), (150, 100));
}
