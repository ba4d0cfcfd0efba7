//! `get`, `tree` and `cache`, against the real engines. Only on Linux can a variable make them trust a test's server.
#![cfg(target_os = "linux")]

mod origins;

use self::origins::Origins;

/// A root module's files, with a call `NAME SOURCE [VERSION]` on each line of `calls`.
fn root(dir: &str, calls: &str) -> String {
    let block = |line: &str| {
        let (name, rest) = line.trim().split_once(' ')?;
        let (source, version) = rest
            .split_once(' ')
            .map_or((rest, String::new()), |(source, version)| (source, format!("version = \"{version}\"\n")));
        Some(format!("module \"{name}\" {{\nsource = \"{source}\"\n{version}}}\n"))
    };
    format!("-- {dir}/main.tf\n{}", calls.lines().filter_map(block).collect::<String>())
}

/// The manifest's keys, versions and directories, and each file that is installed.
fn installed(origins: &Origins, dir: &str, data_dir: &str) -> String {
    let manifest = origins.repo.read(&format!("{dir}/{data_dir}/modules/modules.json"));
    let manifest: serde_json::Value = serde_json::from_str(&manifest).unwrap();
    let records = manifest["Modules"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| format!("{} {} {}\n", it["Key"], it["Version"], it["Dir"]));
    let files = format!(
        "cd {dir}/{data_dir}/modules; find . -name .git -prune -o -type l -print -o -name '*.tf' -exec cksum {{}} + | sort"
    );
    records.collect::<String>() + &origins.shell(&files)
}

const FOR_BOTH_ENGINES: &str = "
    tagged GIT?ref=v1.0.0
    branch GIT//modules/sub?ref=main&depth=1
    newest HOST/acme/net/aws
    ranged HOST/acme/net/aws//modules/sub ~> 1.0.0
    candidate HOST/acme/net/aws 2.0.0-rc1
    public acme/net/aws >= 1, < 3
    zipped https://HOST/net-1.1.0.zip?checksum=ZIP_DIGEST
    listed https://HOST/net-1.1.0.zip?checksum=file:https://HOST/SHA256SUMS
    tabled https://HOST/net-1.1.0.tar.gz//net-1.1.0?checksum=file:https://HOST/MD5
    globbed https://HOST/net-1.0.0.tar.gz//*/modules/sub
    vanity https://HOST/vanity
    absolute ROOT/shared/wrapper
    local ../shared/wrapper/
    linked ../relative-link
    far ../absolute-link";

fn with_every_source(calls: &str) -> Origins {
    let origins = Origins::new();
    origins.write(&root("shared/wrapper", "net GIT?ref=v1.1.0\nleaf ./leaf"));
    origins.write(&format!("-- shared/wrapper/leaf/main.tf\n{}{}", root("ours", calls), root("theirs", calls)));
    origins.shell("ln -s shared/wrapper relative-link; ln -s $PWD/shared/wrapper absolute-link");
    origins
}

#[test]
fn installs_what_tofu_get_does() {
    let origins = with_every_source(&format!(
        "{FOR_BOTH_ENGINES}\noci oci://HOST/acme/net?tag=v1\npinned oci://HOST/acme/net//modules/sub?digest=OCI_DIGEST"
    ));
    origins.engine("tofu", "theirs", "get").exits(0);
    origins.terrane("ours", "get").exits(0).logs("Installed newest from HOST/acme/net/aws 1.1.0");
    assert_eq!(installed(&origins, "ours", ".terraform"), installed(&origins, "theirs", ".terraform"));

    origins.switch_off();
    origins.engine("tofu", "ours", "validate").exits(0);
    for dir in ["ours", "theirs"] {
        assert_eq!(origins.terrane(dir, "get").exits(0).stderr, "", "all is current in {dir}");
    }
}

