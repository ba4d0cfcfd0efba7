//! Files that another version of Terrane has left. An earlier one's count, and nothing is done on a later one's word.

use super::{COUNTER, repo};
use crate::harness::Repo;

/// Edits the file with `sed`, which must change it.
fn edit(repo: &Repo, file: &str, script: &str) {
    repo.shell("unit", &format!("f=$(echo {file}); sed '{script}' $f >../new && ! cmp -s ../new $f && mv ../new $f"));
}

#[test]
fn the_record_of_a_working_directory() {
    let block =
        r#"generate = { it = { path = "it.txt", if_exists = "skip", contents = "", disable_signature = true } }"#;
    for (script, status_of_test) in [(r#"s/"version":"1",//"#, 1), (r#"s/"version":"1"/"version":"2"/"#, 0)] {
        let repo = repo(&[COUNTER, &format!("-- unit/terragrunt.hcl\n{block}")]);
        repo.unit("info print").exits(0);
        edit(&repo, ".terragrunt-cache/*/*/.terrane-record", script);
        repo.write("-- unit/terragrunt.hcl");
        repo.unit("exec --in-download-dir --no-auto-init -- test -e it.txt").exits(status_of_test);
    }
}

#[test]
fn the_fingerprint_of_init() {
    let repo = repo(&[COUNTER, "-- unit/terragrunt.hcl"]);
    repo.unit("init").exits(0);
    assert_eq!(repo.calls(), "init");
    for (script, calls) in [("s/^v1 //", "validate"), ("s/^/v2 /", "init validate")] {
        edit(&repo, ".terragrunt-cache/*/*/.terraform/terrane-init", script);
        repo.unit("validate").exits(0);
        assert_eq!(repo.calls(), calls, "{script}");
    }
}

#[test]
fn the_record_of_a_stack() {
    let stack = "unit \"it\" {\nsource = \"../source\"\npath = \"it\"\nno_dot_terragrunt_stack = true\n}";
    for (version, stays) in [("1 ", false), ("2", true)] {
        let repo = repo(&["-- source/terragrunt.hcl", &format!("-- unit/terragrunt.stack.hcl\n{stack}")]);
        repo.unit("stack generate").exits(0);
        edit(&repo, ".terrane-stack-record", &format!(r#"s/"version": 1/"version": {version}/"#));
        repo.write(&format!("-- unit/terragrunt.stack.hcl\n{}", stack.replace("\"it\"", "\"other\"")));
        repo.unit("stack generate").exits(0);
        assert_eq!(repo.path("unit/it/terragrunt.hcl").exists(), stays);
    }
}

#[test]
fn the_store() {
    let repo = repo(&["-- store/git-v2/origin/entry/main.tf\n-- store/git-v1/origin/entry/main.tf"]);
    repo.run(&format!("TERRANE_CACHE_DIR={} cache prune --keep-days 0", repo.path("store").display())).exits(0);
    assert_eq!(["git-v1", "git-v2"].map(|bucket| repo.path(&format!("store/{bucket}/origin")).exists()), [false, true]);
}
