//! A queue on a terminal, in tmux.

#![cfg(unix)]

use std::path::Path;
use std::time::{Duration, Instant};

use crate::harness::Repo;

/// A tmux server of its own, whose one pane runs Terrane.
struct Screen(Repo);

impl Screen {
    /// `app` waits for `db`, and `web` for nothing. The engine runs the script of its unit.
    fn start(db: &str, web: &str, arguments: &str) -> Self {
        let unit = |name, script| format!("-- {name}/terragrunt.hcl\n-- {name}/main.tf\n-- {name}/script\n{script}\n");
        let screen = Self(Repo::new(&[unit("app", "echo app ran"), unit("db", db), unit("web", web)].concat()));
        screen.0.write(&format!(
            "-- app/terragrunt.hcl\ndependencies {{ paths = [\"../db\"] }}\n\
             -- engine\n#!/bin/sh\ncase $1 in plan|apply) ;; *) exit 0;; esac\n\
             await() {{ until [ -f '{}'$1 ]; do sleep 0.05; done; }}\n. ./script\n\
             -- start\n#!/bin/sh\ntrap : INT\n'{}' run --all --parallelism 3 --tf-path ./engine {arguments}\necho Terrane gave $?; cat",
            screen.0.path("").display(),
            env!("CARGO_BIN_EXE_terrane"),
        ));
        screen.tmux("-u new-session -d -x 100 -y 40 ./start");
        screen
    }

    fn tmux(&self, line: &str) -> String {
        let command = self.0.command_of(Path::new("tmux"), "", &format!("LC_ALL=C.UTF-8 -S socket {line}"));
        self.0.finish(command, "").stdout
    }

    /// The screen with its history, once that holds `part`.
    #[track_caller]
    fn awaits(&self, part: &str) -> String {
        let start = Instant::now();
        loop {
            let text = self.tmux("capture-pane -p -J -S -");
            if text.contains(part) {
                return text;
            }
            assert!(start.elapsed() < Duration::from_secs(60), "no {part:?} in\n{text}");
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.tmux("kill-server");
    }
}

#[test]
fn shows_units_and_then_their_output_whole() {
    let screen = Screen::start("echo db one; await go; echo db two", "echo web broke >&2; exit 1", "-- plan");
    screen.awaits("1 running, 1 failed, 1 waiting");
    let text = screen.awaits("db one");
    assert!(
        text.contains("● running  db") && text.contains("○ waiting  app") && !text.contains("engine: db one"),
        "{text}"
    );
    screen.0.write("-- go");
    let text = screen.awaits("Terrane gave 1");
    let said = text
        .lines()
        .filter_map(|line| ["web broke", "db one", "db two", "app ran"].into_iter().find(|it| line.contains(it)));
    assert_eq!(Vec::from_iter(said), ["web broke", "db one", "db two", "app ran", "web broke"], "{text}");
    assert!(!text.contains("waiting"), "{text}");
}

#[test]
fn questions_can_be_answered() {
    let db = "printf 'Token? '; read token; echo got $token; await go";
    let web = "await ask; printf 'Passphrase? ' >/dev/tty; read word </dev/tty; echo got $word";
    let screen = Screen::start(db, web, "-- apply");
    screen.awaits("(y/n)");
    screen.tmux("send-keys y Enter");
    assert!(screen.awaits("db asks:").contains("engine: Token?"));
    screen.tmux("send-keys 123 Enter");
    screen.awaits("got 123");
    screen.0.write("-- ask");
    let clock = |text: &str| text.lines().find(|line| line.contains("❯❯")).map(str::to_owned);
    let asked = clock(&screen.awaits("Passphrase?"));
    while clock(&screen.awaits("Passphrase?")) == asked {}
    screen.tmux("send-keys abc Enter");
    screen.0.write("-- go");
    assert!(screen.awaits("Terrane gave 0").contains("engine: got abc"));
}

#[test]
fn ctrl_c_lets_the_engine_finish() {
    let screen = Screen::start("trap 'await go; echo saved; exit 1' INT; echo ready; await never", "true", "-- plan");
    screen.awaits("ready");
    screen.tmux("send-keys C-c");
    screen.awaits("Stopping");
    screen.0.write("-- go");
    let text = screen.awaits("Terrane gave 130");
    assert!(text.contains("engine: saved") && !text.contains("app ran"), "{text}");
}
