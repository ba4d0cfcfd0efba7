//! Whatever is run with the host must turn out as it does without.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use rustix::process::{Pid, Signal, kill_process, kill_process_group, test_kill_process};

use super::{BARE, Engine, Lab, with_both_engines};
use crate::harness::Output;

const UNIT: &str = r#"
    -- terragrunt.hcl
    remote_state {
      backend  = "local"
      config   = { path = "${get_terragrunt_dir()}/../state.json" }
      generate = { path = "backend.tf", if_exists = "overwrite" }
    }
    terraform {
      extra_arguments "unit" {
        commands = ["plan", "apply", "destroy", "refresh", "import"]
        env_vars = { FAKE_UNIT = "mine" }
      }
      before_hook "unaware" {
        commands = ["init", "plan", "apply"]
        execute  = ["sh", "-c", "! env | grep -e ^GOGC= -e '^TF_REATTACH_PROVIDERS=...'"]
      }
    }
    -- main.tf
    resource "fake_item" "it" { name = "it" }
"#;

/// The same repository twice.
struct Twins {
    hosted: Lab,
    bare: Lab,
}

impl Twins {
    fn new(engine: Engine, protocol: u32) -> Self {
        Self { hosted: Lab::new(engine, protocol, UNIT), bare: Lab::new(engine, protocol, UNIT) }
    }

    fn write(&self, files: &str) {
        [&self.hosted, &self.bare].iter().for_each(|lab| lab.repo.write(files));
    }

    /// Runs `line` in both, and compares the status, what the engine printed, the state, and how often providers were
    /// configured and told to apply.
    #[track_caller]
    fn check(&self, line: &str) -> Output {
        let line = format!("TG_TF_FORWARD_STDOUT=true {line}");
        let (hosted, bare) = (self.hosted.run(&line), self.bare.run(&format!("{BARE} {line}")));
        assert_eq!((hosted.status, settled(&hosted.stdout)), (bare.status, settled(&bare.stdout)), "{hosted}{bare}");
        assert_eq!(state(&self.hosted), state(&self.bare));
        let (events, bare_events) = (self.hosted.events(), self.bare.events());
        assert!(!events.contains("bare") && !bare_events.contains("hosted"), "{line}: {events}");
        for event in ["configured", "applied"] {
            assert_eq!(events.matches(event).count(), bare_events.matches(event).count(), "{line}: {event}");
        }
        assert_eq!(survivors(&events), []);
        hosted
    }
}

/// Without times, and with the lines of progress, whose order varies, sorted at the end.
fn settled(text: &str) -> Vec<String> {
    static TIMES: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"after \d+s|.*: Still .*\n").unwrap());
    static PROGRESS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^[a-z]\S*( \(local-exec\))?: ").unwrap());
    let text = TIMES.replace_all(text, "");
    let (mut progress, rest): (Vec<_>, Vec<_>) = text.lines().map(str::to_owned).partition(|it| PROGRESS.is_match(it));
    progress.sort();
    [rest, progress].concat()
}

fn state(lab: &Lab) -> Option<[serde_json::Value; 2]> {
    let state: serde_json::Value = serde_json::from_slice(&fs::read(lab.repo.path("../state.json")).ok()?).ok()?;
    Some(["resources", "outputs"].map(|part| state[part].clone()))
}

/// The hosted providers that are still there.
fn survivors(events: &str) -> Vec<Pid> {
    let started = events.lines().filter_map(|event| Pid::from_raw(event.strip_prefix("hosted ")?.parse().ok()?));
    started.filter(|&pid| test_kill_process(pid).is_ok()).collect()
}

const FIRST: &str = r#"
    -- main.tf
    terraform {
      required_providers {
        local  = { source = "registry.terraform.io/hashicorp/local" }
        random = { source = "registry.terraform.io/hashicorp/random" }
      }
    }
    provider "fake" { token = "main" }
    provider "fake" {
      alias = "other"
      token = ephemeral.fake_lease.token.name
    }
    ephemeral "fake_lease" "token" { name = "leased" }
    ephemeral "random_password" "unseen" { length = 8 }
    data "fake_view" "main" {}
    data "fake_view" "other" { provider = fake.other }
    resource "random_integer" "seeded" {
      min  = 1
      max  = 1000
      seed = "fixed"
    }
    module "child" {
      source    = "./child"
      providers = { fake = fake.other }
    }
    output "seen" { value = [data.fake_view.main.size, data.fake_view.other.size] }
    output "function" { value = provider::local::direxists("child") }
    -- child/main.tf
    terraform {
      required_providers {
        fake = { source = "hashicorp/fake" }
      }
    }
    resource "fake_filler7" "inner" { name = "inner" }
    -- items.tf
    resource "fake_item" "updated" { size = "small" }
    resource "fake_item" "replaced" { name = "old" }
    resource "fake_item" "before" { name = "moving" }
    resource "fake_dropped" "it" { name = "dropped" }
    resource "fake_forgotten" "it" { name = "forgotten" }
