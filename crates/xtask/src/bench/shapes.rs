//! Repositories of the shapes that make evaluators slow, each small and large. Terragrunt runs where it takes seconds.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::race::{self, Heat, Race, Rival, answers};

/// A path and its text.
type Files = Vec<(String, String)>;

const INCLUDE: &str = "include \"root\" {\n  path = find_in_parent_folders(\"root.hcl\")\n}\n";
const ROOT: &str = r#"remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${get_parent_terragrunt_dir()}/states/${basename(get_terragrunt_dir())}.tfstate" }
}
"#;
const STATE: &str = r#"{"version": 4, "terraform_version": "1.11.5", "serial": 1, "lineage": "bench", "resources": [],
"outputs": {"id": {"value": "made", "type": "string"}}}"#;
const MODULE: &str = "output \"id\" {\n  value = \"made\"\n}\n";

pub(super) fn bench(terrane: &Path, runs: u16) -> Result<()> {
    let in_top = |line, read| Heat { dir: "top", ..Heat::of(line, read) };
    let cold = |heat| Heat { name: "the same, from cold", is_cold: true, ..heat };
    let (render, copy) = (in_top("render --json", answers::inputs), in_top("exec -- true", answers::lines));
    let (validate, generate) = (Heat::of("hcl validate", answers::verdict), in_top("stack generate", answers::lines));
    let listings = ["find", "list --tree", "dag graph"].map(|line| Heat::of(line, answers::lines));
    let stack_commands = [generate, cold(generate), in_top("stack output --format json", answers::lines)];
    let from_git = Heat { dir: "cloned", name: "the same, from git", ..cold(copy) };

    race::print_head(runs);
    let time = |title: &str, files: Files, heats: &[Heat<'_>], rival| -> Result<()> {
        let dir = lay_out(files)?;
        let race = Race::new(dir.path(), terrane, runs)?;
        race::print_remark(title);
        heats.iter().for_each(|&heat| race.run(Heat { rival, ..heat }));
        Ok(())
    };
    time("1,000 locals in a chain", chain(1000), &[render], Rival::Terragrunt)?;
    time("10,000 locals in a chain", chain(10_000), &[render], Rival::None)?;
    time("A unit with 50 dependencies", fan(50), &[render], Rival::Terragrunt)?;
    time("A unit with 500 dependencies", fan(500), &[render], Rival::None)?;
    time("Those 501 units", fan(500), &listings, Rival::Terragrunt)?;
    time("200 kB of YAML, read by 10 units", catalog(200_000, 10), &[validate], Rival::Terragrunt)?;
    time("20 MB of YAML, read by 100 units", catalog(20_000_000, 100), &[validate], Rival::None)?;
    time("A diamond of includes and reads, 8 deep", diamond(8), &[render], Rival::Terragrunt)?;
    time("A diamond of includes and reads, 30 deep", diamond(30), &[render], Rival::None)?;
    time("A stack of 50 units", stack(50), &stack_commands, Rival::Terragrunt)?;
    time("A stack of 2,000 units", stack(2000), &stack_commands, Rival::None)?;
    time("A source of 50,000 files", source(50_000), &[copy, cold(copy), from_git], Rival::Terragrunt)
}

/// `HERE` in a file stands for the directory. What is in `source` is committed.
fn lay_out(files: Files) -> Result<tempfile::TempDir> {
    let dir = tempfile::tempdir()?;
    let here = dir.path().display().to_string().replace('\\', "/");
    for (path, text) in files.into_iter().chain([file("root.hcl", ROOT)]) {
        let path = dir.path().join(path);
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(path, text.replace("HERE", here.trim_start_matches('/')))?;
    }
    let source = dir.path().join("source");
    for line in ["init --quiet", "add .", "commit --quiet --message=all", "tag v1"].iter().filter(|_| source.exists()) {
        let settings = ["user.name=b", "user.email=b@example.com", "maintenance.auto=false"].map(|it| ["-c", it]);
        crate::run(Command::new("git").args(settings.as_flattened()).args(line.split(' ')).current_dir(&source))?;
    }
    Ok(dir)
}

