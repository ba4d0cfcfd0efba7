//! Each provider is installed once, and every lock file turns out as the engine alone would write it.

use std::fs;
use std::path::PathBuf;

use super::{BARE, Engine, Lab, with_both_engines};
use crate::harness::Output;

/// Units by name, with their constraints on the made-up provider.
fn lab(engine: Engine, units: &[(&str, &str)]) -> Lab {
    let lab = Lab::new(engine, 5, "");
    for (unit, constraint) in units {
        let required = format!("fake = {{ source = \"hashicorp/fake\", version = \"{constraint}\" }}");
        let real = "random = { source = \"registry.terraform.io/hashicorp/random\" }";
        let module = format!("terraform {{\nrequired_providers {{\n{required}\n{real}\n}}\n}}");
        lab.repo.write(&format!("-- {unit}/terragrunt.hcl\n-- {unit}/main.tf\n{module}"));
    }
    lab
}

fn downloads(output: &Output) -> usize {
    assert_eq!(output.status, Some(0), "{output}");
    output.to_string().matches("Installing hashicorp/fake").count()
}

impl Lab {
    fn lock_file(&self, unit: &str) -> String {
        self.repo.read(&format!("{unit}/.terraform.lock.hcl"))
    }

    /// Where the unit's link to the made-up provider leads.
    fn package(&self, unit: &str) -> PathBuf {
        let dir = format!(".terraform/providers/{}/hashicorp/fake/1.0.0", self.engine.registry());
        let mut entries = fs::read_dir(self.in_working_dir(unit, &dir)).unwrap();
        entries.find_map(|entry| fs::read_link(entry.unwrap().path()).ok()).unwrap()
    }

    fn remove(&self, path: &str) {
        let path = self.repo.path(path);
        fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path)).unwrap();
    }
}

#[test]
fn units_without_lock_files_share_a_download_of_each_version() {
    let units = [("a", "~> 1"), ("b", ">=0.9, ~> 1.0, > 0.9, >= 1"), ("c", "~>1.0"), ("newer", "<= 2, != 1.5")];
    with_both_engines(|engine| {
        let (lab, bare) = (lab(engine, &units), lab(engine, &units));
        [&lab, &bare].iter().for_each(|lab| lab.publish("2.0.0", 5));
        assert_eq!(downloads(&lab.run("run --all --parallelism 4 -- plan")), 2);
        assert_eq!(downloads(&bare.run(&format!("{BARE} run --all -- init"))), 4);
        units.iter().for_each(|(unit, _)| assert_eq!(lab.lock_file(unit), bare.lock_file(unit)));
        assert_eq!(lab.package("a"), lab.package("b"));

        // A later run asks again which version is the newest.
        lab.publish("1.1.0", 5);
        lab.remove("a/.terraform.lock.hcl");
        lab.remove("a/.terragrunt-cache");
        assert_eq!(downloads(&lab.run("init --working-dir a")), 1);
        assert!(lab.lock_file("a").contains("1.1.0"));
    });
}

#[test]
fn processes_share_a_download_and_mend_the_store() {
    let units = ["a", "b", "c"];
    with_both_engines(|engine| {
        let lab = lab(engine, &units.map(|unit| (unit, "1.0.0")));
        lab.run(&format!("{BARE} init --working-dir a")).exits(0);
        lab.remove("a/.terragrunt-cache");
        let locked = lab.lock_file("a");
        units.iter().for_each(|unit| fs::write(lab.repo.path(unit).join(".terraform.lock.hcl"), &locked).unwrap());
        let init = |unit: &str| downloads(&lab.run(&format!("init --working-dir {unit}")));
        let all_at_once = || {
            let init = &init;
            std::thread::scope(|scope| units.map(|unit| scope.spawn(move || init(unit))).map(|it| it.join().unwrap()))
        };
        assert_eq!(all_at_once().iter().sum::<usize>(), 1);
        units.iter().for_each(|unit| assert_eq!(lab.lock_file(unit), locked));

        let package = lab.package("a");
        fs::write(package.join("docs/README"), "damaged").unwrap();
        assert_eq!([init("b"), init("c")], [1, 0]);
        assert_eq!(fs::read_to_string(package.join("docs/README")).unwrap(), "");

        lab.run("cache prune --keep-days 0").exits(0);
        assert_eq!(downloads(&lab.run("plan --working-dir a")), 1);
    });
}

