use crate::harness::Repo;

#[test]
fn help_and_version() {
    let repo = Repo::new("");
    for line in ["", "--help", "-help", "-h", "help"] {
        repo.run(line).exits(0).shows("Shortcuts for `run -- COMMAND`");
    }
    for line in ["--version", "-version", "-v", "version", "info strict -v", "TG_VERSION=1.2.3 version"] {
        repo.run(line).prints(concat!("terrane ", env!("CARGO_PKG_VERSION")));
    }
    repo.run("help plan").exits(0).shows("Usage: terrane run");
    repo.run("completions bash").exits(0).shows("terrane,force-unlock)");
}

#[cfg(unix)]
#[test]
fn under_terragrunts_name_it_has_terragrunts_version() {
    let repo = Repo::new("");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_terrane"), repo.path("terragrunt")).unwrap();
    repo.finish(repo.command_of(&repo.path("terragrunt"), "", "--version"), "").prints("terragrunt version v1.0.6");
}

#[test]
fn a_mistake_gives_advice_and_status_1() {
    let repo = Repo::new("");
    repo.run("paln").fails_with("Did you mean `plan`?");
    repo.run("frobnicate").fails_with("write `run -- frobnicate`");
    repo.run("catalog").fails_with("does not have Terragrunt's `catalog` command");
    repo.run("info strict --log-levle warn").fails_with("--log-level");
    repo.run("info strict --log-level").fails_with("--log-level needs a value");
    repo.run("TG_LOG_LEVEL=loud info strict").fails_with("it is set by TG_LOG_LEVEL");
    repo.run("TG_NO_COLOR=maybe info strict").fails_with("TG_NO_COLOR must be true or false");
    repo.run("info strict --terragrunt-nonsense").fails_with("--terragrunt-nonsense is not a flag");
    repo.run("info strict --working-dir gone").fails_with("[ROOT]/gone does not exist");
    repo.run("info strict --strict-control legacy-log").fails_with("Did you mean `legacy-logs`?");
}
