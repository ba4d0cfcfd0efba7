//! Each case is also put to TFLint's own ruleset, which must find the same.

use crate::harness::{Files, check, dedent, only};

#[track_caller]
fn agreed(rules: &str, files: &str, places: &str) {
    let (files, rule) = (Files::new(files), rules);
    let expected: String = dedent(places).split_whitespace().map(|place| format!("{place} {rule}\n")).collect();
    assert_eq!(files.summary(only(rules)), expected);
    #[cfg(unix)]
    assert_eq!(crate::plugins::hosting(&files).summary(only(rules)), expected, "from TFLint's ruleset");
}

#[test]
fn comments() {
    let files = "// a\nlocals {\n  a = \"https://x\" // b\n  /* // */ b = <<E\n// c\nE\n} # //";
    agreed("comment_syntax", files, "main.tf:1,1-2,1 main.tf:3,19-4,1");
}

#[test]
fn indexes_and_splats() {
    let files = r#"
        locals {
          a = [x.0, x[0], x.*.id, x[*].id.1, f().2, "é́👍🏽${x.3}"]
        }
        -- a.tf.json
        {"locals": {"b": "${x.4}"}}"#;
    agreed(
        "deprecated_index",
        files,
        "a.tf.json:1,22-24 main.tf:2,9-11 main.tf:2,20-22 main.tf:2,34-36 main.tf:2,41-43 main.tf:2,51-53",
    );
}

#[test]
fn interpolations() {
    let files = r#"
        locals { a = ["${x}", "${x}y", { "${x}" = "${"${x}"}" }] }
        -- a.tf.json
        {"locals": {"b": "${x}"}}"#;
    agreed("deprecated_interpolation", files, "main.tf:1,15-21 main.tf:1,34-40 main.tf:1,43-54 main.tf:1,46-52");
}

#[test]
fn lookups_and_empty_lists() {
    agreed("deprecated_lookup", "locals { a = [lookup(m, k), lookup(m, k, 0)] }", "main.tf:1,15-27");
    agreed(
        "empty_list_equality",
        "locals { a = [[] == x, x == y != [], x == [1]] }",
        "main.tf:1,15-22 main.tf:1,24-36",
    );
}

#[test]
fn descriptions_and_types_follow_overrides() {
    let files = r#"
        variable "a" { description = "" }
        variable "b" {}
        output "c" { value = 1 }
        output "d" { description = "Four" }
        -- override.tf
        variable "b" {
          description = "Two"
          type        = string
        }
        -- z.tf.json
        {"variable": {"e": {}}}"#;
    agreed("documented_variables", files, "main.tf:1,1-13 z.tf.json:1,20-21");
    agreed("typed_variables", files, "main.tf:1,1-13 z.tf.json:1,20-21");
    agreed("documented_outputs", files, "main.tf:3,1-11");
}

#[test]
fn json_roots() {
    agreed(
        "json_syntax",
        "-- a.tf.json\n [{\"locals\": {\"a\": 1}}]\n-- b.tf.json\n{\"locals\": [{\"b\": 1}]}",
        "a.tf.json:1,2-3",
    );
}

#[test]
fn duplicate_keys_are_evaluated() {
    let files = r#"
        variable "k" { default = "a" }
        variable "secret" {
          default   = "a"
          sensitive = true
        }
        locals {
          a = { a = 1, "a" = 2, (var.k) = 3, (var.secret) = 4, 1 = 5, "1" = 6 }
          b = [for x in [] : { "${x}a" = 1, (each.key) = 2, (a_b.c.d) = 3, (a_b.c.d) = 4 }]
        }"#;
    agreed("map_duplicate_keys", files, "main.tf:7,16-19 main.tf:7,25-32 main.tf:7,63-66");
}

const SOURCES: &str = r#"
    module "a" { source = "github.com/o/r" }
    module "b" { source = "git::https://example.com/r.git//m?ref=main" }
    module "c" { source = "git@example.com:o/r.git?ref=v1.2" }
    module "d" { source = "hg::https://example.com/r?rev=default" }
    module "e" { source = "git::ssh://git@example.com/r?ref=0a1b2c3" }
    module "f" { source = "https://example.com/r.zip" }
    module "g" { source = "github.com/o/r?depth=1&ref=stable" }
    module "h" { source = "git::file:///srv/r?ref=v1" }"#;

#[test]
fn pinned_and_shallow_sources() {
    agreed("module_pinned_source", SOURCES, "main.tf:1,23-39 main.tf:2,23-67 main.tf:4,23-62 main.tf:8,23-50");
    agreed("module_shallow_clone", SOURCES, "main.tf:2,23-67 main.tf:3,23-57");
    let with = |option| {
        format!(
            "{SOURCES}\n    -- .tflint.hcl\n    rule \"terraform_module_pinned_source\" {{\n    enabled = true\n    {option}\n    }}"
        )
    };
    let places = "main.tf:1,23-39 main.tf:2,23-67 main.tf:4,23-62 main.tf:5,23-65 main.tf:7,23-58 main.tf:8,23-50";
    agreed("module_pinned_source", &with("style = \"semver\""), places);
    agreed(
        "module_pinned_source",
        &with("default_branches = [\"stable\"]"),
        "main.tf:1,23-39 main.tf:7,23-58 main.tf:8,23-50",
    );
}

#[test]
fn module_versions() {
    let files = r#"
        module "a" { source = "acme/net/aws" }
        module "b" {
          source  = "example.com/acme/net/aws//sub"
          version = "~> 1.2.0"
        }
        module "c" {
          source  = "acme/net/aws"
          version = "= 1.2.0-rc1"
        }
        -- .tflint.json
        {"rule": {"terraform_module_version": {"enabled": true, "exact": true}}}"#;
    agreed("module_version", files, "main.tf:1,1-11 main.tf:4,3-23");
}

