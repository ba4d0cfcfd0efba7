//! Local state survives whatever happens to the working directory.

use super::{COUNTER, repo};

#[test]
fn source_update_spares_a_state_of_any_name() {
    for backend in ["", "terraform {\nbackend \"local\" { path = \"data/mine\" }\n}"] {
        let repo = repo(&[COUNTER, &format!("-- unit/terragrunt.hcl\n-- unit/backend.tf\n{backend}")]);
        repo.unit("apply -auto-approve").exits(0);
        let litter = repo.working_dir().join("litter");
        std::fs::write(&litter, "").unwrap();
        repo.unit("plan --source-update -detailed-exitcode").exits(0);
        assert!(!litter.exists());
    }
}

#[test]
fn a_state_in_the_units_directory_seeds_once() {
    let repo = repo(&[COUNTER, "-- unit/terragrunt.hcl"]);
    repo.shell("unit", "tofu apply -auto-approve");
    repo.unit("output -raw it").prints("first");
    repo.unit("apply -auto-approve -var input=second").exits(0);
    repo.unit("output -raw it").prints("second").logs("[ROOT]/unit/terraform.tfstate is out of date");
    repo.shell("unit", "tofu apply -auto-approve -var input=third");
    repo.unit("plan").fails_with("have diverged").logs("[ROOT]/unit/terraform.tfstate");
    repo.shell("unit", "rm terraform.tfstate");
    repo.unit("output -raw it").prints("second");
}

#[test]
fn a_state_that_lives_in_the_units_directory_is_no_conflict() {
    let repo = repo(&[
        COUNTER,
        r#"
        -- unit/terragrunt.hcl
        remote_state {
          backend  = "local"
          generate = { path = "backend.tf", if_exists = "overwrite" }
          config   = { path = "${get_terragrunt_dir()}/terraform.tfstate" }
        }
    "#,
    ]);
    for input in ["a", "b", "c"] {
        repo.unit(&format!("apply -auto-approve -var input={input}")).exits(0);
    }
    repo.unit("output -raw it").prints("c");
    assert_eq!(repo.calls(), "init apply apply apply output");
}

#[test]
fn source_update_keeps_the_workspace_in_any_data_directory() {
    let repo = repo(&[COUNTER, "-- unit/terragrunt.hcl"]);
    repo.unit("TF_DATA_DIR=data workspace new blue").exits(0);
    repo.unit("TF_DATA_DIR=data workspace show --source-update").exits(0).shows("spy: blue");
}

#[test]
fn a_state_that_a_new_source_leaves_behind_stops_an_apply() {
    let point_at = |source| format!("-- unit/terragrunt.hcl\nterraform {{ source = \"{source}\" }}");
    let modules = ["one/a", "one/b", "two"].map(|dir| COUNTER.replace("unit/", &format!("{dir}/")));
    let repo = repo(&[&modules.concat(), &point_at("../one//a")]);
    repo.unit("apply -auto-approve").exits(0);
    for source in ["../one//b", "../two"] {
        let left = repo.working_dir().join("terraform.tfstate");
        repo.write(&point_at(source));
        repo.unit("plan").exits(0).logs("left in another working directory");
        repo.unit("apply -auto-approve --source-update").fails_with("left in another working directory");
        std::fs::rename(left, repo.working_dir().join("terraform.tfstate")).unwrap();
        repo.unit("apply -auto-approve").exits(0).shows("0 added");
    }
    repo.write(&point_at("../one//a"));
    std::fs::write(repo.working_dir().join("terraform.tfstate"), "").unwrap();
    repo.unit("apply -auto-approve").exits(0).shows("1 added");
}

#[test]
fn a_state_that_is_cut_short_or_has_no_room_is_not_written() {
    let repo = repo(&[COUNTER, "-- unit/terragrunt.hcl"]);
    repo.unit("apply -auto-approve").exits(0);
    let state = repo.working_dir().join("terraform.tfstate");
    std::fs::copy(&state, state.with_extension("tfstate.backup")).unwrap();
    let resize = |size| std::fs::File::options().write(true).open(&state).unwrap().set_len(size).unwrap();
    for size in [100, 0] {
        resize(size);
        repo.unit("apply -auto-approve").fails_with("empty or cut short").logs("terraform.tfstate.backup over");
    }
    if cfg!(unix) {
        // A file that is one hole takes no room itself.
        resize(8 << 40);
        repo.unit("apply -auto-approve").fails_with("too little space");
    }
}
