use crate::harness::Repo;

/// In `live`: prod/app -> prod/db -> prod/vpc -> ../base/dns, dev/app -> dev/vpc, and ../base/audit -> prod/db.
fn repo() -> Repo {
    Repo::new(
        r#"
        -- .git/HEAD
        -- common.hcl
        -- base/dns/terragrunt.hcl
        -- base/audit/terragrunt.hcl
        dependencies { paths = ["../../live/prod/db"] }
        -- live/prod/vpc/terragrunt.hcl
        dependencies { paths = ["../../../base/dns"] }
        -- live/prod/db/terragrunt.hcl
        terraform { source = "../../../modules//postgres" }
        dependency "vpc" { config_path = "../vpc" }
        -- live/prod/app/terragrunt.hcl
        locals { common = read_terragrunt_config("../../../common.hcl") }
        dependency "db" { config_path = "../db/terragrunt.hcl" }
        -- live/dev/vpc/terragrunt.hcl
        -- live/dev/app/terragrunt.hcl
        include "common" { path = find_in_parent_folders("common.hcl") }
        dependencies { paths = ["../vpc"] }
        -- live/qa/terragrunt.stack.hcl
        unit "vpc" {
          source = "../dev/vpc"
          path   = "vpc"
        }
        "#,
    )
}

#[track_caller]
fn check(repo: &Repo, flags: &str, expected: &str) {
    let output = repo.run_in("live", &format!("find {flags}")).prints(&expected.replace(' ', "\n"));
    assert_eq!(output.stderr, "", "{flags}");
}

#[test]
fn queries() {
    let repo = repo();
    for (query, expected) in [
        ("app", "dev/app prod/app"),
        ("*p*", "dev/app dev/vpc prod/app prod/vpc"),
        ("./prod/*", "prod/app prod/db prod/vpc"),
        ("prod/db/", "prod/db"),
        ("{qa}", "qa"),
        ("{./prod/{app,db}}", "prod/app prod/db"),
        ("/**/dev/vpc", "dev/vpc"),
        ("./qa/**", ""),
        ("type=stack", "qa"),
        ("source=**/postgres", "prod/db"),
        ("reading=../common.hcl", "dev/app prod/app"),
        ("!./prod/**", "dev/app dev/vpc qa"),
        ("!!qa", "qa"),
        (" ./prod/** | !name=db ", "prod/app prod/vpc"),
        ("!./prod/** | vpc", "dev/vpc"),
        ("./prod/app...", "../base/dns prod/app prod/db prod/vpc"),
        ("./prod/app...1", "prod/app prod/db"),
        ("^db...", "../base/dns prod/vpc"),
        ("...db", "../base/audit prod/app prod/db"),
        ("1...^vpc", "dev/app prod/db"),
        ("...db...1", "../base/audit prod/app prod/db prod/vpc"),
        ("!...db", "dev/app dev/vpc prod/vpc qa"),
        ("app... | external=true", "../base/dns"),
    ] {
        check(&repo, &format!("--filter '{query}'"), expected);
    }
}

#[test]
fn several_queries_and_their_aliases() {
    let repo = repo();
    check(&repo, "--filter !./dev/* --filter app --filter db", "prod/app prod/db");
    check(&repo, "--filter ./prod/app... --filter !db", "../base/dns prod/app prod/vpc");
    check(&repo, "--queue-include-dir prod/* --queue-exclude-dir prod/db", "prod/app prod/vpc");
    check(&repo, "--queue-include-units-reading ../common.hcl", "dev/app prod/app");
    check(&repo, "--queue-include-external --filter !{{dev,prod}/*}", "../base/dns qa");
    repo.run_in("live", "TG_FILTER=qa,db find").prints("prod/db\nqa");
    repo.run_in("live", "TG_FILTER=qa find --filter db").prints("prod/db");
}

#[test]
fn files_of_queries() {
    let repo = repo();
    std::fs::write(repo.path("live/.terragrunt-filters"), "\u{feff}# Production\r\n\r\n  ./prod/* \r\nqa").unwrap();
    repo.write("-- live/.terragrunt-excludes\nprod/db\n-- live/few\nvpc\n-- live/bad\nvpc\ntype=module");
    check(&repo, "", "prod/app prod/vpc qa");
    check(&repo, "--no-filters-file", "dev/app dev/vpc prod/app prod/vpc qa");
    check(&repo, "--filters-file few", "dev/vpc prod/vpc");
    repo.run_in("live", "find --filters-file bad").fails_with("bad:2:6");
    repo.run_in("live", "find --queue-excludes-file gone").fails_with("Cannot read the filters in [ROOT]/live/gone");
}

#[test]
fn mistakes_have_a_place_and_a_cause() {
    let repo = Repo::new("");
    for (query, expected) in [
        ("", "needs a name, a path or `attribute=value` here"),
        ("a |", "--filter:1:4"),
        ("name=", "needs a value"),
        ("nmae=a", "Did you mean `name`?"),
        ("external=yes", "either `true` or `false`"),
        ("{é", "never closed"),
        ("{ }", "no path in these braces"),
        ("a}é", "goes on after its end"),
        ("[main...]", "A commit is missing"),
    ] {
        repo.run(&format!("find --filter '{query}'")).fails_with(expected);
    }
}

#[test]
fn a_unit_that_is_left_out_need_not_parse() {
    let repo = repo();
    repo.write("-- live/broken/terragrunt.hcl\nterraform {");
    check(&repo, "--dependencies --filter source=**/postgres --filter !broken", "prod/db");
    check(&repo, "--dependencies --filter ./dev/app...", "dev/app dev/vpc");
    repo.run_in("live", "run --filter source=**/postgres plan").fails_with("broken/terragrunt.hcl:1");
}

#[test]
fn hcl_fmt_filters_files() {
    let repo = Repo::new("-- a/x.hcl\na=1\n-- b/x.hcl\na=1");
    repo.run("hcl fmt --filter ./a/**").exits(0);
    assert_eq!([repo.read("a/x.hcl"), repo.read("b/x.hcl")], ["a = 1\n", "a=1\n"]);
    repo.run("hcl fmt --filter a...").fails_with("only be paths and names");
}
