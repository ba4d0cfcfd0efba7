use std::fs;

use crate::harness::{Repo, dedent};

const CATALOG: &str = r#"
    -- catalog/app/terragrunt.hcl
    inputs = { size = try(values.size, "default") }
    -- catalog/app/main.tf
    variable "size" {}
    resource "terraform_data" "it" { input = var.size }
    output "size" { value = var.size }
    -- catalog/pair/terragrunt.stack.hcl
    unit "left" {
      source = "../app"
      path   = "left"
    }
"#;

fn repo(stack: &str) -> Repo {
    let repo = Repo::new(CATALOG);
    declare(&repo, stack);
    repo
}

fn declare(repo: &Repo, stack: &str) {
    repo.write(&format!("-- live/terragrunt.stack.hcl\n{}", dedent(stack)));
}

/// A block whose path is its name. Its source is `app` or `pair`, by its kind.
fn block(kind: &str, name: &str, more: &str) -> String {
    let source = if kind == "unit" { "app" } else { "pair" };
    format!("{kind} \"{name}\" {{\nsource = \"../catalog/{source}\"\npath = \"{name}\"\n{more}\n}}\n")
}

fn unit(name: &str, more: &str) -> String {
    block("unit", name, more)
}

#[track_caller]
fn generate(repo: &Repo) -> crate::harness::Output {
    repo.run_in("live", "stack generate").exits(0)
}

/// The files below `dir`, without bookkeeping, and with `@` for `.terragrunt-stack`.
fn files(repo: &Repo, dir: &str) -> String {
    let (mut found, mut pending) = (Vec::new(), vec![repo.path(dir)]);
    while let Some(path) = pending.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) if path.exists() => found.push(path.strip_prefix(repo.path(dir)).unwrap().display().to_string()),
            Err(_) => {}
        }
    }
    found.retain(|path| !path.contains("-stack-"));
    found.sort();
    found.join(" ").replace(".terragrunt-stack", "@")
}

/// A generated file without its first line.
fn body(repo: &Repo, path: &str) -> String {
    repo.read(&format!("live/.terragrunt-stack/{path}")).split_once('\n').unwrap().1.trim_end().to_owned()
}