#[test]
fn both_engines_need_no_origin_afterwards() {
    let origins = with_every_source(FOR_BOTH_ENGINES);
    origins.engine("terraform", "theirs", "TF_DATA_DIR=data get").exits(0);
    origins.terrane("ours", "TF_DATA_DIR=data get").exits(0);
    assert_eq!(installed(&origins, "ours", "data"), installed(&origins, "theirs", "data"));
    origins.switch_off();
    for engine in ["tofu", "terraform"] {
        origins.engine(engine, "ours", "TF_DATA_DIR=data validate").exits(0);
    }
    origins.engine("terraform", "ours", "TF_DATA_DIR=data init").exits(0);
}

#[test]
fn a_package_is_fetched_once_and_what_is_pinned_needs_no_network() {
    let origins = Origins::new();
    let commit = origins.shell("git -C origins/git rev-parse v1.1.0");
    let calls = format!("a acme/net/aws 1.1.0\nb GIT?ref={commit}\nc oci://HOST/acme/net?digest=OCI_DIGEST");
    origins.write(&["one", "two", "three"].map(|dir| root(dir, &calls)).concat());
    origins.terrane("", "get one two").exits(0).logs("Installed a in two from acme/net/aws 1.1.0");
    assert_eq!(origins.server.received().iter().filter(|request| request.line.contains(".tar.gz")).count(), 1);

    origins.switch_off();
    origins.shell("for file in one/.terraform/modules/*/tag.tf; do echo '# edited' >>$file; done");
    origins.terrane("three", "get").exits(0);
    assert_eq!(installed(&origins, "three", ".terraform"), installed(&origins, "two", ".terraform"));
    origins.terrane("", "cache info").shows("git-v1            1 sources");
    origins.terrane("", "cache prune").shows("Removed 0 entries");
    origins.terrane("", "cache prune --keep-days 0").shows("Removed 6 entries");
    origins.terrane("three", "get --update").fails_with("Cannot get acme/net/aws");
    origins.engine("tofu", "three", "validate").exits(0);
}

#[test]
fn a_branch_is_resolved_again_on_update_and_below_a_changed_call() {
    let origins = Origins::new();
    origins.write(&[root("app", "own GIT\nparent ../old"), root("old", "kid GIT"), root("new", "kid GIT")].concat());
    origins.terrane("app", "get").exits(0);
    origins.shell("cd origins/git; git reset -q --hard v1.0.0");
    let tags = || origins.shell("cd app/.terraform/modules; cut -d'\"' -f4 own/tag.tf parent.kid/tag.tf | xargs");
    origins.terrane("app", "get").exits(0);
    assert_eq!(tags(), "2.0.0-rc1 2.0.0-rc1");
    origins.write(&root("app", "own GIT\nparent ../new"));
    origins.terrane("app", "get").exits(0);
    assert_eq!(tags(), "2.0.0-rc1 1.0.0");
    origins.terrane("app", "get -update").exits(0);
    assert_eq!(tags(), "1.0.0 1.0.0");

    origins.write(&root("app", "own GIT//modules/sub"));
    origins.terrane("app", "get").exits(0);
    assert!(!installed(&origins, "app", ".terraform").contains("\"own.sub\""));
}

#[test]
fn bad_input() {
    let origins = Origins::new();
    origins.write(&root("origins/git", "again GIT?ref=circle"));
    origins.shell("cd origins/git; git -c user.name=t -c user.email=t@example.com commit -qam circle; git tag circle");
    let wrong_sum = format!("https://HOST/net-1.0.0.zip?checksum=md5:{}", "0".repeat(32));
    for (call, expected) in [
        ("GIT?ref=circle", "The module calls itself"),
        ("GIT?ref=v9", "The repository has no branch, tag or commit `v9`"),
        ("GIT//nowhere", "The package has no directory `nowhere`"),
        ("acme/net/aws >= 2", "No version matches `>= 2`. The registry has 2.0.0-rc1, 1.1.0, 1.0.0"),
        ("acme/nut/aws", "has no such module"),
        (&wrong_sum, "Its md5 checksum is"),
        ("oci://HOST/acme/net?tag=v9", "manifests/v9 answered 404"),
        ("svn::https://HOST/net", "`svn` is no kind of source"),
    ] {
        origins.write(&root("app", &format!("good GIT?ref=v1.0.0\nbad {call}")));
        origins.terrane("app", "get").fails_with(expected).logs("main.tf:");
        assert!(installed(&origins, "app", ".terraform").contains("./good/tag.tf"));
    }
    origins.terrane("", "get nowhere").fails_with("There is no directory [ROOT]/nowhere");
}

