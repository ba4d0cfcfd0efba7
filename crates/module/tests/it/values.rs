use std::sync::Arc;

use diag::Diagnostics;
use terrane_module::{Engine, Evaluator, Loader, Root, Values};

#[test]
fn the_strongest_value_wins() {
    let (_temp, dir) = crate::lay_out(
        "\n-- main.tf\nvariable a {}\nvariable b {}\nvariable c {}\nvariable d {}\nlocals { all = \"${var.a}${var.b}${var.c}${var.d}\" }\
         \n-- terraform.tfvars\nb = 2\nc = 2\n-- a.auto.tfvars.json\n{\"c\": 3, \"d\": 3}",
    );
    let (loader, mut errors) = (Loader::new(Arc::default()), Diagnostics::default());
    let environment = ["a", "b"].map(|name| (format!("TF_VAR_{name}"), "1".to_owned()));
    let mut values = Values::automatic(&dir, environment, loader.sources(), &mut errors);
    values.set_from_argument("d=4").unwrap();
    let module = loader.module(&dir, Engine::OpenTofu).unwrap();
    let root = Root { values, ..Root::new(dir, Engine::OpenTofu) };
    let all = Evaluator::root(&loader, &root, &module).local("all").unwrap().unwrap();
    assert_eq!((all.as_str(), errors.len()), (Some("1234"), 0));
}