"#;

const SECOND: &str = r#"
    -- items.tf
    resource "fake_item" "updated" { size = "large" }
    resource "fake_item" "replaced" { name = "new" }
    resource "fake_item" "after" { name = "moving" }
    moved {
      from = fake_item.before
      to   = fake_item.after
    }
    removed {
      from = fake_forgotten.it
      lifecycle { destroy = false }
    }
    import {
      to = fake_adopted.it
      id = "adopted"
    }
    resource "fake_adopted" "it" { name = "adopted" }
"#;

const FOR_EACH: &str = r#"
    -- regions.tofu
    provider "fake" {
      alias    = "region"
      for_each = toset(["north", "south"])
      token    = each.key
    }
    resource "fake_item" "regional" {
      for_each = { north = 1, south = 2 }
      provider = fake.region[each.key]
    }
"#;

#[test]
fn a_provider_with_for_each_is_hosted_for_one_pass_at_a_time() {
    let twins = Twins::new(Engine::Tofu, 6);
    twins.write(FOR_EACH);
    twins.check("plan -out=saved").exits(0).shows(r#"fake_item.regional["north"]"#);
    twins.check("apply saved").exits(0);
    twins.check("plan").exits(0).shows("No changes");
    twins.hosted.run("destroy -auto-approve").exits(0).shows("3 destroyed");
    let events = twins.hosted.events();
    assert!(events.contains("bare") && !events.contains("hosted"), "{events}");
}

#[test]
fn a_life_of_plans_and_applies_is_the_same() {
    with_both_engines(|engine| {
        let twins = Twins::new(engine, if engine == Engine::Tofu { 6 } else { 5 });
        twins.write(FIRST);
        let seen = |token| format!(r#"Some(\"{token}\") [Some(\"mine\"), None, None] true"#);
        twins
            .check("apply -auto-approve")
            .exits(0)
            .shows(&seen("main"))
            .shows(&seen("leased"))
            .shows("function = true");
        twins.write(SECOND);
        twins.check("plan -out=saved").exits(0).shows("1 to import, 1 to add, 1 to change, 2 to destroy");
        twins.check("show -json saved").exits(0).shows("fake_dropped.it");
        twins.check("apply saved").exits(0);
        twins.write("-- late.tf\nresource \"fake_late\" \"it\" {}");
        twins.check("import fake_late.it late").exits(0);
        twins.check("show").exits(0).shows("fake_late.it");
        twins.write("-- late.tf");
        twins.check("refresh").exits(0);
        twins.check("destroy -auto-approve").exits(0).shows("fake_late.it: Destruction complete");
    });
}

#[test]
fn a_plan_saved_on_one_side_applies_on_the_other() {
    with_both_engines(|engine| {
        let lab = Lab::new(engine, if engine == Engine::Tofu { 5 } else { 6 }, UNIT);
        lab.run("plan -out=saved").exits(0);
        lab.run(&format!("{BARE} apply saved")).exits(0).shows("1 added");
        lab.repo.write("-- main.tf\nresource \"fake_late\" \"it\" {}");
        lab.run(&format!("{BARE} plan -out=saved")).exits(0);
        // Now only the plan names either type.
        lab.repo.write("-- main.tf\nprovider \"fake\" {}");
        lab.events();
        lab.run("apply saved").exits(0).shows("1 added, 0 changed, 1 destroyed");
        assert!(!lab.events().contains("bare"));
    });
}

#[test]
fn schemas_are_remembered_for_each_environment_and_cut_down() {
    with_both_engines(|engine| {
        let lab = Lab::new(engine, 6, UNIT);
        let counts = |line: &str| {
            lab.run(line).exits(0).shows("1 to add");
            let events = lab.events();
            ["hosted", "schema"].map(|event| events.matches(event).count())
        };
        assert_eq!([counts("plan"), counts("plan")], [[1, 1], [1, 0]]);
        assert_eq!([counts("FAKE_OLD=1 plan"), counts("FAKE_OLD=1 plan")], [[1, 1], [1, 1]]);
        assert_eq!(counts("FAKE_BROKEN=1 plan"), [1, 1]);
        assert_ne!(lab.run(&format!("{BARE} FAKE_BROKEN=1 plan")).status, Some(0));
    });
}

/// Five aliases in a row. The last is configured as the first is, but only after that has planned; then the first plans
/// again.
fn five_aliases() -> String {
    let alias = |name, token| format!("provider \"fake\" {{\nalias = \"{name}\"\ntoken = {token}\n}}\n");
    let item = |name, alias, after| {
        format!("resource \"fake_item\" \"{name}\" {{\nprovider = fake.{alias}\nname = {after}\n}}\n")
    };
    let four = ["a", "b", "c", "d"].map(|name| alias(name, format!("\"{name}\"")) + &item(name, name, "\"a\""));
    let twin = alias("twin", "[for it in [fake_item.a, fake_item.b, fake_item.c, fake_item.d] : it.name][0]".into());
    let items = item("twin", "twin", "\"late\"") + &item("again", "a", "fake_item.twin.name");
    format!("-- main.tf\n{}{twin}{items}", four.concat())
}

#[test]
fn only_the_processes_of_a_finished_pass_make_room() {
    let calls = ["a", "b", "c", "d"].map(|name| format!("module \"{name}\" {{ source = \"./child\" }}\n")).concat();
    let child = "provider \"fake\" { token = \"own\" }\nresource \"fake_item\" \"it\" {}";
    let regions = r#"
        -- main.tf
        -- regions.tofu.json
        {
          "provider": { "fake": { "alias": "region", "for_each": { "a": 1, "b": 2, "c": 3, "d": 4 } } },
          "resource": { "fake_item": { "it": { "for_each": { "a": 1, "b": 2, "c": 3, "d": 4 }, "provider": "fake.region[each.key]" } } }
        }
    "#;
    with_both_engines(|engine| {
        let twins = Twins::new(engine, 5);
        twins.write(&format!("-- main.tf\n{calls}-- child/main.tf\n{child}"));
        twins.check("plan").exits(0).shows("4 to add");
        if engine == Engine::Tofu {
            twins.write(regions);
            twins.check("plan").exits(0).shows("4 to add");
            twins.write("-- regions.tofu.json\n{}");
        }
        twins.write(&five_aliases());
        twins.check("apply -auto-approve").exits(0).shows("6 added");
        twins.hosted.run("destroy -auto-approve").exits(0).shows("6 destroyed");
        let events = twins.hosted.events();
        assert!(events.split("applied").next().unwrap().contains("ended"), "{events}");
    });
}

#[test]
fn a_low_limit_on_open_files_breaks_off_nothing() {
    let lab = Lab::new(Engine::Tofu, 5, UNIT);
    lab.repo.write(&five_aliases());
    for (limit, line, side) in [("-Sn", "apply -auto-approve", "hosted"), ("-n", "destroy -auto-approve", "bare")] {
        let terrane = lab.command(line);
        let mut shell = lab.repo.command_of("sh".as_ref(), "", &format!("-c 'ulimit {limit} 48 && exec \"$@\"' sh"));
        shell.arg(terrane.get_program()).args(terrane.get_args());
        shell.envs(terrane.get_envs().filter_map(|(name, value)| Some((name, value?))));
        lab.repo.finish(shell, "").exits(0).shows("complete! Resources: 6");
        assert!(lab.events().starts_with(side), "ulimit {limit}");
    }
}

#[test]
fn a_misspelt_type_gets_its_suggestion() {
    with_both_engines(|engine| {
        let twins = Twins::new(engine, 5);
        twins.check("validate").exits(0);
        twins.write("-- main.tf\nresource \"fake_forgoten\" \"it\" {}");
        twins.check("validate -json").exits(1).shows(r#"Did you mean \"fake_forgotten\"?"#);
    });
}

#[test]
fn a_local_exec_can_run_another_engine() {
    with_both_engines(|engine| {
        let lab = Lab::new(engine, 5, UNIT);
        let files = r#"
            -- main.tf
            resource "fake_item" "it" {
              provisioner "local-exec" {
                command = "cd inner && ENGINE init && FAKE_UNIT=inner ENGINE apply -auto-approve"
              }
            }
            -- inner/main.tf
            data "fake_view" "it" {}
            resource "fake_late" "it" { size = data.fake_view.it.size }
        "#;
        lab.repo.write(&files.replace("ENGINE", engine.program()));
        lab.run("plan -out=saved").exits(0);
        assert!(!lab.events().contains("bare"));
        lab.repo.write("-- main.tf\nresource \"fake_item\" \"it\" {}");
        lab.run("apply saved").exits(0).shows(r#"[Some(\"inner\"), None, None]"#);
        assert!(!lab.events().contains("hosted"));
    });
}

#[test]
fn a_local_exec_inherits_nothing_wherever_it_is_declared() {
    let lab = Lab::new(Engine::Terraform, 5, UNIT);
    let files = r#"
        -- main.tf
        resource "fake_item" "it" {}
        module "child" { source = "./child" }
        -- child/main.tf.json
        { "resource": { "fake_item": { "it": { "provisioner": [{ "local-exec": { "command": "UNAWARE" } }] } } } }
    "#;
    let unaware = "! env | grep -e ^GOGC= -e ^TF_REATTACH_PROVIDERS=";
    lab.repo.write(&files.replace("UNAWARE", unaware));
    lab.run("apply -auto-approve").exits(0).shows("(local-exec): Executing");
    let files = r#"
        -- main.tf
        removed {
          from = fake_item.it
          lifecycle { destroy = true }
          provisioner "local-exec" {
            when    = destroy
            command = "UNAWARE"
          }
        }
    "#;
    lab.repo.write(&files.replace("UNAWARE", unaware));
    lab.run("apply -auto-approve").exits(0).shows("(local-exec): Executing");
}

#[test]
fn it_steps_aside_where_it_could_be_noticed() {
    let lab = Lab::new(Engine::Tofu, 5, UNIT);
    let mirror = lab.repo.path("../mirror");
    let overrides = format!("dev_overrides {{ \"other/thing\" = \"/\" }}\nfilesystem_mirror {{ path = {mirror:?} }}");
    lab.repo.write(&format!(
        "-- wrapper\n#!/bin/sh\nexec tofu \"$@\"\n-- dev.tfrc\nprovider_installation {{\n{overrides}\n}}"
    ));
    for line in [
        "plan --no-provider-host".to_owned(),
        "TF_LOG_PROVIDER=error plan".to_owned(),
        "TF_REATTACH_PROVIDERS={} plan".to_owned(),
        format!("TF_CLI_CONFIG_FILE={} plan", lab.repo.path("dev.tfrc").display()),
        "run -- providers schema -json".to_owned(),
        format!("plan --tf-path {}", lab.repo.path("wrapper").display()),
    ] {
        lab.run(&line).exits(0);
        let events = lab.events();
        assert!(events.contains("bare") && !events.contains("hosted"), "{line}: {events}");
    }
    let remote = "the backend may run the command remotely";
    let state_store = ("state_store \"fake_store\" {}", "Not using the provider host");
    for (block, reason) in [("backend \"remote\" {}", remote), ("cloud {}", remote), state_store] {
        lab.repo.write(&format!("-- remote_override.tf\nterraform {{\n{block}\n}}"));
        lab.run("validate --no-auto-init --log-level debug").logs(reason);
        assert!(!lab.events().contains("hosted"), "{block}");
    }
}

#[test]
fn providers_get_the_credentials_that_a_shim_gives_the_engine() {
    let lab = Lab::new(Engine::Tofu, 5, UNIT);
    let files = r#"
        -- mise/shims/tofu
        #!/bin/sh
        FAKE_UNIT=shim exec tofu "$@"
        -- main.tf
        data "fake_view" "it" {}
        output "seen" { value = data.fake_view.it.size }
    "#;
    lab.repo.write(files);
    let shim = lab.repo.path("mise/shims/tofu");
    lab.run(&format!("plan --tf-path {}", shim.display())).exits(0).shows(r#"[Some(\"shim\"), None, None]"#);
}

#[test]
fn a_provider_that_the_lock_file_does_not_allow_is_refused() {
    with_both_engines(|engine| {
        let lab = Lab::new(engine, 5, UNIT);
        lab.run("plan").exits(0);
        lab.events();
        let item = "resource \"fake_item\" \"it\" {}";
        lab.repo.write(&format!("-- main.tf\n{item}\nprovider \"fake\" {{ version = \"> 1.0\" }}"));
        lab.run("plan --no-auto-init").fails_with("Inconsistent dependency lock file");

        lab.repo.write(&format!("-- main.tf\n{item}"));
        let version =
            lab.in_working_dir(".", &format!(".terraform/providers/{}/hashicorp/fake/1.0.0", engine.registry()));
        let package = fs::read_dir(version).unwrap().map(|entry| entry.unwrap().path()).find(|path| path.is_dir());
        fs::write(package.unwrap().join("docs/README"), "changed").unwrap();
        lab.run("plan --no-auto-init").fails_with("does not match any of the checksums");
        assert_eq!(lab.events(), "");
    });
}

#[test]
fn a_crash_shows_its_trace_and_loses_no_state() {
    with_both_engines(|engine| {
        let twins = Twins::new(engine, 5);
        twins.write("-- crash.tf\nresource \"fake_item\" \"last\" {\nname = fake_item.it.name\nsize = \"crash\"\n}");
        let output = twins.check("apply -auto-approve").fails_with("Plugin did not respond");
        assert!(!output.logs("panic: out of luck").logs("main.apply()").stderr.contains("a line of log"));
        assert_eq!(state(&twins.hosted).unwrap()[0][0]["name"], "it");
    });
}

const SLOW: &str = r#"
    -- main.tf
    resource "fake_item" "it" { size = "slow" }
"#;

/// Starts an apply in a process group of its own, and gives it with the provider's events once that is at work.
fn start_slow_apply(lab: &Lab, variables: &str) -> (std::process::Child, String) {
    let mut child = lab.command(&format!("{variables} apply -auto-approve")).process_group(0).spawn().unwrap();
    while !fs::read_to_string(lab.repo.path("../log")).is_ok_and(|events| events.contains("waiting")) {
        assert!(child.try_wait().unwrap().is_none(), "Terrane ended too early");
        std::thread::sleep(Duration::from_millis(10));
    }
    (child, lab.events())
}

fn modes_of_socket_dirs(temp: &Path) -> Vec<u32> {
    let dirs = fs::read_dir(temp).unwrap().map(|entry| entry.unwrap().path());
    let dirs = dirs.filter(|dir| dir.join("host000000000000").exists());
    dirs.map(|dir| dir.metadata().unwrap().mode() & 0o777).collect()
}

#[test]
fn ctrl_c_stops_the_provider_and_saves_what_it_made() {
    with_both_engines(|engine| {
        let twins = Twins::new(engine, 6);
        twins.write(SLOW);
        for (lab, variables, side) in [(&twins.hosted, "", "hosted"), (&twins.bare, BARE, "bare")] {
            let temp = lab.repo.path("..");
            let (child, events) = start_slow_apply(lab, &format!("TMPDIR={} {variables}", temp.display()));
            assert_eq!(modes_of_socket_dirs(&temp), Vec::from_iter((side == "hosted").then_some(0o700)));
            kill_process_group(Pid::from_child(&child), Signal::INT).unwrap();
            assert_eq!(child.wait_with_output().unwrap().status.code(), Some(130));
            assert!(events.contains(side) && survivors(&events).is_empty(), "{events}");
            assert!(modes_of_socket_dirs(&temp).is_empty());
        }
        assert_eq!(state(&twins.hosted).unwrap()[0][0]["instances"][0]["attributes"]["size"], "slow");
        assert_eq!(state(&twins.hosted), state(&twins.bare));
    });
}

#[cfg(target_os = "linux")]
#[test]
fn a_terrane_that_is_killed_leaves_its_state_and_no_provider_or_socket() {
    let lab = Lab::new(Engine::Tofu, 5, UNIT);
    lab.repo.write(&SLOW.replace(r#""slow""#, r#"fake_item.first.size == "" ? "" : "slow""#));
    lab.repo.write("-- first.tf\nresource \"fake_item\" \"first\" { size = \"small\" }");
    let temp = lab.repo.path("..");
    let variables = format!("TMPDIR={}", temp.display());
    let (mut child, events) = start_slow_apply(&lab, &variables);
    // An orphan stays listed until something reaps it, but has no program any more.
    let is_running = |pid: &Pid| fs::read_link(format!("/proc/{}/exe", pid.as_raw_pid())).is_ok();
    let providers = survivors(&events);
    assert!(providers.iter().any(is_running));
    kill_process(Pid::from_child(&child), Signal::KILL).unwrap();
    child.wait().unwrap();
    let has_ended = (0..1000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        !providers.iter().any(is_running)
    });
    assert!(has_ended);
    lab.run(&format!("{variables} show")).exits(0).shows("fake_item.first");
    assert!(modes_of_socket_dirs(&temp).is_empty());
}