#[test]
fn credentials_in_a_source_are_not_printed() {
    let origins = Origins::new();
    origins.write(&root(
        "app",
        "a https://me:hunter2@HOST/m.zip?sig=hunter2\nb git::https://me:hunter2@HOST/r?token=hunter2",
    ));
    for command in ["get", "tree", "tree --json", "check"] {
        let output = origins
            .terrane("app", &format!("GIT_TERMINAL_PROMPT=0 {command}"))
            .fails_with("https://***@HOST/m.zip?sig=***");
        assert!(!output.to_string().contains("hunter2"), "{output}");
    }
    assert!(!origins.terrane("app", "check --json --offline").shows("/m.zip?sig=").stdout.contains("hunter2"));
}

#[test]
fn a_password_in_a_mistaken_source_is_not_printed() {
    let origins = Origins::new();
    // Nothing listens on port 1.
    let logins = [
        "me:hunter2",
        "git::hunter2",
        "git::https//me:hunter2",
        "git::https:///me:hunter2",
        "git::https://jo@127.0.0.1:a/hunter2",
        "git::https://127.0.0.1:1/hunter2",
        "https://127.0.0.1:1/hunter2",
    ];
    for source in logins.map(|login| format!("{login}@HOST/m.zip")) {
        origins.write(&root("app", &format!("a {source}")));
        origins.write(&format!("-- unit/terragrunt.hcl\nterraform {{\n  source = \"{source}\"\n}}\n"));
        for (dir, command) in [("app", "get"), ("app", "check"), ("app", "tree"), ("unit", "get"), ("unit", "plan")] {
            let output = origins.terrane(dir, command).fails_with("***@");
            assert!(!output.to_string().contains("hunter2"), "{output}");
        }
    }
    for command in ["get", "render --source-map", "scaffold a b"] {
        let output = origins.terrane("", &format!("{command} https://me:hunter2@127.0.0.1:1/m")).fails_with("***@");
        assert!(!output.to_string().contains("hunter2"), "{output}");
    }
}

#[test]
fn the_engine_does_not_print_a_password_either() {
    let origins = Origins::new();
    origins.write(&(root("module", "a https://me:hunter2@HOST/m.zip") + "-- app/terragrunt.hcl\n" + UNIT));
    for command in ["plan", "validate", "init -upgrade", "run -- get"] {
        let output = origins.terrane("app", command).fails_with("https://***@HOST/m.zip").to_string();
        assert!(output.contains("Failed to download module") && !output.contains("hunter2"), "{output}");
    }
}

#[test]
fn a_run_names_a_bad_call_and_leaves_no_unsafe_one_to_the_engine() {
    let origins = Origins::new();
    origins.shell(&format!("cd origins/www; mkdir -p {0}; touch {0}/main.tf; tar -czf deep.tgz d", "d/".repeat(101)));
    for (call, expected, starts_engine) in [
        ("./", "The module calls itself", false),
        ("https://HOST/deep.tgz", "the limit of 100 levels", false),
        ("acme/net/aws >= 2", "The registry has 2.0.0-rc1, 1.1.0, 1.0.0", true),
    ] {
        origins.write(&(root("module", &format!("a {call}")) + "-- app/terragrunt.hcl\n" + UNIT));
        let output = origins.terrane("app", "plan").fails_with(expected).logs("main.tf:");
        assert_eq!(output.to_string().contains("Initializing"), starts_engine, "{output}");
    }
}

