use terrane_lint::{CallModuleType, Flags};

use crate::harness::{check, only};

fn following(calls: CallModuleType) -> Flags {
    Flags { call_module_type: Some(calls), ..only("typed_variables") }
}

#[test]
fn a_value_that_fails_hides_no_issue() {
    let files = r#"
        variable "untyped" {}
        locals { total = sum([]) }
        module "a" {
          source = "./child"
          count  = 0
          size   = local.total
        }
        module "b" {
          source   = "./child"
          for_each = toset(["x"])
          size     = [aws_vpc.undeclared.id, var.undeclared]
        }
        -- child/main.tf
        variable "size" {}"#;
    let issue = "main.tf:1,1-19 typed_variables";
    let summary = crate::harness::Files::new(files).summary(following(CallModuleType::Local));
    let lines: Vec<_> = summary.lines().map(|line| line.split(" Error").next().unwrap()).collect();
    assert_eq!(lines, [issue, "main.tf:2", "main.tf:11"]);
    check(following(CallModuleType::None), files, issue);
    check(Flags { ignore_modules: vec!["./child".into()], ..following(CallModuleType::Local) }, files, issue);
}

#[test]
fn remote_modules_come_from_the_manifest() {
    let root = "module \"a\" { source = \"acme/net/aws\" }";
    check(following(CallModuleType::Local), root, "");
    check(following(CallModuleType::All), root, "main.tf:1 Error: Module `a` is not installed");
    let installed = r#"
-- .terraform/modules/modules.json
{"Modules": [{"Key": "a", "Source": "acme/net/aws", "Version": "1.0.0", "Dir": ".terraform/modules/a"}]}
-- .terraform/modules/a/main.tf
module "b" { source = "./gone" }"#;
    let error = ".terraform/modules/a/main.tf:1 Error: Cannot find the module `./gone`";
    check(following(CallModuleType::All), &format!("{root}{installed}"), error);
}

#[test]
fn only_a_declaration_without_a_meaning_is_an_error() {
    let flags = || only("comment_syntax");
    check(flags(), "variable \"a\" {}\nvariable \"a\" { typo = 1 }\nunknown {}\noutput \"b\" { value = var.c }", "");
    check(flags(), "resource \"a\" {}", "main.tf:1 Error: The `resource` block lacks a label");
    check(flags(), "variable \"a\" {\ntype = number\ndefault = \"x\"\n}", "main.tf:3 Error: Invalid default");
}

#[test]
fn instances_have_a_limit() {
    let level = |name| format!("module \"m\" {{\nsource = \"./{name}\"\ncount = 1000\n}}");
    let files =
        format!("{}\n-- a/main.tf\n{}\n-- a/b/main.tf\n{}\n-- a/b/c/main.tf", level("a"), level("b"), level("c"));
    check(following(CallModuleType::Local), &files, "Error: The module in ROOT leads to too many instances");
}
