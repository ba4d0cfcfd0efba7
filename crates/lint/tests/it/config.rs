use terrane_lint::Flags;

use crate::harness::{check, only};

/// It breaks one rule of `recommended`, and one that is only in `all`.
const MODULE: &str = "terraform { required_version = \"1\" }\n// a\nlocals { a = 1 }\n-- variables.tf\n-- outputs.tf";
const COMMENT: &str = "main.tf:2,1-3,1 comment_syntax\n";
const UNUSED: &str = "main.tf:3,10-15 unused_declarations\n";

#[track_caller]
fn with(config: &str, flags: Flags, expected: &str) {
    check(flags, &format!("{MODULE}\n-- .tflint.hcl\n{config}"), expected);
}

#[test]
fn the_strongest_choice_of_rules_wins() {
    let both = format!("{COMMENT}{UNUSED}");
    let off = "config { disabled_by_default = true }\n";
    let comments = "rule \"terraform_comment_syntax\" { enabled = true }\n";
    with("", Flags::default(), UNUSED);
    with("plugin \"terraform\" { enabled = true }", Flags::default(), &both);
    with("plugin \"terraform\" { enabled = false }", Flags::default(), "");
    with(off, Flags::default(), "");
    with(&format!("{off}{comments}"), Flags::default(), COMMENT);
    with(
        &format!("{off}plugin \"terraform\" {{\nenabled = true\npreset = \"recommended\"\n}}"),
        Flags::default(),
        UNUSED,
    );
    with(comments, Flags { disable_rules: vec!["terraform_comment_syntax".into()], ..Flags::default() }, UNUSED);
    with(comments, only("unused_declarations"), UNUSED);
}

#[test]
fn mistakes_have_their_places() {
    for (config, error) in [
        ("rule \"typo\" { enabled = true }", "There is no rule `typo`"),
        ("rule \"terraform_module_version\" {}", "The block lacks `enabled`"),
        ("config { fromat = \"json\" }", "Unknown option `fromat`"),
        ("config { format = \"yaml\" }", "Invalid `format`"),
        ("config { module = true }", "Invalid `module`"),
        ("rules {}", "Invalid `rules` block"),
        ("plugin \"aws\" { enabled = true }", "The plugin `aws` is not installed"),
        ("tflint { required_version = \">= 9\" }", "The config asks for TFLint >= 9, and Terrane matches 0.62.1"),
    ] {
        with(config, Flags::default(), &format!(".tflint.hcl:1 Error: {error}"));
    }
    with("", Flags { config: Some("none.hcl".into()), ..Flags::default() }, "Error: Cannot read ROOT/none.hcl");
    let warning = ".tflint.hcl:1 Warning: The config asks for TFLint < 0.50, and Terrane matches 0.62.1";
    with("tflint { required_version = \"< 0.50\" }", Flags::default(), &format!("{UNUSED}{warning}"));
}

#[test]
fn a_directory_takes_the_nearest_config() {
    let files = r#"
        -- home/.tflint.hcl
        config { disabled_by_default = true }
        -- a/main.tf
        variable "v" {}
        -- b/.tflint.hcl
        config {
          disabled_by_default = true
          variables           = ["other=1"]
          varfile             = ["shared.tfvars"]
        }
        rule "terraform_typed_variables" { enabled = true }
        -- b/shared.tfvars
        -- b/c/main.tf
        variable "v" {}
        -- b/.hidden/main.tf
        variable "v" {}
        -- b/broken/main.tf
        variable "v" {"#;
    let summary = crate::harness::Files::new(files).summary(Flags { inherits_config: true, ..Flags::default() });
    assert!(summary.starts_with("b/c/main.tf:1,1-13 typed_variables\nb/broken/main.tf:1 Error"), "{summary}");
    assert_eq!(summary.lines().count(), 2);
}

#[test]
fn filters_choose_files() {
    let files = "variable \"a\" {}\n-- b.tf\nvariable \"b\" {}";
    check(Flags { filters: vec!["./b*.tf".into()], ..only("typed_variables") }, files, "b.tf:1,1-13 typed_variables");
}

#[test]
fn later_values_win() {
    let files = r#"
        variable "a" { default = "x" }
        variable "b" {}
        variable "c" {}
        locals { m = { k = 0, (var.a) = 1, (var.b) = 2, (var.c) = 3 } }
        -- terraform.tfvars
        a = "k"
        b = "k"
        -- more.tfvars
        b = "y"
        c = "z""#;
    let flags = |variable: &str| Flags {
        var_files: vec!["more.tfvars".into()],
        variables: vec![variable.into()],
        ..only("map_duplicate_keys")
    };
    let first = "main.tf:4,23-30 map_duplicate_keys";
    check(flags("c=k"), files, &format!("{first}\nmain.tf:4,49-56 map_duplicate_keys"));
    check(flags("d=k"), files, &format!("{first}\nError: The module in . has no variable `d`"));
}