#[test]
fn the_tree_is_shown_whether_installed_or_not() {
    let origins = Origins::new();
    origins.write(&(root("app", "net acme/net/aws ${var.range}") + "variable \"range\" {}\n"));
    origins.terrane("app", "tree").fails_with("`var.range`");
    origins.terrane("app", "tree --offline --var range=<2").prints(".\n╰── net  acme/net/aws <2  (not installed)");
    origins.terrane("app", "TF_VAR_range=<2 tree").shows("net  acme/net/aws 1.1.0").shows("╰── sub");
    assert!(!origins.repo.path("app/.terraform").exists());
    origins.terrane("app", "get --var range=<2").exits(0);
    origins.terrane("", "tree app --var range=<2").prints(
        "
        app
        ╰── net  acme/net/aws 1.1.0  (app/.terraform/modules/net/net-1.1.0)
            ╰── sub  ./modules/sub  (app/.terraform/modules/net/net-1.1.0/modules/sub)",
    );
    let json: serde_json::Value =
        serde_json::from_str(&origins.terrane("app", "tree --json --var range=<2").stdout).unwrap();
    let net = serde_json::json!({"key": "net", "source": "acme/net/aws", "constraint": "<2", "version": "1.1.0", "dir": ".terraform/modules/net/net-1.1.0"});
    assert_eq!(json["modules"][0], net);
}

#[test]
fn check_fetches_what_it_needs_and_installs_nothing() {
    let origins = Origins::new();
    origins.write(&(root("app", "net acme/net/aws") + "output \"o\" { value = module.net.tga }\n"));
    origins.terrane("app", "check --offline").prints("0 errors, 1 module unchecked.").logs("is not installed");
    assert!(origins.server.received().is_empty());
    origins.terrane("app", "check").fails_with("Did you mean `tag`?");
    assert!(!origins.repo.path("app/.terraform").exists());
}

const UNIT: &str = "terraform { source = \"../module\" }\ninputs = { tag = \"v1.0.0\" }\n";

#[test]
fn units_are_installed_before_init() {
    let origins = Origins::new();
    origins.write(&(root("module", "a acme/net/aws\nb GIT?ref=${var.tag}") + "variable \"tag\" {}\n"));
    origins.write(&format!("-- one/terragrunt.hcl\n{UNIT}-- two/terragrunt.hcl\n{UNIT}"));
    let init = origins.terrane("one", "init").exits(0);
    assert!(!init.to_string().contains("Downloading"), "{init}");
    origins.terrane("", "get --all").exits(0).logs("Installed b in two from git::file://[ROOT]/origins/git?ref=v1.0.0");
    origins.switch_off();
    origins.terrane("two", "validate").exits(0);
}

/// The engines read their configuration in an older syntax, which allows this.
#[test]
fn what_terrane_cannot_install_is_left_to_init() {
    let origins = Origins::new();
    origins.write(&(root("module", "a HOST/acme/net/aws") + "-- app/terragrunt.hcl\n" + UNIT));
    origins.write("-- origins/cli.tfrc\ncredentials \"HOST\" { \"token\" = \"registry-token\" }");
    origins.terrane("app", "get").fails_with("cli.tfrc: line 1 is not valid");
    origins.terrane("app", "init").exits(0).shows("Downloading");
}

#[test]
fn a_unit_takes_its_source_from_a_registry() {
    let origins = Origins::new();
    origins
        .write("-- app/terragrunt.hcl\nterraform { source = \"tfr://HOST/acme/net/aws//modules/sub?version=1.1.0\" }");
    origins.terrane("app", "apply -auto-approve").exits(0).shows("tag = \"1.1.0\"");
}

#[test]
fn scaffold_pins_the_highest_release() {
    let origins = Origins::new();
    let git = format!("git::file://{}", origins.repo.path("origins/git").display());
    for (dir, arguments, expected) in [
        ("a", format!("{git}//modules/sub"), "/git//modules/sub?ref=v1.1.0\""),
        ("g", format!("{git}//modules/s*"), "/git//modules/sub?ref=v1.1.0\""),
        ("b", format!("{git} --var Ref=main"), "/git?ref=main\""),
        ("c", "tfr:///acme/net/aws".to_owned(), "\"tfr:///acme/net/aws?version=1.1.0\""),
    ] {
        origins.terrane("", &format!("scaffold {arguments} --output-folder {dir}")).exits(0);
        assert!(origins.repo.read(&format!("{dir}/terragrunt.hcl")).contains(expected), "{arguments}");
    }
}
