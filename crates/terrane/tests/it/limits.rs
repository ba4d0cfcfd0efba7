//! Input that is past a limit gets a short error.

use std::fs;

use crate::harness::Repo;

#[track_caller]
fn check(repo: &Repo, line: &str, cause: &str) {
    let output = repo.run(line).fails_with(cause);
    assert!(output.stderr.len() < 30_000, "{line} printed {} bytes", output.stderr.len());
}

/// Both a unit and a module, in `unit` and `module`, of the same text.
#[track_caller]
fn check_text(text: &str, cause: &str) {
    let repo = Repo::new(&format!("-- unit/terragrunt.hcl\n{text}\n-- module/main.tf\n{text}"));
    check(&repo, "render --working-dir unit", cause);
    check(&repo, "check --working-dir module", cause);
}

fn locals(count: usize, value: impl Fn(usize) -> String) -> String {
    format!("locals {{\n{}}}", (0..count).map(|n| format!("l{n} = {}\n", value(n))).collect::<String>())
}

#[test]
fn many_mistakes_and_long_names_are_abridged() {
    check_text(&"@\n".repeat(5000), "This file has more mistakes");
    check_text(&locals(1, |_| format!("[{}]", "nope,".repeat(5000))), "This file has more mistakes");
    check_text(&locals(1, |_| "a".repeat(50_000)), "aaa … aaa");
    check_text(&locals(5000, |n| format!("local.l{}", (n + 1) % 5000)), "local.l0");
    check_text(&"\u{1}\0@\n".repeat(5000), "This file is not text");
}

