//! Timing Terrane and a peer in turns, each in a copy of its own, and printing the table of the times.

#![allow(clippy::print_stdout, reason = "the table is the command's result")]

pub(super) mod answers;
mod checkout;
mod side;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use self::answers::{Answer, Reader};
use self::checkout::Checkout;
use self::side::Side;
use crate::tools::{self, Tool, Toolbox};

const TERRAGRUNT_SPEED_UPS: [(&str, &str); 2] =
    [("TG_DEPENDENCY_FETCH_OUTPUT_FROM_STATE", "true"), ("TG_USE_PARTIAL_PARSE_CONFIG_CACHE", "true")];

pub(super) struct Race<'a> {
    theirs: Side,
    ours: Side,
    terragrunt: PathBuf,
    terrane: &'a Path,
    runs: u16,
}

/// A row of the table.
#[derive(Clone, Copy)]
pub(super) struct Heat<'a> {
    pub(super) name: &'a str,
    pub(super) line: &'a str,
    /// From where the commands run.
    pub(super) dir: &'a str,
    pub(super) rival: Rival<'a>,
    /// Whether each run starts with nothing stored, copied or generated.
    pub(super) is_cold: bool,
    pub(super) read: Reader,
}

#[derive(Clone, Copy)]
pub(super) enum Rival<'a> {
    /// With the same line.
    Terragrunt,
    Other {
        program: &'a Path,
        line: &'a str,
    },
    None,
}

impl<'a> Heat<'a> {
    pub(super) fn of(line: &'a str, read: Reader) -> Self {
        Self { name: line, line, dir: "", rival: Rival::Terragrunt, is_cold: false, read }
    }
}

/// The time of each run and its answer, or why there is none.
type Laps = Result<Vec<(Duration, Answer)>, String>;

impl<'a> Race<'a> {
    /// Each command is timed so many `runs` in copies of `dir`, after a warm-up.
    pub(super) fn new(dir: &Path, terrane: &'a Path, runs: u16) -> Result<Self> {
        ensure!(terrane.is_file(), "there is no program at {}", terrane.display());
        let (checkout, toolbox) = (Checkout::around(dir)?, Toolbox::from_environment()?);
        let terragrunt = peer(&toolbox, &tools::TERRAGRUNT)?;
        // Both tools prefer `tofu`, so bringing one would change the engine of a user who has `terraform`.
        let path = toolbox.path_with(if toolbox.find("terraform").is_some() { &[] } else { &[tools::TOFU] })?;
        let (theirs, ours) = (Side::new(&checkout, &path, &TERRAGRUNT_SPEED_UPS)?, Side::new(&checkout, &path, &[])?);
        Ok(Self { theirs, ours, terragrunt, terrane, runs })
    }

    /// What Terrane prints, which is nothing if it cannot start.
    pub(super) fn ask(&self, line: &str) -> String {
        self.ours.run(self.terrane, line, "").map(|ran| ran.stdout).unwrap_or_default()
    }

    /// One side that fails is not run again.
    pub(super) fn run(&self, heat: Heat<'_>) {
        let rival = match heat.rival {
            Rival::Terragrunt => Some((&self.theirs, &*self.terragrunt, heat.line)),
            Rival::Other { program, line } => Some((&self.theirs, program, line)),
            Rival::None => None,
        };
        let entrants = [rival, Some((&self.ours, self.terrane, heat.line))];
        let mut results: [Laps; 2] = [Ok(Vec::new()), Ok(Vec::new())];
        for _ in 0..=self.runs {
            for (entrant, result) in entrants.iter().zip(&mut results) {
                let (Some((side, program, line)), Ok(laps)) = (entrant, &mut *result) else { continue };
                let ready = if heat.is_cold { side.forget(heat.dir) } else { Ok(()) };
                let ran = ready.and_then(|()| side.run(program, line, heat.dir));
                match ran.and_then(|ran| Ok((ran.time, (heat.read)(&ran).ok_or_else(|| ran.complaint())?))) {
                    Ok(lap) => laps.push(lap),
                    Err(cause) => *result = Err(cause),
                }
            }
        }
        print_result(heat.name, &results);
    }
}

pub(super) fn print_head(runs: u16) {
    let (terragrunt, tflint) = (tools::TERRAGRUNT.version, tools::TFLINT.version);
    println!("The peers are Terragrunt {terragrunt} with its speed-ups switched on, and TFLint {tflint}.");
    println!("A time is the median of {runs} after a warm-up.\n");
    print_row(["Command", "Peer", "Terrane", "Ratio", "Answers"].map(String::from));
}

pub(super) fn print_remark(remark: &str) {
    println!("  {remark}");
}

fn print_result(name: &str, results: &[Laps; 2]) {
    let time = |result: &Laps| match result.as_deref() {
        Ok([]) => String::new(),
        Ok(laps) => format!("{:.3} s", median(laps)),
        Err(_) => "failed".to_owned(),
    };
    let (ratio, answers) = match results {
        [Ok(theirs), Ok(ours)] if !theirs.is_empty() => {
            let all = Vec::from_iter(theirs.iter().chain(ours).map(|(_, answer)| answer));
            (format!("{:.1}", median(theirs) / median(ours)), answers::compare(&all))
        }
        _ => Default::default(),
    };
    print_row([name.to_owned(), time(&results[0]), time(&results[1]), ratio, answers]);
    for (who, result) in ["The peer", "Terrane"].into_iter().zip(results) {
        result.as_ref().err().inspect(|cause| print_remark(&format!("{who}: {cause}")));
    }
}

fn print_row([command, theirs, ours, ratio, answers]: [String; 5]) {
    println!("{}", format!("{command:28}{theirs:>11}{ours:>11}{ratio:>8}  {answers}").trim_end());
}

/// In seconds, without the warm-up.
fn median(laps: &[(Duration, Answer)]) -> f64 {
    let mut times = Vec::from_iter(laps[1..].iter().map(|(time, _)| *time));
    times.sort();
    (times[(times.len() - 1) / 2] + times[times.len() / 2]).as_secs_f64() / 2.0
}

/// The program on `PATH`, unless that is another version, or Terrane under the peer's name.
pub(super) fn peer(toolbox: &Toolbox<'_>, tool: &Tool<'_>) -> Result<PathBuf> {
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