fn file(path: impl Into<String>, text: impl Into<String>) -> (String, String) {
    (path.into(), text.into())
}

fn unit(name: &str, text: &str) -> Files {
    vec![file(format!("{name}/terragrunt.hcl"), format!("{INCLUDE}{text}")), file(format!("{name}/main.tf"), MODULE)]
}

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

fn states(count: usize) -> Files {
    (0..count).map(|n| file(format!("states/u{n}.tfstate"), STATE)).collect()
}

fn chain(length: usize) -> Files {
    let locals = each(length, |n| format!("  l{n} = local.l{} + 1\n", n + 1));
    unit("top", &format!("locals {{\n{locals}  l{length} = 0\n}}\ninputs = {{ n = local.l0 }}\n"))
}

fn fan(count: usize) -> Files {
    let blocks = each(count, |n| format!("dependency \"u{n}\" {{\n  config_path = \"../u{n}\"\n}}\n"));
    let inputs = each(count, |n| format!("  u{n} = dependency.u{n}.outputs.id\n"));
    let producers = (0..count).flat_map(|n| unit(&format!("u{n}"), ""));
    producers.chain(states(count)).chain(unit("top", &format!("{blocks}inputs = {{\n{inputs}}}\n"))).collect()
}

fn catalog(bytes: usize, units: usize) -> Files {
    let service =
        |n| format!("s{n:06}:\n  owner: team-{}\n  ports: [80, 443]\n  limits: {{cpu: 0.5, memory: 1Gi}}\n", n % 10);
    let read = |n| format!("inputs = yamldecode(file(find_in_parent_folders(\"catalog.yaml\"))).s{n:06}\n");
    let readers = (0..units).flat_map(|n| unit(&format!("u{n}"), &read(n)));
    readers.chain([file("catalog.yaml", each(bytes / service(0).len(), service))]).collect()
}

/// Both files of a level read both of the next, and the last ones read something of the unit's.
fn diamond(depth: usize) -> Files {
    let level = |n: usize| {
        let next =
            |side| format!("read_terragrunt_config(\"${{get_terragrunt_dir()}}/../{side}{}/it.hcl\").inputs.n", n + 1);
        let last = || "length(basename(get_original_terragrunt_dir()))".to_owned();
        let value = if n < depth { format!("{} + {}", next("left"), next("right")) } else { last() };
        ["left", "right"].map(|side| file(format!("{side}{n}/it.hcl"), format!("inputs = {{ n = {value} }}\n")))
    };
    let includes = ["left", "right"].map(|side| format!("include \"{side}\" {{\n  path = \"../{side}0/it.hcl\"\n}}\n"));
    (0..=depth).flat_map(level).chain(unit("top", &includes.concat())).collect()
}

fn stack(count: usize) -> Files {
    let block =
        |n| format!("unit \"u{n}\" {{\n  source = \"../unit\"\n  path   = \"u{n}\"\n  values = {{ n = {n} }}\n}}\n");
    [unit("unit", "inputs = values\n"), states(count), vec![file("top/terragrunt.stack.hcl", each(count, block))]]
        .concat()
}

fn source(count: usize) -> Files {
    let assets =
        (0..count).map(|n| file(format!("source/assets/{}/{n}.txt", n / 100), format!("asset {n}\n").repeat(20)));
    let units =
        [("top", "../source//module"), ("cloned", "git::file:///HERE/source//module?ref=v1")].map(|(name, source)| {
            file(format!("{name}/terragrunt.hcl"), format!("terraform {{\n  source = \"{source}\"\n}}\n"))
        });
    assets.chain(units).chain([file("source/module/main.tf", MODULE)]).collect()
}
