use std::sync::Arc;

use terrane_module::{Calls, Engine, Loader, Root, validate};

#[track_caller]
fn check(case: &str) {
    let (_temp, dir) = crate::lay_out(case);
    let loader = Loader::new(Arc::default());
    let tree = loader.tree(Root::new(dir, Engine::OpenTofu), Calls::Local).unwrap();
    let describe = |error: diag::Diagnostic| {
        let span = error.span.unwrap();
        let file = loader.sources().get(span.file).unwrap();
        (file.name_from(&tree.root.dir), file.position(span.start).line, error.summary)
    };
    let mut found: Vec<_> = validate(&loader, &tree).diagnostics.into_iter().map(describe).collect();
    let marked = crate::files(case).flat_map(|(name, text)| {
        text.lines()
            .zip(1..)
            .filter_map(move |(text, line)| Some((name.into(), line, text.split_once("#! ")?.1.into())))
    });
    let mut expected: Vec<(String, usize, String)> = marked.collect();
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
}

#[test]
fn references() {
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
