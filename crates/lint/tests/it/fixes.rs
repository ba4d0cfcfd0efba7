use terrane_lint::Flags;

use crate::harness::{Files, dedent, only};

/// `after` is the text of the one file that changes, or nothing. Fixing that again must change nothing.
#[track_caller]
fn check(rules: &str, before: &str, after: &str) {
    check_files(rules, &Files::new(before), &dedent(after));
}

#[track_caller]
pub(crate) fn check_files(rules: &str, files: &Files, after: &str) {
    let fix = || files.lint(Flags { fix: true, ..only(rules) }).0;
    let report = fix();
    assert_eq!(&*report.errors, &[]);
    assert_eq!(report.fixed_files.iter().map(|file| &*file.after).collect::<String>(), after);
    assert_eq!(report.issues.iter().any(|issue| issue.fixed), !after.is_empty());
    report.fixed_files.iter().for_each(|file| files.write(file.path.as_str(), &file.after));
    assert!(fix().fixed_files.is_empty());
}

#[track_caller]
fn expression(rule: &str, before: &str, after: &str) {
    let file = |expr: &str| if expr.is_empty() { String::new() } else { format!("locals {{\n  a = {expr}\n}}") };
    check(rule, &file(before), &file(after));
}

#[test]
fn interpolations_keep_their_meaning() {
    for (before, after) in [
        (r#""${x}""#, "x"),
        (r#"{ "${x}" = "${a ? b : c}" }"#, "{ (x) = a ? b : c }"),
        (r#""${a + b}" * "${c}""#, "(a + b) * c"),
        (r#"-"${"${a + b}"}""#, "-(a + b)"),
        (r#""${a[*].b}"[0]"#, "(a[*].b)[0]"),
        ("\"${a ?\n  b : c}\"", "(a ?\n  b : c)"),
        (r#""${/* why */ x}""#, ""),
    ] {
        expression("deprecated_interpolation", before, after);
    }
}

#[test]
fn indexes_keep_their_meaning() {
    for (before, after) in [
        ("x.0.y", "x[0].y"),
        ("x.*.y.0", "x[*].y[0]"),
        ("x.*.y[0]", "(x[*].y)[0]"),
        ("x.*.y[0].*.z[1]", "((x[*].y)[0][*].z)[1]"),
        ("x[*].y.*.z[0]", ""),
    ] {
        expression("deprecated_index", before, after);
    }
}

#[test]
fn lookups_and_comparisons() {
    expression("deprecated_lookup", "lookup(lookup(m, a), lookup(n, b))", "m[a][n[b]]");
    expression("deprecated_lookup", "lookup(c ? m : n, k)", "(c ? m : n)[k]");
    expression("deprecated_lookup", "lookup(m, rest...)", "");
    expression("empty_list_equality", "[] != x || y == []", "length(x) != 0 || length(y) == 0");
}

#[test]
fn a_changed_file_is_formatted_and_an_annotation_holds() {
    check(
        "comment_syntax deprecated_index",
        "// a\nlocals {\na=x.0\n\n# tflint-ignore: all\nbb=x.1\n}",
        "# a\nlocals {\n  a = x[0]\n\n  # tflint-ignore: all\n  bb = x.1\n}",
    );
}

#[test]
fn sources_are_written_out() {
    check(
        "required_providers",
        r#"
        terraform {
          required_providers {
            a = "1.0"
            b = {
              version = "2"
            }
            c = {}
          }
        }
        provider "a" {}
        provider "b" {}
        provider "c" {}"#,
        r#"
        terraform {
          required_providers {
            a = {
              source  = "hashicorp/a"
              version = "1.0"
            }
            b = {
              source  = "hashicorp/b"
              version = "2"
            }
            c = {
              source = "hashicorp/c"
            }
          }
        }
        provider "a" {}
        provider "b" {}
        provider "c" {}"#,
    );
    let call = |query| format!("module \"a\" { } source = \"github.com/o/r?{query}\" }}", "{");
    check("module_shallow_clone", &call("ref=v1"), &call("depth=1&ref=v1"));
    check("module_shallow_clone", &call("depth=5&ref=v1"), "");
}

#[test]
fn removals_go_on_until_all_is_used() {
    check(
        "unused_declarations",
        r#"
        variable "kept" {}

        # Only `b` needs this.
        variable "a" {}

        locals { # Stays.
          b = var.a # Goes.
          c = var.kept
        }

        output "c" { value = local.c }"#,
        r#"
        variable "kept" {}

        locals { # Stays.
          c = var.kept
        }

        output "c" { value = local.c }"#,
    );
}

#[test]
fn nothing_is_removed_that_another_file_may_need() {
    check("unused_declarations", "variable \"a\" {}\n-- override.tf\nvariable \"a\" { default = 1 }", "");
    check("unused_declarations", "locals { a = 1 }\n-- override.tf\nlocals { a = 2 }", "");
    check("unused_declarations", "variable \"a\" {}\n-- b.tofu\n-- b.tf\nlocals { b = var.a }", "");
}

#[test]
fn json_keeps_each_block() {
    check(
        "json_syntax",
        r#"
        -- a.tf.json
        [{"provider": {"p": {"z": 1, "a": 2}}}, {"variable": {"v": {}}}, {"provider": {"p": {"alias": "b"}}}]"#,
        r#"
        {
          "provider": {
            "p": [
              {"z": 1, "a": 2},
              {"alias": "b"}
            ]
          },
          "variable": {
            "v": {}
          }
        }"#,
    );
    check("json_syntax", "-- a.tf.json\n[{\"//\": \"why\"}]", "");
}

#[test]
fn line_ends_stay() {
    let files = Files::new("");
    files.write("main.tf", "provider \"a\" {}\r\nterraform {\r\nrequired_providers {\r\na = {}\r\n}\r\n}\r\n");
    let after = "provider \"a\" {}\nterraform {\n  required_providers {\n    a = {\n      source = \"hashicorp/a\"\n    }\n  }\n}\n";
    check_files("required_providers", &files, &after.replace('\n', "\r\n"));
}
