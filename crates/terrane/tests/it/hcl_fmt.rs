use std::fs;

use crate::harness::Repo;

const UNTIDY: &str = "a=1\n";
const TIDY: &str = "a = 1\n";

fn untidy(paths: &[&str]) -> Repo {
    Repo::new(&paths.iter().map(|path| format!("-- {path}\n{UNTIDY}")).collect::<String>())
}

/// Runs `line` over untidy files, and sees which of them it formats.
#[track_caller]
fn check(line: &str, formatted: &[&str], left: &[&str]) {
    let repo = untidy(&[formatted, left].concat());
    repo.run(line).prints("");
    for (paths, expected) in [(formatted, TIDY), (left, UNTIDY)] {
        for path in paths {
            assert_eq!(repo.read(path), expected, "{path}");
        }
    }
}

#[test]
fn the_choice_of_files() {
    check(
        "hcl fmt",
        &["root.hcl", "a/terragrunt.hcl", ".hidden/.terraform.lock.hcl", "dir.hcl/b.hcl"],
        &["main.tf", "a/.terragrunt-cache/b.hcl", ".terragrunt-stack/b.hcl", ".boilerplate/b.hcl"],
    );
    check(
        "hcl format --parallelism 1 --exclude-dir b --exclude-dir c",
        &["a/a.hcl", "bb/a.hcl"],
        &["a/b/a.hcl", "c/a.hcl"],
    );
    check("hcl fmt --file a/b.tfvars", &["a/b.tfvars"], &["a/a.hcl"]);
    check("hclfmt --terragrunt-hclfmt-file a.hcl", &["a.hcl"], &["b.hcl"]);
}

#[test]
fn check_names_the_files_and_changes_none() {
    let repo = untidy(&["a.hcl", "b/c.hcl"]);
    repo.run("hcl fmt --check").fails_with("[ROOT]/a.hcl needs formatting").logs("[ROOT]/b/c.hcl needs formatting");
    assert_eq!(repo.read("a.hcl"), UNTIDY);
    repo.run("hcl fmt").prints("").logs("Formatted");
    assert_eq!(repo.run("hcl fmt --check").prints("").stderr, "");
}

#[test]
fn diff() {
    let repo = Repo::new("");
    fs::write(repo.path("a.hcl"), "a=1\nb=2\n#1\n#2\n#3\n#4\n#5\n#6\n#7\nc=3").unwrap();
    let expected = r"
        diff old[ROOT]/a.hcl new[ROOT]/a.hcl
        --- old[ROOT]/a.hcl
        +++ new[ROOT]/a.hcl
        @@ -1,5 +1,5 @@
        -a=1
        -b=2
        +a = 1
        +b = 2
         #1
         #2
         #3
        @@ -7,4 +7,4 @@
         #5
         #6
         #7
        -c=3
        \ No newline at end of file
        +c = 3
        \ No newline at end of file";
    repo.run("hcl fmt --check --diff").exits(1).shows("+a = 1");
    repo.run("hcl fmt --diff").prints(expected);
    repo.run("hcl fmt --diff").prints("");
}

#[test]
fn standard_input() {
    let repo = untidy(&["a.hcl"]);
    assert_eq!(repo.run_with_input("hcl fmt --stdin", "b=2\r\n").exits(0).stdout, "b = 2\r\n");
    assert_eq!(repo.run_with_input("hcl fmt --stdin", "b=").fails_with("<stdin>:1:3").stdout, "");
    repo.run("hcl fmt --stdin --file a.hcl").fails_with("--file");
    assert_eq!(repo.read("a.hcl"), UNTIDY);
}

#[test]
fn a_bad_file_is_left_alone_and_stops_no_other() {
    let repo = untidy(&["z.hcl"]);
    fs::write(repo.path("broken.hcl"), "a=[\n").unwrap();
    fs::write(repo.path("latin1.hcl"), b"a=\"\xe9\"\n").unwrap();
    repo.run("hcl fmt").fails_with("broken.hcl:1:3").logs("latin1.hcl").logs("UTF-8");
    assert_eq!([repo.read("broken.hcl"), repo.read("z.hcl")], ["a=[\n", TIDY]);
    repo.run("hcl fmt --file absent.hcl").fails_with("Cannot read [ROOT]/absent.hcl");
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_the_mode_stays() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let repo = untidy(&["shared/target.txt"]);
    let target = repo.path("shared/target.txt");
    fs::set_permissions(&target, fs::Permissions::from_mode(0o750)).unwrap();
    symlink("shared/target.txt", repo.path("link.hcl")).unwrap();
    symlink(".", repo.path("loop")).unwrap();
    repo.run("hcl fmt").prints("");
    assert!(repo.path("link.hcl").is_symlink());
    assert_eq!(repo.read("shared/target.txt"), TIDY);
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert_eq!(fs::read_dir(repo.path("shared")).unwrap().count(), 1);
}
