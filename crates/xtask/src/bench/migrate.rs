//! `tfstack migrate` on a large state. The input is left in place, to be given to Terraform as well.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use serde_json::{Map, Value, json};

use crate::run;

const COMPONENTS: usize = 20;
const RESOURCES: usize = 25;
const INSTANCES: usize = 20;

const PROVIDERS: &str = "required_providers {\n  random = { source = \"hashicorp/random\", version = \"~> 3.0\" }\n}\n";

pub(super) fn bench(terrane: &Path, dir: &Path) -> Result<()> {
    let resource = |index| {
        format!("resource \"random_integer\" \"r{index}\" {{\n  count = {INSTANCES}\n  min = 0\n  max = 99\n}}\n")
    };
    let component = |index| {
        format!(
            "component \"c{index}\" {{\n  source = \"./module\"\n  providers = {{ random = provider.random.main }}\n}}\n"
        )
    };
    let (resources, components): (String, String) =
        ((0..RESOURCES).map(resource).collect(), (0..COMPONENTS).map(component).collect());
    let calls: Map<_, _> = (0..COMPONENTS).map(|index| (format!("c{index}"), format!("c{index}").into())).collect();
    fs::create_dir_all(dir.join("module"))?;
    fs::write(dir.join("module/main.tf"), format!("terraform {{\n{PROVIDERS}}}\n{resources}"))?;
    fs::write(dir.join("main.tfcomponent.hcl"), format!("{PROVIDERS}provider \"random\" \"main\" {{}}\n{components}"))?;
    fs::write(dir.join("mapping.json"), json!({ "modules": calls }).to_string())?;
    fs::write(dir.join("state.json"), format!("{:#}", state()))?;

    let line = "tfstack migrate --state state.json --mapping mapping.json --out out.tfstackstate";
    let started = Instant::now();
    run(Command::new(terrane).args(line.split(' ')).current_dir(dir))?;
    eprintln!("{} resources in {:.2?}, from {}", COMPONENTS * RESOURCES * INSTANCES, started.elapsed(), dir.display());
    Ok(())
}

fn state() -> Value {
    let instance = |key: usize| {
        let attributes =
            json!({ "id": key.to_string(), "keepers": null, "min": 0, "max": 99, "result": key, "seed": null });
        json!({ "index_key": key, "schema_version": 0, "attributes": attributes, "sensitive_attributes": [] })
    };
    let resource = |index: usize| {
        json!({
            "module": format!("module.c{}", index / RESOURCES),
            "mode": "managed",
            "type": "random_integer",
            "name": format!("r{}", index % RESOURCES),
            "provider": "provider[\"registry.terraform.io/hashicorp/random\"]",
            "instances": Vec::from_iter((0..INSTANCES).map(instance)),
        })
    };
    let resources = Vec::from_iter((0..COMPONENTS * RESOURCES).map(resource));
    json!({ "version": 4, "terraform_version": "1.15.5", "serial": 1, "lineage": "bench", "outputs": {}, "resources": resources })
}