#[test]
fn locals_have_a_limit_together() {
    check_text(&locals(100, |_| r#"format("%30000000s", "")"#.to_owned()), "The values are too large together");
    check_text(&locals(100, |_| r#"{ (format("%30000000s", "")) = 1 }"#.to_owned()), "too large together");
    let rest = "path = \"it\"\nif_exists = \"skip\"\ncontents = format(\"%30000000s\", \"\")";
    let blocks: String = (0..100).map(|n| format!("generate \"g{n}\" {{\n{rest}\n}}\n")).collect();
    check(&Repo::new(&format!("-- terragrunt.hcl\n{blocks}")), "render", "too large together");
}

#[test]
fn reads_that_multiply_are_refused() {
    let repo = Repo::new("-- terragrunt.hcl\ninputs = read_terragrunt_config(\"0.hcl\")");
    // The scan makes each read count as much work, and `uuid` keeps it from being reused.
    repo.write(
        r#"-- 40.hcl
        locals { it = [for long in [format("%100000s", uuid())] : [for _ in range(1000) : startswith(long, "a")]] }"#,
    );
    for level in 0..40 {
        let value = |_| format!("length(read_terragrunt_config(\"{}.hcl\"))", level + 1);
        repo.write(&format!("-- {level}.hcl\n{}", locals(2, value)));
    }
    check(&repo, "render", "too much work");
}

#[test]
fn a_huge_file_can_be_hashed_and_selects_no_fallback() {
    let repo = Repo::new("-- unit/terragrunt.hcl\n-- module/main.tf");
    fs::File::create(repo.path("image")).unwrap().set_len(257 << 20).unwrap();
    for dir in ["unit", "module"] {
        repo.run_in(dir, r#"eval 'filesha256("../image")'"#)
            .shows("053eadfdec682cf16f3f8704c7609c57868dd75765e08dc5a7491f5d06bcb74d");
        repo.run_in(dir, r#"eval 'try(filebase64("../image"), "")'"#).fails_with("The value is too large");
    }
}

#[test]
fn a_huge_file_is_not_read() {
    for (file, line) in [("terragrunt.hcl", "hcl fmt"), ("main.tf", "check"), (".terragrunt-filters", "find")] {
        let repo = Repo::new("");
        fs::File::create(repo.path(file)).unwrap().set_len(300 << 20).unwrap();
        check(&repo, line, "larger than the limit of 256 MiB");
    }
}

#[test]
fn stacks_that_multiply_are_refused() {
    let repo = Repo::new("");
    for level in 0..30 {
        let source = repo.path(&format!("s{}", level + 1));
        let stacks = ["a", "b"].map(|name| format!("stack {name:?} {{\nsource = {source:?}\npath = {name:?}\n}}\n"));
        repo.write(&format!("-- s{level}/terragrunt.stack.hcl\n{}", stacks.concat()));
    }
    repo.write("-- s30/terragrunt.stack.hcl\nunit \"u\" {\nsource = \"./u\"\npath = \"u\"\n}\n-- s30/u/terragrunt.hcl");
    check(&repo, "stack generate --working-dir s0 --log-level error", "More than 500 stacks are nested");
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_named_pipe_is_not_waited_for() {
        for (file, line) in [
            ("terraform.tfvars", "check"),
            (".tflint.hcl", "lint"),
            (".terragrunt-filters", "find"),
            ("x", r#"eval 'file("x")'"#),
        ] {
            let repo = Repo::new("-- main.tf");
            repo.finish(repo.command_of("mkfifo".as_ref(), "", file), "").exits(0);
            check(&repo, line, "is a pipe");
        }
    }

    #[test]
    fn standard_input_can_stand_for_a_file() {
        let repo = Repo::new("-- a/terragrunt.hcl\n-- b/terragrunt.hcl");
        repo.run_with_input("find --filters-file /dev/stdin", "b").prints("b");
    }

    #[test]
    fn standard_input_serves_every_module() {
        let repo = Repo::new("-- m/main.tf");
        for dir in ["a", "b"] {
            repo.write(&format!("-- {dir}/main.tf\nvariable \"v\" {{}}\nmodule \"m\" {{ source = var.v }}"));
        }
        repo.run_with_input("tree a b --var-file /dev/stdin", "v = \"../m\"").exits(0);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_cap_on_addresses_leaves_room_for_a_long_loop_and_a_wide_queue() {
        let repo = Repo::new("-- engine\n#!/bin/sh\nsleep 0.1");
        (0..24).for_each(|unit| repo.write(&format!("-- u{unit}/main.tf\n-- u{unit}/terragrunt.hcl")));
        let turns = "[for a in local.l0 : length([for b in local.l0 : b if local.l0[b] == local.l0[a]])]";
        let values = ["range(1024)", turns];
        repo.write(&format!("-- u0/terragrunt.hcl\n{}", locals(2, |n| values[n].to_owned())));
        for (kibibytes, line) in
            [(400 << 10, "render --working-dir u0"), (2 << 20, "run --all --parallelism 24 --tf-path $PWD/engine plan")]
        {
            let mut shell = repo.command_of("sh".as_ref(), "", "-c");
            shell.arg(format!("ulimit -v {kibibytes}; exec {} {line}", env!("CARGO_BIN_EXE_terrane")));
            repo.finish(shell, "").exits(0);
        }
    }

    #[test]
    fn a_flood_from_a_program_is_refused() {
        let call = r#"run_cmd("sh", "-c", "yes $(printf %09999d 0) | head -c 140000000")"#;
        let repo = Repo::new(&format!("-- terragrunt.hcl\ninputs = {{ it = try({call}, 1) }}"));
        check(&repo, "render", "The value is too large");
    }

    #[test]
    fn loops_of_links_end() {
        let repo = Repo::new("");
        ["a", "b"].iter().for_each(|name| symlink(".", repo.path(name)).unwrap());
        check(&repo, r#"eval 'try(fileset(".", "**/x"), 1)'"#, "The search for files does not end");
        for text in [
            r#"inputs = { x = [for dir in ["a", "b"] : read_terragrunt_config("${dir}/terragrunt.hcl")] }"#,
            "dependency \"a\" { config_path = \"a\" }\ndependency \"b\" { config_path = \"b\" }",
        ] {
            repo.write(&format!("-- terragrunt.hcl\n{text}"));
            check(&repo, "render", "loop of symbolic links");
        }
    }

    #[test]
    fn links_that_multiply_a_source_are_refused() {
        let repo = Repo::new("-- terragrunt.hcl\nterraform { source = \"./m\" }\n-- m/d30/main.tf");
        for level in 0..30 {
            fs::create_dir(repo.path(&format!("m/d{level}"))).unwrap();
            for name in ["a", "b"] {
                symlink(format!("../d{}", level + 1), repo.path(&format!("m/d{level}/{name}"))).unwrap();
            }
        }
        check(&repo, "exec --in-download-dir -- true", "too many links to directories");
    }
}
