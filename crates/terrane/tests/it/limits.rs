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
    check_text(&locals(100, |_| r#"format("%30000000s", "")"#.to_owned()), "The locals are too large together");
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