#[test]
fn names() {
    let files = r#"
        resource "a_b" "Web_1" {}
        variable "a__b" {}
        output "x-y" {}
        locals { fine_1 = 1 }
        check "A" {
          data "a_b" "B" {}
        }"#;
    agreed("naming_convention", files, "main.tf:1,1-23 main.tf:2,1-16 main.tf:3,1-13 main.tf:5,1-10 main.tf:6,3-17");
    let config = r#"
        -- .tflint.hcl
        rule "terraform_naming_convention" {
          enabled        = true
          format         = "mixed_snake_case"
          custom_formats = { kebab = { regex = "^[a-z-]+$", description = "kebab" } }
          output { format = "kebab" }
          variable { format = "none" }
          locals { custom = "^l_" }
        }"#;
    agreed("naming_convention", &format!("{files}{config}"), "main.tf:4,10-20");
}

#[test]
fn required_providers() {
    let files = r#"
        terraform {
          required_providers {
            a = "1.0"
            b = { version = "1.0" }
            c = { source = "acme/c", configuration_aliases = [c.x] }
            d = { source = "acme/d", version = "1" }
            e = { source = "acme/e", version = "1" }
          }
        }
        resource "a_x" "x" {}
        resource "z_x" "x" { provider = b.y }
        data "terraform_remote_state" "x" {}
        ephemeral "c_x" "x" {}
        provider "d" { version = "1" }
        locals { x = provider::f::g() }"#;
    agreed(
        "required_providers",
        files,
        "main.tf:3,9-14 main.tf:4,9-28 main.tf:5,9-61 main.tf:14,1-13 main.tf:15,14-30",
    );
    agreed("unused_required_providers", files, "main.tf:7,5-45");
    let config = "\n        -- .tflint.json\n        {\"rule\": {\"terraform_required_providers\": {\"enabled\": true, \"source\": false, \"version\": false}}}";
    agreed("required_providers", &format!("{files}{config}"), "main.tf:3,9-14 main.tf:14,1-13 main.tf:15,14-30");
}

#[test]
fn required_version_finds_a_place() {
    agreed("required_version", "-- a.tf\n-- b.tf\n\nterraform {}", "b.tf:2,1-10");
    agreed("required_version", "-- a.tf", "a.tf:1,1-1");
    agreed("required_version", "-- a.tf\n-- main.tf", "main.tf:1,1-1");
    agreed("required_version", "-- a.tf\n-- b.tf", "terraform.tf:0,0-0");
    agreed("required_version", "terraform {}\n-- override.tf\nterraform { required_version = \"1\" }", "");
    agreed("required_version", "-- main.tf\n-- override.tf\nterraform { required_version = \"1\" }", "main.tf:1,1-1");
}

#[test]
fn structure() {
    agreed("standard_module_structure", "-- a.tf\nvariable \"a\" {}", "a.tf:1,1-13 main.tf:1,1-0,0 outputs.tf:1,1-0,0");
    agreed("standard_module_structure", "-- a.tf.json\n{}", "");
    check(only("standard_module_structure"), "-- main.tofu\n-- variables.tofu\nvariable \"a\" {}\n-- outputs.tf", "");
}

#[test]
fn unused_declarations() {
    let files = r#"
        variable "a" {
          validation { condition = var.a != var.b }
        }
        variable "b" {}
        data "x_y" "c" {}
        data "x_y" "d" { provider = x.used }
        provider "x" { alias = "used" }
        provider "x" { alias = "idle" }
        locals {
          e = "%{for x in data.x_y.d[0].all}${local.f}%{endfor}"
          f = 1
        }"#;
    agreed("unused_declarations", files, "main.tf:1,1-13 main.tf:5,1-15 main.tf:8,1-13 main.tf:10,3-57");
}

#[test]
fn workspace_with_a_remote_backend() {
    let files = |version| {
        format!(
            "terraform {{\n  required_version = \"{version}\"\n  backend \"remote\" {{}}\n}}\nlocals {{ a = terraform.workspace }}"
        )
    };
    agreed("workspace_remote", &files("~> 1.0.5"), "main.tf:5,14-33");
    agreed("workspace_remote", &files(">= 1.1"), "");
}

#[test]
fn annotations() {
    let files = r#"
        # tflint-ignore: other, terraform_typed_variables # why
        variable "a" {}
        variable "b" {}
        variable "c" {} /* tflint-ignore: all */

        variable "d" { default = "a # tflint-ignore: all" }
        -- a.tf
        // tflint-ignore-file: terraform_typed_variables
        variable "e" {}
        -- b.tf.json
        {"//": "tflint-ignore-file: all", "variable": {"f": {}}}"#;
    agreed("typed_variables", files, "main.tf:3,1-13 main.tf:6,1-13");
    check(
        only("typed_variables"),
        "locals {}\n# tflint-ignore-file: all",
        "main.tf:2 Error: `tflint-ignore-file` is out of place",
    );
}

#[test]
fn what_tflint_takes_for_missing_or_unused_is_not() {
    check(
        only("unused_declarations"),
        "provider \"x\" { alias = \"a\" }\nresource \"x_y\" \"b\" { provider = \"x.a\" }",
        "",
    );
    let files = "terraform {}\nresource \"x_y\" \"b\" {}\n-- a_override.tf\nterraform {\nrequired_providers { x = { source = \"a/x\", version = \"1\" } }\n}";
    check(only("required_providers"), files, "");
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let files = Files::new("");
    files.write("main.tf", "\u{feff}variable \"a\" {}\r\n# tflint-ignore: all\r\nvariable \"b\" {}\r\n");
    assert_eq!(files.summary(only("typed_variables")), "main.tf:1,1-13 typed_variables\n");
}
