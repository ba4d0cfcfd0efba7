//! One unit's run, with the real engine. The unit is in `unit/`.

mod dependencies;
mod formats;
mod hooks;
mod init;
mod inputs;
mod processes;
mod sources;
mod state;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::harness::{Output, Repo};

/// Notes each command in `calls`, and hands it to OpenTofu.
const SPY: &str = r#"
    -- spy
    #!/bin/sh
    [ "$1" = -version ] || echo "$1" >>"$(dirname "$0")/calls"
    exec tofu "$@"
"#;

/// A module whose state grows with each value of `input`.
const COUNTER: &str = r#"
    -- unit/main.tf
    variable "input" { default = "first" }
    resource "terraform_data" "it" { input = var.input }
    output "it" { value = terraform_data.it.output }
"#;

fn repo(parts: &[&str]) -> Repo {
    let repo = Repo::new(SPY);
    parts.iter().for_each(|files| repo.write(files));
    repo
}

impl Repo {
    fn unit(&self, line: &str) -> Output {
        self.finish(self.unit_command(line), "")
    }

    fn unit_command(&self, line: &str) -> Command {
        let mut command = self.command("unit", line);
        command.env("TG_TF_PATH", self.path("spy"));
        command
    }

    /// The engine's commands since the last call.
    fn calls(&self) -> String {
        let calls = fs::read_to_string(self.path("calls")).unwrap_or_default();
        fs::write(self.path("calls"), "").unwrap();
        calls.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn working_dir(&self) -> PathBuf {
        let info: serde_json::Value = serde_json::from_str(&self.unit("info print").exits(0).stdout).unwrap();
        self.path(info["working_dir"].as_str().unwrap().trim_start_matches("[ROOT]/"))
    }

    fn shell(&self, dir: impl AsRef<std::path::Path>, script: &str) -> String {
        let mut shell = self.command_of("sh".as_ref(), "", "-ec");
        shell.arg(script).current_dir(self.path("").join(dir));
        shell.env("GIT_CONFIG_PARAMETERS", "'user.name=T' 'user.email=t@example.com'");
        self.finish(shell, "").exits(0).stdout.trim().to_owned()
    }

    /// The files of the up-to-date working directory, without the tools' bookkeeping.
    fn working_files(&self) -> String {
        self.shell(self.working_dir(), "find . ! -type d ! -path '*/.terra*' | cut -c3- | LC_ALL=C sort | xargs")
    }
}
