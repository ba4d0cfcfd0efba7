use std::sync::Arc;

use diag::Severity;
use terrane_module::{Calls, Engine, Loader, Root, validate};

/// The file, the line, and the summary after `!` for an error or `?` for a warning.
type Finding = (String, usize, String);

#[track_caller]
fn check(case: &str) {
    assert_eq!(found(case, Engine::OpenTofu), expected(case));
}

fn found(case: &str, engine: Engine) -> Vec<Finding> {
    let (_temp, dir) = crate::lay_out(case);
    let loader = Loader::new(Arc::default());
    let tree = loader.tree(Root::new(dir, engine), Calls::Local).unwrap();
    let describe = |fault: diag::Diagnostic| {
        let span = fault.span.unwrap();
        let file = loader.sources().get(span.file).unwrap();
        let sign = if fault.severity == Severity::Error { '!' } else { '?' };
        (file.name_from(&tree.root.dir), file.position(span.start).line, format!("{sign} {}", fault.summary))
    };
    let mut found: Vec<_> = validate(&loader, &tree).diagnostics.into_iter().map(describe).collect();
    found.sort();
    found
}

fn expected(case: &str) -> Vec<Finding> {
    let mut expected = Vec::new();
    for (name, text) in crate::files(case) {
        for (text, line) in text.lines().zip(1..) {
            expected.extend(text.split(" #").skip(1).map(|mark| (name.to_owned(), line, mark.to_owned())));
        }
    }
    expected.sort();
    expected
}

/// In each file under `cases`, a line `== title` starts a case.
macro_rules! cases {
    ($($name:ident: $engine:ident),*) => {$(
        #[test]
        fn $name() {
            for case in concat!("\n", include_str!(concat!("cases/", stringify!($name), ".txt"))).split("\n== ").skip(1) {
                assert_eq!(found(case, Engine::$engine), expected(case), "{case}");
            }
        }
    )*};
}

cases! {
    addresses: OpenTofu,
    cycles: OpenTofu,
    depends_on: OpenTofu,
    dynamic_blocks: OpenTofu,
    ephemeral: OpenTofu,
    files: OpenTofu,
    lifecycle: OpenTofu,
    providers: OpenTofu,
    provisioners: OpenTofu,
    references: OpenTofu,
    terraform: Terraform,
    variables: OpenTofu
}

#[test]
fn faults_do_not_hide_each_other() {
    check(
        r#"
-- main.tf
locals {
  a = try(var.nope, 1) #! Undeclared variable `var.nope`
  b = terraform_data.many.id #! `terraform_data.many` needs an index
  c = local.d #! `local.c` depends on itself
  d = local.c
  e = [for var in [{ x = 1 }] : var.x]
}
resource "terraform_data" "many" {
  count = 2
  input = each.key #! `each` is not available here
  provider = terraform.west #! Undefined provider configuration `terraform.west`
}"#,
    );
}

#[test]
fn arguments() {
    check(
        r#"
-- main.tf
module "a" { #! Missing argument `name`
  source = "./child"
  nmae = "x" #! Unknown argument `nmae`
  size = 11 #! Invalid value for variable `size`
}
-- child/main.tf
variable "name" {}
variable "size" {
  validation {
    condition = var.size < 10
    error_message = "Too large."
  }
}
module "again" { source = "./" } #! The module calls itself"#,
    );
}

#[test]
fn the_null_provider_and_blocks_that_may_not_exist() {
    check(
        r#"
-- main.tf
variable "disks" {}
provider "null" { alias = "east" }
resource "null_resource" "a" {
  provider = null.east
  dynamic "disk" {
    for_each = var.disks
    content {
      text = file("absent")
      size = dsk.value #! Undeclared resource `dsk.value`
    }
  }
}"#,
    );
}

#[test]
fn overrides_and_hidden_files() {
    check(
        r#"
-- main.tf
not even syntax
-- main.tofu
locals { a = var.nope }
-- override.tf
locals { a = 1 }
output "b" { value = 1 } #! There is no output `b` to override"#,
    );
}

#[test]
fn a_diamond_of_calls_is_checked_once() {
    let level = |n: u32| {
        let call = |name| format!("module {name} {{ source = \"../m{}\" }}\n", n + 1);
        format!("\n-- m{n}/main.tf\n{}{}", call("a"), call("b"))
    };
    let levels: String = (0..40).map(level).collect();
    check(&format!(
        "\n-- main.tf\nmodule m {{ source = \"./m0\" }}{levels}\n-- m40/main.tf\nlocals {{ a = var.b }} #! Undeclared variable `var.b`"
    ));
}

#[test]
fn a_byte_order_mark_and_windows_line_ends_change_nothing() {
    let case = "\n-- main.tf\nlocals {\n  a = local.b\n  c = var.nope #! Undeclared variable `var.nope`\n}\n-- b.tf\nlocals { b = 1 }";
    let saved = case.replace(".tf\n", ".tf\n\u{feff}").replace("{\n", "{\r\n").replace(".b\n", ".b\r\n");
    assert_eq!(found(&saved, Engine::OpenTofu), expected(case));
}

#[test]
fn endless_calls_through_computed_sources_are_refused() {
    let case = "\n-- main.tf\nlocals { s = \"./\" }\nmodule a { source = local.s }\nmodule b { source = local.s }";
    let mut summaries: Vec<_> = found(case, Engine::OpenTofu).into_iter().map(|(_, _, summary)| summary).collect();
    summaries.dedup();
    assert_eq!(summaries, ["! Module calls nest more than 100 deep"]);
}
