//! Signals, the terminal, and runs that meet.
#![cfg(unix)]

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::process::Child;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

use super::{COUNTER, repo};
use crate::harness::Repo;

type Route = fn(Pid, Signal) -> rustix::io::Result<()>;

/// What `timeout` does.
fn kill_both(pid: Pid, signal: Signal) -> rustix::io::Result<()> {
    kill_process(pid, signal).and_then(|()| kill_process_group(pid, signal))
}

/// Starts Terrane in a process group of its own, and waits until something creates `started`.
fn start(repo: &Repo, line: &str) -> Child {
    let mut child = repo.unit_command(line).env("REPO", repo.path("")).process_group(0).spawn().unwrap();
    wait_for(&mut child, || repo.path("started").exists());
    child
}

fn wait_for(child: &mut Child, condition: impl Fn() -> bool) {
    while !condition() {
        assert!(child.try_wait().unwrap().is_none() || condition(), "Terrane ended too early");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Notes each signal, and stays long enough after the first for a stray one to arrive.
const COUNTING_ENGINE: &str = r#"
    -- unit/main.tf
    -- unit/terragrunt.hcl
    -- spy
    #!/bin/sh
    [ "$1" = apply ] || exit 0
    trap 'echo INT >>$REPO/signals' INT
    trap 'echo TERM >>$REPO/signals' TERM
    touch $REPO/started; echo started
    until [ -f $REPO/signals ]; do sleep 0.01; done
    until [ "$(wc -l <$REPO/signals)" -ge "${AWAIT:-1}" ]; do sleep 0.01; done
    for _ in 1 2 3 4; do sleep 0.05; done
"#;

/// Until Terrane passes its output on, a signal counts as one that the engine may have missed at its start.
fn start_counting(repo: &Repo, line: &str) -> Child {
    let mut child = start(repo, line);
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    child
}

#[test]
fn the_engine_gets_one_signal_by_any_route() {
    for (signal, name, status) in [(Signal::INT, "INT\n", 130), (Signal::TERM, "TERM\n", 143)] {
        for route in [kill_process as Route, kill_process_group, kill_both] {
            let repo = repo(&[COUNTING_ENGINE]);
            let child = start_counting(&repo, "apply");
            route(Pid::from_child(&child), signal).unwrap();
            assert_eq!(child.wait_with_output().unwrap().status.code(), Some(status));
            assert_eq!(repo.read("signals"), name);
        }
    }
}

#[test]
fn a_second_signal_is_passed_on() {
    let repo = repo(&[COUNTING_ENGINE]);
    let mut child = start_counting(&repo, "AWAIT=2 apply");
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    wait_for(&mut child, || repo.path("signals").exists());
    // On a busy machine it may come so soon after Terrane has seen the first that the two count as one.
    loop {
        kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
        let sent = Instant::now();
        wait_for(&mut child, || repo.read("signals").contains("TERM") || sent.elapsed() > Duration::from_secs(10));
        if repo.read("signals").contains("TERM") {
            break;
        }
    }
    child.wait_with_output().unwrap();
    assert_eq!(repo.read("signals"), "INT\nTERM\n");
}

#[test]
fn a_hooks_background_job_does_not_outwait_a_signal() {
    let repo = repo(&[r#"
        -- unit/main.tf
        -- unit/terragrunt.hcl
        terraform {
          after_hook "tunnel" {
            commands = ["terragrunt-read-config"]
            execute  = ["sh", "-c", "(touch $REPO/started; while [ -d $REPO ]; do sleep 0.05; done) &"]
          }
        }
    "#]);
    let mut child = start(&repo, "plan");
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(143));
}

/// Its apply makes one resource, and then waits for a file named `go`.
const SLOW: &str = r#"
    -- unit/terragrunt.hcl
    -- unit/main.tf
    resource "terraform_data" "quick" {}
    resource "terraform_data" "slow" {
      depends_on = [terraform_data.quick]
      provisioner "local-exec" { command = "touch $REPO/started; until [ -f $REPO/go ]; do sleep 0.02; done" }
    }
    output "it" { value = terraform_data.slow.id == "" ? "" : "done" }
"#;

#[test]
fn an_interrupted_engine_saves_its_state() {
    for (signal, route, status) in [(Signal::INT, kill_process_group as Route, 130), (Signal::TERM, kill_process, 143)]
    {
        let repo = repo(&[SLOW]);
        let child = start(&repo, "apply -auto-approve");
        route(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait_with_output().unwrap().status.code(), Some(status));
        repo.unit("run -- state list").shows("terraform_data.quick");
    }
}

#[test]
fn an_engine_saves_its_state_when_terrane_alone_is_killed() {
    let repo = repo(&[SLOW]);
    let mut child = start(&repo, "apply -auto-approve");
    child.kill().unwrap();
    child.wait().unwrap();
    repo.unit("run -- state list").shows("terraform_data.quick");
}

#[test]
fn a_kill_after_a_signal_is_no_second_signal_and_the_next_run_waits_for_the_engine() {
    let engine =
        COUNTING_ENGINE.replace("for _ in 1 2 3 4; do sleep 0.05", "until [ -f $REPO/go ]; do echo busy; sleep 0.02");
    let repo = repo(&[&engine]);
    let mut child = start(&repo, "apply");
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    wait_for(&mut child, || repo.path("signals").exists());
    child.kill().unwrap();
    child.wait().unwrap();
    let mut second = repo.unit_command("plan").spawn().unwrap();
    read_until(second.stderr.as_mut().unwrap(), "Waiting for another run");
    repo.write("-- go");
    assert!(second.wait().unwrap().success());
    assert_eq!(repo.read("signals"), "INT\n");
}

#[test]
fn an_apply_outlives_its_reader_and_a_second_run_waits_for_it() {
    let repo = repo(&[SLOW]);
    let mut apply = start(&repo, "apply -auto-approve");
    drop((apply.stdout.take(), apply.stderr.take()));
    let mut second = repo.unit_command("output -raw it").spawn().unwrap();
    read_until(second.stderr.as_mut().unwrap(), "Waiting for another run");
    repo.write("-- go");
    assert!(apply.wait().unwrap().success());
    assert_eq!(second.wait_with_output().unwrap().stdout, b"done");
}

#[test]
fn a_hook_may_run_terrane_in_its_own_unit() {
    let repo = repo(&[
        COUNTER,
        r#"
        -- unit/terragrunt.hcl
        terraform {
          after_hook "again" {
            commands    = ["apply"]
            execute     = [get_env("TERRANE"), "output", "-json", "it"]
            working_dir = get_terragrunt_dir()
          }
        }
    "#,
    ]);
    let output = repo.unit(&format!("TERRANE={} apply -auto-approve", env!("CARGO_BIN_EXE_terrane"))).exits(0);
    assert!(output.stdout.ends_with("\n\"first\"\n"), "{output}");
}

#[test]
fn a_terminal_can_answer_the_prompt_and_use_the_console() {
    let repo = repo(&[COUNTER, "-- unit/terragrunt.hcl"]);
    for (line, dialogue) in [
        ("apply", [("Enter a value:", "yes\n"), ("Apply complete", "")]),
        ("run -- console", [("> ", "upper(terraform_data.it.output)\n"), ("FIRST", "exit\n")]),
    ] {
        let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        rustix::io::fcntl_setfd(&master, rustix::io::FdFlags::CLOEXEC).unwrap();
        grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
        let name = ptsname(&master, []).unwrap().into_string().unwrap();
        let end = || File::options().read(true).write(true).open(&name).unwrap();
        let mut child = repo.unit_command(line).stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();
        let mut terminal = File::from(master);
        for (shown, typed) in dialogue {
            read_until(&mut terminal, shown);
            terminal.write_all(typed.as_bytes()).unwrap();
        }
        // This ends when the last program leaves the terminal, on Linux with an error.
        let _ = terminal.read_to_end(&mut Vec::new());
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn run_cmd_can_ask_a_question() {
    let repo = repo(&[r#"
        -- unit/terragrunt.hcl
        inputs = { code = run_cmd("--terragrunt-quiet", "sh", "-c", "printf Code: >&2; read code; echo $code") }
    "#]);
    let mut child = repo.unit_command("render --json").spawn().unwrap();
    read_until(child.stderr.as_mut().unwrap(), "Code:");
    child.stdin.take().unwrap().write_all(b"42\n").unwrap();
    assert!(String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap().contains(r#"{"code":"42"}"#));
}

fn read_until(reader: &mut impl Read, text: &str) {
    let mut seen = Vec::new();
    while !seen.ends_with(text.as_bytes()) {
        let mut byte = [0];
        assert!(reader.read_exact(&mut byte).is_ok(), "no `{text}` in: {}", String::from_utf8_lossy(&seen));
        seen.extend(byte);
    }
}
