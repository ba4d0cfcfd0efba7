//! Terrane beside Terragrunt and TFLint on a repository of the user's. Each side works in a copy of its own.

#![allow(clippy::print_stdout, reason = "the table is the command's result")]

mod answers;
mod checkout;
mod side;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Args;

use self::answers::{Answer, Reader};
use self::checkout::Checkout;
use self::side::Side;
use crate::tools::{self, Tool, Toolbox};

const TERRAGRUNT_SPEED_UPS: [(&str, &str); 2] =
    [("TG_DEPENDENCY_FETCH_OUTPUT_FROM_STATE", "true"), ("TG_USE_PARTIAL_PARSE_CONFIG_CACHE", "true")];

const FIND: &str = "find --json --dependencies";
const LINT: &str = "--recursive --force --format json";

#[derive(Args)]
pub(super) struct Race {
    /// Where the commands run. All of its git checkout is copied
    dir: PathBuf,
    /// Also plan every unit, with your credentials and without locking its state
    #[arg(long)]
    plan: bool,
    /// How often each command is timed, after a warm-up
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
}

/// One side's command in a row of the table.
struct Entrant<'a> {
    side: &'a Side,
    program: &'a Path,
    line: &'a str,
    /// From where the commands run.
    dir: &'a str,
}

/// The time of each run and its answer, or why there is none.
type Laps = Result<Vec<(Duration, Answer)>, String>;

impl Race {
    pub(super) fn run(&self, terrane: &Path) -> Result<()> {
        ensure!(terrane.is_file(), "there is no program at {}", terrane.display());
        let (checkout, toolbox) = (Checkout::around(&self.dir)?, Toolbox::from_environment()?);
        let (terragrunt, tflint) = (peer(&toolbox, &tools::TERRAGRUNT)?, peer(&toolbox, &tools::TFLINT)?);
        // Both tools prefer `tofu`, so bringing one would change the engine of a user who has `terraform`.
        let path = toolbox.path_with(if toolbox.find("terraform").is_some() { &[] } else { &[tools::TOFU] })?;
        let (theirs, ours) = (Side::new(&checkout, &path, &TERRAGRUNT_SPEED_UPS)?, Side::new(&checkout, &path, &[])?);
        let entrants = |dir, line| {
            [
                Entrant { side: &theirs, program: &terragrunt, line, dir },
                Entrant { side: &ours, program: terrane, line, dir },
            ]
        };

        let (terragrunt_version, tflint_version) = (tools::TERRAGRUNT.version, tools::TFLINT.version);
        println!(
            "The peers are Terragrunt {terragrunt_version} with its speed-ups switched on, and TFLint {tflint_version}."
        );
        println!("A time is the median of {} after a warm-up.\n", self.runs);
        print_row(["Command", "Peer", "Terrane", "Ratio", "Answers"].map(String::from));
        self.row(FIND, entrants("", FIND), answers::units);
        let listed = ours.run(terrane, FIND, "").map(|ran| ran.stdout).unwrap_or_default();
        let unit = answers::unit_with_most_dependencies(&listed);
        if let Some(unit) = &unit {
            self.row("render --json", entrants(unit, "render --json"), answers::inputs);
            println!("  in {unit}");
        }
        let commands: [(&str, Reader); 3] = [
            ("render --all --json", answers::inputs),
            ("hcl validate --inputs", answers::verdict),
            ("hcl fmt --check", answers::verdict),
        ];
        for (line, read) in commands {
            self.row(line, entrants("", line), read);
        }
        let line = format!("lint {LINT}");
        let [_, ours] = entrants("", &line);
        self.row(
            "lint --recursive",
            [Entrant { side: &theirs, program: &tflint, line: LINT, dir: "" }, ours],
            answers::issues,
        );
        if self.plan {
            self.row("run --all -- plan", entrants("", "run --all -- plan -lock=false"), answers::plans);
        }
        Ok(())
    }

    /// The two run in turns. One that fails is not run again.
    fn row(&self, name: &str, entrants: [Entrant<'_>; 2], read: Reader) {
        let mut results: [Laps; 2] = [Ok(Vec::new()), Ok(Vec::new())];
        for _ in 0..=self.runs {
            for (Entrant { side, program, line, dir }, result) in entrants.iter().zip(&mut results) {
                let Ok(laps) = result else { continue };
                match side
                    .run(program, line, dir)
                    .and_then(|ran| Ok((ran.time, read(&ran).ok_or_else(|| ran.complaint())?)))
                {
                    Ok(lap) => laps.push(lap),
                    Err(cause) => *result = Err(cause),
                }
            }
        }
        let time = |result: &Laps| result.as_ref().map_or("failed".to_owned(), |laps| format!("{:.3} s", median(laps)));
        let (ratio, answers) = match &results {
            [Ok(theirs), Ok(ours)] => {
                let all = Vec::from_iter(theirs.iter().chain(ours).map(|(_, answer)| answer));
                (format!("{:.1}", median(theirs) / median(ours)), answers::compare(&all))
            }
            _ => Default::default(),
        };
        print_row([name.to_owned(), time(&results[0]), time(&results[1]), ratio, answers]);
        for (who, result) in ["The peer", "Terrane"].into_iter().zip(&results) {
            result.as_ref().err().inspect(|cause| println!("  {who}: {cause}"));
        }
    }
}

fn print_row([command, theirs, ours, ratio, answers]: [String; 5]) {
    println!("{}", format!("{command:26}{theirs:>11}{ours:>11}{ratio:>8}  {answers}").trim_end());
}

/// In seconds, without the warm-up.
fn median(laps: &[(Duration, Answer)]) -> f64 {
    let mut times = Vec::from_iter(laps[1..].iter().map(|(time, _)| *time));
    times.sort();
    (times[(times.len() - 1) / 2] + times[times.len() / 2]).as_secs_f64() / 2.0
}

/// The program on `PATH`, unless that is another version, or Terrane under the peer's name.
fn peer(toolbox: &Toolbox<'_>, tool: &Tool<'_>) -> Result<PathBuf> {
    let is_genuine = |program: &PathBuf| {
        let answer = |flag| {
            let mut command = std::process::Command::new(program);
            let output = command.arg(flag).env("TFLINT_DISABLE_VERSION_CHECK", "1").output();
            output.map(|it| String::from_utf8_lossy(&it.stdout).into_owned()).unwrap_or_default()
        };
        answer("--version").split([' ', 'v', '\r', '\n']).any(|word| word == tool.version)
            && !answer("--help").contains("terrane")
    };
    if let Some(program) = toolbox.find(tool.program).filter(is_genuine) {
        return Ok(program);
    }
    let mut installed =
        toolbox.folders_of(tool)?.into_iter().map(|folder| folder.join(tools::executable(tool.program)));
    installed.find(|file| file.is_file()).with_context(|| format!("the package has no `{}`", tool.program))
}