#[test]
fn copies_sources_and_writes_values() {
    let repo =
        repo(&(unit("a", r#"values = { size = "$${x}", tags = { b = 1, a = [true] } }"#) + &block("stack", "s", "")));
    repo.write("-- catalog/app/.hidden\n-- catalog/app/.terragrunt-cache/junk");
    generate(&repo);
    assert_eq!(
        files(&repo, "live/.terragrunt-stack"),
        "a/.hidden a/main.tf a/terragrunt.hcl a/terragrunt.values.hcl \
         s/@/left/.hidden s/@/left/main.tf s/@/left/terragrunt.hcl s/terragrunt.stack.hcl"
    );
    assert_eq!(body(&repo, "a/terragrunt.values.hcl"), "size = \"$${x}\"\ntags = {\n  a = [true]\n  b = 1\n}");
}

#[test]
fn a_nested_source_is_found_from_the_generated_directory_first() {
    let repo = repo(&block("stack", "s", ""));
    repo.write(
        r#"
        -- catalog/pair/terragrunt.stack.hcl
        unit "left" {
          source = "../../../catalog/app"
          path   = "left"
        }"#,
    );
    generate(&repo);
    assert_eq!(files(&repo, "live/.terragrunt-stack/s/.terragrunt-stack"), "left/main.tf left/terragrunt.hcl");
}

#[test]
fn a_generated_neighbour_does_not_stand_in_for_a_nested_source() {
    let repo = repo(&(unit("app", "values = { size = 1 }") + &block("stack", "s", "")));
    generate(&repo);
    assert_eq!(files(&repo, "live/.terragrunt-stack/s/.terragrunt-stack"), "left/main.tf left/terragrunt.hcl");
}

#[test]
fn the_next_generation_completes_one_that_was_cut_short() {
    let repo = repo(&(unit("a", "values = { size = 1 }") + &unit("b", "")));
    generate(&repo);
    repo.write("-- live/.terragrunt-stack/a/main.tf\nvari\n-- live/.terragrunt-stack/a/.terragrunt-stack-manifest");
    repo.write("-- live/.terragrunt-stack/a/.terrane-draft");
    let b = |name: &str| repo.path(&format!("live/.terragrunt-stack/b/{name}"));
    fs::rename(b("terragrunt.hcl"), b("withdrawn.terragrunt.hcl")).unwrap();
    declare(&repo, &unit("a", ""));
    generate(&repo);
    assert_eq!(files(&repo, "live/.terragrunt-stack"), "a/main.tf a/terragrunt.hcl");
    assert_eq!(repo.read("live/.terragrunt-stack/a/main.tf"), repo.read("catalog/app/main.tf"));
}

#[test]
fn fetches_from_git_or_from_the_source_map() {
    let repo = Repo::new(CATALOG);
    for line in ["init -q", "add .", "commit -qm one", "tag v1"] {
        repo.git("catalog", line);
    }
    repo.write("-- catalog/app/later.tf");
    let url = format!("git::file://{}", repo.path("catalog").display());
    declare(&repo, &block("stack", "s", "").replace("../catalog/pair", &format!("{url}//pair?ref=v1")));
    let left = "live/.terragrunt-stack/s/.terragrunt-stack/left";
    repo.run_in("live", &format!("stack generate --source-map {url}={}", repo.path("catalog").display())).exits(0);
    assert_eq!(files(&repo, left), "later.tf main.tf terragrunt.hcl");
    generate(&repo);
    assert_eq!(files(&repo, left), "main.tf terragrunt.hcl");
}

#[test]
fn mistakes_are_refused() {
    let check = |stack: &str, message: &str| drop(repo(stack).run_in("live", "stack generate").fails_with(message));
    check(&unit("a", "").replace("/app", "/none"), "[ROOT]/catalog/none: there is no such directory");
    check(&unit("a", "").replace("/app", "/pair"), "The source of `a` has no terragrunt.hcl");
    check(&unit("a", "").replace("../catalog/app", "."), "would be copied into itself");
    check(&unit("../a", ""), "may not lead out");
    check(&unit("a", r#"values = { "a b" = 1 }"#), "cannot be a key");
    check(&unit("a", "values = { to = unit.b.path }"), "There is no `unit \"b\"`");
    check(&unit("a", "autoinclude {\nvalues = {}\n}"), "`values` cannot be set in `autoinclude`");
    check(&unit("a", "autoinclude {\ninputs = { x = upper(local.typo) }\n}"), "Unknown local `typo`");
}

#[test]
fn stacks_cannot_nest_without_end() {
    for (values, message) in [("", "contains itself"), ("values = { n = try(values.n, 0) + 1 }", "more than 50 deep")] {
        let repo = repo(&block("stack", "s", ""));
        let both = (block("stack", "x", values) + &block("stack", "y", values)).replace("../catalog", "..");
        repo.write(&format!("-- catalog/pair/terragrunt.stack.hcl\n{both}"));
        repo.run_in("live", "stack generate").fails_with(message);
    }
}

#[test]
fn an_autoinclude_keeps_only_what_the_unit_can_evaluate() {
    let check = |written: &str, expected: &str| {
        let locals = "locals {\nenv = \"dev\"\nnames = [\"a\"]\nprice = \"$\"\n}\n";
        let repo = repo(&(unit("a", &format!("autoinclude {{\ninputs = {written}\n}}")) + locals));
        generate(&repo);
        assert_eq!(body(&repo, "a/terragrunt.autoinclude.hcl"), format!("inputs = {expected}"));
    };
    check("{ b = local.env, a = 1 + 1 }", "{\n  a = 2\n  b = \"dev\"\n}");
    check(r#"upper("${local.env}-${dependency.d.outputs.x}")"#, r#"upper("dev-${dependency.d.outputs.x}")"#);
    check(r#"local.env == "dev" ? dependency.d.outputs : {}"#, "dependency.d.outputs");
    check("[for n in local.names : dependency.d.outputs[n]]", r#"[for n in ["a"] : dependency.d.outputs[n]]"#);
    check("{ (local.env) = dependency.d.outputs }", r#"{ ("dev") = dependency.d.outputs }"#);
    check(r#""${local.price}${dependency.d.outputs.x}""#, r#""${"$"}${dependency.d.outputs.x}""#);
    check("try(local.absent, unit.a.name)", r#"try(local.absent, "a")"#);
}

#[test]
fn a_dependency_reaches_into_a_nested_stack() {
    let autoinclude =
        "autoinclude {\ndependency \"d\" {\nmock_outputs = { n = stack.s.name }\nconfig_path = stack.s.left.path\n}\n}";
    let repo = repo(&(unit("a", autoinclude) + &block("stack", "s", "")));
    generate(&repo);
    assert_eq!(
        body(&repo, "a/terragrunt.autoinclude.hcl"),
        "dependency \"d\" {\n  config_path  = \"../s/.terragrunt-stack/left\"\n  mock_outputs = { n = \"s\" }\n}"
    );
}

#[test]
fn includes_and_autoincludes_add_units_to_a_stack() {
    let repo = repo("include \"more\" {\npath = \"more.hcl\"\n}");
    let injected = unit("right", "").replace("../catalog", "..");
    repo.write(&format!("-- live/more.hcl\n{}", block("stack", "s", &format!("autoinclude {{\n{injected}}}"))));
    generate(&repo);
    assert_eq!(
        files(&repo, "live/.terragrunt-stack/s/.terragrunt-stack"),
        "left/main.tf left/terragrunt.hcl right/main.tf right/terragrunt.hcl"
    );
}

#[test]
fn generating_again_removes_what_was_withdrawn_and_writes_nothing_else() {
    let full = unit("a", "values = { size = 1 }\nautoinclude {\ninputs = {}\n}");
    let repo = repo(&(full + &unit("deep/b", "") + &block("stack", "s", "")));
    repo.write("-- catalog/app/old/old.tf");
    generate(&repo);
    repo.write("-- live/.terragrunt-stack/a/notes.txt");
    let modified = || fs::metadata(repo.path("live/.terragrunt-stack/a/main.tf")).unwrap().modified().unwrap();
    let before = modified();
    fs::remove_dir_all(repo.path("catalog/app/old")).unwrap();
    declare(&repo, &unit("a", ""));
    generate(&repo).logs("Removing .terragrunt-stack/deep/b");
    assert_eq!(files(&repo, "live/.terragrunt-stack"), "a/main.tf a/notes.txt a/terragrunt.hcl");
    assert_eq!(fs::read_dir(repo.path("live/.terragrunt-stack")).unwrap().count(), 1);
    assert_eq!(modified(), before);

    fs::remove_file(repo.path("live/terragrunt.stack.hcl")).unwrap();
    generate(&repo);
    assert_eq!(files(&repo, "live"), "@/a/notes.txt");
}

#[test]
fn the_users_own_files_are_never_removed() {
    let outside = |name| unit(name, "no_dot_terragrunt_stack = true");
    let repo = repo(&(outside("plain") + &outside("edited")));
    repo.write("-- live/plain/mine.txt\n-- live/other/terragrunt.hcl");
    generate(&repo);
    assert!(!repo.path("live/.terragrunt-stack").exists());
    repo.write("-- live/edited/main.tf\n# mine now");
    declare(&repo, &unit("a", ""));
    generate(&repo).logs("has been changed");
    repo.run_in("live", "stack clean").exits(0);
    assert_eq!(
        files(&repo, "live"),
        "edited/main.tf edited/terragrunt.hcl other/terragrunt.hcl plain/mine.txt terragrunt.stack.hcl"
    );
}

#[test]
fn a_withdrawn_unit_with_a_remote_backend_is_kept() {
    let repo = repo(&block("stack", "s", ""));
    repo.write("-- catalog/app/terragrunt.hcl\nremote_state {\nbackend = \"pg\"\nconfig = {}\n}");
    generate(&repo);
    declare(&repo, &unit("a", ""));
    for _ in 0..2 {
        generate(&repo).logs("may still have state in its `pg` backend");
        assert_eq!(
            files(&repo, "live/.terragrunt-stack/s"),
            "@/left/main.tf @/left/withdrawn.terragrunt.hcl withdrawn.terragrunt.stack.hcl"
        );
    }
    declare(&repo, &block("stack", "s", ""));
    generate(&repo);
    assert_eq!(files(&repo, "live/.terragrunt-stack/s"), "@/left/main.tf @/left/terragrunt.hcl terragrunt.stack.hcl");
}

#[test]
fn several_processes_may_generate_at_once() {
    let repo = repo(&(0..20).map(|n| block("stack", &format!("s{n}"), "values = { n = 1 }")).collect::<String>());
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| drop(generate(&repo))))));
    assert_eq!(files(&repo, "live/.terragrunt-stack").split(' ').count(), 20 * 4);
}

#[test]
fn only_a_filter_on_stacks_narrows_generation() {
    let repo = repo(&(block("stack", "s", "") + &block("stack", "t", "")));
    let units = || files(&repo, "live").matches("left/main.tf").count();
    repo.run_in("live", "stack generate --filter '!name=t | type=stack'").exits(0);
    assert_eq!(units(), 1);
    repo.run_in("live", "stack generate --filter name=s").exits(0);
    assert_eq!(units(), 2);
}

#[test]
fn local_state_outlives_cleaning_and_withdrawal() {
    let both = unit("a", "") + &unit("b", r#"values = { size = "large" }"#);
    let repo = repo(&both);
    let size = || repo.run_in("live/.terragrunt-stack/b", "run -- output -raw size").prints("large");
    repo.run_in("live", "run --all --non-interactive apply").exits(0);
    repo.run_in("live", "stack clean").logs("kept the local state");
    repo.run_in("live", "stack generate --source-update").exits(0);
    size();

    declare(&repo, &unit("a", ""));
    let run = repo.run_in("live", "run --all -- output -raw size").logs("b is no longer in its stack").exits(0);
    assert!(run.stdout.contains("default") && !run.stdout.contains("large"), "{run}");
    declare(&repo, &both);
    generate(&repo);
    size();

    repo.run_in("live/.terragrunt-stack/b", "run -- destroy -auto-approve").exits(0);
    declare(&repo, &unit("a", ""));
    assert!(!generate(&repo).stderr.contains("no longer"));
    let left = files(&repo, "live/.terragrunt-stack/b");
    assert!(left.split(' ').all(|file| file.contains(".tfstate") || file.ends_with("-manifest")), "{left}");
}

#[test]
fn mocks_stand_in_for_the_unapplied_units_of_a_stack() {
    let autoinclude = r#"autoinclude {
        dependency "s" {
          config_path  = stack.s.path
          mock_outputs = { left = { size = "mock" }, right = { size = "mock" } }
        }
        inputs = { size = "${dependency.s.outputs.left.size}+${dependency.s.outputs.right.size}" }
    }"#;
    let repo = repo(&(unit("a", autoinclude) + &block("stack", "s", "")));
    repo.write(&format!(
        "-- catalog/pair/terragrunt.stack.hcl\n{}",
        (unit("left", "") + &unit("right", "")).replace("../catalog", "..")
    ));
    generate(&repo);
    repo.run_in("live/.terragrunt-stack/s/.terragrunt-stack/left", "run -- apply -auto-approve").exits(0);
    repo.run_in("live/.terragrunt-stack/a", "run -- plan -no-color").exits(0).shows("default+mock");
}

#[test]
fn a_unit_waits_for_a_stack_and_reads_its_outputs() {
    let autoinclude = r#"autoinclude {
        dependency "s" {
          config_path = stack.s.path
        }
        inputs = { size = "after-${dependency.s.outputs.left.size}" }
    }"#;
    let repo = repo(&(unit("a", autoinclude) + &block("stack", "s", "")));
    repo.run_in("live", "run --all --no-stack-generate --non-interactive apply").exits(0);
    assert_eq!(files(&repo, "live"), "terragrunt.stack.hcl");
    repo.run_in("live", "run --all --non-interactive apply").exits(0);
    repo.run_in("live/.terragrunt-stack/a", "run -- output -raw size").prints("after-default");
}

#[test]
fn stack_output_generates_first() {
    let repo = repo(&unit("a", ""));
    repo.run_in("live", "stack run --non-interactive apply").exits(0);
    repo.run_in("live", "stack clean").exits(0);
    repo.run_in("live", "stack output --no-stack-generate").fails_with("has not been generated");
    repo.run_in("live", "stack output --raw a.size").prints("default");
}

#[test]
fn validation_can_be_relaxed() {
    let lacking = |more| repo(&unit("a", more).replace("catalog/app", "notes"));
    for (repo, flag) in [(lacking("no_validation = true"), ""), (lacking(""), "--no-stack-validate")] {
        repo.write("-- notes/read.me");
        repo.run_in("live", &format!("stack generate {flag}")).exits(0);
        assert_eq!(files(&repo, "live/.terragrunt-stack"), "a/read.me");
    }
}

#[test]
fn a_stack_file_sees_the_command_and_gets_the_mocks_that_it_allows() {
    let repo = repo(&unit("app", "values = { size = get_terraform_command() }"));
    generate(&repo);
    let values = "live/.terragrunt-stack/app/terragrunt.values.hcl";
    assert!(repo.read(values).contains(r#"size = "generate""#));

    repo.write(
        r#"
        -- shared.hcl
        dependency "app" {
          config_path                             = "catalog/app"
          mock_outputs                            = { size = "mock" }
          mock_outputs_allowed_terraform_commands = ["plan"]
        }
        inputs = { size = "${dependency.app.outputs.size} for ${get_terraform_command()}" }
        "#,
    );
    declare(&repo, &unit("app", "values = read_terragrunt_config(\"../shared.hcl\").inputs"));
    repo.run_in("live", "stack run plan").exits(0);
    assert!(repo.read(values).contains(r#"size = "mock for plan""#));
}