#[test]
fn the_store_gives_nothing_that_the_lock_file_or_the_settings_would_not() {
    let lab = lab(Engine::Tofu, &[("a", "1.0.0"), ("b", "1.0.0")]);
    lab.run("init --working-dir a").exits(0);
    let locked = lab.lock_file("a");
    let lock_b = |text: &str| fs::write(lab.repo.path("b/.terraform.lock.hcl"), text).unwrap();
    lock_b(&locked.replacen("h1:", "h1:AAAA", 1));
    lab.run("plan --working-dir b").fails_with("checksums");

    lock_b(&locked);
    let mirror = lab.repo.path("b");
    lab.repo.write(&format!("-- other.tfrc\nprovider_installation {{\nfilesystem_mirror {{ path = {mirror:?} }}\n}}"));
    lab.remove("b/.terragrunt-cache");
    let settings = format!("TF_CLI_CONFIG_FILE={}", lab.repo.path("other.tfrc").display());
    lab.run(&format!("{settings} plan --working-dir b")).fails_with("hashicorp/fake");
}

#[test]
fn one_unit_s_upgrade_leaves_another_s_lock_file_alone() {
    let lab = lab(Engine::Tofu, &[("a", ">= 1"), ("b", ">= 1")]);
    lab.run(&format!("{BARE} init --working-dir a")).exits(0);
    lab.remove("a/.terragrunt-cache");
    let locked = lab.lock_file("a");
    fs::write(lab.repo.path("b/.terraform.lock.hcl"), &locked).unwrap();
    lab.publish("2.0.0", 5);
    lab.run("init -upgrade --working-dir a").exits(0);
    assert!(lab.lock_file("a").contains("\"2.0.0\""));
    lab.run("plan --working-dir b").exits(0);
    assert_eq!(lab.lock_file("b"), locked);
}

#[test]
fn an_init_without_the_store_leaves_it_alone() {
    with_both_engines(|engine| {
        let lab = lab(engine, &[("a", "1.0.0"), ("b", "1.0.0")]);
        lab.run("run --all -- init").exits(0);
        let readme = lab.package("a").join("docs/README");
        let written = || readme.metadata().unwrap().modified().unwrap();
        let before = written();
        fs::remove_file(lab.in_working_dir("a", ".terraform.lock.hcl")).unwrap();
        lab.remove("a/.terraform.lock.hcl");
        assert_eq!(downloads(&lab.run(&format!("{BARE} init --working-dir a"))), 1);
        assert_eq!(written(), before);

        lab.run("cache prune --keep-days 0").exits(0);
        assert_eq!(downloads(&lab.run(&format!("{BARE} plan --working-dir b"))), 1);
    });
}

#[test]
fn an_init_that_fails_or_may_not_write_leaves_no_lock_file() {
    let lab = lab(Engine::Tofu, &[("a", "1.0.0"), ("b", "1.0.0"), ("c", "1.0.0")]);
    let after_a = "dependencies { paths = [\"../a\"] }";
    let readonly =
        "terraform {\nextra_arguments \"it\" {\ncommands = [\"init\"]\narguments = [\"-lockfile=readonly\"]\n}\n}";
    lab.repo.write(&format!("-- b/terragrunt.hcl\n{after_a}\n-- c/terragrunt.hcl\n{after_a}\n{readonly}"));
    lab.repo.write("-- b/backend.tf\nterraform {\nbackend \"local\" { unknown = 1 }\n}");
    lab.run("run --all -- plan").fails_with("Provider dependency changes detected").logs("Unsupported argument");
    assert_eq!(
        ["a", "b", "c"].map(|unit| lab.repo.path(unit).join(".terraform.lock.hcl").exists()),
        [true, false, false]
    );
}
